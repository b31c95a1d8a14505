"""The vowel charts of Knowles (2012, §11), with credible intervals.

Each vowel has a cell at its position in the vowel space. Harmony appears as stripes that are dark in one
state and light in the other: vertical for backness, horizontal for height.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle
from numpy.typing import ArrayLike

from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.evaluation.chart_values import compute_draw_chart_values, compute_fit_chart_values
from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.measures import MixtureMeasures
from vharmony.inference.trees import get_vowels
from vharmony.intervals import DEFAULT_LEVEL, Measure
from vharmony.report.plots.fits import get_state_colours
from vharmony.report.plots.style import (
    COLOURS,
    FONT_FAMILY,
    GREY,
    create_figure,
    escape_text,
    format_ipa_annotation,
)
from vharmony.report.vowel_grid import build_vowel_grid

CHART_KINDS = ("raw", "normalised", "neutral")
STATE_COLOURS = COLOURS[:4]
NEUTRAL_COLOUR = "#555555"
CELL_INCHES = 0.72
CHART_DESCRIPTIONS = {
    "raw": "raw: the vowel's probability in the state",
    "normalised": "normalised: probability over overall frequency, the largest set to 1",
    "neutral": "neutral: smallest probability over largest",
}


def vowel_chart(
    result: Diagnosis | xr.DataTree | MixtureMeasures | ArrayLike,
    vowels: Sequence[Vowel] | None = None,
    *,
    frequencies: ArrayLike | None = None,
    kinds: Sequence[str] = CHART_KINDS,
    title: str | None = None,
    colours: Sequence[str] | None = None,
) -> Figure:
    """Plot the vowel charts of Knowles (2012, §11), with credible intervals.

    For the emission probability e[s, v] of vowel v in state s, the raw chart shows e[s, v]. The normalised
    chart shows e[s, v] / P(v), scaled to a maximum of 1. The neutral chart shows
    min_s e[s, v] / max_s e[s, v].

    Parameters
    ----------
    result : Diagnosis, xarray.DataTree, MixtureMeasures or array-like
        A diagnosis, a fit of the mixture or the HMM, a mixture's measures, or emission probabilities of
        shape (..., state, vowel).
    vowels : sequence of Vowel, optional
        The corpus's vowels. Required unless `result` is a diagnosis or a fit.
    frequencies : array-like, optional
        The vowels' overall counts, if `result` is an array. By default the states have equal weights.
    kinds : sequence of {"raw", "normalised", "neutral"}, default all
        The charts to plot. The first two have a panel per state.
    title : str, optional
        The figure's title.
    colours : sequence of str, optional
        A colour per state. By default a diagnosis's states are grey unless they match its classes.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if not kinds or set(kinds) - set(CHART_KINDS):
        raise InputError(
            f"Cannot draw the charts {kinds!r}. `kinds` must list some of {', '.join(CHART_KINDS)}."
        )
    if isinstance(result, Diagnosis):
        colours = colours or get_state_colours(result, result.mixture.emissions)
        result = result.trees["mixture"]
    if isinstance(result, xr.DataTree):
        vowels = vowels or get_vowels(result)
        values = compute_fit_chart_values(result)
    elif vowels is None:
        raise InputError("`vowels` is required unless `result` is a diagnosis or a fit. Pass corpus.vowels.")
    elif isinstance(result, MixtureMeasures):
        values = result
    else:
        values = compute_draw_chart_values(result, [vowel.name for vowel in vowels], frequencies)

    state_kinds = [kind for kind in ("raw", "normalised") if kind in kinds]
    state_count = len(values.emissions.mean) if state_kinds else 0
    figure, panels = create_chart_figure(vowels, max(1, len(state_kinds)), state_count + ("neutral" in kinds))
    for row, kind in enumerate(state_kinds):
        for state in range(state_count):
            draw_state_chart(panels[row, state], vowels, values, kind, state, colours or STATE_COLOURS)
    if "neutral" in kinds:
        draw_neutrality_chart(panels[-1, -1], vowels, values, "Neutral")
        for unused_panel in panels[:-1, -1]:
            unused_panel.remove()
    add_chart_legend(figure, kinds)
    if title:
        figure.suptitle(escape_text(title), family=FONT_FAMILY)
    return figure


def create_chart_figure(
    vowels: Sequence[Vowel], row_count: int, column_count: int
) -> tuple[Figure, np.ndarray]:
    """Return a figure sized for a grid of charts of `vowels`, and its axes as [row, column]."""
    grid = build_vowel_grid(vowels)
    width, height = CELL_INCHES * len(grid.columns) + 0.9, CELL_INCHES * len(grid.rows) + 0.7
    return create_figure(
        max(width * column_count, 4.2), height * row_count + 0.9, row_count, column_count, squeeze=False
    )


def add_chart_legend(figure: Figure, kinds: Sequence[str]) -> None:
    """Add a footnote that defines the chart `kinds`."""
    lines = [
        f"Posterior means, with {DEFAULT_LEVEL:.0%} intervals; the largest is darkest",
        *(CHART_DESCRIPTIONS[kind] for kind in kinds),
    ]
    figure.supxlabel(("; " if figure.get_figwidth() > 9 else "\n").join(lines), size=7, color=GREY, wrap=True)


def draw_state_chart(
    panel: Axes,
    vowels: Sequence[Vowel],
    values: MixtureMeasures,
    kind: str,
    state: int,
    colours: Sequence[str] = STATE_COLOURS,
) -> None:
    """Draw the chart of one `state`, where `kind` is "raw" or "normalised"."""
    intensities, estimates = (values.raw, values.emissions) if kind == "raw" else (values.normalised,) * 2
    colour = colours[state % len(colours)]
    _draw_chart(panel, vowels, intensities[state], estimates[state], colour, f"State {state}, {kind}")


def draw_neutrality_chart(panel: Axes, vowels: Sequence[Vowel], values: MixtureMeasures, title: str) -> None:
    """Draw the chart of each vowel's neutrality."""
    _draw_chart(panel, vowels, values.neutrality, values.neutrality, NEUTRAL_COLOUR, title)


def _draw_chart(
    panel: Axes, vowels: Sequence[Vowel], intensities: Measure, estimates: Measure, colour: str, title: str
) -> None:
    """Draw a cell per vowel, shaded by `intensities` and labelled with `estimates`."""
    grid = build_vowel_grid(vowels)
    opacity = np.clip(intensities.mean, 0, 1)
    text_style: dict[str, Any] = {"ha": "center", "va": "center", "family": FONT_FAMILY, "in_layout": False}
    for index, (vowel, (y, x), mean) in enumerate(zip(vowels, grid.cells, estimates.mean, strict=True)):
        fill = to_rgba(colour, opacity[index])
        panel.add_patch(Rectangle((x - 0.48, y - 0.48), 0.96, 0.96, fc=fill, ec="#bbbbbb", lw=0.6))
        text_colour = "white" if opacity[index] > 0.75 else "black"
        ipa = format_ipa_annotation(vowel)
        panel.text(
            x - 0.17 if ipa else x, y - 0.2, escape_text(vowel.name), size=15, color=text_colour, **text_style
        )
        if ipa:
            panel.text(x + 0.22, y - 0.18, ipa, size=8, color=text_colour, **text_style)
        panel.text(x, y + 0.16, f"{mean:.2f}", size=8, color=text_colour, **text_style)
        if len(estimates.draws) > 1:
            interval = f"{estimates.low[index]:.2f}–{estimates.high[index]:.2f}"
            panel.text(x, y + 0.35, interval, size=6.5, color=text_colour, **text_style)
    panel.set_xticks(range(len(grid.columns)), [name.replace(" ", "\n") for name in grid.columns])
    panel.set_yticks(range(len(grid.rows)), grid.rows)
    panel.set(xlim=(-0.5, len(grid.columns) - 0.5), ylim=(len(grid.rows) - 0.5, -0.5), aspect="equal")
    panel.tick_params(length=0, labelsize=7, labelcolor=GREY)
    panel.spines[:].set_visible(False)
    panel.set_title(escape_text(title), size=10, family=FONT_FAMILY)
