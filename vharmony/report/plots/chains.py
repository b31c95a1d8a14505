"""Trace plots of a fit's chains."""

import math

import numpy as np
from matplotlib.figure import Figure

from vharmony.evaluation.plot_statistics import find_min_ess_parameter
from vharmony.inference.summary import summarise
from vharmony.report.messages.labels import MODEL_LABELS
from vharmony.report.plots.fits import FitSource, get_fit
from vharmony.report.plots.style import create_figure, format_ltr

MAX_PLOTTED_DRAW_COUNT = 250
BIN_COUNT = 20
PARAMETER_LABELS = {"copied": "Copying", "reported_strength": "Strength"}


def convergence(result: FitSource, model: str = "hmm") -> Figure:
    """Plot each chain's trace and histogram for the parameter with the lowest bulk ESS.

    Parameters
    ----------
    result : Diagnosis or xarray.DataTree
        A result of `diagnose` or `fit`.
    model : {"hmm", "harmony", "mixture"}, default "hmm"
        Which fit of a diagnosis to plot. Ignored for a fit.

    Returns
    -------
    matplotlib.figure.Figure
    """
    summary = summarise(get_fit(result, model))
    estimate, draws = find_min_ess_parameter(summary)

    figure, (trace_panel, histogram_panel) = create_figure(4.2, 2.5, 1, 2, width_ratios=[4, 1])
    draw_indices = np.arange(0, summary.draws, math.ceil(summary.draws / MAX_PLOTTED_DRAW_COUNT))
    edges = np.histogram_bin_edges(draws, BIN_COUNT)
    for chain in draws:
        (line,) = trace_panel.plot(draw_indices, chain[draw_indices], lw=0.6, alpha=0.8)
        histogram_panel.stairs(
            np.histogram(chain, edges)[0], edges, orientation="horizontal", color=line.get_color()
        )
    histogram_panel.sharey(trace_panel)
    histogram_panel.set_axis_off()
    trace_panel.set(
        xlabel="Draw, in each chain", ylabel=format_ltr(PARAMETER_LABELS.get(estimate.name, estimate.name))
    )
    trace_panel.locator_params(nbins=4)
    trace_panel.tick_params(labelsize=8)
    diagnostics = ("R-hat {:.3f}", estimate.rhat), ("{:,.0f} effective draws", estimate.ess_bulk)
    details = ", ".join(template.format(value) for template, value in diagnostics if value is not None)
    model_label = MODEL_LABELS.get(summary.model, format_ltr(summary.model))
    figure.suptitle(f"{model_label}: {details or summary.scheme}", size=10)
    return figure
