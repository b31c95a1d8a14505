"""Detection of a table's columns of words and of counts, from its header and first rows."""

from collections.abc import Callable, Container, Iterable, Sequence
from dataclasses import dataclass
from itertools import pairwise
from statistics import median_high
from typing import Self

from vharmony.datasets.characters import has_letter
from vharmony.datasets.formats import headers
from vharmony.datasets.formats.counts import is_fractional
from vharmony.datasets.formats.glosses import is_gloss_column
from vharmony.datasets.formats.headers import classify_heading, normalise_heading
from vharmony.datasets.formats.rows import Row, get_column_cells
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.notation import is_segmented
from vharmony.datasets.options import Options
from vharmony.errors import InputError

MIN_ROW_COUNT = 20  # for a column to be classified by the variety of its cells
MIN_INDEX_ROW_COUNT = 4
MIN_ID_FRACTION = 0.8  # of the cells of a column of identifiers, which contain a digit
MAX_DISTINCT_LABEL_FRACTION = 0.1
MIN_SHORT_TRANSLATION_FRACTION = 0.8
MAX_SIMILAR_TRANSLATION_FRACTION = 0.2


@dataclass(frozen=True)
class Table:
    """The header and the first rows of a table. A column is identified by its index."""

    name: str
    header: Sequence[str] | None
    headings: Sequence[str]  # [column]; all empty if there is no header
    body: Sequence[Row]

    @classmethod
    def from_rows(cls, name: str, header: Row | None, rows: Sequence[Row]) -> Self:
        """Return the table of `rows`, without comments, under `header`."""
        body = [row for row in rows if not row.is_comment]
        if not body:
            raise InputError(f"{name} is empty: it has a header but no words. Give a file of words.")
        if header is None:  # a row without a note may end after its first cell
            column_count = median_high([len(row.cells) for row in body if row.cells[1:]] or [1])
            return cls(name, None, [""] * column_count, body)
        # R omits the heading of its row names.
        has_row_names = classify_heading(header.cells[0]) not in headers.NOT_COUNTS and all(
            len(row.cells) == len(header.cells) + 1 and row.cells[0].isdecimal() for row in body
        )
        return cls(name, header.cells, ["", *header.cells] if has_row_names else header.cells, body)

    @property
    def labels(self) -> list[str]:
        """A unique name for each column: its heading, with its number if that is empty or repeated."""
        return [
            heading if heading and self.headings.count(heading) == 1 else f"{heading} {number}".strip()
            for number, heading in enumerate(self.headings, 1)
        ]

    @property
    def columns(self) -> range:
        return range(len(self.headings))

    def get_cells(self, column: int) -> list[str]:
        """Return the non-empty cells of `column`."""
        return get_column_cells(self.body, column)

    def filter_by_heading(self, names: Container[str], columns: Iterable[int]) -> list[int]:
        """Return those of `columns` whose heading is classified as one of `names`."""
        return [column for column in columns if classify_heading(self.headings[column]) in names]

    def format_names(self, columns: Iterable[int]) -> str:
        """Return the quoted headings of `columns`, or else their numbers, for a note."""
        return " and ".join(repr(self.headings[i] or i + 1) for i in columns)

    def format_choices(self, columns: Iterable[int]) -> str:
        """Return the headings of `columns`, or else their numbers and first cells, for an error message."""
        return ", ".join(self.headings[i] or f"{i + 1} ({self.body[0].get_cell(i)[:20]}…)" for i in columns)

    def resolve_column(self, name: str, flag: str) -> int:
        """Return the column with the heading or 1-based number `name`, a value of the option `flag`."""
        matches = [i for i in self.columns if self.headings[i] == name] or [
            i for i in self.columns if normalise_heading(self.headings[i]) == normalise_heading(name)
        ]
        if len(matches) == 1:
            return matches[0]
        if name.isdecimal() and int(name) - 1 in self.columns:
            return int(name) - 1
        raise InputError(
            f"{self.name} has {'more than one' if matches else 'no'} column {name!r}. "
            f"Give {flag} a name, or a number from 1. The columns are {self.format_choices(self.columns)}."
        )

    def resolve_columns(self, column_option: str) -> list[int]:
        """Return the columns that the value of `--column` names, with commas between several."""
        is_heading = column_option.casefold() in map(str.casefold, self.headings)
        names = [column_option] if is_heading else column_option.split(",")
        return list(dict.fromkeys(self.resolve_column(name.strip(), "--column") for name in names))

    def find_text_columns(self) -> list[int]:
        """Return the columns in which at least half of the non-empty cells have a letter."""
        return [i for i in self.columns if is_text_column(self.get_cells(i))]

    def find_word_columns(self) -> list[int]:
        """Return the columns that could hold the words. Each filter applies unless it would leave none."""
        candidates = text_columns = self.find_text_columns()
        if not text_columns:
            raise InputError(f"{self.name} has no words: no column of the table holds letters.")
        is_cldf = self.filter_by_heading({"languageid", "doculect"}, text_columns)  # or LingPy
        filters: list[Callable[[int], object]] = [
            lambda i: is_cldf and normalise_heading(self.headings[i]) in headers.SEGMENTS,
            lambda i: self.filter_by_heading(headers.WORDS, [i]),
            lambda i: not self.filter_by_heading(headers.NOT_WORDS | headers.VARIETIES, [i]),
            lambda i: not self._has_identifiers(i),
            lambda i: not self.has_labels(i),
            lambda i: self.filter_by_heading(headers.FALLBACK_WORDS, [i]),
        ]
        for predicate in filters:
            candidates = list(filter(predicate, candidates)) or candidates
        vernacular_columns = [
            i for i in candidates if not self.filter_by_heading(headers.CONTACT_LANGUAGES, [i])
        ]
        if len(vernacular_columns) == 1:
            candidates = vernacular_columns
        if len(candidates) > 1:
            return candidates
        return sorted({*candidates, *self._find_rival_columns(candidates[0], text_columns)})

    def _find_rival_columns(self, column: int, text_columns: Sequence[int]) -> list[int]:
        """Return the `text_columns` that could hold the words although the filters chose `column`."""
        varied_columns = [i for i in text_columns if 2 * len(set(self.get_cells(i))) > len(self.body)]
        cells = self.get_cells(column)
        heading = classify_heading(self.headings[column])
        # `Word` may head the prompts of a questionnaire, in English or in another language.
        if is_gloss_column(cells):
            return varied_columns
        # Next to orthographic forms, a column of segments is the purpose of the table, whatever its heading.
        if not is_segmented(cells) and heading not in headers.KNOWN - headers.PROMPTS:
            unknown_columns = [i for i in varied_columns if not self.filter_by_heading(headers.KNOWN, [i])]
            if segmented_columns := [i for i in unknown_columns if is_segmented(self.get_cells(i))]:
                return segmented_columns
        if heading in headers.PROMPTS and not self.filter_by_heading(headers.GLOSSES, text_columns):
            return [i for i in varied_columns if self._is_translation(i, column)]
        return []

    def find_count_column(self, word_columns: Sequence[int], options: Options) -> int | None:
        """Return the column of counts, or None if each row counts once."""
        if name := options.count_column:
            return None if name.lower() == "none" else self.resolve_column(name, "--count-column")
        other_columns = [i for i in self.columns if i not in word_columns]
        numeric_columns = [i for i in other_columns if headers.is_numeric_column(self.body, i)]
        # A column headed `tokens` may hold segments. Under any other heading of counts, text is an error.
        candidates = self.filter_by_heading(headers.COUNTS, numeric_columns) or self.filter_by_heading(
            headers.COUNTS - headers.SEGMENTS, other_columns
        )
        if not candidates:
            candidates = [i for i in numeric_columns if not self._is_index(i, len(numeric_columns) == 1)]
            # Under an unknown heading, counts have no zero, and the words are the only other column.
            if self.header:
                candidates = [i for i in candidates if "0" not in self.get_cells(i)]
                text_count = sum(bool(self.get_cells(i)) for i in self.columns if i not in numeric_columns)
                if len(candidates) + text_count > 2:
                    return None
        if len(candidates) > 1:
            raise InputError(
                f"{self.name}: the counts could be in the columns {self.format_choices(candidates)}. "
                "Choose one with --count-column, or give --count-column none."
            )
        if not candidates or (options.count == "types" and is_fractional(self.get_cells(candidates[0]))):
            return None
        return candidates[0]

    def _has_identifiers(self, column: int) -> bool:
        """Return whether nearly all cells of `column` contain a digit, and are not segments with tones."""
        cells = self.get_cells(column)
        return exceeds_fraction(
            (any(map(str.isdigit, cell)) for cell in cells), MIN_ID_FRACTION
        ) and not is_segmented(cells)

    def has_labels(self, column: int) -> bool:
        """Return whether `column` repeats a few values, such as word classes, tone patterns or speakers."""
        row_count = len(self.body)
        return (
            row_count >= MIN_ROW_COUNT
            and len(set(self.get_cells(column))) <= MAX_DISTINCT_LABEL_FRACTION * row_count
        )

    def _is_translation(self, column: int, prompt_column: int) -> bool:
        """Return whether `column` could be headed by a language, and holds words unlike `prompt_column`."""
        is_known = self.filter_by_heading(headers.KNOWN | headers.CONTACT_LANGUAGES | headers.STEMS, [column])
        if is_known or len(self.body) < MIN_ROW_COUNT or self._has_identifiers(column):
            return False
        pairs = [(row.get_cell(column).lower(), row.get_cell(prompt_column).lower()) for row in self.body]
        is_short = exceeds_fraction(
            (0 < len(cell.split()) <= 2 for cell, _ in pairs), MIN_SHORT_TRANSLATION_FRACTION
        )
        trigram_matches = (
            any(prompt[i : i + 3] in cell for i in range(len(prompt) - 2)) for cell, prompt in pairs
        )
        return is_short and not exceeds_fraction(trigram_matches, MAX_SIMILAR_TRANSLATION_FRACTION)

    def _is_index(self, column: int, is_only_numeric_column: bool) -> bool:
        """Return whether the numeric `column` is no count, by its heading or because it numbers the rows."""
        if self.header and classify_heading(self.headings[column]) in {"", *headers.NOT_COUNTS}:
            return True
        cells = [row.get_cell(column).rstrip(".)") for row in self.body]
        if (
            column
            or len(cells) < MIN_INDEX_ROW_COUNT
            or not all(cell.isdecimal() and len(cell) < 19 for cell in cells)
        ):
            return False
        is_consecutive = all(b == a + 1 for a, b in pairwise(map(int, cells)))
        return is_consecutive and (int(cells[0]) <= 1 or not is_only_numeric_column)


def is_text_column(cells: Sequence[str]) -> bool:
    """Return whether there are `cells`, and at least half of them have a letter."""
    return bool(cells) and not exceeds_fraction(not has_letter(cell) for cell in cells)
