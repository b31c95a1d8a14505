"""HMC on the power-transformed posterior, with a metric for each mode and jumps between the modes.

A walker draws a component of the proposal by its responsibility, moves under that component's metric, and
accepts the move by the ratio of the new responsibility to the old (Pompe, Holmes & Łatuszyński 2020).
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.categorical import draw_index
from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.hamiltonian import (
    ACCEPTANCE_RATE,
    HMCParameters,
    adapt_step_size,
    build_transition,
    jitter_trajectory,
)
from vharmony.inference.kernels.lanes import LANE_COUNT, broadcast, fill_rows
from vharmony.inference.kernels.metropolis import (
    FALSE,
    ProposalArrays,
    add_product,
    compute_log_proposal,
    compute_log_weight,
    run_jumps,
    unwhiten_points,
)
from vharmony.inference.kernels.power_transform import (
    Density,
    compute_gradient,
    compute_log_density,
    filter_at,
    record_theta,
)
from vharmony.models.tiers import Floats


@jit_inner
def _evaluate_density(
    data: tuple[Density, ProposalArrays, Floats], z: Floats, gradient: Floats, with_value: bool
) -> Any:
    """Write the gradient at the standard scores `z` of the selected components, and return the density."""
    density, proposal, x_gradient = data
    x = proposal.candidate
    unwhiten_points(proposal, z, x)
    filter_at(density, x)
    compute_gradient(density, x, x_gradient)
    fill_rows(gradient, 0.0)
    add_product(proposal.transposed_axes, proposal.selection, x_gradient, gradient)
    return compute_log_density(density, x) if with_value else broadcast(0.0)


_run_transition = build_transition(_evaluate_density)


@jit
def run_multimodal_hmc(
    density: Density,
    proposal: ProposalArrays,
    rng: Generator,
    x: Floats,  # [entry, lane]: the walkers, updated in place
    theta: Floats,  # [lane, step, entry]
    stats: Floats,  # [step, statistic, lane]
    jump_count: int,  # independence proposals after each trajectory
    hmc: HMCParameters,
    target_accept: float,
) -> HMCParameters:
    """Fill `theta` and `stats` with a chain from `x`, and return `hmc` as adapted to `target_accept`."""
    responsibilities = proposal.responsibilities
    z = np.empty_like(proposal.z[0])
    new_x = np.empty_like(x)  # also the scratch for the gradient
    log_weights = np.empty((jump_count, LANE_COUNT))
    new_terms = np.empty(LANE_COUNT, np.int64)
    thresholds = np.empty(LANE_COUNT)
    for step in range(len(stats)):
        compute_log_proposal(density.trie.rows, proposal, x, FALSE)
        fill_rows(proposal.selection, 0.0)
        for lane in range(LANE_COUNT):
            term = draw_index(responsibilities[:, lane], 1.0, rng) if len(responsibilities) > 1 else 0
            component = term // len(proposal.labellings)
            new_terms[lane] = component * len(proposal.labellings)  # under the identity labelling
            thresholds[lane] = responsibilities[term, lane] * rng.random()
            proposal.selection[component, lane] = 1
            for axis in range(len(z)):
                z[axis, lane] = proposal.z[term, axis, lane]
        step_size, step_count = jitter_trajectory(hmc, rng)
        _run_transition((density, proposal, new_x), rng, step_size, step_count, z, stats[step])
        unwhiten_points(proposal, z, new_x)
        compute_log_proposal(density.trie.rows, proposal, new_x, FALSE)
        for lane in range(LANE_COUNT):
            # The density is reflected at 0, so a trajectory may leave the support, but must not end outside.
            if new_x[:, lane].min() <= 0:
                stats[step, ACCEPTANCE_RATE, lane] = 0
            elif responsibilities[new_terms[lane], lane] > thresholds[lane]:
                for entry in range(len(x)):
                    x[entry, lane] = new_x[entry, lane]
        if jump_count:
            run_jumps(density, proposal, rng, x, compute_log_weight(density, proposal, x, FALSE), log_weights)
        record_theta(density, x, theta, step)
        hmc = adapt_step_size(hmc, stats[step], target_accept, step)
    return hmc
