"""A trained model: scalers, training proteins, and one or more calibrated SVMs over them."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from dbp.core.calibration import Calibration, logistic
from dbp.core.settings import Machine
from dbp.descriptors import DESCRIPTORS
from dbp.evaluation.metrics import precision_at_share
from dbp.recipe import Recipe
from dbp.scaling import Scaler

NEIGHBOURS = 5
_TRAINING_ROWS_AT_ONCE = 4096
_EXTREME_SHARE = 0.005


@dataclass(frozen=True)
class Head:
    """One question, answered from the model's kernels."""

    machine: Machine
    calibration: Calibration
    held_out: np.ndarray  # (training proteins,) out-of-fold decision values
    familiar: float  # a protein whose nearest neighbour is less similar than this is unlike the training set
    axes: np.ndarray  # (training proteins, 2) of the kernel PCA map
    origin: np.ndarray  # (2,)
    places: np.ndarray  # (training proteins, 2) on that map


@dataclass(frozen=True)
class Verdicts:
    """One head's answers for n proteins."""

    shares: np.ndarray  # (n, kernels): with the intercept, they add up to the decision value
    decisions: np.ndarray  # (n,)
    neighbours: np.ndarray  # (n, NEIGHBOURS) rows of the training set, nearest first
    similarities: np.ndarray  # (n, NEIGHBOURS)
    places: np.ndarray  # (n, 2)
    unfamiliar: np.ndarray  # (n,) unlike anything in training


@dataclass(frozen=True, eq=False)
class Model:
    """`heads` has "main"; "sequence" if profiles are used but can be done without; "rna" in the bundled ESM models."""

    name: str
    about: str
    recipe: Recipe
    scalers: list[Scaler]  # one for each of the recipe's views
    codes: list[np.ndarray]  # the scaled training proteins, likewise
    ids: np.ndarray
    digests: np.ndarray
    labels: np.ndarray
    heads: dict[str, Head]
    predicts_dna_binding: bool = False  # a user's model may be about any property

    @property
    def gives_sites(self) -> bool:
        return any(DESCRIPTORS[name].checkpoint for name in self.recipe.descriptors)

    @cached_property
    def training_digests(self) -> set[str]:
        return set(self.digests.tolist())

    def judge(self, values: Mapping[str, np.ndarray], heads: list[str]) -> list[Verdicts]:
        """Each named head's answers, from descriptor tables at the recipe's lags.

        Neighbours and places come from the first head's kernel alone.
        """
        machines = [self.heads[name].machine for name in heads]
        views, count = self.recipe.views(), len(next(iter(values.values())))
        shares = np.zeros((len(heads), count, len(views)))
        combined = np.zeros((count, len(self.labels)))
        query_diagonal, training_diagonal = np.zeros(count), np.zeros(len(self.labels))
        # A kernel that sees only directions is blind to how far out a protein lies, as repeats do.
        query_extent, training_extent = np.zeros(count), np.zeros(len(self.labels))
        for index, (view, scaler, codes) in enumerate(zip(views, self.scalers, self.codes, strict=True)):
            if not any(machine.weights[index] for machine in machines):
                continue
            kernel, weight = self.recipe.kernel(view.descriptor), float(machines[0].weights[index])
            # Products of codes are exact in these types, so no protein's score depends on its batch.
            exact = np.float32 if DESCRIPTORS[view.descriptor].checkpoint else np.float64
            queries = scaler(values[view.descriptor][:, view.columns]).astype(exact)
            for start in range(0, len(codes), _TRAINING_ROWS_AT_ONCE):
                rows = slice(start, start + _TRAINING_ROWS_AT_ONCE)
                training = np.multiply(codes[rows], scaler.step, dtype=exact)
                matrix = kernel(queries, training).astype(float, copy=False)
                for head, machine in enumerate(machines):
                    shares[head, :, index] += machine.weights[index] * np.vecdot(matrix, machine.coefficients[rows])
                combined[:, rows] += weight * matrix
                training_diagonal[rows] += weight * kernel.diagonal(training)
                training_extent[rows] += kernel.unit * np.vecdot(training, training)
            query_diagonal += weight * kernel.diagonal(queries)
            query_extent += kernel.unit * np.vecdot(queries, queries)

        places = combined @ self.heads[heads[0]].axes - self.heads[heads[0]].origin
        similarity = similarity_from(combined, query_diagonal, training_diagonal)
        keep = min(NEIGHBOURS, len(self.labels))
        nearest = np.argpartition(-similarity, keep - 1, axis=1)[:, :keep]
        nearest = np.take_along_axis(nearest, np.argsort(-np.take_along_axis(similarity, nearest, 1), axis=1), 1)
        closeness = np.take_along_axis(similarity, nearest, 1)
        extreme = query_extent > np.quantile(training_extent, 1 - _EXTREME_SHARE)
        unfamiliar = extreme | (closeness[:, 0] < self.heads[heads[0]].familiar)
        return [
            Verdicts(share, share.sum(axis=1) + machine.intercept, nearest, closeness, places, unfamiliar)
            for share, machine in zip(shares, machines, strict=True)
        ]

    def expected(self, threshold: float = 0.5, share: float = 0.5, head: str = "main") -> "Expectation":
        """How calls at this threshold fare where `share` of the proteins are positive, by cross-validation."""
        called = logistic(self.heads[head].calibration.log_odds(self.heads[head].held_out), share) >= threshold
        recall, false_alarms = (float(called[self.labels == label].mean()) for label in (1, 0))
        return Expectation(precision_at_share(recall, false_alarms, share), recall, false_alarms)


@dataclass(frozen=True)
class Expectation:
    precision: float
    recall: float
    false_alarms: float  # the share of negatives that are called positive


def similarity_from(kernel: np.ndarray, row_diagonal: np.ndarray, column_diagonal: np.ndarray) -> np.ndarray:
    """1 - d^2/2 for the distance d that a kernel induces. For RBF kernels that is the kernel itself."""
    return kernel + (1 - row_diagonal[:, None]) / 2 + (1 - column_diagonal) / 2
