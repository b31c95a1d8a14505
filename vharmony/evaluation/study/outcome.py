"""The results on one version of a corpus, in a form that can be compared with another version's."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from itertools import product

import numpy as np
from scipy.optimize import linear_sum_assignment

from vharmony.evaluation.diagnosis import diagnose
from vharmony.evaluation.study.quantities import compute_contrast
from vharmony.evaluation.study.scoring import build_pattern_scorer
from vharmony.inference.fitting import fit
from vharmony.inference.summary import summarise
from vharmony.intervals import Interval
from vharmony.models.latent import LatentStateModel
from vharmony.models.model import Model
from vharmony.models.tiers import Floats, Tiers

AVERAGED_DRAWS_PER_CHAIN = 50
"""The approximate number of draws over which the probabilities of two-vowel words are averaged."""
UNDEFINED = Interval(np.nan, np.nan, np.nan, np.nan)


@dataclass(frozen=True, eq=False)
class Outcome:
    """A fit's summary and a diagnosis's. The fields from `verdict` on are empty without a diagnosis."""

    words: int
    events: tuple[str, ...]  # the vowels, or for a model without emissions the words of two vowels
    probabilities: Floats  # [state, event]: the posterior mean
    contrast: Interval
    converged: bool
    verdict: str = ""
    feature: str = ""
    classes: tuple[tuple[str, ...], ...] = ()
    vowels: tuple[str, ...] = ()
    strength: Interval = UNDEFINED

    @property
    def division(self) -> str:
        return " / ".join(map(" ".join, self.classes))

    @property
    def finding(self) -> str:
        """Such as: yes (backness, y ä ö / a o u)."""
        system = ", ".join(filter(None, (self.feature, self.division)))
        return f"{self.verdict} ({system})" if system else self.verdict

    def compute_distance(self, other: "Outcome") -> float:
        """Return the mean total variation distance between matched states, over the shared events."""
        shared_events = [event for event in self.events if event in other.events]
        first, second = (
            outcome.probabilities[:, list(map(outcome.events.index, shared_events))]
            for outcome in (self, other)
        )
        first, second = (rows / rows.sum(axis=1, keepdims=True) for rows in (first, second))
        distances = np.abs(first[:, None] - second).sum(axis=2) / 2
        return float(distances[linear_sum_assignment(distances)].mean())

    def has_same_verdict(self, other: "Outcome") -> bool:
        """Return whether the verdicts are equal and, under "yes", the features too."""
        return self.verdict == other.verdict and (self.verdict != "yes" or self.feature == other.feature)

    def has_same_classes(self, other: "Outcome") -> bool:
        """Return whether the shared vowels fall into the same classes."""
        shared = set(self.vowels) & set(other.vowels)
        first, second = (
            {frozenset(shared & set(vowels)) for vowels in outcome.classes} for outcome in (self, other)
        )
        return first == second


def compute_outcome(model: Model, seed: int, *, with_diagnosis: bool = True) -> Outcome:
    """Fit `model` and, if `with_diagnosis`, diagnose its corpus."""
    outcome = _fit_outcome(model, seed)
    if not with_diagnosis:
        return outcome
    diagnosis = diagnose(model.corpus, seed=seed)
    outcome = replace(outcome, verdict=diagnosis.verdict, vowels=model.corpus.names)
    if not diagnosis.systems:
        return replace(outcome, strength=diagnosis.candidate.strength.interval)
    system = diagnosis.systems[0]
    return replace(
        outcome, feature=system.feature or "", classes=system.classes, strength=system.strength.interval
    )


def _fit_outcome(model: Model, seed: int) -> Outcome:
    """Fit `model`, and return its mean emissions or, without any, its probabilities of two-vowel words."""
    tree = fit(model, seed=seed)
    posterior = tree["posterior"].dataset
    converged = bool(summarise(tree).converged)
    names = model.corpus.names
    word_count = int(model.corpus.counts.sum())
    if isinstance(model, LatentStateModel) and model.dims.get("emissions") == ("state", "vowel"):
        emissions = posterior["emissions"].to_numpy()
        contrast = Interval.from_draws(compute_contrast(emissions).ravel())
        return Outcome(word_count, names, emissions.mean(axis=(0, 1)), contrast, converged)
    pairs = Tiers.from_patterns(list(product(range(len(names)), repeat=2)))
    thinned = posterior.isel(
        draw=slice(None, None, max(1, posterior.sizes["draw"] // AVERAGED_DRAWS_PER_CHAIN))
    )
    predicted = np.exp(build_pattern_scorer(model, thinned)(pairs)).mean(axis=1)
    return Outcome(word_count, tuple(pairs.format_labels(names)), predicted[None], UNDEFINED, converged)


def tabulate_outcomes(outcomes: Sequence[Outcome], reference: Outcome) -> dict[str, np.ndarray]:
    """Return an array for each reported quantity, including each outcome's distance from `reference`."""
    names = "words", "verdict", "feature", "division", "converged"
    columns = {name: np.array([getattr(outcome, name) for outcome in outcomes]) for name in names}
    for name in ("strength", "contrast"):
        bounds = np.array([getattr(outcome, name) for outcome in outcomes]).T[:3]
        columns |= dict(zip((name, f"{name}_low", f"{name}_high"), bounds, strict=True))
    return columns | {"distance": np.array([outcome.compute_distance(reference) for outcome in outcomes])}
