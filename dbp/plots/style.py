"""One look for every figure. The colours are Okabe and Ito's, which colour-blind readers can tell apart."""

from html import escape
from typing import Any

from plotly.graph_objects import Figure

Trace = dict[str, Any]

POSITIVE, NEGATIVE, INK, FAINT = "#D55E00", "#0072B2", "#1b2733", "#9aa5b1"
SERIES = ("#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#6b6b6b")
DIVERGING = [[0, NEGATIVE], [0.5, "#ffffff"], [1, POSITIVE]]
_DASHES = ("solid", "dash", "dot")
_AXIS = {"gridcolor": "#e9edf1", "zerolinecolor": "#c9d1d9", "automargin": True}


def figure(traces: list[Trace], title: str = "", x: Any = "", y: Any = "", height: int = 340, **layout: Any) -> Figure:
    """`x` and `y` are axis titles, or dictionaries of axis settings. Slow validation is left to the tests."""
    common = {
        "template": {},
        "title": {"text": title, "x": 0, "xref": "paper", "font": {"size": 15}},
        "font": {"family": "Source Sans, system-ui, sans-serif", "size": 13, "color": INK},
        "xaxis": axis(x),
        "yaxis": axis(y),
        "height": height,
        "margin": {"l": 10, "r": 10, "t": 40 if title else 10, "b": 10},
        "legend": {"orientation": "h", "yref": "container", "y": 0, "yanchor": "bottom"},
        "hovermode": "closest",
        "paper_bgcolor": "white",
        "plot_bgcolor": "white",
    }
    return Figure({"data": traces, "layout": common | layout}, _validate=False)


def with_fixed_margins(plot: Figure, bottom: int) -> Figure:
    """Plotly draws a figure again for each margin that it has to fit, which a slider cannot wait for."""
    spec = plot.to_dict()
    spec["layout"]["margin"] = {"l": 55, "r": 10, "t": 35, "b": bottom, "autoexpand": False}
    spec["layout"]["xaxis"]["automargin"] = spec["layout"]["yaxis"]["automargin"] = False
    return Figure(spec, _validate=False)


def axis(settings: str | dict[str, Any]) -> dict[str, Any]:
    given = {"title": settings} if isinstance(settings, str) else settings
    return _AXIS | given | {"title": {"text": given.get("title", ""), "standoff": 6}}


def series_style(index: int) -> dict[str, Any]:
    return {"color": SERIES[index % len(SERIES)], "dash": _DASHES[index // len(SERIES) % len(_DASHES)], "width": 2}


def line(x: Any, y: Any, name: str = "", **style: Any) -> Trace:
    return {"type": "scatter", "mode": "lines", "x": x, "y": y, "name": name, "showlegend": bool(name), "line": style}


def points(x: Any, y: Any, name: str = "", **marker: Any) -> Trace:
    return {
        "type": "scatter",
        "mode": "markers",
        "x": x,
        "y": y,
        "name": name,
        "showlegend": bool(name),
        "marker": marker,
    }


def class_points(places: Any, labels: Any, names: tuple[str, str], **marker: Any) -> list[Trace]:
    """Negatives and positives differ in shape as well as in colour."""
    looks = zip(names, (NEGATIVE, POSITIVE), ("circle", "diamond"), strict=True)
    return [
        points(places[labels == label, 0], places[labels == label, 1], name, color=colour, symbol=symbol, **marker)
        for label, (name, colour, symbol) in enumerate(looks)
    ]


def heat(z: Any, x: Any = None, y: Any = None, signed: bool = False, **settings: Any) -> Trace:
    colours = {"colorscale": DIVERGING, "zmid": 0} if signed else {"colorscale": "Cividis"}
    axes = {name: values for name, values in (("x", x), ("y", y)) if values is not None}
    return {"type": "heatmap", "z": z, "colorbar": {"thickness": 10}} | axes | colours | settings


def upright(x: float) -> dict[str, Any]:
    """A dotted line across the plot, for `shapes`."""
    return {
        "type": "line",
        "x0": x,
        "x1": x,
        "y0": 0,
        "y1": 1,
        "yref": "paper",
        "line": {"color": INK, "dash": "dot", "width": 1.5},
    }


def literal(text: str) -> str:
    """Plotly renders some HTML, so users' text is escaped."""
    return escape(text[:80], quote=False)
