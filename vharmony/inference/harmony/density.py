"""The harmony model's compiled log density, with a walker in each lane.

The background's coefficients are not sampled directly. For any grammar, `LaplaceApproximation` gives a cheap
normal approximation to their posterior, and a walker holds their standard scores `z` under it. A change of
grammar at fixed `z` then shifts the coefficients too, much as if they had been integrated out. The density
is exact, however poor the approximation is.
"""

import math
from typing import Any

from vharmony.inference.harmony.arrays import CONCENTRATION, SPREAD, Data, Density, Workspace
from vharmony.inference.harmony.factors import set_factors
from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.dirichlet_multinomial import score_context
from vharmony.inference.kernels.lanes import (
    LANE_COUNT,
    add_to_row,
    broadcast,
    exp,
    fill_rows,
    load_row,
    log,
    split_exponent,
    store_row,
)
from vharmony.models.harmony.background import CONCENTRATIONS
from vharmony.models.tiers import Floats, Integers


@jit
def set_grammars(density: Density, grammars: Integers) -> None:
    """Write all of the workspace that depends on `grammars` [lane, feature + 1, site] and not on z."""
    data, laplace, work = density
    vowel_count = data.counts.shape[1]
    fill_rows(work.cell_sums, 0.0)
    if set_factors(data, grammars, work):
        for context in range(len(data.rows)):
            mean = broadcast(0.0)
            for vowel in range(vowel_count):
                log_factor = _approximate_log(load_row(work.factors, context * vowel_count + vowel))
                store_row(work.weights, vowel, log_factor)
                mean += log_factor * laplace.probabilities[context, vowel]
            for vowel in range(vowel_count):
                expected_count = laplace.probabilities[context, vowel] * laplace.effective_totals[context]
                store_row(work.weights, vowel, (load_row(work.weights, vowel) - mean) * expected_count)
            _add_to_context_rows(data, context, work.weights, 1.0, work.cell_sums)
    _multiply_sparse(data.coefficients, data.cells, data.weights, work.cell_sums, work.vector)
    _multiply_dense(laplace.transposed_axes, work.vector, work.mean)
    for lane in range(LANE_COUNT):
        spread = grammars[lane, -1, SPREAD]
        concentration = grammars[lane, -1, CONCENTRATION]
        work.constant[0, lane] = laplace.constants[spread] + data.normalisers[concentration]
        work.concentration[0, lane] = CONCENTRATIONS[concentration]
        for k in range(len(data.mu)):
            work.mean[k, lane] = laplace.variances[spread, k] * (laplace.centre[k] - work.mean[k, lane])
            work.scale[k, lane] = laplace.scales[spread, k]
            work.precision[k, lane] = data.precision[spread, k]


@jit_inner
def evaluate_density(density: Density, z: Floats, gradient: Floats, with_value: bool) -> Any:
    """Return the log density at `z` without the grammar's prior, if `with_value`.

    Write its gradient, unless `gradient` is empty. The coefficients and the table remain in the workspace.
    """
    data, laplace, work = density
    with_gradient = len(gradient) > 0
    for k in range(len(z)):
        store_row(work.vector, k, load_row(work.mean, k) + load_row(work.scale, k) * load_row(z, k))
    _multiply_dense(laplace.axes, work.vector, work.coefficients)
    _multiply_sparse(data.cells, data.coefficients, data.weights, work.coefficients, work.table)
    for cell in range(len(work.table)):
        store_row(work.table, cell, exp(load_row(work.table, cell)))

    value = load_row(work.constant, 0)
    logit_gradients = work.logit_gradients if with_gradient else gradient
    fill_rows(work.cell_sums, 0.0)
    for context in range(len(data.rows)):
        _set_weights(data, context, work)
        context_value, _ = score_context(
            data.counts[context], work.weights, load_row(work.concentration, 0), with_value, logit_gradients
        )
        value += context_value * data.powers[context]
        if with_gradient:
            _add_to_context_rows(data, context, logit_gradients, data.powers[context], work.cell_sums)

    if with_gradient:
        _multiply_sparse(data.coefficients, data.cells, data.weights, work.cell_sums, work.vector)
    for k in range(len(z)):
        offset = load_row(work.coefficients, k) - data.mu[k]
        scaled_offset = offset * load_row(work.precision, k)
        t_kernel = scaled_offset * offset + 1.0
        if with_value:
            value += log(t_kernel) * (-(data.nu[k] + 1) / 2)
        if with_gradient:
            add_to_row(work.vector, k, scaled_offset / t_kernel * -(data.nu[k] + 1))
    if with_gradient:
        _multiply_dense(laplace.transposed_axes, work.vector, gradient)
        for k in range(len(z)):
            store_row(gradient, k, load_row(gradient, k) * load_row(work.scale, k))
    return value


@jit_inner
def add_expected_pairs(data: Data, work: Workspace, out: Floats) -> None:
    """After `evaluate_density`, add the expected counts to `out` [position × previous vowel × vowel, lane].

    `Harmony.compute_derived` computes the same for any scheme, but needs 5 s for 4,000 draws on 8,000 words.
    """
    vowel_count = data.counts.shape[1]
    for context in range(len(data.rows)):
        _set_weights(data, context, work)
        total_weight = broadcast(0.0)
        total_count = 0.0
        for vowel in range(vowel_count):
            total_weight += load_row(work.weights, vowel)
            total_count += data.counts[context, vowel]
        offset = (data.rows[context, 0] * (vowel_count + 2) + data.earlier[context, 0]) * vowel_count
        for vowel in range(vowel_count):
            add_to_row(out, offset + vowel, load_row(work.weights, vowel) * (total_count / total_weight))


@jit_inner
def _set_weights(data: Data, context: int, work: Workspace) -> None:
    """Write each vowel's unnormalised probability in `context` to `work.weights`."""
    vowel_count = data.counts.shape[1]
    a, b, c = _get_row_offsets(data, context)
    for vowel in range(vowel_count):
        background = (
            load_row(work.table, a + vowel)
            * load_row(work.table, b + vowel)
            * load_row(work.table, c + vowel)
        )
        store_row(work.weights, vowel, background * load_row(work.factors, context * vowel_count + vowel))


@jit_inner
def _add_to_context_rows(data: Data, context: int, values: Floats, weight: float, table: Floats) -> None:
    """Add `weight` × `values` [vowel] to each of the three rows of `context` in the flat `table`."""
    a, b, c = _get_row_offsets(data, context)
    for vowel in range(len(values)):
        value = load_row(values, vowel) * weight
        add_to_row(table, a + vowel, value)
        add_to_row(table, b + vowel, value)
        add_to_row(table, c + vowel, value)


@jit_inner
def _get_row_offsets(data: Data, context: int) -> tuple[int, int, int]:
    """Return the offsets of the three rows of `context` in the flat table."""
    rows = data.rows[context]
    vowel_count = data.counts.shape[1]
    return rows[0] * vowel_count, rows[1] * vowel_count, rows[2] * vowel_count


@jit_inner
def _multiply_sparse(rows: Integers, columns: Integers, values: Floats, vector: Floats, out: Floats) -> None:
    """Write the product of a matrix in coordinate form and `vector` [column, lane] to `out`."""
    fill_rows(out, 0.0)
    for k in range(len(values)):
        add_to_row(out, rows[k], load_row(vector, columns[k]) * values[k])


@jit_inner
def _multiply_dense(matrix: Floats, vector: Floats, out: Floats) -> None:
    """Write the square `matrix` times `vector` to `out`, four rows at a time to hide the sums' latency."""
    size = len(matrix)
    for start in range(0, size, 4):
        row = min(start, size - 4)
        a = b = c = d = broadcast(0.0)
        for k in range(size):
            x = load_row(vector, k)
            a += x * matrix[row, k]
            b += x * matrix[row + 1, k]
            c += x * matrix[row + 2, k]
            d += x * matrix[row + 3, k]
        store_row(out, row, a)
        store_row(out, row + 1, b)
        store_row(out, row + 2, c)
        store_row(out, row + 3, d)


@jit_inner
def _approximate_log(value: Any) -> Any:
    """Return the logarithm to two decimals, which suffices for the overlap."""
    mantissa, exponent = split_exponent(value)
    x = mantissa - 1.0
    return x * (x * (x * 0.3 - 0.51) + 1.0) + exponent * math.log(2)
