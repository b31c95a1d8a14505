"""Terminal view of the built-in spellings and samples."""

from rich import box
from rich.console import Group, RenderableType
from rich.table import Table
from rich.text import Text

from vharmony.datasets.catalogue import Catalogue


def render_result(result: Catalogue) -> RenderableType:
    """Return a row per language and script, followed by the sample names."""
    table = Table("Code", "Language", "Group", "Script", "Vowels, as spelled=IPA", box=box.SIMPLE_HEAD)
    for language in result.languages:
        language_cells = [language.code, language.name, language.family]
        for script, entry in language.scripts.items():
            table.add_row(*language_cells, script.title(), entry["vowels"])
            language_cells = ["", "", ""]
    return Group(
        Text(f"{len(result.languages)} spellings, for --language by code or name", style="bold"),
        table,
        Text("Samples, to give in place of a file", style="bold"),
        ", ".join(result.samples),
        "Each holds the words of the Universal Declaration of Human Rights.",
    )
