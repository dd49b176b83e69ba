"""Each experiment gives one or more named tables. Columns that hold the paper's figures say "quoted"."""

import platform
import time
from collections.abc import Callable
from dataclasses import replace
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd
from scipy import stats
from sklearn.ensemble import RandomForestClassifier
from sklearn.neural_network import MLPClassifier
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler

from dbp.benchmark import quoted
from dbp.benchmark.quoted import CKA, EQUAL, FOREST, NETWORK
from dbp.core.kernels import FAMILIES
from dbp.core.learner import Learner
from dbp.core.stack import KernelStack
from dbp.dataset import BUNDLED, Dataset, bundled_dataset
from dbp.descriptors import PAPER
from dbp.evaluation import metrics
from dbp.evaluation.folds import make_folds
from dbp.evaluation.search import gamma_scores
from dbp.parallel import cores
from dbp.paths import ASSETS
from dbp.progress import Progress, silent
from dbp.recipe import LAMBDA_GRID, LOG2_GRID, Recipe
from dbp.workbench import Workbench

Tables = dict[str, pd.DataFrame]

METHODS = {name: Recipe((name,)) for name in PAPER} | {EQUAL: Recipe(weighting="equal"), CKA: Recipe()}
LANGUAGE_MODELS = {name: Recipe((name,)) for name in ("esm", "esm-large")}
_PAPER_ROW = {name.upper(): value for name, value in quoted.LEAVE_ONE_OUT[CKA].items()}


def _measures(labels: np.ndarray, scores: np.ndarray, paper: dict[str, float] | None = None) -> dict[str, Any]:
    ours = metrics.measure(labels, scores).as_dict()
    values = {name: ours[name] for name in metrics.NAMES} | {
        "sn at sp 0.5": metrics.sensitivity_at(0.5, labels, scores)
    }
    row: dict[str, Any] = {}
    for name, value in values.items():
        row[name.upper()] = value
        if paper is not None:
            row[f"{name.upper()} (quoted)"] = paper.get(name)
    return row


def _five_fold(bench: Workbench, recipe: Recipe) -> metrics.Metrics:
    return metrics.measure(bench.dataset.labels, bench.combined(recipe).decisions)


def _leave_one_out(bench: Workbench, recipe: Recipe, paper: dict[str, float] | None = None) -> dict[str, Any]:
    return _measures(bench.dataset.labels, bench.combined(recipe, "loo").decisions, paper)


def data_sets(bench: Workbench) -> Tables:
    sets = {name: bundled_dataset(name) for name in BUNDLED}
    rows, defects = [], []
    for (name, data), other in zip(sets.items(), reversed(sets.values()), strict=True):
        shared = np.isin(data.digests, other.digests)
        counts = {"usable": len(data), "positive": data.labels.sum(), "distinct sequences": len(set(data.digests))}
        counts |= {"families": len(set(data.families)), "positives in the other set": data.labels[shared].sum()}
        rows.append({"set": name} | counts | {"negatives in the other set": (1 - data.labels[shared]).sum()})
        defects.append(pd.read_csv(ASSETS / "tables" / BUNDLED[name] / "defects.tsv", sep="\t"))
    return {"data_sets": pd.DataFrame(rows), "defects": pd.concat(defects)}


def lags(bench: Workbench) -> Tables:
    rows = [
        {"lag": lag} | {name: _five_fold(bench, Recipe((name,), lags={name: lag})).acc for name in ("nmbac", "psepssm")}
        for lag in range(5, 46, 5)
    ]
    return {"lags": pd.DataFrame(rows)}


def grids(bench: Workbench) -> Tables:
    cells = []
    for name in PAPER:
        scores = gamma_scores(
            bench.dataset, Recipe(), name, bench.folds("random"), [(fold,) for fold in range(5)], lambda: None
        )
        accuracy = np.sum(list(scores.values()), axis=0)[0]
        cells += [(name, LOG2_GRID[g], LOG2_GRID[c], value) for (g, c), value in np.ndenumerate(accuracy)]
    grid = pd.DataFrame(cells, columns=["descriptor", "log2 gamma", "log2 C", "ACC"])
    best = grid.loc[grid.groupby("descriptor", sort=False).ACC.idxmax()].assign(
        **{"ACC (quoted)": lambda table: table.descriptor.map(quoted.FIVE_FOLD_ACC)},
        **{"log2 gamma in use": lambda table: table.descriptor.map(Recipe().log2_gamma)},
    )
    return {"grid": grid, "grid_best": best}


def sweeps(bench: Workbench) -> Tables:
    by_c = [
        {"log2 C": c, "equal weights": _five_fold(bench, Recipe(weighting="equal", C=2.0**c)).acc} for c in LOG2_GRID
    ]
    forms = {"scale-free": "cka", "literal": "literal"}
    by_lambda = [
        {"lambda": lam} | {form: _five_fold(bench, Recipe(weighting=w, lam=lam)).acc for form, w in forms.items()}
        for lam in LAMBDA_GRID
    ]
    defaults = [
        {"method": m, "ACC": _five_fold(bench, METHODS[m]).acc, "ACC (quoted)": quoted.FIVE_FOLD_ACC[m]}
        for m in (EQUAL, CKA)
    ]
    return {
        "acc_by_c": pd.DataFrame(by_c),
        "acc_by_lambda": pd.DataFrame(by_lambda),
        "five_fold": pd.DataFrame(defaults),
    }


def leave_one_out(bench: Workbench) -> Tables:
    rows = [
        {"method": name} | _leave_one_out(bench, recipe, quoted.LEAVE_ONE_OUT[name]) for name, recipe in METHODS.items()
    ]
    rates = np.linspace(0, 1, 101)
    curves = {"false positive rate": rates}
    for name, recipe in reversed(METHODS.items()):
        scores = bench.combined(recipe, "loo").decisions
        curves[name] = np.array([metrics.sensitivity_at(1 - rate, bench.dataset.labels, scores) for rate in rates])
    forms = {"lambda 0": Recipe(lam=0), "lambda 0.8": Recipe(), "literal, lambda 0.8": Recipe(weighting="literal")}
    learner = bench.learner(Recipe())
    weights = {"descriptor": PAPER} | {
        name: learner.weights(learner.everything, recipe) for name, recipe in forms.items()
    }
    return {"leave_one_out": pd.DataFrame(rows), "roc": pd.DataFrame(curves), "weights": pd.DataFrame(weights)}


def training_times(bench: Workbench) -> Tables:
    def seconds(recipe: Recipe) -> float:
        start = time.perf_counter()
        learner = Learner(bench.dataset.stack(recipe), bench.dataset.labels)
        learner.fit(learner.everything, recipe)
        return time.perf_counter() - start

    machine = f"{platform.machine()}, {cores()} cores"
    rows = [
        (name, min(seconds(recipe) for _ in range(3)), machine, quoted.SECONDS[name])
        for name, recipe in METHODS.items()
    ]
    return {"training_times": pd.DataFrame(rows, columns=["method", "seconds", "machine", "seconds (quoted; Core i5)"])}


def kernel_families(bench: Workbench) -> Tables:
    rows = [
        {"method": name} | {f: _five_fold(bench, recipe.but(family=f)).acc for f in FAMILIES}
        for name, recipe in METHODS.items()
    ]
    return {"kernel_families": pd.DataFrame(rows)}


def paired_tests(bench: Workbench) -> Tables:
    labels, folds = bench.dataset.labels, make_folds(bench.dataset, 10)
    accuracy = {}
    for name, recipe in (METHODS | LANGUAGE_MODELS).items():
        right = (bench.learner(recipe).cross_validate(folds, recipe).decisions >= 0) == labels
        accuracy[name] = np.bincount(folds, right) / np.bincount(folds)
    rows = [
        (b, a, accuracy[b].mean(), accuracy[a].mean(), *corrected_t_test(accuracy[b] - accuracy[a]))
        for a, b in combinations(accuracy, 2)
    ]
    table = pd.DataFrame(rows[::-1], columns=["method", "against", "ACC", "ACC of the other", "t", "p"])
    return {"paired_tests": table.assign(**{"p (Benjamini-Hochberg)": stats.false_discovery_control(table.p)})}


def corrected_t_test(differences: np.ndarray) -> tuple[float, float]:
    """t and two-sided p, with Nadeau and Bengio's (2003) variance for folds whose training sets overlap."""
    k = len(differences)
    error = np.sqrt(differences.var(ddof=1) * (1 / k + 1 / (k - 1)))
    t = differences.mean() / error if error else 0.0
    return float(t), float(2 * stats.t.sf(abs(t), k - 1))


def _scaled_pair(train: Dataset, test: Dataset, recipe: Recipe) -> list[np.ndarray]:
    """Each view of both sets, the training rows first, scaled by those alone."""
    return [
        train.scaler(view, recipe)(np.vstack([train.view(view, recipe), test.view(view, recipe)]))
        for view in recipe.views()
    ]


def independent_test(bench: Workbench) -> Tables:
    train, test = bench.dataset, bundled_dataset("PDB186")
    known, unknown = np.arange(len(train)), len(train) + np.arange(len(test))
    scores = {}
    for name, recipe in ({CKA: Recipe(), EQUAL: METHODS[EQUAL]} | LANGUAGE_MODELS).items():
        stack = KernelStack(
            _scaled_pair(train, test, recipe), [recipe.kernel(view.descriptor) for view in recipe.views()]
        )
        learner = Learner(stack, np.pad(train.labels, (0, len(test))))
        scores[name] = learner.decide(learner.fit(known, recipe), unknown)
    x = np.hstack(_scaled_pair(train, test, Recipe()))
    others = {
        FOREST: RandomForestClassifier(500, n_jobs=cores(), random_state=0),
        NETWORK: make_pipeline(StandardScaler(), MLPClassifier((128,), alpha=1.0, tol=1e-2, random_state=0)),
    }
    for name, estimator in others.items():
        scores[name] = estimator.fit(x[known], train.labels).predict_proba(x[unknown])[:, 1] - 0.5
    new = ~np.isin(test.digests, train.digests)
    whole = pd.DataFrame(
        {"method": name, "n": len(test)} | _measures(test.labels, s, quoted.PDB186.get(name, {}))
        for name, s in scores.items()
    )
    unseen = pd.DataFrame(
        {"method": name, "n": new.sum()} | _measures(test.labels[new], s[new]) for name, s in scores.items()
    )
    ours = [
        (f"dbp: {name}", _leave_one_out(bench, recipe)["MCC"], metrics.mcc(test.labels, scores[name] >= 0), "computed")
        for name, recipe in ({CKA: Recipe()} | LANGUAGE_MODELS).items()
    ]
    published = [(name, *figures, "quoted") for name, figures in quoted.OTHER_METHODS.items()]
    return {
        "pdb186": whole.dropna(axis=1, how="all"),
        "pdb186_unseen": unseen,
        "published_methods": pd.DataFrame(
            published + ours, columns=["method", "PDB1075 leave-one-out MCC", "PDB186 MCC", "source"]
        ),
    }


def mispairing(bench: Workbench) -> Tables:
    data, rng = bench.dataset, np.random.default_rng(0)
    with np.load(ASSETS / "tables" / "pdb1075" / "proteins.npz") as stored:
        numbers = stored["record_numbers"]  # each protein's place in its class's FASTA, which is its profile's name
    orders: dict[str, Callable[[np.ndarray], np.ndarray]] = {
        "correctly paired": lambda rows: rows,
        "profiles in text order (0, 1, 10, 100, ...)": lambda rows: rows[np.argsort(numbers[rows].astype(str))],
        "profiles shuffled within each class": rng.permutation,
    }
    rows = []
    for name, reorder in orders.items():
        source = np.arange(len(data))
        for label in (0, 1):
            members = np.flatnonzero(data.labels == label)
            members = members[np.argsort(numbers[members])]
            source[members] = reorder(members)
        values = {d: data.values[d][source] if METHODS[d].needs_profiles else data.values[d] for d in PAPER}
        mixed = Workbench(replace(data, values=values))
        rows.append(
            {"pairing": name, "five-fold ACC": _five_fold(mixed, Recipe()).acc} | _leave_one_out(mixed, Recipe())
        )
    return {
        "mispairing": pd.DataFrame(
            [*rows, {"pairing": "the paper (quoted)", "five-fold ACC": quoted.FIVE_FOLD_ACC[CKA]} | _PAPER_ROW]
        )
    }


def language_models(bench: Workbench) -> Tables:
    recipes = {CKA: Recipe()} | LANGUAGE_MODELS | {"esm-large and the six": Recipe((*PAPER, "esm-large"))}
    rows = [
        {"method": name, "needs profiles": "yes" if recipe.needs_profiles else "no"}
        | _leave_one_out(bench, recipe)
        | {
            "ACC, five folds by family": metrics.measure(
                bench.dataset.labels, bench.combined(recipe, "family").decisions
            ).acc
        }
        for name, recipe in recipes.items()
    ]
    return {
        "language_models": pd.DataFrame([*rows, {"method": "the paper (quoted)", "needs profiles": "yes"} | _PAPER_ROW])
    }


EXPERIMENTS = (
    data_sets,
    lags,
    grids,
    sweeps,
    leave_one_out,
    training_times,
    kernel_families,
    paired_tests,
    independent_test,
    mispairing,
    language_models,
)


def run_all(progress: Progress = silent) -> Tables:
    bench, tables = Workbench(bundled_dataset("PDB1075"), kernels_kept=48), Tables()
    for done, experiment in enumerate(EXPERIMENTS):
        progress("Running the experiments", done, len(EXPERIMENTS))
        tables |= experiment(bench)
    progress("Running the experiments", len(EXPERIMENTS), len(EXPERIMENTS))
    return {name: table.round(4) for name, table in tables.items()}
