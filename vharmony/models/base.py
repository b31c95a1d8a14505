"""The interface that inference needs from a model, whatever its observations are."""

import json
from abc import ABC, abstractmethod
from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from vharmony.errors import InputError
from vharmony.models.priors import Parameters, Prior
from vharmony.models.symmetry import STATE_DIMS, find_exchangeable_states
from vharmony.models.tiers import Integers

if TYPE_CHECKING:
    from xarray import DataTree

type Arrays = dict[str, np.ndarray]

LIKELIHOOD_METHODS = "likelihood_of", "log_probabilities", "log_likelihood"
VALUES_ATTRIBUTE = "value_labels"
"""The attribute of a categorical variable in a fit that holds its `value_labels`, as JSON."""


class BaseModel(ABC):
    """Variables with priors, a likelihood, a pointwise likelihood and derived quantities.

    `Model` is the subclass whose observations are the words of a corpus.
    """

    name: ClassVar[str]
    """By default the name of the class."""
    kernel: ClassVar[str | None] = None
    """The name of the compiled kernel for this posterior. Overriding the likelihood resets it."""
    derived_dims: ClassVar[Mapping[str, tuple[str, ...]]] = {}
    """The dimensions of each result of `compute_derived` and `select_monitored`."""
    monitored_events: ClassVar[tuple[str, ...]] = ()
    """Boolean derived quantities whose probabilities must have a small Monte Carlo error."""
    states: int | None = None

    def __init_subclass__(cls, **options: Any) -> None:
        super().__init_subclass__(**options)
        cls.name = vars(cls).get("name", cls.__name__)

    def __init__(self) -> None:
        self.variables: dict[str, Prior] = {}
        self.dims: dict[str, tuple[str, ...]] = {}
        self.shapes: dict[str, tuple[int, ...]] = {}
        self.coords: dict[str, list[Any]] = {}
        self.value_labels: dict[str, list[str]] = {}
        """For a categorical variable, a stable name for each of its values."""
        self.default_priors: dict[str, Prior] = {}
        """The priors for which `kernel` was written."""

    def declare(
        self, name: str, distribution: str, dims: str | Sequence[str] = (), **parameters: Any
    ) -> None:
        """Add a variable, or replace its prior.

        Parameters
        ----------
        name : str
            The variable's name.
        distribution : str
            The name of a PyMC distribution, such as "Normal".
        dims : str or sequence of str
            Its dimensions. Put any but "vowel", "next_vowel", "state" and "next_state" in `coords` first.
        **parameters
            The distribution's parameters, under PyMC's names. Each is an array, the name of an earlier
            variable, or a function `(parameters, xp)` of the earlier variables.
        """
        dims = (dims,) if isinstance(dims, str) else tuple(dims)
        for dim in dims:
            if dim not in self.coords:
                if not (labels := self._get_default_labels(dim)):
                    remedy = "self.states" if dim in STATE_DIMS else f"self.coords[{dim!r}]"
                    raise InputError(f"{name} has the unknown dimension {dim!r}. Set {remedy} first.")
                self.coords[dim] = labels
        for parameter in parameters.values():
            if isinstance(parameter, str) and parameter not in self.variables:
                raise InputError(f"The prior of {name} needs {parameter!r}. Declare that first.")
        prior = Prior(distribution, dims, tuple(len(self.coords[dim]) for dim in dims), parameters)
        if prior.is_conditional:  # reinsert it after its parents, to keep the order topological
            for table in (self.variables, self.dims, self.shapes):
                table.pop(name, None)
        self.variables[name] = prior
        self.dims[name] = dims
        self.shapes[name] = prior.shape

    @property
    @abstractmethod
    def observation_counts(self) -> np.ndarray:
        """[pattern]: the multiplicity of each distinct observation."""

    @property
    @abstractmethod
    def observation_labels(self) -> list[str]:
        """[pattern]: a label for each distinct observation."""

    @abstractmethod
    def log_probabilities(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return the pointwise log likelihood [pattern] of one instance of each distinct observation."""

    def log_likelihood(self, parameters: Parameters, xp: Any = np) -> Any:
        """Compute the log likelihood of all the data. Override it if the observations are not independent.

        Parameters
        ----------
        parameters : mapping
            One value of each variable, by name.
        xp : module
            The array namespace of those values: `numpy`, `jax.numpy` or `pytensor.tensor`.

        Returns
        -------
        scalar
        """
        return xp.sum(self.log_probabilities(parameters, xp) * self.observation_counts.astype(float))

    def log_prior(self, parameters: Parameters) -> float:
        """Return the joint log prior density at one set of `parameters`."""
        return sum(
            prior.log_density(np.asarray(parameters[name]), parameters).sum()
            for name, prior in self.variables.items()
        )

    def draw_prior(self, seed: int | np.random.Generator = 0) -> Arrays:
        """Draw one value of each variable from the prior.

        Parameters
        ----------
        seed : int or numpy.random.Generator
            The source of randomness.

        Returns
        -------
        dict of str to numpy.ndarray
        """
        rng = np.random.default_rng(seed)
        parameters: Arrays = {}
        for name, prior in self.variables.items():
            parameters[name] = prior.draw_value(parameters, rng)
        return parameters

    def compute_derived(self, draws: Arrays) -> Arrays:
        """Return the quantities of `derived_dims` [draw, ...] from the variables' draws [draw, ...]."""
        return {}

    def select_monitored(self, posterior: Arrays) -> Arrays:
        """Return the derived quantities [chain, draw, ...] whose R-hat and ESS decide convergence."""
        return {}

    def stack_draws(self, posterior: "DataTree | Parameters") -> Arrays:
        """Return each variable's draws [draw, ...] from a fit or from arrays, with the chains concatenated.

        Categorical values are translated by label, so a saved fit keeps its meaning when a table changes.
        """
        source: Any = posterior
        source = source.get("posterior", source)
        draws = {}
        for name, shape in self.shapes.items():
            values = source.get(name)
            if values is None or np.shape(values)[np.ndim(values) - len(shape) :] != shape:
                raise InputError(f"These are not this model's parameters: it needs {name} of shape {shape}.")
            vowels = getattr(values, "coords", {}).get("vowel")
            if (
                vowels is not None
                and vowels.dtype.kind != "i"
                and list(vowels.values) != self.coords["vowel"]
            ):
                raise InputError(
                    f"These parameters are for the vowels {' '.join(map(str, vowels.values))}, and this "
                    f"model's are {' '.join(self.coords['vowel'])}. Use the model that was fitted."
                )
            dtype = np.int64 if self.variables[name].is_discrete else float
            draws[name] = np.asarray(values, dtype).reshape(-1, *shape)
            if stored_labels := getattr(values, "attrs", {}).get(VALUES_ATTRIBUTE):
                draws[name] = self._index_labels(name, json.loads(stored_labels))[draws[name]]
        return draws

    def iter_draws(
        self, posterior: "DataTree | Parameters", max_count: int | None = None
    ) -> Iterator[Parameters]:
        """Yield each set of parameters in a fit or in arrays, or `max_count` evenly spaced sets."""
        draws = self.stack_draws(posterior)
        draw_count = min(map(len, draws.values()))
        indices = np.linspace(0, draw_count - 1, min(draw_count, max_count or draw_count))
        for index in indices.round(6).astype(int):
            yield {name: values[index] for name, values in draws.items()}

    def matches_likelihood(self, *attributes: str) -> bool:
        """Return whether one of `attributes` is defined by the class of the likelihood, or a subclass."""
        for owner in (self, *type(self).__mro__):
            if any(name in vars(owner) for name in attributes):
                return True
            if any(name in vars(owner) for name in LIKELIHOOD_METHODS):
                break
        return False

    def has_kernel_priors(self) -> bool:
        """Return whether `kernel` can read the priors as they are now declared."""
        return self.variables == self.default_priors

    @property
    def is_user_defined(self) -> bool:
        """Whether the model's class is defined outside this package."""
        return not type(self).__module__.startswith("vharmony.")

    @property
    def is_continuous(self) -> bool:
        """Whether no variable is discrete."""
        return not any(prior.is_discrete for prior in self.variables.values())

    @cached_property
    def state_kinds(self) -> Integers:
        """[state]: the first state with which this one is exchangeable in the posterior."""

        def compute_log_densities(parameters: Parameters) -> np.ndarray:
            pointwise = self.log_probabilities(parameters)
            return np.r_[pointwise, self.log_likelihood(parameters), self.log_prior(parameters)]

        points = [self.draw_prior(seed) for seed in range(4)]
        return find_exchangeable_states(compute_log_densities, points, self.dims, self.states or 1)

    def _get_default_labels(self, dim: str) -> list[Any]:
        """Return the coordinates of a dimension that needs no entry in `coords`, or an empty list."""
        return list(range(self.states or 0)) if dim in STATE_DIMS else []

    def _index_labels(self, name: str, labels: list[str]) -> Integers:
        """Return the index that each of `labels` has among this model's values of the variable `name`."""
        if unknown := set(labels).difference(self.value_labels[name]):
            raise InputError(f"This fit has values of {name} that the model lacks: {sorted(unknown)}.")
        return np.array([self.value_labels[name].index(label) for label in labels])
