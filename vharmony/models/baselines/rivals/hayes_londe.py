"""A MaxEnt grammar (Goldwater & Johnson 2003) with the two harmony constraints of Hayes & Londe (2006)."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import minimize

from vharmony.datasets.alternations.features import FeatureSource
from vharmony.datasets.alternations.segments import Form
from vharmony.datasets.characters import to_nfc
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.discrepancies import Target
from vharmony.models.baselines.alternation.inventory import BOUNDARY, Integers, Inventory, format_set
from vharmony.models.baselines.alternation.training import TrainingData
from vharmony.models.baselines.rivals.ranking import Floats, Ranker, list_candidates, project_forms

PRIOR_VARIANCE = 100


@dataclass(frozen=True)
class HarmonyConstraint:
    """A weighted constraint against vowels that differ in `feature`.

    LOCAL counts such pairs that are adjacent on the tier. DISTAL counts them at any distance, unless the
    first is `neutral`. If `literal`, both count only a minus value after a plus value.
    """

    scope: str  # LOCAL or DISTAL
    feature: str
    is_vocalic: bool  # whether the tier has only vowels, rather than every segment specified for `feature`
    neutral: tuple[str, ...]
    literal: bool
    weight: float = 0.0

    def count_violations(self, codes: Integers, inventory: Inventory) -> Floats:
        """Return the number of violations in each encoded form."""
        values = inventory.get_values(self.feature)
        tier, form_indices = project_forms(
            codes, (values != 0) & (inventory.vowels if self.is_vocalic else True)
        )
        is_non_neutral = ~inventory.to_mask(self.neutral)[tier]
        violations = np.zeros(len(tier))
        for trigger_value in (1,) if self.literal else (1, -1):
            is_trigger = values[tier] == trigger_value
            if self.scope == "LOCAL":
                trigger_counts = np.roll(is_trigger, 1)
            else:
                cumulative_counts = np.cumsum(is_trigger & is_non_neutral)
                trigger_counts = cumulative_counts - cumulative_counts[tier == BOUNDARY][form_indices]
            violations += trigger_counts * (values[tier] == -trigger_value)
        return np.bincount(form_indices, violations)[:-1].astype(float)

    def __str__(self) -> str:
        neutral = f", neutral {format_set(self.neutral)}" if self.neutral else ""
        return f"{self.scope}([{self.feature}]{neutral}), weight {self.weight:.2f}"


class HayesLonde(Ranker[HarmonyConstraint]):
    """A MaxEnt grammar with the constraints LOCAL and DISTAL for each alternating feature.

    P(candidate | underlying form) ∝ exp(-Σ weight × violations). The weights are non-negative, and maximise
    the log likelihood of the surface forms minus Σ weight² / 200.

    Parameters
    ----------
    features : path or mapping, optional
        A feature file, or a mapping such as `{"a": {"back": "+"}}`. By default segments are read as IPA.
    neutral : str or iterable of str, optional
        The neutral vowels, as "e i" or a list. By default, the vowels without a harmonic counterpart.
    literal : bool, default False
        Whether only a front vowel after a back one is a violation, as in Belth's wording of the constraints.

    Attributes
    ----------
    rules : tuple of HarmonyConstraint
        The weighted constraints.

    References
    ----------
    Hayes & Londe (2006). Stochastic phonological knowledge: the case of Hungarian vowel harmony.
    """

    name = "Hayes & Londe"

    def __init__(
        self,
        features: FeatureSource | None = None,
        *,
        neutral: Iterable[str] | None = None,
        literal: bool = False,
    ) -> None:
        super().__init__(features)
        neutral_vowels = neutral.replace(",", " ").split() if isinstance(neutral, str) else neutral
        self.neutral = None if neutral_vowels is None else tuple(sorted(map(to_nfc, neutral_vowels)))
        self.literal = literal

    def _learn_rules(self, training: TrainingData) -> None:
        """Add each discrepancy's constraints in turn, under the analysis that gives the lowest loss."""
        inventory = training.inventory
        if missing := [segment for segment in self.neutral or () if segment not in inventory.features]:
            raise InputError(f"The neutral vowel {missing[0]} is not in the pairs. List them as in 'e i'.")
        candidate_lists = [list_candidates(pair.underlying, training) for pair in training.pairs]
        offsets = np.cumsum([0, *map(len, candidate_lists[:-1])])
        winner_indices = offsets + [
            candidates.index(pair.surface)
            for candidates, pair in zip(candidate_lists, training.pairs, strict=True)
        ]
        codes = inventory.encode_forms(form for candidates in candidate_lists for form in candidates)

        def fit_constraints(
            constraints: Sequence[HarmonyConstraint],
        ) -> tuple[float, tuple[HarmonyConstraint, ...]]:
            violations = np.column_stack(
                [constraint.count_violations(codes, inventory) for constraint in constraints]
            )
            loss, weights = _fit_weights(violations, offsets, winner_indices)
            return round(loss, 6), tuple(
                replace(constraint, weight=weight)
                for constraint, weight in zip(constraints, weights, strict=True)
            )

        rules: tuple[HarmonyConstraint, ...] = ()
        for discrepancy in training.discrepancies:
            first_analyses = tuple(targets[0] for targets in discrepancy.targets.values())
            fits = [
                fit_constraints((*rules, *self._generate_constraints(targets, inventory)))
                for targets in discrepancy.list_joint_analyses() or [first_analyses]
            ]
            _, rules = min(fits, key=lambda fit: fit[0])
        self.rules = rules

    def _generate_constraints(
        self, targets: Sequence[Target], inventory: Inventory
    ) -> Iterable[HarmonyConstraint]:
        """Yield an unweighted LOCAL and DISTAL constraint for each feature of `targets`."""
        realisations = inventory.to_mask(segment for target in targets for segment in target.realisations)
        is_vocalic = bool(inventory.vowels[realisations].all())
        for feature in sorted({name for target in targets for name in target.features}):
            neutral = (
                _find_unpaired_vowels(feature, targets, inventory) if self.neutral is None else self.neutral
            )
            yield HarmonyConstraint("LOCAL", feature, is_vocalic, (), self.literal)
            exempt_vowels = neutral if is_vocalic and not self.literal else ()
            yield HarmonyConstraint("DISTAL", feature, is_vocalic, exempt_vowels, self.literal)

    def _compute_penalties(self, forms: Sequence[Form], inventory: Inventory) -> Floats:
        """Return each form's weighted sum of violations."""
        codes = inventory.encode_forms(forms)
        return np.sum([rule.weight * rule.count_violations(codes, inventory) for rule in self.rules], axis=0)


def _find_unpaired_vowels(feature: str, targets: Sequence[Target], inventory: Inventory) -> tuple[str, ...]:
    """Return the vowels without a counterpart that differs in `feature` as the targets' realisations do."""

    def find_differences(first: str, second: str) -> set[str]:
        return {name for name, _ in inventory.features[first].items() ^ inventory.features[second].items()}

    variable_features = {feature}.union(
        *(
            find_differences(target.realisations[0], segment)
            for target in targets
            for segment in target.realisations
        )
    )
    vowels = inventory.to_segments(inventory.vowels & (inventory.get_values(feature) != 0))
    alternating = {segment for target in targets for segment in (target.symbol, *target.realisations)}
    return tuple(
        vowel
        for vowel in vowels
        if vowel not in alternating
        and not any({feature} <= find_differences(vowel, partner) <= variable_features for partner in vowels)
    )


def _fit_weights(
    violations: Floats, offsets: Integers, winner_indices: Integers
) -> tuple[float, list[float]]:
    """Return the minimum of -Σ ln P(winner) + Σ w² / 2σ² over w ≥ 0, and the weights w.

    `violations` is [candidate, constraint], and `offsets` holds the first row of each word's candidates.
    """
    form_indices = np.repeat(np.arange(len(offsets)), np.diff([*offsets, len(violations)]))
    observed = violations[winner_indices].sum(axis=0)

    def compute_loss(weights: Floats) -> tuple[float, Floats]:
        scores = -violations @ weights
        log_normalisers = np.logaddexp.reduceat(scores, offsets)
        expected = np.exp(scores - log_normalisers[form_indices]) @ violations
        value = observed @ weights + log_normalisers.sum() + weights @ weights / (2 * PRIOR_VARIANCE)
        return value, observed - expected + weights / PRIOR_VARIANCE

    weight_count = violations.shape[1]
    optimum = minimize(
        compute_loss, np.zeros(weight_count), jac=True, method="L-BFGS-B", bounds=[(0, None)] * weight_count
    )
    return float(optimum.fun), optimum.x.tolist()
