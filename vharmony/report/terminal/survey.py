"""Terminal view of a survey: the ranked languages, the failures, and the difference between two lists."""

from collections.abc import Iterator

from rich import box
from rich.console import RenderableType, group
from rich.table import Table
from rich.text import Text

from vharmony.evaluation.findings import get_reported_systems
from vharmony.evaluation.survey import Language, Survey
from vharmony.intervals import DEFAULT_LEVEL
from vharmony.report.messages import survey as messages
from vharmony.report.messages.labels import STRENGTH_NOTE, format_probability_cell, get_feature_label

VERDICT_STYLES = {"yes": "green", "uncertain": "yellow", "no": ""}
LEGEND = "P is the probability of each system, or where none is named, of any harmony."
MAX_WARNING_COUNT = 5


@group()
def render_result(survey: Survey) -> Iterator[RenderableType]:
    """Yield the headline, the ranking, any difference, the errors and warnings, and a legend."""
    yield Text(f"{messages.format_headline(survey)}\n", "bold")
    yield _render_ranking(survey)
    yield Text()
    if difference := survey.difference:
        yield from map(Text, messages.describe_difference(survey, difference))
        yield Text()
    for language in survey.failed:
        yield Text.assemble((f"Not diagnosed, {language.name}: ", "red"), str(language.error))
    warnings = [
        f"Caution, {language.name}: {warning}" for language in survey.languages for warning in language.doubts
    ]
    yield from map(Text, warnings[:MAX_WARNING_COUNT])
    if len(warnings) > MAX_WARNING_COUNT:
        yield Text(f"And {len(warnings) - MAX_WARNING_COUNT:,} more, which --output and --report give.")
    notes = (
        [messages.RANKING_NOTE, STRENGTH_NOTE, messages.CONDITIONAL_STRENGTH_NOTE] if survey.ranked else []
    )
    notes.append(LEGEND)
    if any(language.converged is False for language in survey.languages):
        notes.append("* The fit has not converged.")
    yield Text(" ".join(notes), "dim")


def _render_ranking(survey: Survey) -> Table:
    """Return the table of diagnosed languages. A * marks an unconverged fit."""
    table = Table(box=box.SIMPLE_HEAD, padding=(0, 1, 0, 0), pad_edge=False, show_edge=False)
    table.add_column("Name", overflow="fold")
    for heading in ("Verdict", "Feature", "P", f"Strength ({DEFAULT_LEVEL:.0%})", "Words"):
        table.add_column(heading, justify="right" if heading in ("P", "Words") else "left", no_wrap=True)
    for language in messages.sort_languages(survey):
        flag = "" if language.converged else "*"
        verdict = Text(f"{language.verdict}{flag}", VERDICT_STYLES[str(language.verdict)])
        first_row, *continuation_rows = _format_systems(language)
        table.add_row(Text(language.name), verdict, *first_row, f"{language.words:,}")
        for row in continuation_rows:
            table.add_row("", "", *row)
    return table


def _format_systems(language: Language) -> list[tuple[str, str, str]]:
    """Return (feature, probability, strength) for each reported system, and for the user's classes."""
    rows = [
        (get_feature_label(system.feature), format_probability_cell(system.probability), str(system.strength))
        for system in get_reported_systems(language)
    ] or [("", format_probability_cell(language.probability or 0), "")]
    return rows + [("your classes", "", str(hypothesis.strength)) for hypothesis in language.hypotheses]
