"""A model's variables as one flat vector, `theta`, and the effect of permuting the states on it."""

from collections.abc import Mapping
from functools import cached_property
from itertools import pairwise
from math import prod
from typing import Any

import numpy as np

from vharmony.models.base import Arrays, BaseModel
from vharmony.models.symmetry import STATE_DIMS
from vharmony.models.tiers import Floats, Integers

KIND_FEATURE_SCALE = 1000.0
"""Large enough that states of different kinds are never matched, however similar their parameters."""


class Layout:
    """The position of each variable in theta. Arrays of theta may have any leading axes.

    An array of `orders` [..., k] holds the old state that becomes state k.
    """

    def __init__(self, dims: Mapping[str, tuple[str, ...]], shapes: Mapping[str, tuple[int, ...]]) -> None:
        self.dims = dims
        self.shapes = shapes
        sizes = {dim: size for name in dims for dim, size in zip(dims[name], shapes[name], strict=True)}
        self.states = sizes.get("state", 1)
        self.kinds = np.zeros(self.states, np.int64)
        """[state]: the first state with which this one is exchangeable in the posterior."""
        self._offsets = np.cumsum([0, *map(prod, shapes.values())])
        self.size = int(self._offsets[-1])

    @staticmethod
    def from_model(model: BaseModel) -> "Layout":
        """Return the layout of all the variables of `model`."""
        layout = Layout(model.dims, model.shapes)
        if layout.states > 1:
            layout.kinds = model.state_kinds
        return layout

    def pack(self, parameters: Any) -> Floats:
        """Return theta from an array for each variable, in a dict or in a group of a tree."""
        parts = []
        for name, shape in self.shapes.items():
            array = np.asarray(parameters[name], float)
            parts.append(array.reshape(*array.shape[: array.ndim - len(shape)], prod(shape)))
        return np.concatenate(parts, axis=-1)

    def unpack(self, theta: np.ndarray) -> Arrays:
        """Return a view of `theta` for each variable."""
        return {
            name: theta[..., start:stop].reshape(theta.shape[:-1] + shape)
            for (name, shape), (start, stop) in zip(self.shapes.items(), pairwise(self._offsets), strict=True)
        }

    def get_permuted_indices(self, orders: Integers) -> Integers:
        """Return [..., entry]: the source of each entry of theta under `orders`."""
        state, next_state, stride, next_stride = self._state_indices
        shifts = (orders[..., state] - state) * stride + (orders[..., next_state] - next_state) * next_stride
        return np.arange(self.size) + shifts

    def permute_states(self, theta: Floats, orders: Integers) -> Floats:
        """Return each point of `theta` under its row of `orders`."""
        first_order = orders.reshape(-1, self.states)[0]
        if np.all(orders == first_order):
            return theta[..., self.get_permuted_indices(first_order)]
        return np.take_along_axis(theta, self.get_permuted_indices(orders), axis=-1)

    def find_kinds(self, prior: Floats) -> Integers:
        """Return the states' kinds, if nothing distinguishes them but the concentrations `prior` [entry]."""
        states = np.arange(self.states)
        first, second = states[:, None, None], states[:, None]
        swaps = np.where(states == first, second, np.where(states == second, first, states))
        return np.all(prior[self.get_permuted_indices(swaps)] == prior, axis=-1).argmax(axis=1)

    @property
    def is_exchangeable(self) -> bool:
        """Whether all states are of one kind."""
        return not self.kinds.any()

    def compute_profiles(self, theta: Floats) -> Floats:
        """Return [..., state, feature]: the signed square roots of each state's parameters."""
        values = theta[..., self._entries_by_state]
        return self.append_kind_features(np.copysign(np.sqrt(np.abs(values)), values))

    def append_kind_features(self, features: Floats) -> Floats:
        """Return `features` [..., state, feature] with a one-hot code of the kinds, if there are several."""
        if self.is_exchangeable:
            return features
        codes = KIND_FEATURE_SCALE * np.eye(self.states)[self.kinds]
        return np.concatenate([features, np.broadcast_to(codes, (*features.shape[:-1], self.states))], -1)

    @cached_property
    def _entries_by_state(self) -> Integers:
        """[state, feature]: the entries that involve one state only."""
        state, next_state, stride, _ = self._state_indices
        has_one_state = (state == next_state) & (stride > 0)
        return np.array([np.flatnonzero(has_one_state & (state == k)) for k in range(self.states)])

    @cached_property
    def _state_indices(self) -> Integers:
        """[4, entry]: its state and next state, and their strides in theta, which are 0 for absent axes."""
        tables = []
        for name, shape in self.shapes.items():
            table = np.zeros((4, prod(shape)), np.int64)
            state_axes = [axis for axis, dim in enumerate(self.dims[name]) if dim in STATE_DIMS]
            for row, axis in enumerate(state_axes):
                table[row:2] = np.indices(shape)[axis].ravel()
                table[2 + row] = prod(shape[axis + 1 :])
            tables.append(table)
        return np.hstack(tables)
