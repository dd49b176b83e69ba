"""Everything that defines a model apart from its training data."""

from dataclasses import dataclass, field, replace
from math import log2
from typing import Any

import numpy as np

from dbp.core.kernels import FAMILIES, VectorKernel
from dbp.core.settings import WEIGHTINGS, Hyperparameters
from dbp.descriptors import DESCRIPTORS, PAPER, known
from dbp.descriptors.lags import LARGEST_LAG, SMALLEST_LAG
from dbp.errors import DbpError

LOG2_GRID = tuple(range(-5, 6))  # the paper's grid, for C and for gamma
LAMBDA_GRID = tuple(step / 20 for step in range(21))


@dataclass(frozen=True)
class Recipe(Hyperparameters):
    """The defaults are the paper's."""

    descriptors: tuple[str, ...] = PAPER
    family: str = "rbf"
    log2_gammas: dict[str, float] = field(default_factory=dict)  # by descriptor, where not the default
    lags: dict[str, int] = field(default_factory=dict)  # likewise

    def __post_init__(self) -> None:
        object.__setattr__(self, "descriptors", known(self.descriptors))
        checks = {
            f"The kernel family must be one of {', '.join(FAMILIES)}": self.family in FAMILIES,
            f"The weighting must be one of {', '.join(WEIGHTINGS)}": self.weighting in WEIGHTINGS,
            "Lambda must be from 0 to 1": 0 <= self.lam <= 1,
            "C must be above 0 and at most 10,000": 0 < self.C <= 1e4,
            "Each gamma must belong to a descriptor, with a log2 from -30 to 10": all(
                name in DESCRIPTORS and -30 <= value <= 10 for name, value in self.log2_gammas.items()
            ),
            f"A lag must be a whole number from {SMALLEST_LAG} to {LARGEST_LAG}, for nmbac or psepssm": all(
                name in DESCRIPTORS and DESCRIPTORS[name].lag and lag in range(SMALLEST_LAG, LARGEST_LAG + 1)
                for name, lag in self.lags.items()
            ),
        }
        for message, holds in checks.items():
            if not holds:
                raise DbpError(f"{message}.")

    def but(self, **changes: Any) -> "Recipe":
        return replace(self, **changes)

    @property
    def needs_profiles(self) -> bool:
        return any(DESCRIPTORS[name].needs_profile for name in self.descriptors)

    def lag(self, name: str) -> int | None:
        return self.lags.get(name, DESCRIPTORS[name].lag)

    def log2_gamma(self, name: str) -> float:
        return self.log2_gammas.get(name, default_log2_gamma(name, self.family))

    def kernel(self, name: str) -> VectorKernel:
        gamma, unit = 2.0 ** self.log2_gamma(name), bool(DESCRIPTORS[name].checkpoint)
        return VectorKernel(self.family, gamma, coef0=float(self.family == "polynomial"), unit=unit)

    def views(self) -> list["View"]:
        return [
            View(view, name, title, columns)
            for name in self.descriptors
            for view, (title, columns) in DESCRIPTORS[name].views().items()
        ]


@dataclass(frozen=True)
class View:
    """The columns of a descriptor that one kernel reads."""

    name: str
    descriptor: str
    title: str
    columns: slice


def default_log2_gamma(name: str, family: str) -> int:
    """The descriptor's own value for RBF. For other families, one that brings the kernel's argument near 1."""
    descriptor = DESCRIPTORS[name]
    if family == "rbf":
        return descriptor.log2_gamma
    if descriptor.checkpoint:
        return -4 if family == "laplacian" else 0
    numerator = {"polynomial": 4, "sigmoid": 1, "laplacian": 8}.get(family, descriptor.size)
    return round(log2(numerator / descriptor.size))


def weights_by_descriptor(recipe: Recipe, weights: np.ndarray) -> dict[str, float]:
    totals = dict.fromkeys(recipe.descriptors, 0.0)
    for view, weight in zip(recipe.views(), weights.tolist(), strict=True):
        totals[view.descriptor] += weight
    return totals
