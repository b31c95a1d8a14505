"""The decisions behind a report: which systems are reported or established, and whether a model fits."""

from typing import Any

import numpy as np

from vharmony.evaluation.cooccurrence import Cooccurrence, cooccurrence
from vharmony.evaluation.diagnosis import Diagnosis, System
from vharmony.evaluation.diagnosis.systems import MIN_ESTABLISHED_PROBABILITY
from vharmony.evaluation.diagnosis.verdict import MIN_WORD_COUNT, NO_THRESHOLD, YES_THRESHOLD
from vharmony.evaluation.pair_check import PairCheck
from vharmony.evaluation.survey import Finding, Language
from vharmony.intervals import DEFAULT_LEVEL


def get_reported_systems(result: Diagnosis | Language) -> list[Any]:
    """Return the systems of `result`, except improbable candidates, which would be misread as findings."""
    return [
        system for system in result.systems if result.verdict == "yes" or system.probability >= NO_THRESHOLD
    ]


def is_established(result: Diagnosis | Language, system: System | Finding) -> bool:
    """Return whether the verdict is yes and `system` reaches the threshold for a diagnosis or survey row."""
    return result.verdict == "yes" and system.probability >= (
        MIN_ESTABLISHED_PROBABILITY if isinstance(result, Diagnosis) else YES_THRESHOLD
    )


def count_analysed_words(diagnosis: Diagnosis) -> int:
    """Return the number of word types to which the harmony model was fitted."""
    return int(diagnosis.model.corpus.counts.sum())


def is_small_sample(diagnosis: Diagnosis) -> bool:
    """Return whether the word list is too short to be representative, whatever the posterior probability."""
    return count_analysed_words(diagnosis) < MIN_WORD_COUNT


def find_uncertain_vowels(system: System) -> dict[str, float]:
    """Return the probability of each vowel's class, where it is below MIN_ESTABLISHED_PROBABILITY."""
    classes = enumerate((*system.classes, system.neutral))
    probabilities = {vowel: system.membership[vowel][index] for index, vowels in classes for vowel in vowels}
    return {
        vowel: probability
        for vowel, probability in probabilities.items()
        if probability < MIN_ESTABLISHED_PROBABILITY
    }


def compute_cooccurrence(diagnosis: Diagnosis) -> Cooccurrence:
    """Return the observed and expected counts of adjacent vowels in the analysed word types."""
    return cooccurrence(diagnosis.model.corpus)


def is_adequate(check: PairCheck) -> bool:
    """Return whether the fraction of pair counts outside their intervals is at most twice the nominal one."""
    return bool(check.outside.mean() <= 2 * (1 - DEFAULT_LEVEL))


def find_outlying_pairs(check: PairCheck) -> list[tuple[int, int]]:
    """Return the (vowel, next vowel) indices outside their intervals, by decreasing absolute residual."""
    outside = check.outside
    order = np.argsort(-np.abs(check.residuals) * outside, axis=None)[: outside.sum()]
    return [divmod(index, len(outside)) for index in order]
