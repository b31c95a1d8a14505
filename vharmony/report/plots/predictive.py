"""The plot of the posterior predictive check of vowel pairs."""

import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.pair_check import PairCheck, check_pairs
from vharmony.inference.trees import restore_model
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.report.messages.labels import MODEL_LABELS
from vharmony.report.plots.fits import FitSource, get_fit, select_model
from vharmony.report.plots.style import COLOURS, GREY, create_figure, format_ltr

MAX_LABEL_COUNT = 3
MIN_LABEL_DISTANCE = 0.14  # as a fraction of the axis length


def pair_check(result: FitSource, model: str | None = None, *, seed: int = 0) -> Figure:
    """Plot the observed count of each pair of adjacent vowels against its posterior predictive count.

    Up to three of the largest outliers are labelled.

    Parameters
    ----------
    result : Diagnosis or xarray.DataTree
        A result of `diagnose` or `fit`.
    model : {"harmony", "mixture", "hmm"}, optional
        Which model of a diagnosis to plot. By default each has a panel.
    seed : int, default 0
        The seed of the predictive draws for a fit. A diagnosis uses its own.

    Returns
    -------
    matplotlib.figure.Figure
    """
    if isinstance(result, Diagnosis):
        checks = {name: select_model(result.checks, name) for name in ([model] if model else result.checks)}
    else:
        fitted_model = restore_model(get_fit(result, ""))
        checks = {fitted_model.name: check_pairs(fitted_model, result, seed)}
    figure, panels = create_figure(3.4 * len(checks), 3.7, 1, len(checks), squeeze=False)
    for panel, (name, check) in zip(panels[0], checks.items(), strict=True):
        _draw_check(panel, check)
        title = f"{MODEL_LABELS.get(name, format_ltr(name))}: {check.misplaced:.0%} of pairs misplaced"
        panel.set_title(title, size=9, pad=18)
    return figure


def _draw_check(panel: Axes, check: PairCheck) -> None:
    """Draw `check` on square-root axes, which approximately stabilise the variance of a count."""
    counts = check.observed, check.predicted.mean, check.predicted.low, check.predicted.high
    observed, mean, low, high = (np.sqrt(values.ravel()) for values in counts)
    outside = check.outside.ravel()
    axis_max = 1.08 * max(observed.max(), high.max(), 1)
    panel.plot([0, axis_max], [0, axis_max], color=GREY, lw=0.6)
    line_breaks = np.full_like(observed, np.nan)
    panel.plot(
        np.c_[low, high, line_breaks].ravel(),
        np.c_[observed, observed, line_breaks].ravel(),
        color="#bbbbbb",
        lw=0.8,
    )
    series = (~outside, "o", f"in the {DEFAULT_LEVEL:.0%} interval"), (outside, "^", "outside it")
    for (mask, marker, label), colour in zip(series, COLOURS, strict=False):
        panel.plot(
            mean[mask], observed[mask], marker, ms=4, mew=0, color=colour, label=f"{mask.sum()} {label}"
        )

    labelled_cells: list[int] = []
    for cell in np.argsort(-np.abs(check.residuals).ravel())[: min(outside.sum(), 2 * MAX_LABEL_COUNT)]:
        distances = np.hypot(mean[labelled_cells] - mean[cell], observed[labelled_cells] - observed[cell])
        is_distant = distances > MIN_LABEL_DISTANCE * axis_max
        if outside[cell] and is_distant.all() and len(labelled_cells) < MAX_LABEL_COUNT:
            labelled_cells.append(cell)
            pair = format_ltr(
                *(check.vowels[index] for index in divmod(cell, len(check.vowels))), separator="→"
            )
            is_label_left = observed[cell] > mean[cell] > 0.15 * axis_max or mean[cell] > 0.85 * axis_max
            offset, alignment = (-4, "right") if is_label_left else (4, "left")
            point = mean[cell], observed[cell]
            annotation = panel.annotate(
                pair, point, (offset, 2), textcoords="offset points", ha=alignment, size=9
            )
            annotation.set(in_layout=False, bbox={"fc": "white", "alpha": 0.8, "lw": 0, "pad": 0.5})

    step = MaxNLocator(4, steps=[1, 2, 3, 5, 10], integer=True).tick_values(0, axis_max)[1]
    ticks = np.arange(0, axis_max, step)
    for axis in (panel.xaxis, panel.yaxis):
        axis.set_ticks(ticks, [f"{tick**2:,.0f}" for tick in ticks], size=8)
    limits = -0.03 * axis_max, axis_max
    panel.set(xlim=limits, ylim=limits, xlabel="Predicted count (square-root scale)", ylabel="Observed count")
    legend_spacing = {"handletextpad": 0, "borderaxespad": 0, "columnspacing": 0.5}
    panel.legend(
        ncols=2, frameon=False, fontsize=8, loc="lower center", bbox_to_anchor=(0.5, 1), **legend_spacing
    )
