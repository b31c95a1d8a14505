import unicodedata

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from vharmony import InputError
from vharmony.datasets.vowels import (
    CENTRAL,
    CHART_COORDINATES,
    FEATURES,
    Vowel,
    find_separating_feature,
    get_feature,
)

# Symbols by their description in the IPA's chart.
DESCRIPTIONS = {
    "y": "close front rounded",
    "ɨ": "close central unrounded",
    "ɯ": "close back unrounded",
    "ʊ": "near-close back rounded",
    "ø": "close-mid front rounded",
    "ɵ": "close-mid central rounded",
    "ɤ": "close-mid back unrounded",
    "ə": "mid central unrounded",
    "ɛ": "open-mid front unrounded",
    "ʌ": "open-mid back unrounded",
    "ɔ": "open-mid back rounded",
    "æ": "near-open front unrounded",
    "ɒ": "open back rounded",
    "e̞": "mid front unrounded",
    "ï": "close central unrounded",
}


@pytest.mark.parametrize("symbol", DESCRIPTIONS)
def test_features_match_the_ipa_chart(symbol):
    features = Vowel.from_ipa(unicodedata.normalize("NFC", symbol)).features
    rounding = "rounded" if features["rounded"] else "unrounded"
    assert f"{features['height']} {features['backness']} {rounding}" == DESCRIPTIONS[symbol]


def test_tongue_root_diacritics_override_height():
    assert [Vowel.from_ipa(symbol).atr for symbol in ("e", "e̙", "a", "a̘")] == [True, False, False, True]


@pytest.mark.parametrize(
    ("first", "second", "expected"),
    [
        ("æøy", "ɑou", ("backness", True)),
        ("aɯou", "eiøy", ("backness", False)),
        ("iɯ", "yu", ("rounding", True)),
        ("iu", "eo", ("height", True)),
        ("ieou", "ɪɛɔʊ", ("atr", True)),
        ("eo", "ɛɔ", ("atr", True)),
        ("io", "eu", None),
    ],
)
def test_separating_feature(first, second, expected):
    assert (
        find_separating_feature(*([Vowel.from_ipa(v) for v in side] for side in (first, second))) == expected
    )


def test_tolerance_admits_a_rare_vowel_on_the_wrong_side():
    front, back = ([Vowel.from_ipa(v) for v in side] for side in ("eøɯ", "ɑou"))
    weights = dict.fromkeys("eøɑou", 10) | {"ɯ": 1}
    assert find_separating_feature(front, back) is None
    assert find_separating_feature(front, back, tolerance=0.1, weights=weights).feature == "backness"


DIACRITICS = ["", "", "\u0303", "\u0308", "\u0318", "\u0319", "\u031d", "\u031e"]
SYMBOLS = st.builds(str.__add__, st.sampled_from([*CHART_COORDINATES, "x"]), st.sampled_from(DIACRITICS))


@pytest.mark.parametrize("name", FEATURES)
@settings(max_examples=200)
@given(st.lists(SYMBOLS.map(Vowel.from_ipa), min_size=1, max_size=12, unique=True))
def test_sides_leanings_and_cuts_of_a_feature_agree(name, vowels):
    feature = get_feature(name)
    sides = feature.get_sides(vowels)
    leanings = feature.get_leanings(vowels)
    assert feature.get_sides(vowels[::-1]) == sides[::-1]
    assert feature.get_leanings(vowels[::-1]) == leanings[::-1]
    for vowel, side, leaning in zip(vowels, sides, leanings, strict=True):
        if not vowel.features:
            assert side == leaning == 0
        elif name == "backness" and vowel.backness == CENTRAL:
            assert feature.cuts[0](vowel) == 0
            assert -1 < leaning < 0
            assert side in (1, -1)
        else:
            assert 0 < abs(leaning) <= 1
            assert np.sign(leaning) == feature.cuts[0](vowel)
            assert side in [cut(vowel) for cut in feature.cuts]
    if feature.is_contrastive(vowels):
        assert min(leanings) < 0 < max(leanings)
    classes = [[vowels[index] for index in np.flatnonzero(np.equal(sides, side))] for side in (1, -1)]
    if all(classes) and any(vowel.backness != CENTRAL for vowel in classes[0] + classes[1]):
        assert find_separating_feature(*classes)


@pytest.mark.parametrize(("symbols", "expected_sides"), [("iɵoa", [1, 1, -1, -1]), ("øɵoa", [1, -1, -1, -1])])
def test_central_vowel_is_back_unless_it_is_the_only_partner_of_a_back_vowel(symbols, expected_sides):
    assert get_feature("backness").get_sides([*map(Vowel.from_ipa, symbols)]) == expected_sides


def test_unknown_feature_is_an_error():
    with pytest.raises(InputError, match=r"'length'\. Choose from backness, rounding"):
        get_feature("length")
