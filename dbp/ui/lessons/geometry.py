from typing import Any

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dbp import teaching
from dbp.plots.style import INK, POSITIVE, class_points, figure, line, points
from dbp.ui.widgets import IN_URL, chart

TITLE = "Geometry"
IDEA = (
    "Data often lie on a curved surface, where two points can be close **through space** and far apart **along it**. "
    "Kernel PCA draws the two main directions of the space that a kernel implies."
)
_PLAIN = {"showticklabels": False, "zeroline": False}


def show(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    if controls.radio("Data", ["A spiral", "Real proteins"], horizontal=True, key="space", **IN_URL) == "Real proteins":
        return _proteins(controls, picture)
    x, along = teaching.spiral()
    through = teaching.straight_distances(x)
    with controls:
        end = st.slider("Walk along the spiral to point", 2, len(x), 110, key="walk", **IN_URL) - 1
        st.markdown(f"Through space: **{through[0, end]:.2f}**  \nAlong the spiral: **{along[0, end]:.2f}**")
        measured = st.radio("The RBF kernel measures", ["through space", "along the spiral"], key="distance", **IN_URL)
        gamma = 2.0 ** st.slider("gamma", -8, 8, -5, format="2^%d", key="reach", **IN_URL)
    places = teaching.distance_map(through if measured == "through space" else along, gamma)
    look: dict[str, Any] = {"color": np.arange(len(x)), "colorscale": "Viridis", "size": 7}
    left, right = picture.columns(2)
    with left:
        paths = [
            line(x[: end + 1, 0], x[: end + 1, 1], "Along", color=INK, width=1.5),
            line(x[[0, end], 0], x[[0, end], 1], "Through", color=POSITIVE, width=3),
        ]
        chart(figure([points(*x.T, **look), *paths], "The data", _PLAIN, _PLAIN | {"scaleanchor": "x"}, 390), "spiral")
    with right:
        chart(
            figure([points(*places.T, **look)], "Kernel PCA", _PLAIN | {"title": "First direction"}, _PLAIN, 390),
            "unrolled",
        )
    return (
        "Make the colours run in order along the first direction. How close can you get with the straight distance?",
        (
            "Measuring along the spiral unrolls it at once. With the straight distance, a small gamma is ordinary PCA,"
            " which cannot unroll anything. Near 2^7 only close neighbours are similar, and those are neighbours along"
            " the curve, so the order partly comes back."
        ),
    )


def _proteins(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    proteins = teaching.some_proteins()
    with controls:
        descriptor = st.selectbox("Descriptor", list(proteins.values), 5, key="view", **IN_URL)
        log2_gamma = st.slider("gamma", -8, 3, -3, format="2^%d", key="protein-gamma", **IN_URL)
    with picture:
        traces = class_points(
            teaching.protein_map(descriptor, log2_gamma),
            proteins.labels,
            ("Non-binders", "Binders"),
            size=7,
            opacity=0.7,
        )
        chart(
            figure(
                traces,
                f"Kernel PCA of {len(proteins)} PDB1075 proteins; the labels only colour it",
                _PLAIN,
                _PLAIN,
                390,
            ),
            "protein map",
        )
    return (
        "Which descriptor parts the classes best without seeing a label? What happens when gamma is large?",
        (
            "The language model does best and ge worst, but none parts them cleanly: the main directions of variation"
            " are not the ones that the labels need. With a large gamma no protein is like any other except its close"
            " relatives, so the map collapses to a dot and a few families. An SVM would then only memorise."
        ),
    )
