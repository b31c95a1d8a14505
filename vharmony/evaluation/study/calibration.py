"""Simulation-based calibration (Talts et al. 2018).

Draw parameters from the prior, a corpus from them, and a posterior from the corpus. If the sampler is
correct, the true value of any quantity ranks uniformly among independent draws of it.
"""

import math
from functools import partial
from typing import NamedTuple

import numpy as np
import xarray as xr
from arviz_stats.base import array_stats
from scipy.stats import binom

from vharmony.errors import InputError
from vharmony.evaluation.runner import RunOptions, run_tasks
from vharmony.evaluation.study.design import (
    MAX_FIT_COUNT,
    Scheme,
    check_range,
    create_rng,
    draw_seed,
    get_model_settings,
    is_resumable,
    strip_words,
    validate_scheme,
)
from vharmony.evaluation.study.quantities import compute_invariant_quantities
from vharmony.evaluation.study.record import add_study_attributes
from vharmony.inference.fitting import fit
from vharmony.models.model import Model
from vharmony.models.tiers import Integers

RANKED_DRAW_COUNT = 19
"""The number of draws among which the true value is ranked."""
MIN_ESS = 2 * RANKED_DRAW_COUNT
"""The ESS at which those draws are nearly independent. A fit with less is repeated with more draws."""
MAX_DRAW_MULTIPLIER = 32
FALSE_POSITIVE_RATE = 0.001
"""The upper bound on the probability that a correct sampler fails, over all quantities and ranks."""
MIN_SIMULATION_COUNT = 20
MAX_WORD_COUNT = 1_000_000


class Simulation(NamedTuple):
    """The true values' ranks in one simulation, with the fit's minimum ESS and draws per chain."""

    ranks: dict[str, int]
    ess: float
    draws: int


def run_calibration_study(
    model: Model,
    scheme: Scheme,
    simulations: int,
    words: int,
    chains: int,
    draws: int,
    seed: int,
    running: RunOptions,
) -> xr.Dataset:
    """Run the study that `vharmony.study.calibration` documents."""
    name = validate_scheme(scheme, model)
    check_range("simulations", simulations, MIN_SIMULATION_COUNT, MAX_FIT_COUNT)
    check_range("words", words, 1, MAX_WORD_COUNT)
    check_range("seed", seed, 0)
    counts = model.corpus.counts
    template = model.rebuild_with(strip_words(model.corpus))
    lengths = create_rng(seed).choice(model.tiers.lengths, words, p=counts / counts.sum())
    simulate = partial(_run_simulation, template, scheme, lengths, chains, draws, seed)
    results = run_tasks(simulate, range(simulations), resumable=is_resumable(model, scheme), **running)

    study = assess_ranks(
        np.array([list(result.ranks.values()) for result in results]), list(results[0].ranks)
    )
    study["ess"] = "simulation", [result.ess for result in results]
    study["draws"] = "simulation", [result.draws for result in results]
    settings = {"scheme": name, "simulations": simulations, "words": words, "chains": chains, "draws": draws}
    return add_study_attributes(
        study,
        "calibration",
        model.corpus,
        seed,
        get_model_settings(model) | settings,
        _describe_findings(study, name),
    )


def assess_ranks(ranks: Integers, quantities: list[str]) -> xr.Dataset:
    """Test `ranks` [simulation, quantity] for uniformity, simultaneously at every point of every ECDF.

    The number of ranks below each point is binomial. Bonferroni's correction covers all the tests.
    """
    simulation_count = len(ranks)
    test_count = RANKED_DRAW_COUNT * len(quantities)
    levels = np.arange(1, RANKED_DRAW_COUNT + 1) / (RANKED_DRAW_COUNT + 1)
    cumulative_counts = (ranks[..., None] <= np.arange(RANKED_DRAW_COUNT)).sum(axis=0)
    null_distribution = binom(simulation_count, levels)
    tails = 2 * np.minimum(
        null_distribution.cdf(cumulative_counts), null_distribution.sf(cumulative_counts - 1)
    )
    p_values = np.minimum(test_count * tails.min(axis=1), 1)
    low, high = null_distribution.interval(1 - FALSE_POSITIVE_RATE / test_count)
    return xr.Dataset(
        {
            "passed": p_values.min() >= FALSE_POSITIVE_RATE,
            "p_value": p_values.min(),
            "uniform": ("quantity", p_values >= FALSE_POSITIVE_RATE),
            "adjusted_p": ("quantity", p_values),
            "mean_rank": ("quantity", ranks.mean(axis=0) / RANKED_DRAW_COUNT),
            "largest_gap": ("quantity", np.abs(cumulative_counts / simulation_count - levels).max(axis=1)),
            "rank": (("simulation", "quantity"), ranks),
            "ecdf": (("quantity", "level"), cumulative_counts / simulation_count),
            "band_low": ("level", low / simulation_count),
            "band_high": ("level", high / simulation_count),
        },
        {"quantity": quantities, "simulation": np.arange(simulation_count), "level": levels},
    )


def _run_simulation(
    template: Model, scheme: Scheme, lengths: Integers, chains: int, draws: int, seed: int, index: int
) -> Simulation:
    """Draw parameters and a corpus, fit the model, and rank the true values among the draws."""
    rng = create_rng(seed, index)
    truth = template.draw_prior(rng)
    model = template.rebuild_with(template.simulate(truth, rng, lengths=lengths))
    max_draw_count = MAX_DRAW_MULTIPLIER * draws
    while True:
        tree = fit(model, scheme, chains=chains, draws=draws, seed=draw_seed(rng))
        shape = tree["posterior"].sizes["chain"], tree["posterior"].sizes["draw"]
        if shape[1] < 4 or math.prod(shape) < RANKED_DRAW_COUNT:
            raise InputError(
                f"Calibration needs {RANKED_DRAW_COUNT} draws, and 4 in each chain, but "
                f"{tree.attrs['scheme']} gave {math.prod(shape)}. Increase draws, or use a sampling scheme."
            )
        quantities = compute_invariant_quantities(model, tree["posterior"].dataset)
        values = np.array(list(quantities.values()))
        ess = float(np.fmin.reduce(array_stats.ess(values.reshape(-1, *shape))))
        if not ess < MIN_ESS or draws >= max_draw_count:  # a NaN ESS also stops
            break
        draws = min(draws * 2 ** math.ceil(math.log2(1.5 * MIN_ESS / ess)), max_draw_count)

    thinned_values = values[:, np.linspace(-1, values.shape[1] - 1, RANKED_DRAW_COUNT + 1).astype(int)[1:]]
    true_values = np.array(list(compute_invariant_quantities(model, truth).values()))
    # Ties are broken at random.
    ranks = rng.integers(
        (thinned_values < true_values).sum(axis=1), (thinned_values <= true_values).sum(axis=1), endpoint=True
    )
    return Simulation(dict(zip(quantities, ranks.tolist(), strict=True)), ess, shape[1])


def _describe_findings(study: xr.Dataset, scheme: str) -> list[str]:
    """Return the study's findings as sentences."""
    simulations = study.sizes["simulation"]
    p_value = float(study["p_value"])
    if study["passed"]:
        width = float((study["band_high"] - study["band_low"]).max()) / 2
        findings = [
            f"{scheme} passes: all ranks are uniform within chance (adjusted p = {p_value:.2g}).",
            f"{simulations:,} simulations can miss an error that shifts an ECDF by less than {width:.2f}.",
        ]
    else:
        nonuniform_quantities = ", ".join(study["quantity"].values[~study["uniform"].values])
        findings = [
            f"{scheme} fails (adjusted p = {p_value:.2g}). "
            f"The ranks are not uniform for: {nonuniform_quantities}.",
            f"A right sampler fails at most once in {1 / FALSE_POSITIVE_RATE:,.0f} studies.",
        ]
    if low_ess_count := int((study["ess"] < MIN_ESS).sum()):
        findings.append(
            f"In {low_ess_count} of the simulations, {MAX_DRAW_MULTIPLIER} times the draws were still "
            f"worth fewer than {MIN_ESS} independent ones. Slow mixing alone can make ranks uneven."
        )
    return findings
