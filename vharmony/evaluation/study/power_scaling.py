"""Prior and likelihood sensitivity by ArviZ's power-scaling (Kallioinen et al. 2024)."""

import warnings

import numpy as np
import xarray as xr
from arviz_stats import psense

from vharmony.evaluation.study.scoring import compute_log_likelihoods
from vharmony.inference.summary import summarise
from vharmony.inference.trees import SAMPLE_DIMS, get_layout
from vharmony.models.model import Model
from vharmony.models.priors import Parameters

SENSITIVITY_THRESHOLD = 0.05


def compute_power_scaling(tree: xr.DataTree, model: Model) -> xr.Dataset:
    """Return each parameter's sensitivity to raising the prior, or the likelihood, to a power.

    The flat Dirichlet is the same under every power, so it would show no sensitivity, however influential it
    is. The prior is therefore taken as a density over log-ratios, Π θ^α, whose power c is Dirichlet(cα).
    """
    summary = summarise(tree)
    posterior = tree["posterior"].dataset
    theta = get_layout(posterior, summary.variables).pack(posterior)
    is_varying = np.ptp(theta, axis=(0, 1)) > 0
    names = np.array([estimate.name for estimate in summary.estimates])
    log_priors = [_compute_log_prior(model, draw) for draw in model.iter_draws(tree)]
    groups = {
        "posterior": ((*SAMPLE_DIMS, "parameter"), theta[..., is_varying]),
        "log_prior": (SAMPLE_DIMS, np.reshape(log_priors, theta.shape[:2])),
        "log_likelihood": (SAMPLE_DIMS, compute_log_likelihoods(model, posterior).reshape(theta.shape[:2])),
    }
    psense_tree = xr.DataTree.from_dict(
        {name: xr.Dataset({"theta": values}) for name, values in groups.items()}
    )
    with warnings.catch_warnings(action="ignore", category=FutureWarning):  # from xarray, inside ArviZ
        prior, likelihood = (
            psense(psense_tree, group=group)["theta"].values for group in ("prior", "likelihood")
        )
    warning = np.where(
        likelihood >= SENSITIVITY_THRESHOLD, "possible prior-data conflict", "strong prior, weak likelihood"
    )
    return xr.Dataset(
        {
            "mean": ("parameter", theta.mean(axis=(0, 1))[is_varying]),
            "prior_sensitivity": ("parameter", prior),
            "likelihood_sensitivity": ("parameter", likelihood),
            "warning": ("parameter", np.where(prior >= SENSITIVITY_THRESHOLD, warning, "")),
        },
        {"parameter": names[is_varying]},
    )


def _compute_log_prior(model: Model, draw: Parameters) -> float:
    """Return the log density of only the top-level priors, as the paper advises, over log-ratios."""
    total = 0.0
    for name, prior in model.variables.items():
        if not prior.is_conditional:
            total += prior.log_density(np.asarray(draw[name]), draw).sum()
            if prior.distribution in ("Dirichlet", "Beta"):
                shares = draw[name] * (1 - draw[name] if prior.distribution == "Beta" else 1)
                total += np.log(shares + np.finfo(float).tiny).sum()
    return total
