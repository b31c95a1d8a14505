import pytest

import vharmony as vh
from tests.datasets.helpers import COUNTS, WORDS, format_table, get_counts, get_skipped
from vharmony.datasets.reading import read_varieties

GLOSSED_WORDS = [
    ("obiri", "dog"),
    ("wari", "house"),
    ("mingi", "water"),
    ("fɪnɪ", "fire"),
    ("kɔlɔ", "to eat"),
]
FORMS = {form: 1 for form, _ in GLOSSED_WORDS}


def format_glossed_rows(header, row):
    """Return any `header`, and the format string `row` applied to each of `GLOSSED_WORDS`."""
    return [header] * bool(header) + [row.format(*pair, n=n) for n, pair in enumerate(GLOSSED_WORDS, 1)]


@pytest.mark.parametrize(
    "content",
    [
        *(format_table(f"word{s}count", f"{{word}}{s}{{count}}") for s in ",;\t| "),
        *(format_table("", f"{{word}}{s}{{count}}") for s in ",;\t "),
        format_table("FREQ ; Word ", " {count} ;  {word} "),
        format_table("sana,määrä"),
        format_table('"","word","count"', '"{n}","{word}","{count}"'),
        format_table("word\tcount", "{n}\t{word}\t{count}"),
        format_table("", "1{n:02d}\t{word}\t{count}"),
        format_table("#,Word,Count,,", "{n},{word},{count},,"),
        format_table("| word | count |\n|---|---|", "| {word} | {count} |"),
        "Words of Mark, 2020\n\n" + format_table(),
        "Words of Mark,\n,\n" + format_table() + ",\n",
        "sep=;\n" + format_table("word;count", "{word};{count}"),
        "# made by hand\n" + format_table(),
        format_table() + f"Total,{sum(COUNTS.values())}\n",
        format_table() + "word,count\nmatto,0\n",
        format_table("word,count,notes", '{word},{count},"one, two\nthree"'),
    ],
)
def test_layouts_of_a_count_table_give_the_same_counts(read_content, content):
    assert get_counts(read_content(content)) == COUNTS


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Form,Gloss", "{0},{1}"),
        ("No;English;Mbe;POS", "{n};{1};{0};n"),
        ("#,Mbe,Gloss", "{n},{0},{1}"),
        ("Entry,Mbe word,English gloss", "{n},{0},{1}"),
        ("Mot;Sens", "{0};{1}"),
        ("Form,Speaker", "{0},0"),
        ("Form,Set", "{0},0"),
        ("Check,Form", "#N/A,{0}"),
        ("", "{n}. {0}"),
    ],
)
def test_glosses_are_not_words(read_content, header, row):
    assert get_counts(read_content(format_glossed_rows(header, row))) == FORMS


@pytest.mark.parametrize(
    ("header", "row", "column"),
    [
        ("Word,Mbe", "{1},{0}", "mbe"),
        ("Word,Translation", "{1},{0}", "Translation"),
        ("Gloss,Singular,Plural", "{1},{0},a{0}", "singular"),
        ("Orthography,IPA", "x{0},{0}", "ipa"),
        ("", "{1}\t{0}", 2),
        ("", "{0} '{1}'", 1),
        ("", "{0} - {1}", 1),
        ("", "{0} {1}", 1),
    ],
)
def test_ambiguous_word_column_requires_the_column_option(
    read_content, get_error_message, header, row, column
):
    assert "--column" in get_error_message(format_glossed_rows(header, row))
    assert get_counts(read_content(format_glossed_rows(header, row), column=column)) == FORMS


def test_english_word_list_is_not_taken_for_glosses(read_content):
    lines = ["word,pos", *(f"{word},n" for word in ("dog", "house", "water", "fire", "woman"))]
    assert "water" in read_content(lines).words


def test_count_column_option_selects_or_disables_counts(read_content, get_error_message):
    content = format_table("word,count,freq", "{word},{count},0.5")
    assert "--count-column" in get_error_message(content)
    assert get_counts(read_content(content, count_column="COUNT")) == COUNTS
    assert get_counts(read_content(content, count_column="none")) == dict.fromkeys(WORDS, 1)
    assert "word, count, freq" in get_error_message(content, column="form")


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        ("kala\t1.234\nmene\t2.500\n", "fraction"),
        (format_table().replace("1234", "1,234"), "line 2"),
        ("word,count\n", "header but no words"),
        ("count\n" + "\n".join(map(str, range(50))), "numbers"),
    ],
)
def test_invalid_or_ambiguous_tables_are_refused(get_error_message, content, cause):
    assert cause in get_error_message(content)


def test_languages_in_one_table_are_not_pooled(read_content, get_error_message):
    lines = ["Language,Form", "Finnish,talo", ",kylä", "Turkish,kadın"]
    assert "--variety: Finnish, Turkish" in get_error_message(lines)
    assert read_content(lines, variety="finnish").words == ("kylä", "talo")


def test_titles_are_reported(read_content):
    assert get_skipped(read_content("Field notes\n\n" + format_table())) == [("title", "Field notes", 1)]


def test_workbook_title_and_empty_column_are_skipped(write_workbook):
    rows = [["Trip of 2019"], [], [None, "Word", "Gloss", "Count"]]
    path = write_workbook(
        Nouns=rows + [[None, word, "thing", float(count)] for word, count in COUNTS.items()]
    )
    assert get_counts(vh.read(path)) == COUNTS


def test_a_fraction_in_a_workbook_is_not_thousands(write_workbook):
    with pytest.raises(vh.InputError, match="line 2"):
        vh.read(write_workbook(Nouns=[["word", "count"], ["talo", 1.234], ["kylä", 2]]))


def test_cover_sheet_is_ignored(write_workbook):
    path = write_workbook(**{"Read me": [["Collected in 2019"]], "Data": [["Form", "Gloss"], *GLOSSED_WORDS]})
    assert get_counts(vh.read(path)) == FORMS


def test_several_sheets_require_the_sheet_option(write_workbook):
    path = write_workbook(Nouns=[[word] for word in WORDS], Verbs=[["Form", "Gloss"], *GLOSSED_WORDS])
    with pytest.raises(vh.InputError, match=r"Nouns, Verbs\. Choose one with --sheet"):
        vh.read(path)
    assert get_counts(vh.read(path, sheet="verbs")) == FORMS
    assert set(vh.read(path, sheet="Nouns").words) == set(WORDS)


LONG_WORD_LIST = [
    a + b + c for a in ("ta", "ko", "mi", "su") for b in ("la", "no", "ri") for c in ("pe", "vu", "ha")
]
PROMPTS = [
    a + b
    for a in ("chem", "jard", "bouch", "dess", "cous", "mat")
    for b in ("in", "on", "er", "y", "et", "u")
]


def format_long_table(header, row):
    """Return any `header`, and the format string `row` applied to each word and its prompt."""
    rows = [
        row.format(word, prompt, n=n)
        for n, (word, prompt) in enumerate(zip(LONG_WORD_LIST, PROMPTS, strict=True), 1)
    ]
    return [header] * bool(header) + rows


@pytest.mark.parametrize(
    ("header", "row"),
    [
        ("Mbe,Category,English,Consultant", "{0},noun,{1},MA"),
        ("Mbe,English,Example sentence", "{0},{1},{0} ka li"),
        ("French;Mbe", "{1};{0}"),
        ("Word,Plural", "{0},a{0}"),
        ("Kata,Jenis", "{0},benda"),
        ("Lemma", "{0}"),
        ("word,frequency", "{0},0.000{n}"),
        ("", "{0}\t1.{n}e-05"),
        ("id,word,gloss", "{n},{0},{1}, kind of"),
        ("word,gloss", '{0},"{1}\nsecond, line"'),
    ],
)
def test_the_words_of_a_longer_table_need_no_option(read_content, header, row):
    assert get_counts(read_content(format_long_table(header, row))) == dict.fromkeys(LONG_WORD_LIST, 1)


@pytest.mark.parametrize("row", ["{0}: {n}", "{0}:{n}", "{0} ({n})"])
def test_count_after_a_colon_or_in_brackets_is_parsed(read_content, row):
    assert get_counts(read_content(format_long_table("", row))) == {
        word: n for n, word in enumerate(LONG_WORD_LIST, 1)
    }


def test_relative_frequencies_are_no_tokens(get_error_message):
    assert "line 2" in get_error_message(format_long_table("word,frequency", "{0},0.000{n}"), count="tokens")
    assert get_counts(vh.read(dict.fromkeys(LONG_WORD_LIST, 2e-7))) == dict.fromkeys(LONG_WORD_LIST, 1)


@pytest.mark.parametrize(
    ("header", "row", "column"),
    [
        ("Mot;Mbe", "{1};{0}", "Mbe"),
        ("", "{n}) {0} - {1}", 1),
        ("", "• {0} '{1}'", 1),
        ("", "{0} n. {1}", 1),
    ],
)
def test_glosses_in_any_language_are_not_taken_for_words(
    read_content, get_error_message, header, row, column
):
    assert "--column" in get_error_message(format_long_table(header, row))
    assert set(read_content(format_long_table(header, row), column=column).words) == set(LONG_WORD_LIST)


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize("is_padded", [False, True])
def test_sparse_notes_are_not_read_as_words(read_content, get_error_message, separator, is_padded):
    lines = [
        word + (separator * is_padded if n % 6 else separator + PROMPTS[n])
        for n, word in enumerate(LONG_WORD_LIST)
    ]
    assert set(read_content([f"word{separator}note", *lines]).words) == set(LONG_WORD_LIST)
    assert "--column" in get_error_message(lines)
    assert set(read_content(lines, column=1).words) == set(LONG_WORD_LIST)


def test_several_columns_are_read_together(read_content):
    corpus = read_content(
        ["Gloss,Singular,Plural", "dog,obiri,abiri", "water,mingi,", "ashes,,atɔ"], column="singular, 3"
    )
    assert corpus.words == ("abiri", "atɔ", "mingi", "obiri")


def test_dialects_can_be_pooled(read_content):
    assert read_content(["Form,Dialect", "talo,", "kylä,north", "kukka,south"], variety="all").words == (
        "kukka",
        "kylä",
        "talo",
    )


def test_workbook_is_read_from_a_file_object(write_workbook):
    with write_workbook(Nouns=[["Form", "Gloss"], *GLOSSED_WORDS]).open("rb") as file:
        assert get_counts(vh.read(file)) == FORMS


@pytest.mark.parametrize("separator", ",;\t")
@pytest.mark.parametrize(
    ("header", "first_row", "row"),
    [
        ("form,gloss,by", "talo,house,AB", '{},thing,"'),
        ("by,form,gloss", "AB,talo,house", '",{},thing'),
        ("form,by,place", "talo,AB,Oulu", '{},","'),
        ("form,gloss,by", "talo,house,AB", '{},"a thing","'),
        ("form,gloss,by", "talo,house,AB", '{},"open,AB'),
    ],
)
def test_unmatched_quote_consumes_no_row(read_content, separator, header, first_row, row):
    corpus = read_content(
        [line.replace(",", separator) for line in (header, first_row, *map(row.format, WORDS[1:]))]
    )
    assert (set(corpus.words), set(corpus.columns["by"])) == (set(WORDS), {"AB"})


def test_a_quoted_cell_may_hold_a_tab_and_the_separator(read_content):
    assert get_counts(read_content(format_table("note,word,count", '"a,\tb",{word},{count}'))) == COUNTS


def test_placeholders_are_no_words(read_content):
    placeholders = ["NA", "None", "null", "n/a", "No data", "not recorded", "unknown", "XXX", "?", ""]
    corpus = read_content(["gloss,form", *(f"thing,{form}" for form in [*WORDS, *placeholders])])
    assert get_counts(corpus).keys() == set(WORDS)
    assert corpus.loss.startswith("10 of the 22 words or rows")
    assert {"none", "na"} < get_counts(
        read_content(["gloss,form", *(f"x,{w}" for w in [*WORDS, "none", "na"])])
    ).keys()


def test_cell_outside_the_table_and_hidden_sheet_are_ignored(write_workbook):
    rows = [["class", "form"], *(["n", word] for word in WORDS), ["n", "kala", None, "ask again"]]
    path = write_workbook(hidden=["Lists"], Lists=[["noun"], ["verb"], ["other"]], Data=rows)
    assert set(vh.read(path).words) == set(vh.read(path, sheet="all").words) == {*WORDS, "kala"}


@pytest.mark.parametrize("sheet", ["all", "nouns, Verbs", ["Nouns", "Verbs"]])
def test_header_is_detected_per_sheet(write_workbook, sheet):
    nouns, verbs = (
        [["Form", "Gloss"], *GLOSSED_WORDS[:3]],
        [["Gloss", "Form"], *(row[::-1] for row in GLOSSED_WORDS[3:])],
    )
    path = write_workbook(Nouns=nouns, Verbs=verbs, Notes=[["Recorded in the village"]])
    assert get_counts(vh.read(path, sheet=sheet)) == FORMS
    assert vh.read(path, sheet=sheet, where="sheet=verbs").columns["Gloss"] == ("fire", "to eat")


def test_formulas_without_values_are_counted(write_workbook):
    path = write_workbook(Data=[["Stem", "Word"], ["kala", "kalan"], *([word, '=A2&"n"'] for word in WORDS)])
    with pytest.raises(vh.InputError, match="12 cells of words have formulas and no values"):
        vh.read(path, column="Word")
    assert len(vh.read(path, column="Stem").words) == 13


@pytest.mark.parametrize("prompt_heading", ["English", "Concept", "Word"])
def test_columns_of_a_comparative_table_are_varieties(write_file, prompt_heading):
    path = write_file(
        [f"{prompt_heading},Mbe,Obe", *(f"{gloss},{form},{form}ka" for form, gloss in GLOSSED_WORDS)]
    )
    corpora = read_varieties(path)
    assert {name: corpus.words[0] for name, corpus in corpora.items()} == {"Mbe": "fɪnɪ", "Obe": "fɪnɪka"}
    assert vh.read(path, **corpora["Obe"].reading.to_keywords()).words == corpora["Obe"].words
    with pytest.raises(vh.InputError, match="--column"):
        vh.read(path)


def test_forms_of_one_language_are_no_languages(write_file):
    with pytest.raises(vh.InputError, match="--column"):
        read_varieties(write_file(format_glossed_rows("Gloss,Singular,Plural", "{1},{0},a{0}")))
