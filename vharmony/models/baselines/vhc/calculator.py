"""The Vowel Harmony Calculator of Harrison, Thomforde & O'Keefe (2004)."""

from collections import Counter
from dataclasses import asdict, dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.errors import InputError
from vharmony.intervals import DEFAULT_LEVEL, Interval
from vharmony.models.baselines.vhc.conditioned import Conditioned, measure_conditioned_harmony
from vharmony.models.classes import FIRST, NEUTRAL, SECOND, Classes, Vowels, parse_classes
from vharmony.models.stems import group_words_by_stem
from vharmony.results import Result

RESAMPLE_BATCH_SIZE = 100  # bounds the memory of the bootstrap


@dataclass(frozen=True)
class Score:
    """The observed percentage of harmonic words, the percentage expected by chance, and their difference."""

    harmonic: float
    threshold: float
    index: float


@dataclass(frozen=True)
class VHC(Result):
    """The result of `vhc`. Percentages are of the words with at least two vowels.

    Attributes
    ----------
    name : str
        The corpus's name.
    classes : pair of tuple of str
        The names of the vowels in each class.
    neutral : tuple of str
        The names of the neutral vowels.
    words : int
        The number of words with at least two vowels.
    mean_length : float
        Their mean number of vowels.
    harmonic : float
        The percentage of harmonic words.
    threshold, index : float
        The percentage expected by chance at `mean_length`, and `harmonic` minus that.
    exact_threshold, exact_index : float
        The same, with the expectation averaged over the words' lengths.
    exact_interval : (float, float) or None
        The 90% percentile bootstrap interval of `exact_index`. None if `resamples` was 0.
    first_two : Score
        The exact measure on the first two vowels of each word.
    conditioned : Conditioned or None
        The agreement of the targets with the triggers, if either was specified.
    frequencies : dict of str to int
        The count of each vowel.
    disharmonic : dict of str to int
        The token count of each disharmonic word, in decreasing order.
    notes : tuple of str
        Warnings about the classes.
    learned : bool
        Whether the classes were inferred from the corpus.
    """

    name: str
    classes: tuple[tuple[str, ...], tuple[str, ...]]
    neutral: tuple[str, ...]
    words: int
    mean_length: float
    harmonic: float
    threshold: float
    index: float
    exact_threshold: float
    exact_index: float
    exact_interval: tuple[float, float] | None
    first_two: Score
    conditioned: Conditioned | None
    frequencies: dict[str, int]
    disharmonic: dict[str, int]
    notes: tuple[str, ...] = ()
    learned: bool = False

    @property
    def relative_frequencies(self) -> dict[str, float]:
        """The fraction of the vowel tokens that each vowel accounts for, in decreasing order."""
        counts = Counter(self.frequencies)
        return {name: count / counts.total() for name, count in counts.most_common()}

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony vhc --json` prints."""
        record = asdict(self) | {"disharmonic": list(self.disharmonic)}
        if self.exact_interval:
            low, high = self.exact_interval
            record["exact_interval"] = {"low": low, "high": high, "level": DEFAULT_LEVEL}
        return record


def vhc(
    corpus: Corpus,
    classes: Classes,
    *,
    triggers: Vowels | None = None,
    targets: Vowels | None = None,
    neutral_syllables: bool = True,
    neutral_words: bool = True,
    resamples: int = 1000,
    seed: int = 0,
) -> VHC:
    """Compute the harmony index: the percentage of harmonic words minus the percentage expected by chance.

    A word is harmonic if its non-neutral vowels are all of one class. With p, q and z the relative
    frequencies of the two classes and of the neutral vowels, a word of k independent vowels is harmonic with
    probability

        h(k) = (p + z)^k + (q + z)^k - z^k.

    The calculator's threshold, which is inferred because no source states it, interpolates h at the mean word
    length. The exact threshold averages h over the words' lengths.

    Parameters
    ----------
    corpus : Corpus
        The words to measure.
    classes : str or sequence
        One class, the neutral vowels and the other class, as "äöy/ie/aou" or three lists; or the name of a
        feature, such as "backness".
    triggers, targets : str or sequence of str, optional
        If either is specified, also measure how often a target agrees with the preceding trigger.
    neutral_syllables : bool, default True
        Whether neutral vowels count towards a word's length. If False, they are deleted first.
    neutral_words : bool, default True
        Whether a word that has only neutral vowels is harmonic.
    resamples : int, default 1000
        The number of bootstrap resamples of the stems for `exact_interval`; 0 for no interval.
    seed : int, default 0
        The seed of the bootstrap.

    Returns
    -------
    VHC

    References
    ----------
    Harrison, Thomforde & O'Keefe (2004), as described by Knowles (2012, §9).
    """
    if resamples < 0:
        raise InputError(f"The number of resamples is {resamples}. It must be 0 or more.")
    division = parse_classes(corpus, classes)
    sides = list(division.sides)
    is_retained = [neutral_syllables or side != NEUTRAL for side in sides]
    tiers = [[vowel for vowel in pattern if is_retained[vowel]] for pattern in corpus.patterns]
    counts = corpus.counts * np.array([len(tier) > 1 for tier in tiers])
    if not counts.any():
        raise InputError(f"No word of {corpus.name} has two vowels that count. Provide longer words.")

    membership = np.eye(3, dtype=np.int64)[sides]
    vowel_counts = _count_vowels(tiers, len(sides))
    side_counts = vowel_counts @ membership  # [pattern, side]
    first_two_counts = _count_vowels([tier[:2] for tier in tiers], len(sides)) @ membership

    exact = _compute_score(side_counts, counts, neutral_words)
    mean_length = float(counts @ side_counts.sum(1) / counts.sum())
    bracketing_lengths = np.floor(mean_length) + np.arange(2)
    thresholds = _compute_thresholds(counts @ side_counts, bracketing_lengths, neutral_words)
    threshold = float(np.interp(mean_length, bracketing_lengths, thresholds))
    interval = _bootstrap_interval(corpus, side_counts, neutral_words, resamples, seed) if resamples else None

    is_conditioned = triggers is not None or targets is not None
    return VHC(
        name=corpus.name,
        classes=division.classes,
        neutral=division.neutral,
        words=int(counts.sum()),
        mean_length=mean_length,
        harmonic=exact.harmonic,
        threshold=threshold,
        index=exact.harmonic - threshold,
        exact_threshold=exact.threshold,
        exact_index=exact.index,
        exact_interval=interval,
        first_two=_compute_score(first_two_counts, counts, neutral_words),
        conditioned=measure_conditioned_harmony(corpus, sides, triggers, targets) if is_conditioned else None,
        frequencies=dict(zip(corpus.names, (counts @ vowel_counts).tolist(), strict=True)),
        disharmonic=_count_selected_words(corpus, (counts > 0) & ~_is_harmonic(side_counts, neutral_words)),
        notes=division.notes,
    )


def _count_vowels(tiers: list[list[int]], vowel_count: int) -> NDArray[np.int64]:
    """Return the count of each vowel in each tier, as [tier, vowel]."""
    cells = [row * vowel_count + vowel for row, tier in enumerate(tiers) for vowel in tier]
    return np.bincount(cells, minlength=len(tiers) * vowel_count).reshape(-1, vowel_count)


def _is_harmonic(side_counts: NDArray, neutral_words: bool) -> NDArray[np.bool_]:
    """Return whether each pattern is harmonic, from its `side_counts` [pattern, side]."""
    has_first, has_second = (side_counts[:, side] > 0 for side in (FIRST, SECOND))
    return ~(has_first & has_second) if neutral_words else has_first ^ has_second


def _compute_thresholds(totals: NDArray, lengths: NDArray, neutral_words: bool) -> NDArray:
    """Return 100 h(k) as [..., length], from the vowel `totals` [..., side]."""
    fractions = totals / totals.sum(-1, keepdims=True)
    p, z, q = (fractions[..., side, None] for side in (FIRST, NEUTRAL, SECOND))
    return 100 * ((p + z) ** lengths + (q + z) ** lengths - (1 if neutral_words else 2) * z**lengths)


def _compute_statistics(side_counts: NDArray, neutral_words: bool) -> tuple[NDArray, NDArray]:
    """Return the additive statistics of the index as [pattern, column], and the distinct lengths.

    The columns are the harmonic indicator, the three `side_counts`, and an indicator per distinct length.
    """
    length = side_counts.sum(1, keepdims=True)
    lengths = np.unique(length)
    is_harmonic = _is_harmonic(side_counts, neutral_words)
    return np.column_stack([is_harmonic, side_counts, length == lengths]), lengths


def _compute_percentages(totals: NDArray, lengths: NDArray, neutral_words: bool) -> tuple[NDArray, NDArray]:
    """Return the harmonic percentage and the exact threshold, from summed statistics [..., column]."""
    harmonic, side_counts, length_counts = totals[..., 0], totals[..., 1:4], totals[..., 4:]
    word_count = length_counts.sum(-1)
    threshold_sum = (length_counts * _compute_thresholds(side_counts, lengths, neutral_words)).sum(-1)
    return 100 * harmonic / word_count, threshold_sum / word_count


def _compute_score(side_counts: NDArray, counts: NDArray, neutral_words: bool) -> Score:
    """Return the exact index of the patterns, weighted by `counts`."""
    statistics, lengths = _compute_statistics(side_counts, neutral_words)
    harmonic, threshold = map(float, _compute_percentages(counts @ statistics, lengths, neutral_words))
    return Score(harmonic, threshold, harmonic - threshold)


def _bootstrap_interval(
    corpus: Corpus, side_counts: NDArray, neutral_words: bool, resamples: int, seed: int
) -> tuple[float, float]:
    """Return the exact index's percentile interval. It resamples stems, whose words are dependent."""
    patterns, weights, stems = group_words_by_stem(corpus)
    statistics, lengths = _compute_statistics(side_counts, neutral_words)
    weights = weights * (side_counts.sum(1) > 1)[patterns]
    stem_statistics = np.column_stack(
        [np.bincount(stems, column[patterns] * weights) for column in statistics.T]
    )
    distinct_rows, stem_counts = np.unique(
        stem_statistics[stem_statistics.any(1)], axis=0, return_counts=True
    )
    rng = np.random.default_rng(seed)
    batches = []
    for start in range(0, resamples, RESAMPLE_BATCH_SIZE):
        batch_size = min(RESAMPLE_BATCH_SIZE, resamples - start)
        resampled_counts = rng.multinomial(stem_counts.sum(), stem_counts / stem_counts.sum(), batch_size)
        harmonic, threshold = _compute_percentages(resampled_counts @ distinct_rows, lengths, neutral_words)
        batches.append(harmonic - threshold)
    interval = Interval.from_draws(np.concatenate(batches))
    return float(interval.low), float(interval.high)


def _count_selected_words(corpus: Corpus, is_selected: NDArray[np.bool_]) -> dict[str, int]:
    """Return the counts of the selected patterns' words, or tiers if there are none, in decreasing order."""
    if corpus.words:
        word_indices = np.flatnonzero(is_selected[corpus.word_patterns])
        counts = {corpus.words[word]: int(corpus.word_counts[word]) for word in word_indices}
    else:
        names = corpus.names
        counts = {
            " ".join(names[vowel] for vowel in corpus.patterns[pattern]): int(corpus.counts[pattern])
            for pattern in np.flatnonzero(is_selected)
        }
    return dict(Counter(counts).most_common())
