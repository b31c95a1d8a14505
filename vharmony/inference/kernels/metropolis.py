"""Independence Metropolis-Hastings (Tierney 1994) from a mixture of Student t's, a walker in each lane."""

import math
from typing import Any, NamedTuple, cast

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.categorical import draw_index
from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.lanes import (
    LANE_COUNT,
    add_to_row,
    broadcast,
    copy_rows,
    exp,
    fill_rows,
    is_any_below,
    load_row,
    log,
    select_below,
    store_row,
)
from vharmony.inference.kernels.power_transform import Density, compute_log_density, filter_at, record_theta
from vharmony.models.tiers import Floats, Integers

FALSE, TRUE = cast(bool, np.False_), cast(bool, np.True_)
"""Non-literal booleans. For a literal `True` or `False`, numba would compile another specialisation."""


class ProposalArrays(NamedTuple):
    """A `modes.proposal.Proposal` as arrays, followed by scratch lanes that threads must not share.

    A term of the mixture is one component under one labelling of the states.
    """

    means: Floats  # [component, entry]
    axes: Floats  # [component, axis, entry]
    transposed_axes: Floats
    whitening: Floats  # [component, entry, axis]
    normals: Floats  # [component, entry]
    weights: Floats  # [component]
    log_constants: Floats  # [component]
    labellings: Integers  # [labelling, entry]
    nu: float
    responsibilities: Floats  # [term]
    selection: Floats  # [component]: 1 in the lanes that use it, and otherwise 0
    z: Floats  # [term, axis]
    candidate: Floats  # [entry]


@jit_inner
def compute_log_proposal(rows: Integers, proposal: ProposalArrays, x: Floats, is_proposed: bool) -> Any:
    """Return the proposal's log density at `x`, and store each term's z and responsibility.

    `is_proposed` says that `x` came from the last call of `draw_proposal`, whose z can then be reused.
    """
    terms, labellings = proposal.responsibilities, proposal.labellings
    maximum = broadcast(-math.inf)
    for term in range(len(terms)):
        component, labelling = divmod(term, len(labellings))
        z = proposal.z[term]
        value = broadcast(proposal.log_constants[component])
        if not (is_proposed and len(terms) == 1):
            fill_rows(z, 0.0)
            for row in range(len(rows) - 1):
                scale = broadcast(0.0)
                for entry in range(rows[row], rows[row + 1]):
                    scale += proposal.normals[component, entry] * load_row(x, labellings[labelling, entry])
                value -= (rows[row + 1] - rows[row]) * log(scale)
                scale = 1.0 / scale
                for entry in range(rows[row], rows[row + 1]):
                    projected = load_row(x, labellings[labelling, entry]) * scale
                    for axis in range(len(z)):
                        add_to_row(z, axis, proposal.whitening[component, entry, axis] * projected)
        square_sum = broadcast(proposal.nu)
        for axis in range(len(z)):
            square_sum += load_row(z, axis) * load_row(z, axis)
        value -= (proposal.nu + len(z)) / 2 * log(square_sum / proposal.nu)
        store_row(terms, term, value)
        maximum = select_below(maximum, value, value, maximum)
    if len(terms) == 1:
        store_row(terms, 0, broadcast(1.0))
        return maximum
    total = broadcast(0.0)
    for term in range(len(terms)):
        store_row(terms, term, exp(load_row(terms, term) - maximum))
        total += load_row(terms, term)
    for term in range(len(terms)):
        store_row(terms, term, load_row(terms, term) / total)
    return maximum + log(total)


@jit_inner
def add_product(matrices: Floats, selection: Floats, vector: Floats, out: Floats) -> None:
    """In each lane, add `vector @ matrices[component]` to `out`, for the component that `selection` marks."""
    for component in range(len(matrices)):
        if is_any_below(0.5 - load_row(selection, component), 0.0):
            for row in range(len(vector)):
                weight = select_below(0.5, load_row(selection, component), load_row(vector, row), 0.0)
                for column in range(len(out)):
                    add_to_row(out, column, matrices[component, row, column] * weight)


@jit_inner
def unwhiten_points(proposal: ProposalArrays, z: Floats, x: Floats) -> None:
    """Write to `x` the points whose standard scores in the selected components are `z`."""
    for entry in range(len(x)):
        mean = broadcast(0.0)
        for component in range(len(proposal.means)):
            mean += proposal.means[component, entry] * load_row(proposal.selection, component)
        store_row(x, entry, mean)
    add_product(proposal.axes, proposal.selection, z, x)


@jit_inner
def compute_log_weight(density: Density, proposal: ProposalArrays, x: Floats, is_proposed: bool) -> Any:
    """Return the log ratio of the posterior to the proposal, or -inf outside the posterior's support."""
    filter_at(density, x)
    value = compute_log_density(density, x) - compute_log_proposal(
        density.trie.rows, proposal, x, is_proposed
    )
    for entry in range(len(x)):
        value = select_below(0.0, load_row(x, entry), value, -math.inf)
    return select_below(value, math.inf, value, -math.inf)


@jit_inner
def draw_proposal(proposal: ProposalArrays, rng: Generator, x: Floats) -> None:
    """Write a draw from the proposal to each lane of `x`."""
    z = proposal.z[0]
    fill_rows(proposal.selection, 0.0)
    for lane in range(LANE_COUNT):
        component = draw_index(proposal.weights, 1.0, rng) if len(proposal.weights) > 1 else 0
        proposal.selection[component, lane] = 1
        radius = math.sqrt(proposal.nu / rng.chisquare(proposal.nu))
        for axis in range(len(z)):
            z[axis, lane] = radius * rng.standard_normal()
    unwhiten_points(proposal, z, x)


@jit
def compute_importance_weights(
    density: Density,
    proposal: ProposalArrays,
    rng: Generator,
    should_draw: bool,
    x: Floats,  # [block, entry, lane]: overwritten with draws from the proposal if `should_draw`
    log_weights: Floats,  # [block, lane]
    responsibilities: Floats,  # [block, term, lane]
) -> None:
    """Write the `log_weights` and the `responsibilities` at `x`."""
    for block in range(len(x)):
        if should_draw:
            draw_proposal(proposal, rng, x[block])
        store_row(log_weights, block, compute_log_weight(density, proposal, x[block], should_draw))
        copy_rows(proposal.responsibilities, responsibilities[block])


@jit_inner
def run_jumps(
    density: Density, proposal: ProposalArrays, rng: Generator, x: Floats, log_weight: Any, out: Floats
) -> Any:
    """Update the walkers `x` by one Metropolis step for each row of `out`, which gets the proposal's weight.

    `log_weight` is that of `x`. Return the walkers' new log weights, and their acceptance rates.
    """
    acceptance_count = broadcast(0.0)
    for jump in range(len(out)):
        for lane in range(LANE_COUNT):
            out[jump, lane] = rng.standard_exponential()
        threshold = load_row(out, jump)
        draw_proposal(proposal, rng, proposal.candidate)
        candidate_log_weight = compute_log_weight(density, proposal, proposal.candidate, TRUE)
        store_row(out, jump, candidate_log_weight)
        penalty = log_weight - candidate_log_weight
        for entry in range(len(x)):
            store_row(
                x,
                entry,
                select_below(penalty, threshold, load_row(proposal.candidate, entry), load_row(x, entry)),
            )
        log_weight = select_below(penalty, threshold, candidate_log_weight, log_weight)
        acceptance_count += select_below(penalty, threshold, 1.0, 0.0)
    return log_weight, acceptance_count / len(out)


@jit
def run_independence(
    density: Density,
    proposal: ProposalArrays,
    rng: Generator,
    x: Floats,  # [entry, lane]: the walkers, updated in place
    theta: Floats,  # [lane, step, entry]
    acceptance_rates: Floats,  # [step, lane]
    log_weights: Floats,  # [step, jump, lane]
) -> None:
    """Fill the last three arrays with a chain from `x`."""
    log_weight = compute_log_weight(density, proposal, x, FALSE)
    for step in range(len(log_weights)):
        log_weight, acceptance_rate = run_jumps(density, proposal, rng, x, log_weight, log_weights[step])
        store_row(acceptance_rates, step, acceptance_rate)
        record_theta(density, x, theta, step)
