"""Which segments alternate, in which features, and which of them can share a rule."""

from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import combinations, product

from vharmony.datasets.alternations.features import Features
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.inventory import Inventory
from vharmony.models.baselines.alternation.tolerance import is_productive

MAX_FEATURE_COUNT = 4

FEATURE_RANKS = {name: rank for rank, name in enumerate(("back", "round", "atr", "nas", "voice", "lat"))}
"""The features that most often harmonise, in the order that breaks ties between equally good rules."""


@dataclass(frozen=True)
class Target:
    """One analysis of an alternating segment: the features that vary, and the output for their values."""

    symbol: str
    features: tuple[str, ...]
    outputs: Mapping[tuple[int, ...], str]
    realisations: tuple[str, ...]  # the attested ones that this analysis covers, most frequent first
    is_concrete: bool  # whether the symbol can surface unchanged, unlike an archiphoneme

    def get_output(self, values: Features, sign: int = 1) -> str | None:
        """Return the segment that has the trigger's `values` (their opposites if `sign` is -1), or None."""
        return self.outputs.get(tuple(sign * values.get(name, 0) for name in self.features))


@dataclass(frozen=True)
class Discrepancy:
    """Segments that alternate in the same features, each with its candidate analyses."""

    targets: Mapping[str, tuple[Target, ...]]

    def select_symbols(self, symbols: Sequence[str]) -> "Discrepancy":
        """Return the discrepancy restricted to `symbols`."""
        return Discrepancy({symbol: self.targets[symbol] for symbol in symbols})

    def prefer_features(self, features: Collection[str]) -> "Discrepancy":
        """Return the discrepancy with, for each symbol, only the analyses that use the most of `features`."""

        def select_best(targets: Sequence[Target]) -> tuple[Target, ...]:
            counts = [sum(name in features for name in target.features) for target in targets]
            return tuple(
                target for target, count in zip(targets, counts, strict=True) if count == max(counts)
            )

        return Discrepancy({symbol: select_best(targets) for symbol, targets in self.targets.items()})

    def list_joint_analyses(self) -> list[tuple[Target, ...]]:
        """Return each choice of one analysis per symbol such that all use subsets of one feature set."""
        analyses = []
        for features in dict.fromkeys(
            target.features for targets in self.targets.values() for target in targets
        ):
            compatible = [
                [target for target in targets if set(target.features) <= set(features)]
                for targets in self.targets.values()
            ]
            if all(compatible):
                analyses.append(
                    tuple(max(targets, key=lambda target: len(target.features)) for targets in compatible)
                )
        return analyses


def find_discrepancies(realisations: Mapping[str, Counter[str]], inventory: Inventory) -> list[Discrepancy]:
    """Return groups of segments whose feature sets are equal or differ by one, most frequent group first."""
    groups: list[dict[str, tuple[Target, ...]]] = []
    for symbol, counts in realisations.items():
        if targets := tuple(_generate_targets(symbol, counts, inventory)):
            related = [
                group for group in groups if any(_is_related(targets, member) for member in group.values())
            ]
            merged = {symbol: targets}
            for group in related:
                merged |= group
                groups.remove(group)
            groups.append(dict(sorted(merged.items())))
    groups.sort(key=lambda group: -sum(realisations[symbol].total() for symbol in group))
    return [Discrepancy(group) for group in groups]


def _is_related(first_targets: Sequence[Target], second_targets: Sequence[Target]) -> bool:
    """Return whether an analysis of each segment has the same feature set, except for at most one feature."""
    target_pairs = product(first_targets, second_targets)
    return any(len(set(first.features) ^ set(second.features)) <= 1 for first, second in target_pairs)


def _generate_targets(symbol: str, counts: Counter[str], inventory: Inventory) -> Iterator[Target]:
    """Yield an analysis of `symbol` for each minimal feature set that distinguishes its realisations.

    The least frequent realisations are also dropped one by one while they are tolerable exceptions, so that
    an error in one pair does not introduce an irrelevant feature.
    """
    realisations = tuple(counts)
    if len(realisations) == 1:
        # Only a feature table can show which features such an archiphoneme leaves unspecified.
        underlying = inventory.features[symbol]
        surface = inventory.features[realisations[0]]
        if underlying.items() < surface.items() and len(surface) - len(underlying) <= MAX_FEATURE_COUNT:
            features = tuple(sorted(surface.keys() - underlying.keys()))
            yield _build_target(symbol, features, realisations, False, inventory)
        return
    yielded_features: set[tuple[str, ...]] = set()
    for retained_count in range(len(realisations), 1, -1):
        if not is_productive(
            counts.total(), sum(counts[segment] for segment in realisations[retained_count:])
        ):
            break
        retained = realisations[:retained_count]
        for features in _find_distinctive_features([inventory.features[segment] for segment in retained]):
            if features not in yielded_features:
                yielded_features.add(features)
                yield _build_target(symbol, features, retained, symbol in counts, inventory)
    is_noise = realisations[0] == symbol and is_productive(counts.total(), counts.total() - counts[symbol])
    if not yielded_features and not is_noise:
        raise InputError(
            f"{symbol} surfaces as {' and '.join(realisations)}, but no features tell those apart. "
            "Pass a feature file (--features) in which they have opposite values."
        )


def _find_distinctive_features(segments: Sequence[Features]) -> list[tuple[str, ...]]:
    """Return every minimum-size feature set whose values differ between any two of `segments`."""
    names = sorted(segments[0], key=lambda name: (FEATURE_RANKS.get(name, len(FEATURE_RANKS)), name))
    contrastive = [name for name in names if {values.get(name) for values in segments} == {1, -1}]
    for feature_count in range(1, MAX_FEATURE_COUNT + 1):
        feature_sets = [
            features
            for features in combinations(contrastive, feature_count)
            if len({tuple(values[name] for name in features) for values in segments}) == len(segments)
        ]
        if feature_sets:
            return feature_sets
    return []


def _build_target(
    symbol: str, features: tuple[str, ...], attested: tuple[str, ...], is_concrete: bool, inventory: Inventory
) -> Target:
    """Return the analysis. Unattested values map to any segment that otherwise equals an `attested` one."""

    def get_fixed_values(segment: str) -> Features:
        return {name: value for name, value in inventory.features[segment].items() if name not in features}

    attested_values = [get_fixed_values(segment) for segment in attested]
    counterparts = (segment for segment in inventory.features if get_fixed_values(segment) in attested_values)
    outputs: dict[tuple[int, ...], str] = {}
    for segment in (*attested, *counterparts):
        values = tuple(inventory.features[segment].get(name, 0) for name in features)
        if all(values):
            outputs.setdefault(values, segment)
    return Target(symbol, features, outputs, attested, is_concrete)
