"""The grammars that a vowel inventory allows, and their default prior.

A grammar has up to three systems, in distinct features. Every variable of a system is an index into a table
of this module: its gain, its binding, its direction, and each vowel's role and transparency. Features are a
prior on the roles and never a constraint, since transcriptions can be misleading.
"""

import math
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import combinations, compress
from typing import NamedTuple, Self

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets.vowels import FEATURES, Vowel
from vharmony.models.classes import NEUTRAL, Division
from vharmony.models.contrasts import find_counterparts
from vharmony.models.tiers import Floats

UNNAMED = "unnamed"

GAINS = np.concatenate([np.linspace(-1.5, 0.5, 9), np.geomspace(0.62, 7, 24)])
"""The log odds of an agreeing target against a disagreeing one. Between equally frequent classes, the
strength is tanh(gain / 2), and a harmony starts at 0.3. Lower gains are for user-specified classes."""
GAIN_MEDIAN = 2.3
LOG_GAIN_SD = 0.6

TRANSPARENCIES = np.array([0, 0.1, 0.2, 0.35, 0.5, 0.65, 0.8, 0.9, 0.96, 1])
TRANSPARENCY_PRIOR = np.array(
    [
        [0.7, 0.09, 0.07, 0.07, 0.07, 0, 0, 0, 0, 0],  # of a vowel in a class
        [0.24, 0.08, 0.06, 0.06, 0.06, 0.07, 0.08, 0.09, 0.1, 0.16],  # of a neutral vowel
    ]
)

DIRECTIONS = "rightward", "leftward"
DIRECTION_PRIOR = np.array([0.6, 0.4])


class Role(NamedTuple):
    """A vowel's class, and the degrees from 0 to 1 to which it triggers and undergoes harmony."""

    side: int  # 1 in the first class, -1 in the second, 0 if neutral
    triggers: float
    undergoes: float

    @property
    def label(self) -> str:
        class_name = ("neutral", "first class", "second class")[self.side]
        return f"{class_name}, triggers {self.triggers:g}, undergoes {self.undergoes:g}"


DEGREES = (1, 1), (1, 0.5), (1, 0), (0.5, 0.5)
ROLES = (Role(0, 0, 0), *(Role(side, *degree) for side in (1, -1) for degree in DEGREES))
SIDES, TRIGGERS, UNDERGOES = np.array(ROLES, float).T.copy()
IS_FULL_ROLE = TRIGGERS * UNDERGOES == 1
MIRRORED_ROLES = np.array([ROLES.index(role._replace(side=-role.side)) for role in ROLES])
"""[role]: the role with the same degrees in the opposite class."""

# Indexed by whether a vowel has a counterpart in the opposite class, with which it could alternate.
DEGREE_PRIOR = np.array([[0.6, 0.12, 0.18, 0.1], [0.91, 0.04, 0.01, 0.04]])
NEUTRAL_PRIOR = 0.4, 0.015
BACK_NEUTRAL_PRIOR = 1e-4
MISMATCH_PRIOR = 2e-4
"""The probability that a vowel is in the class which its transcription contradicts."""
OPAQUE_MISMATCH_PRIOR = 0.1

MIN_CERTAIN_LEANING = 0.9
"""The absolute leaning from which a vowel's transcription determines its class."""

SYSTEM_COUNT_WEIGHTS = np.array([1, 0.5, 0.2, 0.02])
"""The prior weight of any one set of 0 to 3 systems, before the weights of its features."""
FEATURE_WEIGHTS = {"backness": 1, "rounding": 0.5, "height": 0.08, "atr": 1, "nasal": 1, UNNAMED: 1}
"""Height harmony is mostly confined to some affixes, and so is seldom visible in a general word list."""

FEATURE_SET_PENALTIES = {("rounding",): 0.15, ("backness", "height"): 0.1, ("backness", "atr"): 0.05}
"""Rounding harmony seldom occurs alone, and backness harmony seldom with height or ATR harmony."""

MAX_UNKNOWN_VOWEL_FRACTION = 0.25
"""If a larger fraction of the vowels have no features, a system may be in an unnamed feature."""


class Binding(NamedTuple):
    """Which pairs must agree. The bindings of rounding follow Kaun's (1995) typology."""

    name: str
    binds: Callable[[Vowel, Vowel], bool] | None  # of a trigger and a target; None binds all pairs
    prior: dict[str, float]  # by feature. The remaining probability goes to the first binding
    has_default: bool = False
    """Whether an unbound target takes the first class: a Bantu suffix is high after a, and a Khalkha suffix
    is +ATR after nothing but i."""

    @property
    def label(self) -> str:
        return f"{self.name}, with a default class" if self.has_default else self.name

    def tabulate_pairs(self, vowels: Sequence[Vowel]) -> list[list[bool]]:
        """Return [trigger, target]: whether the pair is bound. A condition excludes featureless vowels."""
        return [
            [self.binds is None or bool(a.features and b.features and self.binds(a, b)) for b in vowels]
            for a in vowels
        ]


def _are_non_low(a: Vowel, b: Vowel) -> bool:
    return not (a.is_low or b.is_low)


def _are_non_high(a: Vowel, b: Vowel) -> bool:
    return not (a.is_high or b.is_high)


BINDINGS = (
    Binding("all pairs", None, {}),
    Binding("all pairs", None, {"backness": 0.15, "atr": 0.07}, has_default=True),
    Binding("high targets", lambda a, b: b.is_high, {"rounding": 0.3}),
    Binding("pairs of one height", lambda a, b: a.is_high == b.is_high, {"rounding": 0.08}),
    Binding(
        "high targets, and pairs of one height",
        lambda a, b: b.is_high or not a.is_high,
        {"rounding": 0.18},
        has_default=True,
    ),
    Binding(
        "high targets, and front triggers", lambda a, b: b.is_high or a.backness == 0, {"rounding": 0.04}
    ),
    Binding("front vowels", lambda a, b: a.backness == b.backness == 0, {"rounding": 0.08}),
    Binding("non-high vowels", _are_non_high, {"rounding": 0.05, "atr": 0.15}),
    Binding("non-high vowels", _are_non_high, {"rounding": 0.17}, has_default=True),
    Binding("mid vowels", lambda a, b: a.is_mid and b.is_mid, {"atr": 0.25}),
    Binding("non-low vowels", _are_non_low, {"height": 0.15}),
    Binding("non-low vowels", _are_non_low, {"height": 0.15}, has_default=True),
    Binding(
        "non-low vowels, but rounded targets only after rounded triggers",
        lambda a, b: _are_non_low(a, b) and bool(a.rounded or not b.rounded),
        {"height": 0.35},
        has_default=True,
    ),
)
DEFAULT_SIDES = np.array([binding.has_default for binding in BINDINGS], float)
"""[binding]: the side that an unbound target takes, or 0 for none."""


@dataclass(frozen=True, eq=False)
class Grammars:
    """The space of grammars for one inventory, with the default prior of each variable."""

    features: tuple[str, ...]  # those in which the vowels contrast
    leanings: Floats  # [feature, vowel]: from 1, for the first class by its transcription, to -1
    is_bound: NDArray[np.bool_]  # [binding, trigger, target]
    system_count_weights: Floats
    gain_prior: Floats  # [gain]
    binding_prior: Floats  # [feature, binding]
    role_prior: Floats  # [feature, vowel, role]

    @classmethod
    def from_vowels(cls, vowels: Sequence[Vowel]) -> Self:
        """Return all the grammars over the features in which `vowels` contrast."""
        leanings = compute_leanings(vowels)
        binding_prior = np.array(
            [[binding.prior.get(feature, 0.0) for binding in BINDINGS] for feature in leanings]
        )
        binding_prior[:, 0] = 1 - binding_prior.sum(1)
        gain_scores = np.log(GAINS.clip(0.1) / GAIN_MEDIAN) / LOG_GAIN_SD
        gain_weights = np.exp(-(gain_scores**2) / 2) * (GAINS > 0.6)
        return cls(
            features=tuple(leanings),
            leanings=np.array(list(leanings.values())),
            is_bound=np.array([binding.tabulate_pairs(vowels) for binding in BINDINGS]),
            system_count_weights=SYSTEM_COUNT_WEIGHTS,
            gain_prior=gain_weights / gain_weights.sum(),
            binding_prior=binding_prior,
            role_prior=np.array([_compute_role_prior(vowels, *item) for item in leanings.items()]),
        )

    @classmethod
    def from_division(cls, vowels: Sequence[Vowel], division: Division) -> Self:
        """Return the grammars with one system that binds all pairs of the user's classes, with any gain."""
        sides = NEUTRAL - np.array([division.sides], float)
        gain_weights = np.gradient(GAINS) * np.exp(-(((GAINS - 1.5) / 2) ** 2) / 2)
        return cls(
            features=(division.feature or UNNAMED,),
            leanings=sides,
            is_bound=np.array([binding.tabulate_pairs(vowels) for binding in BINDINGS]),
            system_count_weights=np.array([0, 1.0]),
            gain_prior=gain_weights / gain_weights.sum(),
            binding_prior=np.eye(1, len(BINDINGS)),
            role_prior=np.eye(len(ROLES))[get_full_roles(sides)],
        )

    @cached_property
    def combinations(self) -> NDArray[np.bool_]:
        """[combination, feature]: each set of features that may have systems at once."""
        return np.array(
            [
                [feature in subset for feature in self.features]
                for system_count in np.flatnonzero(self.system_count_weights).tolist()
                for subset in combinations(self.features, system_count)
            ]
        )

    @cached_property
    def feature_sets(self) -> list[tuple[str, ...]]:
        """[combination]: the names of its features."""
        return [tuple(compress(self.features, mask)) for mask in self.combinations]

    @cached_property
    def combination_prior(self) -> Floats:
        weights = self.system_count_weights[self.combinations.sum(1)]
        weights *= list(map(_compute_feature_set_weight, self.feature_sets))
        return weights / weights.sum()

    @property
    def in_domain(self) -> NDArray[np.bool_]:
        """[binding, vowel]: whether it is in any bound pair. If not, it is neutral whatever its role."""
        return self.is_bound.any(1) | self.is_bound.any(2)


def get_full_roles(sides: np.ndarray) -> np.ndarray:
    """Return the roles that fully trigger and undergo, for `sides` of 1 or -1, and the neutral role for 0."""
    return np.array([ROLES.index(Role(side, abs(side), abs(side))) for side in (0, 1, -1)])[sides.astype(int)]


def compute_leanings(vowels: Sequence[Vowel]) -> dict[str, Floats]:
    """Return each vowel's leaning in each feature in which `vowels` could harmonise."""
    leanings = {
        name: np.array(feature.get_leanings(vowels), float)
        for name, feature in FEATURES.items()
        if feature.is_contrastive(vowels)
    }
    if not leanings or np.mean([not vowel.features for vowel in vowels]) > MAX_UNKNOWN_VOWEL_FRACTION:
        leanings[UNNAMED] = np.zeros(len(vowels))
    return leanings


def _compute_feature_set_weight(features: tuple[str, ...]) -> float:
    """Return the product of the features' weights and of the penalties that apply to them."""
    subsets = [features] if len(features) == 1 else combinations(features, 2)
    weight = math.prod(FEATURE_WEIGHTS[feature] for feature in features)
    return weight * math.prod(FEATURE_SET_PENALTIES.get(subset, 1) for subset in subsets)


def _compute_role_prior(vowels: Sequence[Vowel], feature: str, leanings: Floats) -> Floats:
    """Return the prior [vowel, role] of a system in `feature`."""
    is_paired = find_counterparts(vowels, np.sign(leanings).astype(int).tolist()).astype(int)
    neutral = np.where(leanings == 0, 0.25, np.take(NEUTRAL_PRIOR, is_paired))
    if feature == "backness":  # its neutral vowels are front or central, in nearly every known language
        neutral[leanings <= -MIN_CERTAIN_LEANING] = BACK_NEUTRAL_PRIOR
    first_class = 0.5 + leanings[:, None] * (0.5 - MISMATCH_PRIOR)
    # An opaque vowel often imposes the class that its transcription contradicts.
    is_opaque = np.outer(1 - is_paired, [not undergoes for _, undergoes in DEGREES]) > 0
    clipped = first_class.clip(OPAQUE_MISMATCH_PRIOR, 1 - OPAQUE_MISMATCH_PRIOR)
    first_class = np.where(is_opaque, clipped, first_class)
    classes = np.stack([first_class, 1 - first_class], 1) * DEGREE_PRIOR[is_paired | (leanings == 0), None]
    return np.column_stack([neutral, (1 - neutral)[:, None] * classes.reshape(len(vowels), -1)])
