"""The interface that D2L and its rivals share."""

import pandas as pd
import pytest

from vharmony import D2L, TSLIA, GouskovaGallagher, HayesLonde, InputError

PAIRS = [("kalA", "kala"), ("kelA", "kele"), ("tutA", "tuta"), ("titA", "tite")]
FEATURES = {
    **{vowel: {"syl": "+", "back": "+"} for vowel in "au"},
    **{vowel: {"syl": "+", "back": "-"} for vowel in "ei"},
    **{consonant: {"syl": "-"} for consonant in "kltɡ"},
}


def test_every_pair_source_type_gives_the_same_rule(tmp_path):
    path = tmp_path / "pairs.tsv"
    path.write_text(
        "".join(f"{' '.join(underlying)}\t{' '.join(surface)}\n" for underlying, surface in PAIRS), "utf-8"
    )
    frame = pd.DataFrame(PAIRS, columns=["UF", "SF"])
    segment_lists = [(list(underlying), list(surface)) for underlying, surface in PAIRS]
    sources = (
        path,
        str(path),
        PAIRS,
        iter(PAIRS),
        dict(PAIRS),
        segment_lists,
        frame[["SF", "UF"]],
        pd.DataFrame(PAIRS),
    )
    assert {D2L().fit(source).produce("k a l A") for source in sources} == {"k a l a"}


@pytest.mark.parametrize(
    ("underlying", "surface"),
    [("tolA", "tola"), ("t y l A", "t y l e"), (["t͡ʃ", "iː", "A"], "t͡ʃ iː e"), ("ⁿdøl-A-A", "ⁿdøl-e-e")],
)
def test_produce_preserves_spacing_and_accepts_unseen_segments(underlying, surface):
    assert D2L().fit(PAIRS).produce(underlying) == surface


def test_feature_table_lookup_normalises_ipa_variants():
    assert D2L(FEATURES).fit(PAIRS).produce("gigA") == "gige"


def test_refitting_discards_the_previous_state():
    new_pairs = [("tutI", "tutu"), ("titI", "titi")]
    assert D2L().fit(PAIRS).fit(new_pairs).summary() == D2L().fit(new_pairs).summary()


def test_a_misplaced_accent_is_an_exception_not_an_error():
    stems = [f"{onset}{vowel}t" for onset in "ptkmn" for vowel in "uo"]
    pairs = [*PAIRS, *((f"{stem}A", f"{stem}a") for stem in stems), ("lutA", "lúta")]
    assert [mistake.surface for mistake in D2L().fit(pairs).exceptions()] == ["lúta"]


@pytest.mark.parametrize("learner", [D2L, HayesLonde, GouskovaGallagher, TSLIA])
@pytest.mark.parametrize(
    ("pairs", "message"),
    [
        ([*PAIRS, ("kalA", "kal")], "pair 5: .* has 4 segments, but .* has 3"),
        ([*PAIRS, ("кalA", "кala")], r"pair 5: unknown segment к \(U\+043A CYRILLIC.*--features"),
        ([*PAIRS, ("k4lA", "kala")], "pair 5: unknown segment 4"),
        ([*PAIRS, ("ev lAr", "ev ler")], "pair 5: unknown segment ev. Spaces part segments"),
        ([*PAIRS, ("KalA", "Kala")], "unknown segment K .* lower case"),
        ([("kala", "kala")], "no alternation to learn: every surface form"),
        ([("kalA", "kala"), ("kelA", "kela")], "no alternation to learn: A always surfaces as a"),
        ([("kalA", "kala"), ("kelA", "kelá")], "no features tell those apart"),
        ([], "no pairs"),
        (None, "Cannot read pairs"),
        (["kalA"], "Pair 1 is 'kalA'"),
        ([("a" * 201, "a" * 201)], "limit is 200"),
    ],
)
def test_invalid_pairs_raise_input_error(learner, pairs, message):
    with pytest.raises(InputError, match=message):
        learner().fit(pairs)


def test_invalid_calls_raise_input_error():
    with pytest.raises(InputError, match="Call fit"):
        D2L().produce("kalA")
    with pytest.raises(InputError, match=r"unknown segment o .* row in the feature table"):
        D2L(FEATURES).fit(PAIRS).accuracy([("kolA", "kola")])
    for form, message in ("", "no underlying form"), ("kalO", "unknown segment O"):
        with pytest.raises(InputError, match=message):
            D2L().fit(PAIRS).produce(form)
    with pytest.raises(InputError, match="over 4,096 ways"):
        TSLIA().fit(PAIRS).produce("k" + "A" * 13)
