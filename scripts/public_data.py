"""Readers for the public data sets. docs/model-card.md says where to get them."""

import csv
import os
from functools import cache
from pathlib import Path

import numpy as np

from dbp.esm.store import EmbeddingStore
from dbp.io.fasta import FastaFile
from dbp.io.labels import Labelled, read_labelled
from dbp.protein import Protein

ROOT = Path(__file__).resolve().parent.parent
DATA = Path(os.environ.get("DBP_DATA", ROOT.parent / "shared" / "data"))
WORK = Path(os.environ.get("DBP_WORK", ROOT / ".work"))
STORE = EmbeddingStore(WORK / "embeddings")


@cache
def proteins(name: str) -> list[Protein]:
    return [protein for protein in FastaFile(DATA / name) if not protein.skipped]


def two_classes(positive: str, negative: str) -> tuple[list[Protein], np.ndarray]:
    classes = proteins(positive), proteins(negative)
    return classes[0] + classes[1], np.repeat([1, 0], [len(members) for members in classes])


def uniswiss(part: str) -> tuple[list[Protein], np.ndarray]:
    return two_classes(f"uniswiss/{part}_positive.fasta.gz", f"uniswiss/{part}_negative.fasta.gz")


def pdb(name: str) -> tuple[list[Protein], np.ndarray]:
    return two_classes(f"{name}/positive.fasta", f"{name}/negative.fasta")


def ecoli_proteome() -> list[Protein]:
    return proteins("ecoli/proteome.fasta.gz")


def ecoli_test() -> tuple[list[Protein], np.ndarray, np.ndarray]:
    """The entries that are not in UniSwiss train, with their DNA-binding and RNA-binding keywords."""
    with open(DATA / "ecoli" / "labels.tsv") as table:
        keywords = {row["accession"]: row for row in csv.DictReader(table, delimiter="\t")}
    trained = {protein.sequence for protein in uniswiss("train")[0]}
    held_out = [protein for protein in ecoli_proteome() if protein.sequence not in trained]
    rows = [keywords[protein.id.split("|")[1]] for protein in held_out]
    dna, rna = (np.array([int(row[column]) for row in rows]) for column in ("dna_binding", "rna_binding"))
    return held_out, dna, rna


def binding_sites(name: str) -> list[tuple[Protein, np.ndarray]]:
    lines = (DATA / "binding_sites" / f"{name}.txt").read_text().split()
    records = zip(lines[::3], lines[1::3], lines[2::3], strict=True)
    return [(Protein(header[1:], sequence), np.array(list(marks), int)) for header, sequence, marks in records]


def pdb_with_profiles(name: str) -> Labelled:
    folder = DATA / name
    return read_labelled(
        positive=folder / "positive.fasta", negative=folder / "negative.fasta", pssm=folder / "pssm.tar.gz"
    )
