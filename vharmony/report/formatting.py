"""Text formatters shared by the terminal, the pages and the figures. No model is imported here."""

from collections.abc import Sequence

import regex

RIGHT_TO_LEFT_RUN = regex.compile(r"[\p{bc=R}\p{bc=AL}][\p{bc=R}\p{bc=AL}\p{M}\p{Join_Control}]*")
"""A run of right-to-left letters, with their combining marks and joiners."""


def format_classes(classes: Sequence[Sequence[str]]) -> str:
    """Return two vowel classes as "e i against a o"."""
    return " against ".join(map(" ".join, classes))


def format_partition(classes: Sequence[Sequence[str]], neutral_vowels: Sequence[str]) -> str:
    """Return two vowel classes and the neutral vowels as "ä ö against a o; neutral: e i"."""
    return f"{format_classes(classes)}; neutral: {' '.join(neutral_vowels) or 'none'}"


def format_list(items: Sequence[str], conjunction: str = "and") -> str:
    """Return `items` as "a, b and c"."""
    return f" {conjunction} ".join(filter(None, (", ".join(items[:-1]), *items[-1:])))


def format_count(count: int, noun: str) -> str:
    """Return `count` with the singular or the regular plural of `noun`."""
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def format_level(level: float) -> str:
    """Return an interval's probability `level` as an unrounded percentage, such as "97.5%"."""
    return f"{level * 100:g}%"


def format_optional(value: float | None, format_spec: str, placeholder: str = "–") -> str:
    """Return `value` formatted by `format_spec`, or `placeholder` if it is None."""
    return placeholder if value is None else format(value, format_spec)
