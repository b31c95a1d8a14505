"""The layout of a vowel chart: a row per height, and a column per combination of backness and rounding."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

from vharmony.datasets.vowels import BACKNESSES, HEIGHTS, Vowel

UNKNOWN_ROW_LABEL = "unknown"
MAX_UNKNOWN_COLUMN_COUNT = 6


@dataclass(frozen=True)
class VowelGrid:
    """The occupied rows and columns of a vowel chart.

    Attributes
    ----------
    rows : tuple of str
        Heights from close to open, then `UNKNOWN_ROW_LABEL` for vowels without features. A height repeats if
        several vowels have identical features.
    columns : tuple of str
        Labels from front to back, unrounded before rounded. They are blank if no vowel has features.
    cells : tuple of (int, int)
        The unique (row, column) index of each vowel.
    """

    rows: tuple[str, ...]
    columns: tuple[str, ...]
    cells: tuple[tuple[int, int], ...]


def build_vowel_grid(vowels: Sequence[Vowel]) -> VowelGrid:
    """Return the chart layout of `vowels`."""
    entries = sorted(
        (vowel.height, (vowel.backness, bool(vowel.rounded)), index)
        for index, vowel in enumerate(vowels)
        if vowel.height is not None and vowel.backness is not None
    )
    # A row key is the height and the number of earlier vowels with identical features.
    keys = {
        index: ((height, occurrence), column)
        for (height, column), group in groupby(entries, key=lambda entry: entry[:2])
        for occurrence, (*_, index) in enumerate(group)
    }
    rows = sorted({row for row, _ in keys.values()})
    columns = sorted({column for _, column in keys.values()})
    cells = {index: (rows.index(row), columns.index(column)) for index, (row, column) in keys.items()}

    unknown_indices = [index for index in range(len(vowels)) if index not in cells]
    width = len(columns) or min(len(unknown_indices), MAX_UNKNOWN_COLUMN_COUNT)
    cells |= {index: divmod(offset, width) for offset, index in enumerate(unknown_indices, len(rows) * width)}
    column_labels = [BACKNESSES[backness] + (" rounded" if rounded else "") for backness, rounded in columns]
    return VowelGrid(
        rows=(
            *(HEIGHTS[height] for height, _ in rows),
            *(UNKNOWN_ROW_LABEL for _ in unknown_indices[::width]),
        ),
        columns=tuple(column_labels or [""] * width),
        cells=tuple(cells[index] for index in range(len(vowels))),
    )
