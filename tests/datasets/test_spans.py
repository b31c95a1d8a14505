import pytest

import vharmony as vh
from vharmony.datasets.spans import find_vowel_spans


@pytest.mark.parametrize(
    ("word", "options", "letters"),
    [
        ("minkäänlaista", {"language": "fin"}, ["i", "ää", "a", "i", "a"]),
        ("minkään", {"language": "fin", "long_vowels": "split"}, ["i", "ä", "ä"]),
        ("tehkohme", {"vowels": "e eh=ɛ o oh=ɔ"}, ["eh", "oh", "e"]),
        ("kọ́pù", {"vowels": "ọ=ɔ u"}, ["ọ́", "ù"]),
        ("t aː kʷ ɛ̃ n i", {"format": "segments"}, ["aː", "ɛ̃", "i"]),
    ],
)
def test_spans_cover_the_letters_of_each_vowel(word, options, letters):
    corpus = vh.read([word], **options)
    (spans,) = find_vowel_spans(corpus, corpus.words)
    assert [corpus.words[0][start:end] for start, end in spans] == letters


@pytest.mark.parametrize("sample", ["uyghur", "tuvan", "hungarian", "kabiye", "english"])
def test_a_word_has_a_span_for_each_vowel_of_its_tier(sample):
    corpus = vh.read(sample)
    lengths = [len(corpus.patterns[pattern]) for pattern in corpus.word_patterns]
    assert list(map(len, find_vowel_spans(corpus, corpus.words))) == lengths
