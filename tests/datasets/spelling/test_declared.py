"""Built-in spellings, --vowels and profiles."""

import csv

import pytest
from segments import Profile, Tokenizer

import vharmony as vh
from tests.datasets.helpers import WORDS, get_tiers
from vharmony.datasets.spelling.builtin import find_language, load_languages


def test_every_built_in_vowel_has_features():
    assert len(load_languages()) >= 30
    for language in load_languages():
        for script in language.scripts:
            graphemes = language.build_spelling(script).graphemes
            corpus = vh.read([f"{grapheme}'{grapheme}" for grapheme in graphemes], language=language.code)
            assert len(corpus.words) == len(graphemes), language.code
            assert all(vowel.features for vowel in corpus.vowels), language.code


def test_each_name_identifies_one_language():
    for language in load_languages():
        for name in (language.code, language.name.upper(), *language.aliases):
            assert find_language(name) is language
    with pytest.raises(vh.InputError, match="Did you mean finnish"):
        find_language("finish")


def test_built_in_spellings_cover_the_development_corpora(data):
    with (data / "corpora/inventories.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if len(row["vowel"]) == 1]
    for code in {row["language"] for row in rows}:
        lines = (data / f"corpora/{code}.tsv").read_text("utf-8").splitlines()[1:3000]
        corpus = vh.read(lines, language=code)
        assert set(corpus.names) <= {row["vowel"] for row in rows if row["language"] == code}


def test_vowel_is_named_by_its_most_frequent_spelling():
    corpus = vh.read(["эртем", "белек", "аяс"], language="tyv")
    assert get_tiers(corpus) == {"эртем": "е е", "белек": "е е", "аяс": "а а"}
    assert corpus.find_vowel_name("Э") == "е"


def test_script_is_detected_from_the_text():
    assert vh.read(["kitab", "mektep"], language="uig").names == ("a", "e", "i")
    assert vh.read(["китаб", "мәктәп"], language="uig").names == ("а", "и", "ә")
    assert vh.read(["ᠬᠡᠯᠡ", "ᠠᠬᠠ"], language="mon").names == ("ᠠ", "ᠡ")


def test_vowels_may_have_several_letters():
    assert get_tiers(vh.read(["keota", "meune"], vowels="a e eo=ʌ eu=ɯ")) == {
        "keota": "eo a",
        "meune": "eu e",
    }


@pytest.mark.parametrize("vowels", ["a, e, ä = æ", ["a", "e", "ä=æ"], {"a": "a", "e": "e", "ä": "æ"}])
def test_vowels_option_accepts_a_string_list_or_mapping(vowels):
    assert [v.ipa for v in vh.read(["kala", "kesä"], vowels=vowels).vowels] == ["a", "e", "æ"]


@pytest.mark.parametrize(
    ("vowels", "cause"),
    [("", "empty"), ("aeiou", "spaces"), ("a e=k", "'e=k'"), ("a e=", "'e='"), ("a e=ɛ e=e", "two values")],
)
def test_invalid_vowels_option_is_refused(get_error_message, vowels, cause):
    assert cause in get_error_message(WORDS, vowels=vowels)


def test_undeclared_vowels_are_reported(read_content):
    assert "consonants: ä ö" in read_content(WORDS, vowels="a e i o u y").lexicon.notes[0]


def test_profile_segmentation_matches_the_segments_library(write_file):
    sounds = {"k": "k", "ng": "ŋ", "n": "n", "a": "a", "aa": "ɑ", "e": "e", "ea": "ɛ", "ngu": "ŋʷ", "u": "u"}
    profile = write_file(
        ["Grapheme\tIPA", *(f"{letter}\t{ipa}" for letter, ipa in sounds.items())], "profile.tsv"
    )
    words = ["kaanguena", "keaaka", "nungeaku", "nguunaaa"]
    tokenizer = Tokenizer(Profile.from_file(profile))
    corpus = vh.read(words, profile=profile, long_vowels="split")
    for word, pattern in zip(words, corpus.encode_words(words), strict=True):
        expected = [sound for sound in tokenizer(word, column="IPA").split() if sound in "aɑeɛu"]
        assert [corpus.vowels[vowel].ipa for vowel in pattern] == expected


def test_a_profile_may_refer_to_the_edges_of_words(write_file):
    profile = write_file(["Grapheme\tIPA", "^\tNULL", "$\tNULL", "a\ta", "e\te", "e$\tNULL"], "profile.tsv")
    assert get_tiers(vh.read(["kalene"], profile=profile)) == {"kalene": "a e"}


@pytest.mark.parametrize(
    ("rows", "cause"),
    [
        (["letter\tIPA", "a\ta"], "Grapheme"),
        (["Grapheme\tIPA", "k\tk"], "no grapheme has an IPA vowel"),
        (["Grapheme\tIPA", "a\ta", "e\te"], "Add them"),
    ],
)
def test_invalid_profile_is_refused(get_error_message, write_file, rows, cause):
    assert cause in get_error_message(WORDS, profile=write_file(rows, "profile.tsv"))


@pytest.mark.parametrize(
    ("rows", "word", "sounds"),
    [
        ("U=ŋ", "teUi", "e i"),
        ("U=ŋ", "Ateu", "a e u"),
        ("aI=ɛ", "taIkai", "ɛ a i"),
        ("aI=ɛ", "Ita", "i a"),
        ("e²=ɛ", "te²ke", "ɛ e"),
        ("e=ə", "teka", "e a"),
        ("^e=ɛ e$=ə", "eteke", "ɛ e ə"),
    ],
)
def test_profile_preserves_capitals_tones_and_anchors(write_file, rows, word, sounds):
    lines = ["Grapheme=IPA", *(f"{letter}={letter}" for letter in "tkaeiu"), *rows.split()]
    corpus = vh.read([word], profile=write_file([line.replace("=", "\t") for line in lines], "profile.tsv"))
    assert " ".join(corpus.vowels[vowel].ipa for vowel in corpus.patterns[0]) == sounds
    assert len(set(corpus.names)) == len(corpus.vowels)


def test_contexts_in_a_profile_are_refused(get_error_message, write_file):
    profile = write_file(["Left,Grapheme,Right,IPA", ",e,,e", ",e,h,ɛ"], "profile.csv")
    assert "line 3: contexts" in get_error_message(WORDS, profile=profile)
