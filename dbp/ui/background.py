"""Starting, showing and cancelling a visitor's jobs."""

from collections.abc import Callable
from typing import Any, TypeVar

import streamlit as st

from dbp.jobs import Job
from dbp.progress import Progress
from dbp.ui.frame import refusal
from dbp.ui.state import job_queue, visitor

Value = TypeVar("Value")


def start(kind: str, work: Callable[[Progress], Any], quick: bool, size: int = 0) -> Job:
    """A visitor has one job of each kind, so no one can fill the queue: a new one replaces the old."""
    job = job_queue().submit(Job(kind, quick, size), work)
    discard(kind)
    visitor().jobs[kind] = job.id
    return job


def current(kind: str) -> Job | None:
    job = job_queue().get(visitor().jobs.get(kind))
    return job if job and job.kind == kind else None


def discard(kind: str) -> None:
    """A job that came with a link may be someone else's, and is only let go of."""
    if (job := current(kind)) and job.id not in visitor().linked_jobs:
        job_queue().discard(job)
    visitor().jobs.pop(kind, None)
    st.query_params.pop(f"{kind}-job", None)


def result(kind: str) -> Any:
    job = current(kind)
    return job.result if job else None


def adopt(kind: str) -> None:
    """Take up the job that the URL names, as after a reload."""
    if kind not in visitor().jobs and f"{kind}-job" in st.query_params:
        visitor().jobs[kind] = st.query_params[f"{kind}-job"]
        visitor().linked_jobs.add(visitor().jobs[kind])


def follow(kind: str, in_url: bool = True) -> Any:
    """Show the job of this kind until it ends, then return its result. With its id in the URL it survives a reload."""
    adopt(kind)
    job = current(kind)
    if job is None:
        if kind in visitor().jobs:
            st.info("Those results have expired, or the app was restarted. Run the job again.")
            discard(kind)
        return None
    if in_url and st.query_params.get(f"{kind}-job") != job.id:
        st.query_params[f"{kind}-job"] = job.id
    if not job.finished.wait(0.5 if job.quick else 0):
        _watch(kind)
    elif job.error:
        refusal(job.error)
    else:
        return job.result
    return None


def _status(job: Job) -> str:
    if ahead := job_queue().ahead_of(job):
        return f"Waiting: number {ahead} in the queue"
    left = job.seconds_left
    return f"{job.stage}: {job.fraction:.0%}" + (
        "" if left is None else f", about {left / 60:.0f} min left" if left > 90 else f", about {left:.0f} s left"
    )


@st.fragment(run_every=0.7)
def _watch(kind: str) -> None:
    job = current(kind)
    if job is None or job.finished.is_set():
        st.rerun()
    st.progress(job.fraction, _status(job))
    if st.button("Cancel", key=f"cancel-{kind}"):
        job_queue().discard(job)
        discard(kind)
        st.rerun()


def wait_for(work: Callable[[Progress], Value], quick: bool = True) -> Value:
    """Run a step that the page cannot be drawn without. It takes its turn in the queue, and stops if the page does."""
    job, bar = start("step", work, quick), st.empty()
    try:
        while not job.finished.wait(0.3):
            bar.progress(job.fraction, _status(job))
    finally:
        job_queue().discard(job)
    bar.empty()
    if job.error:
        raise job.error
    return job.result
