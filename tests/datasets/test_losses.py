"""Every loss of words or vowels is reported, and the remedy that an error suggests works."""

import re
import shlex

import pytest

import vharmony as vh
from tests.datasets.formats.test_fieldwork import format_eaf
from tests.datasets.helpers import generate_words, get_features, get_tiers

FINNIC, TURKIC = generate_words("a o u", "ä ö y"), generate_words("a ı o u", "e i ö ü")
ATR, SEGMENTS = generate_words("i e o u", "ɪ ɛ ɔ ʊ"), generate_words("i e o u", "I E O U", separator=" ")
WITH_FOREIGN_VOWEL = [*FINNIC, *(f"{word}kü" for word in FINNIC[:12])]
WITH_STRAY_SYMBOLS = [*FINNIC, *(f"{word}☃" for word in FINNIC[:10])]


def recode_words(words, written_as, decoded_as="windows-1252"):
    """Return `words` encoded as `written_as` and decoded as `decoded_as`."""
    return [word.encode(written_as, "replace").decode(decoded_as) for word in words]


def format_rows(header, row):
    """Return `header`, and the format string `row` applied to each word of `FINNIC`."""
    return [header, *(row.format(word, n=n) for n, word in enumerate(FINNIC, 1))]


@pytest.mark.parametrize(
    ("content", "options", "cause"),
    [
        (recode_words(FINNIC, "ascii"), {}, "code page"),
        (" ".join(recode_words(TURKIC, "latin-1")), {"language": "tur"}, "code page"),
        (recode_words(TURKIC, "windows-1254"), {"language": "tur"}, "ý and never ı"),
        (
            recode_words(generate_words("a o u", "e ő ű"), "windows-1250"),
            {"language": "hun"},
            "õ and never ő",
        ),
        (recode_words(generate_words("а о", "е и", consonants="к н"), "windows-1251"), {}, "windows-1251"),
        (recode_words(FINNIC, "utf-8"), {}, "double encoding"),
        (recode_words(ATR, "utf-8", "latin-1"), {}, "double encoding"),
        ([word.replace("ɛ", "\\ef") for word in ATR], {}, "Praat"),
        ([word.encode("unicode_escape").decode() for word in ATR], {}, "escape codes"),
        (SEGMENTS, {"language": "hun"}, "E I O U are not Hungarian spelling"),
        (
            [word + "@#%&$^"[n % 6] * (n % 3 > 0) for n, word in enumerate(FINNIC[:30])],
            {},
            "would be skipped",
        ),
        (WITH_FOREIGN_VOWEL, {"language": "fin"}, "with them the vowel ü"),
    ],
)
def test_error_names_the_cause_of_the_loss(get_error_message, content, options, cause):
    assert cause in get_error_message(content, **options)


INVALID_INPUTS = {
    "capitals": (SEGMENTS, {}),
    "capitals with a language": (SEGMENTS, {"language": "hun"}),
    "symbol": ([word.replace("ä", "@") for word in FINNIC], {}),
    "digit among segments": (generate_words("a o u", "e i 2", separator=" "), {}),
    "rare symbol": ([*FINNIC, *generate_words("ä @", "ö @", 12)], {}),
    "foreign vowel": (WITH_FOREIGN_VOWEL, {"language": "fin"}),
    "two scripts": ([*FINNIC, *generate_words("а о", "и ы", 120, consonants="б д л")], {}),
    "h digraphs": (generate_words("i e o u", "ih eh oh uh"), {}),
    "other digraphs": (generate_words("i e o u", "i eq oq u"), {}),
    "vowel digraphs": (generate_words("a o u", "ae oe ue"), {}),
    "hyphens": ([f"{word[:2]}-{word[2:]}" for word in FINNIC + [w + w for w in FINNIC]], {}),
    "encoding": ("\n".join(FINNIC).encode("windows-1252"), {}),
    "wrong encoding": ("\n".join(TURKIC).encode("windows-1254"), {"language": "tur", "encoding": "latin-1"}),
    "markers": (format_rows("", "word: {0}"), {}),
    "counts": (format_rows("word,count", "{0},-{n}"), {}),
    "columns": (format_rows("Singular,Plural", "{0},{0}t"), {}),
    "varieties": ([*format_rows("language,form", "one,{0}"), "two,talo"], {}),
    "tiers": (format_eaf({"tx": FINNIC, "ft": ["house"]}), {}),
    "field": (format_rows("\\_sh v3.0", "\\w {0}\n\\g thing"), {}),
}


@pytest.mark.parametrize("case_name", INVALID_INPUTS)
def test_each_option_that_an_error_suggests_leads_to_a_verdict(write_file, get_error_message, case_name):
    content, options = INVALID_INPUTS[case_name]
    message = get_error_message(content, **options).replace("…", "ə")
    message = re.sub(r"--(\w+)(?::|, such as) ", r"--\1 ", message).replace("--column, by", "--column 1")
    suggestions = re.findall(r"--([\w-]+) ('[^']*'|[\w-]+)", message)
    assert suggestions
    for option, value in suggestions:
        suggested_options = options | {option.replace("-", "_"): shlex.split(value)[0]}
        assert vh.diagnose(write_file(content), **suggested_options).verdict in ("yes", "no", "uncertain")


def test_loss_over_two_per_cent_is_reported(read_content, caplog):
    assert "loss" not in read_content(WITH_STRAY_SYMBOLS[:204]).summary()
    assert not read_content("Talo 12 & 13 % kylä www.example.org meri. 14 15").loss
    corpus = read_content(WITH_STRAY_SYMBOLS)
    assert corpus.loss == "10 of the 210 words or rows (4.8%) were skipped (stray symbol: 10)."
    assert corpus.loss == corpus.summary()["loss"] == corpus.sample(5).loss
    assert caplog.text.count(corpus.loss) == 1


@pytest.mark.parametrize("command", ["inspect", "pmi", "vhc --classes äöy/aou", "survey --jobs 1"])
def test_commands_print_the_loss_with_their_result(cli, write_file, command):
    assert cli(*command.split(), write_file(WITH_STRAY_SYMBOLS)).out.count("10 of the 210 words or rows") == 1
    assert (
        "10 of the 210 words or rows"
        in cli(*command.split(), write_file(WITH_STRAY_SYMBOLS), "--json").json["loss"]
    )
    assert "loss" not in cli(*command.split(), write_file(FINNIC), "--json").json


@pytest.mark.parametrize(
    ("words", "homoglyphs", "options"),
    [
        (
            generate_words("а ы ұ", "ә і ү", consonants="к н м"),
            {"ә": "ə", "і": "i", "ү": "Y"},
            {"language": "kaz"},
        ),
        (generate_words("а о", "ө е", consonants="к н м"), {"ө": "ɵ", "а": "a"}, {}),
        (ATR, {"ɛ": "ε"}, {}),
        (ATR, {"ɛ": "ε"}, {"vowels": "i e o u ɪ ɛ ɔ ʊ"}),
        (generate_words("a o", "e ə", separator=" "), {"ə": "ә"}, {}),
        (generate_words("a o", "e ə", separator=" "), {"ə": "ǝ"}, {}),
    ],
)
def test_homoglyphs_are_one_letter(read_content, words, homoglyphs, options):
    mixed_words = [
        word.translate(str.maketrans(homoglyphs)) if n % 2 else word for n, word in enumerate(words)
    ]
    assert get_tiers(read_content(mixed_words, **options)) == get_tiers(read_content(words, **options))


def test_greek_letters_of_ipa_are_not_replaced(read_content):
    assert get_tiers(read_content(["a θ i", "ɵ β a", "χ i ɵ"], language="bak")) == {
        "a θ i": "a i",
        "ɵ β a": "ɵ a",
        "χ i ɵ": "i ɵ",
    }


@pytest.mark.parametrize("separator", ["", " "])
def test_under_dots_and_tildes_have_their_features(read_content, separator):
    corpus = read_content([separator.join(word) for word in (["k", "ẹ́", "l", "ọ̃"], "melo", "sịlụ")])
    assert {vowel.name: vowel.ipa for vowel in corpus.vowels if not vowel.atr} == {
        "ẹ": "ɛ",
        "ọ̃": "ɔ̃",
        "ị": "ɪ",
        "ụ": "ʊ",
    }


def test_a_built_in_spelling_keeps_nasal_vowels(read_content):
    assert [vowel.ipa for vowel in read_content(["adrɛ̃́", "abɛ"], language="ewe").vowels] == ["a", "ɛ", "ɛ̃"]


@pytest.mark.parametrize(
    ("consonants", "vowels"), [("ny y t", "a e i o"), ("gy ky t", "a e i o"), ("ny t", "a o y ø")]
)
def test_y_in_a_consonant_is_no_vowel(read_content, consonants, vowels):
    words = generate_words(vowels, vowels, consonants=consonants, separator=" ")
    assert get_tiers(read_content(words)) == {word: " ".join(word.split()[1::2]) for word in words}


def test_segments_retain_a_vowel_that_is_a_consonant_in_the_spelling(read_content):
    assert get_features(read_content(generate_words("a o u", "e i y", separator=" "), language="hun"))["y"][
        "rounded"
    ]


def test_glottal_stop_and_frequent_coda_pass_the_checks(read_content):
    assert read_content(generate_words("a o", "e i", consonants="k t ?")).names == tuple("aeio")
    assert read_content([word + "h" for word in generate_words("a o", "e i")]).names == tuple("aeio")


def test_backslash_separates_variants(read_content):
    assert read_content(["gloss,form", "dog,obiri\\\\abiri", "house,wari\\wori"]).words == (
        "abiri",
        "obiri",
        "wari",
        "wori",
    )


@pytest.mark.parametrize("separator", [" ", ". ", "\n"])
def test_dots_in_most_words_separate_syllables_or_segments(read_content, separator):
    assert set(read_content(separator.join(re.sub("(..)(?=.)", r"\1.", word) for word in ATR)).words) == set(
        ATR
    )
    words = generate_words("a ai", "o i", consonants="k t ny", separator=" ")
    assert get_tiers(read_content(separator.join(word.replace(" ", ".") for word in words))) == get_tiers(
        read_content(words)
    )
