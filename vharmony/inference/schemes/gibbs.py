"""Collapsed Gibbs, blocked Gibbs and forward-filter backward-sampling. PyMC's steps use these kernels too."""

from abc import abstractmethod
from typing import Any, NamedTuple

import numpy as np
from numpy.random import Generator

from vharmony.errors import InputError
from vharmony.inference.driver import Kernel, Run, Trace, Window
from vharmony.inference.job import Draws, Job, check_start
from vharmony.inference.kernels.backward_sampling import run_forward_backward
from vharmony.inference.kernels.collapsed import build_words, draw_assignments, run_collapsed_gibbs
from vharmony.inference.kernels.filtering import allocate_workspace
from vharmony.models.tiers import Floats

DEFAULT_TUNE = 200
"""Few warm-up sweeps are needed, since the chains start near the modes."""
MAX_COLLAPSED_WORD_COUNT = 50_000_000
MAX_COLLAPSED_UPDATE_COUNT = 20_000_000_000


class GibbsState(NamedTuple):
    """One chain."""

    position: np.ndarray  # theta, or for the collapsed sampler each word's state
    prior: Floats  # [entry]: the concentrations
    rng: Generator
    work: Any = None


class GibbsKernel(Kernel[GibbsState]):
    """Chains that start around the modes or, to study trapping, at draws from the prior."""

    walkers_per_block = 1

    def __init__(self, job: Job, tune: int = 0, start: str = "modes") -> None:
        check_start(start)
        super().__init__(job)
        self.windows = [Window(tune)] if tune else []
        self.start = start

    def init(self) -> list[GibbsState]:
        job = self.job
        if self.start == "prior":
            points = [job.target.pack(job.model.draw_prior(job.rng)) for _ in range(job.chains)]
            theta = job.target.normalise_rows(np.array(points) + 1e-12)
        else:
            theta = job.modes.draw_dispersed(job.rng, job.chains)
        return list(map(self.init_chain, theta, job.rng.spawn(job.chains)))

    @abstractmethod
    def init_chain(self, theta: Floats, rng: Generator) -> GibbsState:
        """Return a chain that starts from `theta`."""


class ForwardBackwardKernel(GibbsKernel):
    """Forward-filter backward-sampling on the trie."""

    def init_chain(self, theta: Floats, rng: Generator) -> GibbsState:
        return GibbsState(theta, self.job.target.prior, rng, allocate_workspace(self.job.target.trie))

    def step(self, state: GibbsState, step_count: int, window: Window) -> tuple[GibbsState, Trace]:
        theta = np.empty((step_count, len(state.prior)))
        run_forward_backward(self.job.target.trie, state.work, state.prior, state.rng, state.position, theta)
        return state._replace(position=theta[-1]), {"theta": theta[None]}

    def estimate_cost(self, state: GibbsState) -> float:
        return 20 * self.job.target.cost


class CollapsedKernel(GibbsKernel):
    """The collapsed sampler of the mixture, whose position is a state for each word."""

    def __init__(self, job: Job, tune: int = 0, start: str = "modes") -> None:
        super().__init__(job, tune, start)
        self.word_count = int(job.model.corpus.counts.sum())
        update_count = self.word_count * job.chains * (tune + job.draws)
        if self.word_count > MAX_COLLAPSED_WORD_COUNT or update_count > MAX_COLLAPSED_UPDATE_COUNT:
            raise InputError(
                f"Collapsed Gibbs sampling updates every word in every sweep, and {self.word_count:,} words "
                "would take too long. Count types, or use blocked-gibbs or auto, whose time is independent "
                "of the counts."
            )
        self.words = build_words(job.model)

    def init_chain(self, theta: Floats, rng: Generator) -> GibbsState:
        assignments = np.empty(self.word_count, np.int8)
        draw_assignments(self.words, rng, theta, assignments)
        return GibbsState(assignments, self.job.target.prior, rng)

    def step(self, state: GibbsState, step_count: int, window: Window) -> tuple[GibbsState, Trace]:
        theta = np.empty((step_count, len(state.prior)))
        run_collapsed_gibbs(
            self.words, self.job.target.trie.rows, state.prior, state.rng, state.position, theta
        )
        return state, {"theta": theta[None]}

    def estimate_cost(self, state: GibbsState) -> float:
        return 5 * self.word_count * self.job.target.states + self.job.target.cost


def sample_collapsed(job: Job, *, tune: int = DEFAULT_TUNE, start: str = "modes") -> Draws:
    """Run the collapsed sampler."""
    return Run(CollapsedKernel(job, tune, start)).sample(job.draws)


def sample_forward_backward(job: Job, *, tune: int = DEFAULT_TUNE, start: str = "modes") -> Draws:
    """Run forward-filter backward-sampling, which on a mixture is blocked Gibbs sampling."""
    return Run(ForwardBackwardKernel(job, tune, start)).sample(job.draws)
