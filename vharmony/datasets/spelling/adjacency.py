"""Counts of adjacent letters, and Sukhotin's algorithm, which finds the vowels from them."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

NON_LETTER = 0


def encode_letters(text: str, letters: Sequence[str]) -> NDArray[np.int32]:
    """Return `text` as 1-based indices into `letters`, with `NON_LETTER` elsewhere and at both ends."""
    code_points = np.frombuffer(f"\n{text}\n".encode("utf-32-le"), np.uint32)
    lookup_table = np.full(int(code_points.max()) + 1, NON_LETTER, np.int32)
    lookup_table[list(map(ord, letters))] = np.arange(1, len(letters) + 1)
    return lookup_table[code_points]


def count_adjacencies(sequence: NDArray[np.int32], letter_count: int) -> NDArray[np.int64]:
    """Return [letter, letter]: how often two different letters are adjacent, in either order."""
    base = letter_count + 1
    counts = np.bincount(sequence[:-1] * base + sequence[1:], minlength=base**2).reshape(base, base)[1:, 1:]
    np.fill_diagonal(counts, 0)
    return counts + counts.T


def run_sukhotin(
    adjacencies: NDArray[np.int64], known_vowels: Sequence[int] = (), known_consonants: Sequence[int] = ()
) -> dict[int, int]:
    """Return the margin of each letter that Sukhotin's algorithm selects as a vowel, in order of selection.

    A letter's margin is its adjacencies with consonants less those with vowels. The letter with the largest
    becomes a vowel, until no margin is positive. The known letters are not candidates.
    """
    margins = adjacencies.sum(axis=1) - 2 * adjacencies[:, list(known_vowels)].sum(axis=1)
    margins[[*known_vowels, *known_consonants]] = 0  # margins never increase, so these are never selected
    selected_margins = {}
    while margins.max(initial=0) > 0:
        letter = int(margins.argmax())
        selected_margins[letter] = int(margins[letter])
        margins[letter] = 0
        margins -= 2 * adjacencies[:, letter]
    return selected_margins
