"""The marginal likelihood of any continuous model, by bridge sampling (Meng & Wong 1996).

Where states are exchangeable, the posterior consists of one copy of a region for each labelling. So an
approximation is truncated where another labelling would match its centre better, draws are given the
labelling that matches best, and the integral over that region is multiplied by the number of labellings.
"""

import math
from dataclasses import dataclass, field

import numpy as np
import xarray as xr
from scipy.optimize import brentq
from scipy.special import expit

from vharmony.errors import InputError
from vharmony.inference.assembly import assemble_fit
from vharmony.inference.diagnostics import compute_mcse
from vharmony.inference.fitting import check_request, fit
from vharmony.inference.job import Job
from vharmony.inference.kernels.compiled import limit_blas_threads
from vharmony.inference.labels.alignment import match_to_point
from vharmony.inference.layout import Layout
from vharmony.inference.modes.proposal import Proposal
from vharmony.inference.schemes.auto import DEFAULT_BUDGET_SECONDS, run_fastest_kernel
from vharmony.inference.summary import summarise
from vharmony.models.base import BaseModel
from vharmony.models.tiers import Floats, Integers

CHAIN_COUNT = 4
MAX_RELIABLE_ERROR = 0.5
"""A larger standard error is itself unreliable."""


@dataclass(frozen=True)
class MarginalLikelihood:
    """The result of `marginal_likelihood`.

    Attributes
    ----------
    log : float
        The log probability of the words' vowels, in their given order and conditional on their lengths.
    error : float
        Its Monte Carlo standard error.
    doubts : tuple of str
        The message of each failed convergence check. With any, `error` may be too small.
    tree : xarray.DataTree
        The groups of the fit that it is based on.
    """

    log: float
    error: float
    doubts: tuple[str, ...]
    tree: xr.DataTree = field(repr=False, compare=False)

    def __str__(self) -> str:
        return " ".join([f"Log marginal likelihood {self.log:,.3f} ± {self.error:.3f}.", *self.doubts])


def marginal_likelihood(
    model: BaseModel, seed: int = 0, *, draws: int = 2000, budget: float = DEFAULT_BUDGET_SECONDS
) -> MarginalLikelihood:
    """Estimate the marginal likelihood Z = ∫ p(data | θ) p(θ) dθ by bridge sampling.

    With w = p(data, θ) / q(θ) for an approximation q, Z solves E_posterior[Z / (Z + w)] = E_q[w / (Z + w)].

    Parameters
    ----------
    model : Model
        A model with continuous variables.
    seed : int
        The seed of the random number generator.
    draws : int
        The number of posterior draws in each of four chains; at least 100.
    budget : float
        For a mixture or an HMM, the seconds of work after which sampling stops, as in `fit`.

    Returns
    -------
    MarginalLikelihood

    References
    ----------
    Meng & Wong (1996).
    """
    if not isinstance(model, BaseModel):
        raise InputError(f"marginal_likelihood takes a vharmony model, not {type(model).__name__}.")
    check_request(model, {"chains": CHAIN_COUNT, "draws": draws, "seed": seed, "budget": budget})
    for name, prior in model.variables.items():
        if prior.is_discrete:
            raise InputError(f"marginal_likelihood needs continuous variables, and {name} is discrete.")
    if draws < 100:
        raise InputError(f"marginal_likelihood needs 100 draws or more, not {draws}.")
    job = Job(model, CHAIN_COUNT, draws, np.random.default_rng(seed))
    ladder_log_odds = np.empty((0, 0, 0, 2))  # [chain, draw, rung, side]
    with limit_blas_threads():
        if job.has_target:
            proposal, chains, checked = run_fastest_kernel(job, budget)
            tree, summary_fields = assemble_fit(job, checked, is_trusted=True)
            doubts = summary_fields["doubts"]
            log_weights = _weight_by_proposal(job, proposal, chains.get("top_theta", chains["theta"]))
            ladder_log_odds = chains.get("log_odds", ladder_log_odds)
        else:
            tree = fit(model, chains=CHAIN_COUNT, draws=draws, seed=seed)
            doubts = summarise(tree).doubts
            log_weights = _weight_by_student_t(job, tree)
    estimate, chain_influence, proposal_influence = _solve_bridge(*log_weights)
    for rung in np.moveaxis(ladder_log_odds, (2, 3), (0, 1)):  # from each prior of a ladder to the next
        log_ratio, lower_influence, upper_influence = _solve_bridge(*rung)
        estimate += log_ratio
        chain_influence += lower_influence + upper_influence
    chain_error = float(compute_mcse(chain_influence)) if np.ptp(chain_influence) > 1e-9 else 0.0
    error = math.sqrt(chain_error**2 + proposal_influence.var() / proposal_influence.size)
    if not error < MAX_RELIABLE_ERROR:
        doubts += ("The posterior is too far from its approximation for the error to be reliable.",)
    log_labelling_count = sum(math.lgamma(count + 1) for count in np.bincount(job.layout.kinds))
    return MarginalLikelihood(float(estimate + log_labelling_count), error, doubts, tree)


def _weight_by_proposal(job: Job, proposal: Proposal, draws: Floats) -> tuple[Floats, Floats]:
    """Return the log weights [chain, draw] of `draws` under `proposal`, and those of new proposals."""
    target, transform, rng = job.target, proposal.transform, job.rng
    identity = proposal.labellings[:1]
    components = [Proposal(transform, [g], np.ones(1), identity, proposal.nu) for g in proposal.components]
    # The pivots are off the centres, where empty states would be identical and no labelling the best.
    pivot_x = [g.to_x(0.1 * rng.standard_normal(target.dimension)) for g in proposal.components]
    pivots = transform.to_theta(np.array(pivot_x))

    def compute_log_weights(theta: Floats) -> Floats:
        by_component = []
        for component, pivot in zip(components, pivots, strict=True):
            aligned = target.permute_states(theta, _match_labellings(target, theta, pivot))
            by_component.append(component.weight_points(rng, transform.to_x(aligned)).log_weights)
        return -np.logaddexp.reduce(np.log(proposal.weights)[:, None] - by_component)

    proposal_log_weights = []
    counts = rng.multinomial(2 * CHAIN_COUNT * job.draws, proposal.weights)
    for index in np.flatnonzero(counts):
        x, log_weights, _ = components[index].draw_sample(rng, counts[index])
        theta = transform.to_theta(x)
        is_excluded = _is_relabelled(target, theta, pivots[index]) | (log_weights == -np.inf)
        if len(components) > 1:
            log_weights = compute_log_weights(theta)
        proposal_log_weights.append(np.where(is_excluded, -np.inf, log_weights))
    posterior_log_weights = compute_log_weights(draws.reshape(-1, target.size)).reshape(CHAIN_COUNT, -1)
    return posterior_log_weights, np.concatenate(proposal_log_weights)


def _weight_by_student_t(job: Job, tree: xr.DataTree) -> tuple[Floats, Floats]:
    """Return the log weights of each chain's second half under a t fitted to the first, and of t's draws."""
    from scipy.stats import multivariate_t

    from vharmony.inference.unconstrained import Unconstrained

    space = Unconstrained(job.model)
    layout = job.layout
    theta = layout.pack(tree["posterior"].dataset).reshape(-1, layout.size)
    pivot = theta.mean(axis=0)
    z = space.to_z(layout.unpack(layout.permute_states(theta, _match_labellings(layout, theta, pivot))))
    first_half, second_half = map(
        np.concatenate, np.array_split(z.reshape(CHAIN_COUNT, -1, space.size), 2, axis=1)
    )
    student = multivariate_t(first_half.mean(axis=0), np.cov(first_half.T), df=20, seed=job.rng)
    proposals = student.rvs(2 * CHAIN_COUNT * job.draws).reshape(-1, space.size)
    posterior_log_weights, proposal_log_weights = (
        space.log_density(points) - student.logpdf(points) for points in (second_half, proposals)
    )
    is_relabelled = _is_relabelled(layout, layout.pack(space.to_parameters(proposals)[0]), pivot)
    proposal_log_weights[np.isnan(proposal_log_weights) | is_relabelled] = -np.inf
    return posterior_log_weights.reshape(CHAIN_COUNT, -1), proposal_log_weights


def _match_labellings(layout: Layout, theta: Floats, pivot: Floats) -> Integers:
    """Return `match_to_point`, or the identity if no two states are exchangeable."""
    if len(set(layout.kinds)) == layout.states:
        return np.broadcast_to(np.arange(layout.states), (len(theta), layout.states))
    return match_to_point(layout, theta, pivot)


def _is_relabelled(layout: Layout, theta: Floats, pivot: Floats) -> np.ndarray:
    """Return [point]: whether another labelling of it matches `pivot` better."""
    return (_match_labellings(layout, theta, pivot) != np.arange(layout.states)).any(axis=1)


def _solve_bridge(first_log_ratios: Floats, second_log_ratios: Floats) -> tuple[float, Floats, Floats]:
    """Return the log ratio of two densities' integrals, and each draw's influence on it.

    The arguments are the log ratio of the densities at draws from the first, and at draws from the second.
    The standard error of the mean influence is that of the estimate.
    """

    def compute_terms(estimate: float) -> tuple[Floats, Floats]:
        return expit(estimate - first_log_ratios) + 1e-300, expit(second_log_ratios - estimate) + 1e-300

    def compute_residual(estimate: float) -> float:
        first, second = compute_terms(estimate)
        return second.mean() - first.mean()

    log_ratios = np.append(first_log_ratios, second_log_ratios)
    log_ratios = log_ratios[np.isfinite(log_ratios)]
    estimate = brentq(compute_residual, log_ratios.min() - 20, log_ratios.max() + 20)
    first, second = compute_terms(estimate)
    return estimate, -first / first.mean(), second / second.mean()
