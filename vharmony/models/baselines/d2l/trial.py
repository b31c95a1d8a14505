"""Evaluation of one operation on one tier, in one direction, against the training pairs."""

import math
from collections import Counter
from dataclasses import dataclass

import numpy as np

from vharmony.datasets.alternations.features import Features
from vharmony.models.baselines.alternation.discrepancies import Target
from vharmony.models.baselines.alternation.inventory import BOUNDARY, Integers, Mask
from vharmony.models.baselines.alternation.tolerance import is_productive
from vharmony.models.baselines.alternation.training import TrainingData
from vharmony.models.baselines.d2l.rule import (
    NO_OUTPUT,
    add_default_outputs,
    build_output_table,
    locate_targets,
    realise_targets,
)


@dataclass(frozen=True)
class Trial:
    """The counts of one rule on the training pairs. The arrays are indexed by segment code."""

    members: Mask
    context: str
    default: Features
    default_outputs: dict[str, str]
    default_count: int  # targets without a trigger
    default_error_count: int
    applications: Integers  # by trigger
    failures: Integers  # by trigger
    errors: Integers  # by target, including those of the default

    @property
    def application_count(self) -> int:
        return int(self.applications.sum())

    @property
    def failure_count(self) -> int:
        return int(self.failures.sum())

    def has_default(self, is_tolerant: bool) -> bool:
        """Return whether the default has no errors, or tolerably few if `is_tolerant`."""
        return not self.default_error_count or (
            is_tolerant and is_productive(self.default_count, self.default_error_count)
        )


class Hypothesis:
    """The claim that `targets` agree or disagree with a trigger, in the `forms` that earlier rules output."""

    def __init__(
        self, training: TrainingData, forms: Integers, targets: tuple[Target, ...], operation: str
    ) -> None:
        inventory = training.inventory
        self.training = training
        self.inventory = inventory
        self.forms = forms
        self.targets = targets
        self.operation = operation
        self.output_table = build_output_table(targets, operation, inventory)
        self.is_target = inventory.to_mask(target.symbol for target in targets)
        self.is_realisation = inventory.to_mask(
            segment for target in targets for segment in target.realisations
        )
        self.is_protected = self.is_target | self.is_realisation
        self.is_surface = inventory.count_codes(training.surface) > 0
        # The archiphonemes that earlier rules have replaced.
        self.is_resolved = ~self.is_surface & (inventory.count_codes(forms) == 0)
        # Segments without a value to pass on. None is inert for a concrete target, whose change it can block.
        self.is_inert = (self.output_table == NO_OUTPUT).all(axis=0) & ~self.is_protected
        self.is_inert &= not any(target.is_concrete for target in targets)
        self._trial_cache: dict[tuple[bytes, str], Trial] = {}

    def get_trial(self, members: Mask, context: str) -> Trial:
        """Return the cached trial of the tier `members` with the trigger on the side `context`."""
        key = (members.tobytes(), context)
        if key not in self._trial_cache:
            self._trial_cache[key] = self._run_trial(members, context)
        return self._trial_cache[key]

    def compute_counterevidence(self, context: str) -> float:
        """Return the evidence, in bits, that some segments trigger the opposite of their own feature value.

        Such a segment is a trigger in another feature, which deleting it from the tier would conceal, whereas
        the target varies after a transparent one. The evidence is the log Bayes factor of a uniform failure
        rate against a rate of 1/2.
        """
        trial = self.get_trial(self.inventory.select_class({}) & ~self.is_inert, context)
        is_contrary = (self.output_table != NO_OUTPUT).any(axis=0) & (2 * trial.failures > trial.applications)
        counts = zip(
            trial.applications[is_contrary].tolist(), trial.failures[is_contrary].tolist(), strict=True
        )
        return sum(max(0, n - math.log2((n + 1) * math.comb(n, k))) for n, k in counts)

    def _run_trial(self, members: Mask, context: str) -> Trial:
        """Apply the rule on the tier `members`, and count its applications and errors."""
        target_indices, trigger_indices = locate_targets(self.forms, members, self.is_target, context)
        symbols = self.forms[target_indices]
        surface = self.training.surface[target_indices]
        is_default = self.forms[trigger_indices] == BOUNDARY
        default, default_outputs = self._infer_default(symbols[is_default], surface[is_default])
        table = add_default_outputs(self.output_table, default_outputs, self.inventory)
        predicted = realise_targets(self.forms, target_indices, trigger_indices, table)
        triggers = predicted[trigger_indices]
        is_error = predicted[target_indices] != surface
        # A target that is correctly unchanged by a trigger without a value is not an application.
        is_application = ~is_default & (is_error | (self.output_table[symbols, triggers] != NO_OUTPUT))
        return Trial(
            members,
            context,
            default,
            default_outputs,
            default_count=int(is_default.sum()),
            default_error_count=int((is_default & is_error).sum()),
            applications=self.inventory.count_codes(triggers[is_application]),
            failures=self.inventory.count_codes(triggers[is_application & is_error]),
            errors=self.inventory.count_codes(symbols[is_error]),
        )

    def _infer_default(self, symbols: Integers, surface: Integers) -> tuple[Features, dict[str, str]]:
        """Return the majority feature values of the targets without a trigger, and each target's output."""
        inventory = self.inventory
        value_sums: Counter[str] = Counter()
        changed_targets = []
        for target in self.targets:
            code = inventory.codes[target.symbol]
            counts = inventory.count_codes(surface[symbols == code])
            if not target.is_concrete or counts[code] < counts.max():
                changed_targets.append(target)
                for output_code in np.flatnonzero(counts):
                    values = inventory.features[inventory.segments[output_code]]
                    for name in target.features:
                        value_sums[name] += int(counts[output_code]) * values.get(name, 0)
        default = {name: 1 if total > 0 else -1 for name, total in sorted(value_sums.items())}
        outputs = {}
        for target in changed_targets:
            fallback = self.training.fallbacks[target.symbol]
            outputs[target.symbol] = (
                target.get_output({**inventory.features[fallback], **default}) or fallback
            )
        return default, outputs
