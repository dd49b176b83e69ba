"""A study as a document: shown in the app, and saved as one HTML file."""

import platform
from importlib.metadata import version

from dbp import __version__
from dbp.core.kernels import INDEFINITE_NOTE
from dbp.descriptors import DESCRIPTORS
from dbp.document import Code, Section, Table, to_html
from dbp.evaluation.audit import Finding
from dbp.evaluation.metrics import NAMES
from dbp.evaluation.search import SEARCH_PROTEINS
from dbp.evaluation.study import Study
from dbp.plots import curves

TITLE = "dbp model report"
_MEASURES = NAMES | {"average_precision": "Average precision"}
_LIBRARIES = ("numpy", "scipy", "scikit-learn", "pyhmmer", "pywavelets", "onnxruntime")


def audit_table(findings: list[Finding]) -> Table:
    return Table(
        ["Check", "Verdict", "Result"],
        [[f.check, "look" if f.warning else "fine", f.result] for f in findings],
        wrap=True,
    )


def results_table(study: Study) -> Table:
    rows = []
    for scores in study.scores.values():
        values, intervals = scores.metrics.as_dict(), scores.intervals()
        cells = [
            f"{values[name]:.3f} ({intervals[name][0]:.2f}\u00a0to\u00a0{intervals[name][1]:.2f})" for name in _MEASURES
        ]
        rows.append([scores.title, len(scores.labels), *cells])
    return Table(["Scored by", "Proteins", *_MEASURES.values()], rows, wrap=True)


def methods_paragraph(study: Study) -> str:
    recipe, plan, labels = study.recipe, study.plan, study.labelled.labels
    weighting = {
        "cka": f"weighted by centred kernel alignment with a scale-free Laplacian term (λ = {recipe.lam:g})",
        "literal": f"weighted by centred kernel alignment with a Laplacian term (λ = {recipe.lam:g})",
        "equal": "weighted equally",
    }[recipe.weighting]
    sentences = [
        f"{len(labels):,} proteins ({labels.sum():,} positive) were analysed with dbp {__version__}.",
        f"Each was described by {', '.join(recipe.descriptors)}, scaled without reference to labels.",
        (
            f"{len(recipe.views())} {recipe.family} kernel(s) were {weighting}, following Qian et al. (2021, BMC"
            " Bioinformatics 22:291), under a support vector machine with C ="
            f" {recipe.C:g}{' and balanced class weights' * recipe.balanced}."
        ),
    ]
    if plan is None:
        sentences.append(
            "The model was trained beforehand and was not changed; a probability of 0.5 or more is a positive call."
        )
    elif plan.cv == "loo":
        sentences.append("Performance is from leave-one-out, with the kernel weights fitted once on all proteins.")
    else:
        grouping = "keeping together proteins linked by 30% identity over half the shorter one (phmmer)"
        sentences.append(
            f"Performance is from stratified {plan.cv}-fold cross-validation (seed {plan.seed}),"
            f" {grouping if plan.folds == 'family' else 'with random folds'}; kernel weights were fitted inside each"
            " fold."
        )
    if plan and plan.tune:
        sample = f", on a sample of about {SEARCH_PROTEINS:,} proteins" * (len(labels) > SEARCH_PROTEINS)
        sentences.append(f"Gamma, C and λ were chosen by a grid search nested in each training fold{sample}.")
    if plan and plan.soften:
        sentences.append("Labels disputed by an inner cross-validation were given a lower fuzzy membership.")
    sentences.append(
        "Intervals are 95% percentile intervals from 500 bootstrap samples of whole families or distinct sequences."
    )
    return " ".join(sentences + [INDEFINITE_NOTE] * (recipe.family == "sigmoid"))


def sections(study: Study, command: str) -> list[Section]:
    recipe, notes = study.recipe, study.notes + study.labelled.notes
    curve_sets = {scores.title: (scores.labels, scores.values) for scores in study.scores.values()}
    settings = [
        [name, DESCRIPTORS[name].title, recipe.log2_gamma(name), recipe.lag(name)] for name in recipe.descriptors
    ]
    versions = [f"dbp {__version__}", f"Python {platform.python_version()}", *(f"{n} {version(n)}" for n in _LIBRARIES)]
    return [
        Section(
            "Results",
            [
                "Each figure has its 95% interval.",
                results_table(study),
                (curves.roc(curve_sets), curves.precision_recall(curve_sets)),
            ],
        ),
        Section("Audit", [audit_table(study.findings)]),
        Section(
            "Settings and weights",
            [
                f"Kernel family {recipe.family}, weighting {recipe.weighting}, λ = {recipe.lam:g}, C = {recipe.C:g}.",
                (
                    Table(["Descriptor", "Meaning", "log2 gamma", "Lag"], settings),
                    curves.weights(recipe, study.weights),
                ),
            ],
        ),
        Section(
            "Suspect labels",
            [
                "The proteins whose labels the model disputes most, when it has not seen them. Check these first.",
                Table(["id", "Label", "Probability of that label"], [list(row) for row in study.suspects()]),
            ],
        ),
        Section(
            "Data",
            [Code(study.labelled.name), Table(["Notes on the records"], [[note] for note in notes or ["None."]])],
        ),
        Section(
            "Methods",
            [methods_paragraph(study), *([Code(command)] if command else []), f"Versions: {', '.join(versions)}."],
        ),
    ]


def report_html(study: Study, command: str) -> str:
    return to_html(TITLE, sections(study, command))
