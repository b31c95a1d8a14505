"""The posterior in the coordinates where it is nearly normal (see `kernels.power_transform`)."""

import numpy as np

from vharmony.inference.kernels.filtering import allocate_workspace
from vharmony.inference.kernels.lanes import allocate_lanes, from_lanes, to_lanes
from vharmony.inference.kernels.power_transform import Density, evaluate_blocks
from vharmony.inference.target import Target
from vharmony.models.tiers import Floats

MIN_CONCENTRATION = 0.3
"""Below it no power makes the posterior smooth. Tempering then connects this prior to the model's."""


class PowerTransform:
    """The bijection between theta and x, and the density of x. The methods take arrays [point, entry]."""

    def __init__(self, target: Target) -> None:
        self.target = target
        self.prior = np.maximum(target.prior, MIN_CONCENTRATION)
        self.is_sparse = bool(target.prior.min() < MIN_CONCENTRATION)
        row_minimums = np.minimum.reduceat(self.prior, target.trie.rows[:-1])
        row_powers = np.ceil(3 / row_minimums.clip(max=1)).astype(np.int64)
        self.powers = np.repeat(row_powers, target.row_lengths)
        log_jacobian = float((target.row_lengths - 1) @ np.log(row_powers))
        self.log_constant = target.compute_log_normaliser(self.prior) + log_jacobian
        """Adding this to the compiled log density makes its integral the marginal likelihood."""
        self.density = Density(target.trie, target.work, self.prior, self.powers)

    def allocate_density(self) -> Density:
        """Return `density` with a new workspace, for another thread."""
        return self.density._replace(work=allocate_workspace(self.target.trie))

    def to_x(self, theta: Floats) -> Floats:
        """Return the roots of `theta`."""
        return theta ** (1 / self.powers)

    def to_theta(self, x: Floats) -> Floats:
        """Return the probabilities that `x` represents."""
        return self.target.normalise_rows(np.abs(x) ** self.powers)

    def evaluate_density(self, x: Floats) -> tuple[Floats, Floats]:
        """Return the log density without `log_constant`, and its gradient."""
        lanes = to_lanes(x)
        values = allocate_lanes(len(lanes))
        gradients = np.empty_like(lanes)
        evaluate_blocks(self.density, lanes, values, gradients)
        return values.ravel()[: len(x)], from_lanes(gradients)[: len(x)]
