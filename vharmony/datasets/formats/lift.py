"""LIFT, the XML format in which FLEx and WeSay export a lexicon."""

import io
import re
import zipfile
from collections import Counter
from collections.abc import Sequence
from itertools import repeat
from typing import IO, Any
from xml.etree import ElementTree

from vharmony.datasets.formats.streams import TextStream, check_size, find_line_numbers, wrap_parser_errors
from vharmony.datasets.limits import MAX_PARSED_BYTES
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records
from vharmony.datasets.selection import format_choices
from vharmony.errors import InputError

_BOUND_MORPH_TYPE = re.compile("fix|clitic")  # FLEx's types: prefix, infixing interfix, enclitic and so on


def has_signature(head: Sequence[str]) -> bool:
    """Return whether the lines `head` are XML with a `lift` element."""
    return head[0].lstrip().startswith("<") and any(re.search(r"<lift(?:\s|>|$)", line) for line in head)


def extract_lexicon(archive: zipfile.ZipFile, name: str) -> IO[bytes] | None:
    """Return the LIFT file of a zipped export, which also has audio and images, or None if it has none."""
    members = [
        info for info in archive.infolist() if re.search(r"(?i)(?:^|/)[^./][^/]*\.lift$", info.filename)
    ]
    if not members:
        return None
    if len(members) > 1:
        raise InputError(f"{name} contains {len(members)} LIFT files. Extract it, and give one of them.")
    check_size(members[0].file_size, name, MAX_PARSED_BYTES)
    with wrap_parser_errors(name, "a damaged or encrypted zip archive", "Create it again"):
        return io.BufferedReader(io.BytesIO(archive.read(members[0])))


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the headwords: as in FLEx, an entry's citation form if it has one, and else its lexeme form."""
    with wrap_parser_errors(stream.name, "no well-formed LIFT", "Export it again"):
        content = stream.read_all()
        root = ElementTree.fromstring(content)
    records = Records(stream.name, "lift", is_prose=False)
    entries = []
    for entry, line in zip(root.iter("entry"), find_line_numbers(content, repeat("<entry")), strict=False):
        fields = _read_fields(entry)
        lexeme = fields.get("lexical-unit", "")
        is_bound = (
            _BOUND_MORPH_TYPE.search(fields["morph-type"])
            if "morph-type" in fields
            else lexeme != lexeme.strip("-=")
        )
        if is_bound:
            records.add_skipped("affix or clitic", lexeme, line)
        elif "dateDeleted" not in entry.attrib:
            entries.append((line, fields))
    word_field = options.column
    field_names = [name for _, fields in entries for name in fields]
    if word_field and word_field not in field_names:
        raise InputError(
            f"{stream.name} has no field {word_field!r}. {format_choices('--column', field_names)}"
        )
    # Use the first writing system that has over half the entries of the most frequent. There is no fallback.
    system_counts = Counter(
        name.partition(":")[2] for name in field_names if name.startswith("lexical-unit:")
    )
    system = next(
        (name for name, count in system_counts.items() if 2 * count > max(system_counts.values())), ""
    )
    rows = []
    for line, fields in entries:
        lexeme = fields.get(f"lexical-unit:{system}", "").strip("*-")  # FLEx's marks of a bound stem
        form = fields.get(word_field, "") if word_field else fields.get(f"citation:{system}") or lexeme
        cells = {key: value for key, value in fields.items() if ":" not in key}
        rows.append((form, line, 1, {"stem": lexeme} | cells))
    records.notes.append(
        f"Words were read from the field {word_field}."
        if word_field
        else f"The headwords were read, in the writing system {system}."
    )
    return records.set_keyed_rows(rows)


def _read_fields(entry: Any) -> dict[str, str]:
    """Return the first value of each field of `entry`, under its name and under `name:writing-system`."""
    fields: dict[str, str] = {}
    for child in (*entry, *entry.findall("sense/*")):
        name = (
            {"grammatical-info": "pos"}.get(child.tag)
            or child.get("name")
            or (child.get("type") if child.tag == "field" else child.tag)
        )
        if child.tag in ("trait", "grammatical-info"):
            fields.setdefault(name, child.get("value", ""))
        for form in [child] if child.tag == "gloss" else child.findall("form"):
            value = "".join(part for element in form.findall("text") for part in element.itertext()).strip()
            if value and not form.get("lang", "").endswith("-x-audio"):  # its text is a file name
                fields.setdefault(name, value)
                fields.setdefault(f"{name}:{form.get('lang')}", value)
    return fields | {"loan": str(entry.find("etymology[@type='borrowed']") is not None).lower()}
