"""The harmony model's likelihood under a fixed grammar: a log-linear choice of vowel in each context.

    p(cell | context) ∝ exp(design[cell] · coefficients)
    counts[context] ~ DirichletMultinomial(concentration × p)

A cell is one vowel that could be the target in one context.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np
from scipy import sparse

from vharmony.models.base import Arrays, BaseModel
from vharmony.models.likelihoods import compute_log_rising, compute_log_softmax, sum_segments
from vharmony.models.priors import Parameters
from vharmony.models.tiers import Floats, Integers

LOG_CONCENTRATION_MU = 6.0
LOG_CONCENTRATION_SIGMA = 2.0
"""The normal prior of the log concentration spans the harmony model's range."""


@dataclass(frozen=True, eq=False)
class ChoiceTable:
    """The observations of a log-linear model of choices, and their design matrix."""

    design: sparse.csr_array  # [cell, coefficient]
    contexts: Integers  # [cell], ascending
    counts: Floats  # [cell], not necessarily integers

    @cached_property
    def starts(self) -> Integers:
        """[context + 1]: each context's first cell, followed by the number of cells."""
        return np.searchsorted(self.contexts, np.arange(self.contexts[-1] + 2))

    @cached_property
    def by_context(self) -> sparse.csr_array:
        """[context, cell]: the matrix that sums the cells of each context."""
        return sparse.csr_array((np.ones(len(self.counts)), np.arange(len(self.counts)), self.starts))

    @cached_property
    def totals(self) -> Floats:
        """[context]: the sum of its counts."""
        return self.by_context @ self.counts

    def compute_probabilities(self, coefficients: Floats, offsets: Floats | float = 0.0) -> Floats:
        """Return [cell, ...] from `coefficients` [coefficient, ...]. `offsets` are added to the logits."""
        weights = np.exp((self.design @ coefficients + offsets).clip(-300, 300))
        return weights / (self.by_context @ weights)[self.contexts]


class Regression(BaseModel):
    """The model behind `effects`, with the variables `scales`, `concentration` and `coefficients`.

    Parameters
    ----------
    table : ChoiceTable
        The observations.
    mu, sigma : numpy.ndarray
        [coefficient]: the mean and scale of its normal prior.
    families : numpy.ndarray
        [coefficient]: the index of the half-normal scale that multiplies its `sigma`, or -1 for none.
    term_names : sequence of str
        The names of the derived quantity `terms`, whose convergence is monitored.
    term_weights : scipy.sparse.csr_array
        [coefficient + family, term]: each term as a linear combination of the coefficients and scales.
    """

    name = kernel = "regression"
    derived_dims = {"terms": ("term",)}  # noqa: RUF012

    def __init__(
        self,
        table: ChoiceTable,
        mu: Floats,
        sigma: Floats,
        families: Integers,
        term_names: Sequence[str],
        term_weights: sparse.csr_array,
    ) -> None:
        super().__init__()
        self.table = table
        self.mu = mu
        self.sigma = sigma
        self.families = families
        self.term_weights = term_weights
        self.coords["family"] = list(range(families.max() + 1))
        self.coords["coefficient"] = list(range(len(mu)))
        self.coords["term"] = list(term_names)
        self.declare("scales", "HalfNormal", "family")
        self.declare("concentration", "LogNormal", mu=LOG_CONCENTRATION_MU, sigma=LOG_CONCENTRATION_SIGMA)
        self.declare("coefficients", "Normal", "coefficient", mu=mu, sigma=self._compute_prior_sigma)
        self.default_priors = dict(self.variables)
        self._observed_cells = np.flatnonzero(table.counts)

    @property
    def observation_counts(self) -> Floats:
        return self.table.counts[self._observed_cells]

    @property
    def observation_labels(self) -> list[str]:
        return [f"cell {cell}" for cell in self._observed_cells]

    def log_likelihood(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return the log likelihood of the table: a Dirichlet-multinomial for each context."""
        by_cell = compute_log_rising(self._compute_alpha(parameters, xp), self.observation_counts, xp)
        by_context = compute_log_rising(parameters["concentration"], self.table.totals, xp)
        return xp.sum(by_cell) - xp.sum(by_context)

    def log_probabilities(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return the log probability of one pair of each observed cell, conditional on all other pairs."""
        counts = self.observation_counts
        totals = self.table.totals[self.table.contexts[self._observed_cells]]
        held_out = counts.clip(max=1)
        alpha = self._compute_alpha(parameters, xp)
        return xp.log((alpha + (counts - held_out)) / (parameters["concentration"] + (totals - held_out)))

    def compute_derived(self, draws: Arrays) -> Arrays:
        return {"terms": np.hstack([draws["coefficients"], draws["scales"]]) @ self.term_weights}

    def select_monitored(self, posterior: Arrays) -> Arrays:
        return {"terms": posterior["terms"]}

    def reorder_coefficients(self, order: Integers) -> "Regression":
        """Return the same model with its coefficients in `order`."""
        table = replace(self.table, design=self.table.design[:, order])
        term_weights = self.term_weights[np.r_[order, len(order) : self.term_weights.shape[0]]]
        priors = self.mu[order], self.sigma[order], self.families[order]
        return Regression(table, *priors, self.coords["term"], term_weights)

    def _compute_prior_sigma(self, parameters: Parameters, xp: Any) -> Any:
        """Return [coefficient]: `sigma` times the scale of its family."""
        return xp.concatenate([parameters["scales"], xp.ones(1)])[self.families] * self.sigma

    def _compute_alpha(self, parameters: Parameters, xp: Any) -> Any:
        """Return the Dirichlet parameter of each observed cell."""
        design, starts = self.table.design, self.table.starts
        products = parameters["coefficients"][design.indices] * design.data
        logits = sum_segments(products, design.indptr[:-1], design.indptr[1:], xp)
        # The contexts are padded to one width with cells of probability 0.
        padded_cells = starts[:-1, None] + np.arange(np.diff(starts).max())
        is_padding = padded_cells >= starts[1:, None]
        padded_logits = logits[np.where(is_padding, 0, padded_cells)] - 1e4 * is_padding
        observed = np.flatnonzero(~is_padding)[self._observed_cells]
        log_probabilities = compute_log_softmax(padded_logits, xp).reshape((-1,))[observed]
        return parameters["concentration"] * xp.exp(log_probabilities)
