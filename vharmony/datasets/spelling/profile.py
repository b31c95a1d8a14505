"""Conversion of a CLDF orthography profile to a spelling."""

from pathlib import Path

from vharmony.datasets.characters import find_capitals, fold_text, has_dotless_i, to_nfc
from vharmony.datasets.formats.files import read_rows
from vharmony.datasets.formats.headers import find_header, normalise_heading
from vharmony.datasets.spelling.orthography import WORD_EDGES, Spelling, normalise_grapheme
from vharmony.datasets.spelling.sounds import CONSONANT, Value, parse_segment
from vharmony.errors import InputError

VALUE_HEADINGS = ("ipa", "clts", "bipa", "mapping", "segments")


def read_profile(path: str) -> Spelling:
    """Return the spelling that the profile at `path` defines."""
    rows = read_rows(path)
    header_index, has_header = find_header(rows, ("grapheme", *VALUE_HEADINGS))
    headings = list(map(normalise_heading, rows[header_index].cells)) if has_header else []
    if "grapheme" not in headings:
        raise InputError(f"{path} is not an orthography profile: no row names a Grapheme column.")
    header, *body = rows[header_index:]
    context_columns = [column for column, heading in enumerate(headings) if heading in ("left", "right")]
    for row in body:
        if any(map(row.get_cell, context_columns)):
            raise InputError(
                f"{path}, line {row.line}: contexts in the columns Left and Right are not applied. Make each "
                "part of its grapheme, as in a row eh with the sounds ɛ h, with ^ and $ for word edges."
            )
    grapheme_column = headings.index("grapheme")
    value_columns = [headings.index(heading) for heading in VALUE_HEADINGS if heading in headings]
    if not value_columns and len(headings) > 2:
        raise InputError(f"{path}: the column of the sounds is ambiguous. Name that column IPA.")
    value_column = value_columns[0] if value_columns else len(headings) - 1 - grapheme_column

    # Of two rows for one grapheme the first applies, as in the `segments` library.
    values = {
        to_nfc(row.get_cell(grapheme_column)): _parse_value(row.get_cell(value_column))
        for row in reversed(body)
    }
    dotless = has_dotless_i("".join(values))
    # In a profile with lower-case rows, a capital is a distinct letter if its value differs from theirs.
    capitals = ""
    if any(map(str.islower, values)):
        capitals = find_capitals(
            text for text in values if values.get(fold_text(text, dotless), CONSONANT) != values[text]
        )
    graphemes = {
        capital: values[fold_text(capital, dotless)]
        for capital in capitals
        if fold_text(capital, dotless) in values
    }
    # Lower-case rows come last, so that they override capitals that fold to them.
    for text in sorted(values, key=str.islower):
        grapheme = normalise_grapheme(text, dotless, capitals)
        if grapheme.strip(WORD_EDGES):
            graphemes[grapheme] = values[text]
    if not any(map(any, graphemes.values())):
        raise InputError(
            f"{path}: no grapheme has an IPA vowel in the column {header.cells[value_column]!r}."
        )
    return Spelling("profile", f"the profile {Path(path).name}", graphemes, consonants=frozenset())


def _parse_value(cell: str) -> Value:
    """Return the sounds in a profile's `cell`. NULL and a morpheme boundary have none."""
    if cell in ("NULL", "+"):
        return ()
    value: Value = ()
    for segment in cell.split() or [""]:
        sounds = parse_segment(fold_text(segment.rpartition("/")[2]))
        if value and value[-1] and sounds[0] and value[-1].key == sounds[0].key:
            value += CONSONANT  # so that equal vowels in separate segments do not merge
        value += sounds
    return value
