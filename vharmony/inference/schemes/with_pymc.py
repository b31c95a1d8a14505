"""PyMC's samplers, for a `pm.Model` and for a model with discrete variables."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pymc as pm
import xarray as xr

from vharmony.errors import InputError
from vharmony.inference.driver import NUTS_TARGET_ACCEPT, sample_with_restarts
from vharmony.inference.job import Draws, Job
from vharmony.inference.modes.coverage import check_coverage
from vharmony.inference.schemes.approximations import MIN_PARETO_DRAW_COUNT
from vharmony.inference.steps import ForwardBackward
from vharmony.inference.trees import SAMPLE_DIMS, get_constants
from vharmony.models.model import Model

DEFAULT_TUNE = 1000
# One process: a fork hangs once JAX has run, and a spawned process would compile everything again.
SAMPLER_OPTIONS: dict[str, Any] = {"cores": 1, "progressbar": False, "compute_convergence_checks": False}


def sample_auto(job: Job) -> Draws:
    """Use Gibbs steps for vharmony's models where they are valid, and PyMC's default steps for the rest."""
    model = _get_pymc_model(job)
    steps = {}
    for counts in model.observed_RVs:
        prefix = counts.name.removesuffix("counts")
        with suppress(InputError, KeyError):
            steps[prefix] = ForwardBackward([model[prefix + "emissions"]], model=model)
    draws = sample_with_restarts(
        job,
        lambda count, target_accept: _run_mcmc(
            job, model, count, DEFAULT_TUNE, target_accept, [*steps.values()]
        ),
    )
    for prefix, step in steps.items():
        draws = replace(draws, doubts=(*draws.doubts, *_find_missed_modes(job, draws.tree, prefix, step)))
    return draws


def sample_nuts(job: Job, *, tune: int = DEFAULT_TUNE, target_accept: float = NUTS_TARGET_ACCEPT) -> Draws:
    """Run NUTS, with PyMC's default steps for any discrete variables."""
    return _run_mcmc(job, _get_pymc_model(job), job.draws, tune, target_accept, [])


def sample_smc(job: Job) -> Draws:
    """Run sequential Monte Carlo."""
    model = _get_pymc_model(job)
    tree = pm.sample_smc(
        job.draws, chains=job.chains, model=model, random_seed=_draw_seed(job), **SAMPLER_OPTIONS
    )
    # PyMC records each stage, in ragged lists that netCDF cannot hold.
    stages = tree["sample_stats"]["log_marginal_likelihood"].values.reshape(job.chains, -1)
    estimates = np.array([[np.hstack(chain)[-1]] * job.draws for chain in stages], float)
    tree["sample_stats"] = xr.Dataset({"log_marginal_likelihood": (SAMPLE_DIMS, estimates)})
    return Draws(tree, exact=True)


def fit_advi(job: Job, *, iterations: int = 30_000) -> Draws:
    """Fit one full-rank normal distribution, from which all chains draw."""
    model = _get_pymc_model(job)
    if model.discrete_value_vars:
        raise InputError(f"advi needs continuous variables, and {model.discrete_value_vars[0]} is discrete.")
    draw_count = job.chains * job.draws
    with model:
        approximation = pm.fit(iterations, "fullrank_advi", random_seed=_draw_seed(job), progressbar=False)
        trace = approximation.sample(
            max(draw_count, MIN_PARETO_DRAW_COUNT), random_seed=_draw_seed(job), return_inferencedata=False
        )
        tree = pm.to_inference_data(trace[:draw_count])
    (group,) = approximation.groups
    points = [{name: point[name] for name in group.ordering} for point in trace.points()]
    values = np.array([np.concatenate(list(point.values()), axis=None) for point in points])
    z = np.linalg.solve(np.linalg.cholesky(group.cov.eval()), (values - group.mean.eval()).T)
    log_weights = np.array(list(map(model.compile_logp(), points))) + (z**2).sum(axis=0) / 2
    posterior = tree["posterior"].dataset.drop_vars(SAMPLE_DIMS)
    chains = [posterior.isel(draw=indices) for indices in np.split(np.arange(draw_count), job.chains)]
    tree["posterior"] = xr.concat(chains, "chain").assign_coords(
        chain=range(job.chains), draw=range(job.draws)
    )
    return Draws(tree, exact=False, log_weights=log_weights)


def _find_missed_modes(job: Job, tree: Any, prefix: str, step: ForwardBackward) -> list[str]:
    """Return doubts about modes that `step`, which stays in one, has missed. That needs fixed priors."""
    prior = {name: get_constants(tree).get(f"{prefix}{name}_prior") for name in step.target.dims}
    if any(alpha is None for alpha in prior.values()):
        return []
    theta = step.target.pack({name: tree["posterior"][prefix + name] for name in prior})
    theta = theta.reshape(-1, step.target.size)
    return check_coverage(step.find_modes_under(prior, job.rng), theta[:: len(theta) // 400 + 1], None)[1]


def _get_pymc_model(job: Job) -> pm.Model:
    """Return the job's model, declared in PyMC if need be, outside any model that the caller is in."""
    if not isinstance(job.model, Model):
        return job.model
    with pm.Model(model=None):
        return job.model.to_pymc()


def _run_mcmc(
    job: Job, model: pm.Model, draw_count: int, tune: int, target_accept: float, steps: list[Any]
) -> Draws:
    """Return the result of `pm.sample`."""
    chain_length = tune + draw_count

    def report_progress(trace: Any, draw: Any) -> None:
        if draw.draw_idx % 50 == 0:
            job.report_progress(draw.chain * chain_length + draw.draw_idx, job.chains * chain_length)

    nuts_variables = set(model.continuous_value_vars).difference(*(step.vars for step in steps))
    nuts_options = {"nuts": {"target_accept": target_accept}} if nuts_variables else {}
    tree = pm.sample(
        draw_count,
        tune=tune,
        chains=job.chains,
        step=steps or None,
        model=model,
        nuts_sampler="pymc",
        random_seed=_draw_seed(job),
        callback=report_progress,
        quiet=True,
        **SAMPLER_OPTIONS | nuts_options,
    )
    if tuple(map(tree["posterior"].sizes.get, SAMPLE_DIMS)) != (job.chains, draw_count):
        raise KeyboardInterrupt  # PyMC catches it, and returns the partial trace
    return Draws(tree, exact=True, scheme="compound" if steps or model.discrete_value_vars else "nuts")


def _draw_seed(job: Job) -> int:
    """Return a seed for PyMC."""
    return int(job.rng.integers(2**30))
