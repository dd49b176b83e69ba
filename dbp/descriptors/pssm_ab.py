"""Average blocks: the profile's column means over its whole, halves, thirds and quarters."""

import numpy as np

BLOCKS = [(parts, index) for parts in range(1, 5) for index in range(parts)]
_PARTS, _INDEX = np.array(BLOCKS).T


def pssm_ab(profile: np.ndarray) -> np.ndarray:
    """200 values: block, then column."""
    totals = np.zeros((len(profile) + 1, 20), np.int32)
    np.cumsum(profile, axis=0, dtype=np.int32, out=totals[1:])
    rows = len(profile) // _PARTS
    return ((totals[(_INDEX + 1) * rows] - totals[_INDEX * rows]) / np.maximum(rows, 1)[:, None]).ravel()
