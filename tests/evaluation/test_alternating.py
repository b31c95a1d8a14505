import json

import numpy as np
import pytest

import vharmony as vh
from vharmony.evaluation import alternating
from vharmony.report.views import to_json

CLASSES = ["bcd", "aeiouklm"]  # the planted vowels, which Unicode would call consonants, and the rest


def simulate_words(exit_probabilities, word_count=1500):
    """Return words of 10 letters from a two-state HMM over CLASSES."""
    rng = np.random.default_rng(0)
    words = []
    for _ in range(word_count):
        state = rng.integers(2)
        word = ""
        for _ in range(10):
            word += CLASSES[state][rng.integers(len(CLASSES[state]))]
            state ^= rng.random() < exit_probabilities[state]
        words.append(word)
    return words


def test_planted_classes_and_transitions_are_recovered():
    result = vh.alternating_hmm(simulate_words([0.9, 0.7]))
    assert result.vowels == tuple("bcd")
    assert (result.to_consonant, result.to_vowel) == pytest.approx((0.9, 0.7), abs=0.02)
    assert json.loads(to_json(result))["alternates"]


def test_persistent_states_are_reported_as_not_alternating():
    result = vh.alternating_hmm(simulate_words([0.1, 0.1], 300))
    assert not result.alternates
    assert "do not alternate" in " ".join(str(result).split())


@pytest.mark.parametrize(("sample", "vowels"), [("turkish", "aâeıioöuü"), ("uyghur", "اەېىوۇۆۈ")])
def test_the_vowels_of_real_spellings_are_recovered(sample, vowels):
    for seed in (0, 1):
        assert set(vh.alternating_hmm(sample, seed=seed).vowels) == set(vowels)


def test_a_sample_of_a_long_list_has_every_letter(monkeypatch):
    monkeypatch.setattr(alternating, "SAMPLE_WORD_COUNT", 100)
    result = vh.alternating_hmm([*simulate_words([0.9, 0.7], 500), "kzkzk"])
    assert result.words == 101
    assert "z" in result.vowels
