"""Background jobs for the app: a queue that is fair between visitors, and results that expire."""

import logging
import os
import secrets
import sys
import threading
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from typing import Any

from dbp.errors import DbpError, LimitError
from dbp.parallel import cores, turn
from dbp.progress import Progress

KEPT_SECONDS = 2 * 3600  # since a result was last looked at
KEPT_BYTES = 1_000_000_000
MOST_WAITING = 100
_BUSY_SECONDS = 3.0


class _Cancelled(BaseException):
    """Not an Exception, so that no handler inside the work can take it for a fault."""


@dataclass(eq=False)
class Job:
    kind: str
    quick: bool
    size: int  # roughly the bytes that it holds
    id: str = field(default_factory=lambda: secrets.token_urlsafe(16))
    work: Callable[[Progress], Any] | None = None  # dropped with the job, since it holds the visitor's data
    cancelled: bool = False
    finished: threading.Event = field(default_factory=threading.Event)
    result: Any = None
    error: DbpError | None = None
    stage: str = "Starting"
    fraction: float = 0.0
    stage_began: float = field(default_factory=time.monotonic)
    last_seen: float = field(default_factory=time.monotonic)

    def report(self, stage: str, done: int, total: int) -> None:
        if self.cancelled:
            raise _Cancelled
        if stage != self.stage:
            self.stage, self.stage_began = stage, time.monotonic()
        self.fraction = min(done / max(total, 1), 1.0)

    @property
    def seconds_left(self) -> float | None:
        spent = time.monotonic() - self.stage_began
        return spent * (1 - self.fraction) / self.fraction if self.fraction and spent > 2 else None


def yield_to_pages() -> None:
    """On Linux a thread has its own priority, and passes it on to the threads that it starts."""
    if sys.platform == "linux":
        os.setpriority(os.PRIO_PROCESS, threading.get_native_id(), 19)


class JobQueue:
    """Two first-come lanes, so that a few proteins never wait for a proteome."""

    def __init__(self) -> None:
        self._lanes = {True: ThreadPoolExecutor(1), False: ThreadPoolExecutor(1, initializer=self._give_way)}
        self._jobs: dict[str, Job] = {}
        self._lock = threading.RLock()
        self._spare_cores = threading.Semaphore(max(cores() - 1, 1))
        self.page_last_drawn = -_BUSY_SECONDS
        self._sweep_regularly()

    def _give_way(self) -> None:
        """Long jobs run at a low priority, and leave a core free while visitors are using the pages."""

        def take_turn() -> AbstractContextManager[object]:
            return self._spare_cores if time.monotonic() - self.page_last_drawn < _BUSY_SECONDS else nullcontext()

        yield_to_pages()
        turn.set(take_turn)

    def submit(self, job: Job, work: Callable[[Progress], Any]) -> Job:
        if job.size > KEPT_BYTES:
            raise LimitError(
                "This job is over the limit of 1 GB of results for the app. Split it, or use the command line."
            )
        with self._lock:
            unfinished = [other for other in self._jobs.values() if not other.finished.is_set()]
            if len(unfinished) >= MOST_WAITING or (unfinished and sum(j.size for j in [job, *unfinished]) > KEPT_BYTES):
                raise LimitError("The server's queue is full. Try again in a few minutes.")
            self._jobs[job.id], job.work = job, work
            self.sweep()
            self._lanes[job.quick].submit(self._run, job)
        return job

    def _run(self, job: Job) -> None:
        work, job.work = job.work, None
        try:
            if work is None:
                raise _Cancelled
            job.result = work(job.report)
        except _Cancelled:
            job.error = DbpError("The job was cancelled.")
        except DbpError as error:
            job.error = error
        except Exception as error:
            logging.getLogger(__name__).exception("A job failed")
            job.error = DbpError(f"The job failed ({type(error).__name__}). The server's log has the details.")
        finally:
            job.last_seen = time.monotonic()
            job.finished.set()

    def get(self, id: str | None) -> Job | None:
        if job := self._jobs.get(id or ""):
            job.last_seen = time.monotonic()
        return job

    def discard(self, job: Job) -> None:
        """Cancel it if it is unfinished, and forget it."""
        with self._lock:
            job.cancelled, job.work = True, None
            self._jobs.pop(job.id, None)

    def ahead_of(self, job: Job) -> int:
        with self._lock:
            lane = [other for other in self._jobs.values() if other.quick == job.quick and not other.finished.is_set()]
        return lane.index(job) if job in lane else 0

    def sweep(self) -> None:
        """Forget results that have expired, and those unseen for longest while too much is held."""
        with self._lock:
            held = sum(job.size for job in self._jobs.values())
            for job in sorted(self._jobs.values(), key=lambda job: job.last_seen):
                if job.finished.is_set() and (held > KEPT_BYTES or time.monotonic() - job.last_seen > KEPT_SECONDS):
                    held -= job.size
                    self.discard(job)

    def _sweep_regularly(self) -> None:
        self.sweep()
        timer = threading.Timer(60, self._sweep_regularly)
        timer.daemon = True
        timer.start()

    def close(self) -> None:
        for job in list(self._jobs.values()):
            self.discard(job)
