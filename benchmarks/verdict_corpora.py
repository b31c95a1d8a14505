"""Simulated corpora with known harmony or none. No generator uses the models under test."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.random import Generator

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import Vowel

INVENTORIES = {
    "backness": ("æøy", "ɑou", "ei"),
    "backness, no neutrals": ("eiøy", "ɑɯou", ""),
    "atr": ("ieou", "ɪɛɔʊ", "a"),
    "height": ("iu", "eo", "a"),
}
"""The first class, the second class and the neutral vowels of each harmony."""

NULL_VOWEL_SYMBOLS = "aiueoɛɔəyøɯæ"


def build_corpus(symbols: str, tiers: Sequence[Sequence[int]], has_features: bool = True) -> Corpus:
    """Return the corpus whose `tiers` index the vowel `symbols`, which are IPA if `has_features`."""
    return Corpus.from_patterns(list(map(Vowel.from_ipa if has_features else Vowel, symbols)), tiers)


def sample_word_lengths(word_count: int, rng: Generator) -> list[int]:
    """Return vowel counts distributed as 2 + Poisson(rate), with one rate uniform on [0.3, 1.5]."""
    return (2 + rng.poisson(rng.uniform(0.3, 1.5), word_count)).tolist()


@dataclass(frozen=True)
class Planted:
    """A generator of harmonic corpora.

    Vowels are sampled independently. A disharmonic one is resampled from the active class with probability
    `strength`. Neutral vowels are transparent, opaque (they activate the second class) or a barrier (they
    activate none). With `loans`, resampling is decided once per word, so violations cluster within words.
    """

    inventory: str = "backness"
    strength: float = 0.9
    word_count: int = 2000
    neutrals: str = "transparent"
    direction: str = "rightward"
    copying: float = 0.0
    loans: bool = False
    features: bool = True

    def simulate_corpus(self, seed: int) -> Corpus:
        """Return a simulated corpus."""
        rng = np.random.default_rng(seed)
        classes = INVENTORIES[self.inventory]
        signs = np.repeat([1, -1, 0], list(map(len, classes)))
        frequencies = rng.dirichlet(np.full(len(signs), 8))
        lengths = sample_word_lengths(self.word_count, rng)
        shape = max(lengths), self.word_count
        vowels = rng.choice(len(signs), shape, p=frequencies)
        first_class_vowels, second_class_vowels = (
            rng.choice(len(signs), shape, p=weights / weights.sum())
            for weights in (frequencies * (signs == 1), frequencies * (signs == -1))
        )
        active_signs = np.zeros(self.word_count, int)
        is_enforced = np.broadcast_to(
            rng.random(self.word_count if self.loans else shape) < self.strength, shape
        )
        for position, row in enumerate(vowels):
            is_resampled = (signs[row] * active_signs < 0) & is_enforced[position]
            replacements = np.where(
                active_signs == 1, first_class_vowels[position], second_class_vowels[position]
            )
            row[is_resampled] = replacements[is_resampled]
            is_copied = (rng.random(self.word_count) < self.copying) & (position > 0)
            row[is_copied] = vowels[position - 1, is_copied]
            signs_after_neutral = {"transparent": active_signs, "opaque": -1, "barrier": 0}[self.neutrals]
            active_signs = np.where(signs[row] == 0, signs_after_neutral, signs[row])
        step = 1 if self.direction == "rightward" else -1
        tiers = [word[:length][::step] for word, length in zip(vowels.T.tolist(), lengths, strict=True)]
        return build_corpus("".join(classes), tiers, self.features)


def shuffle_vowels(corpus: Corpus, rng: Generator, within_positions: bool = False) -> Corpus:
    """Return a corpus with the same word lengths, and the vowels permuted globally or `within_positions`."""
    tiers = [
        pattern for pattern, count in zip(corpus.patterns, corpus.counts, strict=True) for _ in range(count)
    ]
    lengths = list(map(len, tiers))
    vowels = np.concatenate(tiers)
    groups = np.concatenate(list(map(np.arange, lengths))) if within_positions else np.zeros_like(vowels)
    for group in np.unique(groups):
        vowels[groups == group] = rng.permutation(vowels[groups == group])
    return Corpus.from_patterns(corpus.vowels, np.split(vowels, np.cumsum(lengths)[:-1]))


def _sample_independent_tiers(rng: Generator) -> tuple[str, np.ndarray, list[np.ndarray]]:
    """Return a random inventory, its frequencies, and 200 to 10,000 tiers of independent vowels."""
    symbols = NULL_VOWEL_SYMBOLS[: rng.integers(4, len(NULL_VOWEL_SYMBOLS) + 1)]
    frequencies = rng.dirichlet(np.full(len(symbols), 2))
    lengths = sample_word_lengths(int(200 * 50 ** rng.random()), rng)
    vowels = rng.choice(len(symbols), sum(lengths), p=frequencies)
    return symbols, frequencies, np.split(vowels, np.cumsum(lengths)[:-1])


def simulate_copying(rng: Generator) -> Corpus:
    """Return a corpus of independent vowels, each replaced by its predecessor with probability 0.3."""
    symbols, _, tiers = _sample_independent_tiers(rng)
    for tier in tiers:
        for position in np.flatnonzero(rng.random(len(tier) - 1) < 0.3):
            tier[position + 1] = tier[position]
    return build_corpus(symbols, tiers)


def simulate_strata(rng: Generator) -> Corpus:
    """Return a corpus whose loanword stratum has an extra vowel, which may replace the first vowel."""
    symbols, _, tiers = _sample_independent_tiers(rng)
    is_replacement = rng.random() < 0.5
    for tier in tiers[: int(len(tiers) * rng.uniform(0.05, 0.5))]:
        mask = tier == 0 if is_replacement else rng.random(len(tier)) < 0.25
        tier[mask] = len(symbols)
    return build_corpus(symbols + "ɤ", tiers)


def simulate_paradigms(rng: Generator) -> Corpus:
    """Return the Cartesian product of 10 to 300 random stems and 3 to 50 random suffixes."""
    symbols, frequencies, _ = _sample_independent_tiers(rng)
    stems, suffixes = (
        [
            rng.choice(len(symbols), rng.integers(1, max_length + 1), p=frequencies).tolist()
            for _ in range(count)
        ]
        for count, max_length in ((int(10 * 30 ** rng.random()), 3), (rng.integers(3, 51), 2))
    )
    return build_corpus(symbols, [stem + suffix for stem in stems for suffix in suffixes])


def build_null_generators(corpora: Sequence[Corpus]) -> dict[str, Callable[[Generator], Corpus]]:
    """Return the generators of corpora without harmony, by label. Two of them shuffle one of `corpora`."""

    def shuffle_random_corpus(rng: Generator, within_positions: bool = False) -> Corpus:
        return shuffle_vowels(corpora[rng.integers(len(corpora))], rng, within_positions)

    return {
        "vowels shuffled across words": shuffle_random_corpus,
        "vowels shuffled within positions": lambda rng: shuffle_random_corpus(rng, within_positions=True),
        "independent vowels with 30% copying": simulate_copying,
        "two strata that differ in one vowel": simulate_strata,
        "random stems crossed with shared suffixes": simulate_paradigms,
    }
