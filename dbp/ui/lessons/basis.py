import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dbp import teaching
from dbp.core.kernels import VectorKernel
from dbp.core.svm import fit_svm
from dbp.plots.style import FAINT, INK, class_points, figure, line
from dbp.ui.widgets import IN_URL, chart

TITLE = "Basis functions and the kernel trick"
IDEA = (
    "No cut separates these points on their line. **Lift** each into more dimensions with basis functions, and a flat"
    " cut does. The SVM needs only dot products there, and the kernel gives those without doing the lifting."
)
_CLASSES = ("Outer", "Middle")


def show(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    x, labels = teaching.on_a_line()
    grid = np.linspace(-2.2, 2.2, 200)
    with controls:
        if st.radio("Basis", ["Powers", "Gaussian bumps"], key="basis", **IN_URL) == "Powers":
            degree = st.slider("Highest power", 1, 5, 1, key="degree", **IN_URL)
            kernel, formula = VectorKernel("polynomial", 1, degree, 1), f"(xz + 1)^{degree}"
            lifted, curves = (teaching.power_basis(values, degree) for values in (x, grid))
            drawn = curves
        else:
            gamma = 2.0 ** st.slider("gamma", -2, 5, 0, format="2^%d", key="bump", **IN_URL)
            kernel, formula = VectorKernel("rbf", gamma), f"exp(-{gamma:g} (x - z)²)"
            lifted, curves = (teaching.gaussian_basis(values, gamma) for values in (x, grid))
            drawn = curves[:, 160:241:10]
        first, second = (n - 1 for n in st.slider("Two points to compare", 1, len(x), (9, 14), key="pair", **IN_URL))
        st.metric(f"Dot product of {lifted.shape[1]} lifted values", f"{lifted[first] @ lifted[second]:.6f}")
        st.metric(f"Kernel: {formula}", f"{kernel(x[[first], None], x[[second], None]).item():.6f}")

    coefficients, intercept = fit_svm(lifted @ lifted.T, labels, np.full(len(x), 100.0))
    direction = coefficients @ lifted
    heights = lifted @ direction + intercept
    errors = int(((heights >= 0) != labels).sum())
    left, right = picture.columns(2)
    with left:
        functions = [line(grid, column, color=FAINT, width=1.2) for column in (drawn / np.abs(drawn).max(axis=0)).T]
        flat = class_points(np.column_stack([x, 0 * x]), labels, _CLASSES, size=10)
        chart(
            figure(functions + flat, "The points, and the basis functions (rescaled)", "x", height=390),
            "basis functions",
        )
    with right:
        traces = [
            line(grid, curves @ direction + intercept, color=FAINT),
            line([-2.2, 2.2], [0, 0], "The flat cut", color=INK),
        ]
        traces += class_points(np.column_stack([x, heights]), labels, _CLASSES, size=10)
        chart(
            figure(traces, f"Lifted, and seen from the side: {errors} errors", "x", "Height above the cut", 390),
            "lifted",
        )
    return (
        "What is the lowest power that separates the classes? Do the two numbers on the left ever differ?",
        (
            "Two: a parabola is low in the middle and high at both ends. The numbers never differ. With Gaussian bumps"
            " the dot product takes 400 multiplications and the kernel one exponential: that saving is the kernel"
            " trick."
        ),
    )
