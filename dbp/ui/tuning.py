"""Tune's controls. Each lives in the URL, so that a link brings back the same settings."""

from dataclasses import replace

import streamlit as st

from dbp.core.kernels import FAMILIES
from dbp.core.settings import WEIGHTINGS
from dbp.dataset import Dataset
from dbp.descriptors import DESCRIPTORS, PAPER
from dbp.descriptors.lags import LARGEST_LAG, SMALLEST_LAG
from dbp.evaluation.audit import is_unbalanced
from dbp.evaluation.folds import make_folds
from dbp.evaluation.metrics import Metrics, measure
from dbp.evaluation.search import gamma_grid, nested_search
from dbp.evaluation.suspects import score_folds
from dbp.fitting import fit_model
from dbp.progress import Progress
from dbp.recipe import LOG2_GRID, Recipe, default_log2_gamma
from dbp.ui import background, inputs
from dbp.ui.widgets import IN_URL
from dbp.workbench import SCHEMES, Workbench

_WEIGHTINGS = {"cka": "CKA", "literal": "CKA, literal form", "equal": "Equal"}


def _key(name: str, own: bool) -> str:
    """The visitor's own set has controls of its own, so that it inherits nothing tuned on another."""
    return f"{name}-yours" if own else name


def controls(dataset: Dataset, own: bool) -> tuple[Recipe, str]:
    """The recipe and the validation scheme."""
    lam = st.slider(
        "λ: pull the weights together",
        0.0,
        1.0,
        0.8,
        0.05,
        key=_key("lambda", own),
        help="At 0, the weights that align best with the labels. Higher values even them out.",
        **IN_URL,
    )
    log2_c = st.slider(
        "C: cost of a training error",
        LOG2_GRID[0],
        LOG2_GRID[-1],
        1,
        format="2^%d",
        key=_key("log2C", own),
        help="Low is a smooth boundary; high follows the training proteins closely.",
        **IN_URL,
    )
    available = list(dataset.values)
    default = available if own else list(PAPER)
    chosen = st.pills(
        "Descriptors",
        available,
        selection_mode="multi",
        wrap=True,
        default=default,
        key=_key("descriptors", own),
        **IN_URL,
    )
    weighting = st.selectbox(
        "Weights",
        WEIGHTINGS,
        format_func=_WEIGHTINGS.__getitem__,
        key=_key("weights", own),
        help=(
            "The literal form is the paper's as printed. Its Laplacian term is too small to matter, so λ does nothing"
            " there."
        ),
        **IN_URL,
    )
    family = st.selectbox("Kernel family", FAMILIES, key=_key("kernel", own), **IN_URL)
    scheme = st.selectbox(
        "Validation", list(SCHEMES), int(own), SCHEMES.__getitem__, key=_key("validation", own), **IN_URL
    )
    gammas: dict[str, float] = {}
    lags = {}
    with st.expander("Gamma and lags"):
        for name in chosen:
            if len(grid := gamma_grid(name, family)) > 1:
                gammas[name] = st.slider(
                    f"gamma of {name}",
                    grid[0],
                    grid[-1],
                    default_log2_gamma(name, family),
                    format="2^%d",
                    key=_key(f"{family}-gamma-{name}", own),
                    **IN_URL,
                )
            if usual := DESCRIPTORS[name].lag:
                lags[name] = st.slider(
                    f"Lag of {name}", SMALLEST_LAG, LARGEST_LAG, usual, key=_key(f"lag-{name}", own), **IN_URL
                )
    if not chosen:
        st.info("Pick at least one descriptor.")
        st.stop()
    settings = Recipe(tuple(chosen), family, gammas, lags, C=2.0**log2_c, lam=lam, weighting=weighting)
    return settings.but(balanced=is_unbalanced(dataset.labels)), scheme


def _apply(recipe: Recipe, own: bool) -> None:
    st.session_state[_key("lambda", own)] = recipe.lam
    st.session_state[_key("log2C", own)] = next(step for step in LOG2_GRID if 2.0**step == recipe.C)
    for name, log2_gamma in recipe.log2_gammas.items():
        st.session_state[_key(f"{recipe.family}-gamma-{name}", own)] = int(log2_gamma)


def start_search(workbench: Workbench, recipe: Recipe, scheme: str) -> None:
    dataset, folds = workbench.dataset, workbench.folds("random" if scheme == "loo" else scheme)

    def work(progress: Progress) -> tuple[Workbench, Recipe, Metrics]:
        search = nested_search(dataset, recipe, folds, progress)
        return (
            workbench,
            search.recipe,
            measure(dataset.labels, score_folds(dataset, search.fold_recipes, folds, progress=progress).decisions),
        )

    background.start("search", work, quick=False)


def show_search(workbench: Workbench, own: bool) -> None:
    found = background.follow("search", in_url=False)
    if found and found[0] is workbench:
        _, recipe, metrics = found
        gammas = ", ".join(f"{name} {value:g}" for name, value in recipe.log2_gammas.items())
        st.success(
            f"The search chose λ = {recipe.lam:g}, C = {recipe.C:g} and log2 gamma {gammas}. The figure to report is"
            f" the nested one: accuracy {metrics.acc:.1%}, MCC {metrics.mcc:.3f}, AUC {metrics.auc:.3f}."
        )
        st.button("Set the sliders to these", on_click=_apply, args=(recipe, own))


def use_model(workbench: Workbench, recipe: Recipe, scheme: str, own: bool) -> None:
    dataset = workbench.whole
    folds = make_folds(dataset, kind="random" if scheme == "loo" else scheme)
    about = (
        f"Your settings from Tune (λ = {recipe.lam:g}, C = {recipe.C:g}), trained on {len(dataset):,} proteins of"
        f" {dataset.name}."
    )
    model = background.wait_for(
        lambda progress: fit_model(dataset, recipe, folds, "tuned", about, progress=progress),
        dataset is workbench.dataset,
    )
    inputs.hand_to_predict(replace(model, predicts_dna_binding=not own))
