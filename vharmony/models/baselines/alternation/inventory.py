"""The segment inventory with its features, and the encoding of forms as one array of segment codes."""

from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from itertools import pairwise

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.alternations.features import Features
from vharmony.datasets.alternations.segments import Form

type Integers = NDArray[np.intp]
type Mask = NDArray[np.bool_]

BOUNDARY = 0
"""The code of the word boundary, which precedes each encoded form and follows the last."""

MAJOR_CLASS_FEATURES = {"syl": 1, "syllabic": 1, "cons": -1, "consonantal": -1}
"""The features that distinguish vowels from consonants, each with its value for vowels."""


class Inventory:
    """Segments with codes from 1, in sorted order. A `Mask` is indexed by code, including `BOUNDARY`."""

    def __init__(self, features: Mapping[str, Features]) -> None:
        self.features = dict(sorted(features.items()))
        self.segments = ("", *self.features)
        self.codes = {segment: code for code, segment in enumerate(self.segments)}

    def __len__(self) -> int:
        return len(self.segments)

    def encode_forms(self, forms: Iterable[Form]) -> Integers:
        """Return the concatenated codes of `forms`, delimited by `BOUNDARY`."""
        codes = self.codes
        return np.array([BOUNDARY, *(codes[segment] for form in forms for segment in (*form, ""))], np.intp)

    def decode_forms(self, codes: Integers) -> list[Form]:
        """Return the forms that `encode_forms` maps to `codes`."""
        segments = [self.segments[code] for code in codes.tolist()]
        boundaries = np.flatnonzero(codes == BOUNDARY).tolist()
        return [tuple(segments[start + 1 : end]) for start, end in pairwise(boundaries)]

    def count_codes(self, codes: Integers) -> Integers:
        """Return the number of occurrences of each code in `codes`."""
        return np.bincount(codes, minlength=len(self))

    def to_mask(self, segments: Iterable[str]) -> Mask:
        """Return the mask that selects `segments`."""
        mask = np.zeros(len(self), bool)
        mask[[self.codes[segment] for segment in segments]] = True
        return mask

    def to_segments(self, mask: Mask) -> tuple[str, ...]:
        """Return the segments that `mask` selects."""
        return tuple(self.segments[code] for code in np.flatnonzero(mask) if code != BOUNDARY)

    def get_values(self, feature: str) -> Integers:
        """Return the value of `feature` by code: 1, -1, or 0 if unspecified."""
        return np.array([0, *(values.get(feature, 0) for values in self.features.values())])

    def select_class(self, values: Features) -> Mask:
        """Return the natural class with the feature `values`, which is every segment if they are empty."""
        return self.to_mask(
            segment for segment, features in self.features.items() if values.items() <= features.items()
        )

    @cached_property
    def classes(self) -> dict[tuple[str, int], Mask]:
        """The non-empty natural class of each (feature, value), sorted by feature."""
        names = sorted({name for values in self.features.values() for name in values})
        columns = {name: self.get_values(name) for name in names}
        masks = {(name, value): column == value for name, column in columns.items() for value in (1, -1)}
        return {key: mask for key, mask in masks.items() if mask.any()}

    @cached_property
    def vowels(self) -> Mask:
        """The vowels, by the first major class feature that the inventory specifies."""
        masks = (self.classes[key] for key in MAJOR_CLASS_FEATURES.items() if key in self.classes)
        return next(masks, self.to_mask(()))


def format_features(values: Features) -> str:
    """Return feature `values` in phonological notation, such as [+back, -round]."""
    return "[" + ", ".join(f"{'+' if value > 0 else '-'}{name}" for name, value in values.items()) + "]"


def format_set(segments: Sequence[str]) -> str:
    """Return `segments` in set notation, such as {e, i}."""
    return "{" + ", ".join(segments) + "}"
