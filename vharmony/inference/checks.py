"""The checks that every scheme's draws go through, after alignment and with the derived quantities."""

import time
from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from vharmony.inference.diagnostics import (
    MAX_PARETO_K,
    Diagnostics,
    diagnose_draws,
    estimate_pareto_k,
    find_event_doubts,
    find_log_density_doubts,
    find_sampler_doubts,
)
from vharmony.inference.job import Draws, Job
from vharmony.inference.labels.alignment import align_chains
from vharmony.inference.labels.chain_groups import ChainGroup, describe_groups, group_chains
from vharmony.inference.labels.relabelling import align_tree
from vharmony.models.base import Arrays, BaseModel
from vharmony.models.symmetry import rank_vowels
from vharmony.models.tiers import Floats


@dataclass(frozen=True, eq=False, kw_only=True)
class CheckedDraws(Draws):
    """Aligned draws. `doubts` includes those of `check_draws`, and `monitored` the derived quantities."""

    posterior: Arrays
    tree: xr.DataTree | None
    """The aligned trace, if the scheme returned one."""
    theta: Floats
    """[chain, draw, entry]: the monitored quantities."""
    diagnostics: Diagnostics | None
    pareto_k: float | None
    chain_groups: tuple[ChainGroup, ...]
    is_mixed: bool
    """Whether no check failed that more draws could pass."""

    @property
    def is_acceptable(self) -> bool:
        """Whether no check failed, except that a single chain has no R-hat."""
        return len(self.doubts) <= (len(self.theta) == 1)


def check_draws(job: Job, draws: Draws) -> CheckedDraws:
    """Align `draws`, add the model's derived quantities, and run the convergence checks, if not yet done."""
    if isinstance(draws, CheckedDraws):
        return draws
    start_time = time.perf_counter()
    model = job.model
    posterior, stats, tree = _align_draws(job, draws)
    monitored = list(getattr(model, "dims", posterior) if draws.monitored is None else draws.monitored)
    if isinstance(model, BaseModel):
        monitored += _add_derived(model, posterior, tree)
    theta = _concatenate_entries(posterior, monitored)
    if job.has_target and "lp" not in stats:
        points = theta[..., : job.target.size].reshape(-1, job.target.size)  # without derived quantities
        stats["lp"] = job.target.log_density(points).reshape(theta.shape[:2])
    chain_groups = group_chains(theta, stats["lp"].mean(axis=1) if "lp" in stats else None)

    doubts = list(draws.doubts)
    pareto_k = None if draws.log_weights is None else estimate_pareto_k(draws.log_weights)
    if pareto_k and pareto_k > MAX_PARETO_K:
        doubts.append(
            f"The approximation misses part of the posterior: Pareto k is {pareto_k:.2f}, above "
            f"{MAX_PARETO_K}."
        )
    if not np.isfinite(theta).all():
        doubts.append("Some draws are not finite.")
    diagnostics = diagnose_draws(theta) if draws.exact else None
    mixing_doubts = []
    is_constant = job.has_target and not job.target.dimension
    if diagnostics and not is_constant:
        mixing_doubts = diagnostics.find_doubts(draws.limits)
        if events := getattr(model, "monitored_events", ()):
            mixing_doubts += find_event_doubts(_concatenate_entries(posterior, events), draws.limits)
        mixing_doubts = mixing_doubts or find_log_density_doubts(stats, draws.limits)
        doubts += mixing_doubts + find_sampler_doubts(stats)
        if len(chain_groups) > 1 and theta.shape[1] > 1:
            doubts.append(describe_groups(chain_groups))
    job.check_seconds += time.perf_counter() - start_time
    updates: dict[str, Any] = {
        "posterior": posterior,
        "stats": stats,
        "doubts": tuple(doubts),
        "monitored": tuple(monitored),
    }
    return CheckedDraws(
        **vars(draws) | updates,
        tree=tree,
        theta=theta,
        diagnostics=diagnostics,
        pareto_k=pareto_k,
        chain_groups=chain_groups,
        is_mixed=len(mixing_doubts) <= (len(theta) == 1),
    )


def _align_draws(job: Job, draws: Draws) -> tuple[Arrays, Arrays, xr.DataTree | None]:
    """Return the aligned posterior and statistics as arrays, and the aligned trace if there is one."""
    if isinstance(draws.posterior, xr.DataTree):
        tree = align_tree(draws.posterior, job.model)
        return _get_arrays(tree, "posterior"), _get_arrays(tree, "sample_stats"), tree
    stats = dict(draws.stats)
    if not isinstance(draws.posterior, np.ndarray):
        return dict(draws.posterior), stats, None
    theta = draws.posterior
    if "state" in job.model.coords:
        stats["permutation"] = align_chains(job.layout, theta, rank_vowels(job.model.corpus.vowels))
        theta = job.layout.permute_states(theta, stats["permutation"])
    return job.layout.unpack(theta), stats, None


def _add_derived(model: BaseModel, posterior: Arrays, tree: xr.DataTree | None) -> list[str]:
    """Add the derived quantities to `posterior`, and return the names of those that are monitored.

    A kernel may have computed them already. Those in a `tree` are not trusted.
    """
    if model.derived_dims and (tree or posterior.keys().isdisjoint(model.derived_dims)):
        sample_shape = posterior[next(iter(model.dims))].shape[:2]
        for name, values in model.compute_derived(model.stack_draws(tree or posterior)).items():
            posterior[name] = values.reshape(sample_shape + values.shape[1:])
    monitored = model.select_monitored(posterior)
    posterior |= monitored
    return list(monitored)


def _get_arrays(tree: xr.DataTree, group: str) -> dict[Any, np.ndarray]:
    """Return the data variables of one `group` of `tree`, which may be absent."""
    variables = tree[group].dataset.data_vars if group in tree else {}
    return {name: array.values for name, array in variables.items()}


def _concatenate_entries(posterior: Arrays, names: Any) -> Floats:
    """Return [chain, draw, entry]: the flattened variables `names`."""
    arrays = [posterior[name].reshape(*posterior[name].shape[:2], -1) for name in names]
    return np.concatenate(arrays, axis=2, dtype=float)
