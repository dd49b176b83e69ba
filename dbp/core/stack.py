"""Several kernels over the same points."""

from collections.abc import Iterator, Sequence

import numpy as np

from dbp.core.kernels import Kernel

KEPT_POINTS = 2_000
_BLOCK_VALUES = 12_000_000


class KernelStack:
    """Kernel i reads `views[i]`. A small stack is computed once; a large one a block of rows at a time, when asked."""

    def __init__(self, views: Sequence[np.ndarray], kernels: Sequence[Kernel], keep: bool = False) -> None:
        """`keep` computes a large stack once too: faster, for a matrix of memory for each kernel."""
        self.views, self.kernels = views, kernels
        pairs = zip(views, kernels, strict=True)
        self.matrices = [kernel(view, view) for view, kernel in pairs if keep or len(view) <= KEPT_POINTS]

    @classmethod
    def of(cls, matrices: Sequence[np.ndarray]) -> "KernelStack":
        """A stack of ready (n, n) matrices."""
        stack = cls([], [])
        stack.matrices = list(matrices)
        return stack

    @property
    def size(self) -> int:
        return len((self.matrices or self.views)[0])

    def __len__(self) -> int:
        return len(self.matrices or self.kernels)

    def only(self, indices: Sequence[int]) -> "KernelStack":
        if self.matrices:
            return KernelStack.of([self.matrices[i] for i in indices])
        return KernelStack([self.views[i] for i in indices], [self.kernels[i] for i in indices])

    def blocks(self, rows: np.ndarray, columns: np.ndarray) -> Iterator[tuple[slice, list[np.ndarray]]]:
        """Successive slices of `rows`, each with every kernel's values on those rows and all `columns`."""
        right = [] if self.matrices else [view[columns] for view in self.views]
        step = 64 if self.matrices else max(_BLOCK_VALUES // (len(self) * len(columns)), 1)
        for start in range(0, len(rows), step):
            part = slice(start, start + step)
            if self.matrices:
                yield part, [matrix[rows[part]].take(columns, axis=1) for matrix in self.matrices]
            else:
                yield part, [k(view[rows[part]], z) for k, view, z in zip(self.kernels, self.views, right, strict=True)]

    def combine(self, weights: np.ndarray, rows: np.ndarray, columns: np.ndarray) -> np.ndarray:
        """The weighted sum of the kernels on the given rows and columns, in float64 as libsvm needs it."""
        used = np.flatnonzero(weights).tolist()
        stack, factors = self.only(used), weights[used].tolist()
        total = np.empty((len(rows), len(columns)))
        if stack.matrices:  # adding whole rows first picks the columns once, and stays in the processor's cache
            for start in range(0, len(rows), 64):
                part = slice(start, start + 64)
                total[part] = _weighted_sum(factors, [m[rows[part]] for m in stack.matrices]).take(columns, axis=1)
        else:
            for part, block in stack.blocks(rows, columns):
                total[part] = _weighted_sum(factors, block)
        return total


def _weighted_sum(factors: list[float], scratch: list[np.ndarray]) -> np.ndarray:
    total = scratch[0] * factors[0]
    for factor, values in zip(factors[1:], scratch[1:], strict=True):
        values *= factor
        total += values
    return total
