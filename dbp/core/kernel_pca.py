"""Kernel PCA whose axes can be stored, so that new points are placed with one product."""

import numpy as np

from dbp.core.kernels import centre


def principal_axes(kernel: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Axes (n, 2) and an origin (2,): a point's coordinates are K(point, these points) @ axes - origin."""
    values, vectors = np.linalg.eigh(centre(kernel))  # LAPACK's partial solver fails on a nearly diagonal kernel
    values, vectors = values[-2:], vectors[:, -2:]
    vectors *= np.sign(vectors[np.abs(vectors).argmax(axis=0), [0, 1]])
    axes = (vectors / np.sqrt(np.maximum(values, 1e-12)))[:, ::-1]
    axes -= axes.mean(axis=0)
    return axes, kernel.mean(axis=0) @ axes
