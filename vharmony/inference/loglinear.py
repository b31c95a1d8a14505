"""Newton's method for the coefficients of a log-linear model with Dirichlet-multinomial counts.

The kernels of the harmony model and of the regression whiten their coordinates with its result.
"""

from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy import linalg, sparse, special

from vharmony.models.regression import ChoiceTable
from vharmony.models.tiers import Floats

MAX_LOGIT_CHANGE = 2.0
DECREMENT_TOLERANCE = 0.05
"""Newton's method stops when its squared decrement is below this times √(number of coefficients)."""
MIN_DENSE_FRACTION = 0.1
"""A sparse matrix with a larger fraction of nonzeros is multiplied faster as a dense one."""


class QuadraticApproximation(NamedTuple):
    """The log likelihood, to second order around `coefficients`."""

    coefficients: Floats
    gradient: Floats
    information: Floats  # [coefficient, coefficient]: Fisher's
    probabilities: Floats  # [cell]
    effective_totals: Floats  # [context]: the number of independent observations that it is worth


def approximate_likelihood(
    table: ChoiceTable,
    concentration: float,
    coefficients: Floats,
    prior_mean: Floats,
    compute_prior_precision: Callable[[Floats], Floats],
    max_step_count: int,
    offsets: Floats | float = 0.0,
    powers: Floats | float = 1.0,
) -> QuadraticApproximation:
    """Return the approximation at the posterior mode, or `max_step_count` steps from `coefficients` to it.

    `offsets` [cell] are added to the logits, and each context's likelihood is raised to its `powers`.
    """
    design, contexts = table.design, table.contexts
    effective_totals = powers * table.totals * (concentration + 1) / (concentration + table.totals)
    cell_powers = np.broadcast_to(powers, len(effective_totals))[contexts]
    for step in range(max_step_count + 1):
        probabilities = table.compute_probabilities(coefficients, offsets)
        weighted = sparse.diags_array(probabilities * effective_totals[contexts]) @ design
        means = sparse.diags_array(effective_totals**-0.5) @ (table.by_context @ weighted)
        if means.nnz > MIN_DENSE_FRACTION * np.prod(means.shape):
            means = means.toarray()
        information = (design.T @ weighted).toarray() - means.T @ means
        alpha = concentration * probabilities
        scores = cell_powers * alpha * (special.digamma(alpha + table.counts) - special.digamma(alpha))
        gradient = (scores - probabilities * (table.by_context @ scores)[contexts]) @ design
        if step == max_step_count:
            break
        precision = compute_prior_precision(coefficients)
        posterior_gradient = gradient - precision * (coefficients - prior_mean)
        change = linalg.cho_solve(linalg.cho_factor(information + np.diag(precision)), posterior_gradient)
        if change @ posterior_gradient < DECREMENT_TOLERANCE * len(change) ** 0.5:
            break
        coefficients = coefficients + change / max(1, np.abs(design @ change).max() / MAX_LOGIT_CHANGE)
    return QuadraticApproximation(coefficients, gradient, information, probabilities, effective_totals)
