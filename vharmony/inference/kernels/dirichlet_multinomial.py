"""The Dirichlet-multinomial likelihood of one context of a log-linear model, in lanes."""

from typing import Any

from vharmony.inference.kernels.compiled import jit_inner
from vharmony.inference.kernels.lanes import broadcast, load_row, log, store_row
from vharmony.models.tiers import Floats

MAX_PRODUCT_COUNT = 8
"""Up to this count, multiplying the factors of a rising factorial is cheaper than Stirling's series."""


@jit_inner
def score_context(
    counts: Floats, weights: Floats, concentration: Any, with_value: bool, logit_gradients: Floats
) -> tuple[Any, Any]:
    """Return Σ log_rising(concentration × p, counts), and its derivative in the log concentration.

    The probabilities p are proportional to `weights` [cell, lane]. The derivatives in the log weights are
    written to `logit_gradients`, unless that is empty. The value is undefined unless `with_value`.
    """
    total_weight = value = derivative = broadcast(0.0)
    for cell in range(len(counts)):
        total_weight += load_row(weights, cell)
    normaliser = 1.0 / total_weight
    for cell in range(len(counts)):
        cell_derivative = broadcast(0.0)
        if counts[cell]:
            alpha = load_row(weights, cell) * (normaliser * concentration)
            cell_value, cell_derivative = compute_log_rising(alpha, counts[cell], with_value)
            value += cell_value
            derivative += cell_derivative
        if len(logit_gradients):
            store_row(logit_gradients, cell, cell_derivative)
    if len(logit_gradients):
        for cell in range(len(counts)):
            expected = load_row(weights, cell) * (normaliser * derivative)
            store_row(logit_gradients, cell, load_row(logit_gradients, cell) - expected)
    return value, derivative


@jit_inner
def compute_log_rising(a: Any, n: float, with_value: bool) -> tuple[Any, Any]:
    """Return log Γ(a + n) - log Γ(a), which is undefined unless `with_value`, and its derivative in log a."""
    if n <= MAX_PRODUCT_COUNT and n == int(n):
        product, derivative = a, broadcast(1.0)
        for k in range(1, int(n)):
            derivative = derivative * (a + float(k)) + product
            product *= a + float(k)
        return log(product) if with_value else a, derivative / product * a
    # Stirling's series at a + 4 and b + 4. The four factors x (x + 1) (x + 2) (x + 3) that shift it back are
    # u (u + 2), with u = x (x + 3).
    b = a + n
    u, v = a * (a + 3.0), b * (b + 3.0)
    r, s = 1.0 / (a + 4.0), 1.0 / (b + 4.0)
    a_factors, b_factors = u * (u + 2.0), v * (v + 2.0)
    log_ratio = log((b + 4.0) * r)
    shift = (u + 1.0) * (2.0 * a + 3.0) * b_factors - (v + 1.0) * (2.0 * b + 3.0) * a_factors
    derivative = (
        log_ratio + 2.0 * shift / (a_factors * b_factors) + _sum_digamma_tail(r) - _sum_digamma_tail(s)
    )
    value = a
    if with_value:
        value = (a + 3.5) * log_ratio + (log(b + 4.0) - 1.0) * n + log(a_factors / b_factors)
        value += _sum_stirling_tail(s) - _sum_stirling_tail(r)
    return value, derivative * a


@jit_inner
def _sum_stirling_tail(r: Any) -> Any:
    """Return the terms of log Γ(1 / r) that vanish with r."""
    return r * (1 / 12 - r * r * (1 / 360 - r * r * (1 / 1260)))


@jit_inner
def _sum_digamma_tail(r: Any) -> Any:
    """Return log(1 / r) - ψ(1 / r)."""
    return r * (0.5 + r * (1 / 12 - r * r * (1 / 120 - r * r * (1 / 252))))
