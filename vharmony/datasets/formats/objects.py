"""Sources that are Python objects: iterables, mappings, data frames and open files."""

import io
from collections.abc import Iterable, Iterator, Mapping
from functools import partial
from itertools import chain, islice
from numbers import Real
from typing import Any

from vharmony.datasets.formats.counts import CountParser, is_fractional
from vharmony.datasets.formats.files import read_binary, read_text
from vharmony.datasets.formats.rows import Row, is_data_frame, to_cell, to_rows
from vharmony.datasets.formats.streams import BLOCK_BYTES, TextStream
from vharmony.datasets.formats.table import read_table
from vharmony.datasets.limits import SAMPLE_ROW_COUNT
from vharmony.datasets.notation import is_segmented
from vharmony.datasets.options import Options
from vharmony.datasets.records import RecordRow, Records
from vharmony.errors import InputError
from vharmony.files import mark_read

LIST_NAME = "the list of words"


def read_object(source: Any, options: Options) -> Records:
    """Return the records of `source`. A string is the text itself, not a path."""
    if isinstance(source, str):
        return read_text(TextStream("the text", iter([source])), options)
    mark_read(source)
    if isinstance(source, io.TextIOBase):
        return read_text(TextStream("the file", iter(partial(source.read, BLOCK_BYTES), "")), options)
    if isinstance(source, io.BufferedIOBase):
        file = io.BufferedReader(source)
        try:
            return read_binary(file, "the file", options)
        finally:
            file.detach()
    if is_data_frame(source):
        return _read_data_frame(source, options)
    if hasattr(source, "to_numpy") and getattr(source.dtype, "kind", "") in ("i", "u", "f"):
        source = source.items()  # a series of counts, as `value_counts` returns
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read words from {type(source).__name__}. Give a path or a list of words.")
    if isinstance(source, Mapping):
        source = source.items()
        for word, count in source:
            if not isinstance(count, Real):
                raise InputError(f"The count of {word!r} is {count!r:.40}. Map each word to a whole number.")
    return _read_entries(iter(source.tolist() if hasattr(source, "tolist") else source), options)


def _read_entries(entries: Iterator[Any], options: Options) -> Records:
    """Return the records of `entries`: words, (word, count) pairs, lines, rows or mappings."""
    head = list(islice(entries, SAMPLE_ROW_COUNT))
    entries = chain(head, entries)
    if head and all(isinstance(entry, Mapping) for entry in head):  # as from csv.DictReader or JSON
        columns = list(dict.fromkeys(chain(*head)))
        return _read_value_rows(columns, (map(entry.get, columns) for entry in entries), LIST_NAME, options)
    if head and all(isinstance(entry, str) and "\t" in entry for entry in head):
        return read_text(TextStream(LIST_NAME, (entry.rstrip("\r\n") + "\n" for entry in entries)), options)
    if options.count == "types" and is_fractional(
        [to_cell(entry[1]) if _has_count(entry) else "" for entry in head]
    ):
        entries = (entry[0] if _has_count(entry) else entry for entry in entries)
    elif options.format in (None, "table") and _is_table(head):
        return read_table(to_rows(entries), LIST_NAME, options)
    records = Records(LIST_NAME, options.format or "list")
    records.is_prose = True if options.format == "text" else None
    records.segmented = options.format == "segments" if options.format else None
    return records.set_rows(_iterate_rows(entries, records))


def _is_table(head: list[Any]) -> bool:
    """Return whether the entries `head` are rows, such as (word, gloss), not segments or counted words."""
    lengths = {len(entry) if isinstance(entry, tuple | list) else 0 for entry in head}
    is_rectangular = len(head) > 1 and len(lengths) == 1 and 0 not in lengths
    return is_rectangular and not all(map(_has_count, head)) and not is_segmented(map(to_cell, head))


def _has_count(entry: Any) -> bool:
    """Return whether `entry` is a (word, number) pair."""
    return isinstance(entry, tuple | list) and len(entry) == 2 and isinstance(entry[1], Real)


def _iterate_rows(entries: Iterable[Any], records: Records) -> Iterator[RecordRow]:
    """Yield a row for each of `entries`: a word, a (word, count) pair, or a sequence of segments."""
    count_parser = CountParser(LIST_NAME)
    for line, entry in enumerate(entries, 1):
        count = 1
        if _has_count(entry):
            count = count_parser.parse_count(to_cell(entry[1]), line)
            entry = entry[0]
        if not isinstance(entry, str):
            entry = None if str(entry) in ("<NA>", "NaT") else entry
            if not isinstance(entry, tuple | list | Real | None):
                raise InputError(f"{LIST_NAME}, entry {line}: {entry!r:.40} is not a word. Give strings.")
            entry = to_cell(entry)
        if count:
            yield entry, line, count, ()
        else:
            records.add_skipped("count of zero", entry, line, 0)


def _read_data_frame(frame: Any, options: Options) -> Records:
    """Return the records of a pandas or Polars frame. A named or string index counts as a column."""
    index = getattr(frame, "index", None)
    if index is not None and (any(index.names) or index.inferred_type == "string"):
        frame = frame.reset_index(names=None if any(index.names) else [""], allow_duplicates=True)
    values = frame.to_numpy(dtype=object, na_value=None) if hasattr(frame, "iloc") else frame.rows()
    return _read_value_rows(frame.columns, values, "the data frame", options)


def _read_value_rows(headings: Iterable[Any], values: Iterable[Any], name: str, options: Options) -> Records:
    """Return the records of the rows `values` under `headings`."""
    rows = chain([Row(0, list(map(str, headings)))], to_rows(values))
    return read_table(rows, name, options, has_header=True, is_aligned=True)
