"""Each descriptor in its natural shape, beside the range of a labelled set."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from plotly.graph_objects import Figure

from dbp.core.kernel_pca import principal_axes
from dbp.dataset import Dataset
from dbp.descriptors import DESCRIPTORS, ge, mcd, nmbac, pssm_ab, pssm_dwt
from dbp.plots.style import INK, NEGATIVE, POSITIVE, Trace, axis, class_points, figure, heat, line, points
from dbp.protein import AMINO_ACIDS, PROFILE_COLUMNS, Protein
from dbp.recipe import Recipe

_MOST_COLUMNS = 3_000
_BLOCK_NAMES = ["whole" if parts == 1 else f"{index + 1} of {parts}" for parts, index in pssm_ab.BLOCKS]
_REGION_NAMES = [f"{20 * first}-{20 * stop}%" for first, stop in mcd.REGIONS]


@dataclass(frozen=True)
class Subject:
    """A protein's values of one descriptor, and the set to compare them with."""

    protein: Protein
    descriptor: str
    values: np.ndarray
    reference: Dataset
    class_names: tuple[str, str]

    def columns(self, *shape: int, start: int = 0) -> np.ndarray:
        return start + np.arange(np.prod(shape)).reshape(shape)

    def banded(self, x: Sequence[Any], columns: np.ndarray) -> list[Trace]:
        table, x = self.reference.table(self.descriptor)[:, columns], list(x)
        traces = []
        for label, (name, colour) in enumerate(zip(self.class_names, (NEGATIVE, POSITIVE), strict=True)):
            low, high = np.quantile(table[self.reference.labels == label], [0.1, 0.9], axis=0)
            band = line(x + x[::-1], np.append(low, high[::-1]), f"{name} (middle 80%)", color=colour, width=0.7)
            red, green, blue = bytes.fromhex(colour[1:])
            traces.append(
                band | {"fill": "toself", "fillcolor": f"rgba({red},{green},{blue},0.16)", "hoverinfo": "skip"}
            )
        return [
            *traces,
            line(x, self.values[columns], "This protein", color=INK, width=2)
            | {"mode": "lines+markers", "marker": {"size": 4}},
        ]


def _panels(panels: dict[str, list[Trace]], across: int, title: str, x_title: str, row_height: int = 190) -> Figure:
    rows = -(-len(panels) // across)
    traces, layout, captions = [], dict[str, Any](), []
    for index, (name, content) in enumerate(panels.items()):
        n = str(index + 1) if index else ""
        traces += [
            trace | {"xaxis": f"x{n}", "yaxis": f"y{n}"} | ({"showlegend": False} if index else {}) for trace in content
        ]
        layout |= {f"xaxis{n}": axis(x_title if index >= len(panels) - across else ""), f"yaxis{n}": axis("")}
        place = {"xref": f"x{n} domain", "yref": f"y{n} domain", "x": 0.5, "y": 1, "yanchor": "bottom"}
        captions.append({"text": name, "showarrow": False} | place)
    grid = {"rows": rows, "columns": across, "pattern": "independent", "ygap": 0.35}
    margin = {"l": 10, "r": 10, "t": 70, "b": 10}
    return figure(
        traces, title, height=130 + rows * row_height, grid=grid, annotations=captions, margin=margin, **layout
    )


def _profile(subject: Subject) -> Figure:
    assert subject.protein.profile is not None
    step = -(-len(subject.protein.profile) // _MOST_COLUMNS)
    scores = subject.protein.profile[::step]
    trace = heat(scores.T, 1 + step * np.arange(len(scores)), list(PROFILE_COLUMNS), signed=True)
    return figure(
        [trace],
        "The profile: orange is favoured at that position, blue avoided",
        "Residue",
        {"autorange": "reversed", "dtick": 1},
        400,
    )


def _ge(subject: Subject, measure: int) -> list[Figure]:
    columns = subject.columns(10, 5, 3)[:, :, measure]
    names = ["1 = " + " ".join(ge.CLASSES[index] for index in split) for split in ge.SPLITS]
    panels = {name: subject.banded(range(20, 101, 20), row) for name, row in zip(names, columns, strict=True)}
    return [
        _panels(
            panels,
            5,
            f"{ge.MEASURES[measure].capitalize()}, for each way of splitting the alphabet",
            "First % of the chain",
        )
    ]


def _mcd(subject: Subject, group: int) -> list[Figure]:
    columns, length = subject.columns(14, 63), len(subject.protein.sequence)
    first, stop = np.array(mcd.REGIONS).T * length / 5
    shares = subject.values[columns[:, group]]
    spans = {
        "type": "bar",
        "orientation": "h",
        "y": _REGION_NAMES,
        "base": first,
        "x": stop - first,
        "hoverinfo": "skip",
    }
    spans |= {"marker": {"color": shares, "colorscale": "Cividis"}, "text": [f"{share:.0%}" for share in shares]}
    others = [other for other in range(7) if other != group]
    widest = columns[mcd.REGIONS.index((0, 4))]
    panels = {
        "Share in each region": subject.banded(_REGION_NAMES, columns[:, group]),
        "Neighbours, in the first 80%": subject.banded(
            [mcd.GROUPS[g] for g in others], widest[7 + mcd.PAIR_OF[group, others]]
        ),
        "Where they lie, in the first 80%": subject.banded(
            ["first", "1/4", "1/2", "3/4", "last"], widest[28 + 5 * group :][:5]
        ),
    }
    title = f"The 14 regions along the sequence, and their share of {mcd.GROUPS[group]}"
    return [figure([spans], title, "Residue", {"dtick": 1}, 380), _panels(panels, 3, "Beside the two classes", "", 240)]


def _nmbac(subject: Subject, _: int) -> list[Figure]:
    panels = {
        name: subject.banded(range(1, 31), row)
        for name, row in zip(nmbac.PROPERTIES, subject.columns(6, 30), strict=True)
    }
    shares = subject.banded(AMINO_ACIDS, subject.columns(20, start=180))
    return [
        _panels(panels, 3, "Autocorrelation against lag", "Lag (residues)"),
        figure(shares, "Share of each amino acid"),
    ]


def _pssm_ab(subject: Subject, block: int) -> list[Figure]:
    means = subject.banded(PROFILE_COLUMNS, subject.columns(10, 20)[block])
    return [figure(means, f"Mean score of each amino acid (block: {_BLOCK_NAMES[block]})"), _profile(subject)]


def _pssm_dwt(subject: Subject, column: int) -> list[Figure]:
    assert subject.protein.profile is not None
    levels = [bands[:, column] for bands in pssm_dwt.levels(subject.protein.profile)]
    signals = {
        f"Level {number}": [
            line(np.linspace(1, len(subject.protein.sequence), len(band)), band, name, color=colour, width=1.3)
            for band, name, colour in zip(bands, ("Smooth trend", "Fine detail"), (INK, POSITIVE), strict=True)
        ]
        for number, bands in enumerate(levels, 1)
    }
    names = [f"cos {k}" for k in range(5)] + [
        f"{band} {what}" for band in ("trend", "detail") for what in ("min", "max", "mean", "sd")
    ]
    summaries = {
        f"Level {n}": subject.banded(names, row) for n, row in enumerate(subject.columns(20, 4, 13)[column], 1)
    }
    title = f"The profile's column {PROFILE_COLUMNS[column]}, split four times"
    return [
        _panels(signals, 4, title, "Residue"),
        _panels(summaries, 4, "What is kept of each level", "", 260),
        _profile(subject),
    ]


def _psepssm(subject: Subject, column: int) -> list[Figure]:
    panels = {
        f"Change in the preference for {PROFILE_COLUMNS[column]}, against lag": subject.banded(
            range(1, 11), subject.columns(10, 20)[:, column]
        ),
        "Mean preference for each amino acid": subject.banded(PROFILE_COLUMNS, subject.columns(20, start=200)),
    }
    return [_panels(panels, 2, "Order and composition of the standardised profile", "", 240), _profile(subject)]


def _language_model(subject: Subject, _: int) -> list[Figure]:
    recipe, reference = Recipe((subject.descriptor,)), subject.reference
    rows, panels = reference.sample(600, reference.labels), {}
    for view in recipe.views():
        scaler, kernel = reference.scaler(view, recipe), recipe.kernel(view.descriptor)
        known = scaler(reference.view(view, recipe)[rows])
        matrix = kernel(np.vstack([known, scaler(subject.values[None, view.columns])]), known).astype(float)
        axes, origin = principal_axes(matrix[:-1])
        places = matrix @ axes - origin
        panels[view.title] = [
            *class_points(places[:-1], reference.labels[rows], subject.class_names, size=4, opacity=0.45),
            points(places[-1:, 0], places[-1:, 1], "This protein", color=INK, size=16, symbol="star"),
        ]
    return [
        _panels(panels, 3, "Each view has hundreds of values; these are its two main directions (kernel PCA)", "", 260)
    ]


@dataclass(frozen=True)
class Drawing:
    draw: Callable[[Subject, int], list[Figure]]
    choice: str = ""  # what the reader picks, if anything
    options: Sequence[str] = ()
    default: int = 0


def _any_values(subject: Subject, _: int) -> list[Figure]:
    return [
        figure(
            subject.banded(range(1, len(subject.values) + 1), subject.columns(len(subject.values))), x="Value number"
        )
    ]


_DRAWINGS = {
    "ge": Drawing(_ge, "Measure", ge.MEASURES, 1),
    "mcd": Drawing(_mcd, "Residue group", mcd.GROUPS, 5),
    "nmbac": Drawing(_nmbac),
    "pssm-ab": Drawing(_pssm_ab, "Block", _BLOCK_NAMES),
    "pssm-dwt": Drawing(_pssm_dwt, "Profile column", PROFILE_COLUMNS, 1),
    "psepssm": Drawing(_psepssm, "Profile column", PROFILE_COLUMNS, 1),
}


def drawing(descriptor: str) -> Drawing:
    return _DRAWINGS.get(descriptor, Drawing(_language_model if DESCRIPTORS[descriptor].checkpoint else _any_values))
