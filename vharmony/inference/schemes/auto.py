"""The schemes of the mixture and the HMM that choose among the kernels which use a `Proposal`."""

from dataclasses import replace

from vharmony.inference.checks import CheckedDraws
from vharmony.inference.driver import Run, Trace
from vharmony.inference.job import Draws, Job
from vharmony.inference.modes.proposal import Proposal
from vharmony.inference.schemes.hmc import LONG_WARMUPS, HMCKernel
from vharmony.inference.schemes.independence import IndependenceKernel
from vharmony.inference.schemes.tempering import TemperingKernel
from vharmony.inference.schemes.walkers import ProposalKernel

DEFAULT_BUDGET_SECONDS = 30.0
MIN_INDEPENDENCE_EFFICIENCY = 0.3
"""Below this, the independence sampler is slower than HMC, and its weights are less reliable."""


def sample_auto(job: Job, *, budget: float = DEFAULT_BUDGET_SECONDS) -> Draws:
    """Run the fastest exact kernel whose checks pass, until it converges or has used `budget` seconds."""
    return run_fastest_kernel(job, budget)[-1]


def sample_independence(job: Job) -> Draws:
    """Run the independence sampler."""
    return _sample_under_prior(IndependenceKernel(job))


def sample_hmc(job: Job) -> Draws:
    """Run HMC."""
    return _sample_under_prior(HMCKernel(job))


def sample_tempering(job: Job) -> Draws:
    """Run parallel tempering."""
    return Run(TemperingKernel(_choose_kernel(job))).sample(job.draws)


def run_fastest_kernel(job: Job, budget: float) -> tuple[Proposal, Trace, CheckedDraws]:
    """Try kernels from the fastest to the most robust. Return the last one's proposal, trace and draws."""
    first = _choose_kernel(job)
    # Each kernel, with the fraction of the remaining budget that it may use.
    attempts: list[tuple[ProposalKernel | TemperingKernel, float]]
    if job.modes.transform.is_sparse:
        attempts = [(TemperingKernel(first), 1)]
    else:
        attempts = [(first, 0.01)] if isinstance(first, IndependenceKernel) else []
        attempts.append((HMCKernel(job), 0.001))
        attempts += [(HMCKernel(job, windows), 1) for windows in LONG_WARMUPS]
    remaining_seconds = budget
    for kernel, fraction in attempts:
        run = Run(kernel)
        draws = run.sample_within_budget(fraction * remaining_seconds)
        remaining_seconds -= run.spent_seconds
        is_exhausted = fraction == 1 and (remaining_seconds <= 0 or not draws.is_mixed)
        if draws.is_acceptable or is_exhausted:
            break
    if not draws.is_mixed:
        draws = replace(draws, doubts=(f"The budget of about {budget:g} seconds ran out.", *draws.doubts))
    return kernel.proposal, run.chains, draws


def _choose_kernel(job: Job) -> ProposalKernel:
    """Return the independence kernel if its proposal is efficient, and otherwise HMC."""
    kernel = IndependenceKernel(job, MIN_INDEPENDENCE_EFFICIENCY / 2)
    return kernel if kernel.efficiency >= MIN_INDEPENDENCE_EFFICIENCY else HMCKernel(job)


def _sample_under_prior(kernel: ProposalKernel) -> Draws:
    """Return the draws of `kernel`, with tempering if the model's prior is too sparse for it."""
    job = kernel.job
    return Run(TemperingKernel(kernel) if job.modes.transform.is_sparse else kernel).sample(job.draws)
