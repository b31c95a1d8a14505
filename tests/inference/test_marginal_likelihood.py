"""The marginal likelihood against enumeration and quadrature."""

import numpy as np
import pytest
from scipy.integrate import quad
from scipy.stats import norm

import vharmony as vh
from tests.inference.oracle import TINY_CORPUS, compute_exact_posterior
from tests.inference.test_sparse_priors import MIXED_CORPUS, TWO_CLASS_CORPUS

SEPARATED_CORPUS = vh.Corpus.from_patterns("aeu", [(0,) * 8, (1,) * 8, (2,) * 8], [6, 5, 4])
"""No sampler passes from one labelling of its states to another."""


def assert_close(model, expected, max_error=0.06):
    estimate = vh.marginal_likelihood(model, seed=1)
    assert estimate.doubts == ()
    assert estimate.error < max_error
    assert estimate.log == pytest.approx(expected, abs=4 * estimate.error + 1e-9)


@pytest.mark.parametrize("states", [1, 2, 3])
@pytest.mark.parametrize("model_class", [vh.Mixture, vh.HMM])
def test_matches_enumeration(model_class, states):
    assert_close(model := model_class(TINY_CORPUS, states), compute_exact_posterior(model)[1])


@pytest.mark.parametrize(
    "model",
    [
        vh.Mixture(SEPARATED_CORPUS, 3),
        vh.Mixture(SEPARATED_CORPUS, 3, prior={"weights": [1, 1, 4]}),
        vh.Mixture(TINY_CORPUS, 5),
        vh.Mixture(TWO_CLASS_CORPUS, prior={"weights": 0.001}),
        vh.HMM(MIXED_CORPUS, prior=0.02),
        vh.Mixture(vh.Corpus.from_patterns("a", [(0, 0)]), 1),
    ],
    ids=["separated", "two exchangeable", "five overlapping", "sparse weights", "all sparse", "no parameter"],
)
def test_counts_every_labelling_and_every_empty_state(model):
    assert_close(model, compute_exact_posterior(model)[1])


class Uncompiled(vh.Mixture):
    kernel = None


class Tilted(vh.Model):
    """One log odds of the first vowel against each of the others."""

    def __init__(self, corpus, distribution="Normal", **parameters):
        super().__init__(corpus)
        self.declare("tilt", distribution, **parameters)

    def likelihood_of(self, tiers):
        first = tiers.vowel_counts(3)[:, 0]
        return lambda p, xp: first * p["tilt"] - tiers.lengths * xp.log(xp.exp(p["tilt"]) + 2)


def test_a_model_without_states():
    model = Tilted(TINY_CORPUS)
    integral, _ = quad(lambda tilt: np.exp(model.log_likelihood({"tilt": tilt})) * norm.pdf(tilt), -9, 9)
    assert_close(model, np.log(integral))


@pytest.mark.slow
@pytest.mark.parametrize(
    ("corpus", "states"), [(TINY_CORPUS, 3), (SEPARATED_CORPUS, 3), (TWO_CLASS_CORPUS, 2)]
)
def test_a_model_with_states_and_no_kernel(corpus, states):
    assert_close(Uncompiled(corpus, states), compute_exact_posterior(vh.Mixture(corpus, states))[1])


@pytest.mark.slow
@pytest.mark.parametrize("model", [vh.HMM(MIXED_CORPUS), vh.Mixture(MIXED_CORPUS, 3, prior=0.01)])
def test_the_error_matches_the_standard_deviation_over_seeds(model):
    estimates, expected = (
        [vh.marginal_likelihood(model, seed) for seed in range(30)],
        compute_exact_posterior(model)[1],
    )
    assert (
        0.6 < np.sqrt(np.mean([((result.log - expected) / result.error) ** 2 for result in estimates])) < 1.4
    )


def test_unsupported_arguments_raise():
    with pytest.raises(vh.InputError, match="tilt is discrete"):
        vh.marginal_likelihood(Tilted(TINY_CORPUS, "Bernoulli", p=0.5))
    with pytest.raises(vh.InputError, match="takes a vharmony model"):
        vh.marginal_likelihood(TINY_CORPUS)
    with pytest.raises(vh.InputError, match="seed"):
        vh.marginal_likelihood(vh.Mixture(TINY_CORPUS), seed=-1)
