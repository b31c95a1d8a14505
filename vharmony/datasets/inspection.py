"""A report of what was read from a source, and what was skipped."""

from dataclasses import dataclass
from operator import attrgetter
from typing import Any

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.reading import read
from vharmony.datasets.records import Skipped
from vharmony.datasets.spelling.segmentation import sort_by_frequency
from vharmony.datasets.tiers import FOREIGN_CODE, name_vowels, project_tiers
from vharmony.results import Result
from vharmony.text import abbreviate_home

EXAMPLE_COUNT = 8
SAMPLE_WORD_COUNT = 12


@dataclass(frozen=True)
class Omission:
    """The entries that were skipped for one reason."""

    reason: str
    types: int
    tokens: int
    examples: tuple[Skipped, ...]


@dataclass(frozen=True)
class Inspection(Result):
    """The result of `vharmony inspect`."""

    corpus: Corpus
    skipped: tuple[Omission, ...]

    @property
    def notes(self) -> tuple[str, ...]:
        return self.corpus.require_lexicon().notes

    def to_dict(self) -> dict[str, Any]:
        """Return the object that `--json` prints."""
        corpus = self.corpus
        lexicon = corpus.require_lexicon()
        spelling = lexicon.spelling
        sample_indices = np.unique(np.linspace(0, len(corpus.words) - 1, SAMPLE_WORD_COUNT).astype(int))
        return {
            **corpus.summary(),
            "name": abbreviate_home(lexicon.name),
            "format": lexicon.format,
            "spelling": {
                "origin": spelling.origin if spelling else "ipa",
                "name": spelling.label if spelling else "IPA",
                "vowels": spelling.declaration if spelling and spelling.origin == "data" else None,
            },
            "options": dict(corpus.options),
            "columns": list(lexicon.columns),
            "features": {
                vowel.name: vowel.features and {"ipa": vowel.ipa, **vowel.features} for vowel in corpus.vowels
            },
            "spellings": _find_vowel_spellings(corpus),
            "sample": [
                {
                    "word": corpus.words[index],
                    "tier": [corpus.names[vowel] for vowel in corpus.patterns[corpus.word_patterns[index]]],
                }
                for index in sample_indices
            ],
            "skipped": [
                vars(omission) | {"examples": list(map(_format_example, omission.examples))}
                for omission in self.skipped
            ],
            "notes": self.notes,
        }


def inspect_source(source: Any, *, list_all: bool = False, **options: Any) -> Inspection:
    """Read `source` with `options`, and report on it. With `list_all`, every skipped entry is an example."""
    corpus = read(source, **options)
    lexicon = corpus.require_lexicon()
    skipped = [*lexicon.skipped, *lexicon.find_foreign_words()]
    min_length = 1 if corpus.reading.monosyllables else 2
    for index, tier in enumerate(project_tiers(lexicon.segmentation, corpus.reading)[0]):
        if len(tier) < min_length and FOREIGN_CODE not in tier:
            skipped.append(lexicon.make_skipped(index, "one vowel" if tier else "no vowel"))
    return Inspection(corpus, _group_by_reason(skipped, list_all))


def _format_example(entry: Skipped) -> dict[str, Any]:
    """Return the JSON object of `entry`, without its reason."""
    return {"text": entry.text, "line": entry.line, "tokens": entry.tokens, "detail": entry.detail}


def _find_vowel_spellings(corpus: Corpus) -> dict[str, list[str]]:
    """Return the graphemes or segments that spell each vowel, in order of decreasing frequency."""
    segmentation = corpus.require_lexicon().segmentation
    vowels = name_vowels(segmentation)
    options = corpus.reading
    spellings: dict[str, list[str]] = {name: [] for name in corpus.names}
    for unit in sort_by_frequency(segmentation.units.values()):
        names = {
            vowels[sound.key, sound.long and options.long_vowels == "distinct"].name
            for sound in unit.sounds
            if not sound.glide or options.diphthongs == "split"
        }
        for name in names & spellings.keys():
            spellings[name].append(unit.text)
    return spellings


def _group_by_reason(skipped: list[Skipped], list_all: bool) -> tuple[Omission, ...]:
    """Return an Omission for each reason in `skipped`. Entries with the same text are merged."""
    groups: dict[str, dict[str, Skipped]] = {}
    for entry in sorted(skipped, key=attrgetter("line")):
        group = groups.setdefault(entry.reason, {})
        earlier = group.get(entry.text)
        group[entry.text] = earlier._replace(tokens=earlier.tokens + entry.tokens) if earlier else entry
    omissions = []
    for reason, group in sorted(groups.items()):
        entries = tuple(group.values())
        token_count = sum(entry.tokens for entry in entries)
        omissions.append(
            Omission(reason, len(entries), token_count, entries if list_all else _select_examples(entries))
        )
    return tuple(omissions)


def _select_examples(entries: tuple[Skipped, ...]) -> tuple[Skipped, ...]:
    """Return the first `EXAMPLE_COUNT` entries, and then the first entry for each further code point."""
    examples = entries[:EXAMPLE_COUNT]
    details = {entry.detail for entry in examples}
    first_by_detail = {entry.detail: entry for entry in reversed(entries) if entry.detail not in details}
    return *examples, *sorted(first_by_detail.values(), key=attrgetter("line"))[: 2 * EXAMPLE_COUNT]
