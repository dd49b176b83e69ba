"""Dividing proteins into folds. The result depends on their content, never on their order."""

import numpy as np

from dbp.dataset import Dataset
from dbp.errors import DbpError

FOLD_KINDS = ("family", "random")


def groups_of(dataset: Dataset, kind: str) -> np.ndarray:
    """What must stay in one fold: a family, or for random folds the copies of one sequence."""
    if kind not in FOLD_KINDS:
        raise DbpError(f"Folds are 'family' or 'random', not {kind!r}.")
    order = np.argsort(dataset.digests, kind="stable")
    keys = dataset.families if kind == "family" else dataset.digests
    _, first, group_of = np.unique(keys[order], return_index=True, return_inverse=True)
    groups = np.empty(len(order), int)
    groups[order] = first.argsort().argsort()[group_of]
    return groups


def in_rarer_class(groups: np.ndarray, labels: np.ndarray) -> int:
    """How many groups, or folds, the class that is in fewer of them is in."""
    return min(len(set(groups[labels == label])) for label in (0, 1))


def most_folds(dataset: Dataset, kind: str) -> int:
    return in_rarer_class(groups_of(dataset, kind), dataset.labels)


def make_folds(dataset: Dataset, count: int | None = None, kind: str = "random", seed: int = 0) -> np.ndarray:
    """A fold number for each protein, with each class spread as evenly as the groups allow.

    With no `count` there are five folds, or as many as a small set allows.
    """
    count = max(min(5, most_folds(dataset, kind)), 2) if count is None else count
    if count < 2:
        raise DbpError(f"Cross-validation needs at least 2 folds, not {count}.")
    if (possible := most_folds(dataset, kind)) < count:
        unit = "families" if kind == "family" else "distinct proteins"
        fixes = ["add proteins", *([f"use {possible} folds"] if possible > 1 else [])]
        fixes += ["use random folds"] if kind == "family" and most_folds(dataset, "random") >= count else []
        raise DbpError(
            f"Too few {unit} for {count} folds: each class needs {count}, and one has only {possible}. "
            f"{', or '.join(fixes).capitalize()}."
        )
    groups = groups_of(dataset, kind)
    sizes = np.bincount(2 * groups + dataset.labels, minlength=2 * (groups.max() + 1)).reshape(-1, 2)
    shares = sizes / sizes.sum(axis=0)
    order = np.random.default_rng(seed).permutation(len(sizes))
    filled, fold_of = np.zeros((count, 2)), np.empty(len(sizes), int)
    for group in order[np.argsort(-sizes[order].sum(axis=1), kind="stable")]:  # largest first, to the emptiest fold
        fold_of[group] = (filled @ shares[group] + 1e-12 * filled.sum(axis=1)).argmin()
        filled[fold_of[group]] += shares[group]
    if ((filled > 0).sum(axis=0) < 2).any():
        raise DbpError("Too few families: one class falls in a single fold. Add proteins, or use random folds.")
    return fold_of[groups]
