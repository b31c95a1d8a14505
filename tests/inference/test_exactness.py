"""Every exact sampler against enumeration, and the Gibbs kernels against Geweke's joint-distribution test."""

import inspect
from itertools import product

import numpy as np
import pytest
from scipy.special import gammaln, softmax

import vharmony as vh
from tests.inference.oracle import (
    TINY_CORPUS,
    compute_dirichlet_statistics,
    compute_exact_posterior,
    compute_z_scores,
    log_beta,
)
from vharmony.inference.driver import SAMPLING
from vharmony.inference.job import Job
from vharmony.inference.schemes import gibbs

MAX_Z_SCORE = 4.5
SAMPLERS = [
    (vh.Mixture, "collapsed-gibbs"),
    (vh.Mixture, "blocked-gibbs"),
    (vh.HMM, "forward-backward"),
    *product([vh.Mixture, vh.HMM], ["independence", "hmc", "tempering", "auto"]),
    *(pytest.param(*case, marks=pytest.mark.slow) for case in product([vh.Mixture, vh.HMM], ["nuts", "smc"])),
]
KERNELS = [
    (vh.Mixture, gibbs.CollapsedKernel),
    (vh.Mixture, gibbs.ForwardBackwardKernel),
    (vh.HMM, gibbs.ForwardBackwardKernel),
]


def compute_enumeration_error(model, scheme):
    draws = 8000 if scheme.endswith(("gibbs", "backward")) else 1500
    return compute_z_scores(
        vh.fit(model, scheme, draws=draws, seed=3).posterior, compute_exact_posterior(model)[0]
    ).max()


def compute_geweke_error(model_class, kernel_class, states, round_count=2500):
    """Alternately simulate data and sweep once. The parameters must keep following the prior,
    and those after the sweep must fit the data as well as those that made them."""
    rng = np.random.default_rng(5)
    sticky = {"transitions": 0.5 + 2 * np.eye(states)} if model_class is vh.HMM else {}
    model = model_class(TINY_CORPUS, states, prior={"emissions": [1.2, 0.6, 2.0], **sticky})
    parameters, draws, gains = model.draw_prior(rng), [], []
    for _ in range(round_count):
        corpus = model.simulate(parameters, rng, lengths=[5, 5, 5])
        kernel = kernel_class(Job(model_class(corpus, states, prior=model.prior), 1, 1, rng))
        target = kernel.job.target
        _, trace = kernel.step(kernel.init_chain(target.pack(parameters), rng), 1, SAMPLING)
        draws.append(trace["theta"][0, 0])
        gains += np.diff(target.log_likelihood(np.array([target.pack(parameters), draws[-1]]))).tolist()
        parameters = target.unpack(draws[-1])
    marginal_z_score = compute_z_scores(
        target.unpack(np.array([draws])), compute_dirichlet_statistics(model.prior)
    ).max()
    return max(marginal_z_score, abs(np.mean(gains)) / np.std(gains) * np.sqrt(round_count))


@pytest.mark.parametrize("states", [2, 3])
@pytest.mark.parametrize(("model_class", "scheme"), SAMPLERS)
def test_matches_enumeration(model_class, scheme, states):
    assert compute_enumeration_error(model_class(TINY_CORPUS, states), scheme) < MAX_Z_SCORE


@pytest.mark.parametrize(("model_class", "scheme"), SAMPLERS)
def test_matches_enumeration_under_a_sparse_prior_that_differs_by_state(model_class, scheme):
    model = model_class(TINY_CORPUS, 2, prior={"emissions": [[0.4, 2.0, 1.0], [3.0, 0.5, 0.7]]})
    assert compute_enumeration_error(model, scheme) < MAX_Z_SCORE


@pytest.mark.parametrize("states", [2, pytest.param(3, marks=pytest.mark.slow)])
@pytest.mark.parametrize(("model_class", "kernel_class"), KERNELS)
def test_geweke(model_class, kernel_class, states):
    assert compute_geweke_error(model_class, kernel_class, states) < MAX_Z_SCORE


@pytest.mark.parametrize(
    ("model_class", "kernel_class", "scheme", "function", "correct_code", "faulty_code"),
    [
        (
            vh.Mixture,
            gibbs.CollapsedKernel,
            "collapsed-gibbs",
            "run_collapsed_gibbs",
            "totals[k] - offset",
            "counts[k] - offset",
        ),
        (
            vh.HMM,
            gibbs.ForwardBackwardKernel,
            "forward-backward",
            "run_forward_backward",
            "*= theta[(k + 1) * state_count + next_state, lane]",
            "*= 1",
        ),
    ],
)
def test_a_planted_error_fails_both(
    monkeypatch, model_class, kernel_class, scheme, function, correct_code, faulty_code
):
    original = getattr(gibbs, function).py_func
    source, namespace = inspect.getsource(inspect.getmodule(original)), {"__name__": "planted"}
    assert source.count(correct_code) == 1
    exec(source.replace(correct_code, faulty_code), namespace)
    monkeypatch.setattr(gibbs, function, namespace[function])
    assert compute_enumeration_error(model_class(TINY_CORPUS), scheme) > MAX_Z_SCORE
    assert compute_geweke_error(model_class, kernel_class, 2) > MAX_Z_SCORE


@pytest.mark.parametrize(
    ("model_class", "scheme"), [(vh.Mixture, "blocked-gibbs"), (vh.HMM, "forward-backward"), (vh.HMM, "auto")]
)
def test_one_state_is_conjugate_with_counts_of_a_billion(model_class, scheme):
    corpus = vh.Corpus.from_patterns("aeu", [(0, 1), (1, 1), (2, 0)], [10**9, 3 * 10**8 + 1, 4])
    alpha = np.array([10**9 + 4, 16 * 10**8 + 2, 4]) + 1.0
    mean = alpha / alpha.sum()
    sd = np.sqrt(mean * (1 - mean) / (alpha.sum() + 1))
    draws = vh.fit(model_class(corpus, 1), scheme).posterior["emissions"].values.reshape(-1, 3)
    assert np.abs((draws.mean(0) - mean) / sd).max() < 0.1
    assert draws.std(0) == pytest.approx(sd, rel=0.08)


@pytest.mark.parametrize(
    ("model_class", "scheme"), [(vh.Mixture, "blocked-gibbs"), (vh.HMM, "forward-backward")]
)
def test_gibbs_agrees_with_auto_on_counts_of_a_billion(model_class, scheme):
    truth = {
        "emissions": np.array([[0.8, 0.15, 0.05], [0.05, 0.25, 0.7]]),
        "transitions": 0.8 * np.eye(2) + 0.1,
    }
    truth["weights"] = truth["initial"] = np.array([0.3, 0.7])
    all_patterns = vh.Corpus.from_patterns("aeu", product(range(3), repeat=4))
    counts = np.exp(model_class(all_patterns).log_probabilities(truth)) * 5e9
    model = model_class(vh.Corpus.from_patterns("aeu", all_patterns.patterns, counts.round()))
    gibbs_draws, auto_draws = (
        vh.fit(model, name, draws=3000).posterior["emissions"].values for name in (scheme, "auto")
    )
    assert np.abs((gibbs_draws.mean((0, 1)) - auto_draws.mean((0, 1))) / auto_draws.std((0, 1))).max() < 0.15
    assert gibbs_draws.std((0, 1)) == pytest.approx(auto_draws.std((0, 1)), rel=0.08)


@pytest.mark.parametrize("scheme", ["auto", "independence", "hmc"])
def test_recovers_the_masses_of_two_planted_modes(scheme):
    """Words of a alone, of e alone, and of u: u can share a state with either, at nearly the same cost."""
    counts, length = np.array([40, 42, 12]), 3
    model = vh.Mixture(vh.Corpus.from_patterns("aeu", [(v,) * length for v in range(3)], counts))
    first_state_counts = np.array(list(product(*(range(count + 1) for count in counts))))
    words = np.stack([first_state_counts, counts - first_state_counts], axis=1)
    masses = softmax(
        log_beta(words.sum(2) + 1.0) + log_beta(words * length + 1.0) - gammaln(words + 1).sum((1, 2))
    )
    differences = words[:, 0] - words[:, 1]
    expected = masses[differences[:, 0] * differences[:, 2] > 0].sum()
    assert 0.6 < expected < 0.9

    tree = vh.fit(model, scheme)
    emission_differences = np.diff(tree.posterior["emissions"].values, axis=2)[:, :, 0]
    assert np.mean(emission_differences[..., 0] * emission_differences[..., 2] > 0) == pytest.approx(
        expected, abs=0.03
    )
    assert vh.summarise(tree).converged
    assert not vh.summarise(vh.fit(model, "blocked-gibbs")).converged
    assert "miss a mode" in " ".join(vh.summarise(vh.fit(model, "blocked-gibbs", chains=1)).doubts)


def test_independence_covers_the_region_where_a_state_is_almost_empty():
    """Words of one state. Gibbs sampling is the oracle, which the tests above check by enumeration."""
    unigram = vh.Mixture(vh.Corpus.from_patterns("aeiouyäö", [(0, 1)]), states=1)
    model = vh.Mixture(unigram.simulate(seed=1, lengths=[4] * 80))
    fits = vh.fit(model, "independence"), vh.fit(model, "blocked-gibbs", draws=20_000)
    actual, expected = (np.mean(fit["posterior"]["weights"].values.min(axis=-1) < 0.02) for fit in fits)
    assert expected > 0.1
    assert actual == pytest.approx(expected, abs=0.04)
    assert vh.summarise(fits[0]).min_ess > 400
