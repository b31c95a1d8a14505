"""The grammar that `effects` holds fixed in each word list: the user's classes, or the diagnosed system."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowel_pairs import find_vowel_pairs
from vharmony.datasets.vowels import Vowel
from vharmony.errors import InputError
from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.evaluation.diagnosis.systems import MIN_ESTABLISHED_PROBABILITY, System
from vharmony.inference.job import Progress
from vharmony.models.classes import NEUTRAL, Classes, Vowels, find_vowels, parse_classes
from vharmony.models.harmony.grammars import BINDINGS
from vharmony.models.tiers import Integers, Tiers

MIN_SEPARATE_GRAMMAR_WORD_COUNT = 1000
"""Among several lists, a shorter one takes the pooled grammar, since classes fitted to so few words would
overstate its harmony. It may have separate classes in that feature only if its inventory differs."""

MIN_COMMON_VOWEL_SHARE = 0.03
"""Two inventories differ if their vowels with at least this relative frequency do."""

MAX_POOLED_VOWEL_COUNT = 20

MIN_PARTIAL_TRANSPARENCY = 0.1
"""If the formula measures transparency, a class vowel is skipped when its lower bound reaches this value."""


@dataclass(frozen=True, eq=False)
class Grammar:
    """The classes and roles of one word list's vowels."""

    vowels: tuple[Vowel, ...]
    feature: str | None
    sides: Integers  # [vowel]: 1, -1, or 0 if neutral
    bound: NDArray[np.bool_]  # [trigger, target]
    skipped: NDArray[np.bool_]  # [vowel]
    leftward: bool = False
    probability: float | None = None  # of this harmony; None if the classes are the user's

    @property
    def is_possible_pair(self) -> NDArray[np.bool_]:
        """[trigger, target]: the bound pairs of the triggers that have targets in both classes."""
        bound = self.bound & np.outer(self.sides != 0, self.sides != 0)
        return bound & (bound[:, self.sides > 0].any(1) & bound[:, self.sides < 0].any(1))[:, None]

    @classmethod
    def from_posterior(
        cls, posterior: Posterior, measures_transparency: bool, system: System | None = None
    ) -> Self:
        """Return the grammar of `system`, by default the most probable one.

        With `measures_transparency`, every neutral or partly transparent vowel is skipped.
        """
        corpus = posterior.model.corpus
        system = system or posterior.candidate
        names = np.array(corpus.names)
        sides = np.isin(names, system.classes[0]).astype(int) - np.isin(names, system.classes[1])
        bound = posterior.model.grammars.is_bound[
            [binding.name for binding in BINDINGS].index(system.binding)
        ]
        bound = bound & np.outer(np.isin(names, system.triggers), np.isin(names, system.targets))
        skipped = (
            (sides == 0) | _find_partly_transparent(corpus, sides)
            if measures_transparency
            else system.skipped
        )
        leftward = system.direction == "leftward"
        return cls(corpus.vowels, system.feature, sides, bound, skipped, leftward, system.probability)

    @classmethod
    def from_classes(cls, corpus: Corpus, classes: Classes, measures_transparency: bool) -> Self:
        """Return a grammar that binds all pairs. A vowel in a class and as neutral is a skipped target."""
        parts = classes.split("/") if isinstance(classes, str) else list(classes)
        skipped = np.zeros(len(corpus.vowels), bool)
        if len(parts) == 3:
            first, middle, second = (find_vowels(corpus, part)[0] for part in parts)
            if skipped_targets := set(middle) & {*first, *second}:
                neutral = [corpus.names[vowel] for vowel in middle if vowel not in skipped_targets]
                classes = [parts[0], neutral, parts[2]]
                skipped[list(skipped_targets)] = True
                measures_transparency = False
        division = parse_classes(corpus, classes)
        sides = NEUTRAL - np.array(division.sides)
        if measures_transparency:
            skipped = _find_partly_transparent(corpus, sides)
        return cls(
            corpus.vowels, division.feature, sides, np.ones((len(sides),) * 2, bool), skipped | (sides == 0)
        )

    def to_inventory(self, vowels: Sequence[Vowel]) -> Self:
        """Return this grammar for `vowels`, matched by sound. An unmatched one is neutral and opaque."""
        index_by_sound = {get_sound(vowel): index for index, vowel in enumerate(self.vowels)}
        # Index -1 selects the zero padding.
        indices = [index_by_sound.get(get_sound(vowel), -1) for vowel in vowels]
        return replace(
            self,
            vowels=tuple(vowels),
            sides=np.pad(self.sides, (0, 1))[indices],
            bound=np.pad(self.bound, (0, 1))[np.ix_(indices, indices)],
            skipped=np.pad(self.skipped, (0, 1))[indices],
        )

    def to_dict(self) -> dict[str, Any]:
        """Return this list's entry in the JSON's `grammars`."""
        names = np.array([vowel.name for vowel in self.vowels])
        return {
            "feature": self.feature,
            "probability": self.probability,
            "classes": [names[self.sides == side].tolist() for side in (1, -1)],
            "neutral": names[self.sides == 0].tolist(),
            "skipped": names[self.skipped].tolist(),
            "triggers": names[self.is_possible_pair.any(1)].tolist(),
            "targets": names[self.is_possible_pair.any(0)].tolist(),
            "direction": "leftward" if self.leftward else "rightward",
        }


def select_grammars(
    corpora: Mapping[str, Corpus],
    classes: Classes | None,
    between: Vowels | None,
    seed: int,
    measures_transparency: bool,
    progress: Progress | None = None,
) -> dict[str, Grammar | str]:
    """Return each list's grammar, or the error message if `classes` do not fit its vowels."""
    measures_transparency &= between is None
    get_pooled_corpus = cache(lambda: _pool_corpora(list(corpora.values())))
    get_pooled_grammar = cache(
        lambda: Grammar.from_posterior(
            Posterior.from_corpus(get_pooled_corpus(), seed), measures_transparency
        )
    )

    def select_grammar(corpus: Corpus) -> Grammar | str:
        """Return the user's grammar, else that of `corpus` if it has enough evidence, else the pooled one."""
        is_only_list = len(corpora) == 1
        is_long = bool(corpus.counts.sum() >= MIN_SEPARATE_GRAMMAR_WORD_COUNT)
        if classes is not None:
            try:
                return Grammar.from_classes(
                    corpus, classes, measures_transparency and (is_only_list or is_long)
                )
            except InputError as error:
                return str(error)
        if is_only_list or is_long or _find_common_sounds(corpus) != _find_common_sounds(get_pooled_corpus()):
            posterior = Posterior.from_corpus(corpus, seed)
            if is_only_list or (is_long and posterior.candidate.probability >= MIN_ESTABLISHED_PROBABILITY):
                return Grammar.from_posterior(posterior, measures_transparency)
            if matching_systems := [
                system
                for system in posterior.systems
                if system.feature == get_pooled_grammar().feature and system.probability > 0.5
            ]:
                return Grammar.from_posterior(posterior, measures_transparency, matching_systems[0])
        return get_pooled_grammar().to_inventory(corpus.vowels)

    grammars: dict[str, Grammar | str] = {}
    for name, corpus in corpora.items():
        if progress:
            progress(len(grammars), len(corpora))
        grammars[name] = select_grammar(corpus)
    if between is not None:
        lookups = {name: find_vowels(corpus, between) for name, corpus in corpora.items()}
        if absent := set.intersection(*(set(missing) for _, missing in lookups.values())):
            raise InputError(f"--between lists {' '.join(sorted(absent))}, which no word contains as read.")
        for name, grammar in grammars.items():
            if isinstance(grammar, Grammar):
                grammars[name] = replace(
                    grammar, skipped=np.isin(range(len(grammar.sides)), lookups[name][0])
                )
    return grammars


def _find_partly_transparent(corpus: Corpus, sides: Integers) -> NDArray[np.bool_]:
    """Return a mask [vowel] of those across which agreement passes, by at least MIN_PARTIAL_TRANSPARENCY.

    That is, the next vowel is more often of the opposite class when the previous one is. If this holds for
    vowels of both classes, the cause is invariant affixes or disharmonic roots, and the mask is empty.
    """
    tiers = Tiers.from_patterns(corpus.patterns)
    pairs = find_vowel_pairs(tiers.vowels, tiers.lengths, distance=2)
    middle = tiers.vowels[pairs.trigger_indices + 1]
    outer_sides = sides[[pairs.triggers, pairs.targets]]
    counts = np.ones((2, 2, len(sides)))  # [the previous vowel is opposed, the next vowel is opposed, vowel]
    is_opposed = (outer_sides != sides[middle]).astype(int)
    np.add.at(counts, (*is_opposed, middle), corpus.counts[pairs.tier_indices] * outer_sides.all(0))
    shares = counts[:, 1] / counts.sum(1)
    standard_error = np.sqrt((shares * (1 - shares) / counts.sum(1)).sum(0))
    is_transparent = shares[1] - shares[0] - 2 * standard_error >= MIN_PARTIAL_TRANSPARENCY
    return is_transparent & (len({*sides[is_transparent]}) == 1)


def _find_common_sounds(corpus: Corpus) -> set[str]:
    """Return the sounds whose relative frequency is at least MIN_COMMON_VOWEL_SHARE."""
    counts = corpus.count_vowels()
    return {
        get_sound(corpus.vowels[index])
        for index in np.flatnonzero(counts >= MIN_COMMON_VOWEL_SHARE * counts.sum())
    }


def get_sound(vowel: Vowel) -> str:
    """Return the key that identifies `vowel` across spellings: its IPA symbol, or else its name."""
    return vowel.ipa or vowel.name


def _pool_corpora(corpora: Sequence[Corpus]) -> Corpus:
    """Return one corpus of all lists, less the words with the rarest vowels. Cognates share a stem."""
    totals: Counter[str] = Counter()
    for corpus in corpora:
        for vowel, count in zip(corpus.vowels, corpus.count_vowels().tolist(), strict=True):
            totals[get_sound(vowel)] += count
    index_by_sound = {
        name: index
        for index, name in enumerate(sorted(name for name, _ in totals.most_common(MAX_POOLED_VOWEL_COUNT)))
    }
    vowels = {
        get_sound(vowel): replace(vowel, name=get_sound(vowel))
        for corpus in corpora
        for vowel in corpus.vowels
    }
    words: list[str] = []
    tiers = []
    for corpus in corpora:
        pooled_indices = [index_by_sound.get(get_sound(vowel), -1) for vowel in corpus.vowels]
        patterns = [tuple(pooled_indices[vowel] for vowel in pattern) for pattern in corpus.patterns]
        pattern_indices = (
            corpus.word_patterns if corpus.words else np.repeat(range(len(patterns)), corpus.counts)
        )
        for index, pattern in enumerate(pattern_indices.tolist()):
            if -1 not in patterns[pattern]:
                # A corpus of patterns has no words, so each gets a distinct placeholder character.
                words.append(corpus.words[index] if corpus.words else chr(0x10000 + len(words) % 0x100000))
                tiers.append(patterns[pattern])
    pooled = Corpus.from_patterns([vowels[name] for name in index_by_sound], tiers, name="the lists together")
    index_by_pattern = {pattern: index for index, pattern in enumerate(pooled.patterns)}
    word_patterns = np.array([index_by_pattern[tier] for tier in tiers])
    return replace(
        pooled, words=tuple(words), word_patterns=word_patterns, word_counts=np.ones_like(word_patterns)
    )
