"""Plots of a survey: the languages ranked by strength, and the difference between two."""

import textwrap
from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from vharmony.errors import InputError
from vharmony.evaluation.findings import get_reported_systems, is_established
from vharmony.evaluation.survey import Difference, Finding, Language, Survey
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.report.formatting import format_count
from vharmony.report.messages.labels import get_feature_label
from vharmony.report.plots.forest import stack_intervals
from vharmony.report.plots.style import COLOURS, GREY, create_figure, escape_text
from vharmony.text import sanitise_text

VERDICT_STYLES = {"yes": ("o", COLOURS[0]), "uncertain": ("D", COLOURS[4]), "no": ("s", GREY)}
ROW_INCHES = 0.17
MAX_ROW_COUNT = 52  # fills an A4 page
MAX_FOOTNOTE_LINE_COUNT = 4
MAX_NAME_LENGTH = 32
STRENGTH_AXIS_LABEL = f"Strength, with {DEFAULT_LEVEL:.0%} interval (0 is chance, 1 is no exception)"


class RankingRow(NamedTuple):
    """One system in a ranking plot."""

    label: str  # empty except for a language's first system
    verdict: str  # a key of VERDICT_STYLES
    system: Finding

    @property
    def feature_label(self) -> str:
        return get_feature_label(self.system.feature) if self.system.feature else ""


def survey_ranking(survey: Survey, *, classes: bool = False) -> Figure:
    """Plot the strength of each system with its interval, and list the other languages in a footnote.

    With more than 52 rows, a panel per feature replaces the labelled rows.

    Parameters
    ----------
    survey : Survey
        A result of `survey`.
    classes : bool, default False
        Whether to plot the strength of the survey's `classes` in every word list instead.

    Returns
    -------
    matplotlib.figure.Figure
    """
    footnotes = []
    if classes:
        rows = [
            RankingRow(_format_language(language), str(language.verdict), hypothesis)
            for language in survey.languages
            for hypothesis in language.hypotheses
        ]
        rows = _sort_by_strength(rows)
        if not rows:
            raise InputError("This survey measured no classes. Pass `classes`, as in classes='backness'.")
    else:
        rows = [
            RankingRow(
                "" if index else _format_language(language),
                "yes" if is_established(language, system) else "uncertain",
                system,
            )
            for language in survey.ranked
            for index, system in enumerate(get_reported_systems(language))
        ]
        without_systems = [language for language in survey.ranked if not get_reported_systems(language)]
        footnotes += _format_footnote("Uncertain, with no likely system", without_systems)
        footnotes += _format_footnote("No harmony detected", survey.nonharmonic)
    has_labels = len(rows) <= MAX_ROW_COUNT
    if unconverged_count := sum(language.converged is False for language in survey.languages):
        flag = "* " if has_labels else ""
        footnotes.append(f"{flag}The fit has not converged for {format_count(unconverged_count, 'list')}")
    figure = _plot_labelled_rows(rows, len(footnotes)) if has_labels else _plot_feature_panels(rows)
    if rows:
        handles = [Line2D([], [], linestyle="", label="Harmony of any kind:" if classes else "This system:")]
        handles += [
            Line2D([], [], marker=marker, color=colour, ms=4.5, label=verdict)
            for verdict, (marker, colour) in VERDICT_STYLES.items()
            if any(row.verdict == verdict for row in rows)
        ]
        figure.legend(handles=handles, ncols=4, frameon=False, fontsize=9, loc="outside upper center")
    if footnotes:
        figure.supxlabel("\n".join(footnotes), size=8, color=GREY)
    return figure


def _sort_by_strength(rows: Sequence[RankingRow]) -> list[RankingRow]:
    """Return `rows` in order of decreasing posterior mean strength."""
    return sorted(rows, key=lambda row: -row.system.strength.mean)


def _format_language(language: Language) -> str:
    """Return the name of `language`, with a * if its fit has not converged."""
    return _truncate_name(language.name) + ("" if language.converged else "*")


def _format_footnote(heading: str, languages: Sequence[Language]) -> list[str]:
    """Return wrapped lines that name `languages`, or only their count beyond `MAX_FOOTNOTE_LINE_COUNT`."""
    lines = (
        textwrap.wrap(f"{heading}: {', '.join(map(_format_language, languages))}", 95) if languages else []
    )
    if len(lines) > MAX_FOOTNOTE_LINE_COUNT:
        return [f"{heading}: {format_count(len(languages), 'list')}"]
    return lines


def _plot_labelled_rows(rows: Sequence[RankingRow], footnote_line_count: int) -> Figure:
    """Return a forest plot with the language on the left of each row, and the feature on the right."""
    figure, panel = create_figure(6.5, ROW_INCHES * (len(rows) + footnote_line_count) + 1.3)
    for indices, (mean, low, high), marker, colour in _group_by_verdict(rows):
        panel.hlines(indices, low, high, color=colour)
        panel.plot(mean, indices, marker, ms=4.5, color=colour)
    panel.set_yticks(range(len(rows)), [row.label for row in rows], size=8)
    right_axis = panel.secondary_yaxis("right")
    right_axis.set_yticks(range(len(rows)), [row.feature_label for row in rows], size=8, color=GREY)
    for axes in (panel, right_axis):
        axes.tick_params("y", length=0)
        axes.spines[["left", "right"]].set_visible(False)
    panel.set(xlim=_get_strength_limits(rows), ylim=(len(rows) - 0.4, -0.6))
    panel.set_xlabel(STRENGTH_AXIS_LABEL, size=9)
    panel.grid(color="#eeeeee")
    return figure


def _plot_feature_panels(rows: Sequence[RankingRow]) -> Figure:
    """Return a figure with a panel per feature, in which unlabelled systems are ranked by strength."""
    feature_counts = Counter(row.feature_label for row in rows).most_common()
    widths = [count + len(rows) / 5 for _, count in feature_counts]
    figure, (panels,) = create_figure(
        7.5, 4.4, 1, len(widths), squeeze=False, sharey=True, width_ratios=widths
    )
    for panel, (label, count) in zip(panels, feature_counts, strict=True):
        feature_rows = _sort_by_strength([row for row in rows if row.feature_label == label])
        for indices, (mean, low, high), marker, colour in _group_by_verdict(feature_rows):
            panel.vlines(indices, low, high, color=colour, lw=0.7, alpha=0.35)
            panel.plot(indices, mean, marker, ms=3, mew=0, color=colour)
        panel.set(xticks=[], xlim=(-1 - count / 50, count * 1.02), ylim=_get_strength_limits(rows))
        panel.set_xlabel(f"{label or 'no named feature'}\n{format_count(count, 'list')}", size=8)
        panel.grid(axis="y", color="#eeeeee")
    panels[0].set_ylabel(STRENGTH_AXIS_LABEL.replace(" (", "\n("), size=9)
    return figure


def _group_by_verdict(rows: Sequence[RankingRow]) -> Iterator[tuple[list[int], np.ndarray, str, str]]:
    """Yield the row indices, stacked strength intervals, marker and colour of each verdict in `rows`."""
    for verdict, (marker, colour) in VERDICT_STYLES.items():
        if indices := [index for index, row in enumerate(rows) if row.verdict == verdict]:
            yield indices, stack_intervals([rows[index].system.strength for index in indices]), marker, colour


def _get_strength_limits(rows: Sequence[RankingRow]) -> tuple[float, float]:
    """Return axis limits that include 0, 1 and every interval."""
    return min([0, *(row.system.strength.low for row in rows)]) - 0.02, 1.02


def strength_difference(result: Survey | Difference) -> Figure:
    """Plot the posterior of the difference in strength between two corpora.

    Parameters
    ----------
    result : Survey or Difference
        A survey of exactly two corpora, or a result of `Survey.compare`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    difference = result.difference if isinstance(result, Survey) else result
    if difference is None:
        raise InputError("A difference needs two corpora. Select them with survey.compare(first, second).")
    strength = difference.strength
    figure, panel = create_figure(4.2, 2.4)
    density, edges = np.histogram(strength.draws, 60, density=True)
    panel.stairs(density, edges, fill=True, color=COLOURS[5])
    interval_y = -0.06 * density.max()
    panel.plot([strength.low, strength.high], [interval_y, interval_y], color="black", lw=2)
    panel.plot(strength.mean, interval_y, "o", color="black")
    panel.axvline(0, color=GREY, lw=0.8, linestyle="--")
    first, second = map(_truncate_name, difference.names)
    panel.set_xlabel(f"Strength in {first}\nless strength in {second}", size=9)
    panel.set_title(f"Difference: {strength}", size=10)
    panel.set(yticks=[], ylim=(2.5 * interval_y, None))
    panel.locator_params("x", nbins=5)
    panel.spines["left"].set_visible(False)
    return figure


def _truncate_name(name: str) -> str:
    """Return `name` escaped and elided in the middle, so that shared prefixes or suffixes stay distinct."""
    name = sanitise_text(name)
    half_length = MAX_NAME_LENGTH // 2
    return escape_text(
        name if len(name) <= MAX_NAME_LENGTH else f"{name[:half_length]}…{name[-half_length:]}"
    )
