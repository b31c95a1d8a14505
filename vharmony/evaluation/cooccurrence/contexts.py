"""A corpus's vowel pairs, grouped by the intervening vowels and the target's syllable."""

from collections.abc import Collection
from dataclasses import dataclass

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import find_vowel_pairs
from vharmony.models.stems import group_words_by_stem
from vharmony.models.tiers import Integers, Tiers

MAX_SYLLABLE = 6
"""Later syllables are pooled with this one."""


@dataclass(frozen=True)
class ContextPairs:
    """Every occurrence of a pair in one context. The arrays have shape [occurrence]."""

    between: tuple[int, ...]  # the intervening vowels, in word order
    syllable: int | None  # the target's, from 1
    triggers: Integers
    targets: Integers
    weights: Integers
    stems: Integers


def group_pairs(
    corpus: Corpus, skipped: Collection[int], max_between: int, by_syllable: bool, leftward: bool
) -> list[ContextPairs]:
    """Return the adjacent pairs, then those across each sequence of `skipped` vowels, shortest first."""
    patterns, weights, stems = group_words_by_stem(corpus)
    tiers = Tiers.from_patterns([corpus.patterns[pattern] for pattern in patterns.tolist()])
    vowel_count = len(corpus.vowels)
    is_skipped = np.isin(range(vowel_count), list(skipped))

    contexts = []
    for gap in range(max_between + 1 if skipped else 1):
        pairs = find_vowel_pairs(tiers.vowels, tiers.lengths, distance=gap + 1)
        between = tiers.vowels[np.arange(1, gap + 1)[:, None] + pairs.trigger_indices]  # [gap, pair]
        retained = np.flatnonzero(is_skipped[between].all(0))
        between = between[:, retained]
        words = pairs.tier_indices[retained]
        triggers, targets = pairs.trigger_indices[retained], pairs.target_indices[retained]
        if leftward:
            triggers, targets = targets, triggers
        syllables = np.minimum(tiers.positions[targets] + 1, MAX_SYLLABLE if by_syllable else 0)
        keys = np.ravel_multi_index((*between, syllables), (*[vowel_count] * gap, MAX_SYLLABLE + 1))
        order = np.argsort(keys, kind="stable")
        contexts += [
            ContextPairs(
                between=tuple(between[:, rows[0]].tolist()),
                syllable=int(syllables[rows[0]]) or None,
                triggers=tiers.vowels[triggers[rows]],
                targets=tiers.vowels[targets[rows]],
                weights=weights[words[rows]],
                stems=stems[words[rows]],
            )
            for rows in np.split(order, np.flatnonzero(np.diff(keys[order])) + 1)
            if len(rows)
        ]
    return contexts
