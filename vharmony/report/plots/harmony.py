"""Plots of the harmony model's posterior: the strength in each feature, and the class of each vowel."""

import numpy as np
from matplotlib.figure import Figure

from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import Diagnosis, System
from vharmony.evaluation.diagnosis.verdict import format_probability
from vharmony.evaluation.findings import get_reported_systems, is_established
from vharmony.report.messages.diagnosis import format_system_title
from vharmony.report.messages.labels import get_class_labels, get_feature_label
from vharmony.report.plots.fits import GREYS
from vharmony.report.plots.ranking import STRENGTH_AXIS_LABEL
from vharmony.report.plots.style import COLOURS, FONT_FAMILY, GREY, create_figure, format_vowel_label

NEUTRAL_COLOUR = "#d9d9d9"


def get_class_colours(result: Diagnosis, system: System) -> tuple[str, ...]:
    """Return the colours of the two classes of `system`, which are grey unless it is established."""
    start = 2 * result.systems.index(system) % 6
    return COLOURS[start : start + 2] if is_established(result, system) else GREYS


def get_systems_with_classes(result: Diagnosis) -> list[System]:
    """Return the reported systems, except total harmony, which has no classes."""
    return [system for system in get_reported_systems(result) if system.membership]


def feature_strengths(result: Diagnosis) -> Figure:
    """Plot the strength in each observable feature, with the probability of harmony in that feature.

    A feature with a reported system shows that system's strength. User-supplied classes follow the features.

    Parameters
    ----------
    result : Diagnosis
        A result of `diagnose`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    _check_diagnosis(result)
    systems = {get_feature_label(system.feature): system for system in get_reported_systems(result)}
    features = {get_feature_label(name): evidence for name, evidence in result.features.items() if evidence}
    rows = [
        (name, systems.get(name, evidence).strength, format_probability(evidence.probability))
        for name, evidence in features.items()
    ]
    for number, hypothesis in enumerate(result.hypotheses, 1):
        rows.append((f"your classes {number}", hypothesis.strength, ""))
    figure, panel = create_figure(6.5, 0.3 * len(rows) + 1)
    for index, (name, strength, _) in enumerate(rows):
        colour = COLOURS[0] if name in systems and is_established(result, systems[name]) else GREY
        panel.hlines(index, strength.low, strength.high, color=colour)
        panel.plot(strength.mean, index, "o", ms=5, color=colour)
    names, strengths, probabilities = zip(*rows, strict=True)
    right_axis = panel.secondary_yaxis("right")
    for axes, labels in ((panel, names), (right_axis, probabilities)):
        axes.set_yticks(range(len(rows)), labels, size=9)
        axes.tick_params("y", length=0)
        axes.spines[["left", "right"]].set_visible(False)
    panel.text(1.01, 1.02, "Probability", size=9, color=GREY, transform=panel.transAxes)
    panel.axvline(0, color=GREY, lw=0.6, zorder=0)
    panel.set(
        xlim=(min(0, *(strength.low for strength in strengths)) - 0.03, 1.03), ylim=(len(rows) - 0.5, -0.5)
    )
    panel.set_xlabel(STRENGTH_AXIS_LABEL, size=9)
    return figure


def vowel_classes(result: Diagnosis) -> Figure:
    """Plot the probability that each vowel is in either class or neutral, with a panel per system.

    Parameters
    ----------
    result : Diagnosis
        A result of `diagnose` that has at least one system with classes.

    Returns
    -------
    matplotlib.figure.Figure
    """
    _check_diagnosis(result)
    if not (systems := get_systems_with_classes(result)):
        raise InputError(f"No classes of vowels were found in {result.corpus.name}. Use feature_strengths.")
    vowels = {vowel.name: vowel for vowel in result.corpus.vowels}
    width = max(4.6, 0.36 * len(vowels) + 1)
    figure, panels = create_figure(width, 2.3 * len(systems), len(systems), squeeze=False)
    for panel, system in zip(panels[:, 0], systems, strict=True):
        names = [*system.classes[0], *system.neutral, *system.classes[1]]
        first, second, neutral = np.array([system.membership[name] for name in names]).T
        labels = get_class_labels(system.feature)
        colours = get_class_colours(result, system)
        for heights, bottoms, label, colour, hatch in (
            (first, 0, labels[0], colours[0], ""),
            (neutral, first, "Neutral", NEUTRAL_COLOUR, ""),
            (second, first + neutral, labels[1], colours[1], "//"),
        ):
            style = {"color": colour, "hatch": hatch, "edgecolor": "white", "linewidth": 0}
            panel.bar(range(len(names)), heights, 0.8, bottoms, label=label, **style)
        panel.set_xticks(
            range(len(names)), [format_vowel_label(vowels[name]) for name in names], family=FONT_FAMILY
        )
        panel.tick_params("x", length=0)
        panel.set(ylim=(0, 1), yticks=[0, 0.5, 1], ylabel="Probability", xlim=(-0.6, len(names) - 0.4))
        title = (
            f"{format_system_title(result, system)} (probability {format_probability(system.probability)})"
        )
        panel.set_title(title, size=10, pad=22)
        panel.legend(ncols=3, frameon=False, fontsize=8, loc="lower center", bbox_to_anchor=(0.5, 0.98))
    return figure


def _check_diagnosis(result: object) -> None:
    """Raise InputError unless `result` is a diagnosis."""
    if not isinstance(result, Diagnosis):
        raise InputError(f"`result` must be a result of diagnose, not {type(result).__name__}.")
