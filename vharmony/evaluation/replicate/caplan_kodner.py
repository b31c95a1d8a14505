"""Caplan & Kodner's poster, "Vowel Harmony as a Distributional Learning Problem": its table and heat maps."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

from vharmony.evaluation.replicate.result import AGREES, DIFFERS, Replication, Table, TableRow, compare_values
from vharmony.evaluation.replicate.sources import describe_data, describe_missing_languages, read_languages
from vharmony.files import PathLike
from vharmony.models.baselines.pmi import PMI, System, pmi
from vharmony.models.baselines.pmi.scoring import PRESETS


class PosterLanguage(NamedTuple):
    """One language of the poster: its file stem, expected classes and published score."""

    file: str
    classes: tuple[str, str] | None  # model-labelled from the literature; the other vowels are neutral
    poster: tuple[int, int]  # the numbers of correctly classified vowels, and of all vowels
    secondary: tuple[str, str] | None = None


LANGUAGES = {
    "Turkish": PosterLanguage("tur", ("eiöü", "aıou"), (8, 8), secondary=("iı", "uü")),
    "Finnish": PosterLanguage("fin", ("yäö", "aou"), (8, 8)),
    "Uyghur": PosterLanguage("uig", ("ەۆۈ", "اوۇ"), (7, 8)),
    "Warlpiri": PosterLanguage("wbp", ("i", "u"), (3, 3)),
    "German": PosterLanguage("deu", None, (5, 5)),
    "English": PosterLanguage("eng", None, (6, 6)),
}
HEAT_MAP_LANGUAGES = ("English", "Finnish", "Turkish")
TITLES = {
    "default": "The results table, with our default scoring",
    "poster": "The results table, with the poster's formula",
    "code": "The results table, with the scoring of the authors' code",
}


def caplan_kodner(
    data: PathLike | None = None, progress: Callable[[int, int], None] | None = None
) -> Replication:
    """Replicate Caplan & Kodner's poster, by running each preset of `pmi` on its six languages.

    The poster is "Vowel Harmony as a Distributional Learning Problem".

    Parameters
    ----------
    data : path-like, optional
        A directory of word lists named tur.tsv, fin.tsv, uig.tsv, wbp.tsv, deu.tsv and eng.tsv. By default,
        the built-in samples.
    progress : callable, optional
        Called with the number of completed languages, and their total.

    Returns
    -------
    Replication
        The results table under each preset, and the data of the heat maps.
    """
    files = {name: language.file for name, language in LANGUAGES.items()}
    corpora = read_languages(files, data)
    results: dict[str, dict[str, PMI]] = {preset: {} for preset in PRESETS}
    for completed_count, (name, corpus) in enumerate(corpora.items(), 1):
        for preset, by_language in results.items():
            by_language[name] = pmi(corpus, preset)
        if progress:
            progress(completed_count, len(corpora))
    tables = tuple(
        Table(
            name=f"results-{preset}",
            title=TITLES[preset],
            labels=("Language",),
            measures=("Primary", "Vowels right", "Secondary", "High vowels right"),
            rows=tuple(_build_row(name, by_language.get(name)) for name in LANGUAGES),
        )
        for preset, by_language in results.items()
    )
    notes = (
        f"{describe_data(data)} They are not the poster's corpora.",
        "A row agrees if the same systems are found, with as many vowels wrong. "
        "The authors' code looks for one system only.",
        *describe_missing_languages(files, corpora),
    )
    plotted = {name: results["default"][name] for name in HEAT_MAP_LANGUAGES if name in corpora}
    title = "Caplan & Kodner: Vowel Harmony as a Distributional Learning Problem"
    return Replication("caplan_kodner", title, tables, notes, plotted)


def _build_row(name: str, result: PMI | None) -> TableRow:
    """Return the row of the language `name`. `result` is None if its corpus is unavailable."""
    _, classes, (published_correct, published_total), secondary = LANGUAGES[name]
    published = (
        _format_presence(classes),
        f"{published_correct}/{published_total}",
        _format_presence(secondary),
        "4/4" if secondary else None,
    )
    if result is None:
        return compare_values([name], None, published)
    first, second, *_ = *result.systems, None, None
    vowels = result.rounds[0].names
    correct = _count_correct_vowels(first, classes or ("", ""), vowels)
    correct_high = _count_correct_vowels(second, secondary, "".join(secondary)) if secondary else None
    replicated = (
        _format_presence(first),
        f"{correct}/{len(vowels)}",
        _format_presence(second),
        None if correct_high is None else f"{correct_high}/4",
    )
    extra_errors = (len(vowels) - correct) - (published_total - published_correct)
    if replicated[0] != published[0] or replicated[2:] != published[2:]:
        comparison = DIFFERS
    else:
        comparison = f"{DIFFERS}: {'worse' if extra_errors > 0 else 'better'}" if extra_errors else AGREES
    return TableRow((name,), replicated, published, comparison)


def _count_correct_vowels(system: System | None, classes: tuple[str, str], vowels: Sequence[str]) -> int:
    """Return how many of `vowels` are in the correct class or correctly neutral, in either class order."""
    learned = system.classes if system else ((), ())
    return max(
        sum(
            (vowel in learned[0], vowel in learned[1]) == (vowel in first, vowel in second)
            for vowel in vowels
        )
        for first, second in (classes, classes[::-1])
    )


def _format_presence(system: object) -> str:
    """Return "yes" if there is a `system`, and otherwise "no"."""
    return "yes" if system else "no"
