"""Terminal view of an alternation learner: its rules, D2L's search rounds, the accuracy and the errors."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType, group
from rich.table import Column, Table
from rich.text import Text

from vharmony.models.baselines.alternation.summary import Learned, Score, Search

MAX_MISTAKE_COUNT = 20


@group()
def render_result(result: Learned) -> Iterator[RenderableType]:
    """Yield the rules, the searches, the training and test scores, and the produced forms."""
    yield Text(f"{result.learner}, trained on {result.training.pairs:,} distinct pairs", "bold")
    for rule in result.rules or ("No rule was learned.",):
        yield Text(f"  {rule}", "cyan")
    for note in result.notes:
        yield Text(note, "yellow")
    for search in result.searches:
        yield ""
        yield from _render_search(search)
    for label, score in ("Training", result.training), ("Test", result.test):
        if score:
            yield ""
            yield from _render_score(label, score)
    if result.produced:
        yield ""
        yield Text("New forms", "bold")
        for underlying, surface in result.produced.items():
            yield Text(f"  /{underlying}/ → [{surface}]")


def _render_search(search: Search) -> Iterator[RenderableType]:
    """Yield the hypothesis of one D2L search, and a table row per round."""
    targets = "; ".join(f"{symbol} → {' ~ '.join(forms)}" for symbol, forms in search.targets.items())
    attempt = f"{search.operation} in [{', '.join(search.features)}]"
    if search.tolerant:
        attempt += ", by the tolerant search"
    yield Text.assemble((targets, "bold"), f": {attempt}" if search.rule else ": no productive rule")
    if not search.rule:
        yield Text(f"  The closest attempt was {attempt}. These segments keep their usual realisation.")
    table = _create_table("Tier", "Trigger", "n", "Exceptions", "n / ln n", "Outcome")
    for column in table.columns[2:5]:
        column.justify = "right"
    for search_round in search.rounds:
        count_cells = f"{search_round.n:,}", f"{search_round.exceptions:,}", f"{search_round.threshold:.1f}"
        table.add_row(search_round.tier, search_round.context, *count_cells, search_round.outcome)
    yield table
    for number, search_round in enumerate(search.rounds, 1):
        if search_round.deleted:
            yield Text(f" Deleted after round {number}: {' '.join(search_round.deleted)}", "dim")


def _render_score(label: str, score: Score) -> Iterator[RenderableType]:
    """Yield the accuracy, and a table of the first `MAX_MISTAKE_COUNT` mistakes."""
    mistake_count = len(score.mistakes)
    details = f": {score.pairs - mistake_count:,} of {score.pairs:,} words right"
    if score.tie_count:
        details += f", {score.tie_count:,} tied"
    yield Text.assemble((f"{label} accuracy {score.accuracy:.3f}", "bold"), details)
    if mistake_count:
        table = _create_table("Underlying", "Surface", "Produced")
        for mistake in score.mistakes[:MAX_MISTAKE_COUNT]:
            table.add_row(mistake.underlying, mistake.surface, mistake.produced)
        yield table
    if mistake_count > MAX_MISTAKE_COUNT:
        yield Text(f"  and {mistake_count - MAX_MISTAKE_COUNT:,} more; --json lists them all", "dim")


def _create_table(*headings: str) -> Table:
    """Return an empty table with a wrapping column per heading."""
    columns = (Column(heading, overflow="fold") for heading in headings)
    return Table(*columns, box=box.SIMPLE_HEAD, show_edge=False, header_style="dim")
