"""Table builders shared by the terminal views."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
from numpy.typing import NDArray
from rich import box
from rich.table import Table
from rich.text import Text

from vharmony.report.formatting import RIGHT_TO_LEFT_RUN


def create_table(label_headings: Sequence[str], number_headings: Sequence[str]) -> Table:
    """Return an empty table with wrapping label columns, followed by right-aligned number columns."""
    table = Table(box=box.SIMPLE_HEAD, show_edge=False, padding=(0, 1, 0, 0))
    for heading in label_headings:
        table.add_column(Text(heading), overflow="fold")
    for heading in number_headings:
        table.add_column(heading, justify="right", no_wrap=True)
    return table


def render_truncation_note(row_count: int, max_row_count: int) -> Iterator[Text]:
    """Yield a note with the number of rows beyond `max_row_count`, if there are any."""
    if row_count > max_row_count:
        yield Text(f"… and {row_count - max_row_count:,} more: see --output or --json.", "dim")


def render_vowel_matrix(
    names: Sequence[str], values: NDArray, flags: NDArray | None = None
) -> Iterator[Table]:
    """Yield the matrix `values` as tables that each fit 80 columns. Cells where `flags` is true get a *."""
    flags = np.zeros(values.shape, bool) if flags is None else flags
    name_width = max(map(len, names))
    columns_per_table = max(1, (79 - name_width) // (max(name_width, 6) + 1))
    for start in range(0, len(names), columns_per_table):
        columns = slice(start, start + columns_per_table)
        table = Table("", box=None, padding=(0, 1, 0, 0))
        for name in names[columns]:
            table.add_column(render_label(name), justify="right", no_wrap=True)
        for name, row, row_flags in zip(names, values[:, columns], flags[:, columns], strict=True):
            table.add_row(render_label(name, "bold"), *map(_render_cell, row, row_flags))
        yield table


def _render_cell(value: float, is_flagged: bool) -> Text:
    """Return `value` to two decimals, in red with a * if `is_flagged`."""
    text = "–" if math.isnan(value) else f"{value:z.2f}"
    return Text(f"*{text}", "red") if is_flagged else Text(text)


def render_label(label: str, style: str = "") -> Text:
    """Return `label`, followed by U+200E if right-to-left letters would otherwise reorder the columns."""
    return Text(f"{label}\N{LEFT-TO-RIGHT MARK}" if RIGHT_TO_LEFT_RUN.search(label) else label, style)
