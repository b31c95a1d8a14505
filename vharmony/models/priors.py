"""A variable's prior, under PyMC's names. Drawing from it and scoring it need only SciPy."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from vharmony.errors import InputError
from vharmony.models.tiers import Floats

type Parameters = Mapping[Any, Any]
"""An array for each variable: of NumPy, JAX or PyTensor, to match the accompanying namespace `xp`."""

DISTRIBUTIONS: dict[str, Callable[..., tuple[Any, ...]]] = {
    # From PyMC's parameters to the name and the arguments of a distribution of scipy.stats.
    "Normal": lambda mu=0, sigma=1: ("norm", mu, sigma),
    "HalfNormal": lambda sigma=1: ("halfnorm", 0, sigma),
    "LogNormal": lambda mu=0, sigma=1: ("lognorm", sigma, 0, np.e**mu),
    "StudentT": lambda nu, mu=0, sigma=1: ("t", nu, mu, sigma),
    "Laplace": lambda mu, b: ("laplace", mu, b),
    "Logistic": lambda mu=0, s=1: ("logistic", mu, s),
    "Exponential": lambda lam: ("expon", 0, 1 / lam),
    "Gamma": lambda alpha, beta: ("gamma", alpha, 0, 1 / beta),
    "Beta": lambda alpha, beta: ("beta", alpha, beta),
    "Uniform": lambda lower=0, upper=1: ("uniform", lower, upper - lower),
    "Bernoulli": lambda p: ("bernoulli", p),
    "Categorical": lambda p: ("categorical", p),
    "Dirichlet": lambda a: ("dirichlet", a),
}
DISCRETE_DISTRIBUTIONS = "Bernoulli", "Categorical"


@dataclass(frozen=True, eq=False)
class Prior:
    """A distribution and its parameters.

    A parameter is an array, the name of a parent variable, or a function `(parents, xp)`. The `parents` of
    each method hold the values of the variables that were declared earlier.
    """

    distribution: str
    dims: tuple[str, ...]
    shape: tuple[int, ...]
    parameters: Mapping[str, Any]

    def __post_init__(self) -> None:
        if self.distribution not in DISTRIBUTIONS:
            raise InputError(
                f"There is no prior {self.distribution!r}. Choose from: {', '.join(DISTRIBUTIONS)}."
            )
        try:
            DISTRIBUTIONS[self.distribution](**dict.fromkeys(self.parameters, 1))
        except TypeError:
            code = DISTRIBUTIONS[self.distribution].__code__
            raise InputError(f"{self.distribution} takes {', '.join(code.co_varnames)}.") from None

    @property
    def is_discrete(self) -> bool:
        return self.distribution in DISCRETE_DISTRIBUTIONS

    @property
    def is_conditional(self) -> bool:
        """Whether a parameter depends on other variables."""
        return any(isinstance(value, str) or callable(value) for value in self.parameters.values())

    def resolve_parameters(self, parents: Parameters, xp: Any = np) -> dict[str, Any]:
        """Return the distribution's parameters, under PyMC's names."""

        def resolve_parameter(parameter: Any) -> Any:
            if isinstance(parameter, str):
                return parents[parameter]
            return parameter(parents, xp) if callable(parameter) else np.asarray(parameter, float)

        return {name: resolve_parameter(parameter) for name, parameter in self.parameters.items()}

    def to_scipy(self, parents: Parameters, xp: Any = np) -> tuple[Any, ...]:
        """Return the distribution's name in scipy.stats, followed by its positional arguments there."""
        return DISTRIBUTIONS[self.distribution](**self.resolve_parameters(parents, xp))

    def draw_value(self, parents: Parameters, rng: np.random.Generator) -> np.ndarray:
        """Return one random value of the variable."""
        name, *arguments = self.to_scipy(parents)
        if name == "dirichlet":
            return np.apply_along_axis(rng.dirichlet, -1, np.broadcast_to(arguments[0], self.shape))
        if name == "categorical":
            return np.asarray(rng.multinomial(1, arguments[0], self.shape).argmax(axis=-1))
        from scipy import stats

        return np.asarray(getattr(stats, name).rvs(*arguments, size=self.shape, random_state=rng))

    def log_density(self, value: np.ndarray, parents: Parameters) -> Floats:
        """Return the log density of each entry of `value`, or of each probability vector of a Dirichlet."""
        from scipy import special

        name, *arguments = self.to_scipy(parents)
        if name == "dirichlet":
            alpha = np.broadcast_to(arguments[0], self.shape)
            terms = (alpha - 1) * np.log(np.maximum(value, np.finfo(float).tiny)) - special.gammaln(alpha)
            return terms.sum(axis=-1) + special.gammaln(alpha.sum(axis=-1))
        if name == "categorical":
            one_hot = value[..., None] == np.arange(arguments[0].shape[-1])
            return np.log((arguments[0] * one_hot).sum(axis=-1))
        from scipy import stats

        return getattr(getattr(stats, name), "logpmf" if self.is_discrete else "logpdf")(value, *arguments)
