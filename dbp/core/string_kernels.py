"""Kernels on sequences themselves."""

from collections import Counter
from math import sqrt


def identity_kernel(a: str, b: str) -> float:
    """Positions that hold the same letter, over the longer length.

    >>> identity_kernel("MKRIS", "MKAI")
    0.6
    """
    return sum(x == z for x, z in zip(a, b, strict=False)) / max(len(a), len(b), 1)


def spectrum(sequence: str, k: int) -> Counter[str]:
    return Counter(sequence[start : start + k] for start in range(len(sequence) - k + 1))


def spectrum_kernel(a: str, b: str, k: int = 3) -> float:
    """The cosine of two sequences' k-mer counts.

    >>> spectrum_kernel("MKRIS", "AMKRI", k=2)
    0.75
    """
    x, z = spectrum(a, k), spectrum(b, k)
    norms = sqrt(sum(n * n for n in x.values()) * sum(n * n for n in z.values()))
    return sum(n * z[word] for word, n in x.items()) / norms if norms else 0.0
