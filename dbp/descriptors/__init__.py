"""The table of descriptors. A new row here appears in the app, the command line and the API."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

from dbp.descriptors import ge, mcd, nmbac, psepssm, pssm_ab, pssm_dwt
from dbp.errors import DbpError
from dbp.esm.catalogue import LARGE, SMALL, Checkpoint, Pooling


@dataclass(frozen=True)
class Descriptor:
    """A way to turn a protein into numbers. It gives one kernel, or one for each of its poolings."""

    name: str
    title: str
    about: str
    log2_gamma: int  # for the RBF kernel
    size: int = 0
    compute: Callable[..., np.ndarray] | None = None  # from sequences or profiles, and any lag, to a row for each
    needs_profile: bool = False
    lag: int | None = None
    lag_columns: Callable[[int], np.ndarray] | None = None
    checkpoint: Checkpoint | None = None
    poolings: tuple[Pooling, ...] = ()

    def views(self) -> dict[str, tuple[str, slice]]:
        """From each of its kernels' names to a title in plain words and the columns that it reads."""
        if not self.checkpoint:
            return {self.name: (self.title, slice(None))}
        width = self.checkpoint.width
        return {
            f"{self.name}:{pooling.name}": (pooling.title, slice(index * width, (index + 1) * width))
            for index, pooling in enumerate(self.poolings)
        }

    def width(self, lag: int | None = None) -> int:
        return len(self.lag_columns(lag)) if self.lag_columns and lag else self.size


def _each(for_one: Callable[..., np.ndarray]) -> Callable[..., np.ndarray]:
    return lambda subjects, *lag: np.array([for_one(subject, *lag) for subject in subjects])


def _language_model(checkpoint: Checkpoint, parameters: str) -> list[Descriptor]:
    def row(name: str, title: str, about: str, poolings: tuple[Pooling, ...]) -> Descriptor:
        fields: dict[str, Any] = {"checkpoint": checkpoint, "poolings": poolings}
        return Descriptor(name, title, about, -1, checkpoint.width * len(poolings), **fields)

    return [
        row(
            checkpoint.name,
            f"Language model ({parameters})",
            f"ESM-2 ({parameters} parameters) learned from millions of unlabelled proteins to describe each residue "
            "in its context. Those descriptions, at several depths, are pooled over the whole protein.",
            checkpoint.plain,
        ),
        row(
            f"{checkpoint.name}-sites",
            f"Likely binding residues ({parameters})",
            "ESM-2's descriptions, averaged with most weight on the residues that look like DNA contacts. "
            "A small binding domain in a long protein is thus not averaged away.",
            checkpoint.site_weighted,
        ),
    ]


_ROWS = [
    Descriptor(
        "ge",
        "Residue-class pattern",
        "Rewrites the sequence as 0s and 1s in ten ways, by chemical class. It measures how common each symbol "
        "is, and how often they alternate, over the first fifth of the protein, the first two fifths and so on.",
        log2_gamma=0,
        size=150,
        compute=ge.ge,
    ),
    Descriptor(
        "mcd",
        "Composition by region",
        "Sorts residues into seven groups and cuts the protein into 14 overlapping regions. In each it measures "
        "every group's share, which groups are neighbours, and where each group's members lie.",
        log2_gamma=-5,
        size=882,
        compute=mcd.mcd,
    ),
    Descriptor(
        "nmbac",
        "Physical periodicity",
        "Measures whether residues a given distance apart are alike in six physical properties. A helix with "
        "one buried face, for example, shows as hydrophobicity peaks at lags 3, 4 and 7.",
        log2_gamma=-2,
        size=200,
        compute=_each(nmbac.nmbac),
        lag=30,
        lag_columns=nmbac.columns,
    ),
    Descriptor(
        "pssm-ab",
        "Profile averages",
        "The profile scores how well evolution tolerates each amino acid at each position. This descriptor "
        "averages those scores over the whole protein and over its halves, thirds and quarters.",
        log2_gamma=-2,
        size=200,
        compute=_each(pssm_ab.pssm_ab),
        needs_profile=True,
    ),
    Descriptor(
        "pssm-dwt",
        "Profile wavelets",
        "Treats each profile column as a signal along the chain and splits it into a smooth trend and fine "
        "detail, four times over. It keeps the shape, range and spread of each level.",
        log2_gamma=-5,
        size=1040,
        compute=_each(pssm_dwt.pssm_dwt),
        needs_profile=True,
    ),
    Descriptor(
        "psepssm",
        "Profile order",
        "Measures how much the preference for each amino acid changes between positions a given distance "
        "apart. It adds each amino acid's mean preference, so it holds both composition and local order.",
        log2_gamma=-3,
        size=220,
        compute=_each(psepssm.psepssm),
        needs_profile=True,
        lag=10,
        lag_columns=psepssm.columns,
    ),
    *_language_model(SMALL, "35M"),
    *_language_model(LARGE, "150M"),
]
DESCRIPTORS = {row.name: row for row in _ROWS}
PAPER = tuple(row.name for row in _ROWS if row.compute)
SEQUENCE_ONLY = tuple(name for name in PAPER if not DESCRIPTORS[name].needs_profile)


def known(names: str | Iterable[str]) -> tuple[str, ...]:
    """The names, from a list or a comma-separated string, checked and in the table's order."""
    given = names.split(",") if isinstance(names, str) else names
    wanted = {name.strip().lower().replace("_", "-") for name in given} - {""}
    if unknown := sorted(wanted - set(DESCRIPTORS)):
        raise DbpError(f"There is no descriptor named {unknown[0]!r}. Choose from {', '.join(DESCRIPTORS)}.")
    if not wanted:
        raise DbpError(f"Name at least one descriptor: {', '.join(DESCRIPTORS)}.")
    return tuple(name for name in DESCRIPTORS if name in wanted)
