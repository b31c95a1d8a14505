"""CLDF Wordlists, which hold the forms of many languages in one table."""

import json
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Any

from vharmony.datasets.formats.files import read_file
from vharmony.datasets.formats.rows import to_cell
from vharmony.datasets.formats.streams import check_size, wrap_parser_errors
from vharmony.datasets.options import Options
from vharmony.datasets.records import RecordRow, Records
from vharmony.errors import InputError
from vharmony.files import mark_read

MAX_METADATA_BYTES = 20_000_000
ALIAS_HEADINGS = {"name": "Language_Name", "glottocode": "Glottocode", "iso639P3code": "ISO639P3code"}
"""The properties of the LanguageTable that are joined to each form, and their headings."""


def find_dataset_files(directory: Path) -> list[Path]:
    """Return the metadata files in `directory` or its `cldf` subdirectory, or else any `forms.csv` there."""
    for pattern in "*metadata.json", "forms.csv":
        if paths := [*directory.glob(pattern), *directory.glob(f"cldf/{pattern}")]:
            break
    return paths


def read_records(path: Path, options: Options) -> Records:
    """Return the forms of the dataset at `path`, a directory or a metadata file."""
    with wrap_parser_errors(str(path), "not a valid CLDF Wordlist", "Check it with `cldf validate`"):
        paths = [path]
        if path.is_dir():
            paths = [
                file
                for file in find_dataset_files(path)
                if file.suffix == ".csv" or "FormTable" in _read_metadata(file)
            ]
        if len(paths) != 1:
            problem = f"holds {len(paths)} CLDF datasets" if paths else "is a folder with no CLDF Wordlist"
            raise InputError(f"{path} {problem}. Give a file of words, or a dataset's metadata file.")
        if paths[0].suffix == ".csv":
            return read_file(str(paths[0]), replace(options, format="table"))
        if "cldf.clld.org" not in _read_metadata(paths[0]):
            raise InputError(f"{path} is JSON but not CLDF metadata. Export the words as text or a table.")
        from pycldf import Dataset

        dataset = Dataset.from_metadata(paths[0])
        if "FormTable" not in dataset:
            raise InputError(f"{path} is a CLDF {dataset.module} with no table of forms. Give a Wordlist.")
        _register_table_files(dataset)
        return _read_form_table(dataset, str(path), options.column)


def _read_metadata(path: Path) -> str:
    """Return the text of a metadata file. Raises InputError if it has a URL, which pycldf would fetch."""
    check_size(path.stat().st_size, str(path), MAX_METADATA_BYTES)
    mark_read(path)
    text = path.read_text("utf-8-sig")
    metadata = json.loads(text)
    for entry in (metadata, *metadata.get("tables", ())) if isinstance(metadata, dict) else ():
        for link in map(entry.get, ("url", "tableSchema", "dialect")):
            if isinstance(link, str) and "://" in link:
                raise InputError(f"{path} refers to {link}. Download the dataset, with local file names.")
    return text


def _register_table_files(dataset: Any) -> None:
    """Check the size of each of the dataset's tables, which may be zipped, and mark it as an input."""
    for table in dataset.tables:
        path = Path(table.url.resolve(dataset.directory))
        if not path.exists():
            path = path.with_name(path.name + ".zip")
            if not path.exists():
                continue
            with zipfile.ZipFile(path) as archive:
                check_size(sum(member.file_size for member in archive.infolist()), str(path))
        check_size(path.stat().st_size, str(path))
        mark_read(path)


def _read_form_table(dataset: Any, name: str, column_option: str | None) -> Records:
    """Return the FormTable's rows. The words are under `column_option`, or else the segments or forms."""
    table = dataset["FormTable"]
    headings = [column.name for column in table.tableSchema.columns]
    language_column = dataset["FormTable", "languageReference"].name
    form_column = dataset["FormTable", "form"].name
    word_column = (
        dataset["FormTable", "segments"].name if ("FormTable", "segments") in dataset else form_column
    )
    if column_option:
        word_column = next((heading for heading in headings if heading.lower() == column_option.lower()), "")
        if not word_column:
            raise InputError(
                f"{name} has no column {column_option!r}. The columns are {', '.join(headings)}."
            )
    headings.remove(word_column)
    alias_keys = [key for key in ALIAS_HEADINGS if ("LanguageTable", key) in dataset]
    languages = dataset.iter_rows("LanguageTable", "id", *alias_keys) if alias_keys else ()
    aliases = {str(row["id"]): [to_cell(row[key]) for key in alias_keys] for row in languages}

    def iterate_rows() -> Iterator[RecordRow]:
        """Yield each form, with its other cells and the aliases of its language."""
        for _, line, row in table.iterdicts(with_metadata=True):
            cells = [
                json.dumps(value) if isinstance(value, bool) else to_cell(value)
                for value in map(row.get, headings)
            ]
            cells += aliases.get(str(row[language_column]), [""] * len(alias_keys))
            yield to_cell(row.get(word_column)), line, 1, cells

    records = Records(name, "cldf", is_prose=False, language_column=language_column)
    if word_column != form_column and (not column_option or word_column.lower() == "segments"):
        records.spelling_column = form_column
    return records.set_rows(iterate_rows(), headings + [ALIAS_HEADINGS[key] for key in alias_keys])
