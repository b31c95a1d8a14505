import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import special

from vharmony.inference.kernels.compiled import jit
from vharmony.inference.kernels.dirichlet_multinomial import score_context
from vharmony.inference.kernels.lanes import LANE_COUNT, load_row, store_row


@jit
def score_lanes(counts, weights, concentration, gradients):
    out = np.empty((2, LANE_COUNT))
    value, derivative = score_context(counts, weights, load_row(concentration, 0), True, gradients)
    store_row(out, 0, value)
    store_row(out, 1, derivative)
    return out


@given(st.lists(st.integers(0, 12) | st.floats(0.01, 1e6), min_size=1, max_size=6), st.integers(0, 999))
def test_value_and_derivatives_match_scipy(counts, seed):
    rng = np.random.default_rng(seed)
    counts = np.array(counts, float)
    weights = rng.lognormal(0, 3, (len(counts), LANE_COUNT))
    concentration = rng.lognormal(5, 2, (1, LANE_COUNT))
    gradients = np.empty_like(weights)
    value, derivative = score_lanes(counts, weights, concentration, gradients)

    probabilities = weights / weights.sum(0)
    alpha = concentration * probabilities
    scores = alpha * (special.digamma(alpha + counts[:, None]) - special.digamma(alpha))
    expected = (special.gammaln(alpha + counts[:, None]) - special.gammaln(alpha)).sum(0)
    assert value == pytest.approx(expected, rel=1e-9, abs=1e-6)
    assert derivative == pytest.approx(scores.sum(0), rel=1e-6, abs=1e-6)
    assert gradients == pytest.approx(scores - probabilities * scores.sum(0), rel=1e-6, abs=1e-6)
