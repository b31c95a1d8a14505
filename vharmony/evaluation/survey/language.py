"""One language's row of a survey."""

from dataclasses import dataclass, field
from typing import Any, Self

from vharmony.datasets.corpus import Corpus
from vharmony.evaluation.diagnosis import Diagnosis, System
from vharmony.inference.summary import summarise
from vharmony.intervals import Measure
from vharmony.text import strip_unprintable


@dataclass(frozen=True, eq=False)
class Finding:
    """A `System` without its corpus, which a survey of many languages could not keep in memory.

    Attributes
    ----------
    feature, probability, classes, strength
        As in `System`.
    neutral : tuple of str
        The neutral vowels.
    exceptions : int
        The number of words that violate the system.
    """

    feature: str | None
    probability: float
    classes: tuple[tuple[str, ...], ...]
    neutral: tuple[str, ...]
    strength: Measure
    exceptions: int

    @classmethod
    def from_system(cls, system: System) -> Self:
        """Return the summary of `system`."""
        neutral = tuple(system.neutral)
        exceptions = len(system.exceptions)
        return cls(system.feature, system.probability, system.classes, neutral, system.strength, exceptions)


@dataclass(frozen=True, eq=False)
class Language:
    """One row of a survey. If the source failed, only `name` and `error` are set.

    Attributes
    ----------
    name, source : str
        The row's unique name, and the path that was read.
    verdict, probability, reasons, words_needed
        As in `Diagnosis`.
    converged : bool
        Whether the fit converged.
    doubts : tuple of str
        Warnings about an unconverged fit, or about `classes` that do not fit the vowels.
    systems, candidate, hypotheses : Finding, or tuple of Finding
        As in `Diagnosis`.
    words : int
        The number of distinct analysed words.
    corpus : dict
        The summary that `inspect` prints.
    error : str
        The message of the failure.
    tiers : Corpus
        The vowel patterns, without the words.
    record : dict
        The harmony model's keys of the JSON of `diagnose`.
    """

    name: str
    verdict: str | None = None
    probability: float | None = None
    reasons: tuple[str, ...] = ()
    converged: bool | None = None
    doubts: tuple[str, ...] = ()
    systems: tuple[Finding, ...] = ()
    candidate: Finding | None = None
    hypotheses: tuple[Finding, ...] = ()
    words: int | None = None
    words_needed: int | None = None
    corpus: dict[str, Any] | None = None
    source: str | None = None
    error: str | None = None
    tiers: Corpus | None = field(default=None, repr=False)
    record: dict[str, Any] = field(default_factory=dict, repr=False)

    @classmethod
    def from_diagnosis(cls, name: str, result: Diagnosis, doubts: tuple[str, ...] = ()) -> Self:
        """Return the row of `result`, with `doubts` and any convergence warning."""
        types = result.model.corpus
        fit = summarise(result.tree)
        source = result.corpus.options.get("source")
        if not fit.converged:
            doubts += (" ".join(["The fit has not converged.", *fit.doubts]),)
        return cls(
            name=name,
            verdict=result.verdict,
            probability=result.probability,
            reasons=result.reasons,
            converged=fit.converged,
            doubts=doubts,
            systems=tuple(map(Finding.from_system, result.systems)),
            candidate=Finding.from_system(result.candidate),
            hypotheses=tuple(Finding.from_system(hypothesis.system) for hypothesis in result.hypotheses),
            words=int(types.counts.sum()),
            words_needed=result.words_needed,
            corpus=result.corpus.summary(),
            source=source and strip_unprintable(source),
            tiers=Corpus.from_patterns(types.vowels, types.patterns, types.counts),
            record=result.serialise_findings(),
        )

    def get_rank_key(self) -> tuple[bool, float]:
        """Return the sort key of a row with a system: "yes" before "uncertain", then the stronger first."""
        return self.verdict != "yes", -self.systems[0].strength.mean

    def to_dict(self) -> dict[str, Any]:
        """Return this row's entry in the JSON, which has the same keys whether or not the source failed."""
        attributes = {key: value for key, value in vars(self).items() if key not in ("tiers", "record")}
        defaults: dict[str, Any] = {
            "features": None,
            "copying": None,
            "systems": [],
            "hypotheses": [],
            "reasons": [],
        }
        return attributes | defaults | {"doubts": list(self.doubts)} | self.record

    def to_csv_row(self) -> dict[str, Any]:
        """Return the CSV cells by column name."""
        cells = vars(self) | {
            "probability": self.probability and round(self.probability, 4),
            "reasons": " ".join(self.reasons),
            "doubts": " ".join(self.doubts),
            "vowels": self.tiers and " ".join(self.tiers.names),
        }
        for system in self.systems[:1]:
            groups = map(" ".join, (*system.classes, system.neutral))
            cells |= zip(("first_class", "second_class", "neutral"), groups, strict=True)
        for prefix, systems in {
            "": self.systems,
            "secondary_": self.systems[1:],
            "classes_": self.hypotheses,
        }.items():
            for system in systems[:1]:
                for suffix, value in zip(("", "_low", "_high"), system.strength.interval, strict=False):
                    cells[f"{prefix}strength{suffix}"] = round(float(value), 4)
                cells |= {f"{prefix}feature": system.feature, f"{prefix}exceptions": system.exceptions}
        return cells
