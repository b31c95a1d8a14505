"""The vectorised pair table equals that of a loop over the tiers."""

import numpy as np
import pytest

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import count_vowel_pairs, find_triggers, find_vowel_pairs

VOWEL_COUNT = 5


def draw_tiers(rng):
    """Return the vowels and lengths of up to 11 tiers, some of them empty, and a mask of skipped vowels."""
    lengths = rng.integers(7, size=rng.integers(12))
    return rng.integers(VOWEL_COUNT, size=lengths.sum()), lengths, rng.random(VOWEL_COUNT) < rng.random()


def iterate_tiers(lengths):
    """Yield the token indices of each tier."""
    for end, length in zip(lengths.cumsum(), lengths, strict=True):
        yield range(end - length, end)


@pytest.mark.parametrize("distance", [1, 2, 5])
@pytest.mark.parametrize("has_mask", [False, True])
def test_pairs_and_counts_equal_those_of_a_loop(distance, has_mask):
    rng = np.random.default_rng(distance)
    for _ in range(200):
        vowels, lengths, is_skipped = draw_tiers(rng)
        weights = rng.integers(1, 9, len(lengths))
        expected_rows = []
        expected_counts = np.zeros((VOWEL_COUNT, VOWEL_COUNT))
        for tier_index, tier in enumerate(iterate_tiers(lengths)):
            tokens = [token for token in tier if not (has_mask and is_skipped[vowels[token]])]
            for trigger, target in zip(tokens, tokens[distance:], strict=False):
                expected_rows.append((vowels[trigger], vowels[target], trigger, target, tier_index))
                expected_counts[vowels[trigger], vowels[target]] += weights[tier_index]

        pairs = find_vowel_pairs(vowels, lengths, distance, is_skipped if has_mask else None)
        assert list(zip(*pairs, strict=True)) == expected_rows
        np.testing.assert_array_equal(pairs.to_counts(VOWEL_COUNT, weights), expected_counts, strict=True)
        assert pairs.to_counts(VOWEL_COUNT).sum() == len(expected_rows)


def test_triggers_equal_those_of_a_loop():
    rng = np.random.default_rng(0)
    for _ in range(200):
        vowels, lengths, is_skipped = draw_tiers(rng)
        expected = [
            max(
                (earlier for earlier in range(tier.start, token) if not is_skipped[vowels[earlier]]),
                default=-1,
            )
            for tier in iterate_tiers(lengths)
            for token in tier
        ]
        assert find_triggers(vowels, lengths, is_skipped).tolist() == expected


def test_a_corpus_weights_its_pairs_by_pattern_count():
    corpus = Corpus.from_patterns("aei", [(0, 2, 1), (1, 1), (2,)], [3, 2, 7])
    assert count_vowel_pairs(corpus).tolist() == [[0, 0, 3], [0, 2, 0], [0, 3, 0]]
    assert count_vowel_pairs(corpus, distance=2).tolist() == [[0, 3, 0], [0, 0, 0], [0, 0, 0]]
    is_skipped = np.array([False, False, True])
    assert count_vowel_pairs(corpus, is_skipped=is_skipped).tolist() == [[0, 3, 0], [0, 2, 0], [0, 0, 0]]
