"""PSI-BLAST's ASCII profiles, and pairing them with proteins by their residue column."""

import re
from bisect import bisect_left
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, replace

import numpy as np

from dbp import limits
from dbp.errors import DbpError, LimitError
from dbp.io.text import blocks, opening
from dbp.io.unpack import Member, Source, members, name_of, natural_order
from dbp.protein import PROFILE_COLUMNS, Protein

_COLUMN_LETTERS = re.compile(r"A[ \t]+" + r"[ \t]+".join(PROFILE_COLUMNS[1:]) + r".*")
_ROW = re.compile(r"\n[^\S\n]*(\d+)(?!\S)(?:[^\S\n]+([A-Za-z*-]))?(.*)")
# psiblast rewrites some rare letters as X, so none of them is told apart.
_RARE_AS_X = str.maketrans("BJOUZ", "XXXXX")
_PROBE = 15
LEFTOVER = "matches no protein, so that profile was not used."


@dataclass(frozen=True, eq=False)
class Profile:
    name: str
    residues: str
    scores: np.ndarray  # (rows, 20)
    has_homologs: bool
    stray_rows: int  # after the footer, where psiblast wrote one round over a longer one


def read_member(member: Member) -> Iterator[Profile | DbpError]:
    """Each matrix in one file, or what is wrong with it."""
    pieces = blocks(member, _COLUMN_LETTERS)
    preamble, number = next(pieces), 0
    for number, piece in enumerate(pieces, 1):
        try:
            yield _parse(member.name if number == 1 else f"{member.name} (matrix {number})", piece)
        except DbpError as error:
            yield error
    if not number:
        yield DbpError(
            f"{member.name} is not a PSI-BLAST text profile: it starts with {opening(preamble)}. "
            "Make one with psiblast -out_ascii_pssm, or with `dbp pssm`."
            if preamble.strip()
            else f"{member.name} is empty. psiblast writes no profile for a protein with no hits."
        )


def _parse(name: str, text: str) -> Profile:
    columns = 40 if len(text.partition("\n")[0].split()) >= 40 else 20
    text, _, footer = text.partition("Lambda")
    rows = _ROW.findall(text.replace("-", " -").replace("\xa0", " "))  # old versions fuse numbers: -10-11
    if not rows:
        raise DbpError(f"{name} has column letters but no numbered rows. Run psiblast -out_ascii_pssm again.")
    positions, letters, numbers = zip(*rows, strict=True)
    table = _table(numbers, columns) if all(letters) else None
    if table is None or positions != tuple(map(str, range(1, len(rows) + 1))):
        broken = next(
            (n for n, row in enumerate(rows, 1) if row[0] != str(n) or not row[1] or _table(row[2:], columns) is None),
            len(rows),
        )
        raise DbpError(f"{name} is cut short or damaged at row {broken}. Copy it again, or run psiblast again.")
    residues = "".join(letters).upper().translate(_RARE_AS_X)
    stray_rows = sum(bool(letter) for _, letter, _ in _ROW.findall(footer))
    return Profile(name, residues, table[:, :20].copy(), columns == 20 or bool(table[:, 20:].any()), stray_rows)


def _table(lines: tuple[str, ...], columns: int) -> np.ndarray | None:
    try:
        filled = all(map(str.strip, lines))
        return np.loadtxt(lines, np.int16, comments=None, usecols=range(columns), ndmin=2) if filled else None
    except ValueError:
        return None


class Profiles:
    """The profiles of some sources. A file that is no profile costs a note, unless no file is one."""

    def __init__(self, sources: Iterable[Source]) -> None:
        self.notes: list[str] = []
        profiles, rows = list[Profile](), 0
        for source in sources:
            before = len(profiles) + len(self.notes)
            for found in _read_source(source):
                if isinstance(found, DbpError):
                    self.notes.append(str(found))
                    continue
                profiles.append(found)
                rows += len(found.residues)
                if rows > limits.PROFILE_ROWS:
                    raise LimitError(f"The profiles are over the limit of {limits.PROFILE_ROWS:,} rows. Split the job.")
            if len(profiles) + len(self.notes) == before:
                self.notes.append(f"{name_of(source)} is empty: it holds no files.")
        if self.notes and not profiles:
            raise DbpError(" ".join(self.notes[:3]))
        self._profiles = sorted(profiles, key=lambda p: (p.residues, natural_order(p.name), p.scores.tobytes()))
        self._columns = [profile.residues for profile in self._profiles]
        self._by_ends = {end: p for p in self._profiles for end in (p.residues[:_PROBE], p.residues[-_PROBE:])}
        self._used: set[Profile] = set()

    def __len__(self) -> int:
        return len(self._profiles)

    def __iter__(self) -> Iterator[Profile]:
        return iter(self._profiles)

    def attach(self, protein: Protein) -> Protein:
        """The protein with the profile whose residue column is its sequence or, failing that, starts with it."""
        if protein.skipped or not self._profiles:
            return protein
        sequence = protein.sequence.translate(_RARE_AS_X)
        matches = self._profiles[bisect_left(self._columns, sequence) : bisect_left(self._columns, sequence + "~")]
        if not matches:
            return protein.noted(self._why_unmatched(sequence))
        rows = min(len(match.residues) for match in matches)
        closest = [match for match in matches if len(match.residues) == rows]
        self._used.update(closest)
        chosen, notes = closest[-1], []  # of several rounds, the last sorts last
        if any(not np.array_equal(other.scores, chosen.scores) for other in closest):
            notes.append(f"{len(closest)} different profiles match; {chosen.name} was used")
        if (rows := rows + chosen.stray_rows) > len(sequence):
            notes.append(f"its profile has {rows} rows for {len(sequence)} residues; the surplus was cut")
        if not chosen.has_homologs:
            notes.append("its profile was built from no homolog, so it holds no evolutionary information")
        if closest == [chosen] and _is_named_for_another(chosen.name, protein.id):
            notes.append(f"paired by its residues with {chosen.name}")
        return replace(protein, profile=chosen.scores[: len(sequence)]).noted(*notes)

    def _why_unmatched(self, sequence: str) -> str:
        near = self._by_ends.get(sequence[:_PROBE]) or self._by_ends.get(sequence[-_PROBE:])
        if near is None or abs(len(near.residues) - len(sequence)) > 20 and not sequence.startswith(near.residues):
            return "no profile matches its sequence"
        if sequence.startswith(near.residues):
            return f"no profile: {near.name} has only {len(near.residues)} rows for {len(sequence)} residues"
        position = next(n for n, (a, b) in enumerate(zip(sequence, near.residues, strict=False), 1) if a != b)
        return f"no profile: {near.name} differs from its sequence at position {position}"

    def leftover_notes(self) -> list[str]:
        return [f"{p.name} {LEFTOVER}" for p in self._profiles if p not in self._used]


def _is_named_for_another(file_name: str, id: str) -> bool:
    """The file is named like a UniProt accession that is not this protein's."""
    accession = re.search(r"(?:^|/)([OPQ]\d[A-Z\d]{3}\d)\.[^ ]*$", file_name)
    return bool(accession and accession[1] not in id)


def _read_source(source: Source) -> Iterator[Profile | DbpError]:
    for member in members(source):
        try:
            yield from read_member(member)
        except LimitError:
            raise
        except DbpError as error:
            yield error
