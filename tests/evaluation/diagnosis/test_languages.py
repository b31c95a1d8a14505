"""The verdict on the development corpora."""

import csv

import pytest

import vharmony as vh


def diagnose_corpus(data, name):
    """Return the diagnosis of the development corpus `name`."""
    return vh.diagnose(data / "corpora" / f"{name}.tsv", language=name[:3])


@pytest.mark.parametrize(
    ("name", "feature", "first", "second"),
    [
        ("fin", "backness", "yäö", "aou"),
        ("hun", "backness", "eöü", "aouá"),
        ("khk", "atr", "эүө", "аоу"),
        ("kbp", "atr", "eiou", "ɔɛɩʋ"),
        ("uig", "backness", "ۆۈە", "اوۇ"),
        ("swh-verbs", "height", "iu", "eo"),
        ("sna-verbs", "height", "iu", "eo"),
    ],
)
def test_harmonic_languages_have_the_expected_feature_and_classes(data, name, feature, first, second):
    diagnosis = diagnose_corpus(data, name)
    system = diagnosis.systems[0]
    assert (diagnosis.verdict, system.feature) == ("yes", feature)
    assert set(first) <= set(system.classes[0])
    assert set(second) <= set(system.classes[1])


@pytest.mark.parametrize(("name", "front", "high"), [("tur", "eiöü", "iıuü"), ("tyv", "еиүө", "иыуү")])
def test_turkic_high_vowels_take_their_rounding_from_the_left(data, name, front, high):
    primary, secondary = diagnose_corpus(data, name).systems
    assert (primary.feature, set(primary.classes[0]), primary.neutral) == ("backness", set(front), {})
    assert (secondary.feature, set(secondary.targets)) == ("rounding", set(high))
    assert secondary.direction == "rightward"


@pytest.mark.parametrize("name", ["jpn", "ind", "deu", "eng", "est"])
def test_languages_without_harmony_get_no(data, name):
    diagnosis = diagnose_corpus(data, name)
    assert (diagnosis.verdict, diagnosis.systems) == ("no", ())


@pytest.mark.slow
def test_verdicts_match_the_typology_labels(data):
    with (data / "typology" / "gold.tsv").open(encoding="utf-8") as file:
        rows = [row for row in csv.DictReader(file, delimiter="\t") if row["harmonic"] != "unclear"]
    verdicts = [
        (row["harmonic"], vh.diagnose(data / "typology" / f"{row['language']}.txt").verdict) for row in rows
    ]
    assert sum(label == verdict for label, verdict in verdicts) >= 39
    assert ("no", "yes") not in verdicts


def test_a_neutral_vowel_biased_to_one_class_does_not_mask_harmony(data):
    corpus = vh.read(data / "corpora" / "swh-verbs.tsv", language="swh")
    diagnosis = vh.diagnose(corpus.sample(400, 5))
    assert (diagnosis.verdict, diagnosis.systems[0].classes) == ("yes", (("i", "u"), ("e", "o")))


def test_finnish_has_one_system_with_two_transparent_vowels(data):
    (system,) = diagnose_corpus(data, "fin").systems
    assert system.neutral == {"e": "transparent", "i": "transparent"}


@pytest.mark.parametrize("path", ["corpora/hun.tsv", "morphology/hun.tsv"])
def test_hungarian_vowels_are_transparent_by_height(data, path):
    system = vh.diagnose(data / path, language="hun").systems[0]
    transparencies = {vowel: measure.mean for vowel, measure in system.transparency.items()}
    assert (system.feature, system.neutral["i"]) == ("backness", "transparent")
    assert transparencies["i"] > transparencies["é"] > transparencies["e"] > transparencies["ö"]


@pytest.mark.parametrize(
    ("path", "language", "transparent_vowel", "non_high"),
    [("corpora/khk.tsv", "khk", "и", "аоэө"), ("typology/khk.txt", None, "i", "aeoɔɵ")],
)
def test_khalkha_rounds_its_non_high_vowels(data, path, language, transparent_vowel, non_high):
    atr, rounding = vh.diagnose(data / path, language=language).systems[:2]
    assert (atr.feature, rounding.feature, atr.neutral[transparent_vowel]) == (
        "atr",
        "rounding",
        "transparent",
    )
    assert 2 < len(rounding.targets) == len(set(rounding.targets) & set(non_high))


@pytest.mark.parametrize(
    ("name", "features", "neutral"),
    [
        ("two-strict-systems", ["backness", "rounding"], ""),
        ("asymmetric-height", ["height"], "a"),
        ("reduced-vowel", ["atr"], "əi"),
        ("nasal", ["nasal"], ""),
        ("total", ["total"], ""),
        ("dominant", ["atr"], "a"),
    ],
)
def test_textbook_patterns_are_recovered_without_exceptions(data, name, features, neutral):
    diagnosis = vh.diagnose(data / "cases" / "harmony" / f"{name}.txt")
    assert (diagnosis.verdict, [system.feature for system in diagnosis.systems]) == ("yes", features)
    assert set(diagnosis.systems[0].neutral) == set(neutral)
    assert not any(system.exceptions for system in diagnosis.systems)


def test_a_vowel_that_only_triggers_shows_the_direction(data):
    (system,) = vh.diagnose(data / "cases" / "harmony" / "leftward-trigger.txt").systems
    assert (system.feature, system.direction, "i" in system.triggers) == ("atr", "leftward", True)


@pytest.mark.parametrize(
    "variety", ["DogulDomBendiely", "DogulDomKundialang", "Mombo", "Penange", "Tiranige"]
)
def test_dogon_mid_vowels_harmonise_in_atr(data, variety):
    system = vh.diagnose(data / "cldf" / "heathdogon", variety=variety).systems[0]
    assert (system.feature, system.probability > 0.9) == ("atr", True)
    assert {"e", "o"} <= set(system.classes[0])
    assert {"ɛ", "ɔ"} <= set(system.classes[1])


@pytest.mark.parametrize("name", ["yor400", "yor800", "swh-verbs400"])
def test_short_lists_with_weak_harmony_never_get_no(data, name):
    assert vh.diagnose(data / "cases" / "harmony" / f"{name}.txt").verdict != "no"


def test_mixed_transcriptions_do_not_confidently_misclassify_back_vowels(data):
    system = vh.diagnose(data / "formats" / "wikipron-tur_latn_broad.tsv").systems[0]
    assert system.feature == "backness"
    for vowel in "ao":
        front, _, neutral = system.membership[vowel]
        assert max(front, neutral) < 0.9
