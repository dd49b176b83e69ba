"""The finished part of a long job, kept on disk so that the same command can carry on from it."""

import json
import os
import shutil
import tempfile
import zlib
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, Any

from filelock import FileLock, Timeout

from dbp.errors import DbpError
from dbp.io.atomic import is_stream


class Journal:
    """One checksummed JSON line for each finished batch. A line cut short by a crash is dropped."""

    def __init__(self, file: IO[bytes], job: str) -> None:
        self._file, self._seed = file, zlib.crc32(job.encode())
        self.finished = end = 0
        file.seek(0)
        for line in file:
            if line != self._signed(line[9:]):  # damaged
                break
            self.finished, end = self.finished + 1, end + len(line)
        file.truncate(end)

    def _signed(self, payload: bytes) -> bytes:
        return b"%08x %s" % (zlib.crc32(payload, self._seed + self.finished), payload)

    def append(self, entry: dict[str, Any]) -> None:
        self._file.write(self._signed(json.dumps(entry).encode() + b"\n"))
        self._file.flush()
        os.fsync(self._file.fileno())
        self.finished += 1

    def entries(self) -> Iterator[dict[str, Any]]:
        self._file.seek(0)
        return (json.loads(line[9:]) for line in self._file)


@contextmanager
def journal_for(output: Path, job: str) -> Iterator[Journal]:
    """A journal in a hidden folder beside `output`. It is removed once the block succeeds, or if it holds nothing."""
    folder = Path(tempfile.mkdtemp()) if is_stream(output) else output.with_name(f".{output.name[:100]}.partial")
    batches = folder / f"{job[:16]}.batches"  # a run with other options leaves this one's work alone
    folder.mkdir(exist_ok=True, mode=0o700)
    try:
        with FileLock(folder / "lock", timeout=0), open(batches, "a+b") as file:
            journal, succeeded = Journal(file, job), False
            try:
                yield journal
                succeeded = True
            finally:
                with suppress(OSError):  # on a full disk
                    file.close()
                if not journal.finished:
                    batches.unlink()
                if succeeded or is_stream(output) or not any(folder.glob("*.batches")):
                    shutil.rmtree(folder, ignore_errors=True)
    except Timeout as error:
        raise DbpError(f"Another dbp run is writing {output}. Wait for it, or choose another name.") from error
