"""The trigger-target pairs of vowel tiers, and their counts.

Tiers are passed concatenated: `vowels` [token] holds each token's vowel index, and `lengths` [tier] the token
count of each tier. The trigger precedes its target: for leftward harmony, swap them or transpose the counts.
"""

from itertools import chain
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus

type Integers = NDArray[np.int64]
type VowelMask = NDArray[np.bool_]


class VowelPairs(NamedTuple):
    """A table with a row for each pair, in token order. Every column has shape [pair]."""

    triggers: Integers  # vowel indices
    targets: Integers
    trigger_indices: Integers  # token indices
    target_indices: Integers
    tier_indices: Integers

    def to_counts(self, vowel_count: int, tier_weights: NDArray | None = None) -> NDArray:
        """Return the counts [trigger, target]: integers, or floats if weighted by `tier_weights` [tier]."""
        weights = None if tier_weights is None else tier_weights[self.tier_indices]
        counts = np.bincount(self.triggers * vowel_count + self.targets, weights, vowel_count**2)
        # bincount returns integers for an empty input, even with weights.
        return counts.reshape(vowel_count, vowel_count).astype(int if weights is None else float)


def find_triggers(vowels: Integers, lengths: Integers, is_skipped: VowelMask) -> Integers:
    """Return for each token the index of the nearest earlier token in its tier that is not skipped, or -1.

    Unlike `find_vowel_pairs`, this gives a trigger to the skipped tokens too. `is_skipped` has shape [vowel].
    """
    candidates = np.where(is_skipped[vowels], -1, np.arange(len(vowels)))
    nearest = np.maximum.accumulate(np.r_[-1, candidates])[:-1]
    tier_starts = np.repeat(np.cumsum(lengths) - lengths, lengths)
    return np.where(nearest >= tier_starts, nearest, -1)


def find_vowel_pairs(
    vowels: Integers, lengths: Integers, distance: int = 1, is_skipped: VowelMask | None = None
) -> VowelPairs:
    """Return the pairs of tokens that are `distance` >= 1 apart in one tier; 1 gives adjacent tokens.

    The vowels marked in `is_skipped` [vowel] are deleted from the tiers first, so they are in no pair.
    """
    tier_indices = np.repeat(np.arange(len(lengths)), lengths)
    tokens = np.arange(len(vowels)) if is_skipped is None else np.flatnonzero(~is_skipped[vowels])
    earlier, later = tokens[:-distance], tokens[distance:]
    is_in_one_tier = tier_indices[earlier] == tier_indices[later]
    earlier, later = earlier[is_in_one_tier], later[is_in_one_tier]
    return VowelPairs(vowels[earlier], vowels[later], earlier, later, tier_indices[later])


def count_vowel_pairs(corpus: Corpus, distance: int = 1, is_skipped: VowelMask | None = None) -> NDArray:
    """Return the float counts [trigger, target] of `find_vowel_pairs`, weighted by `corpus.counts`."""
    vowels = np.fromiter(chain.from_iterable(corpus.patterns), np.int64)
    lengths = np.fromiter(map(len, corpus.patterns), np.int64)
    return find_vowel_pairs(vowels, lengths, distance, is_skipped).to_counts(
        len(corpus.vowels), corpus.counts
    )
