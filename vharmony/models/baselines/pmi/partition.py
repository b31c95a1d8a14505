"""Steps 4 and 5 of Caplan & Kodner's learner: partition the vowels, and collapse a feature.

A partition is an array `sides` with an entry per vowel group: +1 or -1 for its class, and 0 if it is neutral.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import combinations

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.vowels import CUTS, FEATURES, Vowel


def run_two_means(rows: NDArray) -> NDArray[np.bool_] | None:
    """Return which `rows` are in the 2-means cluster of the first, or None if all rows are equal.

    Columns are scaled to unit variance. Lloyd's algorithm is started from every pair of rows and the
    clustering with the lowest cost is returned, so the result is deterministic.
    """
    column_sd = rows.std(0)
    is_variable = column_sd > 1e-12
    points = rows[:, is_variable] / column_sd[is_variable]
    initial_centres = map(np.array, combinations(points, 2))
    clusterings = [_run_lloyd(points, centres) for centres in initial_centres if not np.allclose(*centres)]
    if not clusterings:
        return None
    labels, _ = min(clusterings, key=lambda clustering: round(clustering[1], 9))
    return labels == labels[0]


def _run_lloyd(points: NDArray, centres: NDArray) -> tuple[NDArray[np.int64], float]:
    """Return the cluster labels and the within-cluster sum of squares at convergence."""
    previous_cost = np.inf
    while True:
        squared_distances = ((points[:, None] - centres) ** 2).sum(-1)
        labels = squared_distances.argmin(1)
        cost = float(squared_distances.min(1).sum())
        if cost >= previous_cost:
            return labels, cost
        previous_cost = cost
        centres = np.stack([points[labels == cluster].mean(0) for cluster in (0, 1)])


def generate_feature_partitions(
    groups: Sequence[Sequence[Vowel]], pair_counts: NDArray, active_indices: NDArray
) -> Iterator[NDArray]:
    """Yield the partition of the groups at `active_indices` that each feature cut proposes.

    Two harmonies produce four clusters, and the best 2-means clustering of those may match neither. A group
    without a side in the feature joins the class with which it co-occurs more. A group that co-occurs more
    with the opposite class is neutral. The cut must account for two vowels per class, as one fits any cut.
    """
    expected = compute_expected_counts(pair_counts)
    group_sizes = np.array([len(group) for group in groups])
    is_active = np.isin(range(len(groups)), active_indices)
    for _, cut in CUTS:
        sides = np.zeros(len(groups), int)
        for index in active_indices:
            member_sides = {cut(vowel) for vowel in groups[index] if vowel.features}
            sides[index] = member_sides.pop() if len(member_sides) == 1 else 0
        if {1, -1} <= set(sides):
            first_ratio, second_ratio = (
                (pair_counts @ (sides == side)) / (expected @ (sides == side)).clip(1e-9) for side in (1, -1)
            )
            preferred_sides = np.sign(first_ratio - second_ratio).astype(int) * is_active
            if min(group_sizes @ ((sides == side) & (preferred_sides == side)) for side in (1, -1)) > 1:
                yield np.where(sides == -preferred_sides, 0, preferred_sides)


def compute_divergence(pair_counts: NDArray, sides: NDArray) -> float:
    """Return the Poisson divergence E - O + O ln(O / E) of the pairs that mix the classes of `sides`."""
    is_mixed = np.outer(sides, sides) < 0
    observed = pair_counts[is_mixed].sum()
    expected = compute_expected_counts(pair_counts)[is_mixed].sum()
    return float(expected - observed + (observed * np.log(observed / expected) if observed else 0))


def compute_expected_counts(pair_counts: NDArray) -> NDArray:
    """Return the counts expected under independence, given the margins of `pair_counts`."""
    return np.outer(pair_counts.sum(1), pair_counts.sum(0)) / pair_counts.sum()


def collapse_features(
    vowels: Sequence[Vowel], indices: Sequence[int], features: Collection[str], class_members: Collection[str]
) -> list[list[int]]:
    """Return the `indices` of `vowels`, grouped so that a group's vowels differ only in `features`.

    Each feature is binarised by its first cut, so that Turkish e and a, or Finnish ö and o, are grouped. ATR
    never distinguishes groups. When it is collapsed, a joins e or ə if it is among the `class_members`. A
    vowel of unknown sound is a group by itself.
    """
    groups: dict[object, list[int]] = {}
    for index in indices:
        vowel = vowels[index]
        key: object = index
        if vowel.features:
            is_first_class = {name: feature.cuts[0](vowel) == 1 for name, feature in FEATURES.items()}
            if "atr" in features and vowel.name in class_members and not (vowel.rounded or vowel.is_high):
                is_first_class["backness"] = True
            key = tuple(value for name, value in is_first_class.items() if name not in ("atr", *features))
        groups.setdefault(key, []).append(index)
    return list(groups.values())
