"""Checks for notation that only the user can explain, and for the loss of many words.

Each raises an InputError that names the option to give, where a guess would misread vowels or lose words.
"""

import re
import shlex
from collections import Counter
from collections.abc import Iterable, Sequence

import regex

from vharmony.datasets.characters import count_characters, find_main_script, has_letter
from vharmony.datasets.cleaning import (
    EMPTY_REASONS,
    FOREIGN_LETTER,
    LOSS_REASONS,
    NUMBER,
    CleanedWords,
    compile_medial_pattern,
)
from vharmony.datasets.limits import Threshold
from vharmony.datasets.records import Records, Skipped
from vharmony.datasets.spelling.letters import build_consonant_pattern, guess_ipa, is_vowel
from vharmony.errors import InputError

HYPHENS = "-‐‑"
MAX_UNCHECKED_HYPHENS_PER_FORM = 0.1
MAX_HYPHENATED_FRACTION = 0.2

# Occurrences, out of the number of forms, from which a capital or a symbol is suspected to be a letter.
CAPITAL_THRESHOLD = Threshold(3, 0.1)
SEGMENT_CAPITAL_THRESHOLD = Threshold(3, 0.02)
SYMBOL_THRESHOLD = Threshold(10, 0.1)
NUCLEUS_SYMBOL_THRESHOLD = Threshold(3, 0.02)
MIN_NUCLEUS_FRACTION = 0.8  # of a symbol's occurrences

# A source with fewer words than both of these is a file of numbers.
SUFFICIENT_WORD_COUNT = 10
MIN_WORDS_PER_NUMBER = 0.1

LOSS_WARNING_FRACTION = 0.02
LOSS_ERROR_FRACTION = 0.2
MAX_TOLERATED_LOSS_COUNT = 3
LOST_VOWEL_THRESHOLD = Threshold(10, 0.02)

_SYMBOL_AFTER_LETTER = regex.compile(r"(?<=[\p{L}\p{M}] ?)[^\p{L}\p{M}\s'+]")


def check_hyphens(records: Records) -> None:
    """Raise InputError if over `MAX_HYPHENATED_FRACTION` of the words contain a hyphen."""
    hyphen_count = sum(records.character_counts.get(hyphen, 0) for hyphen in HYPHENS)
    if hyphen_count <= MAX_UNCHECKED_HYPHENS_PER_FORM * len(records.forms):
        return
    words = set(records.text.split())
    hyphenated = list(filter(compile_medial_pattern(HYPHENS).search, words))
    if len(hyphenated) > MAX_HYPHENATED_FRACTION * len(words):
        raise InputError(
            f"{records.name}: {len(hyphenated) / len(words):.0%} of the words have a hyphen, such as "
            f"{min(hyphenated)[:40]!r}. Give --hyphens join if hyphens separate morphemes (ev-ler-in), or "
            "--hyphens split if they separate words (linja-auto)."
        )


def find_medial_capitals(records: Records) -> str:
    """Return the capital vowels inside words if they are frequent, as in a spelling with E for ɛ."""
    pattern = "[AEIOUY](?<=[a-z] .)" if records.segmented else "[AEIOU](?<=[a-z].)"
    threshold = SEGMENT_CAPITAL_THRESHOLD if records.segmented else CAPITAL_THRESHOLD
    capitals = re.findall(pattern, records.text)
    return "".join(sorted(set(capitals))) if threshold.is_met(len(capitals), len(records.forms)) else ""


def check_capitals(records: Records, declaration: str, note: str) -> None:
    """Raise InputError, which includes `note`, if many words have capital vowels inside them."""
    if capitals := find_medial_capitals(records):
        extended = " ".join([declaration, *(f"{capital}={guess_ipa(capital)}" for capital in capitals)])
        raise InputError(
            f"{records.name}: many words have the capitals {' '.join(capitals)} inside them. {note}"
            f"If these are distinct vowels, give --vowels {shlex.quote(extended)}. "
            f"If case is not significant, give --vowels {shlex.quote(declaration)}."
        )


def check_symbols(cleaned: CleanedWords, declaration: str) -> None:
    """Raise InputError if an undeclared digit or symbol is in many words, or occurs only as a nucleus."""
    records = cleaned.records
    form_count = len(records.forms)
    counts = records.character_counts
    lost_words = {entry.text for entry in cleaned.skipped if entry.reason in LOSS_REASONS}
    word_counts = Counter(symbol for word in lost_words for symbol in set(_SYMBOL_AFTER_LETTER.findall(word)))
    suspects = {symbol: n for symbol, n in word_counts.items() if SYMBOL_THRESHOLD.is_met(n, form_count)}
    if '"' in counts:  # typed for a diaeresis or for stress, it would split the word
        quote_count = len(compile_medial_pattern('"').findall(records.text))
        if SYMBOL_THRESHOLD.is_met(quote_count, form_count):
            suspects['"'] = quote_count
    # Digits and underscores may cause no skip: segments keep digits as tones, and an underscore splits words.
    for symbol in {*word_counts, *"_0123456789"}:
        if NUCLEUS_SYMBOL_THRESHOLD.is_met(counts.get(symbol, 0), form_count):
            consonant = build_consonant_pattern(counts)
            escaped = re.escape(symbol)
            after_consonant = f"{escaped}(?<={consonant}{' ' if records.segmented else ''}{escaped})"
            medial_count = len(re.findall(f"{after_consonant}(?= ?{consonant})", records.text))
            nucleus_count = medial_count + len(re.findall(f"(?m){after_consonant}(?= *$)", records.text))
            if 2 * medial_count > nucleus_count > MIN_NUCLEUS_FRACTION * counts[symbol]:
                suspects[symbol] = nucleus_count
    if undeclared := suspects.keys() - set(cleaned.declared_characters):
        symbol = max(sorted(undeclared), key=suspects.__getitem__)
        example = next((form for form in records.forms if symbol in form), symbol)
        as_vowel, as_consonant = (shlex.quote(f"{declaration} {symbol}={ipa}") for ipa in "əʔ")
        raise InputError(
            f"{records.name}: many words have {symbol!r}, such as {example[:40]!r}. If it is a letter, give "
            f"its sound, as in --vowels {as_vowel} or --vowels {as_consonant}. Or remove it from the file."
        )


def check_has_words(cleaned: CleanedWords) -> None:
    """Raise InputError if the source has no words, or hardly any among its numbers."""
    name = cleaned.records.name
    skipped = cleaned.skipped + cleaned.records.skipped
    if not cleaned.words and not skipped:
        raise InputError(f"{name} is empty: it has no words. Give a file of words.")
    if not cleaned.words:
        check_symbols(cleaned, "a e i o u")
        raise InputError(
            f"{name} has no words: everything in it was skipped, starting with {skipped[0].text[:40]!r} on "
            f"line {skipped[0].line} ({skipped[0].reason}). Check the file, and --format or --column."
        )
    number_count = sum(entry.reason == NUMBER for entry in skipped)
    if len(cleaned.words) < min(SUFFICIENT_WORD_COUNT, MIN_WORDS_PER_NUMBER * number_count):
        raise InputError(f"{name} contains numbers and hardly any words. Give a file of words.")


def check_loss(
    name: str,
    words: Iterable[str],
    word_count: int,
    skipped: Sequence[Skipped],
    declaration: str,
    is_forced_text: bool,
) -> None:
    """Raise InputError if `skipped` has every word with some vowel, or over `LOSS_ERROR_FRACTION` of all.

    `words` are the `word_count` words that were read. With `--format text` only the first rule applies.
    """
    losses = {entry.text: entry for entry in skipped if entry.reason in LOSS_REASONS}
    total = word_count + len(losses)
    if len(losses) < LOSS_WARNING_FRACTION * total:
        return
    retained_counts = count_characters("".join(words))
    # Words in another script are quotations, and no part of the language.
    script = find_main_script(retained_counts)
    lost_words = [word for word in losses if find_main_script(Counter(word)) == script]
    lost_letters = Counter(c for word in lost_words for c in sorted(set(word)) if c not in retained_counts)
    lost_vowels = [
        letter
        for letter, count in lost_letters.most_common()
        if LOST_VOWEL_THRESHOLD.is_met(count, total) and is_vowel(letter)
    ]
    is_excessive = len(lost_words) > max(MAX_TOLERATED_LOSS_COUNT, LOSS_ERROR_FRACTION * total)
    if lost_vowels or (is_excessive and not is_forced_text):
        example = losses[next(word for word in lost_words if not lost_vowels or lost_vowels[0] in word)]
        remedy = "Correct them, or give the sound of each such symbol in --vowels or --profile."
        if lost_vowels and example.reason == FOREIGN_LETTER:
            extended = shlex.quote(" ".join([declaration, *lost_vowels]))
            remedy = f"Add it to any profile, or else give --vowels {extended}."
        raise InputError(
            f"{name}: {len(lost_words) / total:.0%} of the words would be skipped"
            f"{f', and with them the vowel {lost_vowels[0]}' if lost_vowels else ''}. One is "
            f"{example.text[:40]!r}, on line {example.line} ({example.reason}: "
            f"{example.detail or 'a digit'}). {remedy}"
        )


def describe_loss(word_count: int, skipped: Sequence[Skipped], is_prose: bool) -> str | None:
    """Return a sentence on `skipped` if it exceeds `LOSS_WARNING_FRACTION`, given `word_count` words read.

    Titles do not count, nor do the numbers and symbols of prose.
    """
    reasons = {
        (entry.text, 0): entry.reason
        for entry in skipped
        if entry.reason in LOSS_REASONS and (not is_prose or has_letter(entry.text))
    }
    if not is_prose:
        reasons |= {
            (entry.text, entry.line): entry.reason for entry in skipped if entry.reason in EMPTY_REASONS
        }
    total = word_count + len(reasons)
    if len(reasons) <= LOSS_WARNING_FRACTION * total:
        return None
    detail = "; ".join(f"{reason}: {count:,}" for reason, count in Counter(reasons.values()).most_common())
    return (
        f"{len(reasons):,} of the {total:,} words or rows ({len(reasons) / total:.1%}) were skipped "
        f"({detail})."
    )
