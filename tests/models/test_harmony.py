"""The harmony model's declaration: a proper distribution, the same in each array library."""

from itertools import product

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vharmony as vh
from benchmarks.verdict_corpora import Planted, build_corpus
from vharmony.models.harmony.contexts import MAX_VOWELS_PER_WORD
from vharmony.models.tiers import Tiers


def draw_with_all_systems(model, seed):
    """A draw of the prior that has as many systems as it can."""
    return model.draw_prior(seed) | {"combination": np.array(len(model.grammars.combinations) - 1)}


@settings(max_examples=10)
@given(st.integers(0, 1000), st.integers(1, 5))
def test_the_tiers_of_one_length_have_probabilities_that_sum_to_one(seed, length):
    model = vh.Harmony(build_corpus("iuea", [(0, 1, 2, 3)]))
    tiers = Tiers.from_patterns(list(product(range(4), repeat=length)))
    assert np.exp(model.likelihood_of(tiers)(draw_with_all_systems(model, seed), np)).sum() == pytest.approx(
        1
    )


def test_jax_and_pymc_agree_with_numpy():
    import jax

    model = vh.Harmony(Planted("height", word_count=40).simulate_corpus(0))
    point = draw_with_all_systems(model, 3)
    expected = model.log_likelihood(point)
    with jax.enable_x64(True):
        assert jax.jit(lambda p: model.log_likelihood(p, jax.numpy))(point) == pytest.approx(expected)
    logp = model.to_pymc().compile_logp(mode="FAST_COMPILE")(point)
    assert logp == pytest.approx(expected + model.log_prior(point))


def test_simulated_words_follow_the_likelihood():
    model = vh.Harmony(build_corpus("iua", [(0, 1, 2)]))
    point = draw_with_all_systems(model, 1) | {"concentration": np.array(24)}
    simulated = model.simulate(point, 0, lengths=[3] * 5000)
    expected = np.exp(model.likelihood_of(Tiers.from_patterns(simulated.patterns))(point, np))
    np.testing.assert_allclose(simulated.counts / 5000, expected, atol=0.025)


def test_vowels_shared_within_a_stem_count_once():
    words = ["talokassa", "talokalla", "talokatu", "kylinä", "kyli"]
    model = vh.Harmony(vh.read(words[:4], language="fin"))
    # t-a, l-o and k-a once for three words, and the two last vowels that differ; then y, i, ä.
    assert model.counts.sum() == 3 + 2 + 3


@pytest.mark.parametrize(
    ("rows", "options"),
    [
        ("word\tlemma\nputama\tx\npitama\tx\nrutama\tx\nkite\ty\n", {"stem_column": "lemma"}),
        ("word\npu+tama\npi+tama\nru+tama\nkite\n", {}),
    ],
)
def test_stems_come_from_a_column_or_from_boundaries(tmp_path, rows, options):
    path = tmp_path / "words.tsv"
    path.write_text(rows, encoding="utf-8")
    assert vh.Harmony(vh.read(path, vowels="a e i u", **options)).counts.sum() == 3 + 3 + 2


def test_a_word_above_the_length_limit_is_excluded():
    assert (
        vh.Harmony(build_corpus("iu", [(0, 1) * 500, (0,) * MAX_VOWELS_PER_WORD])).counts.sum()
        == MAX_VOWELS_PER_WORD
    )
    with pytest.raises(vh.InputError, match="over 20 vowels"):
        vh.Harmony(build_corpus("iu", [(0, 1) * 500]))


def test_only_a_large_corpus_has_its_later_vowels_tempered():
    small, large = (vh.Harmony(Planted(word_count=words).simulate_corpus(0)) for words in (200, 20_000))
    assert (small.powers == 1).all()
    is_untempered = large.contexts.earlier[:, 1] >= len(large.vowel_frequencies)
    assert (large.powers[is_untempered] == 1).all()
    assert (large.powers[~is_untempered] < 0.5).all()


@pytest.mark.parametrize(
    ("sounds", "features"),
    [
        ("ieaou", {"backness", "rounding", "height"}),
        ("ieɛaɔou", {"backness", "rounding", "height", "atr"}),
        (["i", "a", "ĩ", "ã"], {"backness", "height", "nasal"}),
    ],
)
def test_only_features_in_which_the_vowels_contrast_can_harmonise(sounds, features):
    assert set(vh.Harmony(build_corpus(sounds, [(0, 1)])).grammars.features) == features


def test_new_words_are_scored_with_the_counts_of_their_contexts():
    model = vh.Harmony(vh.read([f"{c}uti" for c in "bdfgklmnprs"] + ["pitu", "kata"], vowels="a i u"))
    point = model.draw_prior(0) | {"concentration": np.array(0)}
    pairs = [f"t{first}t{second}" for first in "aiu" for second in "aiu"]
    probabilities = np.exp(model.score(point, pairs))
    assert probabilities.sum() == pytest.approx(1)
    assert probabilities[pairs.index("tuti")] >= (11 / 17) * (11 / 15)
