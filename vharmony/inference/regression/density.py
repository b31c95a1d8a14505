"""The regression's compiled log density and chain, with a walker in each lane.

The position is [x, log scales, log concentration] = centre + L⁻ᵀ z, with L the Cholesky factor of a normal
approximation's precision. A coefficient is mu + sigma × s × x. Outside a family s is 1. In a family of scale
σ it is σ / √(1 + hσ²), where h is the data's information about the coefficient. So x is centred where h is
large and non-centred where it is small, which removes the funnel in both cases.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.dirichlet_multinomial import compute_log_rising, score_context
from vharmony.inference.kernels.hamiltonian import (
    HMCParameters,
    adapt_step_size,
    build_transition,
    jitter_trajectory,
)
from vharmony.inference.kernels.lanes import (
    absolute,
    add_to_row,
    broadcast,
    copy_rows,
    exp,
    fill_rows,
    load_row,
    log,
    select_below,
    sqrt,
    store_row,
)
from vharmony.models.regression import LOG_CONCENTRATION_MU, LOG_CONCENTRATION_SIGMA
from vharmony.models.tiers import Floats, Integers

MAX_LOGIT = 100.0


class SparseMatrix(NamedTuple):
    """A matrix in compressed sparse row form."""

    starts: Integers  # [row + 1]
    columns: Integers
    values: Floats


class Data(NamedTuple):
    """A `Regression` as arrays."""

    design: SparseMatrix  # [cell, coefficient]
    starts: Integers  # [context + 1]
    counts: Floats  # [cell]
    totals: Floats  # [context]
    mu: Floats
    sigma: Floats
    families: Integers


class Whitening(NamedTuple):
    """The map from z to the position."""

    centre: Floats  # [axis]
    lower: SparseMatrix  # L without its diagonal
    reciprocals: Floats  # of its diagonal
    information: Floats  # [coefficient]: h


class Workspace(NamedTuple):
    """Scratch arrays of lanes."""

    position: Floats  # [axis]
    coefficients: Floats
    likelihood_gradient: Floats  # [coefficient]
    scales: Floats  # [family]
    weights: Floats  # [cell of one context]
    logit_gradients: Floats  # [cell of one context]


type Density = tuple[Data, Whitening, Workspace]


@jit
def set_position(density: Density, z: Floats) -> None:
    """Write the position, the scales and the coefficients at `z` to the workspace."""
    data, whitening, work = density
    lower, position = whitening.lower, work.position
    copy_rows(z, position)
    for axis in range(len(z) - 1, -1, -1):
        offset = load_row(position, axis) * whitening.reciprocals[axis]
        store_row(position, axis, offset + whitening.centre[axis])
        for k in range(lower.starts[axis], lower.starts[axis + 1]):
            add_to_row(position, lower.columns[k], offset * -lower.values[k])
    for family in range(len(work.scales)):
        store_row(work.scales, family, exp(load_row(position, len(data.mu) + family)))
    for j in range(len(data.mu)):
        x = load_row(position, j)
        if data.families[j] >= 0:
            scale = load_row(work.scales, data.families[j])
            x = x * scale / sqrt(scale * scale * whitening.information[j] + 1.0)
        store_row(work.coefficients, j, x * data.sigma[j] + data.mu[j])


@jit_inner
def evaluate_density(density: Density, z: Floats, gradient: Floats, with_value: bool) -> Any:
    """Write the gradient at `z`, and return the log density up to a constant if `with_value`."""
    data, whitening, work = density
    set_position(density, z)
    first_scale, last = len(data.mu), len(z) - 1
    log_concentration = load_row(work.position, last)
    value, derivative = _evaluate_likelihood(data, work, exp(log_concentration), with_value)
    score = (log_concentration - LOG_CONCENTRATION_MU) / LOG_CONCENTRATION_SIGMA
    value -= 0.5 * score * score
    store_row(gradient, last, derivative - score / LOG_CONCENTRATION_SIGMA)
    for family in range(len(work.scales)):
        variance = load_row(work.scales, family) * load_row(work.scales, family)
        value += load_row(work.position, first_scale + family) - 0.5 * variance
        store_row(gradient, first_scale + family, 1.0 - variance)
    for j in range(len(data.mu)):
        x = load_row(work.position, j)
        derivative = load_row(work.likelihood_gradient, j) * data.sigma[j]
        precision = broadcast(1.0)  # of the prior of x
        family = data.families[j]
        if family >= 0:
            scale = load_row(work.scales, family)
            precision = 1.0 / (scale * scale * whitening.information[j] + 1.0)
            derivative = derivative * scale * sqrt(precision)
            prior_derivative = (1.0 - precision) * (x * x * precision - 1.0)
            add_to_row(gradient, first_scale + family, derivative * x * precision + prior_derivative)
            if with_value:
                value += 0.5 * log(precision)
        value -= 0.5 * x * x * precision
        store_row(gradient, j, derivative - x * precision)
    lower = whitening.lower
    for axis in range(len(z)):
        residual = load_row(gradient, axis)
        for k in range(lower.starts[axis], lower.starts[axis + 1]):
            residual -= load_row(gradient, lower.columns[k]) * lower.values[k]
        store_row(gradient, axis, residual * whitening.reciprocals[axis])
    return value


_run_transition = build_transition(evaluate_density)


@jit
def run_hmc(
    density: Density,
    rng: Generator,
    hmc: HMCParameters,
    target_accept: float,
    z: Floats,  # [axis, lane]: the walkers, updated in place
    draws: Floats,  # [step, axis, lane]: the coefficients, log scales and log concentration
    stats: Floats,  # [step, statistic, lane]
) -> HMCParameters:
    """Fill `draws` and `stats` with a chain from `z`, and return `hmc` as adapted to `target_accept`."""
    work = density[2]
    for step in range(len(draws)):
        step_size, step_count = jitter_trajectory(hmc, rng)
        _run_transition(density, rng, step_size, step_count, z, stats[step])
        set_position(density, z)
        copy_rows(work.position, draws[step])
        copy_rows(work.coefficients, draws[step])
        hmc = adapt_step_size(hmc, stats[step], target_accept, step)
    return hmc


@jit_inner
def _evaluate_likelihood(
    data: Data, work: Workspace, concentration: Any, with_value: bool
) -> tuple[Any, Any]:
    """Return the log likelihood and its derivative in the log concentration, and store its gradient."""
    starts, columns, values = data.design
    value = derivative = broadcast(0.0)
    fill_rows(work.likelihood_gradient, 0.0)
    for context in range(len(data.totals)):
        first, stop = data.starts[context], data.starts[context + 1]
        for cell in range(first, stop):
            logit = broadcast(0.0)
            for k in range(starts[cell], starts[cell + 1]):
                logit += load_row(work.coefficients, columns[k]) * values[k]
            store_row(work.weights, cell - first, _approximate_exp(logit))
        cell_value, cell_derivative = score_context(
            data.counts[first:stop], work.weights, concentration, with_value, work.logit_gradients
        )
        total_value, total_derivative = compute_log_rising(concentration, data.totals[context], with_value)
        value += cell_value - total_value
        derivative += cell_derivative - total_derivative
        for cell in range(first, stop):
            logit_gradient = load_row(work.logit_gradients, cell - first)
            for k in range(starts[cell], starts[cell + 1]):
                add_to_row(work.likelihood_gradient, columns[k], logit_gradient * values[k])
    return value, derivative


@jit_inner
def _approximate_exp(x: Any) -> Any:
    """Return (e^(x/256))^256 by Taylor's series, to 12 digits. LLVM's intrinsic is not vectorised."""
    reduced = select_below(absolute(x), MAX_LOGIT, x, np.nan) * (1 / 256)
    value = broadcast(1.0)
    for power in range(12, 0, -1):
        value = value * reduced * (1 / power) + 1.0
    for _ in range(8):
        value = value * value
    return value
