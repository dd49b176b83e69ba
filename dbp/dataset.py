"""A labelled table of descriptors: the bundled sets and the user's alike."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache

import numpy as np

from dbp.core.stack import KernelStack
from dbp.descriptors import DESCRIPTORS
from dbp.descriptors.compute import batches, describe
from dbp.descriptors.lags import LARGEST_LAG
from dbp.esm.embedding import STAGE
from dbp.esm.store import EmbeddingStore
from dbp.paths import ASSETS
from dbp.progress import Progress, part_of, silent
from dbp.protein import Protein, digest, residues_in
from dbp.recipe import Recipe, View
from dbp.scaling import Scaler, range_scaler, standard_scaler

BUNDLED = {"PDB1075": "pdb1075", "PDB186": "pdb186"}


@dataclass(frozen=True, eq=False)
class Dataset:
    name: str
    ids: np.ndarray
    digests: np.ndarray  # of the sequences
    labels: np.ndarray  # 0 or 1
    families: np.ndarray  # relatives share a number
    values: Mapping[str, np.ndarray]  # a table for each descriptor, at the largest lag

    def __len__(self) -> int:
        return len(self.labels)

    def subset(self, rows: np.ndarray) -> "Dataset":
        values = {name: table[rows] for name, table in self.values.items()}
        return Dataset(self.name, self.ids[rows], self.digests[rows], self.labels[rows], self.families[rows], values)

    def sample(self, size: int, strata: np.ndarray) -> np.ndarray:
        """All rows, or about `size` of them drawn evenly from each stratum. Digests stand in for a shuffle."""
        order = np.argsort(self.digests, kind="stable")
        groups = [order[strata[order] == stratum] for stratum in np.unique(strata)]
        return np.sort(np.concatenate([rows[: -(-len(rows) * size // len(self))] for rows in groups]))

    def relabelled(self, labels: np.ndarray) -> "Dataset":
        return replace(self, labels=labels)

    def table(self, descriptor: str, lag: int | None = None) -> np.ndarray:
        row, values = DESCRIPTORS[descriptor], self.values[descriptor]
        return values[:, row.lag_columns(lag or row.lag or 0)] if row.lag_columns else values

    def view(self, view: View, recipe: Recipe) -> np.ndarray:
        return self.table(view.descriptor, recipe.lag(view.descriptor))[:, view.columns]

    def scaler(self, view: View, recipe: Recipe) -> Scaler:
        fit = standard_scaler if DESCRIPTORS[view.descriptor].checkpoint else range_scaler
        return fit(self.view(view, recipe))

    def scaled(self, view: View, recipe: Recipe) -> np.ndarray:
        """Scaling sees no label, so it is fitted once, on the whole set."""
        return self.scaler(view, recipe)(self.view(view, recipe))

    def stack(self, recipe: Recipe, keep: bool = False) -> KernelStack:
        views = recipe.views()
        return KernelStack([self.scaled(v, recipe) for v in views], [recipe.kernel(v.descriptor) for v in views], keep)


def tabulate(
    proteins: Sequence[Protein], names: Iterable[str], progress: Progress = silent, store: EmbeddingStore | None = None
) -> dict[str, np.ndarray]:
    """Each descriptor's table, at the largest lag."""
    lags = {name: LARGEST_LAG for name in names if DESCRIPTORS[name].lag}
    tables = {name: np.empty((len(proteins), DESCRIPTORS[name].width(lags.get(name))), np.float32) for name in names}
    row, done, total = 0, 0, residues_in(proteins)
    for batch in batches(proteins):
        size = residues_in(batch)
        report = part_of(progress, "Computing descriptors", done, size, total, STAGE)
        for name, values in describe(batch, tables, lags, report, store).values.items():
            tables[name][row : row + len(batch)] = values
        row, done = row + len(batch), done + size
        progress("Computing descriptors", done, total)
    return tables


def make_dataset(
    name: str, proteins: Sequence[Protein], labels: np.ndarray, families: np.ndarray, values: dict[str, np.ndarray]
) -> Dataset:
    ids, digests = np.array([p.id for p in proteins]), np.array([digest(p.sequence) for p in proteins])
    return Dataset(name, ids, digests, labels, families, values)


class _StoredTables(Mapping[str, np.ndarray]):
    """The tables of a bundled set, each read when first used."""

    def __init__(self, stem: str) -> None:
        self.stem = stem

    def __getitem__(self, name: str) -> np.ndarray:
        return _stored_table(self.stem, name)

    def __iter__(self) -> Iterator[str]:
        return (name for name in DESCRIPTORS if name in self)

    def __contains__(self, name: object) -> bool:
        return (ASSETS / "tables" / self.stem / f"{name}.npz").exists()

    def __len__(self) -> int:
        return sum(1 for _ in self)


@cache
def _stored_table(stem: str, name: str) -> np.ndarray:
    with np.load(ASSETS / "tables" / stem / f"{name}.npz") as stored:
        return stored["values"].astype(np.float32)


@cache
def bundled_dataset(name: str) -> Dataset:
    """PDB1075 or PDB186."""
    with np.load(ASSETS / "tables" / BUNDLED[name] / "proteins.npz") as stored:
        columns = {column: stored[column] for column in ("ids", "digests", "labels", "families")}
        return Dataset(name, **columns, values=_StoredTables(BUNDLED[name]))
