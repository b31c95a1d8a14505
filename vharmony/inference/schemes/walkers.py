"""What the kernels that use a `Proposal` share: their state, and the assignment of walkers to modes."""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.inference.driver import Kernel
from vharmony.inference.kernels.lanes import LANE_COUNT, to_lanes
from vharmony.inference.kernels.metropolis import ProposalArrays
from vharmony.inference.kernels.power_transform import Density
from vharmony.inference.modes.proposal import Proposal
from vharmony.models.tiers import Floats, Integers

MIN_BLOCK_COUNT = 2
"""One for each of two cores."""


class WalkerBlock(NamedTuple):
    """A walker in each lane."""

    theta: Floats  # [lane, entry]
    density: Density
    proposal: ProposalArrays
    rng: Generator
    hmc: Any = None  # HMCParameters, for a kernel that has them


class ProposalKernel(Kernel[WalkerBlock]):
    """A kernel on the power-transformed posterior of a mixture or an HMM."""

    proposal: Proposal

    def build_blocks(self, theta: Floats, hmc: Any = None) -> list[WalkerBlock]:
        """Return the blocks of the walkers at `theta` [walker, entry]."""
        blocks = theta.reshape(-1, LANE_COUNT, theta.shape[1])
        return [
            WalkerBlock(
                block, self.proposal.transform.allocate_density(), self.proposal.allocate_arrays(), rng, hmc
            )
            for block, rng in zip(blocks, self.job.rng.spawn(len(blocks)), strict=True)
        ]

    def run_compiled[R](
        self, function: Callable[..., R], state: WalkerBlock, step_count: int, *arguments: Any
    ) -> tuple[Floats, R]:
        """Return theta [lane, step, entry], which the compiled `function` fills, and that one's result."""
        (x,) = to_lanes(self.proposal.transform.to_x(state.theta))
        theta = np.empty((LANE_COUNT, step_count, len(x)))
        return theta, function(state.density, state.proposal, state.rng, x, theta, *arguments)

    @property
    def jump_cost(self) -> float:
        """The approximate nanoseconds of one independence proposal in all lanes."""
        return self.job.target.cost + self.proposal.cost + 50 * self.job.target.dimension


def count_walkers(chain_count: int) -> int:
    """Return the number of walkers for `chain_count` chains, which fills whole blocks."""
    return max(MIN_BLOCK_COUNT, math.ceil(chain_count / LANE_COUNT)) * LANE_COUNT


def assign_modes(mode_count: int, chain_count: int) -> Integers:
    """Return each walker's starting mode. Chains start in different ones, so that R-hat detects trapping."""
    walker_count = count_walkers(chain_count)
    return np.arange(walker_count) * mode_count // (walker_count // chain_count * chain_count) % mode_count
