from collections import Counter

import numpy as np
import pytest

from vharmony import InputError
from vharmony.evaluation.replicate import belth
from vharmony.evaluation.replicate.belth_stimuli import COLLAPSED, Stimuli, sample_vocabulary


@pytest.mark.parametrize("bn_types", [4, 6, 8])
def test_the_stems_follow_the_published_design(bn_types):
    stimuli = Stimuli(np.random.default_rng(bn_types))
    training = stimuli.select_training_stems(bn_types)
    assert Counter(stem.kind for stem in training) == Counter(BB=8, FF=8, FN=8 - bn_types, BN=bn_types)
    assert Counter(stem.kind for stem in stimuli.test) == Counter(BB=4, FF=4, FN=2, BN=9)
    assert len({stem.form for stem in training + stimuli.test}) == 24 + 19
    for form, kind in training + stimuli.test:
        assert "".join(COLLAPSED[segment] for segment in form) == f"C{kind[0]}C{kind[1]}C"


def test_frequent_stems_are_retained_more_often():
    rng = np.random.default_rng(0)
    stems = Stimuli(rng).select_training_stems(8)
    unweighted, weighted = ([sample_vocabulary(stems, tokens, rng) for _ in range(200)] for tokens in (1, 5))
    assert np.mean([len(vocabulary) for vocabulary in unweighted]) == pytest.approx(
        19.7, abs=0.7
    )  # N(20, 4), clipped at 24
    shares = [
        np.mean([stem.kind == "BN" for vocabulary in draws for stem in vocabulary])
        for draws in (unweighted, weighted)
    ]
    assert shares[0] == pytest.approx(1 / 3, abs=0.01)
    assert shares[1] > 0.38


def test_the_command_reproduces_the_findings_of_d2l(cli, tmp_path, monkeypatch):
    monkeypatch.setitem(belth.__kwdefaults__, "simulations", 3)
    output = cli("replicate", "belth", "--json", "--output", tmp_path).json
    first, second, _ = ({row["Learner"]: row for row in table["rows"]} for table in output["tables"])
    assert [first["D2L"]["ours"]["Finding"], second["D2L"]["ours"]["Finding"]] == [
        "opaque easier",
        "improves",
    ]
    # If ɛ is learned as opaque, the 9 BN stems of 19 get the wrong suffix.
    assert first["D2L"]["ours"]["Transparent (all)"] == pytest.approx(10 / 19)
    assert first["D2L"]["ours"]["Transparent (neutral)"] == pytest.approx(2 / 11)
    assert "synthetic" in output["notes"][0]
    assert {path.name for path in tmp_path.glob("*.png")} == {"figure-2.png", "figure-3.png"}


def test_zero_simulations_are_refused():
    with pytest.raises(InputError, match="at least 1"):
        belth(simulations=0)


@pytest.mark.slow
def test_every_finding_agrees_with_the_paper():
    result = belth()
    rows = result["opaque-transparent"].rows + result["transparent-types"].rows
    assert {row.comparison for row in rows} == {"agrees"}
