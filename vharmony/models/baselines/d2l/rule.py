"""A rule of agreement or dissimilation on a tier: its notation and its application."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from vharmony.datasets.alternations.features import Features
from vharmony.models.baselines.alternation.discrepancies import Target
from vharmony.models.baselines.alternation.inventory import (
    BOUNDARY,
    MAJOR_CLASS_FEATURES,
    Integers,
    Inventory,
    Mask,
    format_features,
    format_set,
)

OPERATION_SIGNS = {"Agree": 1, "Disagree": -1}
CONTEXT_OFFSETS = {"left": -1, "right": 1}
NO_OUTPUT = -1


@dataclass(frozen=True)
class Tier:
    """The natural class `values` (every segment if empty) minus `excluded`. Targets are always projected."""

    values: Features
    excluded: tuple[str, ...]

    @classmethod
    def from_mask(cls, members: Mask, ignored: Mask, inventory: Inventory) -> "Tier":
        """Return the shortest description of `members` outside `ignored`. It extends to unseen segments."""
        non_members = ~ignored & ~members
        tiers = [cls({}, inventory.to_segments(non_members))] + [
            cls({name: value}, inventory.to_segments(non_members & mask))
            for (name, value), mask in inventory.classes.items()
            if not (members & ~ignored & ~mask).any()
        ]
        ranks = {name: rank for rank, name in enumerate(("", *MAJOR_CLASS_FEATURES))}
        return min(tiers, key=lambda tier: (len(tier.excluded), ranks.get("".join(tier.values), len(ranks))))

    @property
    def natural_class(self) -> str:
        return format_features(self.values) if self.values else "Σ"

    def to_mask(self, inventory: Inventory) -> Mask:
        """Return the segments of `inventory` that are on this tier."""
        return inventory.select_class(self.values) & ~inventory.to_mask(self.excluded)

    def __str__(self) -> str:
        return f"{self.natural_class} \\ {format_set(self.excluded)}" if self.excluded else self.natural_class


@dataclass(frozen=True)
class Rule:
    """Each target takes its features from its trigger, the adjacent segment on `tier`, or else `default`."""

    operation: str
    targets: tuple[Target, ...]
    context: str
    tier: Tier
    default: Features
    default_outputs: Mapping[str, str]  # the output of each target that has no trigger

    def __str__(self) -> str:
        symbols = [target.symbol for target in self.targets]
        features = ", ".join(collect_features(self.targets))
        text = f"{self.operation}({format_set(symbols) if len(symbols) > 1 else symbols[0]}, [{features}]) / "
        text += f"{self.tier.natural_class} __" if self.context == "left" else f"__ {self.tier.natural_class}"
        if self.tier.values or self.tier.excluded:
            text += f" ∘ proj({self.tier})"
        return f"{text}, default {format_features(self.default)}" if self.default else text

    def apply_to(self, forms: Integers, inventory: Inventory) -> Integers:
        """Return the encoded `forms` with this rule's targets realised."""
        is_target = inventory.to_mask(target.symbol for target in self.targets)
        indices = locate_targets(forms, self.tier.to_mask(inventory), is_target, self.context)
        table = build_output_table(self.targets, self.operation, inventory)
        return realise_targets(forms, *indices, add_default_outputs(table, self.default_outputs, inventory))


def collect_features(targets: Sequence[Target]) -> tuple[str, ...]:
    """Return the sorted union of the features in which `targets` alternate."""
    return tuple(sorted({name for target in targets for name in target.features}))


def build_output_table(targets: Sequence[Target], operation: str, inventory: Inventory) -> Integers:
    """Return the output code as [target code, trigger code], or `NO_OUTPUT` where there is none."""
    table = np.full((len(inventory), len(inventory)), NO_OUTPUT, np.intp)
    for target in targets:
        outputs = (
            target.get_output(values, OPERATION_SIGNS[operation]) for values in inventory.features.values()
        )
        table[inventory.codes[target.symbol], 1:] = [
            inventory.codes[output] if output else NO_OUTPUT for output in outputs
        ]
    return table


def add_default_outputs(
    table: Integers, default_outputs: Mapping[str, str], inventory: Inventory
) -> Integers:
    """Return `table` with `default_outputs` at a word boundary, and the target itself for `NO_OUTPUT`."""
    table = np.where(table == NO_OUTPUT, np.arange(len(table))[:, None], table)
    for symbol, output in default_outputs.items():
        table[inventory.codes[symbol], BOUNDARY] = inventory.codes[output]
    return table


def locate_targets(
    forms: Integers, members: Mask, is_target: Mask, context: str
) -> tuple[Integers, Integers]:
    """Return the indices in `forms` of the targets, and of their triggers, which may be word boundaries."""
    is_projected = members | is_target
    is_projected[BOUNDARY] = True
    tier_indices = np.flatnonzero(is_projected[forms])
    positions = np.flatnonzero(is_target[forms[tier_indices]])
    return tier_indices[positions], tier_indices[positions + CONTEXT_OFFSETS[context]]


def realise_targets(
    forms: Integers, target_indices: Integers, trigger_indices: Integers, table: Integers
) -> Integers:
    """Return `forms` with `table` applied up to a fixed point, since a target can trigger the next."""
    result = forms.copy()
    symbols = forms[target_indices]
    while True:
        outputs = table[symbols, result[trigger_indices]]
        if (outputs == result[target_indices]).all():
            return result
        result[target_indices] = outputs
