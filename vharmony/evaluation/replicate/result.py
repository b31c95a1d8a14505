"""The result of a replication: tables of replicated and published values, and the data of its figures."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.results import Result

type Value = float | str | None

AGREES = "agrees"
DIFFERS = "differs"
NOT_AVAILABLE = "not at hand"
NOT_IN_PAPER = "not in the paper"


@dataclass(frozen=True)
class TableRow:
    """One case of a table.

    Attributes
    ----------
    labels : tuple of str
        The values that identify the case.
    ours, paper : tuple
        The replicated and the published value of each measure, or None where there is none.
    comparison : str
        How the two compare, such as "agrees".
    """

    labels: tuple[str, ...]
    ours: tuple[Value, ...]
    paper: tuple[Value, ...]
    comparison: str


@dataclass(frozen=True)
class Table:
    """One table of a replication.

    Attributes
    ----------
    name, title, note : str
        The stem of its CSV file, its caption, and a footnote.
    labels, measures : tuple of str
        The headings of the columns that identify a row, and of those that hold values.
    rows : tuple of TableRow
        The cases.
    digits : int
        The number of decimals to display.
    """

    name: str
    title: str
    labels: tuple[str, ...]
    measures: tuple[str, ...]
    rows: tuple[TableRow, ...]
    digits: int = 2
    note: str = ""

    def to_dict(self) -> dict[str, Any]:
        """Return this table's entry in the JSON, with each value under its heading."""
        rows = [
            {
                **dict(zip(self.labels, row.labels, strict=True)),
                "ours": dict(zip(self.measures, row.ours, strict=True)),
                "paper": dict(zip(self.measures, row.paper, strict=True)),
                "comparison": row.comparison,
            }
            for row in self.rows
        ]
        return {"name": self.name, "title": self.title, "note": self.note, "rows": rows}


@dataclass(frozen=True)
class Replication(Result):
    """A paper's results, replicated. `replication[name]` is one of its tables.

    Attributes
    ----------
    paper : str
        The name of the function that ran the replication.
    title : str
        The paper's title.
    tables : tuple of Table
        The replicated and the published values.
    notes : tuple of str
        The data used, and caveats.
    figure_data : object
        The data that `vharmony.plots.replication_figures` draws.
    """

    paper: str
    title: str
    tables: tuple[Table, ...]
    notes: tuple[str, ...] = ()
    figure_data: Any = None

    def __getitem__(self, name: str) -> Table:
        return {table.name: table for table in self.tables}[name]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony replicate --json` prints."""
        return serialise_attributes(self, "paper", "title", "notes", "tables")


def compare_values(
    labels: Sequence[str],
    replicated: Sequence[Value] | None,
    published: Sequence[Value] | None,
    tolerance: float = 0,
) -> TableRow:
    """Return a row that compares the values. Numbers agree within `tolerance`, and strings if equal.

    `replicated` is None if the data are unavailable, and `published` if the paper has no such result.
    """
    missing_values = (None,) * len(replicated or published or ())
    published = tuple(published or missing_values)
    if replicated is None:
        return TableRow(tuple(labels), missing_values, published, NOT_AVAILABLE)
    comparisons = {
        _compare_value(value, reference, tolerance)
        for value, reference in zip(replicated, published, strict=True)
        if value is not None and reference is not None
    }
    differences = comparisons - {AGREES}
    if not differences:
        comparison = AGREES if comparisons else NOT_IN_PAPER
    else:
        comparison = differences.pop() if len(differences) == 1 else DIFFERS
    return TableRow(tuple(labels), tuple(replicated), published, comparison)


def _compare_value(replicated: float | str, published: float | str, tolerance: float) -> str:
    """Return AGREES, or DIFFERS with the direction of a numeric difference."""
    if isinstance(replicated, str) or isinstance(published, str):
        return AGREES if replicated == published else DIFFERS
    if abs(replicated - published) <= tolerance:
        return AGREES
    return f"{DIFFERS}: {'higher' if replicated > published else 'lower'}"
