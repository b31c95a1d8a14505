"""The driver of every Markov chain: warm-up, adaptation, stopping, thinning, budget, progress and interrupts.

A kernel advances blocks of walkers, where a walker is one Markov chain. One pass over the corpus costs the
same for a block of eight walkers as for one. So if fewer chains are requested than there are walkers, each
returned chain is the concatenation of several independent walkers' draws.
"""

import math
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence
from functools import partial
from typing import Any, NamedTuple

import numpy as np

from vharmony.inference.checks import CheckedDraws, check_draws
from vharmony.inference.job import Draws, Job
from vharmony.inference.kernels.compiled import map_on_threads
from vharmony.inference.kernels.lanes import LANE_COUNT

type Trace = dict[str, np.ndarray]
"""Positions and statistics, each [walker, step, ...]."""

INTERRUPT_INTERVAL_SECONDS = 0.3
"""Compiled code returns after about this much work, so that Ctrl-C is handled and progress is reported."""
MIN_THREAD_SECONDS = 5e-4
"""Less work than this does not repay starting a thread."""
MAX_RETAINED_DRAW_COUNT = 12_000
"""Of all chains together. A run that is extended beyond this, and beyond thrice its request, is thinned."""
NUTS_TARGET_ACCEPT = 0.85


class Window(NamedTuple):
    """One stage of the warm-up, after which the kernel adapts."""

    step_count: int
    target_accept: float = 0.0
    """The acceptance rate to which HMC's step size is adapted, or 0 to leave it fixed."""
    exploration: float = 0.0
    """A bias towards improbable discrete values, in log odds."""


SAMPLING = Window(0)
"""What `Kernel.step` receives after the warm-up."""


class Kernel[State](ABC):
    """A Markov transition for `job`. A `State` holds one block of walkers, with its generator and scratch."""

    name: str | None = None
    """The scheme that a fit reports."""
    windows: Sequence[Window] = ()
    walkers_per_block = LANE_COUNT
    max_step_count: float = math.inf
    """The limit on the `step_count` of one call of `step`."""
    allows_thinning = True

    def __init__(self, job: Job) -> None:
        self.job = job

    @abstractmethod
    def init(self) -> list[State]:
        """Return the initial blocks. After the warm-up there must be at least `job.chains` walkers."""

    @abstractmethod
    def step(self, state: State, step_count: int, window: Window) -> tuple[State, Trace]:
        """Advance one block by `step_count` transitions. Blocks run concurrently, and may update in place."""

    @abstractmethod
    def estimate_cost(self, state: State) -> float:
        """Return the nanoseconds of one transition of a block, by formula, so that a seed repeats a run."""

    def adapt_parameters(self, states: list[State], trace: Trace, window_index: int) -> list[State]:
        """Tune the kernel to the `trace` of a warm-up window, and return the blocks that continue."""
        return states

    def to_draws(self, trace: Trace) -> Draws:
        """Return the draws of `trace`, whose first axis is now the chain. By default they are its `theta`."""
        stats = {name: values for name, values in trace.items() if values.ndim == 2}
        return Draws(trace["theta"], exact=True, stats=stats, scheme=self.name)


class Run:
    """The chains of one kernel. Constructing it runs the warm-up."""

    def __init__(self, kernel: Kernel) -> None:
        self.kernel = kernel
        self.job = kernel.job
        self.states = kernel.init()
        self.spent_seconds = 0.0
        """The estimated work so far, in seconds of one core."""
        self._step_count = 0
        self._thinning = 1
        self._traces: list[Trace] = []
        for index, window in enumerate(kernel.windows):
            later_step_count = sum(later.step_count for later in kernel.windows[index + 1 :])
            traces = self._advance_blocks(window.step_count, window, later_step_count + self.job.draws)
            if traces:
                self.states = kernel.adapt_parameters(self.states, concatenate_traces(traces, axis=1), index)
        self._walkers_per_chain = len(self.states) * kernel.walkers_per_block // self.job.chains

    def sample(self, draw_count: int) -> Draws:
        """Extend each chain to `draw_count` draws before thinning, and return all retained draws."""
        chain_count = self.job.chains
        max_retained_count = max(MAX_RETAINED_DRAW_COUNT / chain_count, 3 * self.job.draws)
        while self.kernel.allows_thinning and draw_count / self._thinning > max_retained_count:
            self._traces = [_thin_trace(trace, 2) for trace in self._traces]
            self._thinning *= 2
        retained_count = math.ceil(draw_count / self._thinning)
        missing_count = math.ceil(retained_count / self._walkers_per_chain) - sum(
            map(_count_steps, self._traces)
        )
        trace = concatenate_traces(self._traces + self._advance_blocks(missing_count, SAMPLING), axis=1)
        self._traces = [trace]
        self.chains: Trace = {}
        """The retained trace, with the walkers of each chain concatenated."""
        chain_length = self._walkers_per_chain * _count_steps(trace)
        for name, values in trace.items():
            walkers = values[: chain_count * self._walkers_per_chain]
            self.chains[name] = walkers.reshape(chain_count, chain_length, *values.shape[2:])[
                :, :retained_count
            ]
        return self.kernel.to_draws(self.chains)

    def sample_within_budget(
        self,
        budget: float,
        is_finished: Callable[[CheckedDraws], bool] = lambda draws: draws.is_mixed,
        max_step_count: float = math.inf,
    ) -> CheckedDraws:
        """Sample until `is_finished`, or `spent_seconds` reaches `budget`, or `max_step_count` is reached."""
        step_count = min((budget - self.spent_seconds) / self._estimate_step_seconds(), max_step_count)
        return sample_until(self.job, self.sample, is_finished, step_count * self._walkers_per_chain)

    def _estimate_step_seconds(self) -> float:
        """Return the work of one transition of all blocks."""
        return sum(map(self.kernel.estimate_cost, self.states)) / 1e9

    def _advance_blocks(self, retained_count: int, window: Window, later_step_count: int = 0) -> list[Trace]:
        """Advance all blocks until each walker has `retained_count` more thinned steps, in short chunks."""
        step_seconds = self._estimate_step_seconds()
        max_step_count = min(INTERRUPT_INTERVAL_SECONDS / step_seconds, self.kernel.max_step_count)
        chunk_size = max(1, int(max_step_count / self._thinning))
        total_step_count = self._step_count + retained_count * self._thinning + later_step_count
        chunks = []
        for start in range(0, retained_count, chunk_size):
            self.job.report_progress(self._step_count, total_step_count)
            step_count = min(chunk_size, retained_count - start) * self._thinning
            step = partial(self.kernel.step, step_count=step_count, window=window)
            map_blocks: Any = map_on_threads if step_count * step_seconds > MIN_THREAD_SECONDS else map
            states, traces = zip(*map_blocks(step, self.states), strict=True)
            self.states = list(states)
            self._step_count += step_count
            self.spent_seconds += step_count * step_seconds
            chunks.append(
                concatenate_traces([_thin_trace(trace, self._thinning) for trace in traces], axis=0)
            )
        return chunks


def sample_until(
    job: Job,
    sample: Callable[[int], Draws],
    is_finished: Callable[[CheckedDraws], bool],
    max_draw_count: float,
    growth: int = 2,
) -> CheckedDraws:
    """Call `sample` with a growing number of draws, from `job.draws`, until its result `is_finished`."""
    draw_count = job.draws
    while True:
        draws = check_draws(job, sample(draw_count))
        next_draw_count = int(min(growth * draw_count, max_draw_count))
        if next_draw_count <= draw_count or is_finished(draws):
            return draws
        draw_count = next_draw_count


def sample_with_restarts(job: Job, sample: Callable[[int, float], Draws]) -> CheckedDraws:
    """Run a library's NUTS, and again 3 and 9 times as long while a check fails.

    `sample(draw_count, target_accept)` includes a new warm-up. A divergence raises the next `target_accept`.
    """
    target_accept = NUTS_TARGET_ACCEPT

    def is_finished(draws: CheckedDraws) -> bool:
        nonlocal target_accept
        if np.any(draws.stats.get("diverging", False)):
            target_accept = 1 - (1 - target_accept) / 5
        is_trapped = len(draws.chain_groups) > 1 and draws.theta.shape[1] > job.draws
        return draws.is_acceptable or is_trapped

    return sample_until(job, lambda count: sample(count, target_accept), is_finished, 9 * job.draws, growth=3)


def concatenate_traces(traces: Sequence[Trace], axis: int) -> Trace:
    """Concatenate `traces` along the walker axis, 0, or the step axis, 1."""
    if len(traces) == 1:
        return traces[0]
    return {name: np.concatenate([trace[name] for trace in traces], axis) for name in traces[0]}


def _thin_trace(trace: Trace, thinning: int) -> Trace:
    """Return one in every `thinning` steps, ending with the last. Each inherits the divergences before it."""
    first_step = (_count_steps(trace) - 1) % thinning
    thinned = {name: values[:, first_step::thinning] for name, values in trace.items()}
    if thinning > 1 and "diverging" in trace:
        starts = np.arange(first_step, _count_steps(trace), thinning) - thinning + 1
        thinned["diverging"] = np.logical_or.reduceat(trace["diverging"], starts.clip(0), axis=1)
    return thinned


def _count_steps(trace: Trace) -> int:
    """Return the length of the step axis."""
    return next(iter(trace.values())).shape[1]
