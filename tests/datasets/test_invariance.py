"""The corpus is invariant to how its file was saved."""

import unicodedata
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from tests.datasets.helpers import get_counts, get_tiers
from vharmony.datasets.formats import streams

ALPHABETS = {"fin": ("kltmsv", "aeiouyäö"), "tur": ("kçğşlr", "aeıioöuü"), "tyv": ("клйңмс", "аыиоөуү")}
LAYOUTS = ["{}", "{}\t3", "{};3", "{0} {0}, ({0}) {0}."]


@st.composite
def generate_word_list(draw):
    """Return a language code, and random words that include all of its vowels."""
    language = draw(st.sampled_from(sorted(ALPHABETS)))
    consonants, vowels = ALPHABETS[language]
    syllable = st.tuples(st.sampled_from(consonants), st.sampled_from(vowels)).map("".join)
    words = draw(st.lists(st.lists(syllable, min_size=2, max_size=4).map("".join), min_size=3, max_size=20))
    return language, [*words, "".join(consonants[0] + vowel for vowel in vowels)]


def describe_corpus(corpus):
    """Return the parts of `corpus` that must be invariant."""
    return corpus.vowels, corpus.patterns, corpus.counts.tolist(), get_tiers(corpus), get_counts(corpus)


@given(generate_word_list(), st.sampled_from(LAYOUTS), st.booleans(), st.data())
def test_corpus_is_invariant_to_normalisation_newlines_and_order(
    read_content, word_list, layout, has_language, data
):
    language, words = word_list
    options = {"language": language} if has_language else {}
    lines = [layout.format(word) for word in words]
    variant_text = "".join(
        unicodedata.normalize(data.draw(st.sampled_from(["NFC", "NFD"])), line)
        + data.draw(st.sampled_from(["\n", "\r\n", "\r", "\n\n", "\n  \r\n"]))
        for line in data.draw(st.permutations(lines))
    )
    assert describe_corpus(read_content(variant_text, **options)) == describe_corpus(
        read_content(lines, **options)
    )


@given(generate_word_list(), st.randoms(use_true_random=False))
def test_corpus_is_invariant_to_case_given_the_language(read_content, word_list, random):
    language, words = word_list

    def to_upper(letter):
        return "İ" if (letter, language) == ("i", "tur") else letter.upper()

    mixed_case_words = ["".join(to_upper(c) if random.random() < 0.5 else c for c in word) for word in words]
    assert describe_corpus(read_content(mixed_case_words, language=language)) == describe_corpus(
        read_content(words, language=language)
    )


@given(generate_word_list())
def test_tiers_match_a_reference_filter(read_content, word_list):
    language, words = word_list
    corpus = read_content(words, language=language)
    assert get_tiers(corpus) == {w: " ".join(c for c in w if c in ALPHABETS[language][1]) for w in words}
    assert get_counts(corpus) == Counter(words)


@given(generate_word_list(), st.integers(8, 40))
def test_corpus_is_invariant_to_the_block_size(read_content, word_list, block_bytes):
    _, words = word_list
    text = "".join(f"{word} {word[:2]}\r\n" for word in words) + "ka☃la"
    expected = read_content(text, format="text")
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(streams, "BLOCK_BYTES", block_bytes)
        actual = read_content(text, format="text")
    assert describe_corpus(actual) == describe_corpus(expected)
    assert actual.lexicon.lines.tolist() == expected.lexicon.lines.tolist()
    assert actual.lexicon.skipped[0].line == len(words) + 1


FRAGMENTS = st.sampled_from(
    [*"aeiyEkt ,;\t\n\n\"'#-+_/\\([):1.ıİˈː\u0301\u0361\u032f\u200bя가", "word", "count"]
)


@pytest.mark.parametrize("options", [{}, {"language": "fin"}, {"vowels": "a e E=ɛ"}, {"format": "segments"}])
@given(content=st.lists(FRAGMENTS | st.characters(codec="utf-8"), max_size=60).map("".join))
def test_any_text_is_read_or_refused(read_content, options, content):
    try:
        corpus = read_content(content, **options)
    except vh.InputError:
        return
    assert corpus.counts.sum() == len(corpus.words) > 0
