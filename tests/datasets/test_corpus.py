import pickle

import pytest

import vharmony as vh
from tests.datasets.helpers import WORDS, get_tiers
from vharmony.datasets.samples import SAMPLES

WORD_COUNTS = {"talo": 5, "kato": 2, "maata": 1, "on": 9}


def test_patterns_are_distinct_and_counted_by_the_options():
    corpus = vh.read(WORD_COUNTS, language="fin")
    assert (corpus.names, corpus.patterns, corpus.counts.tolist()) == (("a", "o"), ((0, 0), (0, 1)), [1, 2])
    assert corpus.summary() == {"types": 4, "tokens": 17, "analysed": 3, "vowels": {"a": 4, "o": 2}}
    token_corpus = corpus.with_options(count="tokens", monosyllables=True)
    assert token_corpus.summary() == {"types": 4, "tokens": 17, "analysed": 17, "vowels": {"a": 9, "o": 16}}
    assert token_corpus.to_types().counts.tolist() == [1, 2, 1]


@pytest.mark.parametrize(
    ("mode", "orthographic_tier", "segmented_tier"),
    [("merge", "a o", "a o"), ("split", "a a o", "a a o"), ("distinct", "aa o", "aː o")],
)
def test_long_vowels_option_determines_the_tier(mode, orthographic_tier, segmented_tier):
    assert get_tiers(vh.read(["kaato"], long_vowels=mode)) == {"kaato": orthographic_tier}
    word_tiers = get_tiers(vh.read(["k aː t o", "k a a t o"], long_vowels=mode))
    assert word_tiers == {"k aː t o": segmented_tier, "k a a t o": "a a o"}


@pytest.mark.parametrize(("mode", "tier"), [("merge", "i á"), ("split", "i á"), ("distinct", "í á")])
def test_long_vowel_of_one_letter_is_never_split(mode, tier):
    assert get_tiers(vh.read(["írás", "kicsi"], language="hun", long_vowels=mode))["írás"] == tier


@pytest.mark.parametrize(("mode", "tier"), [("nucleus", "a e"), ("split", "a u e")])
def test_diphthongs_option_determines_the_tier(mode, tier):
    assert get_tiers(vh.read(["l au̯ t e"], diphthongs=mode)) == {"l au̯ t e": tier}
    assert get_tiers(vh.read(["laute"], language="deu", diphthongs=mode)) == {"laute": tier}


def test_a_sample_keeps_its_tiers_and_vowels():
    corpus = vh.read("finnish")
    subsample = corpus.sample(50, seed=1)
    assert (subsample.vowels, subsample.counts.sum()) == (corpus.vowels, 50)
    assert get_tiers(subsample).items() <= get_tiers(corpus).items()
    assert subsample.words == corpus.sample(50, seed=1).words != corpus.sample(50, seed=2).words
    assert subsample.with_options(long_vowels="split").words == subsample.words


def test_encode_matches_the_patterns_and_rejects_unknown_vowels():
    corpus = vh.read("turkish")
    assert corpus.encode_words(corpus.words) == [corpus.patterns[i] for i in corpus.word_patterns]
    assert [corpus.names[vowel] for vowel in corpus.encode_words("IŞIK")[0]] == ["ı", "ı"]
    with pytest.raises(vh.InputError, match="the vowel e"):
        vh.read(WORD_COUNTS, language="fin").encode_words(["meri"])


def test_from_patterns_sums_the_counts_of_duplicates():
    corpus = vh.Corpus.from_patterns("ab", [(1, 0), (0, 1), (1, 0)], [1, 2, 3])
    assert (corpus.patterns, corpus.counts.tolist()) == (((0, 1), (1, 0)), [2, 4])
    with pytest.raises(vh.InputError, match="no words"):
        corpus.encode_words(["ab"])


def test_corpus_survives_pickling():
    corpus = vh.read(WORDS)
    assert get_tiers(pickle.loads(pickle.dumps(corpus)).with_options(count="tokens")) == get_tiers(corpus)


@pytest.mark.parametrize("name", SAMPLES)
def test_sample_is_read_with_features_and_no_skips(name):
    corpus = vh.read(name.title())
    assert len(corpus.words) > 300
    assert all(vowel.features for vowel in corpus.vowels)
    assert not corpus.lexicon.skipped


def test_file_shadows_a_sample_and_a_directory_does_not(write_file, tmp_path, monkeypatch):
    write_file(WORDS, "finnish")
    (tmp_path / "turkish").mkdir()
    monkeypatch.chdir(tmp_path)
    assert len(vh.read("finnish").words) == 12
    assert len(vh.read("turkish").words) > 300


@pytest.mark.parametrize(
    ("source", "options", "cause"),
    [
        ("finish", {}, "Did you mean finnish"),
        ("", {}, "no file or sample"),
        ("finnish", {"langauge": "fin"}, "no reading option"),
        ("finnish", {"count": "words"}, "types, tokens"),
        ("finnish", {"vowels": "a e", "profile": "x"}, "Give one"),
        (vh.read(WORDS), {"language": "fin"}, "cannot change"),
    ],
)
def test_invalid_source_or_option_raises(source, options, cause):
    with pytest.raises(vh.InputError, match=cause):
        vh.read(source, **options)


def test_encode_preserves_the_order_of_words():
    corpus = vh.read("finnish")
    words = ["talo-ssa", "kylä", "raa'an", "yö talo", "isä", "talo/kylä"]
    assert corpus.encode_words(words) == [corpus.encode_words([word])[0] for word in words]
    assert len(set(corpus.encode_words(words))) == len(words)
