"""The well-formedness of a new word under the harmony model, in each posterior draw."""

from dataclasses import replace

import numpy as np
from scipy.special import softmax

from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.intervals import Interval, compute_intervals
from vharmony.models.harmony import Harmony
from vharmony.models.harmony import grammars as space
from vharmony.models.harmony.background import CONCENTRATIONS
from vharmony.models.harmony.contexts import Contexts
from vharmony.models.harmony.measures import TOTAL_HARMONY_THRESHOLD
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Integers, Tiers

MAX_DRAW_COUNT = 250
REPLICATES_PER_DRAW = 8

TRIGGER_ONLY_ROLES = np.array([space.ROLES.index(space.Role(side, abs(side), 0)) for side in (0, 1, -1)])
"""[side]: the role of a vowel that imposes its class and never changes it."""


def compute_lexical_scores(posterior: Posterior, tiers: Tiers) -> Floats:
    """Return the log probabilities [draw, tier] under the full model, with frequencies and gaps."""
    likelihood = posterior.model.likelihood_of(tiers)
    return np.array([likelihood(draw, np) for draw in _select_draws(posterior)])


def compute_harmony_scores(posterior: Posterior, tiers: Tiers) -> Floats:
    """Return the log product [draw, tier] of the systems' factors, as in a maximum-entropy grammar.

    Speakers extend a language's harmony to new words, but not its accidental gaps. So the background terms,
    which absorbed those gaps during fitting, are omitted. So is a system too weak to be a harmony. Copying
    is included only if it is total.
    """
    model = posterior.model
    vowel_count = len(model.corpus.vowels)
    phonetic_sides = _get_phonetic_sides(model)
    contexts = Contexts.from_tiers(tiers, vowel_count)
    is_copy = contexts.earlier[:, :1] == np.arange(vowel_count)
    scores = []
    for draw in _select_draws(posterior):
        log_factors = np.log(_compute_factors(model, draw, contexts, phonetic_sides))[
            draw["active"] | bool(model.division)
        ].sum(0)
        if draw["copied"] > TOTAL_HARMONY_THRESHOLD:
            log_factors += is_copy * model.background.compute_copying(
                {name: value[None] for name, value in draw.items()}
            )
        scores.append(
            np.bincount(tiers.owners, log_factors[contexts.token_contexts, tiers.vowels], len(tiers.lengths))
        )
    return np.array(scores)


def compute_choice_probabilities(
    posterior: Posterior, scores: Floats, level: float, rng: np.random.Generator
) -> tuple[Interval, ...]:
    """Return the probability of each rival, from their `scores` [draw, form].

    The intervals include the Dirichlet variation of a single context around the grammar's probabilities.
    """
    probabilities = softmax(scores, axis=1)
    concentrations = CONCENTRATIONS[posterior.draws["concentration"][_select_draw_indices(posterior)]]
    # The rivals' vowels have only a proportional share of a context's concentration.
    vowel_fraction = min(probabilities.shape[1] / len(posterior.model.corpus.vowels), 1)
    gammas = (
        rng.gamma(
            np.tile(probabilities * (concentrations * vowel_fraction)[:, None], (REPLICATES_PER_DRAW, 1))
        )
        + 1e-300
    )
    intervals = compute_intervals(gammas / gammas.sum(1, keepdims=True), level)
    return tuple(
        Interval(mean, min(interval.low, mean), max(interval.high, mean), level)
        for mean, interval in zip(probabilities.mean(0).tolist(), intervals, strict=True)
    )


def _compute_factors(model: Harmony, draw: Parameters, contexts: Contexts, phonetic_sides: Floats) -> Floats:
    """Return the factors [feature, context, vowel], extended to where a rightward system has none.

    A system without a default class predicts nothing after a neutral vowel that blocks it, or that has no
    trigger before it. There the neutral vowel's phonetic class applies, as Finnish and Hungarian stems of i
    take front suffixes.
    """
    agreement = model.compute_agreement(draw)
    has_no_default = space.DEFAULT_SIDES[draw["binding"]] == 0
    # The direction of a symmetric system is not identifiable.
    is_symmetric = has_no_default & (agreement == agreement.mT).all((1, 2))
    draw = {**draw, "direction": draw["direction"] * ~is_symmetric}
    needs_fallback = has_no_default & (draw["direction"] == 0)
    is_neutral = needs_fallback[:, None] & (space.SIDES[draw["role"]] == 0)
    extended_draw = {
        **draw,
        "role": np.where(is_neutral, TRIGGER_ONLY_ROLES[phonetic_sides.astype(int)], draw["role"]),
    }
    factors = model.compute_factors(extended_draw, contexts)

    # The weight that would pass across the word's first vowel goes to that vowel as a trigger.
    vowel_count = len(model.corpus.vowels)
    earlier = contexts.earlier
    transparencies = np.pad(space.TRANSPARENCIES[draw["transparency"]], ((0, 0), (0, 2)), constant_values=1)
    history_lengths = (earlier < vowel_count).sum(1)
    first_vowels = earlier[np.arange(len(earlier)), (history_lengths - 1).clip(0)]
    first_vowel_only = np.full_like(earlier, vowel_count + 1)
    first_vowel_only[:, 0] = first_vowels
    opaque_draw = {**extended_draw, "transparency": np.zeros_like(draw["transparency"])}
    first_vowel_factors = model.compute_factors(opaque_draw, replace(contexts, earlier=first_vowel_only))
    return factors + (needs_fallback[:, None] * transparencies[:, earlier].prod(2))[..., None] * (
        first_vowel_factors - 1
    )


def _get_phonetic_sides(model: Harmony) -> Floats:
    """Return the class [feature, vowel] that each vowel's sound implies: 1, -1, or 0 for none."""
    leanings = model.grammars.leanings
    if model.division is None:
        return np.sign(leanings)
    features = np.sign(list(space.compute_leanings(model.corpus.vowels).values()))
    overlaps = features @ leanings[0]
    best_feature = np.abs(overlaps).argmax()
    return (
        features[[best_feature]]
        * np.sign(overlaps[best_feature])
        * (abs(overlaps[best_feature]) == np.abs(leanings).sum())
    )


def _select_draw_indices(posterior: Posterior) -> Integers:
    """Return at most MAX_DRAW_COUNT evenly spaced draw indices."""
    draw_count = len(posterior.draws["copied"])
    return np.linspace(0, draw_count - 1, min(draw_count, MAX_DRAW_COUNT)).astype(np.int64)


def _select_draws(posterior: Posterior) -> list[Parameters]:
    """Return the parameters of each selected draw."""
    names = *posterior.model.variables, "copied", "active"
    return [
        {name: posterior.draws[name][index] for name in names} for index in _select_draw_indices(posterior)
    ]
