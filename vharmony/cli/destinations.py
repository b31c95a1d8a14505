"""Validation of a command's output paths, before the command starts its work."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from vharmony.cli.options import ImageFormat
from vharmony.errors import InputError
from vharmony.files import IMAGE, OutputKind, check_destination


def check_outputs(
    sources: Sequence[str],
    reading_options: Mapping[str, Any],
    *outputs: tuple[Path | None, OutputKind],
    figure_directory: Path | None = None,
) -> None:
    """Raise the InputError that writing would raise. Each of `outputs` is a path or None, and its kind."""
    paths = []
    for path, kind in outputs:
        if not path:
            continue
        if kind is IMAGE and path.suffix[1:].lower() not in ImageFormat:
            raise InputError(f"Cannot infer the image format of {path}. Use the suffix .png, .svg or .pdf.")
        input_paths = []
        if path.exists():
            from vharmony.evaluation.survey.sources import list_input_files

            input_paths = list_input_files(sources, reading_options)
        paths.append(check_destination(path, input_paths, kind))
    if figure_directory:
        if figure_directory.exists() and not figure_directory.is_dir():
            raise InputError(f"{figure_directory} is a file. Give --figures the path of a directory.")
        check_destination(figure_directory / "figure" if figure_directory.exists() else figure_directory)
        paths.append(figure_directory.resolve())
    for path in paths:
        if paths.count(path) > 1:
            raise InputError(f"Two options would write to {path}. Give each a name of its own.")
