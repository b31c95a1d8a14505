"""Segmentation of the forms of pairs, as users write them."""

from collections.abc import Collection, Sequence
from functools import cached_property
from itertools import filterfalse

import regex

from vharmony.datasets.characters import to_nfc

type Form = tuple[str, ...]
type RawForm = str | Sequence[str]

BOUNDARIES = frozenset("-+=.#/[]⋊⋉ˈˌ'’")
MODIFIER_PATTERN = r"[\p{M}\p{Lm}\p{Sk}:]"


class Segmenter:
    """Splits forms into segments. Boundary and stress marks are not segments, unless in `known_segments`."""

    def __init__(self, known_segments: Collection[str]) -> None:
        self.known_segments = frozenset(known_segments)
        self.boundaries = BOUNDARIES - self.known_segments

    def split_tokens(self, form: RawForm) -> Sequence[str]:
        """Split `form` at its spaces, or else into the longest known segments and letters with diacritics."""
        if not isinstance(form, str):
            return to_nfc(" ".join(map(str, form))).split()
        tokens = to_nfc(form).split()
        return self._token_pattern.findall(tokens[0]) if len(tokens) == 1 else tokens

    def drop_boundaries(self, tokens: Sequence[str]) -> Form:
        """Return `tokens` without the boundaries."""
        return tuple(filterfalse(self.boundaries.__contains__, tokens))

    @cached_property
    def _token_pattern(self) -> regex.Pattern[str]:
        multigraphs = sorted(
            (segment for segment in self.known_segments if segment[1:]), key=len, reverse=True
        )
        standalone = regex.escape("".join(sorted(c for c in self.known_segments | BOUNDARIES if len(c) == 1)))
        modifier = f"(?![{standalone}]){MODIFIER_PATTERN}"
        base = "|".join([*map(regex.escape, multigraphs), f"(?:{modifier})?."])  # a word may begin with ⁿd
        return regex.compile(rf"(?:{base})(?:[\u0361\u035c].|{modifier})*")


def format_form(form: Sequence[str]) -> str:
    """Return `form` as text, with spaces only if a segment has several characters."""
    return "".join(form) if all(len(segment) == 1 for segment in form) else " ".join(form)
