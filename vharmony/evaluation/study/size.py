"""The minimum corpus size, which Knowles (2012, §4.3) leaves open, by the subsampling that it proposes."""

from dataclasses import replace
from functools import partial
from itertools import product

import numpy as np
import xarray as xr

from vharmony.evaluation.runner import RunOptions, run_tasks
from vharmony.evaluation.study.design import (
    MAX_FIT_COUNT,
    Numbers,
    check_range,
    count_distinct_words,
    create_rng,
    draw_seed,
    get_model_settings,
    has_pairs,
    is_resumable,
    normalise_sizes,
)
from vharmony.evaluation.study.outcome import Outcome, compute_outcome, tabulate_outcomes
from vharmony.evaluation.study.record import add_study_attributes
from vharmony.models.model import Model

VERDICTS = "yes", "uncertain", "no"
DEFAULT_SIZES = 25, 50, 100, 200, 400, 800, 1600, 6400
"""Only those up to two thirds of the corpus are used."""
MIN_AGREEING_SHARE = 0.9
"""The share of the subsamples that must agree with the full corpus."""


def run_size_study(
    model: Model, sizes: Numbers | None, repeats: int, seed: int, running: RunOptions
) -> xr.Dataset:
    """Run the study that `vharmony.study.size` documents."""
    word_count = count_distinct_words(model.corpus)
    default_sizes = [size for size in DEFAULT_SIZES if 3 * size <= 2 * word_count] or [
        max(2, word_count // 2)
    ]
    sizes = normalise_sizes(default_sizes if sizes is None else sizes, word_count)
    check_range("repeats", repeats, 1, MAX_FIT_COUNT // len(sizes))
    check_range("seed", seed, 0)
    tasks = [None, *product(sizes, range(repeats))]
    full_outcome, *outcomes = run_tasks(
        partial(_run_task, model, seed), tasks, resumable=is_resumable(model), **running
    )

    columns = tabulate_outcomes(outcomes, full_outcome) | {
        "agrees": np.array([outcome.has_same_verdict(full_outcome) for outcome in outcomes]),
        "same_classes": np.array([outcome.has_same_classes(full_outcome) for outcome in outcomes]),
    }
    runs = xr.Dataset(
        {name: (("size", "repeat"), column.reshape(-1, repeats)) for name, column in columns.items()},
        {"size": sizes, "repeat": np.arange(repeats)},
    )
    shares = {f"{verdict}_share": (runs["verdict"] == verdict).mean("repeat") for verdict in VERDICTS}
    study = runs.assign(shares).assign(
        agreeing_share=runs["agrees"].mean("repeat"),
        same_classes_share=runs["same_classes"].mean("repeat") * (1 if full_outcome.classes else np.nan),
        median_distance=runs["distance"].median("repeat"),
        largest_distance=runs["distance"].max("repeat"),
        strength_error=abs(runs["strength"] - full_outcome.strength.mean).median("repeat"),
    )
    is_decided = full_outcome.verdict != "uncertain"
    is_harmonic = full_outcome.verdict == "yes"
    study = study.assign(
        minimum_size=_find_minimum_size(study["agreeing_share"]) if is_decided else np.nan,
        minimum_size_for_classes=_find_minimum_size(study["same_classes_share"]) if is_harmonic else np.nan,
        full_size=word_count,
        full_verdict=full_outcome.verdict,
        full_strength=full_outcome.strength.mean,
    )
    settings = get_model_settings(model) | {"sizes": sizes, "repeats": repeats}
    return add_study_attributes(
        study, "size", model.corpus, seed, settings, _describe_findings(study, full_outcome)
    )


def _run_task(model: Model, seed: int, task_key: tuple[int, int] | None) -> Outcome:
    """Return the outcome of the subsample with `task_key` (size, repeat), or of the full corpus for None."""
    if task_key is None:
        return compute_outcome(model, seed)
    rng = create_rng(seed, *task_key)
    sample_model = model.rebuild_with(model.corpus.sample(task_key[0], rng))
    outcome = compute_outcome(sample_model, draw_seed(rng), with_diagnosis=has_pairs(sample_model.corpus))
    return replace(outcome, verdict=outcome.verdict or "uncertain")


def _find_minimum_size(shares: xr.DataArray) -> float:
    """Return the size from which every share reaches MIN_AGREEING_SHARE, or infinity if there is none."""
    is_stable = np.logical_and.accumulate(shares.values[::-1] >= MIN_AGREEING_SHARE)[::-1]
    return float(np.where(is_stable, shares["size"], np.inf).min())


def _describe_findings(study: xr.Dataset, full_outcome: Outcome) -> list[str]:
    """Return the study's findings as sentences."""

    def describe_stability(quantity: str, minimum_size: float) -> str:
        """Return a sentence on the size from which the subsamples agree in `quantity`."""
        agreement = f"{MIN_AGREEING_SHARE:.0%} of the subsamples give the same {quantity}."
        if np.isfinite(minimum_size):
            return f"From {minimum_size:,.0f} words on, at least {agreement}"
        advice = " Try larger sizes." if 3 * study["size"].max() < study["full_size"] else ""
        return f"At the largest size, fewer than {agreement}{advice}"

    findings = [f"The verdict on all {int(study['full_size']):,} words is {full_outcome.finding}."]
    if full_outcome.verdict == "uncertain":
        findings.append("The whole corpus does not settle the verdict, so no size can be called enough.")
    else:
        opposite_count = int((~study["verdict"].isin([full_outcome.verdict, "uncertain"])).sum())
        findings += [
            describe_stability("verdict", float(study["minimum_size"])),
            f"{opposite_count:,} of the {study['verdict'].size:,} subsamples give the opposite verdict.",
        ]
    if full_outcome.verdict == "yes":
        findings.append(describe_stability("classes", float(study["minimum_size_for_classes"])))
    if unconverged_count := [*study["converged"].values.flat, full_outcome.converged].count(False):
        findings.append(f"{unconverged_count} of the fits did not converge, so their distances are rough.")
    return findings
