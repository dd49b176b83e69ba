"""Figures that judge a model: ROC and precision-recall curves, weights and confusion."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from dbp.descriptors import DESCRIPTORS
from dbp.evaluation import metrics
from dbp.plots.style import FAINT, INK, Trace, figure, line, series_style
from dbp.recipe import LAMBDA_GRID, Recipe

Curves = Mapping[str, tuple[np.ndarray, np.ndarray]]  # labels and scores by name; the first is drawn in bold

_UNIT = {"range": [-0.01, 1.01]}
_MOST_POINTS = 200
_KERNEL_NUMBERS = {view.name: number for number, view in enumerate(Recipe(tuple(DESCRIPTORS)).views())}


def _style(name: str, index: int) -> dict[str, Any]:
    """A kernel keeps its colour, whichever others are shown."""
    return series_style(_KERNEL_NUMBERS.get(name.partition(" ")[0], index))


def _curve(index: int, name: str, x: np.ndarray, y: np.ndarray) -> Trace:
    keep = np.linspace(0, len(x) - 1, min(len(x), _MOST_POINTS)).round().astype(int)
    style = _style(name, index - 1) | {"width": 1.5} if index else {"color": INK, "width": 3}
    return line(x[keep].astype(np.float32), y[keep].astype(np.float32), name, **style) | {"legendrank": index + 1}


def roc_from_points(curves: Mapping[str, tuple[np.ndarray, np.ndarray]], height: int, title: str) -> Figure:
    traces = [_curve(index, name, x, y) for index, (name, (x, y)) in enumerate(curves.items())]
    chance = line([0, 1], [0, 1], color=FAINT, dash="dot", width=1)
    axes = _UNIT | {"title": "False positive rate"}, _UNIT | {"title": "Sensitivity"}
    return figure([chance, *traces[::-1]], title, *axes, height)


def roc(curves: Curves, height: int = 420) -> Figure:
    points = {f"{name} ({metrics.auc(*pair):.3f})": metrics.roc_curve(*pair) for name, pair in curves.items()}
    return roc_from_points(points, height, "ROC curves (AUC)")


def precision_recall(curves: Curves, height: int = 420) -> Figure:
    traces = [
        _curve(index, f"{name} ({metrics.average_precision(*pair):.3f})", *metrics.precision_recall_curve(*pair))
        for index, (name, pair) in enumerate(curves.items())
    ]
    return figure(
        traces[::-1],
        "Precision and recall (average precision)",
        _UNIT | {"title": "Recall"},
        _UNIT | {"title": "Precision"},
        height,
    )


def bars(names: Sequence[str], values: np.ndarray, title: str, height: int = 280, top: float | None = None) -> Figure:
    trace: Trace = {
        "type": "bar",
        "x": [name.replace(":", "<br>") for name in names],
        "y": values,
        "text": [f"{value:.3f}" for value in values],
        "textposition": "outside",
    }
    trace |= {
        "marker": {"color": [_style(name, index)["color"] for index, name in enumerate(names)]},
        "cliponaxis": False,
    }
    return figure([trace], title, "", {"range": [0, top or max(0.4, 1.15 * values.max())]}, height)


def weights(recipe: Recipe, values: np.ndarray, height: int = 280) -> Figure:
    return bars([view.name for view in recipe.views()], values, "Kernel weights", height)


def weight_path(recipe: Recipe, path: np.ndarray, height: int = 280) -> Figure:
    """It is the same at every λ and C, so that those sliders do not wait for it to be redrawn."""
    traces = [line(LAMBDA_GRID, path[:, i], view.name, **_style(view.name, i)) for i, view in enumerate(recipe.views())]
    y = {"title": "Weight", "rangemode": "tozero"}
    return figure(traces, "Weights over λ (whole set)", "λ", y, height, showlegend=False)


def lines(
    x: Any, series: Mapping[str, Any], title: str, x_title: str, y_title: str, height: int = 340, **layout: Any
) -> Figure:
    traces = [line(x, y, name, **series_style(i)) for i, (name, y) in enumerate(series.items())]
    return figure(traces, title, x_title, y_title, height, **layout)
