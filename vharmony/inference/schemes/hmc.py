"""Hamiltonian Monte Carlo with a metric for each mode, and jumps between them (see `kernels.multimodal`)."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from vharmony.inference.driver import Trace, Window
from vharmony.inference.job import Job
from vharmony.inference.kernels.hamiltonian import STATS, HMCParameters, unpack_stats
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.inference.kernels.multimodal import run_multimodal_hmc
from vharmony.inference.modes.proposal import Proposal
from vharmony.inference.schemes.walkers import ProposalKernel, WalkerBlock, assign_modes

TRAJECTORY_LENGTHS = 2.7, 1.2
"""At step sizes 0 and 1. A standard normal allows large steps, and a length of π/2 gives an independent
point. A funnel needs small steps, and longer trajectories."""
MAX_STEP_COUNT = 100
JUMP_COUNT = 8
"""Independence proposals for each draw, where the proposal has several components."""

SHORT_WARMUP = [Window(step_count, target_accept=0.87) for step_count in (15, 25, 50, 25)]
LONG_WARMUPS = [
    [Window(step_count, target_accept) for step_count in (20, 40, 80, 250, 125)]
    for target_accept in (0.95, 0.985, 0.995)
]
"""For overlapping states, whose posterior is a funnel: wide where one state is almost empty."""


class HMCKernel(ProposalKernel):
    """Until the last of `windows`, each mode has separate walkers that fit its metric, and none jumps."""

    name = "hmc"

    def __init__(self, job: Job, windows: Sequence[Window] = SHORT_WARMUP) -> None:
        super().__init__(job)
        self.windows = windows
        self.jump_count = 0

    def init(self) -> list[WalkerBlock]:
        proposal = Proposal.from_modes(self.job.modes)
        mode_count = len(proposal.components)
        self.proposal = replace(proposal, weights=np.full(mode_count, 1 / mode_count))
        dimension = self.job.target.dimension
        z = self.job.rng.uniform(-0.5, 0.5, (2 * LANE_COUNT if mode_count == 1 else LANE_COUNT, dimension))
        theta = proposal.transform.to_theta(np.vstack([gaussian.to_x(z) for gaussian in proposal.components]))
        return self.build_blocks(theta, _build_parameters(0.5 * max(dimension, 1) ** -0.25))

    def step(self, state: WalkerBlock, step_count: int, window: Window) -> tuple[WalkerBlock, Trace]:
        stats = np.empty((step_count, len(STATS), LANE_COUNT))
        theta, hmc = self.run_compiled(
            run_multimodal_hmc, state, step_count, stats, self.jump_count, state.hmc, window.target_accept
        )
        return state._replace(theta=theta[:, -1], hmc=hmc), unpack_stats(stats) | {"theta": theta}

    def adapt_parameters(
        self, states: list[WalkerBlock], trace: Trace, window_index: int
    ) -> list[WalkerBlock]:
        job = self.job
        theta = trace["theta"][:, -1]
        later_window_count = len(self.windows) - 1 - window_index
        if later_window_count:
            x = self.proposal.transform.to_x(trace["theta"].reshape(-1, job.target.size))
            self.proposal = self.proposal.fit_sample(
                self.proposal.weight_points(job.rng, x), np.full(len(x), 0.5)
            )
        if later_window_count == 1:  # select the walkers that will sample, and enable jumps
            mode_count = len(self.proposal.components)
            walkers_per_mode = len(theta) // mode_count
            modes = assign_modes(job.modes.starting_mode_count, job.chains)
            theta = theta[modes * walkers_per_mode + np.arange(len(modes)) % walkers_per_mode]
            self.jump_count = JUMP_COUNT if mode_count > 1 else 0
        return self.build_blocks(theta, _build_parameters(min(state.hmc.step_size for state in states)))

    def estimate_cost(self, state: WalkerBlock) -> float:
        target = self.job.target
        gradient_count = min(state.hmc.trajectory_length / state.hmc.step_size, MAX_STEP_COUNT) + 2
        return (
            gradient_count * (2 * target.cost + target.size**2 / 3) + (self.jump_count + 2) * self.jump_cost
        )


def _build_parameters(step_size: float) -> HMCParameters:
    """Return the parameters with the trajectory length that suits `step_size`."""
    length = float(np.interp(step_size, (0, 1), TRAJECTORY_LENGTHS))
    return HMCParameters(
        step_size, max_step_size=1.0, trajectory_length=length, max_step_count=MAX_STEP_COUNT
    )
