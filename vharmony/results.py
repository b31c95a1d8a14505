"""The base class of all results: one JSON form, and one view for the terminal, `print` and notebooks."""

from abc import ABC, abstractmethod
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from rich.console import RenderableType


class Result(ABC):
    """Base class of the frozen dataclasses that the public functions return.

    A subclass implements `to_dict`, and has a row in `vharmony.report.views.VIEW_MODULES`. The methods below
    import that module at display time, which is the package's only import from a higher layer.
    """

    @abstractmethod
    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""

    def __rich__(self) -> "RenderableType":
        from vharmony.report.views import render_result

        return render_result(self)

    def __str__(self) -> str:
        from vharmony.report.views import to_text

        return to_text(self)

    def _repr_pretty_(self, printer: Any, cycle: bool) -> None:
        """Write the text view to IPython's pretty printer."""
        printer.text(str(self))

    def _repr_html_(self) -> str:
        """Return the view as HTML, for a notebook."""
        from vharmony.report.views import to_html

        return to_html(self)
