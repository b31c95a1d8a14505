"""The argument checks, seeds and settings that the studies share."""

import sys
from collections.abc import Iterable
from numbers import Integral
from typing import Any

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.reading import read
from vharmony.errors import InputError
from vharmony.inference.schemes import load_scheme
from vharmony.inference.schemes.custom import CustomScheme, get_scheme_name
from vharmony.models.latent import LatentStateModel
from vharmony.models.mixture import Mixture
from vharmony.models.model import Model
from vharmony.models.registry import BUILT_IN_MODELS

type Scheme = str | CustomScheme
type Numbers = Iterable[int] | int

MAX_FIT_COUNT = 100_000


def is_pymc(subject: Any) -> bool:
    """Return whether `subject` is a PyMC model, without importing PyMC."""
    return "pymc" in sys.modules and isinstance(subject, sys.modules["pymc"].Model)


def to_model(subject: Any) -> Model:
    """Return a copy of the model `subject` with empty caches, or a source's two-state mixture."""
    if is_pymc(subject):
        raise InputError("This study changes the corpus, so it needs a vharmony.Model and not PyMC's.")
    model = subject if isinstance(subject, Model) else Mixture(read(subject))
    if len(model.corpus.vowels) < 2:
        raise InputError(f"{model.corpus.name} has only one vowel, so there is nothing to study.")
    if model is subject and not _has_same_posterior(model, model.rebuild_with()):
        raise InputError(
            f"A study rebuilds the {model.name} for each corpus, and this one was changed after it was "
            "built. Make the change in the constructor of a subclass."
        )
    return model.rebuild_with()


def _has_same_posterior(first: Model, second: Model) -> bool:
    """Return whether two models have equal shapes, and equal densities at one draw of the prior."""
    if first.shapes != second.shapes:
        return False
    point = second.draw_prior()
    densities = [(model.log_prior(point), model.log_likelihood(point)) for model in (first, second)]
    return np.allclose(densities[0], densities[1], equal_nan=True)


def count_distinct_words(corpus: Corpus) -> int:
    """Return the size of the population from which subsamples are drawn."""
    return len(corpus.words) or int(corpus.counts.sum())


def has_pairs(corpus: Corpus) -> bool:
    """Return whether any word of `corpus` has two vowels."""
    return any(len(pattern) > 1 for pattern in corpus.patterns)


def strip_words(corpus: Corpus) -> Corpus:
    """Return `corpus` with only its patterns, which is cheaper to send to a worker."""
    return Corpus(corpus.vowels, corpus.patterns, corpus.counts)


def is_resumable(model: Any, *schemes: Scheme) -> bool:
    """Return whether all code is built in. A user's model or scheme may have changed between runs."""
    return type(model) in BUILT_IN_MODELS and not any(map(callable, schemes))


def get_model_settings(model: Any) -> dict[str, object]:
    """Return the model's name, state count and prior, for a study's `settings`."""
    settings = {"model": model.name or "PyMC model", "states": getattr(model, "states", None)}
    if isinstance(model, LatentStateModel):
        settings["prior"] = {
            name: alpha if np.ptp(alpha) else float(alpha.flat[0]) for name, alpha in model.prior.items()
        }
    return settings


def validate_scheme(scheme: Scheme, model: Any) -> str:
    """Return the display name of `scheme`. Raise InputError if `model` has no such scheme."""
    if callable(scheme):
        return get_scheme_name(scheme)
    load_scheme(scheme, model)
    return scheme


def create_rng(seed: int, *task_key: int) -> np.random.Generator:
    """Return a generator that depends only on `seed` and `task_key`, not on the worker or the order."""
    return np.random.default_rng(np.random.SeedSequence(seed, spawn_key=task_key))


def draw_seed(rng: np.random.Generator) -> int:
    """Return an integer seed drawn from `rng`."""
    return int(rng.integers(2**31))


def check_range(name: str, value: object, minimum: int, maximum: int = 2**63 - 1) -> None:
    """Raise InputError unless `value` is an integer from `minimum` to `maximum`."""
    if not isinstance(value, Integral) or not minimum <= int(value) <= maximum:
        raise InputError(f"{name} must be an integer from {minimum} to {maximum:,}, not {value!r}.")


def to_list(numbers: Numbers) -> list[int]:
    """Return one number, or an iterable of them, as a list."""
    return list(numbers) if isinstance(numbers, Iterable) else [numbers]


def normalise_sizes(sizes: Numbers, word_count: int) -> list[int]:
    """Return the distinct `sizes` in ascending order, each checked to be at most `word_count`."""
    size_list = to_list(sizes)
    if not size_list:
        raise InputError("sizes is empty. Give at least one size.")
    for size in size_list:
        check_range(f"The corpus has {word_count:,} words, so a size", size, 2, word_count)
    return sorted(set(map(int, size_list)))
