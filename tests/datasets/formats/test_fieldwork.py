"""The files of FLEx, Toolbox, ELAN, Praat, CLAN and forced aligners."""

import io
import zipfile

import pytest

import vharmony as vh
from tests.datasets.helpers import WORDS, generate_words, get_counts, get_skipped, get_tiers

LIFT = """<?xml version="1.0" encoding="UTF-8"?>
<lift version="0.13"><header><fields><field tag="x"/></fields></header>
<entry><lexical-unit><form lang="xx"><text>tali</text></form><form lang="xx-ipa"><text>talɪ</text></form>
  </lexical-unit><citation><form lang="xx"><text>mu<span>tali</span></text></form></citation>
  <sense><grammatical-info value="Noun"/><gloss lang="en"><text>river</text></gloss></sense></entry>
<entry><lexical-unit><form lang="xx"><text>-ile</text></form></lexical-unit>
  <trait name="morph-type" value="suffix"/></entry>
<entry><lexical-unit><form lang="xx"><text>buku</text></form></lexical-unit><etymology type="borrowed"/>
  <sense><grammatical-info value="Noun"/></sense></entry>
<entry><lexical-unit><form lang="xx"><text>soma</text></form></lexical-unit></entry>
<entry dateDeleted="2020-01-01"/>
</lift>
"""
TIERS = {"tx@A": ["talo kylä", "", "pöytä"], "tx@B": ["meri"], "ft@A": ["house village"], "empty": [""]}


def format_eaf(tiers):
    """Return the lines of an ELAN file with the annotations in `tiers`."""

    def format_annotation(key, text):
        value_element = f"<ANNOTATION_VALUE>{text}</ANNOTATION_VALUE>"
        times = 'TIME_SLOT_REF1="t1" TIME_SLOT_REF2="t1"'
        return f'<ANNOTATION><ALIGNABLE_ANNOTATION ANNOTATION_ID="{key}" {times}>{value_element}</ALIGNABLE_ANNOTATION></ANNOTATION>'  # noqa: E501

    lines = ['<ANNOTATION_DOCUMENT><TIME_ORDER><TIME_SLOT TIME_SLOT_ID="t1" TIME_VALUE="0"/></TIME_ORDER>']
    for name, texts in tiers.items():
        annotations = [format_annotation(f"{name}{n}", text) for n, text in enumerate(texts)]
        lines += [f'<TIER TIER_ID="{name}" LINGUISTIC_TYPE_REF="u">', *annotations, "</TIER>"]
    return [*lines, "</ANNOTATION_DOCUMENT>"]


def format_textgrid(tiers):
    """Return the lines of a TextGrid in the long format."""
    lines = ['File type = "ooTextFile"', 'Object class = "TextGrid"', "", "xmin = 0", "xmax = 9"]
    lines += ["tiers? <exists>", f"size = {len(tiers)}", "item []:"]
    for n, (name, texts) in enumerate(tiers.items(), 1):
        lines += [f"item [{n}]:", 'class = "IntervalTier"', f'name = "{name}"', "xmin = 0", "xmax = 9"]
        lines.append(f"intervals: size = {len(texts)}")
        for i, text in enumerate(texts):
            lines += [f"intervals [{i + 1}]:", f"xmin = {i}", f"xmax = {i + 1}", f'text = "{text}"']
    return lines


def format_short_textgrid(tiers):
    """Return the lines of a TextGrid in the short format."""
    first, second, _, *rest = format_textgrid(tiers)
    return [
        first,
        second,
        "",
        *(line.split(" = ")[-1].removeprefix("tiers? ") for line in rest if line[-1] != ":"),
    ]


def make_export_formatter(header, row):
    """Return a function that formats tiers as a table, with `row` as the format string of each line."""

    def format_lines(tiers):
        rows = [row.format(name, text, n) for name, texts in tiers.items() for n, text in enumerate(texts)]
        return [header] * bool(header) + rows

    return format_lines


def format_tiers_as_columns(tiers):
    """Return the lines of an ELAN export with one column per tier."""
    rows = [[str(n), str(n + 1), *([*texts, "", ""][n] for texts in tiers.values())] for n in range(3)]
    return list(map("\t".join, [["Begin Time - msec", "End Time - msec", *tiers], *rows]))


LAYOUTS = {
    "eaf": format_eaf,
    "textgrid": format_textgrid,
    "short textgrid": format_short_textgrid,
    "export": make_export_formatter("", "{0}\tA\t00:00:0{2}.000\t{2}.0\t00:00:0{2}.900\t{2}.9\t{1}"),
    "headed export": make_export_formatter("Tier,Begin Time,End Time,Annotation", "{0},{2}.0,{2}.9,{1}"),
    "praat table": make_export_formatter("tmin\ttier\ttext\ttmax", "{2}.0\t{0}\t{1}\t{2}.9"),
    "tiers as columns": format_tiers_as_columns,
}


@pytest.mark.parametrize("layout", LAYOUTS)
def test_several_tiers_require_the_tier_option(read_content, get_error_message, layout):
    lines = LAYOUTS[layout](TIERS)
    assert "--tier: tx@A, tx@B, ft@A." in get_error_message(lines)
    assert "no tier 'gloss'" in get_error_message(lines, tier="gloss")
    assert read_content(lines, tier="tx@A").words == ("kylä", "pöytä", "talo")
    for tier_option in ("tx", "tx@A,tx@B"):
        corpus = read_content(lines, tier=tier_option)
        assert (corpus.words, corpus.loss) == (("kylä", "meri", "pöytä", "talo"), None)


@pytest.mark.parametrize("format_tiers", [format_eaf, format_textgrid])
def test_single_tier_is_read_with_line_numbers(read_content, get_error_message, format_tiers):
    lines = format_tiers({"words": [*WORDS, "ka☃la"], "notes": [""]})
    corpus = read_content(("\ufeff" + "\r\n".join(lines)).encode("utf-16-be"))
    ((_, _, line),) = get_skipped(corpus)
    assert (set(corpus.words), "ka☃la" in lines[line - 1]) == (set(WORDS), True)
    assert "no readable" in get_error_message(
        "\n".join(lines)[:-30] + "\n<" * (format_tiers is format_eaf)
        if format_tiers is format_eaf
        else lines[:4]
    )


@pytest.mark.parametrize("is_zipped", [False, True])
def test_lift_gives_headwords_without_affixes(read_content, is_zipped):
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        for name in ("Words/words.lift", "Words/words.lift-ranges", "__MACOSX/Words/._words.lift"):
            archive.writestr(name, LIFT)
    source = content.getvalue() if is_zipped else LIFT
    corpus = read_content(source)
    assert (corpus.words, corpus.stems) == (("buku", "mutali", "soma"), ("buku", "tali", "soma"))
    assert (corpus.columns["pos"], corpus.columns["loan"]) == (
        ("Noun", "Noun", ""),
        ("true", "false", "false"),
    )
    assert (get_skipped(corpus), corpus.loss) == ([("affix or clitic", "-ile", 6)], None)
    assert read_content(source, column="lexical-unit:xx-ipa").words == ("talɪ",)


def test_real_lift_lexicon_is_read(data):
    corpus = vh.read(data / "formats/sena.lift")
    assert (corpus.names, "mwadia" in corpus.words) == (tuple("aeiou"), True)


def test_lift_entity_expansion_is_bounded(get_error_message):
    entities = "".join(f'<!ENTITY e{n + 1} "{f"&e{n};" * 10}">' for n in range(10))
    assert "no well-formed LIFT" in get_error_message(
        f'<!DOCTYPE lift [<!ENTITY e0 "ha">{entities}]>\n<lift>&e10;</lift>'
    )


@pytest.mark.parametrize("separator", ["\t", "  "])
def test_chat_gives_only_the_speakers_words(read_content, separator):
    lines = ["@Begin", "@Participants:\tCHI Child, MOT Mother", "*CHI:\ttalo [/] talo &-um xxx [= points]"]
    lines += [
        "\tkyl(ä) .",
        "%eng:\thouse",
        "\tvillage .",
        "@Comment:\tnoisy room",
        "*MOT:\tmeri +...",
        "@End",
    ]
    lines = [line.replace("\t", separator) for line in lines]
    assert (get_counts(read_content(lines)), read_content(lines).loss) == (
        {"talo": 1, "kylä": 1, "meri": 1},
        None,
    )
    assert read_content(lines, tier="MOT").words == ("meri",)


@pytest.mark.parametrize("marker", ["lx", "lx_fin"])
def test_a_toolbox_field_runs_to_the_next_marker(read_content, marker):
    entry = "\\{} {}\n\\ps-en noun\n\\de a long text\nthat was wrapped\nover several\nlines of the file\n"
    lines = [
        entry.format(marker, word + number)
        for word, number in zip(WORDS, ["", "2", "₁", " 3"] * 3, strict=True)
    ]
    corpus = read_content(lines)
    assert (get_counts(corpus), corpus.loss) == (dict.fromkeys(WORDS, 1), None)
    assert corpus.columns["ps-en"] == ("noun",) * 12
    assert "wrapped" in read_content(lines, column="de").words


@pytest.mark.parametrize(
    "rows",
    [
        ["{} {}"],
        ["{}(2)  {}"],
        ["{} 0.9 {}"],
        ["{}\t{}", "{}\t0.99\t0.5\t1.0\t1.0\t{}"],
        ["{}\t1\t{}", "{} {}"],
    ],
)
def test_a_pronouncing_dictionary_gives_its_segments(read_content, rows):
    words = generate_words("e o", "ɛ ɔ", 30, separator=" ")
    to_orthography = str.maketrans("ɛɔ", "eo", " ")
    corpus = read_content(
        [rows[n % len(rows)].format(word.translate(to_orthography), word) for n, word in enumerate(words)]
    )
    assert set(corpus.words) == set(words)


@pytest.mark.parametrize("row", ["{} {}", "{}\t{}", "{1}", "{1},12", "{1} 12"])
def test_arpabet_is_read_as_ipa(read_content, row):
    entries = {"about": "AH0 B AW1 T", "shadow": "SH AE1 D OW0", "yellow": "Y EH1 L OW0"}
    corpus = read_content([row.format(*entry) for entry in entries.items()])
    assert get_tiers(corpus) == {"ə b aʊ̯ t": "ə a", "ʃ æ d oʊ̯": "æ o", "j ɛ l oʊ̯": "ɛ o"}


@pytest.mark.parametrize(
    ("header", "row", "cause"),
    [
        ("LEXICON Root", "{0}:{0} N ; ! gloss", "lexc"),
        ("", "{0}:{0} N ;", "not known"),
        ("\\id MRK", "\\v {1} {0} {0}n \\f + \\ft note\\f*", "USFM"),
        ("12", "{0}/AB\t{1}", "Hunspell"),
        ("", "{0}/AB", "not known"),
        ("", "{1}\n00:00:01,000 --> 00:00:02,000\n{0}\n", "subtitles"),
        ("", "- word: {0}\n  gloss: thing", "not known"),
        ("", '{{"word": "{0}"}}', "JSON"),
    ],
)
def test_other_structured_files_are_not_read_as_text(read_content, get_error_message, header, row, cause):
    lines = [header, *(row.format(word, n) for n, word in enumerate(WORDS, 1))]
    assert cause in get_error_message(lines)
    assert any("pöytä" in word for word in read_content(lines, format="text").words)
