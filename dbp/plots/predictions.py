"""Figures for predictions: the scores, the map, the residue track and the kernels' shares."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from dbp.model import Model
from dbp.plots.style import INK, NEGATIVE, POSITIVE, class_points, figure, line, literal, points, upright
from dbp.prediction.sites import Region

MAP_POINTS = 5_000
_BACKGROUND_POINTS = 2_500
_TRACK_POINTS = 4_000


def class_names(model: Model) -> tuple[str, str]:
    return ("does not bind DNA", "binds DNA") if model.predicts_dna_binding else ("negative", "positive")


def score_histogram(probabilities: np.ndarray, threshold: float, names: tuple[str, str]) -> Figure:
    edges, called = np.linspace(0, 1, 21), probabilities >= threshold
    traces = [
        {"type": "bar", "x": edges[:-1] + 0.025, "y": np.histogram(probabilities[chosen], edges)[0], "width": 0.046}
        | {"name": f"Called: {name}", "marker": {"color": colour}}
        for chosen, name, colour in zip((~called, called), names, (NEGATIVE, POSITIVE), strict=True)
    ]
    x = {"title": "Probability", "range": [0, 1]}
    y = {"title": "Proteins"} | ({"dtick": 1} if len(probabilities) < 12 else {})
    return figure(traces, "", x, y, 300, barmode="stack", shapes=[upright(threshold)])


def protein_map(model: Model, head: str, places: np.ndarray, ids: Sequence[str], rows: Sequence[int]) -> Figure:
    """The last trace holds the user's proteins, each with its row as custom data."""
    shown = np.random.default_rng(0).permutation(len(model.labels))[:_BACKGROUND_POINTS]
    negative, positive = (f"Training: {name}" for name in class_names(model))
    training = class_points(
        model.heads[head].places[shown].astype(np.float32),
        model.labels[shown],
        (negative, positive),
        size=4,
        opacity=0.3,
    )
    yours = points(
        places[:, 0],
        places[:, 1],
        "Yours",
        color=INK,
        size=9 if len(ids) < 300 else 4,
        line={"color": "white", "width": 0.7},
    )
    yours |= {"text": list(map(literal, ids)), "hoverinfo": "text", "customdata": [[row] for row in rows]}
    hidden = {"showticklabels": False, "zeroline": False, "showgrid": False}
    traces = [*(trace | {"hoverinfo": "skip"} for trace in training), yours]
    return figure(traces, "", hidden, hidden, dragmode="select")


def site_track(tracks: dict[str, tuple[np.ndarray, np.ndarray]], regions: Sequence[Region] = ()) -> Figure:
    """Positions and probabilities by name. A long track keeps the highest point of each stretch."""
    traces = []
    for index, (name, (positions, values)) in enumerate(tracks.items()):
        if (stretch := -(-len(values) // _TRACK_POINTS)) > 1:
            padded = np.pad(values, (0, -len(values) % stretch), constant_values=-1).reshape(-1, stretch)
            keep = padded.argmax(axis=1) + stretch * np.arange(len(padded))
            positions, values = positions[keep], values[keep]
        gaps = np.flatnonzero(np.diff(positions) > 2 * stretch - 1) + 1  # a deletion breaks the line
        x, y = (np.insert(series.astype(float), gaps, np.nan) for series in (positions, values))
        traces.append(line(x, y, name if len(tracks) > 1 else "", color=(POSITIVE, NEGATIVE)[index], width=1.5))
    band = {
        "type": "rect",
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "fillcolor": POSITIVE,
        "opacity": 0.12,
        "line": {"width": 0},
    }
    shapes = [band | {"x0": region.start - 0.5, "x1": region.end + 0.5} for region in regions[:200]]
    return figure(traces, "", "Residue", {"title": "Chance of touching DNA", "range": [0, 1]}, 240, shapes=shapes)


def kernel_shares(explanation: dict[str, Any]) -> Figure:
    names = [
        *(kernel["title"] for kernel in explanation["kernels"]),
        "Intercept (the same for every protein)",
        "Decision value",
    ]
    values = [
        *(kernel["share"] for kernel in explanation["kernels"]),
        explanation["intercept"],
        explanation["decision"],
    ]
    colours = [*(POSITIVE if value > 0 else NEGATIVE for value in values[:-1]), INK]
    trace: dict[str, Any] = {
        "type": "bar",
        "orientation": "h",
        "y": names,
        "x": values,
        "marker": {"color": colours},
        "hoverinfo": "skip",
    }
    trace |= {"text": [f"{value:+.2f}" for value in values], "textposition": "outside", "cliponaxis": False}
    reach = 1.35 * max(map(abs, values))
    return figure(
        [trace],
        "",
        {"title": "← against · for →", "range": [-reach, reach]},
        {"autorange": "reversed"},
        70 + 28 * len(names),
    )
