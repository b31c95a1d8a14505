"""A user's sampler as a scheme."""

from collections.abc import Callable
from typing import Any

import numpy as np
import xarray as xr

from vharmony.errors import InputError
from vharmony.inference.job import Draws, Job
from vharmony.inference.labels.dimensions import canonicalise_dims, get_posterior
from vharmony.models.base import BaseModel

type CustomScheme = Callable[[Any, int, int, int], xr.DataTree | Draws]


def get_scheme_name(scheme: CustomScheme) -> str:
    """Return the name of a function, or of a callable object's class."""
    return getattr(scheme, "__name__", type(scheme).__name__)


def run_custom_scheme(scheme: CustomScheme, job: Job, seed: int, options: dict[str, Any]) -> Draws:
    """Call `scheme`, and validate the trace that it returns."""
    model = job.model
    scheme_name = get_scheme_name(scheme)
    tree = scheme(model, job.chains, job.draws, seed, **options)
    if isinstance(tree, Draws):  # from an internal scheme that is not in the table
        return tree
    names = list(model.dims) if isinstance(model, BaseModel) else [rv.name for rv in model.free_RVs]
    for name in names:
        if name not in get_posterior(tree):
            raise InputError(
                f"{scheme_name} must return the variables {', '.join(names)}. It omitted {name}."
            )
    if not tree["posterior"][names[0]].size:
        raise InputError(f"{scheme_name} returned no draws.")
    is_exact = bool(tree.attrs.get("exact", True))
    if isinstance(model, BaseModel):
        tree = _validate_trace(canonicalise_dims(tree, dims=model.dims), model, scheme_name)
    return Draws(tree, exact=is_exact, scheme=scheme_name, monitored=names)


def _validate_trace(tree: xr.DataTree, model: BaseModel, scheme_name: str) -> xr.DataTree:
    """Check the shapes and the probability vectors, and return `tree` with the model's order of vowels."""
    posterior = tree["posterior"].to_dataset()
    for name, prior in model.variables.items():
        values = posterior[name].values
        if values.shape[2:] != prior.shape:
            shape = ", ".join(map(str, ("chain", "draw", *prior.shape)))
            raise InputError(f"{scheme_name} must return {name} of shape ({shape}).")
        if prior.distribution == "Dirichlet" and not (
            values.min() >= 0 and np.allclose(values.sum(-1), 1, rtol=1e-4)
        ):
            raise InputError(f"{scheme_name} returned probabilities that are negative or do not sum to 1.")
    for dim in model.coords.keys() & {"vowel", "next_vowel"} & set(posterior.dims):
        if set(posterior[dim].values) == set(model.coords[dim]):
            posterior = posterior.sel({dim: model.coords[dim]})
    tree["posterior"] = posterior
    return tree
