"""Checking that draws visit the modes that the search found."""

from dataclasses import dataclass

import numpy as np

from vharmony.inference.modes.search import Modes
from vharmony.models.tiers import Floats

MIN_REQUIRED_MASS = 0.1
MIN_DRAW_FRACTION = 0.01
"""A mode of MIN_REQUIRED_MASS must have this fraction of the draws. A stricter limit would fail correct
samplers: where the posterior is far from normal, Laplace's estimate of a mass can be wrong tenfold."""
LOG_LIKELIHOOD_MARGIN = 20.0
"""Draws lie about half a nat for each dimension below their mode. At one nat each plus this margin, they are
in none of the modes."""


@dataclass(frozen=True)
class ModeSummary:
    """A mode's log density, its mass by Laplace's approximation, and the fraction of draws nearest to it."""

    log_density: float
    mass: float
    share: float


def check_coverage(
    modes: Modes, sample: Floats, log_likelihood: float | None
) -> tuple[tuple[ModeSummary, ...], list[str]]:
    """Return the modes in descending density, and the doubts about `sample` and its mean `log_likelihood`."""
    target = modes.transform.target
    rows = zip(target.log_density(modes.theta), modes.masses, modes.compute_fractions(sample), strict=True)
    summaries = tuple(ModeSummary(*map(float, row)) for row in sorted(rows, reverse=True))
    doubts = _find_missed_modes(summaries) if len(sample) > 1 else []
    if not doubts and log_likelihood is not None:
        gap = target.log_likelihood(modes.theta).min() - log_likelihood
        if gap > target.dimension + LOG_LIKELIHOOD_MARGIN:
            doubts = [f"The log likelihood is {gap:,.0f} below that of the modes that hold the posterior."]
    return summaries, doubts


def _find_missed_modes(modes: tuple[ModeSummary, ...]) -> list[str]:
    """Return a message for each heavy mode with too few draws, and one for the modes that are not listed."""
    doubts = [
        f"The draws miss a mode, at log density {mode.log_density:.1f}, that holds about {mode.mass:.0%} "
        "of the posterior."
        for mode in modes
        if mode.mass >= MIN_REQUIRED_MASS and mode.share < MIN_DRAW_FRACTION
    ]
    other_mass, other_share = 1 - np.sum([(mode.mass, mode.share) for mode in modes], axis=0)
    if other_mass >= MIN_REQUIRED_MASS and other_share < MIN_DRAW_FRACTION:
        doubts.append(
            f"The posterior has more modes than the {len(modes)} that can be tracked, and the others hold "
            f"{other_mass:.0%} of it or more. Use fewer states, or a prior that is the same for all of them."
        )
    return doubts
