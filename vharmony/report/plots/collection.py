"""The complete set of figures of a diagnosis or a survey."""

import re
from pathlib import Path

from matplotlib.figure import Figure

from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import Diagnosis
from vharmony.evaluation.findings import compute_cooccurrence
from vharmony.evaluation.survey import Survey
from vharmony.files import PathLike, make_directory
from vharmony.report.plots.chains import convergence
from vharmony.report.plots.cooccurrence import cooccurrence_map
from vharmony.report.plots.harmony import feature_strengths, get_systems_with_classes, vowel_classes
from vharmony.report.plots.hmm import self_transitions, transitions
from vharmony.report.plots.pmi import heat_map
from vharmony.report.plots.predictive import pair_check
from vharmony.report.plots.ranking import strength_difference, survey_ranking
from vharmony.report.plots.style import FORMAT_METADATA, save_figure
from vharmony.report.plots.vowel_charts import CHART_KINDS, vowel_chart
from vharmony.text import strip_unprintable


def figures(result: Diagnosis | Survey) -> dict[str, Figure]:
    """Plot every figure of a diagnosis or a survey.

    Parameters
    ----------
    result : Diagnosis or Survey
        A result of `diagnose` or `survey`.

    Returns
    -------
    dict of str to matplotlib.figure.Figure
        The figures by name, such as "heat-map".
    """
    if isinstance(result, Survey):
        figures_by_name = {"ranking": survey_ranking(result)}
        if any(language.hypotheses for language in result.languages):
            figures_by_name["classes"] = survey_ranking(result, classes=True)
        if result.difference:
            figures_by_name["difference"] = strength_difference(result)
        return figures_by_name
    if not isinstance(result, Diagnosis):
        raise InputError(f"`result` must be a result of diagnose or survey, not {type(result).__name__}.")
    return {
        "features": feature_strengths(result),
        **({"classes": vowel_classes(result)} if get_systems_with_classes(result) else {}),
        "cooccurrence": cooccurrence_map(compute_cooccurrence(result)),
        **{f"vowel-chart-{kind}": vowel_chart(result, kinds=[kind]) for kind in CHART_KINDS},
        "heat-map": heat_map(result),
        "transitions": transitions(result),
        "self-transitions": self_transitions(result),
        "pair-check": pair_check(result),
        **{f"convergence-{model}": convergence(result, model) for model in result.trees},
    }


def save_figures(result: Diagnosis | Survey, folder: PathLike, format: str = "png") -> list[Path]:
    """Write every figure of a diagnosis or a survey to a directory.

    Parameters
    ----------
    result : Diagnosis or Survey
        A result of `diagnose` or `survey`.
    folder : str or path-like
        The output directory, which is created if it does not exist.
    format : {"png", "pdf", "svg"}, default "png"
        The file format.

    Returns
    -------
    list of pathlib.Path
        The files written, with names such as `finnish-heat-map.png`.
    """
    if format not in FORMAT_METADATA:
        raise InputError(f"Unknown format {format!r}. Choose one of {', '.join(FORMAT_METADATA)}.")
    figures_by_name = figures(result)
    make_directory(folder)
    title = "survey" if isinstance(result, Survey) else strip_unprintable(result.corpus.name)
    stem = re.sub(r'[\\/:*?"<>|\t\n]', "_", title)[:50]
    paths = [Path(folder, f"{stem}-{name}.{format}") for name in figures_by_name]
    for figure, path in zip(figures_by_name.values(), paths, strict=True):
        save_figure(figure, path)
    return paths
