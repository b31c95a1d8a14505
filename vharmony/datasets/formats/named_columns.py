"""A small auxiliary table, such as an experiment's items, as columns by heading."""

import math
import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from itertools import chain, dropwhile
from typing import Any, Self

from vharmony.datasets.characters import to_nfc
from vharmony.datasets.formats.files import read_rows
from vharmony.datasets.formats.headers import normalise_heading
from vharmony.datasets.formats.rows import Row, is_data_frame, to_rows
from vharmony.errors import InputError

MISSING_VALUES = "", "na", "n/a", "nan", "#n/a", "-", "–", "?"


@dataclass(frozen=True)
class NamedColumns:
    """A table's cells by heading, with the line number of each row."""

    name: str
    columns: dict[str, list[str]]
    lines: list[int]

    @classmethod
    def from_table(cls, table: Any, name: str) -> Self:
        """Read a CSV, TSV or xlsx file, a data frame, a mapping of columns, or rows that are mappings.

        Titles and comments above the header are skipped. `name` is used in messages if `table` is no path.
        """
        if isinstance(table, str | os.PathLike):
            name = os.fspath(table)
            rows = read_rows(table)
        else:
            rows = _convert_table(table, name)
        rows = list(dropwhile(lambda row: row.filled_count < 2, (row for row in rows if not row.is_comment)))
        if len(rows) < 2:
            raise InputError(f"{name} needs a header of two or more columns, and rows under it.")
        header, *body = rows
        columns = {}
        for index, cell in enumerate(header.cells):
            heading = to_nfc(cell) or str(index + 1)
            if heading in columns:
                raise InputError(f"{name} has two columns headed {heading!r}. Rename one.")
            columns[heading] = [to_nfc(row.get_cell(index)) for row in body]
        return cls(name, columns, [row.line for row in body])

    def resolve_heading(self, name: str) -> str:
        """Return the heading of the column with the name or 1-based number `name`."""
        if heading := find_heading(self.columns, name):
            return heading
        if name.isdecimal() and 0 < int(name) <= len(self.columns):
            return list(self.columns)[int(name) - 1]
        raise InputError(f"{self.name} has no column {name!r}. The columns are {', '.join(self.columns)}.")


def find_heading(headings: Iterable[str], name: str) -> str | None:
    """Return the heading that equals `name`, or else the only one that differs in case or punctuation."""
    matches = [heading for heading in headings if normalise_heading(heading) == normalise_heading(name)]
    if to_nfc(name) in matches:
        return to_nfc(name)
    return matches[0] if len(matches) == 1 else None


def parse_number(cell: str) -> float | None:
    """Parse `cell`: NaN if it is missing, and None if it is text. A comma is decimal or groups thousands."""
    if cell.lower() in MISSING_VALUES:
        return float("nan")
    first, *rest = cell.removesuffix("%").replace("−", "-").split(",")
    has_thousands = first.lstrip("-") != "0" and all(len(part.partition(".")[0]) == 3 for part in rest)
    try:
        value = float(("" if has_thousands else ".").join([first, *rest]))
    except ValueError:
        return None
    return value if math.isfinite(value) and "_" not in cell else None


def _convert_table(table: Any, name: str) -> list[Row]:
    """Return the header and rows of a data frame, a mapping of columns, or an iterable of mappings."""
    if is_data_frame(table):
        if getattr(getattr(table, "index", None), "name", None):
            table = table.reset_index()
        table = {
            column: [None if str(value) == "<NA>" else value for value in table[column]]
            for column in table.columns
        }
    if isinstance(table, Mapping):
        if len(set(map(len, table.values()))) > 1:
            raise InputError(f"The columns of {name} differ in length.")
        return list(to_rows([table, *zip(*table.values(), strict=True)]))
    entries: list[Any] = list(table) if isinstance(table, Iterable) else [None]
    if not all(isinstance(entry, Mapping) for entry in entries):
        raise InputError(f"Cannot read {name} from {type(table).__name__}. Give a file or a data frame.")
    columns = list(dict.fromkeys(chain(*entries)))
    return list(to_rows([columns, *(map(entry.get, columns) for entry in entries)]))
