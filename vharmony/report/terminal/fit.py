"""Terminal view of a fit's estimates and diagnostics."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from vharmony.report.formatting import format_optional

if TYPE_CHECKING:
    from vharmony.inference.summary import Summary

COLUMNS = {
    "mean": ("mean", ".4f"),
    "sd": ("sd", ".4f"),
    "low": ("5%", ".4f"),
    "high": ("95%", ".4f"),
    "mcse": ("MCSE", ".5f"),
    "rhat": ("R-hat", ".3f"),
    "ess_bulk": ("bulk\nESS", ".0f"),
    "ess_tail": ("tail\nESS", ".0f"),
}


def render_result(summary: "Summary") -> RenderableType:
    """Return a heading, the table of estimates, and the diagnostics."""
    draws = (
        "one point" if summary.chains * summary.draws == 1 else f"{summary.chains} × {summary.draws:,} draws"
    )
    heading = f"{summary.title}, by {summary.scheme}: {draws} in {summary.seconds:.2f} s"
    return Group(Text(heading, "bold"), _render_estimates(summary), *_render_diagnostics(summary))


def _render_estimates(summary: "Summary") -> Table:
    """Return a row per parameter, with the `COLUMNS` that have any value."""
    table = Table("parameter", box=box.SIMPLE_HEAD, collapse_padding=True, pad_edge=False)
    format_specs = {}
    for key, (heading, format_spec) in COLUMNS.items():
        if any(getattr(estimate, key) is not None for estimate in summary.estimates):
            table.add_column(heading, justify="right")
            format_specs[key] = format_spec
    for estimate in summary.estimates:
        cells = (format_optional(getattr(estimate, key), spec, "") for key, spec in format_specs.items())
        table.add_row(Text(estimate.name), *cells)
    return table


def _render_diagnostics(summary: "Summary") -> Iterator[RenderableType]:
    """Yield the convergence status, and the modes if several have at least 1% of the draws."""
    if summary.doubts:
        yield Text("Not converged. Do not rely on these figures.", "bold red")
        yield from summary.doubts
    elif not summary.exact:
        pareto_note = (
            "" if summary.pareto_k is None else f" Its Pareto k of {summary.pareto_k:.2f} is acceptable."
        )
        yield f"This is an approximation, and not a sample of the posterior.{pareto_note}"
    elif summary.max_rhat and summary.min_ess and summary.min_ess_tail:
        yield Text("Converged.", "bold green")
        yield f"The chains agree: R-hat is at most {summary.max_rhat:.3f}."
        yield (
            f"The draws are worth at least {summary.min_ess:,.0f} independent ones for means (bulk ESS), "
            f"and {summary.min_ess_tail:,.0f} for the ends of intervals (tail ESS)."
        )
        max_mcse = max(estimate.mcse or 0 for estimate in summary.estimates)
        yield f"Another seed would move a mean by about {max_mcse:.2g} at most (MCSE)."
    modes = [
        f"{mode.share:.0%} at log density {mode.log_density:.1f}"
        for mode in summary.peaks
        if mode.share >= 0.01
    ]
    if len(modes) > 1:
        yield f"The draws come from {len(modes)} modes, over which the means average: {'; '.join(modes)}."
