"""Word lists as field linguists type them."""

import pytest

from tests.datasets.helpers import WORDS, get_counts, get_features, get_skipped, get_tiers

WORDS_WITH_CAPITALS = ["mEnE", "kOlO", "tÉka", "mene", "kolo", "sOmE"]


def test_medial_capitals_require_a_declaration(read_content, get_error_message):
    assert "E=ɛ" in get_error_message(WORDS_WITH_CAPITALS)
    assert read_content(WORDS_WITH_CAPITALS, vowels="a e o").names == ("a", "e", "o")


@pytest.mark.parametrize("vowels", ["a e o E=ɛ O=ɔ", "a e o E O"])
def test_declared_capitals_are_distinct_vowels(read_content, vowels):
    corpus = read_content(WORDS_WITH_CAPITALS, vowels=vowels)
    assert [get_tiers(corpus)[word] for word in ("mEnE", "mene", "tÉka")] == ["E E", "e e", "E a"]
    assert get_features(corpus)["E"]["height"] == "open-mid"
    assert corpus.find_vowel_name("E") == "E"


def test_capitals_are_distinct_in_segments_and_profiles(read_content, write_file):
    profile = write_file(["Grapheme,IPA", "a,a", "A,a", "e,e", "E,ɛ"], "profile.csv")
    assert get_tiers(read_content(["mEne", "Ama"], profile=profile)) == {"mEne": "E e", "ama": "a a"}
    assert get_tiers(read_content(["m E n @", "m e n e"], vowels="e E=ɛ @=ə")) == {
        "m E n @": "E @",
        "m e n e": "e e",
    }


@pytest.mark.parametrize("vowels", ["A E I O U Y Ä Ö", "a A e E i I o O u U y ä Ä ö"])
def test_capitals_that_only_repeat_the_vowels_are_folded(read_content, vowels):
    assert get_tiers(read_content([word.title() for word in WORDS], vowels=vowels)) == get_tiers(
        read_content(WORDS)
    )


def test_frequent_symbol_must_be_declared_as_a_letter(read_content, get_error_message):
    words = [f"{consonant}@la" for consonant in "bdfgklmnps"] + ["ba7i", "t+k+"]
    assert "'@'" in get_error_message(words)
    word_tiers = get_tiers(read_content(words, vowels="a i @=ə +=ɨ 7=ʔ"))
    assert (word_tiers["b@la"], word_tiers["ba7i"], word_tiers["t+k+"]) == ("@ a", "a i", "+ +")


def test_a_profile_may_use_digits_and_symbols_as_consonants(read_content, write_file):
    profile = write_file(["Grapheme\tIPA", "a\ta", "i\ti", "7\tʔ", "?\tʔ", "(\tNULL"], "profile.tsv")
    assert get_tiers(read_content(["ba7a", "ba?i"], profile=profile)) == {"ba7a": "a a", "ba?i": "a i"}


def test_a_colon_may_be_part_of_a_vowel(read_content):
    assert get_tiers(read_content(["me:ne", "kala"], vowels="a e e:=ɛ")) == {"meːne": "eː e", "kala": "a a"}


@pytest.mark.parametrize(
    ("entry", "expected_words"),
    [
        ("ko(l)o", ["kolo"]),
        ("k<in>ala", ["kinala"]),
        ("wari (pl. awari)", ["wari"]),
        ("wari [wɑri]", ["wari"]),
        ("[wari]", ["wari"]),
        ("(ka) wari", ["ka", "wari"]),
        ("*wari?", ["wari"]),
        ("wari, wali / waru ~ walu", ["wali", "walu", "wari", "waru"]),
        ("ev+ler=in", ["evlerin"]),
        ("wa.ri", ["wari"]),
        ("<i>wari</i>", ["wari"]),
        ("wa|ri", ["wari"]),
        ("ba?a", ["ba'a"]),
    ],
)
def test_notation_is_stripped_from_a_word(read_content, entry, expected_words):
    assert sorted(get_counts(read_content([*WORDS, entry])).keys() - WORDS) == expected_words


def test_a_column_of_sentences_has_punctuation_and_no_notation(read_content):
    corpus = read_content(["id\ttext", "1\tHän meni (eilen) kotiin.Kissa söi", "2\tSe on hyvä: päivä"])
    assert {"eilen", "kotiin", "kissa", "hyvä"} < set(corpus.words)


def test_a_remark_is_reported(read_content):
    assert get_skipped(read_content([*WORDS, "wari (old)"])) == [("remark in brackets", "(old)", 13)]


def test_syllable_boundary_prevents_a_long_vowel(read_content):
    assert sorted(get_tiers(read_content(["ka.a.li", "kaa.li"])).values()) == ["a a i", "a i"]


@pytest.mark.parametrize("separator", ["\n", " "])
def test_tone_numbers_are_dropped(read_content, separator):
    corpus = read_content(separator.join(["ka33la55", "me21ne1", "ko³³lo⁵"]))
    assert get_tiers(corpus) == {"kala": "a a", "mene": "e e", "kolo": "o o"}


def test_unspaced_ipa_is_segmented(read_content):
    words = ["ˈkaːli", "ka͡ɪti", "kai̯tɪ", "t͡ʃaki"]
    assert sorted(get_tiers(read_content(words)).values()) == ["a i", "a i", "a i", "a ɪ"]
    assert get_tiers(read_content(words, diphthongs="split"))["ka͡ɪti"] == "a ɪ i"


def test_y_among_segments_is_a_glide_only_where_it_acts_as_one(read_content):
    corpus = read_content(["k a y a", "y o l o", "t e y"])
    assert corpus.names == ("a", "o")
    assert corpus.encode_words(["k a y o", "k y l a"]) == [(0, 1), (0,)]
    assert "consonant j" in corpus.lexicon.notes[0]
    assert "y" in read_content(["k a y a", "k y l a"]).names
    assert "y" in read_content(["p ø y t æ"]).names
