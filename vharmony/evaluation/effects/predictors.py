"""Each pair's value of each predictor: a built-in one, a column of the words, or a metadata column."""

import re
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from pathlib import PurePath
from typing import Any

import numpy as np
import pandas as pd

from vharmony.datasets.alternations.ipa import get_builtin_features, normalise_ipa
from vharmony.datasets.corpus import Corpus
from vharmony.datasets.formats.named_columns import NamedColumns, find_heading, parse_number
from vharmony.datasets.vowels import FEATURES, SEPARATION_TOLERANCE, find_separating_feature
from vharmony.errors import InputError
from vharmony.evaluation.effects.formula import Formula
from vharmony.evaluation.effects.grammar import Grammar
from vharmony.evaluation.effects.pairs import EMPTY_LEVEL, find_pairs

BUILT_IN_PREDICTORS = (
    *("boundary", "position", "between", "distance", "consonant"),
    *("trigger", "trigger_class", "target", "list", "count"),
)
VOWEL_PREDICTORS = frozenset({"trigger", "trigger_class", "target"})
DISTANCE_PREDICTORS = frozenset({"between", "distance"})
NUMERIC_KINDS = "column", "metadata", "position", "distance", "count"

REFERENCE_LEVELS = EMPTY_LEVEL, "no", "false", "native"
"""The reference is the most frequent of these levels or, if there is none, of all levels."""

CONSONANT_FEATURES = {
    **{"nasal": "nas", "sonorant": "son", "continuant": "cont", "voiced": "voice", "lateral": "lat"},
    **{"labial": "lab", "coronal": "cor", "anterior": "ant", "strident": "strid", "consonantal": "cons"},
    **{name: name for name in ("nas", "son", "cont", "voice", "lat", "lab", "cor", "ant", "strid", "cons")},
    **{name: name for name in ("delrel", "distr", "sg", "cg")},
}
MAX_CLUSTER_LEVEL_COUNT = 60
BIN_COUNT = 12


@dataclass(frozen=True, eq=False)
class Observations:
    """The pairs that enter the regression. Both frames have a row for each."""

    pairs: pd.DataFrame  # as from `find_pairs`, with `list` as an index
    values: pd.DataFrame  # a column for each predictor: numbers, or ordered categories
    kinds: dict[str, str]  # of each predictor: the built-in's name, "column", or "metadata"
    notes: list[str]


def find_predictors(
    formula: Formula, corpora: Iterable[Corpus], metadata: NamedColumns | None
) -> dict[str, tuple[str, str]]:
    """Return each predictor's kind and column heading."""
    headings = list(dict.fromkeys(heading for corpus in corpora for heading in corpus.columns))
    return {name: _resolve_predictor(name, headings, metadata) for name in formula.predictors}


def build_observations(
    corpora: Mapping[str, Corpus],
    grammars: Mapping[str, Grammar],
    predictors: Mapping[str, tuple[str, str]],
    formula: Formula,
    metadata: NamedColumns | None,
    max_between: int,
) -> Observations:
    """Return the pairs of all lists with their predictor values, without duplicates within a stem."""
    list_pairs = {name: find_pairs(corpora[name], grammar, max_between) for name, grammar in grammars.items()}
    pairs = pd.concat(
        [table.assign(list=index) for index, table in enumerate(list_pairs.values())], ignore_index=True
    )
    if pairs.empty:
        raise InputError("No word has two vowels of the classes, so there is nothing to measure.")
    headings = list(dict.fromkeys(heading for name in list_pairs for heading in corpora[name].columns))

    def concatenate_cells(name: str, kind: str) -> np.ndarray:
        """Return one predictor's raw values [pair] over all lists."""
        return np.concatenate(
            [
                _extract_cells(
                    name, kind, list_name, corpora[list_name], grammars[list_name], list_pairs[list_name]
                )
                for list_name in list_pairs
            ]
        )

    values = {}
    kinds = {}
    for name, (kind, heading) in predictors.items():
        kinds[name] = kind
        if metadata and kind == "metadata":
            keys = {"list": concatenate_cells("list", "list")} | {
                key: concatenate_cells(key, "column") for key in headings if key in metadata.columns
            }
            cells = _join_metadata(metadata, heading, keys)
        else:
            cells = concatenate_cells(heading, kind)
        may_be_numeric = name not in formula.factors and kind in NUMERIC_KINDS
        max_value_count = len(cells) if name in formula.categorical else max(3 * BIN_COUNT, len(list_pairs))
        values[name] = _convert_cells(cells, may_be_numeric, max_value_count)
    frame = pd.DataFrame(values, pairs.index)
    notes = [
        f"Left out, since they have no number for {name}: {count:,} pairs."
        for name, count in frame.isna().sum().items()
        if count
    ]

    # A pair that several words of one stem share counts once.
    keys_and_values = pd.concat(
        [pairs[["list", "stem", "span", "repetition"]], frame], axis=1, ignore_index=True
    )
    is_retained = ~keys_and_values.duplicated() & frame.notna().all(axis=1)
    frame = pd.DataFrame(
        {
            name: _order_levels(name, kinds[name], frame[name][is_retained], name in formula.factors)
            for name in frame
        },
        pairs.index[is_retained],
    )
    return Observations(pairs[is_retained].reset_index(drop=True), frame.reset_index(drop=True), kinds, notes)


def _resolve_predictor(name: str, headings: list[str], metadata: NamedColumns | None) -> tuple[str, str]:
    """Return a predictor's kind and heading. A word column shadows a built-in with exactly the same name."""
    if name.startswith("consonant("):
        return "consonant()", name
    if name in BUILT_IN_PREDICTORS and name not in headings:
        return name, name
    metadata_headings = list(metadata.columns) if metadata else []
    for kind, candidates in (("column", headings), ("metadata", metadata_headings)):
        if heading := find_heading(candidates, name):
            return kind, heading
    all_headings = headings + metadata_headings
    matches = get_close_matches(name, [*all_headings, *BUILT_IN_PREDICTORS], n=1)
    suggestion = f"Did you mean {matches[0]}? " if matches else ""
    columns = f"The columns are {', '.join(all_headings)}" if all_headings else "The words have no columns"
    raise InputError(
        f"There is no predictor {name!r}. {suggestion}{columns}, and the built-in predictors are "
        f"{', '.join(BUILT_IN_PREDICTORS)}. Predictors for each list come from --metadata."
    )


def _extract_cells(
    name: str, kind: str, list_name: str, corpus: Corpus, grammar: Grammar, pairs: pd.DataFrame
) -> Any:
    """Return the raw values [pair] of the predictor `name` in one list."""
    match kind:
        case "column":
            cells = corpus.columns.get(name)
            return np.array(cells, object)[pairs["word"]] if cells else np.full(len(pairs), "", object)
        case "list":
            return np.full(len(pairs), list_name, object)
        case "count":
            return corpus.word_counts[pairs["word"]] if corpus.words else np.ones(len(pairs))
        case "trigger" | "target":
            return np.array(corpus.names, object)[pairs[kind]]
        case "trigger_class":
            return np.array(_get_class_names(grammar), object)[1 * (grammar.sides[pairs["trigger"]] < 0)]
        case "consonant()":
            cluster_indices, clusters = pd.factorize(pairs["consonant"])
            query = name.removeprefix("consonant(").removesuffix(")")
            is_match = [
                cluster != EMPTY_LEVEL
                and any(_is_matching_consonant(consonant, query) for consonant in cluster.split())
                for cluster in clusters
            ]
            return np.where(is_match, "yes", "no").astype(object)[cluster_indices]
    return pairs[kind].to_numpy()


def _get_class_names(grammar: Grammar) -> tuple[str, ...]:
    """Return the names of the grammar's two classes, such as front and back."""
    if grammar.feature:
        return FEATURES[grammar.feature].class_names
    first, second = (
        [grammar.vowels[index] for index in np.flatnonzero(grammar.sides == side)] for side in (1, -1)
    )
    separation = find_separating_feature(first, second, tolerance=SEPARATION_TOLERANCE)
    return (
        FEATURES[separation.feature].class_names[:: 1 if separation.is_in_order else -1]
        if separation
        else ("first", "second")
    )


def _is_matching_consonant(consonant: str, query: str) -> bool:
    """Return whether `consonant` is among the symbols of `query`, if it has any, and has all its features."""
    parts = list(filter(None, re.split(r"[\s,\[\]]+", query)))
    features = [part for part in parts if part.lstrip("+-") in CONSONANT_FEATURES]
    if unknown := [part for part in parts if part not in features and part[0] in "+-"]:
        raise InputError(f"There is no feature {unknown[0]}. Choose among {', '.join(CONSONANT_FEATURES)}.")
    symbols = {normalise_ipa(part) for part in parts if part not in features}
    feature_values = get_builtin_features(consonant) or {}
    return (not symbols or normalise_ipa(consonant) in symbols) and all(
        feature_values.get(CONSONANT_FEATURES[feature.lstrip("+-")]) == (-1 if feature[0] == "-" else 1)
        for feature in features
    )


def _join_metadata(metadata: NamedColumns, heading: str, keys: Mapping[str, np.ndarray]) -> np.ndarray:
    """Return the column `heading` [pair], joined on the list name or else on a column of the words."""
    list_names = set(keys["list"])

    def to_list_name(cell: str) -> str:
        """Return `cell` if it names a list, and otherwise its stem as a file name."""
        return cell if cell in list_names else PurePath(cell.removesuffix(".gz")).stem

    name_heading = max(
        metadata.columns,
        key=lambda candidate: len(list_names.intersection(map(to_list_name, metadata.columns[candidate]))),
    )
    row_keys = list(map(to_list_name, metadata.columns[name_heading]))
    pair_keys = keys["list"]
    shared_headings = [key for key in keys if key in metadata.columns]
    if list_names.isdisjoint(row_keys) and shared_headings:
        row_keys = metadata.columns[shared_headings[0]]
        pair_keys = keys[shared_headings[0]]
    cells: dict[str, str] = {}
    for row_key, cell in zip(row_keys, metadata.columns[heading], strict=True):
        if cells.setdefault(row_key, cell) != cell and row_key in set(pair_keys):
            raise InputError(
                f"{metadata.name} gives {row_key} two values of {heading}. Give each list one row."
            )
    if missing := sorted(set(pair_keys) - cells.keys()):
        raise InputError(
            f"{metadata.name} has no row for {', '.join(missing[:5])}{' and others' if missing[5:] else ''}. "
            "Give it a column with the name of each list."
        )
    return pd.Series(pair_keys).map(cells).to_numpy(object)


def _convert_cells(cells: np.ndarray, may_be_numeric: bool, max_value_count: int) -> np.ndarray:
    """Return `cells` as floats if all are numbers, and otherwise as case-insensitive levels.

    Beyond `max_value_count` distinct numbers, each becomes the mean of a narrow bin, so that contexts repeat.
    """
    indices, distinct = pd.factorize(cells)
    numbers = [parse_number(str(cell)) for cell in distinct] if may_be_numeric else [None]
    if None in numbers or np.isnan(np.array(numbers, float)).all():
        levels: dict[str, str] = {}
        for cell in distinct[np.argsort(-np.bincount(indices), kind="stable")] if may_be_numeric else ():
            levels.setdefault(cell.casefold(), cell)
        return np.array(
            [levels.get(str(cell).casefold(), str(cell)) or EMPTY_LEVEL for cell in distinct], object
        )[indices]
    values = np.array(numbers, float)[indices]
    if len(distinct) <= max_value_count:
        return values
    present_values = values[~np.isnan(values)]
    fractions = np.linspace(0, 1, BIN_COUNT + 1)[1:-1]
    low, high = present_values.min(), present_values.max()
    geometric_edges = low * (high / low) ** fractions if low > 0 else []
    edges = np.r_[np.quantile(present_values, fractions), low + fractions * (high - low), geometric_edges]
    bins = np.where(np.isnan(values), -1, np.searchsorted(np.unique(edges), values))
    return pd.Series(values).groupby(bins).transform("mean").to_numpy()


def _order_levels(name: str, kind: str, values: pd.Series, pooled: bool) -> pd.Series:
    """Return `values` as numbers, or as categories with the reference first unless `pooled`.

    Raise InputError if the predictor is constant.
    """
    counts = values.value_counts()
    if len(counts) < 2:
        remedy = {
            "boundary": "Mark morphemes with +, or with hyphens and --hyphens join.",
            "between": "Name the vowels to skip with --between.",
            "distance": "Name the vowels to skip with --between.",
            "list": "Give several lists.",
            "consonant()": "List consonants as the words have them, with spaces, or features such as +nasal.",
        }.get(kind, "Leave it out of the formula.")
        description = (
            f"is {str(counts.index[0]).removesuffix('.0')} in every pair" if len(counts) else "has no value"
        )
        raise InputError(
            f"{name} {description} of a trigger and a target, so it can have no effect. {remedy}"
        )
    if pd.api.types.is_numeric_dtype(values):
        return values.astype(np.int64) if (values % 1 == 0).all() and values.abs().max() < 1e4 else values
    if kind == "consonant" and not pooled and len(counts) > MAX_CLUSTER_LEVEL_COUNT:
        values = values.where(values.isin(counts.index[: MAX_CLUSTER_LEVEL_COUNT - 1]), "other")
    is_sequence = kind in ("between", "consonant")
    levels = sorted(set(values), key=lambda level: (level.count(" ") if is_sequence else 0, level))
    preferred_references = [
        level for level in levels if level.lower() in REFERENCE_LEVELS and kind != "consonant"
    ]
    reference = max(preferred_references or counts.index, key=counts.get)
    levels.sort(key=lambda level: level != reference and not pooled)
    return values.astype(pd.CategoricalDtype(levels, ordered=True))
