"""The SVM on a ready kernel matrix."""

import numpy as np
from sklearn import config_context
from sklearn.svm import SVC


def fit_svm(
    kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray, tolerance: float = 1e-3
) -> tuple[np.ndarray, float]:
    """Coefficients (n,) and an intercept: the decision value of x is K(x, training) @ coefficients + intercept.

    `labels` are 0 or 1, and `costs` holds C for each point.
    """
    with config_context(assume_finite=True, skip_parameter_validation=True):
        svc = SVC(kernel="precomputed", tol=tolerance).fit(kernel, labels, sample_weight=costs)
    coefficients = np.zeros(len(labels))
    coefficients[svc.support_] = svc.dual_coef_[0]
    return coefficients, float(svc.intercept_[0])


def class_balance(labels: np.ndarray) -> np.ndarray:
    """A weight for each point that gives both classes the same total, and has mean 1."""
    return len(labels) / (2 * np.bincount(labels, minlength=2)[labels])
