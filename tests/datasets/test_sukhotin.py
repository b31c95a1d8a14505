from collections import Counter
from itertools import pairwise

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh


def test_result_matches_the_worked_example_of_knowles():
    result = vh.sukhotin(["llamadol"])  # Knowles treats llamado as circular, so o adjoins l
    assert (result.vowels, result.margins, result.consonants) == (("a", "o"), (4, 2), ("d", "l", "m"))
    assert "a (4), o (2)" in str(result)


@given(st.sets(st.text("bcdfg", min_size=2, max_size=8), max_size=15))
def test_result_matches_a_reference_implementation(words):
    words |= {"bcb"}
    adjacency_counts = Counter(frozenset(pair) for word in words for pair in pairwise(word))
    consonants = sorted(set("".join(words)))
    margins = {a: sum(adjacency_counts[frozenset((a, b))] for b in consonants if b != a) for a in consonants}
    vowels = []
    while consonants and margins[vowel := max(consonants, key=margins.get)] > 0:
        vowels.append(vowel)
        consonants.remove(vowel)
        for letter in consonants:
            margins[letter] -= 2 * adjacency_counts[frozenset((letter, vowel))]
    assert vh.sukhotin(sorted(words)).vowels == tuple(vowels)


def test_source_and_corpus_give_the_finnish_vowels():
    assert set(vh.sukhotin("finnish").vowels) == set("aeiouyäö")
    assert vh.sukhotin(vh.read("finnish")) == vh.sukhotin("finnish")


def test_tone_does_not_multiply_segments():
    assert vh.sukhotin(["k á l à m", "m a k à l"]).vowels == ("a",)


@pytest.mark.parametrize("words", [["aaa"], [chr(0x4E00 + i) * 2 for i in range(300)]])
def test_letter_count_out_of_range_is_refused(words):
    with pytest.raises(vh.InputError, match="different letters"):
        vh.sukhotin(words)
