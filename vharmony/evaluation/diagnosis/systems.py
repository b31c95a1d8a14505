"""A harmony system, summarised from the draws that contain it: classes, roles, strength and exceptions."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Self

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.corpus import Corpus
from vharmony.evaluation.diagnosis.exceptions import DisharmonicWord, find_disharmonic_words
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.intervals import Measure
from vharmony.models.contrasts import find_counterparts
from vharmony.models.harmony import Harmony
from vharmony.models.harmony import grammars as space
from vharmony.models.harmony.measures import AGREEMENT_VARIABLES, TOTAL_HARMONY_THRESHOLD

type Names = tuple[str, ...]
type Draws = Mapping[str, np.ndarray]
"""The harmony model's posterior, with the chains concatenated."""

MIN_ESTABLISHED_PROBABILITY = 0.9
"""The posterior probability from which a property is reported as established."""

MIN_ACTIVE_DRAW_COUNT = 20
"""A system that is active in fewer draws is described by the classes that the vowels' sounds suggest."""


@dataclass(frozen=True, eq=False)
class System:
    """One harmony system. Everything but `probability` is conditional on its presence.

    Attributes
    ----------
    feature : str or None
        "backness", "rounding", "height", "atr", "nasal" or "total". None if the sounds are unknown.
    probability : float
        The posterior probability that the word list shows this system.
    classes : tuple of two tuples of str
        The vowels of each class.
    neutral : dict of str
        "transparent", "opaque" or "undetermined" for each neutral vowel.
    membership : dict of tuple
        Each vowel's probabilities of the first class, the second class and neutrality.
    triggers, targets : tuple of str
        The vowels that impose their class, and those that assimilate.
    transparency : dict of Measure
        The fraction of agreement that passes across each vowel.
    binding : str
        Which pairs must agree.
    direction : {"rightward", "leftward", "undetermined"}
        The direction from trigger to target.
    strength : Measure
        The share of the disharmonic pairs expected from position and copying that do not occur.
    exceptions : tuple of DisharmonicWord
        The words that violate the system, most frequent first.
    corpus : Corpus
        The fitted corpus.
    disharmonic : ndarray of bool
        [vowel, next vowel]: whether the pair violates the system.
    skipped : ndarray of bool
        [vowel]: whether it is neutral, with a mean transparency above 0.5.
    """

    feature: str | None
    probability: float
    classes: tuple[Names, Names]
    neutral: dict[str, str]
    membership: dict[str, tuple[float, float, float]]
    triggers: Names
    targets: Names
    transparency: dict[str, Measure]
    binding: str
    direction: str
    strength: Measure
    corpus: Corpus = field(repr=False)
    disharmonic: NDArray[np.bool_] = field(repr=False)
    skipped: NDArray[np.bool_] = field(repr=False)

    @classmethod
    def from_draws(cls, model: Harmony, draws: Draws, feature_index: int) -> Self:
        """Return the system in the model's feature `feature_index`."""
        feature = model.grammars.features[feature_index]
        names = model.corpus.names
        system_draws = _select_draws(model, draws, feature_index)
        sites = {name: system_draws[name][:, feature_index] for name in AGREEMENT_VARIABLES}
        roles = sites["role"]
        sides = space.SIDES[roles] * model.grammars.in_domain[sites["binding"]]
        if feature == space.UNNAMED:  # either class may come first, so the draws are aligned
            sides = sides * np.where(sides @ (model.vowel_frequencies * sides[-1]) < 0, -1, 1)[:, None]
        transparencies = space.TRANSPARENCIES[system_draws["transparency"][:, feature_index]]
        if model.division is None:
            # A vowel without a counterpart is called neutral if it does not alternate, even if it triggers.
            has_counterpart = find_counterparts(
                model.corpus.vowels, np.sign(model.grammars.leanings[feature_index]).tolist()
            )
            sides = sides * (has_counterpart | (space.UNDERGOES[roles] > 0))
        membership = (sides[..., None] == (1, -1, 0)).mean(0)
        assignments = membership.argmax(1)
        for side in (0, 1):  # keep each class non-empty, even if all of its members are uncertain
            if side not in assignments:
                assignments[membership[:, side].argmax()] = side

        agreement = model.compute_agreement(sites)
        leftward = sites["direction"]
        is_bound = np.where(leftward[:, None, None], agreement.mT, agreement) != 0  # [draw, trigger, target]
        is_skipped = (assignments == 2) & (transparencies.mean(0) > 0.5)

        def select_names(mask: np.ndarray) -> Names:
            """Return the vowels in `mask`, ordered by class."""
            return tuple(names[vowel] for vowel in np.argsort(assignments, kind="stable") if mask[vowel])

        return cls(
            feature=None if feature == space.UNNAMED else feature,
            probability=float(draws["shown"][:, feature_index].mean()),
            classes=(select_names(assignments == 0), select_names(assignments == 1)),
            neutral={
                names[vowel]: _label_probability(
                    np.mean(np.sign(transparencies[:, vowel] - 0.5) + 1) / 2, "transparent", "opaque"
                )
                for vowel in np.flatnonzero(assignments == 2)
            },
            membership=dict(zip(names, map(tuple, membership.round(4).tolist()), strict=True)),
            triggers=select_names((is_bound.any(2).mean(0) > 0.5) & ~is_skipped),
            targets=select_names((is_bound.any(1).mean(0) > 0.5) & ~is_skipped),
            transparency=dict(zip(names, map(Measure, transparencies.T), strict=True)),
            binding=space.BINDINGS[np.bincount(sites["binding"]).argmax()].name,
            direction=_label_probability(leftward.mean(), "leftward", "rightward"),
            strength=Measure(system_draws["strength"][:, feature_index]),
            corpus=model.corpus,
            disharmonic=(agreement < 0).mean(0) > 0.5,
            skipped=is_skipped,
        )

    @classmethod
    def from_copying(cls, corpus: Corpus, copied: np.ndarray) -> Self:
        """Return total harmony, which has no classes: each vowel copies the previous one."""
        names = corpus.names
        return cls(
            feature="total",
            probability=float(np.mean(copied > TOTAL_HARMONY_THRESHOLD)),
            classes=((), ()),
            neutral={},
            membership={},
            triggers=names,
            targets=names,
            transparency={},
            binding=space.BINDINGS[0].name,
            direction="undetermined",
            strength=Measure(copied),
            corpus=corpus,
            disharmonic=~np.eye(len(names), dtype=bool),
            skipped=np.zeros(len(names), bool),
        )

    @cached_property
    def exceptions(self) -> tuple[DisharmonicWord, ...]:
        """The words that violate the system. A pair that the grammar does not bind is no violation."""
        return find_disharmonic_words(self.corpus, self.disharmonic, self.skipped)

    def to_dict(self) -> dict[str, Any]:
        """Return this system's entry in the JSON, with the number of its exceptions."""
        vowel_roles = "classes", "neutral", "membership", "triggers", "targets", "transparency"
        record = serialise_attributes(
            self, "feature", "probability", *vowel_roles, "binding", "direction", "strength"
        )
        return record | {"exceptions": len(self.exceptions)}


def _select_draws(model: Harmony, draws: Draws, feature_index: int) -> Draws:
    """Return the draws in which the system is active or, if too few, the others with suggested classes."""
    active = draws["active"][:, feature_index]
    if model.division is not None:
        return draws
    if active.sum() >= MIN_ACTIVE_DRAW_COUNT:
        return {name: values[active] for name, values in draws.items()}
    system_draws = {name: values[~active] for name, values in draws.items()}
    system_draws["role"][:, feature_index] = space.get_full_roles(model.suggested_sides[feature_index])
    system_draws["binding"][:, feature_index] = 0
    return system_draws


def _label_probability(probability: float, label_if_true: str, label_if_false: str) -> str:
    """Return the label whose probability reaches MIN_ESTABLISHED_PROBABILITY, or "undetermined"."""
    if probability >= MIN_ESTABLISHED_PROBABILITY:
        return label_if_true
    return label_if_false if probability <= 1 - MIN_ESTABLISHED_PROBABILITY else "undetermined"
