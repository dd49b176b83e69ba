"""Global encoding: ten two-letter versions of the sequence, summarised over five growing prefixes."""

from itertools import combinations

import numpy as np

from dbp.protein import ascii_codes, letter_table

CLASSES = ["AVLIMC", "FWYH", "STNQ", "KR", "DE", "GP"]
SPLITS = [(0, *others) for others in combinations(range(1, 6), 2)]
MEASURES = ("share of 0s", "share of 1s", "changes")

_CLASS_OF = letter_table(CLASSES)
_IS_ONE = np.array([[index in split for index in range(6)] for split in SPLITS], float)
_IS_CHANGE = (_IS_ONE[:, :, None] != _IS_ONE[:, None, :]).reshape(10, 36).astype(float)


def ge(sequence: str) -> np.ndarray:
    """150 values: split, then prefix, then measure."""
    classes = _CLASS_OF[ascii_codes(sequence)]
    classes = classes[classes < 6]
    fifth = len(classes) // 5
    values = np.zeros((10, 5, 3))
    if fifth:
        # Count each (previous class, class) pair in each fifth; the first letter follows itself.
        pairs = classes[: 5 * fifth] + np.arange(0, 180, 36).repeat(fifth)
        pairs[1:] += 6 * classes[: 5 * fifth - 1]
        pairs[0] *= 7
        counts = np.bincount(pairs, minlength=180).reshape(5, 36).cumsum(axis=0)
        lengths = fifth * np.arange(1, 6)
        values[:, :, 1] = _IS_ONE @ counts.reshape(5, 6, 6).sum(axis=1).T / lengths
        values[:, :, 0] = 1 - values[:, :, 1]
        values[:, :, 2] = _IS_CHANGE @ counts.T / np.maximum(lengths - 1, 1)
    return values.ravel()
