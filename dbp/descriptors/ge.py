"""Global encoding: ten two-letter versions of the sequence, summarised over five growing prefixes."""

from collections.abc import Sequence
from itertools import combinations

import numpy as np

from dbp.descriptors.groups import counts_before, grouped

CLASSES = ["AVLIMC", "FWYH", "STNQ", "KR", "DE", "GP"]
SPLITS = [(0, *others) for others in combinations(range(1, 6), 2)]
MEASURES = ("share of 0s", "share of 1s", "changes")

_IS_ONE = np.array([[index in split for split in SPLITS] for index in range(6)])
_PREVIOUS, _CURRENT = _IS_ONE[np.arange(36) // 6], _IS_ONE[np.arange(36) % 6]
# What a (previous class, class) pair adds to each split's three measures.
_ADDS = np.stack([~_CURRENT, _CURRENT, _PREVIOUS != _CURRENT], axis=2).reshape(36, 30).astype(float)


def ge(sequences: Sequence[str]) -> np.ndarray:
    """150 values for each sequence: split, then prefix, then measure."""
    classes, lengths = grouped(sequences, CLASSES)
    previous, starts = np.roll(classes, 1), (lengths.cumsum() - lengths)[lengths > 0]
    previous[starts] = classes[starts]  # so a first letter is no change
    sizes = np.column_stack([*[lengths // 5] * 5, lengths % 5])
    pairs = counts_before(6 * previous + classes, 36, sizes)[:, 1:6]
    totals = (pairs.reshape(-1, 36).astype(float) @ _ADDS).reshape(-1, 5, 10, 3)
    letters = sizes[:, :5].cumsum(axis=1)[:, :, None, None]
    return (totals / np.maximum(letters - [0, 0, 1], 1)).transpose(0, 2, 1, 3).reshape(-1, 150)
