"""All the words of a source with their segmentation, retained so that other options need no second read."""

import logging
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import count, filterfalse
from typing import Self

import numpy as np
from numpy.typing import NDArray

from vharmony.datasets import checks
from vharmony.datasets.characters import find_main_script, format_code_points, has_dotless_i
from vharmony.datasets.cleaning import BOUNDARY, FOREIGN_LETTER, CleanedWords, clean_forms
from vharmony.datasets.encoding_checks import check_encoding
from vharmony.datasets.formats.streams import make_length_error
from vharmony.datasets.limits import MAX_TOKEN_COUNT, MAX_WORD_LENGTH
from vharmony.datasets.notation import resolve_notation
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records, Skipped
from vharmony.datasets.selection import find_stem_column
from vharmony.datasets.spelling.builtin import find_language
from vharmony.datasets.spelling.digraphs import check_digraphs
from vharmony.datasets.spelling.discovery import discover_spelling
from vharmony.datasets.spelling.orthography import Spelling, parse_declaration
from vharmony.datasets.spelling.profile import read_profile
from vharmony.datasets.spelling.segmentation import Segmentation, segment_words
from vharmony.datasets.spelling.validation import check_spelling, collect_notes, describe_foreign_segments
from vharmony.errors import InputError


@dataclass(frozen=True, eq=False)
class Lexicon:
    """The distinct words of a source, including those that the options exclude from the analysis."""

    name: str
    format: str
    words: tuple[str, ...]  # distinct and sorted
    counts: NDArray[np.int64]  # [word]
    lines: NDArray[np.int64]  # [word]: the line of its first occurrence
    rows: NDArray[np.int64]  # [word]: the index of its most frequent record
    columns: Mapping[str, Sequence[str]]  # [record]
    stems: Sequence[str] | None  # [record]
    boundary_forms: Mapping[str, str]  # each word of several morphemes, with its boundaries
    segmentation: Segmentation
    dotless: bool  # whether I is the capital of ı
    notes: tuple[str, ...]
    skipped: tuple[Skipped, ...]  # the entries that are not words
    loss: str | None = None

    @property
    def spelling(self) -> Spelling | None:
        """None for segmented IPA."""
        return self.segmentation.spelling

    @classmethod
    def from_records(cls, records: Records, options: Options) -> Self:
        """Extract, count and segment the words of `records`, and check the result."""
        cleaned = extract_words(records, options)
        records = cleaned.records
        segmented = bool(records.segmented)
        occurrences = cleaned.strip_boundaries()
        has_boundaries = occurrences is not cleaned.words
        words, word_indices = _factorise_words(occurrences)
        rows = np.array(cleaned.rows)
        token_counts = np.array(records.counts, np.int64)[rows]
        lines = np.array(records.lines, np.int64)[rows]
        # Group the occurrences by word. Where they can differ, the most frequent comes first.
        can_differ = records.columns or has_boundaries
        order = np.lexsort((rows, -token_counts, word_indices)) if can_differ else word_indices.argsort()
        group_starts = np.searchsorted(word_indices[order], np.arange(len(words)))
        representatives = order[group_starts]
        forms = [cleaned.words[index] for index in representatives.tolist()] if has_boundaries else []

        spelling = cleaned.spelling or (None if segmented else discover_spelling(words, records.name))
        segmentation = segment_words(words, spelling, segmented)
        ipa_note = (
            describe_foreign_segments(segmentation, checks.find_medial_capitals(records)) if segmented else ""
        )
        if ipa_note:
            segmentation = segment_words(words, None, segmented)
            cleaned.notes.append(f"{ipa_note}They were read as IPA.")
        return cls(
            name=records.name,
            format="segments" if segmented and records.format in ("list", "text") else records.format,
            words=words,
            counts=np.add.reduceat(token_counts[order], group_starts),
            lines=np.minimum.reduceat(lines[order], group_starts),
            rows=rows[representatives],
            columns=records.columns,
            stems=find_stem_column(records, options.stem_column),
            boundary_forms={word: form for word, form in zip(words, forms, strict=False) if word != form},
            segmentation=segmentation,
            dotless=cleaned.dotless,
            notes=(*records.notes, *cleaned.notes, *collect_notes(words, segmentation, cleaned.dotless)),
            skipped=(*records.skipped, *cleaned.skipped),
        )._run_checks(cleaned, options, ipa_note)

    def _run_checks(self, cleaned: CleanedWords, options: Options, ipa_note: str) -> Self:
        """Raise InputError if the words seem misread. Otherwise log any loss, and return a copy with it."""
        declaration = self.segmentation.declaration
        # In unsegmented text, the initial capitals of words look like medial ones.
        if (not self.spelling or self.spelling.origin == "data") and not options.unsegmented:
            checks.check_capitals(cleaned.records, declaration, ipa_note)
            check_digraphs(self.segmentation, self.name)
        checks.check_symbols(cleaned, declaration)
        check_spelling(self.segmentation, self.name)
        foreign_words = {entry.text: entry for entry in self.find_foreign_words()}
        native_words = filterfalse(foreign_words.__contains__, self.words)
        native_count = len(self.words) - len(foreign_words)
        skipped = [*self.skipped, *foreign_words.values()]
        checks.check_loss(
            self.name, native_words, native_count, skipped, declaration, options.format == "text"
        )
        if loss := checks.describe_loss(native_count, skipped, bool(cleaned.records.is_prose)):
            logging.getLogger(__name__).warning("%s: %s", self.name, loss)
        return replace(self, loss=loss)

    def make_skipped(self, index: int, reason: str, detail: str = "") -> Skipped:
        """Return a Skipped entry for the word at `index`."""
        return Skipped(reason, self.words[index], int(self.lines[index]), int(self.counts[index]), detail)

    def find_foreign_words(self) -> list[Skipped]:
        """Return the words with a letter that the spelling lacks, and that could be a vowel."""
        letters = {code: unit.text for code, unit in self.segmentation.units.items() if unit.value is None}
        return [
            self.make_skipped(
                index, FOREIGN_LETTER, format_code_points("".join(letters.get(code, "") for code in codes))
            )
            for index, codes in self.segmentation.find_words(letters)
        ]

    def split_morphemes(self, word: str) -> list[str]:
        """Return the morphemes of `word`, or the word alone if it has no boundary."""
        return list(filter(None, map(str.strip, self.boundary_forms.get(word, "").split(BOUNDARY)))) or [word]

    def take_words(self, indices: NDArray[np.int64]) -> Self:
        """Return a copy with only the words at `indices`. The vowels retain their names."""
        encoded_words = self.segmentation.text.split("\n")
        return replace(
            self,
            words=tuple(self.words[i] for i in indices),
            counts=self.counts[indices],
            lines=self.lines[indices],
            rows=self.rows[indices],
            segmentation=replace(self.segmentation, text="\n".join(encoded_words[i] for i in indices)),
            skipped=(),
        )

    def segment_forms(self, forms: Sequence[str]) -> Segmentation:
        """Clean new `forms`, each as a single word, and segment them like the lexicon's words."""
        records = Records(
            "the words",
            "list",
            list(forms),
            list(range(len(forms))),
            [1] * len(forms),
            segmented=self.segmentation.segmented,
        )
        cleaned = clean_forms(records, self.spelling, self.dotless, Options(hyphens="join", unsegmented=True))
        reasons = {entry.line: f" ({entry.reason})" for entry in cleaned.skipped}
        if invalid_rows := reasons.keys() | set(records.lines) - set(cleaned.rows):
            row = min(invalid_rows)
            raise InputError(f"{forms[row]!r} is not a word{reasons.get(row, '')}. Remove it.")
        parts_by_row: list[list[str]] = [[] for _ in forms]  # cleaning may reorder and split the forms
        for row, word in zip(cleaned.rows, cleaned.strip_boundaries(), strict=True):
            parts_by_row[row].append(word)
        return self.segmentation.segment_new_words(list(map(self.segmentation.separator.join, parts_by_row)))


def extract_words(records: Records, options: Options) -> CleanedWords:
    """Return the cleaned words of `records`, after the checks that need no segmentation."""
    records = resolve_notation(records, options)
    if sum(records.counts) > MAX_TOKEN_COUNT:
        raise InputError(
            f"{records.name}: the sum of the counts exceeds {MAX_TOKEN_COUNT:,}. Check the column."
        )
    spelling, dotless = _load_declared_spelling(records, options)
    check_encoding(records, spelling, options.encoding)
    if spelling and "-" in spelling.graphemes and not options.hyphens:  # a profile may define the hyphen
        options = replace(options, hyphens="split" if spelling.graphemes["-"] else "join")
    if not (options.hyphens or options.unsegmented or records.segmented):
        checks.check_hyphens(records)
    cleaned = clean_forms(records, spelling, dotless, options)
    checks.check_has_words(cleaned)
    longest_word = max(cleaned.words, key=len)
    if len(longest_word) > MAX_WORD_LENGTH:
        raise make_length_error(records.name, records.lines[cleaned.rows[cleaned.words.index(longest_word)]])
    return cleaned


def _factorise_words(occurrences: list[str]) -> tuple[tuple[str, ...], NDArray[np.int64]]:
    """Return the distinct words, sorted, and the index among them of each of `occurrences`."""
    first_index_by_word: dict[str, int] = {}
    first_indices = np.fromiter(
        map(first_index_by_word.setdefault, occurrences, count()), np.int64, len(occurrences)
    )
    order = sorted(first_index_by_word.values(), key=occurrences.__getitem__)
    ranks = np.zeros(len(occurrences), np.int64)
    ranks[order] = np.arange(len(order))
    return tuple(map(occurrences.__getitem__, order)), ranks[first_indices]


def _load_declared_spelling(records: Records, options: Options) -> tuple[Spelling | None, bool]:
    """Return the spelling that `options` declare, if any, and whether I is the capital of ı."""
    spelling = None
    if options.language:
        spelling = find_language(options.language).build_spelling(find_main_script(records.character_counts))
    dotless = "ı" in spelling.graphemes if spelling else has_dotless_i(records.text + (options.vowels or ""))
    if options.vowels is not None:
        graphemes = parse_declaration(options.vowels, dotless, checks.find_medial_capitals(records))
        spelling = Spelling("vowels", "--vowels", graphemes)
    elif options.profile:
        spelling = read_profile(options.profile)
        dotless = dotless or "ı" in spelling.graphemes
    return spelling, dotless
