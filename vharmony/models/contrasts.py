"""How a feature divides the vowels of a corpus, and which of them are neutral to it."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import count_vowel_pairs
from vharmony.datasets.vowels import Vowel, get_feature


def assign_sides(corpus: Corpus, feature_name: str) -> list[int]:
    """Return each vowel's side in the feature: +1, -1, or 0 if it is neutral or its sound is unknown.

    A vowel is neutral if it has no counterpart in the other class and combines freely with that class,
    as Finnish i and e do in backness, or Swahili a in height.
    """
    feature = get_feature(feature_name)
    sides = feature.get_sides(corpus.vowels)
    if feature.is_privative or not {1, -1} <= set(sides):
        return sides
    pair_counts = count_vowel_pairs(corpus.to_types())
    has_counterpart = find_counterparts(corpus.vowels, sides)
    # One vowel per iteration: a neutral vowel left in a class inflates the scores of the other class.
    while True:
        scores = _score_neutrality(pair_counts + pair_counts.T, np.array(sides), has_counterpart)
        scores[has_counterpart] = 0
        if scores.max() <= 0:
            return sides
        sides[scores.argmax()] = 0


def find_counterparts(vowels: Sequence[Vowel], sides: Sequence[int]) -> NDArray[np.bool_]:
    """Return, for each vowel, whether it is the nearest of its class to some vowel of the other class."""
    distances = np.array([[_measure_distance(a, b) for b in vowels] for a in vowels], dtype=float)
    is_opposed = np.outer(sides, sides) < 0
    min_distances = distances.min(1, where=is_opposed, initial=np.inf, keepdims=True)
    return (is_opposed & (distances == min_distances)).any(0)


def _score_neutrality(pair_counts: NDArray, sides: NDArray, has_counterpart: NDArray) -> NDArray:
    """Return a score for each vowel, from its observed/expected ratio of pairs with the other class.

    The score is positive if that ratio is nearer to 1 than to the ratio of the vowels with counterparts.
    """
    counts = pair_counts * np.abs(sides)
    expected_counts = np.outer(counts.sum(1), np.abs(sides) @ counts) / max(np.abs(sides) @ counts.sum(1), 1)
    is_opposed = np.outer(sides, sides) < 0
    observed = (counts * is_opposed).sum(1)
    expected = (expected_counts * is_opposed).sum(1)
    baseline_ratio = min(observed[has_counterpart].sum() / max(expected[has_counterpart].sum(), 1e-9), 1)
    return observed / expected.clip(1e-9) - (1 + baseline_ratio) / 2


def _measure_distance(a: Vowel, b: Vowel) -> int:
    """Return the steps between two vowels on the chart, plus 3 each if one alone is rounded or non-high.

    An unknown sound counts as close and front.
    """
    steps = abs((a.height or 0) - (b.height or 0)) + abs((a.backness or 0) - (b.backness or 0))
    return steps + 3 * (a.rounded != b.rounded) + 3 * ((a.is_mid or a.is_low) != (b.is_mid or b.is_low))
