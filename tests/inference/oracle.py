"""Exact posteriors of tiny corpora, by summing over every assignment of states. Uses no sampler's code."""

from itertools import pairwise, product

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import gammaln, softmax

from vharmony import Corpus

TINY_CORPUS = Corpus.from_patterns("aeu", [(0, 0, 1), (1, 2), (2, 2)], [1, 1, 2])


def enumerate_counts(model):
    """Return the distinct count tables of all assignments of states, and the log multiplicity of each."""
    initial_name, states = next(iter(model.shapes)), range(model.states)
    offsets = np.cumsum([np.prod(shape) for shape in model.shapes.values()])

    def split_by_variable(flat):
        parts = zip(model.shapes.items(), np.split(flat, offsets[:-1], axis=1), strict=True)
        return {name: part.reshape(-1, *shape) for (name, shape), part in parts}

    counts, multiplicities = np.zeros((1, offsets[-1]), np.uint8), np.ones(1)
    for word, count in zip(model.corpus.patterns, model.corpus.counts, strict=True):
        has_transitions = "transitions" in model.shapes
        paths = (
            list(product(states, repeat=len(word))) if has_transitions else [(k,) * len(word) for k in states]
        )
        path_counts = np.zeros((len(paths), offsets[-1]), np.uint8)
        variable_counts = split_by_variable(path_counts)
        for index, path in enumerate(paths):
            variable_counts[initial_name][index, path[0]] += 1
            for emitting_state, vowel in zip(path, word, strict=True):
                variable_counts["emissions"][index, emitting_state, vowel] += 1
            for state, next_state in pairwise(path) if has_transitions else ():
                variable_counts["transitions"][index, state, next_state] += 1
        for _ in range(count):
            sums = (counts[:, None] + path_counts).reshape(-1, offsets[-1])
            _, first_indices, inverse = np.unique(
                sums.view(f"V{offsets[-1]}").ravel(), return_index=True, return_inverse=True
            )
            counts, multiplicities = (
                sums[first_indices],
                np.bincount(inverse, np.repeat(multiplicities, len(path_counts))),
            )
    return split_by_variable(counts.astype(float)), np.log(multiplicities)


def log_beta(alpha):
    """Return the log multivariate beta function, summed over the rows of each alpha[assignment]."""
    return (gammaln(alpha).sum(-1) - gammaln(alpha.sum(-1))).reshape(len(alpha), -1).sum(-1)


def compute_statistics(means, second_moments):
    """Return quantities that are invariant under permutations of the states, from the parameters' moments."""
    weights = "weights" if "weights" in means else "initial"
    columns = [
        np.einsum("...k,...kv->...v", means[weights], means["emissions"]),
        second_moments[weights].sum(-1, keepdims=True),
        second_moments["emissions"].sum(-2),
        np.einsum("...k,...kv->...v", means[weights], second_moments["emissions"]),
    ]
    if "transitions" in means:
        self_transitions = np.diagonal(means["transitions"], axis1=-2, axis2=-1)
        columns += [
            self_transitions.sum(-1, keepdims=True),
            np.einsum("...k,...kv->...v", self_transitions, means["emissions"]),
        ]
        columns.append(second_moments["transitions"].sum((-2, -1))[..., None])
    return np.concatenate(columns, axis=-1)


def compute_dirichlet_statistics(alphas):
    means = {name: alpha / alpha.sum(-1, keepdims=True) for name, alpha in alphas.items()}
    second_moments = {
        name: means[name] * (alpha + 1) / (alpha.sum(-1, keepdims=True) + 1) for name, alpha in alphas.items()
    }
    return compute_statistics(means, second_moments)


def compute_exact_posterior(model):
    """Return the posterior means of `compute_statistics`, and the log marginal likelihood."""
    counts, log_multiplicities = enumerate_counts(model)
    alphas = {name: model.prior[name] + counts[name] for name in counts}
    joint = log_multiplicities + sum(
        log_beta(alpha) - log_beta(model.prior[name][None]) for name, alpha in alphas.items()
    )
    return softmax(joint) @ compute_dirichlet_statistics(alphas), np.logaddexp.reduce(joint)


def compute_z_scores(draws, expected):
    """Return the errors of the statistics of draws[name][chain, draw], in Monte Carlo standard errors."""
    variables = {
        name: np.asarray(draws[name])
        for name in ("weights", "initial", "transitions", "emissions")
        if name in draws
    }
    values = compute_statistics(variables, {name: array**2 for name, array in variables.items()})
    return np.abs(values.mean((0, 1)) - expected) / array_stats.mcse(values, chain_axis=0, draw_axis=1)
