"""Vowels, and the table of the features in which they can harmonise.

A *side* is +1 for the first class of a feature, -1 for the second, and 0 for neither. A *leaning* is a side
scaled by how reliably the vowel's symbol indicates its class.

A central vowel has no side in backness by its symbol alone, so that feature's cut returns 0, and it may join
either class in `find_separating_feature`. Where a vowel must be assigned, a central one counts as back:
`Feature.get_leanings` gives it a reduced leaning (`_get_backness_leaning`), and `Feature.get_sides` makes
one exception (`_get_central_side`).
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass
from typing import NamedTuple

from vharmony.datasets.characters import NASAL_MARK, to_nfd
from vharmony.errors import InputError

HEIGHTS = ("close", "near-close", "close-mid", "mid", "open-mid", "near-open", "open")
BACKNESSES = ("front", "central", "back")
FRONT, CENTRAL, BACK = range(3)

# One row per height, with the columns front, central and back, each unrounded and then rounded.
# Transcribers write `a` for any open vowel, so it is entered as central.
IPA_CHART = ("iyɨʉɯu", "ɪʏᵻᵿ-ʊ", "eøɘɵɤo", "--ə---", "ɛœɜɞʌɔ", "æ-ɐ---", "-ɶa-ɑɒ")
ATR_HEIGHTS = (0, 2, 3)
CHART_COORDINATES = {
    symbol: (height, column // 2, column % 2 == 1)
    for height, row in enumerate(IPA_CHART)
    for column, symbol in enumerate(row)
    if symbol != "-"
}
"""The height, backness and rounding of each IPA vowel symbol."""
CHART_COORDINATES |= {
    variant: CHART_COORDINATES[symbol] for variant, symbol in zip("ɚɝɩɷɿʅᴀᴇ", "əɜɪʊɨɨae", strict=True)
}

CENTRALISED_MARKS = "\u0308\u033d"
RAISED_MARKS = "\u031d˔"
LOWERED_MARKS = "\u031e˕"
ADVANCED_ROOT_MARK = "\u0318"
RETRACTED_ROOT_MARKS = "\u0319ˤˁ"

SEPARATION_TOLERANCE = 0.25
"""The `tolerance` of `find_separating_feature` that suits real transcriptions."""


@dataclass(frozen=True)
class Vowel:
    """A vowel and its features. All but `name` are None if its sound is unknown.

    Attributes
    ----------
    name : str
        The vowel in the user's spelling.
    ipa : str or None
        Its IPA symbol, with any diacritics.
    height : int or None
        0 close, 1 near-close, 2 close-mid, 3 mid, 4 open-mid, 5 near-open or 6 open.
    backness : int or None
        0 front, 1 central or 2 back.
    rounded, atr, nasal : bool or None
        Whether it is rounded, has an advanced tongue root, and is nasalised.
    """

    name: str
    ipa: str | None = None
    height: int | None = None
    backness: int | None = None
    rounded: bool | None = None
    atr: bool | None = None
    nasal: bool | None = None

    @classmethod
    def from_ipa(cls, ipa: str, name: str | None = None) -> "Vowel":
        """Return the vowel that `ipa` denotes, without features if its base symbol is not an IPA vowel."""
        symbol, *diacritics = list(to_nfd(ipa))
        if symbol not in CHART_COORDINATES:
            return cls(name or ipa)

        def has_mark(marks: str) -> bool:
            """Return whether any of `marks` is among the diacritics."""
            return any(diacritic in marks for diacritic in diacritics)

        height, backness, rounded = CHART_COORDINATES[symbol]
        return cls(
            name=name or ipa,
            ipa=ipa,
            height=min(max(height + has_mark(LOWERED_MARKS) - has_mark(RAISED_MARKS), 0), len(HEIGHTS) - 1),
            backness=CENTRAL if has_mark(CENTRALISED_MARKS) else backness,
            rounded=rounded,
            atr=has_mark(ADVANCED_ROOT_MARK)
            or (height in ATR_HEIGHTS and not has_mark(RETRACTED_ROOT_MARKS)),
            nasal=has_mark(NASAL_MARK),
        )

    @property
    def features(self) -> dict[str, str | bool] | None:
        """The features by name, with height and backness as labels. None if the sound is unknown."""
        if self.height is None or self.backness is None:
            return None
        labels = {"height": HEIGHTS[self.height], "backness": BACKNESSES[self.backness]}
        return {**labels, "rounded": bool(self.rounded), "atr": bool(self.atr), "nasal": bool(self.nasal)}

    @property
    def is_high(self) -> bool:
        return self.height in (0, 1)

    @property
    def is_mid(self) -> bool:
        return self.height in (2, 3, 4)

    @property
    def is_low(self) -> bool:
        return self.height in (5, 6)


type Cut = Callable[[Vowel], int]
"""A bisection of the vowel chart: it returns the side of a vowel whose sound is known."""


@dataclass(frozen=True)
class Feature:
    """One row of `FEATURES`. The `inventory` that its callables receive holds only vowels of known sound.

    Attributes
    ----------
    name : str
        The name in `--classes` and in results.
    class_names : tuple of str
        The names of the classes of side +1 and side -1.
    cuts : tuple of Cut
        The feature's bisections of the vowel chart, in order of preference.
    is_privative : bool
        Whether every vowel either has the feature or lacks it, so that none is neutral.
    get_leaning : callable, optional
        Maps `(vowel, inventory)` to a leaning in [-1, 1]. The default is the first cut.
    has_contrast : callable, optional
        Whether an inventory contrasts in the feature. By default it does if leanings of both signs occur.
    """

    name: str
    class_names: tuple[str, str]
    cuts: tuple[Cut, ...]
    is_privative: bool = False
    get_leaning: Callable[[Vowel, Sequence[Vowel]], float] | None = None
    has_contrast: Callable[[Sequence[Vowel]], bool] | None = None

    def get_sides(self, vowels: Sequence[Vowel]) -> list[int]:
        """Return each vowel's side under the first cut that divides `vowels`; 0 for an unknown sound."""
        inventory = _drop_unknown(vowels)
        for cut in self.cuts:
            sides = [
                (cut(vowel) or _get_central_side(vowel, inventory)) if vowel.features else 0
                for vowel in vowels
            ]
            if {1, -1} <= set(sides):
                break
        return sides

    def get_leanings(self, vowels: Sequence[Vowel]) -> list[float]:
        """Return each vowel's leaning; 0 for an unknown sound."""
        inventory = _drop_unknown(vowels)
        get_leaning = self.get_leaning or (lambda vowel, _: self.cuts[0](vowel))
        return [get_leaning(vowel, inventory) if vowel.features else 0 for vowel in vowels]

    def is_contrastive(self, vowels: Sequence[Vowel]) -> bool:
        """Return whether `vowels` contrast in the feature, and so could harmonise in it."""
        if self.has_contrast:
            return self.has_contrast(_drop_unknown(vowels))
        leanings = self.get_leanings(vowels)
        return max(leanings) > 0 > min(leanings)


def _drop_unknown(vowels: Sequence[Vowel]) -> list[Vowel]:
    """Return the vowels whose sounds are known."""
    return [vowel for vowel in vowels if vowel.features]


def _get_backness_leaning(vowel: Vowel, _: Sequence[Vowel]) -> float:
    """Return 1 for a front vowel and -1 for a back one. A central vowel leans back, strongly if it is low."""
    return (1, -0.97 if vowel.is_low else -0.5, -1)[vowel.backness or FRONT]


def _get_central_side(vowel: Vowel, inventory: Sequence[Vowel]) -> int:
    """Return -1 (back), unless the central `vowel` is the only partner of a back vowel, as ɵ is of o."""
    similar_vowels = [
        candidate
        for candidate in inventory
        if candidate.rounded == vowel.rounded and candidate.is_high == vowel.is_high
    ]
    has_back_partner = any(v.backness == BACK and v.height == vowel.height for v in similar_vowels)
    return 1 if has_back_partner and all(v.backness != FRONT for v in similar_vowels) else -1


def _is_atr_pair(first: Vowel, second: Vowel) -> bool:
    """Return whether two vowels contrast in tongue root, as e and ɛ, u and ʊ, or ə and a do."""
    if first.atr == second.atr or first.rounded != second.rounded:
        return False
    if (first.backness == FRONT) != (second.backness == FRONT) or first.is_high != second.is_high:
        return False
    return first.is_low == second.is_low or (first.backness != FRONT and not first.rounded)


def _get_atr_leaning(vowel: Vowel, inventory: Sequence[Vowel]) -> float:
    """Return ±1, or less for a mid vowel with no ATR partner, which transcribers write either way."""
    if vowel.is_mid and not any(_is_atr_pair(vowel, partner) for partner in inventory):
        return 0.2 if vowel.atr else -0.6
    return 1 if vowel.atr else -1


FEATURES = {
    feature.name: feature
    for feature in (
        Feature(
            "backness",
            ("front", "back"),
            (lambda vowel: CENTRAL - (vowel.backness or FRONT),),
            get_leaning=_get_backness_leaning,
        ),
        Feature(
            "rounding",
            ("unrounded", "rounded"),
            (lambda vowel: -1 if vowel.rounded else 1,),
            is_privative=True,
        ),
        # No cut separates e o from ɛ ɔ, which is a contrast of the tongue root.
        Feature(
            "height",
            ("high", "low"),
            (lambda vowel: 1 if vowel.is_high else -1, lambda vowel: -1 if vowel.is_low else 1),
            get_leaning=lambda vowel, _: 1 if vowel.is_high else -0.98 if vowel.is_mid else -1,
        ),
        # A difference of height alone, as between i and a, is no contrast of the tongue root.
        Feature(
            "atr",
            ("+ATR", "-ATR"),
            (lambda vowel: 1 if vowel.atr else -1,),
            get_leaning=_get_atr_leaning,
            has_contrast=lambda inventory: any(_is_atr_pair(a, b) for a in inventory for b in inventory),
        ),
        Feature("nasal", ("oral", "nasal"), (lambda vowel: -1 if vowel.nasal else 1,), is_privative=True),
    )
}
"""The features by name. A new one needs a row here, and a weight in the harmony model's `FEATURE_WEIGHTS`."""

CUTS = tuple((feature.name, cut) for feature in FEATURES.values() for cut in feature.cuts)


def get_feature(name: str) -> Feature:
    """Return the row of `FEATURES` for `name`. Raises InputError if there is none."""
    if name not in FEATURES:
        raise InputError(f"Unknown feature {name!r}. Choose from {', '.join(FEATURES)}.")
    return FEATURES[name]


class Separation(NamedTuple):
    """The feature that separates two classes of vowels."""

    feature: str  # a key of `FEATURES`
    is_in_order: bool  # whether the first class has side +1


def find_separating_feature(
    first: Sequence[Vowel],
    second: Sequence[Vowel],
    *,
    tolerance: float = 0.0,
    weights: Mapping[str, float] | None = None,
) -> Separation | None:
    """Return the feature that separates the classes `first` and `second`, or None.

    A vowel is an error if its sound is unknown or it is on the side of the other class. Errors may make up
    the fraction `tolerance` of the total weight, and under half of each class's weight. `weights` maps vowel
    names to weights such as counts, and defaults to 1. Ties in error weight go to the cut that assigns more
    vowels a side, and then to the earlier in `CUTS`.
    """

    def sum_weights(vowels: Sequence[Vowel]) -> float:
        """Return the total weight of `vowels`."""
        return sum(1.0 if weights is None else weights[vowel.name] for vowel in vowels)

    all_vowels = [*first, *second]
    candidates = []
    for rank, (feature, cut) in enumerate(CUTS):
        sideless_count = sum(cut(vowel) == 0 for vowel in _drop_unknown(all_vowels))
        for sign in (1, -1):
            first_error, second_error = (
                sum_weights([vowel for vowel in vowels if not vowel.features or cut(vowel) == opposite_side])
                for vowels, opposite_side in ((first, -sign), (second, sign))
            )
            error = first_error + second_error
            has_majorities = 2 * first_error < sum_weights(first) and 2 * second_error < sum_weights(second)
            is_tolerated = error <= tolerance * sum_weights(all_vowels)
            if has_majorities and is_tolerated and sideless_count < len(all_vowels):
                candidates.append((error, sideless_count, rank, Separation(feature, sign == 1)))
    return min(candidates)[-1] if candidates else None
