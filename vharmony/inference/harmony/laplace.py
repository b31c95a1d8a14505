"""The harmony model as arrays for the kernel, and the normal approximation of its coefficients."""

from typing import Any

import numpy as np
from scipy import linalg, sparse

from vharmony.inference.harmony.arrays import CONCENTRATION, SPREAD, Data, LaplaceApproximation
from vharmony.inference.loglinear import approximate_likelihood
from vharmony.models.harmony import Harmony
from vharmony.models.harmony.background import CONCENTRATIONS, SPREADS
from vharmony.models.likelihoods import compute_log_rising
from vharmony.models.regression import ChoiceTable
from vharmony.models.tiers import Floats, Integers

NORMAL_NU = 1e8
"""A normal prior is represented as Student's t with this many degrees of freedom."""


class LaplaceFitter:
    """Holds the `data` of a model, with the coefficients' priors as they are declared."""

    def __init__(self, model: Harmony) -> None:
        background = model.background
        priors = [model.variables[name] for name in background.terms]
        parameters = [
            {"nu": NORMAL_NU, "mu": 0, "sigma": 1, "is_scaled": prior.is_conditional}
            | prior.resolve_parameters({"spread": np.arange(len(SPREADS))[:, None]})
            for prior in priors
        ]

        def concatenate_parameter(name: str) -> Any:
            """Return [spread, coefficient]."""
            arrays = [
                np.broadcast_to(values[name], (len(SPREADS), *prior.shape)).reshape(len(SPREADS), -1)
                for prior, values in zip(priors, parameters, strict=True)
            ]
            return np.hstack(arrays, dtype=float)

        nu, mu, self.sigma, is_scaled = map(concatenate_parameter, ("nu", "mu", "sigma", "is_scaled"))
        self.is_scaled = is_scaled[0]

        is_observed = model.counts.any(1)
        counts = model.counts[is_observed]
        rows = background.get_rows(model.contexts)[is_observed]
        design = sparse.csr_array(
            (background.weights, (background.cells, background.coefficients)),
            (background.cell_count, mu.shape[1]),
        )
        context_count, vowel_count = counts.shape
        first, second, third = (
            design[(row[:, None] * vowel_count + np.arange(vowel_count)).ravel()] for row in rows.T
        )
        self.table = ChoiceTable(
            first + second + third, np.arange(context_count).repeat(vowel_count), counts.ravel()
        )
        powers = model.powers[is_observed]
        self.data = Data(
            earlier=np.ascontiguousarray(model.contexts.earlier[is_observed]),
            rows=rows,
            counts=counts,
            powers=powers,
            normalisers=-compute_log_rising(CONCENTRATIONS[:, None], self.table.totals, np) @ powers,
            cells=background.cells,
            coefficients=background.coefficients,
            weights=background.weights,
            nu=nu[0],
            mu=mu[0],
            precision=1 / (nu * self.sigma**2),
            is_bound=model.grammars.is_bound,
            in_domain=model.grammars.in_domain,
            is_carrier=model.is_carrier,
        )

    def fit_laplace(
        self, start: Floats, log_factors: Floats, scales: Integers, max_step_count: int
    ) -> LaplaceApproximation:
        """Return the approximation at the mode under one grammar, or `max_step_count` steps from `start`.

        The grammar has `log_factors` [context × vowel], and `scales` as its last row.
        """
        data, table = self.data, self.table
        spread = scales[SPREAD]

        def compute_precision(coefficients: Floats) -> Floats:
            """Return that of the normal which Student's t acts as: wider where a coefficient is large."""
            return (data.nu + 1) / (data.nu * self.sigma[spread] ** 2 + (coefficients - data.mu) ** 2)

        concentration = CONCENTRATIONS[scales[CONCENTRATION]]
        coefficients, gradient, information, probabilities, effective_totals = approximate_likelihood(
            table, concentration, start, data.mu, compute_precision, max_step_count, log_factors, data.powers
        )
        precision = compute_precision(coefficients)
        # One set of axes serves every spread, since it diagonalises both precision matrices.
        fractions, axes = linalg.eigh(np.diag(precision * self.is_scaled), information + np.diag(precision))
        variances = 1 / (1 + ((SPREADS[spread] / SPREADS[:, None]) ** 2 - 1) * fractions.clip(0, 1))
        centred = log_factors - (table.by_context @ (probabilities * log_factors))[table.contexts]
        overlap = (probabilities * effective_totals[table.contexts] * centred) @ table.design
        return LaplaceApproximation(
            axes=np.ascontiguousarray(axes),
            transposed_axes=np.ascontiguousarray(axes.T),
            centre=(information @ coefficients + gradient + overlap + precision * data.mu) @ axes,
            variances=variances,
            scales=np.sqrt(variances),
            constants=np.log(variances).sum(1) / 2 - np.log(self.sigma).sum(1) + np.linalg.slogdet(axes)[1],
            probabilities=probabilities.reshape(data.counts.shape),
            effective_totals=effective_totals,
        )
