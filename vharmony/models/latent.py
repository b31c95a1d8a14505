"""The base class of the mixture and the HMM: hidden states that emit vowels, under Dirichlet priors."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping
from numbers import Integral
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np
from numpy.typing import ArrayLike

from vharmony.datasets.corpus import Corpus
from vharmony.errors import InputError
from vharmony.models.model import PREDICTIVE_DRAW_COUNT, Model
from vharmony.models.priors import Parameters
from vharmony.models.simulation import draw_categorical
from vharmony.models.tiers import Floats, Integers, Tiers

if TYPE_CHECKING:
    import pymc as pm
    from xarray import DataTree

MAX_STATE_COUNT = 8
CONCENTRATION_RANGE = 1e-3, 1e9


class LatentStateModel(Model):
    """A model whose variables, those of `dirichlet_dims`, are probability vectors. See `Mixture`."""

    dirichlet_dims: ClassVar[Mapping[str, tuple[str, ...]]]
    states: int

    def __init__(
        self, corpus: Corpus, states: int = 2, *, prior: float | Mapping[str, ArrayLike] = 1.0
    ) -> None:
        super().__init__(corpus)
        if not isinstance(states, Integral) or not 1 <= int(states) <= MAX_STATE_COUNT:
            raise InputError(f"The number of states must be from 1 to {MAX_STATE_COUNT}, not {states}.")
        self.states = int(states)
        self.prior: dict[str, Floats] = {}
        if not isinstance(prior, Mapping):
            prior = dict.fromkeys(self.dirichlet_dims, prior)
        for name, dims in self.dirichlet_dims.items():
            shape = tuple(len(self._get_default_labels(dim)) for dim in dims)
            self.prior[name] = _validate_concentrations(name, prior.get(name, 1.0), shape)
            self.declare(name, "Dirichlet", dims, a=self.prior[name])
        self._check_variable_names(prior)

    @abstractmethod
    def responsibilities(self, parameters: Parameters, tiers: Tiers) -> Floats:
        """Return [token, state]: the posterior probability that each state emitted each vowel."""

    @abstractmethod
    def state_changes(self, parameters: Parameters) -> Floats:
        """Return [1 + state, next state]: the initial distribution, followed by the transition matrix."""

    def has_kernel_priors(self) -> bool:
        """Return whether the variables are those of `dirichlet_dims`, with the concentrations of `prior`."""
        return list(self.dims.items()) == list(self.dirichlet_dims.items()) and all(
            prior.distribution == "Dirichlet" and np.array_equal(prior.parameters["a"], self.prior[name])
            for name, prior in self.variables.items()
        )

    def draw_words(
        self, parameters: Parameters, length: int, size: int, rng: np.random.Generator
    ) -> Integers:
        transitions = self.state_changes(parameters)
        states = np.full(size, -1)
        words = np.empty((size, length), np.int64)
        for position in range(length):
            states = draw_categorical(rng, transitions[states + 1])
            words[:, position] = draw_categorical(rng, parameters["emissions"][states])
        return words

    def to_pymc(self, *, prior: Any = None, name: str = "") -> "pm.Model":
        if not isinstance(prior, Mapping):
            prior = {} if prior is None else dict.fromkeys(self.prior, prior)
        for key in prior.keys() & self.prior.keys():
            is_symbolic = hasattr(prior[key], "owner")
            if not isinstance(prior[key], Mapping) and not is_symbolic:
                _validate_concentrations(key, prior[key], self.shapes[key])
        return super().to_pymc(prior=prior, name=name)

    def _average_responsibilities(
        self, posterior: "DataTree | Parameters", words: Iterable[str] | None
    ) -> tuple[Tiers, Integers, Floats]:
        """Return the distinct tiers, each word's tier index, and the mean responsibilities [token, state]."""
        if not self.matches_likelihood("responsibilities"):
            raise InputError(f"{self.name} overrides the likelihood, so it must override `responsibilities`.")
        tiers, tier_indices = self._encode_words(words)
        if not tiers.lengths.all():
            raise InputError(
                f"Word {tiers.lengths[tier_indices].argmin() + 1} has no vowel, and so no state."
            )
        draws = list(self.iter_draws(posterior, PREDICTIVE_DRAW_COUNT))
        total = np.zeros((len(tiers.vowels), self.states))
        for draw in draws:
            total += self.responsibilities(draw, tiers)
        return tiers, tier_indices, total / len(draws)


def get_probability_floor(array: Any, xp: Any) -> float:
    """Return the constant that keeps the logarithm of zero finite, at the precision of `array` in `xp`."""
    return 1e-300 if xp.zeros_like(array).dtype == "float64" else 1e-30


def _validate_concentrations(name: str, concentrations: ArrayLike, shape: tuple[int, ...]) -> Floats:
    """Return `concentrations` broadcast to `shape`, or raise InputError about the variable `name`."""
    try:
        alpha = np.broadcast_to(np.asarray(concentrations, float), shape).copy()
    except (TypeError, ValueError):
        raise InputError(
            f"The prior of {name} must be a number or an array of shape {shape}. "
            "Pass PyMC variables to `to_pymc(prior=...)`."
        ) from None
    low, high = CONCENTRATION_RANGE
    if not np.all((low <= alpha) & (alpha <= high)):
        raise InputError(f"The prior's concentrations for {name} must be from {low:g} to {high:g}.")
    return alpha
