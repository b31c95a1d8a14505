"""Sentences about a diagnosis: its certainty, each system, the remaining features, and model adequacy."""

from collections.abc import Iterator
from typing import NamedTuple

from vharmony.evaluation.diagnosis import Diagnosis, Hypothesis, System
from vharmony.evaluation.diagnosis.verdict import format_probability
from vharmony.evaluation.findings import (
    find_outlying_pairs,
    get_reported_systems,
    is_adequate,
    is_established,
    is_small_sample,
)
from vharmony.evaluation.pair_check import PairCheck
from vharmony.report.formatting import format_classes, format_list
from vharmony.report.messages.labels import MODEL_LABELS, describe_probability, get_feature_label

NOT_DETECTED_HEADLINE = "no harmony detected in this list as spelled"
NEUTRAL_ROLE_DESCRIPTIONS = {
    "transparent": "harmony passes across",
    "opaque": "harmony stops there",
    "undetermined": "the words cannot say if transparent or opaque",
}
DIRECTION_DESCRIPTIONS = {
    "rightward": "rightward (progressive)",
    "leftward": "leftward (regressive)",
    "undetermined": "the words cannot say",
}
MAX_OUTLIER_COUNT = 3


def describe_certainty(result: Diagnosis) -> list[str]:
    """Return a sentence with the probability of harmony, followed by the reason for an uncertain verdict."""
    sentence = f"Harmony is {describe_probability(result.probability)}."
    if result.verdict != "uncertain":
        return [sentence]
    if is_small_sample(result):
        sentence = (
            f"These words alone give harmony a probability of {format_probability(result.probability)}."
        )
    return [sentence, result.reasons[0]]


def get_convergence_warning(result: Diagnosis) -> str | None:
    """Return a warning if the harmony model's fit has not converged, or else None."""
    if result.fits["harmony"].converged:
        return None
    return "The harmony model has not converged, so its figures may change with another seed."


def format_system_title(result: Diagnosis, system: System) -> str:
    """Return the status and feature of `system`, such as "Secondary harmony: rounding"."""
    is_primary = system is result.systems[0]
    if result.verdict != "yes":
        status = "Best candidate"
    elif is_established(result, system):
        status = "Harmony" if is_primary else "Secondary harmony"
    else:
        status = "Likeliest harmony" if is_primary else "Possible harmony"
    return f"{status}: {get_feature_label(system.feature)}"


def describe_system_certainty(result: Diagnosis, system: System) -> str | None:
    """Return the probability of `system` in words, or None if the headline makes it redundant."""
    if system is result.systems[0] and (
        format_probability(system.probability) == format_probability(result.probability)
        or is_small_sample(result)
    ):
        return None
    return describe_probability(system.probability)


def describe_strength(system: System) -> str:
    """Return the interpretation of the posterior mean strength of `system`."""
    mean = system.strength.mean
    if system.feature == "total":
        return f"{mean:.0%} of the vowels that could differ copy the one before"
    if mean < 0.005:
        return "disharmonic pairs are no rarer than by chance"
    return f"disharmonic pairs are {mean:.0%} rarer than by chance"


def group_neutral_vowels(system: System) -> dict[str, list[str]]:
    """Return the neutral vowels by role, in the order of `NEUTRAL_ROLE_DESCRIPTIONS`."""
    return {
        role: [vowel for vowel in system.neutral if system.neutral[vowel] == role]
        for role in NEUTRAL_ROLE_DESCRIPTIONS
        if role in system.neutral.values()
    }


def describe_rule(system: System) -> Iterator[tuple[str, str]]:
    """Yield (label, text) for any restriction on the pairs that must agree, and for the direction."""
    if system.feature == "total":
        yield "Rule", "each vowel of a word repeats the one before, so there are no classes"
        return
    if system.binding != "all pairs":
        yield "Holds for", system.binding
    for label, vowels in (("Triggers", system.triggers), ("Targets", system.targets)):
        if vowels and set(vowels) != {*system.classes[0], *system.classes[1]}:
            yield label, " ".join(vowels)
    yield "Direction", DIRECTION_DESCRIPTIONS[system.direction]


def describe_hypothesis(hypothesis: Hypothesis) -> str:
    """Return the classes, neutral vowels and feature of a user-supplied analysis."""
    system = hypothesis.system
    text = format_classes(system.classes)
    if system.neutral:
        text += f", with {' '.join(system.neutral)} neutral"
    return f"{text} ({get_feature_label(system.feature)})" if system.feature else text


def describe_hypothesis_weight(result: Diagnosis, hypothesis: Hypothesis) -> str:
    """Return the probability of `hypothesis` against any other hypotheses and the inferred grammar."""
    alternative = "the grammar that was found" if result.verdict == "yes" else "the model's own account"
    text = f"{format_probability(hypothesis.against_found)} against {alternative}"
    if len(result.hypotheses) > 1:
        return f"{format_probability(hypothesis.probability)} among your analyses, and {text}"
    return text


class FeatureBound(NamedTuple):
    """The formatted probability of harmony in a feature, and the upper bound of its strength's interval."""

    feature: str
    probability: str
    max_strength: str


def list_feature_bounds(result: Diagnosis) -> list[FeatureBound]:
    """Return a row for each observable feature that has no reported system."""
    reported_labels = {get_feature_label(system.feature) for system in get_reported_systems(result)}
    rows = (
        FeatureBound(
            get_feature_label(name),
            format_probability(evidence.probability),
            f"{max(evidence.strength.high, 0.01):.2f}",
        )
        for name, evidence in result.features.items()
        if evidence
    )
    return [row for row in rows if row.feature not in reported_labels]


def describe_unobservable_features(result: Diagnosis) -> str | None:
    """Return a sentence about the features in which the spelling shows no contrast, or None."""
    labels = [get_feature_label(name) for name, evidence in result.features.items() if not evidence]
    if not labels:
        return None
    if not any(vowel.features for vowel in result.corpus.vowels):
        return (
            'The sounds of these letters are unknown. Give them, as in --vowels "a ä=æ", to name a feature.'
        )
    return (
        f"Harmony in {format_list(labels, 'or')} could not be seen: these letters show too little contrast."
    )


def describe_adequacy(model_name: str, check: PairCheck) -> str:
    """Return the outcome of a model's posterior predictive `check`, with its largest outliers."""
    text = (
        f"{MODEL_LABELS[model_name]}: {'yes' if is_adequate(check) else 'not closely'}. "
        f"Of {check.outside.size:,} pairs of vowels, "
        f"{(~check.outside).sum():,} are about as common as it predicts."
    )
    outliers = [
        f"{check.vowels[first]}→{check.vowels[second]} (seen {check.observed[first, second]:,.0f}, "
        f"predicted {check.predicted.mean[first, second]:,.0f})"
        for first, second in find_outlying_pairs(check)[:MAX_OUTLIER_COUNT]
    ]
    return f"{text} It is furthest out on {format_list(outliers)}." if outliers else text
