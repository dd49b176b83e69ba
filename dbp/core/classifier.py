"""The scikit-learn estimator."""

import warnings
from collections.abc import Sequence
from typing import Any, Self

import numpy as np
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.class_weight import compute_sample_weight
from sklearn.utils.multiclass import check_classification_targets, type_of_target
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from dbp.core.kernels import INDEFINITE_NOTE, Kernel, VectorKernel
from dbp.core.learner import Learner
from dbp.core.settings import Hyperparameters
from dbp.core.stack import KernelStack


class MKLClassifier(ClassifierMixin, BaseEstimator):
    """A binary SVM on a weighted sum of kernels, with weights that maximise centred alignment with the labels.

    For probabilities, wrap it in `CalibratedClassifierCV`.

    Parameters
    ----------
    views : list of column selectors (slices or index lists), or None
        The columns that each kernel reads. None gives every kernel all of them.
    kernel : a family name or a `Kernel`, or a list with one for each view
    gamma : "scale" or a float, or a list with one for each view
        As in `SVC`; like `degree` and `coef0`, it applies to kernels given by name.
    weighting : "cka", "literal" or "equal"
    lam : float, at least 0
        How strongly the weights of similar kernels are pulled together.
    C, class_weight : as in `SVC`

    Attributes
    ----------
    weights_ : (kernels,) non-negative, summing to 1
    support_ : (support vectors,) their rows in the training data
    dual_coef_ : (support vectors,)
    intercept_ : float

    Examples
    --------
    >>> x = np.random.default_rng(0).normal(size=(200, 4))
    >>> model = MKLClassifier(views=[[0, 1], [2, 3]], lam=0).fit(x, x[:, 0] * x[:, 1] > 0)
    >>> bool(model.weights_[0] > 0.8)
    True
    """

    def __init__(
        self,
        views: Sequence[Any] | None = None,
        kernel: str | Kernel | Sequence[str | Kernel] = "rbf",
        gamma: str | float | Sequence[str | float] = "scale",
        degree: int = 3,
        coef0: float = 0.0,
        weighting: str = "cka",
        lam: float = 0.8,
        C: float = 1.0,
        class_weight: str | dict[Any, float] | None = None,
    ) -> None:
        self.views = views
        self.kernel = kernel
        self.gamma = gamma
        self.degree = degree
        self.coef0 = coef0
        self.weighting = weighting
        self.lam = lam
        self.C = C
        self.class_weight = class_weight

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """`sample_weight` scales each point's C. A point of weight 0 is left out."""
        X, y = validate_data(self, X, y, dtype=np.float64)
        check_classification_targets(y)
        if type_of_target(y) != "binary":
            raise ValueError("Only binary classification is supported. Wrap the estimator in OneVsRestClassifier.")
        if not (self.C > 0 and self.lam >= 0):
            raise ValueError(f"C must be above 0 and lam at least 0, not {self.C} and {self.lam}.")
        self.classes_, labels = np.unique(y, return_inverse=True)
        memberships = _check_sample_weight(sample_weight, X) * compute_sample_weight(self.class_weight, y)
        train = np.flatnonzero(memberships > 0)
        if len(set(labels[train])) < 2:
            raise ValueError("Training needs two classes with a weight above zero; the data has one class or none.")

        self.views_, self.kernels_ = self._resolve(X)
        learner = Learner(KernelStack([X[:, view] for view in self.views_], self.kernels_), labels, memberships)
        machine = learner.fit(train, Hyperparameters(C=self.C, lam=self.lam, weighting=self.weighting))
        self.weights_, self.intercept_ = machine.weights, machine.intercept
        self.support_ = np.flatnonzero(machine.coefficients)
        self.support_vectors_, self.dual_coef_ = X[self.support_], machine.coefficients[self.support_]
        return self

    def _resolve(self, X: np.ndarray) -> tuple[list[Any], list[Kernel]]:
        given: list[list[Any]] = [list(self.views) if self.views is not None else [slice(None)]]
        given += [list(v) if isinstance(v, list | tuple | np.ndarray) else [v] for v in (self.kernel, self.gamma)]
        count = max(map(len, given))
        if any(len(values) not in (1, count) for values in given):
            raise ValueError("views, kernel and gamma must each have one entry, or the same number of entries.")
        views, names, gammas = (values * (count // len(values)) for values in given)
        kernels = []
        for view, kernel, gamma in zip(views, names, gammas, strict=True):
            if isinstance(kernel, str):
                if kernel == "sigmoid":
                    warnings.warn(INDEFINITE_NOTE, stacklevel=3)
                gamma = 1 / (X[:, view].shape[1] * X[:, view].var() or 1) if gamma == "scale" else gamma
                kernel = VectorKernel(kernel, gamma, self.degree, self.coef0)
            kernels.append(kernel)
        return views, kernels

    def decision_function(self, X: Any) -> np.ndarray:
        """(n,) signed distances from the boundary; above 0 means `classes_[1]`."""
        check_is_fitted(self)
        X = validate_data(self, X, dtype=np.float64, reset=False)
        decisions = np.full(len(X), self.intercept_)
        for weight, kernel, view in zip(self.weights_, self.kernels_, self.views_, strict=True):
            decisions += weight * kernel(X[:, view], self.support_vectors_[:, view]) @ self.dual_coef_
        return decisions

    def predict(self, X: Any) -> np.ndarray:
        positive = self.decision_function(X) > 0
        return self.classes_[positive.astype(int)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        return tags
