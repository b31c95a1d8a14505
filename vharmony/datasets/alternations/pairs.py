"""Pairs of underlying and surface forms, from a file, a data frame, a mapping or a list."""

import os
from collections.abc import Collection, Iterable, Mapping, Sequence
from operator import eq
from typing import Any, NamedTuple

from vharmony.datasets.alternations.pair_tables import Entry, extract_entries
from vharmony.datasets.alternations.segments import BOUNDARIES, Form, RawForm, Segmenter, format_form
from vharmony.datasets.characters import to_nfc
from vharmony.datasets.formats.files import read_rows
from vharmony.datasets.formats.rows import Row, is_data_frame, to_rows
from vharmony.datasets.formats.streams import get_source_name
from vharmony.errors import InputError
from vharmony.files import PathLike

type PairSource = PathLike | Mapping[str, str] | Iterable[Sequence[RawForm]]

MAX_SEGMENTS_PER_FORM = 200
MIN_UNRELATED_LENGTH = 4  # a shorter form may change in every segment
EXAMPLE = "[('kalA', 'kala'), ('kelA', 'kele')]"


class Pair(NamedTuple):
    """An underlying form and its surface form, of equal length."""

    underlying: Form
    surface: Form
    location: str  # its location in the input, for messages


def read_pairs(
    source: PairSource,
    known_segments: Collection[str] = (),
    encoding: str | None = None,
    sheet: str | None = None,
) -> tuple[Pair, ...]:
    """Return the distinct pairs, sorted. `known` segments, such as a feature table's, are never split."""
    entries = _read_entries(source, encoding, sheet)
    spaced_forms = [form for _, *forms in entries for form in forms if isinstance(form, str) and " " in form]
    segmenter = Segmenter({*known_segments, *set(to_nfc(" ".join(spaced_forms)).split()) - BOUNDARIES})
    locations: dict[tuple[Form, Form], str] = {}
    for location, *forms in entries:
        underlying, surface = (segmenter.drop_boundaries(segmenter.split_tokens(form)) for form in forms)
        if problem := _describe_problem(underlying, surface):
            hint = (
                " If that line is a header, name its columns UF and SF."
                if location.endswith(", line 1")
                else ""
            )
            raise InputError(f"{location}: {problem}{hint}")
        locations.setdefault((underlying, surface), location)
    return tuple(Pair(*forms, location) for forms, location in sorted(locations.items()))


def _describe_problem(underlying: Form, surface: Form) -> str | None:
    """Return why the two forms are not a valid pair, or None if they are."""
    if not underlying or not surface:
        return "a form is missing. Give an underlying and a surface form."
    if len(underlying) != len(surface):
        return (
            f"the underlying form /{' '.join(underlying)}/ has {len(underlying)} segments, but the surface "
            f"form [{' '.join(surface)}] has {len(surface)}. Only changes of features can be learned: make "
            "the two equally long, with spaces between the segments if some have several letters."
        )
    if len(underlying) > MAX_SEGMENTS_PER_FORM:
        return (
            f"the form has {len(underlying):,} segments, and the limit is {MAX_SEGMENTS_PER_FORM}. "
            "Give one word per row."
        )
    # An archiphoneme, which is written as a capital, always changes.
    if (
        len(underlying) < MIN_UNRELATED_LENGTH
        or any(map(eq, underlying, surface))
        or any(map(str.isupper, "".join(underlying)))
    ):
        return None
    return (
        f"{format_form(underlying)} and {format_form(surface)} agree in no segment. Give forms of one word."
    )


def _read_entries(source: Any, encoding: str | None, sheet: str | None) -> list[Entry]:
    """Return the unsegmented pairs of `source`, with their locations."""
    if isinstance(source, str | os.PathLike):
        return extract_entries(read_rows(source, encoding, sheet), get_source_name(os.fspath(source)))
    if is_data_frame(source):
        header = Row(0, list(map(str, source.columns)))
        return extract_entries([header, *to_rows(source.to_numpy())], "the data frame")
    if isinstance(source, bytes) or not isinstance(source, Iterable):
        raise InputError(f"Cannot read pairs from {type(source).__name__}. Give a path, or {EXAMPLE}.")
    pairs = source.items() if isinstance(source, Mapping) else source
    entries = [_to_entry(pair, number) for number, pair in enumerate(pairs, 1)]
    if not entries:
        raise InputError(f"There are no pairs. Give some, as {EXAMPLE}.")
    return entries


def _to_entry(pair: Any, number: int) -> Entry:
    """Return the Entry of `pair`, the item at the 1-based position `number` of an iterable."""
    if isinstance(pair, Pair):
        return pair.location, pair.underlying, pair.surface
    forms = list(pair) if isinstance(pair, Iterable) and not isinstance(pair, str) else []
    if len(forms) != 2 or not all(isinstance(form, Iterable) for form in forms):
        raise InputError(f"Pair {number} is {pair!r:.60}. Give (underlying, surface), as in {EXAMPLE}.")
    return f"pair {number}", forms[0], forms[1]
