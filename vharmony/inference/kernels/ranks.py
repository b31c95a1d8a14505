"""Rank normalisation (Vehtari et al. 2021) of draws whose sort order is known."""

from vharmony.inference.kernels.compiled import jit
from vharmony.models.tiers import Floats, Integers


@jit
def score_ranks(values: Floats, orders: Integers, table: Floats, scores: Floats, ordered: Floats) -> None:
    """Write the score of the rank of each of `values[row]`, with ties averaged, and the sorted values.

    `orders[row]` sorts the row, and `table` holds the scores of the ranks 1, 1.5, 2 …
    """
    value_count = values.shape[1]
    for row in range(len(values)):
        for rank in range(value_count):
            ordered[row, rank] = values[row, orders[row, rank]]
        first = 0
        for last in range(value_count):
            if last == value_count - 1 or ordered[row, last + 1] != ordered[row, last]:
                for rank in range(first, last + 1):
                    scores[row, orders[row, rank]] = table[first + last]
                first = last + 1
