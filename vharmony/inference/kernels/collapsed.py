"""Collapsed Gibbs sampling for the mixture (Knowles 2012, Appendix III).

With the parameters integrated out, and all counts taken without the word v₁ … vₙ itself,

    p(state = k | the other words' states) ∝ (α[k] + N[k]) Πₜ (β[k, vₜ] + N[k, vₜ] + rₜ) / (B[k] + T[k] + t)

where N[k] counts the words of state k, N[k, v] their vowels v and T[k] all their vowels, B[k] = Σᵥ β[k, v],
t counts from 0, and rₜ is how often vₜ has already occurred in the word.
"""

from typing import NamedTuple

import numpy as np
from numpy.random import Generator
from numpy.typing import NDArray

from vharmony.inference.kernels.categorical import draw_index
from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.dirichlet import draw_dirichlets
from vharmony.inference.kernels.trie import RESCALE_INTERVAL, sort_vowels
from vharmony.models.latent import LatentStateModel
from vharmony.models.tiers import Floats, Integers


class Words(NamedTuple):
    """A corpus as the collapsed sampler reads it."""

    states: tuple[int, ...]
    vowel_count: int
    starts: Integers  # [pattern + 1]: the index of its first token
    vowels: Integers  # [token]
    repeats: Floats  # [token]: rₜ
    counts: Integers  # [pattern]


def build_words(model: LatentStateModel) -> Words:
    """Return the corpus of `model` as `Words`."""
    vowel_count = len(model.corpus.vowels)
    tiers = sort_vowels(model.tiers, vowel_count)
    keys = tiers.owners * vowel_count + tiers.vowels
    order = np.argsort(keys, kind="stable")
    repeats = np.empty(len(keys))
    repeats[order] = np.arange(len(keys)) - np.searchsorted(keys[order], keys[order])
    starts = np.append(tiers.starts, len(keys))
    return Words(tuple(range(model.states)), vowel_count, starts, tiers.vowels, repeats, model.corpus.counts)


@jit
def run_collapsed_gibbs(
    words: Words, rows: Integers, prior: Floats, rng: Generator, assignments: NDArray[np.int8], out: Floats
) -> None:
    """Resample each word's state in `assignments` once for each row of `out`, and record parameters there."""
    state_count, vowel_count = len(words.states), words.vowel_count
    counts = np.zeros(len(prior))  # N[k], then N[k, v]; separate from the prior, so that they stay exact
    totals = np.zeros(state_count)  # T[k]
    prior_totals = np.zeros(state_count)  # B[k]
    weights = np.empty(state_count)
    for entry in range(state_count, len(prior)):
        prior_totals[(entry - state_count) // vowel_count] += prior[entry]
    word = 0
    for pattern in range(len(words.counts)):
        for _ in range(words.counts[pattern]):
            _count_word(words, pattern, assignments[word], 1.0, counts, totals)
            word += 1

    for step in range(len(out)):
        word = 0
        for pattern in range(len(words.counts)):
            start, stop = words.starts[pattern], words.starts[pattern + 1]
            cached_state = -1  # `weights` is valid for a word of this pattern in this state, until one moves
            total = 0.0
            for _ in range(words.counts[pattern]):
                old_state = assignments[word]
                if old_state != cached_state:
                    cached_state = old_state
                    total = 1.0
                    for k in range(state_count):
                        weights[k] = prior[k] + (counts[k] - (k == old_state))
                    for block in range(start, stop, RESCALE_INTERVAL):
                        scale = 1 / total
                        total = 0.0
                        for k in range(state_count):
                            # The old state's counts include the word: the same factors, in descending order.
                            sign, offset = (-1.0, 1.0) if k == old_state else (1.0, 0.0)
                            numerator, denominator = scale, 1.0
                            for token in range(block, min(block + RESCALE_INTERVAL, stop)):
                                entry = state_count + k * vowel_count + words.vowels[token]
                                numerator *= prior[entry] + (
                                    counts[entry] - offset + sign * words.repeats[token]
                                )
                                denominator *= prior_totals[k] + (totals[k] - offset + sign * (token - start))
                            weights[k] *= numerator / denominator
                            total += weights[k]
                new_state = draw_index(weights, total, rng)
                if new_state != old_state:
                    assignments[word] = new_state
                    cached_state = -1
                    _count_word(words, pattern, old_state, -1.0, counts, totals)
                    _count_word(words, pattern, new_state, 1.0, counts, totals)
                word += 1
        draw_dirichlets(rng, rows, prior, counts, out[step])


@jit
def draw_assignments(words: Words, rng: Generator, theta: Floats, assignments: NDArray[np.int8]) -> None:
    """Write each word's state, drawn given the parameters `theta`, to `assignments`."""
    state_count = len(words.states)
    word = 0
    for pattern in range(len(words.counts)):
        weights = theta[:state_count].copy()
        total = 1.0
        for token in range(words.starts[pattern], words.starts[pattern + 1]):
            for k in range(state_count):
                weights[k] *= theta[state_count + k * words.vowel_count + words.vowels[token]] / total
            total = weights.sum()
        for _ in range(words.counts[pattern]):
            assignments[word] = draw_index(weights, total, rng)
            word += 1


@jit_inner
def _count_word(
    words: Words, pattern: int, state: int, weight: float, counts: Floats, totals: Floats
) -> None:
    """Add `weight` words of `pattern` to the `counts` and `totals` of `state`."""
    start, stop = words.starts[pattern], words.starts[pattern + 1]
    counts[state] += weight
    totals[state] += weight * (stop - start)
    for token in range(start, stop):
        counts[len(words.states) + state * words.vowel_count + words.vowels[token]] += weight
