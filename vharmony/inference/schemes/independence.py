"""Metropolis-Hastings with proposals that are independent of the current point.

Its chains agree with each other even where the proposal misses part of the posterior. R-hat cannot detect
that, so the tail of the importance weights is checked.
"""

import math
from dataclasses import replace

import numpy as np

from vharmony.inference.driver import Trace, Window
from vharmony.inference.job import Draws, Job
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.inference.kernels.metropolis import run_independence
from vharmony.inference.modes.proposal import Proposal, compute_effective_weights
from vharmony.inference.schemes.walkers import ProposalKernel, WalkerBlock, count_walkers

PILOT_DRAWS_PER_AXIS = 60
MAX_PILOT_SIZE = 4000
MAX_REFIT_COUNT = 4
SUFFICIENT_EFFICIENCY = 0.6
"""Above this, the sampling noise of a refit would only lower the efficiency."""
MIN_NU, MAX_NU = 4.0, 14.0
"""Within these bounds, the fitted t has as many degrees of freedom as there are words for each axis."""
MAX_JUMP_COUNT = 20


class IndependenceKernel(ProposalKernel):
    """Constructing it fits the proposal to pilot draws, and stops early below `min_efficiency`."""

    name = "independence"

    def __init__(self, job: Job, min_efficiency: float = 0.0) -> None:
        super().__init__(job)
        target = job.target
        proposal = Proposal.from_modes(job.modes)
        nu = float(np.clip(target.trie.leaf_count.sum() / max(target.dimension, 1), MIN_NU, MAX_NU))
        if len(proposal.labellings) == 1:  # the states are distinct, so the tails are short
            nu = MAX_NU
            proposal = replace(proposal, nu=nu)
        pilot_size = min(PILOT_DRAWS_PER_AXIS * (target.dimension + 5), MAX_PILOT_SIZE)
        pilot = proposal.draw_sample(job.rng, pilot_size // 4)  # Laplace's approximation often suffices
        if compute_effective_weights(pilot.log_weights).mean() < SUFFICIENT_EFFICIENCY:
            pilot = proposal.draw_sample(job.rng, pilot_size)
        weights = compute_effective_weights(pilot.log_weights)
        for _ in range(MAX_REFIT_COUNT):
            previous_efficiency = weights.mean()
            if not min_efficiency / 100 < previous_efficiency < SUFFICIENT_EFFICIENCY:
                break
            proposal = replace(proposal.fit_sample(pilot, weights), nu=nu)
            pilot = proposal.draw_sample(job.rng, pilot_size)
            weights = compute_effective_weights(pilot.log_weights)
            if weights.mean() < max(min_efficiency, 1.1 * previous_efficiency):
                break
        self.proposal = proposal
        self.pilot = pilot
        self.pilot_weights = weights
        self.efficiency = weights.mean()
        """The importance weights' effective sample size for each proposal."""
        self.jump_count = min(math.ceil(2 / max(self.efficiency, 0.01)), MAX_JUMP_COUNT)

    def init(self) -> list[WalkerBlock]:
        """Resample the pilot draws by weight, which nearly gives posterior draws: there is no warm-up."""
        job = self.job
        walker_count = count_walkers(job.chains)
        if not self.efficiency:
            return self.build_blocks(job.modes.draw_dispersed(job.rng, walker_count))
        x = job.rng.choice(self.pilot.x, walker_count, p=self.pilot_weights / self.pilot_weights.sum())
        return self.build_blocks(self.proposal.transform.to_theta(x))

    def step(self, state: WalkerBlock, step_count: int, window: Window) -> tuple[WalkerBlock, Trace]:
        acceptance_rates = np.empty((step_count, LANE_COUNT))
        log_weights = np.empty((step_count, self.jump_count, LANE_COUNT))
        theta, _ = self.run_compiled(run_independence, state, step_count, acceptance_rates, log_weights)
        trace = {
            "theta": theta,
            "acceptance_rate": acceptance_rates.T,
            "log_weights": log_weights.transpose(2, 0, 1),
        }
        return state._replace(theta=theta[:, -1]), trace

    def estimate_cost(self, state: WalkerBlock) -> float:
        return self.jump_count * self.jump_cost

    def to_draws(self, trace: Trace) -> Draws:
        return replace(
            super().to_draws(trace), log_weights=np.append(self.pilot.log_weights, trace["log_weights"])
        )
