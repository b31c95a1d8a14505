"""The regression's kernel and scheme."""

import math
from dataclasses import replace
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.inference.driver import Kernel, Run, Trace, Window
from vharmony.inference.job import Draws, Job
from vharmony.inference.kernels.hamiltonian import STATS, HMCParameters, unpack_stats
from vharmony.inference.kernels.lanes import LANE_COUNT, allocate_lanes
from vharmony.inference.regression.density import Data, Workspace, run_hmc
from vharmony.inference.regression.whitening import (
    fit_whitening,
    get_initial_log_scales,
    to_sparse,
    whiten_points,
)
from vharmony.models.regression import Regression
from vharmony.models.tiers import Floats

MAX_STEP_COUNT = 3200
"""For each walker, after the warm-up."""
INITIAL_HMC = HMCParameters(step_size=0.3, max_step_size=0.7, trajectory_length=1.6, max_step_count=24)


class RegressionBlock(NamedTuple):
    """A walker in each lane."""

    z: Floats  # [axis, lane]
    hmc: HMCParameters
    work: Workspace
    rng: Generator


class RegressionKernel(Kernel[RegressionBlock]):
    """HMC, with the whitening fitted again after each window but the last."""

    name = "hmc"
    windows = tuple(Window(step_count, target_accept=0.8) for step_count in (10, 15, 25, 15))

    def __init__(self, job: Job) -> None:
        super().__init__(job)
        # A minimum-degree order keeps the Cholesky factor sparse: a single list's coefficients come first.
        incidence = job.model.table.by_context @ abs(job.model.table.design)
        self.order = np.argsort(np.diff((incidence.T @ incidence).tocsr().indptr), kind="stable")
        self.model: Regression = job.model.reorder_coefficients(self.order)
        table = self.model.table
        self.data = Data(
            design=to_sparse(table.design),
            starts=table.starts,
            counts=table.counts,
            totals=table.totals,
            mu=self.model.mu,
            sigma=self.model.sigma,
            families=self.model.families,
        )
        log_scales = get_initial_log_scales(self.model)
        self.whitening = fit_whitening(self.model, log_scales, np.full(len(log_scales), 0.2), self.model.mu)

    def init(self) -> list[RegressionBlock]:
        axis_count = len(self.whitening.centre)
        coefficient_count = len(self.order)
        max_width = np.diff(self.data.starts).max()
        family_count = len(self.model.coords["family"])
        row_counts = axis_count, coefficient_count, coefficient_count, family_count, max_width, max_width
        return [
            RegressionBlock(
                rng.standard_normal((axis_count, LANE_COUNT)),
                INITIAL_HMC,
                Workspace(*map(allocate_lanes, row_counts)),
                rng,
            )
            for rng in self.job.rng.spawn(math.ceil(self.job.chains / LANE_COUNT))
        ]

    def step(self, state: RegressionBlock, step_count: int, window: Window) -> tuple[RegressionBlock, Trace]:
        draws = np.empty((step_count, *state.z.shape))
        stats = np.empty((step_count, len(STATS), LANE_COUNT))
        density = self.data, self.whitening, state.work
        hmc = run_hmc(density, state.rng, state.hmc, window.target_accept, state.z, draws, stats)
        return state._replace(hmc=hmc), unpack_stats(stats) | {"theta": draws.transpose(2, 0, 1)}

    def adapt_parameters(
        self, states: list[RegressionBlock], trace: Trace, window_index: int
    ) -> list[RegressionBlock]:
        if window_index < len(self.windows) - 1:
            points = trace["theta"]
            sample = np.concatenate(points[:, points.shape[1] // 3 :])
            coefficients, log_scales = np.split(sample, [len(self.order)], axis=1)
            errors = log_scales.std(0).clip(0.02)
            self.whitening = fit_whitening(self.model, np.median(log_scales, 0), errors, coefficients.mean(0))
            for state, block in zip(states, np.split(points[:, -1], len(states)), strict=True):
                state.z[:] = whiten_points(self.model, self.whitening, block.T)
        return states

    def estimate_cost(self, state: RegressionBlock) -> float:
        nonzero_count = len(self.data.design.values) + len(self.whitening.lower.values)
        gradient_count = min(state.hmc.trajectory_length / state.hmc.step_size, state.hmc.max_step_count) + 2
        return gradient_count * (4 * nonzero_count + 100 * len(self.data.counts))

    def to_draws(self, trace: Trace) -> Draws:
        coefficients, log_scales = np.split(trace["theta"], [len(self.order)], axis=2)
        theta = np.concatenate([np.exp(log_scales), coefficients[..., np.argsort(self.order)]], axis=2)
        return replace(super().to_draws(trace | {"theta": theta}), monitored=())


def sample_regression(job: Job, *, budget: float = math.inf) -> Draws:
    """Sample until the terms converge, for at most MAX_STEP_COUNT steps and `budget` seconds of work."""
    return Run(RegressionKernel(job)).sample_within_budget(budget, max_step_count=MAX_STEP_COUNT)
