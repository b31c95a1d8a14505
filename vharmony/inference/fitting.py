"""`fit`: run a scheme, align its draws, check them, and return them as a DataTree."""

import inspect
import json
import sys
import time
from collections.abc import Callable
from importlib import import_module
from math import prod
from numbers import Integral, Real
from typing import TYPE_CHECKING, Any

import numpy as np
import xarray as xr
from numba.core.event import install_timer

from vharmony.errors import InputError
from vharmony.inference.assembly import assemble_fit
from vharmony.inference.checks import check_draws
from vharmony.inference.job import Draws, Job, Progress
from vharmony.inference.kernels.compiled import limit_blas_threads
from vharmony.inference.schemes import load_scheme
from vharmony.inference.schemes.custom import CustomScheme, run_custom_scheme
from vharmony.inference.storage import FORMAT_VERSION
from vharmony.inference.summary import Summary
from vharmony.inference.trees import describe_model
from vharmony.models.base import BaseModel
from vharmony.text import sanitise_text

if TYPE_CHECKING:
    import pymc as pm

MAX_VALUE_COUNT = 200_000_000
"""Chains × draws × parameters: 1.6 GB for each copy of the draws."""
INTEGER_MINIMUMS = {"chains": 1, "draws": 1, "seed": 0, "tune": 0, "iterations": 1, "restarts": 1}


def fit(
    model: "BaseModel | pm.Model",
    scheme: str | CustomScheme = "auto",
    *,
    chains: int = 4,
    draws: int = 1000,
    seed: int = 0,
    progress: Progress | None = None,
    **options: Any,
) -> xr.DataTree:
    """Sample or approximate a model's posterior, align its states, and check the result.

    Parameters
    ----------
    model : Model or pymc.Model
        The model, with its data.
    scheme : str or callable
        The name of a built-in scheme, or a function `(model, chains, draws, seed) -> DataTree`. A function
        counts as exact unless its tree has `attrs["exact"] = 0`.
    chains : int
        The number of chains.
    draws : int
        The number of draws in each chain. `auto` may return more, and `em` returns one.
    seed : int
        The seed of the random number generator.
    progress : callable, optional
        Called with the completed and the total number of steps.
    **options
        The scheme's options, such as `budget` or `tune`.

    Returns
    -------
    xarray.DataTree
        The groups `posterior`, `sample_stats`, `observed_data` and `constant_data`. `summarise` tells
        whether it has converged.
    """
    check_request(model, {"chains": chains, "draws": draws, "seed": seed, **options})
    if not callable(scheme):
        run_scheme = load_scheme(scheme, model)
        _check_options(scheme, run_scheme, options)
    import_module("arviz_stats.base")  # before the timer starts
    job = Job(model, chains, draws, np.random.default_rng(seed), progress)
    numba_seconds: list[float] = []
    start_time = time.perf_counter()
    with install_timer("numba:compiler_lock", numba_seconds.append):
        if callable(scheme):
            result = run_custom_scheme(scheme, job, seed, options)
        else:
            with limit_blas_threads():
                result = run_scheme(job, **options)
    overhead_seconds = sum(numba_seconds) + job.compile_seconds + job.check_seconds
    sampling_seconds = time.perf_counter() - start_time - overhead_seconds
    is_trusted = not (callable(scheme) and isinstance(result.posterior, xr.DataTree))
    with install_timer("numba:compiler_lock", numba_seconds.append), limit_blas_threads():
        tree, summary_fields = assemble_fit(job, check_draws(job, result), is_trusted)
    compile_seconds = sum(numba_seconds) + job.compile_seconds
    summary = Summary(
        **summary_fields,
        model=model.name or "PyMC model",
        states=model.states if isinstance(model, BaseModel) else None,
        scheme=result.scheme or str(scheme),
        exact=result.exact,
        seed=int(seed),
        seconds=time.perf_counter() - start_time - compile_seconds,
        compile_seconds=compile_seconds,
        posterior=tree["posterior"].dataset,
    )
    tree.attrs = {
        "format_version": FORMAT_VERSION,
        "model": describe_model(model),
        "scheme": summary.scheme,
        "seconds": summary.seconds,
        "sampling_seconds": sampling_seconds,
        "exact": int(summary.exact),  # netCDF has no booleans
        "seed": summary.seed,
        "options": json.dumps(sanitise_text(options), default=repr),
        "summary": json.dumps(summary.to_record(), ensure_ascii=False),
    }
    return tree


def check_request(model: Any, request: dict[str, Any]) -> None:
    """Raise InputError unless `model` can be fitted with the arguments in `request`."""
    if isinstance(model, BaseModel):
        parameter_count = sum(map(prod, model.shapes.values()))
        if model.is_user_defined:
            shape = np.shape(model.log_probabilities(model.draw_prior()))
            if shape != model.observation_counts.shape:
                raise InputError(
                    f"The likelihood of {model.name} must give one value for each tier, not shape {shape}."
                )
    elif "pymc" in sys.modules and isinstance(model, sys.modules["pymc"].Model):
        parameter_count = len(model.free_RVs)  # their shapes are unknown until a graph is compiled
    else:
        raise InputError(
            f"fit takes a model, such as vharmony.Mixture(corpus) or PyMC's, not {type(model).__name__}."
        )
    if not parameter_count:
        raise InputError("The model has no free variable, so there is nothing to fit.")
    for name, minimum in INTEGER_MINIMUMS.items():
        value = request.get(name, minimum)
        if not isinstance(value, Integral) or not minimum <= int(value) < 2**63:
            raise InputError(f"{name} must be an integer from {minimum} to 2^63 - 1, not {value!r}.")
    budget = request.get("budget", 0)
    if not isinstance(budget, Real) or not float(budget) >= 0:
        raise InputError(f"budget must be a non-negative number of seconds, not {budget!r}.")
    point_count = request["chains"] * (request["draws"] + request.get("tune", 0)) + request.get("restarts", 0)
    if point_count * parameter_count > MAX_VALUE_COUNT:
        raise InputError(
            f"The fit would hold {point_count * parameter_count:,} values, and the limit is "
            f"{MAX_VALUE_COUNT:,}. Reduce `draws`, `tune` or `restarts`."
        )


def _check_options(scheme: str, run_scheme: Callable[..., Draws], options: dict[str, Any]) -> None:
    """Raise InputError if one of `options` is not a parameter of `run_scheme`."""
    parameters = list(inspect.signature(run_scheme).parameters)[1:]
    for name in options.keys() - parameters:
        raise InputError(
            f"The scheme {scheme} has no option {name!r}. Its options: {', '.join(parameters) or 'none'}."
        )
