"""From the states of a protein's windows to its pooled views. Only one window's states are ever held."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np

from dbp.esm.catalogue import Checkpoint, Pooling
from dbp.esm.sites import load_site_scorer
from dbp.protein import without_his_tag

_TAG_LOGIT = -12.0


@dataclass(frozen=True)
class Embedding:
    views: np.ndarray  # (poolings, width), in the checkpoint's order
    site_logits: np.ndarray  # (length,)

    def select(self, checkpoint: Checkpoint, poolings: Iterable[Pooling]) -> np.ndarray:
        return self.views[[checkpoint.poolings.index(pooling) for pooling in poolings]].ravel()


def _residue_weights(pooling: Pooling, site_logits: np.ndarray) -> np.ndarray:
    return np.exp(site_logits) if pooling.kind == "sites" else np.ones_like(site_logits)


def pool_window(checkpoint: Checkpoint, states: list[np.ndarray]) -> Embedding:
    """One window's weighted sums and maxima, for `join_windows`."""
    logits = load_site_scorer(checkpoint.name).logits(states)
    layer = dict(zip(checkpoint.layers, states, strict=True))
    rows = [
        layer[p.layer].max(axis=0) if p.kind == "max" else _residue_weights(p, logits) @ layer[p.layer]
        for p in checkpoint.poolings
    ]
    return Embedding(np.array(rows), logits)


def join_windows(checkpoint: Checkpoint, sequence: str, windows: list[Embedding]) -> Embedding:
    logits = np.concatenate([window.site_logits for window in windows])
    parts = np.stack([window.views for window in windows], axis=1)
    views = [
        part.max(axis=0) if p.kind == "max" else part.sum(axis=0) / _residue_weights(p, logits).sum()
        for p, part in zip(checkpoint.poolings, parts, strict=True)
    ]
    track = np.full(len(sequence), _TAG_LOGIT, np.float32)
    track[without_his_tag(sequence)] = logits
    return Embedding(np.array(views), track)
