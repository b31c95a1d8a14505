import math
import os
import random
import subprocess
import sys

import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks.d2l import LANGUAGES, SEED_COUNT, evaluate_learner
from vharmony import D2L, InputError

parametrize_strict = pytest.mark.parametrize("strict", [False, True])


def predict_suffixes(learner):
    """Return the suffix vowels predicted for two BN stems, an FN, a BB and an FF stem."""
    return "".join(learner.produce(f"{stem}V")[-1] for stem in ["dotɛb", "gumɛn", "bidɛk", "bukot", "dekip"])


@parametrize_strict
@pytest.mark.parametrize(("bn", "threshold", "suffix"), [(4, 7.55, "e"), (8, 8.40, "e"), (9, 8.61, "o")])
def test_transparency_is_learned_above_the_tolerance_threshold(finley_pairs, strict, bn, threshold, suffix):
    learner = D2L(strict=strict).fit(finley_pairs(BB=8, FF=8, FN=4, BN=bn))
    assert predict_suffixes(learner) == 2 * suffix + "eoe"
    vowels = learner.searches[0].rounds[1]
    assert (vowels.tier, vowels.n, vowels.exceptions) == ("[+syl]", 20 + bn, bn)
    assert vowels.threshold == pytest.approx(threshold, abs=0.005)
    assert len(learner.exceptions()) == (bn if suffix == "e" else 0)


@parametrize_strict
@given(st.integers(3, 30), st.integers(3, 30), st.integers(0, 8), st.integers(0, 25), st.integers(0, 99))
def test_transparency_follows_the_tolerance_principle_for_any_counts(
    finley_pairs, strict, bb, ff, fn, bn, seed
):
    n = bb + ff + fn + bn
    learner = D2L(strict=strict).fit(finley_pairs(seed=seed, BB=bb, FF=ff, FN=fn, BN=bn))
    assert predict_suffixes(learner) == 2 * ("o" if bn > n / math.log(n) else "e") + "eoe"


@parametrize_strict
def test_six_harmonic_pairs_give_harmony_not_a_default(strict):
    pairs = [
        (f"{stem}V", stem + ("e" if stem[1] in "ie" else "o"))
        for stem in ["tut", "kok", "pup", "tit", "kek", "pip"]
    ]
    learner = D2L(strict=strict).fit(pairs)
    assert [str(rule) for rule in learner.rules] == ["Agree(V, [back]) / [+syl] __ ∘ proj([+syl])"]
    assert learner.accuracy() == 1


@parametrize_strict
def test_sibilants_agree_across_everything_else_and_spread(strict):
    stems = {"ʃokuSiS": "ʃ", "apʃaS": "ʃ", "ʃuniS": "ʃ", "sokiS": "s", "sigoSiS": "s", "utS": "s"}
    learner = D2L(strict=strict).fit((form, form.replace("S", sibilant)) for form, sibilant in stems.items())
    assert str(learner.rules[0]) == "Agree(S, [ant]) / [+strid] __ ∘ proj([+strid]), default [+ant]"
    assert [learner.produce(form) for form in ["ʃipaSaSuS", "pataS"]] == ["ʃipaʃaʃuʃ", "patas"]


def test_an_unpredictable_alternation_gets_no_rule(finley_pairs):
    rng = random.Random(0)
    pairs = [(form, form[:-1] + rng.choice("eo")) for form, _ in finley_pairs(BB=150, FF=150)]
    learner = D2L().fit(pairs)
    assert (learner.rules, learner.searches[0].rule) == ((), None)
    assert "no productive rule" in str(learner)


def test_the_tolerant_search_is_robust_to_noise_that_defeats_the_strict_one(finley_pairs):
    pairs = [*finley_pairs(BB=20, FF=20, FN=5, BN=25), ("pɛtɛkV", "pɛtɛke"), ("tɛkɛpV", "tɛkɛpe")]
    noisy_pairs = [*pairs, ("papitV", "papito"), ("tatutV", "tatute")]
    assert predict_suffixes(D2L().fit(noisy_pairs)) == "ooeoe"
    assert D2L(strict=True).fit(noisy_pairs).accuracy() < D2L().fit(noisy_pairs).accuracy()


@given(st.randoms(use_true_random=False))
def test_the_result_is_invariant_to_row_order_and_duplicates(finley_pairs, rng):
    pairs = [*finley_pairs(BB=8, FF=8, FN=4, BN=9), ("tatutV", "tatute")]
    shuffled = rng.sample(pairs, len(pairs)) + pairs[:5]
    assert D2L().fit(shuffled).summary() == D2L().fit(pairs).summary()


def test_the_result_is_invariant_to_the_hash_seed(finley_pairs):
    pairs = [*finley_pairs(BB=8, FF=8, FN=4, BN=9), ("SikoV", "ʃikoo"), ("Sasu", "sasu"), ("Saʃ", "ʃaʃ")]
    learners = "vh.D2L, vh.HayesLonde, vh.GouskovaGallagher, vh.TSLIA"
    script = f"import vharmony as vh; print([L().fit(set({pairs})).summary() for L in ({learners})])"
    outputs = {
        subprocess.check_output([sys.executable, "-c", script], env=os.environ | {"PYTHONHASHSEED": seed})
        for seed in "123"
    }
    assert len(outputs) == 1


EXPECTED_RULES = {
    "Finnish": "`Agree({A, O, U}, [back]) / V __ ∘ proj(V \\ {e, i}), default [-back]`",
    "Turkish": "`Agree({A, H}, [back, round]) / V __ ∘ proj(V)`; `Agree(D, [voice]) / Σ __`",
    "Latin": "`Disagree(L, [lat]) / C __ ∘ proj(C)`",
}
MIN_ACCURACIES = {"Finnish": 0.975, "Turkish": 0.99, "Latin": 0.96}


@pytest.mark.parametrize("built_in", [False, True])
@pytest.mark.parametrize(("language", "name", "training_size"), [entry[:3] for entry in LANGUAGES])
def test_held_out_accuracy_and_rules_on_belths_data(data, language, name, training_size, built_in):
    directory = data / "alternations"
    features = None if built_in else directory / f"{language.lower()}-features.tsv"
    mean, rules = evaluate_learner(D2L(features), directory / f"{name}.tsv", training_size, SEED_COUNT)
    vowels, consonants = ("[+syl]", "[-syl]") if built_in else ("[-cons]", "[+cons]")
    assert mean >= MIN_ACCURACIES[language]
    assert rules == {EXPECTED_RULES[language].replace("V", vowels).replace("C", consonants): SEED_COUNT}


def test_finleys_sibilant_rule_generalises_only_from_distal_to_local(data):
    directory = data / "alternations"
    local_learner, distal_learner = (
        D2L(directory / "finley2011-features.tsv").fit(directory / f"finley2011-exp{n}-train.tsv")
        for n in (1, 2)
    )
    assert distal_learner.accuracy(directory / "finley2011-exp1-train.tsv") == 1
    assert local_learner.accuracy(directory / "finley2011-exp2-train.tsv") < 0.6


def test_shona_height_harmony_is_learned_despite_vowel_sequences(shona_pairs):
    learner = D2L().fit(shona_pairs)
    assert [learner.produce(f"t{vowel}rIra")[3] for vowel in "aeiou"] == list("ieiei")
    assert learner.accuracy() > 0.97


def test_a_textbook_list_gives_the_textbook_rule():
    back = "talossa koululla kotina tuolilla lasissa kahvia kolmea puhetta"
    front = "kylässä pöydällä värinä tiellä syksyllä"
    learner = D2L().fit((word[:-1] + "A", word) for word in f"{back} {front}".split())
    assert str(learner.rules[0]) == "Agree(A, [back]) / [+syl] __ ∘ proj([+syl] \\ {e, i}), default [-back]"


def build_dative_pairs():
    """Return pairs in which a and e differ in [back], [lo] and [atr]. Three stems end in a transparent i."""
    back = [f"{onset}{vowel}t" for onset in "bdfgkm" for vowel in "aou"] + ["koti", "tomi", "lufi"]
    front = [f"{onset}{vowel}t" for onset in "bdfgkm" for vowel in "eö"] + ["küt", "kit"]
    return [
        (f"{stem}nAk", stem + suffix) for stems, suffix in [(back, "nak"), (front, "nek")] for stem in stems
    ]


@parametrize_strict
def test_a_feature_does_not_win_by_deleting_the_triggers_that_contradict_it(strict):
    learner = D2L(strict=strict).fit(build_dative_pairs())
    assert learner.searches[0].features == ("back",)
    assert [learner.produce(f"{stem}nAk")[-2] for stem in ("bűn", "elindul")] == ["e", "a"]


def test_the_feature_option_selects_the_alternating_feature():
    assert D2L(feature="ATR").fit(build_dative_pairs()).searches[0].features == ("atr",)
    assert D2L(feature="backness").fit(build_dative_pairs()).searches[0].features == ("back",)
    with pytest.raises(InputError, match="Choose among atr, back, lo"):
        D2L(feature="round").fit(build_dative_pairs())


def test_the_hungarian_dative_agrees_in_backness(data):
    learner = D2L().fit(data / "cases" / "harmony" / "hungarian-dative-pairs.tsv")
    assert (learner.searches[0].features, learner.produce("bűn-nAk")) == (("back",), "bűn-nek")
