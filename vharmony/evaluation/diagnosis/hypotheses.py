"""The user's analyses, measured whatever the verdict, and compared by marginal likelihood."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.special import expit, softmax

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import FEATURES
from vharmony.evaluation.diagnosis.posterior import Posterior
from vharmony.evaluation.diagnosis.systems import Names, System
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.intervals import Measure
from vharmony.models.classes import Classes, parse_classes


@dataclass(frozen=True, eq=False)
class Hypothesis:
    """One analysis that the user gave as `classes`.

    Attributes
    ----------
    system : System
        The system with those classes. `classes` and `strength` are its attributes.
    probability : float
        The posterior probability among the given hypotheses.
    against_found : float
        The posterior probability against the inferred grammars, at equal prior odds.
    """

    system: System
    probability: float
    against_found: float

    @property
    def classes(self) -> tuple[Names, Names]:
        return self.system.classes

    @property
    def strength(self) -> Measure:
        return self.system.strength

    def to_dict(self) -> dict[str, Any]:
        """Return this hypothesis's entry in the JSON's `hypotheses`."""
        record = self.system.to_dict()
        keys = "feature", "classes", "neutral", "transparency", "strength", "exceptions"
        return {key: record[key] for key in keys} | serialise_attributes(self, "probability", "against_found")


def normalise_hypotheses(corpus: Corpus, classes: Classes | Sequence[Classes] | None) -> list[Classes]:
    """Return `classes` as a list of checked analyses. "äöy/ie/aou" is one, and so is ["äöy", "ie", "aou"]."""

    def is_analysis(item: Any) -> bool:
        """Return whether `item` is a complete analysis, as opposed to one class."""
        if isinstance(item, str):
            return "/" in item or item.strip().lower() in FEATURES
        return len(item) in (2, 3) and any(not isinstance(part, str) or len(part) > 1 for part in item)

    if not classes:
        return []
    is_list_of_analyses = not isinstance(classes, str) and (
        len(classes) == 1 or any(map(is_analysis, classes))
    )
    analyses: list[Any] = list(classes) if is_list_of_analyses else [classes]
    for analysis in analyses:
        parse_classes(corpus, analysis)
    return analyses


def evaluate_hypotheses(
    analyses: Sequence[Classes], inferred: Posterior, seed: int
) -> tuple[Hypothesis, ...]:
    """Fit each analysis, and compare its marginal likelihood with the others' and with that of `inferred`."""
    fits = [Posterior.from_corpus(inferred.model.corpus, seed, classes) for classes in analyses]
    log_evidences = np.array([fit.log_marginal_likelihood for fit in fits])
    return tuple(
        Hypothesis(
            fit.candidate, float(probability), float(expit(log_evidence - inferred.log_marginal_likelihood))
        )
        for fit, log_evidence, probability in zip(
            fits, log_evidences, softmax(log_evidences) if fits else (), strict=True
        )
    )
