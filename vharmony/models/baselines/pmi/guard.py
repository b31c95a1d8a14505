"""Minimum-evidence checks (`guard=True`), which the published PMI learner lacks.

The published threshold treats any low score as harmony: the empty row of a stray letter, a count that is low
through sampling noise, or a low self-transition because doubled letters were read as one vowel.
"""

import numpy as np
from numpy.typing import NDArray

from vharmony.models.baselines.pmi.partition import compute_expected_counts

MIN_VOWEL_FRACTION = 0.002
"""A vowel with a smaller fraction of the tokens is dropped."""

MIN_COVERAGE = 0.35
"""The minimum fraction of the vowel tokens that must be in a system's classes."""

MIN_MIXED_FRACTION = 0.05
"""The minimum fraction of pairs that would mix the classes under independence. A few umlauts fall short."""


def find_active_vowels(
    pair_counts: NDArray, threshold_counts: NDArray, frequencies: NDArray, threshold: float
) -> list[NDArray]:
    """Return the indices of the non-neutral vowels under a lenient criterion, and under a strict one.

    `threshold_counts` is the count at which each pair's score equals `threshold`. The lenient criterion needs
    a deficit of one Poisson standard deviation with any other vowel. The strict one needs a deficit of two,
    with vowels whose `frequencies` sum to at least `threshold`.
    """
    is_off_diagonal = ~np.eye(len(pair_counts), dtype=bool)
    lenient_mass, strict_mass = (
        (is_off_diagonal & (pair_counts < threshold_counts - z_score * np.sqrt(threshold_counts)))
        @ frequencies
        for z_score in (1, 2)
    )
    return [np.flatnonzero(lenient_mass), np.flatnonzero(strict_mass >= threshold)]


def is_harmonic(pair_counts: NDArray, sides: NDArray, threshold: float) -> bool:
    """Return whether `pair_counts` support the feature-based partition `sides`.

    The classes must contain half of the vowels. The O/E of mixed pairs must be below `threshold`, also
    relative to the O/E of distinct vowels within a class, so that vowel copying alone does not pass.
    """
    if 2 * np.count_nonzero(sides) < len(sides):
        return False
    expected = compute_expected_counts(pair_counts)
    agreement = np.outer(sides, sides) * ~np.eye(len(pair_counts), dtype=bool)
    mixed_ratio, within_ratio = (
        pair_counts[mask].sum() / expected[mask].sum() if expected[mask].any() else 1
        for mask in (agreement < 0, agreement > 0)
    )
    return bool(mixed_ratio < threshold * min(1, within_ratio))


def get_coverage_rejection(sides: NDArray, frequencies: NDArray) -> str | None:
    """Return the reason why the classes cover too little of the corpus to be a system, or None."""
    if frequencies[sides != 0].sum() < MIN_COVERAGE:
        return f"the classes hold under {MIN_COVERAGE:.0%} of the vowel tokens"
    if 2 * frequencies[sides == 1].sum() * frequencies[sides == -1].sum() < MIN_MIXED_FRACTION:
        return f"even by chance, under {MIN_MIXED_FRACTION:.0%} of the pairs would mix the classes"
    if 3 * np.count_nonzero(sides) < len(frequencies):
        return "the classes hold under a third of the different vowels"
    return None
