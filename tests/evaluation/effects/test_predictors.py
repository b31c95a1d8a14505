"""The selection of pairs, their predictor values, and the refusal of invalid input."""

import numpy as np
import pandas as pd
import pytest

import vharmony as vh
from benchmarks.planted import CLASSES, simulate_words
from vharmony.datasets.formats.named_columns import parse_number
from vharmony.evaluation.effects.grammar import Grammar
from vharmony.evaluation.effects.pairs import find_pairs


@pytest.fixture(scope="module")
def word_list():
    rng = np.random.default_rng(0)
    frame = simulate_words(rng, 400, lambda _: 2)
    return frame.assign(year=rng.integers(1200, 1900, 400), remark=rng.choice(["", "Rare", "rare"], 400))


def describe_pairs(word, leftward=False, max_between=2):
    """Return the trigger, target and built-in predictors of each pair in `word`."""
    corpus = vh.read([word, "tatetitöt"], vowels="a e i ö")
    grammar = Grammar.from_classes(corpus, "eö/ie/a", False)
    pairs = find_pairs(corpus, Grammar(**vars(grammar) | {"leftward": leftward}), max_between)
    word_pairs = pairs[pairs["word"] == corpus.words.index(word.replace("+", ""))]
    return [
        (
            corpus.names[pair.trigger],
            corpus.names[pair.target],
            pair.between,
            pair.consonant,
            pair.boundary,
            pair.position,
        )
        for pair in word_pairs.itertuples()
    ]


def test_a_vowel_is_both_skipped_and_a_target():
    assert describe_pairs("hatel+nak") == [
        ("a", "e", "none", "t", "no", 2),
        ("a", "a", "e", "t l n", "yes", 3),
    ]
    assert describe_pairs("tel+nek") == [("e", "e", "none", "l n", "yes", 2)]
    assert describe_pairs("til+nek") == []
    assert describe_pairs("tatitik+a", max_between=1) == []
    assert describe_pairs("ö+kmitsa", leftward=True) == [("a", "ö", "i", "k m t s", "yes", 1)]


def test_columns_become_levels_or_numbers(word_list):
    result = vh.effects(word_list, "y ~ Origin + remark + year + C(position)", CLASSES)
    remark = max(("Rare", "rare"), key=lambda spelling: f"remark[{spelling}]" in result.terms)
    names = ["Intercept", "Origin[loan]", f"remark[{remark}]", "year", "C(position)[3]", "C(position)[4]"]
    assert list(result.terms) == names
    assert result.references == {"Origin": "native", "remark": "none"}
    assert abs(result.terms["Intercept"].mean + 1550 * result.terms["year"].mean - 2) < 0.6
    assert "year (per 100)" in result.main_terms or "year (per 1,000)" in result.main_terms
    assert sum(group.pairs for group in result.groups) == result.overall.pairs
    assert list(result.tree["posterior"]["term"].values) == names


@pytest.mark.parametrize(
    "formula",
    ["T(origin, 'loan')", "bs(year, df=4)", "I(consonant == 'k')", "0 + target", "(boundary | origin)"],
)
def test_formulae_transforms_are_fitted(word_list, formula):
    result = vh.effects(word_list, formula, CLASSES)
    assert len(result.terms) > 1
    assert 0.6 < result.overall.strength.mean < 0.85


def test_equal_seeds_give_equal_terms(word_list):
    assert len({str(vh.effects(word_list, "origin", CLASSES, seed=seed).terms) for seed in (0, 0, 1)}) == 2


def test_metadata_joins_on_a_column_of_the_words(word_list):
    metadata = {"origin": ["native", "loan"], "age": ["2,5", "1"]}
    result = vh.effects(word_list, "age", CLASSES, metadata)
    assert [group.where for group in result.groups] == [{"age": 1}, {"age": 2.5}]


def test_a_list_without_the_contrast_is_omitted_with_a_note(word_list):
    lists = {"a": word_list[:200], "b": word_list[200:], "c": ["tata", "tatu", "toka"]}
    result = vh.effects(lists, "(1 | list)", CLASSES)
    assert list(result.grammars) == ["a", "b"]
    assert result.notes[0].startswith("c is left out")


@pytest.mark.parametrize(
    ("formula", "options", "message"),
    [
        ("orign", {}, "Did you mean origin"),
        ("origin +", {}, "Cannot use the formula"),
        ("open(origin)", {}, "no function 'open'"),
        ("log(position - 2)", {}, "not a number"),
        ("between", {}, "Name the vowels to skip"),
        ("list", {}, "Give several lists"),
        ("consonant(+foo)", {}, "no feature"),
        ("origin", {"between": "x"}, "lists x"),
        ("origin", {"level": 90}, "between 0 and 1"),
        ("age", {"metadata": pd.DataFrame({"list": ["other"], "age": [1]})}, "no row for corpus"),
        ("age", {"metadata": {"list": ["corpus"] * 2, "age": [1, 2]}}, "two values of age"),
        ("*".join("abcdefghijkl"), {}, "stars"),
    ],
)
def test_invalid_input_raises_an_error_with_the_cause(word_list, formula, options, message):
    with pytest.raises(vh.InputError, match=message):
        vh.effects(word_list, formula, CLASSES, **options)


def test_common_number_notations_are_parsed():
    cells = "2,5", "1,250", "0,125", "−3", "40%", "1e3", "loan", "inf"
    assert list(map(parse_number, cells)) == [2.5, 1250, 0.125, -3, 40, 1000, None, None]
    assert np.isnan(parse_number("NA"))
