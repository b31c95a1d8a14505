from itertools import product

import pytest

from vharmony import TSLIA
from vharmony.evaluation.replicate.belth_stimuli import COLLAPSED
from vharmony.models.baselines.rivals.tslia import TSLGrammar


def enumerate_strings(max_length):
    """Return every string over a, o and x of up to `max_length` symbols."""
    return ["".join(word) for length in range(max_length + 1) for word in product("aox", repeat=length)]


def is_harmonic(word):
    """Return whether `word` lacks a or o."""
    return not {"a", "o"} <= set(word)


@pytest.mark.parametrize(("k", "max_length"), [(2, 3), (3, 4)])
def test_a_characteristic_sample_gives_the_tier_and_the_language(k, max_length):
    grammar = TSLGrammar.from_words(filter(is_harmonic, enumerate_strings(max_length)), k)
    assert grammar.tier == {"a", "o"}
    assert [grammar.is_grammatical(word) for word in enumerate_strings(6)] == [
        is_harmonic(word) for word in enumerate_strings(6)
    ]


def test_one_word_puts_a_symbol_on_the_tier():
    grammar = TSLGrammar.from_words([*filter(is_harmonic, enumerate_strings(3)), "axo"])
    assert (grammar.tier, grammar.is_grammatical("axxo")) == ({"a", "o", "x"}, True)


def test_finleys_stems_keep_every_symbol_and_both_suffixes_tie(finley_pairs):
    learner = TSLIA(collapse=COLLAPSED).fit(finley_pairs(BB=8, FF=8, FN=4, BN=4))
    assert learner.rules[0].tier == set("CBFN")
    assert learner.accuracy() == 0.5
    assert "0 of 24 words right, 24 tied" in str(learner)


def test_a_real_word_list_keeps_every_symbol(data):
    words = [line.split("\t")[0] for line in (data / "corpora" / "fin.tsv").read_text("utf-8").splitlines()]
    assert TSLGrammar.from_words(words).tier == set("".join(words))
