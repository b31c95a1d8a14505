"""Sukhotin's algorithm, which separates vowels from consonants by their tendency to alternate."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import Any

from vharmony.datasets.characters import get_script
from vharmony.datasets.corpus import Corpus
from vharmony.datasets.lexicon import extract_words
from vharmony.datasets.options import Options
from vharmony.datasets.reading import read_source
from vharmony.datasets.selection import select_variety
from vharmony.datasets.spelling.adjacency import count_adjacencies, encode_letters, run_sukhotin
from vharmony.datasets.spelling.discovery import MAX_LETTER_COUNT, UNKNOWN_SPELLING
from vharmony.datasets.spelling.segmentation import segment_words
from vharmony.errors import InputError
from vharmony.results import Result


@dataclass(frozen=True)
class Sukhotin(Result):
    """The result of `sukhotin`.

    Attributes
    ----------
    vowels : tuple of str
        The vowels, in the order in which they were selected.
    margins : tuple of int
        Each vowel's adjacencies with consonants less those with vowels, at the step that selected it.
    consonants : tuple of str
        The other letters, sorted.
    """

    vowels: tuple[str, ...]
    margins: tuple[int, ...]
    consonants: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as a dict that JSON can hold."""
        return asdict(self)


def sukhotin(source: Any, **options: Any) -> Sukhotin:
    """Find the vowels of a source by Sukhotin's algorithm alone, with no knowledge of the letters.

    Let n(a, b) count the adjacencies of the different letters a and b, in either order, over the distinct
    words. All letters start as consonants. The consonant with the largest margin,
    m(a) = Σ_{consonants b} n(a, b) - Σ_{vowels b} n(a, b), becomes a vowel, until no margin is positive.
    See Knowles (2012), Appendix I.

    Parameters
    ----------
    source : source or Corpus
        Anything that `read` takes.
    **options
        The reading options of `read`.

    Returns
    -------
    Sukhotin
        The vowels with their margins, and the consonants.
    """
    words, letters = read_letter_sequences(source, **options)
    codes = {letter: chr(ord("A") + index) for index, letter in enumerate(letters)}
    text = "\n".join("".join(map(codes.__getitem__, word)) for word in words)
    margins = run_sukhotin(count_adjacencies(encode_letters(text, list(codes.values())), len(letters)))
    vowels = tuple(letters[index] for index in margins)
    return Sukhotin(
        vowels, tuple(margins.values()), tuple(letter for letter in letters if letter not in vowels)
    )


def read_letter_sequences(source: Any, **options: Any) -> tuple[list[tuple[str, ...]], list[str]]:
    """Return the distinct words of `source` as tuples of letters or segments, and the sorted alphabet.

    A letter retains its diacritics, except acute, grave and macron. Apostrophes and length marks are dropped.
    """
    words: Sequence[str]
    if isinstance(source, Corpus):
        lexicon = source.require_lexicon()
        words = lexicon.words
        segmented = lexicon.segmentation.segmented
    else:
        _, records, effective_options = read_source(source, Options.from_keywords(**options))
        cleaned = extract_words(select_variety(records, effective_options)[1], effective_options)
        words = sorted(set(cleaned.strip_boundaries()))
        segmented = bool(cleaned.records.segmented)
    segmentation = segment_words(words, None if segmented else UNKNOWN_SPELLING, segmented)
    letters = {code: UNKNOWN_SPELLING.strip_prosody(unit.text) for code, unit in segmentation.units.items()}
    letters = {code: letter for code, letter in letters.items() if any(map(get_script, letter))}
    alphabet = sorted(set(letters.values()))
    if not 2 <= len(alphabet) <= MAX_LETTER_COUNT:
        raise InputError(
            f"The words have {len(alphabet):,} different letters, and vowel detection needs from 2 to "
            f"{MAX_LETTER_COUNT}. Give words in IPA or an alphabetic spelling."
        )
    sequences = {tuple(filter(None, map(letters.get, word))) for word in segmentation.text.split("\n")}
    return sorted(sequences - {()}), alphabet
