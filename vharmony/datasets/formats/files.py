"""Dispatch of a file to the reader of its format.

A format is a module with `has_signature(head)` and `read_records(stream, options)`.
"""

import os
from dataclasses import replace
from itertools import chain
from typing import Any

from vharmony.datasets.formats import (
    chat,
    conllu,
    dictionary,
    elan,
    lift,
    plain_text,
    recognition,
    textgrid,
    toolbox,
    unimorph,
    workbook,
)
from vharmony.datasets.formats.rows import Row, find_common_separator, split_rows
from vharmony.datasets.formats.streams import (
    ZIP_MAGIC,
    TextStream,
    decode_blocks,
    get_source_name,
    open_source,
)
from vharmony.datasets.formats.table import read_table
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.notation import is_segmented
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records

SELF_DECLARING_FORMATS = {"lift": lift, "elan": elan, "textgrid": textgrid, "chat": chat}
HEADERLESS_FORMATS = {"conllu": conllu, "unimorph": unimorph, "dictionary": dictionary}
FORMATS = SELF_DECLARING_FORMATS | HEADERLESS_FORMATS | {"toolbox": toolbox, "wikipron": dictionary}


def read_file(source: str, options: Options) -> Records:
    """Return the records of the file at the path `source`, or of standard input for `-`."""
    with open_source(source) as file:
        return read_binary(file, get_source_name(source), options)


def read_binary(file: Any, name: str, options: Options) -> Records:
    """Return the records of a binary file that supports `peek`: a workbook, zipped LIFT, or text."""
    if file.peek(4).startswith(ZIP_MAGIC):
        archive = workbook.open_archive(file, name)
        file = lift.extract_lexicon(archive, name)
        if not file:
            return workbook.read_records(archive, name, options)
    return read_text(TextStream(name, decode_blocks(file, name, options.encoding)), options)


def read_text(stream: TextStream, options: Options) -> Records:
    """Return the records of `stream`, in the format that `options` give or that is detected."""
    format_name = (options.format or _detect_format(stream, options)) if stream.head else "text"
    if format_name in FORMATS:
        return replace(FORMATS[format_name].read_records(stream, options), format=format_name)
    if format_name == "table" or options.column:
        split_lines = recognition.find_splitter(stream.head) or recognition.make_fallback_splitter(
            stream.head
        )
        return read_table(split_lines(stream.iterate_lines()), stream.name, options)
    return plain_text.read_records(stream, format_name, options.unsegmented)


def read_rows(
    path: str | os.PathLike[str], encoding: str | None = None, sheet: str | None = None
) -> list[Row]:
    """Return the rows of a small table whose columns the caller interprets, such as a profile."""
    source = os.path.expanduser(path)  # noqa: PTH111
    name = get_source_name(source)
    with open_source(source) as file:
        if file.peek(4).startswith(ZIP_MAGIC):
            return list(chain(*workbook.read_sheets(workbook.open_archive(file, name), name, sheet).values()))
        stream = TextStream(name, decode_blocks(file, name, encoding))
        return list(
            split_rows(stream.iterate_lines(), find_common_separator(stream.head) or "\t", stream.head)
        )


def _detect_format(stream: TextStream, options: Options) -> str:
    """Return the name of the format of `stream`. Raises InputError for an unsupported structured format."""
    head = stream.head
    for format_name, module in SELF_DECLARING_FORMATS.items():
        if module.has_signature(head):
            return format_name
    recognition.check_unsupported_formats(head, stream.name)
    lines = [line for line in head if not line.startswith(("#", ";;;"))] or head
    if toolbox.has_signature(lines):
        return "toolbox"
    if options.column or options.count_column or recognition.find_header_separator(head):
        return "table"
    recognition.check_markup(lines, stream.name)
    for format_name, module in HEADERLESS_FORMATS.items():
        if module.has_signature(lines):
            return "wikipron" if dictionary.is_wikipron(lines) else format_name
    if recognition.find_splitter(head, options.unsegmented):
        return "table"
    if is_segmented(lines):
        return "segments"
    return "list" if exceeds_fraction(len(line.split()) == 1 for line in lines) else "text"
