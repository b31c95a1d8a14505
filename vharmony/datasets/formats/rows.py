"""A table's row of stripped cells, and the conversion of delimited text or Python values to rows."""

import csv
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from itertools import chain, islice
from statistics import mode
from typing import Any, NamedTuple

from vharmony.datasets.limits import exceeds_fraction

SEPARATORS = "\t;|,"
MAX_LINES_PER_CELL = 20
DITTO = "〃"


class Row(NamedTuple):
    """A row's line number and cells."""

    line: int
    cells: Sequence[str]

    def get_cell(self, column: int) -> str:
        """Return the cell at index `column`, or "" if the row is shorter."""
        return self.cells[column] if column < len(self.cells) else ""

    @property
    def filled_count(self) -> int:
        """The number of non-empty cells."""
        return sum(map(bool, self.cells))

    @property
    def text(self) -> str:
        return " ".join(filter(None, self.cells))

    @property
    def is_comment(self) -> bool:
        """Whether it starts with `#`, except for a heading `#`, a number `#12` or `#N/A` with other cells."""
        first_cell = self.cells[0]
        return first_cell.startswith("#") and not (
            self.filled_count > 1 and re.fullmatch(r"#\d*|#[A-Z/0]+[!?]?", first_cell)
        )


def get_column_cells(rows: Iterable[Row], column: int) -> list[str]:
    """Return the non-empty cells of `rows` at index `column`."""
    return list(filter(None, (row.get_cell(column) for row in rows)))


def find_common_separator(lines: Sequence[str]) -> str | None:
    """Return the first of `SEPARATORS` that most of `lines` contain, or None."""
    return next(
        (separator for separator in SEPARATORS if exceeds_fraction(separator in line for line in lines)), None
    )


def split_rows(lines: Iterator[tuple[int, str]], separator: str, head: Sequence[str]) -> Iterator[Row]:
    """Yield the non-empty rows of the numbered `lines`. The first lines, `head`, give the column count."""
    column_count = mode(
        [len(split_cells(line, separator)) for line in head if line.count('"') % 2 == 0] or [1]
    )
    lookahead: deque[tuple[int, str]] = deque()
    while numbered_line := (lookahead.popleft() if lookahead else next(lines, None)):
        number, line = numbered_line
        if line.count('"') % 2:
            lookahead.extend(islice(lines, MAX_LINES_PER_CELL - len(lookahead)))
            for _ in range(
                _count_continuation_lines(line, [text for _, text in lookahead], separator, column_count)
            ):
                line += " " + lookahead.popleft()[1]
        cells = split_cells(line, separator)
        if any(cells) and not (number == 1 and line.lower().startswith("sep=")):
            yield Row(number, cells)


def split_cells(line: str, separator: str) -> list[str]:
    """Return the cells of `line`. Unlike in `csv`, a ditto mark or an unclosed quote ends with its cell."""
    cells = line.split(separator)
    if '"' in line:
        if line.count('"') % 2 or all(cell.strip() == '"' for cell in cells if '"' in cell):
            cells = [DITTO if cell.strip() == '"' else cell for cell in cells]
        reader = csv.reader([separator.join(cells), ""], delimiter=separator, skipinitialspace=True)
        with suppress(csv.Error):
            parsed_cells = next(reader)
            if reader.line_num == 1 and not (separator == "\t" and "\t" in "".join(parsed_cells)):
                cells = parsed_cells
    return [cell.strip() for cell in cells]


def _count_continuation_lines(line: str, next_lines: Sequence[str], separator: str, column_count: int) -> int:
    """Return how many of `next_lines` continue a quoted cell of `line`. Complete rows are never consumed."""
    reader = csv.reader(chain([line], next_lines), delimiter=separator, skipinitialspace=True, strict=True)
    with suppress(csv.Error):
        cells = next(reader)
        lines = [line, *next_lines[: reader.line_num - 1]]
        # In CSV, a later cell that starts with a quote mark is a note, which may contain the separator.
        is_note = (
            separator != "\t" and len(lines) == 2 and re.search(rf'[{separator}]"[^{separator}\s]', line)
        )
        has_dittos = all('"' in map(str.strip, text.split(separator)) for text in (line, lines[-1]))
        has_partial_row = any(text.count(separator) < column_count - 1 for text in lines)
        if len(cells) == column_count and not has_dittos and (is_note or has_partial_row):
            return len(lines) - 1
    return 0


def is_data_frame(value: Any) -> bool:
    """Return whether `value` is a pandas or Polars data frame, without importing either."""
    return hasattr(value, "columns") and hasattr(value, "to_numpy")


def to_cell(value: Any) -> str:
    """Return `value` as text: None and NaN are empty, a list is segments, and 1.234 cannot mean thousands."""
    if not isinstance(value, str) and isinstance(value, Iterable):
        return " ".join(str(item) for item in value if item is not None)
    if value is None or value != value:
        return ""
    if isinstance(value, float):
        return format(value, ".0f" if value.is_integer() else ".6f" if abs(value) >= 1e-4 else "g")
    return str(value).strip()


def to_rows(value_rows: Iterable[Iterable[Any]]) -> Iterator[Row]:
    """Yield a Row, numbered from 1, for each of `value_rows` that is not empty."""
    for number, values in enumerate(value_rows, 1):
        cells = list(map(to_cell, values))
        if any(cells):
            yield Row(number, cells)
