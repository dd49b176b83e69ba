"""Measures of a classifier, from labels (0 or 1) and scores."""

from collections.abc import Callable
from dataclasses import asdict, dataclass

import numpy as np

NAMES = {"acc": "Accuracy", "mcc": "MCC", "sn": "Sensitivity", "sp": "Specificity", "auc": "AUC"}


@dataclass(frozen=True)
class Metrics:
    acc: float
    mcc: float
    sn: float
    sp: float
    auc: float
    average_precision: float
    n: int

    def as_dict(self) -> dict[str, float]:
        return asdict(self)


def confusion(labels: np.ndarray, calls: np.ndarray) -> np.ndarray:
    """[[true negatives, false positives], [false negatives, true positives]]"""
    return np.bincount(2 * labels + calls, minlength=4).reshape(2, 2)


def mcc(labels: np.ndarray, calls: np.ndarray) -> float:
    table = confusion(labels, calls).astype(float)
    margins = np.sqrt(table.sum(axis=0).prod() * table.sum(axis=1).prod())
    return float((table[0, 0] * table[1, 1] - table[0, 1] * table[1, 0]) / margins) if margins else 0.0


def _counts_above(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False and true positives at each distinct threshold, from the highest."""
    order = np.argsort(-scores)
    last_of_ties = np.append(np.flatnonzero(np.diff(scores[order])), len(order) - 1)
    true = labels[order].cumsum()[last_of_ties]
    return last_of_ties + 1 - true, true


def roc_curve(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """False positive rates, and sensitivities."""
    false, true = _counts_above(labels, scores)
    return np.append(0, false / max(false[-1], 1)), np.append(0, true / max(true[-1], 1))


def precision_recall_curve(labels: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Recalls, and precisions."""
    false, true = _counts_above(labels, scores)
    return true / max(true[-1], 1), true / (true + false)


def auc(labels: np.ndarray, scores: np.ndarray) -> float:
    false, true = roc_curve(labels, scores)
    return float(np.trapezoid(true, false))


def average_precision(labels: np.ndarray, scores: np.ndarray) -> float:
    recall, precision = precision_recall_curve(labels, scores)
    return float(np.diff(recall, prepend=0) @ precision)


def sensitivity_at(specificity: float, labels: np.ndarray, scores: np.ndarray) -> float:
    false, true = roc_curve(labels, scores)
    return float(true[false <= 1 - specificity + 1e-12].max())


def calibration_error(labels: np.ndarray, probabilities: np.ndarray) -> float:
    """Expected calibration error, over ten bins of equal width."""
    bins = np.minimum((probabilities * 10).astype(int), 9)
    return float(np.abs(np.bincount(bins, probabilities - labels)).sum() / len(labels))


def measure(labels: np.ndarray, scores: np.ndarray, threshold: float = 0.0) -> Metrics:
    calls = scores >= threshold
    (tn, fp), (fn, tp) = confusion(labels, calls).tolist()
    rates = (tp + tn) / len(labels), mcc(labels, calls), tp / max(tp + fn, 1), tn / max(tn + fp, 1)
    return Metrics(*rates, auc(labels, scores), average_precision(labels, scores), len(labels))


def bootstrap(
    statistic: Callable[[np.ndarray], np.ndarray | float], groups: np.ndarray, draws: int = 500
) -> np.ndarray:
    """The 95% interval (2, ...) of statistic(rows), resampling whole groups, since relatives are not independent."""
    names, group_of = np.unique(groups, return_inverse=True)
    rng, rows = np.random.default_rng(0), np.arange(len(groups))
    copies = (np.bincount(rng.integers(len(names), size=len(names)), minlength=len(names)) for _ in range(draws))
    return np.nanquantile([statistic(rows.repeat(count[group_of])) for count in copies], [0.025, 0.975], axis=0)


def intervals(
    labels: np.ndarray, scores: np.ndarray, groups: np.ndarray, threshold: float = 0.0
) -> dict[str, list[float]]:
    names = [*NAMES, "average_precision"]

    def statistic(rows: np.ndarray) -> np.ndarray:
        values = measure(labels[rows], scores[rows], threshold).as_dict()
        return np.array([values[name] if np.ptp(labels[rows]) else np.nan for name in names])

    return dict(zip(names, bootstrap(statistic, groups).T.tolist(), strict=True))


def precision_at_share(recall: float, false_alarms: float, share: float) -> float:
    """The share of positive calls that are right, where `share` of all proteins are positive. 0 if there is no call."""
    calls = share * recall + (1 - share) * false_alarms
    return share * recall / calls if calls else 0.0
