"""Knowles (2012): Tables 16 to 19 and 29, Figures 5 and 7 to 13, and the HMM runs that it only describes."""

from collections.abc import Callable

from vharmony.evaluation.replicate.knowles.values import CLASSES
from vharmony.evaluation.replicate.result import Replication
from vharmony.evaluation.replicate.sources import describe_data, describe_missing_languages, read_languages
from vharmony.files import PathLike

FILE_STEMS = {
    "Finnish": "fin",
    "Tuvan": "tyv",
    "Turkish": "tur",
    "Swahili": "swh-verbs",
    "Japanese": "jpn",
    "Indonesian": "ind",
}


def knowles(
    data: PathLike | None = None, seed: int = 0, progress: Callable[[int, int], None] | None = None
) -> Replication:
    """Replicate the analyses of Knowles (2012) on its six languages.

    The thesis is "Vowel Harmony: Statistical Methods for Linguistic Analysis".

    Parameters
    ----------
    data : path-like, optional
        A directory of word lists named fin.tsv, tyv.tsv, tur.tsv, swh-verbs.tsv, jpn.tsv and ind.tsv. By
        default, the built-in samples.
    seed : int
        The random seed of every fit.
    progress : callable, optional
        Called with the number of completed languages, and their total.

    Returns
    -------
    Replication
        Tables 16 to 19 and 29, the values of Figure 5, the HMM's results, and the data of the figures.
    """
    # Imported here, so that the other replications do not import the samplers.
    from vharmony.evaluation.replicate.knowles import tables
    from vharmony.evaluation.replicate.knowles.runs import MERGED, TOKENS, run_language

    corpora = read_languages(FILE_STEMS, data)
    languages = {}
    for completed_count, (name, corpus) in enumerate(corpora.items(), 1):
        languages[name] = run_language(corpus, CLASSES[name], seed)
        if progress:
            progress(completed_count, len(corpora))
    notes = [
        f"{describe_data(data)} The thesis's own corpora are lost, so its figures can only be approached.",
        "As in the thesis, monosyllables are left out and a long vowel counts as two. "
        f'Under "{MERGED}", the default of the other commands, it counts as one.',
        *describe_missing_languages(FILE_STEMS, corpora),
        *(f"Not converged: {name}, {fit}." for name, runs in languages.items() for fit in runs.unconverged),
    ]
    return Replication(
        paper="knowles",
        title="Knowles (2012): Vowel Harmony: Statistical Methods for Linguistic Analysis",
        tables=(
            tables.build_table_16(languages),
            tables.build_table_17(languages),
            tables.build_table_18(languages),
            tables.build_table_19(languages),
            tables.build_table_29(languages, monosyllables=False),
            tables.build_table_29(languages, monosyllables=True),
            tables.build_hmm_table(languages),
            tables.tabulate_figure_5_values(languages),
            tables.tabulate_figure_5_claims(languages),
        ),
        notes=tuple(notes),
        figure_data=tables.FigureData(
            replicated_points={
                setting: tables.compute_replicated_points(languages, setting)
                for setting in tables.FIGURE_5_SETTINGS
            },
            published_points={
                setting: tables.compute_published_points(setting)
                for setting in tables.FIGURE_5_SETTINGS
                if setting != MERGED
            },
            chart_runs={name: runs.by_setting[TOKENS] for name, runs in languages.items()},
        ),
    )
