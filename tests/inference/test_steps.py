"""The PyMC declarations and steps."""

import subprocess
import sys

import numpy as np
import pymc as pm
import pytest
from scipy.integrate import trapezoid

import vharmony as vh
from tests.inference.oracle import TINY_CORPUS, compute_exact_posterior, compute_z_scores
from vharmony.inference.labels.relabelling import permute_tree

MODELS_AND_STEPS = [(vh.Mixture, vh.CollapsedGibbs), (vh.HMM, vh.ForwardBackward)]
SAMPLE_OPTIONS = {
    "chains": 2,
    "cores": 1,
    "tune": 100,
    "random_seed": 1,
    "quiet": True,
    "compute_convergence_checks": False,
}


@pytest.fixture(autouse=True)
def uncompiled():
    """Compiling PyMC's graphs takes far longer than these tiny models take to sample."""
    import pytensor

    with pytensor.config.change_flags(mode="FAST_COMPILE"):
        yield


@pytest.mark.parametrize(("model_class", "step"), MODELS_AND_STEPS)
def test_a_step_matches_enumeration(model_class, step):
    model = model_class(TINY_CORPUS, prior={"emissions": 0.5})
    with model.to_pymc():
        raw = pm.sample(1000, step=step(), **SAMPLE_OPTIONS)
    assert raw["posterior"]["emissions"].dims == ("chain", "draw", "state", "vowel")
    assert compute_z_scores(vh.relabel(raw)["posterior"], compute_exact_posterior(model)[0]).max() < 4.5


@pytest.mark.parametrize("model_class", [vh.Mixture, vh.HMM])
def test_the_declaration_has_the_models_density_and_predictions(model_class):
    model = model_class(TINY_CORPUS)
    parameters = model.draw_prior(0)
    with model.to_pymc() as declared:
        prior = pm.sample_prior_predictive(5, random_seed=0)
    assert prior["prior_predictive"]["counts"].shape == (1, 5, 3 + 2)  # and the unseen ones of each length
    assert np.all(prior["prior_predictive"]["counts"].sum("pattern") == TINY_CORPUS.counts.sum())
    fixed = pm.do(declared, parameters)
    assert fixed.point_logps(round_vals=9)["counts"] == pytest.approx(model.log_likelihood(parameters))
    expected = np.exp(model.log_probabilities(parameters)) * [1, 3, 3]
    expected = [*expected, 3 - expected[1:].sum(), 1 - expected[0]]
    assert pm.draw(fixed["counts"], 500, random_seed=0).mean(0) == pytest.approx(expected, abs=0.1)
    with declared:
        predicted = pm.sample_posterior_predictive(vh.fit(model, "hmc", draws=5), progressbar=False)
    assert predicted["posterior_predictive"]["counts"].shape == (4, 5, 5)


def test_inside_a_larger_model_the_step_reads_the_current_concentration():
    corpus = vh.Corpus.from_patterns("aeu", [(0,) * 6, (1,) * 6], [2, 2])
    with pm.Model():
        alpha = pm.Uniform("alpha", 0.1, 4)
        vh.Mixture(corpus).to_pymc(prior={"emissions": alpha}, name="words")
        step = vh.CollapsedGibbs()
        raw = pm.sample(700, step=[step, pm.Metropolis([alpha])], **SAMPLE_OPTIONS)
    assert [value.name for value in step.vars] == ["words::weights_simplex__", "words::emissions_simplex__"]
    grid = np.linspace(0.1, 4, 200)
    density = np.exp(
        [compute_exact_posterior(vh.Mixture(corpus, prior={"emissions": value}))[1] for value in grid]
    )
    expected = trapezoid(grid * density, grid) / trapezoid(density, grid)
    assert raw["posterior"]["alpha"].mean() == pytest.approx(expected, abs=0.08)
    aligned = vh.relabel(raw, name="words")["posterior"]["words::emissions"]
    assert aligned.mean(("chain", "draw"))[0, 0] > 0.7


@pytest.mark.parametrize(
    "extend",
    [
        lambda model: pm.Potential("extra", model["weights"][0]),
        lambda model: pm.Normal("extra", pm.Deterministic("first", model["emissions"][0, 0]), observed=1.0),
        lambda model: pm.Normal("extra", model["weights"][1]),
    ],
)
def test_a_step_refuses_a_model_that_changes_its_conditional(extend):
    with vh.Mixture(TINY_CORPUS).to_pymc() as model:
        extend(model)
        with pytest.raises(vh.InputError, match="extra depends on"):
            vh.CollapsedGibbs()


def test_a_step_refuses_other_variables_and_other_models():
    with vh.HMM(TINY_CORPUS).to_pymc():
        other = pm.Normal("other")
        for build_step in (vh.CollapsedGibbs, lambda: vh.ForwardBackward([other])):
            with pytest.raises(vh.InputError, match="and no others"):
                build_step()


def test_default_sampling_forks_safely_after_jax_and_preserves_its_settings():
    script = """
import jax, pymc as pm, vharmony as vh
assert jax.numpy.ones(3).sum() == 3
with vh.HMM(vh.read("finnish")).to_pymc():
    tree = vh.relabel(pm.sample(200, tune=50, cores=2, chains=2, step=vh.ForwardBackward(), quiet=True))
assert tree.posterior["emissions"].sel(vowel="ä", state=0).mean() > 0.2
assert jax.numpy.ones(3).dtype == "float32"
"""
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, timeout=240)
    assert process.returncode == 0, process.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("model_class", "step"), MODELS_AND_STEPS)
def test_steps_agree_with_pymcs_nuts(model_class, step):
    import pytensor

    model = model_class(vh.read("finnish"))
    start = vh.fit(model)["posterior"].mean(("chain", "draw"))
    with pytensor.config.change_flags(mode="Mode"), model.to_pymc():
        gibbs_draws = vh.relabel(pm.sample(step=step(), random_seed=0))["posterior"]
        initvals = {name: start[name].values for name in model.dims}
        nuts_draws = vh.relabel(pm.sample(initvals=initvals, nuts_sampler="pymc", random_seed=0))["posterior"]
    for name in model.dims:
        difference = (
            gibbs_draws[name].mean(("chain", "draw")) - nuts_draws[name].mean(("chain", "draw"))
        ) / nuts_draws[name].std(("chain", "draw"))
        assert abs(difference).max() < 0.3


def test_two_models_in_one_are_sampled_relabelled_and_saved(tmp_path):
    corpus = vh.Corpus.from_patterns("aeu", [(0,) * 6, (1,) * 6], [4, 4])
    with pm.Model(name="outer"):
        vh.Mixture(corpus).to_pymc()
        with pytest.raises(vh.InputError, match="name="):
            vh.HMM(corpus).to_pymc()
        vh.HMM(corpus).to_pymc(name="chain")
        raw = pm.sample(50, step=[vh.CollapsedGibbs(), vh.ForwardBackward()], **SAMPLE_OPTIONS)
    prefixes = "outer::", "outer::chain::"
    for prefix in prefixes:
        raw = permute_tree(raw, np.resize([[0, 1], [1, 0]], (2, 50, 2)), prefix)
    vh.save(vh.relabel(raw), tmp_path / "both.nc")
    for prefix in prefixes:
        assert vh.load(tmp_path / "both.nc")["posterior"][prefix + "emissions"][..., 0, 0].min() > 0.5
    with pytest.raises(vh.InputError, match="Its names: outer, outer::chain"):
        vh.relabel(raw, name="other")


def test_relabelling_warns_of_random_concentrations_that_differ_by_state():
    with pm.Model():
        alpha = pm.Uniform("alpha", 1, 2)
        vh.Mixture(TINY_CORPUS).to_pymc(prior={"weights": alpha * np.array([9, 1])})
        raw = pm.sample(20, step=[vh.CollapsedGibbs(), pm.Metropolis([alpha])], **SAMPLE_OPTIONS)
    with pytest.warns(UserWarning, match="random and differ by state"):
        vh.relabel(raw)


def test_predictive_draws_raise_no_warning(recwarn):
    with vh.Mixture(TINY_CORPUS).to_pymc() as model:
        pm.draw(pm.do(model, vh.Mixture(TINY_CORPUS).draw_prior())["counts"], mode="NUMBA")
    assert not [warning for warning in recwarn if "object mode" in str(warning.message)]
