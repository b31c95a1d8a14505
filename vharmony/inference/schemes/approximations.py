"""The schemes that do not sample: EM's point estimate, and Laplace's approximation."""

from dataclasses import replace

import numpy as np

from vharmony.inference.job import Draws, Job
from vharmony.inference.kernels.em import MIN_COUNT
from vharmony.inference.modes.proposal import Proposal
from vharmony.inference.modes.search import fit_em
from vharmony.inference.modes.starts import draw_random_starts
from vharmony.inference.modes.transform import MIN_CONCENTRATION
from vharmony.inference.target import Target
from vharmony.models.tiers import Floats

EM_TOLERANCE = 1e-3
"""EM has converged if one more iteration gains fewer nats than this."""
NORMAL_NU = 1e6
"""The degrees of freedom at which Student's t is indistinguishable from a normal distribution."""
MIN_PARETO_DRAW_COUNT = 2000


def find_maximum(job: Job, *, iterations: int | None = None, restarts: int | None = None) -> Draws:
    """Return the best point that EM reaches from many: under flat priors, the maximum likelihood estimate.

    `restarts` random points replace the search for modes, and `iterations` plain EM steps replace
    accelerated steps to convergence.
    """
    target = job.target
    pseudocounts = np.maximum(target.prior - 1, 0)  # below 1, the density is unbounded
    if restarts is None:
        theta = np.vstack([job.modes.theta, job.modes.other_optima[:4]])
    else:
        theta = draw_random_starts(target, job.rng, restarts)
    if iterations is None:
        theta, _ = fit_em(target, theta, pseudocounts, cycle_count=2000, tolerance=1e-6, max_gap=10.0)
    for _ in range(iterations or 0):
        _, theta = run_em_step(target, theta, pseudocounts)
    objectives, next_theta = run_em_step(target, theta, pseudocounts)
    best = objectives.argmax()
    gain = run_em_step(target, next_theta[[best]], pseudocounts)[0][0] - objectives[best]
    gap = run_em_step(target, job.modes.theta, pseudocounts)[0].max() - objectives[best]
    doubts: tuple[str, ...] = ()
    if not gain < EM_TOLERANCE:
        doubts = (f"EM was still gaining {gain:.2g} nats an iteration. Increase `iterations`.",)
    elif gap > 1:
        doubts = (f"EM stopped {gap:,.0f} nats below the highest mode. Increase `restarts`.",)
    return Draws(theta[best][None, None], exact=False, doubts=doubts)


def run_em_step(target: Target, theta: Floats, pseudocounts: Floats) -> tuple[Floats, Floats]:
    """Return the objective of `kernels.em` at each point of `theta`, and the next points."""
    log_likelihoods, counts = target.compute_expected_counts(theta)
    objectives = log_likelihoods + np.log(theta) @ pseudocounts
    return objectives, target.normalise_rows(counts + pseudocounts + MIN_COUNT)


def fit_laplace(job: Job) -> Draws:
    """Return draws from a normal distribution at each mode, in proportion to the modes' masses."""
    proposal = Proposal.from_modes(replace(job.modes, empty_state_gaussians=[]))
    proposal = replace(proposal, weights=job.modes.masses / job.modes.masses.sum(), nu=NORMAL_NU)
    draw_count = job.chains * job.draws
    sample = proposal.draw_sample(job.rng, max(draw_count, MIN_PARETO_DRAW_COUNT))
    # `to_theta` reflects the few negative coordinates.
    theta = proposal.transform.to_theta(sample.x[:draw_count]).reshape(job.chains, job.draws, -1)
    doubts: tuple[str, ...] = ()
    if proposal.transform.is_sparse:
        doubts = (f"The approximation raises concentrations to at least {MIN_CONCENTRATION}. Use auto.",)
    return Draws(theta, exact=False, log_weights=sample.log_weights, doubts=doubts)
