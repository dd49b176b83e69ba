from collections.abc import Callable

import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dbp import teaching
from dbp.core.classifier import MKLClassifier
from dbp.core.kernels import FAMILIES, Kernel, VectorKernel, eigenvalues, is_positive_semidefinite
from dbp.plots.style import INK, NEGATIVE, POSITIVE, class_points, figure, heat, points
from dbp.ui.widgets import IN_URL, chart

TITLE = "Families and composition"
IDEA = (
    "Each family is an outer function *g* of a sum of per-coordinate terms *h*. Sums and products of kernels are"
    " kernels. A further function may or may not give one: a kernel's matrix has **no negative eigenvalue**."
)
_FORMULAS = {
    "rbf": r"h=(x_i-z_i)^2,\; g=e^{-\gamma s}",
    "linear": r"h=x_i z_i,\; g=s",
    "polynomial": r"h=x_i z_i,\; g=(\gamma s+1)^3",
    "sigmoid": r"h=x_i z_i,\; g=\tanh(\gamma s)",
    "laplacian": r"h=|x_i-z_i|,\; g=e^{-\gamma s}",
    "log": r"h=(x_i-z_i)^2,\; g=-\log(1+\gamma s)",
}
_COMPOSITIONS: dict[str, Callable[[Kernel], Kernel]] = {
    "nothing": lambda k: k,
    "square it": lambda k: k.then(np.square),
    "take exp": lambda k: k.then(lambda values: np.exp(np.minimum(values, 8))),
    "take sin(3K)": lambda k: (3 * k).then(np.sin),
    "add the linear kernel": lambda k: k + VectorKernel("linear"),
    "multiply by an RBF kernel": lambda k: k * VectorKernel("rbf"),
    "subtract a wide RBF kernel": lambda k: k + -1 * VectorKernel("rbf", 0.2),
}


def show(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    with controls:
        left, right = st.columns(2)
        family = left.selectbox("Family", FAMILIES, key="family", **IN_URL)
        x, labels = teaching.in_the_plane(right.selectbox("Data", ["moons", "rings"], key="shape", **IN_URL))
        st.markdown(f"${_FORMULAS[family]}$")
        gamma = 2.0 ** st.slider("gamma", -5, 5, 1, format="2^%d", key="gamma", disabled=family == "linear", **IN_URL)
        cost = 2.0 ** st.slider("C", -5, 5, 1, format="2^%d", key="cost", **IN_URL)
        compose = _COMPOSITIONS[st.selectbox("Then", list(_COMPOSITIONS), key="then", **IN_URL)]
    kernel = compose(VectorKernel(family, gamma, 3, float(family == "polynomial")))
    matrix = kernel(x, x)
    largest = float(np.abs(matrix).max())
    model = MKLClassifier(kernel=kernel * min(1, 100 / largest), C=cost).fit(x, labels)  # huge values stall the solver
    ticks = np.linspace(-2, 2, 60)
    surface = (
        model.decision_function(np.stack(np.meshgrid(ticks, ticks), axis=-1).reshape(-1, 2))
        .reshape(60, 60)
        .astype(np.float32)
    )

    def contour(start: float, end: float, **style: object) -> dict[str, object]:
        levels = {"coloring": "none", "start": start, "end": end, "size": 2}
        return {
            "type": "contour",
            "x": ticks,
            "y": ticks,
            "z": surface,
            "contours": levels,
            "line": {"color": INK, **style},
            "hoverinfo": "skip",
        }

    support = model.support_vectors_
    traces = [
        heat(surface, ticks, ticks, signed=True, zmin=-5, zmax=5, zsmooth="best", showscale=False, hoverinfo="skip"),
        contour(0, 0, width=2.5) | {"name": "Boundary"},
        contour(-1, 1, width=1, dash="dash") | {"name": "Margin"},
        points(
            support[:, 0], support[:, 1], f"{len(support)} support vectors", size=13, symbol="circle-open", color=INK
        ),
        *(trace | {"showlegend": False} for trace in class_points(x, labels, ("A", "B"), size=7)),
    ]
    left, right = picture.columns([3, 2])
    with left:
        chart(
            figure(
                traces,
                f"Training accuracy {model.score(x, labels):.0%}",
                {"range": [-2, 2]},
                {"range": [-1.6, 1.6]},
                390,
            ),
            "boundary",
        )
    with right:
        spectrum = eigenvalues(matrix)
        ends = np.concatenate([spectrum[:10], spectrum[-10:]])
        bars = {"type": "bar", "y": ends, "marker": {"color": [POSITIVE if value < 0 else NEGATIVE for value in ends]}}
        verdict = (
            "A kernel" if is_positive_semidefinite(matrix) else f"Not a kernel: an eigenvalue is {spectrum[-1]:.2g}"
        )
        chart(
            figure(
                [bars],
                verdict,
                {"title": "The 10 largest and 10 smallest eigenvalues", "showticklabels": False},
                height=390,
            ),
            "eigenvalues",
        )
    return (
        (
            "Raise gamma to 2^5: is 100% on the training points good news? Then find the steps under *Then* that break"
            " an RBF kernel."
        ),
        (
            "No: each point gets an island of its own, and a new point would fall between them. Squaring, exp, adding"
            " and multiplying keep a kernel a kernel; the sine and the subtraction do not. Sigmoid is not one to begin"
            " with. Log has one negative eigenvalue, which centring removes, so an SVM can still use it."
        ),
    )
