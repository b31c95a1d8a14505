"""Which hidden states are exchangeable, and the canonical order of exchangeable states."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import numpy as np

from vharmony.datasets.vowels import Vowel
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Integers

STATE_DIMS = ("state", "next_state")


def find_exchangeable_states(
    log_density: Callable[[Parameters], Any],
    points: Sequence[Parameters],
    dims: Mapping[str, Sequence[str]],
    state_count: int,
) -> Integers:
    """Return [state]: the first state whose swap with it leaves `log_density` the same at all `points`."""

    def swap_states(point: Parameters, first: int, second: int) -> Parameters:
        order = np.arange(state_count)
        order[[first, second]] = second, first
        swapped = dict(point)
        for name, variable_dims in dims.items():
            for axis, dim in enumerate(variable_dims):
                if dim in STATE_DIMS:
                    swapped[name] = np.take(swapped[name], order, axis)
        return swapped

    expected = [log_density(point) for point in points]
    kinds = np.arange(state_count)
    for state in range(1, state_count):
        for first in np.unique(kinds[:state]):
            actual = [log_density(swap_states(point, first, state)) for point in points]
            if np.allclose(actual, expected, rtol=1e-9, atol=1e-5):
                kinds[state] = first
                break
    return kinds


def rank_vowels(vowels: Sequence[Vowel]) -> Integers:
    """Return each vowel's rank, with front, unrounded and high vowels first. Aligned states follow it."""
    keys = [(vowel.backness or 0, bool(vowel.rounded), vowel.height or 0, vowel.name) for vowel in vowels]
    return np.argsort(sorted(range(len(keys)), key=keys.__getitem__))
