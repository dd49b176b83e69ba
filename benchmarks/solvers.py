"""The core on PDB1075, beside MKLpy and scikit-learn."""

from statistics import median

import numpy as np
from sklearn.model_selection import GridSearchCV, PredefinedSplit
from sklearn.svm import SVC
from threadpoolctl import threadpool_limits

from benchmarks.common import compare, seconds, show
from dbp.core.learner import Learner
from dbp.dataset import bundled_dataset
from dbp.descriptors import PAPER
from dbp.evaluation.folds import make_folds
from dbp.evaluation.metrics import measure
from dbp.evaluation.search import gamma_scores, nested_search
from dbp.evaluation.suspects import score_folds
from dbp.parallel import cores
from dbp.recipe import LAMBDA_GRID, LOG2_GRID, Recipe
from dbp.workbench import Workbench

DATA = bundled_dataset("PDB1075")
LABELS, FOLDS = DATA.labels, make_folds(DATA)


def slider() -> None:
    """Weights and an SVM for five folds. Both start from ready kernel matrices."""
    import torch
    from MKLpy.algorithms import CKA

    bench = Workbench(DATA)
    bench.combined(Recipe(lam=0.825))
    ours = median(seconds(lambda: bench.combined(Recipe(lam=lam))) for lam in LAMBDA_GRID)  # noqa: B023
    matrices = [matrix.astype(float) for matrix in bench.learner(Recipe()).stack.matrices]
    splits = [(np.flatnonzero(fold != FOLDS), np.flatnonzero(fold == FOLDS)) for fold in range(5)]
    cut = [
        [[torch.tensor(m[np.ix_(rows, train)]) for m in matrices] for rows in (train, test)] for train, test in splits
    ]

    def peer() -> None:
        for (train, _), (known, unknown) in zip(splits, cut, strict=True):
            CKA(learner=SVC(C=2)).fit(known, torch.tensor(2 * LABELS[train] - 1)).decision_function(unknown)

    compare("A slider step", ours, "MKLpy", seconds(peer, 3))


def leave_one_out() -> None:
    learner = Learner(DATA.stack(Recipe()), LABELS)
    held_out = learner.leave_one_out(Recipe())
    kernel, calls = learner.stack.combine(held_out.weights, learner.everything, learner.everything), []

    def loop() -> None:
        for point in learner.everything:
            others = np.delete(learner.everything, point)
            svc = SVC(C=2, kernel="precomputed").fit(kernel[others].take(others, axis=1), LABELS[others])
            calls.append(svc.predict(kernel[[point]][:, others])[0])

    compare("Leave-one-out", seconds(lambda: learner.leave_one_out(Recipe()), 3), "a loop over SVC", seconds(loop))
    show("Calls that differ", str(((held_out.decisions >= 0) != calls).sum()))


def _one_grid(name: str) -> None:
    recipe, grid, tables = Recipe((name,)), [2.0**step for step in LOG2_GRID], []
    ours = seconds(
        lambda: tables.append(gamma_scores(DATA, recipe, name, FOLDS, [(k,) for k in range(5)], lambda: None))
    )
    peer = GridSearchCV(SVC(), {"gamma": grid, "C": grid}, cv=PredefinedSplit(FOLDS), n_jobs=cores(), refit=False)
    scaled = DATA.scaled(recipe.views()[0], recipe)
    compare(f"The grid for {name}", ours, "GridSearchCV", seconds(lambda: peer.fit(scaled, LABELS)))
    show("Best accuracy", f"{np.sum(list(tables[0].values()), axis=0).max():.4f}; GridSearchCV {peer.best_score_:.4f}")


def search() -> None:
    """The 11 by 11 grid of gamma and C over five folds, for the two smallest descriptors, where SVC is at its best."""
    _one_grid("ge")
    _one_grid("psepssm")
    show(
        f"The whole nested search, {len(PAPER)} descriptors",
        f"{seconds(lambda: nested_search(DATA, Recipe(), FOLDS)):.0f} s",
    )


def flipped_labels() -> None:
    """Trained on labels of which a tenth are flipped, and scored against the true ones."""
    results = []
    for seed in range(8):
        noisy = LABELS.copy()
        noisy[np.random.default_rng(seed).permutation(len(noisy))[: len(noisy) // 10]] ^= 1
        data = DATA.relabelled(noisy)
        folds = make_folds(data, 5, "family", seed)
        with threadpool_limits(1):
            pair = [
                measure(LABELS, score_folds(data, [Recipe()] * 5, folds, soften).decisions) for soften in (False, True)
            ]
        results.append([[metrics.acc, metrics.auc] for metrics in pair])
    for name, (plain, softened) in zip(("Accuracy", "AUC"), np.transpose(results), strict=True):
        gain = softened - plain
        show(
            name,
            f"{plain.mean():.4f}; softened {softened.mean():.4f}; gain {gain.mean():+.4f} (s.e."
            f" {gain.std(ddof=1) / len(gain) ** 0.5:.4f})",
        )
