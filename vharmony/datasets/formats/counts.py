"""Parsing of counts as people and spreadsheets write them."""

import re
from collections.abc import Sequence
from decimal import Decimal

from vharmony.datasets.limits import MAX_TOKEN_COUNT
from vharmony.datasets.records import Records
from vharmony.errors import InputError

NUMBER_PATTERN = r"[-+−(]?\d(?:[\d.,'’]|[ \u00a0\u202f\u2009](?=\d{3}\b))*(?:[eE][-+]?\d{1,2})?[)%]?"
"""Anything that is intended as a number, whether or not it is a valid count."""

ALTERNATIVE_REMEDY = "or give --count-column none to count each row once"

_GROUPED = re.compile(r"\+?([1-9]\d{0,2}([,.'’\s])(?:\d{2,3}\2)*\d{3})(?:(?!\2)[.,]0+)?")
_UNGROUPED = re.compile(r"\+?\d+(?:[.,]\d*)?(?:[eE]\+?\d{1,2})?")
_AMBIGUOUS_DOT = re.compile(r"[1-9]\d{0,2}\.\d{3}")
_FRACTION = re.compile(r"\d+[.,]\d*[1-9]\d*(?:[eE]-\d+)?|\d[eE]-\d+|[\d.,]+%")

is_number = re.compile(NUMBER_PATTERN).fullmatch


def is_fractional(cells: Sequence[str]) -> bool:
    """Return whether `cells` are relative frequencies or scores, not counts. 1.234 could be either."""
    fractions = list(filter(_FRACTION.fullmatch, cells))
    return 2 * len(fractions) > len(cells) and not all(map(_GROUPED.fullmatch, fractions))


class CountParser:
    """Parses one column. Only the entire column shows whether the dot of 1.234 is a thousands separator."""

    def __init__(self, source_name: str) -> None:
        self.source_name = source_name
        self.first_ambiguous: tuple[str, int] | None = None  # a cell such as 1.234, and its line
        self.max_ungrouped_count = 0

    def parse_count(self, text: str, line: int) -> int:
        """Return the count in the cell `text`. Raises InputError if it is not an integer in range."""
        count: int | Decimal | None = None
        if text.isdecimal() and len(text) < 19:
            count = int(text)
            self.max_ungrouped_count = max(self.max_ungrouped_count, count)
        elif match := _GROUPED.fullmatch(text):
            count = Decimal(match[1].replace(match[2], ""))
            if not self.first_ambiguous and _AMBIGUOUS_DOT.fullmatch(text):
                self.first_ambiguous = text, line
        elif _UNGROUPED.fullmatch(text):
            count = Decimal(text.replace(",", "."))
        if count is None or count > MAX_TOKEN_COUNT or count != int(count):
            problem = (
                f"{text[:40]!r} is not a whole number from 0 to {MAX_TOKEN_COUNT:.0e}"
                if text
                else "is missing"
            )
            raise InputError(
                f"{self.source_name}, line {line}: the count {problem}. Correct it, {ALTERNATIVE_REMEDY}."
            )
        return int(count)

    def check_separator(self, records: Records) -> None:
        """After the last cell, raise InputError if a dot remains ambiguous, or note it in `records`."""
        if not self.first_ambiguous:
            return
        text, line = self.first_ambiguous
        digits = text.replace(".", "")
        if not 0 < self.max_ungrouped_count < 1000:
            raise InputError(
                f"{self.source_name}, line {line}: the count {text} could be a fraction or {digits}. "
                f"Write the counts as integers without separators, {ALTERNATIVE_REMEDY}."
            )
        records.notes.append(f"Dots in counts mark thousands: {text} was read as {digits}.")
