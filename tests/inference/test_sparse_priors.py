"""Under a sparse prior, states and vowels can have no counts. `auto` must match enumeration there."""

import numpy as np
import pytest
from scipy.special import softmax

import vharmony as vh
from tests.inference.oracle import (
    TINY_CORPUS,
    compute_exact_posterior,
    compute_statistics,
    compute_z_scores,
    enumerate_counts,
    log_beta,
)

TWO_CLASS_CORPUS = vh.Corpus.from_patterns(
    "aeu", [(0, 0, 0), (0, 0, 1), (0, 1, 2), (1, 2, 2), (2, 2, 2)], [5, 10, 12, 10, 5]
)
"""Two states fit it some hundred times better than one, which sparse weights roughly offset."""
MIXED_CORPUS = vh.Corpus.from_patterns(
    "aeiu", [(0, 0), (0, 1, 0), (2, 3), (3, 3, 2), (1,), (1, 2)], [2, 1, 2, 1, 1, 1]
)


def compute_empty_state_probability(model):
    counts, log_multiplicities = enumerate_counts(model)
    joint = log_multiplicities + sum(log_beta(model.prior[name] + counts[name]) for name in counts)
    return softmax(joint) @ (counts["weights"].min(axis=1) == 0)


def matches_statistics(tree, expected):
    """Within Monte Carlo error, or so nearly that the rest may be an event too rare to have been drawn.

    Twenty seeds of every case make 6,000 comparisons, of which the largest error is about 4 by chance.
    """
    draws = {name: array.values for name, array in tree["posterior"].data_vars.items()}
    means = compute_statistics(draws, {name: array**2 for name, array in draws.items()}).mean(axis=(0, 1))
    with np.errstate(all="ignore"):
        return np.all((compute_z_scores(draws, expected) < 5) | (np.abs(means - expected) < 0.005))


@pytest.mark.parametrize("scheme", ["auto", "hmc", "independence"])
def test_an_empty_state_has_its_exact_probability(scheme):
    model = vh.Mixture(TWO_CLASS_CORPUS, prior={"weights": 0.001})
    expected, tree = compute_empty_state_probability(model), vh.fit(model, scheme, seed=2)
    assert 0.15 < expected < 0.85
    assert np.mean(tree["posterior"]["weights"].values.min(axis=-1) < 1e-3) == pytest.approx(
        expected, abs=0.06
    )
    assert vh.summarise(tree).scheme == "tempering"
    assert vh.summarise(tree).converged


@pytest.mark.parametrize("scheme", ["blocked-gibbs", "collapsed-gibbs", "laplace"])
def test_schemes_that_cannot_empty_a_state_report_non_convergence(scheme):
    assert (
        vh.summarise(vh.fit(vh.Mixture(TWO_CLASS_CORPUS, prior={"weights": 0.001}), scheme)).converged
        is False
    )


@pytest.mark.parametrize(("model_class", "states"), [(vh.Mixture, 3), (vh.HMM, 2)])
def test_every_concentration_sparse(model_class, states):
    model = model_class(MIXED_CORPUS, states, prior=0.002)
    tree = vh.fit(model)
    assert vh.summarise(tree).converged
    assert matches_statistics(tree, compute_exact_posterior(model)[0])


def test_the_finnish_case(data):
    corpus = vh.read(data / "cases/harmony/sparse-weights.txt", language="fin")
    tree = vh.fit(vh.Mixture(corpus, prior={"weights": 0.001}), seed=2)
    assert vh.summarise(tree).converged
    assert 0.4 < np.mean(tree["posterior"]["weights"].values.min(axis=-1) < 1e-3) < 0.62


@pytest.mark.slow
@pytest.mark.parametrize("prior", [0.001, 0.01, 0.1, 0.3, 1, 10])
@pytest.mark.parametrize(
    ("model_class", "corpus", "states", "variable"),
    [
        (vh.Mixture, MIXED_CORPUS, 3, None),
        (vh.Mixture, TWO_CLASS_CORPUS, 2, "weights"),
        (vh.HMM, MIXED_CORPUS, 2, None),
        (vh.HMM, TINY_CORPUS, 3, None),
    ],
)
def test_twenty_seeds_match_enumeration_or_report_non_convergence(
    model_class, corpus, states, variable, prior
):
    model = model_class(corpus, states, prior={variable: prior} if variable else prior)
    expected, trees = compute_exact_posterior(model)[0], (vh.fit(model, seed=seed) for seed in range(20))
    is_correct = [matches_statistics(tree, expected) for tree in trees if vh.summarise(tree).converged]
    assert all(is_correct)
    assert len(is_correct) >= 18
