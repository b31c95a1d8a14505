"""The sensitivity of the results to the prior and to the reading options."""

from functools import partial
from typing import Any

import numpy as np
import xarray as xr

from vharmony.errors import InputError
from vharmony.evaluation.runner import RunOptions, run_tasks
from vharmony.evaluation.study.design import check_range, get_model_settings, is_resumable
from vharmony.evaluation.study.outcome import Outcome, compute_outcome, tabulate_outcomes
from vharmony.evaluation.study.power_scaling import SENSITIVITY_THRESHOLD, compute_power_scaling
from vharmony.evaluation.study.record import add_study_attributes
from vharmony.inference.fitting import fit
from vharmony.inference.schemes import TRIE_KERNELS
from vharmony.inference.target import find_kernel_name
from vharmony.models.latent import CONCENTRATION_RANGE, LatentStateModel
from vharmony.models.model import Model

BASELINE_LABEL = "as read"
PRIOR_FACTORS = 0.25, 4.0
PRIOR_EXPONENTS = {"a": 1, "alpha": 1, "beta": 1, "lam": 0.5, "sigma": -0.5, "b": -0.5, "s": -0.5}
"""To multiply a prior's precision by c, each of these parameters is multiplied by c to this power."""
READING_VARIANTS: dict[str, dict[Any, str]] = {
    "count": {"types": "types", "tokens": "tokens"},
    "monosyllables": {False: "no monosyllables", True: "with monosyllables"},
    "long_vowels": {
        "merge": "long vowels merged",
        "split": "long vowels split",
        "distinct": "long vowels distinct",
    },
}

type Variant = tuple[Model, bool]
"""A model, and whether to diagnose its corpus. A verdict depends on neither token counts nor this prior."""


def run_sensitivity_study(model: Model, seed: int, running: RunOptions) -> xr.Dataset:
    """Run the study that `vharmony.study.sensitivity` documents."""
    check_range("seed", seed, 0)
    variants, notes = _build_variants(model)
    tasks = [None, *variants.values()]
    scaling, *outcomes = run_tasks(
        partial(_run_task, model, seed), tasks, resumable=is_resumable(model), **running
    )

    columns = {name: ("variant", column) for name, column in tabulate_outcomes(outcomes, outcomes[0]).items()}
    study = xr.Dataset(columns, {"variant": list(variants)}).merge(scaling)
    findings = _describe_findings(study, dict(zip(variants, outcomes, strict=True))) + notes
    return add_study_attributes(study, "sensitivity", model.corpus, seed, get_model_settings(model), findings)


def _build_variants(model: Model) -> tuple[dict[str, Variant], list[str]]:
    """Return the variants by name, and a sentence for each that cannot be built."""
    corpus = model.corpus
    variants = {BASELINE_LABEL: (model, True)}
    notes = []
    for factor in PRIOR_FACTORS:
        if scaled_model := _scale_prior(model, factor):
            variants[f"prior × {factor:g}"] = scaled_model, False
    if len(variants) == 1:
        notes.append(f"The {model.name} model has no prior that can be scaled for a new fit.")
    if corpus.lexicon is None:
        notes.append("The corpus holds patterns but no words, so it cannot be read in other ways.")
        return variants, notes
    for option, labels in READING_VARIANTS.items():
        for value, label in labels.items():
            if value == getattr(corpus.reading, option):
                continue
            try:
                variants[label] = (
                    model.rebuild_with(corpus.with_options(**{option: value})),
                    option != "count",
                )
            except InputError as error:  # such as a prior whose shape is for other vowels
                notes.append(f"Left out {label}. {error}")
    return variants, notes


def _scale_prior(model: Model, factor: float) -> Model | None:
    """Return `model` with each fixed prior's precision times `factor`, or None if it has no such prior."""
    if find_kernel_name(model) not in (None, *TRIE_KERNELS):  # the verdict's priors are not varied
        return None
    scaled_model = model.rebuild_with()
    is_changed = False
    for name, prior in model.variables.items():
        scaled = {
            key: np.asarray(value, float) * factor ** PRIOR_EXPONENTS[key]
            for key, value in prior.parameters.items()
            if key in PRIOR_EXPONENTS and not isinstance(value, str) and not callable(value)
        }
        if "a" in scaled:
            scaled["a"] = np.clip(scaled["a"], *CONCENTRATION_RANGE)
            if isinstance(scaled_model, LatentStateModel) and name in scaled_model.prior:
                # The kernels read this attribute.
                scaled_model.prior[name] = np.broadcast_to(scaled["a"], prior.shape).copy()
        scaled_model.declare(name, prior.distribution, prior.dims, **{**prior.parameters, **scaled})
        is_changed |= bool(scaled)
    return scaled_model if is_changed else None


def _run_task(model: Model, seed: int, variant: Variant | None) -> Any:
    """Return the outcome of `variant` or, if it is None, the power-scaling sensitivities of `model`."""
    if variant is None:
        return compute_power_scaling(fit(model, seed=seed), model)
    return compute_outcome(variant[0], seed, with_diagnosis=variant[1])


def _describe_findings(study: xr.Dataset, outcomes: dict[str, Outcome]) -> list[str]:
    """Return the study's findings as sentences."""
    baseline = outcomes.pop(BASELINE_LABEL)
    changes = [
        f"Under {name}, it is {outcome.finding}."
        for name, outcome in outcomes.items()
        if outcome.verdict and not (outcome.has_same_verdict(baseline) and outcome.has_same_classes(baseline))
    ]
    distances = study["distance"].drop_sel(variant=BASELINE_LABEL).to_series()
    sensitive_means = study["mean"].values[study["prior_sensitivity"].values >= SENSITIVITY_THRESHOLD]
    findings = [
        f"The verdict is {baseline.finding} as read" + ("." if changes else ", and no variant changes it."),
        *changes,
        *[
            f"The fit moves most under {name}, by {distance:.3f}."
            for name, distance in distances.nlargest(1).items()
        ],
        f"{len(sensitive_means)} of the {study.sizes['parameter']} parameters lean on the prior "
        f"(power-scaling sensitivity of {SENSITIVITY_THRESHOLD} or more)"
        + (
            f". The largest of them has a mean of {sensitive_means.max():.2g}."
            if len(sensitive_means)
            else "."
        ),
    ]
    if unconverged := study["variant"].values[~study["converged"].values].tolist():
        findings.append(f"These fits did not converge, so their figures are rough: {', '.join(unconverged)}.")
    return findings
