"""The harmony kernel against the declared model, and against an independent importance sampler."""

import numpy as np
import pytest
import xarray as xr
from scipy import special

import vharmony as vh
from benchmarks.verdict_corpora import Planted, build_corpus
from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.inference.diagnostics import Limits
from vharmony.inference.driver import SAMPLING
from vharmony.inference.harmony.kernel import GrammarKernel
from vharmony.inference.job import Job
from vharmony.inference.schemes import list_schemes
from vharmony.models.harmony import background, grammars


def declare_random_priors(model, rng):
    """Replace every prior that the kernel can read."""
    for name, prior in list(model.variables.items()):
        if name in model.background.terms:
            parameters = {"mu": rng.normal(0, 0.2, prior.shape), "sigma": rng.uniform(0.2, 1, prior.shape)}
            if rng.random() < 0.5:
                model.declare(name, "Normal", prior.dims, **parameters)
            else:
                model.declare(name, "StudentT", prior.dims, nu=rng.uniform(2, 9), **parameters)
        elif name != "transparency":
            probabilities = rng.dirichlet(np.ones(len(model.value_labels[name])), prior.shape)
            model.declare(name, "Categorical", prior.dims, p=probabilities)


@pytest.mark.parametrize("prior_seed", [None, 0, 1])
@pytest.mark.parametrize(
    "corpus",
    [
        Planted("atr", word_count=60, neutrals="opaque", direction="leftward").simulate_corpus(0),
        Planted(word_count=4000).simulate_corpus(0),
    ],
    ids=["small", "large"],
)
def test_the_compiled_density_is_the_declared_one(corpus, prior_seed):
    model = vh.Harmony(corpus)
    if prior_seed is not None:
        declare_random_priors(model, np.random.default_rng(prior_seed))
    assert "grammars" in list_schemes(model)
    kernel = GrammarKernel(Job(model, 8, 4, np.random.default_rng(0)), 0, 0, Limits())
    _, trace = kernel.step(*kernel.init(), 4, SAMPLING)
    declared = [model.log_likelihood(point) + model.log_prior(point) for point in model.iter_draws(trace)]
    assert model.compute_presence(trace).any()
    assert np.ptp(np.array(declared) - trace["lp"].ravel()) < 1e-5


def sample_by_importance(model, tiers, draw_count, rng):
    """Return weighted prior draws, for words of two or three vowels. It shares only the priors' tables."""
    feature_count, vowel_count = model.shapes["role"]

    def draw_indices(probabilities, shape):
        return (rng.random((draw_count, *shape, 1)) > np.cumsum(probabilities, -1)[..., :-1]).sum(-1)

    def draw_variable(name):
        return draw_indices(model.variables[name].parameters["p"], model.shapes[name])

    space = model.grammars
    is_present = space.combinations[draw_variable("combination")]
    gain = grammars.GAINS[draw_variable("gain")]
    binding = draw_variable("binding")
    is_leftward = draw_variable("direction")
    side, triggers, undergoes = np.moveaxis(np.array(grammars.ROLES)[draw_variable("role")], -1, 0)
    is_neutral = (side == 0) | ~space.in_domain[binding]
    transparency_prior = grammars.TRANSPARENCY_PRIOR[1 * is_neutral]
    transparency = grammars.TRANSPARENCIES[draw_indices(transparency_prior, (feature_count, vowel_count))]
    spread = background.SPREADS[draw_variable("spread")]
    concentration = background.CONCENTRATIONS[draw_variable("concentration")]
    terms = {}
    for name, term in model.background.terms.items():
        prior = model.variables[name].parameters
        sigma = term.sigma if name == "preference" else prior["sigma"]
        terms[name] = prior["mu"] + rng.standard_t(prior["nu"], (draw_count, *model.shapes[name])) * sigma
    is_carrier = np.where(side > 0, *np.moveaxis(model.is_carrier, -1, 0))
    full_side = side * (triggers * undergoes == 1) * is_carrier
    is_disharmonic = (full_side[..., :, None] * full_side[..., None, :] < 0) & space.is_bound[binding]
    gain = gain * is_present * is_disharmonic.any((2, 3))
    default_side = grammars.DEFAULT_SIDES[binding]

    def get_target_side(target):
        return side[..., target] * undergoes[..., target] * space.in_domain[binding, target]

    def compute_agreement(trigger, target):
        is_bound = space.is_bound[binding, trigger, target] & (side[..., trigger] != 0)
        return np.where(
            is_bound, side[..., trigger] * triggers[..., trigger], default_side
        ) * get_target_side(target)

    def compute_factor(prefix, vowel):
        if not prefix:
            return 2 * special.expit(gain * default_side * get_target_side(vowel) * (1 - is_leftward))
        previous = prefix[-1]
        agreement = np.where(
            is_leftward, compute_agreement(vowel, previous), compute_agreement(previous, vowel)
        )
        is_skipped = transparency[..., previous]
        return is_skipped * compute_factor(prefix[:-1], vowel) + (1 - is_skipped) * 2 * special.expit(
            gain * agreement
        )

    leans = np.sign(space.leanings)
    leans[space.features.index("height"), model.corpus.names.index("a")] = 0
    log_weights = np.zeros(draw_count)
    urns = {}
    for tier in tiers:
        for offset, vowel in enumerate(tier):
            position = 3 if offset and offset == len(tier) - 1 else offset
            logits = terms["frequency"] * (offset > 0) + terms["placement"][:, position]
            for option in range(vowel_count if offset else 0):
                previous = tier[offset - 1]
                logits[:, option] += spread * terms["preference"][:, previous * vowel_count + option]
                logits[:, option] += terms["copying"][:, 0] * (option == previous)
                logits[:, option] += terms["copying"][:, 1] * (offset == 2 and option == tier[0])
                logits[:, option] += terms["lean"] @ (leans[:, previous] * leans[:, option]) / 2
                logits[:, option] += np.log(compute_factor(tier[:offset], option)).sum(1)
            urn = urns.setdefault((position, tier[:offset]), [])
            probability = special.softmax(logits, 1)[:, vowel]
            log_weights += np.log(
                (concentration * probability + urn.count(vowel)) / (concentration + len(urn))
            )
            urn.append(vowel)
    draws = np.column_stack(
        [
            is_present,
            is_leftward,
            is_neutral[:, 0],
            transparency[:, 0],
            np.log(spread),
            terms["copying"][:, 0],
        ]
    )
    return draws, special.softmax(log_weights)


@pytest.mark.parametrize("has_custom_priors", [False, True])
def test_the_posterior_matches_importance_sampling(has_custom_priors):
    tiers = [(0, 1), (1, 0), (0, 0, 1), (2, 3), (3, 2, 2), (2, 4, 3), (1, 4, 0), (3, 3), (4, 2)]
    model = vh.Harmony(build_corpus("ieuoa", tiers))
    for name in ("frequency", "placement"):  # under their wide default priors, few draws would have weight
        model.declare(name, "StudentT", model.dims[name], nu=4, mu=0, sigma=0.2)
    if has_custom_priors:
        model.declare("copying", "StudentT", "distance", nu=9, mu=-0.5, sigma=0.3)
        model.declare("direction", "Categorical", "feature", p=[[0, 1], [0.5, 0.5], [0.1, 0.9]])
        model.declare("spread", "Categorical", p=special.softmax(-np.arange(14) / 3))
    prior_draws, weights = sample_by_importance(model, tiers, 150_000, np.random.default_rng(0))
    draws = model.stack_draws(vh.fit(model, "grammars", chains=8, draws=2500))
    is_neutral = (grammars.SIDES[draws["role"]] == 0) | ~model.grammars.in_domain[draws["binding"]]
    actual = np.column_stack(
        [
            model.compute_presence(draws),
            draws["direction"],
            is_neutral[:, 0],
            grammars.TRANSPARENCIES[draws["transparency"][:, 0]],
            np.log(background.SPREADS[draws["spread"]]),
            draws["copying"][:, 0],
        ]
    ).mean(0)
    expected = weights @ prior_draws
    assert 1 / (weights @ weights) > 300
    errors = np.sqrt(weights**2 @ (prior_draws - expected) ** 2) + 0.012 * prior_draws.std(0)
    errors += weights @ weights  # one effective draw: the oracle cannot resolve a rarer event
    assert (np.abs(actual - expected) < 3.5 * errors).all(), str(np.c_[actual, expected, errors].round(4))
    assert np.max(np.abs(prior_draws.mean(0) - expected) / errors) > 8, (
        "the posterior must differ from the prior"
    )


def test_a_declared_prior_changes_the_draws():
    model = vh.Harmony(Planted(word_count=100).simulate_corpus(0))
    model.declare("copying", "Normal", "distance", mu=[2, -1], sigma=0.01)
    copying = vh.fit(model, draws=200)["posterior"]["copying"]
    assert copying.mean(("chain", "draw")).values == pytest.approx([2, -1], abs=0.02)


@pytest.mark.parametrize(
    ("model_class", "name", "distribution", "dims", "parameters"),
    [
        (vh.Mixture, "weights", "Beta", "state", {"alpha": 2, "beta": 2}),
        (vh.Harmony, "copying", "Beta", "distance", {"alpha": 2, "beta": 2}),
        (vh.Harmony, "copying", "Normal", "distance", {"mu": lambda parameters, xp: parameters["lean"][0]}),
        (vh.Harmony, "direction", "Categorical", "feature", {"p": [0.2, 0.3, 0.5]}),
        (vh.Harmony, "spread", "Categorical", (), {"p": np.eye(14)[3]}),
        (vh.Harmony, "transparency", "Categorical", ("feature", "vowel"), {"p": np.full(10, 0.1)}),
        (vh.Harmony, "extra", "Normal", (), {}),
    ],
)
def test_a_kernel_is_not_used_with_a_prior_that_it_cannot_read(
    model_class, name, distribution, dims, parameters
):
    model = model_class(Planted(word_count=50).simulate_corpus(0))
    assert {"grammars", "hmc"} & set(list_schemes(model))
    model.declare(name, distribution, dims, **parameters)
    assert list_schemes(model) == ["auto", "nuts", "smc", "advi"]


@pytest.fixture(scope="module")
def fitted():
    model = vh.Harmony(Planted(word_count=300).simulate_corpus(0))
    return model, vh.fit(model, draws=200)


def test_a_fit_is_saved_loaded_and_scored_like_any_other(fitted, tmp_path):
    model, tree = fitted
    assert vh.summarise(tree).converged
    assert {"lp", "acceptance_rate", "diverging", "energy"} <= set(tree["sample_stats"].data_vars)
    vh.save(tree, tmp_path / "fit.nc")
    mixture = vh.fit(vh.Mixture(model.corpus))
    assert (
        vh.study.compare({"mixture": mixture, "harmony": vh.load(tmp_path / "fit.nc")}).index[0] == "harmony"
    )


def test_the_draws_of_any_scheme_get_the_derived_quantities(fitted):
    model, tree = fitted
    expected = tree["posterior"].to_dataset().isel(draw=slice(50))
    variables = expected[list(model.dims)].assign(harmony=~expected["harmony"])
    custom = vh.fit(model, lambda *_: xr.DataTree.from_dict({"posterior": variables}))
    xr.testing.assert_allclose(custom["posterior"].to_dataset(), expected)
    assert Posterior(model, custom).candidate.classes == Posterior(model, tree).candidate.classes


def test_a_subclass_does_not_inherit_the_compiled_sampler():
    class Tempered(vh.Harmony):
        def log_likelihood(self, parameters, xp=np):
            return super().log_likelihood(parameters, xp) / 2

    with pytest.raises(vh.InputError, match="grammars"):
        vh.fit(Tempered(Planted(word_count=50).simulate_corpus(0)), "grammars")


@pytest.mark.slow
def test_calibration():
    study = vh.study.calibration(vh.Harmony(Planted("height").simulate_corpus(0)), simulations=200, words=100)
    assert float(study["p_value"]) > 0.01
