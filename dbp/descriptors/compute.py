"""Computing descriptors for a list of proteins."""

from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from dbp.descriptors import DESCRIPTORS
from dbp.esm.embedding import embed
from dbp.esm.store import EmbeddingStore
from dbp.progress import Progress, silent
from dbp.protein import Protein

_BATCH_PROTEINS, _BATCH_RESIDUES = 256, 50_000


@dataclass
class Description:
    values: dict[str, np.ndarray]  # a (proteins, width) table for each descriptor
    site_logits: list[np.ndarray] | None  # for each protein, if a language model was run


def describe(
    proteins: Sequence[Protein],
    names: Iterable[str],
    lags: Mapping[str, int] | None = None,
    progress: Progress = silent,
    store: EmbeddingStore | None = None,
) -> Description:
    """Every protein must have a profile, if any of the descriptors needs one."""
    rows = [DESCRIPTORS[name] for name in names]
    sequences = [protein.sequence for protein in proteins]
    checkpoints = dict.fromkeys(row.checkpoint for row in rows if row.checkpoint)
    embeddings = {checkpoint: embed(sequences, checkpoint, progress, store) for checkpoint in checkpoints}
    values = {}
    for row in rows:
        lag = (lags or {}).get(row.name, row.lag)
        if row.checkpoint:
            views = [embedding.select(row.checkpoint, row.poolings) for embedding in embeddings[row.checkpoint]]
            values[row.name] = np.array(views, np.float32).reshape(-1, row.size)
        elif row.compute:
            subjects = [protein.profile for protein in proteins] if row.needs_profile else sequences
            values[row.name] = row.compute(subjects, *filter(None, [lag])).reshape(-1, row.width(lag))
    last = list(embeddings.values())[-1:]
    return Description(values, [embedding.site_logits for embedding in last[0]] if last else None)


def batches(proteins: Iterable[Protein]) -> Iterator[list[Protein]]:
    """Consecutive records, a few seconds' work at a time."""
    batch: list[Protein] = []
    residues = 0
    for protein in proteins:
        batch.append(protein)
        residues += len(protein.sequence)
        if len(batch) >= _BATCH_PROTEINS or residues >= _BATCH_RESIDUES:
            yield batch
            batch, residues = [], 0
    if batch:
        yield batch
