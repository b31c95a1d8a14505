"""Inputs that are easy to misread, one test for each kind."""

import unicodedata

import pytest

import vharmony as vh
from tests.datasets.helpers import (
    COUNTS,
    WORDS,
    format_table,
    get_counts,
    get_features,
    get_skipped,
    get_tiers,
)
from vharmony.datasets.inspection import inspect_source


def to_nfd(text):
    """Return `text` in Unicode normal form D."""
    return unicodedata.normalize("NFD", text)


@pytest.mark.parametrize("form", ["NFC", "NFD"])
@pytest.mark.parametrize("language", ["tur", None])
def test_turkish_case_folding_retains_suffixes(read_content, language, form):
    corpus = read_content(unicodedata.normalize(form, "İLİK ILIK İzmir'de"), language=language)
    assert get_tiers(corpus) == {"ilik": "i i", "ılık": "ı ı", "izmir'de": "i i e"}


def test_one_dotless_i_anywhere_sets_the_casing(read_content):
    assert get_tiers(read_content(["ILIK", *WORDS, "kadın"]))["ılık"] == "ı ı"
    assert get_tiers(read_content(["ILIK", *WORDS]))["ilik"] == "i i"


@pytest.mark.parametrize("language", ["fin", None])
def test_composed_and_decomposed_words_are_one_type(read_content, language):
    corpus = read_content(["pöytä", to_nfd("pöytä")], language=language)
    assert get_counts(corpus) == {"pöytä": 2}
    assert get_tiers(corpus) == {"pöytä": "ö y ä"}


@pytest.mark.parametrize("language", ["tyv", None])
def test_short_i_is_not_a_vowel(read_content, language):
    corpus = read_content(["чайлаг", to_nfd("чайлаг"), "кижи"], language=language)
    assert get_tiers(corpus) == {"чайлаг": "а а", "кижи": "и и"}


@pytest.mark.parametrize("options", [{}, {"language": "deu"}, {"vowels": "a e ä ö ü"}])
def test_spelled_umlauts_are_front(read_content, options):
    vowel_features = get_features(read_content(["bären", "mögen", "süden", "baden"], **options))
    assert [vowel_features[vowel]["backness"] for vowel in "äöü"] == ["front"] * 3


def test_ipa_diaeresis_is_central_and_atr_is_known(read_content):
    vowel_features = get_features(read_content(["k ä l i", "k ɪ l ɯ"]))
    assert vowel_features["ä"]["backness"] == "central"
    assert (vowel_features["i"]["atr"], vowel_features["ɪ"]["atr"]) == (True, False)


def test_dotless_i_has_features(read_content):
    assert get_features(read_content(["kadın"]))["ı"] == vh.read("turkish").vowels[-1].features
    assert get_features(read_content(["kadın"]))["ı"]["backness"] == "back"


def test_value_of_a_letter_depends_on_the_language(read_content):
    assert get_tiers(read_content(["kylä"], language="fin")) == {"kylä": "y ä"}
    assert get_tiers(read_content(["kayık"], language="tur")) == {"kayık": "a ı"}
    assert get_tiers(read_content(["kʋma"], language="kbp")) == {"kʋma": "ʋ a"}
    assert get_tiers(read_content(["k a ʋ i"])) == {"k a ʋ i": "a i"}


def test_variants_of_consonants_make_no_difference(read_content):
    for words in (["gata", "ɡata", "gito"], ["t͡ʃ a t a", "ʧ a t a", "t i t o"]):
        corpus = read_content(words)
        assert [get_tiers(corpus)[word] for word in words] == ["a a", "a a", "i o"]
        assert not inspect_source(corpus).skipped
        assert not corpus.lexicon.notes


@pytest.mark.parametrize(
    ("segments", "tier"),
    [
        ("k aː l a", "a a"),
        ("k a: l a", "a a"),
        ("b a˥ b a˩", "a a"),
        ("b a ⁵⁵ b a21", "a a"),
        ("ˈb ǎ . b ɛ̂", "a ɛ"),
        ("k a͡ɪ t a", "a a"),
        ("k ɑi̯ t ɑ", "ɑ ɑ"),
        ("k ɑ i̯ t ɑ", "ɑ ɑ"),
        ("k a a l a", "a a a"),
        ("b é/e + t a", "e a"),
    ],
)
def test_segments_are_projected_to_the_tier(read_content, segments, tier):
    word_tiers = get_tiers(read_content([segments, "z u z u"]))
    assert list(word_tiers.values()) == [tier, "u u"] or list(word_tiers.values()) == ["u u", tier]


@pytest.mark.parametrize("language", ["yor", None])
def test_tone_is_dropped_and_the_under_dot_retained(read_content, language):
    corpus = read_content(["bábà", "ẹ́kọ"], language=language)
    assert get_tiers(corpus) == {"bábà": "a a", "ẹ́kọ": "ẹ ọ"}


def test_hungarian_accents_are_vowels_and_unknown_ones_are_reported(read_content):
    words = ["kávé", "alma", "ember", "kāla", "kòlo"]
    assert get_tiers(read_content(words[:3], language="hun")) == {
        "kávé": "á é",
        "alma": "a a",
        "ember": "e e",
    }
    assert read_content(words).names == ("a", "e", "o")
    assert "acute, grave and macron" in inspect_source(read_content(words)).notes[0]


def test_underscore_separates_segmented_words(read_content):
    assert get_tiers(read_content(["k a + l a _ m e n i"])) == {"k a l a": "a a", "m e n i": "e i"}


@pytest.mark.parametrize("step", [1, -1])
def test_a_profile_takes_the_longest_match(read_content, write_file, step):
    rows = ["ts\tts", "ts'\ttsʼ", "a\ta", "aa\tɔ", "i\ti"][::step]
    profile = write_file(["Grapheme\tIPA", *rows], "profile.tsv")
    assert get_tiers(read_content(["ts'aatsa", "tsaaai"], profile=profile)) == {
        "ts'aatsa": "aa a",
        "tsaaai": "aa a i",
    }


def test_words_that_resemble_missing_values_are_read(read_content):
    corpus = read_content(
        ["word\tcount", "nan\t2", "null\t3", "none\t4", "1\t5", '"kala\t6', "meri\t7", 'talo"\t8']
    )
    assert get_counts(corpus) == {"nan": 2, "null": 3, "none": 4, "kala": 6, "meri": 7, "talo": 8}
    assert get_skipped(corpus) == [("number", "1", 5)]


def test_invisible_characters_spaces_and_apostrophes_are_normalised(read_content):
    corpus = read_content("ta\u00adlo ky\u200dlä\u00a0meri vaa’an vaa'an", language="fin")
    assert get_counts(corpus) == {"talo": 1, "kylä": 1, "meri": 1, "vaa'an": 2}


def test_hyphen_separates_words_unless_hyphens_are_frequent(read_content, get_error_message):
    assert {"linja", "auto"} < get_counts(read_content(" ".join([*WORDS, "linja-auto"]))).keys()
    hyphenated_words = ["ev-ler-in", "kol-lar-ın", "göz-ler-in"]
    assert "--hyphens join" in get_error_message(hyphenated_words)
    assert get_tiers(read_content(hyphenated_words, hyphens="join"))["evlerin"] == "e e i"


def test_conllu_counts_each_surface_word_once(read_content):
    rows = [("1-2", "evdeki"), ("1", "evde"), ("2", "ki"), ("3", "oda"), ("3.1", "boşluk"), ("4", ".")]
    lines = ["# text = evdeki oda.", *("\t".join([*row, *"_" * 8]) for row in rows), ""]
    assert get_counts(read_content(lines * 2)) == {"evdeki": 2, "oda": 2}


def test_stray_symbols_are_reported_with_line_and_code_point(write_file):
    inspection = inspect_source(write_file([*WORDS, "ka☃la", "\u0301kala"]))
    examples = {
        omission.reason: (omission.examples[0].line, omission.examples[0].detail)
        for omission in inspection.skipped
    }
    assert examples == {
        "stray symbol": (13, "U+2603 SNOWMAN"),
        "starts with a combining mark": (14, "U+0301 COMBINING ACUTE ACCENT"),
    }


@pytest.mark.parametrize(("sample", "letters"), [("tuvan", "аы"), ("turkish", "ıüş")])
def test_the_wrong_language_is_refused(sample, letters):
    with pytest.raises(vh.InputError, match="do not fit Finnish") as exception_info:
        vh.read(vh.read(sample).words, language="fin")
    assert set(letters) <= set(str(exception_info.value))


def test_foreign_names_are_within_the_tolerance_of_a_language(data):
    assert set("aeıioöuü") == set(vh.read(data / "text/tur-pud.txt", language="tur").names)
    with pytest.raises(vh.InputError, match="do not fit Finnish"):
        vh.read(data / "text/tur-pud.txt", language="fin")


@pytest.mark.parametrize("count_text", ["1,234", "1 234", "1\u00a0234", "1.234", "1234.0", "1.234E3"])
def test_spreadsheet_number_formats_are_parsed_as_counts(read_content, count_text):
    content = (
        format_table("word\tcount", "{word}\t{count}").replace("1234", count_text).replace("202", "202.0")
    )
    assert get_counts(read_content(content)) == COUNTS


def test_counts_may_precede_words_and_are_summed_over_rows(read_content):
    assert get_counts(read_content(format_table("", "{count:7d} {word}"))) == COUNTS
    assert get_counts(read_content(format_table() + "Talo,6\n")) == COUNTS | {"talo": 1240}


@pytest.mark.parametrize("count", ["-3", "many", "2.5", ""])
def test_invalid_count_error_names_its_line(get_error_message, count):
    assert "line 4:" in get_error_message(format_table().replace("97", count))


@pytest.mark.parametrize(("word", "encoding"), [("pöytä", "latin-1"), ("kadın", "windows-1254")])
def test_legacy_encoding_is_never_guessed(read_content, get_error_message, word, encoding):
    content = f"talo\n{word}\n".encode(encoding)
    assert "--encoding" in get_error_message(content)
    assert "line 2" in get_error_message(content)
    assert word in read_content(content, encoding=encoding).words


@pytest.mark.parametrize("encoding", ["utf-8", "utf-16-le", "utf-16-be"])
def test_a_byte_order_mark_names_the_encoding(read_content, encoding):
    assert get_counts(read_content(("\ufeff" + format_table()).encode(encoding))) == COUNTS


@pytest.mark.parametrize("language", ["fin", None])
@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("", "is empty"),
        (" \n\n", "is empty"),
        ("pst\nhmm\ngrr\n", "no vowels"),
        ("kala\nsana\n", "only one vowel"),
        ("on\nja\nse\n", "only monosyllables"),
    ],
)
def test_source_without_analysable_words_is_refused(get_error_message, content, cause, language):
    assert cause in get_error_message(content, language=language)


def test_twelve_words_are_a_corpus(read_content):
    assert read_content(WORDS).summary()["analysed"] == 12


def test_html_in_words_and_names_is_escaped(write_file):
    inspection = inspect_source(write_file([*WORDS, "<script>alert(1)</script>", "a&b"], "<b>=1+1"))
    page = inspection._repr_html_()
    assert "&lt;b&gt;=1+1" in page
    assert "<script" not in page
