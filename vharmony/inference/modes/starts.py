"""Starting points for EM, diverse enough that some lie in the basin of each mode with significant mass."""

import numpy as np
from numpy.random import Generator

from vharmony.inference.target import Target
from vharmony.models.tiers import Floats


def draw_random_starts(target: Target, rng: Generator, count: int) -> Floats:
    """Return `count` points with random emissions around the vowels' frequencies.

    For the HMM, half have transitions so sticky that EM first fits what is nearly a mixture. Starting points
    with uniformly random transitions seldom reach the harmonic mode.
    """
    theta = rng.standard_gamma(rng.choice([0.5, 2.0], (count, 1)), (count, target.size)) + 0.01
    variables = target.unpack(theta)
    tiers, corpus = target.model.tiers, target.model.corpus
    variables["emissions"] *= np.bincount(tiers.vowels, corpus.counts[tiers.owners], len(corpus.vowels)) + 1
    if "transitions" in variables:
        stickiness = np.resize([1000.0, 0.0, 20.0, 0.0], (count, 1, 1))
        variables["transitions"] += stickiness * np.eye(target.states)
    return target.normalise_rows(theta)


def draw_vowel_starts(target: Target, rng: Generator) -> Floats:
    """Return for each vowel a point at which one state has the words that contain it.

    A state for a few words, such as loans with a foreign vowel, is a narrow mode that random points miss.
    """
    corpus = target.model.corpus
    vowel_counts = target.model.tiers.vowel_counts(len(corpus.vowels))
    words_with_vowel = (vowel_counts > 0).T * corpus.counts  # [vowel, pattern]
    theta = draw_random_starts(target, rng, len(corpus.vowels))
    emissions = target.unpack(theta)["emissions"]
    if target.states == 2:
        emissions[:, 1] = corpus.counts @ vowel_counts + 1
    emissions[:, 0] = words_with_vowel @ vowel_counts + 0.1
    theta[:, 0] *= (words_with_vowel.sum(axis=1) + 1) / corpus.counts.sum()
    return target.normalise_rows(theta)


def draw_split_starts(target: Target, rng: Generator, optimum: Floats, count: int) -> Floats:
    """Return `count` copies of `optimum`, each with one random state dropped and another split in two."""
    points = np.arange(count)
    orders = np.tile(np.arange(target.states), (count, 1))
    dropped, split = rng.permuted(orders, axis=1)[:, [0, -1]].T
    orders[points, dropped] = split
    theta = optimum[target.get_permuted_indices(orders)] + 0.003
    emissions = target.unpack(theta)["emissions"]
    perturbation = np.exp(rng.normal(size=(count, emissions.shape[-1])))
    emissions[points, dropped] *= perturbation
    emissions[points, split] /= perturbation
    return target.normalise_rows(theta)


def build_state_masks(target: Target) -> Floats:
    """Return [state, entry]: 0 for the entries that involve the state, and 1 for the others."""
    masks = np.ones((target.states, target.size))
    states = np.arange(target.states)
    for name, values in target.unpack(masks).items():
        values[states, states] = 0
        if name == "transitions":
            values[states, :, states] = 0
    return masks
