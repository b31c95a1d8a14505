"""Detection, from a file's first lines, of how its columns are separated and of unsupported formats."""

import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from functools import partial

from vharmony.datasets.formats import headers
from vharmony.datasets.formats.counts import NUMBER_PATTERN, is_number
from vharmony.datasets.formats.glosses import is_gloss_column
from vharmony.datasets.formats.rows import SEPARATORS, Row, find_common_separator, split_cells, split_rows
from vharmony.datasets.limits import Threshold, exceeds_fraction
from vharmony.datasets.notation import is_segmented
from vharmony.errors import InputError

type Splitter = Callable[[Iterator[tuple[int, str]]], Iterator[Row]]
"""A function from numbered lines to rows."""

HEADER_SAMPLE_LINE_COUNT = 100
MIN_LABEL_COUNT = 3
# Lines of each kind, out of the first lines.
MARKUP_THRESHOLD = Threshold(3, 0.5)
INTERLINEAR_THRESHOLD = Threshold(3, 0.1)
REGULAR_ROW_THRESHOLD = Threshold(2, 0.8)
SPARSE_NOTE_THRESHOLD = Threshold(3, 0.02)
MIN_INTERLINEAR_FRACTION = 0.8  # of the lines with glosses, which follow a line without any
MAX_TAGGED_TOKEN_COUNT = 10
MAX_TAGGED_TOKEN_FRACTION = 0.2
MIN_GLOSSED_LINE_COUNT = 3
MIN_GLOSSED_LINE_FRACTION = 0.8

UNSUPPORTED_FORMATS = {
    "XML, HTML or JSON": (
        r"(?i)\A\s*(?:<\?xml|<!doctype|<html|<\w[^<>]*>\s*<\w"
        r"|[\[{]\s*[\[{\"](?s:.*)\"\s*[:,])"
    ),
    "a Praat file, but no TextGrid": r"\A.*ooTextFile",
    "USFM": r"^\\[cv] \d+\b",
    "a lexc lexicon": r"^LEXICON \S+ *(?:!.*)?$(?s:.*);",
    "a Hunspell dictionary": r"\A\d+\n(?s:.*)\w/\w",
    "a file of subtitles": r"^[\d:.,]+ --> ",
    "a Festival lexicon": r'^\("[^"]+" \S+ \(',
    "Turtle": r"^(?:@prefix|@base|PREFIX) \S* ?<",
    "LaTeX or BibTeX": r"^\\documentclass|^\\begin\{|^@\w+\{",
}
_BULLET = r"(?:(?:\d+[.)]?|[-–•*])\s+)?"
_LABEL = rf"\s*{_BULLET}([\\%@$&*.]\w+:?|[^\W\d][\w-]*(?: ?[:=]|(?= \")))\s"
_MARKUP = (
    r'\s;|\w:\w.*;\s*$|[{}]\s*$|\{\{|\[\[|\([A-Z]* ?\(|="|"<|\[/\w+\]|^\w+\.\w\w\S*=[^\s=]+$'
    r"|\w<\w+><\w|\w\+[A-Z]\w*\+[A-Z][a-z]|^[^,]*\w[/_][A-Z\d][A-Z\d,]*(?:\s|$)"
)
_TAG = r"[^\W\d][/_|]([^\W\d_][\w$+-]*)"
_INTERLINEAR_GLOSS = r"[a-z][-.=][123]?[A-Z]{2,}\b|\b[123](?:SG|PL|DU|sg|pl|du)\b"  # as in dog-PL and 3SG
# Patterns for two cells without a separator, each with the index of the cell that holds the word.
_WORD_AND_COUNT_PATTERNS = (
    (r"(\D*[^\d\s,;])\s*(?::\s*|\()(\d+)\)?", 0),  # talo: 12, or talo (12)
    (rf"({NUMBER_PATTERN})\s+(\D.*)", 1),
    (rf"(.*?[^\d\s,;]\d?)\s+({NUMBER_PATTERN})", 0),
)
_WORD_AND_GLOSS = rf"{_BULLET}(\S.*?)(?:\s\s+|\s[-–—=]\s|:\s|\s(?=['‘\"“(\[/]|(?:n|v[it]?|adj|adv)\.\s))(.+)"
_WORD_AND_ENGLISH_PATTERNS = (
    (r"(\S+)\s(\S+(?:\s\S+)?)", 0),
    (r"(\S+(?:\s\S+)?)\s(\S+)", 1),
    (r"(\S+)[=:](.+)", 0),
    (r"(.+)[=:](\S+)", 1),
)


def check_unsupported_formats(head: Sequence[str], name: str) -> None:
    """Raise InputError if the lines `head` have the signature of one of `UNSUPPORTED_FORMATS`."""
    for description, signature in UNSUPPORTED_FORMATS.items():
        if re.search(signature, "\n".join(head), re.MULTILINE):
            raise InputError(
                f"{name} is {description}, whose markup would be read as words. "
                "Export them as text or a table."
            )


def check_markup(head: Sequence[str], name: str) -> None:
    """Raise InputError if the lines `head` have interlinear glosses, recurring labels, markup or tags."""
    if problem := _describe_markup(head):
        raise InputError(
            f"{name} has {problem}. "
            "Export the words as a list or a table, or give --format text to read every word in it."
        )


def _describe_markup(head: Sequence[str]) -> str | None:
    """Return a description, with an example, of the markup in the lines `head`, or None if they have none."""
    # An interlinear gloss follows a line without one, unlike a table's rows that contain glosses.
    has_gloss = [bool(re.search(_INTERLINEAR_GLOSS, line)) for line in head]
    gloss_lines = [head[i] for i in range(1, len(head)) if has_gloss[i] and not has_gloss[i - 1]]
    if (
        INTERLINEAR_THRESHOLD.is_met(len(gloss_lines), len(head))
        and len(gloss_lines) >= MIN_INTERLINEAR_FRACTION * sum(has_gloss)
        and not find_splitter(head)
    ):
        return f"interlinear glosses, as in {gloss_lines[0][:60]!r}"
    if exceeds_fraction(re.search(r"\S\t|\w ?; ?\w", line) for line in head) or is_segmented(head):
        return None

    labels = [match and match[1] for match in map(re.compile(_LABEL).match, head)]
    label_counts = Counter(filter(None, labels))
    markup_lines = [
        line
        for line, label in zip(head, labels, strict=True)
        if label_counts[label] >= MIN_LABEL_COUNT or re.search(_MARKUP, line)
    ]
    if MARKUP_THRESHOLD.is_met(len(markup_lines), len(head)):
        return f"markers or fields in a format that is not known, as in {markup_lines[0][:60]!r}"

    # Tags follow many words and have few values, whereas the variants in wari/wori all differ.
    tokens = dict.fromkeys(" ".join(head).split())
    tags = {match.string: match[1] for match in map(re.compile(_TAG).search, tokens) if match}
    has_many_tags = len(tags) > max(MAX_TAGGED_TOKEN_COUNT, MAX_TAGGED_TOKEN_FRACTION * len(tokens))
    if (
        has_many_tags
        and 2 * len(set(tags.values())) < len(tags)
        and not any(_is_tabular(head, c) for c in ",|")
    ):
        return f"tags on its words, as in {next(iter(tags))[:60]!r}"
    return None


def find_header_separator(head: Sequence[str]) -> str | None:
    """Return the separator under which the lines `head` have a header with a known heading, or None."""
    for separator in SEPARATORS:
        if separator not in "".join(head[: headers.MAX_TITLE_ROW_COUNT]):
            continue
        rows = [
            Row(i, split_cells(line, separator)) for i, line in enumerate(head[:HEADER_SAMPLE_LINE_COUNT])
        ]
        # Rows that end after their first cell do not affect where the table starts.
        candidates = [row for row in rows if len(row.cells) > 1] or rows
        title_count, has_header = headers.find_header(candidates)
        header = candidates[title_count]
        known_count = sum(map(headers.is_known_heading, header.cells))
        table_rows = rows[header.line :]
        is_header = has_header and known_count and all(len(cell.split()) <= 4 for cell in header.cells)
        is_list = known_count > 1 and _is_word_column([row.cells[0] for row in table_rows])
        if is_header and (is_list or exceeds_fraction(len(row.cells) > 1 for row in table_rows)):
            return separator
    return None


def find_splitter(head: Sequence[str], unsegmented: bool = False) -> Splitter | None:
    """Return the splitter for a file that starts with the lines `head`, or None if it is not a table."""
    lines = [line.strip(" ") for line in head if not line.startswith("#")]
    if separator := find_header_separator(head) or next((c for c in "\t;|" if _is_tabular(lines, c)), None):
        return partial(split_rows, separator=separator, head=head)
    for pattern, word_column in _WORD_AND_COUNT_PATTERNS:
        columns = _match_columns(pattern, lines)
        if columns and _is_word_column(columns[word_column]):
            return _make_pattern_splitter(pattern, lambda line: line.rsplit(maxsplit=1))
    if _is_tabular(lines, ","):
        return partial(split_rows, separator=",", head=head)
    # Unsegmented utterances have no spaces after their commas either.
    for separator in "" if unsegmented else SEPARATORS:
        if _has_sparse_notes(lines, separator):
            return partial(split_rows, separator=separator, head=head)
    columns = _match_columns(_WORD_AND_GLOSS, lines, MIN_GLOSSED_LINE_FRACTION)
    if (
        len(lines) >= MIN_GLOSSED_LINE_COUNT
        and columns
        and _is_word_column(columns[0])
        and not is_segmented(lines)
    ):
        return _make_pattern_splitter(_WORD_AND_GLOSS, lambda line: [line])
    for pattern, word_column in _WORD_AND_ENGLISH_PATTERNS:
        if list(map(is_gloss_column, _match_columns(pattern, lines))) == [word_column == 1, word_column == 0]:
            return _make_pattern_splitter(pattern, lambda line: line.split(maxsplit=1))
    return None


def make_fallback_splitter(head: Sequence[str]) -> Splitter:
    """Return a splitter for a file that the options declare a table, where `find_splitter` finds none."""
    separator = find_common_separator(head)
    if (
        separator is None
        and not is_segmented(head)
        and exceeds_fraction(len(line.split()) > 1 for line in head)
    ):
        return _make_pattern_splitter("", str.split)
    return partial(split_rows, separator=separator or "\t", head=head)


def _make_pattern_splitter(pattern: str, fallback: Callable[[str], list[str]]) -> Splitter:
    """Return a splitter whose cells are the groups of `pattern`, or `fallback(line)` if it does not match."""
    match_line = re.compile(pattern).fullmatch

    def split_lines(lines: Iterator[tuple[int, str]]) -> Iterator[Row]:
        """Yield a Row for each of the numbered `lines`."""
        for number, line in lines:
            match = match_line(line.strip())
            yield Row(number, match.groups() if match else fallback(line.strip()))

    return split_lines


def _match_columns(pattern: str, lines: Sequence[str], min_fraction: float = 0.5) -> list[tuple[str, ...]]:
    """Return the groups of `pattern` as columns if it matches over `min_fraction` of `lines`, or else []."""
    rows = [match.groups() for match in map(re.compile(pattern).fullmatch, map(str.strip, lines)) if match]
    return list(zip(*rows, strict=True)) if len(rows) > min_fraction * len(lines) else []


def _is_tabular(lines: Sequence[str], separator: str) -> bool:
    """Return whether `separator` divides `lines` into columns."""
    if not any(separator in line for line in lines):
        return False
    rows = list(filter(any, (split_cells(line, separator) for line in lines)))
    multi_cell_rows = [cells for cells in rows if sum(map(bool, cells)) > 1]
    if 2 * len(multi_cell_rows) <= len(rows):
        return False
    if separator == "\t":
        return True
    # Prose has commas too, but not the same number on each line, nor a column of numbers or single words.
    column_count, regular_count = Counter(map(len, multi_cell_rows)).most_common(1)[0]
    columns = list(zip(*(cells for cells in multi_cell_rows if len(cells) == column_count), strict=True))
    if 2 * regular_count > len(rows) and any(exceeds_fraction(map(is_number, column)) for column in columns):
        return True
    return REGULAR_ROW_THRESHOLD.is_met(regular_count, len(rows)) and any(
        map(_is_word_column, filter(all, columns))
    )


def _has_sparse_notes(lines: Sequence[str], separator: str) -> bool:
    """Return whether `lines` are words, some with a note. Unlike between variants, no space precedes it."""
    note_count = sum(
        bool(re.search(rf"[^{separator}]\{separator}+[^\s\d{separator}]", line)) for line in lines
    )
    first_cells = [line.partition(separator)[0] for line in lines]
    return SPARSE_NOTE_THRESHOLD.is_met(note_count, len(lines)) and _is_word_column(first_cells)


def _is_word_column(cells: Sequence[str]) -> bool:
    """Return whether `cells` are mostly single words, or are segmented."""
    return exceeds_fraction((len(cell.split()) == 1 for cell in cells), 2 / 3) or is_segmented(cells)
