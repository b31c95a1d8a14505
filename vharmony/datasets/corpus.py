"""The Corpus: words, their vowel tiers, and the source's other columns."""

from collections import Counter
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from itertools import accumulate, chain, islice
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from vharmony.datasets.characters import fold_text, to_nfc
from vharmony.datasets.formats.objects import read_object
from vharmony.datasets.lexicon import Lexicon
from vharmony.datasets.limits import MAX_VOWEL_COUNT
from vharmony.datasets.options import COUNTING_OPTIONS, OPTION_FIELDS, Options
from vharmony.datasets.selection import select_variety
from vharmony.datasets.spelling.segmentation import segment_words
from vharmony.datasets.tiers import FOREIGN_CODE, iterate_segments, name_vowels, project_tiers
from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.text import abbreviate_home

type Pattern = tuple[int, ...]
"""A vowel tier, as indices into `Corpus.vowels`."""


def _make_empty_array() -> NDArray[np.int64]:
    """Return an integer array of length 0."""
    return np.zeros(0, np.int64)


@dataclass(frozen=True, eq=False, repr=False)
class Corpus:
    """The distinct vowel tiers of some words, with their counts. `read` and `from_patterns` create one.

    Attributes
    ----------
    vowels : tuple of Vowel
        The vowel inventory. `names` has the vowels' names.
    patterns : tuple of tuple of int
        The distinct vowel tiers, sorted, as indices into `vowels`.
    counts : ndarray of int, shape (pattern,)
        The count of each pattern, in types or in tokens according to the option `count`.
    words : tuple of str
        The analysed words, sorted. Empty in a corpus from `from_patterns`.
    word_patterns : ndarray of int, shape (word,)
        The index of each word's pattern.
    word_counts : ndarray of int, shape (word,)
        The token count of each word.
    name : str
        The name in results and messages.
    options : mapping
        "source" and the reading options that differ from their defaults, as values that JSON can hold.
    lexicon : Lexicon or None
        Every word that was read, analysed or not.
    """

    vowels: tuple[Vowel, ...]
    patterns: tuple[Pattern, ...]
    counts: NDArray[np.int64]
    words: tuple[str, ...] = ()
    word_patterns: NDArray[np.int64] = field(default_factory=_make_empty_array)
    word_counts: NDArray[np.int64] = field(default_factory=_make_empty_array)
    name: str = "corpus"
    options: Mapping[str, Any] = field(default_factory=dict)
    lexicon: Lexicon | None = None

    @property
    def names(self) -> tuple[str, ...]:
        """The names of the vowels."""
        return tuple(vowel.name for vowel in self.vowels)

    @property
    def reading(self) -> Options:
        """The reading options, including those that have their default value."""
        return Options.from_keywords(**{name: self.options.get(name) for name in OPTION_FIELDS})

    @property
    def loss(self) -> str | None:
        """A sentence on the skipped words or rows if they exceed 2% of the source, and otherwise None."""
        return self.lexicon.loss if self.lexicon else None

    @cached_property
    def columns(self) -> dict[str, tuple[str, ...]]:
        """The source's other columns, by word. A word on several rows has the cells of the most frequent."""
        columns = self.lexicon.columns if self.lexicon else {}
        return {heading: self._get_word_cells(cells) for heading, cells in columns.items()}

    @cached_property
    def stems(self) -> tuple[str, ...] | None:
        """Each word's lemma or stem in lower case, or else the word itself. None if the source has none."""
        if not self.lexicon or not self.lexicon.stems:
            return None
        stems = self._get_word_cells(self.lexicon.stems)
        if not any(stems):
            return None
        text = "\n".join(stem.replace("\n", " ") for stem in stems)
        text = fold_text(text, self.lexicon.dotless, keep="".join(self.names))
        return tuple(stem or word for stem, word in zip(text.split("\n"), self.words, strict=True))

    @property
    def has_boundaries(self) -> bool:
        """Whether any word has a morpheme boundary."""
        boundary_forms = self.lexicon and self.lexicon.boundary_forms
        return bool(boundary_forms and boundary_forms.keys() & self.words)

    @property
    def first_morphemes(self) -> tuple[str, ...]:
        """Each word's first morpheme, which is the entire word if it has no boundary."""
        return tuple(self.require_lexicon().split_morphemes(word)[0] for word in self.words)

    def segments(self) -> Iterator[tuple[str, ...]]:
        """Iterate over the segments of each word.

        Returns
        -------
        iterator of tuple of str
            For each of `words`, a tuple such as `("e", "v", "+", "l", "e", "r")`. The segments that are in
            `names` are the vowels of its tier, and `+` is a morpheme boundary. The others are consonants and
            glides as written; `C` is one that shares its letter with a vowel, as in я.
        """
        lexicon = self.require_lexicon().take_words(self._lexicon_indices)
        segmentation = lexicon.segmentation
        # A boundary's offset is the number of units in the prefix that ends at it.
        join_morphemes = f"{{}}{segmentation.separator}{{}}".format
        prefixes = {
            index: list(accumulate(lexicon.split_morphemes(word)[:-1], join_morphemes))
            for index, word in enumerate(self.words)
            if word in lexicon.boundary_forms
        }
        encoded = segment_words([*chain(*prefixes.values())], lexicon.spelling, segmentation.segmented)
        lengths = map(len, encoded.text.split("\n"))
        offsets = {index: list(islice(lengths, len(prefixes[index]))) for index in prefixes}
        return islice(iterate_segments(segmentation, self.reading, offsets), len(self.words))

    @cached_property
    def _lexicon_indices(self) -> NDArray[np.int64]:
        """The index of each word in the lexicon."""
        analysed_words = set(self.words)
        return np.flatnonzero([word in analysed_words for word in self.require_lexicon().words])

    def _get_word_cells(self, record_cells: Sequence[str]) -> tuple[str, ...]:
        """Return the cell of each word's most frequent record, in NFC."""
        rows = self.require_lexicon().rows[self._lexicon_indices]
        return tuple(to_nfc(record_cells[row]) for row in rows.tolist())

    def __repr__(self) -> str:
        unit = "tokens" if self.reading.count == "tokens" else "words"
        return (
            f"<Corpus {self.name!r}: {self.counts.sum():,} {unit} in {len(self.patterns):,} patterns, "
            f"vowels {' '.join(self.names)}>"
        )

    @classmethod
    def from_words(cls, words: Any, **options: Any) -> Self:
        """Create a corpus from words in memory.

        Parameters
        ----------
        words : iterable of str, mapping, data frame or str
            The words, or a mapping from words to counts. A string is the text itself, never a path.
        **options
            The reading options of `read`.

        Returns
        -------
        Corpus
        """
        reading_options = Options.from_keywords(**options)
        _, records = select_variety(read_object(words, reading_options), reading_options)
        return cls.from_lexicon(Lexicon.from_records(records, reading_options), reading_options)

    @classmethod
    def from_patterns(
        cls,
        vowels: Sequence[Vowel | str],
        patterns: Iterable[Sequence[int]],
        counts: Iterable[int] | None = None,
        *,
        name: str = "corpus",
        options: Mapping[str, Any] | None = None,
    ) -> Self:
        """Create a corpus that has vowel tiers but no words, such as a simulated one.

        Parameters
        ----------
        vowels : sequence of Vowel or str
            The inventory. A string is the name of a vowel whose sound is unknown.
        patterns : iterable of sequence of int
            The tiers, as indices into `vowels`. The counts of repeated patterns are summed.
        counts : iterable of int, optional
            The count of each pattern. The default is 1.
        name : str, default "corpus"
            The name in results and messages.
        options : mapping, optional
            The reading options to record.

        Returns
        -------
        Corpus
        """
        tiers = [tuple(map(int, pattern)) for pattern in patterns]
        totals: Counter[Pattern] = Counter()
        for tier, count in zip(tiers, [1] * len(tiers) if counts is None else counts, strict=True):
            totals[tier] += int(count)
        distinct_tiers = tuple(sorted(totals))
        return cls(
            vowels=tuple(Vowel(vowel) if isinstance(vowel, str) else vowel for vowel in vowels),
            patterns=distinct_tiers,
            counts=np.array([totals[tier] for tier in distinct_tiers], dtype=np.int64),
            name=name,
            options=dict(options or {}),
        )

    @classmethod
    def from_lexicon(
        cls, lexicon: Lexicon, options: Options, source: str | None = None, name: str = "corpus"
    ) -> Self:
        """Project the words of `lexicon` under `options`. `source` is the path to record, if there is one."""
        tiers, vowel_ids = project_tiers(lexicon.segmentation, options)
        distinct_tiers = set(tiers)
        min_length = 1 if options.monosyllables else 2
        usable_tiers = [
            tier for tier in distinct_tiers if len(tier) >= min_length and FOREIGN_CODE not in tier
        ]
        vowel_by_id = name_vowels(lexicon.segmentation)
        codes = sorted(set("".join(usable_tiers)), key=lambda code: vowel_by_id[vowel_ids[code]].name)
        vowels = tuple(vowel_by_id[vowel_ids[code]] for code in codes)
        _check_vowels(lexicon, vowels, distinct_tiers)

        # As bytes with the values 0, 1, 2…, tiers sort in the same order as their patterns.
        to_bytes = {ord(code): index for index, code in enumerate(codes)} | {ord("\n"): 0xFF}
        byte_patterns = "\n".join(usable_tiers).translate(to_bytes).encode("latin-1").split(b"\xff")
        sorted_pairs = sorted(zip(byte_patterns, usable_tiers, strict=True))
        pattern_indices = dict.fromkeys(distinct_tiers, -1)
        pattern_indices |= {tier: index for index, (_, tier) in enumerate(sorted_pairs)}
        word_patterns = np.fromiter(map(pattern_indices.__getitem__, tiers), np.int64, len(tiers))
        analysed_indices = np.flatnonzero(word_patterns >= 0)
        recorded_options = {"source": source and abbreviate_home(source), **options.to_keywords()}
        if options.profile:
            recorded_options["profile"] = abbreviate_home(options.profile)
        return cls(
            vowels=vowels,
            patterns=tuple(tuple(pattern) for pattern, _ in sorted_pairs),
            counts=_make_empty_array(),
            words=tuple(map(lexicon.words.__getitem__, analysed_indices.tolist())),
            word_patterns=word_patterns[analysed_indices],
            word_counts=lexicon.counts[analysed_indices],
            name=name,
            options=recorded_options,
            lexicon=lexicon,
        )._recount_patterns()

    def summary(self) -> dict[str, Any]:
        """Summarise the size of the corpus.

        Returns
        -------
        dict
            The `types` and `tokens` that were read, the number of words `analysed` under the options, the
            count of each of the `vowels`, and the `loss` if there is one.
        """
        analysed_count = int(self.counts.sum())
        token_counts = self.lexicon.counts if self.lexicon else self.word_counts
        return {
            "types": len(token_counts) or analysed_count,
            "tokens": int(token_counts.sum()) or analysed_count,
            "analysed": analysed_count,
            "vowels": dict(zip(self.names, self.count_vowels().tolist(), strict=True)),
        } | ({"loss": self.loss} if self.loss else {})

    def count_vowels(self) -> NDArray[np.int64]:
        """Return the number of occurrences of each vowel in the analysed words."""
        counts = np.zeros(len(self.vowels), np.int64)
        vowel_indices = np.fromiter(chain.from_iterable(self.patterns), np.int64)
        np.add.at(counts, vowel_indices, np.repeat(self.counts, list(map(len, self.patterns))))
        return counts

    def to_types(self) -> Self:
        """Return a corpus that counts each word once. One without words is returned unchanged."""
        if not self.words or self.reading.count != "tokens":
            return self
        options = {key: value for key, value in self.options.items() if key != "count"}
        return replace(self, options=options)._recount_patterns()

    def with_options(self, **changes: Any) -> Self:
        """Analyse the same words under other options, without reading the source again.

        Parameters
        ----------
        **changes
            New values of `count`, `monosyllables`, `long_vowels` or `diphthongs`, as in `read`.

        Returns
        -------
        Corpus
        """
        if fixed_options := changes.keys() - COUNTING_OPTIONS:
            raise InputError(
                f"{min(fixed_options)} cannot change once a corpus is read. Read the source again."
            )
        options = Options.from_keywords(**self.reading.to_keywords() | changes)
        return self.from_lexicon(self.require_lexicon(), options, self.options.get("source"), self.name)

    def take_words(self, word_indices: ArrayLike) -> Self:
        """Select some of the words. The inventory is unchanged, so that models of subsets are comparable.

        Parameters
        ----------
        word_indices : array-like of int or bool
            Indices into `words`, or a mask.

        Returns
        -------
        Corpus
        """
        indices = np.unique(np.arange(len(self.words))[np.asarray(word_indices)])
        pattern_indices, word_patterns = np.unique(self.word_patterns[indices], return_inverse=True)
        return replace(
            self,
            patterns=tuple(self.patterns[i] for i in pattern_indices),
            words=tuple(self.words[i] for i in indices),
            word_patterns=word_patterns,
            word_counts=self.word_counts[indices],
            lexicon=self.lexicon and self.lexicon.take_words(self._lexicon_indices[indices]),
        )._recount_patterns()

    def sample(self, n: int, seed: int | np.random.Generator = 0) -> Self:
        """Draw distinct words without replacement.

        Parameters
        ----------
        n : int
            The number of words.
        seed : int or numpy.random.Generator, default 0
            The source of random numbers.

        Returns
        -------
        Corpus
        """
        word_count = len(self.words) or int(self.counts.sum())
        if not 0 < n <= word_count:
            raise InputError(f"Cannot draw {n:,} words from the {word_count:,} of {self.name}.")
        rng = np.random.default_rng(seed)
        if self.words:
            return self.take_words(rng.choice(word_count, n, replace=False))
        counts = rng.multivariate_hypergeometric(self.counts, n)
        patterns = tuple(self.patterns[i] for i in np.flatnonzero(counts))
        return replace(self, patterns=patterns, counts=counts[counts > 0])

    def encode_words(self, words: Iterable[str]) -> list[Pattern]:
        """Project new words onto their vowels, with this corpus's spelling and options.

        Parameters
        ----------
        words : iterable of str, or str
            The words, which may have any number of vowels. Every vowel must be in the inventory.

        Returns
        -------
        list of tuple of int
            Each word's tier, as indices into `vowels`.
        """
        words = [words] if isinstance(words, str) else list(words)
        if not words:
            return []
        lexicon = self.require_lexicon()
        segmentation = lexicon.segment_forms(words)
        tiers, vowel_ids = project_tiers(segmentation, self.reading)
        vowel_by_id = name_vowels(segmentation) | name_vowels(lexicon.segmentation)
        vowels = {code: vowel_by_id[vowel_id] for code, vowel_id in vowel_ids.items()}
        indices = {code: self.vowels.index(vowel) for code, vowel in vowels.items() if vowel in self.vowels}
        for word, tier in zip(words, tiers, strict=True):
            for code in tier:
                if code not in indices:
                    description = "a letter" if code == FOREIGN_CODE else f"the vowel {vowels[code].name},"
                    raise InputError(
                        f"{word!r} has {description} which {self.name} lacks. "
                        f"Its vowels are {' '.join(self.names)}."
                    )
        return [tuple(map(indices.__getitem__, tier)) for tier in tiers]

    def find_vowel_name(self, spelling: str) -> str | None:
        """Return the name of the vowel that `spelling` denotes (Tuvan э: е; Hungarian ő: ö), or None."""
        for name in spelling, fold_text(spelling, bool(self.lexicon and self.lexicon.dotless)):
            if name in self.names:
                return name
        try:
            (pattern,) = self.encode_words([spelling])
        except InputError:
            return None
        return self.names[pattern[0]] if len(set(pattern)) == 1 else None

    def _recount_patterns(self) -> Self:
        """Return a copy with `counts` computed from the words, in types or tokens."""
        counts = np.zeros(len(self.patterns), np.int64)
        np.add.at(counts, self.word_patterns, self.word_counts if self.reading.count == "tokens" else 1)
        return replace(self, counts=counts)

    def require_lexicon(self) -> Lexicon:
        """Return `lexicon`. Raises InputError if the corpus has none."""
        if self.lexicon is None:
            raise InputError(f"{self.name} holds vowel patterns but no words. Read the words with `read`.")
        return self.lexicon


def _check_vowels(lexicon: Lexicon, vowels: Sequence[Vowel], tiers: set[str]) -> None:
    """Raise InputError unless the analysed words have from 2 to `MAX_VOWEL_COUNT` different `vowels`."""
    name = lexicon.name
    if not any(tier and FOREIGN_CODE not in tier for tier in tiers):
        raise InputError(f'{name}: no vowels were found. Name them with --vowels "a e i" or --language.')
    if not vowels:
        raise InputError(
            f"{name} has only monosyllables, and harmony shows in words of two or more vowels. "
            "Give longer words, with no spaces between their syllables"
            f"{', or choose a --tier of words' if 'tier' in lexicon.columns else ''}."
        )
    if len(vowels) == 1:
        raise InputError(
            f"{name} has only one vowel, {vowels[0].name}, and harmony needs at least two. "
            'If there are others, name them with --vowels "a e i" or --language.'
        )
    if len(vowels) > MAX_VOWEL_COUNT:
        raise InputError(
            f"{name} has {len(vowels):,} different vowels, more than the limit of {MAX_VOWEL_COUNT}. "
            "Merge variants of one vowel with --vowels or --profile."
        )
