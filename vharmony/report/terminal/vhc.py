"""Terminal view of the Vowel Harmony Calculator's result."""

from collections.abc import Iterator
from itertools import islice

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from vharmony.intervals import DEFAULT_LEVEL
from vharmony.models.baselines.vhc import VHC
from vharmony.report.formatting import format_partition

MAX_DISHARMONIC_WORD_COUNT = 12


def render_result(result: VHC) -> RenderableType:
    """Return the index, the classes, the table of scores, and the details."""
    return Group(
        Text(f"Harmony index of {result.name}: {result.index:.1f} (exact: {result.exact_index:.1f})", "bold"),
        Text(f"Classes: {format_partition(result.classes, result.neutral)}"),
        Text(f"Words: {result.words:,}, with {result.mean_length:.2f} vowels on average"),
        *(Text(note, "yellow") for note in result.notes),
        Text(),
        _render_scores(result),
        Text(),
        *map(Text, _describe_details(result)),
    )


def _render_scores(result: VHC) -> Table:
    """Return the observed percentage, the threshold and the index of each measure."""
    table = Table("", box=box.SIMPLE_HEAD, show_edge=False, pad_edge=False)
    for heading in ("Harmonic", "By chance", "Index"):
        table.add_column(heading, justify="right")
    rows = [
        ("Whole words", result.harmonic, result.threshold, result.index),
        ("Whole words, exact threshold", result.harmonic, result.exact_threshold, result.exact_index),
    ]
    for label, score in ("First two syllables", result.first_two), ("Conditioned pairs", result.conditioned):
        if score:
            rows.append((label, score.harmonic, score.threshold, score.index))
    for label, harmonic, threshold, index in rows:
        table.add_row(label, f"{harmonic:.1f}%", f"{threshold:.1f}%", f"{index:.1f}")
    return table


def _describe_details(result: VHC) -> Iterator[str]:
    """Yield lines for the bootstrap interval, conditioned pairs, vowel frequencies and disharmonic words."""
    if result.exact_interval:
        low, high = result.exact_interval
        yield f"Exact index, {DEFAULT_LEVEL:.0%} bootstrap interval: {low:.1f} to {high:.1f}"
    if conditioned := result.conditioned:
        triggers, targets = map(" ".join, (conditioned.triggers, conditioned.targets))
        yield f"Conditioned pairs: {conditioned.pairs:,}, with one of {triggers} before one of {targets}"
    yield "Vowels: " + ", ".join(
        f"{name} {fraction:.1%}" for name, fraction in result.relative_frequencies.items()
    )
    words = ", ".join(islice(result.disharmonic, MAX_DISHARMONIC_WORD_COUNT)) or "none"
    if len(result.disharmonic) > MAX_DISHARMONIC_WORD_COUNT:
        words += ", …"
    yield f"Disharmonic types ({len(result.disharmonic):,}): {words}"
