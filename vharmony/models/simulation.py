"""Drawing words from a model of which only the likelihood is known."""

from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Integers, Tiers

MAX_ENUMERATED_TIER_COUNT = 5000
NORMALISATION_TOLERANCE = 1e-6


class WordSampler:
    """Draws short words by enumerating all tiers of their length, and extends those one vowel at a time.

    Both are exact. Extension needs the probabilities of a tier's continuations to sum to the tier's
    probability, which is checked at each step.
    """

    def __init__(self, likelihood_of: Callable[[Tiers], Callable[..., Any]], vowel_count: int) -> None:
        self.likelihood_of = likelihood_of
        self.vowel_count = vowel_count
        self.max_enumerated_length = max(
            length
            for length in range(1, 13)
            if length == 1 or vowel_count**length <= MAX_ENUMERATED_TIER_COUNT
        )
        self.enumerations: dict[int, tuple[Integers, Callable[..., Any]]] = {}

    def draw_blocks(
        self, parameters: Parameters, lengths: Any, word_counts: Any, rng: np.random.Generator
    ) -> list[Integers]:
        """Return an array [word, position] for each of the ascending `lengths`."""
        pending = dict(zip(lengths, word_counts, strict=True))
        blocks = [
            self._draw_by_enumeration(parameters, length, pending.pop(length), rng)[0]
            for length in lengths
            if length <= self.max_enumerated_length
        ]
        if not pending:
            return blocks
        words, log_probabilities = self._draw_by_enumeration(
            parameters, self.max_enumerated_length, sum(pending.values()), rng
        )
        vowels = np.arange(self.vowel_count)
        for length in range(self.max_enumerated_length + 1, max(pending) + 1):
            extensions = np.c_[words.repeat(self.vowel_count, axis=0), np.tile(vowels, len(words))]
            joint = self.likelihood_of(Tiers.from_rows(extensions))(parameters, np)
            conditional = np.exp(joint.reshape(len(words), -1) - log_probabilities[:, None])
            _check_normalised(conditional.sum(axis=1), "a vowel's probability depends on how many follow it")
            indices = np.arange(len(words)) * self.vowel_count + draw_categorical(rng, conditional)
            complete, incomplete = np.split(indices, [pending.get(length, 0)])
            if length in pending:
                blocks.append(extensions[complete])
            words = extensions[incomplete]
            log_probabilities = joint[incomplete]
        return blocks

    def _draw_by_enumeration(
        self, parameters: Parameters, length: int, word_count: int, rng: np.random.Generator
    ) -> tuple[Integers, Floats]:
        """Return `word_count` words of `length` vowels, and their log probabilities."""
        if length not in self.enumerations:
            tiers = np.indices([self.vowel_count] * length).reshape(length, -1).T
            self.enumerations[length] = tiers, self.likelihood_of(Tiers.from_rows(tiers))
        tiers, likelihood = self.enumerations[length]
        log_probabilities = likelihood(parameters, np)
        cumulative = np.exp(log_probabilities).cumsum()
        _check_normalised(
            cumulative[-1], f"the probabilities of all tiers of {length} vowels do not sum to 1"
        )
        indices = cumulative.searchsorted(rng.random(word_count) * cumulative[-1])
        return tiers[indices], log_probabilities[indices]


def draw_categorical(rng: np.random.Generator, probabilities: Floats) -> Integers:
    """Return one index from each distribution along the last axis of `probabilities`."""
    uniforms = rng.random((*probabilities.shape[:-1], 1))
    return (uniforms > probabilities.cumsum(axis=-1)[..., :-1]).sum(axis=-1)


def build_corpus(vowels: Sequence[Vowel], blocks: Iterable[Integers]) -> Corpus:
    """Return the corpus of the words in `blocks`, each an array [word, position]."""
    patterns, counts = [], []
    for words in blocks:
        block_patterns, block_counts = np.unique(words, axis=0, return_counts=True)
        patterns += block_patterns.tolist()
        counts += block_counts.tolist()
    return Corpus.from_patterns(vowels, patterns, counts, name="simulated")


def _check_normalised(totals: Floats, cause: str) -> None:
    """Raise InputError with `cause` unless all `totals` are 1."""
    if not np.all(np.abs(totals - 1) < NORMALISATION_TOLERANCE):
        raise InputError(f"Words cannot be drawn from this likelihood: {cause}. Give the model a draw_words.")
