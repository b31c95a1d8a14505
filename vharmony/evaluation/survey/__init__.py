"""`survey`: the verdicts on many word lists, ranked by the strength of their harmony."""

from collections.abc import Callable
from functools import partial
from typing import Any

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.options import Options
from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import diagnose
from vharmony.evaluation.diagnosis.hypotheses import normalise_hypotheses
from vharmony.evaluation.runner import run_tasks
from vharmony.evaluation.serialisation import format_error
from vharmony.evaluation.survey.difference import Difference
from vharmony.evaluation.survey.language import Finding, Language
from vharmony.evaluation.survey.result import Survey
from vharmony.evaluation.survey.sources import normalise_sources, read_sources
from vharmony.models.classes import Classes

__all__ = ["Difference", "Finding", "Language", "Survey", "survey"]

MAX_REPORTED_ERROR_COUNT = 5


def survey(
    sources: Any,
    *,
    classes: Classes | None = None,
    seed: int = 0,
    jobs: int | None = None,
    scheduler: str | None = None,
    progress: Callable[[int, int], None] | None = None,
    **reading: Any,
) -> Survey:
    """Diagnose each source as `diagnose` would. A source that fails gets a row with its error.

    Parameters
    ----------
    sources : source, list or mapping
        Anything that `read` takes, a directory or a pattern such as `lists/*.txt`; a list of these; or a
        mapping from names to them. A CLDF dataset gives a row for each of its languages.
    classes : str or sequence, optional
        A harmony to measure in every list, whatever its verdict: "äöy/ie/aou", or a feature.
    seed : int
        The random seed of every diagnosis.
    jobs : int, optional
        The number of processes. By default, all cores once the remaining work exceeds their startup cost.
    scheduler : str, optional
        The address of a Dask cluster to use instead. Its workers need no access to the files.
    progress : callable, optional
        Called with the number of completed languages, and their total.
    **reading
        The options of `read`, for every source.

    Returns
    -------
    Survey
        A row for each language, in input order.
    """
    named_sources = normalise_sources(sources)
    corpora = read_sources(named_sources, reading)
    tasks = [(name, corpus) for name, corpus in corpora.items() if isinstance(corpus, Corpus)]
    diagnosed_rows = run_tasks(
        partial(_diagnose_language, classes=classes, seed=seed),
        tasks,
        jobs=jobs,
        scheduler=scheduler,
        progress=progress,
    )
    rows = {row.name: row for row in diagnosed_rows}
    languages = tuple(rows.get(name) or Language(name, error=str(corpus)) for name, corpus in corpora.items())
    if all(language.error for language in languages):
        messages = list(dict.fromkeys(str(language.error) for language in languages))
        if (omitted_count := len(messages) - MAX_REPORTED_ERROR_COUNT) > 0:
            messages[MAX_REPORTED_ERROR_COUNT:] = [f"And {omitted_count} more."]
        raise InputError("\n".join(["No source could be diagnosed.", *messages]))
    paths = tuple(source for _, source in named_sources if isinstance(source, str))
    return Survey(
        languages,
        seed,
        paths,
        Options.from_keywords(**reading).to_keywords(),
        len(paths) == len(named_sources),
        classes,
    )


def _diagnose_language(task: tuple[str, Corpus], classes: Classes | None, seed: int) -> Language:
    """Return the row of one named corpus, with any exception as its `error`."""
    name, corpus = task
    try:
        warnings: tuple[str, ...] = ()
        try:
            analyses = normalise_hypotheses(corpus, classes)
        except InputError as error:  # the list is still diagnosed
            analyses = []
            warnings = (f"The classes were not measured. {error}",)
        return Language.from_diagnosis(name, diagnose(corpus, classes=analyses, seed=seed), warnings)
    except Exception as error:
        return Language(name, error=format_error(error))
