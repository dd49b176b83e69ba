"""The data and the mathematics behind the lessons. Everything is seeded, and nothing here draws."""

from dataclasses import dataclass
from functools import cache, lru_cache
from math import comb

import numpy as np
from scipy.sparse.csgraph import shortest_path
from scipy.spatial.distance import cdist
from sklearn.datasets import make_circles, make_moons
from sklearn.neighbors import kneighbors_graph

from dbp.core.kernel_pca import principal_axes
from dbp.core.kernels import VectorKernel
from dbp.core.learner import Learner
from dbp.core.settings import Hyperparameters
from dbp.core.stack import KernelStack
from dbp.dataset import Dataset, bundled_dataset
from dbp.evaluation.folds import make_folds
from dbp.evaluation.metrics import measure
from dbp.recipe import Recipe

BUMP_SPACING = 0.05


def on_a_line() -> tuple[np.ndarray, np.ndarray]:
    """One class lies in the middle of the other, so no threshold separates them."""
    x = np.linspace(-2, 2, 25) + np.random.default_rng(0).uniform(-0.04, 0.04, 25)
    return x, (np.abs(x - 0.2) < 0.9).astype(int)


def power_basis(x: np.ndarray, degree: int) -> np.ndarray:
    """Powers of x, weighted so that their dot product is (xz + 1) ** degree."""
    return np.column_stack([comb(degree, power) ** 0.5 * x**power for power in range(degree + 1)])


def gaussian_basis(x: np.ndarray, gamma: float) -> np.ndarray:
    """Bumps along the line, so closely spaced that their dot product is exp(-gamma (x - z)^2)."""
    centres = np.arange(-10, 10, BUMP_SPACING)
    return np.exp(-2 * gamma * (x[:, None] - centres) ** 2) * (BUMP_SPACING * (4 * gamma / np.pi) ** 0.5) ** 0.5


def in_the_plane(shape: str) -> tuple[np.ndarray, np.ndarray]:
    if shape == "rings":
        return make_circles(120, noise=0.13, factor=0.45, random_state=0)
    x, labels = make_moons(120, noise=0.22, random_state=0)
    return x - x.mean(axis=0), labels


@cache
def spiral() -> tuple[np.ndarray, np.ndarray]:
    """Points on a spiral, and the distance between each pair by steps from neighbour to neighbour."""
    angle = np.sqrt(np.linspace(1.2**2, 4.6**2, 220)) * np.pi
    x = np.column_stack([np.cos(angle), np.sin(angle)]) * angle[:, None] / 10
    x += np.random.default_rng(0).normal(0, 0.008, x.shape)
    return x, shortest_path(kneighbors_graph(x, 6, mode="distance"), directed=False)


def kernel_map(matrix: np.ndarray) -> np.ndarray:
    axes, origin = principal_axes(matrix)
    return matrix @ axes - origin


def distance_map(distances: np.ndarray, gamma: float) -> np.ndarray:
    return kernel_map(VectorKernel("rbf", gamma).outer(distances**2))


def straight_distances(x: np.ndarray) -> np.ndarray:
    return cdist(x, x)


@cache
def some_proteins(count: int = 400) -> Dataset:
    whole = bundled_dataset("PDB1075")
    return whole.subset(whole.sample(count, whole.labels))


@lru_cache(64)
def protein_map(descriptor: str, log2_gamma: int) -> np.ndarray:
    proteins = some_proteins()
    stack, rows = proteins.stack(Recipe((descriptor,), log2_gammas={descriptor: log2_gamma})), np.arange(len(proteins))
    return kernel_map(stack.combine(np.full(len(stack), 1 / len(stack)), rows, rows))


@dataclass(frozen=True)
class Ensemble:
    names: list[str]
    learner: Learner


@cache
def kernels_with_noise() -> Ensemble:
    """Three real kernels, and one on random numbers that know nothing of the labels. Binders come first."""
    proteins, recipe = some_proteins(), Recipe(("nmbac", "pssm-dwt", "psepssm"))
    proteins = proteins.subset(np.argsort(-proteins.labels, kind="stable"))
    noise = np.random.default_rng(0).normal(size=(len(proteins), 2))
    matrices = [*proteins.stack(recipe).matrices, VectorKernel("rbf", 0.1)(noise, noise)]
    return Ensemble([*recipe.descriptors, "noise"], Learner(KernelStack.of(matrices), proteins.labels))


@lru_cache(64)
def accuracy_on_noise(columns: int, kept: int = 20) -> tuple[float, float]:
    """Cross-validated accuracy on pure noise, when the best columns are picked before the folds or inside each."""
    proteins = some_proteins(100)
    labels, folds = proteins.labels, make_folds(proteins)
    x = np.random.default_rng(1).normal(size=(len(labels), columns))

    def held_out(picked_on: np.ndarray) -> np.ndarray:
        gaps = x[picked_on & (labels == 1)].mean(axis=0) - x[picked_on & (labels == 0)].mean(axis=0)
        best = x[:, np.argsort(-np.abs(gaps))[:kept]]
        return (
            Learner(KernelStack([best], [VectorKernel("rbf", 0.5 / kept)]), labels)
            .cross_validate(folds, Hyperparameters())
            .decisions
        )

    honest = np.choose(folds, [held_out(folds != fold) for fold in range(5)])
    return measure(labels, held_out(folds >= 0)).acc, measure(labels, honest).acc
