"""Drawing an index by inverse transform sampling."""

from numpy.random import Generator

from vharmony.inference.kernels.compiled import jit_inner
from vharmony.models.tiers import Floats


@jit_inner
def draw_index(weights: Floats, total: float, rng: Generator) -> int:
    """Return an index with probability `weights[index] / total`."""
    remainder = rng.random() * total
    for index in range(len(weights) - 1):
        remainder -= weights[index]
        if remainder < 0:
            return index
    return len(weights) - 1
