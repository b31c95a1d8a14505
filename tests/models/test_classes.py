import pytest

from vharmony import Corpus, InputError, read
from vharmony.datasets.vowels import Vowel
from vharmony.models.classes import parse_classes


@pytest.mark.parametrize(
    ("sample", "feature", "expected"),
    [
        ("finnish", "backness", ("yäö", "ei", "aou")),
        ("turkish", "backness", ("eiöü", "", "aouı")),
        ("turkish", "Rounding", ("aeiı", "", "ouöü")),
        ("swahili", "height", ("iu", "a", "eo")),
    ],
)
def test_vowels_outside_the_contrast_of_a_feature_are_neutral(sample, feature, expected):
    division = parse_classes(read(sample), feature)
    assert tuple(map("".join, (division.classes[0], division.neutral, division.classes[1]))) == expected
    assert division.feature == feature.lower()


def test_unpaired_vowel_is_neutral_only_if_it_cooccurs_with_the_other_class():
    vowels = [Vowel.from_ipa(sound) for sound in "iyu"]
    harmonic_patterns, mixed_patterns = ([[1, 1], [2, 2], [0, 1], [0, last]] for last in (1, 2))
    assert parse_classes(Corpus.from_patterns(vowels, harmonic_patterns), "backness").neutral == ()
    assert parse_classes(Corpus.from_patterns(vowels, mixed_patterns), "backness").neutral == ("i",)


def test_a_feature_without_a_contrast_is_refused():
    corpus = Corpus.from_patterns([Vowel.from_ipa("i"), Vowel.from_ipa("e"), Vowel("x")], [[0, 1, 2]])
    with pytest.raises(InputError, match=r"no contrast in rounding\. Give the sounds of x"):
        parse_classes(corpus, "rounding")
    assert "unknown: x" in parse_classes(corpus, "height").notes[0]
    with pytest.raises(InputError, match="name a feature: backness"):
        parse_classes(corpus, "frontness")


def test_capital_that_names_a_vowel_is_not_case_folded():
    corpus = Corpus.from_patterns(list("aeE"), [[0, 1, 2]])
    assert parse_classes(corpus, "e/AE").classes == (("e",), ("a", "E"))
