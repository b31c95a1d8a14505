"""Terminal view of the predicted probabilities of competing forms, and the speakers' responses."""

from collections.abc import Iterator

from rich.console import RenderableType, group
from rich.table import Table
from rich.text import Text

from vharmony.evaluation.prediction import Prediction
from vharmony.report.formatting import format_classes, format_level
from vharmony.report.terminal.tables import create_table, render_label, render_truncation_note

MAX_ITEM_COUNT = 60


@group()
def render_result(result: Prediction) -> Iterator[RenderableType]:
    """Yield the systems, the table of items, and the error against any observed responses."""
    basis = "the harmony and the vowel frequencies" if result.lexical else "the harmony"
    yield Text(f"Rival forms, by {basis} of {result.name}", "bold")
    for system in result.systems:
        label = f"Harmony in {system.feature}" if system.feature else "Harmony"
        yield Text(f"{label}: {format_classes(system.classes) if system.classes[0] else 'vowels copy'}")
    yield from (Text(note, "yellow") for note in result.notes)
    yield Text()
    yield _render_items(result)
    yield from render_truncation_note(len(result.items), MAX_ITEM_COUNT)
    if result.mean_error is not None:
        correlation = "" if result.correlation is None else f", correlation {result.correlation:.2f}"
        yield Text(f"\nAgainst the speakers: mean error {result.mean_error:.2f}{correlation}.", "bold")


def _render_items(result: Prediction) -> Table:
    """Return a row per form. For an item with two forms, the second row is redundant and omitted."""
    has_responses = result.mean_error is not None
    headings = [f"Probability ({format_level(result.items[0].probabilities[0].level)})"]
    table = create_table(["Form", "Against"], [*headings, "Speakers"] if has_responses else headings)
    for item in result.items[:MAX_ITEM_COUNT]:
        for index, form in enumerate(item.forms if len(item.forms) > 2 else item.forms[:1]):
            competitors = ", ".join(item.forms[:index] + item.forms[index + 1 :])
            cells = [str(item.probabilities[index])]
            if has_responses:
                cells.append(f"{item.observed[index]:.2f}" if item.observed else "–")
            table.add_row(render_label(form), render_label(competitors), *cells)
    return table
