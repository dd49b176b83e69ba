"""The whole `dbp predict` beside transformers merely embedding the same windows with the same model."""

from concurrent.futures import ThreadPoolExecutor
from functools import partial

import numpy as np
import torch

import dbp
from benchmarks.common import SCRATCH, command, fasta_file, seconds, show
from dbp.descriptors import DESCRIPTORS
from dbp.esm.catalogue import LARGE, SMALL, Checkpoint
from dbp.esm.embedding import embed
from dbp.esm.encoder import windows
from dbp.parallel import cores
from scripts.float_reference import float_embedding, published
from scripts.public_data import DATA, ecoli_proteome

MODELS = {"default": SMALL, "accurate": LARGE}
DTYPES = (torch.float32, torch.bfloat16)
SET_UPS = ("one at a time", "batches by length", "one protein a core")


def _transformers(checkpoint: Checkpoint, dtype: torch.dtype, set_up: str, pieces: list[str]) -> None:
    tokenizer, model = published(checkpoint, dtype)
    size, threads = 8 if set_up == "batches by length" else 1, cores() if set_up == "one protein a core" else 1
    ordered = sorted(pieces, key=len, reverse=True)

    @torch.inference_mode()
    def run(start: int) -> None:
        torch.set_num_threads(cores() // threads)
        model(**tokenizer(ordered[start : start + size], return_tensors="pt", padding=True))

    with ThreadPoolExecutor(threads) as pool:
        list(pool.map(run, range(0, len(ordered), size)))


def encoder() -> None:
    """The peer is timed before and after dbp, since a shared machine's speed drifts."""
    for (name, checkpoint), step in zip(MODELS.items(), (10, 40), strict=True):
        proteins = ecoli_proteome()[1::step]
        dbp.download(name)
        # A rate does not need the whole sample: every so many by length keeps its mix of lengths.
        pieces = sorted((window for protein in proteins for window in windows(protein.sequence)), key=len)[9::18]
        runs = {(d, s): partial(_transformers, checkpoint, d, s, pieces) for d in DTYPES for s in SET_UPS}
        for dtype in DTYPES:
            _transformers(checkpoint, dtype, SET_UPS[0], pieces[:2])
        before = {key: seconds(run) for key, run in runs.items()}
        taken, _ = command("predict", fasta_file("sample", proteins), "--model", name, "-o", SCRATCH / "out.tsv")
        ours = sum(len(protein.sequence) for protein in proteins) / taken
        show(f"dbp predict --model {name}, {len(proteins)} proteins", f"{ours:,.0f} residues a second")
        for (dtype, set_up), run in runs.items():
            rate = 2 * sum(map(len, pieces)) / (before[dtype, set_up] + seconds(run))
            show(f"transformers, {dtype}, {set_up}", f"{rate:,.0f}; dbp is {ours / rate:.1f} times as fast")


def agreement() -> None:
    """The int8 encoder against float32, down to the calls."""
    for (name, checkpoint), step in zip(MODELS.items(), (14, 40), strict=True):
        model, sequences = dbp.load_model(name), [protein.sequence for protein in ecoli_proteome()[2::step]]
        pair = embed(sequences, checkpoint), [float_embedding(checkpoint, sequence) for sequence in sequences]
        calls = []
        for embeddings in pair:
            tables = {
                d: np.array([e.select(checkpoint, DESCRIPTORS[d].poolings) for e in embeddings])
                for d in model.recipe.descriptors
            }
            calls.append(model.heads["main"].calibration.log_odds(model.judge(tables, ["main"])[0].decisions) >= 0)
        ours, theirs = (np.array([embedding.views.ravel() for embedding in embeddings]) for embeddings in pair)
        cosines = np.vecdot(ours, theirs) / np.linalg.norm(ours, axis=1) / np.linalg.norm(theirs, axis=1)
        show(
            f"{name}, {len(sequences)} proteins",
            f"lowest cosine {cosines.min():.4f}; {(calls[0] != calls[1]).sum()} calls changed",
        )


def proteome() -> None:
    for name in MODELS:
        one = fasta_file("one", ecoli_proteome()[1:2])
        show(
            f"One protein from a cold start, {name}",
            "{:.1f} s, {:.0f} MB".format(*command("predict", one, "--model", name, "-o", SCRATCH / "out.tsv")),
        )
    whole = DATA / "ecoli" / "proteome.fasta.gz"
    show(
        "The E. coli proteome, default",
        "{:.0f} s, {:.0f} MB".format(*command("predict", whole, "-o", SCRATCH / "out.tsv")),
    )
