"""The base class of every model of a corpus: a likelihood of vowel tiers, with scoring and simulation."""

import inspect
from abc import abstractmethod
from collections.abc import Callable, Iterable
from functools import cached_property, reduce
from typing import TYPE_CHECKING, Any, Self

import numpy as np
from numpy.typing import ArrayLike

from vharmony.datasets.corpus import Corpus
from vharmony.errors import InputError
from vharmony.models.base import BaseModel
from vharmony.models.priors import Parameters
from vharmony.models.simulation import WordSampler, build_corpus
from vharmony.models.tiers import Floats, Integers, Tiers

if TYPE_CHECKING:
    import pymc as pm
    from xarray import DataTree

type Likelihood = Callable[[Parameters, Any], Any]

MAX_SIMULATED_VOWEL_COUNT = 50_000_000
PREDICTIVE_DRAW_COUNT = 200
"""The number of posterior draws over which a prediction is averaged."""


class Model(BaseModel):
    """A model of a corpus's vowel tiers, conditional on their lengths.

    A subclass takes the corpus first in its constructor, calls `declare` there for each variable, and
    implements `likelihood_of`. It may implement `draw_words` too. If it has hidden states, it sets `states`,
    and names their dimensions "state" and "next_state".

    Parameters
    ----------
    corpus : Corpus
        The data, from `vharmony.read`.
    """

    _constructor_arguments: tuple[tuple[Any, ...], dict[str, Any]]

    def __new__(cls, *arguments: Any, **options: Any) -> Self:
        model = super().__new__(cls)
        model._constructor_arguments = arguments, options
        return model

    def __init__(self, corpus: Corpus) -> None:
        if not isinstance(corpus, Corpus):
            raise InputError(f"A model takes a Corpus, not {type(corpus).__name__}. Use vharmony.read first.")
        if type(self).log_probabilities is not Model.log_probabilities:
            raise InputError(f"{self.name} overrides log_probabilities. Override likelihood_of instead.")
        super().__init__()
        self.corpus: Corpus = corpus

    def __repr__(self) -> str:
        states = f", states={self.states}" if self.states else ""
        return f"{type(self).__name__}({self.corpus!r}{states})"

    def __getstate__(self) -> dict[str, Any]:
        """Return the attributes without the cached closures, which cannot be pickled."""
        return {key: value for key, value in vars(self).items() if key not in ("_likelihood", "_sampler")}

    @abstractmethod
    def likelihood_of(self, tiers: Tiers) -> Likelihood:
        """Build the function that computes each tier's log probability.

        Work that depends on the tiers alone belongs outside that function, where it is done once.

        Parameters
        ----------
        tiers : Tiers
            The vowel tiers to score.

        Returns
        -------
        callable
            From `(parameters, xp)` to an array [tier]. `xp` is `numpy`, `jax.numpy` or `pytensor.tensor`.
        """

    def predictive_of(self, tiers: Tiers) -> Likelihood:
        """Return `likelihood_of` new words. Override it if, given the parameters, they depend on the data."""
        return self.likelihood_of(tiers)

    def log_probabilities(self, parameters: Parameters, xp: Any = np) -> Any:
        """Return the log probability [pattern] of one word of each pattern, conditional on its length."""
        return self._likelihood(parameters, xp)

    @property
    def observation_counts(self) -> Integers:
        return self.corpus.counts

    @property
    def observation_labels(self) -> list[str]:
        return self.tiers.format_labels(self.corpus.names)

    @cached_property
    def tiers(self) -> Tiers:
        """The corpus's distinct vowel tiers."""
        return Tiers.from_patterns(self.corpus.patterns)

    @property
    def options(self) -> dict[str, Any]:
        """The constructor's arguments other than the corpus, by name."""
        return dict(list(self._bind_arguments().arguments.items())[1:])

    def rebuild_with(self, corpus: Corpus | None = None, **changes: Any) -> Self:
        """Return a new model of this class, with another `corpus` or other constructor arguments."""
        call = self._bind_arguments()
        call.arguments[next(iter(call.arguments))] = corpus or self.corpus
        for name in changes.keys() & call.signature.parameters.keys():
            call.arguments[name] = changes.pop(name)
        return type(self)(*call.args, **call.kwargs | changes)

    def score(self, posterior: "DataTree | Parameters", words: Iterable[str] | None = None) -> Floats:
        """Compute the log posterior predictive probability of each word's vowels, given their number.

        Parameters
        ----------
        posterior : xarray.DataTree or mapping
            A fit of this model, or one set of parameters.
        words : iterable of str, optional
            By default `corpus.words`.

        Returns
        -------
        numpy.ndarray
            One value for each word.
        """
        tiers, tier_indices = self._encode_words(words)
        likelihood = self.predictive_of(tiers)
        draws = list(self.iter_draws(posterior, PREDICTIVE_DRAW_COUNT))
        log_sums = reduce(np.logaddexp, (likelihood(draw, np) for draw in draws))
        return log_sums[tier_indices] - np.log(len(draws))

    def simulate(
        self,
        parameters: "DataTree | Parameters | None" = None,
        seed: int | np.random.Generator = 0,
        *,
        lengths: ArrayLike | None = None,
    ) -> Corpus:
        """Simulate a corpus.

        Parameters
        ----------
        parameters : xarray.DataTree or mapping, optional
            One set of parameters, or a fit from which one is drawn. By default one is drawn from the prior.
        seed : int or numpy.random.Generator
            The source of randomness.
        lengths : array_like of int, optional
            Each word's number of vowels. By default those of the model's corpus.

        Returns
        -------
        Corpus
        """
        rng = np.random.default_rng(seed)
        source = self.draw_prior(rng) if parameters is None else parameters
        draws = list(self.iter_draws(source, PREDICTIVE_DRAW_COUNT))
        draw = draws[rng.integers(len(draws))]
        if lengths is None:
            if self.tiers.lengths @ self.corpus.counts > MAX_SIMULATED_VOWEL_COUNT:
                raise InputError(
                    f"Cannot simulate over {MAX_SIMULATED_VOWEL_COUNT:,} vowels. Count types instead."
                )
            lengths = np.repeat(self.tiers.lengths, self.corpus.counts)
        lengths, word_counts = np.unique(np.asarray(lengths), return_counts=True)
        return build_corpus(self.corpus.vowels, self.draw_blocks(draw, lengths, word_counts, rng))

    def draw_words(
        self, parameters: Parameters, length: int, size: int, rng: np.random.Generator
    ) -> Integers:
        """Draw words of one length, by default from the likelihood.

        Parameters
        ----------
        parameters : mapping
            One value of each variable, by name.
        length, size : int
            The number of vowels in each word, and the number of words.
        rng : numpy.random.Generator
            The source of randomness.

        Returns
        -------
        numpy.ndarray
            Vowel indices [word, position].
        """
        return self._sampler.draw_blocks(parameters, [length], [size], rng)[0]

    def draw_blocks(
        self, parameters: Parameters, lengths: Integers, sizes: Integers, rng: np.random.Generator
    ) -> list[Integers]:
        """Draw words of several lengths. All simulation calls this: override it if words are dependent.

        Parameters
        ----------
        parameters : mapping
            One value of each variable, by name.
        lengths, sizes : numpy.ndarray
            The lengths in ascending order, and the number of words of each.
        rng : numpy.random.Generator
            The source of randomness.

        Returns
        -------
        list of numpy.ndarray
            Vowel indices [word, position] for each length.
        """
        if self.matches_likelihood("draw_words", "state_changes"):
            return [self.draw_words(parameters, *block, rng) for block in zip(lengths, sizes, strict=True)]
        return self._sampler.draw_blocks(parameters, lengths, sizes, rng)

    def extend(self, tree: "DataTree", seed: int | np.random.Generator = 0) -> "DataTree":
        """Add the groups that ArviZ's LOO, predictive checks and power scaling need.

        Parameters
        ----------
        tree : xarray.DataTree
            A fit of this model.
        seed : int or numpy.random.Generator
            The source of randomness.

        Returns
        -------
        xarray.DataTree
            A copy with `log_likelihood` for each word, `log_prior`, `prior` and `posterior_predictive`. The
            last, like `observed_data`, holds `vowels[word]`, the number of different vowels in each word,
            and `pairs[pair]`, how often each vowel follows each other. The counts move to `constant_data`.
        """
        from vharmony.models.extension import extend_fit

        return extend_fit(self, tree, np.random.default_rng(seed))

    def to_pymc(self, *, prior: Any = None, name: str = "") -> "pm.Model":
        """Declare this model in PyMC. Called inside a `pm.Model`, it becomes part of that model.

        Parameters
        ----------
        prior : mapping, optional
            For a variable, its Dirichlet concentrations, or a dict of any distribution's parameters. Both
            may be PyMC variables.
        name : str
            A prefix for the variables and dimensions, so that one PyMC model can hold several of these.

        Returns
        -------
        pymc.Model
        """
        from vharmony.models.declaration import declare_in_pymc

        self._check_variable_names(prior or {})
        has_dependent_words = type(self).log_likelihood is not Model.log_likelihood
        return declare_in_pymc(self, prior or {}, name, has_dependent_words)

    @cached_property
    def _likelihood(self) -> Likelihood:
        return self.likelihood_of(self.tiers)

    @cached_property
    def _sampler(self) -> WordSampler:
        return WordSampler(self.likelihood_of, len(self.corpus.vowels))

    def _get_default_labels(self, dim: str) -> list[Any]:
        return list(self.corpus.names) if dim in ("vowel", "next_vowel") else super()._get_default_labels(dim)

    def _bind_arguments(self) -> inspect.BoundArguments:
        """Return the constructor's arguments, bound to its signature."""
        arguments, options = self._constructor_arguments
        return inspect.signature(self.__init__).bind(*arguments, **options)  # type: ignore[misc]

    def _check_variable_names(self, names: Iterable[str]) -> None:
        """Raise InputError if one of `names` is not a variable."""
        for name in names:
            if name not in self.dims:
                raise InputError(f"The {self.name} has no {name!r}. Its variables: {', '.join(self.dims)}.")

    def _encode_words(self, words: Iterable[str] | None) -> tuple[Tiers, Integers]:
        """Return the distinct tiers of `words`, and each word's index among them.

        `words` defaults to the corpus's words, or to its patterns if it has no words.
        """
        if words is None:
            corpus = self.corpus
            return self.tiers, np.array(corpus.word_patterns if corpus.words else range(len(corpus.patterns)))
        index_of: dict[tuple[int, ...], int] = {}
        patterns = self.corpus.encode_words([words] if isinstance(words, str) else words)
        tier_indices = [index_of.setdefault(tuple(pattern), len(index_of)) for pattern in patterns]
        return Tiers.from_patterns(list(index_of)), np.array(tier_indices, np.int64)
