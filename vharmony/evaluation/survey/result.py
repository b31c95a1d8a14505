"""The result of `survey`."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any

from vharmony.errors import InputError
from vharmony.evaluation.serialisation import serialise_attributes
from vharmony.evaluation.survey.difference import Difference
from vharmony.evaluation.survey.language import Language
from vharmony.files import PathLike, write_csv
from vharmony.models.classes import Classes
from vharmony.results import Result

CSV_COLUMNS = (
    *("name", "verdict", "rank", "feature", "strength", "strength_low", "strength_high"),
    *("first_class", "second_class", "neutral", "secondary_feature", "words", "words_needed", "vowels"),
    *("reasons", "doubts", "source", "error", "probability"),
    *("secondary_strength", "secondary_strength_low", "secondary_strength_high"),
    *("classes_strength", "classes_strength_low", "classes_strength_high", "classes_exceptions"),
)


@dataclass(frozen=True, eq=False, repr=False)
class Survey(Result):
    """The diagnoses of several word lists. `survey[name]` is one language's row.

    Attributes
    ----------
    languages : tuple of Language
        The rows, in input order.
    seed, classes
        The arguments of `survey`.
    sources : tuple of str
        The paths, patterns and sample names, as given.
    options : mapping
        The reading options.
    only_paths : bool
        Whether `sources` is complete, with no in-memory source such as a list of words.
    difference : Difference or None
        The result of `compare`, if there are exactly two corpora.
    """

    languages: tuple[Language, ...]
    seed: int
    sources: tuple[str, ...]
    options: Mapping[str, Any]
    only_paths: bool
    classes: Classes | None = None

    def __repr__(self) -> str:
        return f"<Survey of {len(self.languages)} languages>"

    def __getitem__(self, name: str) -> Language:
        return {language.name: language for language in self.languages}[name]

    @property
    def ranked(self) -> list[Language]:
        """The languages with harmony by descending strength, and then the uncertain ones."""
        return sorted(
            (language for language in self.languages if language.systems), key=Language.get_rank_key
        )

    @property
    def nonharmonic(self) -> list[Language]:
        """The languages without harmony. They have no rank, since their candidates' strengths mean little."""
        return [language for language in self.languages if language.verdict == "no"]

    @property
    def failed(self) -> list[Language]:
        return [language for language in self.languages if language.error]

    @cached_property
    def difference(self) -> Difference | None:
        """The comparison of the two corpora, if there are exactly two and neither failed."""
        is_pair = len(self.languages) == 2 and not self.failed
        return self.compare(*(language.name for language in self.languages)) if is_pair else None

    def compare(self, first: str, second: str) -> Difference:
        """Compute the difference in strength between two of the languages.

        Parameters
        ----------
        first, second : str
            The languages' names.

        Returns
        -------
        Difference
            The posterior of the first's strength minus the second's.
        """
        names = [language.name for language in self.languages]
        if missing := [name for name in (first, second) if name not in names]:
            raise InputError(f"The survey has no language {missing[0]!r}. It has {', '.join(names)}.")
        return Difference.from_languages(self[first], self[second], self.seed)

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `vharmony survey --json` prints."""
        ranks = self._compute_ranks()
        return {
            "languages": [
                language.to_dict() | {"rank": ranks.get(language.name)} for language in self.languages
            ],
            **serialise_attributes(self, "difference", "seed"),
        }

    def write_csv(self, path: PathLike) -> None:
        """Write a row for each language, in input order.

        Parameters
        ----------
        path : path-like
            The CSV file.
        """
        ranks = self._compute_ranks()
        rows = (language.to_csv_row() | {"rank": ranks.get(language.name)} for language in self.languages)
        write_csv(path, CSV_COLUMNS, [list(map(row.get, CSV_COLUMNS)) for row in rows])

    def _compute_ranks(self) -> dict[str, int]:
        """Return the rank, from 1, of each language in `ranked`, by name."""
        return {language.name: rank for rank, language in enumerate(self.ranked, 1)}
