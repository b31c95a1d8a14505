"""Sentences about a survey, and the order of its rows."""

from collections import Counter

from vharmony.evaluation.diagnosis.verdict import format_probability
from vharmony.evaluation.findings import get_reported_systems
from vharmony.evaluation.survey import Difference, Language, Survey
from vharmony.report.formatting import format_classes, format_count
from vharmony.report.messages.labels import get_feature_label

RANKING_NOTE = "Those with harmony come first, then the uncertain, each by the strength of its first system."
CONDITIONAL_STRENGTH_NOTE = "The strength of a system in doubt supposes that it is there."


def format_headline(survey: Survey) -> str:
    """Return the number of word lists, and the number with each verdict."""
    counts = Counter(language.verdict for language in survey.languages)
    labels = {
        "yes": "with vowel harmony",
        "uncertain": "uncertain",
        "no": "with none detected" if counts["yes"] else "with no vowel harmony detected",
        None: "not diagnosed",
    }
    parts = ", ".join(f"{counts[verdict]:,} {label}" for verdict, label in labels.items() if counts[verdict])
    return f"{format_count(counts.total(), 'word list')}: {parts}"


def sort_languages(survey: Survey) -> list[Language]:
    """Return the diagnosed languages by rank, with those that have a reported system first."""
    return sorted(survey.ranked, key=lambda language: not get_reported_systems(language)) + survey.nonharmonic


def list_feature_labels(survey: Survey) -> list[str]:
    """Return the sorted, distinct feature labels of the reported systems."""
    systems = (system for language in survey.ranked for system in get_reported_systems(language))
    return sorted({get_feature_label(system.feature) for system in systems})


def list_warnings(language: Language) -> list[str]:
    """Return the warnings of one row: non-convergence, inapplicable classes, and skipped words."""
    return [*language.doubts, *filter(None, [(language.corpus or {}).get("loss")])]


def describe_difference(survey: Survey, difference: Difference) -> list[str]:
    """Return three sentences: the conclusion, the estimated `difference`, and the systems compared."""
    first, second = difference.names
    first_system, second_system = difference.systems
    strength = difference.strength
    if not (survey[first].systems or survey[second].systems):
        conclusion = f"No vowel harmony was detected in {first} or in {second}."
    elif difference.basis == "own" and not (survey[first].systems and survey[second].systems):
        conclusion = f"There is no harmony by which both {first} and {second} can be measured."
    elif strength.low <= 0 <= strength.high:
        conclusion = f"The strengths in {first} and {second} do not credibly differ."
    else:
        conclusion = (
            f"Harmony is {'stronger' if strength.mean > 0 else 'weaker'} in {first} than in {second}."
        )
    if difference.basis == "alike":
        basis = f"Both are of one kind ({get_feature_label(first_system.feature)})"
    elif difference.basis == "own":
        features = "; ".join(get_feature_label(system.feature) for system in difference.systems)
        basis = f"Each is measured by its own division of the vowels ({features})"
    else:
        source, target, target_system = (
            (first, second, second_system) if difference.basis == "first" else (second, first, first_system)
        )
        basis = (
            f"The harmony of {source} ({get_feature_label(target_system.feature)}) is measured in both, "
            f"in {target} as {format_classes(target_system.classes)}"
        )
    probability = format_probability(difference.probability)
    return [
        conclusion,
        f"The difference is {strength}, and the probability that it is above 0 is {probability}.",
        f"{basis}: {first_system.strength} in {first}, and {second_system.strength} in {second}.",
    ]
