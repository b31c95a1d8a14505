"""The thesis's runs on one language: the calculator, the mixture and the HMM under each way of counting."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import xarray as xr

from vharmony.datasets.corpus import Corpus
from vharmony.evaluation.measures import HMMMeasures, MixtureMeasures, measure_hmm, measure_mixture
from vharmony.inference.fitting import fit
from vharmony.inference.summary import summarise
from vharmony.models.baselines.vhc import vhc
from vharmony.models.hmm import HMM
from vharmony.models.mixture import Mixture

TOKENS = "tokens"
TYPES = "types"
ALL_TOKENS = "tokens with monosyllables"
ALL_TYPES = "types with monosyllables"
MERGED = "merged types"

# The thesis counts each letter of a long vowel. MERGED is this package's default reading.
SETTINGS: dict[str, dict[str, Any]] = {
    TOKENS: {"count": "tokens", "long_vowels": "split"},
    TYPES: {"count": "types", "long_vowels": "split"},
    ALL_TOKENS: {"count": "tokens", "long_vowels": "split", "monosyllables": True},
    ALL_TYPES: {"count": "types", "long_vowels": "split", "monosyllables": True},
    MERGED: {"count": "types", "long_vowels": "merge"},
}


@dataclass(frozen=True, eq=False)
class Run:
    """The results on one language under one setting."""

    corpus: Corpus
    index: float  # the calculator's harmony index
    mixture: MixtureMeasures


@dataclass(frozen=True, eq=False)
class Runs:
    """The results on one language under every setting, and the names of the unconverged fits."""

    by_setting: dict[str, Run]
    hmms: dict[str, HMMMeasures]  # by setting
    unconverged: tuple[str, ...]


def run_language(words: Corpus, classes: str, seed: int) -> Runs:
    """Run the calculator and the mixture under every setting, and the HMM under TYPES and MERGED."""
    unconverged = []

    def fit_model(model: Mixture | HMM, setting: str) -> xr.DataTree:
        """Fit `model`, and record its name and `setting` if it does not converge."""
        tree = fit(model, seed=seed)
        if not summarise(tree).converged:
            unconverged.append(f"{model.name}, {setting}")
        return tree

    by_setting = {}
    for setting, options in SETTINGS.items():
        corpus = words.with_options(**options)
        mixture = measure_mixture(fit_model(Mixture(corpus, states=2), setting))
        by_setting[setting] = Run(corpus, vhc(corpus, classes, resamples=0).index, mixture)
    hmms = {
        setting: measure_hmm(fit_model(HMM(by_setting[setting].corpus, states=2), setting))
        for setting in (TYPES, MERGED)
    }
    return Runs(by_setting, hmms, tuple(unconverged))


def compute_cosine(first: np.ndarray, second: np.ndarray) -> float:
    """Return the cosine of two vectors, or its mean over corresponding rows."""
    return float(
        np.mean((first * second).sum(-1) / np.linalg.norm(first, axis=-1) / np.linalg.norm(second, axis=-1))
    )


def match_states(emissions: np.ndarray, target: np.ndarray) -> np.ndarray:
    """Return two states' `emissions` in the order that has the higher cosine with `target`."""
    return max(emissions, emissions[::-1], key=lambda ordered: compute_cosine(ordered, target))
