"""The arguments and options that several commands share, apart from the reading options."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer


class ImageFormat(StrEnum):
    """The file formats of figures."""

    PNG = "png"
    PDF = "pdf"
    SVG = "svg"


Source = Annotated[str, typer.Argument(help="A file, - for standard input, or a sample such as finnish.")]
Sources = Annotated[list[str], typer.Argument(help="Files, folders of files, samples or CLDF datasets.")]
Json = Annotated[bool, typer.Option("--json", help="Print one JSON object and nothing else.")]
Seed = Annotated[int, typer.Option(min=0, help="Seed of the random numbers; the same seed repeats a run.")]

Classes = Annotated[
    str | None,
    typer.Option(help="Your own classes, äöy/ie/aou, or a feature.", show_default="what diagnose finds"),
]
Level = Annotated[float, typer.Option(help="Of the intervals.")]

Model = Annotated[str, typer.Option(help="mixture or hmm.")]
States = Annotated[int, typer.Option(help="Number of hidden states, from 1 to 8.")]
Prior = Annotated[float, typer.Option(help="Concentration of each entry of every Dirichlet prior.")]
Chains = Annotated[int, typer.Option(help="Number of chains.")]
Draws = Annotated[int, typer.Option(help="Draws to keep from each chain.")]

Jobs = Annotated[
    int | None,
    typer.Option(help="Number of processes.", show_default="all cores", rich_help_panel="Workers"),
]
Scheduler = Annotated[
    str | None,
    typer.Option(metavar="ADDRESS", help="Run on this Dask cluster instead.", rich_help_panel="Workers"),
]

TablePath = Annotated[
    Path | None, typer.Option(metavar="FILE.csv", help="Write the table as CSV, or as LaTeX to FILE.tex.")
]
PlotPath = Annotated[Path | None, typer.Option(help="Draw the figure to this PNG, SVG or PDF file.")]
HeatMapPath = Annotated[Path | None, typer.Option(help="Draw the heat map to this PNG, SVG or PDF file.")]
ReportPath = Annotated[
    Path | None, typer.Option(metavar="FILE.html", help="Write a report: one page that needs no network.")
]
FigureDirectory = Annotated[
    Path | None, typer.Option(metavar="FOLDER", help="Save each figure in this folder.")
]
FigureFormat = Annotated[ImageFormat, typer.Option(case_sensitive=False, help="The format of --figures.")]
