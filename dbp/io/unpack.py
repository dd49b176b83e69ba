"""From a path, folder or upload to the plain files inside it: told by content, and never extracted to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from pathlib import Path, PurePosixPath
from typing import IO, Any

from dbp import limits
from dbp.errors import DbpError, LimitError


@dataclass(frozen=True)
class Upload:
    """A file held in memory."""

    name: str
    data: bytes


Source = str | Path | Upload

_COMPRESSORS: dict[bytes, Callable[..., Any]] = {b"\x1f\x8b": gzip.open, b"BZh": bz2.open, b"\xfd7zXZ": lzma.open}
# zipfile raises RuntimeError for a password or an unknown method, and ValueError for a bad offset.
_DAMAGE = (
    OSError,
    EOFError,
    zlib.error,
    lzma.LZMAError,
    zipfile.BadZipFile,
    tarfile.TarError,
    RuntimeError,
    ValueError,
)
_BUFFER = 1 << 16


def name_of(source: Source) -> str:
    return source.name if isinstance(source, Upload) else Path(source).name


def read_past(stream: IO[bytes], limit: int) -> bytes:
    """All of a stream, or a little more than `limit` bytes of it. `read(limit)` would reserve that much at once."""
    content = io.BytesIO()
    while content.tell() <= limit and (chunk := stream.read(_BUFFER)):
        content.write(chunk)
    return content.getvalue()


def rereadable(source: Source) -> Source:
    """A pipe can be read only once, so its content is kept."""
    if isinstance(source, Upload) or not Path(source).is_fifo():
        return source
    with open(source, "rb") as pipe:
        data = read_past(pipe, limits.UPLOAD_BYTES)
    return Upload(name_of(source), data)


def natural_order(name: str) -> list[str]:
    """A sort key that puts 7.pssm before 10.pssm."""
    return [part.zfill(20) if part.isdigit() else part for part in re.split(r"(\d+)", name)]


def _is_clutter(name: str) -> bool:
    return any(part in ("__MACOSX", "Thumbs.db") or re.match(r"\.[^.]", part) for part in PurePosixPath(name).parts)


def _damaged(name: str, error: Exception) -> DbpError:
    return DbpError(f"{name} is damaged, cut short or locked by a password ({error}). Download or pack it again.")


class _Budget:
    """What one source may unpack to."""

    def __init__(self, name: str) -> None:
        self.name = name
        self.packed = self.unpacked = self.members = 0

    def spend(self, size: int) -> None:
        self.unpacked += size
        allowed = min(limits.UNPACKED_BYTES, max(limits.UNPACKED_AT_ANY_RATIO, limits.UNPACKED_RATIO * self.packed))
        if self.unpacked > allowed:
            raise LimitError(
                f"{self.name} unpacks to more than the limit of {allowed // limits.MB:,} MB "
                f"({limits.UNPACKED_RATIO} times its size, and {limits.UNPACKED_BYTES // limits.MB:,} MB at most). "
                "Split it into smaller files."
            )

    def count_members(self, count: int) -> None:
        self.members += count
        if self.members > limits.ARCHIVE_MEMBERS:
            raise LimitError(f"{self.name} holds more than the limit of {limits.ARCHIVE_MEMBERS:,} files. Split it.")


class _Metered(io.RawIOBase):
    """Opens a stream when first read, charges what is read to a budget, and words its faults for the user."""

    def __init__(self, name: str, opener: Callable[[], Any], budget: _Budget) -> None:
        self.name, self.opener, self.budget = name, opener, budget
        self.stream: IO[bytes] | None = None

    def readable(self) -> bool:
        return True

    def readinto(self, buffer: Any) -> int:
        try:
            self.stream = self.stream or self.opener()
            data = self.stream.read(len(buffer))
        except _DAMAGE as error:
            raise _damaged(self.name, error) from error
        self.budget.spend(len(data))
        buffer[: len(data)] = data
        return len(data)


@dataclass
class Member:
    """One plain file. Read it before asking for the next; a damaged one raises DbpError when read."""

    name: str
    stream: io.BufferedReader


def members(source: Source) -> Iterator[Member]:
    """Every plain file in a source, looking inside gzip, bzip2, xz, zip, tar and folders."""
    budget = _Budget(name_of(source))
    if isinstance(source, Upload):
        if len(source.data) > limits.UPLOAD_BYTES:
            raise LimitError(f"{source.name} is over the limit of {limits.UPLOAD_BYTES // limits.MB} MB for an upload.")
        budget.packed = len(source.data)
        yield from _unpack(source.name, lambda: io.BytesIO(source.data), budget, 0)
        return
    root = Path(source)
    if not root.exists():
        raise DbpError(f"{root} does not exist. Check the path.")
    files = {root.name: root}
    if root.is_dir():
        found = ((path.relative_to(root).as_posix(), path) for path in root.rglob("*") if path.is_file())
        files = {name: path for name, path in found if not _is_clutter(name)}
        budget.count_members(len(files))
    for name in sorted(files, key=natural_order):
        budget.packed += files[name].stat().st_size
        with open(files[name], "rb") as file:
            yield from _unpack(name, lambda: file, budget, 0)


def _unpack(name: str, opener: Callable[[], Any], budget: _Budget, depth: int) -> Iterator[Member]:
    if depth > limits.ARCHIVE_NESTING:
        raise LimitError(
            f"{budget.name} is packed deeper than the limit of {limits.ARCHIVE_NESTING} levels. Unpack it."
        )
    stream: io.BufferedReader = io.BufferedReader(_Metered(name, opener, budget), _BUFFER)
    try:
        head = stream.peek(512)
        decompress = next((reader for magic, reader in _COMPRESSORS.items() if head.startswith(magic)), None)
        if decompress:
            yield from _unpack(name, lambda: decompress(stream), budget, depth + 1)
        elif head.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            yield from _unzip(name, stream, budget, depth + 1)
        elif head[257:262] == b"ustar":
            yield from _untar(stream, budget, depth + 1)
        else:
            yield Member(name, stream)
    except LimitError:
        raise
    except (DbpError, *_DAMAGE) as error:
        yield _unreadable(name, error if isinstance(error, DbpError) else _damaged(name, error), budget)


def _unreadable(name: str, error: DbpError, budget: _Budget) -> Member:
    def fail() -> None:
        raise error

    return Member(name, io.BufferedReader(_Metered(name, fail, budget)))


def _unzip(name: str, stream: io.BufferedReader, budget: _Budget, depth: int) -> Iterator[Member]:
    data = read_past(stream, limits.ZIP_BYTES)
    if len(data) > limits.ZIP_BYTES:
        raise LimitError(f"{name} is over the limit of {limits.ZIP_BYTES // limits.MB} MB for a zip. Use a tar.gz.")
    budget.count_members(data.count(b"PK\x01\x02"))  # before zipfile builds an object for each
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if "[Content_Types].xml" in archive.namelist():  # a Word or Excel file is one document
            budget.spend(sum(entry.file_size for entry in archive.infolist()))
            yield Member(name, io.BufferedReader(_Metered(name, lambda: io.BytesIO(data), budget), _BUFFER))
            return
        for entry in sorted(archive.infolist(), key=lambda entry: natural_order(entry.filename)):
            if not entry.filename.endswith("/") and not _is_clutter(entry.filename):
                yield from _unpack(entry.filename, lambda: archive.open(entry), budget, depth)  # noqa: B023


def _untar(stream: io.BufferedReader, budget: _Budget, depth: int) -> Iterator[Member]:
    with tarfile.open(fileobj=stream, mode="r|") as archive:
        for entry in archive:
            budget.count_members(1)
            if entry.isfile() and not _is_clutter(entry.name):
                yield from _unpack(entry.name, lambda: archive.extractfile(entry), budget, depth)  # noqa: B023
