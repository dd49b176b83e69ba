"""Exact leave-one-out decision values of an SVM, from one fit.

With signed coefficients c in [low, high] and residuals r = Kc + b - y, the optimum has sum(c) = 0, r = 0 where c is
free, r >= 0 where c is at `low` and r <= 0 where it is at `high`. Leaving out point i sets both its bounds to 0.
Only a few points then change state, so each refit is a small linear system in a tableau of the full solution.
"""

import numpy as np

from dbp.core.svm import fit_svm
from dbp.progress import Progress, silent

_LOW, _FREE, _HIGH = -1, 0, 1
_SLACK = 1e-7
_ROUNDS = 200


def leave_one_out(kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray, progress: Progress = silent) -> np.ndarray:
    """For each point, its decision value under the SVM trained on all the others."""
    coefficients, intercept = fit_svm(kernel, labels, costs, tolerance=1e-6)
    decisions = kernel @ coefficients + intercept  # already right for the points that are not support vectors
    try:
        tableau = _Tableau(kernel, labels, costs, coefficients)
    except np.linalg.LinAlgError:
        tableau = None
    support = np.flatnonzero(coefficients).tolist()
    for done, point in enumerate(support):
        progress("Leave-one-out", done, len(support))
        value = tableau.without(point) if tableau else None
        if value is None:  # a degenerate or indefinite problem
            others = np.delete(np.arange(len(labels)), point)
            refit, offset = fit_svm(kernel[others].take(others, axis=1), labels[others], costs[others])
            value = kernel[point, others] @ refit + offset
        decisions[point] = value
    return decisions


class _Tableau:
    """Outputs (c of the free points, r of the others) as linear in the inputs (r of the free, c of the others)."""

    def __init__(self, kernel: np.ndarray, labels: np.ndarray, costs: np.ndarray, coefficients: np.ndarray) -> None:
        self.signs = 2.0 * labels - 1
        self.low, self.high = np.minimum(self.signs * costs, 0), np.maximum(self.signs * costs, 0)
        self.state = np.select([coefficients <= self.low, coefficients >= self.high], [_LOW, _HIGH], _FREE)
        self.was_free = self.state == _FREE
        free, bound = np.flatnonzero(self.was_free), np.flatnonzero(~self.was_free)

        ridge = 1e-9 * max(kernel.max(), -kernel.min())  # lets repeated points be free together
        bordered = np.pad(kernel[np.ix_(free, free)] + ridge * np.eye(len(free)), (0, 1), constant_values=1)
        bordered[-1, -1] = 0
        inverse = np.linalg.inv(bordered)
        cross = np.pad(kernel[np.ix_(free, bound)], ((0, 1), (0, 0)), constant_values=1)
        solved = inverse @ cross

        self.effects = np.empty_like(kernel)  # row j: what a unit of input j adds to every output
        self.effects[np.ix_(free, free)] = inverse[:-1, :-1]
        self.effects[np.ix_(free, bound)] = solved[:-1]
        self.effects[np.ix_(bound, free)] = -solved[:-1].T
        for rows in np.array_split(np.arange(len(bound)), len(bound) // 1000 + 1):
            block = np.ix_(bound[rows], bound)
            self.effects[block] = kernel[block] - cross[:, rows].T @ solved
        self.effects[bound, bound] += ridge
        self.inputs = np.where(self.was_free, 0, coefficients)
        self.outputs = np.where(self.was_free, self.signs, self.inputs) @ self.effects - self.signs * ~self.was_free

    def without(self, point: int) -> float | None:
        """The point's decision value once it is left out, by block pivoting; None if that does not settle."""
        low, high, state = self.low.copy(), self.high.copy(), self.state.copy()
        low[point] = high[point] = 0
        state[point] = _LOW
        for round in range(_ROUNDS):
            free = state == _FREE
            if not free.any():
                return None
            known = np.where(free, 0, np.where(state == _LOW, low, high))  # r where free, c where bound
            swapped = np.flatnonzero(free != self.was_free)
            inputs = known.copy()
            inputs[swapped] = self.inputs[swapped]
            moved = np.flatnonzero(inputs != self.inputs)
            outputs = self.outputs + (inputs - self.inputs)[moved] @ self.effects[moved]
            effects = self.effects[swapped]
            try:
                change = np.linalg.solve(effects[:, swapped].T, known[swapped] - outputs[swapped])
            except np.linalg.LinAlgError:
                return None
            outputs += change @ effects
            outputs[swapped] = inputs[swapped] + change  # now c where free, r where bound

            violation = np.where(free, np.maximum(low - outputs, outputs - high), state * outputs)
            violation[point] = 0
            wrong = np.flatnonzero(violation > _SLACK)
            if not len(wrong):
                return float(outputs[point] + self.signs[point])
            if round >= 8:  # moving all at once can cycle
                wrong = wrong[[violation[wrong].argmax()]]
            state[wrong] = np.where(free[wrong], np.where(outputs[wrong] < low[wrong], _LOW, _HIGH), _FREE)
        return None
