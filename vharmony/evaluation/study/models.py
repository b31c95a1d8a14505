"""A comparison of models by predictive accuracy, with a posterior predictive check of each."""

from functools import partial

import numpy as np
import xarray as xr
from scipy.special import softmax

from vharmony.errors import InputError
from vharmony.evaluation.pair_check import check_pairs
from vharmony.evaluation.runner import RunOptions, run_tasks
from vharmony.evaluation.study.design import (
    Numbers,
    check_range,
    has_pairs,
    is_resumable,
    strip_words,
    to_list,
)
from vharmony.evaluation.study.loo import MIN_ELPD_DIFFERENCE, compare, loo
from vharmony.evaluation.study.record import add_study_attributes
from vharmony.inference.fitting import fit
from vharmony.inference.marginal_likelihood import marginal_likelihood
from vharmony.inference.summary import summarise
from vharmony.models.latent import MAX_STATE_COUNT, LatentStateModel
from vharmony.models.mixture import Mixture
from vharmony.models.model import Model
from vharmony.models.registry import LATENT_STATE_MODELS

MIN_ELPD_Z_SCORE = 2.0
"""A model within this many standard errors of the best is not distinguishable from it."""
EVIDENCE_DRAW_COUNT = 1000
SCORED_DRAWS_PER_CHAIN = 500
"""Each chain is thinned to about this length, since every pattern is scored under each draw."""
LARGE_CORPUS_PATTERN_COUNT = 10_000
"""Beyond this no single word is influential, so half as many draws are made and a quarter as many scored."""


def run_models_study(model: Model, states: Numbers, seed: int, running: RunOptions) -> xr.Dataset:
    """Run the study that `vharmony.study.models` documents."""
    corpus = model.corpus
    is_standard_model = type(model) in LATENT_STATE_MODELS.values()
    if not has_pairs(corpus):
        raise InputError(f"No word of {corpus.name} has two vowels. Give longer words.")
    states = to_list(states)
    for state_count in states:
        check_range("A number of states", state_count, 2, MAX_STATE_COUNT)
    check_range("seed", seed, 0)
    prior = (
        _get_shared_concentration(model) if is_standard_model and isinstance(model, LatentStateModel) else 1.0
    )
    pattern_corpus = strip_words(corpus)
    states = sorted(set(map(int, states)))
    candidates: dict[str, Model] = {"unigram": Mixture(pattern_corpus, 1, prior=prior)}
    candidates |= {
        f"{name}-{count}": model_class(pattern_corpus, count, prior=prior)
        for name, model_class in LATENT_STATE_MODELS.items()
        for count in states
    }
    if not is_standard_model:
        candidates[f"your {model.name}" if model.name in candidates else model.name] = model
    # The slowest first, so that it does not run alone at the end.
    tasks = list(reversed(candidates.values()))
    results = run_tasks(partial(_evaluate_model, seed), tasks, resumable=is_resumable(model), **running)
    results.reverse()

    table = compare(dict(zip(candidates, results, strict=True)))
    study = xr.concat(
        results, "model", data_vars=[key for key in results[0] if key not in ("counts", "pairs")]
    )
    study = study.assign_coords(model=list(candidates)).sel(model=list(table.index))
    study = study.assign(
        {name: ("model", table[name].to_numpy()) for name in ("elpd_diff", "dse", "weight")},
    ).assign(
        best=table.index[0],
        gain_per_word=(study["elpd"] - study["elpd"].sel(model="unigram", drop=True)) / corpus.counts.sum(),
    )
    study = study.merge(_infer_state_count(study, states))
    findings = _describe_findings(study) + (_describe_state_counts(study) if states else [])
    if type(model).log_likelihood is not Model.log_likelihood:
        findings.append(f"The {model.name} model's words are not independent, so its elpd is rough.")
    if corpus.to_types() is not corpus:
        findings.append("Tokens of one word are not independent, so all these figures are too sure.")
    return add_study_attributes(study, "models", corpus, seed, {"states": states, "prior": prior}, findings)


def _get_shared_concentration(model: LatentStateModel) -> float:
    """Return the Dirichlet concentration of `model`, which must be the same in all of its priors."""
    concentrations = np.unique(np.concatenate([np.ravel(alpha) for alpha in model.prior.values()]))
    if len(concentrations) > 1:
        raise InputError(
            "Models of different shapes can share only a prior that is one number. Pass a scalar prior."
        )
    return float(concentrations[0])


def _evaluate_model(seed: int, model: Model) -> xr.Dataset:
    """Fit `model`, and return its PSIS-LOO, marginal likelihood and posterior predictive check."""
    is_large = len(model.corpus.patterns) > LARGE_CORPUS_PATTERN_COUNT
    if any(prior.is_discrete for prior in model.variables.values()):  # unsupported by bridge sampling
        tree = fit(model, seed=seed)
        log_evidence = error = np.nan
        doubts = summarise(tree).doubts
    else:
        evidence = marginal_likelihood(model, seed, draws=EVIDENCE_DRAW_COUNT // (2 if is_large else 1))
        tree, log_evidence, error, doubts = evidence.tree, evidence.log, evidence.error, evidence.doubts
    check = check_pairs(model, tree, seed)
    pair_dims = "vowel", "next_vowel"
    thinning = max(1, tree["posterior"].sizes["draw"] // (SCORED_DRAWS_PER_CHAIN // (4 if is_large else 1)))
    return (
        loo(tree.isel(draw=slice(None, None, thinning)), model)
        .assign(
            log_marginal_likelihood=log_evidence,
            marginal_error=error,
            converged=not doubts,
            misplaced=check.misplaced,
            outside=check.outside.mean(),
            pairs=(pair_dims, check.observed),
            predicted_pairs=(pair_dims, check.predicted.mean),
            residual=(pair_dims, check.residuals),
        )
        .assign_coords(dict.fromkeys(pair_dims, np.array(check.vowels)))
    )


def _infer_state_count(study: xr.Dataset, states: list[int]) -> xr.Dataset:
    """Return each family's posterior over state counts, under a uniform prior. One state is the unigram."""
    log_evidences, errors = (
        np.array(
            [
                study[key].sel(model=["unigram", *(f"{name}-{count}" for count in states)])
                for name in LATENT_STATE_MODELS
            ]
        )
        for key in ("log_marginal_likelihood", "marginal_error")
    )
    dims = "family", "states"
    return xr.Dataset(
        {
            "log_bayes_factor": (dims, log_evidences - log_evidences[:, :1]),
            "log_bayes_factor_error": (
                dims,
                np.hypot(errors, errors[:, :1]) * (np.arange(log_evidences.shape[1]) > 0),
            ),
            "states_probability": (dims, softmax(log_evidences, axis=1)),
        },
        {"family": list(LATENT_STATE_MODELS), "states": [1, *states]},
    )


def _describe_state_counts(study: xr.Dataset) -> list[str]:
    """Return a sentence on each family's most probable number of states."""
    findings = []
    for probabilities in study["states_probability"].dropna("family"):
        family = probabilities["family"].item()
        row = probabilities.to_series()
        percentage = "over 99%" if row.max() > 0.99 else f"{row.max():.0%}"
        caveat = ", the most that was tried" if row.idxmax() == row.index[-1] else ""
        findings.append(
            f"The {family}'s most probable number of states is {row.idxmax()} ({percentage}){caveat}."
        )
    return findings


def _describe_findings(study: xr.Dataset) -> list[str]:
    """Return the findings on the ranking as sentences."""
    best = study.isel(model=0)
    names = study["model"].values
    tied = names[
        (-study["elpd_diff"] <= np.maximum(MIN_ELPD_Z_SCORE * study["dse"], MIN_ELPD_DIFFERENCE)).values
    ][1:]
    largest_residual = best.isel(abs(best["residual"]).argmax(...))
    findings = [
        f"{names[0]} predicts best, "
        + (f"but cannot be told from: {', '.join(tied)}." if len(tied) else "clearly ahead of the rest."),
        f"It misplaces {float(best['misplaced']):.1%} of the pairs of neighbouring vowels. Its worst is "
        f"{largest_residual['vowel'].item()} before {largest_residual['next_vowel'].item()}: "
        f"{float(largest_residual['pairs']):,.0f} seen, "
        f"{float(largest_residual['predicted_pairs']):,.0f} predicted.",
        "More states predict better in most languages, so this ranking is no test of harmony.",
    ]
    if unconverged := names[~study["converged"].values].tolist():
        findings.append(f"These fits did not converge, so their figures are rough: {', '.join(unconverged)}.")
    if unreliable := names[study["unreliable"].values > 0].tolist():
        findings.append(
            f"Some words have a high Pareto k, so elpd may be too high for: {', '.join(unreliable)}."
        )
    return findings
