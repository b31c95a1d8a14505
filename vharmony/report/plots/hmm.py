"""Plots of an HMM's transition probabilities: the matrix with the emissions, and the self-transitions."""

import numpy as np
import xarray as xr
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.patches import Rectangle

from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.measures import BAKER_MIN_SELF_TRANSITION
from vharmony.evaluation.plot_statistics import summarise_self_transitions, summarise_variable
from vharmony.inference.trees import get_vowels
from vharmony.intervals import DEFAULT_LEVEL, Measure
from vharmony.report.plots.fits import FitSource, get_fit, get_state_colours
from vharmony.report.plots.style import COLOURS, GREY, create_figure, format_vowel_label

PLOTTED_DRAW_COUNT = 200
HATCHES = ("", "////", "....", "xxxx")


def transitions(result: FitSource) -> Figure:
    """Plot an HMM's transition matrix above the emission probabilities of its states.

    Parameters
    ----------
    result : Diagnosis or xarray.DataTree
        A result of `diagnose`, or a fit of an `HMM` with any number of states.

    Returns
    -------
    matplotlib.figure.Figure
    """
    tree = _get_hmm_fit(result)
    emissions = summarise_variable(tree, "emissions")
    vowels = get_vowels(tree)
    state_count = len(emissions.mean)
    colours = [COLOURS[state % len(COLOURS)] for state in range(state_count)]
    if isinstance(result, Diagnosis):
        colours = list(get_state_colours(result, emissions))
    width = max(4.2, 1.1 * state_count + 1, 0.12 * state_count * len(vowels) + 0.8)
    matrix_height = 0.5 * state_count
    figure, (matrix_panel, emission_panel) = create_figure(
        width, matrix_height + 3, 2, height_ratios=[matrix_height, 1.7]
    )
    _draw_transition_matrix(matrix_panel, summarise_variable(tree, "transitions"), colours)

    # Vowels are grouped by their most probable state, and ordered by specificity to it.
    order = np.lexsort((-emissions.mean.max(0) / emissions.mean.sum(0), emissions.mean.argmax(0)))
    mean, low, high = (values[:, order] for values in (emissions.mean, emissions.low, emissions.high))
    for state, colour in enumerate(colours):
        x = np.arange(len(vowels)) + 0.8 * (state - (state_count - 1) / 2) / state_count
        style = {"hatch": HATCHES[state % len(HATCHES)], "edgecolor": "white", "linewidth": 0}
        emission_panel.bar(x, mean[state], 0.8 / state_count, color=colour, label=f"State {state}", **style)
        emission_panel.vlines(x, low[state], high[state], color="black", linewidth=1)
    emission_panel.set_xticks(range(len(vowels)), [format_vowel_label(vowels[index]) for index in order])
    emission_panel.set(ylabel="Probability in the state", xlim=(-0.6, len(vowels) - 0.4))
    emission_panel.tick_params("x", length=0)
    emission_panel.locator_params("y", nbins=4)
    emission_panel.legend(
        ncols=min(state_count, 4), frameon=False, fontsize=9, loc="lower center", bbox_to_anchor=(0.5, 1)
    )
    return figure


def _get_hmm_fit(result: FitSource) -> xr.DataTree:
    """Return the HMM fit in `result`. Raises InputError for a fit of another model."""
    tree = get_fit(result, "hmm")
    if "transitions" not in tree["posterior"]:
        raise InputError("A mixture has no transitions. Pass a diagnosis, or a fit of vharmony.HMM.")
    return tree


def _draw_transition_matrix(panel: Axes, matrix: Measure, colours: list[str]) -> None:
    """Draw each transition probability and its interval, shaded in the colour of the destination state."""
    states = range(len(colours))
    for (row, column), mean in np.ndenumerate(matrix.mean):
        fill = to_rgba(colours[column], 0.6 * mean)
        panel.add_patch(Rectangle((column - 0.49, row - 0.47), 0.98, 0.94, fc=fill, ec="#bbbbbb", lw=0.6))
        panel.text(column, row - 0.12, f"{mean:.2f}", size=12, ha="center", va="center")
        if len(matrix.draws) > 1:
            interval = f"{matrix.low[row, column]:.2f} to {matrix.high[row, column]:.2f}"
            panel.text(column, row + 0.26, interval, size=8, ha="center", va="center")
    panel.set_xticks(states, [f"to state {state}" for state in states])
    panel.set_yticks(states, [f"From\nstate {state}" for state in states])
    panel.set(xlim=(-0.5, len(states) - 0.5), ylim=(len(states) - 0.5, -0.5))
    panel.tick_params(length=0, labelsize=9, labeltop=True, labelbottom=False)
    panel.spines[:].set_visible(False)


def self_transitions(result: FitSource) -> Figure:
    """Plot the two self-transition probabilities of a two-state HMM against each other.

    Harmony is at the top right, and alternation at the bottom left. The plot follows Goldsmith & Xanthos
    (2009), with posterior draws in place of their EM iterates.

    Parameters
    ----------
    result : Diagnosis or xarray.DataTree
        A result of `diagnose`, or a fit of an `HMM` with two states.

    Returns
    -------
    matplotlib.figure.Figure
    """
    diagonal = summarise_self_transitions(summarise_variable(_get_hmm_fit(result), "transitions"))
    if len(diagonal.mean) != 2:
        raise InputError(
            f"This HMM has {len(diagonal.mean)} states, but the plot has two axes. Fit two states."
        )
    figure, panel = create_figure(4.2, 4.4)
    for corner, side_length, colour in (
        (0, 0.5, "#f0f0f0"),
        (0.5, 0.5, "#f0f0f0"),
        (BAKER_MIN_SELF_TRANSITION, 1 - BAKER_MIN_SELF_TRANSITION, "#dddddd"),
    ):
        panel.add_patch(Rectangle((corner, corner), side_length, side_length, fc=colour, lw=0))
    labels = {"Alternating": 0.015, "Harmonic": 0.515, "Baker's bar": BAKER_MIN_SELF_TRANSITION + 0.015}
    for label, position in labels.items():
        panel.text(position, position, label, size=9, color="#444444")
    thinned_draws = diagonal.draws[:: max(1, len(diagonal.draws) // PLOTTED_DRAW_COUNT)]
    panel.plot(*thinned_draws.T, ".", ms=4, mew=0, alpha=0.35, color=COLOURS[0], label="Draws")
    x, y = diagonal.mean
    low, high = diagonal.low, diagonal.high
    panel.plot([low[0], high[0], np.nan, x, x], [y, y, np.nan, low[1], high[1]], color="black", lw=1)
    mean_style = {"mfc": "none", "mec": "black", "ms": 9, "clip_on": False}
    panel.plot(x, y, "o", label=f"Mean, with {DEFAULT_LEVEL:.0%} intervals", **mean_style)
    panel.set(xlim=(0, 1), ylim=(0, 1))
    panel.set(xlabel="Probability of staying in state 0", ylabel="Probability of staying in state 1")
    panel.spines[:].set(visible=True, color=GREY)
    legend = figure.legend(ncols=2, frameon=False, fontsize=9, loc="outside upper center")
    legend.get_lines()[0].set(alpha=1, markersize=7)
    return figure
