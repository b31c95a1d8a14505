"""Which words share a stem, and so are not independent evidence."""

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.models.tiers import Integers

STEM_PREFIX_LENGTH = 5
"""Where a source gives no stems, words with the same prefix of this length are taken to share one. With a
shorter prefix, unrelated words would often match by chance."""


def compute_stem_indices(corpus: Corpus) -> Integers:
    """Return each word's stem index: by its lemma, else by the prefix of its longest morpheme."""
    stems = corpus.stems
    if not stems:
        roots = map(_find_longest_morpheme, corpus.segments()) if corpus.has_boundaries else corpus.words
        stems = tuple(root.replace(" ", "")[:STEM_PREFIX_LENGTH] for root in roots)
    index_of: dict[str, int] = {}
    return np.array([index_of.setdefault(stem, len(index_of)) for stem in stems], np.int64)


def group_words_by_stem(corpus: Corpus) -> tuple[Integers, Integers, Integers]:
    """Return each word's pattern, weight and stem. In a corpus without words, no two share a stem."""
    if not corpus.words:
        patterns = np.repeat(np.arange(len(corpus.patterns)), corpus.counts)
        return patterns, np.ones_like(patterns), np.arange(len(patterns))
    weights = corpus.word_counts if corpus.reading.count == "tokens" else np.ones_like(corpus.word_counts)
    return corpus.word_patterns, weights, compute_stem_indices(corpus)


def _find_longest_morpheme(segments: tuple[str, ...]) -> str:
    """Return the longest run of `segments` between morpheme boundaries."""
    return max("".join(segments).split("+"), key=len)
