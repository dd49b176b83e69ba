import pandas as pd
import streamlit as st

from dbp.core.kernels import INDEFINITE_NOTE
from dbp.document import Table
from dbp.evaluation.metrics import NAMES, confusion, measure
from dbp.plots import curves
from dbp.recipe import Recipe
from dbp.ui import datasets, tuning, widgets
from dbp.ui.state import visitor
from dbp.workbench import SCHEMES

MOST_PINNED = 6

with st.sidebar:
    name = st.selectbox("Labelled set", datasets.names(), key="data", **widgets.IN_URL)
    workbench, own = datasets.workbench(name), name == datasets.YOURS
    panel = st.container()
st.title("Tune the kernels")
with panel:
    recipe, scheme = tuning.controls(workbench.dataset, own)
labels = workbench.dataset.labels

with st.spinner("Cross-validating"):
    held_out = workbench.combined(recipe, scheme)
    alone = {view.name: (labels, workbench.alone(view, recipe, scheme).decisions) for view in recipe.views()}
    path = workbench.weight_path(recipe)
metrics = measure(labels, held_out.decisions)

sampled = f", sampled from {len(workbench.whole):,}" if workbench.whole is not workbench.dataset else ""
fitted = (
    "the kernel is held fixed, so its weights saw every label"
    if scheme == "loo"
    else f"weights are fitted inside each of the {workbench.folds(scheme).max() + 1}"
)
st.caption(
    f"{name}: {len(labels):,} proteins{sampled}. {SCHEMES[scheme]}; {fitted}. λ = {recipe.lam:.2f}, C = {recipe.C:g}."
)
if recipe.family == "sigmoid":
    st.warning(INDEFINITE_NOTE)
widgets.metric_row(metrics)

pinned = visitor().pinned
left, right = st.columns(2, gap="medium")
with left:
    widgets.chart(curves.weights(recipe, held_out.weights, 215), "weights chart")
    widgets.chart(curves.weight_path(recipe, path, 215), "path")
with right:
    earlier = {f"Pin {run['Pin']}": run["curve"] for run in pinned}
    widgets.chart(curves.roc({"Combined": (labels, held_out.decisions)} | alone | earlier, 445), "roc")
    if recipe.balanced:
        widgets.chart(curves.precision_recall({"Combined": (labels, held_out.decisions)} | alone), "precision")

left, right = st.columns(2, gap="medium")
with left:
    (tn, fp), (fn, tp) = confusion(labels, held_out.decisions >= 0).tolist()
    widgets.show(
        Table(
            ["Confusion matrix", "Called positive", "Called negative"],
            [["Positives", tp, fn], ["Negatives", fp, tn]],
            wrap=True,
        )
    )
with right, st.container(horizontal=True):
    if st.button("Pin this run", icon=":material/push_pin:"):
        changed = [
            f"gamma {n} 2^{g:g}"
            for n, g in recipe.log2_gammas.items()
            if g != Recipe(family=recipe.family).log2_gamma(n)
        ]
        changed += [f"lag {n} {lag}" for n, lag in recipe.lags.items() if lag != Recipe().lag(n)]
        run = {"Pin": pinned[-1]["Pin"] + 1 if pinned else 1, "λ": recipe.lam, "C": recipe.C}
        run |= {title: round(getattr(metrics, key), 3) for key, title in NAMES.items()}
        run |= {
            "Settings": ", ".join(
                [name, SCHEMES[scheme], recipe.family, recipe.weighting, *recipe.descriptors, *changed]
            )
        }
        pinned[:] = [*pinned[1 - MOST_PINNED :], run | {"curve": (labels, held_out.decisions)}]
        st.rerun()
    if st.button(
        "Search gamma, C and λ",
        icon=":material/manage_search:",
        help="The paper's grids, nested in the folds. It takes a minute or two.",
    ):
        tuning.start_search(workbench, recipe, scheme)
    use = st.button("Use this model", type="primary")
    st.caption(
        "Settings picked by eye on these folds look a little better than they are. The search reports a nested figure."
    )
if use:
    tuning.use_model(workbench, recipe, scheme, own)
tuning.show_search(workbench)
if pinned:
    st.dataframe(pd.DataFrame(pinned).drop(columns="curve"), hide_index=True)
    st.button("Clear the pins", on_click=pinned.clear)
