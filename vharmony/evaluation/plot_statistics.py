"""Summaries of fits, studies and replications that only their figures use."""

import math
from collections.abc import Sequence

import numpy as np
import xarray as xr

from vharmony.datasets.vowels import FRONT, Vowel
from vharmony.inference.summary import ParameterSummary, Summary
from vharmony.inference.trees import get_layout
from vharmony.intervals import Measure
from vharmony.models.tiers import Floats


def summarise_variable(tree: xr.DataTree, name: str) -> Measure:
    """Return the posterior of the variable `name`, with the chains concatenated."""
    return Measure(np.concatenate(tree["posterior"][name].to_numpy()))


def summarise_self_transitions(transitions: Measure) -> Measure:
    """Return the posterior of the diagonal of an HMM's transition matrix."""
    return Measure(np.diagonal(transitions.draws, axis1=1, axis2=2))


def sort_states_by_frontness(emissions: Measure, vowels: Sequence[Vowel]) -> np.ndarray:
    """Return the state indices in order of decreasing posterior mean probability of a front vowel."""
    return np.argsort(-emissions.mean @ [vowel.backness == FRONT for vowel in vowels])


def find_min_ess_parameter(summary: Summary) -> tuple[ParameterSummary, Floats]:
    """Return the estimate with the lowest bulk ESS, and its draws as [chain, draw]."""
    index = int(np.argmin([estimate.ess_bulk or math.inf for estimate in summary.estimates]))
    draws = get_layout(summary.posterior, summary.variables).pack(summary.posterior)
    return summary.estimates[index], draws[..., index]


def compute_seed_medians(study: xr.Dataset) -> xr.Dataset:
    """Return a convergence study's median R-hat, ESS and seconds over seeds; NaN if any seed's is NaN."""
    return study[["rhat", "ess", "seconds"]].median("seed", skipna=False)


def compute_subsample_medians(study: xr.Dataset, name: str) -> xr.DataArray:
    """Return the median of a size study's variable `name` over the subsamples of each size."""
    return study[name].median("repeat")


def compute_mean_accuracies(accuracies: Floats) -> Floats:
    """Return Belth's `accuracies` [..., simulation, learner, test set] averaged over the simulations."""
    return accuracies.mean(axis=-3)
