"""ArviZ's convergence diagnostics on plain arrays, and the limits that they must meet.

A doubt is the message of a failed check. ArviZ is imported where it is used, since that takes most of a
second.
"""

import math
from collections.abc import Mapping
from dataclasses import dataclass
from functools import lru_cache
from typing import Any, NamedTuple

import numpy as np
from scipy.special import ndtri

from vharmony.inference.kernels.ranks import score_ranks
from vharmony.models.tiers import Floats

MAX_RHAT = 1.01
MIN_ESS = 400
MAX_PARETO_K = 0.7
MAX_LP_RHAT = 1.05
MIN_BFMI = 0.3
MIN_ACCEPTANCE_RATE = 0.01
TAIL_QUANTILES = 1 - 0.89, 0.89
"""Those of the tail ESS in `az.summary`."""


class Limits(NamedTuple):
    """The R-hat and the ESS that every monitored quantity must reach."""

    max_rhat: float = MAX_RHAT
    min_ess: int = MIN_ESS


DEFAULT_LIMITS = Limits()


@dataclass(frozen=True, eq=False)
class Diagnostics:
    """Arrays [entry]. They are NaN for a constant, and R-hat is NaN for one chain."""

    rhat: Floats
    ess_bulk: Floats
    ess_tail: Floats

    @property
    def max_rhat(self) -> float | None:
        return _to_json_number(np.fmax.reduce(self.rhat))

    @property
    def min_ess_bulk(self) -> float | None:
        return _to_json_number(np.fmin.reduce(self.ess_bulk))

    @property
    def min_ess_tail(self) -> float | None:
        return _to_json_number(np.fmin.reduce(self.ess_tail))

    def find_doubts(self, limits: Limits = DEFAULT_LIMITS) -> list[str]:
        """Return a message for each of `limits` that is not met."""
        doubts = []
        if self.max_rhat is None:
            doubts.append("R-hat needs at least two chains of at least eight draws that vary.")
        elif self.max_rhat > limits.max_rhat:
            doubts.append(
                f"The chains disagree: R-hat reaches {self.max_rhat:.3f}, and should be at most "
                f"{limits.max_rhat}."
            )
        ess = min(self.min_ess_bulk or 0, self.min_ess_tail or 0)
        if ess < limits.min_ess:
            doubts.append(f"The effective sample size is {ess:.0f}, and should be at least {limits.min_ess}.")
        return doubts


def diagnose_draws(theta: Floats) -> Diagnostics:
    """Return the rank-normalised split R-hat and the bulk and tail ESS of `theta` [chain, draw, entry]."""
    from arviz_stats.base import array_stats

    # ArviZ's default methods rank the draws again for each diagnostic. Ranking them once here, for its
    # "identity" estimators, takes 60 ms against 110 ms for 4 × 1,000 draws of 22 entries.
    chain_count, draw_count, entry_count = theta.shape
    rhat, ess_bulk, ess_tail = np.full((3, entry_count), np.nan)
    values = np.ascontiguousarray(np.moveaxis(theta, 2, 0))
    is_varying = np.ptp(values, axis=(1, 2)) > 0
    if draw_count >= 4 and is_varying.any():
        values = values[is_varying]
        halves = np.concatenate([values[..., : draw_count // 2], values[..., -(draw_count // 2) :]], axis=1)
        scores, ordered = _normalise_ranks(halves)
        ess_bulk[is_varying] = array_stats.ess(scores, method="identity")
        values = values.reshape(len(values), -1) if draw_count % 2 else ordered  # releases a copy
        quantiles = np.quantile(values, TAIL_QUANTILES, axis=1)[..., None, None]
        ess_tail[is_varying] = array_stats.ess(halves <= quantiles, method="identity").min(axis=0)
        if chain_count > 1:
            middle = ordered.shape[1] // 2
            medians = ordered[:, middle - 1 : middle + 1].mean(axis=1)
            halves = np.abs(halves - medians[:, None, None])
            folded = _normalise_ranks(halves)[0]
            with np.errstate(divide="ignore", invalid="ignore"):  # from constant chains
                rhats = [array_stats.rhat(ranks, method="identity") for ranks in (scores, folded)]
            rhat[is_varying] = np.fmax(*rhats)
    return Diagnostics(rhat, ess_bulk, ess_tail)


def compute_mcse(values: np.ndarray) -> Floats:
    """Return the Monte Carlo standard error of the mean of `values` [..., chain, draw], or 0 if undefined."""
    from arviz_stats.base import array_stats

    with np.errstate(all="ignore"):  # from a constant
        return np.nan_to_num(array_stats.mcse(np.asarray(values, float)))


def estimate_pareto_k(log_weights: Floats) -> float:
    """Return the shape of the upper tail of importance weights."""
    from arviz_stats.base import array_stats

    log_weights = log_weights[np.isfinite(log_weights)]
    if len(log_weights) < 50:
        return math.inf
    if np.ptp(log_weights) < 1e-6:
        return 0.0
    with np.errstate(all="ignore"):
        shape = float(array_stats.psislw(-log_weights)[1])  # it takes log likelihoods, the weights' inverses
    return math.inf if math.isnan(shape) else shape


def find_event_doubts(events: np.ndarray, limits: Limits) -> list[str]:
    """Check the booleans `events` [chain, draw, event].

    R-hat says little about a rare event. So each probability must be as precise as 0.5 is at `min_ess`.
    """
    max_mcse = compute_mcse(np.moveaxis(events, 2, 0)).max()
    tolerance = 0.5 / math.sqrt(limits.min_ess)
    if max_mcse <= tolerance:
        return []
    return [f"The chains mix slowly: a probability has an MCSE of {max_mcse:.3f}, above {tolerance:.3f}."]


def find_log_density_doubts(stats: Mapping[str, Any], limits: Limits) -> list[str]:
    """Check the R-hat of `stats["lp"]`, if there is one."""
    lp = _get_statistic(stats, "lp")
    if lp is None or np.ptp(lp) <= 1e-6:
        return []
    rhat = diagnose_draws(lp[..., None]).max_rhat or 0
    if rhat <= max(MAX_LP_RHAT, limits.max_rhat):
        return []
    return [f"The chains disagree on the log density: its R-hat is {rhat:.3f}."]


def find_sampler_doubts(stats: Mapping[str, Any]) -> list[str]:
    """Check the divergences, the BFMI and the acceptance rate in `stats`, which more draws do not improve."""
    from arviz_stats.base import array_stats

    doubts = []
    diverging = np.asarray(stats.get("diverging", False), bool)
    if diverging.any():
        doubts.append(
            f"{diverging.sum():,} of {diverging.size:,} trajectories diverged, so the draws may miss a "
            "narrow part of the posterior. Check them against another scheme."
        )
    energy = _get_statistic(stats, "energy")
    if energy is not None and np.ptp(energy, axis=1).all():
        bfmi = array_stats.bfmi(energy).min()
        if bfmi < MIN_BFMI:
            doubts.append(f"The chains explore the tails slowly: BFMI is {bfmi:.2f}, under {MIN_BFMI}.")
    acceptance_rates = _get_statistic(stats, "acceptance_rate")
    if acceptance_rates is not None:
        min_rate = acceptance_rates.mean(axis=1).min()
        if min_rate < MIN_ACCEPTANCE_RATE:
            doubts.append(f"A chain is stuck: it accepts {min_rate:.1%} of its proposals.")
    return doubts


def _get_statistic(stats: Mapping[str, Any], name: str) -> Floats | None:
    """Return `stats[name]` if it is a finite array [chain, draw] of at least four draws."""
    values = np.asarray(stats.get(name, np.nan), float)
    return values if values.ndim == 2 and values.shape[1] > 3 and np.isfinite(values).all() else None


def _normalise_ranks(values: Floats) -> tuple[Floats, Floats]:
    """Return the normal scores of the ranks within each `values[entry]`, and its sorted values."""
    flat = values.reshape(len(values), -1)
    scores, ordered = np.empty((2, *flat.shape))
    score_ranks(flat, flat.argsort(), _tabulate_blom_scores(flat.shape[1]), scores, ordered)
    return scores.reshape(values.shape), ordered


@lru_cache(maxsize=4)
def _tabulate_blom_scores(value_count: int) -> Floats:
    """Return Blom's scores for the ranks 1, 1.5, 2 … `value_count`."""
    return ndtri((np.arange(2, 2 * value_count + 1) / 2 - 3 / 8) / (value_count + 1 / 4))


def _to_json_number(value: float) -> float | None:
    """Return None for NaN, and otherwise `value` capped at 1e9, since JSON has no infinity."""
    return None if math.isnan(value) else min(float(value), 1e9)
