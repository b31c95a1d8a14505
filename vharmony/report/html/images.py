"""Figures as SVG data URIs for the HTML pages, each narrow enough for a phone screen."""

import base64
import io
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from typing import Any, NamedTuple

import matplotlib as mpl
import matplotlib.style
from matplotlib.figure import Figure

from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.survey import Difference
from vharmony.report import plots
from vharmony.report.plots.fits import get_state_colours
from vharmony.report.plots.harmony import get_class_colours
from vharmony.report.plots.style import FORMAT_METADATA, create_figure, format_ipa_annotation
from vharmony.report.plots.vowel_charts import CELL_INCHES, draw_neutrality_chart, draw_state_chart
from vharmony.report.vowel_grid import build_vowel_grid

CSS_PIXELS_PER_INCH = 96
FONT_CSS = b"text,tspan{font-family:'DejaVu Sans','Noto Sans','Segoe UI',Arial,sans-serif !important}"


class Image(NamedTuple):
    """An embedded image, with its size in CSS pixels."""

    data_uri: str
    width: int
    height: int


def build_image_context(result: Diagnosis) -> dict[str, Any]:
    """Return the template variables for the images, and for the colours and IPA labels that match them."""
    with _use_browser_style():
        images = {name: _to_image(figure) for name, figure in _generate_figures(result)}
    return {
        "images": images,
        "get_class_colours": partial(get_class_colours, result),
        "ipa_labels": {vowel.name: format_ipa_annotation(vowel) for vowel in result.corpus.vowels},
    }


def render_difference_image(difference: Difference) -> Image:
    """Return the image of the posterior of a `difference` in strength."""
    with _use_browser_style():
        return _to_image(plots.strength_difference(difference))


def _generate_figures(result: Diagnosis) -> Iterator[tuple[str, Figure]]:
    """Yield each figure of the diagnosis page with its key in the templates."""
    vowels = result.corpus.vowels
    grid = build_vowel_grid(vowels)
    colours = get_state_colours(result, result.mixture.emissions)
    figure_size = max(CELL_INCHES * len(grid.columns) + 0.8, 2.4), CELL_INCHES * len(grid.rows) + 0.75
    for kind in ("raw", "normalised"):
        for state in range(2):
            figure, panel = create_figure(*figure_size)
            draw_state_chart(panel, vowels, result.mixture, kind, state, colours)
            yield f"{kind}-{state}", figure
    figure, panel = create_figure(*figure_size)
    draw_neutrality_chart(panel, vowels, result.mixture, "Neutrality in the mixture")
    yield "neutral", figure
    yield "heat-map", plots.heat_map(result)
    yield "transitions", plots.transitions(result)
    yield "self-transitions", plots.self_transitions(result)
    for model in result.trees:
        yield f"check-{model}", plots.pair_check(result, model)
        yield f"convergence-{model}", plots.convergence(result, model)


@contextmanager
def _use_browser_style() -> Iterator[None]:
    """Ignore the user's rcParams, and keep SVG text as text so that the browser supplies missing glyphs."""
    with (
        mpl.style.context(["default", {"svg.fonttype": "none", "svg.hashsalt": "vharmony"}]),
        warnings.catch_warnings(),
    ):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


def _to_image(figure: Figure) -> Image:
    """Return `figure` as a base64-encoded SVG."""
    # `savefig` draws a figure twice if it has a layout engine.
    if engine := figure.get_layout_engine():
        engine.execute(figure)
        figure.set_layout_engine(None)
    buffer = io.BytesIO()
    figure.savefig(buffer, format="svg", metadata=FORMAT_METADATA["svg"])
    svg = buffer.getvalue().replace(b"</style>", FONT_CSS + b"</style>", 1)
    width, height = (round(CSS_PIXELS_PER_INCH * inches) for inches in figure.get_size_inches())
    return Image(f"data:image/svg+xml;base64,{base64.b64encode(svg).decode()}", width, height)
