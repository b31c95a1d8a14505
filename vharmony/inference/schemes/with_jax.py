"""BlackJAX's NUTS, tempered SMC and full-rank ADVI, for any model whose variables are continuous.

Each starts from Laplace's approximation at a mode, and works in coordinates x that make that a standard
normal. No move takes a chain to another mode. Where several have mass, chains start in each, and R-hat
detects it.
"""

import math
from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import blackjax
import jax
import jax.numpy as jnp
import numpy as np
import optax
from blackjax.smc import extend_params, resampling
from blackjax.vi import fullrank_vi
from numpy.random import Generator
from scipy.optimize import Bounds, minimize
from scipy.special import gammaln, softmax

from vharmony.errors import InputError
from vharmony.inference.driver import NUTS_TARGET_ACCEPT, Kernel, Run, Trace, Window, sample_with_restarts
from vharmony.inference.job import Draws, Job, check_start
from vharmony.inference.kernels.compiled import map_on_threads
from vharmony.inference.modes.search import MAX_LOG_DENSITY_GAP, MIN_STARTING_MASS
from vharmony.inference.schemes.approximations import MIN_PARETO_DRAW_COUNT
from vharmony.inference.unconstrained import Unconstrained
from vharmony.models.tiers import Floats

DEFAULT_TUNE = 500
SCAN_LENGTH = 250
"""The number of draws or iterations in one compiled call."""
NUTS_STATS = {
    "diverging": "is_divergent",
    "energy": "energy",
    "acceptance_rate": "acceptance_rate",
    "n_steps": "num_integration_steps",
    "tree_depth": "num_trajectory_expansions",
}
SMC_REFERENCE_NU = 5.0
"""The degrees of freedom of the Student t from which SMC tempers."""
MAX_STAGE_COUNT = 100


class Whitening(NamedTuple):
    """The affine map z = centre + scale @ x."""

    centre: Floats
    scale: Floats

    def to_z(self, x: Any) -> Any:
        """Return the unconstrained coordinates of `x` [..., axis]."""
        return self.centre + x @ self.scale.T

    def transform_density(self, space: Unconstrained) -> Callable[[jax.Array], jax.Array]:
        """Return the log density of x, up to a constant."""
        return lambda x: space.trace_log_density(self.to_z(x))


class NutsChain(NamedTuple):
    """One chain, with BlackJAX's state and its adapted parameters."""

    whitening: Whitening
    rng: Generator
    state: Any
    parameters: dict[str, Any]


class NutsKernel(Kernel[NutsChain]):
    """NUTS (Hoffman & Gelman 2014). `init` runs BlackJAX's window adaptation, so there are no `windows`."""

    name = "nuts"
    walkers_per_block = 1
    max_step_count = SCAN_LENGTH
    allows_thinning = False  # its draws are nearly independent

    def __init__(self, job: Job, tune: int, start: str) -> None:
        super().__init__(job)
        self.space = space = Unconstrained(job.model)
        self.target_accept = NUTS_TARGET_ACCEPT
        if start == "modes" and space.size:
            self.whitenings = _fit_laplace(job, space)
        else:
            points = [job.model.draw_prior(job.rng) for _ in range(job.chains)]
            centres = space.to_z({name: [point[name] for point in points] for name in job.model.dims})
            self.whitenings = [Whitening(centre, np.eye(space.size)) for centre in centres]

        def run_adaptation(whitening: Whitening, seed: Any, x: Any, target_accept: Any) -> Any:
            adaptation = blackjax.window_adaptation(
                blackjax.nuts,
                whitening.transform_density(space),
                target_acceptance_rate=target_accept,
                adaptation_info_fn=lambda *_: None,
            )
            return adaptation.run(jax.random.key(seed), x, max(tune, 1))[0]

        def run_scan(whitening: Whitening, seed: Any, state: Any, parameters: dict[str, Any]) -> Any:
            def step(state: Any, key: jax.Array) -> Any:
                state, info = blackjax.nuts(whitening.transform_density(space), **parameters).step(key, state)
                stats = {name: getattr(info, field) for name, field in NUTS_STATS.items()}
                return state, stats | {
                    "step_size": parameters["step_size"],
                    "z": whitening.to_z(state.position),
                }

            return jax.lax.scan(step, state, jax.random.split(jax.random.key(seed), SCAN_LENGTH))

        self.run_adaptation = space.compile_function(run_adaptation)
        self.run_scan = space.compile_function(run_scan)

    def init(self) -> list[NutsChain]:
        def init_chain(whitening: Whitening, rng: Generator) -> NutsChain:
            x = rng.uniform(-1, 1, self.space.size)
            return NutsChain(
                whitening, rng, *self.run_adaptation(whitening, rng.integers(2**63), x, self.target_accept)
            )

        return map_on_threads(init_chain, self.whitenings, self.job.rng.spawn(self.job.chains))

    def step(self, state: NutsChain, step_count: int, window: Window) -> tuple[NutsChain, Trace]:
        new_state, trace = self.run_scan(
            state.whitening, state.rng.integers(2**63), state.state, state.parameters
        )
        return state._replace(state=new_state), {
            name: values[None, :step_count] for name, values in trace.items()
        }

    def estimate_cost(self, state: NutsChain) -> float:
        """Return a nominal cost: enough for a thread, and too little to shorten a scan."""
        return 1e4

    def to_draws(self, trace: Trace) -> Draws:
        stats = {name: values for name, values in trace.items() if name != "z"}
        return _build_draws(self.job, self.space, trace["z"], stats, exact=True, scheme=self.name)

    def run_chains(self, draw_count: int, target_accept: float) -> Draws:
        """Warm up and sample. The next call is whitened by the moments of these draws."""
        if not self.space.size:
            return self.to_draws({"z": np.zeros((self.job.chains, draw_count, 0))})
        self.target_accept = target_accept
        run = Run(self)
        draws = run.sample(draw_count)
        z = run.chains["z"]
        if z.shape[1] > 5 * self.space.size:
            covariances = [np.cov(chain.T) + 1e-12 * np.eye(self.space.size) for chain in z]
            self.whitenings = list(map(Whitening, z.mean(axis=1), np.linalg.cholesky(covariances)))
        return draws


def sample_auto(job: Job) -> Draws:
    """Run NUTS until its checks pass."""
    return sample_with_restarts(job, NutsKernel(job, DEFAULT_TUNE, "modes").run_chains)


def sample_nuts(
    job: Job, *, tune: int = DEFAULT_TUNE, target_accept: float = NUTS_TARGET_ACCEPT, start: str = "modes"
) -> Draws:
    """Run NUTS once."""
    check_start(start)
    if not 0 < target_accept < 1:
        raise InputError(f"target_accept must lie between 0 and 1, not {target_accept}.")
    return NutsKernel(job, tune, start).run_chains(job.draws, target_accept)


def sample_smc(job: Job) -> Draws:
    """Run adaptive tempering from a Student t, with HMC moves. Each chain is an independent run.

    Systematic resampling keeps particles with a common ancestor adjacent, so that they lower the ESS.
    """
    space = Unconstrained(job.model)
    if not space.size:
        return _build_draws(job, space, np.zeros((job.chains, job.draws, 0)), {}, exact=True)
    particle_count = max(job.draws, 200)  # the bias falls with the number of particles
    nu = SMC_REFERENCE_NU

    def compute_log_reference(x: jax.Array) -> jax.Array:
        return -(nu + space.size) / 2 * jnp.log1p(x @ x / nu)

    @space.compile_function
    def run_stage(whitening: Whitening, seed: Any, state: Any, step_size: Any) -> Any:
        def move_particle(key: jax.Array, *arguments: Any, **options: Any) -> Any:
            jitter_key, key = jax.random.split(key)  # so that some steps are small enough for narrow regions
            jittered = step_size * jax.random.uniform(jitter_key)
            return blackjax.hmc.build_kernel()(key, *arguments, jittered, **options, num_integration_steps=8)

        def compute_log_ratio(x: jax.Array) -> jax.Array:
            log_ratio = whitening.transform_density(space)(x) - compute_log_reference(x)
            return jnp.nan_to_num(log_ratio, nan=-jnp.inf)

        sampler = blackjax.adaptive_tempered_smc(
            compute_log_reference,
            compute_log_ratio,
            move_particle,
            blackjax.hmc.init,
            extend_params({"inverse_mass_matrix": jnp.ones(space.size)}),
            resampling.systematic,
            target_ess=0.6,
            num_mcmc_steps=3,
            batch_size=8,
        )
        state, info = sampler.step(jax.random.key(seed), state)
        return state, info.ancestors, info.update_info.acceptance_rate.mean(axis=-1)

    def run_population(whitening: Whitening, rng: Generator) -> tuple[Floats, Floats, Floats]:
        """Return the particles, their acceptance rates, and their outward drift after the tempering."""
        x = rng.standard_normal((particle_count, space.size))
        x *= np.sqrt(nu / rng.chisquare(nu, (particle_count, 1)))
        state = blackjax.smc.tempered.TemperedSMCState(x, np.full(particle_count, 1 / particle_count), 0.0)
        step_size = 0.5
        drift = np.zeros(particle_count)
        posterior_stage_count = 0
        for _ in range(MAX_STAGE_COUNT):
            log_radii = np.log1p(np.square(state.particles).sum(1))
            posterior_stage_count += int(state.tempering_param > 1 - 1e-9)
            state, ancestors, rates = run_stage(whitening, rng.integers(2**63), state, step_size)
            step_size = min(step_size * math.exp(2 * (np.nan_to_num(rates).mean() - 0.8)), 1.0)
            if posterior_stage_count:
                drift = (drift - log_radii)[ancestors] + np.log1p(np.square(state.particles).sum(1))
            if posterior_stage_count == 4:
                return whitening.to_z(state.particles), rates, drift
        raise InputError(f"Tempering had not reached the posterior after {MAX_STAGE_COUNT} stages. Use nuts.")

    populations = map_on_threads(run_population, _fit_laplace(job, space), job.rng.spawn(job.chains))
    z, rates, drift = map(np.array, zip(*populations, strict=True))
    doubts: tuple[str, ...] = ()
    # A reference that is too narrow biases every run in the same way, which R-hat cannot detect.
    if drift.mean() > 3 * drift.std() / math.sqrt(drift.size):
        doubts = (
            "The particles were still spreading at the end, so the weights missed part of the posterior.",
        )
    retained = np.sort(job.rng.choice(particle_count, job.draws, replace=False))
    return _build_draws(
        job, space, z[:, retained], {"acceptance_rate": rates[:, retained]}, exact=True, doubts=doubts
    )


def fit_advi(job: Job, *, iterations: int = 1000) -> Draws:
    """Fit one normal distribution at the heaviest mode (Kucukelbir et al. 2017), for all chains."""
    space = Unconstrained(job.model)
    if not space.size:
        z = np.zeros((job.chains, job.draws, 0))
        return _build_draws(job, space, z, {}, exact=False, log_weights=np.zeros(MIN_PARETO_DRAW_COUNT))
    draw_count = job.chains * job.draws
    whitening = _fit_laplace(job, space)[0]
    log_density = whitening.transform_density(space)
    optimiser = optax.adam(optax.cosine_decay_schedule(0.1 / math.sqrt(space.size), iterations))
    algorithm = blackjax.fullrank_vi(log_density, optimiser, num_samples=8)

    @space.compile_function
    def run_iterations(seed: Any, state: Any, count: Any) -> Any:
        get_key = partial(jax.random.fold_in, jax.random.key(seed))
        return jax.lax.fori_loop(
            0, count, lambda index, state: algorithm.step(get_key(index), state)[0], state
        )

    @space.compile_function
    def draw_weighted(seed: Any, state: Any) -> Any:
        x = algorithm.sample(jax.random.key(seed), state, max(draw_count, MIN_PARETO_DRAW_COUNT))
        log_approximation = fullrank_vi.generate_fullrank_logdensity(state.mu, state.chol_params)
        return whitening.to_z(x), jax.lax.map(log_density, x) - jax.vmap(log_approximation)(x)

    state = space.compile_function(algorithm.init)(np.zeros(space.size))
    for start in range(0, iterations, SCAN_LENGTH):
        job.report_progress(start, iterations)
        state = run_iterations(job.rng.integers(2**63), state, min(SCAN_LENGTH, iterations - start))
    z, log_weights = draw_weighted(job.rng.integers(2**63), state)
    stats = {"log_weight": log_weights[:draw_count].reshape(job.chains, -1)}
    z = z[:draw_count].reshape(job.chains, job.draws, -1)
    return _build_draws(job, space, z, stats, exact=False, log_weights=log_weights)


def _fit_laplace(job: Job, space: Unconstrained) -> list[Whitening]:
    """Return Laplace's approximation for each chain, cycling through the heavy modes that L-BFGS reaches.

    Under a sparse prior, much mass may lie on a plateau where a state is empty. A penalty holds some of the
    optimisations there.
    """
    compute_penalised_loss = space.compile_function(
        jax.value_and_grad(
            lambda z, is_empty: space.trace_occupancy_penalty(z) @ is_empty - space.trace_log_density(z)
        )
    )
    state_count = job.model.states or 1

    def compute_loss(z: Floats) -> tuple[Floats, Floats]:
        return compute_penalised_loss(z, np.zeros(state_count))

    if job.has_target:
        starts = space.to_z(job.target.unpack(job.modes.theta.clip(1e-6)))
    else:
        starts = job.rng.uniform(-2, 2, (4 + 8 * (job.model.states or 0), space.size))
    run_optimiser = partial(
        minimize,
        method="L-BFGS-B",
        jac=True,
        bounds=Bounds(space.estimate_lower_bounds(job.rng)),
        options={"ftol": 1e-13, "maxiter": 1000},
    )
    optima = [run_optimiser(compute_loss, z) for z in starts]
    if space.sparse_variables:
        for z, is_empty in zip(starts, np.tile(np.eye(state_count), (2, 1)), strict=False):
            optima.append(run_optimiser(compute_penalised_loss, z, (is_empty,)))
    optima = sorted(
        (optimum for optimum in optima if np.isfinite(optimum.fun)), key=lambda optimum: optimum.fun
    )
    if not optima:
        raise InputError(f"The log density of the {job.model.name} is not finite at any starting point.")
    whitenings, log_masses = [], []
    previous_loss = -np.inf
    for optimum in optima:
        # Optima of equal loss are one mode under different labellings.
        if previous_loss + 0.05 < optimum.fun < optima[0].fun + MAX_LOG_DENSITY_GAP:
            previous_loss = optimum.fun
            steps = 1e-5 * np.eye(space.size)
            differences = np.array(
                [compute_loss(optimum.x + h)[1] - compute_loss(optimum.x - h)[1] for h in steps]
            )
            eigenvalues, axes = np.linalg.eigh(np.nan_to_num(differences + differences.T) / 4e-5)
            curvatures = np.maximum(np.abs(eigenvalues), 1e-3)
            whitenings.append(Whitening(optimum.x, axes * curvatures**-0.5))
            # Each axis is treated as the log of a gamma variate: nearly normal, unless the prior is sparse.
            log_volume = np.sum(gammaln(curvatures) + curvatures - curvatures * np.log(curvatures))
            log_masses.append(log_volume - optimum.fun)
    masses = softmax(log_masses)
    heavy_modes = np.argsort(-masses)[: max(1, np.sum(masses >= MIN_STARTING_MASS))]
    return [whitenings[index] for index in np.resize(heavy_modes, job.chains)]


def _build_draws(job: Job, space: Unconstrained, z: Floats, stats: dict[str, Any], **fields: Any) -> Draws:
    """Return the draws at `z` [chain, draw, axis], with `lp` added to `stats`."""
    chain_count, draw_count, _ = z.shape
    parameters, lp = space.to_parameters(z.reshape(chain_count * draw_count, space.size))
    job.compile_seconds = space.compile_seconds
    theta = job.layout.pack(parameters).reshape(chain_count, draw_count, -1)
    return Draws(theta, stats=stats | {"lp": lp.reshape(chain_count, draw_count)}, **fields)
