"""Conversion of the compiled chain's output to the model's variables and statistics."""

import math

import numpy as np
from numpy.random import Generator
from scipy import special

from vharmony.inference.driver import Trace
from vharmony.inference.harmony.arrays import CONCENTRATION, PRESENT, SPREAD, LaplaceApproximation, get_sites
from vharmony.inference.layout import Layout
from vharmony.models.base import Arrays
from vharmony.models.harmony import Harmony
from vharmony.models.harmony.contexts import POSITIONS
from vharmony.models.harmony.measures import compute_measures
from vharmony.models.simulation import draw_categorical
from vharmony.models.tiers import Floats, Integers


def convert_sweeps(model: Harmony, laplace: LaplaceApproximation, sweeps: Trace, rng: Generator) -> Trace:
    """Return the variables, the derived quantities and the log densities of the fields of `Sweeps`."""
    sample_shape = sweeps["log_density"].shape
    flat = {
        name: values.reshape(math.prod(sample_shape), *values.shape[2:]) for name, values in sweeps.items()
    }
    grammars = flat["grammars"]
    vowel_count = len(model.corpus.vowels)
    is_present = grammars[:, :-1, PRESENT] == 1
    draws: Arrays = {"combination": (is_present[:, None] == model.grammars.combinations).all(-1).argmax(-1)}
    lp = flat["log_density"] - np.log(laplace.scales).sum(1)[grammars[:, -1, SPREAD]]
    # The chain ignores the sites of absent systems. They follow their prior, which is part of the density.
    for name, sites in get_sites(vowel_count).items():
        values = draws[name] = grammars[:, :-1, sites].copy()
        probabilities = model.variables[name].resolve_parameters(draws)["p"]
        probabilities = np.broadcast_to(probabilities, values.shape + probabilities.shape[-1:])[~is_present]
        values[~is_present] = prior_values = draw_categorical(rng, probabilities)
        log_priors = np.zeros(values.shape)
        log_priors[~is_present] = np.log(np.take_along_axis(probabilities, prior_values[..., None], -1))[
            ..., 0
        ]
        lp += log_priors.reshape(len(lp), -1).sum(1)
    draws["spread"] = grammars[:, -1, SPREAD]
    draws["concentration"] = grammars[:, -1, CONCENTRATION]
    term_shapes = {name: model.shapes[name] for name in model.background.terms}
    draws |= Layout({name: model.dims[name] for name in term_shapes}, term_shapes).unpack(
        flat["coefficients"]
    )

    pairs = flat["expected_pairs"].reshape(len(lp), len(POSITIONS), vowel_count + 2, vowel_count)
    draws |= compute_measures(model, draws, pairs[:, 1:, :vowel_count])
    draws["lp"] = lp
    draws["log_marginal_likelihood"] = flat["log_density"] + _estimate_entropy(grammars, flat["z"])
    return {name: values.reshape(sample_shape + values.shape[1:]) for name, values in draws.items()}


def _estimate_entropy(grammars: Integers, z: Floats) -> float:
    """Return the sum of the posterior's marginal entropies, less a constant that depends on the corpus.

    With the mean log density it estimates the log marginal likelihood, to about a nat if one grammar leads.
    """

    def sum_entropies(draws: np.ndarray) -> float:
        return sum(special.entr(np.bincount(column) / len(column)).sum() for column in draws.T)

    is_present = grammars[:, :-1, PRESENT]
    entropy = sum_entropies(grammars[:, -1]) + sum_entropies(is_present)
    for feature in np.flatnonzero(is_present.any(0)):
        systems = grammars[is_present[:, feature] == 1, feature]
        entropy += len(systems) / len(grammars) * sum_entropies(systems)
    return entropy + np.log(z.var(0).clip(1e-12)).sum() / 2
