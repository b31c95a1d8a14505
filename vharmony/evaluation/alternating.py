"""Vowels and consonants as the two states of an HMM over all letters (Knowles 2012, Appendix I)."""

from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from scipy.special import entr

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.sukhotin import read_letter_sequences
from vharmony.inference.fitting import fit
from vharmony.models.hmm import HMM
from vharmony.results import Result

SAMPLE_WORD_COUNT = 5000
"""Sufficient to estimate two states. Words are added for letters that are rare in the sample."""
MIN_WORDS_PER_LETTER = 20
EM_RESTART_COUNT = 32


@dataclass(frozen=True)
class AlternatingHMM(Result):
    """The letters of a source, divided by a two-state HMM.

    Attributes
    ----------
    vowels, consonants : tuple of str
        The letters that each state mostly emits.
    vowel_probability : dict of float
        The share of each letter's occurrences that the vowel state emits.
    to_consonant, to_vowel : float
        The probabilities of leaving the vowel state and the consonant state.
    words : int
        The number of fitted words.
    alternates : bool
        Whether the states change more often than by chance. If not, they are not vowels and consonants.
    """

    vowels: tuple[str, ...]
    consonants: tuple[str, ...]
    vowel_probability: dict[str, float]
    to_consonant: float
    to_vowel: float
    words: int

    @property
    def alternates(self) -> bool:
        """Whether the states change more often than by chance."""
        return self.to_consonant + self.to_vowel > 1

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON values."""
        return {**asdict(self), "alternates": self.alternates}


def alternating_hmm(source: Any, *, seed: int = 0, **options: Any) -> AlternatingHMM:
    """Find the vowels of a source with the most probable two-state HMM of its letters.

    The method is that of Knowles (2012, Appendix I), fitted by EM, and uses no knowledge of the letters. The
    vowel state is the one with the lower emission entropy, -Σ p log p, since alphabets have fewer vowels than
    consonants.

    Parameters
    ----------
    source : source
        Anything that `read` takes. Each distinct word counts once.
    seed : int
        The random seed of the word sample and of EM's starting points.
    **options
        The options of `read`.

    Returns
    -------
    AlternatingHMM
        The two sets of letters, and the transition probabilities.
    """
    words, letters = read_letter_sequences(source, **options)
    words = _sample_words(words, letters, np.random.default_rng(seed))
    letter_indices = {letter: index for index, letter in enumerate(letters)}
    model = HMM(
        Corpus.from_patterns(letters, (list(map(letter_indices.__getitem__, word)) for word in words))
    )
    posterior = fit(model, scheme="em", restarts=EM_RESTART_COUNT, seed=seed)["posterior"]
    estimate = {name: np.asarray(posterior[name])[0, 0] for name in model.dims}

    vowel_state = int(entr(estimate["emissions"]).sum(axis=1).argmin())
    tiers = model.tiers
    vowel_state_counts = np.bincount(tiers.vowels, model.responsibilities(estimate, tiers)[:, vowel_state])
    shares = dict(zip(letters, (vowel_state_counts / np.bincount(tiers.vowels)).tolist(), strict=True))
    return AlternatingHMM(
        vowels=tuple(letter for letter in letters if shares[letter] > 0.5),
        consonants=tuple(letter for letter in letters if shares[letter] <= 0.5),
        vowel_probability=shares,
        to_consonant=float(estimate["transitions"][vowel_state, 1 - vowel_state]),
        to_vowel=float(estimate["transitions"][1 - vowel_state, vowel_state]),
        words=len(words),
    )


def _sample_words(
    words: list[tuple[str, ...]], letters: list[str], rng: np.random.Generator
) -> list[tuple[str, ...]]:
    """Return SAMPLE_WORD_COUNT random words, and more until each letter is in MIN_WORDS_PER_LETTER."""
    deficits = dict.fromkeys(letters, MIN_WORDS_PER_LETTER)
    sample: list[tuple[str, ...]] = []
    for word in map(words.__getitem__, rng.permutation(len(words))):
        if len(sample) < SAMPLE_WORD_COUNT or not deficits.keys().isdisjoint(word):
            sample.append(word)
            for letter in deficits.keys() & word:
                deficits[letter] -= 1
                if not deficits[letter]:
                    del deficits[letter]
    return sample
