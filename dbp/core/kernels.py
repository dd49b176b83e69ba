"""Kernel families on vectors, and the ways to compose new kernels from them."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np

FAMILIES = ("rbf", "linear", "polynomial", "sigmoid", "laplacian", "log")
INDEFINITE_NOTE = (
    "The sigmoid kernel is not positive semi-definite in general. It is used as it is: the SVM solver then "
    "stops at a stationary point, which need not be the widest margin."
)


class Kernel(ABC):
    """A similarity between rows. `a + b`, `a * b`, `2 * a` and `a.then(f)` are kernels too."""

    @abstractmethod
    def __call__(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        """The (n, m) matrix for (n, d) and (m, d) arrays."""

    def diagonal(self, x: np.ndarray) -> np.ndarray:
        """Each row's value with itself."""
        return np.array([self(row, row).item() for row in x[:, None]])

    def then(self, function: Callable[[np.ndarray], np.ndarray]) -> "Kernel":
        """Apply a further function to every value. `is_positive_semidefinite` tells whether it is still a kernel."""
        return Composed(function, (self,))

    def __add__(self, other: "Kernel | float") -> "Kernel":
        return Composed(np.add, (self, other))

    def __mul__(self, other: "Kernel | float") -> "Kernel":
        return Composed(np.multiply, (self, other))

    __radd__, __rmul__ = __add__, __mul__


@dataclass(frozen=True)
class Composed(Kernel):
    function: Callable[..., np.ndarray]
    parts: tuple[Kernel | float, ...]

    def __call__(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self.function(*(part(x, z) if isinstance(part, Kernel) else part for part in self.parts))


@dataclass(frozen=True)
class VectorKernel(Kernel):
    """An outer function of a sum of per-coordinate terms.

    ==========  ===========  ================================
    family      term         outer function of the sum s
    ==========  ===========  ================================
    linear      x z          s
    polynomial  x z          (gamma s + coef0) ** degree
    sigmoid     x z          tanh(gamma s + coef0)
    rbf         (x - z)^2    exp(-gamma s)
    log         (x - z)^2    -log(1 + gamma s ** (degree / 2))
    laplacian   |x - z|      exp(-gamma s)
    ==========  ===========  ================================

    With `unit`, rows are first scaled to length 1, so that only their directions count.

    >>> VectorKernel("polynomial", gamma=1, degree=2, coef0=1)(np.array([[1.0, 2.0]]), np.array([[3.0, 4.0]]))
    array([[144.]])
    """

    family: str = "rbf"
    gamma: float = 1.0
    degree: int = 2
    coef0: float = 0.0
    unit: bool = False

    def __post_init__(self) -> None:
        if self.family not in FAMILIES:
            raise ValueError(f"Unknown kernel family {self.family!r}. Choose from {', '.join(FAMILIES)}.")
        if not 0 < self.gamma < np.inf:
            raise ValueError(f"gamma must be a positive number, not {self.gamma}.")

    def __call__(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        return self.outer(self.inner(x, z))

    @property
    def uses_distance(self) -> bool:
        return self.family in ("rbf", "log", "laplacian")

    def inner(self, x: np.ndarray, z: np.ndarray) -> np.ndarray:
        """The sum of terms. It does not depend on gamma, so a search computes it once."""
        if self.family == "laplacian":
            from scipy.spatial.distance import cdist

            rows = (side * _shrinkage(side)[:, None] if self.unit else side for side in (x, z))
            return cdist(*rows, "cityblock").astype(x.dtype, copy=False)
        sums = x @ z.T
        if self.unit:  # after the products, which are exact for rows on a grid
            sums *= _shrinkage(x)[:, None]
            sums *= _shrinkage(z)
        if self.uses_distance:
            sums *= -2
            sums += self._squared_lengths(x)[:, None]
            sums += self._squared_lengths(z)
            np.maximum(sums, 0, out=sums)
        return sums

    def outer(self, sums: np.ndarray) -> np.ndarray:
        gamma = float(self.gamma)
        match self.family:
            case "linear":
                return sums
            case "polynomial":
                return (gamma * sums + self.coef0) ** self.degree
            case "sigmoid":
                return np.tanh(gamma * sums + self.coef0)
            case "log":
                return -np.log1p(gamma * sums ** (self.degree / 2))
            case _:
                return np.exp(np.maximum(-gamma * sums, -40))  # smaller values only breed slow denormals

    def diagonal(self, x: np.ndarray) -> np.ndarray:
        return self.outer(np.zeros(len(x)) if self.uses_distance else self._squared_lengths(x))

    def _squared_lengths(self, x: np.ndarray) -> np.ndarray:
        squares = np.vecdot(x, x)
        return np.sign(squares) if self.unit else squares


def _shrinkage(x: np.ndarray) -> np.ndarray:
    """The factor that gives each row length 1. A row of zeros stays as it is."""
    squares = np.vecdot(x, x)
    return 1 / np.sqrt(np.where(squares, squares, 1))


def centre(matrix: np.ndarray) -> np.ndarray:
    """U K U, with U = I - 11'/n: the kernel once the points' mean is moved to the origin."""
    return matrix - matrix.mean(axis=0) - matrix.mean(axis=1)[:, None] + matrix.mean()


def eigenvalues(matrix: np.ndarray) -> np.ndarray:
    """Largest first. A kernel's are never negative."""
    return np.linalg.eigvalsh(matrix)[::-1]


def is_positive_semidefinite(matrix: np.ndarray) -> bool:
    spectrum = eigenvalues(matrix.astype(float))
    return bool(spectrum[-1] >= -1e-7 * np.abs(spectrum).max())
