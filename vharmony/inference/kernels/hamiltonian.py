"""Hamiltonian Monte Carlo on a density of z that is roughly a standard normal, with a walker in each lane.

The normal part of the dynamics is an exact rotation (Shahbaba, Lan, Johnson & Neal 2014). A trajectory that
diverges is retried with smaller steps, which lets walkers enter the neck of a funnel. The retry is accepted
only if the reverse trajectory would have diverged too (delayed rejection: Modi, Barnett & Carpenter 2024).
"""

import math
from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.lanes import (
    LANE_COUNT,
    broadcast,
    copy_rows,
    exp,
    is_any_below,
    load_row,
    select_below,
    store_row,
)
from vharmony.models.tiers import Floats

STATS = "acceptance_rate", "diverging", "energy", "n_steps", "step_size"
ACCEPTANCE_RATE, DIVERGING, ENERGY, N_STEPS, STEP_SIZE = range(len(STATS))
MAX_ENERGY_ERROR = 1000.0
RETRY_REFINEMENT = 6
"""A retry divides the step size, and multiplies the number of steps, by this."""


class HMCParameters(NamedTuple):
    """The tuning parameters. The step size and the trajectory length are jittered for each transition."""

    step_size: float
    max_step_size: float
    trajectory_length: float
    max_step_count: int


@jit_inner
def jitter_trajectory(hmc: HMCParameters, rng: Generator) -> tuple[float, int]:
    """Return a random step size and number of steps, so that no trajectory resonates with the posterior."""
    step_size = hmc.step_size * (0.4 + rng.random())
    length = hmc.trajectory_length * (0.6 + 0.7 * rng.random())
    return step_size, min(math.ceil(length / step_size), hmc.max_step_count)


@jit_inner
def adapt_step_size(hmc: HMCParameters, stats: Floats, target_accept: float, iteration: int) -> HMCParameters:
    """Return `hmc` after a Robbins-Monro update of its step size, or unchanged if `target_accept` is 0."""
    if not target_accept:
        return hmc
    error = (stats[ACCEPTANCE_RATE].mean() - target_accept) / (1 - target_accept)
    step_size = min(hmc.step_size * math.exp(max(error, -3) / (10 + iteration)), hmc.max_step_size)
    return HMCParameters(step_size, hmc.max_step_size, hmc.trajectory_length, hmc.max_step_count)


def unpack_stats(stats: Floats) -> dict[str, np.ndarray]:
    """Return each of STATS [lane, step] by name, from `stats` [step, statistic, lane]."""
    named = dict(zip(STATS, stats.transpose(1, 2, 0), strict=True))
    return named | {"diverging": named["diverging"] > 0, "n_steps": named["n_steps"].astype(int)}


def build_transition(evaluate_density: Callable[[Any, Floats, Floats, bool], Any]) -> Callable[..., None]:
    """Return the compiled `run_transition(data, rng, step_size, step_count, z, stats)` of one density.

    `evaluate_density(data, z, gradient, with_value)` writes the gradient at z [axis, lane], and returns the
    log density if `with_value`. The transition updates `z` in place, and writes stats [statistic, lane].
    """

    @jit_inner
    def integrate_trajectory(
        data: Any, step_size: float, step_count: int, start: Floats, end: Floats
    ) -> tuple[Any, Any]:
        """Integrate from `start` to `end`, and negate the momentum. Return the initial energy and its error.

        Both are arrays [3, axis, lane] of the position, the momentum and the gradient.
        """
        z, momentum, gradient = end[0], end[1], end[2]
        copy_rows(start[0], z)
        copy_rows(start[1], momentum)
        energy = _compute_kinetic_energy(momentum)
        log_density = broadcast(0.0)
        cos, sin = math.cos(step_size), math.sin(step_size)
        for step in range(step_count + 1):
            is_last = step == step_count
            log_density = evaluate_density(data, z, gradient, step == 0 or is_last)
            if step == 0:
                energy -= log_density
            kick_size = step_size if 0 < step < step_count else step_size / 2
            for axis in range(len(z)):
                position = load_row(z, axis)
                velocity = load_row(momentum, axis) + kick_size * (load_row(gradient, axis) + position)
                store_row(z, axis, position if is_last else cos * position + sin * velocity)
                store_row(momentum, axis, -1.0 * velocity if is_last else cos * velocity - sin * position)
        error = _compute_kinetic_energy(momentum) - log_density - energy
        return energy, select_below(error, math.inf, error, math.inf)

    @jit
    def run_transition(
        data: Any, rng: Generator, step_size: float, step_count: int, z: Floats, stats: Floats
    ) -> None:
        points = np.empty((4, 3, len(z), LANE_COUNT))
        start, end, retry_end, reverse_end = points[0], points[1], points[2], points[3]
        copy_rows(z, start[0])
        for lane in range(LANE_COUNT):
            stats[0, lane] = rng.standard_exponential()
            for axis in range(len(z)):
                start[1, axis, lane] = rng.standard_normal()
        threshold = load_row(stats, 0)
        energy, first_error = integrate_trajectory(data, step_size, step_count, start, end)
        error = penalty = first_error  # the penalty is minus the log acceptance ratio
        if is_any_below(MAX_ENERGY_ERROR - first_error, 0.0):
            _, retry_error = integrate_trajectory(
                data, step_size / RETRY_REFINEMENT, step_count * RETRY_REFINEMENT, start, retry_end
            )
            _, reverse_error = integrate_trajectory(data, step_size, step_count, retry_end, reverse_end)
            error = select_below(MAX_ENERGY_ERROR, first_error, retry_error, first_error)
            penalty = select_below(MAX_ENERGY_ERROR, reverse_error, error, first_error)
        for axis in range(len(z)):
            proposed = select_below(
                MAX_ENERGY_ERROR, first_error, load_row(retry_end[0], axis), load_row(end[0], axis)
            )
            store_row(z, axis, select_below(penalty, threshold, proposed, load_row(z, axis)))
        store_row(stats, ACCEPTANCE_RATE, exp(select_below(0.0, penalty, -1.0 * penalty, 0.0)))
        store_row(stats, DIVERGING, select_below(MAX_ENERGY_ERROR, error, 1.0, 0.0))
        store_row(stats, ENERGY, energy + select_below(penalty, threshold, penalty, 0.0))
        store_row(stats, N_STEPS, broadcast(step_count))
        store_row(stats, STEP_SIZE, broadcast(step_size))

    return run_transition


@jit_inner
def _compute_kinetic_energy(momentum: Floats) -> Any:
    """Return half the squared norm of `momentum` in each lane."""
    energy = broadcast(0.0)
    for axis in range(len(momentum)):
        energy += 0.5 * load_row(momentum, axis) * load_row(momentum, axis)
    return energy
