"""Everything that a visitor's session holds. Nothing of a visitor's is kept anywhere that another can reach."""

import time
from collections.abc import Callable
from dataclasses import dataclass, field
from functools import cache
from typing import TYPE_CHECKING, Any, TypeVar

import streamlit as st

from dbp.jobs import KEPT_SECONDS, JobQueue

if TYPE_CHECKING:
    from dbp.io.unpack import Upload
    from dbp.model import Model

Value = TypeVar("Value")

# Keys of the widgets that more than one module reads or sets.
MODEL, PASTED = "model", "pasted"
FASTA, PSSM = "fasta", "pssm"


@dataclass
class Visitor:
    files: dict[str, list["Upload"]] = field(
        default_factory=dict
    )  # by uploader, since uploaders empty on a page switch
    uploader_round: int = 0  # raised to empty the uploaders on screen
    jobs: dict[str, str] = field(default_factory=dict)  # the latest job's id, by kind
    linked_jobs: set[str] = field(default_factory=set)  # ids that came from the URL
    models: dict[str, "Model"] = field(default_factory=dict)  # from Tune and Train
    handed_over: str = ""  # the one of them that Predict should now select
    wants_prediction: bool = False  # Predict should start without a click
    audited: Any = None  # the files and descriptors that the last audit was for
    pinned: list[dict[str, Any]] = field(default_factory=list)
    remembered: dict[str, tuple[Any, Any]] = field(default_factory=dict)
    last_seen: float = field(default_factory=time.monotonic)


def visitor() -> Visitor:
    known = st.session_state.get("visitor")
    if known is None or time.monotonic() - known.last_seen > KEPT_SECONDS:
        known = st.session_state["visitor"] = Visitor(uploader_round=known.uploader_round + 1 if known else 0)
    known.last_seen = time.monotonic()
    return known


def remember(name: str, inputs: Any, compute: Callable[[], Value]) -> Value:
    """The latest value under this name, computed again when `inputs` differ."""
    kept = visitor().remembered
    if name not in kept or kept[name][0] != inputs:
        kept[name] = inputs, compute()
    return kept[name][1]


@cache
def job_queue() -> JobQueue:
    return JobQueue()
