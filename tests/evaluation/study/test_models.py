from itertools import product

import arviz_stats
import numpy as np
import pytest
import xarray as xr
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import gammaln, logsumexp, softmax

import vharmony as vh
from vharmony.evaluation.study import loo as module
from vharmony.evaluation.study.loo import compare, compute_standard_error, loo
from vharmony.evaluation.study.models import EVIDENCE_DRAW_COUNT, SCORED_DRAWS_PER_CHAIN
from vharmony.evaluation.study.scoring import build_pattern_scorer
from vharmony.models.tiers import Tiers
from vharmony.study import models

pytestmark = pytest.mark.filterwarnings("ignore::FutureWarning", "ignore:Estimated shape parameter")


@pytest.fixture(scope="module")
def small_corpus():
    patterns = [(0, 0), (0, 1), (1, 0), (0, 0, 1), (2, 2), (2, 1, 2), (2, 2, 2), (0, 2)]
    return vh.Corpus.from_patterns("aiy", patterns, [30, 9, 4, 12, 21, 7, 15, 1])


def compute_arviz_loo(model, tree):
    """Return ArviZ's LOO with a row for each word, scored by the forward algorithm."""
    posterior = tree["posterior"]
    rows = []
    emissions = posterior["emissions"].values
    initial = posterior["weights" if model.name == "mixture" else "initial"].values
    transitions = posterior["transitions"].values if model.name == "hmm" else np.eye(model.states)
    for pattern, count in zip(model.corpus.patterns, model.corpus.counts, strict=True):
        forward = initial
        for vowel in pattern:
            forward = ((forward * emissions[..., vowel])[..., None] * transitions).sum(-2)
        rows += [np.log(forward.sum(-1))] * count
    expanded = xr.Dataset({"words": (("word", "chain", "draw"), np.array(rows))}).transpose(
        "chain", "draw", ...
    )
    expanded_tree = xr.DataTree.from_dict({"posterior": posterior.to_dataset(), "log_likelihood": expanded})
    return arviz_stats.loo(expanded_tree, pointwise=True)


def test_loo_and_the_comparison_equal_arviz_on_the_expanded_data(small_corpus, monkeypatch):
    monkeypatch.setattr(module, "MAX_BATCH_CELL_COUNT", 7000)  # so that the patterns come in several batches
    study = models(small_corpus, [2], jobs=1)
    reference = {}
    for name, model in {
        "unigram": vh.Mixture(small_corpus, 1),
        "mixture-2": vh.Mixture(small_corpus),
        "hmm-2": vh.HMM(small_corpus),
    }.items():
        tree = vh.marginal_likelihood(model, draws=EVIDENCE_DRAW_COUNT).tree
        reference[name] = compute_arviz_loo(
            model,
            tree.isel(draw=slice(None, None, tree["posterior"].sizes["draw"] // SCORED_DRAWS_PER_CHAIN)),
        )
        actual = study.sel(model=name)
        expected = reference[name].elpd, reference[name].se, reference[name].p
        assert [float(actual[key]) for key in ("elpd", "se", "p_loo")] == pytest.approx(expected, rel=1e-7)
    table = arviz_stats.compare(reference, round_to="none")
    assert list(table.index) == study["model"].values.tolist()
    assert study["dse"].values == pytest.approx(table["dse"].values, rel=1e-6)
    assert abs(study["elpd_diff"].values) == pytest.approx(abs(table["elpd_diff"].values), rel=1e-6)
    assert study["weight"].values == pytest.approx(table["weight"].values, abs=0.01)
    assert study["misplaced"].sel(model="unigram") > 2 * study["misplaced"].sel(model="hmm-2")


def test_loo_of_the_unigram_model_is_near_the_exact_one(small_corpus, conjugate):
    def compute_log_beta(alpha):
        """Return the log multivariate beta function over the last axis."""
        return gammaln(alpha).sum(-1) - gammaln(alpha.sum(-1))

    alpha = 1 + small_corpus.count_vowels()
    words = np.array([np.bincount(pattern, minlength=3) for pattern in small_corpus.patterns])
    exact = small_corpus.counts @ (compute_log_beta(alpha) - compute_log_beta(alpha - words))
    assert float(loo(vh.fit(vh.Mixture(small_corpus, 1), conjugate()))["elpd"]) == pytest.approx(
        exact, abs=0.2
    )


@given(st.lists(st.tuples(st.floats(-50, 0), st.integers(1, 20)), min_size=2))
def test_the_weighted_standard_error_is_that_of_the_repeated_values(rows):
    values, counts = map(np.array, zip(*rows, strict=True))
    repeated = values.repeat(counts)
    assert compute_standard_error(values, counts) == pytest.approx(
        repeated.std(ddof=1) * len(repeated) ** 0.5, abs=1e-9
    )


def test_monosyllables_alone_are_refused():
    with pytest.raises(vh.InputError, match="two vowels"):
        models(vh.Corpus.from_patterns("ai", [(0,), (1,)]), 2)


def test_a_prior_that_cannot_be_shared_is_refused(small_corpus):
    with pytest.raises(vh.InputError, match="one number"):
        models(vh.Mixture(small_corpus, prior={"emissions": 0.5}))


def test_compare_equals_the_table_of_arviz(small_corpus):
    fitted = {
        "one": vh.Mixture(small_corpus, 1),
        "two": vh.Mixture(small_corpus),
        "hmm": vh.HMM(small_corpus),
    }
    trees = {name: vh.fit(model) for name, model in fitted.items()}
    actual = compare({"one": loo(trees["one"]), "two": (trees["two"], fitted["two"]), "hmm": trees["hmm"]})
    reference = arviz_stats.compare(
        {name: compute_arviz_loo(fitted[name], tree) for name, tree in trees.items()}, round_to="none"
    )
    assert (list(actual.index), list(actual)) == (list(reference.index), list(reference))
    assert list(actual["diag_diff"]) == list(reference["diag_diff"])
    numbers = list(actual.select_dtypes("number"))
    assert actual[numbers].values == pytest.approx(reference[numbers].values, abs=0.01, nan_ok=True)
    with pytest.raises(vh.InputError, match="different words"):
        compare({"all": trees["one"], "some": vh.fit(vh.Mixture(small_corpus.sample(50), 1))})


def test_a_point_estimate_and_a_few_draws_are_refused(small_corpus):
    model = vh.Mixture(small_corpus)
    for tree in (vh.fit(model, "em"), vh.fit(model, "blocked-gibbs", draws=8)):
        with pytest.raises(vh.InputError, match="needs 100 draws"):
            loo(tree)
        with pytest.raises(vh.InputError, match=r"^rough: Leave-one-out"):
            compare({"rough": tree})


def test_smoothing_only_uneven_weights_has_negligible_error(harmonic, monkeypatch):
    tree = vh.fit(vh.HMM(harmonic))
    fully_smoothed = loo(tree)
    monkeypatch.setattr(module, "MAX_FULLY_SMOOTHED_PATTERN_COUNT", 10)
    monkeypatch.setattr(module, "SMOOTHED_PATTERN_COUNT", 5)
    partly_smoothed = loo(tree)
    assert 5 <= partly_smoothed["pareto_k"].count() < fully_smoothed["pareto_k"].count() / 2
    assert partly_smoothed["elpd_i"].values == pytest.approx(fully_smoothed["elpd_i"].values, abs=1e-3)
    assert float(partly_smoothed["p_loo"]) == pytest.approx(float(fully_smoothed["p_loo"]), abs=0.05)


@given(
    st.sampled_from([vh.Mixture, vh.HMM]),
    st.integers(1, 4),
    st.lists(st.lists(st.integers(0, 2), min_size=1, max_size=5), min_size=1),
    st.sampled_from([1, 1, 400]),
)
def test_the_compiled_scores_are_the_declared_ones_in_any_order(
    small_corpus, kind, states, patterns, repeat_count
):
    model = kind(small_corpus, states)
    tiers = Tiers.from_patterns([pattern * repeat_count for pattern in patterns])
    draws = [model.draw_prior(seed) for seed in range(3)]
    scores = build_pattern_scorer(
        model, {name: np.array([draw[name] for draw in draws]) for name in model.dims}
    )(tiers)
    assert pytest.approx(np.array([model.likelihood_of(tiers)(draw, np) for draw in draws])) == scores.T


def test_the_posterior_over_states_is_that_of_enumeration():
    def compute_log_beta(alpha):
        """Return the log multivariate beta function, summed over the rows."""
        return (gammaln(alpha).sum(-1) - gammaln(alpha.sum(-1))).sum()

    def compute_log_evidence(states):
        """Return the log marginal likelihood, by enumerating all allocations of words to states."""
        terms = []
        for allocation in product(np.eye(states), repeat=len(words)):
            counts = np.sum(allocation, axis=0), np.transpose(allocation) @ words
            terms.append(
                sum(
                    compute_log_beta(1 + component_counts) - compute_log_beta(np.ones(component_counts.shape))
                    for component_counts in counts
                )
            )
        return logsumexp(terms)

    corpus = vh.Corpus.from_patterns("ai", [(0, 0, 0), (0, 1), (1, 1, 1)], [3, 1, 2])
    words = np.repeat([[3, 0], [1, 1], [0, 3]], corpus.counts, axis=0)
    study = models(corpus, [2, 3], jobs=1)
    exact = softmax([compute_log_evidence(states) for states in (1, 2, 3)])
    assert study["states_probability"].sel(family="mixture").values == pytest.approx(exact, abs=0.02)
    assert f"mixture's most probable number of states is {exact.argmax() + 1}" in study.attrs["findings"]
