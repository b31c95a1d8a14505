"""The posterior of a model with continuous variables, in JAX, over unconstrained coordinates.

A positive variable is exp(u), a bounded one a logistic function of u, and a probability vector softmax(u).
The flat vector z holds each u, without the last entry of a probability vector, which is fixed at 0.
"""

import math
import threading
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any

import jax
import jax.numpy as jnp
import numpy as np
from jax.scipy import special, stats

from vharmony.errors import InputError
from vharmony.inference.layout import Layout
from vharmony.inference.modes.transform import MIN_CONCENTRATION
from vharmony.models.base import Arrays, BaseModel
from vharmony.models.priors import Parameters, Prior
from vharmony.models.symmetry import STATE_DIMS
from vharmony.models.tiers import Floats

POSITIVE_DISTRIBUTIONS = "HalfNormal", "LogNormal", "Exponential", "Gamma"


class Unconstrained:
    """The transforms and densities of `model`. JAX traces the `trace_` methods; others use NumPy."""

    def __init__(self, model: BaseModel) -> None:
        self.model = model
        self.compile_seconds = 0.0
        self.simplexes = [
            name for name, prior in model.variables.items() if prior.distribution == "Dirichlet"
        ]
        shapes = dict(model.shapes)
        point = model.draw_prior()
        self.sparse_variables = []
        """The probabilities of entering states, where their prior lets a state be empty."""
        for name in self.simplexes:
            prior = model.variables[name]
            shapes[name] = *prior.shape[:-1], prior.shape[-1] - 1
            is_over_states = prior.dims[-1] in STATE_DIMS and model.states != 1
            if is_over_states and prior.resolve_parameters(point)["a"].min() < MIN_CONCENTRATION:
                self.sparse_variables.append(name)
        self.layout = Layout(model.dims, shapes)
        self.size = self.layout.size

    def compile_function(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return `function` in float64, from NumPy arrays to NumPy arrays. JAX's settings are unchanged."""
        executables = {}
        lock = threading.Lock()

        def run_compiled(*arguments: Any) -> Any:
            arguments = jax.tree.map(np.asarray, arguments)
            shapes = tuple(leaf.shape for leaf in jax.tree.leaves(arguments))
            with jax.enable_x64(True):
                with lock:
                    if shapes not in executables:
                        executables[shapes] = self._compile_for(function, arguments)
                return jax.tree.map(np.asarray, executables[shapes](*arguments))

        return run_compiled

    def trace_log_density(self, z: jax.Array) -> jax.Array:
        """Return log likelihood + log prior + log Jacobian, whose integral is the marginal likelihood."""
        return self._trace_padded_log_density(self._pad_simplexes(z))

    def trace_occupancy_penalty(self, z: jax.Array) -> jax.Array:
        """Return [state]: a penalty that is 0 where the state is almost never entered."""
        u = self._pad_simplexes(z)
        penalty = jnp.zeros(self.model.states or 1)
        for name in self.sparse_variables:
            log_probabilities = jax.nn.log_softmax(u[name]).reshape(-1, len(penalty))
            penalty += jnp.sum(jax.nn.relu(log_probabilities + 15) ** 2, axis=0)
        return penalty

    @cached_property
    def log_density(self) -> Callable[[Floats], Floats]:
        """`trace_log_density` for z [point, entry]."""
        return self._compile_batched(self.trace_log_density)

    def to_parameters(self, z: Floats) -> tuple[Arrays, Floats]:
        """Return each variable [point, …], and `lp`, the log density without the Jacobian."""

        def constrain_point(z: jax.Array) -> Any:
            values, log_prior, log_jacobian = self._constrain_variables(self._pad_simplexes(z))
            return values, log_prior - log_jacobian + self.model.log_likelihood(values, jnp)

        return self._compile_batched(constrain_point)(z)

    def to_z(self, posterior: Parameters) -> Floats:
        """Return z [point, entry] of the variables in a posterior, or in a dict of arrays."""
        u, _ = self.compute_gradients(posterior)
        return self.layout.pack(u | {name: u[name][..., :-1] - u[name][..., -1:] for name in self.simplexes})

    def compute_gradients(self, posterior: Parameters) -> tuple[Arrays, Arrays]:
        """Return each variable's u [point, …], and the gradient of the log density in it."""

        def differentiate_point(values: Parameters) -> Any:
            u = {
                name: _unconstrain_value(prior, values[name], values)
                for name, prior in self.model.variables.items()
            }
            return u, jax.grad(self._trace_padded_log_density)(u)

        return self._compile_batched(differentiate_point)(self.model.stack_draws(posterior))

    def estimate_lower_bounds(self, rng: np.random.Generator) -> Floats:
        """Return bounds on z for optimisation. A hierarchy's density may be unbounded as a scale falls."""
        bounds = {name: np.full(shape, -np.inf) for name, shape in self.layout.shapes.items()}
        if any(prior.is_conditional for prior in self.model.variables.values()):
            draws = [self.model.draw_prior(rng) for _ in range(100)]
            for name, prior in self.model.variables.items():
                if prior.distribution in POSITIVE_DISTRIBUTIONS:
                    bounds[name] = np.log(np.quantile([draw[name] for draw in draws], 0.2, axis=0) + 1e-3)
        return self.layout.pack(bounds)

    def _compile_for(self, function: Callable[..., Any], arguments: Any) -> Any:
        """Return the executable of `function` for the shapes of `arguments`."""
        start_time = time.perf_counter()
        try:
            executable = jax.jit(function).lower(*arguments).compile()
        except jax.errors.JAXTypeError as error:
            raise InputError(
                f"JAX cannot trace the {self.model.name}. On its parameters use only functions of `xp`, not "
                "of NumPy, and `xp.where` for `if`."
            ) from error
        self.compile_seconds += time.perf_counter() - start_time
        return executable

    def _compile_batched(self, function: Callable[..., Any]) -> Callable[..., Any]:
        """Return `function` mapped over a leading axis."""
        return self.compile_function(lambda points: jax.lax.map(function, points))

    def _pad_simplexes(self, z: Any) -> dict[str, Any]:
        """Return each variable's u."""
        return {
            name: jnp.concatenate([u, jnp.zeros((*u.shape[:-1], 1))], -1) if name in self.simplexes else u
            for name, u in self.layout.unpack(z).items()
        }

    def _trace_padded_log_density(self, u: Parameters) -> jax.Array:
        """Return the log density of `u`."""
        values, log_prior, _ = self._constrain_variables(u)
        return log_prior + self.model.log_likelihood(values, jnp)

    def _constrain_variables(self, u: Parameters) -> tuple[dict[str, Any], Any, Any]:
        """Return the variables, the log prior density of `u`, and the log Jacobian that is part of it."""
        values: dict[str, Any] = {}
        log_prior = log_jacobian = jnp.zeros(())
        for name, prior in self.model.variables.items():
            values[name], log_densities, log_jacobians = _constrain_value(prior, u[name], values)
            log_prior += jnp.sum(log_densities)
            log_jacobian += jnp.sum(log_jacobians)
        return values, log_prior, log_jacobian


def _constrain_value(prior: Prior, u: jax.Array, parents: Parameters) -> tuple[Any, Any, Any]:
    """Return one variable, its log prior density in `u`, and its log Jacobian.

    Probabilities are scored as logarithms, which do not underflow.
    """
    name, *arguments = prior.to_scipy(parents, jnp)
    if name == "dirichlet":
        alpha = jnp.broadcast_to(arguments[0], u.shape)
        logs = jax.nn.log_softmax(u)
        log_density = jnp.sum(alpha * logs - special.gammaln(alpha), -1) + special.gammaln(alpha.sum(-1))
        return jnp.exp(logs), log_density, logs
    if name in ("beta", "uniform"):
        a, b, low, width = [*arguments, 0, 1] if name == "beta" else [1, 1, *arguments]
        log_p, log_q = jax.nn.log_sigmoid(u), jax.nn.log_sigmoid(-u)
        log_density = a * log_p + b * log_q - special.betaln(a, b)
        return low + width * jnp.exp(log_p), log_density, log_p + log_q + jnp.log(width)
    if prior.distribution not in POSITIVE_DISTRIBUTIONS:
        return u, getattr(stats, name).logpdf(u, *arguments), 0.0
    value = jnp.exp(u)
    if name == "lognorm":
        return value, stats.norm.logpdf(u, jnp.log(arguments[2]), arguments[0]), u
    if name == "halfnorm":
        return value, stats.norm.logpdf(value, *arguments) + math.log(2) + u, u
    return value, getattr(stats, name).logpdf(value, *arguments) + u, u


def _unconstrain_value(prior: Prior, value: jax.Array, parents: Parameters) -> Any:
    """Return the u of one variable."""
    name, *arguments = prior.to_scipy(parents, jnp)
    if name in ("beta", "uniform"):
        return special.logit(value if name == "beta" else (value - arguments[0]) / arguments[1]).clip(
            -700, 700
        )
    if name == "dirichlet" or prior.distribution in POSITIVE_DISTRIBUTIONS:
        return jnp.log(value + 1e-300)
    return value
