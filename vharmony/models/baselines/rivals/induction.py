"""Greedy constraint induction: add the constraint with the highest likelihood gain, and refit the weights.

P(word | length) ∝ exp(-Σ weight × violations). Expectations are estimated by importance sampling: strings are
sampled exactly under the default projection's constraints, and weighted by those of the other projections.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache

import numpy as np
from scipy.sparse import csr_array
from scipy.special import xlogy

from vharmony.datasets.alternations.features import Features
from vharmony.models.baselines.alternation.inventory import BOUNDARY, Integers, Inventory, Mask
from vharmony.models.baselines.rivals.phonotactics import (
    ORDERS,
    Constraint,
    Slot,
    build_ngram_indicator,
    count_ngrams,
    get_slot_mask,
    list_natural_classes,
    sample_strings,
)
from vharmony.models.baselines.rivals.ranking import Floats

MAX_CLASS_COUNTS = {1: 600, 2: 600, 3: 100}  # by n-gram order
SAMPLES_PER_WORD = 15
MIN_SAMPLE_COUNT = 600
MAX_SAMPLE_COUNT = 15_000
MIN_SAMPLES_PER_LENGTH = 20
SHORTLIST_LENGTH = 12
WEIGHT_GRID = np.array([0.25, 0.5, 0.75, 1, 1.5, 2, 3, 4, 6, 8])
L2_PENALTY = 1e-5
NEWTON_DAMPING = 1.0
MAX_STEP_SIZE = 1.0
FINAL_REFIT_COUNT = 2


@dataclass(frozen=True)
class EncodedConstraint:
    """An unweighted constraint, with its `build_ngram_indicator` and its violations in the training words."""

    tier_index: int
    slots: tuple[Slot, ...]
    indicator: Floats
    observed: float


@dataclass(frozen=True)
class ConstraintSpace:
    """Every constraint of one order on one projection: the product of the options in `slots`."""

    tier_index: int
    slots: list[list[Slot]]
    masks: list[Floats]  # per slot, [option, segment code]
    observed: Floats  # the violations of each constraint, flattened


class Induction:
    """The state of one induction. `tiers` are the projected classes, starting with that of every segment."""

    def __init__(
        self, words: Integers, inventory: Inventory, tiers: Sequence[Features], rng: np.random.Generator
    ) -> None:
        self.words = words
        self.inventory = inventory
        self.tiers = tiers
        self.rng = rng
        self.alphabet: Mask = inventory.count_codes(words) > 0
        self.alphabet[BOUNDARY] = False
        self.tier_masks = [inventory.select_class(tier) & self.alphabet for tier in tiers]
        lengths, counts = np.unique(np.diff(np.flatnonzero(words == BOUNDARY)) - 1, return_counts=True)
        self.word_lengths = lengths[::-1]
        self.length_counts = counts[::-1]
        self.base_sample_count = int(
            np.clip(SAMPLES_PER_WORD * counts.sum(), MIN_SAMPLE_COUNT, MAX_SAMPLE_COUNT)
        )
        self.sample_count = self.base_sample_count
        self.ess = float(self.sample_count)
        self.constraints: list[EncodedConstraint] = []
        self.weights: Floats = np.zeros(0)

    def induce_constraints(self, min_gain: float, max_constraint_count: int) -> tuple[Constraint, ...]:
        """Return the constraints of positive weight, searching unigrams, then bigrams, then trigrams."""
        self._refit_weights()
        for order in ORDERS:
            tier_count = len(self.tiers) if order > 1 else 1
            spaces = [self._build_space(tier_index, order) for tier_index in range(tier_count)]
            while len(self.constraints) < max_constraint_count and not self._is_sample_degenerate():
                proposals = (self._find_best_constraint(space, min_gain) for space in spaces)
                best = max(filter(None, proposals), key=lambda proposal: proposal[0], default=None)
                if best is None:
                    break
                _, weight, constraint = best
                self.constraints.append(constraint)
                self.weights = np.append(self.weights, weight)
                self._refit_weights()
        for _ in range(FINAL_REFIT_COUNT):
            self._refit_weights()
        return tuple(
            Constraint(constraint.slots, self.tiers[constraint.tier_index], float(weight))
            for constraint, weight in zip(self.constraints, self.weights, strict=True)
            if weight > 0
        )

    def _is_sample_degenerate(self) -> bool:
        """Return whether the ESS is too low to estimate expectations, even at `MAX_SAMPLE_COUNT`."""
        return self.sample_count == MAX_SAMPLE_COUNT and self.ess < MIN_SAMPLE_COUNT / 2

    def _refit_weights(self) -> None:
        """Sample new strings, more of them if the previous ESS was low, and take one Newton step."""
        required_count = self.base_sample_count * self.sample_count / self.ess / 2
        self.sample_count = int(np.clip(required_count, self.base_sample_count, MAX_SAMPLE_COUNT))
        # The strings are stratified by length.
        stratum_sizes = np.maximum(
            self.sample_count * self.length_counts // self.length_counts.sum(), MIN_SAMPLES_PER_LENGTH
        )
        self.stratum_indices = np.repeat(np.arange(len(stratum_sizes)), stratum_sizes)
        self.stratum_offsets = np.cumsum(stratum_sizes) - stratum_sizes
        penalties = {order: np.zeros((len(self.inventory),) * order) for order in ORDERS}
        for constraint, weight in zip(self.constraints, self.weights, strict=True):
            if constraint.tier_index == 0:
                table = penalties[len(constraint.slots)]
                table += weight * constraint.indicator.reshape(table.shape)
        strings = sample_strings(penalties, self.alphabet, self.word_lengths[self.stratum_indices], self.rng)
        self.count_sample_ngrams = cache(
            lambda tier_index, order: count_ngrams(strings, self.tier_masks[tier_index], order)
        )
        violations = np.zeros((stratum_sizes.sum(), len(self.constraints)))
        for column, constraint in enumerate(self.constraints):
            counts = self.count_sample_ngrams(constraint.tier_index, len(constraint.slots))
            violations[:, column] = counts @ constraint.indicator
        proposal_weights = self.weights * [constraint.tier_index == 0 for constraint in self.constraints]
        self._update_importance_weights(violations @ (self.weights - proposal_weights))
        self._take_newton_step(violations)
        self._update_importance_weights(violations @ (self.weights - proposal_weights))

    def _take_newton_step(self, violations: Floats) -> None:
        """Update the non-negative `weights` by a damped Newton step. `violations` is [string, constraint]."""
        stratum_totals = np.add.reduceat(violations * self.importance_weights[:, None], self.stratum_offsets)
        second_moments = (violations.T * self.importance_weights) @ violations
        hessian = second_moments - (stratum_totals.T / self.length_counts) @ stratum_totals
        observed = [constraint.observed for constraint in self.constraints]
        gradient = stratum_totals.sum(axis=0) - observed - L2_PENALTY * self.weights
        is_free = (self.weights > 0) | (gradient > 0)
        damped_hessian = hessian[np.ix_(is_free, is_free)] + NEWTON_DAMPING * np.eye(is_free.sum())
        step = np.linalg.solve(damped_hessian, gradient[is_free])
        self.weights[is_free] += step / max(1, np.abs(step).max(initial=0) / MAX_STEP_SIZE)
        self.weights = self.weights.clip(0)

    def _update_importance_weights(self, penalties: Floats) -> None:
        """Set `ess` and `importance_weights` ∝ exp(-penalties), which sum to each length's word count."""
        ratios = np.exp(
            np.minimum.reduceat(penalties, self.stratum_offsets)[self.stratum_indices] - penalties
        )
        scales = self.length_counts / np.add.reduceat(ratios, self.stratum_offsets)
        weights = ratios * scales[self.stratum_indices]
        self.importance_weights = weights
        self.ess = float(weights.sum() ** 2 / (weights @ weights))

    def _build_space(self, tier_index: int, order: int) -> ConstraintSpace:
        """Return the constraints of `order` on a tier. An outer slot of an n-gram can match a boundary."""
        tier_mask = self.tier_masks[tier_index]
        classes = list_natural_classes(self.inventory, tier_mask, MAX_CLASS_COUNTS[order])
        boundary: tuple[Slot, Mask] = None, get_slot_mask(None, self.inventory)
        slots, masks = [], []
        for position in range(order):
            options = [*classes, boundary] if order > 1 and position in (0, order - 1) else classes
            slots.append([slot for slot, _ in options])
            masks.append(np.array([mask for _, mask in options], float))
        counts = count_ngrams(self.words, tier_mask, order).sum(axis=0)
        return ConstraintSpace(tier_index, slots, masks, _sum_by_class(counts, masks))

    def _find_best_constraint(
        self, space: ConstraintSpace, min_gain: float
    ) -> tuple[float, float, EncodedConstraint] | None:
        """Return (gain, weight, constraint) for the best constraint of `space`, or None below `min_gain`.

        Constraints are shortlisted by their gain under a Poisson model of the violations. Of those that tie,
        the first is retained, which has the largest classes.
        """
        counts = self.count_sample_ngrams(space.tier_index, len(space.masks))
        observed = space.observed
        expected = _sum_by_class(self.importance_weights @ counts, space.masks)
        deficit = np.maximum(expected - observed, 0)
        # (E - O)² / E bounds the Poisson gain, which is rarely below a third of the true gain.
        eligible = np.flatnonzero(deficit**2 > expected * (min_gain / 3))
        if not len(eligible):
            return None
        poisson_gains = deficit[eligible] + xlogy(observed[eligible], observed[eligible] / expected[eligible])
        top_count = min(len(poisson_gains), 50 * SHORTLIST_LENGTH)
        top_indices = np.flatnonzero(
            poisson_gains >= np.partition(poisson_gains, -top_count)[-top_count] - 1e-6
        )
        _, distinct_indices = np.unique(-poisson_gains[top_indices].round(6), return_index=True)
        shortlist = eligible[top_indices[distinct_indices[:SHORTLIST_LENGTH]]]
        option_indices = np.transpose(np.unravel_index(shortlist, [len(masks) for masks in space.masks]))
        indicators = np.array(
            [
                build_ngram_indicator([masks[i] for masks, i in zip(space.masks, row, strict=True)])
                for row in option_indices
            ]
        )
        gains = self._compute_gains(counts, indicators, observed[shortlist])
        best, weight_index = np.unravel_index(gains.argmax(), gains.shape)
        if gains.max() < min_gain:
            return None
        slots = tuple(options[i] for options, i in zip(space.slots, option_indices[best], strict=True))
        constraint = EncodedConstraint(space.tier_index, slots, indicators[best], observed[shortlist[best]])
        return gains.max(), WEIGHT_GRID[weight_index], constraint

    def _compute_gains(self, counts: csr_array, indicators: Floats, observed: Floats) -> Floats:
        """Return -w O - Σ_words ln E[exp(-w v) | length] as [constraint, w in `WEIGHT_GRID`]."""
        violations = (counts @ indicators.T).astype(np.intp)
        shape = (len(self.length_counts), len(indicators), violations.max() + 1)
        cells = (self.stratum_indices[:, None] * shape[1] + np.arange(shape[1])) * shape[2] + violations
        histogram = np.bincount(cells.ravel(), np.repeat(self.importance_weights, shape[1]), np.prod(shape))
        totals = histogram.reshape(shape) @ np.exp(-np.outer(np.arange(shape[2]), WEIGHT_GRID))
        log_means = np.log(totals / self.length_counts[:, None, None] + np.finfo(float).tiny)
        return -np.outer(observed, WEIGHT_GRID) - np.tensordot(self.length_counts, log_means, 1)


def _sum_by_class(counts: Floats, masks: Sequence[Floats]) -> Floats:
    """Return the flattened counts of class n-grams, from the flattened `counts` of segment n-grams."""
    for class_masks in masks:
        counts = counts.reshape(class_masks.shape[1], -1).T @ class_masks.T
    return counts.ravel()
