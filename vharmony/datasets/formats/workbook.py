"""The sheets of an xlsx workbook."""

import io
import zipfile
from collections.abc import Iterator
from itertools import chain
from typing import Any

from vharmony.datasets.formats.headers import normalise_heading
from vharmony.datasets.formats.rows import Row, to_rows
from vharmony.datasets.formats.streams import check_size, wrap_parser_errors
from vharmony.datasets.formats.table import read_table
from vharmony.datasets.limits import MAX_PARSED_BYTES
from vharmony.datasets.options import Options
from vharmony.datasets.records import UNCALCULATED_PREFIX, Records
from vharmony.errors import InputError

COVER_SHEETS = {"readme", "about", "info", "instructions", "legend", "metadata", "abbreviations", "notes"}
_PROBLEM_AND_REMEDY = (
    "a zip archive but no readable xlsx workbook or LIFT export",
    "Extract it, or save its words as plain text, CSV or xlsx",
)


def open_archive(file: Any, name: str) -> zipfile.ZipFile:
    """Read `file` into memory, up to `MAX_PARSED_BYTES`, and open it as a zip archive."""
    content = file.read(MAX_PARSED_BYTES + 1)
    check_size(len(content), name, MAX_PARSED_BYTES)
    with wrap_parser_errors(name, *_PROBLEM_AND_REMEDY):
        return zipfile.ZipFile(io.BytesIO(content))


def read_records(archive: zipfile.ZipFile, name: str, options: Options) -> Records:
    """Return the records of the selected sheets, each with its own header. Several get a column `sheet`."""
    sheets = read_sheets(archive, name, options.sheet)
    if len(sheets) == 1:
        return read_table(chain(*sheets.values()), name, options, is_aligned=True)
    merged = Records(name, "table")
    rows = []
    for title, sheet_rows in sheets.items():
        records = read_table(iter(sheet_rows), f"{name}, sheet {title}", options, is_aligned=True)
        for row, form in enumerate(records.forms):
            cells = {heading: column[row] for heading, column in records.columns.items()}
            rows.append((form, records.lines[row], records.counts[row], {"sheet": title, **cells}))
        merged.notes += [f"{title}: {note}" for note in records.notes]
        merged.skipped += records.skipped
        merged.language_column = records.language_column or merged.language_column
        merged.tier_column = records.tier_column or merged.tier_column
        merged.ambiguity_message = records.ambiguity_message or merged.ambiguity_message
    return merged.set_keyed_rows(rows)


def read_sheets(archive: zipfile.ZipFile, name: str, sheet_option: str | None) -> dict[str, list[Row]]:
    """Return the rows of the sheets that `sheet_option` names, of `all` visible ones, or of the only one."""
    import openpyxl

    check_size(sum(member.file_size for member in archive.infolist()), name, MAX_PARSED_BYTES)
    with wrap_parser_errors(name, *_PROBLEM_AND_REMEDY):
        value_book = openpyxl.load_workbook(archive.fp, read_only=True, data_only=True)
        formula_book = openpyxl.load_workbook(archive.fp, read_only=True)
        for sheet in chain(value_book.worksheets, formula_book.worksheets):
            sheet.reset_dimensions()  # some programs record wrong ones
        sheets = {
            sheet.title.lower(): sheet for sheet in formula_book.worksheets if any(to_rows(sheet.values))
        }
        visible_keys = [key for key, sheet in sheets.items() if sheet.sheet_state == "visible"]
        keys = [key for key in visible_keys if normalise_heading(key) not in COVER_SHEETS] or visible_keys
        selection = (sheet_option or "all").lower()
        if sheet_option and selection in sheets:
            keys = [selection]
        elif selection != "all":
            keys = [key.strip() for key in selection.split(",")]
        if set(keys) - sheets.keys() or (len(keys) > 1 and not sheet_option):
            raise InputError(
                f"{name} has the sheets {', '.join(sheets[key].title for key in visible_keys)}. "
                "Choose one with --sheet, or several with commas between them, or give --sheet all."
            )
        has_formulas = any(
            b"f>" in archive.read(member) for member in archive.namelist() if "worksheets/" in member
        )
        return {
            sheet.title: list(
                to_rows(_iterate_values(value_book[sheet.title], sheet) if has_formulas else sheet.values)
            )
            for sheet in map(sheets.__getitem__, keys)
        }


def _iterate_values(value_sheet: Any, formula_sheet: Any) -> Iterator[list[Any]]:
    """Yield each row's values, with `UNCALCULATED_PREFIX` and the address for a formula without a value."""
    for cells, formulas in zip(value_sheet.rows, formula_sheet.rows, strict=True):
        yield [
            UNCALCULATED_PREFIX + formula.coordinate
            if formula.value and cell.value is None and cell.data_type == "n"
            else cell.value
            for cell, formula in zip(cells, formulas, strict=True)
        ]
