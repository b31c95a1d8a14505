"""Terminal view of the result of Sukhotin's algorithm."""

from rich.console import Group, RenderableType

from vharmony.datasets.sukhotin import Sukhotin


def render_result(result: Sukhotin) -> RenderableType:
    """Return the vowels with their margins, and the consonants."""
    vowels = ", ".join(
        f"{vowel} ({margin:,})" for vowel, margin in zip(result.vowels, result.margins, strict=True)
    )
    return Group(
        f"Vowels, in the order found, with margins: {vowels}", f"Consonants: {' '.join(result.consonants)}"
    )
