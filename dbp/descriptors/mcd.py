"""Multi-scale continuous and discontinuous descriptor: composition, transition and distribution in 14 regions."""

from collections.abc import Sequence

import numpy as np

from dbp.descriptors.groups import counts_before, grouped

GROUPS = ["AGV", "ILFP", "C", "YMTS", "HNQW", "RK", "DE"]
# Runs of adjacent fifths as (first, past the last), in the order of their 5-bit numbers.
REGIONS = [(first, stop) for first in range(4, -1, -1) for stop in range(first + 1, 6) if (first, stop) != (0, 5)]

_FIRST, _STOP = np.array(REGIONS).T
_LOW, _HIGH = np.triu_indices(7, 1)
PAIR_OF = np.full((7, 7), 21)  # 21 is a pair of like groups
PAIR_OF[_LOW, _HIGH] = PAIR_OF[_HIGH, _LOW] = np.arange(21)


def mcd(sequences: Sequence[str]) -> np.ndarray:
    """882 values for each sequence: for each region, 7 shares, 21 transitions and 35 positions."""
    groups, lengths = grouped(sequences, GROUPS)
    if not len(groups):
        return np.zeros((len(sequences), 882))
    cuts = np.minimum(-(-lengths[:, None] // 5) * np.arange(6), lengths[:, None])
    sizes, letters = np.diff(cuts), (cuts[:, _STOP] - cuts[:, _FIRST])[:, :, None]
    before = counts_before(groups, 7, sizes)
    counts = before[:, _STOP] - before[:, _FIRST]

    # Each letter is paired with the one before. A fifth's first letter is counted apart: a region leaves it out.
    first_and_rest = np.stack([sizes > 0, np.maximum(sizes - 1, 0)], axis=2).reshape(-1, 10)
    pairs = counts_before(PAIR_OF.take(7 * np.roll(groups, 1) + groups), 22, first_and_rest)[:, :, :21]
    transitions = pairs[:, 2 * _STOP] - pairs[:, 2 * _FIRST + 1]

    # All positions, by group and then in order; and where each sequence's members of each group start among them.
    by_group, totals = groups.argsort(kind="stable"), before[:, 5]
    first_member = (totals.T.cumsum().reshape(7, -1).T - totals)[:, None] + before[:, _FIRST]
    ranks = np.maximum((counts[..., None] * np.arange(5) - 1) >> 2, 0)  # ceil(count * quarters / 4), from 0
    start = (lengths.cumsum() - lengths)[:, None] + cuts[:, _FIRST]
    positions = by_group.take(first_member[..., None] + ranks, mode="clip") - (start - 1)[..., None, None]
    positions[counts == 0] = 0

    values = np.concatenate([counts, transitions, positions.reshape(-1, 14, 35)], axis=2) / np.maximum(letters, 1)
    values[:, :, 7:28] = transitions / np.maximum(letters - 1, 1)
    return values.reshape(-1, 882)
