"""Discrete wavelet transform of each profile column, summarised at four levels."""

from collections.abc import Iterator

import numpy as np
import pywt

_WAVELET = pywt.Wavelet("bior3.3")
_TERMS = np.arange(5)


def levels(profile: np.ndarray) -> Iterator[np.ndarray]:
    """At each level, the approximation and the detail of every column, as a (2, 20, length) array."""
    approximation = profile.T.astype(float, order="C")
    for _ in range(4):
        bands = np.array(pywt.dwt(approximation, _WAVELET, mode="symmetric"))
        approximation = bands[0]
        yield bands


def pssm_dwt(profile: np.ndarray) -> np.ndarray:
    """1,040 values: column, then level; then five cosine terms and four statistics of each band."""
    values = np.empty((20, 4, 13))
    for level, bands in enumerate(levels(profile)):
        length = bands.shape[2]
        # Only five terms of the orthonormal DCT-II are kept, so they are taken directly.
        cosines = np.cos((np.arange(length)[:, None] + 0.5) * (_TERMS * np.pi / length)) * (2 / length) ** 0.5
        cosines[:, 0] /= 2**0.5
        values[:, level, :5] = bands[0] @ cosines
        mean = bands.sum(axis=2) / length
        centred = bands - mean[:, :, None]
        statistics = bands.min(axis=2), bands.max(axis=2), mean, np.sqrt(np.vecdot(centred, centred) / (length - 1))
        values[:, level, 5:] = np.array(statistics).transpose(2, 1, 0).reshape(20, 8)
    return values.ravel()
