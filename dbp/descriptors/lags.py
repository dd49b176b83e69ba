"""What the two descriptors that compare residues a fixed distance apart share."""

import numpy as np
from numpy.lib.stride_tricks import as_strided

SMALLEST_LAG, LARGEST_LAG = 5, 45


def lagged_products(signals: np.ndarray, lag: int) -> np.ndarray:
    """For (channels, length) signals, the (channels, lag) sums of x[i] * x[i + d], for d = 1..lag."""
    channels, length = signals.shape
    padded = np.zeros((channels, length + lag))
    padded[:, :length] = signals
    row, step = padded.strides
    shifted = as_strided(padded[:, 1:], (channels, lag, length), (row, step, step), writeable=False)
    return np.vecdot(shifted, padded[:, None, :length])


def pair_counts(length: int, lag: int) -> np.ndarray:
    """How many pairs each lag has; 1 where it has none, so that its mean is 0."""
    return np.maximum(length - np.arange(1, lag + 1), 1)
