"""The long run against which schemes are compared. It starts from the prior, and uses no search for modes.

A reference that shared the schemes' search would miss the same modes as they do, and hide their error.
"""

import math
from functools import partial
from typing import Any, NamedTuple

import numpy as np
import xarray as xr
from numpy.random import Generator

from vharmony.inference.checks import CheckedDraws
from vharmony.inference.driver import Kernel, Run, Trace, Window
from vharmony.inference.fitting import fit
from vharmony.inference.job import Draws, Job, Progress
from vharmony.inference.kernels.filtering import Workspace, allocate_workspace
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.inference.kernels.tempering import build_ladder, sweep_ladder
from vharmony.inference.schemes import TRIE_KERNELS
from vharmony.inference.summary import summarise
from vharmony.inference.target import find_kernel_name
from vharmony.models.tiers import Floats

CHAIN_COUNT = 4
PILOT_BLOCK_COUNT = 6
PILOT_SWEEP_COUNT = 5
MAX_RUNG_RATIO = 3.0
MIN_RUN_SECONDS = 2.0
"""On a small corpus each draw takes several sweeps, until the run is this much work."""
MAX_SWEEP_COUNT = 20
BUDGET_SECONDS = 60.0
TARGET_ESS = 1200
"""An unconverged run is extended only if, at its current rate, the budget suffices for this ESS."""


class LadderBlock(NamedTuple):
    """A ladder of replicas in each lane."""

    replicas: Floats  # [lane, rung, entry]
    priors: Floats  # [rung, entry]
    sweep_count: int
    work: Workspace
    rng: Generator


class PriorGibbsKernel(Kernel[LadderBlock]):
    """Gibbs sampling, with a ladder of priors up to the flat one if the model's prior is sparse.

    The first window runs many pilot walkers under the top prior. Those far below the best are dropped.
    """

    name = "Gibbs sampling from the prior"
    windows = Window(40), Window(200)

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        self.priors = build_ladder(job.target.prior, np.maximum(job.target.prior, 1), MAX_RUNG_RATIO)

    def init(self) -> list[LadderBlock]:
        target = self.job.target
        blocks = []
        for rng in self.job.rng.spawn(PILOT_BLOCK_COUNT):
            replicas = target.normalise_rows(rng.gamma(self.priors[-1], size=(LANE_COUNT, 1, target.size)))
            work = allocate_workspace(target.trie)
            blocks.append(LadderBlock(replicas, self.priors[-1:], PILOT_SWEEP_COUNT, work, rng))
        return blocks

    def step(self, state: LadderBlock, step_count: int, window: Window) -> tuple[LadderBlock, Trace]:
        replicas, priors, sweep_count, work, rng = state
        theta = np.empty((LANE_COUNT, step_count, replicas.shape[2]))
        log_odds = np.empty((LANE_COUNT, len(priors) - 1, 2))
        for step in range(step_count):
            sweep_ladder(self.job.target.trie, work, priors, rng, sweep_count, replicas, log_odds)
            theta[:, step] = replicas[:, 0]
        return state, {"theta": theta}

    def adapt_parameters(
        self, states: list[LadderBlock], trace: Trace, window_index: int
    ) -> list[LadderBlock]:
        if window_index:
            return states
        target, theta = self.job.target, trace["theta"]
        second_half = theta[:, theta.shape[1] // 2 :]
        log_priors = np.log(second_half + 1e-300) @ (self.priors[-1] - 1)
        log_densities = np.mean(list(map(target.log_likelihood, second_half)) + log_priors, axis=1)
        retained = np.flatnonzero(log_densities >= log_densities.max() - 2 - math.sqrt(target.dimension))
        replicas = theta[np.resize(retained, LANE_COUNT), -1:].repeat(len(self.priors), axis=1)
        block = states[0]._replace(replicas=replicas, priors=self.priors, sweep_count=1)
        sweep_count = math.ceil(MIN_RUN_SECONDS * 1e9 / (self.job.draws * self.estimate_cost(block)))
        return [block._replace(sweep_count=min(sweep_count, MAX_SWEEP_COUNT))]

    def estimate_cost(self, state: LadderBlock) -> float:
        return 10 * self.job.target.cost * LANE_COUNT * len(state.priors) * state.sweep_count


def fit_reference(model: Any, draw_count: int, seed: int, progress: Progress | None) -> xr.DataTree:
    """Return about `draw_count` draws that start from the prior, or those of `auto` if only they converge."""
    fit_model = partial(fit, model, chains=CHAIN_COUNT, draws=draw_count // CHAIN_COUNT, seed=seed)
    if find_kernel_name(model) in TRIE_KERNELS:
        scheme = partial(_sample_from_prior, progress=progress)
        from_prior = fit_model(scheme, chains=LANE_COUNT, draws=draw_count // LANE_COUNT)
    elif getattr(model, "is_continuous", False):
        from_prior = fit_model("nuts", start="prior", tune=1000, target_accept=0.95, progress=progress)
    else:
        return fit_model(progress=progress)
    if summarise(from_prior).converged:
        return from_prior
    from_auto = fit_model(progress=progress)
    highest_median = np.median(from_prior["sample_stats"]["lp"], axis=1).max()
    auto_stats = from_auto["sample_stats"].dataset
    has_missed_mode = "lp" in auto_stats and highest_median > np.quantile(auto_stats["lp"], 0.99)
    return from_auto if summarise(from_auto).converged and not has_missed_mode else from_prior


def _sample_from_prior(model: Any, chains: int, draws: int, seed: int, progress: Progress | None) -> Draws:
    """Run `PriorGibbsKernel` as a custom scheme."""
    run = Run(PriorGibbsKernel(Job(model, chains, draws, np.random.default_rng(seed), progress)))

    def is_finished(checked: CheckedDraws) -> bool:
        ess = checked.diagnostics and checked.diagnostics.min_ess_bulk
        return checked.is_mixed or run.spent_seconds * TARGET_ESS / (ess or 1) > BUDGET_SECONDS

    return run.sample_within_budget(BUDGET_SECONDS, is_finished)
