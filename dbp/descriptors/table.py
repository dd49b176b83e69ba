"""One descriptor as a table, with a row for every record."""

from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from dbp.descriptors import DESCRIPTORS, known
from dbp.descriptors.compute import batches, describe
from dbp.errors import DbpError
from dbp.esm.embedding import STAGE
from dbp.progress import Progress, part_of, silent
from dbp.protein import Protein, residues_in
from dbp.recipe import Recipe


def _checked(feature: str, lag: int | None) -> tuple[str, dict[str, int]]:
    name, *others = known(feature)
    if others:
        raise DbpError("Give one descriptor at a time.")
    return name, Recipe((name,), lags={} if lag is None else {name: lag}).lags


def feature_header(feature: str, lag: int | None = None) -> list[str]:
    name, _ = _checked(feature, lag)
    return ["id", *(f"{name}_{number + 1}" for number in range(DESCRIPTORS[name].width(lag)))]


def feature_rows(
    proteins: Iterable[Protein],
    feature: str,
    lag: int | None,
    note: Callable[[str], None],
    progress: Progress = silent,
    residues: int = 0,
) -> Iterator[list[Any]]:
    """Each record's id and values to 7 decimals; None for each value of one that is skipped."""
    name, lags = _checked(feature, lag)
    descriptor, done, described = DESCRIPTORS[name], 0, 0
    for batch in batches(proteins):
        usable = [p for p in batch if not p.skipped and (p.profile is not None or not descriptor.needs_profile)]
        size = residues_in(batch)
        report = part_of(progress, "Computing descriptors", done, size, residues, STAGE)
        table = describe(usable, [name], lags, report).values[name].astype(float)
        values = dict(zip(usable, np.round(table, 7).tolist(), strict=True))
        for protein in batch:
            if protein.remarks:
                note(f"{protein.id}: {protein.remarks}")
            yield [protein.id, *values.get(protein, [None] * table.shape[1])]
        done, described = done + size, described + len(usable)
        progress("Computing descriptors", done, residues)
    if not described:
        raise DbpError(
            f"{name} needs profiles, and no protein has one that matches its sequence. Give them with --pssm."
        )
