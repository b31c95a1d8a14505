"""Parallel tempering in the prior's concentrations (van Havre, White, Rousseau & Mengersen 2015).

Under a concentration α far below 1, an entry with a count of 0 is nearly 0, and a Gibbs sweep gives it a
count with a probability of about α. So each walker has a ladder of replicas, from the model's prior up to one
under which counts leave 0 freely. Adjacent replicas swap their counts, with theta integrated out.

States that only a large change can empty or fill need jumps. Augment the counts with a theta from their
conditional under the top prior, and propose both: theta from an approximation at the modes, and counts given
theta. The importance weight is then the top rung's, times the counts' odds under the two priors.
"""

import math

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.backward_sampling import draw_counts
from vharmony.inference.kernels.compiled import jit
from vharmony.inference.kernels.dirichlet import draw_dirichlets
from vharmony.inference.kernels.filtering import Workspace, filter_forward
from vharmony.inference.kernels.lanes import LANE_COUNT, store_row
from vharmony.inference.kernels.metropolis import FALSE, ProposalArrays, compute_log_weight, draw_proposal
from vharmony.inference.kernels.power_transform import Density
from vharmony.inference.kernels.trie import Trie
from vharmony.models.tiers import Floats, Integers


def build_ladder(prior: Floats, top_prior: Floats, max_ratio: float) -> Floats:
    """Return concentrations [rung, entry] from `prior` to `top_prior`, in steps of at most `max_ratio`."""
    rung_count = 1 + math.ceil(math.log((top_prior / prior).max(), max_ratio))
    # Entries that do not change must be exactly equal, for `compute_log_odds` to skip them.
    return np.where(prior == top_prior, prior, np.geomspace(prior, top_prior, rung_count))


@jit
def sweep_ladder(
    trie: Trie,
    work: Workspace,
    priors: Floats,  # [rung, entry]: the model's first
    rng: Generator,
    sweep_count: int,
    theta: Floats,  # [lane, rung, entry]: the replicas, updated in place
    log_odds: Floats,  # [lane, rung - 1, 2]
) -> None:
    """Run Gibbs sweeps on every rung, each followed by swaps.

    `log_odds` gets the last sweep's log p(counts | this rung) / p(counts | the next), at the counts of this
    rung and at those of the next, before they are swapped.
    """
    rung_count, entry_count = priors.shape
    counts = np.empty((rung_count, LANE_COUNT, entry_count))
    sources = np.empty(rung_count, np.int64)  # [rung]: the rung whose counts it now holds
    for _ in range(sweep_count):
        for rung in range(rung_count):
            _draw_rung_counts(trie, work, rng, theta, rung, counts[rung])
        for lane in range(LANE_COUNT):
            for rung in range(rung_count):
                sources[rung] = rung
            for rung in range(rung_count - 2, -1, -1):  # descending, so that one draw can reach the bottom
                for side in range(2):
                    log_odds[lane, rung, side] = compute_log_odds(
                        trie.rows, priors[rung], priors[rung + 1], counts[sources[rung + side], lane]
                    )
                if log_odds[lane, rung, 0] - log_odds[lane, rung, 1] < rng.standard_exponential():
                    sources[rung], sources[rung + 1] = sources[rung + 1], sources[rung]
            for rung in range(rung_count):
                draw_dirichlets(rng, trie.rows, priors[rung], counts[sources[rung], lane], theta[lane, rung])


@jit
def jump_counts(
    density: Density, proposal: ProposalArrays, prior: Floats, rng: Generator, jump_count: int, theta: Floats
) -> None:
    """Update the lowest rung of theta [lane, rung, entry], whose `prior` differs from the density's."""
    rows, x = density.trie.rows, proposal.candidate
    counts = np.empty((LANE_COUNT, len(prior)))
    draw = np.empty(len(prior))  # a theta, and later the proposed counts
    penalties = np.empty((1, LANE_COUNT))
    _draw_rung_counts(density.trie, density.work, rng, theta, 0, counts)
    for _ in range(jump_count):
        for lane in range(LANE_COUNT):
            draw_dirichlets(rng, rows, density.prior, counts[lane], draw)
            for entry in range(len(prior)):
                x[entry, lane] = draw[entry] ** (1 / density.powers[entry])
        log_weight = compute_log_weight(density, proposal, x, FALSE)
        draw_proposal(proposal, rng, x)
        store_row(penalties, 0, log_weight - compute_log_weight(density, proposal, x, FALSE))
        for lane in range(LANE_COUNT):
            if penalties[0, lane] < math.inf:
                draw_counts(density.trie, density.work, lane, rng, draw)
                penalty = penalties[0, lane] + compute_log_odds(rows, prior, density.prior, counts[lane])
                if penalty - compute_log_odds(rows, prior, density.prior, draw) < rng.standard_exponential():
                    for entry in range(len(prior)):
                        counts[lane, entry] = draw[entry]
    for lane in range(LANE_COUNT):
        draw_dirichlets(rng, rows, prior, counts[lane], theta[lane, 0])


@jit
def _draw_rung_counts(
    trie: Trie, work: Workspace, rng: Generator, theta: Floats, rung: int, counts: Floats
) -> None:
    """Write `counts` [lane, entry], drawn given `theta[:, rung]`."""
    for entry in range(theta.shape[2]):
        for lane in range(LANE_COUNT):
            work.theta[entry, lane] = theta[lane, rung, entry]
    filter_forward(trie, work)
    for lane in range(LANE_COUNT):
        draw_counts(trie, work, lane, rng, counts[lane])


@jit
def compute_log_odds(rows: Integers, prior: Floats, other_prior: Floats, counts: Floats) -> float:
    """Return the log ratio of the Dirichlet-multinomial probabilities of `counts` under two priors."""
    value = 0.0
    for row in range(len(rows) - 1):
        prior_total = other_total = count_total = 0.0
        for entry in range(rows[row], rows[row + 1]):
            value += _compute_log_gamma_ratio(prior[entry], other_prior[entry], counts[entry])
            prior_total += prior[entry]
            other_total += other_prior[entry]
            count_total += counts[entry]
        value -= _compute_log_gamma_ratio(prior_total, other_total, count_total)
    return value


@jit
def _compute_log_gamma_ratio(a: float, b: float, count: float) -> float:
    """Return log Γ(a + count) Γ(b) / (Γ(b + count) Γ(a))."""
    if count == 0 or a == b:
        return 0.0
    return (math.lgamma(a + count) - math.lgamma(b + count)) - (math.lgamma(a) - math.lgamma(b))
