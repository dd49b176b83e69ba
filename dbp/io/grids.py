"""A table file as grids of text cells: one for each sheet, or for each separator that it might use."""

import csv
import io
import warnings
from collections.abc import Iterable, Iterator
from itertools import islice, zip_longest

from dbp import limits
from dbp.errors import DbpError, LimitError
from dbp.io.text import one_line, open_text
from dbp.io.unpack import Member, Source, members, name_of, read_past

Rows = list[list[str]]
Column = tuple[str, ...]
Grid = list[Column]  # of equal length

_MOST_COLUMNS = 200
csv.field_size_limit(limits.RECORD_BYTES)


def grids(source: Source) -> list[Grid]:
    """Sheets or files that start with the same row are parts of one table."""
    tables: dict[tuple[str, ...], Rows] = {}
    for member in members(source):
        try:
            for separator, rows in _readings(member):
                if rows:
                    tables.setdefault((separator, *rows[0]), rows[:1]).extend(rows[1:])
        except DbpError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
            raise DbpError(f"{member.name} cannot be read as a table. Save it as CSV, TSV or XLSX.") from error
    if not tables:
        raise DbpError(f"{name_of(source)} is empty. Give a table with an id column and a label column.")
    return [list(zip_longest(*rows, fillvalue="")) for rows in tables.values()]


def _readings(member: Member) -> Iterator[tuple[str, Rows]]:
    if member.stream.peek(4).startswith(b"PK\x03\x04"):
        import openpyxl

        content = read_past(member.stream, limits.TABLE_BYTES)
        _check_size(len(content), member.name)
        with warnings.catch_warnings(action="ignore"):
            book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
        for sheet in book.worksheets:
            sheet.reset_dimensions()
            cells = (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))
            yield "", _filled(cells, member.name)
        return
    text = open_text(member).read(limits.TABLE_BYTES + 1).replace("\ufeff", "")
    _check_size(len(text), member.name)
    for separator in [mark for mark in "\t;,| " if mark in text] or ",":
        try:
            rows = _filled(
                csv.reader(io.StringIO(text), delimiter=separator, skipinitialspace=separator != "\t", strict=True),
                member.name,
            )
        except csv.Error:  # a stray quote is text, and must not swallow the rows after it
            rows = _filled((line.replace('"', "").split(separator) for line in io.StringIO(text)), member.name)
        yield separator, rows


def _check_size(size: int, name: str) -> None:
    if size > limits.TABLE_BYTES:
        raise LimitError(f"{name} is over the limit of {limits.TABLE_BYTES // limits.MB} MB for a table.")


def _filled(rows: Iterable[list[str]], name: str) -> Rows:
    cleaned = ([one_line(cell) for cell in row[:_MOST_COLUMNS]] for row in rows)
    kept = list(islice(filter(any, cleaned), limits.RECORDS_IN_MEMORY + 1))
    if len(kept) > limits.RECORDS_IN_MEMORY:
        raise LimitError(f"{name} is over the limit of {limits.RECORDS_IN_MEMORY:,} rows for a table.")
    return kept
