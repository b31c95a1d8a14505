"""A posterior predictive check of the counts of adjacent vowel pairs."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from vharmony.datasets.vowel_pairs import count_vowel_pairs
from vharmony.inference.schemes import TRIE_KERNELS
from vharmony.inference.target import find_kernel_name
from vharmony.intervals import Measure
from vharmony.models.harmony import Harmony
from vharmony.models.harmony.background import CONCENTRATIONS
from vharmony.models.latent import LatentStateModel
from vharmony.models.model import Model
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats

REPLICATE_COUNT = 200
SLOW_MODEL_REPLICATE_COUNT = 40


@dataclass(frozen=True, eq=False)
class PairCheck:
    """The observed counts of adjacent vowel pairs, and their posterior predictive distribution."""

    vowels: tuple[str, ...]
    observed: Floats  # [vowel, next vowel]
    predicted: Measure  # [vowel, next vowel]: the counts in corpora drawn from the posterior predictive

    @property
    def outside(self) -> np.ndarray:
        """[vowel, next vowel]: whether the count lies outside its predictive interval."""
        return (self.observed < self.predicted.low) | (self.observed > self.predicted.high)

    @property
    def residuals(self) -> Floats:
        """[vowel, next vowel]: the count minus its prediction, in predictive standard deviations."""
        return (self.observed - self.predicted.mean) / np.maximum(self.predicted.draws.std(0), 0.5)

    @property
    def misplaced(self) -> float:
        """The share of the pairs that would have to move for the counts to equal their predictions."""
        return float(np.abs(self.observed - self.predicted.mean).sum() / (2 * self.observed.sum()))

    def to_dict(self) -> dict[str, Any]:
        """Return the share of the cells outside their intervals, and `misplaced`."""
        return {"outside": float(self.outside.mean()), "misplaced": self.misplaced}


def check_pairs(model: Model, tree: xr.DataTree, seed: int | np.random.Generator = 0) -> PairCheck:
    """Return the check of any `model`, with replicates drawn from its fit `tree`."""
    rng = np.random.default_rng(seed)
    if find_kernel_name(model) in TRIE_KERNELS and isinstance(model, LatentStateModel):
        predicted = _simulate_by_state(model, list(model.iter_draws(tree, REPLICATE_COUNT)), rng)
    elif type(model) is Harmony:
        predicted = _simulate_by_context(model, list(model.iter_draws(tree, SLOW_MODEL_REPLICATE_COUNT)), rng)
    else:
        corpora = (model.simulate(draw, rng) for draw in model.iter_draws(tree, SLOW_MODEL_REPLICATE_COUNT))
        predicted = np.array([count_vowel_pairs(corpus) for corpus in corpora])
    return PairCheck(model.corpus.names, count_vowel_pairs(model.corpus), Measure(predicted.astype(float)))


def _simulate_by_context(model: Harmony, draws: list[Parameters], rng: np.random.Generator) -> np.ndarray:
    """Return counts [replicate, vowel, next vowel], redrawing each vowel given its observed context."""
    contexts = model.contexts
    vowel_count = len(model.corpus.vowels)
    totals = np.bincount(contexts.token_contexts, model.corpus.counts[model.tiers.owners]).astype(np.int64)
    pairs = np.zeros((len(draws), vowel_count + 2, vowel_count))
    for replicate, draw in zip(pairs, draws, strict=True):
        alpha = CONCENTRATIONS[draw["concentration"]] * np.exp(model.predict_next_vowel(draw, contexts))
        gammas = rng.gamma(alpha) + 1e-300
        np.add.at(
            replicate, contexts.earlier[:, 0], rng.multinomial(totals, gammas / gammas.sum(1, keepdims=True))
        )
    return pairs[:, :vowel_count]


def _simulate_by_state(
    model: LatentStateModel, draws: list[Parameters], rng: np.random.Generator
) -> np.ndarray:
    """Return counts [replicate, vowel, next vowel], tracking word counts by state and vowel per position."""
    draws = (draws * REPLICATE_COUNT)[:REPLICATE_COUNT]
    transitions = np.array([model.state_changes(draw) for draw in draws])
    emissions = np.array([draw["emissions"] for draw in draws])
    position_totals = np.bincount(model.tiers.positions, model.corpus.counts[model.tiers.owners]).astype(int)
    state_counts = rng.multinomial(position_totals[0], transitions[:, 0])
    word_counts = rng.multinomial(state_counts, emissions)  # [replicate, state, vowel]
    pairs = np.zeros((REPLICATE_COUNT, emissions.shape[2], emissions.shape[2]), np.int64)
    for survival_rate in position_totals[1:] / position_totals[:-1]:
        next_state_counts = rng.multinomial(
            rng.binomial(word_counts, survival_rate), transitions[:, 1:, None]
        ).sum(1)
        emitted = rng.multinomial(
            next_state_counts, emissions[:, None]
        )  # [replicate, vowel, state, next vowel]
        pairs += emitted.sum(2)
        word_counts = emitted.sum(1)
    return pairs
