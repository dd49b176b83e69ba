"""Each feature through the command line and the API, and how it grows."""

import secrets
from collections.abc import Callable
from functools import partial
from pathlib import Path
from typing import Any

import dbp
from benchmarks.common import SCRATCH, command, fasta_file, seconds, show
from dbp.protein import Protein
from scripts import public_data

OUT = SCRATCH / "out.tsv"


def unseen(count: int) -> list[Protein]:
    """Real proteins that played no part in tuning the code."""
    return public_data.proteins("more_training/pdb14189_negative.fasta.gz")[:count]


def two_classes(count: int) -> tuple[Path, Path]:
    sets = {name: public_data.proteins(f"more_training/pdb14189_{name}.fasta.gz") for name in ("positive", "negative")}
    positive, negative = (fasta_file(name, proteins[: count // 2]) for name, proteins in sets.items())
    return positive, negative


def _both(what: str, arguments: list[Any], call: Callable[[], Any]) -> None:
    taken, megabytes = command(*arguments)
    show(what, f"command {taken:.2f} s, {megabytes:.0f} MB; API {seconds(call):.2f} s")


def fronts() -> None:
    show("dbp --help", f"{command('--help')[0]:.2f} s")
    dbp.predict(fasta_file("warm", unseen(1)))
    for count in (10, 100):
        fasta = fasta_file("some", unseen(count))
        _both(f"predict, default, {count} proteins", ["predict", fasta, "-o", OUT], partial(dbp.predict, fasta))
    show(
        "The same with --sites",
        f"command {command('predict', fasta, '--sites', SCRATCH / 'sites.tsv', '-o', OUT)[0]:.2f} s",
    )
    one = fasta_file("one", unseen(1))
    results = dbp.predict(one)
    _both(
        "explain, with an edit",
        ["explain", one, "--edit", "del 1-10"],
        lambda: results.explain(results.what_if(results.predictions[0], "del 1-10").variant),
    )
    for count in (500, 5_000):
        fasta = fasta_file("some", unseen(count))
        _both(
            f"predict, paper, {count} proteins",
            ["predict", fasta, "--model", "paper", "-o", OUT],
            partial(dbp.predict, fasta, model="paper"),
        )
        _both(
            f"features, mcd, {count} proteins",
            ["features", fasta, "--feature", "mcd", "-o", OUT],
            partial(dbp.features, fasta, "mcd"),
        )
    for count in (100, 1_000):
        positive, negative = two_classes(count)
        options, labelled = (
            ["--positive", positive, "--negative", negative],
            dbp.read_labelled(positive=positive, negative=negative),
        )
        _both(
            f"evaluate, random folds, {count} proteins",
            ["evaluate", *options, "--folds", "random"],
            partial(dbp.evaluate, labelled, folds="random"),
        )
        _both(
            f"train, family folds, {count} proteins",
            ["train", *options, "-o", SCRATCH / "m.npz"],
            partial(dbp.train, labelled),
        )


def scaling() -> None:
    chain = "".join(protein.sequence for protein in unseen(3_000))

    def pieces(count: int, length: int) -> Path:
        starts = (secrets.randbelow(len(chain) - length) for _ in range(count))
        return fasta_file("pieces", (Protein(f"p{n}", chain[start : start + length]) for n, start in enumerate(starts)))

    cases = {
        "paper": [(10_000, 300), (100_000, 300), (10_000, 3_000)],
        "default": [(24, 300), (240, 300), (1, 3_600), (1, 36_000)],
    }
    for model, sizes in cases.items():
        for count, length in sizes:
            taken, megabytes = command("predict", pieces(count, length), "--model", model, "-o", OUT)
            show(f"predict, {model}, {count:,} of {length:,} residues", f"{taken:.1f} s, {megabytes:.0f} MB")


def large_training() -> None:
    positive, negative = two_classes(10_020)  # a few are left out for having both labels
    features = "ge,mcd,nmbac"
    taken = command(
        "train", "--positive", positive, "--negative", negative, "--features", features, "-o", SCRATCH / "m.npz"
    )
    count = len(dbp.load_model(SCRATCH / "m.npz").labels)
    show(f"train, family folds, {count:,} proteins, {features}", "{:.0f} s, {:.0f} MB".format(*taken))
