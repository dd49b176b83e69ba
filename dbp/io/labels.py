"""Labelled proteins, from two FASTA files, from FASTA headers or from a table."""

import re
from collections import defaultdict
from dataclasses import dataclass, replace

import numpy as np

from dbp.errors import DbpError
from dbp.io.label_table import join_table, proteins_in_table
from dbp.io.label_values import canonical, looks_like_label, positive_values
from dbp.io.pssm import LEFTOVER
from dbp.io.reading import Sources, as_list, read_proteins, with_profiles
from dbp.io.unpack import Source, name_of, rereadable
from dbp.protein import Batch, Protein, digest


@dataclass(frozen=True)
class Labelled:
    """Usable proteins in an order that depends on their content alone, and notes on all that was left out."""

    name: str
    proteins: list[Protein]
    labels: np.ndarray
    notes: list[str]
    conflicts: list[str]  # ids that were left out for having both labels

    def sharing_profiles_with(self, other: "Labelled") -> "Labelled":
        """Where two sets were read with the same profiles, one that the other set used is not a leftover."""
        return replace(self, notes=[note for note in self.notes if not note.endswith(LEFTOVER) or note in other.notes])

    def having_profiles(self) -> "Labelled":
        keep = np.array([protein.profile is not None for protein in self.proteins])
        if not keep.any():
            raise DbpError("These descriptors need profiles, and no protein has one. Add them (--pssm), or use others.")
        notes = [f"{p.id}: skipped: the chosen descriptors need a profile" for p in self.proteins if p.profile is None]
        kept = [protein for protein in self.proteins if protein.profile is not None]
        return _checked(replace(self, proteins=kept, labels=self.labels[keep], notes=self.notes + notes))


def read_labelled(
    fasta: Sources = (),
    *,
    positive: Sources = (),
    negative: Sources = (),
    labels: Source | None = None,
    positive_label: str | None = None,
    label_column: str | None = None,
    pssm: Sources = (),
) -> Labelled:
    """Give `positive` and `negative`; or `fasta` with labels in its headers or in the table `labels`."""
    fasta, positive, negative = as_list(fasta), as_list(positive), as_list(negative)
    if bool(positive) != bool(negative) or bool(positive) == bool(fasta or labels):
        raise DbpError(
            "Give either a positive and a negative FASTA file, or one FASTA with labels in its headers or in a table."
        )
    name = ", ".join(map(name_of, [*fasta, *positive, *negative, *filter(None, [labels])]))
    if positive:
        yes, no = read_proteins(positive), read_proteins(negative)
        batch = Batch(yes.proteins + no.proteins, yes.notes + no.notes)
        cells, positive_label = [["1"]] * len(yes.proteins) + [["0"]] * len(no.proteins), "1"
    elif labels:
        labels = rereadable(labels)
        batch = read_proteins(fasta) if fasta else proteins_in_table(labels)
        cells, notes = join_table(labels, batch.proteins, label_column)
        batch.notes += notes
    else:
        batch = read_proteins(fasta)
        cells = [[cell] for cell in _header_labels(batch.proteins, positive_label, label_column, name)]
    positives = positive_values((cell for given in cells for cell in given), positive_label, name)
    classes = [{canonical(cell) in positives for cell in given if canonical(cell)} for given in cells]
    return _settle(name, with_profiles(batch, pssm), classes)


def _header_labels(proteins: list[Protein], positive_label: str | None, wanted: str | None, name: str) -> list[str]:
    """From `label=X`, from a field after a '|' (numbered from the id's 1), or from a description of one word."""
    headers = [f"{protein.id} {protein.description}" for protein in proteins]
    fields = [[] if header.startswith("gi|") else header.split("|") for header in headers]
    columns = {
        str(at + 1): [given[at].strip().partition(" ")[0] if len(given) > at else "" for given in fields]
        for at in range(1, min(max(map(len, fields)), 20))
    }
    columns["description"] = [p.description if len(p.description.split()) == 1 else "" for p in proteins]
    for tag in ("class", "label"):
        found = (re.search(rf"(?i)\b{tag}[=:]\s*([^\s|;,\]]+)", header) for header in headers)
        columns[tag] = [match[1] if match else "" for match in found]
    # iFeature's headers end in the name of the split, which moves up where a label is missing.
    columns = {
        key: [cell * (cell not in ("training", "testing")) for cell in column] for key, column in columns.items()
    }
    columns = {key: column for key, column in columns.items() if 2 * sum(map(bool, column)) > len(column)}
    values = {key: set(map(canonical, column)) - {""} for key, column in columns.items()}
    choices = [
        [key for key in columns if key == "label"],
        [
            key
            for key in columns
            if len(values[key]) <= 4 and 2 * sum(map(looks_like_label, columns[key])) > len(headers)
        ],
        [key for key in columns if len(values[key]) == 2 or canonical(positive_label or "") in values[key]],
    ]
    best = [key for key in columns if key == wanted] if wanted else next(filter(None, choices), [])
    if len({tuple(columns[key]) for key in best}) > 1:
        raise DbpError(
            f"Several fields in the headers of {name} could be the labels. Give --label-column {' or '.join(best)}."
        )
    if not best:
        raise DbpError(
            f"The headers of {name} hold no labels (such as >P03023|1 or >P03023 label=yes). "
            "Give a table of labels (--labels), or one FASTA file for each class."
        )
    return columns[best[0]]


def _settle(name: str, batch: Batch, classes: list[set[bool]]) -> Labelled:
    """Leave out, by name, each protein that has no label or both."""
    by_sequence: dict[str, list[tuple[Protein, set[bool]]]] = defaultdict(list)
    for protein, given in zip(batch.proteins, classes, strict=True):
        by_sequence[protein.sequence].append((protein, given))
    records, kept, conflicts = [], {}, []
    for copies in by_sequence.values():
        disputed = len(set().union(*(given for _, given in copies))) > 1
        conflicts += [protein.id for protein, _ in copies if disputed]
        for protein, given in copies:
            key = digest(protein.sequence), re.sub(r" \(\d+\)$", "", protein.id)
            reason = (
                protein.skipped
                or ("it has no label" if not given else "")
                or (
                    f"its sequence is labelled as both classes ({', '.join(p.id for p, _ in copies[:5])})"
                    if disputed
                    else ""
                )
                or ("it repeats an earlier record, and is counted once" if key in kept else "")
            )
            records.append(replace(protein, skipped=reason))
            if not reason:
                kept[key] = protein, int(min(given))
    ordered = [kept[key] for key in sorted(kept)]
    labels = np.array([label for _, label in ordered], int)
    return _checked(
        Labelled(name, [protein for protein, _ in ordered], labels, Batch(records, batch.notes).all_notes(), conflicts)
    )


def _checked(labelled: Labelled) -> Labelled:
    if len(set(labelled.labels.tolist())) < 2:
        reasons = " ".join(labelled.notes[:3])
        raise DbpError(f"{labelled.name} leaves usable proteins of one class at most, and both are needed. {reasons}")
    return labelled
