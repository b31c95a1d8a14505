"""A check that draws follow the posterior, which R-hat cannot make: the chains of a wrong sampler agree.

Under the posterior, every smooth function f of the parameters has E[Lf] = 0 (Stein's identity), where

    Lf = Σᵢ bᵢ ∂ᵢf + Σᵢⱼ Aᵢⱼ ∂ᵢ∂ⱼf

Here b is the gradient of the log density in unconstrained coordinates. Within a probability vector θ,
f is a function of θ and Aᵢⱼ = θᵢ (δᵢⱼ − θⱼ). Elsewhere f is a function of those coordinates and A = 1. The
functions are sums g of θ or θ² over the states, which test the means, and (g − E g)², which test the
variances. They are invariant under permutations of the states, so alignment does not affect the test.
"""

import numpy as np

from vharmony.inference.diagnostics import compute_mcse
from vharmony.inference.layout import Layout
from vharmony.inference.target import Target
from vharmony.models.base import BaseModel
from vharmony.models.priors import Parameters
from vharmony.models.symmetry import STATE_DIMS
from vharmony.models.tiers import Floats

MAX_Z_SCORE = 6.0
"""It is this high because there are many functions, and their values are skewed."""
ROUNDING_TOLERANCE = 1e-6


def find_stein_doubts(model: BaseModel, posterior: Parameters, target: Target | None) -> list[str]:
    """Check `posterior` with the gradient of the compiled `target` if there is one, and otherwise JAX's."""
    layout = Layout(model.dims, model.shapes)
    theta = layout.pack(posterior)
    points = theta.reshape(-1, layout.size)
    rows = _build_row_membership(model, layout)
    if target:
        points = target.normalise_rows(points + 1e-100)
        counts = target.prior + target.compute_expected_counts(points)[1]
        gradients = counts - points * (counts @ rows.T @ rows)
    else:
        from vharmony.inference.unconstrained import Unconstrained

        coordinates, gradients = map(layout.pack, Unconstrained(model).compute_gradients(posterior))
        points = np.where(rows.any(axis=0), points, coordinates)
    values = _apply_stein_operator(points, gradients, rows, _build_state_sums(layout))
    values = values.T.reshape(-1, *theta.shape[:2])
    z_score = np.max(np.abs(values.mean(axis=(1, 2))) / (compute_mcse(values) + ROUNDING_TOLERANCE))
    if z_score <= MAX_Z_SCORE:
        return []
    return [
        f"The draws do not follow this model's posterior: they violate Stein's identity by {z_score:.0f} "
        "standard errors. Check the sampler's likelihood and prior."
    ]


def _apply_stein_operator(points: Floats, gradients: Floats, rows: Floats, sums: Floats) -> Floats:
    """Return [point, function]: Lf."""
    is_probability = rows.any(axis=0)
    diagonal = np.where(is_probability, points, 1)
    values = []
    for power in (1, 2):
        derivatives = power * points ** (power - 1)
        second_order = 2 * (power - 1) * (diagonal - is_probability * points**2)
        operator_values = (derivatives * gradients + second_order) @ sums
        variance = (diagonal * derivatives**2) @ sums
        for row in rows:
            variance -= ((points * derivatives) @ (row[:, None] * sums)) ** 2
        functions = points**power @ sums
        values += [operator_values, (functions - functions.mean(axis=0)) * operator_values + variance]
    return np.hstack(values)


def _build_row_membership(model: BaseModel, layout: Layout) -> Floats:
    """Return [probability vector, entry]: 1 where the entry belongs to the vector."""
    rows = [
        np.bincount(row, minlength=layout.size)
        for name, indices in layout.unpack(np.arange(layout.size)).items()
        if model.variables[name].distribution == "Dirichlet"
        for row in indices.reshape(-1, indices.shape[-1])
    ]
    return np.array(rows, float).reshape(-1, layout.size)


def _build_state_sums(layout: Layout) -> Floats:
    """Return [entry, sum]: the sums over the state axes, with a transition matrix's diagonal separate."""
    keys = np.arange(layout.size)
    for name, indices in layout.unpack(keys).items():
        axes = tuple(axis for axis, dim in enumerate(layout.dims[name]) if dim in STATE_DIMS)
        is_off_diagonal = np.ptp(np.indices(indices.shape)[list(axes)], axis=0) > 0 if axes else 0
        indices[...] = 2 * indices.min(axis=axes, keepdims=True) + is_off_diagonal
    return (keys[:, None] == np.unique(keys)).astype(float)
