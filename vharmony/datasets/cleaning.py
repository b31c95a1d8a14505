"""Extraction of words, with `+` between their morphemes, from forms as they were typed.

Most steps operate on all the forms joined into one string, so that the cost follows the number of types.
"""

import re
import unicodedata
from dataclasses import dataclass, field
from itertools import compress, count
from operator import not_

import regex

from vharmony.datasets.characters import count_characters, fold_text, format_code_points, has_letter, is_mark
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records, Skipped
from vharmony.datasets.spelling.letters import replace_homoglyphs
from vharmony.datasets.spelling.orthography import Spelling

BOUNDARY = "+"
SYMBOLS = "@#%&§¶†‡"  # punctuation in Unicode, but inside a word they may denote a sound
BRACKETS = "<>|~"  # symbols in Unicode, but used as punctuation
MIN_SYLLABLE_DOTS_PER_WORD = 0.2  # above this, the dots inside the words of prose separate syllables

# Reasons for skipping a word.
FOREIGN_LETTER = "foreign letter"
STRAY_SYMBOL = "stray symbol"
DIGITS = "digits in a word"
LEADING_MARK = "starts with a combining mark"
NO_WORD = "row without a word"
NO_LETTERS = "no letters"
NUMBER = "number"
LOSS_REASONS = FOREIGN_LETTER, STRAY_SYMBOL, DIGITS, LEADING_MARK
EMPTY_REASONS = NO_WORD, NO_LETTERS, NUMBER

_LETTER = r"[^\W\d_]"
_LETTER_OR_MARK = rf"(?:{_LETTER}|[\u0300-\u036f])"
_HTML_ELEMENT = re.compile(r"<(\w{1,10})>([^<>\n]*)</\1>")
_REMARK = re.compile(r"[(\[{](?<=[^\s,;] .)[^()\[\]{}\n]*[)\]}](?!\w)")
_DIGITS_AFTER_LETTER = re.compile(rf"[0-9](?<={_LETTER_OR_MARK}.)[0-9]*")
_DETACHED_FINAL_DIGIT = re.compile(rf"(?m)[ _(.](?<={_LETTER_OR_MARK}.)[0-9]\)?$")
_ADDRESS = re.compile(r"://|^www\.|\w@\w+\.\w")
_STRAY = regex.compile(r"[^\p{L}\p{M}']")
_STRAY_IN_SEGMENT = regex.compile(r"[^\p{L}\p{M}\p{Sk}\p{N}'!|‖↑↓∼~∅-]")


def compile_medial_pattern(characters: str, followed_by: str = _LETTER) -> re.Pattern[str]:
    """Return a pattern for any of `characters`, after a letter and before the pattern `followed_by`."""
    return re.compile(rf"[{re.escape(characters)}](?<={_LETTER_OR_MARK}.)(?={followed_by})")


@dataclass
class CleanedWords:
    """The words of each record, and what was skipped in extracting them."""

    records: Records
    spelling: Spelling | None  # as the options declare it
    dotless: bool  # whether I is the capital of ı
    words: list[str] = field(default_factory=list)
    rows: list[int] = field(default_factory=list)  # [word]: the index of its record
    skipped: list[Skipped] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    @property
    def declared_characters(self) -> str:
        """The characters of the spelling, which may include capitals, symbols and digits."""
        return self.spelling.declared_characters if self.spelling else ""

    def strip_boundaries(self) -> list[str]:
        """Return the words without morpheme boundaries: the list `words` itself if it has none."""
        text = "\n".join(self.words)
        if BOUNDARY in self.declared_characters or BOUNDARY not in text:
            return self.words
        return text.replace(f" {BOUNDARY}" if self.records.segmented else BOUNDARY, "").split("\n")

    def add_skipped(self, reason: str, text: str, row: int, detail: str = "") -> None:
        """Record that `text`, from the record at index `row`, was skipped."""
        self.skipped.append(Skipped(reason, text, self.records.lines[row], self.records.counts[row], detail))

    def add_word(self, word: str, row: int, stray_characters: list[str]) -> None:
        """Append `word`, or skip it if it has `stray_characters` or starts with a combining mark."""
        if stray_characters and all(map(str.isnumeric, stray_characters)):
            self.add_skipped(DIGITS if has_letter(word) else NUMBER, word, row)
        elif stray_characters:
            self.add_skipped(
                STRAY_SYMBOL, word, row, format_code_points(c for c in stray_characters if not c.isnumeric())
            )
        elif is_mark(word[0]):
            self.add_skipped(LEADING_MARK, word, row, format_code_points(word[0]))
        else:
            self.words.append(word)
            self.rows.append(row)


def clean_forms(records: Records, spelling: Spelling | None, dotless: bool, options: Options) -> CleanedWords:
    """Return the words in the forms of `records`."""
    cleaned = CleanedWords(records, spelling, dotless)
    segmented = bool(records.segmented)
    declared_alphabet = spelling.alphabet if spelling and spelling.origin != "language" else ()
    text = replace_homoglyphs(records.text, records.character_counts, declared_alphabet, segmented)
    text = fold_text(text, dotless, keep_prosody=segmented, keep=cleaned.declared_characters)
    if records.forms:
        add_words = _add_segmented_words if segmented else _add_spelled_words
        add_words(cleaned, text, options)
    columns = (
        [records.columns[records.spelling_column]] if records.spelling_column else records.columns.values()
    )
    for row in compress(count(), map(not_, records.forms)):
        cleaned.add_skipped(NO_WORD, " ".join(filter(None, (column[row] for column in columns))), row)
    return cleaned


def _add_spelled_words(cleaned: CleanedWords, text: str, options: Options) -> None:
    """Add to `cleaned` the words of `text`, which has one orthographic form per line."""
    records = cleaned.records
    declared = cleaned.declared_characters
    text = _strip_digits(_strip_notation(text, cleaned, options.hyphens == "join"), cleaned)
    for character in count_characters(text):
        # In unsegmented text, a digit would otherwise cause its entire utterance to be skipped.
        is_separator = _is_punctuation(character) or (options.unsegmented and character.isnumeric())
        if character == "-" or (is_separator and character not in declared):
            text = text.replace(character, " ")

    entries = list(map(str.strip, text.split("\n")))
    is_alphabetic = list(map(str.isalpha, entries))
    cleaned.words = list(compress(entries, is_alphabetic))
    cleaned.rows = list(compress(count(), is_alphabetic))
    for row, entry in compress(enumerate(entries), map(not_, is_alphabetic)):
        form = records.forms[row]
        if not options.unsegmented and _ADDRESS.search(form):
            cleaned.add_skipped("web or mail address", form, row)
            continue
        if not entry and form.strip() and not records.is_prose:
            cleaned.add_skipped(NO_LETTERS, form, row, format_code_points(form.strip()))
        start = len(cleaned.words)
        for token in entry.split():
            word = token.strip("'") if records.is_prose or token[0] == token[-1] == "'" else token
            if word:
                strays = _STRAY.findall(word[0] + word[1:-1].replace(BOUNDARY, "") + word[-1])
                cleaned.add_word(word, row, [character for character in strays if character not in declared])
        if options.unsegmented and cleaned.words[start:]:
            cleaned.words[start:] = ["".join(cleaned.words[start:])]
            cleaned.rows[start:] = [row]


def _strip_notation(text: str, cleaned: CleanedWords, join_hyphens: bool) -> str:
    """Return `text` without remarks, as in `wari (pl. awari)`, or notation, as in ka.la, ko(l)o, k<in>ala."""
    is_prose = cleaned.records.is_prose
    declared = cleaned.declared_characters
    boundary = "" if BOUNDARY in declared else BOUNDARY
    replacements = {"=-" if join_hyphens else "=": boundary}
    text = compile_medial_pattern(":", _LETTER if is_prose else "").sub("ː", text)
    if not is_prose:
        for row, entry in enumerate(text.split("\n") if _REMARK.search(text) else ()):
            for remark in _REMARK.findall(entry):
                cleaned.add_skipped("remark in brackets", remark, row)
        text = _HTML_ELEMENT.sub(r"\2", _REMARK.sub("", text))  # the i of <i>talo</i> is not an infix
        replacements |= {"?!": "'", "()[]<>": ""}  # ? and ! are typed for a glottal stop and a click
    word_count = 1 + text.count("\n") + text.count(" ")
    if (
        not is_prose
        or len(compile_medial_pattern(".·|").findall(text)) > MIN_SYLLABLE_DOTS_PER_WORD * word_count
    ):
        text = re.sub(rf"\.(?<=({_LETTER})\.)(?=\1)", "'", text)  # ka.a has two vowels, and kaa a long one
        replacements |= {".·": "", "|": boundary}
    for characters, replacement in replacements.items():
        if present := "".join(c for c in characters if c in text and (c == "-" or c not in declared)):
            text = compile_medial_pattern(present).sub(replacement, text)
    return text


def _strip_digits(text: str, cleaned: CleanedWords) -> str:
    """Return `text` without tone numbers, which most entries have, or homograph numbers, which are final."""
    is_prose = cleaned.records.is_prose
    if not is_prose:
        text = _DETACHED_FINAL_DIGIT.sub("", text)
    numbers = [] if any(map(str.isdigit, cleaned.declared_characters)) else _DIGITS_AFTER_LETTER.findall(text)
    homograph_numbers = set()
    if numbers and not is_prose:
        homograph_numbers = set(numbers) - set(re.findall(rf"[0-9]+(?={_LETTER})|[0-9]{{3,}}", text))
    if 2 * len(numbers) > text.count("\n") and exceeds_fraction(
        map(_DIGITS_AFTER_LETTER.search, text.split("\n"))
    ):
        cleaned.notes.append("Digits after letters were taken for tone numbers, and dropped.")
        return _DIGITS_AFTER_LETTER.sub("", text)
    if homograph_numbers:
        cleaned.notes.append("Digits after letters were taken for numbers of homographs, and dropped.")
        return _DIGITS_AFTER_LETTER.sub(lambda match: "" if match[0] in homograph_numbers else match[0], text)
    return text


def _add_segmented_words(cleaned: CleanedWords, text: str, options: Options) -> None:
    """Add to `cleaned` the words of `text`, each with one space between its segments."""
    declared = cleaned.declared_characters
    text = re.sub(r"(?m)^ *[/\[]|[/\]] *$", "", re.sub(" +ː", "ː", text.replace(":", "ː")))
    boundary = "" if BOUNDARY in declared else BOUNDARY
    segment_by_token = {}
    for token in set(text.split()):
        segment = token.rpartition("/")[2].strip(
            ".()·"
        )  # in a CLDF pair such as é/e, the second is the sound
        segment_by_token[token] = boundary if segment in set("+-=") - set(declared) else segment
    strays = {
        segment: [c for c in _STRAY_IN_SEGMENT.findall(segment) if c not in declared]
        for segment in segment_by_token.values()
    }
    irregular_segments = set(filter(strays.get, strays)) - {BOUNDARY}
    regular_tokens = {
        token for token, segment in segment_by_token.items() if token == segment and token[0].isalpha()
    } - irregular_segments
    for row, entry in enumerate(text.split("\n")):
        tokens = entry.split()
        if tokens and regular_tokens.issuperset(tokens):  # the fast path, which most entries take
            cleaned.words.append(" ".join(tokens))
            cleaned.rows.append(row)
            continue
        words: list[list[str]] = [[]]
        for segment in filter(None, map(segment_by_token.get, tokens)):
            if segment in ("_", "#"):
                if not options.unsegmented:
                    words.append([])
            elif segment in irregular_segments and all(map(_is_punctuation, segment)):
                cleaned.add_skipped("punctuation among the segments", entry, row, format_code_points(segment))
            else:
                words[-1].append(segment)
        for segments in words:
            if word := " ".join(segments).strip(" " + boundary):
                symbols = [
                    c
                    for s in segments
                    if s in irregular_segments
                    for c in strays[s]
                    if not _is_punctuation(c)
                ]
                cleaned.add_word(word, row, [word[0]] if word.replace(" ", "").isdigit() else symbols)


def _is_punctuation(character: str) -> bool:
    """Return whether `character` separates words. Apostrophes, hyphens and `SYMBOLS` do not."""
    is_punctuation = unicodedata.category(character).startswith("P") and character not in f"{SYMBOLS}'-"
    return is_punctuation or character in BRACKETS
