"""Matching the states of each draw to those of a pivot.

Every method is the same loop over features [draw, state, feature]: give each draw the order of states that
scores best against the pivot, then compute a new pivot from the mean of the aligned draws.
"""

from collections.abc import Callable

import numpy as np
from scipy.optimize import linear_sum_assignment

from vharmony.inference.layout import Layout
from vharmony.models.tiers import Floats, Integers

MAX_ITERATION_COUNT = 30


def match_states(features: Floats, pivot: Floats) -> Integers:
    """Return [draw, k]: the state of each draw that the optimal assignment gives the pivot's state k."""
    draw_count, state_count, _ = features.shape
    scores = (features.reshape(draw_count * state_count, -1) @ pivot.T).reshape(draw_count, state_count, -1)
    if state_count == 2:
        is_swapped = scores[:, 0, 1] + scores[:, 1, 0] > scores[:, 0, 0] + scores[:, 1, 1]
        return np.stack([is_swapped, ~is_swapped], axis=1).astype(np.int64)
    # Where the greedy choice is a permutation, it is already optimal.
    orders = scores.argmax(axis=1)
    for draw in np.flatnonzero((1 << orders).sum(axis=1) != (1 << state_count) - 1):
        orders[draw] = linear_sum_assignment(scores[draw].T, maximize=True)[1]
    return orders


def match_to_point(layout: Layout, theta: Floats, pivot: Floats) -> Integers:
    """Return [point, k]: the orders that match each point of `theta` to the point `pivot`."""
    return match_states(layout.compute_profiles(theta), layout.compute_profiles(pivot))


def iterate_matching(
    features: Floats, pivot: Floats, make_pivot: Callable[[Floats], Floats] = np.asarray
) -> Integers:
    """Return [draw, k]: the fixed point of matching and of `make_pivot(mean)`, starting from `pivot`."""
    orders = match_states(features, pivot)
    for _ in range(MAX_ITERATION_COUNT):
        previous_orders = orders
        orders = match_states(features, make_pivot(compute_aligned_mean(features, orders)))
        if np.array_equal(previous_orders, orders):
            break
    return orders


def compute_aligned_mean(features: Floats, orders: Integers) -> Floats:
    """Return [state, feature]: the mean of `features` under `orders`."""
    return features[np.arange(len(orders))[:, None], orders].mean(axis=0)


def sort_states(layout: Layout, theta: Floats, orders: Integers, ranks: Integers | None) -> Integers:
    """Return the same alignment, with the states of each kind sorted by the mean of their vowels' `ranks`.

    Without emissions, they are sorted by their first parameter.
    """
    if ranks is not None and layout.dims.get("emissions") == ("state", "vowel"):
        keys = compute_aligned_mean(layout.unpack(theta)["emissions"], orders) @ ranks
    else:
        keys = compute_aligned_mean(layout.compute_profiles(theta), orders)[:, 0]
    by_kind = np.argsort(layout.kinds, kind="stable")
    return orders[:, np.lexsort((keys, layout.kinds))[np.argsort(by_kind)]]


def align_chains(layout: Layout, theta: Floats, ranks: Integers | None = None) -> Integers:
    """Return [chain, draw, k]: the orders that align `theta` by pivot (Marin, Mengersen & Robert 2005)."""
    points = theta.reshape(-1, layout.size)
    profiles = layout.compute_profiles(points)
    sample = profiles[:: max(1, len(profiles) // 50)]
    pivot = sample[sample.var(axis=1).sum(axis=1).argmax()]  # the draw with the most distinct states
    return sort_states(layout, points, iterate_matching(profiles, pivot), ranks).reshape(*theta.shape[:2], -1)
