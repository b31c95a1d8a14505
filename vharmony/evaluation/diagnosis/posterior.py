"""A fit of the harmony model at the precision that a verdict needs, and its summaries by feature."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np
import xarray as xr

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.vowels import FEATURES
from vharmony.evaluation.diagnosis.systems import MIN_ESTABLISHED_PROBABILITY, Draws, System
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.inference.fitting import fit
from vharmony.inference.job import Progress
from vharmony.inference.kernels.lanes import LANE_COUNT
from vharmony.intervals import Measure
from vharmony.models.classes import Classes
from vharmony.models.harmony import Harmony
from vharmony.models.harmony.measures import MIN_EXTENT

SAMPLING_OPTIONS = {
    "chains": LANE_COUNT,
    "tune": 70,
    "draws": 50,
    "max_rhat": 1.1,
    "min_ess": 80,
    "budget": 0.8,
}
"""Sufficient for two decimals in a strength. The defaults of `fit` are stricter."""

MIN_SECONDARY_PROBABILITY = 0.75
"""A second or third system with a lower probability is reported only in `features`."""


@dataclass(frozen=True, eq=False)
class Feature:
    """The evidence for harmony in one feature.

    Attributes
    ----------
    probability : float
        The posterior probability that the word list shows harmony in this feature.
    strength : Measure
        Its strength over all grammars, including those without such a harmony.
    """

    probability: float
    strength: Measure

    def to_dict(self) -> dict[str, Any]:
        """Return the attributes as JSON values."""
        return serialise_attributes(self)


@dataclass(frozen=True, eq=False)
class Posterior:
    """The harmony model with its draws."""

    model: Harmony
    tree: xr.DataTree

    @classmethod
    def from_corpus(
        cls,
        corpus: Corpus,
        seed: int,
        classes: Classes | None = None,
        thresholds: Sequence[float] = (),
        progress: Progress | None = None,
    ) -> Self:
        """Fit the model, with `classes` fixed if given. A probability near `thresholds` prolongs sampling."""
        model = Harmony(corpus, classes)
        options: dict[str, Any] = SAMPLING_OPTIONS | {"thresholds": thresholds}
        return cls(model, fit(model, seed=seed, progress=progress, **options))

    @cached_property
    def draws(self) -> Draws:
        """Each variable and derived quantity as an array [draw, ...], with the chains concatenated."""
        variables = self.tree["posterior"].dataset.data_vars.variables
        derived = {name: np.concatenate(variables[name].values) for name in self.model.derived_dims}
        return self.model.stack_draws(self.tree) | derived

    @property
    def probability(self) -> float:
        """The posterior probability that the word list shows any harmony."""
        return float(self.draws["harmony"].mean())

    @property
    def log_marginal_likelihood(self) -> float:
        """Accurate to about one nat, up to a constant that all grammars of one corpus share."""
        return float(self.tree["sample_stats"].dataset["log_marginal_likelihood"].mean())

    @cached_property
    def features(self) -> dict[str, Feature | None]:
        """Each feature's evidence, or None if the vowels contrast in it too rarely to show harmony."""
        contrastive = {
            name: Feature(
                float(self.draws["shown"][:, index].mean()), Measure(self.draws["strength"][:, index])
            )
            for index, name in enumerate(self.model.grammars.features)
            if self.draws["extent"][:, index].mean() >= MIN_EXTENT
        }
        return (
            dict.fromkeys(FEATURES)
            | contrastive
            | {"total": Feature(self.total.probability, self.total.strength)}
        )

    @cached_property
    def total(self) -> System:
        """Total harmony as a system, whatever its probability."""
        return System.from_copying(self.model.corpus, self.draws["copied"])

    @cached_property
    def feature_ranking(self) -> list[int]:
        """The model's feature indices, by descending probability.

        Those that reach MIN_ESTABLISHED_PROBABILITY are ordered by extent, with rounding last: it depends on
        other harmonies, and they do not depend on it.
        """
        probability, active, extent, strength = (
            self.draws[name].mean(0) for name in ("shown", "active", "extent", "strength")
        )

        def get_sort_key(index: int) -> tuple[float, ...]:
            """Return a key that is larger for a feature that ranks earlier."""
            if probability[index] >= MIN_ESTABLISHED_PROBABILITY:
                return 2, self.model.grammars.features[index] != "rounding", extent[index]
            return (probability[index] + active[index]) / 2, strength[index] * (extent[index] >= MIN_EXTENT)

        return sorted(range(len(probability)), key=get_sort_key, reverse=True)

    @cached_property
    def candidate(self) -> System:
        """The most probable system with two classes, however low its probability."""
        return System.from_draws(self.model, self.draws, self.feature_ranking[0])

    @cached_property
    def systems(self) -> tuple[System, ...]:
        """The most probable system, and any other above MIN_SECONDARY_PROBABILITY."""
        indices = [
            index
            for index in self.feature_ranking[1:]
            if self.draws["shown"][:, index].mean() > MIN_SECONDARY_PROBABILITY
        ]
        secondary = [System.from_draws(self.model, self.draws, index) for index in indices]
        if self.total.probability >= max(self.candidate.probability, 0.5):
            return self.total, *(
                system
                for system in (self.candidate, *secondary)
                if system.probability >= MIN_ESTABLISHED_PROBABILITY
            )
        return self.candidate, *secondary
