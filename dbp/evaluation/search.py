"""The paper's grid search, nested: each descriptor's gamma alone (with C), then lambda and C together."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations

import numpy as np

from dbp.core.learner import Learner
from dbp.core.stack import KernelStack
from dbp.core.svm import fit_svm
from dbp.dataset import Dataset
from dbp.errors import DbpError
from dbp.evaluation.folds import in_rarer_class
from dbp.parallel import thread_map
from dbp.progress import Progress, silent
from dbp.recipe import LAMBDA_GRID, LOG2_GRID, Recipe, default_log2_gamma

SEARCH_PROTEINS = 1_500
Split = tuple[int, ...]  # the folds left out of training


@dataclass(frozen=True)
class Search:
    recipe: Recipe  # chosen on all folds; the one to train with
    fold_recipes: list[Recipe]  # each chosen without one fold, which it can then be scored on


def gamma_grid(name: str, family: str) -> list[int]:
    """2^-5 to 2^5 for RBF, as in the paper; the same span around the default for the other families."""
    centre = 0 if family == "rbf" else default_log2_gamma(name, family)
    return [centre] if family == "linear" else [centre + step for step in LOG2_GRID]


def scores_over_c(learner: Learner, folds: np.ndarray, split: Split, recipe: Recipe) -> np.ndarray:
    """The accuracy (folds of the split, C) of SVMs trained without the split's folds. Balanced, if the recipe is."""
    held = np.isin(folds, split)
    train, test = np.flatnonzero(~held), np.flatnonzero(held)
    weights = learner.weights(train, recipe)
    kernel, cross = (learner.stack.combine(weights, rows, train) for rows in (train, test))
    unit_costs = learner.costs(train, recipe.but(C=1.0))
    worth = learner.costs(learner.everything, recipe.but(C=1.0))[test] * (folds[test] == np.array(split)[:, None])
    scores, settled = [], False
    for log2_c in LOG2_GRID:
        if not settled:
            costs = unit_costs * 2.0**log2_c
            coefficients, intercept = fit_svm(kernel, learner.labels[train], costs)
            right = (cross @ coefficients + intercept >= 0) == learner.labels[test]
            settled = bool((np.abs(coefficients) < costs).all())  # no bound binds, so a larger C changes nothing
        scores.append(worth @ right / len(folds))
    return np.array(scores).T


def gamma_scores(
    dataset: Dataset, recipe: Recipe, name: str, folds: np.ndarray, splits: list[Split], step: Callable[[], None]
) -> dict[Split, np.ndarray]:
    """For one descriptor alone: each split's accuracies as (folds of the split, gamma, C)."""
    alone = recipe.but(descriptors=(name,), weighting="equal")
    views = [dataset.scaled(view, alone) for view in alone.views()]
    sums = [alone.kernel(name).inner(view, view) for view in views]
    tables = []
    for log2_gamma in gamma_grid(name, recipe.family):
        kernel = alone.but(log2_gammas={name: log2_gamma}).kernel(name)
        mean = sum(kernel.outer(values) for values in sums) / len(sums)
        learner = Learner(KernelStack.of([np.asarray(mean)]), dataset.labels)
        tables.append(list(thread_map(lambda split: scores_over_c(learner, folds, split, alone), splits)))  # noqa: B023
        step()
    return {split: np.stack(table, axis=1) for split, table in zip(splits, zip(*tables, strict=True), strict=True)}


def nested_search(dataset: Dataset, recipe: Recipe, folds: np.ndarray, progress: Progress = silent) -> Search:
    """The inner folds are the other outer folds, so an SVM trained without two folds serves both."""
    count = int(folds.max()) + 1
    if count > 10 or in_rarer_class(folds, dataset.labels) < 3:
        raise DbpError(
            "The search needs 3 to 10 folds, and both classes in at least 3. Change the folds or add proteins."
        )
    rows = dataset.sample(SEARCH_PROTEINS, strata=2 * folds + dataset.labels)
    sample, sample_folds = dataset.subset(rows), folds[rows]
    outers: list[int | None] = [*range(count), None]
    splits: list[Split] = [*combinations(range(count), 2), *((fold,) for fold in range(count))]
    done, total = 0, sum(len(gamma_grid(name, recipe.family)) for name in recipe.descriptors) + 4 * len(outers)

    def step(size: int = 1) -> None:
        nonlocal done
        done += size
        progress("Searching gamma, C and lambda", done, total)

    def inner(outer: int | None) -> list[tuple[Split, int]]:
        """Each inner fold's split, and its place in it."""
        if outer is None:
            return [((fold,), 0) for fold in range(count)]
        return [(split, 1 - split.index(outer)) for split in splits if len(split) == 2 and outer in split]

    gammas: dict[int | None, dict[str, float]] = {outer: {} for outer in outers}
    for name in recipe.descriptors:
        scores = gamma_scores(sample, recipe, name, sample_folds, splits, step)
        for outer in outers:
            table = np.sum([scores[split][place] for split, place in inner(outer)], axis=0)
            gammas[outer][name] = gamma_grid(name, recipe.family)[_best(table)[0]]

    chosen = []
    for outer in outers:
        chosen.append(_choose_lambda_and_c(sample, recipe.but(log2_gammas=gammas[outer]), sample_folds, inner(outer)))
        step(4)
    return Search(chosen[-1], chosen[:-1])


def _choose_lambda_and_c(sample: Dataset, recipe: Recipe, folds: np.ndarray, inner: list[tuple[Split, int]]) -> Recipe:
    learner = Learner(sample.stack(recipe), sample.labels)
    lambdas = LAMBDA_GRID if recipe.weighting != "equal" and len(learner.stack) > 1 else (recipe.lam,)

    def accuracy(lam: float) -> np.ndarray:
        return np.sum([scores_over_c(learner, folds, split, recipe.but(lam=lam))[at] for split, at in inner], axis=0)

    row, column = _best(np.array(list(thread_map(accuracy, lambdas))))
    return recipe.but(lam=lambdas[row], C=2.0 ** LOG2_GRID[column])


def _best(table: np.ndarray) -> tuple[int, int]:
    """The highest cell; of equals, the one nearest the middle of the grid."""
    ties = np.argwhere(table >= table.max() - 1e-12)
    row, column = ties[np.abs(ties - (np.array(table.shape) - 1) / 2).sum(axis=1).argmin()]
    return int(row), int(column)
