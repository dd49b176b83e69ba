"""From a file's bytes to text, one record at a time."""

import io
import re
from collections.abc import Iterator

from charset_normalizer import from_bytes

from dbp import limits
from dbp.errors import LimitError
from dbp.io.unpack import Member

_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]  # in order of preference
_CHUNK = 1 << 20
_CONTROL = re.compile(r"[\x00-\x1f\x7f\x85\u2028\u2029]")


def open_text(member: Member) -> io.TextIOWrapper:
    whole_characters = member.stream.peek().rstrip(bytes(range(128, 256)))
    matches = from_bytes(whole_characters, steps=1, chunk_size=64, threshold=100, cp_isolation=_ENCODINGS)
    encoding = min((match.encoding for match in matches), key=_ENCODINGS.index, default="utf_8")
    return io.TextIOWrapper(member.stream, encoding, errors="replace")


def blocks(member: Member, start: re.Pattern[str]) -> Iterator[str]:
    """The text before the first match of `start` (perhaps empty), then the text from each match to the next."""
    text = open_text(member)
    pending, search_from = "", 0
    while chunk := text.read(_CHUNK):
        pending += (chunk + text.readline(_CHUNK)).replace("\ufeff", "")
        cut = 0
        for match in start.finditer(pending, search_from):
            yield _within_limit(pending[cut : match.start()], member)
            cut = match.start()
        pending = _within_limit(pending[cut:], member)
        search_from = len(pending)
    yield pending


def _within_limit(block: str, member: Member) -> str:
    if len(block) > limits.RECORD_BYTES:
        raise LimitError(
            f"{member.name} has a record over the limit of {limits.RECORD_BYTES // limits.MB} MB for one record. "
            "No protein is that long: check that this is the right file."
        )
    return block


def opening(text: str) -> str:
    """How a file starts, for a message."""
    return repr(text.lstrip()[:40])


def one_line(text: str) -> str:
    """A header or a cell, with a space for each tab, line break or other control character."""
    return _CONTROL.sub(" ", text).strip()
