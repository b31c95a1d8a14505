"""Terms that several likelihoods share. `xp` is `numpy`, `jax.numpy` or `pytensor.tensor`."""

from importlib import import_module
from typing import Any

from scipy import special

from vharmony.models.tiers import Integers


def compute_log_rising(base: Any, counts: Any, xp: Any) -> Any:
    """Return the log rising factorial, log Γ(base + counts) - log Γ(base), elementwise."""
    if xp.__name__ == "jax.numpy":
        log_gamma = import_module("jax.scipy.special").gammaln
    else:
        log_gamma = getattr(xp, "gammaln", special.gammaln)
    return log_gamma(base + counts) - log_gamma(base)


def compute_log_softmax(logits: Any, xp: Any) -> Any:
    """Return the log probabilities of each row of `logits`."""
    logits = logits - xp.max(logits, axis=1, keepdims=True)
    return logits - xp.log(xp.sum(xp.exp(logits), axis=1, keepdims=True))


def sum_segments(values: Any, starts: Integers, stops: Integers, xp: Any) -> Any:
    """Return the sum of `values[start:stop]` for each start and stop."""
    cumulative = xp.concatenate([xp.zeros(1), xp.cumsum(values)])
    return cumulative[stops] - cumulative[starts]
