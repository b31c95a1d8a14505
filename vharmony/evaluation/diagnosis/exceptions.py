"""The words that violate a harmony system."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import find_vowel_pairs
from vharmony.models.tiers import Tiers


class DisharmonicWord(NamedTuple):
    """A word that violates a harmony system.

    Attributes
    ----------
    word : str
        The word, or its vowels if the corpus has only patterns.
    tokens : int
        Its frequency.
    vowels : str
        Its vowels, separated by spaces.
    clash : str
        The first two vowels that disagree.
    vowel_indices : tuple of int
        The zero-based indices of those two in `vowels`.
    """

    word: str
    tokens: int
    vowels: str
    clash: str
    vowel_indices: tuple[int, int]


def find_disharmonic_words(
    corpus: Corpus, is_disharmonic: NDArray[np.bool_], is_skipped: NDArray[np.bool_]
) -> tuple[DisharmonicWord, ...]:
    """Return the words with a disharmonic pair, adjacent or across skipped vowels, most frequent first."""
    tiers = Tiers.from_patterns(corpus.patterns)
    names = corpus.names
    pairs = find_vowel_pairs(tiers.vowels, tiers.lengths, is_skipped=is_skipped)
    violations = np.column_stack(pairs)[is_disharmonic[pairs.triggers, pairs.targets]]
    positions = tiers.positions.tolist()
    # In reverse, so that the first violation of each pattern overwrites the later ones.
    first_violations = {
        pattern: (f"{names[trigger]} {names[target]}", (positions[trigger_index], positions[target_index]))
        for trigger, target, trigger_index, target_index, pattern in violations[::-1].tolist()
    }
    spellings = tiers.format_labels(names)
    if corpus.words:
        rows = zip(corpus.words, corpus.word_counts.tolist(), corpus.word_patterns.tolist(), strict=True)
    else:
        rows = zip(spellings, corpus.counts.tolist(), range(len(spellings)), strict=True)
    words = (
        DisharmonicWord(word, count, spellings[pattern], *first_violations[pattern])
        for word, count, pattern in rows
        if pattern in first_violations
    )
    return tuple(sorted(words, key=lambda word: -word.tokens))
