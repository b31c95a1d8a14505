"""Terminal view of a comparison of inference schemes."""

from collections.abc import Iterator
from typing import TYPE_CHECKING

from rich import box
from rich.console import RenderableType, group
from rich.table import Table
from rich.text import Text

from vharmony.report.formatting import format_optional

if TYPE_CHECKING:
    from vharmony.evaluation.compare import Comparison, SchemeComparisonRow

HEADINGS = "run\n(s)", "compile\n(s)", "ESS", "ESS/s", "R-hat", "k", "mode", "mean\nerror", "sd\nratio"
LEGEND = (
    "ESS is the smallest bulk ESS, and k is Pareto's (good up to 0.7). Mode 1 is the heaviest. Mean error "
    "and sd ratio are the worst parameter's, in the reference's standard deviations."
)


@group()
def render_result(comparison: "Comparison") -> Iterator[RenderableType]:
    """Yield a table with a row per scheme, each scheme's warnings, and a description of the reference."""
    table = Table(box=box.SIMPLE_HEAD, padding=0, pad_edge=False)
    table.add_column("scheme", overflow="fold")
    for heading in HEADINGS:
        table.add_column(heading, justify="right", no_wrap=True)
    notes: list[RenderableType] = []
    for row in comparison.schemes:
        warnings = row.summary.doubts if row.summary else (row.error,)
        table.add_row(Text(f"{row.name}*", "red") if warnings else Text(row.name), *_format_cells(row))
        notes += [Text.assemble((f"* {row.name}: ", "red"), str(warning)) for warning in warnings]
        if row.summary and row.name == "auto":
            notes.insert(0, f"auto chose {row.summary.scheme}.")
    yield Text(comparison.title, "bold")
    yield table
    yield from notes

    reference = comparison.reference.summary
    assert reference
    is_unimodal = comparison.reference.mode_shares[0] > 0.99
    modes = "" if is_unimodal else f", in modes {_format_modes(comparison.reference, ', ')}"
    yield (
        f"The reference is {reference.chains} × {reference.draws:,} draws by {reference.scheme}, "
        f"with an ESS of {reference.min_ess or 0:,.0f}{modes}."
    )
    if reference.doubts:
        yield Text("It has not converged. Do not rely on the last three columns.", "bold red")
        yield from reference.doubts
    yield Text(LEGEND, "dim")


def _format_cells(row: "SchemeComparisonRow") -> list[str]:
    """Return the cells of `row` under `HEADINGS`."""
    if row.summary is None:
        return ["failed"]
    return [
        format_optional(row.summary.seconds, ".3f" if row.summary.seconds < 10 else ".1f"),
        format_optional(row.summary.compile_seconds, ".1f"),
        format_optional(row.summary.min_ess, ",.0f"),
        format_optional(row.ess_per_second, ",.0f"),
        format_optional(row.summary.max_rhat, ".3f"),
        format_optional(row.summary.pareto_k, ".2f"),
        _format_modes(row, "\n"),
        format_optional(row.mean_error, ".2f"),
        format_optional(row.spread_ratio, ".2f"),
    ]


def _format_modes(row: "SchemeComparisonRow", separator: str) -> str:
    """Return the modes with at least 1% of the draws, and their fractions if there are several."""
    fractions = [*enumerate(row.mode_shares, 1), ("other", 1 - sum(row.mode_shares))]
    visited = [(mode, fraction) for mode, fraction in fractions if fraction >= 0.01]
    return separator.join(
        f"{mode}: {fraction:.0%}" if len(visited) > 1 else str(mode) for mode, fraction in visited
    )
