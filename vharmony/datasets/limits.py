"""Limits on the size of the input, each far above real use, and helpers for the reader's thresholds."""

from collections.abc import Iterable
from typing import NamedTuple

MAX_FILE_BYTES = 2_000_000_000
"""The size of one file, before and after decompression."""

MAX_PARSED_BYTES = 500_000_000
"""The decompressed size of a workbook, a lexicon or a transcript, which is held in memory."""

MAX_WORD_LENGTH = 50_000
"""The characters in a word, a table row or an unsegmented utterance."""

MAX_VOWEL_COUNT = 100

MAX_TOKEN_COUNT = 10**15
"""The sum of the counts, so that sums over vowels fit in 64 bits."""

SAMPLE_ROW_COUNT = 500
"""The initial lines or rows from which a source's format and notation are detected."""


class Threshold(NamedTuple):
    """A minimum fraction of a total, with a minimum count that applies where the total is small."""

    min_count: int
    min_fraction: float

    def is_met(self, count: int, total: int) -> bool:
        """Return whether `count` out of `total` reaches both minimums."""
        return count >= max(self.min_count, self.min_fraction * total)


def exceeds_fraction(values: Iterable[object], fraction: float = 0.5) -> bool:
    """Return whether more than `fraction` of `values` are true."""
    flags = list(map(bool, values))
    return sum(flags) > fraction * len(flags)
