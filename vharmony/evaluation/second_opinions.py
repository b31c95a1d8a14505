"""The agreement of the simpler methods with a diagnosis."""

from collections.abc import Collection, Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np

from vharmony.evaluation.diagnosis import Diagnosis, System
from vharmony.evaluation.diagnosis.systems import Names
from vharmony.evaluation.measures import measure_separation
from vharmony.intervals import Measure

MIN_NEUTRALITY = 0.5
"""The mixture treats a vowel as neutral from this neutrality n_v on."""

MIN_SEPARATION = 0.5
"""A model's states correspond to two classes from this separation on."""


@dataclass(frozen=True)
class ClassDifferences:
    """The vowels that another method classifies differently from a system."""

    newly_classified: Names  # neutral in the system, and in a class in the other method
    newly_neutral: Names  # in a class of the system, and neutral in the other method
    swapped: Names  # in the opposite class in the other method

    @classmethod
    def from_classes(cls, system: System, classes: Sequence[Collection[str]]) -> Self:
        """Compare `system` with another method's two `classes`, in whichever order matches better."""
        names = system.corpus.names
        system_sides, other_sides = (
            np.array([(name in first) - (name in second) for name in names])
            for first, second in (system.classes, classes)
        )
        other_sides = -other_sides if system_sides @ other_sides < 0 else other_sides
        masks = (
            (system_sides == 0) & (other_sides != 0),
            (system_sides != 0) & (other_sides == 0),
            system_sides * other_sides < 0,
        )
        return cls(*(tuple(names[vowel] for vowel in np.flatnonzero(mask)) for mask in masks))

    @property
    def differences(self) -> int:
        return len(self.newly_classified + self.newly_neutral + self.swapped)


def get_primary_class_system(result: Diagnosis) -> System | None:
    """Return the primary system if the verdict is "yes" and the system has classes, else None."""
    has_classes = result.verdict == "yes" and result.systems[0].feature != "total"
    return result.systems[0] if has_classes else None


def find_first_class_state(result: Diagnosis, emissions: Measure) -> int | None:
    """Return the state of the primary system's first class, or None if no state matches that class."""
    if not (system := get_primary_class_system(result)):
        return None
    first, second = (np.isin(result.corpus.names, vowels) for vowels in system.classes)
    if measure_separation(emissions, 1 * first - second).mean < MIN_SEPARATION:
        return None
    return int((emissions.mean @ first / (emissions.mean @ second)).argmax())


def compare_mixture_classes(result: Diagnosis) -> ClassDifferences | None:
    """Return the mixture's differences from the primary system, or None if its states do not match it."""
    if find_first_class_state(result, result.mixture.emissions) is None:
        return None
    mixture = result.mixture
    names = np.array(result.corpus.names)
    states = np.where(mixture.neutrality.mean < MIN_NEUTRALITY, mixture.emissions.mean.argmax(0), -1)
    return ClassDifferences.from_classes(
        result.systems[0], [names[states == state].tolist() for state in (0, 1)]
    )


def compare_pmi_classes(result: Diagnosis) -> ClassDifferences | None:
    """Return the differences of the PMI learner's system in the primary feature, or None if it has none."""
    system = get_primary_class_system(result)
    matches = [learned for learned in result.pmi.systems if system and learned.feature == system.feature]
    return ClassDifferences.from_classes(system, matches[0].classes) if system and matches else None
