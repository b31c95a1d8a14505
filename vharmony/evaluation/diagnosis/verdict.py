"""The verdict (yes, no or uncertain) that a posterior supports, with its reasons as sentences."""

from dataclasses import dataclass

import numpy as np

from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.evaluation.diagnosis.systems import System
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.models.harmony.grammars import UNNAMED
from vharmony.models.harmony.measures import MIN_STRENGTH, TOTAL_HARMONY_THRESHOLD

NO_THRESHOLD = 0.1
YES_THRESHOLD = 0.7
"""The thresholds on the probability of harmony. No development list without harmony reaches 0.4."""

VERDICT_THRESHOLDS = (1 - DEFAULT_LEVEL) / 2, NO_THRESHOLD, YES_THRESHOLD
"""The probabilities at which the verdict can change. At the first, a system enters its feature's interval."""

MIN_WORD_COUNT = 30
"""A shorter list is rarely a random sample, since examples are selected for what they show."""

MIN_PAIR_COUNT = 400
"""The adjacent pairs needed for "no". With fewer, the prior would rule out a harmony of a few vowels."""

# The bounds on `words_needed`, in words and as a multiple of the list's length.
MIN_WORDS_NEEDED = 400
MIN_GROWTH_FACTOR = 2
MAX_GROWTH_FACTOR = 10

SUFFICIENT_WORD_COUNT = 5000
"""From this length on, the remaining uncertainty comes from the language and not from the sample."""

FEATURE_LABELS = {
    "atr": "ATR",
    "nasal": "nasality",
    "total": "all features at once",
    UNNAMED: "an unknown feature",
}


@dataclass(frozen=True)
class Verdict:
    """The `verdict`, `reasons` and `words_needed` of a diagnosis."""

    answer: str
    reasons: tuple[str, ...]
    words_needed: int | None = None


def decide_verdict(posterior: Posterior) -> Verdict:
    """Return the verdict. "yes" is a threshold on the probability; "no" also bounds every strength."""
    word_count = int(posterior.model.corpus.counts.sum())
    probability = posterior.probability
    probability_reason = (
        f"The probability that this list shows vowel harmony is {format_probability(probability)}."
    )
    if word_count < MIN_WORD_COUNT:
        return _request_more_words(word_count, MIN_WORDS_NEEDED / word_count, ())
    if probability >= YES_THRESHOLD:
        return Verdict("yes", (probability_reason, *map(_describe_system, posterior.systems)))
    unresolved_features = [
        name
        for name, feature in posterior.features.items()
        if feature and feature.strength.high >= (TOTAL_HARMONY_THRESHOLD if name == "total" else MIN_STRENGTH)
    ]
    pair_count = posterior.model.counts[posterior.model.contexts.position > 0].sum()
    if probability < NO_THRESHOLD and not unresolved_features:
        if pair_count < MIN_PAIR_COUNT:
            return _request_more_words(
                word_count, max(1.5 * MIN_PAIR_COUNT / pair_count, MIN_GROWTH_FACTOR), (probability_reason,)
            )
        return Verdict(
            "no",
            (
                "No harmony detected in this list as spelled.",
                probability_reason,
                *_describe_limits(posterior),
            ),
        )

    reasons: tuple[str, ...] = (probability_reason,)
    if unresolved_features:
        reasons += (f"A harmony is not ruled out in: {_format_features(unresolved_features)}.",)
    draws = posterior.draws
    if np.mean(draws["active"].any(1) & ~draws["harmony"]) > 0.5:
        copying_reason = (
            "Vowels agree only by being the same, so on these words harmony cannot be told from copying."
        )
        return Verdict("uncertain", (copying_reason, *reasons))
    if probability >= NO_THRESHOLD:
        reasons += (_describe_system(posterior.systems[0]),)
    if word_count >= SUFFICIENT_WORD_COUNT:
        mixed_reason = "The signs are mixed, and more words of the same kind are unlikely to settle it."
        return Verdict("uncertain", (mixed_reason, *reasons))
    # The interval's width falls as 1 / sqrt(word_count), and the interval must exclude the minimum strength.
    strength = posterior.systems[0].strength
    growth_factor = ((strength.high - strength.low) / 2 / max(abs(strength.mean - MIN_STRENGTH), 1e-3)) ** 2
    return _request_more_words(
        word_count,
        max(min(growth_factor, MAX_GROWTH_FACTOR), MIN_GROWTH_FACTOR, MIN_WORDS_NEEDED / word_count),
        reasons,
    )


def format_probability(probability: float) -> str:
    """Return `probability` as text, clipped to [0.01, 0.99], since finite draws cannot show 0 or 1."""
    return "over 0.99" if probability > 0.99 else "under 0.01" if probability < 0.01 else f"{probability:.2f}"


def _request_more_words(word_count: int, growth_factor: float, reasons: tuple[str, ...]) -> Verdict:
    """Return an uncertain verdict that asks for `word_count` × `growth_factor` words, to two digits."""
    words_needed = int(float(f"{word_count * growth_factor:.2g}"))
    reason = (
        f"There are too few words to be sure: {word_count:,} analysed, "
        f"and about {words_needed:,} should settle it."
    )
    return Verdict("uncertain", (reason, *reasons), words_needed)


def _describe_system(system: System) -> str:
    """Return a sentence with the system's feature, probability, classes and strength."""
    share = f"{max(system.strength.mean, 0):.0%}"
    probability = format_probability(system.probability)
    if system.feature == "total":
        return f"Total harmony (probability {probability}): {share} of the vowels copy, beyond chance."
    first, second = map(" ".join, system.classes)
    feature = _format_features([system.feature or UNNAMED])
    return (
        f"Harmony in {feature} (probability {probability}), {first} against {second}: "
        f"{share} of the disharmonic pairs that position and copying would bring do not occur."
    )


def _describe_limits(posterior: Posterior) -> list[str]:
    """Return sentences on the strengths that are ruled out, and the features without a contrast."""
    features = posterior.features
    bounds = (
        f"{max(feature.strength.high, 0.01):.2f} in {_format_features([name])}"
        for name, feature in features.items()
        if feature and name != "total"
    )
    limits = [f"The words rule out a strength above {', '.join(bounds)}."]
    if noncontrastive := [name for name, feature in features.items() if not feature]:
        limits.append(
            f"These letters show no contrast, and so could show no harmony, in: "
            f"{_format_features(noncontrastive)}."
        )
    return limits


def _format_features(names: list[str]) -> str:
    """Return the features' display names, separated by commas."""
    return ", ".join(FEATURE_LABELS.get(name, name) for name in names)
