"""A corpus as a prefix trie of its vowel tiers.

The mixture is an HMM that never changes state (Knowles 2012, §7.5). It ignores the order of the vowels, so
its tiers are sorted first and share many more prefixes. The same compiled code then serves both models.

That code takes a model's parameters as one flat vector, `theta`: the initial distribution, the rows of the
transitions if there are any, and the rows of the emissions.
"""

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np

from vharmony.inference.kernels.compiled import jit_inner
from vharmony.models.latent import LatentStateModel
from vharmony.models.tiers import Floats, Integers, Tiers

RESCALE_INTERVAL = 16
"""The number of vowels whose probabilities are multiplied before they are rescaled against underflow."""


class Trie(NamedTuple):
    """A node is a proper prefix of some tier. A leaf is a node and one last vowel: a distinct tier.

    Node 0 is the empty prefix, and parents precede their children. Leaves are sorted by count.
    """

    states: Integers  # 0, 1, …
    vowel_count: int
    has_transitions: bool
    rows: Integers  # [row + 1]: the offset of each probability vector in theta
    parent: Integers  # [node]
    vowel: Integers  # [node]
    rescale_count: Floats  # [node]: the words below it if it is at a rescaling depth, and otherwise 0
    leaf_parent: Integers
    leaf_vowel: Integers
    leaf_count: Integers


def specialise_for_two_states(function: Callable[..., Any]) -> Callable[..., Any]:
    """Return `function(states, trie, …)` without its first argument, whose length is the number of states.

    A tuple's length is a compile-time constant, so loops over it unroll. Specialising for every number of
    states would compile all the samplers again for each.
    """

    @jit_inner
    def dispatch_by_state_count(trie: Trie, *arguments: Any) -> Any:
        if len(trie.states) == 2:
            return function((0, 1), trie, *arguments)
        return function(trie.states, trie, *arguments)

    return dispatch_by_state_count


def build_trie(model: LatentStateModel, rows: Integers) -> Trie:
    """Return the trie of the corpus of `model`, whose probability vectors start at the offsets `rows`."""
    has_transitions = model.kernel == "hmm"
    vowel_count = len(model.corpus.vowels)
    counts = model.corpus.counts
    tiers = model.tiers if has_transitions else sort_vowels(model.tiers, vowel_count)
    edges = [np.zeros(1, np.int64)]  # an edge is parent × vowel_count + vowel
    rescale_counts = [np.zeros(1)]
    last_edges = tiers.vowels[tiers.starts]
    node_count = 1
    active = np.arange(len(counts))
    for depth in range(1, tiers.lengths.max()):
        active = active[tiers.lengths[active] > depth]
        new_edges, children = np.unique(last_edges[active], return_inverse=True)
        edges.append(new_edges)
        rescale_counts.append(np.bincount(children, counts[active]) * (depth % RESCALE_INTERVAL == 0))
        last_edges[active] = (node_count + children) * vowel_count + tiers.vowels[
            tiers.starts[active] + depth
        ]
        node_count += len(new_edges)
    leaf_edges, leaves = np.unique(last_edges, return_inverse=True)
    leaf_count = np.zeros(len(leaf_edges), np.int64)
    np.add.at(leaf_count, leaves, counts)
    order = np.argsort(leaf_count, kind="stable")
    parent, vowel = np.divmod(np.concatenate(edges), vowel_count)
    leaf_parent, leaf_vowel = np.divmod(leaf_edges[order], vowel_count)
    return Trie(
        states=np.arange(model.states),
        vowel_count=vowel_count,
        has_transitions=has_transitions,
        rows=rows,
        parent=parent,
        vowel=vowel,
        rescale_count=np.concatenate(rescale_counts),
        leaf_parent=leaf_parent,
        leaf_vowel=leaf_vowel,
        leaf_count=leaf_count[order],
    )


def sort_vowels(tiers: Tiers, vowel_count: int) -> Tiers:
    """Return `tiers` with each tier's vowels in descending order of frequency."""
    by_frequency = np.argsort(-np.bincount(tiers.vowels, minlength=vowel_count), kind="stable")
    offsets = tiers.owners * vowel_count
    vowels = by_frequency[np.sort(offsets + np.argsort(by_frequency)[tiers.vowels]) - offsets]
    if tiers.lengths.max() > RESCALE_INTERVAL:
        # Interleave long tiers: a long run of one vowel would underflow a state that is likeliest overall.
        block_counts = -(-tiers.lengths // RESCALE_INTERVAL)
        vowels = vowels[np.lexsort((tiers.positions % block_counts[tiers.owners], tiers.owners))]
    return Tiers(vowels, tiers.lengths)
