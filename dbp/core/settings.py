"""What goes into a fit and what comes out. Prediction needs these without the solvers' imports."""

from dataclasses import dataclass

import numpy as np

WEIGHTINGS = ("cka", "literal", "equal")


@dataclass(frozen=True, kw_only=True)
class Hyperparameters:
    C: float = 2.0
    lam: float = 0.8
    weighting: str = "cka"
    balanced: bool = False  # whether both classes weigh the same in the SVM, whatever their sizes


@dataclass(frozen=True)
class Machine:
    weights: np.ndarray  # (kernels,)
    coefficients: np.ndarray  # (points,); 0 for all but the support vectors
    intercept: float
