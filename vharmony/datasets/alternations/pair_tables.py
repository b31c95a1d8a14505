"""Detection of the rows and columns of a table that hold the underlying and the surface forms."""

import re
from collections.abc import Sequence
from difflib import SequenceMatcher
from itertools import combinations, dropwhile
from operator import not_

from vharmony.datasets.alternations.segments import RawForm
from vharmony.datasets.characters import has_letter
from vharmony.datasets.formats.columns import is_text_column
from vharmony.datasets.formats.headers import TOTALS, find_header, normalise_heading
from vharmony.datasets.formats.rows import Row
from vharmony.datasets.limits import SAMPLE_ROW_COUNT, exceeds_fraction
from vharmony.errors import InputError

type Entry = tuple[str, RawForm, RawForm]
"""A location in the input, an underlying form and a surface form."""

SIMILARITY_SAMPLE_ROW_COUNT = 50

# In order of precedence, for a header that has several.
UNDERLYING_HEADINGS = ("uf", "ur", "underlying", "input", "phonemic", "lexical")
SURFACE_HEADINGS = ("sf", "sr", "surface", "output", "phonetic", "realisation", "realization", "word")
_KNOWN_HEADINGS = {
    heading + suffix
    for heading in UNDERLYING_HEADINGS + SURFACE_HEADINGS
    for suffix in ("", "form", "forms", "representation")
}


def extract_entries(rows: Sequence[Row], name: str) -> list[Entry]:
    """Return the cells of the two columns that a header names or, without one, that are similar.

    Titles, comments, totals and rows without any form are skipped.
    """
    rows = list(filter(_is_data_row, rows))
    if all(row.filled_count == 1 and len(row.get_cell(0).split()) in (2, 3) for row in rows):
        rows = [Row(row.line, row.get_cell(0).split()) for row in rows]
    title_count, has_header = find_header(rows[:SAMPLE_ROW_COUNT], _KNOWN_HEADINGS)
    if has_header and (columns := _find_named_columns(rows[title_count])):
        rows = [row for row in rows[title_count:] if row.cells != rows[title_count].cells]
    else:
        rows = list(dropwhile(lambda row: row.filled_count == 1 or row.line == 0, rows)) or rows
        columns = _find_similar_columns(rows, name) if rows else (0, 1)
    entries: list[Entry] = [
        (f"{name}, line {row.line}", row.get_cell(columns[0]), row.get_cell(columns[1]))
        for row in rows
        if any(map(row.get_cell, columns))
    ]
    if not entries:
        raise InputError(f"{name} has no pairs. Give an underlying and a surface form on each row.")
    return entries


def _is_data_row(row: Row) -> bool:
    """Return whether `row` is neither a comment, a total nor a ruled line."""
    text_cells = list(filter(has_letter, row.cells))
    if len(text_cells) == 1:
        return not row.get_cell(0).startswith(("#", "```")) and normalise_heading(text_cells[0]) not in TOTALS
    return bool(normalise_heading("".join(row.cells)))


def _find_named_columns(header: Row) -> tuple[int, int] | None:
    """Return the underlying and the surface column if `header` names both, and otherwise None."""
    keys = [re.sub("forms?|representations?", "", normalise_heading(cell)) for cell in header.cells]
    underlying, surface = (
        [keys.index(heading) for heading in headings if heading in keys]
        for headings in (UNDERLYING_HEADINGS, SURFACE_HEADINGS)
    )
    return (underlying[0], surface[0]) if underlying and surface else None


def _find_similar_columns(rows: Sequence[Row], name: str) -> tuple[int, int]:
    """Return the underlying and the surface column, swapped if only the later one has archiphonemes."""
    sample = rows[:SIMILARITY_SAMPLE_ROW_COUNT]

    def compare_columns(first: int, second: int) -> list[bool]:
        """Return whether the two columns are similar, for each row of the sample."""
        return [_is_similar(row.get_cell(first), row.get_cell(second)) for row in sample]

    def has_capitals(column: int, start: int) -> bool:
        """Return whether a cell of `column` has a capital at or after the offset `start`."""
        return any(character.isupper() for row in rows for character in row.get_cell(column)[start:])

    column_count = max(len(row.cells) for row in sample)
    text_columns = [i for i in range(column_count) if is_text_column([row.get_cell(i) for row in sample])]
    candidates = [
        pair
        for pair in combinations(text_columns, 2)
        if len(text_columns) == 2 or not exceeds_fraction(map(not_, compare_columns(*pair)))
    ]
    if len(candidates) != 1:
        raise InputError(
            f"{name}, line {rows[0].line}: expected two columns, the underlying and the surface form, but "
            f"found {len(text_columns)}. Separate them with a tab or, among others, head them UF and SF."
        )
    first, second = candidates[0]
    is_first_row_similar, *similarities = compare_columns(first, second)
    if similarities and all(similarities) and not is_first_row_similar and len(rows[0].get_cell(first)) > 3:
        raise InputError(
            f"{name}, line {rows[0].line}: {rows[0].get_cell(first)} and {rows[0].get_cell(second)} look "
            "like headings, not like forms of one word. Head the columns UF and SF."
        )
    return (second, first) if has_capitals(second, 1) and not has_capitals(first, 0) else (first, second)


def _is_similar(*forms: str) -> bool:
    """Return whether two `forms` differ in at most half of their letters, not counting archiphonemes."""
    first, second = (re.sub(r"\W", "", form[:200]) for form in forms)
    match_count = sum(block.size for block in SequenceMatcher(None, first, second).get_matching_blocks())
    if len(first) == len(second):
        match_count += max(sum(map(str.isupper, form[1:])) for form in (first, second))
    return 2 * match_count >= max(len(first), len(second), 1)
