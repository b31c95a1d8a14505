"""`effects` recovers planted effects, and reports none where none was planted."""

import numpy as np
import pandas as pd
import pytest

import vharmony as vh
from benchmarks.planted import CLASSES, CONSONANTS, simulate_dated_lists, simulate_words


def is_covered(interval, truth):
    """Return whether `interval` contains `truth`."""
    return interval.low <= truth <= interval.high


def test_consonant_and_boundary_effects_are_recovered():
    """Loans have more back vowels here, which raises their agreement rate but not their gain."""

    def compute_gain(step):
        """Return the planted gain at one step of a word."""
        return 2.5 - 2 * (step.consonant == "k") - 0.8 * step.boundary

    word_list = simulate_words(
        np.random.default_rng(0), 2000, compute_gain, lambda step: 1.5 * (step.origin == "loan")
    )
    result = vh.effects(word_list, "consonant(k) + boundary + origin + consonant(+nasal)", level=0.99)
    truths = {"Intercept": 2.5, "consonant(k)[yes]": -2, "boundary[yes]": -0.8}
    truths |= {"origin[loan]": 0, "consonant(+nasal)[yes]": 0}
    assert [name for name, truth in truths.items() if not is_covered(result.terms[name], truth)] == []
    assert result.terms["consonant(k)[yes]"].high < -1
    assert result.terms["boundary[yes]"].high < 0
    assert result.diagnostics["converged"]


def test_decay_is_recovered_and_pooling_reduces_the_error():
    lists, truth = simulate_dated_lists(np.random.default_rng(1), decay=0.25, word_count=100, gain_sd=0.1)
    result = vh.effects(lists, "century + (1 | list)", CLASSES, truth, level=0.99)
    assert is_covered(result.terms["century"], -0.25)
    assert result.terms["century"].high < -0.15
    truths = truth.set_index("list")["strength"]
    pooled = {group.where["list"]: group.strength for group in result.groups}
    assert sum(is_covered(pooled[name], truths[name]) for name in lists) >= 28
    sampled_names = list(lists)[::4]
    unpooled = [vh.effects(lists[name], "1", CLASSES).overall.strength.mean for name in sampled_names]
    errors = (
        np.array([[pooled[name].mean for name in sampled_names], unpooled]) - truths[sampled_names].to_numpy()
    )
    assert np.square(errors[0]).mean() < np.square(errors[1]).mean()


def simulate_paradigms(rng):
    """Return 150 stems in 24 forms each. A fifth take disharmonic suffixes, regardless of `kind`."""
    rows = []
    for root in simulate_words(rng, 150, lambda _: 2)["word"].str.partition("+")[0]:
        is_back = (root[-1] in "aıou") != (rng.random() < 0.2)
        kind = rng.choice(["x", "y"])
        suffixes = [
            consonant + vowel for consonant in CONSONANTS[:6] for vowel in ("aıou" if is_back else "eiöü")
        ]
        rows += [(f"{root}+{suffix}", root, kind) for suffix in suffixes]
    return pd.DataFrame(rows, columns=["word", "lemma", "kind"])


def test_forms_of_one_stem_are_treated_as_correlated():
    fits = [vh.effects(simulate_paradigms(np.random.default_rng(seed)), "kind", CLASSES) for seed in range(8)]
    assert min(fit.diagnostics["stem_correlation"] for fit in fits) > 0.5
    assert sum(is_covered(next(reversed(fit.terms.values())), 0) for fit in fits) >= 6


def test_copying_does_not_raise_the_strength():
    rng = np.random.default_rng(0)
    word_list = simulate_words(rng, 1500, lambda _: 0)["word"]
    copied = [word[:3] + word[1] if rng.random() < 0.3 else word[:4] for word in word_list]
    result = vh.effects(
        [
            consonant + word
            for consonant, word in zip(rng.choice(list(CONSONANTS), 1500), copied, strict=True)
        ],
        "1",
        CLASSES,
        level=0.99,
    )
    assert result.overall.agreement.low > 0.55
    assert is_covered(result.overall.strength, 0)


def test_lists_with_different_inventories_and_spellings_are_pooled():
    rng = np.random.default_rng(0)
    lists = {name: simulate_words(rng, 200, lambda _: 3)["word"] for name in "pqrs"}
    lists["r"] = lists["r"].str.translate(str.maketrans("öüıe", "øyɯɛ"))
    lists["s"] = lists["s"].str.translate(str.maketrans("öü", "ei"))
    result = vh.effects({name: list(column) for name, column in lists.items()}, "(1 | list)")
    assert {*result.grammars["r"].to_dict()["classes"][0]} == {*"ɛiøy"}
    assert [group.where["list"] for group in result.groups if group.strength.low > 0.75] == list("pqrs")


@pytest.mark.slow
@pytest.mark.xfail(reason="the term of a level with under 100 pairs is about 0.1 too high")
def test_intervals_cover_at_their_level():
    covered = []
    for seed in range(60):
        word_list = simulate_words(np.random.default_rng(seed), 600, lambda step: 2 - step.boundary)
        terms = vh.effects(word_list, "boundary + origin + consonant(k)", CLASSES, seed=seed).terms
        covered.append(
            [is_covered(term, truth) for term, truth in zip(terms.values(), (2, -1, 0, 0), strict=True)]
        )
    assert np.mean(covered, axis=0).min() > 0.8
    assert 0.86 < np.mean(covered) < 0.97


def test_sakha_loans_have_a_lower_gain(data):
    assert vh.effects(data / "morphology" / "sah-loans.tsv", "origin").terms["origin[loan]"].high < 0


def test_hungarian_compounds_and_neutral_vowels_weaken_harmony(data):
    corpus = vh.read(data / "morphology" / "hun.tsv", language="hun")
    assert vh.effects(corpus, "compound", "backness").terms["compound[yes]"].high < 0
    result = vh.effects(corpus, "trigger_class * between")
    after_back = {
        group.where["between"]: group for group in result.groups if group.where["trigger_class"] == "back"
    }
    for attribute in ("strength", "agreement"):
        means = [getattr(after_back[between], attribute).mean for between in ("i", "é", "e", "e e")]
        assert means == sorted(means, reverse=True)
