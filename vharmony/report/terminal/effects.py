"""Terminal view of a regression of harmony: its terms, and the strength in each group."""

from collections import Counter
from collections.abc import Iterator, Sequence

from rich import console
from rich.console import RenderableType
from rich.text import Text

from vharmony.evaluation.effects import Effects, Group
from vharmony.report.formatting import format_level
from vharmony.report.terminal.tables import create_table, render_label, render_truncation_note

MAX_ROW_COUNT = 64


@console.group()
def render_result(result: Effects) -> Iterator[RenderableType]:
    """Yield the grammar, the tables of terms and groups, and the convergence diagnostics."""
    level = format_level(result.level)
    overall = result.overall
    yield Text(f"Harmony in {result.name}, by {result.formula}", "bold")
    yield Text(_describe_grammars(result))
    yield Text(
        f"{overall.pairs:,} pairs of a trigger and a target; strength {overall.strength or 'unknown'}."
    )
    yield from (Text(note, "yellow") for note in result.notes)

    table = create_table(["Term"], [f"Log odds of agreeing ({level})", ""])
    for name, term in list(result.main_terms.items())[:MAX_ROW_COUNT]:
        is_flagged = (term.high < 0 or term.low > 0) and name != "Intercept" and "|" not in name
        table.add_row(render_label(name), str(term), "*" if is_flagged else "")
    yield Text()
    yield table
    yield from render_truncation_note(len(result.main_terms), MAX_ROW_COUNT)
    if result.references:
        references = ", ".join(f"{name} = {value}" for name, value in result.references.items())
        yield Text(f"The reference is {references}. * The interval excludes 0.", "dim")

    if len(result.groups) > MAX_ROW_COUNT and result.margins:
        for name in result.groups[0].where:
            yield from _render_groups([group for group in result.margins if name in group.where], level)
        yield Text(f"--output and --json give all {len(result.groups):,} combinations.", "dim")
    elif result.groups[0].where:
        yield from _render_groups(result.groups, level)

    yield Text()
    diagnostics = result.diagnostics
    if diagnostics["converged"]:
        ess = min(diagnostics["min_ess_bulk"], diagnostics["min_ess_tail"])
        yield Text(f"Converged: R-hat {diagnostics['max_rhat']:.3f}, ESS {ess:,.0f}.", "dim")
    else:
        yield from (Text(warning, "bold red") for warning in diagnostics["doubts"])


def _describe_grammars(result: Effects) -> str:
    """Return the classes and direction that the word lists share, or else how they differ."""
    records = [grammar.to_dict() for grammar in result.grammars.values()]
    feature_counts = Counter(record["feature"] or "the classes" for record in records)
    if len(feature_counts) > 1:
        return f"Lists by feature: {', '.join(f'{name} {count}' for name, count in feature_counts.items())}."

    def format_union(vowel_lists: Sequence[Sequence[str]]) -> str:
        return " ".join(sorted(set().union(*vowel_lists))) or "none"

    first, second = (format_union([record["classes"][index] for record in records]) for index in (0, 1))
    direction = " or ".join(sorted({record["direction"] for record in records}))
    details = ", ".join(filter(None, [records[0]["feature"], direction]))
    if len(records) > 1 and {*first.split()} & {*second.split()}:
        return f"The classes ({details}) differ from list to list: --json gives each one's."
    skipped = format_union([record["skipped"] for record in records])
    return f"Classes ({details}): {first} against {second}; skipped: {skipped}."


def _render_groups(groups: Sequence[Group], level: str) -> Iterator[RenderableType]:
    """Yield a table of the pair count, agreement rate and strength of the first `MAX_ROW_COUNT` groups."""
    table = create_table(list(groups[0].where), ["Pairs", "Agree", f"Strength ({level})"])
    for group in groups[:MAX_ROW_COUNT]:
        labels = (
            f"{value:.4g}" if isinstance(value, float) else str(value) for value in group.where.values()
        )
        cells = f"{group.pairs:,}", f"{group.agreement.mean:.0%}", str(group.strength or "–")
        table.add_row(*map(render_label, labels), *cells)
    yield Text()
    yield table
    yield from render_truncation_note(len(groups), MAX_ROW_COUNT)
