"""Training pairs, encoded and analysed for a learner."""

from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence
from functools import cached_property

import numpy as np

from vharmony.datasets.alternations.features import Features
from vharmony.datasets.alternations.ipa import get_builtin_features, infer_alternation_features, normalise_ipa
from vharmony.datasets.alternations.pairs import Pair
from vharmony.datasets.characters import format_code_points
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.discrepancies import Discrepancy, find_discrepancies
from vharmony.models.baselines.alternation.inventory import Inventory

MAX_SEGMENT_COUNT = 500
MAX_REPORTED_SEGMENT_COUNT = 5
MIN_GLIDE_TOKEN_COUNT = 5
LOANWORD_TOLERANCE = 0.1  # tokens of ü, or of y without an adjacent vowel, per y that loanwords may explain


class TrainingData:
    """Distinct pairs, the features of their segments, and the realisations of each alternating segment.

    `underlying` and `surface` are the forms encoded by `inventory`. `realisations` maps each segment that
    ever surfaces changed to the counts of its realisations, in decreasing order.
    """

    def __init__(self, pairs: Sequence[Pair], feature_table: Mapping[str, Features] | None) -> None:
        self.pairs = pairs
        self.feature_table = feature_table
        segments = set().union(*(pair.underlying + pair.surface for pair in pairs))
        alphabet = Inventory({segment: {} for segment in segments})
        if len(alphabet) > MAX_SEGMENT_COUNT:
            raise InputError(
                f"The pairs have {len(segments):,} different segments, and the limit is {MAX_SEGMENT_COUNT}. "
                "Check that each form is one word, and that spaces separate its segments."
            )
        self.underlying = alphabet.encode_forms(pair.underlying for pair in pairs)
        self.surface = alphabet.encode_forms(pair.surface for pair in pairs)
        self.realisations = self._count_realisations(alphabet)
        self.is_y_glide = feature_table is None and self._detect_y_glide(alphabet)
        self.inventory = Inventory(self._resolve_features(alphabet))
        self.discrepancies: list[Discrepancy] = find_discrepancies(self.realisations, self.inventory)
        if not self.discrepancies:
            causes = [f"{symbol} always surfaces as {output}" for symbol, output in self.fallbacks.items()]
            cause = "; ".join(causes) or "every surface form is the same as its underlying form"
            raise InputError(
                f"There is no alternation to learn: {cause}. Provide pairs in which one underlying segment, "
                "such as an archiphoneme A, surfaces in two ways."
            )

    @cached_property
    def fallbacks(self) -> dict[str, str]:
        """Each alternating segment's output without a rule: itself if attested, or else its most frequent."""
        return {
            symbol: symbol if symbol in counts else next(iter(counts))
            for symbol, counts in self.realisations.items()
        }

    def count_fallback_errors(self, symbol: str) -> int:
        """Return the number of tokens of `symbol` that do not surface as its fallback."""
        counts = self.realisations[symbol]
        return counts.total() - counts[self.fallbacks[symbol]]

    def get_features(self, segment: str) -> Features | None:
        """Return the features of `segment` from the feature table, or else the built-in ones; or None."""
        if self.feature_table is None:
            return get_builtin_features("j" if segment == "y" and self.is_y_glide else segment)
        if segment in self.feature_table:
            return self.feature_table[segment]
        return self._normalised_table.get(normalise_ipa(segment))

    @cached_property
    def _normalised_table(self) -> dict[str, Features]:
        """The feature table, keyed by normalised IPA."""
        return {
            normalise_ipa(segment): values for segment, values in sorted((self.feature_table or {}).items())
        }

    def check_segments(self, segments: Iterable[str], get_location: Callable[[str], str]) -> None:
        """Raise InputError if any of `segments` has no features. `get_location` describes where it occurs."""
        unknown = sorted(segment for segment in segments if self.get_features(segment) is None)
        if not unknown:
            return
        segment, *remaining = unknown
        if self.feature_table is not None:
            remedy = "It needs a row in the feature table."
        elif any(map(str.isupper, segment)):
            remedy = (
                "A capital is an archiphoneme, which is valid only in underlying forms and must occur in the "
                "training pairs. Write other segments in lower case, or pass a feature file (--features)."
            )
        elif sum(map(str.isalpha, segment)) > 1:
            remedy = "Spaces part segments: put one between all of a form's segments, or use none."
        else:
            remedy = (
                "The built-in features are for IPA: write it in IPA, or pass a feature file (--features)."
            )
        if remaining:
            remedy += f" Also unknown: {' '.join(remaining[:MAX_REPORTED_SEGMENT_COUNT])}"
        if len(remaining) > MAX_REPORTED_SEGMENT_COUNT:
            remedy += " …"
        description = (
            segment
            if len(segment) > 1 and segment.isalpha()
            else f"{segment} ({format_code_points(segment)})"
        )
        raise InputError(f"{get_location(segment)}: unknown segment {description}. {remedy}")

    def check_surface_segments(self, segments: Iterable[str], pairs: Sequence[Pair]) -> None:
        """Call `check_segments`, locating a segment by the first of `pairs` whose surface form has it."""
        self.check_segments(
            segments, lambda segment: next(pair.location for pair in pairs if segment in pair.surface)
        )

    def _detect_y_glide(self, alphabet: Inventory) -> bool:
        """Return whether y spells the consonant [j] rather than the IPA vowel.

        It must never alternate. In addition either ü spells that vowel, or y is frequent and almost always
        adjacent to another vowel.
        """
        if "y" not in alphabet.features:
            return False
        if any("y" in (symbol, *counts) for symbol, counts in self.realisations.items()):
            return False
        is_vowel = alphabet.to_mask(
            segment
            for segment in alphabet.features
            if segment != "y" and "back" in (get_builtin_features(segment) or {})
        )
        y_indices = np.flatnonzero(self.surface == alphabet.codes["y"])
        has_adjacent_vowel = is_vowel[self.surface[y_indices - 1]] | is_vowel[self.surface[y_indices + 1]]
        tolerated_count = LOANWORD_TOLERANCE * len(y_indices)
        if np.count_nonzero(self.surface == alphabet.codes.get("ü", -1)) > tolerated_count:
            return True
        return bool(
            len(y_indices) >= MIN_GLIDE_TOKEN_COUNT and (~has_adjacent_vowel).sum() <= tolerated_count
        )

    def _count_realisations(self, alphabet: Inventory) -> dict[str, Counter[str]]:
        """Return the value of `realisations`."""
        code_count = len(alphabet)
        counts = np.bincount(self.underlying * code_count + self.surface, minlength=code_count**2)
        return {
            alphabet.segments[underlying]: Counter(
                {
                    alphabet.segments[code]: int(row[code])
                    for code in np.argsort(-row, kind="stable")
                    if row[code]
                }
            )
            for underlying, row in enumerate(counts.reshape(code_count, code_count))
            if row.sum() > row[underlying]
        }

    def _resolve_features(self, alphabet: Inventory) -> dict[str, Features]:
        """Return each segment's features. An unlisted archiphoneme has those that its realisations share."""
        surface_segments = set(alphabet.to_segments(alphabet.count_codes(self.surface) > 0))
        self.check_surface_segments(surface_segments, self.pairs)
        # A lower-case symbol with a single realisation is a typing error, not an archiphoneme.
        self.check_segments(
            (
                symbol
                for symbol, counts in self.realisations.items()
                if len(counts) == 1 and symbol == symbol.lower()
            ),
            lambda segment: next(pair.location for pair in self.pairs if segment in pair.underlying),
        )
        features = {segment: self.get_features(segment) or {} for segment in surface_segments}
        if self.feature_table is None:
            for counts in self.realisations.values():
                for segment, values in infer_alternation_features(tuple(counts)).items():
                    features[segment] = {**features[segment], **values}
        for symbol in self.realisations.keys() - surface_segments:
            first, *remaining = (features[segment] for segment in self.realisations[symbol])
            shared = {
                name: value
                for name, value in first.items()
                if all(values.get(name) == value for values in remaining)
            }
            features[symbol] = (self.feature_table or {}).get(symbol, shared)
        return features
