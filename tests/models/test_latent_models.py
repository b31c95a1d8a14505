from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from vharmony.inference.target import Target

MODEL_CLASSES = [vh.Mixture, vh.HMM]
corpora = st.dictionaries(
    st.lists(st.integers(0, 2), min_size=1, max_size=5).map(tuple),
    st.integers(1, 1000),
    min_size=1,
    max_size=8,
).map(lambda counts: vh.Corpus.from_patterns("aeu", counts, counts.values()))


def enumerate_paths(parameters, word):
    """Each sequence of states, with its joint probability."""
    initial = parameters.get("weights", parameters.get("initial"))
    transitions = parameters.get("transitions", np.eye(len(initial)))
    return {
        path: initial[path[0]]
        * np.prod([transitions[step] for step in pairwise(path)])
        * parameters["emissions"][path, word].prod()
        for path in product(range(len(initial)), repeat=len(word))
    }


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
@given(corpus=corpora, states=st.integers(1, 3), seed=st.integers(0, 99))
def test_likelihood_and_state_probabilities_match_a_sum_over_paths(model_class, corpus, states, seed):
    model = model_class(corpus, states)
    parameters = model.draw_prior(seed)
    joints = [enumerate_paths(parameters, word) for word in corpus.patterns]
    assert np.exp(model.log_probabilities(parameters)) == pytest.approx([sum(j.values()) for j in joints])
    for joint, actual in zip(joints, model.state_probabilities(parameters), strict=True):
        expected = sum(np.eye(states)[list(path)] * p for path, p in joint.items()) / sum(joint.values())
        assert actual == pytest.approx(expected if model_class is vh.HMM else expected[0])


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
@given(corpus=corpora, states=st.integers(1, 3), seed=st.integers(0, 99))
def test_the_compiled_filter_gives_the_models_likelihood_and_its_gradient(model_class, corpus, states, seed):
    model = model_class(corpus, states)
    target = Target(model)
    theta = target.pack(model.draw_prior(seed))
    values, counts = target.compute_expected_counts(theta[None])
    assert values[0] == pytest.approx(model.log_likelihood(target.unpack(theta)))
    # Only ratios within a row are free, so compare slopes along directions that keep each row's sum.
    direction = np.random.default_rng(seed).normal(size=target.size) * 1e-6
    upper, lower = (target.normalise_rows(theta * np.exp(sign * direction)) for sign in (1, -1))
    change = model.log_likelihood(target.unpack(upper)) - model.log_likelihood(target.unpack(lower))
    assert counts[0] @ np.log(upper / lower) == pytest.approx(change, rel=1e-3, abs=1e-9)


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_a_line_of_thousands_of_vowels_does_not_underflow(model_class):
    model = model_class(vh.Corpus.from_patterns("aeu", [[0] * 1500 + [1] * 1400 + [2] * 99, [0, 0]]))
    parameters = model.draw_prior(0) | {"emissions": np.array([[0.9, 1e-5, 0.09999], [0.01, 0.9, 0.09]])}
    target = Target(model)
    values, counts = target.compute_expected_counts(target.pack(parameters)[None])
    assert values[0] == pytest.approx(model.log_likelihood(parameters))
    assert target.unpack(counts[0])["emissions"].sum(0) == pytest.approx([1502, 1400, 99])


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_simulated_words_have_the_models_probabilities(model_class):
    model = model_class(vh.Corpus.from_patterns("aeu", product(range(3), repeat=3)), 3)
    parameters = model.draw_prior(1)
    simulated = model.simulate(parameters, 2, lengths=[3] * 100_000)
    expected = np.exp(model_class(simulated, 3).log_probabilities(parameters)) * 100_000
    assert ((simulated.counts - expected) ** 2 / expected).sum() < 60  # χ² with 26 degrees of freedom


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
def test_new_words_are_scored_and_classified(model_class):
    model = model_class(vh.read("finnish"))
    tree = vh.fit(model)
    harmonic, mixed = model.score(tree, ["pöytä", "pöyta"])
    assert harmonic > mixed + 1
    front, back = model.state_probabilities(tree, ["pöytä", "pouta"])
    assert np.all(front[..., 0] > 0.9)
    assert np.all(back[..., 1] > 0.9)
    assert len(model.score(tree)) == len(model.corpus.words)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"states": 0}, "from 1 to 8"),
        ({"states": 9}, "from 1 to 8"),
        ({"prior": 0}, "must be from"),
        ({"prior": float("nan")}, "must be from"),
        ({"prior": {"transitions": 1}}, "weights, emissions"),
        ({"prior": {"emissions": [1, 2]}}, "shape"),
    ],
)
def test_invalid_options_raise(options, message):
    with pytest.raises(vh.InputError, match=message):
        vh.Mixture(vh.Corpus.from_patterns("aeu", [(0, 1)]), **options)


@pytest.mark.parametrize("model_class", MODEL_CLASSES)
@pytest.mark.parametrize("emissions", [[[0.5, 0.5, 0], [0, 0.5, 0.5]], [[0.5, 0.5, 0], [0.9, 0.1, 0]]])
def test_likelihoods_are_finite_in_float32_where_an_emission_is_zero(model_class, emissions):
    import jax

    model = model_class(vh.Corpus.from_patterns("aeu", [(0, 0, 1), (1, 2), (2, 2, 2, 0, 2)]))
    parameters = model.draw_prior(0) | {"emissions": np.array(emissions)}
    with jax.enable_x64(False):
        values = jax.jit(lambda given: model.log_probabilities(given, jax.numpy))(parameters)
    assert np.isfinite(values).all()
    assert values[0] == pytest.approx(model.log_probabilities(parameters)[0], rel=1e-5)
