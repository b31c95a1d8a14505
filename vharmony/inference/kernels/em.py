"""Expectation-maximisation from many starting points at once; for the HMM, Baum-Welch.

The objective is log likelihood + Σ pseudocounts × log theta. A cycle is two EM steps, an extrapolation along
them, and a third step (SQUAREM: Varadhan & Roland 2008). It extrapolates √theta, so theta stays positive.
"""

import math
from typing import Any

import numpy as np

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.filtering import (
    Workspace,
    backpropagate_filter,
    filter_forward,
    sum_log_likelihood,
)
from vharmony.inference.kernels.lanes import (
    LANE_COUNT,
    broadcast,
    copy_rows,
    is_any_below,
    load_row,
    log,
    select_below,
    sqrt,
    store_row,
)
from vharmony.inference.kernels.trie import Trie
from vharmony.models.tiers import Floats

MIN_COUNT = 1e-200  # keeps an unused state from producing a row of zeros


@jit
def run_squarem(
    trie: Trie,
    work: Workspace,
    pseudocounts: Floats,
    masks: Floats,  # [block, entry, lane]: 0 where an entry's expected count is forced to 0, and otherwise 1
    cycle_count: int,
    tolerance: float,
    max_gap: float,
    points: Floats,  # [block, entry, lane]: the starting points, updated in place
    objectives: Floats,  # [block, lane]: initially -inf, updated in place
) -> None:
    """Iterate each block until all its points have stopped.

    A point stops when a cycle gains less than `tolerance`, or when at its current rate it would end more
    than `max_gap` below the best point.
    """
    first = np.empty_like(work.theta)
    second = np.empty_like(work.theta)
    extrapolated = np.empty_like(work.theta)
    max_lengths = np.full((len(points), LANE_COUNT), 4.0)
    is_active = np.ones(len(points), np.bool_)
    best_objective = -math.inf
    for cycle in range(cycle_count):
        for block in range(len(points)):
            if not is_active[block]:
                continue
            theta = points[block]
            _run_em_step(trie, work, pseudocounts, masks[block], theta, first)
            em_objective = _run_em_step(trie, work, pseudocounts, masks[block], first, second)
            velocity_norm = broadcast(0.0)
            acceleration_norm = broadcast(MIN_COUNT)
            for entry in range(len(theta)):
                _, velocity, acceleration = _compute_differences(theta, first, second, entry)
                velocity_norm += velocity * velocity
                acceleration_norm += acceleration * acceleration
            length = sqrt(velocity_norm / acceleration_norm)
            max_length = load_row(max_lengths, block)
            length = select_below(length, 1.0, 1.0, select_below(length, max_length, length, max_length))
            for entry in range(len(theta)):
                origin, velocity, acceleration = _compute_differences(theta, first, second, entry)
                root = origin + length * (2.0 * velocity + length * acceleration)
                store_row(extrapolated, entry, root * root + MIN_COUNT)
            _normalise_rows(trie, extrapolated)
            objective = _run_em_step(trie, work, pseudocounts, masks[block], extrapolated, first)
            # Where the extrapolation lowered the objective, fall back on the two EM steps.
            for entry in range(len(theta)):
                store_row(
                    theta,
                    entry,
                    select_below(em_objective, objective, load_row(first, entry), load_row(second, entry)),
                )
            max_length = select_below(max_length, 2.0 * length, 2.0 * length, max_length)
            store_row(
                max_lengths, block, select_below(em_objective, objective, max_length, 0.5 * length + 1.0)
            )
            objective = select_below(em_objective, objective, objective, em_objective)
            gain = objective - load_row(objectives, block)
            store_row(objectives, block, objective)
            for lane in range(LANE_COUNT):
                best_objective = max(best_objective, objectives[block, lane])
            bound = select_below(
                tolerance, gain, objective + gain * (cycle_count - cycle) + max_gap, -math.inf
            )
            is_active[block] = is_any_below(best_objective - bound, 0.0)


@jit_inner
def _run_em_step(
    trie: Trie, work: Workspace, pseudocounts: Floats, mask: Floats, theta: Floats, out: Floats
) -> Any:
    """Write the points that follow `theta` to `out`, and return the objective at `theta`."""
    copy_rows(theta, work.theta)
    filter_forward(trie, work)
    objective = sum_log_likelihood(trie, work)
    backpropagate_filter(trie, work)
    for entry in range(len(theta)):
        objective += pseudocounts[entry] * log(load_row(theta, entry))
        counts = load_row(work.d_theta, entry) * load_row(theta, entry) * load_row(mask, entry)
        store_row(out, entry, counts + (pseudocounts[entry] + MIN_COUNT))
    _normalise_rows(trie, out)
    return objective


@jit_inner
def _compute_differences(theta: Floats, first: Floats, second: Floats, entry: int) -> tuple[Any, Any, Any]:
    """Return √theta at `entry`, and its first and second differences over two EM steps."""
    origin = sqrt(load_row(theta, entry))
    middle = sqrt(load_row(first, entry))
    return origin, middle - origin, sqrt(load_row(second, entry)) - 2.0 * middle + origin


@jit_inner
def _normalise_rows(trie: Trie, values: Floats) -> None:
    """Scale each probability vector in `values` to sum to 1."""
    for row in range(len(trie.rows) - 1):
        total = broadcast(0.0)
        for entry in range(trie.rows[row], trie.rows[row + 1]):
            total += load_row(values, entry)
        for entry in range(trie.rows[row], trie.rows[row + 1]):
            store_row(values, entry, load_row(values, entry) / total)
