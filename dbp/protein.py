"""The central types: a protein as it was read, and a batch of them."""

import hashlib
import re
from collections.abc import Iterable
from dataclasses import dataclass, field, replace

import numpy as np

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
PROFILE_COLUMNS = "ARNDCQEGHILKMFPSTWYV"

_HIS_TAG_AT_START = re.compile(r".{0,12}?H{6,}(?:.{0,10}?(?:LVPRGSH?|ENLYFQ[GS]?|LEVLFQGP|DDDDK))?")
_HIS_TAG_AT_END = re.compile(r"(?:(?:KLAAA)?LE)?H{6,}.{0,3}$")
MIN_LENGTH = 20


@dataclass(frozen=True, eq=False, slots=True)
class Protein:
    """One input record. `skipped` holds the reason when it cannot be scored."""

    id: str
    sequence: str
    description: str = ""
    profile: np.ndarray | None = None  # (length, 20) PSI-BLAST scores, in PROFILE_COLUMNS order
    notes: tuple[str, ...] = ()
    skipped: str = ""

    def noted(self, *notes: str) -> "Protein":
        return replace(self, notes=self.notes + notes)

    @property
    def remarks(self) -> str:
        """All that the user should know about this record, on one line."""
        return f"skipped: {self.skipped}" if self.skipped else "; ".join(self.notes)


@dataclass
class Batch:
    """Records in input order, with the notes that concern whole files."""

    proteins: list[Protein]
    notes: list[str] = field(default_factory=list)

    @property
    def usable(self) -> list[Protein]:
        return [protein for protein in self.proteins if not protein.skipped]

    def all_notes(self) -> list[str]:
        return self.notes + [f"{p.id}: {p.remarks}" for p in self.proteins if p.remarks]


def residues_in(proteins: Iterable[Protein]) -> int:
    return sum(len(protein.sequence) for protein in proteins if not protein.skipped)


def digest(sequence: str) -> str:
    """A short name for a sequence, which lets tables be joined by content without holding it."""
    return hashlib.sha256(sequence.encode()).hexdigest()[:16]


def without_his_tag(sequence: str) -> slice:
    """The part of a sequence that is not a purification tag (with its protease site) at either end."""
    head = _HIS_TAG_AT_START.match(sequence)
    tail = _HIS_TAG_AT_END.search(sequence, max(len(sequence) - 30, 0))
    start, stop = head.end() if head else 0, tail.start() if tail else len(sequence)
    return slice(start, stop) if stop - start >= MIN_LENGTH else slice(0, len(sequence))


def has_his_tag(sequence: str) -> bool:
    return without_his_tag(sequence) != slice(0, len(sequence))


def letter_table(groups: list[str] | str) -> np.ndarray:
    """A lookup from ASCII code to the index of the group that holds the letter; len(groups) for any other."""
    table = np.full(256, len(groups), np.intp)
    for index, letters in enumerate(groups):
        table[list(letters.encode())] = index
    return table


def ascii_codes(sequence: str) -> np.ndarray:
    return np.frombuffer(sequence.encode("ascii"), np.uint8)
