"""The compiled chain. A sweep is a schedule of Metropolis moves on the grammar, and one HMC transition."""

import math
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.inference.harmony.arrays import BINDING, CONCENTRATION, PRESENT, ROLE, SPREAD, Data, Density
from vharmony.inference.harmony.density import add_expected_pairs, evaluate_density, set_grammars
from vharmony.inference.harmony.factors import is_effective
from vharmony.inference.kernels.categorical import draw_index
from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.hamiltonian import (
    HMCParameters,
    adapt_step_size,
    build_transition,
    jitter_trajectory,
)
from vharmony.inference.kernels.lanes import LANE_COUNT, copy_rows, store_row
from vharmony.inference.kernels.metropolis import TRUE
from vharmony.models.harmony.grammars import MIRRORED_ROLES, TRANSPARENCY_PRIOR
from vharmony.models.tiers import Floats, Integers

SITE, VOWEL, TOGGLE, REPLACE, RENAME, SCALE = range(6)
"""The types of move: a new value at one site; a vowel's role and transparency together; adding or removing a
system; one system for another; the same system under another feature; a step in the spread or the
concentration."""

with np.errstate(divide="ignore"):
    LOG_TRANSPARENCY_PRIOR = np.log(TRANSPARENCY_PRIOR)


class Moves(NamedTuple):
    """The schedule of one sweep, the grammar's prior, and the proposal distributions."""

    schedule: Integers  # [move, 3]: its type, its feature, and its site
    probabilities: Floats  # [move]: that it is attempted in a sweep
    log_combination_prior: Floats  # [the features that are present, as a bit mask]
    log_scale_prior: Floats  # [site of the last row, value]
    log_site_prior: Floats  # [feature, site, value]; not read for a transparency, which depends on the role
    site_proposal: Floats  # [feature, site, value]
    birth_proposal: Floats  # the same for a new system, all of whose sites must be plausible at once


class Sweeps(NamedTuple):
    """The output of `run_sweeps`. Every array has the axis of lanes last."""

    grammars: Integers  # [sweep, feature + 1, site]
    z: Floats  # [sweep, axis]
    coefficients: Floats  # [sweep, coefficient]
    log_density: Floats  # [sweep]: of the grammar and z
    stats: Floats  # [sweep, statistic]: of the HMC transition
    expected_pairs: Floats  # [sweep, position × previous vowel × vowel]


_run_transition = build_transition(evaluate_density)


@jit
def run_sweeps(
    density: Density,
    moves: Moves,
    rng: Generator,
    hmc: HMCParameters,
    target_accept: float,
    grammars: Integers,  # [lane, feature + 1, site], updated in place
    z: Floats,  # [axis, lane], updated in place
    out: Sweeps,
) -> HMCParameters:
    """Fill `out` with a chain from `grammars` and `z`, and return `hmc` as adapted to `target_accept`."""
    data, _, work = density
    log_densities = np.empty((2, LANE_COUNT))  # of the current grammars, and of the proposed ones
    no_gradient = np.empty((0, LANE_COUNT))
    log_ratios = np.empty(LANE_COUNT)
    next_moves = np.empty(LANE_COUNT, np.int64)
    set_grammars(density, grammars)
    store_row(log_densities, 0, evaluate_density(density, z, no_gradient, TRUE))
    for sweep in range(len(out.z)):
        next_moves[:] = 0
        while True:
            # Each lane advances to its next move that changes the likelihood, and all are scored together.
            proposed = grammars.copy()
            has_proposal = False
            for lane in range(LANE_COUNT):
                next_moves[lane], log_ratios[lane] = _find_next_proposal(
                    data, moves, next_moves[lane], grammars[lane], proposed[lane], rng
                )
                has_proposal |= log_ratios[lane] > -math.inf
            set_grammars(density, proposed)
            if not has_proposal:
                break
            store_row(log_densities, 1, evaluate_density(density, z, no_gradient, TRUE))
            for lane in range(LANE_COUNT):
                log_ratio = log_densities[1, lane] - log_densities[0, lane] + log_ratios[lane]
                if log_ratio > -rng.standard_exponential():
                    log_densities[0, lane] = log_densities[1, lane]
                    _copy_grammar(proposed[lane], grammars[lane])
        step_size, step_count = jitter_trajectory(hmc, rng)
        _run_transition(density, rng, step_size, step_count, z, out.stats[sweep])
        hmc = adapt_step_size(hmc, out.stats[sweep], target_accept, sweep)
        store_row(log_densities, 0, evaluate_density(density, z, no_gradient, TRUE))
        copy_rows(z, out.z[sweep])
        copy_rows(work.coefficients, out.coefficients[sweep])
        add_expected_pairs(data, work, out.expected_pairs[sweep])
        for lane in range(LANE_COUNT):
            _copy_grammar(grammars[lane], out.grammars[sweep, :, :, lane])
            out.log_density[sweep, lane] = log_densities[0, lane] + _compute_log_prior(
                data, moves, grammars[lane]
            )
    return hmc


@jit_inner
def _find_next_proposal(
    data: Data, moves: Moves, first_move: int, grammar: Integers, proposed: Integers, rng: Generator
) -> tuple[int, float]:
    """Run the schedule from `first_move` until a proposal, left in `proposed`, changes the likelihood.

    Return the index of the following move and the proposal's log ratio, which is -inf at the schedule's end.
    """
    for move in range(first_move, len(moves.schedule)):
        log_ratio = _propose_move(moves, move, grammar, proposed, rng)
        if math.isnan(log_ratio):
            continue
        log_ratio += _compute_log_prior(data, moves, proposed) - _compute_log_prior(data, moves, grammar)
        if log_ratio > -math.inf and _changes_likelihood(data, grammar, proposed):
            return move + 1, log_ratio
        if log_ratio > -rng.standard_exponential():
            _copy_grammar(proposed, grammar)
        else:
            _copy_grammar(grammar, proposed)
    return len(moves.schedule), -math.inf


@jit_inner
def _propose_move(moves: Moves, move: int, grammar: Integers, proposed: Integers, rng: Generator) -> float:
    """Change `proposed`, a copy of `grammar`. Return the log ratio of the proposals, or NaN if unchanged."""
    if rng.random() > moves.probabilities[move]:
        return math.nan
    move_type, feature, site = moves.schedule[move, 0], moves.schedule[move, 1], moves.schedule[move, 2]
    if move_type == SCALE:
        step = 1 + int((3 if site == SPREAD else 10) * rng.random() ** 2)
        value = grammar[-1, site] + (step if rng.random() < 0.5 else -step)
        if not 0 <= value < moves.log_scale_prior.shape[1]:
            return math.nan
        proposed[-1, site] = value
        return 0.0
    if move_type == TOGGLE:
        return _toggle_system(moves, feature, proposed[feature], rng)
    if move_type in (REPLACE, RENAME):
        feature_count = len(grammar) - 1
        other = (feature + 1 + int(rng.random() * (feature_count - 1))) % feature_count
        system_count = grammar[feature, PRESENT] + grammar[other, PRESENT]
        if move_type == REPLACE and system_count == 1:
            log_ratio = _toggle_system(moves, feature, proposed[feature], rng)
            return log_ratio + _toggle_system(moves, other, proposed[other], rng)
        if move_type == RENAME and system_count and other != feature:
            is_mirrored = rng.random() < 0.5
            _copy_system(grammar[feature], proposed[other], is_mirrored)
            _copy_system(grammar[other], proposed[feature], is_mirrored)
            return 0.0
        return math.nan
    if not grammar[feature, PRESENT]:
        return math.nan
    vowel_count = (grammar.shape[1] - ROLE) // 2
    log_ratio = 0.0
    is_changed = False
    for offset in range(2 if move_type == VOWEL else 1):  # the role, and then the transparency
        index = site + offset * vowel_count
        probabilities = moves.site_proposal[feature, index]
        proposed[feature, index] = draw_index(probabilities, 1.0, rng)
        is_changed |= proposed[feature, index] != grammar[feature, index]
        log_ratio += math.log(
            probabilities[grammar[feature, index]] / probabilities[proposed[feature, index]]
        )
    return log_ratio if is_changed else math.nan


@jit_inner
def _changes_likelihood(data: Data, grammar: Integers, proposed: Integers) -> bool:
    """Return whether the likelihoods of two grammars can differ. If not, the prior decides a move."""
    for row in range(len(grammar)):
        is_changed = False
        for site in range(grammar.shape[1]):
            is_changed |= grammar[row, site] != proposed[row, site]
        if is_changed and (
            row == len(grammar) - 1
            or is_effective(data, row, grammar[row])
            or is_effective(data, row, proposed[row])
        ):
            return True
    return False


@jit_inner
def _toggle_system(moves: Moves, feature: int, sites: Integers, rng: Generator) -> float:
    """Remove the system `sites`, or draw a new one. Return the log ratio of the proposals."""
    sites[PRESENT] = 1 - sites[PRESENT]
    log_probability = 0.0
    for site in range(PRESENT + 1, len(sites)):
        if sites[PRESENT]:
            sites[site] = draw_index(moves.birth_proposal[feature, site], 1.0, rng)
        log_probability += math.log(moves.birth_proposal[feature, site, sites[site]])
    return -log_probability if sites[PRESENT] else log_probability


@jit_inner
def _copy_system(sites: Integers, out: Integers, is_mirrored: bool) -> None:
    """Copy `sites` to `out`, with the two classes exchanged if `is_mirrored`."""
    for site in range(len(sites)):
        is_role = ROLE <= site < (len(sites) + ROLE) // 2
        out[site] = MIRRORED_ROLES[sites[site]] if is_mirrored and is_role else sites[site]


@jit_inner
def _compute_log_prior(data: Data, moves: Moves, grammar: Integers) -> float:
    """Return the log prior of `grammar`, with the sites of absent systems summed out."""
    vowel_count = (grammar.shape[1] - ROLE) // 2
    total = moves.log_scale_prior[SPREAD, grammar[-1, SPREAD]]
    total += moves.log_scale_prior[CONCENTRATION, grammar[-1, CONCENTRATION]]
    combination = 0
    for feature in range(len(grammar) - 1):
        sites = grammar[feature]
        if sites[PRESENT]:
            combination += 1 << feature
            for site in range(PRESENT + 1, ROLE + vowel_count):
                total += moves.log_site_prior[feature, site, sites[site]]
            for vowel in range(vowel_count):
                in_class = sites[ROLE + vowel] > 0 and data.in_domain[sites[BINDING], vowel]
                total += LOG_TRANSPARENCY_PRIOR[0 if in_class else 1, sites[ROLE + vowel_count + vowel]]
    return total + moves.log_combination_prior[combination]


@jit_inner
def _copy_grammar(source: Integers, out: Integers) -> None:
    """Copy `source` to `out`."""
    for row in range(len(source)):
        for site in range(source.shape[1]):
            out[row, site] = source[row, site]
