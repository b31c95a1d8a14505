"""Caplan & Kodner's distributional learner of vowel harmony. It stores only counts, so it is online."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.reading import read
from vharmony.datasets.vowels import Vowel, find_separating_feature
from vharmony.errors import InputError
from vharmony.models.baselines.pmi.guard import (
    MIN_VOWEL_FRACTION,
    find_active_vowels,
    get_coverage_rejection,
    is_harmonic,
)
from vharmony.models.baselines.pmi.partition import (
    collapse_features,
    compute_divergence,
    generate_feature_partitions,
    run_two_means,
)
from vharmony.models.baselines.pmi.scoring import (
    Scoring,
    compute_score_divisors,
    count_cooccurrences,
    is_rare,
    resolve_scoring,
    score_pairs,
)
from vharmony.results import Result

type VowelNames = tuple[str, ...]


@dataclass(frozen=True)
class System:
    """A partition of the vowels that the PMI learner proposed.

    Attributes
    ----------
    feature : str or None
        The feature that separates the classes, if any.
    classes : pair of tuple of str
        The names of the vowels in each class.
    neutral : tuple of str
        The names of the neutral vowels.
    coverage : float
        The fraction of the vowel tokens that are in either class.
    """

    feature: str | None
    classes: tuple[VowelNames, VowelNames]
    neutral: VowelNames
    coverage: float

    def to_dict(self) -> dict[str, Any]:
        """Return the fields. Pair counts cannot distinguish transparent from opaque neutral vowels."""
        return asdict(self) | {"neutral": dict.fromkeys(self.neutral, "undetermined")}


@dataclass(frozen=True, eq=False)
class Round:
    """One iteration of the PMI learner.

    Attributes
    ----------
    groups : tuple of tuple of Vowel
        The vowels, as merged by the earlier rounds.
    scores : ndarray, shape (group x, group y)
        The scores of the counts C(x|y).
    threshold : float
        The score below which a pair is under-attested.
    candidate : System or None
        The partition that was evaluated.
    rejection : str or None
        The reason why the round found no system.
    """

    groups: tuple[tuple[Vowel, ...], ...]
    scores: NDArray[np.float64]
    threshold: float
    candidate: System | None = None
    rejection: str | None = None

    @property
    def names(self) -> VowelNames:
        return tuple("/".join(vowel.name for vowel in group) for group in self.groups)

    @property
    def system(self) -> System | None:
        """The candidate, if it was accepted."""
        return None if self.rejection else self.candidate

    def to_dict(self) -> dict[str, Any]:
        """Return the fields, with the groups' names under `vowels`."""
        return {
            "vowels": self.names,
            "scores": self.scores,
            "threshold": self.threshold,
            "candidate": self.candidate and self.candidate.to_dict(),
            "rejection": self.rejection,
        }


@dataclass(frozen=True, eq=False)
class PMI(Result):
    """The result of `pmi` and of `PMILearner.result`.

    Attributes
    ----------
    name : str
        The corpus's name.
    scoring : Scoring
        The settings used.
    rounds : tuple of Round
        Each iteration, including a final one that found no system.
    dropped : tuple of str
        The vowels that were excluded as too rare.
    systems : tuple of System
        The accepted systems, the primary one first.
    """

    name: str
    scoring: Scoring
    rounds: tuple[Round, ...]
    dropped: VowelNames

    @property
    def systems(self) -> tuple[System, ...]:
        return tuple(round_.system for round_ in self.rounds if round_.system)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony pmi --json` prints."""
        return {
            "name": self.name,
            "systems": [system.to_dict() for system in self.systems],
            "rounds": [round_.to_dict() for round_ in self.rounds],
            "dropped": self.dropped,
            "scoring": asdict(self.scoring),
        }


def pmi(source: Any, preset: str = "default", **scoring: Any) -> PMI:
    """Find harmony systems with Caplan & Kodner's distributional learner.

    Each vowel pair is scored by its exponentiated pointwise mutual information, C(x|y) / (C(x) P(y)). With K
    vowels, x is neutral unless a score in its row is below `threshold` / K. The other vowels are partitioned
    by 2-means, and the partition is accepted if one feature separates it. That feature is then collapsed, and
    the procedure is repeated.

    Parameters
    ----------
    source : Corpus or source
        A corpus, or anything that `read` accepts.
    preset : {"default", "poster", "code"}, default "default"
        The settings: vharmony's, those of the authors' poster, or those of their code.
    **scoring
        Overrides of the preset. None leaves a setting unchanged.

        counting : {"adjacent", "symmetric", "local", "all-pairs"}
            Which pairs of a word are counted.
        normalisation : {"ratio", "rows"}
            Whether each row of scores is scaled to sum to 1 ("rows").
        threshold : float
            K times the score below which a pair is under-attested.
        features : bool
            Whether a feature must separate the classes, and is then collapsed.
        division : {"2-means", "best"}
            Whether the features' own partitions compete with that of 2-means ("best").
        guard : bool
            Whether to require a minimum of evidence, which the published learner does not.
        drop_rare : bool
            Whether to drop rare vowels whose highest score is with themselves.

    Returns
    -------
    PMI

    References
    ----------
    Caplan & Kodner (n.d.). Vowel harmony as a distributional learning problem. Poster.
    """
    learner = PMILearner(preset, **scoring)
    corpus = read(source)
    return learner.observe(corpus).result(corpus.name)


class PMILearner:
    """The online form of `pmi`. It sums the counts of its batches, so their order does not matter.

    Parameters
    ----------
    preset : {"default", "poster", "code"}, default "default"
        The settings, as for `pmi`.
    **scoring
        Overrides of the preset, as for `pmi`.

    Attributes
    ----------
    scoring : Scoring
        The settings used.
    vowels : dict of str to Vowel
        The observed vowels, keyed by IPA value because batches may spell one vowel differently.
    pair_counts, vowel_counts : ndarray
        The accumulated counts C(x|y) and C(x), in the order of `vowels`.
    """

    def __init__(self, preset: str = "default", **scoring: Any) -> None:
        self.scoring = resolve_scoring(preset, **scoring)
        self.vowels: dict[str, Vowel] = {}
        self.pair_counts = np.zeros((0, 0))
        self.vowel_counts = np.zeros(0)

    def observe(self, source: Any, **reading: Any) -> Self:
        """Add the counts of one batch, which may contain new vowels.

        Parameters
        ----------
        source : Corpus or source
            A corpus, or anything that `read` accepts.
        **reading
            Options for `read`.

        Returns
        -------
        PMILearner
            This learner.
        """
        corpus = read(source, **reading)
        indices = []
        for vowel in corpus.vowels:
            key = vowel.ipa or vowel.name
            self.vowels.setdefault(key, vowel)
            indices.append(list(self.vowels).index(key))
        padding = (0, len(self.vowels) - len(self.vowel_counts))
        self.pair_counts = np.pad(self.pair_counts, padding)
        self.vowel_counts = np.pad(self.vowel_counts, padding)
        np.add.at(
            self.pair_counts, np.ix_(indices, indices), count_cooccurrences(corpus, self.scoring.counting)
        )
        np.add.at(self.vowel_counts, indices, corpus.count_vowels())
        return self

    def result(self, name: str = "corpus") -> PMI:
        """Run the learner on the accumulated counts.

        Parameters
        ----------
        name : str, default "corpus"
            The name of the corpus in the result.

        Returns
        -------
        PMI
        """
        if not self.pair_counts.any():
            raise InputError(f"No word of {name} has two vowels. Provide longer words.")
        vowels = list(self.vowels.values())
        indices = np.array(sorted(np.flatnonzero(self.vowel_counts), key=lambda index: vowels[index].name))
        counts = self.vowel_counts[indices]
        is_dropped = is_rare(self.pair_counts[np.ix_(indices, indices)], counts) & self.scoring.drop_rare
        if self.scoring.guard:
            is_dropped |= counts < MIN_VOWEL_FRACTION * counts.sum()
        dropped = tuple(vowels[index].name for index in indices[is_dropped])
        retained_indices = indices[~is_dropped].tolist()

        rounds: list[Round] = []
        collapsed_features: list[str] = []
        class_members: set[str] = set()
        groups = [[index] for index in retained_indices]
        while True:
            rounds.append(self._run_round(groups, collapsed_features))
            system = rounds[-1].system
            if not (self.scoring.features and system and system.feature):
                return PMI(name, self.scoring, tuple(rounds), dropped)
            collapsed_features.append(system.feature)
            class_members.update(*system.classes)
            groups = collapse_features(vowels, retained_indices, collapsed_features, class_members)

    def _run_round(self, groups: Sequence[Sequence[int]], collapsed_features: Sequence[str]) -> Round:
        """Score the vowel `groups`, and return the round with its best partition, or with a rejection."""
        scoring = self.scoring
        vowels = list(self.vowels.values())
        membership = np.array([np.isin(np.arange(len(vowels)), group) for group in groups], dtype=float)
        pair_counts = membership @ self.pair_counts @ membership.T
        group_counts = membership @ self.vowel_counts
        frequencies = group_counts / group_counts.sum()
        scores = score_pairs(pair_counts, group_counts, scoring.normalisation)
        threshold = scoring.threshold / len(groups)
        round_ = Round(tuple(tuple(vowels[index] for index in group) for group in groups), scores, threshold)

        active_sets = [np.flatnonzero(scores.min(1) < threshold)]
        if scoring.guard:
            threshold_counts = threshold * compute_score_divisors(
                pair_counts, group_counts, scoring.normalisation
            )
            active_sets = find_active_vowels(pair_counts, threshold_counts, frequencies, threshold)

        evaluate = partial(self._evaluate_partition, round_, frequencies, collapsed_features)
        clusterings = [_cluster_rows(scores, indices) for indices in active_sets]
        partitions = [sides for sides in clusterings if sides is not None]
        accepted = [sides for sides in partitions if evaluate(sides).system][:1]
        if scoring.features and scoring.division == "best":
            accepted += [
                sides
                for sides in generate_feature_partitions(round_.groups, pair_counts, active_sets[0])
                if is_harmonic(pair_counts, sides, scoring.threshold) and evaluate(sides).system
            ]
        if accepted:
            return evaluate(max(accepted, key=partial(compute_divergence, pair_counts)))
        if partitions:
            return evaluate(partitions[0])
        if len(active_sets[0]) < 2:
            qualifier = "clearly " if scoring.guard else ""
            return replace(round_, rejection=f"fewer than two vowels {qualifier}avoid another")
        return replace(round_, rejection="the vowels that avoid another all behave alike")

    def _evaluate_partition(
        self, round_: Round, frequencies: NDArray, collapsed_features: Sequence[str], sides: NDArray
    ) -> Round:
        """Return `round_` with the partition `sides` as its candidate, and any reason to reject it."""
        classes = [
            [vowel for index in np.flatnonzero(sides == side) for vowel in round_.groups[index]]
            for side in (1, -1, 0)
        ]
        first_known, second_known = ([vowel for vowel in vowels if vowel.features] for vowels in classes[:2])
        separation = find_separating_feature(first_known, second_known)
        first, second, neutral = (tuple(sorted(vowel.name for vowel in vowels)) for vowels in classes)
        if separation and not separation.is_in_order:
            first, second = second, first
        feature = separation.feature if separation else None
        candidate = System(feature, (first, second), neutral, float(frequencies[sides != 0].sum()))

        has_known_features = collapsed_features or (first_known and second_known)
        rejection = None
        if self.scoring.features and has_known_features and feature in (None, *collapsed_features):
            rejection = f"no {'further ' if collapsed_features else ''}feature separates the classes"
        elif self.scoring.guard:
            rejection = get_coverage_rejection(sides, frequencies)
        return replace(round_, candidate=candidate, rejection=rejection)


def _cluster_rows(scores: NDArray, active_indices: NDArray) -> NDArray | None:
    """Return the 2-means partition of the rows at `active_indices`, or None if there is none."""
    is_first_cluster = run_two_means(scores[active_indices]) if len(active_indices) > 1 else None
    if is_first_cluster is None:
        return None
    sides = np.zeros(len(scores), int)
    sides[active_indices] = np.where(is_first_cluster, 1, -1)
    return sides
