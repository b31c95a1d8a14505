"""An approximation of the posterior that can be sampled and evaluated: a Student t at each mode."""

import math
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.random import Generator

from vharmony.inference.kernels.lanes import LANE_COUNT, allocate_lanes, from_lanes, to_lanes
from vharmony.inference.kernels.metropolis import ProposalArrays, compute_importance_weights
from vharmony.inference.modes.gaussian import Gaussian
from vharmony.inference.modes.search import Modes
from vharmony.inference.modes.transform import PowerTransform
from vharmony.models.tiers import Floats, Integers

MIN_SEPARATED_DISTANCE = 25.0
"""Labellings of a mode that are this many standard deviations apart do not overlap."""
MAX_LABELLING_COUNT = 24


class WeightedSample(NamedTuple):
    """Points with their importance weights under a `Proposal`."""

    x: Floats  # [point, entry]
    log_weights: Floats  # [point]: posterior over proposal; -inf outside the posterior's support
    responsibilities: Floats  # [point, component × labelling]


@dataclass(frozen=True, eq=False)
class Proposal:
    """A mixture of Student t's with `nu` degrees of freedom.

    Where states overlap, one labelling's t would cut off part of the posterior, so the density is summed
    over all labellings. The posterior is symmetric too, so a draw needs no random relabelling: samplers
    target the posterior modulo permutations of the states.
    """

    transform: PowerTransform
    components: list[Gaussian]
    weights: Floats  # [component]
    labellings: Integers  # [labelling, entry]: every permutation that the prior allows, or only the identity
    nu: float = 8.0

    @classmethod
    def from_modes(cls, modes: Modes) -> Self:
        """Return a component at each mode, and at each region where a state is empty."""
        target = modes.transform.target
        components = [*modes.gaussians, *modes.empty_state_gaussians]
        masses = np.append(modes.masses, [0.2] * len(modes.empty_state_gaussians))
        labellings = np.arange(target.size)[None]
        if 1 < math.prod(map(math.factorial, np.bincount(target.kinds))) <= MAX_LABELLING_COUNT:
            orders = np.array(list(permutations(range(target.states))))
            symmetries = target.get_permuted_indices(
                orders[np.all(target.kinds[orders] == target.kinds, axis=1)]
            )
            offsets = [component.to_z(component.mean[symmetries[1:]]) for component in components]
            if modes.transform.is_sparse or np.linalg.norm(offsets, axis=-1).min() < MIN_SEPARATED_DISTANCE:
                labellings = symmetries
        return cls(modes.transform, components, _flatten_mode_weights(masses), labellings)

    @property
    def cost(self) -> float:
        """The approximate nanoseconds of one evaluation in all lanes."""
        return len(self.components) * len(self.labellings) * (100 + self.transform.target.size**2 / 3)

    def allocate_arrays(self) -> ProposalArrays:
        """Return the proposal for compiled code, with new scratch arrays."""
        axis_count, entry_count = self.components[0].axes.shape
        term_count = len(self.components) * len(self.labellings)
        return ProposalArrays(
            **self._constant_arrays,
            responsibilities=allocate_lanes(term_count),
            selection=allocate_lanes(len(self.components)),
            z=allocate_lanes(term_count, axis_count),
            candidate=allocate_lanes(entry_count),
        )

    def draw_sample(self, rng: Generator, count: int) -> WeightedSample:
        """Return `count` weighted draws."""
        lanes = allocate_lanes(math.ceil(count / LANE_COUNT), self.transform.target.size)
        return self._build_sample(rng, lanes, count, should_draw=True)

    def weight_points(self, rng: Generator, x: Floats) -> WeightedSample:
        """Return the points `x` with their weights."""
        return self._build_sample(rng, to_lanes(x), len(x), should_draw=False)

    def fit_sample(self, sample: WeightedSample, weights: Floats) -> Self:
        """Return the proposal after one EM step on `sample`, each point worth `weights` independent draws."""
        indices = np.flatnonzero(weights)
        x = sample.x[indices][:, self.labellings].reshape(-1, sample.x.shape[1])
        counts = sample.responsibilities[indices] * weights[indices, None]
        counts = counts.reshape(len(indices), len(self.components), -1)
        components = [
            component.fit_moments(x, counts[:, index].ravel())
            for index, component in enumerate(self.components)
        ]
        masses = counts.sum(axis=(0, 2)) / weights.sum()
        return replace(self, components=components, weights=_flatten_mode_weights(masses))

    def _build_sample(self, rng: Generator, lanes: Floats, count: int, should_draw: bool) -> WeightedSample:
        """Return the first `count` points of `lanes`, which are drawn first if `should_draw`."""
        arrays = self.allocate_arrays()
        log_weights = allocate_lanes(len(lanes))
        responsibilities = allocate_lanes(len(lanes), len(arrays.responsibilities))
        compute_importance_weights(
            self.transform.density, arrays, rng, should_draw, lanes, log_weights, responsibilities
        )
        return WeightedSample(
            from_lanes(lanes)[:count], log_weights.ravel()[:count], from_lanes(responsibilities)[:count]
        )

    @cached_property
    def _constant_arrays(self) -> dict[str, Any]:
        means, axes, whitening, normals, log_volumes = (
            np.array([getattr(component, name) for component in self.components])
            for name in ("mean", "axes", "whitening", "normal", "log_volume")
        )
        half_dimension = axes.shape[1] / 2
        log_normaliser = math.lgamma(self.nu / 2 + half_dimension) - math.lgamma(self.nu / 2)
        log_normaliser -= half_dimension * math.log(self.nu * math.pi)
        return {
            "means": means,
            "axes": axes,
            "transposed_axes": axes.mT.copy(),
            "whitening": whitening,
            "normals": normals,
            "weights": self.weights,
            "log_constants": np.log(self.weights)
            - log_volumes
            + log_normaliser
            - self.transform.log_constant,
            "labellings": np.ascontiguousarray(self.labellings),
            "nu": self.nu,
        }


def compute_effective_weights(log_weights: Floats) -> Floats:
    """Return importance weights that are scaled to sum to their effective sample size."""
    if log_weights.max() == -np.inf:
        return np.zeros(len(log_weights))
    weights = np.exp(log_weights - log_weights.max())
    return weights * weights.sum() / (weights @ weights)


def _flatten_mode_weights(mode_masses: Floats) -> Floats:
    """Return weights proportional to sqrt(mode_masses), to oversample modes whose mass is underestimated."""
    weights = np.sqrt(mode_masses + 1e-4)
    return weights / weights.sum()
