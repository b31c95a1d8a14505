"""The driver, on a kernel whose draws record the steps that produced them."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vharmony.inference import driver
from vharmony.inference.driver import SAMPLING, Kernel, Run, Window
from vharmony.inference.job import Job
from vharmony.models.base import BaseModel


class Scalar(BaseModel):
    observation_counts = np.ones(1)
    observation_labels = ("only",)

    def __init__(self):
        super().__init__()
        self.declare("x", "Normal")

    def log_probabilities(self, parameters, xp=np):
        return xp.zeros(1)


class CountingKernel(Kernel):
    """Its position is its step number, so it never converges. One step of both blocks costs a millisecond."""

    windows = Window(3, target_accept=0.8), Window(4)

    def init(self):
        self.calls = []
        self.adapted_shapes = []
        return [(block, 0) for block in range(2)]

    def step(self, state, step_count, window):
        block, completed_count = state
        self.calls.append((step_count, window))
        steps = np.tile(completed_count + 1.0 + np.arange(step_count), (8, 1))
        walkers = np.repeat(8 * block + np.arange(8)[:, None], step_count, axis=1)
        return (block, completed_count + step_count), {"theta": steps[..., None], "walker": walkers}

    def adapt_parameters(self, states, trace, window_index):
        self.adapted_shapes.append(trace["theta"].shape)
        return states

    def estimate_cost(self, state):
        return 5e5


class IndependentKernel(CountingKernel):
    def step(self, state, step_count, window):
        rng = np.random.default_rng(state)
        return (state[0], state[1] + step_count), {"theta": rng.normal(size=(8, step_count, 1))}


def start_run(kernel_class, chain_count=16, draw_count=10, progress=None):
    return Run(kernel_class(Job(Scalar(), chain_count, draw_count, np.random.default_rng(0), progress)))


def test_each_window_is_run_and_then_adapted_to():
    kernel = start_run(CountingKernel).kernel
    assert [window for _, window in kernel.calls] == [kernel.windows[0]] * 2 + [kernel.windows[1]] * 2
    assert kernel.adapted_shapes == [(16, 3, 1), (16, 4, 1)]


@given(st.integers(1, 16), st.integers(1, 500))
def test_chains_are_disjoint_walkers_without_warmup_or_repeated_steps(chain_count, draw_count):
    draws = start_run(CountingKernel, chain_count, draw_count).sample(draw_count)
    steps, walkers = draws.posterior[..., 0], draws.stats["walker"]
    assert steps.shape == (chain_count, draw_count)
    assert steps.min() == 3 + 4 + 1
    assert len(set(zip(walkers.flat, steps.flat, strict=True))) == steps.size
    assert sum(len(set(chain)) for chain in walkers) == len(set(walkers.flat))


@given(st.lists(st.integers(11, 20_000), min_size=1, max_size=4).map(sorted))
def test_an_extended_run_is_thinned_evenly(draw_counts):
    run = start_run(CountingKernel)
    for draw_count in draw_counts:
        steps = run.sample(draw_count).posterior[..., 0]
    assert steps.size <= driver.MAX_RETAINED_DRAW_COUNT
    (interval,) = set(np.diff(steps).flat)
    assert abs(steps.max() - 7 - draw_counts[-1]) < interval


@pytest.mark.parametrize("budget", [0, 0.1, 2.5])
def test_an_unconverged_run_stops_at_its_budget(budget):
    run = start_run(CountingKernel)
    assert not run.sample_within_budget(budget).is_mixed
    assert run.spent_seconds == pytest.approx(max(budget, 0.017), abs=0.005)


def test_a_run_stops_once_it_has_converged():
    run = start_run(IndependentKernel)
    draws = run.sample_within_budget(1000)
    assert draws.doubts == ()
    assert 400 / 16 < draws.theta.shape[1] <= 640


def test_compiled_code_returns_often_and_an_interrupt_propagates():
    reports = []

    def interrupt_later(completed_count, total_count):
        reports.append((completed_count, total_count))
        if completed_count > 1000:
            raise KeyboardInterrupt

    run = start_run(CountingKernel, draw_count=5000, progress=interrupt_later)
    with pytest.raises(KeyboardInterrupt):
        run.sample(5000)
    assert max(count for count, window in run.kernel.calls if window is SAMPLING) <= 300
    assert reports == sorted(reports)
    assert {total_count for _, total_count in reports} == {5007}


class DivergingKernel(CountingKernel):
    """Diverges at one step after the warm-up."""

    diverging_step = 0

    def step(self, state, step_count, window):
        state, trace = super().step(state, step_count, window)
        return state, trace | {"diverging": trace["theta"][..., 0] == self.diverging_step}


@pytest.mark.parametrize("diverging_step", [8, 9, 10, 17, 18, 40])
def test_thinning_keeps_every_divergence(monkeypatch, diverging_step):
    monkeypatch.setattr(driver, "MAX_RETAINED_DRAW_COUNT", 1)
    monkeypatch.setattr(DivergingKernel, "diverging_step", diverging_step)
    run = start_run(DivergingKernel)
    run.sample(10)
    diverging = run.sample(100).stats["diverging"]
    assert diverging.shape == (16, 25)
    assert (diverging.sum(axis=1) == 1).all()


def test_a_kernel_can_refuse_thinning(monkeypatch):
    monkeypatch.setattr(driver, "MAX_RETAINED_DRAW_COUNT", 1)
    monkeypatch.setattr(CountingKernel, "allows_thinning", False)
    assert start_run(CountingKernel).sample(100).posterior.shape == (16, 100, 1)


def test_an_empty_window_is_skipped(monkeypatch):
    monkeypatch.setattr(CountingKernel, "windows", (Window(0), Window(2)))
    assert start_run(CountingKernel).kernel.adapted_shapes == [(16, 2, 1)]
