"""Every page and lesson without a browser, and every figure against Plotly's schema."""

import json

import pytest
from plotly.graph_objects import Figure
from streamlit.testing.v1 import AppTest

from dbp import teaching
from dbp.core.kernels import FAMILIES, VectorKernel
from dbp.dataset import bundled_dataset
from tests.conftest import REFERENCE, ROOT


def opened(page, **query):
    paths = [str(ROOT / "pages" / f"{name}.py") for name in dict.fromkeys([page, "predict"])]
    app = AppTest.from_string(f"import streamlit as st; st.navigation({paths!r}).run()", default_timeout=120)
    app.query_params.update(query)
    return drawn(app.run())


def drawn(app):
    assert not app.exception, app.exception[0].message
    for chart in app.get("plotly_chart"):
        assert Figure(json.loads(chart.proto.spec)).data
    return app


def test_the_first_screen_and_the_example():
    app = AppTest.from_string("import app; app.main()", default_timeout=120).run()
    assert app.title[0].value == "Does this protein bind DNA?"
    next(button for button in app.button if button.label == "Try an example").click().run()
    assert app.session_state["visitor"].jobs
    while not app.dataframe:
        drawn(app.run())
        assert not app.error
    assert len(drawn(app).dataframe[0].value) == 7


def test_a_bad_paste_is_quoted_as_plain_text():
    app = opened("predict")
    app.text_area[0].set_value("![x](http://127.0.0.1:1/a.png)").run()
    assert app.error[0].value == "That did not work."
    assert "![x]" in app.text[0].value
    app.text_area[0].set_value(REFERENCE.read_text()).run()
    assert not app.error


@pytest.mark.parametrize("family", FAMILIES)
def test_tune_takes_its_settings_from_the_url(family):
    app = opened("tune", data="PDB186", kernel=family, **{"lambda": "0.25"})
    assert "PDB186" in app.caption[0].value
    assert "λ = 0.25" in app.caption[0].value
    assert bool(app.warning) == (family == "sigmoid")


@pytest.mark.parametrize("name", list(bundled_dataset("PDB1075").values))
def test_features(name):
    app = opened("features")
    app.pills[0].set_value(name).run()
    assert drawn(app).get("plotly_chart")


@pytest.mark.parametrize(
    "query",
    [
        {"lesson": "Similarity", "a": "", "b": "<b>"},
        {"lesson": "Kernel trick", "basis": "Gaussian bumps"},
        {"lesson": "Kernel trick", "degree": "5"},
        *(
            {"lesson": "Families", "family": family, "gamma": "5", "cost": "5", "then": "square it"}
            for family in FAMILIES
        ),
        {"lesson": "Geometry"},
        {"lesson": "Geometry", "space": "Real proteins"},
        {"lesson": "Alignment"},
        {"lesson": "Judging"},
        {"lesson": "Judging", "topic": "Leakage"},
    ],
    ids=lambda query: "-".join(query.values()),
)
def test_lessons(query):
    app = opened("learn", **query)
    assert app.session_state["lesson"] == query["lesson"]
    assert app.get("plotly_chart")


def test_every_benchmark_section():
    app = opened("benchmark")
    for title in app.radio[0].options:
        assert drawn(app.radio[0].set_value(title).run()).subheader[0].value == title


def test_what_the_lessons_claim():
    x, _ = teaching.on_a_line()
    for lifted, kernel in (
        (teaching.power_basis(x, 3), VectorKernel("polynomial", 1, 3, 1)),
        (teaching.gaussian_basis(x, 4), VectorKernel("rbf", 4)),
    ):
        assert lifted @ lifted.T == pytest.approx(kernel(x[:, None], x[:, None]), abs=1e-7)

    from dbp.core.mkl import kernel_weights

    learner = teaching.kernels_with_noise().learner
    off, back = (kernel_weights(learner.alignment(learner.everything), lam)[-1] for lam in (0, 1))
    assert off < 0.01 < 0.05 < back

    leaky, honest = teaching.accuracy_on_noise(20_000)
    assert leaky > 0.85
    assert honest < 0.62
