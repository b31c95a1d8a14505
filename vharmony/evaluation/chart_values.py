"""The values that the vowel charts plot, from a fit of the mixture or the HMM, or from emission draws."""

from collections.abc import Sequence

import numpy as np
import xarray as xr
from numpy.typing import ArrayLike

from vharmony.errors import InputError
from vharmony.evaluation.measures import MixtureMeasures, measure_mixture, measure_mixture_draws
from vharmony.inference.trees import restore_model


def compute_fit_chart_values(tree: xr.DataTree) -> MixtureMeasures:
    """Return the measures of a mixture's fit, or of an HMM's emissions treated as a mixture."""
    if "weights" in tree["posterior"]:
        return measure_mixture(tree)
    corpus = restore_model(tree).corpus
    return compute_draw_chart_values(tree["posterior"]["emissions"], corpus.names, corpus.count_vowels())


def compute_draw_chart_values(
    emissions: ArrayLike, names: Sequence[str], frequencies: ArrayLike | None = None
) -> MixtureMeasures:
    """Return the measures of `emissions` [..., state, vowel] as a mixture with the vowel `frequencies`.

    The weights are the least-squares fit to `frequencies`, or equal without them.
    """
    draws = np.asarray(emissions, dtype=float)
    if draws.ndim < 2 or draws.shape[-1] != len(names):
        raise InputError(f"The emissions have shape {draws.shape}. Give (..., states, {len(names)} vowels).")
    draws = draws.reshape(-1, *draws.shape[-2:]).clip(np.finfo(float).tiny)
    weights = np.ones(draws.shape[1])
    if frequencies is not None:
        weights = np.linalg.lstsq(draws.mean(0).T, np.asarray(frequencies, dtype=float))[0]
    return measure_mixture_draws(
        np.broadcast_to(weights / weights.sum(), draws.shape[:2]), draws, tuple(names)
    )
