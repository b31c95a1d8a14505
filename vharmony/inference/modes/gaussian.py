"""A normal approximation of the power-transformed posterior around one mode."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np

from vharmony.inference.modes.transform import PowerTransform
from vharmony.models.tiers import Floats

MIN_CURVATURE = 8.0
"""x lies between 0 and about 1, which bounds the variance in any direction, however flat the mode is."""


@dataclass(frozen=True, eq=False)
class Gaussian:
    """`x = mean + z @ axes` for standard normal z, in the hyperplane where each row has normal · x = 1."""

    transform: PowerTransform
    normal: Floats  # [entry]
    mean: Floats  # [entry]
    axes: Floats  # [axis, entry]

    @classmethod
    def from_mode(cls, transform: PowerTransform, theta: Floats) -> Self:
        """Return Laplace's approximation, in the hyperplane that is tangent to Σ xᵖ = 1 at the mode."""
        mean = transform.to_x(theta)
        normals = transform.target.row_membership * (theta / mean)
        basis = np.linalg.qr(normals.T, mode="complete")[0][:, len(normals) :].T
        step = 1e-4 * mean.min()
        _, gradients = transform.evaluate_density(mean + step * np.concatenate([basis, -basis]))
        hessian = (gradients[len(basis) :] - gradients[: len(basis)]) @ basis.T / (2 * step)
        curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
        scales = np.maximum(np.abs(curvatures), MIN_CURVATURE) ** -0.5
        return cls(transform, theta / mean, mean, (directions * scales).T @ basis)

    @cached_property
    def _basis(self) -> Floats:
        return np.concatenate([self.axes, self.transform.target.row_membership * self.mean])

    @cached_property
    def whitening(self) -> Floats:
        """[entry, axis]: the linear map from a point of the hyperplane to its z."""
        return np.linalg.inv(self._basis)[:, : len(self.axes)]

    @cached_property
    def log_volume(self) -> float:
        return float(np.linalg.slogdet(self._basis)[1])

    def to_x(self, z: Floats) -> Floats:
        """Return the points with the standard scores `z`."""
        return self.mean + z @ self.axes

    def to_z(self, x: Floats) -> Floats:
        """Return the standard scores of the points where the rays of `x` intersect the hyperplane."""
        return self.transform.target.normalise_rows(x * self.normal) @ (self.whitening / self.normal[:, None])

    def fit_moments(self, x: Floats, weights: Floats) -> Self:
        """Return the Gaussian with the moments of the points `x`, each worth `weights` independent draws.

        This Gaussian counts as a few more draws, which keeps the covariance of full rank.
        """
        z = self.to_z(x)
        prior_weight = 2.0 + len(self.axes)
        total = weights.sum() + prior_weight
        mean = weights @ z / total
        covariance = ((z.T * weights) @ z + prior_weight * np.eye(len(mean))) / total - np.outer(mean, mean)
        return replace(self, mean=self.to_x(mean), axes=np.linalg.cholesky(covariance).T @ self.axes)
