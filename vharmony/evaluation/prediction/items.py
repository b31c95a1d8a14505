"""The items of a wug test: rival forms, and the shares of speakers who chose each."""

import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from vharmony.datasets.formats.named_columns import NamedColumns, parse_number
from vharmony.errors import InputError

type Headings = str | Sequence[str]


@dataclass(frozen=True)
class RivalForms:
    """One item's forms and, if given, the share of the speakers who chose each."""

    location: str  # in the input, for error messages
    forms: tuple[str, ...]
    observed: tuple[float, ...] | None


def read_items(items: Any, forms: Headings | None, observed: Headings | None) -> list[RivalForms]:
    """Return the items of a table with the columns `forms` and `observed`, or of sequences of forms."""
    if isinstance(items, list | tuple) and items and not isinstance(items[0], Mapping):
        if forms or observed:
            raise InputError("forms and observed name the columns of a table. Pass items as a table.")
        rows = [items] if isinstance(items[0], str) else items
        return [_parse_item(f"item {index}", list(map(str, row)), None) for index, row in enumerate(rows, 1)]
    table = NamedColumns.from_table(items, "the table of items")
    form_headings, response_headings = (
        [table.resolve_heading(heading) for heading in _split_headings(headings)]
        for headings in (forms, observed)
    )
    if len(set(form_headings)) < max(2, len(form_headings)):
        raise InputError(
            f"Name two or more different columns of rival forms, as in --forms A,B. "
            f"The columns of {table.name} are {', '.join(table.columns)}."
        )
    if len(response_headings) not in (0, len(form_headings)):
        raise InputError(
            f"--observed needs a column of responses for each of the {len(form_headings)} columns of "
            "--forms, in the same order."
        )
    parsed_items = []
    for index, line in enumerate(table.lines):
        row_forms, responses = (
            [table.columns[heading][index] for heading in headings]
            for headings in (form_headings, response_headings)
        )
        if any(row_forms):
            parsed_items.append(_parse_item(f"{table.name}, line {line}", row_forms, responses or None))
    if not parsed_items:
        raise InputError(f"{table.name} has no forms in the columns {', '.join(form_headings)}.")
    return parsed_items


def _split_headings(headings: Headings | None) -> list[str]:
    """Return the headings in a comma-separated string or a sequence."""
    headings = headings or ()
    return [
        str(heading).strip() for heading in (headings.split(",") if isinstance(headings, str) else headings)
    ]


def _parse_item(location: str, forms: list[str], responses: list[str] | None) -> RivalForms:
    """Return an item of the non-empty `forms`. `responses` are counts, shares or percentages."""
    nonempty_indices = [index for index, form in enumerate(forms) if form.strip()]
    if len(nonempty_indices) < 2:
        raise InputError(f"{location} has fewer than two forms. Give each form a rival.")
    counts = []
    for index, cell in enumerate(responses or ()):
        count = parse_number(cell)
        if count is None or count < 0:
            raise InputError(f"{location}: the response {cell!r} is no count or share. Check --observed.")
        if index in nonempty_indices:
            counts.append(0 if math.isnan(count) else count)
        elif count > 0:
            raise InputError(f"{location} has responses for an empty form.")
    shares = tuple(count / sum(counts) for count in counts) if sum(counts) else None
    return RivalForms(location, tuple(forms[index] for index in nonempty_indices), shares)
