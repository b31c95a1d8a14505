"""Measures of harmony in a two-state posterior, with credible intervals (Knowles 2012, §6, §10.4, §11).

All but the charts are invariant to the labelling of the states, so label alignment cannot inflate them.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.intervals import Measure
from vharmony.models.tiers import Floats

BAKER_MIN_SELF_TRANSITION = 0.7
"""Baker (2009) calls an HMM harmonic if both self-transition probabilities are at least this."""


@dataclass(frozen=True, eq=False)
class MixtureMeasures:
    """The posterior measures of a two-state mixture.

    Attributes
    ----------
    vowels : tuple of str
        The vowels' names.
    weights, emissions : Measure
        The parameters, with shapes [state] and [state, vowel].
    raw : Measure
        [state, vowel]: the thesis's first chart, the emissions divided by the largest of them.
    normalised : Measure
        [state, vowel]: the same, after dividing by each vowel's frequency.
    dissimilarity : Measure
        1 - the cosine of the two states' emissions.
    neutrality : Measure
        [vowel]: n_v, the smaller of a vowel's two emission probabilities divided by the larger.
    """

    vowels: tuple[str, ...]
    weights: Measure
    emissions: Measure
    raw: Measure
    normalised: Measure
    dissimilarity: Measure
    neutrality: Measure

    def to_dict(self) -> dict[str, Any]:
        """Return the mixture's measures for the JSON of `diagnose`."""
        return {
            "dissimilarity": self.dissimilarity.to_dict(),
            "neutrality": {name: self.neutrality[index].to_dict() for index, name in enumerate(self.vowels)},
            "weights": self.weights.mean.tolist(),
            "emissions": dict(zip(self.vowels, self.emissions.mean.T.tolist(), strict=True)),
        }


@dataclass(frozen=True, eq=False)
class HMMMeasures:
    """The posterior measures of a two-state HMM.

    Attributes
    ----------
    vowels : tuple of str
        The vowels' names.
    emissions, transitions : Measure
        The parameters, with shapes [state, vowel] and [state, next state].
    persistence : Measure
        The smaller of the two self-transition probabilities.
    readings : dict of float
        The posterior probabilities of Baker's (2009) "harmonic", "alternating" and "sink", and of "other".
    reading : str
        The most probable of those.
    """

    vowels: tuple[str, ...]
    emissions: Measure
    transitions: Measure
    persistence: Measure
    readings: dict[str, float]

    @property
    def reading(self) -> str:
        return max(self.readings, key=self.readings.__getitem__)

    def to_dict(self) -> dict[str, Any]:
        """Return the HMM's measures for the JSON of `diagnose`."""
        return {
            **serialise_attributes(self, "reading", "readings", "persistence"),
            "transitions": self.transitions.mean.tolist(),
            "emissions": dict(zip(self.vowels, self.emissions.mean.T.tolist(), strict=True)),
        }


def measure_mixture(tree: xr.DataTree) -> MixtureMeasures:
    """Return the measures of a fit of the two-state mixture."""
    return measure_mixture_draws(
        _get_draws(tree, "weights"), _get_draws(tree, "emissions"), _get_vowel_names(tree)
    )


def measure_mixture_draws(weights: Floats, emissions: Floats, vowels: tuple[str, ...]) -> MixtureMeasures:
    """Return the measures of `weights` [draw, state] and `emissions` [draw, state, vowel]."""
    cosine = emissions.prod(1).sum(1) / np.linalg.norm(emissions, axis=2).prod(1)
    relative = emissions / np.einsum("dk,dkv->v", weights / len(weights), emissions)
    raw, normalised = (Measure(chart / chart.mean(0).max()) for chart in (emissions, relative))
    return MixtureMeasures(
        vowels=vowels,
        weights=Measure(weights),
        emissions=Measure(emissions),
        raw=raw,
        normalised=normalised,
        dissimilarity=Measure(1 - cosine),
        neutrality=Measure(emissions.min(1) / emissions.max(1)),
    )


def measure_hmm(tree: xr.DataTree) -> HMMMeasures:
    """Return the measures of a fit of the two-state HMM."""
    transitions = _get_draws(tree, "transitions")
    lower, upper = np.sort(np.diagonal(transitions, axis1=1, axis2=2)).T
    reading_masks = {
        "harmonic": lower >= BAKER_MIN_SELF_TRANSITION,
        "alternating": upper < 0.5,
        "sink": (lower < 0.5) & (upper >= BAKER_MIN_SELF_TRANSITION),
    }
    reading_masks["other"] = ~np.any(list(reading_masks.values()), axis=0)
    return HMMMeasures(
        vowels=_get_vowel_names(tree),
        emissions=Measure(_get_draws(tree, "emissions")),
        transitions=Measure(transitions),
        persistence=Measure(lower),
        readings={name: float(mask.mean()) for name, mask in reading_masks.items()},
    )


def measure_separation(emissions: Measure, sides: np.ndarray) -> Measure:
    """Return the absolute difference between two states in the first class's share of both classes.

    `sides` [vowel] is 1 or -1 for the two classes, and 0 for a neutral vowel.
    """
    first, second = (emissions.draws @ (sides == side) for side in (1, -1))
    shares = first / (first + second)
    return Measure(np.abs(shares[:, 0] - shares[:, 1]))


def _get_draws(tree: xr.DataTree, name: str) -> Floats:
    """Return the variable `name` as an array [draw, ...], with the chains concatenated."""
    values = tree["posterior"][name].to_numpy()
    return values.reshape(-1, *values.shape[2:])


def _get_vowel_names(tree: xr.DataTree) -> tuple[str, ...]:
    """Return the labels of the posterior's `vowel` dimension."""
    return tuple(tree["posterior"]["vowel"].to_numpy().tolist())
