"""The strength of harmony in each group of pairs, computed from the regression's draws."""

import math
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from vharmony.evaluation.effects.design import Design, index_unique_rows
from vharmony.evaluation.effects.predictors import VOWEL_PREDICTORS
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.intervals import Interval, compute_intervals
from vharmony.models.tiers import Floats, Integers

MAX_DRAW_COUNT = 800
MAX_BATCH_CELL_COUNT = 1_000_000
MAX_UNBINNED_VALUE_COUNT = 20
BIN_COUNT = 6
"""The number of quantile bins for a numeric predictor that has more values than that, and than lists."""


@dataclass(frozen=True)
class Group:
    """The pairs that share some predictor values.

    Attributes
    ----------
    where : dict
        The value of each predictor that defines the group.
    pairs : int
        The number of pairs.
    strength : Interval or None
        The strength of harmony. None if less than one disharmonic pair is expected by chance.
    agreement : Interval
        The share of the pairs that agree.
    """

    where: dict[str, str | float]
    pairs: int
    strength: Interval | None
    agreement: Interval

    @property
    def label(self) -> str:
        return ", ".join(
            f"{value:.4g}" if isinstance(value, float) else str(value) for value in self.where.values()
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON values."""
        return serialise_attributes(self)


def measure_groups(
    design: Design, kinds: dict[str, str], coefficients: Floats, level: float
) -> tuple[list[Group], list[Group], Group]:
    """Return the groups by each combination of predictor values, by each single value, and of all pairs.

    The strength is the share of the disharmonic pairs expected by chance that do not occur, excluding
    copying. Under chance, a pair draws its target from its peers: the other pairs with the same list,
    position and predictors, except those in VOWEL_PREDICTORS.
    """
    choices = design.model.table
    cells = design.cells
    counts = cells["count"].to_numpy()
    values = pd.DataFrame(
        {name: _bin_values(column, cells) for name, column in design.values.items()}, cells.index
    )
    peer_values = values[[name for name in values if kinds[name] not in VOWEL_PREDICTORS]]
    peer_keys = pd.concat([cells[["list", "position_class", "target"]], peer_values], axis=1)
    peers = _build_sum_matrix(index_unique_rows(peer_keys)[0])
    totals = (choices.by_context @ counts)[choices.contexts][:, None]
    peer_counts = peers.T @ (peers @ totals) - 1
    is_disharmonic = (cells["agreement"].to_numpy() < 0)[:, None]
    weights = totals * is_disharmonic * (peer_counts > 0)

    tables = [values, *(values[[name]] for name in values if values.shape[1] > 1), values[[]]]
    groupings = list(map(index_unique_rows, tables))
    members = sparse.vstack([_build_sum_matrix(group_indices) for group_indices, _ in groupings], "csr")
    draws = coefficients[:: math.ceil(len(coefficients) / MAX_DRAW_COUNT)]
    batch_count = min(math.ceil(len(draws) * len(cells) / MAX_BATCH_CELL_COUNT), len(draws))
    sums = []
    for batch in np.array_split(draws.T, batch_count, axis=1):
        fitted = choices.compute_probabilities(batch) * totals
        without_copying = batch.copy()
        without_copying[design.copying] = 0
        probabilities = choices.compute_probabilities(without_copying)
        null_probabilities = (
            peers.T @ (peers @ (probabilities * totals)) - probabilities
        ) / peer_counts.clip(1)
        summands = probabilities * weights, null_probabilities * weights, fitted * is_disharmonic, fitted
        sums.append([members @ summand for summand in summands])
    observed, expected, disagreeing, fitted_totals = np.concatenate(sums, axis=2)
    strengths = compute_intervals((1 - observed / expected.clip(1e-12)).T, level)
    agreements = compute_intervals((1 - disagreeing / fitted_totals).T, level)
    pair_counts = (members @ counts).astype(int).tolist()

    groups: list[list[Group]] = []
    start = 0
    for table, (_, first_rows) in zip(tables, groupings, strict=True):
        records = table.iloc[first_rows].to_dict("records") or [{}]
        groups.append(
            [
                Group(
                    where={name: _to_int_if_integral(value) for name, value in record.items()},
                    pairs=pair_counts[index],
                    strength=strengths[index] if expected[index].mean() >= 1 else None,
                    agreement=agreements[index],
                )
                for index, record in enumerate(records, start)
                if pair_counts[index]
            ]
        )
        start += len(first_rows)
    combinations, *margins, (overall,) = groups
    return combinations, list(chain.from_iterable(margins)), overall


def _build_sum_matrix(group_indices: Integers) -> sparse.csr_array:
    """Return the matrix [group, cell] that sums the cells of each group."""
    return sparse.csr_array((np.ones(len(group_indices)), (group_indices, np.arange(len(group_indices)))))


def _bin_values(values: pd.Series, cells: pd.DataFrame) -> pd.Series:
    """Return `values`, replaced by the weighted means of quantile bins if too many are distinct."""
    if values.dtype == "category" or values.nunique() <= max(
        MAX_UNBINNED_VALUE_COUNT, cells["list"].nunique()
    ):
        return values
    edges = np.quantile(np.repeat(values, cells["count"]), np.linspace(0, 1, BIN_COUNT + 1)[1:-1])
    bins = np.searchsorted(np.unique(edges), values)
    sums = np.bincount(bins, values * cells["count"])
    return pd.Series((sums / np.bincount(bins, cells["count"]).clip(1))[bins])


def _to_int_if_integral(value: Any) -> Any:
    """Return a float such as 3.0 as an int, and any other value unchanged."""
    return int(value) if isinstance(value, float) and value.is_integer() else value
