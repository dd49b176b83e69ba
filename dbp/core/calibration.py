"""From decision values to probabilities (Platt scaling)."""

from dataclasses import dataclass
from math import log

import numpy as np
from numpy.typing import ArrayLike


def logistic(log_odds: ArrayLike, share: float = 0.5) -> np.ndarray:
    """The probability of the positive class, in a population of which `share` is positive."""
    return 0.5 + 0.5 * np.tanh(0.5 * np.add(log_odds, log(share / (1 - share))))


@dataclass(frozen=True)
class Calibration:
    """Log-odds = slope * decision + offset, where both classes are equally common."""

    slope: float
    offset: float

    def log_odds(self, decisions: np.ndarray) -> np.ndarray:
        return self.slope * decisions + self.offset


def fit_calibration(decisions: np.ndarray, labels: np.ndarray) -> Calibration:
    """Fit on out-of-fold decisions. The slope stays positive, so a weak model is unsure rather than reversed."""
    from scipy.optimize import minimize

    counts = np.bincount(labels, minlength=2)[labels]
    targets = np.where(labels == 1, counts + 1, 1) / (counts + 2)  # never quite 0 or 1, as Platt advises
    spread = decisions.std() or 1.0
    design = np.column_stack([decisions / spread, np.ones(len(labels))])

    def loss(parameters: np.ndarray) -> tuple[float, np.ndarray]:
        log_odds = design @ parameters
        terms = np.logaddexp(0, log_odds) - targets * log_odds
        return terms @ (1 / counts), design.T @ ((logistic(log_odds) - targets) / counts)

    slope, offset = minimize(loss, [1.0, 0.0], jac=True, method="L-BFGS-B", bounds=[(0.01, None), (None, None)]).x
    return Calibration(float(slope / spread), float(offset))
