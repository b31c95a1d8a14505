"""Files that resemble another format: each is read correctly, or refused with the actual cause."""

import re

import pytest

import vharmony as vh
from tests.datasets.formats.test_fieldwork import format_short_textgrid, format_textgrid
from tests.datasets.helpers import WORDS, generate_words, get_features
from vharmony.datasets.reading import read_varieties

FORMS = generate_words("a e i o u", "a ɛ ɪ ɔ ʊ", 60)
FINNISH = generate_words("a o u", "ä ö y", 100)
GLOSSES = ["dog", "house", "water", "stone", "tree", "fire"] * 10
LINES = [" ".join(FORMS[i : i + 3]) for i in range(0, 60, 3)]


def format_lines(pattern):
    """Return `pattern` formatted with each form, its gloss and its segments."""
    return [pattern.format(form, gloss, " ".join(form)) for form, gloss in zip(FORMS, GLOSSES, strict=True)]


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (" ".join(format_lines("{0}/NOUN")), "tags on its words"),
        (format_lines("{0}/ab"), "tags on its words"),
        ([f"{line}\ndog-PL go 3SG\n'The dogs went.'\n" for line in LINES], "interlinear glosses"),
        (["@prefix o: <http://example.org/> .", *format_lines(':e o:form "{0}"@xx .')], "Turtle"),
        (format_lines('("{0}" nil ((({2}) 1)))'), "Festival"),
        (format_lines("{0}:{0} N1;"), "markers or fields"),
        (format_lines("{0}+N+Sg:{0}"), "markers or fields"),
        (format_lines("{0}<n><sg>"), "markers or fields"),
        (format_lines("(S (NP (NN {0})))"), "markers or fields"),
        (format_lines("{1}.label={0}"), "markers or fields"),
        (["word,pron", *format_lines("{0},{2}")], "columns word, pron"),
        ([f"Word\t{form}\t{form}ka\nGloss\t{form}s\t{form}ed" for form in FORMS], "--column"),
        ([form.replace("ɛ", "\\er").replace("ɔ", "\\rh") for form in FORMS], "Praat's backslash trigraphs"),
        ("\n".join(FINNISH).encode().decode("cp437"), "double encoding"),
    ],
    ids=lambda value: value if isinstance(value, str) and len(value) < 30 else "",
)
def test_markup_is_not_read_as_words(get_error_message, content, cause):
    assert cause in get_error_message(content)


def test_slashes_and_glosses_in_a_list_are_no_markup(read_content):
    assert len(read_content(format_lines("{0}/{0}ka")).words) == 120
    assert len(read_content([f"{form} ‘dog{'-PL' * (i % 2)}’" for i, form in enumerate(FORMS)]).words) == 60


@pytest.mark.parametrize(
    "content",
    [
        [*format_lines("transcription\t{0}"), *format_lines("free\t{1}")],
        [
            "Begin,End,Label,Type,Speaker",
            *format_lines("0.1,0.9,{0},transcription,A"),
            *format_lines("0.1,0.2,a,phones,A"),
        ],
    ],
)
def test_exported_tiers_are_not_pooled(read_content, get_error_message, content):
    assert "--tier: transcription" in get_error_message(content)
    assert set(read_content(content, tier="transcription").words) == set(FORMS)


@pytest.mark.parametrize("format_tiers", [format_textgrid, format_short_textgrid])
def test_a_textgrid_is_read_as_praat_reads_it(read_content, get_error_message, format_tiers):
    lines = format_tiers({"words": WORDS, "notes": ['item [2] is ""odd""!']})
    content_with_times = re.sub(
        r"(?m)\b0$", "-0.5", re.sub(r"(?m)\b7$", "7e-05 ! said 3 times", "\n".join(lines))
    )
    assert set(read_content(content_with_times, tier="words").words) == set(WORDS)
    assert "cut short" in get_error_message(format_tiers({"words": WORDS})[:-7])


def test_lift_is_read_in_the_writing_system_of_most_entries(read_content):
    format_form = '<form lang="{}"><text>{}</text></form>'.format
    units = [
        format_form("en", "house"),
        *(format_form("xx-Zxxx-x-audio", "take.wav") + format_form("xx", word) for word in WORDS),
    ]
    entries = (f"<entry><lexical-unit>{unit}</lexical-unit></entry>" for unit in units)
    assert set(read_content(["<lift>", *entries, "</lift>"]).words) == set(WORDS)


def test_dictionary_ignores_silence_and_syllable_breaks(read_content):
    assert len(read_content(["!SIL sil", "<UNK> spn", *format_lines("{0} {2}")]).lexicon.words) == 60
    entries = ["BANANA  B AH0 - N AE1 - N AH0", "WINDOW  W IH1 N - D OW0", "YELLOW  Y EH1 - L OW0"]
    corpus = read_content(entries)
    assert (corpus.words[0], corpus.has_boundaries) == ("b ə n æ n ə", False)


@pytest.mark.parametrize("mark", ["''", "”", '-"-'])
def test_every_form_of_ditto_mark_repeats_the_cell(read_content, mark):
    assert len(read_content(["language,word", "Mbe,talo", *format_lines(mark + ",{0}")]).words) == 61


@pytest.mark.parametrize("cell", ["(none)", "unattested", "no translation", "n.d.", "#VALUE!"])
def test_placeholder_counts_as_a_lost_row(read_content, cell):
    corpus = read_content(
        ["gloss,form", *format_lines("{1},{0}"), *(f"{gloss},{cell}" for gloss in GLOSSES[:6])]
    )
    assert (set(corpus.lexicon.words), corpus.loss[:11]) == (set(FORMS), "6 of the 66")


@pytest.mark.parametrize(
    "header", ["first,second,n", "Nominative,Genitive,Gloss", "Noun sg,Noun pl,Gloss", "Name,Other,Gloss"]
)
def test_not_all_columns_are_languages(write_file, header):
    with pytest.raises(vh.InputError, match="--column"):
        read_varieties(
            write_file([header, *format_lines("{0},{0}ka," + ("{1}" if "Gloss" in header else "3"))])
        )


@pytest.mark.parametrize(("letter", "symbol"), [("ä", "_"), ("ä", 'a"')])
def test_symbol_used_as_a_letter_requires_a_declaration(read_content, get_error_message, letter, symbol):
    words = [word.replace(letter, symbol) for word in FINNISH]
    assert f"many words have {symbol[-1]!r}" in get_error_message(words)
    for value in (f"{symbol}=æ", f"{symbol[-1]}=ʔ"):
        assert len(read_content(words, vowels=f"a o u ö y {value}").lexicon.words) == len(words)


def test_wrongly_decoded_vowel_is_detected(get_error_message):
    assert "macintosh" in get_error_message(
        "\n".join(FINNISH).encode("cp1252").decode("macintosh"), language="fin"
    )
    turkish = "\n".join(generate_words("a ı", "e i")).encode("cp1254").decode("cp1252")
    assert "--encoding windows-1254" in get_error_message(turkish, vowels="a e i ı")


def test_homoglyph_does_not_determine_the_script_of_a_word(read_content):
    latin = ["і" + word for word in generate_words("ü", "ı", 20, "d l n s")]
    corpus = read_content([*generate_words("а о у ы", "е і", 200, "д л м н"), *latin])
    assert (set(corpus.names), corpus.loss[:13]) == (set("аоуыеі"), "20 of the 220")


def test_combining_stroke_has_the_features_of_a_barred_vowel(read_content):
    stroked, barred = (read_content(generate_words("a o u", f"e {vowel}")) for vowel in ("u\u0336", "ʉ"))
    assert get_features(stroked)["u\u0336"] == get_features(barred)["ʉ"]


def test_suggested_declaration_preserves_the_known_vowels(read_content, get_error_message):
    words = generate_words("a O u", "e i y", separator=" ")
    remedy = re.search(r"--vowels '([^']+)'", get_error_message(words))[1]
    assert {vowel.name: vowel.ipa for vowel in read_content(words, vowels=remedy).vowels}["y"] == "y"
