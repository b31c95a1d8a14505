"""Figures 5 and 7 to 13 of Knowles (2012)."""

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.patheffects import withStroke

from vharmony.evaluation.plot_statistics import sort_states_by_frontness
from vharmony.evaluation.replicate.knowles.runs import MERGED, Run
from vharmony.evaluation.replicate.knowles.tables import FigureData
from vharmony.evaluation.replicate.knowles.values import CLASSES, HARMONIC
from vharmony.report.plots.style import COLOURS, GREY, create_figure
from vharmony.report.plots.vowel_charts import (
    add_chart_legend,
    create_chart_figure,
    draw_state_chart,
    vowel_chart,
)

# Figure number -> language and chart kinds.
CHARTS = {
    7: ("Finnish", ["raw"]),
    8: ("Finnish", ["normalised"]),
    9: ("Finnish", ["neutral"]),
    10: ("Swahili", ["normalised", "neutral"]),
    11: ("Japanese", ["normalised", "neutral"]),
    12: ("Tuvan", ["normalised", "neutral"]),
}


def plot_figures(figure_data: FigureData) -> dict[str, Figure]:
    """Return the figures by name, omitting those whose corpora are unavailable."""
    runs = figure_data.chart_runs
    figures = {"figure-5": _plot_dissimilarity_against_index(figure_data)}
    for number, (name, kinds) in CHARTS.items():
        if run := runs.get(name):
            title = f"Figure {number}: {name}"
            figures[f"figure-{number}"] = vowel_chart(
                run.mixture, run.corpus.vowels, kinds=kinds, title=title
            )
    if "Turkish" in runs and "Tuvan" in runs:
        figures["figure-13"] = _plot_stacked_charts({name: runs[name] for name in ("Turkish", "Tuvan")})
    return figures


def _plot_dissimilarity_against_index(figure_data: FigureData) -> Figure:
    """Return Figure 5: the mixture's dissimilarity against the VHC index, with a panel per setting."""
    figure, panels = create_figure(11, 4.2, 1, len(figure_data.replicated_points), sharex=True, sharey=True)
    colours = dict(zip(CLASSES, COLOURS, strict=False))
    point_sets = [*figure_data.replicated_points.values(), *figure_data.published_points.values()]
    vhc_indices = [index for points in point_sets for index, _ in points.values()]
    for panel, (setting, points) in zip(panels, figure_data.replicated_points.items(), strict=True):
        for name, point in points.items():
            style = {"color": colours[name], "marker": "o" if name in HARMONIC else "s", "ms": 7}
            if published_point := figure_data.published_points.get(setting, {}).get(name):
                panel.plot(*zip(published_point, point, strict=True), color=colours[name], lw=0.6)
                panel.plot(*published_point, mfc="white", **style)
            panel.plot(*point, **style)
            offset, align = ((7, -6), "left") if name in HARMONIC else ((-7, -3), "right")
            outline = [withStroke(linewidth=3, foreground="white")]
            panel.annotate(
                name, point, offset, textcoords="offset points", size=8, ha=align, path_effects=outline
            )
        title = (
            "types, long vowels merged"
            if setting == MERGED
            else f"{setting}, long vowels split as in the thesis"
        )
        panel.set_title(title.capitalize(), size=10)
        panel.set(xlabel="The calculator's harmony index", ylim=(0, 1.05))
        panel.set_xlim(min(vhc_indices) - 30, max(vhc_indices) + 20)
    panels[0].set_ylabel("1 − cosine of the mixture's classes")
    legend_entries = {
        "Harmonic": ("o", GREY),
        "Not harmonic": ("s", GREY),
        "The thesis's value": ("o", "white"),
    }
    handles = [
        Line2D([], [], marker=marker, mfc=fill, color=GREY, ls="") for marker, fill in legend_entries.values()
    ]
    panels[0].legend(handles, legend_entries, loc="lower right", frameon=False, fontsize=8)
    figure.suptitle("Figure 5: the Vowel Harmony Calculator and the mixture of unigrams")
    return figure


def _plot_stacked_charts(runs: dict[str, Run]) -> Figure:
    """Return Figure 13: a row of normalised charts per language, with the front state first."""
    figure, panels = create_chart_figure(next(iter(runs.values())).corpus.vowels, len(runs), 2)
    for row, (name, run) in zip(panels, runs.items(), strict=True):
        row[0].set_ylabel(name)
        states = sort_states_by_frontness(run.mixture.emissions, run.corpus.vowels)
        for panel, state in zip(row, states, strict=True):
            draw_state_chart(panel, run.corpus.vowels, run.mixture, "normalised", state)
    add_chart_legend(figure, ["normalised"])
    figure.suptitle(f"Figure 13: {' and '.join(runs)}")
    return figure
