"""Terminal view of a replication: each replicated value, followed by the published one in brackets."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table as RichTable
from rich.text import Text

from vharmony.evaluation.replicate.result import AGREES, DIFFERS, NOT_IN_PAPER, Replication, Table, Value


def render_result(result: Replication) -> RenderableType:
    """Return the title, the notes and the tables."""
    parts: list[RenderableType] = [Text(result.title, style="bold")]
    parts += [Text(note) for note in (*result.notes, "The paper's values are in brackets.")]
    for table in result.tables:
        parts += [Text(), Text(table.title, style="bold"), _render_table(table)]
        if table.note:
            parts.append(Text(table.note, style="dim"))
    return Group(*parts)


def _render_table(table: Table) -> RichTable:
    """Return the labels, values and comparison of each row of `table`."""
    grid = RichTable(box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False, collapse_padding=True)
    for heading in (*table.labels, *table.measures):
        grid.add_column(Text(heading), overflow="fold")
    grid.add_column(no_wrap=True)
    is_unpublished = all(value is None for row in table.rows for value in row.paper)
    for row in table.rows:
        cells = [_render_cell(*values, table.digits) for values in zip(row.ours, row.paper, strict=True)]
        comparison = "" if is_unpublished and row.comparison == NOT_IN_PAPER else row.comparison
        style = "yellow" if comparison.startswith(DIFFERS) else "green" if comparison == AGREES else "dim"
        grid.add_row(*map(Text, row.labels), *cells, Text(comparison, style))
    return grid


def _render_cell(replicated: Value, published: Value, digits: int) -> Text:
    """Return the `replicated` value, followed by any `published` value in brackets."""
    suffix = "" if published is None else f" ({_format_value(published, digits)})"
    return Text.assemble(_format_value(replicated, digits), (suffix, "dim"))


def _format_value(value: Value, digits: int) -> str:
    """Return a float with `digits` decimals, None as a dash, and any other value by `str`."""
    if value is None:
        return "–"
    return f"{value:z.{digits}f}" if isinstance(value, float) else str(value)
