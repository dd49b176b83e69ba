"""From a lab's labelled proteins to honest figures and a model."""

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import numpy as np

from dbp import limits
from dbp.core.learner import HeldOut, Learner
from dbp.dataset import Dataset, make_dataset, tabulate
from dbp.descriptors import PAPER, SEQUENCE_ONLY
from dbp.errors import DbpError, LimitError
from dbp.esm.store import EmbeddingStore
from dbp.evaluation import homology, suspects
from dbp.evaluation.audit import Finding, audit, audit_overlap
from dbp.evaluation.folds import groups_of, make_folds
from dbp.evaluation.metrics import Metrics, intervals, measure
from dbp.evaluation.search import nested_search
from dbp.fitting import fit_model
from dbp.io.labels import Labelled
from dbp.model import Model
from dbp.prediction.results import predict_batch
from dbp.prediction.scoring import Calling
from dbp.progress import Progress, silent
from dbp.protein import Batch, Protein, digest
from dbp.recipe import Recipe, weights_by_descriptor


@dataclass(frozen=True)
class Plan:
    """How a recipe is judged."""

    cv: int | str | None = None  # a number of folds, or "loo"; None is five, or as many as a small set allows
    folds: str | None = None  # "family" or "random"; None is by family if there are relatives
    tune: bool = False
    soften: bool = False  # give suspect labels less weight
    seed: int = 0


@dataclass(frozen=True)
class Cohort:
    """Labelled proteins, ready to be learned from."""

    labelled: Labelled
    dataset: Dataset
    hits: homology.Hits | None
    findings: list[Finding]
    test: Labelled | None  # audited against the others, and otherwise untouched until the model is final


@dataclass(frozen=True)
class Scores:
    """One way of scoring a set. A score of 0 or more is a positive call."""

    title: str
    labels: np.ndarray
    values: np.ndarray
    groups: np.ndarray

    @property
    def metrics(self) -> Metrics:
        return measure(self.labels, self.values)

    def intervals(self) -> dict[str, list[float]]:
        return intervals(self.labels, self.values, self.groups)


@dataclass(frozen=True)
class Study:
    labelled: Labelled
    findings: list[Finding]
    recipe: Recipe
    weights: np.ndarray  # of the recipe's views
    scores: dict[str, Scores]  # "main" first; then any of "random", "best_hit", "test" and "unseen"
    plan: Plan | None  # as carried out; None when a ready model was scored
    folds: np.ndarray | None = None
    model: Model | None = None
    notes: list[str] = field(default_factory=list)

    @property
    def metrics(self) -> Metrics:
        return self.scores["main"].metrics

    def summary(self) -> dict[str, Any]:
        main, *others = self.scores
        return self.metrics.as_dict() | {
            "weights": weights_by_descriptor(self.recipe, self.weights),
            "method": self.scores[main].title,
            "intervals": self.scores[main].intervals(),
            "compared": {
                key: {"method": self.scores[key].title} | self.scores[key].metrics.as_dict() for key in others
            },
            "audit": [vars(finding) for finding in self.findings],
            "suspects": [dict(zip(("id", "label", "support"), row, strict=True)) for row in self.suspects()],
        }

    def suspects(self, most: int = 20) -> list[tuple[str, int, float]]:
        """The proteins whose labels the held-out scores dispute most: id, label, and the probability of that label."""
        main = self.scores["main"]
        support = suspects.support_for_labels(main.values, main.labels)
        worst = [row for row in np.argsort(support, kind="stable")[:most] if support[row] < 0.5]
        return [(self.labelled.proteins[row].id, int(main.labels[row]), round(float(support[row]), 4)) for row in worst]

    def save_report(self, path: str | Path, command: str = "") -> None:
        from dbp.evaluation.report import report_html
        from dbp.io.atomic import write_bytes

        write_bytes(path, report_html(self, command).encode())


def default_descriptors(labelled: Labelled) -> tuple[str, ...]:
    return PAPER if any(protein.profile is not None for protein in labelled.proteins) else SEQUENCE_ONLY


def check_size(labelled: Labelled) -> None:
    if len(labelled.proteins) > limits.TRAINING_PROTEINS:
        raise LimitError(
            f"{len(labelled.proteins):,} proteins is over the limit of {limits.TRAINING_PROTEINS:,} for training, since"
            " the kernel matrix grows with their square. Keep one protein of each family, or draw a sample."
        )


def _copy_groups(proteins: list[Protein]) -> np.ndarray:
    """A number for each protein, which copies of one sequence share."""
    return np.unique(np.array([protein.sequence for protein in proteins], object), return_inverse=True)[1]


def prepare(
    labelled: Labelled,
    recipe: Recipe,
    relatives: bool = True,
    progress: Progress = silent,
    store: EmbeddingStore | None = None,
    test: Labelled | None = None,
) -> Cohort:
    """Audit the set, find its families and compute its descriptors."""
    labelled = labelled.having_profiles() if recipe.needs_profiles else labelled
    check_size(labelled)
    proteins = labelled.proteins
    sequences = [protein.sequence for protein in proteins]
    hits = homology.find_hits(sequences, sequences, progress) if relatives else None
    families = homology.families(hits, len(proteins)) if hits else _copy_groups(proteins)
    dataset = make_dataset(
        labelled.name, proteins, labelled.labels, families, tabulate(proteins, recipe.descriptors, progress, store)
    )
    findings = audit(labelled, families if hits else None)
    if test:
        tested = [protein.sequence for protein in test.proteins]
        shared = np.isin([digest(sequence) for sequence in tested], dataset.digests)
        findings += audit_overlap(test, shared, homology.find_hits(tested, sequences, progress))
    return Cohort(labelled, dataset, hits, findings, test)


def cross_validate(cohort: Cohort, recipe: Recipe, plan: Plan, progress: Progress = silent) -> Study:
    dataset, notes = cohort.dataset, []
    has_relatives = len(set(dataset.families)) < len(set(dataset.digests))
    kind = plan.folds or ("family" if has_relatives else "random")
    groups = groups_of(dataset, "family")
    others: dict[str, Scores] = {}
    if plan.cv == "loo":
        if plan.tune or plan.soften or np.bincount(dataset.labels).min() < 2:
            raise DbpError(
                "Leave-one-out needs two proteins of each class, and cannot tune or soften labels. Use folds."
            )
        folds, title = np.arange(len(dataset)), "Leave-one-out, kernel held fixed"
        if len(set(dataset.families)) < len(dataset):
            notes.append("Leave-one-out keeps a protein's copies and relatives in training, which flatters it.")
        held_out = Learner(dataset.stack(recipe), dataset.labels).leave_one_out(recipe, progress)
    else:
        folds = make_folds(dataset, None if plan.cv is None else int(plan.cv), kind, plan.seed)
        count = int(folds.max()) + 1
        if plan.cv is None and count < 5:
            notes.append(f"Too few proteins or families for 5 folds, so {count} were used.")
        plan = replace(plan, cv=count, folds=kind)
        title = (
            f"{count}-fold, {'families kept together' if kind == 'family' else 'random folds'}{', nested' * plan.tune}"
        )
        recipe, held_out = _held_out(dataset, recipe, plan, folds, progress)
        if kind == "family" and has_relatives:
            at_random = _held_out(
                dataset, recipe, replace(plan, tune=False), make_folds(dataset, count, "random", plan.seed), progress
            )
            label = f"{count}-fold, random folds{' (at the tuned settings, so optimistic)' * plan.tune}"
            others["random"] = Scores(label, dataset.labels, at_random[1].decisions, groups)
    if hits := cohort.hits:
        copied = homology.best_hit_scores(
            hits, dataset.labels, len(dataset), folds[hits.queries] != folds[hits.targets]
        )
        others["best_hit"] = Scores("Baseline: the best phmmer hit's label, same folds", dataset.labels, copied, groups)
    scores = {"main": Scores(title, dataset.labels, held_out.decisions, groups)} | others
    return Study(cohort.labelled, cohort.findings, recipe, held_out.weights, scores, plan, folds, notes=notes)


def _held_out(
    dataset: Dataset, recipe: Recipe, plan: Plan, folds: np.ndarray, progress: Progress
) -> tuple[Recipe, HeldOut]:
    if plan.tune:
        search = nested_search(dataset, recipe, folds, progress)
        return search.recipe, suspects.score_folds(dataset, search.fold_recipes, folds, plan.soften, progress)
    if plan.soften:
        return recipe, suspects.score_folds(dataset, [recipe] * (folds.max() + 1), folds, True, progress)
    return recipe, Learner(dataset.stack(recipe), dataset.labels).cross_validate(folds, recipe, progress)


def train(cohort: Cohort, recipe: Recipe, plan: Plan, progress: Progress = silent) -> Study:
    """Cross-validate, then fit on everything. A test set is scored last, and changes nothing in the model."""
    if plan.cv == "loo":
        raise DbpError("Training calibrates on folds. Give a number of folds, not leave-one-out.")
    study = cross_validate(cohort, recipe, plan, progress)
    assert study.folds is not None
    held_out = study.scores["main"].values
    memberships = suspects.memberships(held_out, cohort.dataset.labels) if plan.soften else None
    model = fit_model(
        cohort.dataset, study.recipe, study.folds, memberships=memberships, held_out=held_out, progress=progress
    )
    study = replace(study, model=model, weights=model.heads["main"].machine.weights)
    if cohort.test is None:
        return study
    tested = score_model(model, cohort.test, progress)
    scores = study.scores | {"test" if key == "main" else key: value for key, value in tested.scores.items()}
    return replace(study, scores=scores, notes=study.notes + tested.labelled.notes)


def score_model(model: Model, test: Labelled, progress: Progress = silent) -> Study:
    """A ready model's calls on a labelled set, and again without the proteins that it was trained on."""
    test = test.having_profiles() if model.recipe.needs_profiles and "sequence" not in model.heads else test
    predictions = predict_batch(Batch(test.proteins), model, Calling(), progress).predictions
    log_odds, shared = np.array([p.log_odds for p in predictions]), np.array([p.in_training for p in predictions])
    groups = _copy_groups(test.proteins)
    scores = {"main": Scores("Test set", test.labels, log_odds, groups)}
    if shared.any() and len(set(test.labels[~shared])) == 2:
        scores["unseen"] = Scores(
            "Test proteins that are not in training", test.labels[~shared], log_odds[~shared], groups[~shared]
        )
    fallbacks = sum(prediction.head == "sequence" for prediction in predictions)
    notes = [f"{fallbacks:,} proteins have no profile, and were scored from their sequence alone."] * bool(fallbacks)
    findings = audit(test, None) + audit_overlap(test, shared, None)
    return Study(
        test, findings, model.recipe, model.heads["main"].machine.weights, scores, None, model=model, notes=notes
    )
