"""The user's table of the segments' features."""

import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import dropwhile
from typing import Any

from vharmony.datasets.characters import has_letter, to_nfc
from vharmony.datasets.formats.files import read_rows
from vharmony.datasets.formats.headers import normalise_heading
from vharmony.datasets.formats.rows import Row
from vharmony.datasets.formats.streams import get_source_name
from vharmony.datasets.limits import exceeds_fraction
from vharmony.errors import InputError
from vharmony.files import PathLike

type Features = Mapping[str, int]
"""A segment's values, 1 for + and -1 for -. An unspecified feature is absent."""

type FeatureSource = PathLike | Mapping[str, Mapping[str, str | int]]

type FeatureRow = tuple[str, str, Mapping[str, Any]]
"""A location in the input, a segment, and its cells by feature."""

CELL_VALUES = {"+": 1, "1": 1, "+1": 1, "-": -1, "−": -1, "–": -1, "-1": -1, "0": 0, "?": 0, "": 0}
SEGMENT_HEADINGS = ("seg", "segment", "symbol", "phoneme", "phone", "sound", "ipa")
IGNORED_HEADINGS = {
    "note",
    "comment",
    "remark",
    "description",
    "name",
    "example",
    "gloss",
    "id",
    "no",
    "index",
}
EXAMPLE = "{'a': {'back': '+'}, 'e': {'back': '-'}}"


def read_features(
    source: FeatureSource, encoding: str | None = None, sheet: str | None = None
) -> dict[str, Features]:
    """Return each segment's features, with their names in lower case, from a mapping or a file.

    A file has a header, a row for each segment, and the values +, -, and 0 or ? for unspecified.
    """
    rows: list[FeatureRow]
    if isinstance(source, str | os.PathLike):
        rows = list(_parse_table(read_rows(source, encoding, sheet), get_source_name(os.fspath(source))))
    elif isinstance(source, Mapping) and all(isinstance(values, Mapping) for values in source.values()):
        rows = [("the features", str(segment), values) for segment, values in source.items()]
    else:
        raise InputError(f"Cannot read features from {source!r:.60}. Give a path, or {EXAMPLE}.")
    table: dict[str, Features] = {}
    for location, segment, cells in rows:
        values = {}
        for name, cell in cells.items():
            value = CELL_VALUES.get(str(cell))
            if value is None:
                raise InputError(
                    f"{location}: {segment} has the value {cell!r} for {name}. Write + or -, or 0 or ? where "
                    "it is unspecified. A column that is not a feature may be headed Notes."
                )
            if value:
                values[str(name).lower()] = value
        if table.setdefault(to_nfc(segment), values) != values:
            raise InputError(f"{location}: {segment} has a second row, with other values. Keep one of them.")
    return table


def _parse_table(rows: Sequence[Row], name: str) -> Iterator[FeatureRow]:
    """Yield the segments' rows, skipping titles, repeated headers and remarks."""
    max_cell_count = max((row.filled_count for row in rows), default=0)
    rows = list(dropwhile(lambda row: 2 * row.filled_count <= max_cell_count and row.get_cell(0), rows))
    if len(rows) < 2 or max_cell_count < 2 or any(cell in CELL_VALUES for cell in rows[0].cells if cell):
        raise InputError(
            f"{name} is no feature table. It needs a header that names the features, and under it a row "
            "for each segment."
        )
    header, *body = rows
    keys = [normalise_heading(heading).removesuffix("s") for heading in header.cells]
    # The segments are in the column of text with a heading for segments, or else in the first one.
    text_columns = [
        i for i in range(len(keys)) if exceeds_fraction(has_letter(row.get_cell(i)) for row in body)
    ]
    segment_column = ([i for i in text_columns if keys[i] in SEGMENT_HEADINGS] or text_columns or [0])[0]
    features = {
        column: heading.lower()
        for column, heading in enumerate(header.cells)
        if heading and column != segment_column and keys[column] not in IGNORED_HEADINGS
    }
    if duplicates := [feature for feature, count in Counter(features.values()).items() if count > 1]:
        raise InputError(f"{name}, line {header.line}: {duplicates[0]!r} heads two columns. Rename one.")
    for row in body:
        location = f"{name}, line {row.line}"
        segment = row.get_cell(segment_column)
        if row.cells == header.cells or (row.filled_count == 1 and " " in row.text):
            continue
        if not segment:
            raise InputError(f"{location}: the row has values but no segment. Name its segment.")
        if any(cell and not header.get_cell(i) for i, cell in enumerate(row.cells) if i > segment_column):
            raise InputError(f"{location}: {segment} has a value under no heading. Name its feature.")
        yield location, segment, {feature: row.get_cell(column) for column, feature in features.items()}
