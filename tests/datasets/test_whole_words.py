"""The data that a corpus retains in addition to the tiers: segments, morphemes, stems and columns."""

import pickle

import pytest
from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from tests.datasets.helpers import WORDS, get_tiers

TABLE = [
    "form,lemma,pos,origin,count",
    "ev+ler,Ev,noun,native,5",
    "ev+de,ev,noun,native,2",
    "gel+di,gel,verb,native,4",
    "kitap,,noun,loan,3",
    "yaz+ı,yaz,verb,native,1",
    "yaz+ı,yazı,noun,native,6",
    "su,su,noun,native,9",
]


def describe_words(corpus):
    """Return each word's stem, first morpheme, part of speech and segments."""
    attributes = corpus.stems, corpus.first_morphemes, corpus.columns["pos"], map("".join, corpus.segments())
    return dict(zip(corpus.words, zip(*attributes, strict=True), strict=True))


def test_word_has_the_cells_of_its_most_frequent_row(read_content):
    corpus = read_content(TABLE, language="tur")
    assert list(corpus.columns) == ["lemma", "pos", "origin"]
    assert describe_words(corpus) == {
        "evde": ("ev", "ev", "noun", "ev+de"),
        "evler": ("ev", "ev", "noun", "ev+ler"),
        "geldi": ("gel", "gel", "verb", "gel+di"),
        "kitap": ("kitap", "kitap", "noun", "kitap"),
        "yazı": ("yazı", "yaz", "noun", "yaz+ı"),
    }


def test_derived_corpora_retain_stems_columns_and_boundaries(read_content):
    corpus = read_content(TABLE, language="tur", count="tokens")
    expected = describe_words(corpus)
    for derived_corpus in (
        corpus.to_types(),
        pickle.loads(pickle.dumps(corpus)),
        corpus.take_words(range(5)),
    ):
        assert describe_words(derived_corpus) == expected
    assert describe_words(corpus.with_options(monosyllables=True)) == expected | {
        "su": ("su", "su", "noun", "su")
    }
    assert describe_words(corpus.sample(3).take_words([0, 2])).items() < expected.items()
    assert (corpus.has_boundaries, corpus.take_words([3]).has_boundaries) == (True, False)
    assert corpus.encode_words(["ev+ler", "ev-ler"]) == corpus.encode_words(["evler"]) * 2


def test_word_list_has_no_stems_columns_or_boundaries(read_content):
    corpus = read_content(WORDS)
    assert (corpus.stems, corpus.columns, corpus.has_boundaries) == (None, {}, False)
    assert corpus.first_morphemes == corpus.words


@pytest.mark.parametrize(
    ("where", "words"),
    [
        ("POS=Verb", "geldi yazı"),
        (["pos=noun", "origin=native"], "evde evler yazı"),
        ({"lemma": ["gel", "ev"]}, "evde evler geldi"),
    ],
)
def test_where_option_filters_rows(read_content, where, words):
    assert " ".join(read_content(TABLE, language="tur", where=where).words) == words


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        ({"where": "class=n"}, "--where: lemma, pos, origin"),
        ({"where": "pos=adverb"}, "--where pos=VALUE: noun, verb"),
        ({"where": "noun"}, "COLUMN=VALUE"),
        ({"stem_column": "root"}, "--stem-column: lemma"),
        ({"tier": "tx"}, "no tiers"),
    ],
)
def test_selection_without_a_match_is_refused(get_error_message, options, cause):
    assert cause in get_error_message(TABLE, **options)


def test_annotated_formats_provide_columns(read_content):
    rows = ["1-2\tevdeki\t_\t_\t_\t_", "1\tevde\tev\tNOUN\t_\tCase=Loc|Number=Sing", "2\tki\tki\tADP\t_\t_"]
    conllu = [row + "\t_" * 4 for row in (*rows, "3\tgeldi\tgel\tVERB\t_\tTense=Past")]
    assert (read_content(conllu).stems, read_content(conllu).columns["UPOS"]) == (
        ("ev", "gel"),
        ("NOUN", "VERB"),
    )
    assert (
        read_content(conllu, where="feats=Case=Loc").words
        == read_content(conllu, where="pos=noun").words
        == ("evdeki",)
    )
    unimorph = ["talo\ttalot\tN;PL", "kylä\tkylän\tN;GEN;SG", "sanoa\tsanoi\tV;PST;SG"]
    assert read_content(unimorph, where=["pos=N", "features=SG"]).stems == ("kylä",)
    assert read_content(unimorph, stem_column="pos").stems == ("n", "v", "n")


@pytest.mark.parametrize(
    ("word", "options", "segments"),
    [
        ("ev-ler=in", {"hyphens": "join"}, "e v + l e r + i n"),
        ("ká+ngo", {"vowels": "a o i"}, "k a + n g o"),
        ("talo+on+ki", {}, "t a l o + n + k i"),
        ("talo+on", {"long_vowels": "split"}, "t a l o + o n"),
        ("tʃ aː + l ai̯ - k i", {}, "tʃ a + l a i̯ + k i"),
        ("ая+зы", {"language": "tyv"}, "а C а + з ы"),
    ],
)
def test_segments_include_consonants_and_boundaries(word, options, segments):
    assert list(vh.read([word], **options).segments()) == [tuple(segments.split())]


@given(
    st.lists(st.lists(st.sampled_from(["k", "t", "a", "a", "i", "í", "au", "+"]), max_size=8), max_size=8),
    st.sampled_from(["", " "]),
    st.sampled_from(["merge", "split", "distinct"]),
    st.sampled_from(["nucleus", "split"]),
)
def test_the_vowels_among_the_segments_are_the_tier(infixes, separator, long_vowels, diphthongs):
    words = [separator.join(["k", *infix, "t", "i", "k", "a"]) for infix in [*infixes, []]]
    options = {"vowels": "a i u au", "long_vowels": long_vowels, "diphthongs": diphthongs}
    corpus = vh.read(words, format="segments" if separator else "list", **options)
    segment_tiers = [" ".join(filter(corpus.names.__contains__, word)) for word in corpus.segments()]
    corpus_without_boundaries = vh.read(
        [word.replace("+" + separator, "") for word in words], format=corpus.lexicon.format, **options
    )
    assert (
        dict(zip(corpus.words, segment_tiers, strict=True))
        == get_tiers(corpus)
        == get_tiers(corpus_without_boundaries)
    )


def test_home_directory_is_not_recorded(write_file, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    profile = write_file(["Grapheme,IPA", "a,a", "e,e"], "profile.csv")
    corpus = vh.read(write_file(["kala", "mene"]), profile=profile)
    assert tmp_path.name not in str(corpus.options) + corpus.lexicon.spelling.label
    assert vh.read(**corpus.options).words == corpus.words
