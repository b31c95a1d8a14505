"""User-defined models are fitted as declared, and support everything that the built-in ones do."""

import subprocess
import sys
from itertools import product

import arviz as az
import numpy as np
import pytest
import xarray as xr
from arviz_stats.base import array_stats
from hypothesis import given
from hypothesis import strategies as st
from scipy.special import softmax

import vharmony as vh
from tests.inference.examples import Lapsing, LogLinear, TiedHMM
from tests.inference.oracle import TINY_CORPUS, compute_exact_posterior, compute_z_scores
from vharmony.inference.schemes import list_schemes
from vharmony.inference.trees import restore_model

EXAMPLES = [Lapsing, TiedHMM, LogLinear]
GENERAL_SCHEMES = ["auto", "nuts", "smc", "advi"]


class Doubled(vh.Mixture):
    """Every word counts twice, so the exact posterior is the mixture's for twice the corpus."""

    def likelihood_of(self, tiers):
        parent_likelihood = super().likelihood_of(tiers)
        return lambda parameters, xp: 2 * parent_likelihood(parameters, xp)


class FalseKernel(Doubled):
    kernel = "mixture"


class Renamed(vh.Mixture):
    pass


class Rewritten(vh.Mixture):
    kernel = "mixture"

    def likelihood_of(self, tiers):
        counts = tiers.vowel_counts(len(self.corpus.vowels))
        return lambda p, xp: xp.log(xp.exp(counts @ xp.log(p["emissions"]).T) @ p["weights"])


class Sparser(vh.Mixture):
    def __init__(self, corpus):
        super().__init__(corpus)
        self.declare("weights", "Dirichlet", "state", a=0.5)


class Asymmetric(vh.Mixture):
    """State 0 emits vowels uniformly, so only the others are exchangeable."""

    def likelihood_of(self, tiers):
        parent_likelihood, first = super().likelihood_of(tiers), np.arange(self.states)[:, None] == 0
        return lambda p, xp: parent_likelihood({**p, "emissions": xp.where(first, 1 / 3, p["emissions"])}, xp)


class Switch(vh.Model):
    """Vowels are independent. A discrete variable says whether they are all equally likely."""

    def __init__(self, corpus):
        super().__init__(corpus)
        self.declare("flat", "Bernoulli", p=0.3)
        self.declare("skew", "Normal")

    def likelihood_of(self, tiers):
        counts = tiers.vowel_counts(3)

        def log_probabilities(parameters, xp):
            scores = (1 - parameters["flat"]) * parameters["skew"] * np.arange(3)
            return counts @ (scores - xp.log(xp.sum(xp.exp(scores))))

        return log_probabilities


def compute_z_score(tree, name, expected):
    values = tree["posterior"][name].values.astype(float)
    return abs(values.mean((0, 1)) - expected) / array_stats.mcse(values, chain_axis=0, draw_axis=1)


@pytest.fixture(scope="module")
def doubled():
    return vh.fit(Doubled(TINY_CORPUS), draws=2000)


def test_a_subclass_matches_enumeration_and_not_its_parent(doubled):
    doubled_corpus = vh.Corpus.from_patterns(TINY_CORPUS.vowels, TINY_CORPUS.patterns, 2 * TINY_CORPUS.counts)
    assert (
        compute_z_scores(doubled.posterior, compute_exact_posterior(vh.Mixture(doubled_corpus))[0]).max()
        < 4.5
    )
    assert compute_z_scores(doubled.posterior, compute_exact_posterior(vh.Mixture(TINY_CORPUS))[0]).max() > 10
    summary = vh.summarise(doubled)
    assert (summary.model, summary.scheme, summary.converged) == ("Doubled", "nuts", True)
    assert {"lp", "diverging", "energy", "acceptance_rate"} <= set(doubled["sample_stats"])
    model, draw = Doubled(TINY_CORPUS), doubled["posterior"].isel(chain=0, draw=0)
    (parameters,) = model.iter_draws(draw)
    lp = model.log_likelihood(parameters) + model.log_prior(parameters)
    assert doubled["sample_stats"]["lp"][0, 0] == pytest.approx(lp)


def test_a_subclass_fit_is_rejected_by_the_parent_class(doubled):
    with pytest.raises(vh.InputError, match="cannot rebuild Doubled"):
        restore_model(doubled)
    with pytest.raises(vh.InputError, match="not a fit of Mixture"):
        vh.Mixture(TINY_CORPUS).extend(doubled)
    with pytest.raises(vh.InputError, match="responsibilities"):
        Doubled(TINY_CORPUS).state_probabilities(doubled)
    with pytest.warns(UserWarning, match="do not sum to 1"):
        assert "posterior_predictive" not in Doubled(TINY_CORPUS).extend(
            doubled.isel(draw=[0], missing_dims="ignore")
        )


def test_parent_class_draws_fail_the_stein_check_of_a_subclass(doubled):
    assert vh.summarise(vh.fit(Doubled(TINY_CORPUS), lambda *_: doubled)).converged
    (failure,) = vh.summarise(
        vh.fit(Doubled(TINY_CORPUS), lambda *_: vh.fit(vh.Mixture(TINY_CORPUS), draws=2000))
    ).doubts
    assert "Stein" in failure


@pytest.mark.parametrize("model_class", [Doubled, FalseKernel, Sparser, Lapsing])
def test_a_mismatched_kernel_is_not_used(model_class):
    assert list_schemes(model_class(TINY_CORPUS)) == GENERAL_SCHEMES
    with pytest.raises(vh.InputError, match="Choose from: auto, nuts"):
        vh.fit(model_class(TINY_CORPUS), "collapsed-gibbs")
    with model_class(TINY_CORPUS).to_pymc(), pytest.raises(vh.InputError, match="needs NUTS"):
        vh.CollapsedGibbs()


@pytest.mark.parametrize("model_class", [Renamed, Rewritten])
def test_a_matching_kernel_is_used(model_class):
    actual, expected = (
        vh.fit(model(TINY_CORPUS), "blocked-gibbs", draws=50) for model in (model_class, vh.Mixture)
    )
    xr.testing.assert_equal(actual["posterior"].dataset, expected["posterior"].dataset)


def test_a_likelihood_set_on_an_instance_disables_the_kernel():
    model = vh.Mixture(TINY_CORPUS)
    model.likelihood_of = Doubled(TINY_CORPUS).likelihood_of
    assert list_schemes(model) == GENERAL_SCHEMES


def test_state_kinds_follow_the_symmetry_of_the_posterior():
    assert Asymmetric(TINY_CORPUS, 3).state_kinds.tolist() == [0, 1, 1]
    assert TiedHMM(TINY_CORPUS, 3).state_kinds.tolist() == [0, 0, 0]
    assert vh.HMM(TINY_CORPUS, 3, prior={"initial": [1, 2, 1]}).state_kinds.tolist() == [0, 1, 0]


@pytest.mark.parametrize("model_class", EXAMPLES)
def test_words_drawn_from_the_likelihood_have_its_probabilities(model_class, monkeypatch):
    monkeypatch.setattr("vharmony.models.simulation.MAX_ENUMERATED_TIER_COUNT", 9)
    patterns = [tier for length in (1, 3, 4) for tier in product(range(3), repeat=length)]
    model = model_class(vh.Corpus.from_patterns("aeu", patterns))
    parameters = model.draw_prior(1)
    simulated = model.simulate(parameters, lengths=[1, 3, 4] * 20_000)
    expected = np.exp(model.rebuild_with(simulated).log_probabilities(parameters)) * 20_000
    assert ((simulated.counts - expected) ** 2 / expected).sum() < 170  # χ² with 108 degrees of freedom


@pytest.mark.parametrize(
    "model_class",
    [
        pytest.param(model_class, marks=[pytest.mark.slow] * (model_class is not LogLinear))
        for model_class in EXAMPLES
    ],
)
def test_an_example_is_fitted_saved_and_cross_validated(model_class, tmp_path):
    model = model_class(vh.read("finnish").sample(200))
    vh.save(vh.fit(model, draws=500), tmp_path / "fit.nc")
    tree = vh.load(tmp_path / "fit.nc")
    summary = vh.summarise(tree)
    assert summary.converged
    assert summary.title in str(summary)
    assert [estimate.name for estimate in summary.estimates] == list(az.summary(tree).index)
    assert az.loo(model.extend(tree)).elpd == pytest.approx(float(vh.study.loo(tree, model)["elpd"]))


@pytest.mark.slow
@pytest.mark.parametrize("model_class", EXAMPLES)
def test_an_examples_schemes_agree(model_class):
    comparison = vh.compare_schemes(model_class(vh.read("finnish")))
    assert comparison.reference.summary.converged
    for row in comparison.schemes:
        assert row.mean_error < (0.2 if row.summary.exact else 0.5)
        assert row.summary.converged or not row.summary.exact


@pytest.mark.slow
@pytest.mark.parametrize("model_class", EXAMPLES)
def test_an_example_is_calibrated(model_class):
    model = model_class(vh.Corpus.from_patterns(vh.read("finnish").vowels[:4], [(0, 1, 2), (2, 3)]))
    assert vh.study.calibration(model, simulations=20, words=50, jobs=1)["passed"]


@pytest.mark.slow
@pytest.mark.parametrize("scheme", ["auto", "smc"])
def test_a_discrete_variable_is_sampled_by_pymc(scheme, tmp_path):
    model, grid = Switch(TINY_CORPUS), np.linspace(-6, 6, 401)
    points = [{"flat": flat, "skew": skew} for flat in (0, 1) for skew in grid]
    weights = softmax([model.log_likelihood(point) + model.log_prior(point) for point in points])
    tree = vh.fit(model, scheme)
    assert vh.summarise(tree).converged
    for name in model.dims:
        assert compute_z_score(tree, name, weights @ [point[name] for point in points]) < 4.5
    vh.save(model.extend(tree), tmp_path / "fit.nc")


PRIORS = {
    "Normal": {"mu": 1, "sigma": 2},
    "HalfNormal": {"sigma": "scale"},
    "LogNormal": {"mu": lambda p, xp: xp.log(p["scale"]), "sigma": 0.5},
    "StudentT": {"nu": 4, "sigma": "scale"},
    "Laplace": {"mu": 1, "b": 2},
    "Logistic": {"mu": 1, "s": 2},
    "Exponential": {"lam": 3},
    "Gamma": {"alpha": 2, "beta": "scale"},
    "Beta": {"alpha": 2, "beta": 3},
    "Uniform": {"lower": -1, "upper": "scale"},
    "Dirichlet": {"a": [1, 2, 3]},
}


class AllPriors(LogLinear):
    def __init__(self, corpus):
        super().__init__(corpus)
        self.declare("scale", "Gamma", alpha=3, beta=2)
        for name, parameters in PRIORS.items():
            self.declare(name, name, "vowel", **parameters)


def test_scipy_pymc_and_jax_agree_on_every_prior():
    import jax
    from pymc.model.transform.conditioning import remove_value_transforms

    from vharmony.inference.unconstrained import Unconstrained

    model, settings = AllPriors(TINY_CORPUS), dict(jax.config.values)
    point, space = model.draw_prior(3), Unconstrained(model)
    lp = model.log_prior(point) + model.log_likelihood(point)
    assert remove_value_transforms(model.to_pymc()).compile_logp(mode="FAST_COMPILE")(point) == pytest.approx(
        lp
    )
    z = space.to_z(point)
    values, densities = space.to_parameters(np.vstack([z, z + 1e-6 * np.eye(space.size)]))
    assert densities[0] == pytest.approx(lp)
    free = space.layout.pack(values | {"Dirichlet": values["Dirichlet"][:, :-1]})
    assert space.log_density(z) == pytest.approx(
        lp + np.linalg.slogdet((free[1:] - free[0]) / 1e-6)[1], abs=1e-3
    )
    assert {name: jax.config.values[name] for name in settings} == settings


@pytest.mark.parametrize(
    ("declaration", "message"),
    [
        (("Cauchy", (), {}), "Choose from: Normal"),
        (("Normal", (), {"sd": 1}), "takes mu, sigma"),
        (("Normal", "feature", {}), "coords"),
        (("Normal", "state", {}), "self.states"),
        (("Normal", (), {"sigma": "later"}), "Declare that first"),
    ],
)
def test_an_invalid_declaration_raises(declaration, message):
    with pytest.raises(vh.InputError, match=message):
        LogLinear(TINY_CORPUS).declare("x", *declaration[:2], **declaration[2])


@pytest.mark.parametrize(
    ("wrap", "message"),
    [(lambda logs: logs.sum(), "one value for each tier"), (np.asarray, "functions of `xp`")],
)
def test_an_invalid_likelihood_raises(wrap, message):
    class Wrong(LogLinear):
        def likelihood_of(self, tiers):
            likelihood = super().likelihood_of(tiers)
            return lambda parameters, xp: wrap(likelihood(parameters, xp))

    with pytest.raises(vh.InputError, match=message):
        vh.fit(Wrong(TINY_CORPUS))


@pytest.mark.slow
def test_a_hierarchy_with_an_unbounded_density():
    model = LogLinear(vh.read("finnish").sample(40))
    model.declare("scale", "HalfNormal")
    model.declare("bias", "Normal", "vowel", sigma="scale")
    tree = vh.fit(model)
    assert 0.2 < tree["posterior"]["scale"].median() < 2
    assert vh.summarise(tree).min_ess > 400


@pytest.mark.slow
@pytest.mark.parametrize("seed", range(2))
def test_nuts_does_not_converge_on_the_half_of_a_posterior_where_no_state_is_empty(seed):
    class Uncompiled(vh.Mixture):
        kernel = None

    corpus = vh.Corpus.from_patterns("ae", [(0,) * 3, (1,) * 3], [4, 3])
    tree = vh.fit(Uncompiled(corpus, prior={"weights": 0.001}), "nuts", seed=seed)
    assert (tree["posterior"]["weights"].min("state") < 1e-4).any()
    expected = compute_exact_posterior(vh.Mixture(corpus, prior={"weights": 0.001}))[0]
    assert not vh.summarise(tree).converged or compute_z_scores(tree.posterior, expected).max() < 4.5


@given(st.floats(0.5, 5), st.booleans())
def test_a_model_is_rebuilt_with_its_own_options(scale, uses_keywords):
    model = LogLinear(corpus=TINY_CORPUS, scale=scale) if uses_keywords else LogLinear(TINY_CORPUS, scale)
    rebuilt = model.rebuild_with(model.simulate())
    assert (rebuilt.options, rebuilt.corpus.name) == ({"scale": scale}, "simulated")
    assert Lapsing(TINY_CORPUS, prior=scale).rebuild_with(states=3).prior["weights"].tolist() == [scale] * 3


def test_the_built_in_models_are_fitted_without_pymc_or_blackjax():
    code = "import sys, vharmony as vh; str(vh.summarise(vh.fit(vh.HMM(vh.read('finnish')))))"
    code += "; print({'pymc', 'blackjax'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", code], text=True).strip() == "set()"
