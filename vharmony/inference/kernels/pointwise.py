"""The probability of each pattern under each draw of an HMM or a mixture, for leave-one-out.

The declared likelihood gives the same values, in 1,100 ms against 18 ms for 2,216 patterns and 1,000 draws.
"""

import numpy as np

from vharmony.inference.kernels.compiled import jit
from vharmony.models.tiers import Floats, Integers

MAX_PATTERN_LENGTH = 32
"""Nothing is rescaled, so longer patterns might underflow."""


@jit
def compute_pattern_probabilities(
    vowels: Integers, lengths: Integers, transitions: Floats, emissions: Floats
) -> Floats:
    """Return [pattern, draw] by the forward algorithm, reusing the prefix shared with the previous pattern.

    `transitions` is [1 + state, next state, draw], with the initial distribution first, and `emissions` is
    [vowel, state, draw].
    """
    state_count, draw_count = emissions.shape[1:]
    predicted = np.empty((lengths.max(), state_count, draw_count))  # p(prefix, next state)
    predicted[0] = transitions[0]
    probabilities = np.zeros((len(lengths), draw_count))
    start = previous_start = cached_length = 0
    for pattern, length in enumerate(lengths):
        shared = 0
        while (
            shared < min(cached_length, length - 1)
            and vowels[start + shared] == vowels[previous_start + shared]
        ):
            shared += 1
        for t in range(shared, length - 1):
            predicted[t + 1] = 0
            for k in range(state_count):
                current, emission = predicted[t, k], emissions[vowels[start + t], k]
                for j in range(state_count):
                    following, transition = predicted[t + 1, j], transitions[1 + k, j]
                    for draw in range(draw_count):
                        following[draw] += current[draw] * emission[draw] * transition[draw]
        for k in range(state_count):
            current, emission = predicted[length - 1, k], emissions[vowels[start + length - 1], k]
            for draw in range(draw_count):
                probabilities[pattern, draw] += current[draw] * emission[draw]
        previous_start = start
        cached_length = length - 1
        start += length
    return probabilities
