"""Vowel tiers of unequal length, concatenated in one array. A token is one entry of that array."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Self

import numpy as np
from numpy.typing import NDArray

type Floats = NDArray[np.float64]
type Integers = NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Tiers:
    """The vowel sequences that `Model.likelihood_of` scores.

    Attributes
    ----------
    vowels : numpy.ndarray
        [token]: the index of each vowel in the corpus's inventory.
    lengths : numpy.ndarray
        [tier]: the number of vowels in each tier.
    """

    vowels: Integers
    lengths: Integers

    @classmethod
    def from_patterns(cls, patterns: Sequence[Sequence[int]]) -> Self:
        """Concatenate sequences of vowel indices."""
        lengths = np.fromiter(map(len, patterns), np.int64, len(patterns))
        return cls(np.fromiter(chain.from_iterable(patterns), np.int64, lengths.sum()), lengths)

    @classmethod
    def from_rows(cls, words: Integers) -> Self:
        """Concatenate the rows of an array [word, position]."""
        return cls(words.ravel(), np.full(len(words), words.shape[1]))

    @cached_property
    def starts(self) -> Integers:
        """[tier]: the index of its first token."""
        return np.cumsum(self.lengths) - self.lengths

    @cached_property
    def owners(self) -> Integers:
        """[token]: the index of its tier."""
        return np.repeat(np.arange(len(self.lengths)), self.lengths)

    @cached_property
    def positions(self) -> Integers:
        """[token]: its offset within its tier."""
        return np.arange(len(self.vowels)) - self.starts[self.owners]

    def vowel_counts(self, vowel_count: int) -> Floats:
        """Return the counts [tier, vowel] of `vowel_count` vowels: the mixture's sufficient statistic."""
        cells = self.owners * vowel_count + self.vowels
        counts = np.bincount(cells, minlength=len(self.lengths) * vowel_count)
        return counts.reshape(-1, vowel_count).astype(float)

    def format_labels(self, names: Sequence[str]) -> list[str]:
        """Return each tier as the `names` of its vowels, separated by spaces."""
        terminated_names = np.array([name + end for end in " \n" for name in names], dtype=object)
        indices = self.vowels.copy()
        indices[self.starts + self.lengths - 1] += len(names)
        return "".join(terminated_names[indices].tolist()).split("\n")[:-1]
