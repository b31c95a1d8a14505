"""Toolbox and FLEx exports, in which each field starts with a marker such as \\lx and runs to the next."""

import re
from collections.abc import Sequence

from vharmony.datasets.formats.streams import TextStream
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records
from vharmony.datasets.selection import format_choices
from vharmony.errors import InputError

_MARKER = re.compile(r"\\([\w-]+)(?:\s+|$)")


def has_signature(head: Sequence[str]) -> bool:
    """Return whether the lines `head` have `\\lx`, recurring markers, or mostly markers."""
    markers = _find_markers(head)
    has_recurring_markers = bool(_MARKER.match(head[0])) and len(set(markers)) < len(markers)
    return has_recurring_markers or 2 * len(markers) > len(head) or "lx" in markers


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the field that `options.column` names, or else `\\lx`, with the entry's other fields."""
    # FLEx appends the writing system to a marker, as in \lx_seh.
    headword_markers = (marker for marker in _find_markers(stream.head) if marker[:3] in ("lx", "lx_"))
    word_marker = (options.column or next(headword_markers, "lx")).removeprefix("\\")
    entries: list[list[tuple[str, int, list[str]]]] = []  # each field's marker, line number and lines of text
    for number, line in stream.iterate_lines():
        match = _MARKER.match(line)
        if match and not line.startswith("\\_"):
            if not entries or match[1] in (
                "lx",
                entries[0][0][0],
            ):  # the file's first marker starts each entry
                entries.append([])
            entries[-1].append((match[1], number, [line[match.end() :].strip()]))
        elif entries and not match:
            entries[-1][-1][2].append(line.strip())
    rows = []
    for fields in entries:
        cells = {marker: " ".join(lines) for marker, _, lines in reversed(fields) if marker != word_marker}
        rows += [
            (" ".join(lines), number, 1, cells) for marker, number, lines in fields if marker == word_marker
        ]
    if not rows:
        markers = [field[0] for fields in entries for field in fields]
        raise InputError(f"{stream.name} has no field \\{word_marker}. {format_choices('--column', markers)}")
    notes = [f"Words were read from the field \\{word_marker}."]
    return Records(stream.name, "toolbox", notes=notes).set_keyed_rows(rows)


def _find_markers(lines: Sequence[str]) -> list[str]:
    """Return the marker of each of `lines` that starts with one."""
    return [match[1] for match in map(_MARKER.match, lines) if match]
