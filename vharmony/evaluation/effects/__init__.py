"""`effects`: a Bayesian regression of harmony strength on predictors."""

import os
from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from vharmony.datasets.formats.frequencies import WORDFREQ_PREFIX
from vharmony.datasets.formats.named_columns import NamedColumns
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.samples import SAMPLES
from vharmony.errors import InputError
from vharmony.evaluation.effects.design import Design, build_design
from vharmony.evaluation.effects.formula import Formula
from vharmony.evaluation.effects.grammar import select_grammars
from vharmony.evaluation.effects.groups import Group, measure_groups
from vharmony.evaluation.effects.predictors import (
    DISTANCE_PREDICTORS,
    VOWEL_PREDICTORS,
    build_observations,
    find_predictors,
)
from vharmony.evaluation.effects.result import Effects
from vharmony.evaluation.survey.sources import normalise_sources, read_sources
from vharmony.inference.fitting import fit
from vharmony.inference.job import Progress
from vharmony.inference.kernels.compiled import limit_blas_threads
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.inference.regression.kernel import MAX_STEP_COUNT
from vharmony.inference.summary import summarise
from vharmony.intervals import DEFAULT_LEVEL, check_level, compute_intervals
from vharmony.models.classes import Classes, Vowels
from vharmony.models.harmony.contexts import MAX_VOWELS_PER_WORD

__all__ = ["Effects", "Group", "effects"]


def effects(
    sources: Any,
    formula: str,
    classes: Classes | None = None,
    metadata: Any = None,
    *,
    between: Vowels | None = None,
    max_between: int = 2,
    leftward: bool | None = None,
    level: float = DEFAULT_LEVEL,
    draws: int = 200,
    seed: int = 0,
    progress: Progress | None = None,
    **reading: Any,
) -> Effects:
    """Regress the gain of one harmony on predictors, with its grammar fixed.

    The gain is the log odds of an agreeing target against a disagreeing one. In each context,
    logit[vowel] = background[vowel] ± gain / 2, where gain = X β and `formula` defines X.

    Parameters
    ----------
    sources : source, or several
        Anything that `read` takes, or several word lists as `survey` takes them.
    formula : str
        As in brms or Bambi, without a response: "origin * boundary + (1 | list)". The predictors are the
        columns of the words and of `metadata`, and boundary, position, between, distance, consonant,
        consonant(k q), consonant(+nasal), trigger, trigger_class, target, list and count.
    classes : str or sequence, optional
        "äöy/ie/aou", or a feature. By default, the most probable system that `diagnose` finds.
    metadata : path, DataFrame or mapping, optional
        A table with a row for each word list.
    between : str or sequence, optional
        The vowels to skip between a trigger and its target. They may also be targets.
    max_between : int
        The maximum number of consecutive skipped vowels.
    leftward : bool, optional
        Whether the later vowel is the trigger. By default, only if `diagnose` infers that direction.
    level : float
        The probability of each credible interval.
    draws : int
        The minimum number of draws for each of eight chains. Sampling continues until they converge.
    seed : int
        The random seed.
    progress : callable, optional
        Called with the number of word lists whose grammar is selected, and their total.
    **reading
        The options of `read`.

    Returns
    -------
    Effects
        The terms, the strength in each group of pairs, and the draws.
    """
    check_level(level)
    if not (0 <= max_between <= MAX_VOWELS_PER_WORD and 4 <= draws <= MAX_STEP_COUNT and seed >= 0):
        raise InputError(
            f"max_between must be from 0 to {MAX_VOWELS_PER_WORD}, draws from 4 to {MAX_STEP_COUNT:,}, and "
            "seed at least 0."
        )
    parsed_formula = Formula.from_text(formula)
    metadata_table = None if metadata is None else NamedColumns.from_table(metadata, "the metadata")
    notes: list[str] = []
    corpora = _drop_failures(read_sources(_group_sources(sources), reading), notes)
    corpora = {name: corpus.to_types() for name, corpus in corpora.items()}
    predictors = find_predictors(parsed_formula, corpora.values(), metadata_table)
    measures_transparency = any(kind in DISTANCE_PREDICTORS for kind, _ in predictors.values())
    grammars = _drop_failures(
        select_grammars(corpora, classes, between, seed, measures_transparency, progress), notes
    )
    if leftward is not None:
        grammars = {name: replace(grammar, leftward=leftward) for name, grammar in grammars.items()}
    observations = build_observations(
        corpora, grammars, predictors, parsed_formula, metadata_table, max_between
    )
    observed_lists = set(observations.pairs["list"])
    if empty_lists := [name for index, name in enumerate(grammars) if index not in observed_lists]:
        notes.append(f"Left out, since no pair of theirs counts: {', '.join(empty_lists)}.")
    if any(grammar.probability is not None and grammar.probability < 0.5 for grammar in grammars.values()):
        subject = next(iter(grammars)) if len(grammars) == 1 else "the lists together"
        notes.append(
            f"No harmony was found in {subject}, so the classes are only the likeliest. "
            "Name your own with --classes."
        )
    if VOWEL_PREDICTORS & set(observations.kinds.values()):
        notes.append(
            "The terms of triggers and targets are wide, since frequency and the preferences for single "
            "pairs could stand in for them. Compare the groups' strengths instead."
        )

    with limit_blas_threads():
        design = build_design(parsed_formula, observations, list(grammars.values()))
        tree = fit(design.model, chains=LANE_COUNT, draws=draws, seed=seed)
        posterior = tree["posterior"].to_dataset()
        coefficients = np.concatenate(posterior["coefficients"].values)
        groups, margins, overall = measure_groups(design, observations.kinds, coefficients, level)
    term_intervals = compute_intervals(np.concatenate(posterior["terms"].values), level)
    return Effects(
        name=_format_name(sources, list(grammars)),
        formula=parsed_formula.text.replace("`consonant(", "consonant(").replace(")`", ")"),
        seed=seed,
        level=level,
        grammars=grammars,
        terms=dict(zip(design.model.coords["term"], term_intervals, strict=True)),
        references={
            name: column.cat.categories[0]
            for name, column in observations.values.items()
            if column.dtype == "category" and name not in parsed_formula.factors
        },
        groups=tuple(groups),
        margins=tuple(margins),
        overall=overall,
        diagnostics=_collect_diagnostics(design, tree),
        notes=(*notes, *observations.notes),
        model=design.model,
        tree=xr.DataTree.from_dict(
            {"posterior": posterior[["terms"]], "sample_stats": tree["sample_stats"].to_dataset()}
        ),
    )


def _group_sources(sources: Any) -> list[tuple[str | None, Any]]:
    """Return the named sources as `survey` would, except that words, with or without counts, are one list."""
    if isinstance(sources, Mapping) and all(isinstance(count, int | float) for count in sources.values()):
        return [(None, sources)]
    if isinstance(sources, list | tuple | set) and sources and exceeds_fraction(map(_is_word, sources)):
        return [(None, sources)]
    return normalise_sources(sources)


def _is_word(entry: Any) -> bool:
    """Return whether `entry` is a word, as opposed to a path, a glob pattern or a sample name."""
    if not isinstance(entry, str) or entry.startswith(WORDFREQ_PREFIX):
        return False
    return not ({*"./\\*"} & {*entry} or entry in SAMPLES or Path(entry[:200]).exists())


def _drop_failures[T](entries: Mapping[str, T | str], notes: list[str]) -> dict[str, T]:
    """Return the entries that are not error messages, and append the messages to `notes`.

    Raise InputError if at least half of the entries are errors.
    """
    errors = {name: entry for name, entry in entries.items() if isinstance(entry, str)}
    if 2 * len(errors) >= len(entries):
        raise InputError(next(iter(errors.values())))
    notes += [f"{name} is left out. {error}" for name, error in errors.items()]
    return {name: entry for name, entry in entries.items() if not isinstance(entry, str)}


def _collect_diagnostics(design: Design, tree: xr.DataTree) -> dict[str, Any]:
    """Return the `diagnostics` entry of the result."""
    summary = summarise(tree)
    return {
        "converged": summary.converged,
        "doubts": list(summary.doubts),
        "chains": summary.chains,
        "draws": summary.draws,
        "max_rhat": summary.max_rhat,
        "min_ess_bulk": summary.min_ess,
        "min_ess_tail": summary.min_ess_tail,
        "divergences": int(tree["sample_stats"]["diverging"].sum()),
        "concentration": float(np.median(tree["posterior"]["concentration"])),
        "stem_correlation": design.correlation,
    }


def _format_name(sources: Any, list_names: list[str]) -> str:
    """Return the result's name: that of its only word list, or the directory and the number of lists."""
    if len(list_names) == 1:
        return list_names[0]
    source = sources[0] if isinstance(sources, list | tuple) and len(sources) == 1 else sources
    basename = Path(source).name if isinstance(source, str | os.PathLike) else ""
    return f"{basename} ({len(list_names)} lists)" if basename else f"{len(list_names)} lists"
