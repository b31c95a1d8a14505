"""How fast and how reliably each scheme's chains reach the posterior."""

from collections.abc import Sequence
from functools import partial
from itertools import product, starmap
from typing import Any, NamedTuple

import numpy as np
import xarray as xr

from vharmony.datasets.corpus import Corpus
from vharmony.errors import InputError
from vharmony.evaluation.runner import RunOptions, run_tasks
from vharmony.evaluation.study.design import (
    MAX_FIT_COUNT,
    Numbers,
    Scheme,
    check_range,
    count_distinct_words,
    create_rng,
    draw_seed,
    get_model_settings,
    is_pymc,
    is_resumable,
    normalise_sizes,
    validate_scheme,
)
from vharmony.evaluation.study.record import add_study_attributes
from vharmony.evaluation.study.traces import (
    GIBBS_SCHEMES,
    MIN_SWEEP_COUNT,
    estimate_burn_in_threshold,
    summarise_runs,
    trace_chains,
)
from vharmony.inference.schemes import SCHEMES, list_schemes
from vharmony.models.mixture import Mixture

DEFAULT_SCHEMES = *GIBBS_SCHEMES, "independence", "hmc"
CONTROL_LABEL = "no harmony"
MAX_CHAIN_COUNT = 1000
MAX_SWEEP_COUNT = 1_000_000
MAX_DEFAULT_SIZE = 30_000
"""In words. A collapsed Gibbs sweep visits every word."""
PYMC_DATA_SIZE = 0
"""The `size` label of a PyMC model, which is studied on its observed data."""


class Subsample(NamedTuple):
    """The coordinates of one corpus in the study."""

    control: bool
    size: int
    repeat: int


def run_convergence_study(
    model: Any,
    schemes: Sequence[Scheme] | Scheme | None,
    sizes: Numbers | None,
    seeds: int,
    chains: int,
    sweeps: int,
    control: bool,
    seed: int,
    running: RunOptions,
) -> xr.Dataset:
    """Run the study that `vharmony.study.convergence` documents."""
    if schemes is None:
        available = [name for name in list_schemes(model) if name != "auto"]
        schemes = [name for name in available if name in DEFAULT_SCHEMES] or available[0]
    schemes = [schemes] if isinstance(schemes, str) or callable(schemes) else list(schemes)
    names = [validate_scheme(scheme, model) for scheme in schemes]
    if not names or len(set(names)) < len(names):
        raise InputError(f"Give at least one scheme, each under a name of its own, not [{', '.join(names)}].")
    if "auto" in schemes:
        raise InputError(
            "auto sets its own number of sweeps. Study the schemes that it chooses from instead."
        )
    corpus = None if is_pymc(model) else model.corpus
    notes = []
    if corpus is None:
        if sizes is not None or control:
            raise InputError(
                "A PyMC model has no corpus to draw from, so it takes neither sizes nor control."
            )
        sizes = [PYMC_DATA_SIZE]
    else:
        word_count = count_distinct_words(corpus)
        if sizes is None:
            sizes = [size for size in (100, 1000) if 2 * size <= word_count] + [
                min(word_count, MAX_DEFAULT_SIZE)
            ]
            if word_count > MAX_DEFAULT_SIZE:
                notes.append(f"To follow the chains on all {word_count:,} words, give that size.")
        sizes = normalise_sizes(sizes, word_count)
    check_range("seeds", seeds, 1, MAX_FIT_COUNT // (len(sizes) * len(schemes)))
    check_range("chains", chains, 2, MAX_CHAIN_COUNT)
    check_range("sweeps", sweeps, MIN_SWEEP_COUNT, MAX_SWEEP_COUNT)
    check_range("seed", seed, 0)

    controls = [False, True] if control else [False]
    samples = starmap(Subsample, product(controls, sizes, range(seeds)))
    tasks = list(product(samples, [None, *schemes]))
    results = run_tasks(
        partial(_run_task, model, chains, sweeps, seed),
        tasks,
        resumable=is_resumable(model, *schemes),
        **running,
    )

    corpora = [CONTROL_LABEL if is_control else "as read" for is_control in controls]
    study = summarise_runs(results, {"corpus": corpora, "size": sizes, "seed": range(seeds), "scheme": names})
    study["from_prior"] = "scheme", [scheme in GIBBS_SCHEMES for scheme in schemes]
    settings = {"schemes": names, "sizes": sizes, "seeds": seeds, "chains": chains, "sweeps": sweeps}
    settings = get_model_settings(model) | settings | {"control": control}
    return add_study_attributes(
        study, "convergence", corpus, seed, settings, _describe_findings(study, sweeps) + notes
    )


def _run_task(model: Any, chains: int, sweeps: int, seed: int, task: tuple[Subsample, Scheme | None]) -> Any:
    """Return the traces of a scheme's chains or, if the scheme is None, the burn-in threshold."""
    sample, scheme = task
    rng = create_rng(seed, sample.size, sample.repeat)
    if sample.size != PYMC_DATA_SIZE:
        corpus = model.corpus.sample(sample.size, draw_seed(rng))
        model = model.rebuild_with(_simulate_control(corpus, rng) if sample.control else corpus)
    if scheme is None:
        return estimate_burn_in_threshold(model, draw_seed(rng))
    return trace_chains(model, scheme, chains, sweeps, draw_seed(rng))


def _simulate_control(corpus: Corpus, rng: np.random.Generator) -> Corpus:
    """Return a corpus with the same word lengths and vowel frequencies, but independent vowels."""
    totals = corpus.count_vowels()
    return Mixture(corpus, 1).simulate({"weights": np.ones(1), "emissions": totals[None] / totals.sum()}, rng)


def _describe_findings(study: xr.Dataset, sweeps: int) -> list[str]:
    """Return the findings at the largest size as sentences."""
    largest = study.isel(size=-1)
    findings = []
    for scheme in study["scheme"].values:
        scheme_results = largest.sel(scheme=scheme)
        cases = [
            _describe_case(scheme_results.sel(corpus=corpus), sweeps) for corpus in study["corpus"].values
        ]
        size_phrase = (
            f" on {int(scheme_results['size']):,} words" if scheme_results["size"] != PYMC_DATA_SIZE else ""
        )
        findings.append(f"{scheme}{size_phrase}: {'. The control: '.join(cases)}.")
    tuned_schemes = [name for name in study["scheme"].values[~study["from_prior"].values] if name in SCHEMES]
    if tuned_schemes:
        findings.append(
            f"These start after a warm-up that only the seconds count: {', '.join(tuned_schemes)}."
        )
    return findings


def _describe_case(case: xr.Dataset, sweeps: int) -> str:
    """Return a phrase on the convergence of one scheme on one corpus."""
    sweeps_needed = float(case["sweeps_needed"])
    trapped_share = float(case["trapped_share"])
    text = (
        f"converges in {sweeps_needed:,.0f} sweeps"
        if np.isfinite(sweeps_needed)
        else f"needs over {sweeps:,} sweeps"
    )
    burn_in = float(case["median_burn_in"])
    if case["from_prior"] and np.isfinite(burn_in):
        text += f" (burn-in {burn_in:,.0f})"
    return text + (f", and {trapped_share:.0%} of its chains are trapped" if trapped_share else "")
