"""The corpora of a replication: a directory of word lists, or the built-in samples."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.reading import read
from vharmony.datasets.samples import SAMPLES, get_sample_path
from vharmony.errors import InputError
from vharmony.files import PathLike


def read_languages(stems: Mapping[str, str], data: PathLike | None) -> dict[str, Corpus]:
    """Return the available corpora by English name. `stems` maps each name to its file stem in `data`."""
    if data is None:
        paths = {name: get_sample_path(name.lower()) for name in stems if name.lower() in SAMPLES}
    else:
        expected_paths = {name: Path(data, f"{stem}.tsv") for name, stem in stems.items()}
        paths = {name: path for name, path in expected_paths.items() if path.is_file()}
        if not paths:
            files = ", ".join(path.name for path in expected_paths.values())
            raise InputError(f"{data} is not a directory with any of {files}. Give one, or omit --data.")
    return {name: replace(read(path, language=name), name=name) for name, path in paths.items()}


def describe_data(data: PathLike | None) -> str:
    """Return a sentence that says which corpora were used."""
    if data is None:
        return "Run on the built-in samples, which are small and hold all word classes."
    return f"Run on the word lists in {data}."


def describe_missing_languages(stems: Mapping[str, str], corpora: Mapping[str, Corpus]) -> list[str]:
    """Return a list with a note that names the unavailable languages, or an empty list."""
    absent = ", ".join(f"{name} ({stem}.tsv)" for name, stem in stems.items() if name not in corpora)
    return [f"Not at hand, and so in no figure: {absent}. Give --data a folder with each."] if absent else []
