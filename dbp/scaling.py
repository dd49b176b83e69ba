"""Scaling a view's columns by the training set, onto a grid. The grid makes a stored model small and exact."""

from dataclasses import dataclass

import numpy as np


@dataclass(frozen=True)
class Scaler:
    offset: np.ndarray
    factor: np.ndarray  # grid steps for each unit of a column; 0 for a constant column
    step: float

    def codes(self, values: np.ndarray) -> np.ndarray:
        """Whole numbers of grid steps. New values are not clipped."""
        return np.rint((values - self.offset) * self.factor)

    def __call__(self, values: np.ndarray) -> np.ndarray:
        return (self.codes(values) * self.step).astype(np.float32)


def range_scaler(values: np.ndarray) -> Scaler:
    """Each column to [0, 1], as in the paper."""
    low = values.min(axis=0).astype(float)
    return Scaler(low, _over(4096, values.max(axis=0) - low), 1 / 4096)


def standard_scaler(values: np.ndarray) -> Scaler:
    """Each column to mean 0 and sd 1/32.

    A step is a quarter of a standard deviation: it adds half a percent to the variance, and keeps every float32
    dot product exact, whatever the order of summation.
    """
    return Scaler(values.mean(axis=0, dtype=float), _over(4, values.std(axis=0, dtype=float)), 1 / 128)


def _over(numerator: float, spread: np.ndarray) -> np.ndarray:
    return np.divide(numerator, spread, out=np.zeros(len(spread)), where=spread > 1e-9)
