import gzip
import io
import sys
import tracemalloc
import zipfile

import pytest

import vharmony as vh
from tests.datasets.helpers import COUNTS, WORDS, format_table, get_counts, get_skipped
from vharmony.datasets import limits
from vharmony.datasets.formats import streams


@pytest.mark.parametrize(
    ("content", "format", "words"),
    [
        ("Talo on iso, ja kylä on pieni.\n", "text", "iso kylä pieni talo"),
        ("talo\nkylä\n", "list", "kylä talo"),
        ("talo\ttalot\tN;PL\nkylä\tkylät\tN;PL\n", "unimorph", "kylät talot"),
        ("\\_sh v3.0\n\\lx talo\n\\ge house\n\n\\lx kylä\n\\ge village\n", "toolbox", "kylä talo"),
        ("t ɑ l o\n", "segments", "t ɑ l o"),
        ("talo\tt ɑ l o\n", "wikipron", "t ɑ l o"),
    ],
)
def test_the_format_is_recognised(read_content, content, format, words):
    for corpus in (read_content(content), read_content(content, format=format)):
        assert (corpus.lexicon.format, " ".join(corpus.words)) == (format, words)


def test_column_option_selects_a_toolbox_field(read_content, get_error_message):
    lines = ["\\lx talo", "\\ph tɑlo", "\\ge house"]
    assert read_content(lines, column="ph").words == ("tɑlo",)
    assert "lx, ph, ge" in get_error_message(lines, column="xv")


def test_every_development_file_reads_without_a_format(data):
    formats = {"text/*": "text", "formats/*.conllu": "conllu", "typology/*.txt": "segments"}
    formats |= {"formats/unimorph*": "unimorph", "formats/wikipron*": "wikipron"}
    for pattern, format in formats.items():
        assert {vh.read(path).lexicon.format for path in data.glob(pattern)} == {format}
    for path in set(data.glob("corpora/*.tsv")) - {data / "corpora/inventories.tsv"}:
        rows = [line.split("\t") for line in path.read_text("utf-8").splitlines()[1:]]
        assert get_counts(vh.read(path)) == {word: int(count) for word, count in rows}, path.name


def test_title_header_and_comments_of_a_list_are_skipped(read_content):
    corpus = read_content(["Words from Mark", "Word", *WORDS, "# checked twice"])
    assert set(corpus.words) == set(WORDS)
    assert [line for _, _, line in get_skipped(corpus)] == [1, 2, 15]


@pytest.mark.parametrize("encode_content", [bytes, gzip.compress])
def test_standard_input_and_gzip_are_read(read_content, monkeypatch, encode_content):
    content = encode_content(format_table().encode())
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(content)))
    assert get_counts(vh.read("-")) == get_counts(read_content(content)) == COUNTS


def make_zip_archive():
    """Return a zip archive that is neither a workbook nor a LIFT export."""
    content = io.BytesIO()
    with zipfile.ZipFile(content, "w") as archive:
        archive.writestr("words.txt", "talo")
    return content.getvalue()


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (gzip.compress(format_table().encode(), mtime=0)[:-20], "damaged gzip"),
        (make_zip_archive(), "zip archive"),
        (b"%PDF-1.4 talo", "PDF"),
        ("talo\nmeri".encode("utf-16-le"), "--encoding utf-16-le"),
        (b"<?xml version='1.0'?>\n<words/>", "XML"),
        (b'File type = "ooTextFile"\n', "Praat"),
    ],
    ids=["gzip", "zip", "pdf", "utf-16", "xml", "praat"],
)
def test_error_names_an_unsupported_file_type(get_error_message, content, cause):
    assert cause in get_error_message(content)


def test_file_over_the_size_limit_is_refused_before_reading(tmp_path):
    with (tmp_path / "sparse.txt").open("wb") as file:
        file.truncate(limits.MAX_FILE_BYTES + 1)
    with pytest.raises(vh.InputError, match="limit of 2,000 MB"):
        vh.read(tmp_path / "sparse.txt")


def test_size_limit_applies_after_decompression(get_error_message, monkeypatch):
    monkeypatch.setattr(streams, "MAX_FILE_BYTES", 10**6)
    assert "limit of 1 MB" in get_error_message(gzip.compress(b"talo meri\n" * 200_000))


@pytest.mark.parametrize("length", [limits.MAX_WORD_LENGTH + 2, 10**6])
def test_word_over_the_length_limit_is_refused(get_error_message, length):
    assert "line 13: a word or row is longer" in get_error_message([*WORDS, "ka" * (length // 2)])


def test_inventory_over_the_vowel_limit_is_refused(get_error_message):
    vowels = [vowel + mark for vowel in "iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜɞʌɔæɐaɑɒ" for mark in ("", *"\u0303\u0318\u0319")]
    assert "limit of 100" in get_error_message([f"k {vowel} l a" for vowel in vowels])


def test_max_memory_does_not_scale_with_tokens(write_file):
    def measure_max_memory(line_count):
        path = write_file((" ".join(WORDS) + "\n") * line_count)
        tracemalloc.start()
        corpus = vh.read(path, language="fin")
        max_bytes = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        assert corpus.summary()["tokens"] == 12 * line_count
        return max_bytes

    assert measure_max_memory(40_000) < 1.5 * measure_max_memory(10_000)
