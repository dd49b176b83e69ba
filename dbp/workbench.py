"""Cross-validation that answers a slider at once, by remembering everything that the slider does not change."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache
from typing import Any, TypeVar

import numpy as np
from cachetools import LRUCache

from dbp import limits
from dbp.core.learner import HeldOut, Learner
from dbp.core.stack import KernelStack
from dbp.dataset import Dataset, bundled_dataset
from dbp.evaluation.folds import make_folds
from dbp.recipe import LAMBDA_GRID, Recipe, View

Value = TypeVar("Value")

SCHEMES = {"random": "Random folds", "family": "Folds by family", "loo": "Leave-one-out"}


@dataclass
class _Slot:
    lock: threading.Lock
    value: Any = None


class _Memo:
    """A bounded cache. Visitors who want the same value wait for one computation."""

    def __init__(self, size: int) -> None:
        self._slots: LRUCache[Hashable, _Slot] = LRUCache(size)
        self._lock = threading.Lock()

    def get(self, key: Hashable, compute: Callable[[], Value]) -> Value:
        with self._lock:
            slot = self._slots.setdefault(key, _Slot(threading.Lock()))
        with slot.lock:
            if slot.value is None:
                slot.value = compute()
            return slot.value


class Workbench:
    """Its caches live and die with it, so one visitor's data never reaches another. A large set is sampled."""

    def __init__(self, whole: Dataset, kernels_kept: int = 12) -> None:
        self.whole = whole
        small = len(whole) <= limits.INTERACTIVE_PROTEINS
        self.dataset = whole if small else whole.subset(whole.sample(limits.INTERACTIVE_PROTEINS, whole.labels))
        self._matrices, self._learners, self._answers = _Memo(kernels_kept), _Memo(kernels_kept // 6), _Memo(2_000)

    def _matrix(self, view: View, recipe: Recipe) -> np.ndarray:
        def compute() -> np.ndarray:
            scaled = self.dataset.scaled(view, recipe)
            return recipe.kernel(view.descriptor)(scaled, scaled)

        return self._matrices.get(_view_key(view, recipe), compute)

    def learner(self, recipe: Recipe) -> Learner:
        def compute() -> Learner:
            return Learner(KernelStack.of([self._matrix(view, recipe) for view in recipe.views()]), self.dataset.labels)

        return self._learners.get(_stack_key(recipe), compute)

    def folds(self, scheme: str) -> np.ndarray:
        return self._answers.get(scheme, lambda: make_folds(self.dataset, kind=scheme))

    def _validate(self, learner: Learner, recipe: Recipe, scheme: str) -> HeldOut:
        return learner.leave_one_out(recipe) if scheme == "loo" else learner.cross_validate(self.folds(scheme), recipe)

    def combined(self, recipe: Recipe, scheme: str = "random") -> HeldOut:
        key = _stack_key(recipe), scheme, recipe.C, recipe.balanced, recipe.weighting, recipe.lam
        return self._answers.get(key, lambda: self._validate(self.learner(recipe), recipe, scheme))

    def alone(self, view: View, recipe: Recipe, scheme: str = "random") -> HeldOut:
        def compute() -> HeldOut:
            return self._validate(
                Learner(KernelStack.of([self._matrix(view, recipe)]), self.dataset.labels), recipe, scheme
            )

        return self._answers.get((_view_key(view, recipe), scheme, recipe.C, recipe.balanced), compute)

    def weight_path(self, recipe: Recipe) -> np.ndarray:
        """The weights (lambda, kernels) over LAMBDA_GRID, fitted on the whole set."""

        def compute() -> np.ndarray:
            learner = self.learner(recipe)
            return np.array([learner.weights(learner.everything, recipe.but(lam=lam)) for lam in LAMBDA_GRID])

        return self._answers.get((_stack_key(recipe), recipe.weighting), compute)


def _view_key(view: View, recipe: Recipe) -> Hashable:
    return view.name, recipe.lag(view.descriptor), recipe.kernel(view.descriptor)


def _stack_key(recipe: Recipe) -> Hashable:
    return tuple(_view_key(view, recipe) for view in recipe.views())


@cache
def bundled_workbench(name: str) -> Workbench:
    return Workbench(bundled_dataset(name), kernels_kept=24)
