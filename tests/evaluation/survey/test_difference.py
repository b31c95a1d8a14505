from dataclasses import replace

import numpy as np
import pytest

import vharmony as vh
from vharmony.datasets.vowels import Vowel
from vharmony.evaluation.survey.difference import THINNING_DRAW_COUNT, Difference
from vharmony.intervals import Measure


def simulate_corpus(strength, seed, vowels="ieuo", word_count=1500):
    """Return uniform random words, in which a disharmonic vowel is redrawn with probability `strength`.

    The new vowel is of the previous vowel's class.
    """
    rng = np.random.default_rng(seed)
    tiers = rng.integers(4, size=(word_count, 3))
    for position in (1, 2):
        is_redrawn = (tiers[:, position] // 2 != tiers[:, position - 1] // 2) & (
            rng.random(word_count) < strength
        )
        tiers[is_redrawn, position] = 2 * (tiers[is_redrawn, position - 1] // 2) + rng.integers(
            2, size=is_redrawn.sum()
        )
    return vh.Corpus.from_patterns(list(map(Vowel.from_ipa, vowels)), tiers)


@pytest.fixture(scope="module")
def survey_result():
    corpora = {
        "old": simulate_corpus(0.95, 1),
        "copy": simulate_corpus(0.95, 1),
        "new": simulate_corpus(0.75, 2),
        "lost": simulate_corpus(0, 3),
        "other vowels": simulate_corpus(0, 4, "ɪɛʊɔ"),
        "height": simulate_corpus(0.85, 5, "iueo"),
        "all front": simulate_corpus(0, 6, "ieɛæ"),
    }
    return vh.survey(corpora, jobs=1)


@pytest.mark.parametrize(
    ("second_name", "basis", "truth"),
    [("new", "alike", 0.2), ("lost", "first", 0.95), ("other vowels", "first", 0.95), ("height", "own", 0.1)],
)
def test_recovers_a_planted_difference(survey_result, second_name, basis, truth):
    difference = survey_result.compare("old", second_name)
    assert difference.basis == basis
    assert abs(difference.strength.mean - truth) < 3 * difference.strength.draws.std() < 0.15
    assert difference.probability > 0.99
    assert survey_result.compare(second_name, "old").strength.mean == pytest.approx(-difference.strength.mean)


@pytest.mark.parametrize(
    "draw_count", [400, THINNING_DRAW_COUNT - 1, THINNING_DRAW_COUNT, 3 * THINNING_DRAW_COUNT + 1]
)
def test_one_seed_does_not_narrow_the_interval(survey_result, draw_count):
    """One seed gives two copies of a corpus equal draws, whose elementwise difference has no variance."""
    original, copy = (survey_result[name].systems[0] for name in ("old", "copy"))
    np.testing.assert_array_equal(original.strength.draws, copy.strength.draws)

    draws = np.random.default_rng(0).beta(20, 2, draw_count)
    language = replace(survey_result["old"], systems=(replace(original, strength=Measure(draws)),))
    difference = Difference.from_languages(language, language, seed=0)
    thinned_draws = draws[:: 1 + draw_count // THINNING_DRAW_COUNT]
    assert difference.strength.draws.var() == pytest.approx(2 * thinned_draws.var())
    assert difference.probability == pytest.approx(0.5)


def test_classes_are_not_transferred_to_a_corpus_without_their_vowels(survey_result):
    assert survey_result.compare("old", "all front").basis == "own"


def test_an_unknown_language_raises_an_error_that_lists_the_valid_ones(survey_result):
    assert survey_result.difference is None
    with pytest.raises(vh.InputError, match="It has old, copy"):
        survey_result.compare("old", "older")
