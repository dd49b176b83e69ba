"""What Tune shows for one setting of its controls."""

import numpy as np
import pandas as pd
import streamlit as st

from dbp.core.kernels import INDEFINITE_NOTE
from dbp.document import Table
from dbp.evaluation.metrics import NAMES, confusion, measure
from dbp.plots import curves
from dbp.plots.style import with_fixed_margins
from dbp.recipe import Recipe
from dbp.ui import datasets, tuning, widgets
from dbp.ui.state import visitor
from dbp.workbench import SCHEMES, Workbench

_MOST_PINNED = 6


def show(name: str, workbench: Workbench, recipe: Recipe, scheme: str) -> None:
    labels, own, pinned = workbench.dataset.labels, name == datasets.YOURS, visitor().pinned
    with st.spinner("Cross-validating"):
        held_out = workbench.combined(recipe, scheme)
        scores = {"Combined": (labels, held_out.decisions)}
        scores |= {view.name: (labels, workbench.alone(view, recipe, scheme).decisions) for view in recipe.views()}
        path = workbench.weight_path(recipe)
    st.caption(_caption(name, workbench, recipe, scheme))
    if recipe.family == "sigmoid":
        st.warning(INDEFINITE_NOTE)
    widgets.metric_row(measure(labels, held_out.decisions))

    left, right = st.columns(2, gap="medium")
    with left:
        below = 80 if len(scores) > 7 else 40 if any(":" in name for name in scores) else 25  # room for the names
        weights = curves.weights(recipe, held_out.weights, 155 + below)
        widgets.chart(with_fixed_margins(weights, below), "weights chart")
        widgets.chart(with_fixed_margins(curves.weight_path(recipe, path, 190), 45), "path")
        (tn, fp), (fn, tp) = confusion(labels, held_out.decisions >= 0).tolist()
        header = ["Confusion matrix", "Called positive", "Called negative"]
        widgets.show(Table(header, [["Positives", tp, fn], ["Negatives", fp, tn]], wrap=True))
    with right:
        earlier = {f"Pin {run['Pin']}": run["curve"] for run in pinned if run["Set"] == name}
        legend = 21 * -(-len(scores | earlier) // 2)
        widgets.chart(with_fixed_margins(curves.roc(scores | earlier, 330 + legend), 50 + legend), "roc")
        if recipe.balanced:
            widgets.chart(curves.precision_recall(scores), "precision")
        with st.container(horizontal=True):
            st.button("Pin this run", on_click=_pin, args=(name, recipe, scheme, labels, held_out.decisions))
            if st.button(
                "Search the grids", help="Gamma, C and λ over the paper's grids, nested. It takes a minute or two."
            ):
                tuning.start_search(workbench, recipe, scheme)
            use = st.button("Use this model", type="primary")
        st.caption("Settings picked by eye look a little better than they are. The search reports a nested figure.")
    if use:
        tuning.use_model(workbench, recipe, scheme, own)
    tuning.show_search(workbench, own)
    if pinned:
        st.dataframe(pd.DataFrame(pinned).drop(columns="curve"), hide_index=True)
        st.button("Clear the pins", on_click=pinned.clear)


def _caption(name: str, workbench: Workbench, recipe: Recipe, scheme: str) -> str:
    sampled = f", sampled from {len(workbench.whole):,}" if workbench.whole is not workbench.dataset else ""
    fitted = (
        "the kernel is held fixed, so its weights saw every label"
        if scheme == "loo"
        else f"weights are fitted inside each of the {workbench.folds(scheme).max() + 1}"
    )
    return (
        f"{name}: {len(workbench.dataset):,} proteins{sampled}. {SCHEMES[scheme]}; {fitted}. λ = {recipe.lam:.2f}, C ="
        f" {recipe.C:g}."
    )


def _pin(name: str, recipe: Recipe, scheme: str, labels: np.ndarray, decisions: np.ndarray) -> None:
    pinned, usual, metrics = visitor().pinned, Recipe(family=recipe.family), measure(labels, decisions).as_dict()
    changed = [f"gamma {n} 2^{g:g}" for n, g in recipe.log2_gammas.items() if g != usual.log2_gamma(n)]
    changed += [f"lag {n} {lag}" for n, lag in recipe.lags.items() if lag != usual.lag(n)]
    run = {"Pin": pinned[-1]["Pin"] + 1 if pinned else 1, "Set": name, "λ": recipe.lam, "C": recipe.C}
    run |= {title: round(metrics[key], 3) for key, title in NAMES.items()}
    run["Settings"] = ", ".join([SCHEMES[scheme], recipe.family, recipe.weighting, *recipe.descriptors, *changed])
    pinned[:] = [*pinned[1 - _MOST_PINNED :], run | {"curve": (labels, decisions)}]
