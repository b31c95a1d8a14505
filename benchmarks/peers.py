"""Peer implementations of the mixture and the HMM, each optimised without changing its algorithm.

A `build_*` function compiles a sampler for a model, and returns a function from a seed to a `Run` of 4
chains of 1,000 draws on two cores. Chains start at the highest mode, whose search is not timed. The time
covers warm-up and sampling.
"""

import logging
import re
import shutil
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache, lru_cache
from itertools import batched, pairwise
from pathlib import Path
from typing import Any, NamedTuple

import numba
import numpy as np
import platformdirs

import vharmony as vh
from benchmarks.harness import time_call
from vharmony.inference.modes.search import find_modes
from vharmony.inference.target import Target
from vharmony.models.latent import LatentStateModel
from vharmony.models.tiers import Floats, Integers

CHAIN_COUNT = 4
DRAW_COUNT = 1000
CORE_COUNT = 2
NUTS_WARMUP_COUNT = 400
GIBBS_WARMUP_COUNT = 100
PADDED_TIER_LENGTH = 10


class Run(NamedTuple):
    """The draws of one sampler run, and its duration."""

    theta: Floats  # [chain, draw, entry]
    seconds: float


type Sampler = Callable[[int], Run]


class PeerNotInstalledError(Exception):
    """Raised when the external program that a peer requires is not installed."""


def parallelise_chains(sample_chain: Callable[[int], Floats]) -> Sampler:
    """Return a sampler that calls `sample_chain(seed)` once per chain in a thread pool."""

    def run_sampler(seed: int) -> Run:
        with ThreadPoolExecutor(CORE_COUNT) as pool:
            seeds = range(seed * CHAIN_COUNT, (seed + 1) * CHAIN_COUNT)
            theta, seconds = time_call(lambda: list(pool.map(sample_chain, seeds)))
        return Run(np.array(theta), seconds)

    return run_sampler


@lru_cache(maxsize=1)
def find_highest_mode(model: LatentStateModel) -> dict[str, Floats]:
    """Return the parameters at the highest posterior mode."""
    target = Target(model)
    return target.unpack(find_modes(target, np.random.default_rng(0)).theta[0])


def compute_count_vectors(model: LatentStateModel) -> tuple[Floats, Floats]:
    """Return the mixture's sufficient statistics: distinct vowel count vectors, and their word counts."""
    vectors, vector_indices = np.unique(
        model.tiers.vowel_counts(len(model.corpus.vowels)), axis=0, return_inverse=True
    )
    return vectors, np.bincount(vector_indices, model.corpus.counts)


def group_by_position(model: LatentStateModel) -> tuple[list[Integers], Floats]:
    """Return the vowels at each position of the distinct tiers, longest tier first, and the word counts."""
    tiers = model.tiers
    order = np.argsort(-tiers.lengths, kind="stable")
    starts, lengths = tiers.starts[order], tiers.lengths[order]
    columns = [tiers.vowels[starts[lengths > position] + position] for position in range(lengths[0])]
    return columns, model.corpus.counts[order].astype(float)


def compress_corpus(model: LatentStateModel) -> list[np.ndarray]:
    """Return `data` for `compute_log_likelihood`. For the HMM: per position, vowels and ending counts."""
    if model.name == "mixture":
        return list(compute_count_vectors(model))
    columns, counts = group_by_position(model)
    tier_counts = pairwise([*map(len, columns), 0])
    return [
        array
        for vowels, (active_count, continuing_count) in zip(columns, tier_counts, strict=True)
        for array in (vowels, counts[continuing_count:active_count])
    ]


def compute_log_likelihood(parameters: dict[str, Any], data: list[Any], xp: Any) -> Any:
    """Return the log likelihood in array namespace `xp`. Words are too short to underflow float64."""
    if "weights" in parameters:
        log_joint = xp.log(parameters["weights"])[:, None] + xp.log(parameters["emissions"]) @ data[0].T
        return xp.log(xp.exp(log_joint).sum(axis=0)) @ data[1]
    predicted = parameters["initial"][:, None]
    log_likelihood = 0.0
    for vowels, ending_counts in batched(data, 2):
        forward = predicted * parameters["emissions"][:, vowels]
        continuing_count = vowels.shape[0] - ending_counts.shape[0]
        log_likelihood += xp.log(forward[:, continuing_count:].sum(axis=0)) @ ending_counts
        predicted = parameters["transitions"].T @ forward[:, :continuing_count]
    return log_likelihood


def build_blackjax_sampler(model: LatentStateModel) -> Sampler:
    """Return BlackJAX's NUTS on additive log ratios, with window adaptation of a dense mass matrix."""
    import blackjax
    import jax
    import jax.numpy as jnp

    data = compress_corpus(model)
    initial_position = {
        name: np.log(simplex[..., :-1] / simplex[..., -1:])
        for name, simplex in find_highest_mode(model).items()
    }

    def to_probabilities(ratios: dict[str, Any]) -> dict[str, Any]:
        padded = {
            name: jnp.append(log_ratios, jnp.zeros((*log_ratios.shape[:-1], 1)), axis=-1)
            for name, log_ratios in ratios.items()
        }
        return {name: jax.nn.softmax(padded[name]) for name in model.dims}

    def compute_log_density(ratios: dict[str, Any]) -> Any:
        parameters = to_probabilities(ratios)
        return compute_log_likelihood(parameters, data, jnp) + sum(
            jnp.log(simplex).sum() for simplex in parameters.values()
        )

    def sample_theta(seed: Any) -> Any:
        warmup_key, sampling_key = jax.random.split(jax.random.key(seed))
        adaptation = blackjax.window_adaptation(
            blackjax.nuts, compute_log_density, is_mass_matrix_diagonal=False
        )
        (state, kernel_parameters), _ = adaptation.run(warmup_key, initial_position, NUTS_WARMUP_COUNT)
        kernel = blackjax.nuts(compute_log_density, **kernel_parameters)

        def step(state: Any, key: Any) -> tuple[Any, Any]:
            state, _ = kernel.step(key, state)
            return state, state.position

        draws = to_probabilities(jax.lax.scan(step, state, jax.random.split(sampling_key, DRAW_COUNT))[1])
        return jnp.hstack([values.reshape(DRAW_COUNT, -1) for values in draws.values()])

    with jax.enable_x64(True):
        compiled = jax.jit(sample_theta).lower(0).compile()

    def sample_chain(seed: int) -> Floats:
        with jax.enable_x64(True):
            return np.asarray(compiled(seed))

    return parallelise_chains(sample_chain)


def build_nutpie_sampler(model: LatentStateModel) -> Sampler:
    """Return nutpie's NUTS with low-rank adaptation, on PyMC's numba backend."""
    import nutpie

    data = compress_corpus(model)
    if model.name == "hmm":  # pads with empty positions, so that corpora share one compiled model
        data += [np.zeros(0, np.int64), np.zeros(0)] * (PADDED_TIER_LENGTH - len(data) // 2)
    program = _compile_nutpie_model(
        tuple(model.shapes.items()), tuple((array.ndim, array.dtype) for array in data)
    )
    compiled = program.with_data(
        **{f"data_{index}": np.ascontiguousarray(array) for index, array in enumerate(data)}
    )
    log_mode = [np.log(values) for values in find_highest_mode(model).values()]
    initial_point = np.concatenate(
        [(array - array.mean(axis=-1, keepdims=True))[..., :-1].ravel() for array in log_mode]
    )
    compiled = replace(compiled, initial_point_func=lambda _: initial_point.copy())
    settings = {
        "chains": CHAIN_COUNT,
        "cores": CORE_COUNT,
        "draws": DRAW_COUNT,
        "tune": NUTS_WARMUP_COUNT,
        "adaptation": "low_rank",
    }

    def run_sampler(seed: int) -> Run:
        tree, seconds = time_call(
            lambda: nutpie.sample(compiled, seed=seed + 1, save_warmup=False, progress_bar=False, **settings)
        )
        return Run(Target(model).pack(tree["posterior"]), seconds)

    return run_sampler


@cache
def _compile_nutpie_model(shapes: tuple[Any, ...], array_types: tuple[Any, ...]) -> Any:
    """Return the compiled PyMC model for the parameter `shapes` and each data array's (ndim, dtype)."""
    import nutpie
    import pymc as pm
    import pytensor.tensor as pt

    with pm.Model() as pymc_model:
        variables = {name: pm.Dirichlet(name, np.ones(shape)) for name, shape in shapes}
        empty_shapes = {1: (0,), 2: (0, dict(shapes)["emissions"][1])}
        data = [
            pm.Data(f"data_{index}", np.zeros(empty_shapes[ndim], dtype))
            for index, (ndim, dtype) in enumerate(array_types)
        ]
        pm.Potential("words", compute_log_likelihood(variables, data, pt))
    return nutpie.compile_pymc_model(pymc_model)


def build_stan_sampler(model: LatentStateModel) -> Sampler:
    """Return Stan's NUTS with a dense metric. Its time is the chains' reported total over `CORE_COUNT`."""
    data: dict[str, Any] = {"K": model.states, "V": len(model.corpus.vowels)}
    if model.name == "mixture":
        data["vectors"], counts = compute_count_vectors(model)
    else:
        columns, counts = group_by_position(model)
        vowels = [np.pad(column, (0, len(counts) - len(column))) + 1 for column in columns]
        data |= {"L": len(columns), "active_counts": list(map(len, columns)), "vowels": np.array(vowels)}
    data |= {"N": len(counts), "counts": counts}
    compiled = _compile_stan_model(model.name)
    settings = {
        "chains": CHAIN_COUNT,
        "parallel_chains": CORE_COUNT,
        "iter_warmup": NUTS_WARMUP_COUNT,
        "iter_sampling": DRAW_COUNT,
    }

    def run_sampler(seed: int) -> Run:
        fit = compiled.sample(
            data, seed=seed, inits=find_highest_mode(model), metric="dense_e", show_progress=False, **settings
        )
        theta = Target(model).pack(fit.stan_variables()).reshape(CHAIN_COUNT, DRAW_COUNT, -1)
        chain_seconds = (
            re.findall(r"(\S+) seconds \(Total\)", Path(csv_path).read_text()) for csv_path in fit.csv_files
        )
        return Run(theta, sum(float(seconds) for (seconds,) in chain_seconds) / CORE_COUNT)

    return run_sampler


@cache
def _compile_stan_model(name: str) -> Any:
    """Return the Stan program `stan/NAME.stan`, compiled in the user's cache directory."""
    import cmdstanpy

    cmdstanpy.utils.get_logger().setLevel(logging.ERROR)
    try:
        cmdstanpy.cmdstan_path()
    except ValueError:
        raise PeerNotInstalledError("CmdStan is not installed; see docs/performance.md") from None
    cache_directory = platformdirs.user_cache_path("vharmony-benchmark", ensure_exists=True)
    source = shutil.copy2(Path(__file__).parent / "stan" / f"{name}.stan", cache_directory)
    return cmdstanpy.CmdStanModel(
        stan_file=source, stanc_options={"O1": True}, cpp_options={"STAN_NO_RANGE_CHECKS": True}
    )


def build_gibbs_sampler(model: Any) -> Sampler:
    """Return a numba Gibbs sampler: Knowles's collapsed one for the mixture, forward-backward for the HMM."""
    tiers = model.tiers
    counts = model.corpus.counts
    mode = find_highest_mode(model)
    if model.name == "mixture":
        words = zip(model.corpus.patterns, counts, strict=True)
        vowels = np.concatenate([np.tile(pattern, count) for pattern, count in words])
        offsets = np.append(0, np.repeat(tiers.lengths, counts).cumsum())
        cumulative_probabilities = np.repeat(
            model.responsibilities(mode, tiers)[tiers.starts], counts, axis=0
        ).cumsum(axis=1)

    def sample_chain(seed: int, sweep_count: int = GIBBS_WARMUP_COUNT + DRAW_COUNT) -> Floats:
        rng = np.random.default_rng(seed)
        if model.name == "mixture":
            assignments = (
                rng.random((len(cumulative_probabilities), 1)) > cumulative_probabilities[:, :-1]
            ).sum(axis=1)
            return _run_collapsed_sweeps(
                vowels, offsets, assignments, *model.shapes["emissions"], sweep_count, rng
            )[-DRAW_COUNT:]
        initial_parameters = (mode[name].copy() for name in model.dims)
        tier_offsets = np.append(tiers.starts, len(tiers.vowels))
        return _run_forward_backward_sweeps(
            tiers.vowels, tier_offsets, counts, *initial_parameters, sweep_count, rng
        )[-DRAW_COUNT:]

    sample_chain(0, 1)  # compiles the kernel
    return parallelise_chains(sample_chain)


@numba.njit(nogil=True, error_model="numpy")
def _run_collapsed_sweeps(
    vowels: np.ndarray,
    offsets: np.ndarray,
    assignments: np.ndarray,
    state_count: int,
    vowel_count: int,
    sweep_count: int,
    rng: Any,
) -> Floats:
    """Return one draw per collapsed Gibbs sweep. `assignments` holds each word's state, and is updated."""
    word_counts = np.ones(state_count)
    emission_counts = np.ones((state_count, vowel_count))
    token_counts = np.full(state_count, float(vowel_count))
    for word in range(len(assignments)):
        word_counts[assignments[word]] += 1
        for index in range(offsets[word], offsets[word + 1]):
            emission_counts[assignments[word], vowels[index]] += 1
            token_counts[assignments[word]] += 1
    draws = np.empty((sweep_count, state_count * (1 + vowel_count)))
    cumulative_weights = np.empty(state_count)
    within_word_counts = np.zeros(vowel_count)
    for sweep in range(sweep_count):
        for word in range(len(assignments)):
            start, stop = offsets[word], offsets[word + 1]
            k = assignments[word]
            word_counts[k] -= 1
            token_counts[k] -= stop - start
            for index in range(start, stop):
                emission_counts[k, vowels[index]] -= 1
            total = 0.0
            for k in range(state_count):
                weight = word_counts[k]
                for index in range(start, stop):
                    weight *= (emission_counts[k, vowels[index]] + within_word_counts[vowels[index]]) / (
                        token_counts[k] + index - start
                    )
                    within_word_counts[vowels[index]] += 1
                for index in range(start, stop):
                    within_word_counts[vowels[index]] = 0
                total += weight
                cumulative_weights[k] = total
            threshold = rng.random() * total
            k = 0
            while cumulative_weights[k] < threshold:
                k += 1
            assignments[word] = k
            word_counts[k] += 1
            token_counts[k] += stop - start
            for index in range(start, stop):
                emission_counts[k, vowels[index]] += 1
        draws[sweep, :state_count] = _sample_dirichlet(word_counts, rng)
        for k in range(state_count):
            draws[sweep, state_count + k * vowel_count : state_count + (k + 1) * vowel_count] = (
                _sample_dirichlet(emission_counts[k], rng)
            )
    return draws


@numba.njit(nogil=True, error_model="numpy")
def _run_forward_backward_sweeps(
    vowels: Integers,
    offsets: Integers,
    counts: Integers,
    initial: Floats,
    transitions: Floats,
    emissions: Floats,
    sweep_count: int,
    rng: Any,
) -> Floats:
    """Return one draw per sweep, filtering each distinct tier once and sampling backwards per word."""
    state_count = len(initial)
    draws = np.empty((sweep_count, state_count + transitions.size + emissions.size))
    forward = np.empty((np.diff(offsets).max(), state_count))
    cumulative_weights = np.empty(state_count)
    for sweep in range(sweep_count):
        initial_counts = np.ones_like(initial)
        transition_counts = np.ones_like(transitions)
        emission_counts = np.ones_like(emissions)
        for pattern in range(len(counts)):
            start = offsets[pattern]
            length = offsets[pattern + 1] - start
            for t in range(length):
                for k in range(state_count):
                    predicted = 0.0 if t else initial[k]
                    for j in range(state_count if t else 0):
                        predicted += forward[t - 1, j] * transitions[j, k]
                    forward[t, k] = predicted * emissions[k, vowels[start + t]]
            for _ in range(counts[pattern]):
                next_state = -1
                for t in range(length - 1, -1, -1):
                    total = 0.0
                    for k in range(state_count):
                        total += forward[t, k] * (transitions[k, next_state] if next_state >= 0 else 1.0)
                        cumulative_weights[k] = total
                    threshold = rng.random() * total
                    k = 0
                    while cumulative_weights[k] < threshold:
                        k += 1
                    emission_counts[k, vowels[start + t]] += 1
                    if next_state >= 0:
                        transition_counts[k, next_state] += 1
                    next_state = k
                initial_counts[next_state] += 1
        initial = _sample_dirichlet(initial_counts, rng)
        for k in range(state_count):
            transitions[k], emissions[k] = (
                _sample_dirichlet(transition_counts[k], rng),
                _sample_dirichlet(emission_counts[k], rng),
            )
        draws[sweep] = np.concatenate((initial, transitions.ravel(), emissions.ravel()))
    return draws


@numba.njit(nogil=True)
def _sample_dirichlet(alpha: Floats, rng: Any) -> Floats:
    """Return one draw from Dirichlet(alpha)."""
    gammas = np.empty(len(alpha))
    for entry in range(len(alpha)):
        gammas[entry] = rng.standard_gamma(alpha[entry])
    return gammas / gammas.sum()


def run_hmmlearn_em(
    model: vh.HMM, initial_parameters: dict[str, Floats], iteration_count: int
) -> tuple[dict[str, Floats], float]:
    """Return the Baum-Welch estimate and its seconds. hmmlearn has no weights, so tiers are repeated."""
    from hmmlearn.hmm import CategoricalHMM

    words = [
        word
        for word, count in zip(model.corpus.patterns, model.corpus.counts, strict=True)
        for _ in range(count)
    ]
    vowels = np.concatenate(words)[:, None]
    lengths = np.array([len(word) for word in words])
    peer = CategoricalHMM(
        model.states, n_iter=iteration_count, tol=-np.inf, init_params="", implementation="scaling"
    )
    peer.startprob_, peer.transmat_, peer.emissionprob_ = (
        initial_parameters[name].copy() for name in model.dims
    )
    _, seconds = time_call(lambda: peer.fit(vowels, lengths))
    return dict(zip(model.dims, (peer.startprob_, peer.transmat_, peer.emissionprob_), strict=True)), seconds


PEERS = {
    "Gibbs": build_gibbs_sampler,
    "BlackJAX": build_blackjax_sampler,
    "nutpie": build_nutpie_sampler,
    "Stan": build_stan_sampler,
}
