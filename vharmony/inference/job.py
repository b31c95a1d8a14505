"""The input and the output of a built-in scheme."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr
from numpy.random import Generator

from vharmony.errors import InputError
from vharmony.inference.diagnostics import DEFAULT_LIMITS, Limits
from vharmony.inference.layout import Layout
from vharmony.inference.modes.search import Modes, find_modes
from vharmony.inference.schemes import TRIE_KERNELS
from vharmony.inference.target import Target, find_kernel_name
from vharmony.models.tiers import Floats

type Progress = Callable[[int, int], None]


@dataclass(eq=False)
class Job:
    """A request for `draws` draws in each of `chains` chains, and what its schemes share."""

    model: Any  # a BaseModel, or for a scheme that serves any model also a pymc.Model
    chains: int
    draws: int
    rng: Generator
    progress: Progress | None = None
    compile_seconds: float = 0.0
    """The time spent on compilation so far, other than numba's, which `fit` measures."""
    check_seconds: float = 0.0
    """The time spent on diagnostics so far, which a benchmark excludes."""

    @cached_property
    def has_target(self) -> bool:
        """Whether the model is a mixture or an HMM that the compiled code represents."""
        return find_kernel_name(self.model) in TRIE_KERNELS

    @cached_property
    def target(self) -> Target:
        """The compiled posterior, if `has_target`."""
        return Target(self.model)

    @cached_property
    def modes(self) -> Modes:
        """The modes of `target`."""
        return find_modes(self.target, self.rng)

    @cached_property
    def layout(self) -> Layout:
        """The model's variables as one flat vector."""
        return self.target if self.has_target else Layout.from_model(self.model)

    def report_progress(self, completed_count: int, total_count: int) -> None:
        """Call `progress`, if there is one."""
        if self.progress:
            self.progress(completed_count, total_count)


def check_start(start: str, choices: Sequence[str] = ("modes", "prior")) -> None:
    """Raise InputError unless the option `start` is one of `choices`."""
    if start not in choices:
        raise InputError(f"There is no start {start!r}. Choose from: {', '.join(choices)}.")


@dataclass(frozen=True, eq=False)
class Draws:
    """What a scheme returns."""

    posterior: Floats | Mapping[str, np.ndarray] | xr.DataTree
    """Theta [chain, draw, entry] in `job.layout`, or arrays [chain, draw, ...] by name, or a trace."""
    exact: bool
    """Whether the draws follow the posterior asymptotically. Only then are R-hat and ESS computed."""
    stats: Mapping[str, np.ndarray] = field(default_factory=dict)
    """Each [chain, draw], under ArviZ's names. `fit` checks lp, diverging, energy and acceptance_rate."""
    log_weights: Floats | None = None
    """The log importance weights of the proposal or the approximation, whose Pareto k is checked."""
    doubts: tuple[str, ...] = ()
    """The messages of the scheme's own failed checks."""
    monitored: Sequence[str] | None = None
    """The variables that must converge besides `model.select_monitored`. By default all."""
    limits: Limits = DEFAULT_LIMITS
    scheme: str | None = None
    """The name to report, if it differs from the requested one."""
