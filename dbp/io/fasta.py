"""Protein FASTA, read as a stream."""

import hashlib
import re
from array import array
from collections.abc import Iterator
from dataclasses import replace
from itertools import chain

import numpy as np

from dbp import limits
from dbp.errors import DbpError, LimitError
from dbp.io.sequence import parse_protein
from dbp.io.text import blocks, one_line, opening
from dbp.io.unpack import Member, Source, members, name_of, rereadable
from dbp.protein import MIN_LENGTH, Protein

_HEADER = re.compile(r'^[^\S\n]*"?>', re.MULTILINE)  # a spreadsheet quotes a header that has a comma
_JOINED_HEADER = re.compile(r"^([A-Za-z*. \d-]++)>", re.MULTILINE)
_KEPT_RESIDUES = 5_000_000


class FastaFile:
    """The records of one or more sources, in order, under distinct ids.

    Opening surveys them, so that a refusal comes before any work. A large one is then read again each
    time it is iterated, and costs 16 bytes a record in between.
    """

    def __init__(self, *sources: Source, streamed: bool = False) -> None:
        self.sources = [rereadable(source) for source in sources]
        self.name = ", ".join(map(name_of, sources))
        self.count = self.residues = 0
        self.notes: list[str] = []
        self._kept: list[Protein] | None = []
        self._survey(streamed)

    def _survey(self, streamed: bool) -> None:
        max_records = limits.RECORDS_STREAMED if streamed else limits.RECORDS_IN_MEMORY
        ids, sequences, content = array("q"), array("q"), hashlib.sha256()
        first: Protein | None = None
        for protein in self._records(self.notes):
            first = first or protein
            self.count += 1
            self.residues += 0 if protein.skipped else len(protein.sequence)
            if self.count > max_records or (not streamed and self.residues > limits.RESIDUES_IN_MEMORY):
                raise LimitError(
                    f"{self.name} is over the limit of {max_records:,} records. Split it."
                    if streamed
                    else f"{self.name} is over the limit of {max_records:,} records or {limits.RESIDUES_IN_MEMORY:,} "
                    "residues. Split it, or use `dbp predict`, which streams."
                )
            ids.append(hash(protein.id))
            sequences.append(hash(protein.sequence))
            content.update(f"{protein.id} {protein.description}\n{protein.sequence}\n".encode(errors="replace"))
            if self._kept is not None:
                self._kept.append(protein)
                if streamed and self.residues + 100 * self.count > _KEPT_RESIDUES:
                    self._kept = None
        if first is None:
            raise DbpError(" ".join(self.notes[:3]) or f"{self.name} is empty. Give a protein FASTA file.")
        if not self.residues:
            advice = " Save it as plain text." * bool(self.notes)
            raise DbpError(
                f"{self.name} has no protein FASTA record that can be used. {first.id}: {first.skipped}.{advice}"
            )
        self.digest = content.hexdigest()
        self._repeated_ids, self._repeated_sequences = _repeated(ids), _repeated(sequences)

    def _records(self, notes: list[str]) -> Iterator[Protein]:
        number = 0
        for member in chain.from_iterable(map(members, self.sources)):
            start = number
            try:
                for header, body, note in _split(member, notes):
                    number += 1
                    id, _, description = one_line(header).partition(" ")
                    protein = parse_protein(id or f"record_{number}", body, description.strip())
                    if not id:
                        protein = protein.noted(f"record {number} has no name and was given one")
                    yield protein.noted(note) if note else protein
            except DbpError as error:
                if isinstance(error, LimitError) or number > start:  # half a file must not pass for the whole
                    raise
                notes.append(str(error))

    def __iter__(self) -> Iterator[Protein]:
        copies: dict[str, int] = {}
        first_holder: dict[int, str] = {}
        for protein in self._records([]) if self._kept is None else self._kept:
            if hash(protein.id) in self._repeated_ids:
                protein = self._renamed(protein, copies)
            key = hash(protein.sequence)
            if key in self._repeated_sequences and not protein.skipped:
                if key in first_holder:
                    protein = protein.noted(f"same sequence as {first_holder[key]}")
                first_holder.setdefault(key, protein.id)
            yield protein

    def _renamed(self, protein: Protein, copies: dict[str, int]) -> Protein:
        """Where first words collide the whole header is the id, numbered if that collides too."""
        header = f"{protein.id} {protein.description}".strip()
        copies[header] = copies.get(header, 0) + 1
        if copies[header] == 1:
            return replace(protein, id=header)
        renamed = replace(protein, id=f"{header} ({copies[header]})")
        return renamed.noted(f"the id {header} was already taken, so this record is numbered")


def _repeated(hashes: array) -> set[int]:
    ordered = np.sort(np.frombuffer(hashes, np.int64))
    return set(ordered[1:][ordered[1:] == ordered[:-1]].tolist())


def _split(member: Member, notes: list[str]) -> Iterator[tuple[str, str, str]]:
    """The header, the text under it and a note, for each record of one file."""
    pieces = blocks(member, _HEADER)
    preamble = next(pieces)
    if "\0" in preamble:  # a binary file, in which any '>' is an accident
        raise _not_fasta(member.name, preamble)
    found = _is_bare_sequence(preamble)
    if found:
        yield "", preamble, ""
    text_lines = [n for n, line in enumerate(preamble.split("\n"), 1) if line.strip()[:1] not in ("", ";", "#")]
    for piece in pieces:
        if text_lines and not found:
            where = f"line {text_lines[0]}" + (f" to line {text_lines[-1]}" if len(text_lines) > 1 else "")
            notes.append(f"{member.name}: {where} comes before the first '>' header and was ignored.")
        found, note = True, ""
        before, _, record = piece.partition(">")
        header, _, body = record.partition("\n")
        header = header.rstrip().removesuffix('"') if '"' in before else header
        if ">" in body:
            body, *joined = _JOINED_HEADER.sub("\\1\n>", body).split("\n>")
            for record in joined:
                yield header, body, note
                header, _, body = record.partition("\n")
                note = "its header was joined to the previous sequence, and was split from it"
        yield header, body, note
    if not found:
        raise _not_fasta(member.name, preamble)


def _not_fasta(name: str, text: str) -> DbpError:
    if not text.strip():
        return DbpError(f"{name} is empty. Give a protein FASTA file.")
    return DbpError(
        f"{name} is not protein FASTA: it starts with {opening(text)}. Give plain text, with a header line such as "
        ">my_protein above each sequence. Accessions are not looked up."
    )


def _is_bare_sequence(text: str) -> bool:
    """One sequence with no header: residues only, wrapped at one width (several ragged lines are several proteins)."""
    if not re.fullmatch(r"[A-Z\d\s*.-]*|[a-z\d\s*.-]*|[A-Za-z\n*]*", text):
        return False
    lines = [re.sub(r"(?<!\S)\d+(?!\S)", "", line).split() for line in text.strip().split("\n")]
    words = [word for line in lines for word in line]
    if any(re.search(r"\d", word) for word in words) or sum(map(len, words)) < MIN_LENGTH:
        return False
    width = len(words[0])
    wrapped = all(len(word) == width for word in words[:-1]) and len(words[-1].rstrip("*")) <= width
    return wrapped and (len(words) == 1 or width in (10, 50, 60, 64, 70, 72, 75, 76, 79, 80, 100, 120))
