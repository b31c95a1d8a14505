"""The diagnosis page's tables of disharmonic words and of vowel pairs, formatted for the templates."""

import math
import re
from collections.abc import Sequence
from itertools import accumulate, pairwise
from typing import NamedTuple

import numpy as np

from vharmony.datasets.spans import Span, find_vowel_spans
from vharmony.evaluation.diagnosis import Diagnosis, System
from vharmony.evaluation.findings import compute_cooccurrence
from vharmony.evaluation.second_opinions import get_primary_class_system
from vharmony.report.plots.heat_maps import MAX_COLOUR_RATIO

MAX_EXCEPTION_COUNT = 1000
MAX_VOWEL_COUNT = 20
MAX_WORD_LENGTH = 120  # characters

type HighlightedText = list[tuple[str, bool]]
"""Consecutive substrings, each with whether it is one of the two disharmonic vowels."""


class ExceptionRow(NamedTuple):
    """A disharmonic word, its vowel tier, and its token count."""

    word: HighlightedText
    vowels: HighlightedText
    token_count: int


def build_exception_rows(system: System) -> list[ExceptionRow]:
    """Return rows for the first `MAX_EXCEPTION_COUNT` exceptions. Without a lexicon, a word is its tier."""
    exceptions = system.exceptions[:MAX_EXCEPTION_COUNT]
    words = [exception.word[:MAX_WORD_LENGTH] for exception in exceptions]
    word_spans = (
        find_vowel_spans(system.corpus, words)
        if words and system.corpus.lexicon
        else map(_find_token_spans, words)
    )
    return [
        ExceptionRow(
            _highlight_spans(exception.word, spans, exception.vowel_indices),
            _highlight_spans(exception.vowels, _find_token_spans(exception.vowels), exception.vowel_indices),
            exception.tokens,
        )
        for exception, spans in zip(exceptions, word_spans, strict=True)
    ]


def _find_token_spans(text: str) -> list[Span]:
    """Return the span of each whitespace-separated token."""
    return [match.span() for match in re.finditer(r"\S+", text)]


def _highlight_spans(text: str, spans: Sequence[Span], indices: Sequence[int]) -> HighlightedText:
    """Return `text` truncated to `MAX_WORD_LENGTH`, with the `spans` at `indices` highlighted."""
    offsets = [offset for index in indices if index < len(spans) for offset in spans[index]]
    offsets = [0, *accumulate(offsets, max), len(text)]  # spans overlap if one letter spells both vowels
    substrings = [text[:MAX_WORD_LENGTH][start:end] for start, end in pairwise(offsets)]
    highlighted = [(substring, index % 2 == 1) for index, substring in enumerate(substrings) if substring]
    return [*highlighted, ("…", False)] if len(text) > MAX_WORD_LENGTH else highlighted


class PairCell(NamedTuple):
    """The formatted contents of one cell of a `PairTable`."""

    ratio: str
    observed_count: str
    tooltip: str
    background: str  # a CSS colour


class PairTable(NamedTuple):
    """Observed-over-expected ratios as [vowel][next vowel]."""

    names: list[str]
    rows: list[list[PairCell]]
    legend: dict[str, str]  # formatted ratio -> CSS colour


def build_pair_table(result: Diagnosis) -> PairTable:
    """Return the table of adjacent pairs of the `MAX_VOWEL_COUNT` most frequent vowels, ordered by class."""
    table = compute_cooccurrence(result).tables[0]
    names = table.names
    is_credible = table.credible
    totals = table.counts.sum(0) + table.counts.sum(1)
    order = sorted(np.argsort(-totals, kind="stable")[:MAX_VOWEL_COUNT].tolist())
    if system := get_primary_class_system(result):
        order.sort(
            key=lambda index: (names[index] in system.classes[1]) - (names[index] in system.classes[0])
        )

    def format_cell(index: tuple[int, int]) -> PairCell:
        ratio = table.ratio[index]
        count = f"{table.counts[index]:,}"
        if math.isnan(ratio):
            return PairCell("–", count, "Nothing can vary here", "none")
        interval = f"{table.low[index]:.2f} to {table.high[index]:.2f}"
        tooltip = f"{count} seen, {table.expected[index]:,.1f} expected; {interval}"
        return PairCell(
            f"{ratio:.2f}", count, tooltip, _to_css_colour(ratio) if is_credible[index] else "none"
        )

    legend_ratios = np.geomspace(1 / MAX_COLOUR_RATIO, MAX_COLOUR_RATIO, 7)
    return PairTable(
        [names[index] for index in order],
        [[format_cell((row, column)) for column in order] for row in order],
        {f"{ratio:.3g}": _to_css_colour(ratio) for ratio in legend_ratios},
    )


def _to_css_colour(ratio: float) -> str:
    """Return red for a `ratio` below 1 and blue otherwise, with opacity proportional to its clipped log."""
    intensity = abs(math.log(min(max(ratio, 1 / MAX_COLOUR_RATIO), MAX_COLOUR_RATIO), MAX_COLOUR_RATIO))
    return f"rgb({'214 96 77' if ratio < 1 else '67 147 195'} / {0.8 * intensity:.2f})"
