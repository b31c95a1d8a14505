"""The expansion of a survey's sources to a uniquely named corpus, or error message, for each language."""

# os.path, unlike pathlib, treats an empty or overlong name as a path that does not exist.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113, PTH207
import glob
import os
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.formats.cldf import MAX_METADATA_BYTES, find_dataset_files
from vharmony.datasets.options import Options
from vharmony.datasets.reading import is_cldf, read_varieties
from vharmony.datasets.samples import SAMPLES
from vharmony.errors import InputError
from vharmony.evaluation.serialisation import format_error, replace_surrogates

type NamedSource = tuple[str | None, Any]
"""A source, and the name that the user gave it, if any. A path is a string."""

IGNORED_SUFFIXES = (".html", ".md", ".pdf", ".png", ".svg")
"""The suffixes of a directory's reports, notes and figures."""
CLDF_TABLES = ("forms", "languages", "parameters", "cognates", "borrowings")


def normalise_sources(sources: Any) -> list[NamedSource]:
    """Return one source, an iterable of them or a mapping from names to them as a list of named sources."""
    if isinstance(sources, Mapping):
        named: list[NamedSource] = [(str(name), source) for name, source in sources.items()]
    elif (
        isinstance(sources, str | os.PathLike)
        or not isinstance(sources, Iterable)
        or hasattr(sources, "columns")
    ):
        named = [(None, sources)]
    else:
        named = [(None, source) for source in sources]
    if not named:
        raise InputError("There is nothing to survey. Give files, samples, a directory or a CLDF dataset.")
    return [
        (name, os.fspath(source) if isinstance(source, os.PathLike) else source) for name, source in named
    ]


def expand_source(source: str) -> list[str]:
    """Return the files in a non-CLDF directory, or those that match a pattern, or else `source` itself."""
    if os.path.isdir(source) and not _is_dataset(Path(source)) and source.lower() not in SAMPLES:
        entries = glob.glob(f"{glob.escape(source.rstrip(os.sep))}{os.sep}*")
        paths = [
            path for path in entries if os.path.isfile(path) and not path.lower().endswith(IGNORED_SUFFIXES)
        ]
    else:
        paths = [] if os.path.exists(source) else glob.glob(source, recursive=True)
    return sorted(paths) or [source]


def _is_dataset(directory: Path) -> bool:
    """Return whether `directory` is a CLDF dataset. Without metadata, it must hold no other word list."""
    dataset_paths = find_dataset_files(directory)
    data_files = (
        file
        for file in directory.glob("*")
        if file.is_file() and file.suffix not in (*IGNORED_SUFFIXES, ".bib")
    )
    return bool(dataset_paths) and (
        dataset_paths[0].suffix == ".json" or all(file.stem in CLDF_TABLES for file in data_files)
    )


def list_input_files(sources: Iterable[str], reading: Mapping[str, Any]) -> list[str]:
    """Return the files that reading `sources` may open, CLDF tables included, to protect them from writes."""
    paths = [path for source in sources for path in expand_source(os.path.expanduser(source))]
    datasets = [Path(path) for path in paths if is_cldf(path)]
    metadata_files = [
        file for path in datasets for file in (find_dataset_files(path) if path.is_dir() else [path])
    ]
    tables = [str(file) for metadata in metadata_files for file in _find_dataset_tables(metadata)]
    profile = os.path.expanduser(reading.get("profile") or "")
    return [*filter(os.path.isfile, [*paths, *map(str, metadata_files), *tables, profile])]


def _find_dataset_tables(metadata: Path) -> list[Path]:
    """Return the files in the directory of `metadata` that it names."""
    with suppress(OSError):
        if metadata.stat().st_size <= MAX_METADATA_BYTES:
            text = metadata.read_text("utf-8", "replace")
            return [
                file for file in metadata.parent.iterdir() if f'{file.name.removesuffix(".zip")}"' in text
            ]
    return []


def read_sources(sources: Sequence[NamedSource], reading: dict[str, Any]) -> dict[str, Corpus | str]:
    """Return each language's corpus, or its error message, by unique name."""
    Options.from_keywords(**reading)
    rows_by_source = [
        _read_source(name, expanded_source, reading)
        for name, source in sources
        for expanded_source in (expand_source(source) if isinstance(source, str) else [source])
    ]
    # A file keeps its stem even where a language inside another source has that name.
    stems = {rows[0][0][0] for rows in rows_by_source if len(rows) == 1}
    candidates = [
        [name for name in names if len(rows) == 1 or name not in stems] or names
        for rows in rows_by_source
        for names, _ in rows
    ]
    return dict(
        zip(
            choose_unique_names(candidates),
            (corpus for rows in rows_by_source for _, corpus in rows),
            strict=True,
        )
    )


def choose_unique_names(candidates: Sequence[Sequence[str]]) -> list[str]:
    """Return the first name in each list that no other list has, or else its first name, numbered."""
    name_counts = Counter(name for names in candidates for name in set(names))
    unique_names: dict[str, None] = {}
    for names in candidates:
        name = base_name = next((name for name in names if name_counts[name] == 1), names[0])
        number = 1
        while name in unique_names:
            number += 1
            name = f"{base_name} ({number})"
        unique_names[name] = None
    return list(unique_names)


def _read_source(
    given_name: str | None, source: Any, reading: dict[str, Any]
) -> list[tuple[list[str], Corpus | str]]:
    """Return the candidate names, and the corpus or error message, of each language in `source`."""
    try:
        varieties = read_varieties(source, **reading)
    except Exception as error:
        return [(_list_candidate_names(given_name, source), format_error(error))]
    path = source.options.get("source") if isinstance(source, Corpus) else source
    return [
        (
            _list_candidate_names(given_name, path, name),
            variety if isinstance(variety, Corpus) else format_error(variety),
        )
        for name, variety in varieties.items()
    ]


def _list_candidate_names(given_name: str | None, source: Any, variety_name: str | None = None) -> list[str]:
    """Return ever longer names: `fin`, `fin.tsv`, `old/fin`, `old/fin.tsv`, and so on up the given path."""
    path = Path(source.removesuffix(".gz") if isinstance(source, str) else "")
    variety_name = variety_name or path.stem or "corpus"
    is_named_after_file = variety_name == path.stem
    suffixes = (variety_name, path.name) if is_named_after_file else (variety_name,)
    parent = path.parent if is_named_after_file else path
    if given_name is not None:
        return [given_name, *(f"{given_name}/{suffix}" for suffix in suffixes)]
    parent_parts = [part for part in parent.parts if part != path.anchor]
    starts = range(len(parent_parts), -1, -1)
    return [
        replace_surrogates("/".join([*parent_parts[start:], suffix]))
        for start in starts
        for suffix in suffixes
    ]
