"""What a diagnosis recovers from planted harmony."""

import numpy as np
import pytest

import vharmony as vh
from benchmarks.verdict_corpora import INVENTORIES, Planted, build_corpus
from vharmony.datasets.corpus import Corpus


def diagnose_candidate(corpus):
    """Return the most probable system of `corpus`."""
    return vh.diagnose(corpus).candidate


def simulate_words(sounds, get_allowed_vowels, word_count=800, seed=0):
    """Return a corpus in which each vowel is drawn from `get_allowed_vowels(previous vowels)`."""
    rng = np.random.default_rng(seed)
    tiers = []
    for length in 2 + rng.poisson(1, word_count):
        word = [rng.choice(list(sounds))]
        while len(word) < length:
            word.append(rng.choice(list(get_allowed_vowels(word))))
        tiers.append([sounds.index(vowel) for vowel in word])
    return build_corpus(sounds, tiers)


@pytest.mark.parametrize("inventory", INVENTORIES)
def test_classes_feature_and_strength_are_recovered(inventory):
    system = diagnose_candidate(Planted(inventory, 0.8, copying=0.2).simulate_corpus(0))
    first, second, neutral = INVENTORIES[inventory]
    assert system.classes == (tuple(first), tuple(second))
    assert system.feature == inventory.partition(",")[0]
    assert system.neutral == dict.fromkeys(neutral, "transparent")
    assert system.direction == "undetermined"
    assert system.strength.mean == pytest.approx(0.8, abs=0.04)
    for side, vowels in enumerate((first, second, neutral)):
        assert all(system.membership[vowel][side] > 0.9 for vowel in vowels)
    np.testing.assert_allclose(np.sum(list(system.membership.values()), 1), 1, atol=1e-3)


@pytest.mark.parametrize("inventory", ["backness", "atr", "height"])
@pytest.mark.parametrize("direction", ["rightward", "leftward"])
def test_an_opaque_vowel_shows_the_direction(inventory, direction):
    system = diagnose_candidate(Planted(inventory, neutrals="opaque", direction=direction).simulate_corpus(1))
    assert system.neutral == dict.fromkeys(INVENTORIES[inventory][2], "opaque")
    assert system.direction == direction


def test_a_vowel_that_only_stops_harmony_is_opaque_too():
    assert diagnose_candidate(Planted("atr", neutrals="barrier").simulate_corpus(0)).neutral == {
        "a": "opaque"
    }


def test_transparency_is_undetermined_in_two_vowel_words():
    corpus = Planted("atr").simulate_corpus(0)
    short = Corpus.from_patterns(corpus.vowels, [tier[:2] for tier in corpus.patterns], corpus.counts)
    assert diagnose_candidate(short).neutral == {"a": "undetermined"}


def test_classes_need_no_features():
    system = diagnose_candidate(Planted(features=False).simulate_corpus(0))
    assert (system.feature, set(map("".join, system.classes))) == (None, {"æøy", "ɑou"})


def test_the_interval_covers_the_planted_strength():
    strengths = [
        diagnose_candidate(Planted("height", 0.8, 500).simulate_corpus(seed)).strength for seed in range(20)
    ]
    assert sum(strength.low <= 0.8 <= strength.high for strength in strengths) >= 15
    assert np.mean([strength.high - strength.low for strength in strengths]) < 0.2


def test_rounding_of_high_targets_is_recovered_with_backness():
    successors = {"i": "ie", "e": "ie", "y": "ye", "ø": "ye", "ɯ": "ɯa", "a": "ɯa", "u": "ua", "o": "ua"}
    diagnosis = vh.diagnose(simulate_words("ieyøɯauo", lambda word: successors[word[-1]]))
    backness, rounding = diagnosis.systems
    assert (backness.feature, rounding.feature, rounding.direction) == ("backness", "rounding", "rightward")
    assert (set(rounding.targets), len(rounding.triggers)) == (set("iyɯu"), 8)
    assert backness.exceptions == rounding.exceptions == ()
    assert diagnosis.features["height"].probability < 0.1


def test_an_unbound_pair_is_not_an_exception():
    successors = {"i": "iua", "u": "iua", "a": "iua", "e": "eua", "o": "eoa"}
    (system,) = vh.diagnose(simulate_words("ieaou", lambda word: successors[word[-1]])).systems
    assert (system.feature, system.classes, system.exceptions) == ("height", (("i", "u"), ("e", "o")), ())
    assert system.neutral == {"a": "opaque"}


def test_harmony_restricted_to_mid_vowels_is_recovered():
    successors = dict.fromkeys("eo", "eoiua") | dict.fromkeys("ɛɔ", "ɛɔiua")
    (system,) = vh.diagnose(
        simulate_words("ieɛaɔou", lambda word: successors.get(word[-1], "ieɛaɔou"))
    ).systems
    assert (system.feature, system.classes) == ("atr", (("e", "o"), ("ɛ", "ɔ")))


def test_nasal_harmony_is_recovered():
    oral, nasal = ["i", "a", "u"], ["ĩ", "ã", "ũ"]
    (system,) = vh.diagnose(
        simulate_words(oral + nasal, lambda word: oral if word[0] in oral else nasal, 300)
    ).systems
    assert (system.feature, system.classes) == ("nasal", (tuple(oral), tuple(nasal)))


@pytest.mark.parametrize(("copies", "features"), [(40, ["total"]), (2, [])])
def test_copying_is_total_harmony_only_at_a_high_rate(copies, features):
    diagnosis = vh.diagnose(simulate_words("ieaou", lambda word: "ieaou" + word[-1] * copies))
    assert [system.feature for system in diagnosis.systems] == features
    assert diagnosis.copying.mean == pytest.approx(copies / (copies + 5), abs=0.06)


def test_transparency_is_graded():
    rng = np.random.default_rng(1)
    pass_probabilities = {"i": 1, "e": 0.5}

    def get_allowed_vowels(word):
        """Return the vowels that agree with the nearest trigger, or all vowels if a neutral one blocks it."""
        for vowel in reversed(word):
            if vowel not in pass_probabilities:
                return "æøyie" if vowel in "æøy" else "ɑouie"
            if rng.random() > pass_probabilities[vowel]:
                break
        return "æøyɑouie"

    transparencies = diagnose_candidate(simulate_words("æøyɑouie", get_allowed_vowels, 3000)).transparency
    assert (
        transparencies["i"].mean
        > 0.85
        > transparencies["e"].high
        >= 0.5
        >= transparencies["e"].low
        > 0.1
        > transparencies["ø"].mean
    )


def test_exceptions_name_the_word_and_its_disharmonic_pair():
    words = [*vh.read("finnish").words, "pöytiaba"]
    exceptions = {
        exception.word: exception for exception in vh.diagnose(words, language="fin").systems[0].exceptions
    }
    assert (exceptions["pöytiaba"].clash, exceptions["pöytiaba"].vowel_indices) == ("y a", (1, 3))


def test_hypotheses_are_measured_and_compared():
    diagnosis = vh.diagnose(
        Planted(strength=0.8).simulate_corpus(0), classes=["æøy/ei/ɑou", "æøyei/ɑou", "rounding"]
    )
    correct, similar, incorrect = diagnosis.hypotheses
    assert correct.classes == (tuple("æøy"), tuple("ɑou"))
    assert correct.strength.mean == pytest.approx(0.8, abs=0.04)
    assert correct.probability > 0.99 > 0.01 > similar.probability + incorrect.probability
    assert correct.against_found > 0.5 > 0.01 > similar.against_found


def test_a_hypothesis_is_measured_under_a_verdict_of_no():
    diagnosis = vh.diagnose(Planted(strength=0).simulate_corpus(0), classes="æøy/ei/ɑou")
    (hypothesis,) = diagnosis.hypotheses
    assert (diagnosis.verdict, hypothesis.probability) == ("no", 1)
    assert -0.1 < hypothesis.strength.low < 0 < hypothesis.strength.high < 0.1
    assert len(hypothesis.system.exceptions) > 500
