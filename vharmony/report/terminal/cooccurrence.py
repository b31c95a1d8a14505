"""Terminal view of the observed-over-expected ratios of vowel pairs."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType, group
from rich.table import Table
from rich.text import Text

from vharmony.evaluation.cooccurrence import Cooccurrence
from vharmony.report.formatting import format_level, format_partition
from vharmony.report.terminal.tables import render_label, render_vowel_matrix


@group()
def render_result(result: Cooccurrence) -> Iterator[RenderableType]:
    """Yield a matrix per context, and the disharmonic pairs if `result` has classes."""
    yield Text(f"Vowel pairs in {result.name}, by {result.unit}: observed over expected (O/E)", "bold")
    position = "after" if result.leftward else "before"
    yield Text(f"A row is the trigger, which stands {position} the target. Chance is 1.")
    yield Text(f"* under-attested: the {format_level(result.level)} interval lies below 1.")
    if division := result.division:
        yield Text(f"Classes: {format_partition(division.classes, division.neutral)}")
        yield from (Text(note, "yellow") for note in division.notes)
    for table in result.tables:
        if not (division and table.between):
            yield Text(
                f"\n{table.context[0].upper()}{table.context[1:]}: {table.counts.sum():,} pairs", "bold"
            )
            yield from render_vowel_matrix(table.names, table.ratio, table.high < 1)
    if division:
        yield Text("\nDisharmonic pairs", "bold")
        yield _render_disharmonic_pairs(result)
    yield Text("\n--output FILE.csv and --json give every cell's count, expected count and interval.", "dim")


def _render_disharmonic_pairs(result: Cooccurrence) -> Table:
    """Return a table of each context's pairs whose trigger and target are in opposite classes."""
    output = Table("Context", "Trigger", box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for heading in ("Count", "Share", "Expected", "O/E", "Interval"):
        output.add_column(heading, justify="right", no_wrap=True)
    for table in result.class_tables:
        context = table.context
        for row in table.iterate_rows(result.level):
            if {row.trigger, row.target} != {table.names[0], table.names[-1]}:
                continue
            ratio_cells = "–", ""
            if ratio := row.ratio:
                flag = "*" if ratio.high < 1 else ""
                ratio_cells = f"{flag}{ratio.mean:.2f}", f"{ratio.low:.2f} to {ratio.high:.2f}"
            count_cells = f"{row.count:,}", f"{row.share:.1%}", f"{row.expected:,.1f}"
            output.add_row(render_label(context), render_label(row.trigger), *count_cells, *ratio_cells)
            context = ""
    return output
