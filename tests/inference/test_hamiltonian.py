"""The HMC transition on a funnel, whose neck makes most trajectories there diverge."""

import numpy as np
import pytest

from vharmony.inference.diagnostics import compute_mcse
from vharmony.inference.kernels.compiled import jit
from vharmony.inference.kernels.hamiltonian import STATS, build_transition
from vharmony.inference.kernels.lanes import LANE_COUNT, exp, load_row, store_row

SCALE = 2.0


@jit
def evaluate_funnel(data, z, gradient, with_value):
    """v is a standard normal, and x has the variance exp(SCALE v)."""
    v, x = load_row(z, 0), load_row(z, 1)
    precision = exp(-SCALE * v)
    store_row(gradient, 0, SCALE / 2 * (x * x * precision - 1.0) - v)
    store_row(gradient, 1, -1.0 * x * precision)
    return -0.5 * (v * v + x * x * precision + SCALE * v)


@pytest.mark.slow
def test_retried_trajectories_leave_the_distribution_invariant():
    transition, rng = build_transition(evaluate_funnel), np.random.default_rng(0)
    v = rng.standard_normal((20_000, LANE_COUNT))
    z = np.stack([v, np.exp(SCALE * v / 2) * rng.standard_normal(v.shape)], axis=1)
    stats = np.empty((len(z), len(STATS), LANE_COUNT))
    for _ in range(10):
        for block, block_stats in zip(z, stats, strict=True):
            transition(0, rng, 0.6, 4, block, block_stats)
    is_in_neck = v < -1.6  # where steps of 0.6 are unstable
    assert np.mean(z[:, 0][is_in_neck] != v[is_in_neck]) > 0.5
    assert 0 < stats[:, STATS.index("diverging")].mean() < 0.01
    for change in z[:, 0] - v, (z[:, 0] < -1.6) - is_in_neck * 1.0:
        assert abs(change.mean()) < 4 * compute_mcse(change.T)
