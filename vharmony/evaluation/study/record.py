"""The attributes of a study's Dataset, and the files in which it is saved."""

import json
import os
from collections.abc import Mapping, Sequence
from importlib.metadata import version
from pathlib import Path
from typing import Any

import xarray as xr

from vharmony.datasets.corpus import Corpus
from vharmony.errors import InputError
from vharmony.files import (
    STUDY,
    OutputKind,
    PathLike,
    check_destination,
    make_directory,
    make_partial_table_kind,
    write_csv,
)
from vharmony.inference import storage
from vharmony.text import sanitise_text

FORMAT_VERSION = 1
MAIN_COLUMNS = {
    "calibration": ("quantity", "adjusted_p"),
    "convergence": ("scheme", "sweeps"),
    "models": ("model", "elpd"),
    "sensitivity": ("variant", "distance"),
    "size": ("repeat", "distance"),
}


def add_study_attributes(
    study: xr.Dataset,
    name: str,
    corpus: Corpus | None,
    seed: int,
    settings: Mapping[str, Any],
    findings: Sequence[str],
) -> xr.Dataset:
    """Return `study` with its name, source, findings and settings as attributes that netCDF can store."""
    settings = {**settings, "seed": seed, "reading": dict(corpus.options) if corpus else {}}
    return study.assign_attrs(
        study=name,
        source=sanitise_text(corpus.name) if corpus else "its own data",
        findings="\n".join(findings),
        settings=json.dumps(
            sanitise_text(settings), ensure_ascii=False, default=lambda value: value.tolist()
        ),
        format_version=FORMAT_VERSION,
        vharmony_version=version("vharmony"),
    )


def prepare_study_directory(path: PathLike, name: str, reading: Mapping[str, Any]) -> Path:
    """Create the directory for a study's files, and check that writing them would replace no input."""
    directory = make_directory(path)
    inputs = [os.path.expanduser(reading[key]) for key in ("source", "profile") if reading.get(key)]  # noqa: PTH111
    check_destination(directory / f"{name}.nc", inputs, STUDY)
    for file in (directory / f"{name}.csv", *directory.glob(f"{name}-by-*.csv")):
        check_destination(file, inputs, _get_table_kind(file))
    return directory


def _get_table_kind(file: Path) -> OutputKind:
    """Return the kind of a study's CSV `file`. Its columns vary, but always include its dimensions."""
    name, _, dims = file.stem.partition("-by-")
    return make_partial_table_kind(*(dims.split("-") if dims else MAIN_COLUMNS[name]))


def write_data(study: xr.Dataset, path: PathLike) -> list[Path]:
    """Write the netCDF file, and a CSV file for each set of dimensions, and return their paths."""
    name = study.attrs["study"]
    directory = prepare_study_directory(path, name, json.loads(study.attrs["settings"])["reading"])
    paths = [directory / f"{name}.nc"]
    storage.save(xr.DataTree(study), paths[0])
    groups: dict[tuple[str, ...], list[str]] = {}
    for key, variable in study.data_vars.items():
        groups.setdefault(tuple(map(str, variable.dims)), []).append(str(key))
    scalars = {key: study[key].item() for key in groups.pop((), [])}
    for index, (dims, keys) in enumerate(groups.items()):
        table = study[keys].to_dataframe(dims).reset_index()
        if index == 0:  # the main table, which also holds the scalars
            table = table.assign(**scalars)
        paths.append(directory / (f"{name}-by-{'-'.join(dims)}.csv" if index else f"{name}.csv"))
        cells = table.astype(object).where(table.notna(), None).values
        write_csv(paths[-1], list(table), cells, _get_table_kind(paths[-1]))
    return paths


def load(path: PathLike) -> xr.Dataset:
    """Read a saved study.

    Parameters
    ----------
    path : path-like
        The study's netCDF file.

    Returns
    -------
    xarray.Dataset
        The study, as it was returned when it was run.
    """
    study = storage.load(path).to_dataset()
    if "study" not in study.attrs:
        raise InputError(f"{path} is a saved fit, not a study. Open it with vharmony.load.")
    file_version = study.attrs["format_version"]
    if file_version > FORMAT_VERSION:
        raise InputError(
            f"{path} is a study in format {file_version}, which needs a newer vharmony. Upgrade it."
        )
    return study
