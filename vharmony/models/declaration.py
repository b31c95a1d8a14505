"""A model's declaration in PyMC.

The observed variable is `counts[pattern]`, whose density is the likelihood of the corpus. After the corpus's
patterns it has one cell for each length, for all unobserved patterns of that length. So a predictive draw
holds as many words as the corpus.
"""

import warnings
from collections.abc import Mapping
from functools import partial
from typing import Any

import numpy as np
import pymc as pm
import pytensor.tensor as pt
from pytensor.graph.basic import Variable

from vharmony.errors import InputError
from vharmony.models.priors import Prior
from vharmony.models.symmetry import rank_vowels
from vharmony.models.tiers import Floats, Integers


def declare_in_pymc(model: Any, priors: Mapping[str, Any], name: str, has_dependent_words: bool) -> pm.Model:
    """Implement `Model.to_pymc`. With `has_dependent_words`, the likelihood is not a product over words."""

    def prefix_dims(*dims: str) -> tuple[str, ...]:
        return tuple(f"{name}::{dim}" if name else dim for dim in dims)

    corpus = model.corpus
    parent = pm.Model.get_context(error_if_none=False)
    if parent is not None and parent.name_for(*prefix_dims("vowel_rank")) in parent.named_vars:
        raise InputError("This PyMC model already holds a vharmony model. Give each a distinct `name=`.")
    lengths = np.unique(model.tiers.lengths)
    patterns = model.observation_labels + [f"other of length {length}" for length in lengths]
    coords = {"vowel": corpus.names} | model.coords | {"pattern": patterns}
    with pm.Model(name=name) if name or parent is None else parent as pymc_model:
        pymc_model.add_coords(dict(zip(prefix_dims(*coords), coords.values(), strict=True)))
        # `relabel` sees only the trace, and reads these two from it.
        pm.Data("vowel_rank", rank_vowels(corpus.vowels), dims=prefix_dims("vowel"))
        if "state" in coords and model.is_user_defined:
            pm.Data("state_kind", model.state_kinds, dims=prefix_dims("state"))
        variables: dict[str, Any] = {}
        for key, prior in model.variables.items():
            overrides = priors.get(key, {})
            if not isinstance(overrides, Mapping):
                if prior.distribution != "Dirichlet":
                    raise InputError(
                        f"The prior of {key} takes a dict of the {prior.distribution}'s parameters."
                    )
                overrides = {"a": overrides}
            parameters = prior.resolve_parameters(variables, pt) | overrides
            dims = prefix_dims(*prior.dims)
            if prior.distribution == "Dirichlet":
                parameters["a"] = _record_concentrations(f"{key}_prior", parameters["a"], prior, dims)
            variables[key] = getattr(pm, prior.distribution)(key, **parameters, shape=prior.shape, dims=dims)
        pointwise = model.log_probabilities(variables, pt)
        correction = 0.0
        if has_dependent_words:
            correction = model.log_likelihood(variables, pt) - pt.sum(pointwise * corpus.counts)
        counts = pm.CustomDist(
            "counts",
            pt.concatenate([pointwise, np.zeros(len(lengths))]),
            correction,
            logp=_compute_log_likelihood,
            random=partial(_draw_counts, model.tiers.lengths, corpus.counts),
            signature="(pattern),()->(pattern)",
            observed=np.append(corpus.counts, np.zeros_like(lengths)),
            dtype="int64",
            class_name="VowelPatterns",
            dims=prefix_dims("pattern"),
        )
    # Predictive draws call NumPy by design: compiling their graph would take longer than drawing them.
    warnings.filterwarnings("ignore", "Numba will use object mode to run VowelPatterns")
    counts.tag.vharmony = model  # a step or a scheme finds the model in a graph through this tag
    return pymc_model


def _record_concentrations(name: str, concentrations: Any, prior: Prior, dims: tuple[str, ...]) -> Any:
    """Return `concentrations` as a tensor, recorded in the trace if they could differ by state."""
    if not isinstance(concentrations, Variable):
        values = np.broadcast_to(np.asarray(concentrations, float), prior.shape).copy()
        alpha = pm.Data(name, values, dims=dims)
    else:
        alpha = pt.broadcast_to(concentrations, prior.shape)
        sizes = zip(reversed(prior.dims), reversed(concentrations.type.shape), strict=False)
        if any(dim != "vowel" and size != 1 for dim, size in sizes):
            pm.Deterministic(name, alpha, dims=dims)
    return pt.specify_shape(alpha, prior.shape)


def _compute_log_likelihood(counts: Any, log_probabilities: Any, correction: Any) -> Any:
    """Return the log density of the observed variable."""
    return pt.sum(counts * log_probabilities, axis=-1) + correction


def _draw_counts(
    lengths: Integers,
    counts: Integers,
    log_probabilities: Floats,
    _correction: Any,
    rng: np.random.Generator,
    size: Any = None,
) -> Integers:
    """Return a replicate of the observed variable: one multinomial draw for each length."""
    probabilities = np.exp(log_probabilities)
    if size is not None:
        probabilities = np.broadcast_to(probabilities, (*size, probabilities.shape[-1]))
    replicate = np.zeros(probabilities.shape, np.int64)
    for remainder_index, length in enumerate(np.unique(lengths), len(counts)):
        indices = np.flatnonzero(lengths == length)
        observed = probabilities[..., indices]
        remainder = np.maximum(1 - observed.sum(axis=-1, keepdims=True), 0)
        cells = np.concatenate([observed, remainder], axis=-1)
        cells /= cells.sum(axis=-1, keepdims=True)
        replicate[..., [*indices, remainder_index]] = rng.multinomial(counts[indices].sum(), cells)
    return replicate
