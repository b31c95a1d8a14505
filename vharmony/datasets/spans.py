"""The character offsets, in a written word, of each vowel of its tier."""

from collections.abc import Sequence
from itertools import islice, pairwise

import regex

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.spelling.sounds import LENGTH_MARK
from vharmony.datasets.tiers import project_tiers

type Span = tuple[int, int]


def find_vowel_spans(corpus: Corpus, words: Sequence[str]) -> list[list[Span]]:
    """Return the start and end offsets of each vowel in each of `words`, which must be the corpus's.

    Every prefix of each word is projected, so that digraphs, long vowels and glides are treated as in the
    analysis. A vowel extends from the letter that adds it to the tier to the last letter that changes it.
    """
    segmentation = corpus.require_lexicon().segmentation
    letter_pattern = regex.compile(r"\S+" if segmentation.segmented else r"\X")
    letters_by_word = [list(letter_pattern.finditer(word)) for word in words]
    prefixes = [letter.string[: letter.end()] for letters in letters_by_word for letter in letters]
    tiers = iter(project_tiers(segmentation.segment_new_words(prefixes), corpus.reading)[0])
    return [_find_spans(letters, list(islice(tiers, len(letters)))) for letters in letters_by_word]


def _find_spans(letters: list[regex.Match], prefix_tiers: list[str]) -> list[Span]:
    """Return the spans of a word's vowels, given the tier of the prefix that ends at each of `letters`."""
    ranges: list[list[int]] = []  # [vowel]: the indices of its first and last letter
    for index, (previous_tier, tier) in enumerate(pairwise(["", *prefix_tiers])):
        if len(tier) != len(previous_tier):
            ranges = ranges[: len(tier)] + [[index, index] for _ in tier[len(previous_tier) :]]
        elif ranges:
            is_lengthening = letters[index][0] in (letters[index - 1][0], LENGTH_MARK)
            if tier != previous_tier or (is_lengthening and ranges[-1][1] == index - 1):
                ranges[-1][1] = index
    return [(letters[first].start(), letters[last].end()) for first, last in ranges]
