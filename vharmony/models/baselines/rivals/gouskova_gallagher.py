"""The inductive projection learner of Gouskova & Gallagher (2020)."""

from collections.abc import Sequence

import numpy as np

from vharmony.datasets.alternations.features import Features, FeatureSource
from vharmony.datasets.alternations.segments import Form
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.inventory import Inventory, Mask
from vharmony.models.baselines.alternation.training import TrainingData
from vharmony.models.baselines.rivals.induction import Induction
from vharmony.models.baselines.rivals.phonotactics import (
    Constraint,
    build_ngram_indicator,
    count_ngrams,
    get_slot_mask,
)
from vharmony.models.baselines.rivals.ranking import Floats, Ranker

DEFAULT_GAIN_PER_WORD = 0.05
MIN_DEFAULT_GAIN = 6.0
MAX_SEGMENT_COUNT = 100


class GouskovaGallagher(Ranker[Constraint]):
    """The inductive projection learner.

    It induces a MaxEnt grammar of the surface forms, P(word | length) ∝ exp(-Σ weight × violations). For each
    trigram constraint *X[]Y it projects the smallest natural class that contains X and Y, and then induces
    the grammar again with those projections.

    Parameters
    ----------
    features : path or mapping, optional
        A feature file, or a mapping such as `{"a": {"back": "+"}}`. By default segments are read as IPA.
    min_gain : float, optional
        The increase in log likelihood that a constraint requires. By default 0.05 per word, and at least 6.
    max_constraints : int, default 100
        The maximum number of constraints.
    seed : int, default 0
        The seed of the sampled strings from which the expected violations are estimated.

    Attributes
    ----------
    rules : tuple of Constraint
        The weighted constraints.
    projections : tuple of dict
        The feature values of each projected class.

    References
    ----------
    Gouskova & Gallagher (2020). Inducing nonlocal constraints from baseline phonotactics.
    """

    name = "Gouskova & Gallagher"

    def __init__(
        self,
        features: FeatureSource | None = None,
        *,
        min_gain: float | None = None,
        max_constraints: int = 100,
        seed: int = 0,
    ) -> None:
        if (min_gain is not None and not min_gain > 0) or max_constraints < 1:
            raise InputError("`min_gain` and `max_constraints` must both be above 0.")
        super().__init__(features)
        self.min_gain = min_gain
        self.max_constraints = max_constraints
        self.seed = seed
        self.projections: tuple[Features, ...] = ()

    def _learn_rules(self, training: TrainingData) -> None:
        """Induce the baseline grammar, and induce it again if it yields projections."""
        inventory = training.inventory
        if len(inventory.features) > MAX_SEGMENT_COUNT:
            raise InputError(
                f"The pairs have {len(inventory.features)} different segments, and this learner's "
                f"limit is {MAX_SEGMENT_COUNT}. Merge some, or use D2L."
            )
        forms = sorted({pair.surface for pair in training.pairs})
        words = inventory.encode_forms(forms)
        rng = np.random.default_rng(self.seed)
        min_gain = self.min_gain or max(DEFAULT_GAIN_PER_WORD * len(forms), MIN_DEFAULT_GAIN)
        baseline = Induction(words, inventory, [{}], rng)
        self.rules = baseline.induce_constraints(min_gain, self.max_constraints)
        self.projections = find_projections(self.rules, inventory, baseline.alphabet)
        if self.projections:
            induction = Induction(words, inventory, [{}, *self.projections], rng)
            self.rules = induction.induce_constraints(min_gain, self.max_constraints)

    def _compute_penalties(self, forms: Sequence[Form], inventory: Inventory) -> Floats:
        """Return each form's weighted sum of violations."""
        codes = inventory.encode_forms(forms)
        penalties = np.zeros(len(forms))
        for rule in self.rules:
            counts = count_ngrams(codes, inventory.select_class(rule.tier), len(rule.slots))
            indicator = build_ngram_indicator([get_slot_mask(slot, inventory) for slot in rule.slots])
            penalties += rule.weight * (counts @ indicator)
        return penalties


def find_projections(
    constraints: Sequence[Constraint], inventory: Inventory, alphabet: Mask
) -> tuple[Features, ...]:
    """Return for each *X[]Y the smallest natural class that contains X and Y, unless it is `alphabet`."""
    projections: dict[bytes, Features] = {}
    for constraint in constraints:
        match constraint.slots:
            case (first, middle, last) if middle == {} and first is not None and last is not None:
                outer_segments = (inventory.select_class(first) | inventory.select_class(last)) & alphabet
                superclasses = [
                    (key, mask) for key, mask in inventory.classes.items() if mask[outer_segments].all()
                ]
                values = {}
                members = alphabet
                for (name, value), mask in sorted(
                    superclasses, key=lambda entry: (entry[1] & alphabet).sum()
                ):
                    if (members & ~mask).any():
                        values[name] = value
                        members = members & mask
                if values:
                    projections.setdefault(members.tobytes(), values)
    return tuple(projections.values())
