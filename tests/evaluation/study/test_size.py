import numpy as np
import pytest

import vharmony as vh
from vharmony.evaluation.study.outcome import Outcome
from vharmony.study import size


def test_small_samples_are_uncertain_and_large_ones_agree(harmonic):
    study = size(harmonic, [300, 12, 400], repeats=2, jobs=1)
    assert study["size"].values.tolist() == [12, 300, 400]
    assert study["words"].values.tolist() == [[12, 12], [300, 300], [400, 400]]
    assert study["agreeing_share"].values.tolist() == [0, 1, 1]
    assert (study["full_verdict"], study["minimum_size"]) == ("yes", 300)
    assert np.all(np.diff(study["median_distance"]) < 0)
    assert study["largest_distance"][-1] < 0.003


def test_an_uncertain_corpus_has_no_minimum_size(harmonic):
    study = size(harmonic.sample(12), [6], repeats=1, jobs=1)
    assert study["full_verdict"] == "uncertain"
    assert np.isnan(study["minimum_size"])
    assert "no size can be called enough" in study.attrs["findings"]


def test_a_subsample_of_monosyllables_is_uncertain():
    corpus = vh.Corpus.from_patterns("ai", [(0,), (1,), (0, 1)], [50, 50, 1])
    assert size(corpus, 2, repeats=2, jobs=1)["uncertain_share"] == 1


def test_the_distance_ignores_the_order_of_states_and_vowels_that_are_not_shared():
    first = Outcome(9, ("a", "y"), np.array([[0.9, 0.1], [0.2, 0.8]]), (0, 0, 0), True)
    second = Outcome(9, ("y", "aa", "a"), np.array([[0.4, 0.5, 0.1], [0.3, 0, 0.7]]), (0, 0, 0), True)
    assert first.compute_distance(second) == second.compute_distance(first) == pytest.approx((0.2 + 0) / 2)
