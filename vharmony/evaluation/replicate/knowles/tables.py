"""The thesis's tables, with the replicated values beside the published ones."""

from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, replace

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.evaluation.replicate.knowles import values as thesis
from vharmony.evaluation.replicate.knowles.runs import (
    ALL_TOKENS,
    ALL_TYPES,
    MERGED,
    TOKENS,
    TYPES,
    Run,
    Runs,
    compute_cosine,
    match_states,
)
from vharmony.evaluation.replicate.result import Table, TableRow, compare_values
from vharmony.models.classes import find_vowels

type Languages = Mapping[str, Runs]
type Point = tuple[float, float]

INDEX_TOLERANCE = 5
PROBABILITY_TOLERANCE = 0.05
COSINE_TOLERANCE = 0.01
CONTRASTS = ((TOKENS, TYPES), (ALL_TOKENS, ALL_TYPES), (ALL_TOKENS, TOKENS), (ALL_TYPES, TYPES))
CONTRAST_NAMES = ("Tokens : types", "Same, with mono.", "± mono., tokens", "± mono., types")
FIGURE_5_SETTINGS = (MERGED, TYPES, TOKENS)


@dataclass(frozen=True, eq=False)
class FigureData:
    """The data of the thesis's figures."""

    replicated_points: dict[str, dict[str, Point]]  # Figure 5, by setting and then language
    published_points: dict[str, dict[str, Point]]
    chart_runs: dict[str, Run]  # by language, from tokens as in the thesis's charts


def build_table_16(languages: Languages) -> Table:
    """Return the calculator's harmony index of each language."""
    settings = TOKENS, TYPES, MERGED
    rows = []
    for name, published in thesis.HARMONY_INDEX.items():
        runs = languages.get(name)
        replicated = [runs.by_setting[setting].index for setting in settings] if runs else None
        rows.append(
            compare_values([name, thesis.CLASSES[name]], replicated, (*published, None), INDEX_TOLERANCE)
        )
    title = "Table 16: the calculator's harmony index"
    note = f"Agrees: within {INDEX_TOLERANCE} points."
    measures = tuple(setting.capitalize() for setting in settings)
    return Table("table-16", title, ("Language", "Classes"), measures, tuple(rows), 1, note)


def build_table_17(languages: Languages) -> Table:
    """Return the Finnish emissions from tokens, whose classes are those of Table 29 in reverse."""
    emission_rows = _iterate_emission_rows("Finnish", languages, [TOKENS])
    rows = tuple(replace(row, ours=row.ours[::-1], paper=row.paper[::-1]) for row in emission_rows)
    title = "Table 17: Finnish vowel probabilities by class, from tokens"
    note = f"Agrees: within {PROBABILITY_TOLERANCE}."
    return Table("table-17", title, ("Language", "Vowel"), ("Class 0", "Class 1"), rows, 3, note)


def build_table_18(languages: Languages) -> Table:
    """Return the cosines between the mixtures of two versions of each corpus."""
    title = "Table 18: maximum cosine between mixtures fitted to two versions of a corpus"
    return _build_cosine_table(
        "table-18", title, languages, thesis.MIXTURE_COSINES, lambda run: run.mixture.emissions.mean
    )


def build_table_19(languages: Languages) -> Table:
    """Return the cosines between the vowel frequencies of two versions of each corpus."""
    title = "Table 19: cosine between the vowel frequencies of two versions of a corpus"
    return _build_cosine_table(
        "table-19", title, languages, thesis.UNIGRAM_COSINES, lambda run: run.corpus.count_vowels()[None]
    )


def build_table_29(languages: Languages, monosyllables: bool) -> Table:
    """Return the emissions of every language, with or without `monosyllables`."""
    settings = [ALL_TOKENS, ALL_TYPES] if monosyllables else [TOKENS, TYPES]
    note = f"Agrees: within {PROBABILITY_TOLERANCE}. Our classes are matched to the thesis's by cosine."
    if monosyllables:
        note += " The thesis prints the same figures with monosyllables as without."
    return Table(
        name="table-29-monosyllables" if monosyllables else "table-29",
        title=f"Table 29: vowel probabilities, {'with' if monosyllables else 'without'} monosyllables",
        labels=("Language", "Vowel"),
        measures=("Tokens 0", "Tokens 1", "Types 0", "Types 1"),
        rows=tuple(
            row for name in thesis.CLASSES for row in _iterate_emission_rows(name, languages, settings)
        ),
        digits=3,
        note=note,
    )


def compute_replicated_points(languages: Languages, setting: str) -> dict[str, Point]:
    """Return each language's coordinates in Figure 5: the harmony index, and 1 - cosine."""
    runs = {name: language.by_setting[setting] for name, language in languages.items()}
    return {name: (run.index, float(run.mixture.dissimilarity.mean)) for name, run in runs.items()}


def compute_published_points(setting: str) -> dict[str, Point]:
    """Return each language's coordinates in Figure 5, computed from Tables 16 and 29."""
    return {
        name: (by_count[setting != TOKENS], 1 - compute_cosine(*_get_published_emissions(name, setting)))
        for name, by_count in thesis.HARMONY_INDEX.items()
    }


def tabulate_figure_5_values(languages: Languages) -> Table:
    """Return the vertical coordinates of Figure 5 under each setting."""
    rows = []
    for name in thesis.CLASSES:
        replicated = (
            [compute_replicated_points(languages, setting)[name][1] for setting in FIGURE_5_SETTINGS]
            if name in languages
            else None
        )
        published = [
            None if setting == MERGED else compute_published_points(setting)[name][1]
            for setting in FIGURE_5_SETTINGS
        ]
        rows.append(compare_values([name], replicated, published, 2 * PROBABILITY_TOLERANCE))
    title = "Figure 5: 1 − cosine of the mixture's two classes"
    note = (
        f"Agrees: within {2 * PROBABILITY_TOLERANCE}. The thesis's values are worked out from its Table 29."
    )
    measures = tuple(setting.capitalize() for setting in FIGURE_5_SETTINGS)
    return Table("figure-5", title, ("Language",), measures, tuple(rows), 2, note)


def tabulate_figure_5_claims(languages: Languages) -> Table:
    """Return whether the thesis's claims on the order of the languages hold under each setting."""
    claims = {
        "Harmonic on top": (thesis.HARMONIC, thesis.NOT_HARMONIC),
        "Tuvan above Turkish": (["Tuvan"], ["Turkish"]),
    }
    rows = []
    for claim, (above, below) in claims.items():
        for setting in FIGURE_5_SETTINGS:
            replicated = _check_ranking(compute_replicated_points(languages, setting), above, below)
            rows.append(
                compare_values(
                    [claim, setting],
                    replicated,
                    _check_ranking(compute_published_points(setting), above, below),
                )
            )
    title = "Figure 5: the order of the languages, among those at hand"
    note = (
        "On top: each harmonic language stands above Japanese and Indonesian. "
        "Merged types are held against the thesis's types."
    )
    measures = ("Index", "1 − cosine")
    return Table("figure-5-order", title, ("Claim", "Counting"), measures, tuple(rows), note=note)


def build_hmm_table(languages: Languages) -> Table:
    """Return Baker's reading and the self-transition probabilities of each language's HMM."""
    rows = []
    for name in thesis.CLASSES:
        for setting in (TYPES, MERGED):
            replicated = None
            if runs := languages.get(name):
                hmm = runs.hmms[setting]
                mixture = runs.by_setting[setting].mixture.emissions.mean
                self_transitions = np.sort(hmm.transitions.mean.diagonal()).tolist()
                replicated = [
                    hmm.reading,
                    *self_transitions,
                    compute_cosine(match_states(hmm.emissions.mean, mixture), mixture),
                ]
            rows.append(compare_values([name, setting], replicated, [None] * 4))
    title = "The two-state HMM, which the thesis describes but did not run"
    measures = ("Baker's reading", "Lower stay", "Higher stay", "Like mixture")
    note = "Stay: the probability of keeping a state. Like mixture: the maximum cosine of the emissions."
    return Table("hmm", title, ("Language", "Counting"), measures, tuple(rows), 2, note)


def _check_ranking(points: Mapping[str, Point], above: list[str], below: list[str]) -> list[str] | None:
    """Return for each axis "yes", or the pair of `above` and `below` that is furthest out of order."""
    pairs = [(high, low) for high in above for low in below if high in points and low in points]
    if not pairs:
        return None
    smallest_gaps = (
        min((points[high][axis] - points[low][axis], high, low) for high, low in pairs) for axis in (0, 1)
    )
    return ["yes" if gap > 0 else f"no: {low} passes {high}" for gap, high, low in smallest_gaps]


def _build_cosine_table(
    name: str,
    title: str,
    languages: Languages,
    published_cosines: Mapping[str, tuple[float, ...]],
    get_values: Callable[[Run], np.ndarray],
) -> Table:
    """Return a table of the cosines between `get_values` of the two runs of each of CONTRASTS."""

    def compare_settings(language: str, *settings: str) -> float:
        """Return the cosine between one language's values under two settings."""
        runs = (languages[language].by_setting[setting] for setting in settings)
        first, second = (_reorder_vowels(language, run.corpus, get_values(run)) for run in runs)
        return compute_cosine(match_states(first, second), second)

    rows = []
    for language, published in published_cosines.items():
        replicated = (
            [compare_settings(language, *pair) for pair in CONTRASTS] if language in languages else None
        )
        rows.append(compare_values([language], replicated, published, COSINE_TOLERANCE))
    note = f"Agrees: within {COSINE_TOLERANCE}. Mono.: monosyllables."
    return Table(name, title, ("Language",), CONTRAST_NAMES, tuple(rows), 3, note)


def _iterate_emission_rows(language: str, languages: Languages, settings: list[str]) -> Iterator[TableRow]:
    """Yield a row for each vowel of `language`, with two columns for each of `settings`."""
    published = [_get_published_emissions(language, setting) for setting in settings]
    if language not in languages:
        yield compare_values([language, "all"], None, [None] * 2 * len(settings))
        return
    runs = (languages[language].by_setting[setting] for setting in settings)
    replicated = (_reorder_vowels(language, run.corpus, run.mixture.emissions.mean) for run in runs)
    columns = (
        np.vstack(list(map(match_states, replicated, published))).T.tolist(),
        np.vstack(published).T.tolist(),
    )
    for vowel, replicated_values, published_values in zip(thesis.EMISSIONS[language], *columns, strict=True):
        yield compare_values([language, vowel], replicated_values, published_values, PROBABILITY_TOLERANCE)


def _get_published_emissions(language: str, setting: str) -> np.ndarray:
    """Return the emissions [class, vowel] of Table 29."""
    columns = np.array(list(thesis.EMISSIONS[language].values())).T
    return columns[:2] if setting in (TOKENS, ALL_TOKENS) else columns[2:]


def _reorder_vowels(language: str, corpus: Corpus, values: np.ndarray) -> np.ndarray:
    """Return `values` [row, vowel] for the vowels of Table 29, with 0 for one that `corpus` lacks."""
    vowel_indices = (find_vowels(corpus, vowel)[0] for vowel in thesis.EMISSIONS[language])
    return np.column_stack([values[:, indices].sum(1) for indices in vowel_indices])
