"""Functions of the parameters that are invariant to the labelling of the states."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy.special import entr

from vharmony.evaluation.study.scoring import build_pattern_scorer, compute_log_likelihoods
from vharmony.inference.schemes import TRIE_KERNELS
from vharmony.inference.target import find_kernel_name
from vharmony.models.model import Model
from vharmony.models.symmetry import STATE_DIMS
from vharmony.models.tiers import Floats, Tiers

ROUNDING_DECIMALS = 12
"""Smaller differences count as ties. Under a sparse prior, rounding errors would otherwise set the ranks."""


def compute_invariant_quantities(model: Model, posterior: Mapping[Any, Any]) -> dict[str, Floats]:
    """Return each quantity as an array [draw], from a posterior or from one set of parameters.

    The log likelihood depends on the data, and so detects a sampler that ignores some or all of them
    (Modrák et al. 2023).
    """
    variables = {
        name: np.reshape(np.asarray(posterior[name]), (-1, *shape)) for name, shape in model.shapes.items()
    }
    compute_quantities = (
        _compute_state_quantities if find_kernel_name(model) in TRIE_KERNELS else _compute_generic_quantities
    )
    quantities = {"log likelihood": compute_log_likelihoods(model, variables)} | compute_quantities(
        model, variables
    )
    return {name: values.round(ROUNDING_DECIMALS) for name, values in quantities.items()}


def compute_contrast(emissions: Floats) -> Floats:
    """Return 1 − cosine between the two most different states of `emissions` [..., state, vowel]."""
    unit_vectors = emissions / np.linalg.norm(emissions, axis=-1, keepdims=True)
    return 1 - (unit_vectors @ unit_vectors.mT).min(axis=(-1, -2))


def _compute_generic_quantities(model: Model, variables: dict[str, Floats]) -> dict[str, Floats]:
    """Return two words' log probabilities, and each variable's first and last entries and sum of squares."""
    probes = Tiers.from_patterns([(0, 0), (0, len(model.corpus.vowels) - 1)])
    words = [f"log p({word})" for word in probes.format_labels(model.corpus.names)]
    quantities = dict(zip(words, build_pattern_scorer(model, variables)(probes), strict=True))
    for name, values in variables.items():
        dims = model.dims[name]
        flat = values.reshape(len(values), -1).astype(float)
        if flat.shape[1] > 1:
            quantities[f"Σ {name}²"] = (flat**2).sum(axis=1)
        if state_axes := tuple(1 + axis for axis, dim in enumerate(dims) if dim in STATE_DIMS):
            quantities[f"smallest of {name}"] = flat.min(axis=1)
        other_dims = [dim for dim in dims if dim not in STATE_DIMS]
        for index in (0, -1) if other_dims or not state_axes else ():
            labels = ", ".join(str(model.coords[dim][index]) if dim in other_dims else "all" for dim in dims)
            entries = values.mean(axis=state_axes).reshape(len(values), -1)
            quantities[f"{name}[{labels}]" if dims else name] = entries[:, index]
    return quantities


def _compute_state_quantities(model: Model, variables: dict[str, Floats]) -> dict[str, Floats]:
    """Return quantities of the mixture or the HMM. The smallest emission detects errors at the boundary."""
    initial = next(iter(variables.values()))
    state_count = initial.shape[1]
    emissions = variables["emissions"]
    quantities = {
        "smallest emission": emissions.min(axis=(1, 2)),
        "emission entropy": (initial * entr(emissions).sum(axis=2)).sum(axis=1),
        f"words opening with {model.corpus.names[0]}": (initial * emissions[..., 0]).sum(axis=1),
    }
    if state_count > 1:
        next_emissions = variables["transitions"] @ emissions if "transitions" in variables else emissions
        quantities |= {
            "smallest state": initial.min(axis=1),
            "contrast": compute_contrast(emissions),
            "second vowel as first": np.einsum("pk,pkv,pkv->p", initial, emissions, next_emissions),
        }
        if "transitions" in variables:
            quantities["staying"] = np.einsum("pkk->p", variables["transitions"]) / state_count
    return quantities
