"""Synthetic stems with the design of Finley (2015), as Belth reports it. Finley's lists are not public.

A stem is CVCVC, and its kind names its vowels: B back, F front, N the neutral ɛ. The suffix is -e or -o.
"""

from collections.abc import Iterable, Mapping
from itertools import cycle, islice, product
from typing import NamedTuple

import numpy as np

CONSONANTS = "ptkbdgmn"
VOWELS = {"B": "ou", "F": "ei", "N": "ɛ"}
COLLAPSED = {vowel: kind for kind, vowels in VOWELS.items() for vowel in vowels} | dict.fromkeys(
    CONSONANTS, "C"
)
TEST_STEM_COUNTS = {"BB": 4, "FF": 4, "FN": 2, "BN": 9}
VOCABULARY_MEAN = 20
VOCABULARY_DEVIATION = 4


class Stem(NamedTuple):
    """A stem's segments, and the kinds of its two vowels."""

    form: str
    kind: str


class Stimuli:
    """One set of stems for all the conditions. No test stem is a training stem."""

    def __init__(self, rng: np.random.Generator) -> None:
        used_forms: set[str] = set()
        self._pool = _generate_stems({"BB": 8, "FF": 8, "FN": 4, "BN": 8}, used_forms, rng)
        self.test = _generate_stems(TEST_STEM_COUNTS, used_forms, rng)

    def select_training_stems(self, bn_types: int) -> list[Stem]:
        """Return the 24 training stems. Each BN stem beyond four replaces an FN stem."""
        counts = {"BB": 8, "FF": 8, "FN": 8 - bn_types, "BN": bn_types}
        stems = []
        for kind, count in counts.items():
            stems += [stem for stem in self._pool if stem.kind == kind][:count]
        return stems


def sample_vocabulary(stems: list[Stem], bn_tokens: int, rng: np.random.Generator) -> list[Stem]:
    """Return the stems that one learner retains: about 20, drawn by token frequency, including BB and FF."""
    weights = np.array([bn_tokens if stem.kind == "BN" else 1 for stem in stems])
    while True:
        size = np.clip(round(rng.normal(VOCABULARY_MEAN, VOCABULARY_DEVIATION)), 2, len(stems))
        sample = [
            stems[index] for index in rng.choice(len(stems), size, replace=False, p=weights / weights.sum())
        ]
        if {"BB", "FF"} <= {stem.kind for stem in sample}:
            return sorted(sample)


def build_pairs(stems: Iterable[Stem], transparent: bool) -> tuple[tuple[str, str], ...]:
    """Return each stem's underlying and surface form with the suffix, given whether ɛ is `transparent`."""
    back_kinds = ("BB", "BN") if transparent else ("BB",)
    return tuple((f"{form}V", form + ("o" if kind in back_kinds else "e")) for form, kind in stems)


def _generate_stems(counts: Mapping[str, int], used_forms: set[str], rng: np.random.Generator) -> list[Stem]:
    """Return `counts` stems of each kind that are not in `used_forms`, and add them to it.

    Each kind cycles through its vowel pairs, and each consonant position through the shuffled consonants.
    """
    stems = []
    for kind, count in counts.items():
        vowels = list(islice(cycle(product(*(VOWELS[part] for part in kind))), count))
        while True:
            columns = [
                np.concatenate([rng.permutation(list(CONSONANTS)) for _ in range(2)]) for _ in range(3)
            ]
            forms = [
                f"{onset}{first}{medial}{second}{coda}"
                for (first, second), onset, medial, coda in zip(vowels, *columns, strict=False)
            ]
            if len(set(forms) - used_forms) == count:
                break
        used_forms.update(forms)
        stems += [Stem(form, kind) for form in forms]
    return stems
