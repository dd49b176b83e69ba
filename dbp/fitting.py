"""From a labelled dataset and a recipe to a model."""

import numpy as np

from dbp.core.calibration import fit_calibration
from dbp.core.kernel_pca import principal_axes
from dbp.core.learner import Learner
from dbp.core.settings import Machine
from dbp.core.stack import KernelStack
from dbp.dataset import Dataset
from dbp.descriptors import DESCRIPTORS
from dbp.model import Head, Model, similarity_from
from dbp.progress import Progress, silent
from dbp.recipe import Recipe

_LANDMARKS = 1_000
_UNFAMILIAR_SHARE = 0.02


def fit_model(
    dataset: Dataset,
    recipe: Recipe,
    folds: np.ndarray,
    name: str = "custom",
    about: str = "",
    memberships: np.ndarray | None = None,
    held_out: np.ndarray | None = None,
    progress: Progress = silent,
    stack: KernelStack | None = None,
) -> Model:
    """Probabilities are calibrated on out-of-fold scores: `held_out` if they are at hand, or else from `folds`.

    `memberships` scale each protein's C.
    """
    views, stack = recipe.views(), stack or dataset.stack(recipe)
    uses = {"main": list(range(len(views)))}
    without_profile = [i for i, view in enumerate(views) if not DESCRIPTORS[view.descriptor].needs_profile]
    if recipe.needs_profiles and without_profile:
        uses["sequence"] = without_profile
    heads = {
        head: fit_head(
            stack, kernels, dataset.labels, recipe, folds, memberships, held_out if head == "main" else None, progress
        )
        for head, kernels in uses.items()
    }
    scalers = [dataset.scaler(view, recipe) for view in views]
    codes = [_smallest_integers(scaled / scaler.step) for scaled, scaler in zip(stack.views, scalers, strict=True)]
    about = about or f"Trained on {len(dataset):,} proteins, of which {dataset.labels.sum():,} are positive."
    return Model(name, about, recipe, scalers, codes, dataset.ids, dataset.digests, dataset.labels, heads)


def fit_head(
    stack: KernelStack,
    kernels: list[int],
    labels: np.ndarray,
    recipe: Recipe,
    folds: np.ndarray,
    memberships: np.ndarray | None = None,
    held_out: np.ndarray | None = None,
    progress: Progress = silent,
) -> Head:
    """An SVM on some of the stack's kernels."""
    learner = Learner(stack.only(kernels), labels, memberships)
    if held_out is None:
        held_out = learner.cross_validate(folds, recipe, progress).decisions
    progress("Fitting the final model", 0, 1)
    fitted = learner.fit(learner.everything, recipe)
    weights = np.zeros(len(stack))
    weights[kernels] = fitted.weights

    landmarks = np.sort(np.random.default_rng(0).permutation(stack.size)[:_LANDMARKS])
    to_landmarks = stack.combine(weights, learner.everything, landmarks)
    axes = np.zeros((stack.size, 2))
    axes[landmarks], origin = principal_axes(to_landmarks[landmarks])

    # How near the rest of the training set is to a protein whose own fold is taken away.
    diagonal = sum(
        w * kernel.diagonal(view) for w, kernel, view in zip(weights, stack.kernels, stack.views, strict=True)
    )
    similarity = similarity_from(to_landmarks.T, np.asarray(diagonal)[landmarks], np.asarray(diagonal))
    nearest = np.where(folds[landmarks, None] == folds, -np.inf, similarity).max(axis=1)
    progress("Fitting the final model", 1, 1)
    return Head(
        Machine(weights, fitted.coefficients, fitted.intercept),
        fit_calibration(held_out, labels),
        held_out,
        float(np.quantile(nearest, _UNFAMILIAR_SHARE)),
        axes,
        origin,
        to_landmarks @ axes[landmarks] - origin,
    )


def _smallest_integers(codes: np.ndarray) -> np.ndarray:
    return codes.astype(np.int8 if np.abs(codes).max() <= 127 else np.int16)
