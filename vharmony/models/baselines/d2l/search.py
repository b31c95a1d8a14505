"""The search for a tier: evaluate the rule, delete the triggers that cause failures, and repeat.

The published search (Belth 2024) deletes a trigger after a single failure on either side, together with a
natural class that may contain reliable triggers, and requires a default without exceptions. One loanword can
therefore make it fail. The tolerant search has the same acceptance test, but searches each side separately,
retains reliable triggers, and allows the default a tolerable number of exceptions.
"""

import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from itertools import chain, product

from vharmony.models.baselines.alternation.inventory import Mask, format_features
from vharmony.models.baselines.alternation.summary import Round, Search
from vharmony.models.baselines.alternation.tolerance import compute_tolerance_threshold, is_productive
from vharmony.models.baselines.d2l.rule import CONTEXT_OFFSETS, Rule, Tier, collect_features
from vharmony.models.baselines.d2l.trial import Hypothesis, Trial

ACCEPTED = "accepted"

type TierReduction = Callable[[Hypothesis, Sequence[Trial]], Mask]
"""Returns the next tier, given the trials of the current one."""


@dataclass(frozen=True)
class Attempt:
    """One search, as the best trial of each round."""

    hypothesis: Hypothesis
    trials: tuple[Trial, ...]
    is_tolerant: bool

    @property
    def is_accepted(self) -> bool:
        return self._get_outcome(self.trials[-1]) == ACCEPTED

    @property
    def error_count(self) -> int:
        return int(self.trials[-1].errors.sum())

    @cached_property
    def cost(self) -> int:
        """The error count, plus the counterevidence converted to errors of equal description length.

        The error count alone would favour an incorrect feature on an overfitted tier.
        """
        trial = self.trials[-1]
        bits_per_error = math.log2(
            max(2, (trial.application_count + trial.default_count) / (self.error_count + 1))
        )
        return self.error_count + int(self.hypothesis.compute_counterevidence(trial.context) / bits_per_error)

    def to_rule(self) -> Rule:
        """Return the rule of the final trial."""
        trial = self.trials[-1]
        return Rule(
            self.hypothesis.operation,
            self.hypothesis.targets,
            trial.context,
            self._describe_tier(trial),
            trial.default,
            trial.default_outputs,
        )

    def to_search(self) -> Search:
        """Return the public record of this attempt."""
        hypothesis = self.hypothesis
        final_trial = self.trials[-1]
        rounds = tuple(
            Round(
                tier=str(self._describe_tier(trial)),
                context=trial.context,
                n=trial.application_count,
                exceptions=trial.failure_count,
                threshold=compute_tolerance_threshold(trial.application_count),
                outcome=self._get_outcome(trial),
                deleted=hypothesis.inventory.to_segments(trial.members & ~next_trial.members),
            )
            for trial, next_trial in zip(self.trials, (*self.trials[1:], final_trial), strict=True)
        )
        realisations = hypothesis.training.realisations
        return Search(
            targets={target.symbol: tuple(realisations[target.symbol]) for target in hypothesis.targets},
            operation=hypothesis.operation,
            features=collect_features(hypothesis.targets),
            rule=str(self.to_rule()) if self.is_accepted else None,
            default=format_features(final_trial.default)
            if self.is_accepted and final_trial.default
            else None,
            tier=hypothesis.inventory.to_segments(final_trial.members),
            tolerant=self.is_tolerant,
            rounds=rounds,
        )

    def _describe_tier(self, trial: Trial) -> Tier:
        """Return the shortest description of the tier of `trial`."""
        hypothesis = self.hypothesis
        return Tier.from_mask(
            trial.members, hypothesis.is_target | hypothesis.is_resolved, hypothesis.inventory
        )

    def _get_outcome(self, trial: Trial) -> str:
        """Return `ACCEPTED`, or the reason to reject `trial`."""
        n = trial.application_count
        if not n:
            return "no neighbours"
        if not is_productive(n, trial.failure_count):
            return (
                "too many exceptions"
                if trial.failure_count > compute_tolerance_threshold(n)
                else "too few right"
            )
        if not trial.has_default(self.is_tolerant):
            return "no single default"
        targets = self.hypothesis.targets
        fallback_error_count = sum(
            self.hypothesis.training.count_fallback_errors(target.symbol) for target in targets
        )
        if all(target.is_concrete for target in targets) and trial.errors.sum() >= fallback_error_count:
            return "no better than no change"
        return ACCEPTED


def find_best_attempt(hypotheses: Sequence[Hypothesis], strict: bool) -> Attempt:
    """Return the accepted attempt of lowest cost or, if there is none, the attempt with the fewest errors.

    Ties go to the published search, and then to the earlier hypothesis.
    """
    best = _select_best(
        _search_tiers(hypothesis, tuple(CONTEXT_OFFSETS), _reduce_tier_as_published, is_tolerant=False)
        for hypothesis in hypotheses
    )
    if strict:
        return best
    reduce_tier: TierReduction = partial(_reduce_tier_by_reliability, allows_failures=True)
    best = _select_best(chain([best], _run_tolerant_searches(hypotheses, reduce_tier)))
    for reduce_tier in partial(_reduce_tier_by_reliability, allows_failures=False), _reduce_tier_minimally:
        if not best.is_accepted or best.cost:
            # These reductions can overfit a few failures, so their rule must halve the errors.
            candidate = _select_best(_run_tolerant_searches(hypotheses, reduce_tier))
            if candidate.is_accepted and (
                not best.is_accepted or best.cost - candidate.cost >= max(best.error_count / 2, 1)
            ):
                best = candidate
    return _remove_inert_segments(best) if best.is_accepted else best


def _select_best(attempts: Iterable[Attempt]) -> Attempt:
    """Return the best of `attempts`, consuming them only up to the first accepted one of cost 0."""
    candidates = []
    for attempt in attempts:
        if attempt.is_accepted and not attempt.cost:
            return attempt
        candidates.append(attempt)
    return min(
        candidates, key=lambda attempt: (0, attempt.cost) if attempt.is_accepted else (1, attempt.error_count)
    )


def _run_tolerant_searches(hypotheses: Sequence[Hypothesis], reduce_tier: TierReduction) -> Iterator[Attempt]:
    """Yield the tolerant search of each hypothesis in each context."""
    for hypothesis, context in product(hypotheses, CONTEXT_OFFSETS):
        yield _search_tiers(hypothesis, (context,), reduce_tier, is_tolerant=True)


def _search_tiers(
    hypothesis: Hypothesis, contexts: Sequence[str], reduce_tier: TierReduction, is_tolerant: bool
) -> Attempt:
    """Reduce the tier, starting from every segment, until the rule is accepted or the tier is unchanged."""

    def rank_trial(trial: Trial) -> tuple[bool, float]:
        accuracy = (trial.application_count - trial.failure_count) / max(trial.application_count, 1)
        return trial.has_default(is_tolerant), accuracy

    members = hypothesis.inventory.select_class({})
    best_trials: list[Trial] = []
    while True:
        trials = [hypothesis.get_trial(members, context) for context in contexts]
        best_trials.append(max(trials, key=rank_trial))
        attempt = Attempt(hypothesis, tuple(best_trials), is_tolerant)
        if attempt.is_accepted:
            return attempt
        next_members = reduce_tier(hypothesis, trials)
        if (next_members == members).all():
            return attempt
        members = next_members


def _reduce_tier_as_published(hypothesis: Hypothesis, trials: Sequence[Trial]) -> Mask:
    """Return the largest natural class without any failed trigger, or else the tier minus those triggers."""
    members = trials[0].members
    has_failed = (sum(trial.failures for trial in trials) > 0) & ~hypothesis.is_protected
    if not has_failed.any():
        return members
    is_deleted = has_failed | ~members
    classes = [mask for mask in _list_candidate_classes(hypothesis) if not (mask & is_deleted).any()]
    return max(classes, key=lambda mask: mask.sum(), default=~is_deleted & ~hypothesis.is_inert)


def _reduce_tier_by_reliability(
    hypothesis: Hypothesis, trials: Sequence[Trial], allows_failures: bool
) -> Mask:
    """Return the reliable part of the natural class that best separates reliable from unreliable triggers.

    A trigger is unreliable after any failure or, if `allows_failures`, above the rule's tolerable rate.
    """
    (trial,) = trials
    n = trial.application_count
    tolerable_count = min(compute_tolerance_threshold(n), n / 2) if allows_failures else 0
    is_unreliable = trial.failures * n > trial.applications * tolerable_count
    if not (is_unreliable & ~hypothesis.is_protected).any():
        return trial.members
    is_deleted = (is_unreliable | hypothesis.is_inert | ~trial.members) & ~hypothesis.is_protected
    is_reliable = (trial.applications > 0) & ~is_deleted
    is_counterexample = is_deleted & hypothesis.is_surface  # a later rule's archiphoneme is no evidence
    return ~is_deleted & min(
        (hypothesis.inventory.select_class({}), *_list_candidate_classes(hypothesis)),
        key=lambda mask: ((mask & is_counterexample).sum() + (is_reliable & ~mask).sum(), -mask.sum()),
    )


def _reduce_tier_minimally(hypothesis: Hypothesis, trials: Sequence[Trial]) -> Mask:
    """Return the tier without its inert segments or, once it has none, without its worst triggers.

    Those are all that fail in most applications, or else those with the most failures. No natural class is
    deleted, since a reliable trigger may fail where it is adjacent to the target, as in a diphthong.
    """
    (trial,) = trials
    if (trial.members & hypothesis.is_inert).any():
        return trial.members & ~hypothesis.is_inert
    failures = trial.failures * ~hypothesis.is_protected
    is_deleted = 2 * failures > trial.applications
    if not is_deleted.any():
        is_deleted = failures == max(failures.max(), 1)
    return trial.members & ~is_deleted


def _list_candidate_classes(hypothesis: Hypothesis) -> list[Mask]:
    """Return the single-feature classes that contain all the realisations, each with the targets added."""
    classes = hypothesis.inventory.classes.values()
    return [mask | hypothesis.is_target for mask in classes if mask[hypothesis.is_realisation].all()]


def _remove_inert_segments(attempt: Attempt) -> Attempt:
    """Return `attempt` with a final round without the inert segments, unless that makes the rule worse."""
    hypothesis = attempt.hypothesis
    trial = attempt.trials[-1]
    members = trial.members & ~hypothesis.is_inert
    if (members == trial.members).all():
        return attempt
    extended = replace(attempt, trials=(*attempt.trials, hypothesis.get_trial(members, trial.context)))
    return extended if extended.is_accepted and extended.error_count <= attempt.error_count else attempt
