"""Saving a fit as netCDF, and loading it."""

import json
from itertools import combinations
from pathlib import Path

import xarray as xr

from vharmony.errors import InputError
from vharmony.files import PathLike, replace_atomically
from vharmony.inference.trees import add_value_labels

FORMAT_VERSION = 1
UNLABELLED_VALUES_PATH = Path(__file__).with_name("unlabelled_harmony_values.json")
"""What the indices mean in a harmony fit that was saved without labels. This file must never change."""


def save(tree: xr.DataTree, path: PathLike) -> None:
    """Write a fit, or any other trace, as netCDF.

    Parameters
    ----------
    tree : xarray.DataTree
        The fit.
    path : str or os.PathLike
        The output file. An existing file is replaced atomically.
    """
    if not isinstance(tree, xr.DataTree):
        raise InputError(f"save takes an xarray.DataTree and then a path, not {type(tree).__name__}.")
    tree = tree.copy()
    tree.attrs = {"format_version": FORMAT_VERSION} | tree.attrs
    content = tree.to_netcdf(engine="h5netcdf")  # in memory: HDF5 does not fail cleanly on a full disk
    with replace_atomically(path) as temporary_path:
        temporary_path.write_bytes(content)


def load(path: PathLike) -> xr.DataTree:
    """Read a saved fit into memory, and close the file.

    Parameters
    ----------
    path : str or os.PathLike
        A file that `save` wrote, in this release or an earlier one.

    Returns
    -------
    xarray.DataTree
    """
    if not Path(path).is_file():
        raise InputError(f"There is no file {path}.")
    try:
        tree = xr.load_datatree(path, engine="h5netcdf")
    except (OSError, ValueError) as error:
        raise InputError(f"{path} cannot be read as a netCDF file: {error}") from None
    version = tree.attrs.get("format_version")
    if version is None:
        raise InputError(f"{path} is not a fit saved by vharmony. Open it with arviz.from_netcdf.")
    if version > FORMAT_VERSION:
        raise InputError(f"{path} has format version {version}, which needs a newer vharmony. Upgrade it.")
    if "posterior" in tree and "summary" in tree.attrs:
        _migrate_value_labels(tree)
    return tree


def _migrate_value_labels(tree: xr.DataTree) -> None:
    """Label the categorical variables of a harmony fit that was saved with indices only."""
    record = json.loads(tree.attrs.get("model", "{}"))
    if record.get("name") != "harmony" or not record["built_in"]:
        return
    features = tree["posterior"].dataset["feature"].values.tolist()
    system_counts = range(4) if record["options"].get("classes") is None else [1]
    subsets = [subset for count in system_counts for subset in combinations(features, count)]
    labels = json.loads(UNLABELLED_VALUES_PATH.read_text("utf-8"))
    labels["combination"] = [" ".join(sorted(subset)) or "none" for subset in subsets]
    add_value_labels(tree, {name: labels[name] for name in labels if name in tree["posterior"]})
