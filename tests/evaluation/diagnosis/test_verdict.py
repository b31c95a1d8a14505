import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import vharmony as vh
from benchmarks.verdict_corpora import Planted, build_corpus, build_null_generators
from vharmony.errors import InputError
from vharmony.report import views

NULLS = build_null_generators([Planted(word_count=1000).simulate_corpus(0)])


@pytest.mark.parametrize(
    ("sample", "features"),
    [
        ("finnish", ["backness"]),
        ("turkish", ["backness", "rounding"]),
        ("tuvan", ["backness", "rounding"]),
        ("hungarian", ["backness"]),
        ("indonesian", []),
        ("german", []),
        ("english", []),
    ],
)
def test_the_samples_have_the_expected_systems(sample, features):
    diagnosis = vh.diagnose(sample)
    assert diagnosis.verdict == ("yes" if features else "no")
    assert [system.feature for system in diagnosis.systems] == features


def test_kabiye_has_tongue_root_harmony_first():
    assert vh.diagnose("kabiye").systems[0].feature == "atr"


@pytest.mark.parametrize("null", NULLS)
def test_null_corpora_never_get_yes(null):
    corpora = (NULLS[null](np.random.default_rng(seed)) for seed in range(3))
    assert all(vh.diagnose(corpus).verdict != "yes" for corpus in corpora)


def test_words_needed_suffices_to_resolve_the_verdict():
    corpus = vh.read("finnish")
    short_diagnosis = vh.diagnose(corpus.sample(20))
    assert short_diagnosis.verdict == "uncertain"
    assert f"about {short_diagnosis.words_needed:,}" in short_diagnosis.reasons[0]
    assert vh.diagnose(corpus.sample(short_diagnosis.words_needed)).verdict == "yes"


def test_weak_harmony_never_gets_no():
    assert vh.diagnose(Planted("atr", 0.45, 3000).simulate_corpus(0)).verdict != "no"


def test_no_reports_strength_bounds_and_noncontrastive_features():
    diagnosis = vh.diagnose(Planted("height", strength=0).simulate_corpus(0))
    assert (diagnosis.verdict, diagnosis.reasons[0]) == ("no", "No harmony detected in this list as spelled.")
    assert diagnosis.features["atr"] is diagnosis.features["nasal"] is None
    assert 0 < diagnosis.features["height"].strength.high < 0.3
    assert "in height" in diagnosis.reasons[2]
    assert diagnosis.reasons[3].endswith("ATR, nasality.")


def test_a_short_list_never_gets_no():
    diagnosis = vh.diagnose(Planted("height", strength=0, word_count=100).simulate_corpus(0))
    assert (diagnosis.verdict, diagnosis.words_needed >= 200) == ("uncertain", True)


def test_a_word_of_5000_vowels_changes_no_verdict():
    rng = np.random.default_rng(0)
    for sample, vowels in (("finnish", "aeiouyäö"), ("german", "äöü")):
        corpus = vh.read(sample)
        long_word = "".join("t" + vowel for vowel in rng.choice(list(vowels), 5000))
        options = {"language": corpus.options.get("language", sample)}
        assert vh.diagnose([*corpus.words, long_word], **options).verdict == vh.diagnose(corpus).verdict


def test_singleton_classes_are_indistinguishable_from_copying():
    rng = np.random.default_rng(0)
    tiers = np.repeat(rng.integers(2, size=(1000, 1)), 4, 1)
    tiers[rng.random(tiers.shape) < 0.4] = 2
    diagnosis = vh.diagnose(build_corpus("iua", tiers))
    assert (diagnosis.verdict, diagnosis.words_needed) == ("uncertain", None)
    assert "copying" in diagnosis.reasons[0]


def test_token_counts_do_not_affect_the_system():
    types, tokens = (vh.diagnose("finnish", count=count) for count in ("types", "tokens"))
    assert tokens.systems[0].to_dict() == types.systems[0].to_dict()


@pytest.mark.parametrize(("sounds", "tiers"), [("a", [(0, 0)]), ("ai", [(0,), (1,)])])
def test_a_corpus_without_two_vowels_to_compare_is_refused(sounds, tiers):
    with pytest.raises(InputError, match="vowel"):
        vh.diagnose(build_corpus(sounds, tiers))


@settings(max_examples=8)
@given(st.lists(st.lists(st.integers(0, 4), min_size=2, max_size=5), min_size=1, max_size=12))
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_any_list_of_up_to_12_words_is_uncertain(tiers):
    diagnosis = vh.diagnose(build_corpus("aeiou", tiers))
    assert diagnosis.verdict == "uncertain"
    assert 100 <= diagnosis.words_needed <= 1200
    assert all(diagnosis.systems[0].classes)
    assert "NaN" not in views.to_json(diagnosis)
    assert "too few words" in str(diagnosis)


def test_two_symbols_for_one_vowel_make_no_harmony():
    rng = np.random.default_rng(0)
    tiers = [rng.choice(6, 2 + rng.poisson(1), p=[0.35, 0.15, 0.15, 0.1, 0.15, 0.1]) for _ in range(1500)]
    for tier in tiers[:400]:  # another transcriber's words
        tier[tier == 0] = 6
    assert vh.diagnose(build_corpus("ɑiuəɛɔa", tiers)).verdict != "yes"
