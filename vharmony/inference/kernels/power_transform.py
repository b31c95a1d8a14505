"""The posterior density after a power transform of the probabilities.

A point x represents theta = |x|ᵖ / Σ |x|ᵖ in each row. Cube roots make gamma variates nearly normal even
near zero (Wilson & Hilferty 1931), which logarithms do not. Scaling a row of x leaves theta unchanged, so
samplers move in a hyperplane that intersects the rows' rays (see `modes.gaussian`). There the density is

    likelihood(theta) Π x^(pα − 1) Π_rows (Σ xᵖ)^(−Σα)

times a constant, where x is positive.
"""

from typing import Any, NamedTuple

from vharmony.inference.kernels.compiled import jit, jit_inner
from vharmony.inference.kernels.filtering import (
    Workspace,
    backpropagate_filter,
    filter_forward,
    sum_log_likelihood,
)
from vharmony.inference.kernels.lanes import absolute, broadcast, load_row, log, store_row
from vharmony.inference.kernels.trie import Trie
from vharmony.models.tiers import Floats, Integers


class Density(NamedTuple):
    """The arrays of the transformed density. Threads must not share `work`."""

    trie: Trie
    work: Workspace
    prior: Floats  # [entry]: α
    powers: Integers  # [entry]: p, which is constant within a row


@jit_inner
def filter_at(density: Density, x: Floats) -> None:
    """Run the filter at x [entry, lane]. `compute_log_density` and `compute_gradient` read its result."""
    _set_theta(density, x)
    filter_forward(density.trie, density.work)


@jit_inner
def record_theta(density: Density, x: Floats, out: Floats, step: int) -> None:
    """Write the probabilities that x [entry, lane] represents to `out[lane, step]`."""
    _set_theta(density, x)
    for lane in range(len(out)):
        for entry in range(len(x)):
            out[lane, step, entry] = density.work.theta[entry, lane]


@jit_inner
def _set_theta(density: Density, x: Floats) -> None:
    """Write the probabilities that `x` represents to the workspace."""
    rows, theta = density.trie.rows, density.work.theta
    for row in range(len(rows) - 1):
        total = broadcast(0.0)
        for entry in range(rows[row], rows[row + 1]):
            root = absolute(load_row(x, entry))
            power = root * root * root
            for _ in range(3, density.powers[entry]):
                power *= root
            store_row(theta, entry, power)
            total += power
        normaliser = 1.0 / total
        for entry in range(rows[row], rows[row + 1]):
            store_row(theta, entry, load_row(theta, entry) * normaliser)


@jit_inner
def compute_log_density(density: Density, x: Floats) -> Any:
    """Return the log density. The prior is Π thetaᵅ / x, where up to four equal α share their logarithms."""
    prior = density.prior
    value = sum_log_likelihood(density.trie, density.work)
    theta_product = x_product = broadcast(1.0)
    for entry in range(len(x)):
        theta_product *= load_row(density.work.theta, entry)
        x_product *= absolute(load_row(x, entry))
        if entry % 4 == 3 or entry + 1 == len(x) or prior[entry + 1] != prior[entry]:
            value += prior[entry] * log(theta_product) - log(x_product)
            theta_product = x_product = broadcast(1.0)
    return value


@jit_inner
def compute_gradient(density: Density, x: Floats, out: Floats) -> None:
    """Write the gradient of the log density in `x` to `out`."""
    rows, theta = density.trie.rows, density.work.theta
    backpropagate_filter(density.trie, density.work)
    for row in range(len(rows) - 1):
        total = broadcast(0.0)
        for entry in range(rows[row], rows[row + 1]):
            counts = load_row(density.work.d_theta, entry) * load_row(theta, entry) + density.prior[entry]
            store_row(out, entry, counts)
            total += counts
        for entry in range(rows[row], rows[row + 1]):
            residual = load_row(out, entry) - load_row(theta, entry) * total
            store_row(out, entry, (density.powers[entry] * residual - 1.0) / load_row(x, entry))


@jit
def evaluate_blocks(density: Density, x: Floats, values: Floats, gradients: Floats) -> None:
    """Write the log density and its gradient at each `x[block]`."""
    for block in range(len(x)):
        filter_at(density, x[block])
        store_row(values, block, compute_log_density(density, x[block]))
        compute_gradient(density, x[block], gradients[block])
