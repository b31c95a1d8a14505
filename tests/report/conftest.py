from dataclasses import replace

import numpy as np
import pytest

import vharmony as vh


def add_random_onsets(tiers):
    """Return words with a random consonant before each vowel of `tiers`, so that few share a stem."""
    rng = np.random.default_rng(1)
    return ["".join(rng.choice(list("ptkbdgmnslr")) + vowel for vowel in tier) for tier in tiers]


@pytest.fixture(scope="session")
def finnish():
    return vh.diagnose("finnish")


@pytest.fixture(scope="session")
def turkish():
    return vh.diagnose("turkish")


@pytest.fixture(scope="session")
def uyghur():
    return vh.diagnose("uyghur")


@pytest.fixture(scope="session")
def random_words():
    return add_random_onsets(np.random.default_rng(0).choice(list("aeiou"), (1500, 3)))


@pytest.fixture(scope="session")
def no_harmony(random_words):
    return vh.diagnose(random_words, vowels="a e i o u", classes=["backness", "iu/a/eo"])


@pytest.fixture(scope="session")
def total_harmony():
    return vh.diagnose(add_random_onsets(vowel * 3 for vowel in "aeiou" * 100), vowels="a e i o u")


@pytest.fixture(scope="session")
def survey(random_words):
    """Three lists in rank order. The second has an unconverged fit and skipped words."""
    random_corpus = vh.read(random_words, vowels="a e i o u")
    result = vh.survey(
        {"finnish": "finnish", "türkçe": "turkish", "none": random_corpus}, classes="backness", jobs=1
    )
    first, second, third = result.languages
    corpus = second.corpus | {"loss": "A third was skipped."}
    second = replace(second, converged=False, doubts=("The chains disagree.",), corpus=corpus)
    return replace(result, languages=(first, second, third))
