"""Train's steps: the labelled files, the audit, and the fit."""

import shlex
from dataclasses import dataclass, replace
from typing import Any

import streamlit as st

from dbp.descriptors import DESCRIPTORS, PAPER, SEQUENCE_ONLY
from dbp.document import Section
from dbp.errors import AmbiguousLabelsError
from dbp.evaluation import report, study
from dbp.evaluation.audit import is_unbalanced
from dbp.io.labels import Labelled, read_labelled
from dbp.progress import Progress
from dbp.recipe import LOG2_GRID, Recipe
from dbp.ui import background, widgets
from dbp.ui.datasets import OwnData
from dbp.ui.state import remember, visitor
from dbp.workbench import Workbench

_TWO_FILES, _TABLE, _HEADERS = "One FASTA for each class", "FASTA and a table of labels", "Labels in the FASTA headers"


@dataclass(frozen=True)
class Trained:
    study: study.Study
    sections: list[Section]


def _files() -> tuple[dict[str, Any], dict[str, Any]]:
    """The arguments of `read_labelled` for the training set and for the test set."""
    form = st.radio(
        "How are your labels given?", [_TWO_FILES, _TABLE, _HEADERS], horizontal=True, key="label form", **widgets.KEPT
    )
    uploaders = {
        _TWO_FILES: {"positive": "Positive proteins (FASTA)", "negative": "Negative proteins (FASTA)"},
        _TABLE: {
            "fasta": "Proteins (FASTA; optional if the table has sequences)",
            "labels": "Labels (CSV, TSV or XLSX)",
        },
        _HEADERS: {"fasta": "Proteins, with headers such as >P03023|1"},
    }[form] | {"pssm": "PSI-BLAST profiles (optional)"}
    given: dict[str, Any] = {}
    for column, (name, label) in zip(st.columns(len(uploaders)), uploaders.items(), strict=True):
        with column:
            given[name] = widgets.kept_files(label, f"train-{name}", several=name != "labels")
    if form == _TABLE:
        given["labels"] = next(iter(given["labels"]), None)
    if form != _TWO_FILES:
        given["label_column"] = (
            st.text_input(
                "Column of labels", key="label column", placeholder="Only if dbp asks", width=300, **widgets.KEPT
            )
            or None
        )
    test = {}
    with st.expander("A separate test set (optional)"):
        for column, name in zip(st.columns(2), ("positive", "negative"), strict=True):
            with column:
                test[name] = widgets.kept_files(f"Test set: {name} proteins", f"test-{name}")
    complete = all(
        given[name] for name in {_TWO_FILES: ("positive", "negative"), _TABLE: ("labels",), _HEADERS: ("fasta",)}[form]
    )
    return given if complete else {}, test if any(test.values()) else {}


def _read(given: dict[str, Any]) -> Labelled | AmbiguousLabelsError:
    try:
        return read_labelled(**given)
    except AmbiguousLabelsError as question:
        return question


def _arguments(given: dict[str, Any], test: dict[str, Any]) -> list[str]:
    words = []
    for name, value in [*given.items(), *((f"test_{name}", value) for name, value in test.items())]:
        for item in value if isinstance(value, list) else filter(None, [value]):
            text = item if isinstance(item, str) else item.name
            words.append(f"./{text}" if name == "fasta" else f"--{name.replace('_', '-')}={text}")
    return words


def data_step() -> Any:
    """Returns what an audit would now be of, or None if that is not yet settled."""
    given, test_files = _files()
    if not given:
        return None
    with st.spinner("Reading the files"):
        labelled = remember("labelled", given, lambda: _read(given))
    if isinstance(labelled, AmbiguousLabelsError):
        st.info("It is not clear which label is the positive class. All the others will count as negative.")
        positive = st.selectbox(
            "Which label is positive?", labelled.values[:100], None, width=300, key="positive label", **widgets.KEPT
        )
        if positive is None:
            return None
        given = given | {"positive_label": positive}
        labelled = remember("labelled as answered", given, lambda: read_labelled(**given))
    test = None
    if test_files:
        test = remember(
            "test set", (test_files, given["pssm"]), lambda: read_labelled(**test_files, pssm=given["pssm"])
        )
        st.markdown(
            f"The test set has **{len(test.labels):,}** usable proteins, of which {test.labels.sum():,} are positive."
        )
        labelled, test = labelled.sharing_profiles_with(test), test.sharing_profiles_with(labelled)
    st.markdown(f"Read **{len(labelled.labels):,}** usable proteins, of which {labelled.labels.sum():,} are positive.")
    widgets.notes(labelled.notes, "Notes on the files", len(labelled.notes) < 6)
    usual = study.default_descriptors(labelled)
    options = [name for name, row in DESCRIPTORS.items() if usual == PAPER or not row.needs_profile]
    chosen = st.pills(
        "Descriptors",
        options,
        selection_mode="multi",
        default=[*(PAPER if usual == PAPER else ()), "esm"],
        key=f"train descriptors {len(options)}",
        **widgets.KEPT,
    )
    st.caption(
        "**esm**, a protein language model, is usually much more accurate than the others. It takes about a minute for"
        " 1,000 proteins."
    )
    asked = given, test_files, set(chosen)
    if st.button("Audit the data", type="primary"):
        _start_audit(
            labelled,
            test,
            Recipe((*chosen, *SEQUENCE_ONLY)),
            Recipe(tuple(chosen)).descriptors,
            _arguments(given, test_files),
        )
        visitor().audited = asked
    return asked


def _start_audit(
    labelled: Labelled, test: Labelled | None, recipe: Recipe, chosen: tuple[str, ...], arguments: list[str]
) -> None:
    study.check_size(labelled)

    def work(progress: Progress) -> OwnData:
        cohort = study.prepare(labelled, recipe, progress=progress, test=test)
        return OwnData(cohort, chosen, Workbench(cohort.dataset), arguments)

    background.discard("train")
    count = len(labelled.labels)
    size = 4 * count * sum(DESCRIPTORS[name].size for name in recipe.descriptors) + 48 * min(count, 1_500) ** 2
    background.start("audit", work, quick=count <= 200, size=size)


def fit_step(own: OwnData) -> None:
    dataset = own.cohort.dataset
    with st.container(horizontal=True, gap="large"):
        lam = st.slider("λ", 0.0, 1.0, 0.8, 0.05, width=200)
        log2_c = st.slider("C", LOG2_GRID[0], LOG2_GRID[-1], 1, format="2^%d", width=200)
        folds = st.radio(
            "Folds",
            ["family", "random"],
            horizontal=True,
            help="By family, close relatives are never split between training and testing.",
        )
        balanced = st.toggle("Class weights", is_unbalanced(dataset.labels))
        soften = st.toggle(
            "Less weight to suspect labels",
            help="Fuzzy membership: a label that the out-of-fold model disputes counts for less.",
        )
    with st.container(horizontal=True):
        plain, tune = (
            st.button("Train", type="primary"),
            st.button(
                "Search gamma, C and λ, then train",
                help="Nested, so the reported figure is not the one that was optimised. It takes minutes.",
            ),
        )
    if not (plain or tune):
        return
    recipe = Recipe(own.descriptors, C=2.0**log2_c, lam=lam, balanced=balanced)
    words = [
        "dbp",
        "train",
        *own.arguments,
        f"--features={','.join(own.descriptors)}",
        f"--lambda={lam:g}",
        "-C",
        f"{recipe.C:g}",
    ]
    words += [
        f"--folds={folds}",
        "--balanced" if balanced else "--unbalanced",
        *["--soften"] * soften,
        *["--tune"] * tune,
    ]
    command = shlex.join([*words, "--report", "report.html", "-o", "model.npz"])

    def work(progress: Progress) -> Trained:
        done = study.train(own.cohort, recipe, study.Plan(folds=folds, tune=tune, soften=soften), progress)
        assert done.model
        return Trained(replace(done, model=replace(done.model, name="trained")), report.sections(done, command))

    size = 2 * len(dataset) * sum(DESCRIPTORS[name].size for name in own.descriptors)
    background.start("train", work, quick=len(dataset) <= 1_500 and not tune, size=size)
