"""The likelihood of many draws: compiled where the model has a kernel, and otherwise as it is declared."""

from collections.abc import Callable, Iterator, Mapping
from itertools import batched
from typing import Any

import numpy as np

from vharmony.inference.kernels.pointwise import MAX_PATTERN_LENGTH, compute_pattern_probabilities
from vharmony.inference.schemes import TRIE_KERNELS
from vharmony.inference.target import Target, find_kernel_name
from vharmony.models.base import BaseModel
from vharmony.models.model import Model
from vharmony.models.tiers import Floats, Tiers


def compute_log_likelihoods(model: Any, posterior: Mapping[Any, Any]) -> Floats:
    """Return the total log likelihood [draw] of a Model or a PyMC model, with the chains concatenated."""
    if find_kernel_name(model) in TRIE_KERNELS:
        target = Target(model)
        return target.log_likelihood(target.pack(posterior).reshape(-1, target.size))
    if isinstance(model, BaseModel):
        return np.array([model.log_likelihood(draw) for draw in model.iter_draws(posterior)], float)
    from pymc.model.transform.conditioning import remove_value_transforms

    untransformed = remove_value_transforms(model)
    score = untransformed.compile_fn(
        untransformed.datalogp, inputs=untransformed.value_vars, on_unused_input="ignore"
    )
    arrays = {
        variable.name: np.concatenate(posterior[variable.name].values).astype(variable.dtype)
        for variable in untransformed.value_vars
    }
    points = zip(*arrays.values(), strict=True)
    return np.array(
        [score(dict(zip(arrays, map(np.asarray, point), strict=True))) for point in points], float
    )


def iter_pointwise_batches(
    model: BaseModel, posterior: Mapping[Any, Any], batch_size: int
) -> Iterator[Floats]:
    """Yield the pointwise log likelihood [pattern, draw]; for a corpus, `batch_size` patterns at a time."""
    if not isinstance(model, Model):
        yield np.stack([model.log_probabilities(draw) for draw in model.iter_draws(posterior)], axis=1)
        return
    score = build_pattern_scorer(model, posterior)
    for patterns in batched(model.corpus.patterns, batch_size):
        yield score(Tiers.from_patterns(patterns))


def build_pattern_scorer(model: Any, posterior: Mapping[Any, Any]) -> Callable[[Tiers], Floats]:
    """Return a function from tiers to their log probabilities [tier, draw]."""
    draws = list(model.iter_draws(posterior))

    def score_declared(tiers: Tiers) -> Floats:
        """Score `tiers` with the model's declared likelihood."""
        likelihood = model.likelihood_of(tiers)
        return np.stack([likelihood(draw, np) for draw in draws], axis=1)

    if find_kernel_name(model) not in TRIE_KERNELS:
        return score_declared
    transitions = np.stack([model.state_changes(draw) for draw in draws], axis=-1)
    emissions = np.ascontiguousarray(np.stack([draw["emissions"].T for draw in draws], axis=-1))

    def score_compiled(tiers: Tiers) -> Floats:
        """Score `tiers` with the compiled kernel, unless a tier is empty or too long, or underflows."""
        if tiers.lengths.min() > 0 and tiers.lengths.max() <= MAX_PATTERN_LENGTH:
            values = compute_pattern_probabilities(tiers.vowels, tiers.lengths, transitions, emissions)
            if values.min() > 1e-290:
                return np.log(values, out=values)
        return score_declared(tiers)

    return score_compiled
