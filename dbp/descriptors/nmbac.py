"""Normalised Moreau-Broto autocorrelation of six physical properties, and the residue shares."""

import numpy as np

from dbp.descriptors.lags import LARGEST_LAG, lagged_products, pair_counts
from dbp.paths import ASSETS
from dbp.protein import AMINO_ACIDS, ascii_codes, letter_table

PROPERTIES = ("hydrophobicity", "side-chain volume", "polarity", "polarisability", "accessible area", "net charge")

_INDEX_OF = letter_table(AMINO_ACIDS)
_SCALES = np.pad(np.loadtxt(ASSETS / "nmbac_scales.tsv", skiprows=1, usecols=range(1, 7)).T, ((0, 0), (0, 1)))


def nmbac(sequence: str, lag: int = 30) -> np.ndarray:
    """6 * lag + 20 values: property, then lag; then the shares in alphabetical order."""
    residues = _INDEX_OF[ascii_codes(sequence)]
    correlations = lagged_products(_SCALES.take(residues, axis=1), lag) / pair_counts(len(residues), lag)
    return np.concatenate([correlations.ravel(), np.bincount(residues, minlength=21)[:20] / len(residues)])


def columns(lag: int) -> np.ndarray:
    """Where the values of this lag are among those of the largest."""
    correlations = np.arange(6 * LARGEST_LAG).reshape(6, -1)[:, :lag]
    return np.concatenate([correlations.ravel(), 6 * LARGEST_LAG + np.arange(20)])
