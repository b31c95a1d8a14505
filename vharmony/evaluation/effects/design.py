"""The design matrix of `effects`: the harmony model's terms, with the gain as a linear predictor.

    logit[context, vowel] = background + agreement × gain / 2,    gain = the formula's columns · terms

Agreement is 1 or -1, so the gain is the log odds of an agreeing target against a disagreeing one, as in the
harmony model. Each column also has a coefficient for the class frequencies, so that words which merely have
more vowels of one class, as loans may, do not appear to agree more.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import partial

import numpy as np
import pandas as pd
from scipy import sparse

from vharmony.errors import InputError
from vharmony.evaluation.effects.formula import Formula, Term
from vharmony.evaluation.effects.grammar import Grammar, get_sound
from vharmony.evaluation.effects.predictors import DISTANCE_PREDICTORS, VOWEL_PREDICTORS, Observations
from vharmony.inference.regression.whitening import find_mode, get_initial_log_scales
from vharmony.models.harmony.background import MAX_PREFERENCE_COUNT
from vharmony.models.regression import ChoiceTable, Regression
from vharmony.models.tiers import Floats, Integers

INTERCEPT = "Intercept"
INTERCEPT_PRIOR_MEAN = 1.5
TERM_SIGMA = 2.5
FREQUENCY_SIGMA = 1.5
MAX_COEFFICIENT_COUNT = 4000
MAX_CELL_COUNT = 500_000


@dataclass(frozen=True, eq=False)
class Design:
    """A regression, and the indices that map its cells and coefficients back to the formula."""

    model: Regression
    cells: pd.DataFrame  # list, position_class, trigger and target as indices; agreement; unweighted count
    values: pd.DataFrame  # [cell, predictor]
    copying: Integers  # the coefficients that favour a copy of the trigger
    correlation: float  # between the pairs of one stem


@dataclass
class _ColumnBuilder:
    """Accumulates the design matrix's column blocks and their priors."""

    blocks: list[sparse.sparray] = field(default_factory=list)
    priors: list[Floats] = field(default_factory=list)  # each [mu, sigma or family; column]
    column_count: int = 0
    family_count: int = 0

    def add_block(
        self, block: sparse.sparray, sigma: float | Floats, mu: float = 0, pooled: bool = False
    ) -> Integers:
        """Append `block` with Normal(mu, sigma) priors, and return its coefficient indices.

        A `pooled` block is a new family, whose coefficients share a learned scale.
        """
        indices = self.column_count + np.arange(block.shape[1])
        family = self.family_count if pooled else -1
        self.blocks.append(block)
        self.priors.append(np.array(np.broadcast_arrays(np.full(len(indices), mu), sigma, family)))
        self.column_count += len(indices)
        self.family_count += pooled
        return indices


def build_design(formula: Formula, observations: Observations, grammars: Sequence[Grammar]) -> Design:
    """Return the regression that `formula` defines on `observations`, with one grammar for each list."""
    cells, values, pair_cells = _build_cells(observations, grammars)
    builder = _ColumnBuilder()
    copying = _add_background(builder, cells, len(grammars))
    agreement, side = (sparse.diags_array(cells[name].to_numpy() / 2) for name in ("agreement", "side"))
    if not DISTANCE_PREDICTORS & set(observations.kinds.values()):  # the intercept is then that of neighbours
        builder.add_block(agreement @ _build_indicators(cells, ["across"], cells["across"]), 1.0)

    counts = cells["count"].to_numpy()
    combinations, first_rows = index_unique_rows(values)
    # The unnamed column gives the frame its rows even if the formula has no predictor.
    terms = formula.build_terms(values.iloc[first_rows].assign(**{"": 0}).reset_index(drop=True))
    has_intercept = any(term.name == INTERCEPT for term in terms)
    coefficient_indices: dict[str, int] = {}
    scales = {}
    centres = []
    for term in terms:
        block, centre, units = _standardise_term(term, combinations, counts, has_intercept)
        if term.pooled:
            scales[f"{term.name}_sigma"] = builder.family_count
        mu = INTERCEPT_PRIOR_MEAN if term.name == INTERCEPT else 0
        indices = builder.add_block(
            agreement @ block, (1 if term.pooled else TERM_SIGMA) / units, mu, term.pooled
        )
        coefficient_indices |= zip(term.labels, indices.tolist(), strict=True)
        centres += centre.tolist()
        kinds = {observations.kinds[name] for name in term.predictors}
        _, list_value_rows = index_unique_rows(values[list(term.predictors)].assign(**{"": cells["list"]}))
        varies_within_list = len(list_value_rows) > cells["list"].nunique()
        if varies_within_list and not kinds & VOWEL_PREDICTORS:
            builder.add_block(
                side @ block, (1 if term.pooled else FREQUENCY_SIGMA) / units, pooled=term.pooled
            )

    if builder.column_count > MAX_COEFFICIENT_COUNT:
        raise InputError(
            f"The formula needs {builder.column_count:,} coefficients, and the limit is "
            f"{MAX_COEFFICIENT_COUNT:,}. Give fewer lists or terms."
        )
    mus, sigmas, families = np.hstack(builder.priors)
    table = ChoiceTable(
        sparse.hstack(builder.blocks, "csr"), cells["context"].to_numpy(), counts.astype(float)
    )
    term_names, term_weights = _build_term_weights(coefficient_indices, scales, centres, sigmas, families)
    build_model = partial(
        Regression,
        mu=mus,
        sigma=sigmas,
        families=families.astype(np.int64),
        term_names=term_names,
        term_weights=term_weights,
    )
    stems, _ = index_unique_rows(observations.pairs[["list", "stem"]])
    correlation, weights = _compute_stem_weights(build_model(table), cells, pair_cells, stems)
    table = replace(table, counts=np.bincount(pair_cells, weights, len(cells)))
    return Design(build_model(table), cells, values, copying, correlation)


def index_unique_rows(frame: pd.DataFrame) -> tuple[Integers, Integers]:
    """Return each row's index among the sorted distinct rows, and the first row with each index."""
    indices = np.zeros(len(frame), np.int64)
    first_rows = np.zeros(1, np.int64)
    for _, column in frame.items():
        codes = pd.factorize(column, sort=True)[0]
        _, first_rows, indices = np.unique(
            indices * len(frame) + codes, return_index=True, return_inverse=True
        )
    return indices, first_rows


def _build_cells(
    observations: Observations, grammars: Sequence[Grammar]
) -> tuple[pd.DataFrame, pd.DataFrame, Integers]:
    """Return the cells (each context's possible targets), their predictor values, and each pair's cell."""
    pairs = observations.pairs.assign(across=observations.pairs["distance"] > 0)
    target_predictors = [name for name, kind in observations.kinds.items() if kind == "target"]
    keys = pairs[["list", "position_class", "trigger", "across"]]
    contexts, first_rows = index_unique_rows(
        pd.concat([keys, observations.values.drop(columns=target_predictors)], axis=1)
    )

    max_vowel_count = max(len(grammar.sides) for grammar in grammars)
    options = np.zeros((len(grammars), max_vowel_count, max_vowel_count), bool)
    sides = np.zeros((len(grammars), max_vowel_count), int)
    names, sounds = np.full((2, len(grammars), max_vowel_count), "", object)
    for index, grammar in enumerate(grammars):
        vowel_count = len(grammar.sides)
        options[index, :vowel_count, :vowel_count] = grammar.is_possible_pair
        sides[index, :vowel_count] = grammar.sides
        names[index, :vowel_count] = [vowel.name for vowel in grammar.vowels]
        sounds[index, :vowel_count] = list(map(get_sound, grammar.vowels))
    context_lists, context_triggers = keys[["list", "trigger"]].to_numpy()[first_rows].T
    is_possible = options[context_lists, context_triggers]
    if target_predictors:  # a vowel that is never a target has no level
        is_possible &= np.isin(names, observations.values[target_predictors[0]].cat.categories)[context_lists]
    context, target = np.nonzero(is_possible)
    if len(target) > MAX_CELL_COUNT:
        raise InputError(
            f"The formula splits the pairs into {len(first_rows):,} contexts, with over {MAX_CELL_COUNT:,} "
            "cells. Simplify it."
        )
    pair_cells = (is_possible.cumsum().reshape(is_possible.shape) - 1)[contexts, pairs["target"]]

    cells, values = (
        frame.iloc[first_rows[context]].reset_index(drop=True) for frame in (keys, observations.values)
    )
    list_indices = context_lists[context]
    trigger = context_triggers[context]
    cells = cells.assign(
        context=context,
        target=target,
        side=sides[list_indices, target],
        agreement=sides[list_indices, target] * sides[list_indices, trigger],
        trigger_sound=sounds[list_indices, trigger],
        target_sound=sounds[list_indices, target],
        count=np.bincount(pair_cells, minlength=len(target)),
    )
    for name in target_predictors:
        values[name] = pd.Categorical(names[list_indices, target], dtype=observations.values[name].dtype)
    return cells, values, pair_cells


def _add_background(builder: _ColumnBuilder, cells: pd.DataFrame, list_count: int) -> Integers:
    """Add the columns that do not depend on the formula, and return the indices of those for copying.

    Each list has separate vowel frequencies. The preferences for vowels and pairs are shared by sound.
    """
    builder.add_block(_build_indicators(cells, ["list", "target"]), FREQUENCY_SIGMA)
    builder.add_block(_build_indicators(cells, ["position_class", "target_sound"]), 0.5)
    builder.add_block(_build_indicators(cells, ["position_class", "across"], cells["side"] / 2), 0.7)
    is_copy = cells["trigger"] == cells["target"]
    copying = [builder.add_block(_build_indicators(cells, ["across"], is_copy), 0.45, 0.2)]
    if list_count > 1:
        builder.add_block(
            _build_indicators(cells, ["list", "position_class", "across"], cells["side"] / 2),
            0.7,
            pooled=True,
        )
        copying.append(builder.add_block(_build_indicators(cells, ["list"], is_copy), 0.3))
    pairs = _build_indicators(cells, ["trigger_sound", "target_sound"])
    margin_products = np.prod(
        [cells.groupby(f"{role}_sound")["count"].transform("sum") for role in ("trigger", "target")], 0
    )
    pairs = pairs[
        :, np.argsort(-(margin_products @ pairs) / pairs.sum(0), kind="stable")[:MAX_PREFERENCE_COUNT]
    ]
    preferences = builder.add_block(pairs, 0.7, pooled=True)
    return np.concatenate([*copying, preferences[is_copy.to_numpy(float) @ pairs > 0]])


def _build_indicators(
    cells: pd.DataFrame, keys: list[str], weights: pd.Series | None = None
) -> sparse.csr_array:
    """Return `weights` as a matrix [cell, column], with a column for each combination of `keys` in use."""
    values = np.ones(len(cells)) if weights is None else weights.to_numpy(float)
    rows = np.flatnonzero(values)
    columns, first_rows = index_unique_rows(cells[keys].iloc[rows])
    return sparse.csr_array((values[rows], (rows, columns)), (len(cells), len(first_rows)))


def _standardise_term(
    term: Term, combinations: Integers, counts: Integers, is_centred: bool
) -> tuple[sparse.csr_array, Floats, Floats]:
    """Return a term's columns [cell, column], their centres, and the units that scale their priors."""
    block = term.columns[combinations]
    column_count = len(term.labels)
    if np.isin(block.data, (-1, 0, 1)).all():
        return block, np.zeros(column_count), np.ones(column_count)
    if term.pooled:
        return block, np.zeros(column_count), np.full(column_count, np.sqrt(np.mean(block.data**2)))
    dense = block.toarray()
    centres = counts @ dense / counts.sum() * is_centred
    units = np.sqrt(counts @ (dense - centres) ** 2 / counts.sum())
    return sparse.csr_array(dense - centres), centres, np.where(units > 1e-12, units, 1)


def _build_term_weights(
    coefficients: dict[str, int],
    scales: dict[str, int],
    centres: list[float],
    sigmas: Floats,
    families: Floats,
) -> tuple[list[str], sparse.csr_array]:
    """Return the `term_names` and `term_weights` of a `Regression`, in the predictors' original units.

    `coefficients` and `scales` map names to coefficient and family indices. `centres` holds the value that
    was subtracted from each column of `coefficients`, which the intercept absorbed.
    """
    common_names = [name for name, index in coefficients.items() if families[index] < 0]
    names = list(dict.fromkeys([*common_names, *scales, *coefficients]))
    weights = sparse.lil_array((len(sigmas) + int(families.max()) + 1, len(names)))
    for column, name in enumerate(names):
        if name == INTERCEPT:
            weights[list(coefficients.values()), column] = np.negative(centres)
        if name in coefficients:
            weights[coefficients[name], column] = 1
        else:
            weights[len(sigmas) + scales[name], column] = sigmas[families == scales[name]][0]
    return names, weights.tocsr()


def _compute_stem_weights(
    model: Regression, cells: pd.DataFrame, pair_cells: Integers, stems: Integers
) -> tuple[float, Floats]:
    """Return the correlation ρ between the residuals of one stem's pairs, and the weights [pair] it implies.

    A stem that takes the disharmonic suffix once tends to do so always, so its n pairs have an effective
    sample size of n / (1 + (n - 1) ρ).
    """
    agrees = cells["agreement"].to_numpy() > 0
    fitted = find_mode(model, get_initial_log_scales(model), model.mu).probabilities
    probabilities = (model.table.by_context @ (fitted * agrees))[model.table.contexts[pair_cells]].clip(0, 1)
    residuals = agrees[pair_cells] - probabilities
    deviations = np.sqrt(probabilities * (1 - probabilities))
    covariance, max_covariance = (
        (np.bincount(stems, values) ** 2).sum() - values @ values for values in (residuals, deviations)
    )
    correlation = float(np.clip(covariance / max_covariance, 0, 1)) if max_covariance > 1e-9 else 0.0
    return correlation, 1 / (1 + correlation * (np.bincount(stems)[stems] - 1))
