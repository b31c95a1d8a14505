"""The plot of predicted choices between competing forms, against any observed responses."""

import numpy as np
from matplotlib.figure import Figure

from vharmony.evaluation.prediction import Prediction
from vharmony.report.formatting import format_level
from vharmony.report.plots.forest import ROW_INCHES, draw_forest, stack_intervals
from vharmony.report.plots.style import COLOURS, FONT_FAMILY, GREY, create_figure, escape_text

MAX_ROW_COUNT = 40


def prediction_plot(result: Prediction) -> Figure:
    """Plot the predicted probability of the first 40 forms.

    If `result` has observed responses, they are added, with a scatter plot of observed against predicted.

    Parameters
    ----------
    result : Prediction
        A result of `predict`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    rows = [
        (form, item.probabilities[index], item.observed[index] if item.observed else np.nan)
        for item in result.items
        for index, form in enumerate(item.forms if len(item.forms) > 2 else item.forms[:1])
    ]
    forms, probabilities, response_rates = zip(*rows[:MAX_ROW_COUNT], strict=True)
    comparisons = result.response_points
    width, min_height, column_count = (9.5, 4.2, 2) if comparisons else (5.5, 2, 1)
    height = max(ROW_INCHES * len(forms) + 1.3, min_height)
    figure, (panels,) = create_figure(width, height, 1, column_count, squeeze=False)
    forest_panel = panels[0]
    draw_forest(forest_panel, forms, probabilities, label="Predicted")
    truncation = f" (the first {MAX_ROW_COUNT})" if len(rows) > MAX_ROW_COUNT else ""
    level = format_level(probabilities[0].level)
    forest_panel.set(xlim=(-0.03, 1.03), xlabel=f"Probability of the form{truncation}, with {level} interval")
    forest_panel.axvline(0.5, color=GREY, lw=0.8, ls=":")
    figure.suptitle(escape_text(f"Rival forms, predicted from {result.name}"), family=FONT_FAMILY)
    if not comparisons:
        return figure

    forest_panel.plot(response_rates, range(len(forms)), "x", color=COLOURS[1], label="Speakers")
    forest_panel.legend(loc="lower center", bbox_to_anchor=(0.5, 1), ncols=2, frameon=False)
    scatter_panel = panels[1]
    _, predicted, observed = zip(*comparisons, strict=True)
    mean, low, high = stack_intervals(predicted)
    scatter_panel.plot([0, 1], [0, 1], color=GREY, lw=0.8, ls=":")
    scatter_panel.hlines(observed, low, high, color=COLOURS[0], lw=1)
    scatter_panel.plot(mean, observed, "o", ms=4)
    correlation = "" if result.correlation is None else f", r = {result.correlation:.2f}"
    scatter_panel.set(xlabel="Predicted probability", ylabel="Share of speakers", aspect="equal")
    scatter_panel.set_title(f"Mean error {result.mean_error:.2f}{correlation}", size=10)
    return figure
