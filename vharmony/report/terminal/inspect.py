"""Terminal view of an inspection: the words and vowels that were read, and the skipped entries."""

import shlex
from collections.abc import Iterator
from typing import Any

from rich import box
from rich.console import RenderableType, group
from rich.table import Column, Table
from rich.text import Text

from vharmony.datasets.inspection import Inspection

MAX_CELL_LENGTH = 60
VOWEL_HEADINGS = {
    "language": "Vowels of the built-in spelling of {}",
    "vowels": "Vowels as given by {}",
    "profile": "Vowels as given by {}",
    "data": "Vowels found from {}, with guessed IPA values",
    "ipa": "Vowels, read as {}",
}


@group()
def render_result(result: Inspection) -> Iterator[RenderableType]:
    """Yield the word counts, the vowels, a sample of tiers, and the skipped entries."""
    record = result.to_dict()
    spelling = record["spelling"]
    yield Text(f"{_sanitise_text(record['name'], 200)} ({record['format']})", style="bold")
    yield (
        f"{record['types']:,} distinct words in {record['tokens']:,} tokens; "
        f"{record['analysed']:,} {record['options'].get('count', 'types')} are analysed."
    )
    yield from (_sanitise_text(note, 1000) for note in result.notes)
    if record["columns"]:
        yield _sanitise_text(f"Other columns, for --where: {', '.join(record['columns'])}.", 1000)

    yield Text("\n" + VOWEL_HEADINGS[spelling["origin"]].format(spelling["name"]), style="bold")
    yield _render_vowels(record)
    if spelling["vowels"]:
        yield "To correct them, give --language, or edit this:"
        yield f"  --vowels {shlex.quote(spelling['vowels'])}\n"

    yield Text("Some words and their tiers", style="bold")
    sample_table = _create_table("Word", "Tier")
    for entry in record["sample"]:
        sample_table.add_row(_sanitise_text(entry["word"]), _sanitise_text(" ".join(entry["tier"])))
    yield sample_table

    yield Text("Skipped" if result.skipped else "Nothing was skipped.", style="bold")
    if result.skipped:
        yield _render_skipped(result)


def _render_vowels(record: dict[str, Any]) -> Table:
    """Return a row per vowel, with its features, count and alternative spellings."""
    count = Column("Count", justify="right")
    table = _create_table("Vowel", "IPA", "Height", "Backness", "Lips", "ATR", count, "Also spelled")
    for name, features in record["features"].items():
        feature_cells = ["?", "", "", "", ""]
        if features:
            rounding = "rounded" if features["rounded"] else "unrounded"
            atr = "+" if features["atr"] else "−"
            feature_cells = [features["ipa"], features["height"], features["backness"], rounding, atr]
        variants = " ".join(variant for variant in record["spellings"][name] if variant != name)
        table.add_row(name, *feature_cells, f"{record['vowels'][name]:,}", variants)
    return table


def _render_skipped(result: Inspection) -> Table:
    """Return a row per reason for skipping, with example lines."""
    table = _create_table("Reason", *(Column(name, justify="right") for name in ("Types", "Tokens")), "Where")
    for omission in result.skipped:
        locations = [
            f"line {entry.line}: {_sanitise_text(entry.text)}"
            + (f" ({entry.detail})" if entry.detail else "")
            for entry in omission.examples
        ]
        if omitted_count := omission.types - len(omission.examples):
            locations.append(f"and {omitted_count:,} more (see --all)")
        separator = "\n" if any(entry.detail for entry in omission.examples) else "; "
        table.add_row(
            omission.reason, f"{omission.types:,}", f"{omission.tokens:,}", separator.join(locations)
        )
    return table


def _create_table(*columns: str | Column) -> Table:
    """Return an empty table whose `columns` all wrap."""
    table = Table(*columns, box=box.SIMPLE_HEAD)
    for column in table.columns:
        column.overflow = "fold"
    return table


def _sanitise_text(text: str, max_length: int = MAX_CELL_LENGTH) -> str:
    """Return `text` truncated to `max_length`, with unprintable characters replaced by U+FFFD."""
    sanitised = "".join(character if character.isprintable() else "�" for character in text[:max_length])
    return f"{sanitised}…" if len(text) > max_length else sanitised
