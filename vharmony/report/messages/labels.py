"""Display labels of features, classes and models, and verbal descriptions of probabilities."""

from vharmony.datasets.vowels import FEATURES
from vharmony.evaluation.diagnosis.verdict import NO_THRESHOLD, YES_THRESHOLD, format_probability
from vharmony.intervals import DEFAULT_LEVEL

FEATURE_LABELS = {"atr": "ATR", "nasal": "nasality", None: "unknown feature", "unnamed": "unknown feature"}
CLASS_LABELS = {name: tuple(map(str.capitalize, feature.class_names)) for name, feature in FEATURES.items()}
CLASS_LABELS |= {"height": ("Higher", "Lower"), "atr": ("+ATR", "−ATR")}
MODEL_LABELS = {"harmony": "Harmony model", "mixture": "Mixture", "hmm": "HMM"}

STRENGTH_NOTE = "Strength is how strict a harmony is, not how sure: 0 is chance, and 1 is no exception."
INTERVAL_NOTE = f"An interval in brackets holds the true value with probability {DEFAULT_LEVEL}."


def get_feature_label(feature: str | None) -> str:
    """Return the display name of `feature`."""
    return FEATURE_LABELS.get(feature) or str(feature)


def get_class_labels(feature: str | None) -> tuple[str, ...]:
    """Return the display names of the two classes of `feature`."""
    return CLASS_LABELS.get(feature or "", ("First class", "Second class"))


def get_probability_label(probability: float) -> str:
    """Return the phrase that completes "Harmony is …". Its thresholds include those of the verdict."""
    if probability >= YES_THRESHOLD:
        return "almost certain" if probability > 0.99 else "very likely" if probability >= 0.9 else "likely"
    if probability < NO_THRESHOLD:
        return "all but ruled out" if probability < 0.01 else "very unlikely"
    if probability > 0.6:
        return "more likely than not"
    return "unlikely" if probability < 1 / 3 else "about as likely as not"


def describe_probability(probability: float) -> str:
    """Return the label of `probability`, followed by its value in parentheses."""
    return f"{get_probability_label(probability)} (probability {format_probability(probability)})"


def format_probability_cell(probability: float) -> str:
    """Return `probability` for a table cell, with bounds written as ">0.99" and "<0.01"."""
    return format_probability(probability).replace("over ", ">").replace("under ", "<")
