import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dbp import teaching
from dbp.evaluation.metrics import measure, precision_at_share
from dbp.plots import curves
from dbp.plots.style import NEGATIVE, POSITIVE, figure, points, upright
from dbp.recipe import Recipe
from dbp.ui.widgets import IN_URL, chart
from dbp.workbench import bundled_workbench

TITLE = "Judging a model"
IDEA = (
    "A **threshold** trades missed binders for false alarms, and the ROC curve shows every trade. **Precision** also"
    " depends on how rare binders are. And any step that sees the test labels **leaks** them into the figure."
)


def show(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    if controls.radio("Topic", ["Thresholds", "Leakage"], horizontal=True, key="topic", **IN_URL) == "Leakage":
        return _leakage(controls, picture)
    workbench = bundled_workbench("PDB1075")
    labels, scores = workbench.dataset.labels, workbench.combined(Recipe()).decisions
    with controls:
        threshold = st.slider("Threshold", -1.5, 1.5, 0.0, 0.1, key="cut", **IN_URL)
        share = st.slider("Share of binders", 1, 50, 50, format="%d%%", key="rarity", **IN_URL) / 100
        metrics = measure(labels, scores, threshold)
        left, right = st.columns(2)
        left.metric("Sensitivity", f"{metrics.sn:.0%}")
        right.metric("Precision", f"{precision_at_share(metrics.sn, 1 - metrics.sp, share):.0%}")
    edges = np.linspace(-2.5, 2.5, 41)
    bars = [
        {
            "type": "bar",
            "x": edges[1:] - 0.0625,
            "y": 1000 * part * np.histogram(scores[labels == label], edges)[0] / (labels == label).sum(),
        }
        | {"name": name, "marker": {"color": colour}, "opacity": 0.65}
        for label, (name, colour, part) in enumerate(
            (("Non-binders", NEGATIVE, 1 - share), ("Binders", POSITIVE, share))
        )
    ]
    left, right = picture.columns(2)
    with left:
        chart(
            figure(
                bars,
                "Held-out scores, for 1,000 proteins",
                "Decision value",
                height=390,
                barmode="overlay",
                bargap=0,
                shapes=[upright(threshold)],
            ),
            "scores",
        )
    with right:
        here = points([1 - metrics.sp], [metrics.sn], "This threshold", color=POSITIVE, size=14)
        chart(curves.roc({"PDB1075, five folds": (labels, scores)}, 390).add_trace(here), "trade")
    return (
        "Set the share to 10%, as in a proteome. What happens to the ROC curve, and to precision?",
        (
            "The curve does not move, since each axis is a rate within one class. Precision falls to under a third:"
            " there are nine non-binders for each binder, so their false alarms outnumber the true calls. Raising the"
            " threshold buys some back."
        ),
    )


def _leakage(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    with controls:
        columns = st.select_slider(
            "Columns of pure noise", [20, 50, 200, 1000, 5000, 20000], 200, key="columns", **IN_URL
        )
        st.caption(
            "About 100 proteins get random numbers as descriptors. The 20 columns that best match the labels go to an"
            " SVM."
        )
    with picture:
        names = ["Columns picked before the folds (leaks)", "Picked inside each fold"]
        chart(
            curves.bars(
                names,
                np.array(teaching.accuracy_on_noise(columns)),
                "Five-fold accuracy, where the truth is 0.5",
                390,
                top=1.05,
            ),
            "leak",
        )
    return (
        "Add more noise. How can cross-validation report 90% on data that hold nothing?",
        (
            "Among thousands of random columns some match these labels by luck, test proteins included. Picking them"
            " first hands the test labels to the model. That is why dbp fits weights, searches and calibration inside"
            " the training folds."
        ),
    )
