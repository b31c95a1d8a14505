"""Known column headings, as sets of normalised names, and the detection of a table's header."""

import re
from collections.abc import Container, Sequence
from itertools import count
from statistics import median_high

from vharmony.datasets.characters import to_nfc
from vharmony.datasets.formats.counts import is_number
from vharmony.datasets.formats.rows import Row, get_column_cells
from vharmony.datasets.limits import exceeds_fraction

MAX_TITLE_ROW_COUNT = 30
MAX_REPEATED_HEADING_FRACTION = 0.1  # of the other rows, which start with the header's first cell
# For a header that only its capitals identify.
MIN_BODY_ROW_COUNT = 10
MAX_CAPITALISED_FRACTION = 0.1

SEGMENTS = {"segments", "tokens"}
WORDS = SEGMENTS | {
    *("word", "words", "form", "forms", "wordform", "wordforms", "token", "orthography", "spelling"),
    *("ipa", "transcription", "pronunciation", "phonetic", "phonemic", "phones", "phonemes", "arpabet"),
}
PROMPTS = {"word", "words", "mot", "palabra", "palavra", "wort", "слово"}
"""These head the prompts in a questionnaire, and the elicited words in a word list."""

FALLBACK_WORDS = (PROMPTS - WORDS) | {
    *("sf", "surface", "surfaceform", "lemma", "headword", "lexeme", "entry", "type", "text"),
    *("lexemeform", "citationform", "vernacular"),
}
SINGLE_COLUMN = WORDS | {"lemma", "headword", "lexeme", "entry", "vernacular", "item", "term"}
"""The headings of a table with one column."""

CONTACT_LANGUAGES = {
    *("french", "français", "spanish", "español", "portuguese", "português", "russian", "русский"),
    *("german", "deutsch", "chinese", "mandarin", "arabic", "indonesian", "hindi", "tokpisin"),
}
COUNTS = {
    *("count", "counts", "freq", "frequency", "frequencies", "n", "tokens", "occurrences", "hits"),
    *("tokencount", "wordcount", "tokenfrequency", "rawfrequency", "absolutefrequency"),
}
NOT_COUNTS = {
    *("id", "no", "nr", "rank", "index", "row", "line", "page", "year", "length", "syllables", "tone"),
    *("speaker", "class", "nounclass"),
}
GLOSSES = {
    *("gloss", "glosses", "meaning", "english", "translation", "definition", "concept"),
    *("sens", "glose", "traduction", "glosa", "significado", "traducción", "bedeutung", "перевод"),
    *("tradução", "übersetzung", "значение", "parameterid", "concepticongloss"),
}
REMARKS = {
    *("uf", "pos", "partofspeech", "note", "notes", "comment", "comments", "remark", "remarks", "source"),
    *("example", "examples", "examplesentence", "etymology", "semanticdomain", "semanticfield"),
}
NOT_WORDS = NOT_COUNTS | GLOSSES | REMARKS
VARIETIES = {"language", "languageid", "doculect", "variety", "dialect", "lang"}
TIERS = {"tier", "tiername", "tierid", "layer"}
KNOWN = WORDS | FALLBACK_WORDS | COUNTS | NOT_WORDS | VARIETIES | TIERS
LANGUAGE_ALIASES = {"languagename", "glottocode", "iso639p3code"}
STEMS = {"lemma", "stem", "root", "lexeme"}
PARTS_OF_SPEECH = {"pos", "upos", "ps", "partofspeech", "wordclass"}
TOTALS = {"total", "totals", "sum", "grandtotal"}


def normalise_heading(heading: str) -> str:
    """Return `heading` in lower case, without spaces, punctuation or a remark in brackets."""
    return re.sub(r"(?<=\w)\s*\(.*\)|[\W_]", "", to_nfc(heading).casefold())


def classify_heading(heading: str) -> str:
    """Return `heading` normalised and reduced to any known name: `English gloss` to `gloss`."""
    key = normalise_heading(heading)
    parts = re.split(r"[\s_]+", heading.strip())
    if key in KNOWN or len(parts) != 2:
        return key
    first, second = map(normalise_heading, parts)
    if first in GLOSSES:
        return first
    return second if second in GLOSSES | WORDS else key


def is_known_heading(heading: str, names: Container[str] = KNOWN) -> bool:
    """Return whether `heading`, normalised or classified, is one of `names`."""
    return normalise_heading(heading) in names or classify_heading(heading) in names


def find_header(head: Sequence[Row], names: Container[str] = KNOWN) -> tuple[int, bool]:
    """Return how many of a table's first rows, `head`, are titles, and whether a header follows them.

    The header is the first row without numbers that has two of `names`, or that starts the table and has
    one. Failing that, it is the text above a numeric column, or the only row with every cell capitalised.
    """
    if not head:
        return 0, False
    min_cell_count = min(2, median_high(row.filled_count for row in head))
    start = next(
        (i for i, row in enumerate(head) if row.filled_count >= min_cell_count and not row.is_comment), 0
    )
    text_rows = [
        i
        for i, row in enumerate(head[:MAX_TITLE_ROW_COUNT])
        if row.filled_count >= min_cell_count and not any(map(is_number, row.cells))
    ]

    def is_above_numbers(index: int) -> bool:
        """Return whether a non-empty cell of the row at `index` heads a numeric column."""
        return any(
            cell and is_numeric_column(head[index + 1 :], column)
            for column, cell in enumerate(head[index].cells)
        )

    def has_repeated_label(cells: Sequence[str]) -> bool:
        """Return whether the first of `cells` starts many other rows too, as the name of a tier does."""
        matches = (row.cells[0] == cells[0] for row in head if row.cells != cells)
        return bool(cells[0]) and exceeds_fraction(matches, MAX_REPEATED_HEADING_FRACTION)

    for index in text_rows:
        cells = head[index].cells
        known_count = sum(is_known_heading(cell, names) for cell in cells)
        is_first = index == start or (
            min_cell_count == 1 and all(" " in "".join(row.cells) for row in head[:index])
        )
        if known_count > 1 or (
            known_count and is_first and not is_above_numbers(index) and not has_repeated_label(cells)
        ):
            return index, True
    last_text_row = next(i for i in count(start) if i not in text_rows) - 1
    if last_text_row >= start and is_above_numbers(last_text_row):
        return last_text_row, True
    is_capitalised, *body_flags = (
        all(cell[0].isupper() for cell in row.cells if cell) for row in head[start:]
    )
    has_lower_case_body = len(body_flags) >= MIN_BODY_ROW_COUNT and not exceeds_fraction(
        body_flags, MAX_CAPITALISED_FRACTION
    )
    return start, head[start].filled_count > 1 and is_capitalised and has_lower_case_body


def is_numeric_column(rows: Sequence[Row], column: int) -> bool:
    """Return whether `column` has non-empty cells, and at least half of them are numbers."""
    cells = get_column_cells(rows, column)
    return bool(cells) and not exceeds_fraction(not is_number(cell) for cell in cells)
