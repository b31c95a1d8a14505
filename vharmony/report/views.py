"""The view registry, and conversion of a result to terminal output, plain text, notebook HTML or JSON."""

import importlib
import io
import json
import math
from collections.abc import Callable, Iterator
from typing import IO, Any

from rich.console import Console, ConsoleOptions, RenderableType
from rich.segment import Segment

from vharmony.results import Result
from vharmony.text import strip_unprintable

TEXT_WIDTH = 100
# Result class name -> module of vharmony.report.terminal that defines its `render_result`. Both are
# strings, so that rendering one result imports no other result or view.
VIEW_MODULES = {
    "AlternatingHMM": "alternating_hmm",
    "Catalogue": "languages",
    "Comparison": "compare",
    "Cooccurrence": "cooccurrence",
    "Diagnosis": "diagnosis",
    "Effects": "effects",
    "Inspection": "inspect",
    "Learned": "alternation_learner",
    "PMI": "pmi",
    "Phi": "phi",
    "Prediction": "prediction",
    "Replication": "replication",
    "StudySummary": "study",
    "Sukhotin": "sukhotin",
    "Summary": "fit",
    "Survey": "survey",
    "VHC": "vhc",
}


class _PrintableConsole(Console):
    """A console that removes unprintable characters from every text segment."""

    def render(self, renderable: RenderableType, options: ConsoleOptions | None = None) -> Iterator[Segment]:
        for segment in super().render(renderable, options):
            yield segment if segment.control else Segment(strip_unprintable(segment.text), segment.style)


def create_console(file: IO[str] | None = None, **options: Any) -> Console:
    """Return a console that interprets no markup, emoji codes or escape sequences in user data."""
    return _PrintableConsole(
        file=file, markup=False, emoji=False, highlight=False, force_jupyter=False, **options
    )


def load_view(result_type: type[Result]) -> Callable[[Any], RenderableType]:
    """Import and return the view of `result_type`, or of its nearest base class in `VIEW_MODULES`."""
    for base in result_type.__mro__:
        if base.__name__ in VIEW_MODULES:
            module = importlib.import_module(f"vharmony.report.terminal.{VIEW_MODULES[base.__name__]}")
            return module.render_result
    raise NotImplementedError(f"{result_type.__name__} has no view. Add it to {__name__}.VIEW_MODULES.")


def render_result(result: Result) -> RenderableType:
    """Return the rich renderable that the registered view builds from `result`."""
    return load_view(type(result))(result)


def to_text(result: Result) -> str:
    """Return the view of `result` as plain text, `TEXT_WIDTH` columns wide."""
    return "\n".join(line.rstrip() for line in _record_output(result).export_text().splitlines())


def to_html(result: Result) -> str:
    """Return the view of `result` as an HTML fragment with inline styles."""
    template = "<pre style=\"font-family:Menlo,'DejaVu Sans Mono',monospace;line-height:1.25\">{code}</pre>"
    return _record_output(result).export_html(inline_styles=True, code_format=template)


def to_json(result: Result) -> str:
    """Return `result.to_dict()` as standard JSON."""
    return strip_unprintable(
        json.dumps(_to_json_value(result.to_dict()), ensure_ascii=False, allow_nan=False)
    )


def _record_output(result: Result) -> Console:
    """Return a console that has recorded the view of `result`."""
    recorder = create_console(io.StringIO(), record=True, width=TEXT_WIDTH)
    recorder.print(result)
    return recorder


def _to_json_value(value: Any) -> Any:
    """Return `value` with NumPy objects converted to built-in types, and NaN and infinities to None."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if isinstance(value, dict):
        return {key: _to_json_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return [_to_json_value(item) for item in value]
    return None if isinstance(value, float) and not math.isfinite(value) else value
