"""Terminal view of a diagnosis: the verdict, each system, the remaining features and the second opinions."""

from collections.abc import Iterable, Iterator, Sequence

from rich.columns import Columns
from rich.console import RenderableType, group
from rich.padding import Padding
from rich.table import Table
from rich.text import Text

from vharmony.datasets.vowels import Vowel
from vharmony.evaluation import findings
from vharmony.evaluation.diagnosis import Diagnosis, System
from vharmony.evaluation.second_opinions import find_first_class_state
from vharmony.report.formatting import RIGHT_TO_LEFT_RUN, format_classes, format_count
from vharmony.report.messages import diagnosis as messages
from vharmony.report.messages.labels import INTERVAL_NOTE, STRENGTH_NOTE
from vharmony.report.messages.second_opinions import INDEPENDENCE_NOTE, list_opinions
from vharmony.report.vowel_grid import build_vowel_grid

HEADLINES = {
    "yes": ("yes, it has vowel harmony", "bold green"),
    "no": (messages.NOT_DETECTED_HEADLINE, "bold"),
    "uncertain": ("uncertain whether it has vowel harmony", "bold yellow"),
}
SHADE_CHARACTERS = " ░▒▓█"
MAX_EXCEPTION_COUNT = 5


@group()
def render_result(result: Diagnosis) -> Iterator[RenderableType]:
    """Yield the sections of the diagnosis, in order of importance."""
    headline, style = HEADLINES[result.verdict]
    yield Text(f"{result.corpus.name}: {headline}", style)
    certainty, *reasons = messages.describe_certainty(result)
    sample_size = f"It rests on {format_count(findings.count_analysed_words(result), 'distinct word')}."
    yield Text(" ".join([certainty, *(reasons or [sample_size])]))
    if warning := messages.get_convergence_warning(result):
        yield Text(" ".join(["Caution:", warning, *result.fits["harmony"].doubts]), "yellow")

    systems = findings.get_reported_systems(result)
    for system in systems:
        yield Text(f"\n{messages.format_system_title(result, system)}", "bold")
        yield _render_fields(_describe_system(result, system))
    for number, hypothesis in enumerate(result.hypotheses, 1):
        yield Text(f"\nYour classes {number}", "bold")
        yield _render_fields(
            [
                ("Classes", messages.describe_hypothesis(hypothesis)),
                *_describe_measurements(hypothesis.system),
                ("Weight", messages.describe_hypothesis_weight(result, hypothesis)),
            ]
        )

    yield Text("\nOther features" if systems else "\nEach feature", "bold")
    yield _render_fields(
        (
            row.feature,
            f"probability {row.probability + ';':11} a strength above {row.max_strength} is ruled out",
        )
        for row in messages.list_feature_bounds(result)
    )
    if note := messages.describe_unobservable_features(result):
        yield Padding(Text(note), (0, 0, 0, 2), expand=False)
    yield Text(f"\n{STRENGTH_NOTE} {INTERVAL_NOTE}\n", "dim")

    yield Text.assemble(("Second opinions. ", "bold"), INDEPENDENCE_NOTE)
    yield _render_fields(
        (opinion.method, f"{opinion.stance.capitalize()}. {opinion.finding} {opinion.reason}".strip())
        for opinion in list_opinions(result)
    )
    mixture = result.mixture
    if find_first_class_state(result, mixture.emissions) is not None:
        yield Text("\nThe vowels that each state of the mixture favours")
        charts = [
            _render_chart(result.corpus.vowels, values, f"State {state}, {weight:.0%} of words")
            for state, (values, weight) in enumerate(
                zip(mixture.normalised.mean, mixture.weights.mean, strict=True)
            )
        ]
        yield Columns(charts, padding=(1, 4))


def _isolate_rtl(text: str) -> Text:
    """Return `text` with U+200E after each right-to-left run, to keep vowels and numbers in order."""
    return Text(RIGHT_TO_LEFT_RUN.sub("\\g<0>\N{LEFT-TO-RIGHT MARK}", text))


def _render_fields(fields: Iterable[tuple[str, str]]) -> Table:
    """Return an indented two-column grid of (label, text) `fields`."""
    table = Table.grid(padding=(0, 2, 0, 0))
    table.add_column(no_wrap=True, min_width=13)
    table.add_column(overflow="fold")
    for label, text in fields:
        table.add_row(Text(f"  {label}"), _isolate_rtl(text))
    return table


def _describe_system(result: Diagnosis, system: System) -> Iterator[tuple[str, str]]:
    """Yield the (label, text) fields of an inferred `system`."""
    if system.feature != "total":
        yield "Classes", format_classes(system.classes)
    if system.neutral:
        role_labels = {"undetermined": messages.NEUTRAL_ROLE_DESCRIPTIONS["undetermined"]}
        groups = (
            f"{' '.join(vowels)} ({role_labels.get(role, role)})"
            for role, vowels in messages.group_neutral_vowels(system).items()
        )
        yield "Neutral", "; ".join(groups)
    if uncertain_vowels := findings.find_uncertain_vowels(system):
        text = ", ".join(f"{vowel} {probability:.2f}" for vowel, probability in uncertain_vowels.items())
        yield "In doubt", f"{text} (probability of being as shown)"
    yield from messages.describe_rule(system)
    if certainty := messages.describe_system_certainty(result, system):
        yield "How sure", certainty
    condition = "" if findings.is_established(result, system) else ", if it is there"
    yield from _describe_measurements(system, condition)


def _describe_measurements(system: System, condition: str = "") -> Iterator[tuple[str, str]]:
    """Yield the fields for the strength, followed by `condition`, and for the exceptions."""
    yield "Strength", f"{system.strength}{condition}"
    words = [exception.word for exception in system.exceptions[:MAX_EXCEPTION_COUNT]]
    if len(system.exceptions) > MAX_EXCEPTION_COUNT:
        words.append("…")
    yield "Exceptions", f"{len(system.exceptions):,}: {', '.join(words)}" if words else "none"


def _render_chart(vowels: Sequence[Vowel], values: Sequence[float], title: str) -> Table:
    """Return the normalised vowel chart of Knowles (2012), with `values` in [0, 1] as shade characters."""
    grid = build_vowel_grid(vowels)
    cells = [[""] * len(grid.columns) for _ in grid.rows]
    for vowel, value, (row, column) in zip(vowels, values, grid.cells, strict=True):
        cells[row][column] = (
            f"{vowel.name} {SHADE_CHARACTERS[round(value * (len(SHADE_CHARACTERS) - 1))] * 2}"
        )
    table = Table("", title=title, title_justify="left", title_style="", box=None, padding=(0, 0, 0, 2))
    for label in grid.columns:
        table.add_column(label.replace(" rounded", "\nround"), header_style="dim", no_wrap=True)
    for label, row_cells in zip(grid.rows, cells, strict=True):
        table.add_row(Text(label, "dim"), *map(_isolate_rtl, row_cells))
    return table
