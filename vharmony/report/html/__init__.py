"""A diagnosis or a survey as one self-contained HTML page."""

from pathlib import Path

from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.survey import Survey
from vharmony.evaluation.survey.sources import list_input_files
from vharmony.files import PathLike, check_destination, write_text
from vharmony.report.html.commands import format_arguments, format_classes_option, is_reproducible
from vharmony.report.html.rendering import render_template
from vharmony.report.messages import diagnosis, second_opinions, survey


def write_report(result: Diagnosis | Survey, path: PathLike, *, as_read: bool = False) -> None:
    """Write a diagnosis or a survey as one HTML page that needs no network access.

    Parameters
    ----------
    result : Diagnosis or Survey
        A result of `diagnose` or `survey`.
    path : str or path-like
        The HTML file to write. It must not be one of the result's sources.
    as_read : bool, default False
        Whether a diagnosis's corpus is known to be unmodified since it was read. If False, its source is read
        again to verify that the command shown on the page reproduces it, which fails for a subsample.

    Returns
    -------
    None
    """
    if isinstance(result, Survey):
        sources = list(result.sources)
        options = dict(result.options)
        classes = [format_classes_option(result.classes)] if result.classes else []
    elif isinstance(result, Diagnosis):
        options = dict(result.corpus.options)
        source = options.pop("source", None)
        sources = [source] if source else []
        classes = [format_classes_option(hypothesis.system) for hypothesis in result.hypotheses]
    else:
        raise InputError(f"`result` must be a result of diagnose or survey, not {type(result).__name__}.")
    check_destination(path, list_input_files(sources, options))

    options |= {"classes": tuple(classes), "seed": result.seed, "report": Path(path).name}
    if isinstance(result, Survey):
        subcommand = "survey"
        has_command = result.only_paths
        context = _build_survey_context(result)
    else:
        subcommand = "diagnose"
        has_command = as_read or is_reproducible(result.corpus)
        context = _build_diagnosis_context(result)
    page = render_template(
        f"{subcommand}.html",
        result=result,
        subcommand=subcommand,
        command=f"vharmony {subcommand} {format_arguments(sources, options)}" if has_command else None,
        reads_stdin="-" in sources,
        user_classes=classes,
        **context,
    )
    write_text(path, page)


def _build_diagnosis_context(result: Diagnosis) -> dict[str, object]:
    """Return the template variables that are specific to a diagnosis."""
    from vharmony.report.html import images, tables

    context = {"messages": diagnosis, "second_opinions": second_opinions, "tables": tables}
    return images.build_image_context(result) | context


def _build_survey_context(result: Survey) -> dict[str, object]:
    """Return the template variables that are specific to a survey. Only a difference imports matplotlib."""
    if not (difference := result.difference):
        return {"messages": survey}
    from vharmony.report.html.images import render_difference_image

    return {"messages": survey, "difference_image": render_difference_image(difference)}
