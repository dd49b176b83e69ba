"""What could make a figure look better than the model is."""

from collections import Counter
from dataclasses import dataclass

import numpy as np

from dbp.evaluation.homology import Hits
from dbp.evaluation.metrics import auc
from dbp.io.labels import Labelled
from dbp.protein import has_his_tag

_SHORTCUT_AUC, _SHORTCUT_GAP = 0.7, 0.15


@dataclass(frozen=True)
class Finding:
    check: str
    result: str
    warning: bool


def is_unbalanced(labels: np.ndarray) -> bool:
    return not 0.4 <= labels.mean() <= 0.6


def audit(labelled: Labelled, families: np.ndarray | None) -> list[Finding]:
    labels, sequences = labelled.labels, [protein.sequence for protein in labelled.proteins]
    positives, copies = int(labels.sum()), len(sequences) - len(set(sequences))
    by_length = auc(labels, np.array(list(map(len, sequences))))
    tagged = np.array(list(map(has_his_tag, sequences)))
    tags = tagged[labels == 1].mean(), tagged[labels == 0].mean()
    findings = [
        Finding(
            "Class sizes",
            f"{positives:,} positive and {len(labels) - positives:,} negative.",
            is_unbalanced(labels) or min(positives, len(labels) - positives) < 20,
        ),
        Finding("Duplicates", f"{copies:,} proteins repeat another's sequence; copies share a fold.", copies > 0),
        Finding(
            "Conflicting labels",
            f"{len(labelled.conflicts):,} proteins are labelled both ways, and were left"
            f" out{_such_as(labelled.conflicts)}.",
            bool(labelled.conflicts),
        ),
        Finding(
            "Length shortcut",
            f"Length alone separates the classes with AUC {max(by_length, 1 - by_length):.2f} "
            f"(positives are {'longer' if by_length > 0.5 else 'shorter'}; 0.5 is chance).",
            max(by_length, 1 - by_length) >= _SHORTCUT_AUC,
        ),
        Finding(
            "His-tag shortcut",
            f"{tags[0]:.0%} of positives and {tags[1]:.0%} of negatives carry a His tag.",
            bool(abs(tags[0] - tags[1]) >= _SHORTCUT_GAP),
        ),
    ]
    if families is not None:
        sizes = Counter(families.tolist()).values()
        related = sum(size for size in sizes if size > 1)
        text = (
            f"{related:,} proteins have a relative at 30% identity: {len(sizes):,} families, the largest of"
            f" {max(sizes):,}."
        )
        findings.append(Finding("Relatives", text, related > 0))
    return findings


def audit_overlap(test: Labelled, shared: np.ndarray, hits: Hits | None) -> list[Finding]:
    """`shared` marks the test proteins that are in training, and `hits` lead from test to training proteins."""
    ids = [protein.id for protein, seen in zip(test.proteins, shared, strict=True) if seen]
    text = (
        f"{len(ids):,} of the {len(shared):,} test proteins are in the training set, letter for letter{_such_as(ids)}."
    )
    findings = [Finding("Overlap", text, bool(ids))]
    if hits is not None:
        relatives = len(set(hits.queries[hits.related].tolist()) - set(np.flatnonzero(shared).tolist()))
        text = f"{relatives:,} more test proteins have a relative in training at 30% identity."
        findings.append(Finding("Relatives in training", text, relatives > 0))
    return findings


def _such_as(ids: list[str]) -> str:
    return f" ({', '.join(ids[:4])}{', ...' if len(ids) > 4 else ''})" if ids else ""
