"""What the two descriptors on groups of residues share."""

from collections.abc import Sequence

import numpy as np

from dbp.protein import letter_table


def grouped(sequences: Sequence[str], groups: list[str]) -> tuple[np.ndarray, np.ndarray]:
    """The group of every residue, end to end with non-standard letters dropped, and each sequence's new length."""
    table = letter_table(groups)
    translation, dropped = table.astype(np.uint8).tobytes(), bytes(np.flatnonzero(table == len(groups)).tolist())
    codes = [sequence.encode().translate(translation, dropped) for sequence in sequences]
    return np.frombuffer(b"".join(codes), np.uint8), np.array(list(map(len, codes)), int)


def counts_before(values: np.ndarray, kinds: int, sizes: np.ndarray) -> np.ndarray:
    """For values cut into (sequences, parts) of these sizes: how often each kind occurs before each cut of a sequence.

    The shape is (sequences, parts + 1, kinds).
    """
    sequences, parts = sizes.shape
    slots = kinds * np.arange(sequences * (parts + 1)).reshape(sequences, parts + 1)[:, 1:]
    counts = np.bincount(slots.repeat(sizes.ravel()) + values, minlength=sequences * (parts + 1) * kinds)
    return counts.reshape(sequences, parts + 1, kinds).cumsum(axis=1)
