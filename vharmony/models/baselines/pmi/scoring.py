"""Steps 1 to 3 of Caplan & Kodner's learner: count the vowel pairs, score them, and find neutral vowels."""

import math
from collections.abc import Collection
from dataclasses import dataclass, fields, replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import count_vowel_pairs
from vharmony.errors import InputError
from vharmony.models.tiers import Tiers

COUNTING_METHODS = ("adjacent", "symmetric", "local", "all-pairs")
NORMALISATIONS = ("ratio", "rows")
DIVISION_METHODS = ("2-means", "best")


@dataclass(frozen=True)
class Scoring:
    """The learner's settings, which `pmi` documents. The defaults are those of the `default` preset."""

    counting: str = "symmetric"
    normalisation: str = "rows"
    threshold: float = 0.5
    features: bool = True
    guard: bool = True
    drop_rare: bool = False
    division: str = "best"

    def __post_init__(self) -> None:
        _check_choice("counting", self.counting, COUNTING_METHODS)
        _check_choice("normalisation", self.normalisation, NORMALISATIONS)
        _check_choice("division", self.division, DIVISION_METHODS)
        if not 0 < self.threshold < math.inf:
            raise InputError(f"The threshold is {self.threshold}. It must be a positive number, such as 0.5.")

    def get_baseline_score(self, vowel_count: int) -> float:
        """Return the score of a pair of independent vowels."""
        return 1 / vowel_count if self.normalisation == "rows" else 1


def _check_choice(option: str, value: str, choices: Collection[str]) -> None:
    """Raise InputError unless the `value` of `option` is one of `choices`."""
    if value not in choices:
        raise InputError(f"There is no {option} {value!r}. Choose among {', '.join(choices)}.")


PRESETS = {
    "default": Scoring(),
    "poster": Scoring("adjacent", "ratio", division="2-means", guard=False),
    "code": Scoring("all-pairs", "rows", threshold=0.55, features=False, division="2-means", guard=False),
}


def resolve_scoring(preset: str, **overrides: Any) -> Scoring:
    """Return the settings of `preset`, updated with the `overrides` that are not None."""
    _check_choice("preset", preset, tuple(PRESETS))
    for name in overrides:
        _check_choice("scoring option", name, [field.name for field in fields(Scoring)])
    return replace(PRESETS[preset], **{name: value for name, value in overrides.items() if value is not None})


def count_cooccurrences(corpus: Corpus, counting: str) -> NDArray[np.float64]:
    """Return the pair counts C(x|y) as [x, y].

    `adjacent` counts x directly after y. The other methods count both orders: `symmetric` of adjacent vowels,
    `local` of the pairs in a window of three around each vowel, and `all-pairs` of every pair in a word.
    """
    if counting == "all-pairs":
        # Linear in the tier length, unlike a `find_vowel_pairs` call per distance: on 675 unsegmented
        # utterances of up to 94 vowels, 3.8 ms of CPU time against 40 ms.
        pattern_counts = Tiers.from_patterns(corpus.patterns).vowel_counts(len(corpus.vowels))
        return (pattern_counts.T * corpus.counts.astype(float)) @ pattern_counts - np.diag(
            corpus.count_vowels()
        )
    counts = count_vowel_pairs(corpus)
    if counting == "local":
        counts = 2 * counts + count_vowel_pairs(corpus, distance=2)
    return counts.T if counting == "adjacent" else counts + counts.T


def score_pairs(pair_counts: NDArray, vowel_counts: NDArray, normalisation: str) -> NDArray[np.float64]:
    """Return C(x|y) / (C(x) P(y)) under `ratio`, and the same with each row summing to 1 under `rows`.

    Under `rows`, a vowel that is in no pair has a uniform row, and is therefore neutral.
    """
    divisors = compute_score_divisors(pair_counts, vowel_counts, normalisation)
    return np.divide(
        pair_counts, divisors, out=np.full_like(pair_counts, 1 / len(pair_counts)), where=divisors > 0
    )


def compute_score_divisors(
    pair_counts: NDArray, vowel_counts: NDArray, normalisation: str
) -> NDArray[np.float64]:
    """Return the number by which each pair's count is divided to give its score."""
    expected = np.outer(vowel_counts, vowel_counts) / vowel_counts.sum()
    return expected * (pair_counts / expected).sum(1, keepdims=True) if normalisation == "rows" else expected


def is_rare(pair_counts: NDArray, vowel_counts: NDArray) -> NDArray[np.bool_]:
    """Return which vowels are below half the mean count, and have their top score with themselves."""
    prefers_itself = score_pairs(pair_counts, vowel_counts, "rows").argmax(1) == np.arange(len(vowel_counts))
    return prefers_itself & (vowel_counts < vowel_counts.mean() / 2)
