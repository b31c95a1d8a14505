"""The normal approximation to the regression's posterior, at given scales and concentration.

`log_scales` holds the families' log scales, followed by the log concentration.
"""

import numpy as np
from scipy import linalg, sparse

from vharmony.inference.loglinear import QuadraticApproximation, approximate_likelihood
from vharmony.inference.regression.density import SparseMatrix, Whitening
from vharmony.models.regression import Regression
from vharmony.models.tiers import Floats

MAX_NEWTON_STEP_COUNT = 30


def get_initial_log_scales(model: Regression) -> Floats:
    """Return typical `log_scales`."""
    return np.log([0.4] * len(model.coords["family"]) + [200])


def find_mode(model: Regression, log_scales: Floats, start: Floats) -> QuadraticApproximation:
    """Return the likelihood's approximation at the coefficients' conditional mode, searching from `start`."""
    precision = (model.sigma * _expand_scales(model, log_scales)) ** -2
    concentration = np.exp(log_scales[-1])
    return approximate_likelihood(
        model.table, concentration, start, model.mu, lambda _: precision, MAX_NEWTON_STEP_COUNT
    )


def fit_whitening(model: Regression, log_scales: Floats, errors: Floats, start: Floats) -> Whitening:
    """Return the whitening at `log_scales`, whose standard deviations are `errors`, and the mode there."""
    mode = find_mode(model, log_scales, start)
    scales = _expand_scales(model, log_scales)
    information = mode.information.diagonal() * model.sigma**2 * (model.families >= 0)
    prior_precision = 1 / (1 + information * scales**2)
    units = model.sigma * scales * np.sqrt(prior_precision)
    x = (mode.coefficients - model.mu) / units
    hessian = mode.information * np.outer(units, units)
    # The mixed derivatives in x and each log scale, at the mode.
    shifts = (model.families[:, None] == np.arange(len(log_scales))) * (x * prior_precision)[:, None]
    mixed = hessian @ shifts - shifts * (2 - prior_precision)[:, None]
    factor = linalg.cholesky(hessian + np.diag(prior_precision), lower=True)
    border = linalg.solve_triangular(factor, mixed, lower=True).T
    lower = sparse.block_array([[np.tril(factor, -1), None], [border, np.zeros((len(errors), len(errors)))]])
    return Whitening(
        np.r_[x, log_scales], to_sparse(lower), np.r_[1 / factor.diagonal(), errors], information
    )


def whiten_points(model: Regression, whitening: Whitening, points: Floats) -> Floats:
    """Return z [axis, lane] of `points` [axis, lane], the coefficients followed by the `log_scales`."""
    coefficients, log_scales = np.split(points, [len(model.mu)])
    scales = _expand_scales(model, log_scales)
    units = model.sigma[:, None] * scales / np.sqrt(1 + whitening.information[:, None] * scales**2)
    offsets = np.vstack([(coefficients - model.mu[:, None]) / units, log_scales]) - whitening.centre[:, None]
    lower = sparse.csr_array(whitening.lower[::-1], (len(offsets), len(offsets)))
    return lower.T @ offsets + offsets / whitening.reciprocals[:, None]


def to_sparse(matrix: sparse.sparray) -> SparseMatrix:
    """Return `matrix` with unsigned indices, for which numba omits the check for negative ones."""
    rows = sparse.csr_array(matrix)
    return SparseMatrix(
        rows.indptr.astype(np.uint32), rows.indices.astype(np.uint32), rows.data.astype(float)
    )


def _expand_scales(model: Regression, log_scales: Floats) -> Floats:
    """Return [coefficient, ...]: the scale of its family, or 1."""
    return np.exp(np.concatenate([log_scales[:-1], 0 * log_scales[-1:]]))[model.families]
