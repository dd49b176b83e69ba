"""A table file as grids of text cells: one for each sheet, or for each separator that it might use."""

import csv
import io
import warnings
from collections.abc import Iterator
from itertools import islice, zip_longest

from dbp import limits
from dbp.errors import DbpError, LimitError
from dbp.io.text import open_text
from dbp.io.unpack import Source, members, name_of

Grid = list[tuple[str, ...]]  # columns of equal length

_MOST_COLUMNS = 200
csv.field_size_limit(limits.RECORD_BYTES)


def grids(source: Source) -> list[Grid]:
    found = []
    for member in members(source):
        is_workbook = member.stream.peek(4).startswith(b"PK\x03\x04")
        content = (
            member.stream.read(limits.TABLE_BYTES + 1)
            if is_workbook
            else open_text(member).read(limits.TABLE_BYTES + 1)
        )
        if len(content) > limits.TABLE_BYTES:
            raise LimitError(f"{member.name} is over the limit of {limits.TABLE_BYTES // limits.MB} MB for a table.")
        try:
            tables = _sheets(content) if isinstance(content, bytes) else _separated(content)
            found += [_columns(rows, member.name) for rows in tables]
        except LimitError:
            raise
        except Exception as error:  # openpyxl passes on whatever its zip and XML readers raise
            raise DbpError(f"{member.name} cannot be read as a table. Save it as CSV, TSV or XLSX.") from error
    if not any(map(any, (column for grid in found for column in grid))):
        raise DbpError(f"{name_of(source)} is empty. Give a table with an id column and a label column.")
    return found


def _sheets(content: bytes) -> Iterator[Iterator[list[str]]]:
    import openpyxl

    with warnings.catch_warnings(action="ignore"):
        book = openpyxl.load_workbook(io.BytesIO(content), read_only=True, data_only=True)
    for sheet in book.worksheets:
        sheet.reset_dimensions()
        yield (["" if cell is None else str(cell) for cell in row] for row in sheet.iter_rows(values_only=True))


def _separated(content: str) -> Iterator[Iterator[list[str]]]:
    content = content.replace("\ufeff", "")
    for separator in [mark for mark in "\t;,| " if mark in content] or ",":
        yield csv.reader(io.StringIO(content), delimiter=separator, skipinitialspace=separator != "\t")


def _columns(rows: Iterator[list[str]], name: str) -> Grid:
    filled = ([cell.strip() for cell in row[:_MOST_COLUMNS]] for row in rows if any(row))
    kept = list(islice(filled, limits.RECORDS_IN_MEMORY + 1))
    if len(kept) > limits.RECORDS_IN_MEMORY:
        raise LimitError(f"{name} is over the limit of {limits.RECORDS_IN_MEMORY:,} rows for a table.")
    return list(zip_longest(*kept, fillvalue=""))
