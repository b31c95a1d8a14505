"""The compiled posterior of a mixture or an HMM, and the choice of a model's kernel."""

import math
import threading
from contextlib import suppress
from functools import cached_property
from typing import Any

import numpy as np
from scipy.special import gammaln, xlogy

from vharmony.errors import InputError
from vharmony.inference.kernels.filtering import allocate_workspace, evaluate_likelihood
from vharmony.inference.kernels.trie import build_trie
from vharmony.inference.layout import Layout
from vharmony.models.base import BaseModel
from vharmony.models.latent import LatentStateModel
from vharmony.models.registry import LATENT_STATE_MODELS
from vharmony.models.tiers import Floats


class Target(Layout):
    """The target density. Its methods take arrays [point, entry], and may be called from any thread.

    A row is one probability vector in theta. The constructor raises InputError for a model that the
    compiled code would misrepresent.
    """

    def __init__(self, model: LatentStateModel) -> None:
        kernel_class = LATENT_STATE_MODELS.get(_get_declared_kernel(model) or "")
        if not kernel_class or list(model.dims.items()) != list(kernel_class.dirichlet_dims.items()):
            raise InputError(f"The compiled samplers do not compute the posterior of the {model.name}.")
        super().__init__(model.dims, model.shapes)
        self.model = model
        self.prior = self.pack(model.prior)
        self.kinds = self.find_kinds(self.prior)
        self.row_lengths = np.array(
            [shape[-1] for shape in self.shapes.values() for _ in range(math.prod(shape[:-1]))]
        )
        self.row_membership = np.repeat(
            np.eye(len(self.row_lengths)), self.row_lengths, axis=1
        )  # [row, entry]
        self.trie = build_trie(model, np.cumsum([0, *self.row_lengths]))
        self._thread_state = threading.local()
        self.dimension = self.size - len(self.row_lengths)
        self.cost = (len(self.trie.parent) + len(self.trie.leaf_count) + 8 * self.size) * self.states
        """The approximate nanoseconds of one pass over the corpus."""
        if model.is_user_defined:
            concentrations = np.repeat([[0.2], [1], [10]], 3, axis=0)
            gammas = np.random.default_rng(0).gamma(concentrations, size=(len(concentrations), self.size))
            if not self.matches_model(self.normalise_rows(gammas + 1e-9)):
                raise InputError(f"The compiled likelihood is not that of the {model.name}.")

    @property
    def work(self) -> Any:
        """The calling thread's workspace."""
        if not hasattr(self._thread_state, "work"):
            self._thread_state.work = allocate_workspace(self.trie)
        return self._thread_state.work

    def normalise_rows(self, values: Floats) -> Floats:
        """Return `values` with each row scaled to sum to 1."""
        return values / (values @ self._is_same_row)

    def log_likelihood(self, theta: Floats) -> Floats:
        """Return the log likelihood of each point."""
        values = np.empty(len(theta))
        evaluate_likelihood(self.trie, self.work, np.ascontiguousarray(theta), values, np.empty((0, 0)))
        return values

    def log_density(self, theta: Floats) -> Floats:
        """Return the log likelihood plus the log prior of each point."""
        log_prior = xlogy(self.prior - 1, theta).sum(axis=1) + self.compute_log_normaliser(self.prior)
        return self.log_likelihood(theta) + log_prior

    def compute_log_normaliser(self, prior: Floats) -> float:
        """Return the log normalising constant of the Dirichlet densities with concentrations `prior`."""
        return float(gammaln(self.row_membership @ prior).sum() - gammaln(prior).sum())

    def compute_expected_counts(self, theta: Floats) -> tuple[Floats, Floats]:
        """Return the log likelihood, and each entry's count in expectation over the hidden states."""
        values = np.empty(len(theta))
        gradients = np.empty(theta.shape)
        evaluate_likelihood(self.trie, self.work, np.ascontiguousarray(theta), values, gradients)
        return values, gradients * theta

    def matches_model(self, theta: Floats) -> bool:
        """Return whether the compiled likelihood equals the declared one at every point."""
        expected = [self.model.log_likelihood(self.unpack(point)) for point in theta]
        return np.allclose(self.log_likelihood(theta), expected, rtol=1e-10, atol=1e-6)

    @cached_property
    def _is_same_row(self) -> Floats:
        return self.row_membership.T @ self.row_membership


def find_kernel_name(model: Any) -> str | None:
    """Return the kernel that computes the posterior of `model` as it is now declared, or None.

    A user's class has one only if it is a mixture or an HMM whose likelihood the compiled one reproduces.
    """
    kernel = _get_declared_kernel(model)
    if kernel is None or not model.is_user_defined:
        return kernel
    with suppress(InputError):
        return Target(model).model.kernel
    return None


def _get_declared_kernel(model: Any) -> str | None:
    """Return `model.kernel`, unless the likelihood was overridden later or a prior is unreadable."""
    if isinstance(model, BaseModel) and model.matches_likelihood("kernel") and model.has_kernel_priors():
        return model.kernel
    return None
