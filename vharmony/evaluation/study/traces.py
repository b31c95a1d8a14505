"""The convergence diagnostics of one run as a function of its length, and their summary over many runs."""

import inspect
import math
import warnings
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from typing import Any

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats

from vharmony.errors import InputError
from vharmony.evaluation.study.design import Scheme
from vharmony.evaluation.study.scoring import compute_log_likelihoods
from vharmony.inference.diagnostics import diagnose_draws
from vharmony.inference.fitting import fit
from vharmony.inference.labels.alignment import align_chains
from vharmony.inference.labels.relabelling import METHODS, permute_tree, relabel
from vharmony.inference.layout import Layout
from vharmony.inference.schemes import list_schemes, load_scheme
from vharmony.inference.summary import summarise
from vharmony.inference.trees import get_layout
from vharmony.models.model import Model
from vharmony.models.symmetry import rank_vowels
from vharmony.models.tiers import Floats, Integers

GIBBS_SCHEMES = "collapsed-gibbs", "blocked-gibbs", "forward-backward"
"""These need no tuning, so they can start from a draw of the prior and record every sweep."""
MIN_SWEEP_COUNT = 16
BURN_IN_QUANTILE = 0.01
"""A chain's burn-in ends once its log likelihood exceeds this quantile of the posterior's."""
RELABELLED_DRAWS_PER_CHAIN = 250
"""Each chain is thinned to about this length to compare the alignment methods, two of which are slow."""
TRACE_POINT_COUNT = 40
"""The approximate number of sweeps at which a chain's log likelihood is stored, as `height`."""
TRACE_DIMS = {
    "rhat": ("sweeps",),
    "ess": ("sweeps",),
    "seconds": ("sweeps",),
    "converged": ("sweeps",),
    "switches": ("chain",),
    "aligned_rhat": ("alignment",),
}


def estimate_burn_in_threshold(model: Any, seed: int) -> float:
    """Return the BURN_IN_QUANTILE of the log likelihood, from a separate fit."""
    tree = fit(model, "hmc" if "hmc" in list_schemes(model) else "auto", draws=250, seed=seed)
    return float(np.quantile(compute_log_likelihoods(model, tree["posterior"].dataset), BURN_IN_QUANTILE))


def trace_chains(model: Any, scheme: Scheme, chains: int, sweeps: int, seed: int) -> dict[str, np.ndarray]:
    """Return the diagnostics on stopping after each of several sweep counts and discarding the first half."""
    options: dict[str, Any] = {"start": "prior", "tune": 0} if scheme in GIBBS_SCHEMES else {}
    if isinstance(scheme, str) and "budget" in inspect.signature(load_scheme(scheme, model)).parameters:
        options["budget"] = 0  # otherwise it samples until converged
    short_tree, tree = (
        fit(model, scheme, chains=chains, draws=draw_count, seed=seed, **options)
        for draw_count in (MIN_SWEEP_COUNT, sweeps)
    )
    summary = summarise(tree)
    if not summary.exact or (summary.chains, summary.draws) != (chains, sweeps):
        raise InputError(
            f"{summary.scheme} does not give {chains} Markov chains of {sweeps} draws, so it has no "
            "convergence to follow. Study its calibration instead."
        )
    is_switch = np.zeros((chains, sweeps - 1), bool)
    for orders in _get_permutations(tree).values():
        is_switch |= np.diff(orders, axis=1).any(axis=2)
    layout = get_layout(tree["posterior"].dataset, summary.variables)
    sweep_counts = _list_sweep_counts(sweeps)
    theta = layout.pack(tree["posterior"].dataset)
    checks = [
        diagnose_draws(_realign_draws(model, layout, theta[:, stop // 2 : stop])) for stop in sweep_counts
    ]
    thinned_second_half = slice(sweeps // 2, None, max(1, sweeps // 2 // RELABELLED_DRAWS_PER_CHAIN))
    durations = sorted([short_tree.attrs["seconds"], tree.attrs["seconds"]])
    return {
        "sweeps": sweep_counts,
        "rhat": np.array([check.max_rhat for check in checks], float),
        "ess": np.array([check.min_ess_bulk for check in checks], float),
        "seconds": np.interp(sweep_counts, [MIN_SWEEP_COUNT, sweeps], durations),
        "converged": np.array([not check.find_doubts() for check in checks]),
        "switches": is_switch[:, sweeps // 2 :].sum(axis=1),
        "aligned_rhat": np.array(
            list(_iterate_aligned_rhats(model, layout, tree.isel(draw=thinned_second_half)))
        ),
        "log_likelihood": compute_log_likelihoods(model, tree["posterior"].dataset).reshape(chains, sweeps),
    }


def summarise_runs(results: Sequence[Any], coords: Mapping[str, Sequence[Any]]) -> xr.Dataset:
    """Return the study's dataset. For each corpus, size and seed, `results` has a threshold and the runs."""
    thresholds = np.array([result for result in results if isinstance(result, float)])
    runs = [result for result in results if not isinstance(result, float)]
    shape = tuple(map(len, coords.values()))
    dims = tuple(coords)
    sweep_counts = runs[0]["sweeps"]

    def stack_runs(name: str) -> np.ndarray:
        """Return the runs' values of `name`, with a leading axis for each of `coords`."""
        return np.reshape([result[name] for result in runs], shape + runs[0][name].shape)

    heights = stack_runs("log_likelihood") - thresholds.reshape(*shape[:-1], 1, 1, 1)
    chain_dims = *dims, "chain"
    steps = np.unique(np.geomspace(1, sweep_counts[-1], TRACE_POINT_COUNT).round()).astype(int)
    study = xr.Dataset(
        {name: (dims + trace_dims, stack_runs(name)) for name, trace_dims in TRACE_DIMS.items()}
        | {
            "burn_in": (chain_dims, _find_first_reached(heights >= 0, np.arange(heights.shape[-1]) + 1.0)),
            "trapped": (chain_dims, np.median(heights[..., -(sweep_counts[-1] // 4) :], axis=-1) < 0),
            "height": ((*chain_dims, "step"), heights[..., steps - 1]),
        },
        {dim: list(labels) for dim, labels in coords.items()}
        | {"sweeps": sweep_counts, "step": steps, "chain": np.arange(heights.shape[-2])}
        | {"alignment": ["none", *METHODS]},
    )
    stays_converged = np.logical_and.accumulate(study["converged"].values[..., ::-1], axis=-1)[..., ::-1]
    study["sweeps_to_converge"] = dims, _find_first_reached(stays_converged, sweep_counts)
    study["seconds_to_converge"] = dims, _find_first_reached(stays_converged, study["seconds"].values)
    final = study.isel(sweeps=-1, drop=True)
    replicate_dims = "seed", "chain"
    study = study.assign(
        converged_share=final["converged"].mean("seed"),
        sweeps_needed=study["sweeps_to_converge"].median("seed"),
        seconds_needed=study["seconds_to_converge"].median("seed"),
        median_burn_in=study["burn_in"].median(replicate_dims),
        final_rhat=final["rhat"].median("seed", skipna=False),
        final_ess=final["ess"].median("seed", skipna=False),
        trapped_share=study["trapped"].mean(replicate_dims),
        switching_share=(study["switches"] > 0).mean(replicate_dims),
        median_aligned_rhat=study["aligned_rhat"].median("seed", skipna=False),
    )
    return study.transpose("corpus", "size", "scheme", "seed", ...)


def _list_sweep_counts(sweeps: int) -> np.ndarray:
    """Return sweep counts that increase by factors of √2 up to `sweeps`."""
    steps = math.floor(2 * math.log2(sweeps / MIN_SWEEP_COUNT))
    return np.round(sweeps / 2 ** (np.arange(steps, -1, -1) / 2)).astype(int)


def _find_first_reached(reached: np.ndarray, values: Floats) -> Floats:
    """Return the first of the ascending `values` at which `reached` holds on the last axis, or infinity."""
    return np.where(reached, values, np.inf).min(axis=-1)


def _realign_draws(model: Any, layout: Layout, theta: Floats) -> Floats:
    """Return `theta` aligned independently of the rest of the run. A PyMC model's draws are unchanged."""
    if not isinstance(model, Model) or layout.states == 1:
        return theta
    state_layout = Layout.from_model(model)
    return state_layout.permute_states(
        theta, align_chains(state_layout, theta, rank_vowels(model.corpus.vowels))
    )


def _iterate_aligned_rhats(model: Any, layout: Layout, aligned: xr.DataTree) -> Iterator[float]:
    """Yield the maximum R-hat of the raw draws, then after each alignment method, or NaN if inapplicable."""

    def compute_max_rhat(tree: xr.DataTree) -> float:
        """Return the largest R-hat in `tree`, ignoring NaN."""
        with np.errstate(all="ignore"):  # a constant entry divides by zero
            rhats = array_stats.rhat(layout.pack(tree["posterior"].dataset), chain_axis=0, draw_axis=1)
        return float(np.fmax.reduce(rhats))

    raw = aligned
    for prefix, orders in _get_permutations(aligned).items():
        raw = permute_tree(raw, orders.argsort(axis=-1), prefix)
    yield compute_max_rhat(raw)
    vharmony_model = model if isinstance(model, Model) else None
    is_exchangeable = raw is not aligned and (
        vharmony_model is None or len(set(vharmony_model.state_kinds)) < len(vharmony_model.state_kinds)
    )
    for method in METHODS:
        rhat = np.nan
        with suppress(InputError), warnings.catch_warnings(action="ignore", category=UserWarning):
            if is_exchangeable:  # `fit` has applied the pivot method
                rhat = compute_max_rhat(
                    aligned if method == "pivot" else relabel(raw, method, model=vharmony_model)
                )
        yield rhat


def _get_permutations(tree: xr.DataTree) -> dict[str, Integers]:
    """Return the permutations [chain, draw, state] by prefix, since a PyMC model may embed several models."""
    return {
        str(name).removesuffix("permutation"): array.values
        for name, array in tree["sample_stats"].data_vars.items()
        if str(name).endswith("permutation")
    }
