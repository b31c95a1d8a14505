"""A corpus as counts of each vowel in each context, deduplicated within each stem."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.models.stems import compute_stem_indices
from vharmony.models.tiers import Floats, Integers, Tiers

POSITIONS = "first", "second", "later", "last"

CONTEXT_LENGTH = 3
"""The number of earlier vowels in a context. Agreement crosses two, as in Hungarian's count effect."""

MAX_VOWELS_PER_WORD = 20
"""A longer word is unsegmented text or an error, and is excluded."""


@dataclass(frozen=True, eq=False)
class Contexts:
    """The distinct contexts of the tokens of some tiers.

    In `earlier`, the index `vowel_count` stands for the word boundary, and `vowel_count + 1` for padding
    before it. A word's first vowel has only padding, since no system binds it.
    """

    keys: Integers  # [context]: a unique identifier, ascending
    position: Integers  # [context]: an index into POSITIONS
    earlier: Integers  # [context, distance - 1]
    token_contexts: Integers  # [token]: the index of its context

    @classmethod
    def from_tiers(cls, tiers: Tiers, vowel_count: int, tokens: Integers | None = None) -> Self:
        """Return the contexts of the token indices `tokens`, by default of all tokens."""
        tokens = np.arange(len(tiers.vowels)) if tokens is None else tokens
        offsets = tiers.positions[tokens]
        is_last = (offsets > 0) & (offsets == tiers.lengths[tiers.owners[tokens]] - 1)
        columns = [np.where(is_last, POSITIONS.index("last"), offsets.clip(max=POSITIONS.index("later")))]
        for distance in range(1, CONTEXT_LENGTH + 1):
            padding = np.where((offsets == distance - 1) & (offsets > 0), vowel_count, vowel_count + 1)
            columns.append(np.where(offsets >= distance, tiers.vowels[(tokens - distance).clip(0)], padding))
        shape = len(POSITIONS), *[vowel_count + 2] * CONTEXT_LENGTH
        keys, token_contexts = np.unique(np.ravel_multi_index(columns, shape), return_inverse=True)
        position, *earlier = np.unravel_index(keys, shape)
        return cls(keys, position, np.column_stack(earlier), token_contexts)


def count_vowels(corpus: Corpus, tiers: Tiers, contexts: Contexts) -> Floats:
    """Return counts [context, vowel]. Within a stem, a vowel at one offset and in one context counts once."""
    vowel_count = len(corpus.vowels)
    cell_count = len(contexts.position) * vowel_count
    cells = contexts.token_contexts * vowel_count + tiers.vowels
    if corpus.words:
        words, tokens = index_word_tokens(corpus, tiers)
        slots = compute_stem_indices(corpus)[words] * MAX_VOWELS_PER_WORD + tiers.positions[tokens]
        keys = np.sort(slots * cell_count + cells[tokens])
        cells = keys[np.diff(keys, prepend=-1) > 0] % cell_count
        weights = None
    else:
        weights = (corpus.counts * (tiers.lengths <= MAX_VOWELS_PER_WORD))[tiers.owners]
    return np.bincount(cells, weights, cell_count).reshape(-1, vowel_count).astype(float)


def index_word_tokens(corpus: Corpus, tiers: Tiers) -> tuple[Integers, Integers]:
    """Return the word index and the token index in `tiers` of each vowel of each word that is included."""
    lengths = tiers.lengths[corpus.word_patterns]
    lengths = np.where(lengths <= MAX_VOWELS_PER_WORD, lengths, 0)
    words = np.repeat(np.arange(len(lengths)), lengths)
    offsets = tiers.starts[corpus.word_patterns] - (np.cumsum(lengths) - lengths)
    return words, offsets[words] + np.arange(len(words))
