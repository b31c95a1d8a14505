"""The harmony model's kernel, and the scheme `grammars`."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.inference.checks import CheckedDraws
from vharmony.inference.diagnostics import MAX_RHAT, MIN_ESS, Limits, compute_mcse
from vharmony.inference.driver import SAMPLING, Kernel, Run, Trace, Window
from vharmony.inference.harmony.arrays import (
    CONCENTRATION,
    GAIN,
    PRESENT,
    SPREAD,
    Workspace,
    allocate_workspace,
)
from vharmony.inference.harmony.density import set_grammars
from vharmony.inference.harmony.draws import convert_sweeps
from vharmony.inference.harmony.laplace import LaplaceFitter
from vharmony.inference.harmony.moves import Sweeps, run_sweeps
from vharmony.inference.harmony.proposals import GrammarProposals
from vharmony.inference.job import Draws, Job
from vharmony.inference.kernels.hamiltonian import STATS, HMCParameters, unpack_stats
from vharmony.inference.kernels.lanes import LANE_COUNT, allocate_lanes
from vharmony.models.harmony.background import CONCENTRATIONS, SPREADS
from vharmony.models.harmony.contexts import POSITIONS
from vharmony.models.harmony.grammars import GAINS, get_full_roles
from vharmony.models.tiers import Floats, Integers

WARMUP_SCHEDULE = (0.15, 8), (0.2, 8), (0.2, 6), (0.2, 3), (0.25, 0)
"""Each window's fraction of the warm-up, and its exploration. That makes improbable systems visited, so that
they can be proposed later."""
MIN_TUNE = 40
"""A small budget shortens the warm-up, but not below this."""
TARGET_ACCEPT = 0.75
INITIAL_HMC = HMCParameters(step_size=0.25, max_step_size=0.5, trajectory_length=4.0, max_step_count=4)

RESTART_LOG_DENSITY_GAP = 12.0
"""In warm-up, a walker whose grammar is this much less probable than the best restarts from the best."""

THRESHOLD_Z_SCORE = 3
MCSE_TOLERANCE = 0.01
"""A probability is resolved if it is THRESHOLD_Z_SCORE errors from a threshold, or has an MCSE below this."""


class GrammarBlock(NamedTuple):
    """A walker in each lane."""

    grammars: Integers  # [lane, feature + 1, site]
    z: Floats  # [axis, lane]
    hmc: HMCParameters
    work: Workspace
    rng: Generator


class GrammarKernel(Kernel[GrammarBlock]):
    """Metropolis moves between grammars, and HMC within one. The warm-up adapts `proposals` and `laplace`."""

    name = "grammars"

    def __init__(self, job: Job, tune: int, budget: float, limits: Limits) -> None:
        super().__init__(job)
        self.limits = limits
        self.fitter = LaplaceFitter(job.model)
        self.data = self.fitter.data
        self.proposals = GrammarProposals(job.model)
        self.block_count = math.ceil(job.chains / LANE_COUNT)
        self.sweep_cost = 27 * (len(self.data.mu) ** 2 + 25 * self.data.counts.size + 10_000)
        tune = int(min(tune, max(MIN_TUNE, budget * 1e9 / (self.block_count * self.sweep_cost) / 2)))
        self.windows = [
            Window(max(2, round(fraction * tune)), TARGET_ACCEPT, exploration)
            for fraction, exploration in WARMUP_SCHEDULE
        ]

    def init(self) -> list[GrammarBlock]:
        """Start each walker with one system, whose classes are those that the features suggest."""
        model, prior = self.job.model, self.proposals.prior
        feature_count, site_count, _ = prior.shape
        grammar = np.zeros((feature_count + 1, site_count), np.int64)
        grammar[-1, SPREAD] = np.searchsorted(SPREADS, 0.5)
        grammar[-1, CONCENTRATION] = np.searchsorted(CONCENTRATIONS, 100)
        systems = grammar[:-1]
        systems[:, GAIN] = np.searchsorted(GAINS, 1.2)
        systems[:, self.proposals.sites["role"]] = get_full_roles(model.suggested_sides)
        is_impossible = np.take_along_axis(prior, systems[..., None], -1)[..., 0] == 0
        systems[is_impossible] = prior.argmax(-1)[is_impossible]
        grammars = np.repeat(grammar[None], LANE_COUNT, axis=0)
        grammars[:, :-1, PRESENT] = np.eye(feature_count)[np.arange(LANE_COUNT) % feature_count]
        no_factors = np.zeros(self.data.counts.size)
        self.laplace = self.fitter.fit_laplace(self.data.mu, no_factors, grammar[-1], max_step_count=8)
        return [
            GrammarBlock(
                grammars=grammars.copy(),
                z=allocate_lanes(len(self.data.mu)),
                hmc=INITIAL_HMC,
                work=allocate_workspace(self.data, model.background.cell_count),
                rng=rng,
            )
            for rng in self.job.rng.spawn(self.block_count)
        ]

    def step(self, state: GrammarBlock, step_count: int, window: Window) -> tuple[GrammarBlock, Trace]:
        """In warm-up, the trace has the fields of `Sweeps`. Afterwards it has the model's variables."""
        vowel_count = self.data.counts.shape[1]
        sweeps = Sweeps(
            grammars=np.empty((step_count, *state.grammars.shape[1:], LANE_COUNT), np.int64),
            z=allocate_lanes(step_count, len(state.z)),
            coefficients=allocate_lanes(step_count, len(state.z)),
            log_density=allocate_lanes(step_count),
            stats=allocate_lanes(step_count, len(STATS)),
            expected_pairs=allocate_lanes(step_count, len(POSITIONS) * (vowel_count + 2) * vowel_count),
        )
        moves = self.proposals.build_moves(window.exploration)
        density = self.data, self.laplace, state.work
        hmc = run_sweeps(
            density, moves, state.rng, state.hmc, window.target_accept, state.grammars, state.z, sweeps
        )
        trace = {name: np.moveaxis(values, -1, 0) for name, values in sweeps._asdict().items()}
        if window is SAMPLING:
            trace = convert_sweeps(self.job.model, self.laplace, trace, state.rng) | unpack_stats(
                sweeps.stats
            )
        return state._replace(hmc=hmc), trace

    def adapt_parameters(
        self, states: list[GrammarBlock], trace: Trace, window_index: int
    ) -> list[GrammarBlock]:
        grammars = trace["grammars"]
        self.proposals.record_visits(np.concatenate(grammars[:, grammars.shape[1] // 3 :]))
        if window_index < len(self.windows) - 1:
            self._restart_lagging_walkers(states, trace)
        return states

    def estimate_cost(self, state: GrammarBlock) -> float:
        return self.sweep_cost

    def to_draws(self, trace: Trace) -> Draws:
        names = self.job.model.dims | self.job.model.derived_dims
        posterior = {name: values for name, values in trace.items() if name in names}
        stats = {name: values for name, values in trace.items() if name not in names}
        return Draws(posterior, exact=True, stats=stats, monitored=(), limits=self.limits, scheme=self.name)

    def _restart_lagging_walkers(self, states: list[GrammarBlock], trace: Trace) -> None:
        """Move the walkers that lag to the best one, and fit `laplace` there."""
        # Laplace's estimate of each grammar's marginal log density.
        log_densities = trace["log_density"] + (trace["z"] ** 2).sum(2) / 2
        scores = log_densities[:, log_densities.shape[1] // 2 :].mean(1)
        best = int(scores.argmax())
        sources = np.where(scores > scores[best] - RESTART_LOG_DENSITY_GAP, np.arange(len(scores)), best)
        grammars, coefficients = trace["grammars"][:, -1], trace["coefficients"][:, -1]
        log_factors = np.log(states[best // LANE_COUNT].work.factors[:, best % LANE_COUNT])
        self.laplace = self.fitter.fit_laplace(
            coefficients[best], log_factors, grammars[best, -1], max_step_count=1
        )
        for state, walkers in zip(states, np.split(sources, len(states)), strict=True):
            state.grammars[:] = grammars[walkers]
            set_grammars((self.data, self.laplace, state.work), state.grammars)
            rotated = np.linalg.solve(self.laplace.axes, coefficients[walkers].T)
            state.z[:] = (rotated - state.work.mean) / state.work.scale


def sample_grammars(
    job: Job,
    *,
    tune: int = 200,
    budget: float = 20.0,
    max_rhat: float = MAX_RHAT,
    min_ess: int = MIN_ESS,
    thresholds: Sequence[float] = (),
) -> Draws:
    """Sample until the chains meet `max_rhat` and `min_ess`, or have used `budget` seconds of work.

    They also continue until the probability of harmony is resolved from each of the `thresholds`.
    """

    def is_finished(draws: CheckedDraws) -> bool:
        harmony = draws.posterior["harmony"]
        mcse = compute_mcse(harmony)
        distances = np.abs(harmony.mean() - np.array(thresholds))
        is_resolved = mcse <= MCSE_TOLERANCE or all(distances >= THRESHOLD_Z_SCORE * mcse)
        return draws.is_mixed and bool(is_resolved)

    kernel = GrammarKernel(job, tune, budget, Limits(max_rhat, min_ess))
    return Run(kernel).sample_within_budget(budget, is_finished)
