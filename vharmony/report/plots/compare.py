"""The plot of a comparison of inference schemes: each one's cost, and its distance from the reference."""

from typing import TYPE_CHECKING, Any

from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator, NullFormatter

from vharmony.report.plots.style import COLOURS, GREY, create_figure, escape_text

if TYPE_CHECKING:
    from vharmony.evaluation.compare import Comparison

STATUS_STYLES: dict[str, dict[str, Any]] = {
    "exact": {"color": COLOURS[0], "marker": "o"},
    "approximate": {"color": COLOURS[2], "marker": "s"},
    "failed a check": {"color": COLOURS[1], "marker": "X"},
}


def scheme_comparison(comparison: "Comparison") -> Figure:
    """Plot each scheme's run time, ESS per second, and errors in the posterior means and standard deviations.

    There is a row per scheme. The two panels of errors have a point per parameter.

    Parameters
    ----------
    comparison : Comparison
        A result of `compare_schemes`.

    Returns
    -------
    matplotlib.figure.Figure
    """
    rows = comparison.schemes
    figure, panels = create_figure(11, 1.7 + 0.33 * len(rows), column_count=4, sharey=True)
    statuses = set()
    for index, row in enumerate(rows):
        if row.summary is None:
            panels[0].text(
                0.03, index, "failed", color=GREY, va="center", transform=panels[0].get_yaxis_transform()
            )
            continue
        status = "failed a check" if row.summary.doubts else "exact" if row.summary.exact else "approximate"
        statuses.add(status)
        for panel, value in zip(panels[:2], (row.summary.seconds, row.ess_per_second), strict=True):
            if value:
                panel.plot(value, index, markersize=7, **STATUS_STYLES[status])
        for panel, values in zip(panels[2:], (row.shifts, row.ratios), strict=True):
            if values is not None:
                panel.plot(
                    values,
                    [index] * len(values),
                    linestyle="",
                    markersize=4,
                    alpha=0.5,
                    **STATUS_STYLES[status],
                )

    labels = (
        "seconds, without compiling",
        "effective draws a second",
        "mean − reference's, in its sd",
        "sd ÷ reference's",
    )
    for panel, label in zip(panels, labels, strict=True):
        panel.set_xlabel(label)
        panel.grid(axis="y", color="#E5E5E5")
    for panel in panels[:2]:
        low, high = panel.dataLim.intervalx if panel.lines else (1, 1)
        panel.set(xlim=(low / 3.2, high * 3.2), xscale="log")
        panel.xaxis.set(
            major_locator=LogLocator(numticks=5), major_formatter="{x:,g}", minor_formatter=NullFormatter()
        )
    for panel, reference_value in zip(panels[2:], (0, 1), strict=True):
        panel.axvline(reference_value, color=GREY, linewidth=0.8, zorder=1)
        panel.locator_params(axis="x", nbins=4)
    panels[0].set_yticks(range(len(rows)), [escape_text(row.name) for row in rows])
    panels[0].set_ylim(len(rows) - 0.5, -0.5)

    handles = [
        Line2D([], [], linestyle="", label=status, **STATUS_STYLES[status])
        for status in STATUS_STYLES
        if status in statuses
    ]
    figure.legend(handles=handles, loc="outside lower center", ncols=len(STATUS_STYLES), frameon=False)
    reference = comparison.reference.summary
    assert reference
    warning = " (the reference has not converged)" if reference.doubts else ""
    figure.suptitle(escape_text(f"{comparison.title}{warning}"))
    return figure
