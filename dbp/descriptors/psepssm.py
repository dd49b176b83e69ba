"""Pseudo-PSSM: how much a standardised profile differs between positions a lag apart."""

import numpy as np

from dbp.descriptors.lags import LARGEST_LAG, lagged_products, pair_counts


def psepssm(profile: np.ndarray, lag: int = 10) -> np.ndarray:
    """20 * lag + 20 values: lag, then column; then the column means."""
    v = profile.T.astype(float, order="C")
    length = v.shape[1]
    v -= v.sum(axis=0) / 20
    v /= np.maximum(np.sqrt(np.einsum("ci,ci->i", v, v) / 19), 1e-12)

    # (a - b)^2 = a^2 + b^2 - 2ab, and lag d leaves d squares out at each end.
    usable = min(lag, length - 1)
    left_out = (v[:, :usable] ** 2 + v[:, : -usable - 1 : -1] ** 2).cumsum(axis=1)
    differences = np.zeros((20, lag))
    differences[:, :usable] = 2 * (np.vecdot(v, v)[:, None] - lagged_products(v, usable)) - left_out
    return np.concatenate([(differences / pair_counts(length, lag)).T.ravel(), v.sum(axis=1) / length])


def columns(lag: int) -> np.ndarray:
    """Where the values of this lag are among those of the largest."""
    return np.concatenate([np.arange(20 * lag), 20 * LARGEST_LAG + np.arange(20)])
