"""Terminal view of the systems of Caplan & Kodner's learner, and the scores of each round."""

from collections.abc import Iterator

from rich.console import RenderableType, group
from rich.text import Text

from vharmony.models.baselines.pmi import PMI, Round, System
from vharmony.report.formatting import format_partition
from vharmony.report.terminal.tables import render_vowel_matrix


@group()
def render_result(result: PMI) -> Iterator[RenderableType]:
    """Yield the systems, and each round's score matrix and outcome."""
    yield Text(
        f"The PMI learner finds {'harmony' if result.systems else 'no harmony'} in {result.name}.", "bold"
    )
    for system in result.systems:
        yield Text(f"  {_describe_system(system)}")
    if result.dropped:
        yield Text(f"Dropped as rare: {' '.join(result.dropped)}")
    yield Text("It has no measure of doubt: for a verdict, use diagnose.", "dim")
    for number, round_ in enumerate(result.rounds, 1):
        yield Text(f"\nRound {number}: each row's scores, * where under {round_.threshold:.3f}", "bold")
        yield from render_vowel_matrix(round_.names, round_.scores, round_.scores < round_.threshold)
        yield Text(_describe_outcome(round_))


def _describe_system(system: System) -> str:
    """Return the feature, if any, and the partition of `system`."""
    partition = format_partition(system.classes, system.neutral)
    return f"{system.feature}: {partition}" if system.feature else partition


def _describe_outcome(round_: Round) -> str:
    """Return whether the round's candidate was accepted, or else the reason."""
    if not round_.candidate:
        return f"No system: {round_.rejection}."
    if round_.rejection:
        return f"Rejected ({_describe_system(round_.candidate)}): {round_.rejection}."
    return f"Accepted: the classes hold {round_.candidate.coverage:.0%} of the vowel tokens."
