"""The forward filter on the trie, and the log likelihood and gradient that follow from it.

`predicted[node, k]` is the joint probability of the node's vowels and of state k at the next vowel.
The gradient times theta is the expected count of each event, which is the E step of Baum-Welch.
"""

from typing import Any, NamedTuple

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.lanes import (
    LANE_COUNT,
    add_to_row,
    allocate_lanes,
    broadcast,
    fill_rows,
    is_any_below,
    load_row,
    log,
    store_row,
)
from vharmony.inference.kernels.trie import Trie, specialise_for_two_states
from vharmony.models.tiers import Floats


class Workspace(NamedTuple):
    """Scratch arrays of lanes, which threads must not share. `d_x` is the log likelihood's gradient in x."""

    theta: Floats  # [entry]
    predicted: Floats  # [node × state]
    d_theta: Floats
    d_predicted: Floats
    joint: Floats  # [state]


def allocate_workspace(trie: Trie) -> Workspace:
    """Return a zeroed workspace for `trie`."""
    entry_count = trie.rows[-1]
    cell_count = len(trie.parent) * len(trie.states)
    return Workspace(
        *map(allocate_lanes, (entry_count, cell_count, entry_count, cell_count, len(trie.states)))
    )


@specialise_for_two_states
@jit_inner
def filter_forward(states: Any, trie: Trie, work: Workspace) -> None:
    """Fill `work.predicted` from `work.theta`, and store the total log rescaling in `work.joint[0]`."""
    theta, predicted, _, _, joint = work
    state_count, vowel_count = len(states), trie.vowel_count
    emissions = len(theta) - state_count * vowel_count
    log_scale = broadcast(0.0)
    for k in range(state_count):
        store_row(predicted, k, load_row(theta, k))
    for node in range(1, len(trie.parent)):
        parent = trie.parent[node] * state_count
        emission = emissions + trie.vowel[node]
        total = broadcast(0.0)
        for k in range(state_count):
            probability = load_row(predicted, parent + k) * load_row(theta, emission + k * vowel_count)
            store_row(joint, k, probability)
            total += probability
        if trie.rescale_count[node]:
            log_scale += trie.rescale_count[node] * log(total)
            for k in range(state_count):
                store_row(joint, k, load_row(joint, k) / total)
        for j in range(state_count):
            if trie.has_transitions:
                total = broadcast(0.0)
                for k in range(state_count):
                    total += load_row(joint, k) * load_row(theta, (k + 1) * state_count + j)
            else:
                total = load_row(joint, j)
            store_row(predicted, node * state_count + j, total)
    store_row(joint, 0, log_scale)


@specialise_for_two_states
@jit_inner
def sum_log_likelihood(states: Any, trie: Trie, work: Workspace) -> Any:
    """Return the log likelihood after `filter_forward`. Leaves of equal count share one logarithm."""
    theta, predicted, _, _, joint = work
    state_count, vowel_count = len(states), trie.vowel_count
    emissions = len(theta) - state_count * vowel_count
    value = load_row(joint, 0)
    product, count = broadcast(1.0), 0
    for leaf in range(len(trie.leaf_count)):
        if trie.leaf_count[leaf] != count or is_any_below(product, 1e-150):
            value += count * log(product)
            product, count = broadcast(1.0), trie.leaf_count[leaf]
        parent = trie.leaf_parent[leaf] * state_count
        emission = emissions + trie.leaf_vowel[leaf]
        total = broadcast(0.0)
        for k in range(state_count):
            total += load_row(predicted, parent + k) * load_row(theta, emission + k * vowel_count)
        product *= total
    return value + count * log(product)


@specialise_for_two_states
@jit_inner
def backpropagate_filter(states: Any, trie: Trie, work: Workspace) -> None:
    """Fill `work.d_theta` after `filter_forward`. `work.d_predicted` is zero on entry and on exit."""
    theta, predicted, d_theta, d_predicted, _ = work
    state_count, vowel_count = len(states), trie.vowel_count
    emissions = len(theta) - state_count * vowel_count
    fill_rows(d_theta, 0.0)
    for leaf in range(len(trie.leaf_count)):
        parent = trie.leaf_parent[leaf] * state_count
        emission = emissions + trie.leaf_vowel[leaf]
        total = broadcast(0.0)
        for k in range(state_count):
            total += load_row(predicted, parent + k) * load_row(theta, emission + k * vowel_count)
        d_joint = trie.leaf_count[leaf] / total
        for k in range(state_count):
            add_to_row(d_predicted, parent + k, d_joint * load_row(theta, emission + k * vowel_count))
            add_to_row(d_theta, emission + k * vowel_count, d_joint * load_row(predicted, parent + k))
    for node in range(len(trie.parent) - 1, 0, -1):
        parent = trie.parent[node] * state_count
        emission = emissions + trie.vowel[node]
        offset = node * state_count
        scale = broadcast(1.0)
        if trie.rescale_count[node]:
            total = broadcast(0.0)
            for k in range(state_count):
                total += load_row(predicted, parent + k) * load_row(theta, emission + k * vowel_count)
            scale = 1.0 / total
        for k in range(state_count):
            prefix_probability = load_row(predicted, parent + k)
            emission_probability = load_row(theta, emission + k * vowel_count)
            if trie.has_transitions:
                joint = prefix_probability * emission_probability * scale
                d_joint = broadcast(0.0)
                for j in range(state_count):
                    d_next = load_row(d_predicted, offset + j)
                    d_joint += d_next * load_row(theta, (k + 1) * state_count + j)
                    add_to_row(d_theta, (k + 1) * state_count + j, d_next * joint)
            else:
                d_joint = load_row(d_predicted, offset + k)
            d_joint *= scale
            add_to_row(d_predicted, parent + k, d_joint * emission_probability)
            add_to_row(d_theta, emission + k * vowel_count, d_joint * prefix_probability)
        for k in range(state_count):
            store_row(d_predicted, offset + k, broadcast(0.0))
    for k in range(state_count):
        store_row(d_theta, k, load_row(d_predicted, k))
        store_row(d_predicted, k, broadcast(0.0))


@jit
def evaluate_likelihood(
    trie: Trie, work: Workspace, theta: Floats, values: Floats, gradients: Floats
) -> None:
    """Write the log likelihood of each row of `theta` to `values`, and its gradient unless that is empty."""
    for first in range(0, len(theta), LANE_COUNT):
        lane_count = min(LANE_COUNT, len(theta) - first)
        for entry in range(theta.shape[1]):
            for lane in range(LANE_COUNT):
                work.theta[entry, lane] = theta[first + min(lane, lane_count - 1), entry]
        filter_forward(trie, work)
        store_row(work.joint, 0, sum_log_likelihood(trie, work))
        for lane in range(lane_count):
            values[first + lane] = work.joint[0, lane]
        if len(gradients):
            backpropagate_filter(trie, work)
            for lane in range(lane_count):
                for entry in range(theta.shape[1]):
                    gradients[first + lane, entry] = work.d_theta[entry, lane]
