"""Writing tables and FASTA. Users' text stays text in a spreadsheet."""

import csv
import io
from collections.abc import Iterable, Sequence
from itertools import chain
from pathlib import Path
from typing import IO, Any

from dbp.errors import LimitError
from dbp.io.atomic import replacing
from dbp.protein import Protein

Row = Sequence[Any]  # text, numbers, and None for an empty cell
XLSX_ROWS = 1_048_575


def table_format(path: str | Path) -> str:
    """csv or xlsx by the file's extension; otherwise tsv."""
    extension = Path(path).suffix.lower().removeprefix(".")
    return extension if extension in ("csv", "xlsx") else "tsv"


def write_table(file: IO[bytes], header: Row, rows: Iterable[Row], format: str, for_spreadsheet: bool = False) -> None:
    """CSV is always for a spreadsheet. TSV is for programs, and keeps every id as it is, unless told otherwise."""
    if format == "xlsx":
        _write_workbook(file, header, rows)
        return
    text = io.TextIOWrapper(file, "utf-8-sig" if format == "csv" else "utf-8", errors="replace", newline="")
    if for_spreadsheet or format == "csv":
        rows = ([defused(cell) for cell in row] for row in rows)
    csv.writer(text, delimiter="," if format == "csv" else "\t", lineterminator="\n").writerows(chain([header], rows))
    text.detach()


def defused(cell: Any) -> Any:
    return f"'{cell}" if isinstance(cell, str) and cell.lstrip().startswith(("=", "+", "-", "@")) else cell


def _write_workbook(file: IO[bytes], header: Row, rows: Iterable[Row]) -> None:
    import xlsxwriter

    with xlsxwriter.Workbook(file, {"constant_memory": True, "nan_inf_to_errors": True}) as book:
        sheet = book.add_worksheet("dbp")
        sheet.freeze_panes(1, 0)
        sheet.set_column(0, len(header) - 1, 16)
        for number, row in enumerate(chain([header], rows)):
            if number > XLSX_ROWS:
                raise LimitError(f"Excel holds at most {XLSX_ROWS:,} rows. Write TSV instead.")
            for column, cell in enumerate(row):
                if cell is not None:
                    (sheet.write_string if isinstance(cell, str) else sheet.write_number)(number, column, cell)


def save_table(path: str | Path, header: Row, rows: Iterable[Row]) -> None:
    with replacing(path) as file:
        write_table(file, header, rows, table_format(path))


def download_bytes(header: Row, rows: Iterable[Row], format: str) -> bytes:
    """A table for the browser, where any download may be opened in a spreadsheet."""
    buffer = io.BytesIO()
    write_table(buffer, header, rows, format, for_spreadsheet=True)
    return buffer.getvalue()


def fasta_text(proteins: Iterable[Protein]) -> str:
    lines = []
    for protein in proteins:
        lines.append(f">{protein.id}" if " " in protein.id else f">{protein.id} {protein.description}".rstrip())
        lines += [protein.sequence[start : start + 60] for start in range(0, len(protein.sequence), 60)]
    return "".join(f"{line}\n" for line in lines)
