"""The regression's declaration and kernel, against its density as SciPy computes it."""

import numpy as np
import pytest
from numba import njit
from scipy import sparse, special, stats

import vharmony as vh
from vharmony.inference.job import Job
from vharmony.inference.kernels.lanes import store_row
from vharmony.inference.regression.density import evaluate_density, set_position
from vharmony.inference.regression.kernel import RegressionKernel, sample_regression
from vharmony.inference.regression.whitening import whiten_points
from vharmony.inference.schemes import list_schemes, load_scheme
from vharmony.models.regression import LOG_CONCENTRATION_MU, LOG_CONCENTRATION_SIGMA, ChoiceTable, Regression

LOG_CONCENTRATION = LOG_CONCENTRATION_MU, LOG_CONCENTRATION_SIGMA
SMALL_COUNTS = [5, 1, 1, 1, 2, 2, 3, 2, 0, 1, 0, 2]
VARIED_COUNTS = [40, 1, 0, 2.5, 0.4, 7, 0, 0, 1, 900, 30, 3]


def build_regression(counts):
    """Return four contexts of three cells, with two unpooled coefficients and a family of four."""
    unpooled = np.column_stack([np.tile([1, 0, -1], 4), np.repeat([1, -1, 1, -1], 3) * np.tile([0, 1, 0], 4)])
    design = sparse.csr_array(np.hstack([unpooled, np.kron(np.eye(4), [[1], [0], [0]])]))
    return Regression(
        ChoiceTable(design, np.repeat(np.arange(4), 3), np.array(counts, float)),
        mu=np.r_[0.5, np.zeros(5)],
        sigma=np.r_[0.7, 0.5, np.full(4, 0.6)],
        families=np.r_[-1, -1, 0, 0, 0, 0],
        term_names=list("abcdefs"),
        term_weights=sparse.eye_array(7, format="csr"),
    )


def compute_log_likelihood(model, coefficients, concentration):
    """Return [draw], from `coefficients` [coefficient, draw]."""
    alpha = concentration * special.softmax((model.table.design @ coefficients).reshape(4, 3, -1), axis=1)
    counts = model.table.counts.reshape(4, 3, 1)
    by_cell = special.gammaln(alpha + counts) - special.gammaln(alpha)
    by_context = special.gammaln(concentration) - special.gammaln(concentration + counts.sum(1))
    return by_cell.sum((0, 1)) + by_context.sum(0)


def draw_from_prior(model, draw_count):
    """Return the coefficients [coefficient, draw], the scale and the concentration."""
    rng = np.random.default_rng(0)
    scale = abs(rng.standard_normal(draw_count))
    concentration = np.exp(rng.normal(*LOG_CONCENTRATION, draw_count))
    sigma = model.sigma[:, None] * np.where(model.families[:, None] < 0, 1, scale)
    return rng.normal(model.mu[:, None], sigma), scale, concentration


@pytest.mark.parametrize("seed", range(3))
def test_the_declared_likelihood_matches_scipy_in_numpy_and_jax(seed):
    import jax

    model = build_regression(VARIED_COUNTS)
    point = model.draw_prior(seed)
    (expected,) = compute_log_likelihood(model, point["coefficients"][:, None], point["concentration"])
    assert model.log_likelihood(point) == pytest.approx(expected)
    with jax.enable_x64(True):
        assert jax.jit(lambda values: model.log_likelihood(values, jax.numpy))(point) == pytest.approx(
            expected
        )


def test_contexts_may_differ_in_their_number_of_cells():
    table = ChoiceTable(
        sparse.eye_array(5, format="csr"), np.array([0, 0, 0, 1, 1]), np.array([1.0, 0, 0, 0, 1])
    )
    model = Regression(table, np.zeros(5), np.ones(5), np.zeros(5, int), [], sparse.csr_array((6, 0)))
    point = model.draw_prior(0) | {"coefficients": np.log([1, 2, 2, 1, 3])}
    assert model.log_likelihood(point) == pytest.approx(np.log(1 / 5 * 3 / 4))


@pytest.mark.slow
def test_the_compiled_density_and_its_gradient_are_the_declared_ones():
    kernel = RegressionKernel(Job(build_regression(VARIED_COUNTS), 8, 1, np.random.default_rng(0)))
    (state,) = kernel.init()
    model, work = kernel.model, state.work
    density = kernel.data, kernel.whitening, work
    z = 2 * state.z
    gradient = np.zeros_like(z)
    values = np.empty((1, z.shape[1]))

    def compute_declared(z):
        set_position(density, z)
        scale, concentration = np.exp(work.position[-2:])
        sigma = model.sigma[:, None] * np.where(model.families[:, None] < 0, 1, scale)
        jacobian = np.log((work.coefficients - model.mu[:, None]) / work.position[:-2]).sum(0) + np.log(scale)
        prior = stats.norm.logpdf(work.coefficients, model.mu[:, None], sigma).sum(0) + stats.halfnorm.logpdf(
            scale
        )
        prior += stats.norm.logpdf(np.log(concentration), *LOG_CONCENTRATION)
        return compute_log_likelihood(model, work.coefficients, concentration) + prior + jacobian

    njit(lambda density, z, gradient, out: store_row(out, 0, evaluate_density(density, z, gradient, True)))(
        density, z, gradient, values
    )
    assert np.ptp(values[0] - compute_declared(z)) < 1e-6
    steps = 1e-4 * np.eye(len(z))[..., None]
    differences = [(compute_declared(z + step) - compute_declared(z - step)) / 2e-4 for step in steps]
    assert gradient == pytest.approx(np.array(differences), abs=1e-4)

    set_position(density, z)
    points = np.vstack([work.coefficients, work.position[-2:]])
    assert whiten_points(model, kernel.whitening, points) == pytest.approx(z)


@pytest.fixture(scope="module")
def fitted():
    model = build_regression(SMALL_COUNTS)
    return model, vh.fit(model, chains=8, draws=1500)


def test_the_draws_match_importance_sampling_from_the_prior(fitted):
    model, tree = fitted
    coefficients, scale, concentration = draw_from_prior(model, 300_000)
    weights = special.softmax(compute_log_likelihood(model, coefficients, concentration))
    prior_draws = np.vstack([coefficients, scale, np.log(concentration)])
    mean = prior_draws @ weights
    sd = np.sqrt((prior_draws - mean[:, None]) ** 2 @ weights)

    posterior = tree["posterior"]
    draws = np.dstack([posterior["terms"], np.log(posterior["concentration"])]).reshape(-1, len(mean))
    assert not vh.summarise(tree).doubts
    assert np.abs((draws.mean(0) - mean) / sd).max() < 0.06
    assert draws.std(0) == pytest.approx(sd, rel=0.05)


def test_loo_matches_the_ratio_of_marginal_likelihoods(fitted):
    model, tree = fitted
    coefficients, _, concentration = draw_from_prior(model, 200_000)

    def compute_log_marginal(counts):
        return special.logsumexp(
            compute_log_likelihood(build_regression(counts), coefficients, concentration)
        )

    held_out = np.eye(12)[np.flatnonzero(SMALL_COUNTS)]
    expected = compute_log_marginal(SMALL_COUNTS) - [
        compute_log_marginal(SMALL_COUNTS - row) for row in held_out
    ]
    assert vh.study.loo(tree, model)["elpd_i"].values == pytest.approx(expected, abs=0.04)


def test_a_redeclared_prior_disables_the_kernel():
    model = build_regression(SMALL_COUNTS)
    assert list_schemes(model) == ["auto", "nuts", "smc", "advi"]
    assert load_scheme("auto", model) is sample_regression
    model.declare("scales", "Exponential", "family", lam=5)
    assert load_scheme("auto", model) is not sample_regression


@pytest.mark.slow
def test_its_kernel_agrees_with_nuts():
    (row,) = vh.compare_schemes(build_regression(SMALL_COUNTS), ["auto"], draws=2000).schemes
    assert (row.summary.scheme, row.summary.converged) == ("hmc", True)
    assert row.mean_error < 0.2
