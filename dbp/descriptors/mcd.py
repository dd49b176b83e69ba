"""Multi-scale continuous and discontinuous descriptor: composition, transition and distribution in 14 regions."""

import numpy as np

from dbp.protein import ascii_codes, letter_table

GROUPS = ["AGV", "ILFP", "C", "YMTS", "HNQW", "RK", "DE"]
# Runs of adjacent fifths as (first, past the last), in the order of their 5-bit numbers.
REGIONS = [(first, stop) for first in range(4, -1, -1) for stop in range(first + 1, 6) if (first, stop) != (0, 5)]

_GROUP_OF = letter_table(GROUPS).astype(np.uint8)
_FIRST, _STOP = np.array(REGIONS).T
_LOW, _HIGH = np.triu_indices(7, 1)
PAIR_OF = np.full((7, 7), 21)
PAIR_OF[_LOW, _HIGH] = PAIR_OF[_HIGH, _LOW] = np.arange(21)
_QUARTERS = np.arange(5)


def mcd(sequence: str) -> np.ndarray:
    """882 values: for each region, 7 shares, 21 transitions and 35 positions."""
    groups = _GROUP_OF[ascii_codes(sequence)]
    groups = groups[groups < 7]
    length = len(groups)
    if not length:
        return np.zeros(882)
    size = -(-length // 5)
    segment = np.arange(length) // size
    start = np.minimum(_FIRST * size, length)
    letters = np.minimum(_STOP * size, length) - start
    divisor = np.maximum(letters, 1)[:, None]

    before = np.bincount((segment + 1) * 7 + groups, minlength=42).reshape(6, 7).cumsum(axis=0)
    counts = before[_STOP] - before[_FIRST]

    # Slot 2s holds the pairs inside segment s, and slot 2s + 1 the pair that joins it to the next.
    slots = segment[:-1] + segment[1:]
    pairs = np.bincount((slots + 1) * 22 + PAIR_OF[groups[:-1], groups[1:]], minlength=220)
    pairs_before = pairs.reshape(10, 22)[:, :21].cumsum(axis=0)
    transitions = (pairs_before[2 * _STOP - 1] - pairs_before[2 * _FIRST]) / np.maximum(divisor - 1, 1)

    by_group = groups.argsort(kind="stable")
    first_member = before[5].cumsum() - before[5] + before[_FIRST]
    ranks = np.maximum((counts[:, :, None] * _QUARTERS + 3) // 4, 1)
    positions = by_group.take(first_member[:, :, None] + ranks - 1, mode="clip") + 1 - start[:, None, None]
    distribution = (positions * (counts > 0)[:, :, None]).reshape(14, 35) / divisor
    return np.concatenate([counts / divisor, transitions, distribution], axis=1).ravel()
