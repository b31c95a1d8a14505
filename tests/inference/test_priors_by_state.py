"""Under a prior that differs by state, each labelling of an optimum is a separate mode."""

from itertools import permutations

import numpy as np
import pytest
from scipy.special import gammaln, softmax

import vharmony as vh


def build_separated_mixture(counts, prior):
    """Each long word has one vowel, so that its state is certain up to the labelling."""
    patterns = [(vowel,) * 12 for vowel in range(len(counts))]
    corpus = vh.Corpus.from_patterns("aeiouy"[: len(counts)], patterns, counts)
    return vh.Mixture(corpus, len(counts), prior={"weights": prior})


@pytest.mark.parametrize("prior", [[1.6, 1.4, 1.2, 1], [3, 1, 1, 1], [1, 4, 1, 1, 1], [60, 30, 15, 5, 1]])
def test_labellings_are_sampled_in_proportion_to_their_mass(prior):
    counts = 40 * np.arange(1, len(prior) + 1)
    alphas = np.array(list(permutations(counts))) + prior
    expected = softmax(gammaln(alphas).sum(axis=1)) @ alphas / alphas[0].sum()
    tree = vh.fit(build_separated_mixture(counts, prior), draws=500)
    actual = tree["posterior"]["weights"].mean(("chain", "draw")).values
    assert vh.summarise(tree).converged
    for value in set(prior):
        has_this_prior = np.equal(prior, value)
        assert actual[has_this_prior].mean() == pytest.approx(expected[has_this_prior].mean(), abs=0.012)


def test_exceeding_the_mode_limit_is_reported():
    model = build_separated_mixture(40 * np.arange(1, 6), [1.4, 1.3, 1.2, 1.1, 1])
    assert "more modes than" in " ".join(vh.summarise(vh.fit(model, "laplace")).doubts)
