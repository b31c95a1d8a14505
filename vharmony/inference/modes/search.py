"""Finding the posterior's modes by EM from many points, and their masses by Laplace's approximation.

An optimum is a point where EM ended. A mode is a distinct optimum that has been refined and approximated.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import permutations

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.em import run_squarem
from vharmony.inference.kernels.lanes import LANE_COUNT, from_lanes, to_lanes
from vharmony.inference.kernels.tempering import compute_log_odds
from vharmony.inference.labels.alignment import match_states, match_to_point
from vharmony.inference.modes.gaussian import Gaussian
from vharmony.inference.modes.starts import (
    build_state_masks,
    draw_random_starts,
    draw_split_starts,
    draw_vowel_starts,
)
from vharmony.inference.modes.transform import PowerTransform
from vharmony.inference.target import Target
from vharmony.models.tiers import Floats

MAX_LOG_DENSITY_GAP = 40.0
"""An optimum this far below the best is discarded: no difference in volume makes up for it."""
MIN_PROPOSED_MASS = 1e-4
"""A mode of less mass is excluded from proposals."""
MIN_STARTING_MASS = 0.02
"""No chain starts in a mode of less mass."""
MAX_SAME_MODE_DISTANCE = 2.0
"""Optima within this many standard deviations are one mode."""
MAX_MODE_COUNT = 8
MAX_LABELLED_MODE_COUNT = 24
"""Under a prior that differs by state, each labelling of an optimum is a mode. Four states have this many."""
MAX_ROUND_COUNT = 6

type Mode = tuple[Floats, Gaussian]


@dataclass(frozen=True, eq=False)
class Modes:
    """The modes with significant mass, in descending order of mass, and the other optima."""

    transform: PowerTransform
    gaussians: list[Gaussian]
    theta: Floats  # [mode, entry]
    masses: Floats  # [mode], summing to about 1
    other_optima: Floats  # [optimum, entry]
    empty_state_gaussians: list[Gaussian]
    """The regions where states are almost empty. Their density is too low for a mode, but their volume is
    large, since those states' emissions are unconstrained. Under a sparse prior they count as modes."""

    @property
    def starting_mode_count(self) -> int:
        """The number of modes in which chains start."""
        if self.transform.is_sparse:  # the masses can then be wrong a hundredfold
            return len(self.masses)
        return max(1, int(np.sum(self.masses >= MIN_STARTING_MASS)))

    def draw_dispersed(self, rng: Generator, count: int) -> Floats:
        """Return `count` points, with twice the posterior's spread, around each starting mode in turn."""
        modes = np.arange(count) % self.starting_mode_count
        z = 4 * rng.standard_normal((count, self.transform.target.dimension))
        x = [self.gaussians[mode].to_x(scores) for mode, scores in zip(modes, z, strict=True)]
        # Averaging keeps every probability above half of the mode's, however sparse the prior is.
        return (self.transform.to_theta(np.array(x)) + self.theta[modes]) / 2

    def compute_fractions(self, theta: Floats) -> Floats:
        """Return [mode]: the fraction of the points `theta` for which it is the nearest optimum."""
        target = self.transform.target
        optima = target.compute_profiles(np.vstack([self.theta, self.other_optima[:MAX_MODE_COUNT]]))
        if len(optima) == 1:
            return np.ones(1)
        points = target.compute_profiles(theta)
        rows = np.arange(len(points))[:, None]
        distances = [
            ((points[rows, match_states(points, optimum)] - optimum) ** 2).sum(axis=(1, 2))
            for optimum in optima
        ]
        return np.bincount(np.argmin(distances, axis=0), minlength=len(optima))[: len(self.theta)] / len(
            theta
        )


def find_modes(target: Target, rng: Generator) -> Modes:
    """Run EM from random points and from perturbations of the best optimum, until a round finds no better."""
    transform = PowerTransform(target)
    pseudocounts = transform.prior - 1 / transform.powers  # for the transformed density
    optima, values = _find_optima(target, rng, pseudocounts)
    is_candidate = values > values.max() - MAX_LOG_DENSITY_GAP
    candidates = optima[is_candidate][np.argsort(-values[is_candidate])]
    max_count = MAX_MODE_COUNT
    modes = _refine_distinct(transform, candidates, pseudocounts, 2 * max_count)
    if not target.is_exchangeable:
        max_count = MAX_LABELLED_MODE_COUNT
        distinct = np.array([theta for theta, _ in modes])
        candidates = np.vstack(
            [distinct, _find_best_labellings(target, distinct, pseudocounts, 3 * max_count)]
        )
        modes = _refine_distinct(transform, candidates, pseudocounts, 3 * max_count)
    empty_state_modes = _find_empty_state_modes(transform, modes[0][0], pseudocounts, values.max())

    points, gaussians = zip(*modes, *empty_state_modes, strict=True)
    theta = np.array(points)
    log_masses = _estimate_log_masses(transform, theta, gaussians)
    mode_count = len(theta) if transform.is_sparse else len(modes)
    masses = np.exp(log_masses - np.logaddexp.reduce(log_masses[:mode_count]))
    retained_count = min(max_count, np.sum(masses[:mode_count] > MIN_PROPOSED_MASS))
    retained, dropped = np.split(np.argsort(-masses[:mode_count]), [retained_count])
    _, one_per_level = np.unique(-values[~is_candidate].round(), return_index=True)
    return Modes(
        transform=transform,
        gaussians=[gaussians[index] for index in retained],
        theta=theta[retained],
        masses=masses[retained],
        other_optima=np.vstack([theta[dropped], optima[~is_candidate][one_per_level]]),
        empty_state_gaussians=[
            gaussians[index]
            for index in range(mode_count, len(theta))
            if masses[index] > MIN_PROPOSED_MASS / 10
        ],
    )


def fit_em(
    target: Target,
    starts: Floats,
    pseudocounts: Floats,
    *,
    cycle_count: int,
    tolerance: float,
    max_gap: float = np.inf,
    masks: Floats | None = None,
) -> tuple[Floats, Floats]:
    """Return the points that `kernels.em.run_squarem` reaches from `starts`, and their objectives."""
    points = to_lanes(starts)
    masks = np.ones_like(points) if masks is None else to_lanes(masks)
    objectives = np.full((len(points), LANE_COUNT), -np.inf)
    run_squarem(
        target.trie, target.work, pseudocounts, masks, cycle_count, tolerance, max_gap, points, objectives
    )
    return from_lanes(points)[: len(starts)], objectives.ravel()[: len(starts)]


def _find_optima(target: Target, rng: Generator, pseudocounts: Floats) -> tuple[Floats, Floats]:
    """Return the optima of every round of the search, and their objectives."""
    batch_size = 16 * (target.states - 1) or 1
    optima = np.empty((0, target.size))
    values = np.empty(0)
    starts = np.vstack([draw_random_starts(target, rng, 3 * batch_size // 2), draw_vowel_starts(target, rng)])
    for _ in range(MAX_ROUND_COUNT):
        previous_best = values.max(initial=-np.inf)
        new_optima, new_values = fit_em(
            target, starts, pseudocounts, cycle_count=60, tolerance=0.02, max_gap=MAX_LOG_DENSITY_GAP
        )
        optima = np.vstack([optima, new_optima])
        values = np.append(values, new_values)
        if values.max() < previous_best + 0.5 or np.all(values > values.max() - 0.5):
            break
        starts = draw_random_starts(target, rng, batch_size)
        starts = np.vstack([starts, draw_split_starts(target, rng, optima[values.argmax()], batch_size)])
    return optima, values


def _find_best_labellings(target: Target, optima: Floats, pseudocounts: Floats, max_count: int) -> Floats:
    """Return each of `optima` under its `max_count` best assignments of states to the prior's kinds."""
    orders = np.array(list(permutations(range(target.states))))
    first, second = np.nonzero(np.triu(target.kinds[:, None] == target.kinds, 1))
    indices = target.get_permuted_indices(orders[np.all(orders[:, first] < orders[:, second], axis=1)])
    log_priors = np.array([logs[indices] @ pseudocounts for logs in np.log(optima)])
    values = log_priors + target.log_likelihood(optima)[:, None]
    best = np.argsort(-values)[:, :max_count]
    is_candidate = np.take_along_axis(values, best, axis=1) > values.max() - MAX_LOG_DENSITY_GAP
    is_candidate[0] = True  # a strong prior can move an optimum far
    return optima[np.nonzero(is_candidate)[0][:, None], indices[best[is_candidate]]]


def _refine_distinct(
    transform: PowerTransform, optima: Floats, pseudocounts: Floats, max_count: int
) -> list[Mode]:
    """Refine `optima` one block at a time, and return up to `max_count` that are in no earlier one's mode."""
    target = transform.target
    modes: list[Mode] = []

    def is_outside(points: Floats, theta: Floats, gaussian: Gaussian) -> np.ndarray:
        aligned = target.permute_states(points, match_to_point(target, points, theta))
        return np.linalg.norm(gaussian.to_z(transform.to_x(aligned)), axis=1) > MAX_SAME_MODE_DISTANCE

    for _ in range(max_count // 4):
        refined, values = fit_em(target, optima[:LANE_COUNT], pseudocounts, cycle_count=300, tolerance=1e-4)
        refined = refined[np.argsort(-values)]
        optima = optima[LANE_COUNT:]
        for mode in modes:
            if len(refined):
                refined = refined[is_outside(refined, *mode)]
        while len(refined) and len(modes) < max_count:
            modes.append((refined[0], Gaussian.from_mode(transform, refined[0])))
            is_new = is_outside(np.concatenate([refined, optima]), *modes[-1])
            optima = optima[is_new[len(refined) :]]
            refined = refined[1:][is_new[1 : len(refined)]]
        if not len(optima) or len(modes) == max_count:
            break
    return modes


def _find_empty_state_modes(
    transform: PowerTransform, theta: Floats, pseudocounts: Floats, best_value: float
) -> list[Mode]:
    """Empty one state of `theta` after another and refit the rest, while the result could hold any mass."""
    target = transform.target
    # The Occam penalty of all states: half the log word count for each parameter, plus the sparse priors'.
    penalty = target.size * np.log1p(target.trie.leaf_count.sum()) / 2
    penalty += np.log(transform.prior / target.prior).sum()
    masks = build_state_masks(target)
    modes = []
    for empty_count in range(1, target.states):
        starts = target.normalise_rows(theta * masks + 1e-9)
        points, values = fit_em(target, starts, pseudocounts, cycle_count=20, tolerance=0.1, masks=masks)
        best = values.argmax()
        if values[best] < best_value - MAX_LOG_DENSITY_GAP / 2 - penalty * empty_count / target.states:
            break
        theta = points[best]
        masks = np.delete(masks, best, axis=0) * masks[best]
        modes.append((theta, Gaussian.from_mode(transform, theta)))
    return modes


def _estimate_log_masses(transform: PowerTransform, theta: Floats, gaussians: Sequence[Gaussian]) -> Floats:
    """Return Laplace's estimates, corrected for a prior that is sparser than the transform's."""
    target = transform.target
    log_masses, _ = transform.evaluate_density(transform.to_x(theta))
    log_masses += [gaussian.log_volume for gaussian in gaussians]
    if transform.is_sparse:
        counts = np.floor(target.compute_expected_counts(theta)[1] + 0.3)
        log_masses += [
            compute_log_odds(target.trie.rows, target.prior, transform.prior, row) for row in counts
        ]
    return log_masses
