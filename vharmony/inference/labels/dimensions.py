"""Reading a DataTree from any sampler, whatever names it gives the variables' dimensions."""

from collections.abc import Hashable, Mapping

import xarray as xr

from vharmony.errors import InputError
from vharmony.inference.trees import SAMPLE_DIMS, find_latent_dims

type Dims = Mapping[str, tuple[str, ...]]


def get_posterior(tree: xr.DataTree) -> xr.Dataset:
    """Return the group `posterior`, or raise InputError."""
    if not isinstance(tree, xr.DataTree) or "posterior" not in tree:
        raise InputError("Expected an xarray.DataTree with a posterior group, such as arviz.from_dict makes.")
    return tree["posterior"].dataset


def strip_prefix(name: Hashable) -> str:
    """Return `name` without the prefixes that PyMC adds for enclosing models."""
    return str(name).rpartition("::")[2]


def find_state_variables(posterior: xr.Dataset, prefix: str = "") -> Dims:
    """Return the variables under `prefix` that distinguish the states, with their canonical dimensions."""
    variables = {
        strip_prefix(name): tuple(strip_prefix(dim) for dim in array.dims if dim not in SAMPLE_DIMS)
        for name, array in posterior.data_vars.items()
        if name == prefix + strip_prefix(name)
    }
    return find_latent_dims(posterior, prefix) or {
        name: dims for name, dims in variables.items() if "state" in dims
    }


def map_canonical_dims(posterior: xr.Dataset, variables: Dims, prefix: str = "") -> dict[Hashable, str]:
    """Return the canonical name of each dimension of `variables`. Unknown names are matched by position."""
    canonical: dict[Hashable, str] = {}
    for name, dims in variables.items():
        actual, expected = posterior[prefix + name].dims, SAMPLE_DIMS + dims
        if not len(actual) == len(set(actual)) == len(expected):
            raise InputError(f"The posterior's {name} must have the dimensions ({', '.join(expected)}).")
        matched = {dim: canonical.get(dim, str(dim)) for dim in actual if canonical.get(dim, dim) in expected}
        unmatched = (dim for dim in expected if dim not in matched.values())
        canonical |= {dim: matched.get(dim) or next(unmatched) for dim in actual}
    return canonical


def canonicalise_dims(tree: xr.DataTree, prefix: str = "", dims: Dims | None = None) -> xr.DataTree:
    """Return the variables under `prefix`, without it, and with canonical dimension names and order."""
    dims = dims or find_state_variables(get_posterior(tree), prefix)
    canonical = map_canonical_dims(get_posterior(tree), dims, prefix)

    def rename_key(key: Hashable) -> Hashable:
        return canonical.get(key) or (strip_prefix(key) if prefix else key)

    def rename_arrays(arrays: Mapping[Hashable, xr.DataArray]) -> dict[Hashable, xr.Variable]:
        return {
            rename_key(key): xr.Variable(list(map(rename_key, array.dims)), array.data, array.attrs)
            for key, array in arrays.items()
        }

    def rename_group(group: xr.Dataset) -> xr.Dataset:
        group = group[[key for key in group.data_vars if not prefix or key == f"{prefix}{rename_key(key)}"]]
        return xr.Dataset(rename_arrays(group.data_vars), rename_arrays(group.coords), group.attrs)

    try:
        tree = tree.map_over_datasets(rename_group)
    except ValueError as error:
        raise InputError(f"The posterior's variables have inconsistent dimensions: {error}") from None
    for name in dims:
        tree["posterior"][name] = tree["posterior"].dataset[name].transpose(*SAMPLE_DIMS, *dims[name])
    return tree
