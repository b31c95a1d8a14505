"""The last step of every Gibbs sweep: drawing the parameters, given the count of each event."""

import math

from numpy.random import Generator

from vharmony.inference.kernels.compiled import jit
from vharmony.models.tiers import Floats, Integers

MIN_PROBABILITY = 1e-300  # PyMC's simplex transform takes logarithms


@jit
def draw_dirichlets(rng: Generator, rows: Integers, prior: Floats, counts: Floats, theta: Floats) -> None:
    """Draw each probability vector of `theta`. Gamma variates of small shape underflow, so it uses logs."""
    for row in range(len(rows) - 1):
        maximum = -math.inf
        for entry in range(rows[row], rows[row + 1]):
            shape = prior[entry] + counts[entry]
            if shape < 1:
                theta[entry] = math.log(rng.standard_gamma(shape + 1)) + math.log(1 - rng.random()) / shape
            else:
                theta[entry] = math.log(rng.standard_gamma(shape))
            maximum = max(maximum, theta[entry])
        total = 0.0
        for entry in range(rows[row], rows[row + 1]):
            theta[entry] = max(math.exp(theta[entry] - maximum), MIN_PROBABILITY)
            total += theta[entry]
        for entry in range(rows[row], rows[row + 1]):
            theta[entry] /= total
