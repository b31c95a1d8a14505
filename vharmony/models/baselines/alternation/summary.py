"""The result of an alternation learner: its rules, searches and scores."""

from dataclasses import asdict, dataclass
from typing import Any

from vharmony.results import Result


@dataclass(frozen=True)
class Round:
    """One tier that D2L evaluated, with the better of its left-context and right-context rules.

    Attributes
    ----------
    tier : str
        The tier, as a natural class minus a set of segments.
    context : {"left", "right"}
        The side of the target on which the trigger is.
    n, exceptions : int
        The number of applications of the rule, and of incorrect ones.
    threshold : float
        The Tolerance Principle's limit, n / ln n.
    outcome : str
        "accepted", or the reason for rejection.
    deleted : tuple of str
        The segments removed from the tier after this round.
    """

    tier: str
    context: str
    n: int
    exceptions: int
    threshold: float
    outcome: str
    deleted: tuple[str, ...]


@dataclass(frozen=True)
class Search:
    """D2L's search for the rule of one alternation. If it found none, the attempt with the fewest errors.

    Attributes
    ----------
    targets : dict of str to tuple of str
        The realisations of each alternating segment.
    operation : {"Agree", "Disagree"}
        Whether a target copies or inverts the trigger's values.
    features : tuple of str
        The features that alternate.
    rule, default : str or None
        The accepted rule, and the feature values of a target without a trigger.
    tier : tuple of str
        The segments on the final tier.
    tolerant : bool
        Whether the search was the noise-tolerant one rather than the published one.
    rounds : tuple of Round
        The tiers evaluated, in order.
    """

    targets: dict[str, tuple[str, ...]]
    operation: str
    features: tuple[str, ...]
    rule: str | None
    default: str | None
    tier: tuple[str, ...]
    tolerant: bool
    rounds: tuple[Round, ...]


@dataclass(frozen=True)
class Mistake:
    """A pair whose surface form was not predicted uniquely.

    Attributes
    ----------
    underlying, surface : str
        The forms of the pair.
    produced : str
        The prediction. Tied forms are separated by " ~ ".
    """

    underlying: str
    surface: str
    produced: str


@dataclass(frozen=True)
class Score:
    """A learner's performance on one set of pairs.

    Attributes
    ----------
    pairs : int
        The number of distinct pairs.
    accuracy : float
        The whole-word accuracy, as in `Learner.accuracy`.
    mistakes : tuple of Mistake
        The incorrect and the tied predictions.
    tie_count : int
        The number of `mistakes` in which the correct form is among the tied ones.
    """

    pairs: int
    accuracy: float
    mistakes: tuple[Mistake, ...]

    @property
    def tie_count(self) -> int:
        return sum(mistake.surface in mistake.produced.split(" ~ ") for mistake in self.mistakes)


@dataclass(frozen=True)
class Learned(Result):
    """The result of a learner's `summary`.

    Attributes
    ----------
    learner : str
        The learner's name.
    rules : tuple of str
        Its rules or constraints.
    searches : tuple of Search
        D2L's search for each alternation.
    training : Score
        The score on the training pairs.
    test : Score or None
        The score on any held-out pairs.
    produced : dict of str to str
        The surface form of each requested underlying form.
    notes : tuple of str
        Warnings about how the segments were interpreted.
    """

    learner: str
    rules: tuple[str, ...]
    searches: tuple[Search, ...]
    training: Score
    test: Score | None
    produced: dict[str, str]
    notes: tuple[str, ...]

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony d2l --json` prints."""
        return {
            "learner": self.learner,
            "rules": list(self.rules),
            "accuracy": self.training.accuracy,
            "test_accuracy": self.test.accuracy if self.test else None,
            "pairs": self.training.pairs,
            "test_pairs": self.test.pairs if self.test else None,
            "searches": [asdict(search) for search in self.searches],
            "exceptions": [asdict(mistake) for mistake in self.training.mistakes],
            "test_errors": [asdict(mistake) for mistake in self.test.mistakes] if self.test else None,
            "produced": self.produced,
            "notes": list(self.notes),
        }
