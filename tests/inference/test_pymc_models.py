"""A PyMC model is fitted, compared and saved like a vharmony model."""

import numpy as np
import pymc as pm
import pytest
import xarray as xr

import vharmony as vh


def build_normal_model():
    """The posterior of `mean` is Normal(1.5, 0.5)."""
    with pm.Model() as model:
        pm.Deterministic("twice", 2 * pm.Normal("mean"))
        pm.Normal("y", model["mean"], observed=[1.0, 2.0, 3.0])
    return model


@pytest.mark.parametrize(
    "scheme", ["auto", *(pytest.param(s, marks=pytest.mark.slow) for s in ("smc", "advi"))]
)
def test_a_conjugate_model(scheme, tmp_path):
    vh.save(vh.fit(build_normal_model(), scheme, draws=500), tmp_path / "fit.nc")
    summary = vh.summarise(vh.load(tmp_path / "fit.nc"))
    mean, twice = summary.estimates
    assert (mean.name, twice.name, summary.chains) == ("mean", "twice", 4)
    assert (mean.mean, mean.sd) == pytest.approx((1.5, 0.5), abs=0.08)
    assert summary.converged is (None if scheme == "advi" else True)
    assert "PyMC model" in str(summary)


@pytest.mark.slow
def test_schemes_are_compared():
    def sample_narrow(model, chains, draws, seed):
        values = np.random.default_rng(seed).normal(1.5, 0.25, (chains, draws))
        return xr.DataTree.from_dict({"posterior": xr.Dataset({"mean": (("chain", "draw"), values)})})

    comparison = vh.compare_schemes(build_normal_model(), ["nuts", sample_narrow])
    assert [row.spread_ratio for row in comparison.schemes] == pytest.approx([1, 0.5], abs=0.07)
    assert "narrow" in str(comparison)


@pytest.mark.parametrize(("means", "is_exchangeable"), [([0, 0], True), ([-1, 1], False)])
def test_states_are_aligned_only_if_exchangeable(means, is_exchangeable):
    with pm.Model(coords={"state": range(2)}) as model:
        centres = pm.Normal("centres", means, 5, dims="state")
        pm.NormalMixture("y", [0.5, 0.5], centres, observed=[-3.0, 3.0])
    values = np.random.default_rng(0).normal([-3, 3], 0.5, (4, 500, 2))
    values[::2] = values[::2, :, ::-1]
    raw = xr.DataTree.from_dict({"posterior": xr.Dataset({"centres": (("chain", "draw", "state"), values)})})
    assert vh.summarise(vh.fit(model, lambda *_: raw)).converged is is_exchangeable


@pytest.mark.slow
def test_a_hierarchy_over_a_mixture():
    with pm.Model() as model:
        vh.Mixture(vh.read("finnish")).to_pymc(prior={"emissions": pm.LogNormal("concentration")})
    tree = vh.fit(model)
    assert (vh.summarise(tree).scheme, vh.summarise(tree).converged) == ("compound", True)
    assert tree["posterior"]["emissions"].sel(vowel="ä", state=0).min() > 0.1


@pytest.mark.slow
def test_gibbs_steps_that_miss_an_empty_state_have_not_converged(data):
    corpus = vh.read(data / "cases/harmony/sparse-weights.txt", language="fin")
    tree = vh.fit(vh.Mixture(corpus).to_pymc(prior={"weights": 0.001}), seed=2)
    empty = (tree["posterior"]["weights"].min("state") < 1e-4).mean()
    assert not vh.summarise(tree).converged or 0.4 < empty < 0.6
