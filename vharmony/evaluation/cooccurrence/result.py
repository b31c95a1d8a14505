"""The result of `cooccurrence`."""

from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.vowels import Vowel
from vharmony.evaluation.cooccurrence.contexts import MAX_SYLLABLE
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.files import PathLike
from vharmony.intervals import Interval
from vharmony.models.classes import Division
from vharmony.results import Result
from vharmony.tables import Cell, write_table


@dataclass(frozen=True)
class CooccurrenceRow:
    """One trigger and one target in one context.

    Attributes
    ----------
    trigger, target : str
        A vowel, or a class's vowels separated by spaces.
    between : tuple of str
        The intervening vowels.
    syllable : int or None
        The target's syllable, from 1, under `by_syllable`.
    count, expected : int, float
        The observed count, and that expected by chance.
    share : float
        The count's share of the trigger's pairs in this context.
    ratio : Interval or None
        `count` / `expected`. None if the table has only one trigger or one target.
    """

    trigger: str
    target: str
    between: tuple[str, ...]
    syllable: int | None
    count: int
    expected: float
    share: float
    ratio: Interval | None

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON values."""
        # Converted directly, since a result can have 200,000 rows.
        return vars(self) | {"between": list(self.between), "ratio": self.ratio and self.ratio._asdict()}


@dataclass(frozen=True, eq=False)
class CooccurrenceTable:
    """The pairs in one context.

    Attributes
    ----------
    between, syllable
        The context, as in `CooccurrenceRow`.
    groups : tuple of tuples of Vowel
        The vowel or the class of each row and column.
    counts, expected, ratio, low, high : ndarray
        [trigger, target]: the observed and expected counts, their ratio, and its bounds.
    """

    between: tuple[str, ...]
    syllable: int | None
    groups: tuple[tuple[Vowel, ...], ...]
    counts: NDArray[np.int64]
    expected: NDArray[np.float64]
    ratio: NDArray[np.float64]
    low: NDArray[np.float64]
    high: NDArray[np.float64]

    @property
    def names(self) -> tuple[str, ...]:
        return tuple(" ".join(vowel.name for vowel in group) for group in self.groups)

    @property
    def context(self) -> str:
        label = f"across {' '.join(self.between)}" if self.between else "neighbours"
        if self.syllable is None:
            return label
        return f"{label}, syllable {self.syllable}{'+' if self.syllable == MAX_SYLLABLE else ''}"

    @property
    def credible(self) -> NDArray[np.bool_]:
        """[trigger, target]: whether the interval excludes 1."""
        return (self.high < 1) | (self.low > 1)

    def iterate_rows(self, level: float) -> Iterator[CooccurrenceRow]:
        """Yield a row for each combination of a trigger and a target that both occur in this context."""
        names = self.names
        totals = self.counts.sum(1).tolist()
        for trigger, target in np.argwhere(self.expected > 0).tolist():
            count, expected, ratio, low, high = (
                values[trigger, target].item()
                for values in (self.counts, self.expected, self.ratio, self.low, self.high)
            )
            interval = None if np.isnan(ratio) else Interval(ratio, low, high, level)
            share = count / totals[trigger]
            yield CooccurrenceRow(
                names[trigger], names[target], self.between, self.syllable, count, expected, share, interval
            )


@dataclass(frozen=True, eq=False, repr=False)
class Cooccurrence(Result):
    """Observed and expected counts of vowel pairs, in a table for each context.

    Attributes
    ----------
    name : str
        The corpus's name.
    unit : {"types", "tokens"}
        What was counted.
    leftward, level
        The arguments of `cooccurrence`.
    division : Division or None
        The parsed `classes`.
    tables, class_tables : tuple of CooccurrenceTable
        The pairs by vowel, and pooled by class. The latter is empty without `classes`.
    rows, class_rows : list of CooccurrenceRow
        The cells of those tables.
    """

    name: str
    unit: str
    leftward: bool
    level: float
    division: Division | None
    tables: tuple[CooccurrenceTable, ...]
    class_tables: tuple[CooccurrenceTable, ...]

    def __repr__(self) -> str:
        return f"<Cooccurrence of {self.name}: {len(self.tables)} tables>"

    @property
    def rows(self) -> list[CooccurrenceRow]:
        return [row for table in self.tables for row in table.iterate_rows(self.level)]

    @property
    def class_rows(self) -> list[CooccurrenceRow]:
        return [row for table in self.class_tables for row in table.iterate_rows(self.level)]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony cooccurrence --json` prints."""
        division = self.division
        return {
            "name": self.name,
            "count": self.unit,
            "direction": "leftward" if self.leftward else "rightward",
            "classes": division and [list(vowels) for vowels in division.classes],
            "neutral": division and list(division.neutral),
            **serialise_attributes(self, "rows", "class_rows"),
            "notes": list(division.notes) if division else [],
        }

    def write_table(self, path: PathLike) -> None:
        """Write the counts and ratios.

        Parameters
        ----------
        path : path-like
            A .csv file for every row, or a .tex file for a grid, which is of the classes if there are any.
        """
        if Path(path).suffix.lower() == ".tex":
            return write_table(path, *self._build_grid())
        header = "trigger", "target", "between", "syllable", "count", "expected", "share", "ratio"
        cells = [
            [*(vars(row) | {"between": " ".join(row.between)}).values(), kind]
            for kind, rows in (("vowels", self.rows), ("classes", self.class_rows))
            for row in rows
        ]
        return write_table(path, (*header, "rows_of"), cells)

    def _build_grid(self) -> tuple[list[str], list[list[Cell]]]:
        """Return the LaTeX table's header and rows: three rows for each trigger, a column for each target."""
        tables = self.class_tables or self.tables
        lines: list[list[Cell]] = []
        for table in tables:
            context = table.context
            for trigger in np.flatnonzero(table.counts.any(1)):
                bounds = zip(table.low[trigger], table.high[trigger], strict=True)
                counts = zip(table.counts[trigger], table.expected[trigger], strict=True)
                intervals = [None if np.isnan(low) else f"{low:.2f}–{high:.2f}" for low, high in bounds]
                lines += [
                    [context, table.names[trigger], "O/E", *table.ratio[trigger]],
                    ["", "", f"{self.level * 100:g}% interval", *intervals],
                    ["", "", "O (E)", *(f"{count:,} ({expected:,.1f})" for count, expected in counts)],
                ]
                context = ""
        start = 1 if len(tables) == 1 else 0  # a single context needs no column
        return ["Context", "Trigger", "Target:", *tables[0].names][start:], [line[start:] for line in lines]
