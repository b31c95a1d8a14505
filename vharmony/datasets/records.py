"""The rows of a source before any spelling is applied, and the entries that were skipped."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple, Self

from vharmony.datasets.characters import count_characters
from vharmony.errors import InputError

UNCALCULATED_PREFIX = "=formula in "
"""Followed by the cell's address, it stands for a workbook's formula whose value was not saved."""

type RecordRow = tuple[str, int, int, Sequence[str]]
"""A form, its line number, its token count, and the cells of the other columns."""


class Skipped(NamedTuple):
    """A word or row that was not read."""

    reason: str
    text: str
    line: int  # of its first occurrence
    tokens: int = 1
    detail: str = ""


@dataclass
class Records:
    """The distinct rows of a source, as parallel lists. A form may be a phrase, or empty."""

    name: str
    format: str
    forms: list[str] = field(default_factory=list)
    lines: list[int] = field(default_factory=list)  # of each row's first occurrence
    counts: list[int] = field(default_factory=list)
    columns: dict[str, list[str]] = field(default_factory=dict)
    notes: list[str] = field(default_factory=list)
    skipped: list[Skipped] = field(default_factory=list)  # lines that are not rows, such as a title
    # Where these two are None, they are inferred from the forms.
    segmented: bool | None = None  # whether spaces separate segments rather than words
    is_prose: bool | None = None  # whether punctuation is never notation, as it is in ko(l)o
    language_column: str | None = None
    tier_column: str | None = None
    spelling_column: str | None = None  # the orthographic forms, where `forms` holds segments
    ambiguity_message: str | None = None  # replaces the request for --variety if the languages are a guess

    @cached_property
    def text(self) -> str:
        """The forms, one per line. An operation on this string costs far less than one on each form."""
        text = "\n".join(self.forms)
        if text.count("\n") >= len(self.forms):  # a cell may contain line breaks
            return "\n".join(form.replace("\n", " ") for form in self.forms)
        return text

    @cached_property
    def character_counts(self) -> dict[str, int]:
        return count_characters(self.text)

    def set_rows(self, rows: Iterable[RecordRow], headings: Sequence[str] = ()) -> Self:
        """Store `rows`, whose cells are under `headings`, summing the counts of duplicates. Return self."""
        first_lines: dict[tuple[str, ...], int] = {}
        counts: Counter[tuple[str, ...]] = Counter()
        for form, line, count, cells in rows:
            row = form, *cells
            first_lines.setdefault(row, line)
            counts[row] += count
        self.lines = list(first_lines.values())
        self.counts = list(counts.values())
        self.forms = [row[0] for row in counts]
        self.columns = {heading: [row[i] for row in counts] for i, heading in enumerate(headings, 1)}
        return self

    def set_keyed_rows(self, rows: Sequence[tuple[str, int, int, Mapping[str, str]]]) -> Self:
        """Like `set_rows`, for rows whose cells are a mapping from headings."""
        headings = list(dict.fromkeys(heading for row in rows for heading in row[3]))
        return self.set_rows(
            ((*row[:3], [row[3].get(key, "") for key in headings]) for row in rows), headings
        )

    def take_rows(self, indices: Sequence[int], **changes: Any) -> Self:
        """Return a copy with only the rows at `indices`, and with `changes` to its other fields."""
        changes |= {key: [getattr(self, key)[i] for i in indices] for key in ("forms", "lines", "counts")}
        columns = {heading: [cells[i] for i in indices] for heading, cells in self.columns.items()}
        return replace(self, columns=columns, **changes)

    def select_form_columns(self, headings: Sequence[str], label_column: str | None = None) -> Self:
        """Return a copy whose forms are the cells under `headings`. `label_column` gets their headings."""
        form_columns = [self.columns[heading] for heading in headings]
        if formula_count := sum("".join(column).count(UNCALCULATED_PREFIX) for column in form_columns):
            raise InputError(
                f"{self.name}: {formula_count:,} cells of words have formulas and no values. Open the "
                "workbook in a spreadsheet program, which calculates them, and save it again."
            )
        other_columns = {
            heading: cells
            for heading, cells in self.columns.items()
            if heading not in headings and (any(cells) or not heading.isdecimal())
        }
        if len(form_columns) == 1 and not label_column:
            return replace(self, forms=form_columns[0], columns=other_columns)
        # Without labels, an empty cell is retained, to count as a loss, only once for a row with no form.
        addresses = [
            (row, column)
            for row, cells in enumerate(zip(*form_columns, strict=True))
            for column, cell in enumerate(cells)
            if cell or label_column or not (column or any(cells))
        ]
        records = replace(self, columns=other_columns).take_rows([row for row, _ in addresses])
        if label_column:
            records.columns[label_column] = [headings[column] for _, column in addresses]
        return replace(records, forms=[form_columns[column][row] for row, column in addresses])

    def add_skipped(self, reason: str, text: str, line: int, token_count: int = 1) -> None:
        """Record that `text`, on line `line`, was skipped."""
        self.skipped.append(Skipped(reason, text, line, token_count))
