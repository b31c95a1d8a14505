"""The posterior difference in strength between two corpora."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import product
from typing import Any, Self

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import CUTS
from vharmony.errors import InputError
from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.evaluation.survey.language import Finding, Language
from vharmony.intervals import Measure
from vharmony.models.tiers import Integers

THINNING_DRAW_COUNT = 2000

MIN_CLASS_SHARE = 0.02
"""The share of a corpus's vowel tokens that each transferred class needs for a meaningful strength."""


@dataclass(frozen=True, eq=False)
class Difference:
    """The strength of the first corpus's harmony minus that of the second's.

    Attributes
    ----------
    names : tuple of str
        The two corpora.
    systems : tuple of Finding
        The system that was measured in each.
    strength : Measure
        The posterior of the difference.
    basis : {"alike", "first", "second", "own"}
        "alike": both have this harmony. "first" or "second": that corpus has it, and it is measured in the
        other too. "own": each is measured by its most probable division of the vowels.
    probability : float
        The posterior probability that the first is the stronger.
    """

    names: tuple[str, str]
    systems: tuple[Finding, Finding]
    strength: Measure
    basis: str

    @classmethod
    def from_languages(cls, first: Language, second: Language, seed: int) -> Self:
        """Return the difference in one harmony, measured in both corpora if possible.

        A corpus that has lost a harmony may have a strong division of another kind, such as that of its
        loans' rare vowels, which would mask the loss.
        """
        basis, systems = next(_iterate_pairings(first, second, seed))
        # All pairs of draws: both fits use one seed, so draws with the same index are correlated.
        samples = (system.strength.draws for system in systems)
        draws = np.subtract.outer(
            *(sample[:: 1 + len(sample) // THINNING_DRAW_COUNT] for sample in samples)
        ).ravel()
        return cls((first.name, second.name), systems, Measure(draws), basis)

    @property
    def probability(self) -> float:
        """The posterior probability that the first is the stronger. A tie counts as half."""
        return float(np.sign(self.strength.draws).mean() + 1) / 2

    def to_dict(self) -> dict[str, Any]:
        """Return the JSON's `difference`."""
        return {
            "first": self.names[0],
            "second": self.names[1],
            **self.strength.to_dict(),
            "probability": self.probability,
            "basis": self.basis,
            "systems": [
                serialise_attributes(system, "feature", "classes", "strength") for system in self.systems
            ],
        }


def _iterate_pairings(
    first: Language, second: Language, seed: int
) -> Iterator[tuple[str, tuple[Finding, Finding]]]:
    """Yield each possible basis of comparison with its two systems, in order of preference."""
    if not (first.tiers and first.candidate and second.tiers and second.candidate):
        raise InputError(f"Both must have been diagnosed. {first.error or second.error}")
    for first_system, second_system in product(first.systems, second.systems):
        has_same_classes = set(map(frozenset, first_system.classes)) == set(
            map(frozenset, second_system.classes)
        )
        is_primary = first_system is first.systems[0] or second_system is second.systems[0]
        if is_primary and (
            has_same_classes or (first_system.feature and first_system.feature == second_system.feature)
        ):
            yield "alike", (first_system, second_system)
    if first.verdict == second.verdict == "yes":
        yield "own", (first.candidate, second.candidate)
    # The classes of the higher-ranked corpus are transferred first, whatever the argument order.
    for origin in sorted(
        (language for language in (first, second) if language.systems), key=Language.get_rank_key
    ):
        if origin is first and (
            transferred := _transfer_system(first.candidate, first.tiers, second.tiers, seed)
        ):
            yield "first", (first.candidate, transferred)
        if origin is second and (
            transferred := _transfer_system(second.candidate, second.tiers, first.tiers, seed)
        ):
            yield "second", (transferred, second.candidate)
    yield "own", (first.candidate, second.candidate)


def _transfer_system(system: Finding, origin: Corpus, corpus: Corpus, seed: int) -> Finding | None:
    """Return the `system` of `origin` as measured in `corpus`, or None if that lacks its vowels."""
    counts = corpus.count_vowels()
    for sides in _iterate_class_mappings(system, origin, corpus):
        if min(counts[sides == side].sum() for side in (1, -1)) >= MIN_CLASS_SHARE * counts.sum():
            classes = [np.array(corpus.names)[sides == side].tolist() for side in (1, 0, -1)]
            return replace(
                Finding.from_system(Posterior.from_corpus(corpus, seed, classes).candidate),
                feature=system.feature,
            )
    return None


def _iterate_class_mappings(system: Finding, origin: Corpus, corpus: Corpus) -> Iterator[Integers]:
    """Yield the class [vowel] in `corpus`: first by matching sound or letter, then by the feature alone."""
    by_name = dict.fromkeys(system.classes[0], 1) | dict.fromkeys(system.classes[1], -1)
    by_sound = {vowel.ipa: by_name.get(vowel.name, 0) for vowel in origin.vowels if vowel.ipa}
    yield np.array([by_sound.get(vowel.ipa or "", by_name.get(vowel.name, 0)) for vowel in corpus.vowels])
    for feature, get_side in CUTS:
        if feature == system.feature:
            yield np.array([get_side(vowel) if vowel.features else 0 for vowel in corpus.vowels])
