"""Conversion of a table's rows to Records."""

import re
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice

from vharmony.datasets.formats import headers
from vharmony.datasets.formats.columns import Table
from vharmony.datasets.formats.counts import CountParser
from vharmony.datasets.formats.glosses import is_gloss_column
from vharmony.datasets.formats.headers import normalise_heading
from vharmony.datasets.formats.rows import DITTO, Row
from vharmony.datasets.formats.tier_tables import detect_tier_export, extract_annotations
from vharmony.datasets.limits import SAMPLE_ROW_COUNT
from vharmony.datasets.notation import is_segmented
from vharmony.datasets.options import Options
from vharmony.datasets.records import RecordRow, Records
from vharmony.errors import InputError

DITTO_MARKS = frozenset((DITTO, '"', "''", '-"-', *"“”„″"))  # word processors substitute curly quotes
_INFLECTION_HEADING = re.compile(
    r"name|singul\w+|plur\w+|sg|pl|dual|present|past|future|base|(?:in)?definite|\w+(?:[aci]t|ss)ive"
)
"""Columns with these headings hold forms of one language."""


def read_table(
    rows: Iterator[Row], name: str, options: Options, has_header: bool = False, is_aligned: bool = False
) -> Records:
    """Return the records of `rows`.

    With `has_header`, the first row is the header; otherwise any header is detected. With `is_aligned`, as in
    a workbook, no cell can have been shifted by an extra separator.
    """
    records = Records(name, "table")
    head = list(islice(rows, SAMPLE_ROW_COUNT))
    if not head:
        return records
    title_count = 0
    if not has_header:
        option_headings = [
            options.column or "",
            *f"{options.column or ''},{options.count_column or ''}".split(","),
        ]
        known_headings = headers.KNOWN if any(row.filled_count > 1 for row in head) else headers.SINGLE_COLUMN
        known_headings = known_headings | set(map(normalise_heading, option_headings)) - {"none", ""}
        title_count, has_header = headers.find_header(head, known_headings)
    for row in head[:title_count]:
        records.add_skipped("title", row.text, row.line)
    del head[:title_count]
    header = head.pop(0) if has_header else None
    table = Table.from_rows(name, header, head)
    rows = chain(head, rows)
    labels = table.labels
    if export := detect_tier_export(table, options):
        records.set_rows(_iterate_rows(rows, records, table, [], None, is_aligned=True), labels)
        return extract_annotations(records, export, options)

    word_columns = table.resolve_columns(options.column) if options.column else table.find_word_columns()
    variety_labels = [
        labels[i] for i in table.filter_by_heading(headers.VARIETIES, table.columns) if i not in word_columns
    ]
    records.language_column = next(iter(variety_labels), None)
    language_labels = None
    if len(word_columns) > 1 and not options.column:
        language_labels = _find_language_labels(table, word_columns, records)
    count_column = table.find_count_column(word_columns, options)
    # An extra separator shifts only the cells after it, which is harmless if only numbers precede the words.
    if count_column is None and not variety_labels:
        is_aligned |= all(headers.is_numeric_column(table.body, i) for i in range(max(word_columns)))
    records.set_rows(_iterate_rows(rows, records, table, word_columns, count_column, is_aligned), labels)
    if language_labels:
        return records.select_form_columns(language_labels, records.language_column)
    if table.filter_by_heading({"languageid"}, table.columns) and table.filter_by_heading(
        headers.SEGMENTS, word_columns
    ):
        records.spelling_column = next(
            (label for label in labels if normalise_heading(label) == "form"), None
        )
    noun = "columns" if len(word_columns) > 1 else "column"
    note = f"Words were read from {noun} {table.format_names(word_columns)}"
    if count_column is not None:
        note += f", and counts from column {table.format_names([count_column])}"
        records.columns.pop(labels[count_column], None)
    records.notes.append(f"{note}.")
    return records.select_form_columns([labels[i] for i in word_columns if i != count_column])


def _find_language_labels(table: Table, word_columns: Sequence[int], records: Records) -> list[str]:
    """Return the labels of those `word_columns` that may be the languages of a comparative table.

    That is only a guess, so `records.ambiguity_message` is set for a caller that needs one word list.
    """
    records.ambiguity_message = (
        f"{table.name}: the words could be in the columns {table.format_choices(word_columns)}. Choose with "
        "--column, by name or number, with commas between several. If this is no table, give --format text."
    )
    columns = [i for i in word_columns if table.headings[i] and not is_gloss_column(table.get_cells(i))]
    headings = [table.headings[i] for i in columns]
    heading_words = {normalise_heading(word) for heading in headings for word in re.split(r"[\W_]+", heading)}
    is_paradigm = heading_words & headers.STEMS or any(map(_INFLECTION_HEADING.fullmatch, heading_words))
    if (
        len(columns) < 2
        or records.language_column
        or is_paradigm
        or table.filter_by_heading(headers.KNOWN, columns)
    ):
        raise InputError(records.ambiguity_message)
    # Languages are headed by a capitalised name or a code, or else accompany a column of glosses.
    has_names = all(
        not heading.islower() or re.fullmatch(r"[a-z]{2,3}|[a-z]{4}\d{4}", heading) for heading in headings
    )
    has_glosses = table.filter_by_heading(headers.GLOSSES, table.columns) or any(
        map(is_gloss_column, map(table.get_cells, table.columns))
    )
    if not has_names and not has_glosses:
        raise InputError(
            f"{records.ambiguity_message} If they are languages, write their names with capitals."
        )
    records.language_column = "language"
    return [table.labels[i] for i in columns]


def _iterate_rows(
    rows: Iterable[Row],
    records: Records,
    table: Table,
    word_columns: list[int],
    count_column: int | None,
    is_aligned: bool,
) -> Iterator[RecordRow]:
    """Yield each data row with all its cells and an empty form. Other rows are added to `records.skipped`."""
    count_parser = CountParser(table.name)
    token_total = 0
    labels = table.labels
    width = len(labels)
    language_column = labels.index(records.language_column) if records.language_column in labels else None
    previous_cells = ["unnamed"] * width
    has_counts = count_column is not None
    for row in rows:
        if reason := _get_skip_reason(row, table, has_counts):
            records.add_skipped(reason, row.text, row.line)
            continue
        if not is_aligned and any(row.cells[width:]):
            raise InputError(
                f"{table.name}, line {row.line}: the row has {len(row.cells)} cells, where the table has "
                f"{width}. Put quote marks around a cell that contains the separator."
            )
        cells = [*row.cells, *[""] * (width - len(row.cells))][:width]
        # A ditto mark repeats the cell above, and a spreadsheet may name a language once for many rows.
        if not DITTO_MARKS.isdisjoint(cells):
            cells = [
                previous if cell in DITTO_MARKS else cell
                for previous, cell in zip(previous_cells, cells, strict=True)
            ]
        if language_column is not None:
            cells[language_column] = cells[language_column] or previous_cells[language_column]
        has_word = any(map(row.get_cell, word_columns))
        token_count = (
            count_parser.parse_count(cells[count_column], row.line)
            if count_column is not None and has_word
            else 1
        )
        if token_count == 0:
            records.add_skipped("count of zero", row.text, row.line, 0)
        elif (
            has_counts
            and token_count == token_total
            and headers.TOTALS.intersection(map(normalise_heading, cells))
        ):
            records.add_skipped("sum of the counts", row.text, row.line)
        else:
            yield "", row.line, token_count, cells
        if has_word:
            token_total += token_count
        previous_cells = cells
    count_parser.check_separator(records)


def _get_skip_reason(row: Row, table: Table, has_counts: bool) -> str | None:
    """Return why `row` is not data, or None if it is."""
    first_cell = row.cells[0]
    if row.cells == table.header and len(row.cells) > 1:
        return "repeated header"
    if row.is_comment:
        return "comment"
    if not first_cell.isalnum() and not any(map(str.isalnum, row.text)):
        return "ruled line"
    is_remark = has_counts and row.filled_count == 1 and (len(first_cell.split()) > 2 or ": " in first_cell)
    return "remark" if is_remark and not is_segmented([first_cell]) else None
