"""Forward-filter backward-sampling on the trie. For the mixture, this is blocked Gibbs sampling.

Given the state after a prefix, the state of the prefix's last vowel is independent of the rest of the word.
So the words that share a node and a next state are divided among the states by one multinomial draw, and
the cost of a sweep is linear in the nodes, whatever the counts.
"""

from typing import Any

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.dirichlet import draw_dirichlets
from vharmony.inference.kernels.filtering import Workspace, filter_forward
from vharmony.inference.kernels.lanes import broadcast, store_row
from vharmony.inference.kernels.trie import Trie, specialise_for_two_states
from vharmony.models.tiers import Floats

MAX_BERNOULLI_TRIAL_COUNT = 12
"""Up to this many trials, a uniform variate for each is faster than one binomial variate."""


@jit
def run_forward_backward(
    trie: Trie, work: Workspace, prior: Floats, rng: Generator, theta: Floats, out: Floats
) -> None:
    """Starting from `theta`, run one sweep for each row of `out`, and record the parameters there."""
    counts = np.empty(len(theta))
    for step in range(len(out)):
        for entry in range(len(theta)):
            store_row(work.theta, entry, broadcast(out[step - 1, entry] if step else theta[entry]))
        filter_forward(trie, work)
        draw_counts(trie, work, 0, rng, counts)
        draw_dirichlets(rng, trie.rows, prior, counts, out[step])


@specialise_for_two_states
@jit
def draw_counts(states: Any, trie: Trie, work: Workspace, lane: int, rng: Generator, counts: Floats) -> None:
    """Draw the states under one `lane` of a filtered workspace, and write each entry's count to `counts`."""
    state_count, vowel_count = len(states), trie.vowel_count
    theta, predicted = work.theta, work.predicted
    emissions = len(theta) - state_count * vowel_count
    word_counts = np.zeros(len(predicted), np.int64)  # [node × state]: by the state after the node
    weights = np.empty(state_count)
    tail_sums = np.zeros(state_count + 1)
    counts[:] = 0
    # Visit the leaves, and then the nodes from the deepest up.
    visit_count = len(trie.leaf_count) + len(trie.parent) - 1
    for visit in range(visit_count):
        node = visit_count - visit
        is_leaf = visit < len(trie.leaf_count)
        parent = (trie.leaf_parent[visit] if is_leaf else trie.parent[node]) * state_count
        emission = emissions + (trie.leaf_vowel[visit] if is_leaf else trie.vowel[node])
        for next_state in range(1 if is_leaf else state_count):
            remaining = trie.leaf_count[visit] if is_leaf else word_counts[node * state_count + next_state]
            if remaining == 0:
                continue
            if not (is_leaf or trie.has_transitions):
                word_counts[parent + next_state] += remaining
                counts[emission + next_state * vowel_count] += remaining
                continue
            for k in range(state_count - 1, -1, -1):
                weights[k] = predicted[parent + k, lane] * theta[emission + k * vowel_count, lane]
                if not is_leaf:
                    weights[k] *= theta[(k + 1) * state_count + next_state, lane]
                tail_sums[k] = tail_sums[k + 1] + weights[k]
            for k in range(state_count):
                assigned = remaining
                if weights[k] < tail_sums[k]:
                    assigned = _draw_binomial(rng, remaining, weights[k] / tail_sums[k])
                word_counts[parent + k] += assigned
                counts[emission + k * vowel_count] += assigned
                if not is_leaf:
                    counts[(k + 1) * state_count + next_state] += assigned
                remaining -= assigned
                if remaining == 0:
                    break
    for k in range(state_count):
        counts[k] = word_counts[k]


@jit_inner
def _draw_binomial(rng: Generator, trial_count: int, probability: float) -> int:
    """Return a binomial variate."""
    if trial_count > MAX_BERNOULLI_TRIAL_COUNT:
        return rng.binomial(trial_count, probability)
    success_count = 0
    for _ in range(trial_count):
        success_count += rng.random() < probability
    return success_count
