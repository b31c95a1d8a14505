"""The result of `diagnose`."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import xarray as xr

from vharmony.datasets.corpus import Corpus
from vharmony.evaluation.diagnosis.hypotheses import Hypothesis
from vharmony.evaluation.diagnosis.posterior import Feature
from vharmony.evaluation.diagnosis.systems import System
from vharmony.evaluation.measures import (
    HMMMeasures,
    MixtureMeasures,
    measure_hmm,
    measure_mixture,
    measure_separation,
)
from vharmony.evaluation.pair_check import PairCheck, check_pairs
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.files import PathLike, write_csv
from vharmony.inference.fitting import fit
from vharmony.inference.summary import Summary, summarise
from vharmony.intervals import Measure
from vharmony.models.baselines.pmi import PMI, pmi
from vharmony.models.baselines.vhc import VHC, vhc
from vharmony.models.harmony import Harmony
from vharmony.models.hmm import HMM
from vharmony.models.mixture import Mixture
from vharmony.models.model import Model
from vharmony.results import Result

SECOND_OPINION_BUDGET_SECONDS = 2.0
"""For each fit. Only vowels with almost no structure exhaust it."""

EXCEPTION_COLUMNS = "system", "feature", "word", "count", "vowels", "clash"


@dataclass(frozen=True, eq=False, repr=False)
class Diagnosis(Result):
    """The verdict on a word list, and its evidence. The second opinions are computed on first access.

    Attributes
    ----------
    corpus : Corpus
        The corpus as read. Every model and baseline here counts its types.
    seed : int
        The random seed.
    verdict : {"yes", "no", "uncertain"}
        Whether the list shows harmony.
    probability : float
        The posterior probability that it shows any harmony.
    reasons : tuple of str
        The verdict's explanation.
    words_needed : int or None
        About how many words would resolve an uncertain verdict, if more words would.
    features : dict of Feature or None
        The evidence in each feature. None if the vowels do not contrast in it.
    copying : Measure
        The excess of identical adjacent vowels over chance, from 0 to 1.
    systems : tuple of System
        The primary system first. Empty under "no", and only the most probable under "uncertain".
    candidate : System
        The most probable division of the vowels, whatever the verdict.
    hypotheses : tuple of Hypothesis
        The analyses given as `classes`.
    model : Harmony
        The fitted model.
    tree : xarray.DataTree
        Its draws.
    models, trees, fits, checks : dict
        The model, draws, summary and posterior predictive check under "harmony", "mixture" and "hmm".
    mixture, hmm, separation, vhc, pmi
        The second opinions.
    """

    corpus: Corpus
    seed: int
    verdict: str
    probability: float
    reasons: tuple[str, ...]
    words_needed: int | None
    features: dict[str, Feature | None]
    copying: Measure
    systems: tuple[System, ...]
    candidate: System
    hypotheses: tuple[Hypothesis, ...]
    model: Harmony
    tree: xr.DataTree

    def __repr__(self) -> str:
        return f"<Diagnosis of {self.corpus.name}: {self.verdict}>"

    @cached_property
    def models(self) -> dict[str, Model]:
        """The harmony model, the mixture and the HMM, by name."""
        return {
            model.name: model for model in (self.model, Mixture(self.model.corpus), HMM(self.model.corpus))
        }

    @cached_property
    def trees(self) -> dict[str, xr.DataTree]:
        return {
            name: self.tree
            if model is self.model
            else fit(model, seed=self.seed, budget=SECOND_OPINION_BUDGET_SECONDS)
            for name, model in self.models.items()
        }

    @cached_property
    def fits(self) -> dict[str, Summary]:
        return {name: summarise(tree) for name, tree in self.trees.items()}

    @cached_property
    def checks(self) -> dict[str, PairCheck]:
        return {name: check_pairs(model, self.trees[name], self.seed) for name, model in self.models.items()}

    @cached_property
    def mixture(self) -> MixtureMeasures:
        return measure_mixture(self.trees["mixture"])

    @cached_property
    def hmm(self) -> HMMMeasures:
        return measure_hmm(self.trees["hmm"])

    @cached_property
    def separation(self) -> Measure:
        """The degree to which the mixture's states separate the candidate's classes."""
        first, second = (np.isin(self.corpus.names, vowels) for vowels in self.candidate.classes)
        return measure_separation(self.mixture.emissions, 1 * first - second)

    @cached_property
    def vhc(self) -> VHC:
        """The Vowel Harmony Calculator's result for the candidate's classes."""
        first, second = self.candidate.classes
        return vhc(self.model.corpus, (first, tuple(self.candidate.neutral), second), resamples=0)

    @cached_property
    def pmi(self) -> PMI:
        return pmi(self.model.corpus)

    def serialise_findings(self) -> dict[str, Any]:
        """Return the part of `to_dict` that needs no second opinion."""
        verdict = serialise_attributes(self, "verdict", "probability", "reasons", "words_needed")
        return verdict | serialise_attributes(
            self, "features", "copying", "systems", "candidate", "hypotheses"
        )

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony diagnose --json` prints."""
        fits = {
            name: serialise_attributes(fit, "scheme", "converged", "max_rhat", "min_ess", "doubts")
            for name, fit in self.fits.items()
        }
        vhc_keys = ("classes", "neutral", "harmonic", "threshold", "index", "exact_threshold")
        return {
            "name": self.corpus.name,
            **self.serialise_findings(),
            "harmony": fits["harmony"],
            "mixture": self.mixture.to_dict() | {"separation": self.separation.to_dict()} | fits["mixture"],
            "hmm": self.hmm.to_dict() | fits["hmm"],
            "vhc": serialise_attributes(self.vhc, *vhc_keys),
            "pmi": serialise_attributes(self.pmi, "systems"),
            **serialise_attributes(self, "checks"),
            "corpus": self.corpus.summary(),
            "seed": self.seed,
        }

    def write_exceptions(self, path: PathLike) -> None:
        """Write the words that violate each system and then each hypothesis, most frequent first.

        Parameters
        ----------
        path : path-like
            The CSV file.
        """
        labelled_systems: list[tuple[int | str, System]] = [*enumerate(self.systems, 1)]
        labelled_systems += [
            (f"classes {number}", hypothesis.system) for number, hypothesis in enumerate(self.hypotheses, 1)
        ]
        rows = [
            (number, system.feature or "", word.word, word.tokens, word.vowels, word.clash)
            for number, system in labelled_systems
            for word in system.exceptions
        ]
        write_csv(path, EXCEPTION_COLUMNS, rows)
