"""From checked draws to a fit: its tree, the checks that run only once, and the fields of its summary."""

from typing import Any

import numpy as np
import xarray as xr

from vharmony.inference.checks import CheckedDraws
from vharmony.inference.job import Job
from vharmony.inference.modes.coverage import check_coverage
from vharmony.inference.stein import find_stein_doubts
from vharmony.inference.trees import build_tree
from vharmony.models.base import BaseModel

SCORED_DRAW_COUNT = 40
"""The number of draws at which a likelihood that is not compiled is evaluated."""


def assemble_fit(job: Job, draws: CheckedDraws, is_trusted: bool) -> tuple[xr.DataTree, dict[str, Any]]:
    """Return the tree, and the summary's fields that depend on the draws.

    Unless `is_trusted`, the draws are checked against the model's gradient too.
    """
    model, theta, diagnostics = job.model, draws.theta, draws.diagnostics
    tree = draws.tree
    if isinstance(model, BaseModel):
        tree = build_tree(model, draws.posterior, draws.stats, tree)
    assert tree is not None
    if "sample_stats" not in tree:
        tree["sample_stats"] = xr.Dataset()
    doubts = list(draws.doubts)
    mode_summaries: tuple = ()
    log_likelihood = None
    if job.has_target:
        sample = theta[:, :: max(1, theta.shape[1] // 100), : job.target.size].reshape(-1, job.target.size)
        log_likelihood = float(job.target.log_likelihood(sample).mean())
        mode_summaries, coverage_doubts = check_coverage(
            job.modes, sample, None if doubts else log_likelihood
        )
        doubts += coverage_doubts
        if model.is_user_defined and not job.target.matches_model(
            sample[:: len(sample) // SCORED_DRAW_COUNT + 1]
        ):
            doubts.append(
                "At these draws the compiled likelihood is not the model's. Set its `kernel` to None."
            )
    elif "log_likelihood" in draws.stats:
        log_likelihood = float(draws.stats["log_likelihood"].mean())
    elif isinstance(model, BaseModel):
        sample_draws = model.iter_draws(draws.tree or draws.posterior, SCORED_DRAW_COUNT)
        log_likelihood = float(np.mean([model.log_likelihood(draw) for draw in sample_draws]))
    if draws.exact and not is_trusted and not doubts and getattr(model, "is_continuous", False):
        doubts += find_stein_doubts(model, draws.posterior, job.target if job.has_target else None)

    is_point_estimate = theta.shape[:2] == (1, 1) and draws.pareto_k is None
    converged = not doubts if doubts or draws.exact or is_point_estimate else None
    return tree, {
        "chains": theta.shape[0],
        "draws": theta.shape[1],
        "converged": converged,
        "doubts": tuple(doubts),
        "max_rhat": diagnostics and diagnostics.max_rhat,
        "min_ess": diagnostics and diagnostics.min_ess_bulk,
        "min_ess_tail": diagnostics and diagnostics.min_ess_tail,
        "pareto_k": draws.pareto_k,
        "log_likelihood": log_likelihood,
        "modes": draws.chain_groups,
        "peaks": mode_summaries,
        "variables": draws.monitored,
    }
