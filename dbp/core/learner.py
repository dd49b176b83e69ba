"""Learning weights and an SVM on chosen points of a stack: the one routine behind every fit and every fold."""

from dataclasses import dataclass

import numpy as np

from dbp.core.leave_one_out import leave_one_out
from dbp.core.mkl import Alignment, kernel_weights, measure_alignment
from dbp.core.settings import Hyperparameters, Machine
from dbp.core.stack import KernelStack
from dbp.core.svm import class_balance, fit_svm
from dbp.parallel import thread_map
from dbp.progress import Progress, silent


@dataclass(frozen=True)
class HeldOut:
    decisions: np.ndarray  # (points,)
    weights: np.ndarray  # (kernels,), the mean over the folds


class Learner:
    """Keeps each training set's alignment statistics, so that a new lambda or C costs only the SVM."""

    def __init__(self, stack: KernelStack, labels: np.ndarray, memberships: np.ndarray | None = None) -> None:
        self.stack, self.labels = stack, labels
        self.memberships = np.ones(len(labels)) if memberships is None else memberships
        self.everything = np.arange(len(labels))
        self._alignments: dict[bytes, Alignment] = {}

    def alignment(self, train: np.ndarray) -> Alignment:
        key = train.tobytes()
        if key not in self._alignments:
            self._alignments[key] = measure_alignment(self.stack, self.labels, train)
        return self._alignments[key]

    def weights(self, train: np.ndarray, settings: Hyperparameters) -> np.ndarray:
        if settings.weighting == "equal" or len(self.stack) == 1:
            return np.full(len(self.stack), 1 / len(self.stack))
        return kernel_weights(self.alignment(train), settings.lam, settings.weighting)

    def costs(self, train: np.ndarray, settings: Hyperparameters) -> np.ndarray:
        return settings.C * self.memberships[train] * (class_balance(self.labels[train]) if settings.balanced else 1)

    def fit(self, train: np.ndarray, settings: Hyperparameters) -> Machine:
        weights = self.weights(train, settings)
        coefficients = np.zeros(len(self.labels))
        coefficients[train], intercept = fit_svm(
            self.stack.combine(weights, train, train), self.labels[train], self.costs(train, settings)
        )
        return Machine(weights, coefficients, intercept)

    def decide(self, machine: Machine, points: np.ndarray) -> np.ndarray:
        support = np.flatnonzero(machine.coefficients)
        return self.stack.combine(machine.weights, points, support) @ machine.coefficients[support] + machine.intercept

    def cross_validate(self, folds: np.ndarray, settings: Hyperparameters, progress: Progress = silent) -> HeldOut:
        """Score each fold with weights and an SVM that were fitted on the other folds alone. Fold -1 is unused."""

        def run(fold: int) -> tuple[np.ndarray, np.ndarray]:
            machine = self.fit(np.flatnonzero((folds != fold) & (folds >= 0)), settings)
            return self.decide(machine, np.flatnonzero(folds == fold)), machine.weights

        count = int(folds.max()) + 1
        decisions, weights = np.full(len(folds), np.nan), []
        results = thread_map(run, range(count)) if self.stack.matrices else map(run, range(count))  # one big matrix
        progress("Cross-validating", 0, count)
        for fold, (values, fold_weights) in enumerate(results):
            decisions[folds == fold] = values
            weights.append(fold_weights)
            progress("Cross-validating", fold + 1, count)
        return HeldOut(decisions, np.mean(weights, axis=0))

    def leave_one_out(self, settings: Hyperparameters, progress: Progress = silent) -> HeldOut:
        """The kernel is held fixed: its weights are fitted once, on all points."""
        weights = self.weights(self.everything, settings)
        kernel = self.stack.combine(weights, self.everything, self.everything)
        return HeldOut(leave_one_out(kernel, self.labels, self.costs(self.everything, settings), progress), weights)
