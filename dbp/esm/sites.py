"""The binding-site scorer: how likely each residue is to touch DNA, given that the protein binds it."""

from dataclasses import dataclass
from functools import cache

import numpy as np

from dbp.paths import ASSETS

_NEIGHBOURS = 4


@dataclass(frozen=True)
class SiteScorer:
    """A one-layer network on each residue's state, then a logistic regression on its neighbours' scores."""

    hidden_weights: np.ndarray  # (2, width, hidden), for the last two of the checkpoint's layers
    hidden_bias: np.ndarray
    output_weights: np.ndarray
    output_bias: np.ndarray
    context_weights: np.ndarray
    context_bias: np.ndarray

    def own_scores(self, states: list[np.ndarray]) -> np.ndarray:
        hidden = states[-2] @ self.hidden_weights[0] + states[-1] @ self.hidden_weights[1] + self.hidden_bias
        return np.maximum(hidden, 0) @ self.output_weights + self.output_bias

    def logits(self, states: list[np.ndarray]) -> np.ndarray:
        return (context(self.own_scores(states)) @ self.context_weights + self.context_bias).astype(np.float32)


def moving_mean(values: np.ndarray, reach: int) -> np.ndarray:
    """The mean of each value and up to `reach` on either side."""
    totals = np.concatenate([[0], np.cumsum(values, dtype=np.float64)])
    position = np.arange(len(values))
    start, stop = np.maximum(position - reach, 0), np.minimum(position + reach + 1, len(values))
    return (totals[stop] - totals[start]) / (stop - start)


def context(scores: np.ndarray) -> np.ndarray:
    """For each residue: its neighbours' scores, and the mean score and mean excess over wider stretches."""
    around = np.arange(len(scores))[:, None] + np.arange(-_NEIGHBOURS, _NEIGHBOURS + 1)
    excess = np.maximum(scores + 2, 0)
    means = [moving_mean(values, reach) for values in (scores, excess) for reach in (7, 25, len(scores))]
    return np.column_stack([scores.take(around, mode="clip"), *means])


@cache
def load_site_scorer(name: str) -> SiteScorer:
    with np.load(ASSETS / "sites" / f"{name}.npz") as arrays:
        return SiteScorer(**{key: arrays[key].astype(np.float32) for key in arrays})
