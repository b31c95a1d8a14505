"""Terminal view of the phi coefficients of adjacent vowels."""

from rich.console import Group, RenderableType
from rich.text import Text

from vharmony.models.baselines.phi import Phi
from vharmony.report.terminal.tables import render_vowel_matrix


def render_result(result: Phi) -> RenderableType:
    """Return the matrix of coefficients, with a heading and a legend."""
    return Group(
        Text(f"Phi coefficients of {result.counts.sum():,} vowel pairs in {result.name}", style="bold"),
        Text("A row's vowel is followed by a column's; below 0 is rarer than chance."),
        *render_vowel_matrix(result.names, result.phi),
    )
