"""Observed over expected counts in a two-way table, with intervals that allow for words that share a stem.

With O a cell, R its row, C its column and N the table, the expected count is E = RC/N. By the delta method
a stem s moves log(O/E) by O_s/O - R_s/R - C_s/C + N_s/N, and the squares of these sum to its variance V.
The cell then has an effective Poisson count of 1/V, which gives Jeffreys' gamma interval.
"""

import numpy as np
from numpy.typing import NDArray
from scipy.special import gammaincinv

from vharmony.models.tiers import Floats


def estimate_ratios(
    rows: NDArray, columns: NDArray, weights: NDArray, stems: NDArray, group_count: int, level: float
) -> tuple[NDArray[np.int64], Floats, Floats, Floats, Floats]:
    """Return the counts, the expected counts, their ratio and its two bounds, each as [row, column].

    The array arguments have an entry for each occurrence. A ratio is NaN where the margins determine the
    count, as when all pairs have one trigger.
    """
    _, stems = np.unique(stems, return_inverse=True)
    keys, key_indices = np.unique((stems * group_count + rows) * group_count + columns, return_inverse=True)
    stem_counts = np.bincount(key_indices, weights)  # O_s, for each stem and cell that co-occur
    stem, row, column = np.unravel_index(keys, (stems.max() + 1, group_count, group_count))

    def sum_by_cell(values: NDArray) -> Floats:
        """Return the sums [row, column] of `values`, which has an entry for each key."""
        return (
            np.bincount(row * group_count + column, values, group_count**2)
            .reshape(group_count, group_count)
            .astype(float)
        )

    def sum_by_stem(groups: NDArray) -> Floats:
        """Return the counts [stem, group], given the row or the column of each key."""
        return (
            np.bincount(stem * group_count + groups, stem_counts, (stem[-1] + 1) * group_count)
            .reshape(-1, group_count)
            .astype(float)
        )

    observed = sum_by_cell(stem_counts)
    stem_row_totals, stem_column_totals = sum_by_stem(row), sum_by_stem(column)
    row_totals, column_totals = observed.sum(1), observed.sum(0)
    total = stem_counts.sum()
    expected = np.outer(row_totals, column_totals) / total
    is_estimable = np.outer(*((margin > 0) & (margin < total) for margin in (row_totals, column_totals)))

    # A stem's influence on log E is the sum of these two. The first includes the grand total's term.
    row_influence = stem_row_totals / row_totals.clip(1) - stem_row_totals.sum(1, keepdims=True) / total
    column_influence = stem_column_totals / column_totals.clip(1)
    expected_variance = (
        (row_influence**2).sum(0)[:, None]
        + 2 * row_influence.T @ column_influence
        + (column_influence**2).sum(0)
    )
    cross_term = sum_by_cell(stem_counts * (row_influence[stem, row] + column_influence[stem, column]))
    # The variance of O, which is O²V.
    variance = (
        sum_by_cell(stem_counts**2) - 2 * observed * cross_term + observed**2 * expected_variance
    ).clip(0)

    # A small cell cannot estimate its dispersion, so each gets one average stem of the table as a prior.
    dispersion = (variance + np.mean(stem_counts**2)) / (observed + stem_counts.mean())
    divisor = np.where(is_estimable, expected, np.nan)
    ratio = observed / divisor
    low, high = (
        gammaincinv(observed / dispersion + 0.5, tail) * dispersion / divisor
        for tail in ((1 - level) / 2, (1 + level) / 2)
    )
    return observed.round().astype(np.int64), expected, ratio, np.minimum(low, ratio), np.maximum(high, ratio)
