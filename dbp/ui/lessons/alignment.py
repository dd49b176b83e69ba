import numpy as np
import streamlit as st
from streamlit.delta_generator import DeltaGenerator

from dbp import teaching
from dbp.core.kernels import centre
from dbp.core.mkl import kernel_weights
from dbp.plots.style import FAINT, NEGATIVE, figure, heat
from dbp.ui.widgets import IN_URL, chart

TITLE = "Alignment and λ"
IDEA = (
    "The ideal kernel says +1 for two proteins of one class and -1 otherwise. **Alignment** is the cosine between a"
    " centred kernel and that ideal. CKA picks the weights that maximise it; **λ** pulls them towards each other."
)
_BLOCK = 8


def show(controls: DeltaGenerator, picture: DeltaGenerator) -> tuple[str, str]:
    ensemble = teaching.kernels_with_noise()
    learner, rows = ensemble.learner, ensemble.learner.everything
    with controls:
        st.caption("Your weights")
        columns = [*st.columns(2), *st.columns(2)]
        given = [
            column.slider(name, 0, 10, 5, key=f"w-{name}", **IN_URL)
            for column, name in zip(columns, ensemble.names, strict=True)
        ]
        lam = st.slider("λ, for CKA", 0.0, 1.0, 0.0, 0.05, key="pull", **IN_URL)
        centred = st.toggle("Centre the matrix", True, key="centre", **IN_URL)
    yours = np.array(given if any(given) else np.ones(len(given)), float)
    yours /= yours.sum()
    statistics = learner.alignment(rows)
    learned = kernel_weights(statistics, lam)
    matrix, signs = learner.stack.combine(yours, rows, rows), 2.0 * learner.labels - 1
    hidden = {"showticklabels": False, "showgrid": False, "zeroline": False}
    matrices = {"The ideal kernel": np.outer(signs, signs), "Your weighted sum": centre(matrix) if centred else matrix}
    *places, right = picture.columns([3, 3, 4])
    for place, (title, values) in zip(places, matrices.items(), strict=True):
        count = len(values) // _BLOCK
        means = (
            values[: count * _BLOCK, : count * _BLOCK]
            .reshape(count, _BLOCK, count, _BLOCK)
            .mean(axis=(1, 3))
            .astype(np.float32)
        )
        reach = float(np.quantile(np.abs(means), 0.97))
        trace = heat(means, signed=True, zmin=-reach, zmax=reach, showscale=False)
        with place:
            chart(
                figure(
                    [trace],
                    title,
                    hidden | {"title": "binders, then non-binders"},
                    hidden | {"autorange": "reversed"},
                    320,
                ),
                title,
            )
    with right:
        bars = [
            {
                "type": "bar",
                "x": ensemble.names,
                "y": weights,
                "name": f"{name}: alignment {statistics.score(weights):.3f}",
                "marker": {"color": colour},
            }
            | {"text": [f"{weight:.2f}" for weight in weights]}
            for name, weights, colour in (("Yours", yours, FAINT), ("CKA", learned, NEGATIVE))
        ]
        chart(figure(bars, "Weights", y={"range": [0, 1]}, height=320), "hand weights")
    picture.caption(
        f"{len(rows)} PDB1075 proteins; each cell is the mean of {_BLOCK} by {_BLOCK} pairs. Orange is positive, blue"
        " negative."
    )
    return (
        "Can you beat CKA's alignment at λ = 0? Then raise λ and watch the noise kernel. Why centre at all?",
        (
            "You can only tie: at λ = 0 CKA is the exact maximum, and it gives the noise nothing. λ rewards even"
            " weights whatever the kernels hold, so the noise comes back. Uncentred, every pair looks similar, and that"
            " constant hides the classes."
        ),
    )
