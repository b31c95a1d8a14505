"""Observed over expected counts of trigger-target pairs (Pierrehumbert 1993)."""

from typing import Any

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.reading import read
from vharmony.errors import InputError
from vharmony.evaluation.cooccurrence.contexts import ContextPairs, group_pairs
from vharmony.evaluation.cooccurrence.ratios import estimate_ratios
from vharmony.evaluation.cooccurrence.result import Cooccurrence, CooccurrenceRow, CooccurrenceTable
from vharmony.intervals import DEFAULT_LEVEL, check_level
from vharmony.models.classes import FIRST, NEUTRAL, SECOND, Classes, Vowels, find_vowels, parse_classes

__all__ = ["Cooccurrence", "CooccurrenceRow", "CooccurrenceTable", "cooccurrence"]

MAX_BETWEEN_LIMIT = 4
MAX_CELL_COUNT = 200_000


def cooccurrence(
    source: Any,
    classes: Classes | None = None,
    *,
    between: Vowels | None = None,
    max_between: int = 2,
    by_syllable: bool = False,
    leftward: bool = False,
    level: float = DEFAULT_LEVEL,
    **reading: Any,
) -> Cooccurrence:
    """Count each pair of a trigger and a target, and compare the count with that expected by chance.

    The expected count is E = R C / N, where R is the trigger's total, C the target's and N the table's. The
    statistic is O / E (Pierrehumbert 1993). Its interval treats the words of one stem as a cluster.

    Parameters
    ----------
    source : source
        A corpus, or anything that `read` takes.
    classes : str or sequence, optional
        "äöy/ie/aou", or a feature such as "backness". The vowels are then also pooled by class.
    between : str or sequence, optional
        Also count pairs across these vowels, with a table for each sequence of them. By default, the
        neutral vowels of `classes`.
    max_between : int
        The maximum length of such a sequence, from 0 to 4.
    by_syllable : bool
        Whether to make a table for each syllable position of the target.
    leftward : bool
        Whether the later vowel is the trigger, as in regressive harmony.
    level : float
        The probability of each interval.
    **reading
        The options of `read`.

    Returns
    -------
    Cooccurrence
        A table for each context.
    """
    if not 0 <= max_between <= MAX_BETWEEN_LIMIT:
        raise InputError(f"max_between is {max_between}. Give 0 to {MAX_BETWEEN_LIMIT}.")
    check_level(level)
    corpus = read(source, **reading)
    division = None if classes is None else parse_classes(corpus, classes)
    sides = np.array(division.sides if division else [FIRST] * len(corpus.vowels))
    skipped = (
        np.flatnonzero(sides == NEUTRAL).tolist() if between is None else _parse_between(corpus, between)
    )
    contexts = group_pairs(corpus, skipped, max_between, by_syllable, leftward)
    if not contexts:
        raise InputError(f"No word of {corpus.name} has two vowels. Give longer words.")
    if len(contexts) * len(sides) ** 2 > MAX_CELL_COUNT:
        raise InputError(
            f"These options give {len(contexts):,} tables, with over {MAX_CELL_COUNT:,} cells. "
            "Give fewer vowels to --between, or a smaller --max-between."
        )

    def build_tables(groups: list[list[int]]) -> tuple[CooccurrenceTable, ...]:
        """Return a table for each context, with a row and a column for each group of vowels."""
        return tuple(_build_table(corpus, pairs, groups, level) for pairs in contexts)

    order = sorted(range(len(sides)), key=lambda vowel: (sides[vowel], _get_chart_position(corpus, vowel)))
    by_class = [[vowel for vowel in order if sides[vowel] == side] for side in (FIRST, NEUTRAL, SECOND)]
    return Cooccurrence(
        name=corpus.name,
        unit=corpus.reading.count,
        leftward=leftward,
        level=level,
        division=division,
        tables=build_tables([[vowel] for vowel in order]),
        class_tables=build_tables([group for group in by_class if group]) if division else (),
    )


def _parse_between(corpus: Corpus, between: Vowels) -> list[int]:
    """Return the indices of the vowels in `between`, all of which `corpus` must have."""
    indices, absent = find_vowels(corpus, between)
    if absent:
        raise InputError(
            f"--between lists {' '.join(absent)}, which {corpus.name} lacks. "
            f"Choose among {' '.join(corpus.names)}."
        )
    return indices


def _get_chart_position(corpus: Corpus, index: int) -> tuple[object, ...]:
    """Return a sort key by backness, rounding and height, so that harmony appears as blocks in a table."""
    vowel = corpus.vowels[index]
    return not vowel.features, bool(vowel.backness), bool(vowel.rounded), vowel.height or 0


def _build_table(
    corpus: Corpus, pairs: ContextPairs, groups: list[list[int]], level: float
) -> CooccurrenceTable:
    """Return the table of one context's `pairs`, pooled into `groups` of vowel indices."""
    group_indices = np.empty(len(corpus.vowels), np.intp)
    for group, vowels in enumerate(groups):
        group_indices[vowels] = group
    return CooccurrenceTable(
        tuple(corpus.names[vowel] for vowel in pairs.between),
        pairs.syllable,
        tuple(tuple(corpus.vowels[vowel] for vowel in vowels) for vowels in groups),
        *estimate_ratios(
            group_indices[pairs.triggers],
            group_indices[pairs.targets],
            pairs.weights,
            pairs.stems,
            len(groups),
            level,
        ),
    )
