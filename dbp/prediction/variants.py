"""What if: a protein with typed substitutions and deletions."""

import re
from dataclasses import dataclass

import numpy as np

from dbp.errors import DbpError
from dbp.io.sequence import parse_protein
from dbp.protein import AMINO_ACIDS, Protein

CAVEAT = (
    "The model was not trained on variants: a change in score is a hint about what it looks at, not a measured effect."
)
_EDIT = re.compile(
    r"(?:(?P<verb>del(?:ete)?|keep|Δ)\s*(?P<start>\d{1,9})(?:\s*(?:-|\u2013|\.\.|_|:)\s*(?P<end>\d{1,9}))?"
    r"|(?:p\.)?(?P<old>[A-Z]{3}|[A-Z])(?P<at>\d{1,9})(?P<new>[A-Z]{3}|[A-Z])|(?P<other>[^\s,;/+]+))(?![^\s,;/+])",
    re.IGNORECASE,
)


@dataclass(frozen=True)
class Variant:
    protein: Protein
    positions: np.ndarray  # of its residues in the original, from 1


def apply_edits(protein: Protein, edits: str) -> Variant:
    """Edits such as 'R273H', 'del 1-60' and 'keep 100-200'. Every position refers to the original.

    >>> apply_edits(Protein("p", "MKPVTLYDVAEYAGVSYQTVSRVVNQASH"), "K2A, del 3-5").protein.sequence
    'MALYDVAEYAGVSYQTVSRVVNQASH'
    """
    from Bio.SeqUtils import seq1

    letters, length = list(protein.sequence), len(protein.sequence)
    deleted, kept, changed = np.zeros(length, bool), np.zeros(length, bool), set()
    for edit in _EDIT.finditer(edits):
        if edit["other"]:
            raise DbpError(
                f"{edit[0][:40]!r} is not an edit. Write a substitution (R273H), 'del 1-60' or 'keep 100-200'."
            )
        start = int(edit["at"] or edit["start"])
        end = int(edit["end"] or start)
        if not 1 <= start <= end <= length:
            raise DbpError(f"{edit[0]}: positions must run upwards, between 1 and {length}.")
        if edit["verb"]:
            (kept if edit["verb"].lower() == "keep" else deleted)[start - 1 : end] = True
            continue
        old, new = (seq1(name) if len(name) == 3 else name.upper() for name in (edit["old"], edit["new"]))
        if protein.sequence[start - 1] != old:
            raise DbpError(
                f"{edit[0]}: position {start} holds {protein.sequence[start - 1]}, not {old}. Check the numbering."
            )
        if new not in AMINO_ACIDS:
            raise DbpError(f"{edit[0]}: {edit['new']} is not one of the 20 amino acids.")
        if start in changed:
            raise DbpError(f"{edit[0]}: position {start} is substituted twice.")
        changed.add(start)
        letters[start - 1] = new
    remaining = np.flatnonzero(~deleted & (kept if kept.any() else True))
    variant = parse_protein(f"{protein.id} {edits.strip()}", "".join(letters[index] for index in remaining))
    if variant.skipped:
        raise DbpError(
            f"The edited protein cannot be scored: {variant.skipped if len(remaining) else 'nothing is left'}."
        )
    return Variant(variant, remaining + 1)
