"""Labels that the out-of-fold model disputes, and giving them less weight (fuzzy membership)."""

import numpy as np

from dbp.core.calibration import fit_calibration, logistic
from dbp.core.learner import HeldOut, Learner
from dbp.dataset import Dataset
from dbp.errors import DbpError
from dbp.evaluation.folds import in_rarer_class
from dbp.progress import Progress, silent
from dbp.recipe import Recipe

_LEAST_MEMBERSHIP = 0.05


def support_for_labels(decisions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """The out-of-fold probability of each protein's own label."""
    positive = logistic(fit_calibration(decisions, labels).log_odds(decisions))
    return np.where(labels == 1, positive, 1 - positive)


def memberships(decisions: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """1 where the model agrees with the label, falling towards 0 as it disagrees."""
    return np.clip(2 * support_for_labels(decisions, labels), _LEAST_MEMBERSHIP**0.5, 1) ** 2


def score_folds(
    dataset: Dataset, recipes: list[Recipe], folds: np.ndarray, soften: bool = False, progress: Progress = silent
) -> HeldOut:
    """Score each fold under its own recipe. Memberships come from a cross-validation within the other folds."""
    if soften and in_rarer_class(folds, dataset.labels) < 3:
        raise DbpError("Softening labels needs both classes in at least 3 folds. Use more folds, or add proteins.")
    decisions, weights = np.empty(len(dataset)), []
    for fold, recipe in enumerate(recipes):
        if not fold or recipe != recipes[fold - 1]:
            learner = Learner(dataset.stack(recipe), dataset.labels)
        train, test = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        learner.memberships = np.ones(len(dataset))
        if soften:
            inner = learner.cross_validate(np.where(folds == fold, -1, folds - (folds > fold)), recipe)
            learner.memberships[train] = memberships(inner.decisions[train], dataset.labels[train])
        machine = learner.fit(train, recipe)
        decisions[test] = learner.decide(machine, test)
        weights.append(machine.weights)
        progress("Scoring each fold", fold + 1, len(recipes))
    return HeldOut(decisions, np.mean(weights, axis=0))
