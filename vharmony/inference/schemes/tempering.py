"""Sampling under a sparse prior, with a ladder of priors (see `kernels.tempering`)."""

import math
from typing import NamedTuple

import numpy as np

from vharmony.inference.driver import SAMPLING, Kernel, Run, Trace, Window
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.inference.kernels.metropolis import ProposalArrays
from vharmony.inference.kernels.tempering import build_ladder, jump_counts, sweep_ladder
from vharmony.inference.modes.proposal import Proposal
from vharmony.inference.schemes.walkers import ProposalKernel, WalkerBlock, assign_modes
from vharmony.models.tiers import Floats

MAX_RUNG_RATIO = 3.2
MIN_SWEEP_COST = 2.5e5
"""On a small corpus a draw takes several sweeps, up to this many nanoseconds, to amortise the calls."""
MAX_SWEEP_COUNT = 8


class LadderBlock(NamedTuple):
    """A ladder of replicas in each lane."""

    replicas: Floats  # [lane, rung, entry]
    top: WalkerBlock
    jump_proposal: ProposalArrays


class TemperingKernel(Kernel[LadderBlock]):
    """Gibbs sweeps update every rung. `top_kernel`, which moves between modes, also updates the top one."""

    name = "tempering"
    windows = (Window(50),)

    def __init__(self, top_kernel: ProposalKernel) -> None:
        super().__init__(top_kernel.job)
        self.top_kernel = top_kernel
        self.top_blocks = Run(top_kernel).states
        self.proposal = top_kernel.proposal
        self.jump_proposal = Proposal.from_modes(self.job.modes)
        self.priors = build_ladder(self.job.target.prior, self.proposal.transform.prior, MAX_RUNG_RATIO)
        walker_cost = (len(self.priors) + 2) * 10 * self.job.target.cost + self.jump_proposal.cost / 4
        self.sweep_cost = LANE_COUNT * walker_cost
        self.sweep_count = min(math.ceil(MIN_SWEEP_COST / self.sweep_cost), MAX_SWEEP_COUNT)

    def init(self) -> list[LadderBlock]:
        modes = self.job.modes.theta
        starts = modes[assign_modes(len(modes), self.job.chains).reshape(-1, LANE_COUNT, 1)]
        return [
            LadderBlock(theta.repeat(len(self.priors), axis=1), top, self.jump_proposal.allocate_arrays())
            for theta, top in zip(starts, self.top_blocks, strict=True)
        ]

    def step(self, state: LadderBlock, step_count: int, window: Window) -> tuple[LadderBlock, Trace]:
        """Also record `top_theta` and the `log_odds` between rungs, which `marginal_likelihood` reads."""
        replicas, top, jump_proposal = state
        theta, top_theta = np.empty((2, LANE_COUNT, step_count, replicas.shape[2]))
        log_odds = np.empty((step_count, LANE_COUNT, len(self.priors) - 1, 2))
        trie, work = top.density.trie, top.density.work
        for step in range(step_count):
            top, _ = self.top_kernel.step(top._replace(theta=replicas[:, -1]), 1, SAMPLING)
            replicas[:, -1] = top.theta
            jump_counts(top.density, jump_proposal, self.priors[0], top.rng, self.sweep_count, replicas)
            sweep_ladder(trie, work, self.priors, top.rng, self.sweep_count, replicas, log_odds[step])
            theta[:, step] = replicas[:, 0]
            top_theta[:, step] = replicas[:, -1]
        log_odds = log_odds.swapaxes(0, 1)
        swap_rates = np.exp(np.minimum(log_odds[..., 1] - log_odds[..., 0], 0))
        rates = swap_rates.mean(axis=-1) if swap_rates.size else np.ones((LANE_COUNT, step_count))
        return state, {"theta": theta, "top_theta": top_theta, "log_odds": log_odds, "acceptance_rate": rates}

    def estimate_cost(self, state: LadderBlock) -> float:
        return self.sweep_count * self.sweep_cost + self.top_kernel.estimate_cost(state.top) + 5e4
