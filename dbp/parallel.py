"""Spreading work that releases the GIL over the cores."""

from collections.abc import Callable, Generator, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import AbstractContextManager, nullcontext
from contextvars import ContextVar
from functools import cache
from typing import TypeVar

from joblib import cpu_count
from threadpoolctl import ThreadpoolController

Item = TypeVar("Item")
Result = TypeVar("Result")

_MOST_THREADS = 8  # each holds a window's activations, and memory is promised to stay flat

# Entered around each piece of work. The app sets it for a long job, to leave a core for its visitors.
turn: ContextVar[Callable[[], AbstractContextManager[object]]] = ContextVar("turn", default=nullcontext)


@cache
def cores() -> int:
    return min(cpu_count(), _MOST_THREADS)


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController()


def thread_map(
    work: Callable[[Item], Result], items: Iterable[Item], threads: int | None = None
) -> Generator[Result, None, None]:
    """Results in order. Work that has not started is dropped when the caller stops reading."""
    take_turn = turn.get()

    def in_turn(item: Item) -> Result:
        with take_turn():
            return work(item)

    with _blas().limit(limits=1, user_api="blas"), ThreadPoolExecutor(threads or cores()) as pool:
        yield from pool.map(in_turn, items)
