"""From the text of one record to residues, and whether they can be scored."""

import re

from dbp.protein import AMINO_ACIDS, MIN_LENGTH, Protein

SHORTEST_IN_TRAINING = 50

_NOT_SEQUENCE_LINE = re.compile(r"^[^\S\n]*(?:[;#].*|//\s*?|ORIGIN\s*?)$", re.MULTILINE)
_NUMBERING = re.compile(r"(?<!\S)\d+|(?<=[A-Za-z]{10})\d+$", re.MULTILINE)
_INVISIBLE = re.compile(r"[\s\u200b\u00ad\x1a\x00]+")
_GAPS = str.maketrans("", "", "-.~\u2013\u2014")
_STANDARD = str.maketrans("", "", AMINO_ACIDS)
_BASES = str.maketrans("", "", "ACGTUN")


def parse_protein(id: str, text: str, description: str = "") -> Protein:
    """Clean a typed or pasted sequence. One that cannot be scored comes back with the reason in `skipped`."""
    sequence, problem = text.replace("\n", ""), ""
    if not (sequence.isascii() and sequence.isalpha() and (sequence.isupper() or sequence.islower())):
        sequence, problem = _clean(text)
    sequence = sequence.upper()
    odd = sequence.translate(_STANDARD)
    problem = problem or _why_not_a_protein(sequence, odd)
    if problem:
        return Protein(id, sequence, description, skipped=problem)
    notes = []
    if odd:
        notes.append(
            f"{len(odd)} non-standard residue(s) ({', '.join(sorted(set(odd)))}), first at position "
            f"{sequence.index(odd[0]) + 1}: kept in the length, counted as no amino acid"
        )
    if len(sequence) < SHORTEST_IN_TRAINING:
        notes.append(f"{len(sequence)} residues: shorter than anything the paper trained on, so less reliable")
    return Protein(id, sequence, description, notes=tuple(notes))


def _clean(text: str) -> tuple[str, str]:
    text = _NUMBERING.sub("", _NOT_SEQUENCE_LINE.sub("", text))
    letters = _INVISIBLE.sub("", text).rstrip("*.-")
    if "-" not in text and ".." not in text:  # outside an alignment, a full stop is a stop codon
        letters = letters.replace(".", "*")
    letters = letters.translate(_GAPS)
    if prose := next(filter(_is_prose, text.split("\n")), None) or _lone_word(text):
        return letters, f"the line {prose.strip()[:40]!r} is text, not sequence; remove it or start it with ';'"
    stray = re.search("[^A-Za-z]", letters)
    if not stray:
        return letters, ""
    if stray[0] == "*":
        return letters, f"stop codon at position {stray.start() + 1}, which suggests a pseudogene or a wrong frame"
    return letters, f"{stray[0]!r} at position {stray.start() + 1} is not a residue letter"


def _lone_word(text: str) -> str:
    """The one short line with lower case among lines of capitals: a header that lost its '>', or a closing word."""
    lines = text.split()
    odd = [line for line in lines if line != line.upper()]
    if len(odd) != 1 or len(lines) == 1 or not 2 < len(odd[0]) < 30:
        return ""
    following = lines[lines.index(odd[0]) + 1 :]
    return odd[0] if odd[0].istitle() or (following and len(following[0]) > len(odd[0])) else ""


def _is_prose(line: str) -> bool:
    """Words, as against residues in blocks of one width."""
    words = line.split()
    lower = sum(word.islower() for word in words)
    if len(words) < 2 or not (lower or any(word.istitle() and len(word) > 2 for word in words)):
        return False
    in_blocks = len({len(word) for word in words[:-1]}) == 1 and len(words[-1]) <= len(words[0])
    return not (in_blocks and (lower == len(words) or len(words) > 2))


def _why_not_a_protein(sequence: str, odd: str) -> str:
    if not sequence:
        return "no sequence under the header"
    not_bases = sequence.translate(_BASES)
    has_ambiguity_codes_only = len(not_bases) <= 0.1 * len(sequence) and set(not_bases) <= set("RYKMSWBDHVX")
    if len(sequence) >= 10 and (not not_bases or (has_ambiguity_codes_only and {"A", "C", "G"} <= set(sequence))):
        return "a nucleotide sequence; translate it to protein first"
    if len(sequence) < MIN_LENGTH:
        return f"too short: {len(sequence)} residue(s), and {MIN_LENGTH} are needed"
    if 2 * len(odd) > len(sequence):
        return f"{len(odd)} of {len(sequence)} residues are unknown ({', '.join(sorted(set(odd)))})"
    return ""
