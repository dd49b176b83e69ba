"""Joining a table of labels to proteins, by id or by sequence and never by order."""

import re
from collections import defaultdict

from dbp.errors import DbpError
from dbp.io.grids import Column, Grid, grids
from dbp.io.label_values import canonical
from dbp.io.sequence import parse_protein
from dbp.io.unpack import Source, name_of
from dbp.protein import Batch, Protein

_LABEL_NAMES = (r"labels?|y", r"class(es)?|target")
_LIKELY_LABEL_NAME = r".*(label|class|dna.?bind|binds?.?dna|dbp).*|bind(s|ing|er)?"
_ID_NAME = r".*(\bids?\b|_id|entry|accession|name|protein|gene|locus).*"
_SEQUENCE = re.compile(r"(?:[A-Za-z]{10,}+ ++)*+[A-Za-z]*+\*?(?<=.{20})")  # whole, or in blocks of ten or more
_VERSION = re.compile(r"\.\d+$")


def _forms(id: str) -> list[str]:
    """sp|P03023|LACI_ECOLI is also P03023 and LACI_ECOLI."""
    word = id.lstrip(">'").partition(" ")[0]
    return [word, *(field for field in word.split("|") if len(field) > 3 and not field.isdigit())]


class _Index:
    """From a cell to the proteins that it may name. A version may be left off, but two versions never match."""

    def __init__(self, proteins: list[Protein]) -> None:
        self.proteins = proteins
        self.exact, self.short, self.unversioned = (defaultdict[str, set[int]](set) for _ in range(3))
        for index, protein in enumerate(proteins):
            unnumbered = re.sub(r" \(\d+\)$", "", protein.id)
            for key in {protein.id, unnumbered, f"{protein.id} {protein.description}", protein.sequence} - {""}:
                self.exact[key].add(index)
            for form in _forms(protein.id):
                # Only an id that is wholly recased matches, since chains a and A are different.
                for spelling in (form, form.upper() if form.islower() else form.lower()):
                    self.short[spelling].add(index)
                    self.unversioned[_VERSION.sub("", spelling)].add(index)

    def find(self, cell: str) -> set[int]:
        if cell in self.exact:
            return self.exact[cell]
        if _SEQUENCE.fullmatch(cell):
            return self.exact.get("".join(cell.split()).upper().rstrip("*"), set())
        for form in _forms(cell) if " " not in cell or "|" in cell else ():
            if found := self.short.get(form) or self.unversioned.get(form) or self.short.get(_VERSION.sub("", form)):
                return found
        return set()

    def is_one_protein(self, found: set[int]) -> bool:
        return len(found) == 1 or (0 < len(found) < 100 and len({self.proteins[i].sequence for i in found}) == 1)

    def pairing(self, column: Column) -> dict[int, int]:
        """From each row that names one protein to that protein."""
        return {row: min(found) for row, found in enumerate(map(self.find, column)) if self.is_one_protein(found)}


def _is_titled(column: Column, first_row: int, pattern: str) -> bool:
    return any(re.fullmatch(pattern, cell, re.IGNORECASE) for cell in column[:first_row])


def _key_column(tables: list[Grid], index: _Index, name: str) -> tuple[Grid, Column]:
    """The column that names most proteins. A column titled as ids beats row numbers, which can match by chance."""
    keys = [
        (grid, column, pairs) for grid in tables if len(grid) > 1 for column in grid if (pairs := index.pairing(column))
    ]
    if not keys:
        raise DbpError(
            f"{name} needs a column of ids (such as {index.proteins[0].id}) or sequences that match the FASTA, and a "
            "column of labels. Labels are never paired by order."
        )
    counts = [len(set(pairs.values())) for _, _, pairs in keys]
    ranks = []
    for (_, column, pairs), count in zip(keys, counts, strict=True):
        sequences = _count_sequences(column)
        is_key = bool(sequences) or _is_titled(column, min(pairs), _ID_NAME)
        ranks.append((is_key and 2 * count >= max(counts), count, sequences))
    grid, column, pairs = keys[ranks.index(best := max(ranks))]
    if any(rank == best and key[0] is grid and key[2] != pairs for key, rank in zip(keys, ranks, strict=True)):
        raise DbpError(f"Two columns of {name} could be the ids, and they disagree. Call the right one 'id'.")
    return grid, column


def join_table(source: Source, proteins: list[Protein], column: str | None) -> tuple[list[list[str]], list[str]]:
    """The label cells given for each protein, and notes on the rows that were not used."""
    name, index = name_of(source), _Index(proteins)
    grid, key = _key_column(grids(source), index, name)
    rows = list(index.pairing(key))
    others = [
        cells for cells in grid if cells is not key and 2 * len(set(index.pairing(cells).values())) <= max(len(rows), 4)
    ]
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


def _label_column(columns: Grid, rows: list[int], wanted: str | None, name: str) -> Column:
    def named(pattern: str) -> Grid:
        return [column for column in columns if _is_titled(column, rows[0], pattern)]

    def values(column: Column) -> set[str]:
        return {canonical(column[row]) for row in rows} - {""}

    filled = [column for column in columns if values(column)]
    two_valued = [column for column in filled if len(values(column)) == 2]
    likely = named(_LIKELY_LABEL_NAME) and named(f"{_LIKELY_LABEL_NAME}|.*bind.*")  # "RNA binding" is a rival
    choices = [named(re.escape(wanted))] if wanted else [*map(named, _LABEL_NAMES), likely, two_valued, filled]
    best = next(filter(None, choices), [])
    if len(set(best)) != 1:
        titles = ", ".join(column[max(rows[0] - 1, 0)] for column in filled) or "none"
        raise DbpError(
            f"It is not clear which column of {name} holds the labels (it has: {titles}). "
            "Call that column 'label', or name it with --label-column."
        )
    return best[0]


def _count_sequences(column: Column) -> int:
    return sum(bool(_SEQUENCE.fullmatch(cell)) for cell in column)


def proteins_in_table(source: Source) -> Batch:
    """The proteins of a table that has a column of sequences."""
    columns = [(_count_sequences(column), len(grid) > 1, grid, column) for grid in grids(source) for column in grid]
    count, _, grid, sequences = max(columns, key=lambda entry: entry[:2])
    if not count:
        raise DbpError(f"{name_of(source)} has no column of sequences, so it needs a FASTA file to join by id.")
    first = next(row for row, cell in enumerate(sequences) if _SEQUENCE.fullmatch(cell))
    distinct = [c for c in grid if c is not sequences and 2 * len(set(c[first:])) > len(c) - first + 2]
    ids = next((c for c in distinct if _is_titled(c, first, _ID_NAME)), distinct[0] if distinct else None)
    rows = [row for row in range(first, len(sequences)) if sequences[row]]
    elsewhere = {
        cell for found, _, _, column in columns if found for cell in column if _SEQUENCE.fullmatch(cell)
    } - set(sequences)
    notes = [f"{name_of(source)}: {len(elsewhere):,} sequences in another column or sheet were not used."] * bool(
        elsewhere
    )
    return Batch([parse_protein((ids and ids[row]) or f"row_{row + 1}", sequences[row]) for row in rows], notes)
