"""The D2L learner, which searches for a rule per alternation."""

import re
from collections.abc import Iterable, Sequence
from itertools import product

import numpy as np

from vharmony.datasets.alternations.features import FeatureSource
from vharmony.datasets.alternations.segments import Form
from vharmony.errors import InputError
from vharmony.models.baselines.alternation.discrepancies import Discrepancy
from vharmony.models.baselines.alternation.inventory import Inventory
from vharmony.models.baselines.alternation.learner import Learner
from vharmony.models.baselines.alternation.training import TrainingData
from vharmony.models.baselines.d2l.rule import OPERATION_SIGNS, Rule
from vharmony.models.baselines.d2l.rule_splitting import split_discrepancy
from vharmony.models.baselines.d2l.search import Attempt, find_best_attempt
from vharmony.models.baselines.d2l.trial import Hypothesis

FEATURE_ALIASES = {
    "backness": ("back",),
    "rounding": ("round",),
    "height": ("hi", "lo", "high", "low"),
    "nasal": ("nas",),
}
"""The column names that feature tables use for each feature name of `--classes`."""


class D2L(Learner[Rule]):
    """Belth's tier learner: `D2L().fit(pairs).produce("k a l A")`.

    Each target first takes its features from the adjacent segment. While the rule's e exceptions in n
    applications violate the Tolerance Principle, e <= n / ln n, the triggers that caused them are deleted
    from the tier and the rule is evaluated again.

    Parameters
    ----------
    features : path or mapping, optional
        A feature file, or a mapping such as `{"a": {"back": "+"}}`. By default segments are read as IPA.
    strict : bool, default False
        Whether to run only the published search. Otherwise a noise-tolerant search runs too, and its rule is
        used if it makes fewer errors on the training pairs.
    feature : str or iterable of str, optional
        The features that agree, as "back" or "back, round", if the realisations differ in several.

    Attributes
    ----------
    rules : tuple of Rule
        The productive rules, in order of application.
    searches : tuple of Search
        The rounds of each alternation's search.

    References
    ----------
    Belth (2024). A learning-based account of phonological tiers.
    """

    name = "D2L"

    def __init__(
        self,
        features: FeatureSource | None = None,
        *,
        strict: bool = False,
        feature: str | Iterable[str] = (),
    ) -> None:
        super().__init__(features)
        self.strict = strict
        self.feature = tuple(re.findall(r"[^\s,\[\]±]+", feature) if isinstance(feature, str) else feature)

    def _learn_rules(self, training: TrainingData) -> None:
        """Search for each discrepancy's rule in turn, on the forms that the earlier rules output."""
        preferred_features = _resolve_feature_names(self.feature, training.discrepancies)
        queue = [discrepancy.prefer_features(preferred_features) for discrepancy in training.discrepancies]
        forms = training.underlying
        rules, searches = [], []

        def search_rule(discrepancy: Discrepancy) -> Attempt | None:
            analyses = product(OPERATION_SIGNS, discrepancy.list_joint_analyses())
            hypotheses = [Hypothesis(training, forms, targets, operation) for operation, targets in analyses]
            return find_best_attempt(hypotheses, self.strict) if hypotheses else None

        while queue:
            discrepancy = queue.pop(0)
            attempt = search_rule(discrepancy)
            if parts := split_discrepancy(discrepancy, attempt, search_rule):
                queue[:0] = parts
            elif attempt:
                searches.append(attempt.to_search())
                if attempt.is_accepted:
                    rules.append(attempt.to_rule())
                    forms = rules[-1].apply_to(forms, training.inventory)
        self.rules = tuple(rules)
        self.searches = tuple(searches)

    def _predict_forms(self, forms: Sequence[Form], inventory: Inventory) -> list[list[Form]]:
        """Apply the rules in order, and replace each remaining alternating segment by its fallback."""
        codes = inventory.encode_forms(forms)
        for rule in self.rules:
            codes = rule.apply_to(codes, inventory)
        fallbacks = self.training.fallbacks
        output_codes = np.array(
            [inventory.codes[fallbacks.get(segment, segment)] for segment in inventory.segments]
        )
        return [[form] for form in inventory.decode_forms(output_codes[codes])]


def _resolve_feature_names(names: Iterable[str], discrepancies: Sequence[Discrepancy]) -> set[str]:
    """Return the feature table's columns for `names`. Raises InputError if no segment alternates in one."""
    analyses = (targets for discrepancy in discrepancies for targets in discrepancy.targets.values())
    columns = sorted({name for targets in analyses for target in targets for name in target.features})
    resolved = set()
    for name in names:
        aliases = name.lower(), *FEATURE_ALIASES.get(name.lower(), ())
        matches = {column for column in columns if column.lower() in aliases}
        if not matches:
            raise InputError(
                f"No segment alternates in the feature {name!r}. Choose among {', '.join(columns)}."
            )
        resolved |= matches
    return resolved
