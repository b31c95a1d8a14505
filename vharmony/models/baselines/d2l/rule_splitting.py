"""Splitting of a discrepancy whose segments follow different rules, as a prefix and a suffix may."""

import math
from collections.abc import Callable, Sequence

from vharmony.models.baselines.alternation.discrepancies import Discrepancy
from vharmony.models.baselines.alternation.tolerance import is_productive
from vharmony.models.baselines.d2l.search import Attempt

type RuleSearch = Callable[[Discrepancy], Attempt | None]


def split_discrepancy(
    discrepancy: Discrepancy, joint_attempt: Attempt | None, search_rule: RuleSearch
) -> list[Discrepancy]:
    """Return the parts of `discrepancy` to learn separately, or none if `joint_attempt` is adequate."""
    symbols = list(discrepancy.targets)
    if len(symbols) == 1:
        return []
    if joint_attempt and joint_attempt.is_accepted:
        groups = _partition_symbols(symbols, lambda symbol: _is_poorly_predicted(symbol, joint_attempt))
        if not groups and joint_attempt.is_tolerant and joint_attempt.error_count:
            groups = _group_by_rule_type(discrepancy, search_rule, joint_attempt.error_count // 2)
    else:
        groups = (
            _partition_symbols(symbols, lambda symbol: discrepancy.targets[symbol][0].is_concrete)
            or _group_by_rule_type(discrepancy, search_rule)
            or [[symbol] for symbol in symbols]
        )
    return [discrepancy.select_symbols(group) for group in groups]


def _partition_symbols(symbols: Sequence[str], predicate: Callable[[str], bool]) -> list[list[str]]:
    """Return the `symbols` that fail `predicate` and those that pass, or no groups if either is empty."""
    groups = [[symbol for symbol in symbols if predicate(symbol) == value] for value in (False, True)]
    return groups if all(groups) else []


def _group_by_rule_type(
    discrepancy: Discrepancy, search_rule: RuleSearch, max_error_count: float = math.inf
) -> list[list[str]]:
    """Return the symbols grouped by the operation and context of their individual rules.

    There are no groups unless every symbol has a rule, the rules differ, and their errors total at most
    `max_error_count`.
    """
    groups: dict[tuple[str, str], list[str]] = {}
    error_count = 0
    for symbol in discrepancy.targets:
        attempt = search_rule(discrepancy.select_symbols([symbol]))
        if not (attempt and attempt.is_accepted):
            return []
        error_count += attempt.error_count
        groups.setdefault((attempt.hypothesis.operation, attempt.trials[-1].context), []).append(symbol)
    return list(groups.values()) if len(groups) > 1 and error_count <= max_error_count else []


def _is_poorly_predicted(symbol: str, attempt: Attempt) -> bool:
    """Return whether `symbol` has over half as many errors as without a rule, and they are not tolerable."""
    training = attempt.hypothesis.training
    counts = training.realisations[symbol]
    error_count = int(attempt.trials[-1].errors[training.inventory.codes[symbol]])
    is_tolerated = symbol not in counts and is_productive(counts.total(), error_count)
    return not is_tolerated and error_count > training.count_fallback_errors(symbol) / 2
