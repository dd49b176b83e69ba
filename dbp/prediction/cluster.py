"""Running batches on an existing Dask cluster."""

from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import CancelledError
from typing import Any, TypeVar

from dbp.errors import DbpError

Item = TypeVar("Item")

_BATCHES_PER_THREAD = 2
_SECONDS_TO_CONNECT = 15
_SECONDS_WITHOUT_WORKERS = 600  # a batch system may be slow to replace one


def on_cluster(address: str, work: Callable[[Item], Any], items: Iterator[Item]) -> Iterator[tuple[Item, Any]]:
    """Each item with its result, in order. Only a few are in flight, and Dask redoes those of a lost worker."""
    try:
        import distributed
        from dask import delayed
    except ImportError as error:
        raise DbpError(
            "--scheduler needs Dask. Install dbp with its `cluster` extra: pip install '.[cluster]'."
        ) from error

    def wait_for(future: Any) -> Any:
        while True:
            try:
                return future.result(timeout=10)
            except TimeoutError:
                client.wait_for_workers(1, timeout=_SECONDS_WITHOUT_WORKERS)

    try:
        client = distributed.Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise DbpError(
            f"No Dask scheduler answers at {address}. Check the address, such as tcp://127.0.0.1:8786."
        ) from error
    with client:
        try:
            # A task, not scattered data: the scheduler can then give the model to a new worker again.
            shared = client.compute(delayed(_Parcel(work), traverse=False))
            pending: deque[tuple[Item, Any]] = deque()
            for item in items:
                pending.append((item, client.submit(_Parcel.call, shared, _Parcel(item), pure=False)))
                while len(pending) > _BATCHES_PER_THREAD * max(sum(client.nthreads().values()), 1):
                    first, future = pending.popleft()
                    yield first, wait_for(future)
            for item, future in pending:
                yield item, wait_for(future)
        except (distributed.KilledWorker, CancelledError, TimeoutError, distributed.comm.CommClosedError) as error:
            raise DbpError(
                f"The cluster lost the job ({type(error).__name__}). Run the same command to resume."
            ) from error


class _Parcel:
    """Hides a value from Dask, which would otherwise take lists and dataclasses apart."""

    def __init__(self, content: Any) -> None:
        self.content = content

    def call(self, argument: "_Parcel") -> Any:
        return self.content(argument.content)
