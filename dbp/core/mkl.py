"""Kernel weights by centred kernel alignment (CKA).

With a_i = <C_i, yy'>, M_ij = <C_i, C_j> for centred kernels C_i, and Lap the Laplacian of the kernels' cosines:

    cka      minimise  b'(M / tr M + lambda Lap / tr Lap) b - 2 b'a / (tr M * sum v),  v = argmin v'Mv - 2v'a, v >= 0
    literal  minimise  b'(M + lambda Lap) b - 2 b'a

both over b >= 0, sum(b) = 1.
"""

from dataclasses import dataclass

import numpy as np
from scipy.optimize import nnls

from dbp.core.settings import WEIGHTINGS
from dbp.core.stack import KernelStack


@dataclass(frozen=True)
class Alignment:
    """All that the weights need to know about k kernels and the labels."""

    target: np.ndarray  # a, (k,)
    centred: np.ndarray  # M, (k, k)
    uncentred: np.ndarray  # <K_i, K_j>, (k, k)
    label_norm: float  # of the centred yy'

    def score(self, weights: np.ndarray) -> float:
        """The centred alignment of the weighted sum with the ideal kernel, from -1 to 1."""
        norm = np.sqrt(max(weights @ self.centred @ weights, 0)) * self.label_norm
        return float(weights @ self.target / norm) if norm else 0.0

    def only(self, indices: list[int]) -> "Alignment":
        both = np.ix_(indices, indices)
        return Alignment(self.target[indices], self.centred[both], self.uncentred[both], self.label_norm)


def measure_alignment(stack: KernelStack, labels: np.ndarray, points: np.ndarray) -> Alignment:
    """The statistics of the stack on `points` alone, in one pass and without centring any matrix."""
    n, k = len(points), len(stack)
    y = np.where(labels[points] > 0, 1.0, -1.0)
    y -= y.mean()
    probes = np.column_stack([np.ones(n), y])
    products, probed = np.zeros((k, k)), np.empty((k, n, 2))
    for part, matrices in stack.blocks(points, points):
        block = np.array(matrices, float)
        flat = block.reshape(k, -1)
        products += np.vecdot(flat[:, None], flat)
        probed[:, part] = block @ probes
    row_sums = probed[:, :, 0]
    totals = row_sums.sum(axis=1)
    centred = products - 2 / n * row_sums @ row_sums.T + np.outer(totals, totals) / n**2
    return Alignment(probed[:, :, 1] @ y, centred, products, float(y @ y))


def kernel_weights(alignment: Alignment, lam: float = 0.8, weighting: str = "cka") -> np.ndarray:
    """Weights that are non-negative and sum to 1. They are equal if no kernel aligns with the labels at all."""
    if weighting not in WEIGHTINGS:
        raise ValueError(f"Unknown weighting {weighting!r}. Choose from {', '.join(WEIGHTINGS)}.")
    a, m = alignment.target, alignment.centred
    equal = np.full(len(a), 1 / len(a))
    if weighting == "equal" or len(a) == 1 or np.trace(m) <= 1e-12 * np.trace(alignment.uncentred):
        return equal
    laplacian = _laplacian(alignment.uncentred)
    if weighting == "literal":
        return _minimise_on_simplex(m + lam * laplacian, a)
    free = nnls(*_as_least_squares(m, a))[0].sum()
    if free <= 0:
        return equal
    smoothing = lam * laplacian / np.trace(laplacian) if np.trace(laplacian) > 0 else 0
    return _minimise_on_simplex(m / np.trace(m) + smoothing, a / (np.trace(m) * free))


def _laplacian(products: np.ndarray) -> np.ndarray:
    norms = np.sqrt(np.maximum(np.diag(products), 1e-300))
    cosines = np.maximum(products / norms / norms[:, None], 0)  # a negative edge would make the problem concave
    np.fill_diagonal(cosines, 0)
    return np.diag(cosines.sum(axis=1)) - cosines


def _as_least_squares(q: np.ndarray, c: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """R and t such that b'Qb - 2b'c and |Rb - t|^2 have the same minimisers."""
    values, vectors = np.linalg.eigh(q)
    roots = np.sqrt(np.maximum(values / values[-1], 1e-14))
    return roots[:, None] * vectors.T, vectors.T @ c / values[-1] / roots


def _minimise_on_simplex(q: np.ndarray, c: np.ndarray) -> np.ndarray:
    # Where sum(b) = 1, Rb - t = (R - t1')b. That is homogeneous, so NNLS with a row of ones finds b's direction.
    r, t = _as_least_squares(q, c)
    homogeneous = (r - t[:, None]) / max(np.linalg.norm(t), 1)
    direction = nnls(np.vstack([homogeneous, np.ones(len(c))]), np.append(np.zeros(len(c)), 1))[0]
    return direction / direction.sum()
