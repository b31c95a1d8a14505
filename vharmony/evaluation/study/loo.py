"""PSIS-LOO (Vehtari, Gelman & Gabry 2017) for a corpus that is stored as patterns with counts.

One word is left out at a time, not all the words of its pattern. So ArviZ receives each pattern's
unweighted log probability, and the counts enter only the sums.
"""

import math
from collections.abc import Mapping
from typing import TYPE_CHECKING

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats
from scipy.optimize import minimize
from scipy.special import ndtr

from vharmony.errors import InputError
from vharmony.evaluation.study.scoring import iter_pointwise_batches
from vharmony.inference.diagnostics import MAX_PARETO_K
from vharmony.inference.trees import get_layout, restore_model
from vharmony.models.base import BaseModel
from vharmony.models.tiers import Floats, Integers

if TYPE_CHECKING:
    import pandas as pd

MAX_BATCH_CELL_COUNT = 2_000_000
"""The maximum of draws × patterns in memory at once."""
MIN_DRAW_COUNT = 100
# ArviZ takes a millisecond to smooth a pattern. Beyond MAX_FULLY_SMOOTHED_PATTERN_COUNT patterns, it smooths
# about SMOOTHED_PATTERN_COUNT with the most uneven weights, and any other whose largest weight exceeds
# MAX_UNSMOOTHED_WEIGHT_RATIO times the mean.
MAX_FULLY_SMOOTHED_PATTERN_COUNT = 3000
SMOOTHED_PATTERN_COUNT = 500
MAX_UNSMOOTHED_WEIGHT_RATIO = 2.0
TOTAL_COLUMNS = {"p": "p_loo", "elpd": "elpd", "se": "se"}
MIN_ELPD_DIFFERENCE = 4.0
"""In nats. A smaller difference is negligible, whatever its standard error."""


def loo(tree: xr.DataTree, model: BaseModel | None = None) -> xr.Dataset:
    """Estimate a fit's expected log predictive density, as `arviz.loo` would with a row for each word.

    elpd = Σ_i log p(word_i | the other words), by Pareto-smoothed importance sampling (Vehtari, Gelman &
    Gabry 2017).

    Parameters
    ----------
    tree : xarray.DataTree
        A result of `fit`, with at least 100 draws.
    model : Model, optional
        The fitted model. Required if it is not a built-in class.

    Returns
    -------
    xarray.Dataset
        `elpd`, `se`, `p_loo` and `unreliable`, and for each pattern `elpd_i`, `pareto_k` and `counts`. In a
        large corpus, `pareto_k` is NaN where the weights are too even to need smoothing.
    """
    if not isinstance(tree, xr.DataTree) or "posterior" not in tree:
        raise InputError(f"loo takes a result of vharmony.fit, not {type(tree).__name__}.")
    posterior = tree["posterior"].dataset
    draw_count = posterior.sizes["chain"] * posterior.sizes["draw"]
    if draw_count < MIN_DRAW_COUNT:
        raise InputError(
            f"Leave-one-out needs {MIN_DRAW_COUNT} draws of the posterior, and this fit has {draw_count}. "
            "Fit again with more draws, and with a scheme that samples, such as auto."
        )
    fitted_model: BaseModel = restore_model(tree, model)
    theta = np.moveaxis(get_layout(posterior, fitted_model.dims).pack(posterior), 2, 0)
    has_ess = (
        posterior.sizes["chain"] > 1 and posterior.sizes["draw"] > 3 and np.ptp(theta, axis=(1, 2)).any()
    )
    relative_ess = array_stats.ess(theta, method="mean").mean() / draw_count if has_ess else 1.0
    counts = fitted_model.observation_counts
    batch_size = max(1, MAX_BATCH_CELL_COUNT // draw_count)
    smoothed_share = (
        1.0 if len(counts) <= MAX_FULLY_SMOOTHED_PATTERN_COUNT else SMOOTHED_PATTERN_COUNT / len(counts)
    )
    batches = [
        _compute_pointwise_loo(values, relative_ess, smoothed_share)
        for values in iter_pointwise_batches(fitted_model, posterior, batch_size)
    ]
    elpd, pareto_k, p_loo = np.concatenate(batches, axis=1)
    return xr.Dataset(
        {
            "elpd": counts @ elpd,
            "se": compute_standard_error(elpd, counts),
            "p_loo": counts @ p_loo,
            "unreliable": counts @ (pareto_k > min(1 - 1 / math.log10(draw_count), MAX_PARETO_K)),
            "elpd_i": ("pattern", elpd),
            "pareto_k": ("pattern", pareto_k),
            "counts": ("pattern", counts),
        },
        {"pattern": fitted_model.observation_labels},
    )


def compare(fits: Mapping[str, xr.DataTree | tuple[xr.DataTree, BaseModel] | xr.Dataset]) -> "pd.DataFrame":
    """Rank fits of one corpus by PSIS-LOO, with stacking weights (Yao et al. 2018).

    The weights w maximise Σ_i log Σ_k w_k p_k(word_i | the other words).

    Parameters
    ----------
    fits : mapping
        By name: a result of `fit`, a pair (fit, model) for a user-defined class, or a result of `loo`.

    Returns
    -------
    pandas.DataFrame
        The table of `arviz.compare`, with the best fit first.
    """
    import pandas as pd

    if not isinstance(fits, Mapping) or not fits:
        raise InputError('compare takes fits by name, such as {"mixture": tree, "hmm": other}.')
    results = {name: _to_loo_result(name, fit) for name, fit in fits.items()}
    results = dict(sorted(results.items(), key=lambda item: -float(item[1]["elpd"])))
    best_name, best = next(iter(results.items()))
    for name, result in results.items():
        if not all(np.array_equal(result[key], best[key]) for key in ("pattern", "counts")):
            raise InputError(
                f"{best_name} and {name} were fitted to different words. Compare fits of one corpus."
            )
    counts = best["counts"].values
    pointwise = np.array([result["elpd_i"].values for result in results.values()])
    differences = (pointwise - pointwise[0]) @ counts
    errors = np.array([compute_standard_error(row - pointwise[0], counts, ddof=0) for row in pointwise])
    caveat = np.where(
        counts.sum() < 100,
        "N < 100",
        np.where(-differences < MIN_ELPD_DIFFERENCE, f"|elpd_diff| < {MIN_ELPD_DIFFERENCE:g}", ""),
    )
    unreliable_counts = [int(result["unreliable"]) for result in results.values()]
    columns = {
        "rank": range(len(results)),
        "elpd_diff": differences,
        "dse": errors,
        "p_worse": np.where(differences, ndtr(-differences / (errors + 1e-12)), np.nan),
        "diag_diff": np.where(differences, caveat, ""),
        "diag_elpd": [f"{count} with high k̂" if count else "" for count in unreliable_counts],
        **{name: [float(result[key]) for result in results.values()] for name, key in TOTAL_COLUMNS.items()},
        "weight": _compute_stacking_weights(pointwise, counts),
    }
    return pd.DataFrame(columns, index=list(results))


def compute_standard_error(values: Floats, counts: Integers, ddof: int = 1) -> float:
    """Return the standard error of the sum over all words, where `counts` words have each of `values`."""
    word_count = float(counts.sum())
    return math.sqrt(
        counts @ (values - counts @ values / word_count) ** 2 * word_count / max(word_count - ddof, 1)
    )


def _to_loo_result(name: str, fit: object) -> xr.Dataset:
    """Return the result of `loo` for an entry of `compare`, with `name` in any error message."""
    if isinstance(fit, xr.Dataset) and "elpd_i" in fit:
        return fit
    try:
        return loo(*fit) if isinstance(fit, tuple) else loo(fit)  # type: ignore[arg-type]
    except InputError as error:
        message = str(error).replace("Pass it as `model`", "Give the pair (fit, model)")
        raise InputError(f"{name}: {message}") from None


def _compute_stacking_weights(pointwise: Floats, counts: Integers) -> Floats:
    """Return the weights of the mixture of models with the highest elpd (Yao et al. 2018)."""
    densities = np.exp(pointwise - pointwise.max(axis=0)) + 1e-100
    shares = counts / counts.sum()

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        """Return the loss and its gradient. At its minimum the weights sum to 1."""
        mixture_densities = weights @ densities
        return float(weights.sum() - shares @ np.log(mixture_densities)), 1 - densities @ (
            shares / mixture_densities
        )

    model_count = len(pointwise)
    tolerances = {"ftol": 1e-15, "gtol": 1e-10}
    optimum = minimize(
        compute_loss,
        np.full(model_count, 1 / model_count),
        jac=True,
        bounds=[(1e-12, 1)] * model_count,
        options=tolerances,
    )
    return optimum.x / optimum.x.sum()


def _compute_pointwise_loo(log_likelihoods: Floats, relative_ess: float, smoothed_share: float) -> Floats:
    """Return elpd, Pareto k and p_loo as an array [3, tier], from `log_likelihoods` [tier, draw]."""
    minima = log_likelihoods.min(axis=1)
    weights = np.exp(np.maximum(minima[:, None] - log_likelihoods, -600))  # the largest is 1
    mean_weights = weights.mean(axis=1)
    elpd = minima - np.log(mean_weights)
    results = np.array([elpd, np.full(len(elpd), np.nan), np.log(mean_weights * (1 / weights).mean(axis=1))])
    rows = np.flatnonzero(
        (mean_weights <= np.quantile(mean_weights, smoothed_share))
        | (mean_weights < 1 / MAX_UNSMOOTHED_WEIGHT_RATIO)
    )
    # If many weights tie for the largest, there is no tail to fit.
    is_tied = (weights[rows] == 1).sum(axis=1) >= math.sqrt(log_likelihoods.shape[1])
    results[1, rows[is_tied & (mean_weights[rows] < 1 / MAX_UNSMOOTHED_WEIGHT_RATIO)]] = np.inf
    rows = rows[~is_tied]
    if len(rows):
        # Patterns with equal likelihoods, such as a mixture's anagrams, are smoothed once.
        row_means = log_likelihoods[rows].mean(axis=1).round(12)
        _, unique_rows, inverse = np.unique(row_means, return_index=True, return_inverse=True)
        smoothed = array_stats.loo(log_likelihoods[rows[unique_rows], None], r_eff=relative_ess)
        results[:, rows] = np.array(smoothed)[:, inverse]
    return results
