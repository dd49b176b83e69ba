"""Joining a table of labels to proteins, by id or by sequence and never by order."""

import re
from collections import defaultdict
from collections.abc import Iterator

from dbp.errors import DbpError
from dbp.io.grids import Grid, grids
from dbp.io.label_values import canonical, looks_like_label
from dbp.io.sequence import parse_protein
from dbp.io.unpack import Source, name_of
from dbp.protein import Batch, Protein

_LABEL_NAMES = (r"labels?|y", r"class(es)?|target", r".*(label|class|bind|dbp).*")
_ID_NAME = re.compile(r"(?i).*(\bids?\b|_id|entry|accession|name|protein).*")
_SEQUENCE = re.compile(r"[A-Za-z]{10}[A-Za-z\s]{10,}\*?")


def _aliases(id: str) -> Iterator[str]:
    """Shorter forms: sp|P03023.3|LACI_ECOLI is also P03023 and LACI_ECOLI."""
    word = id.lstrip(">'").partition(" ")[0]
    fields = [field for field in word.split("|") if len(field) > 3 and not field.isdigit()]
    for form in (word, *fields):
        yield from (form.casefold(), re.sub(r"\.\d+$", "", form).casefold())


class _Index:
    """From a cell to the proteins that it may name."""

    def __init__(self, proteins: list[Protein]) -> None:
        self.proteins = proteins
        self.exact: dict[str, set[int]] = defaultdict(set)
        self.loose: dict[str, set[int]] = defaultdict(set)
        for index, protein in enumerate(proteins):
            unnumbered = re.sub(r" \(\d+\)$", "", protein.id)
            for key in {protein.id, unnumbered, f"{protein.id} {protein.description}", protein.sequence} - {""}:
                self.exact[key].add(index)
            for alias in _aliases(protein.id):
                self.loose[alias].add(index)

    def find(self, cell: str) -> set[int]:
        if _SEQUENCE.fullmatch(cell) and cell not in self.exact:
            cell = "".join(cell.split()).upper().rstrip("*")
        loose = (self.loose[alias] for alias in _aliases(cell) if alias in self.loose)
        return self.exact.get(cell) or (next(loose, set()) if " " not in cell else set())

    def is_one_protein(self, found: set[int]) -> bool:
        return len(found) == 1 or (0 < len(found) < 100 and len({self.proteins[i].sequence for i in found}) == 1)

    def coverage(self, column: tuple[str, ...]) -> int:
        return len({min(found) for found in map(self.find, set(column)) if self.is_one_protein(found)})


def join_table(source: Source, proteins: list[Protein], column: str | None) -> tuple[list[list[str]], list[str]]:
    """The label cells given for each protein, and notes on the rows that were not used."""
    name, index = name_of(source), _Index(proteins)
    keys = [
        (index.coverage(key), len(grid) > 1, _holds_sequences(key), grid, key) for grid in grids(source) for key in grid
    ]
    matched, has_others, _, grid, key = max(keys, key=lambda entry: entry[:3])
    if not matched or not has_others:
        raise DbpError(
            f"{name} needs a column of ids (such as {proteins[0].id}) or sequences that match the FASTA, and a "
            "column of labels. Labels are never paired by order."
        )
    rows = [row for row, cell in enumerate(key) if index.is_one_protein(index.find(cell))]
    others = [cells for cells in grid if cells is not key and 2 * index.coverage(cells) <= max(matched, 2)]
    labels = _label_column(others, rows, column, name)
    seen = {canonical(labels[row]) for row in rows}

    cells: list[list[str]] = [[] for _ in proteins]
    notes = []
    for row, (cell, label) in enumerate(zip(key, labels, strict=True)):
        found = index.find(cell)
        if index.is_one_protein(found):
            for protein in found:
                cells[protein].append(label)
        elif (cell or label) and (row > rows[0] or (label and canonical(label) in seen)):
            problem = "names several different proteins" if found else "matches no protein"
            notes.append(f"{name}: the row for {cell[:40]!r} {problem} and was not used.")
    return cells, notes


def _label_column(columns: Grid, rows: list[int], wanted: str | None, name: str) -> tuple[str, ...]:
    def named(pattern: str) -> Grid:
        return [c for c in columns if any(re.fullmatch(pattern, cell, re.IGNORECASE) for cell in c[: rows[0]])]

    def values(column: tuple[str, ...]) -> set[str]:
        return {canonical(column[row]) for row in rows} - {""}

    filled = [column for column in columns if values(column)]
    two_valued = [column for column in filled if len(values(column)) == 2]
    plain = [column for column in two_valued if all(map(looks_like_label, values(column)))]
    choices = [named(re.escape(wanted))] if wanted else [*map(named, _LABEL_NAMES), plain, two_valued, filled]
    best = next(filter(None, choices), [])
    if len(set(best)) != 1:
        titles = ", ".join(column[max(rows[0] - 1, 0)] for column in filled) or "none"
        raise DbpError(
            f"It is not clear which column of {name} holds the labels (it has: {titles}). "
            "Call that column 'label', or name it with --label-column."
        )
    return best[0]


def _holds_sequences(column: tuple[str, ...]) -> int:
    return sum(bool(_SEQUENCE.fullmatch(cell)) for cell in column)


def proteins_in_table(source: Source) -> Batch:
    """The proteins of a table that has a column of sequences."""
    columns = [(_holds_sequences(column), len(grid) > 1, grid, column) for grid in grids(source) for column in grid]
    count, _, grid, sequences = max(columns, key=lambda entry: entry[:2])
    if not count:
        raise DbpError(f"{name_of(source)} has no column of sequences, so it needs a FASTA file to join by id.")
    first = next(row for row, cell in enumerate(sequences) if _SEQUENCE.fullmatch(cell))
    distinct = [c for c in grid if c is not sequences and 2 * len(set(c[first:])) > len(c) - first + 2]
    ids = next((c for c in distinct if any(map(_ID_NAME.fullmatch, c[:first]))), distinct[0] if distinct else None)
    rows = [row for row in range(first, len(sequences)) if sequences[row]]
    return Batch([parse_protein((ids and ids[row]) or f"row_{row + 1}", sequences[row]) for row in rows])
