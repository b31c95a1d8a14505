"""A saved harmony fit keeps its meaning when a table of values changes."""

import json
from pathlib import Path

import numpy as np
import pytest

import vharmony as vh
from vharmony.inference.trees import restore_model
from vharmony.models.harmony import grammars

WORDS = "talo kala pöytä kylä metsä tuli kukka lintu käsi sydän jalka nenä silmä korva koira kissa"
UNLABELLED_FIT = Path(__file__).parents[2] / "fixtures" / "harmony-format-1.nc"
"""A fit of WORDS, saved with indices only."""
RECORDED_LOG_LIKELIHOOD = -57.97149202259931


def build_model():
    return vh.Harmony(vh.read(WORDS.split(), language="fin"))


def set_bindings(monkeypatch, bindings):
    monkeypatch.setattr(grammars, "BINDINGS", bindings)
    monkeypatch.setattr(grammars, "DEFAULT_SIDES", np.array([row.has_default for row in bindings], float))


def compute_mean_log_likelihood(tree):
    model = build_model()
    return np.mean([model.log_likelihood(draw) for draw in model.iter_draws(tree)])


def test_labels_are_unique():
    for labels in build_model().value_labels.values():
        assert len(set(labels)) == len(labels)


def test_a_fit_without_labels_is_migrated():
    tree = vh.load(UNLABELLED_FIT)
    assert json.loads(tree["posterior"]["combination"].attrs["value_labels"])[:2] == ["none", "backness"]
    assert compute_mean_log_likelihood(tree) == pytest.approx(RECORDED_LOG_LIKELIHOOD)
    assert [estimate.name for estimate in vh.summarise(tree).estimates] == ["copied", "reported_strength"]
    assert restore_model(tree).corpus.patterns == build_model().corpus.patterns


def test_inserting_a_binding_changes_no_saved_fit(monkeypatch, tmp_path):
    vh.save(vh.fit(build_model(), draws=20, budget=0), tmp_path / "fit.nc")
    trees = vh.load(tmp_path / "fit.nc"), vh.load(UNLABELLED_FIT)
    expected = list(map(compute_mean_log_likelihood, trees))
    original_bindings = [build_model().stack_draws(tree)["binding"] for tree in trees]

    new_binding = grammars.Binding("low targets", lambda a, b: b.is_low, {"rounding": 0.01})
    set_bindings(monkeypatch, (grammars.BINDINGS[0], new_binding, *grammars.BINDINGS[1:]))
    assert list(map(compute_mean_log_likelihood, trees)) == pytest.approx(expected)
    for tree, bindings in zip(trees, original_bindings, strict=True):
        assert np.array_equal(build_model().stack_draws(tree)["binding"], bindings + (bindings > 0))


def test_a_value_that_the_model_lacks_raises(monkeypatch):
    set_bindings(monkeypatch, tuple(row for row in grammars.BINDINGS if row.name != "mid vowels"))
    with pytest.raises(vh.InputError, match="mid vowels"):
        build_model().score(vh.load(UNLABELLED_FIT))
