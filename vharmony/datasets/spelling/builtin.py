"""The built-in spellings, which `spellings.toml` defines."""

import tomllib
from collections.abc import Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from functools import cache
from importlib.resources import files

from vharmony.datasets.characters import NASAL_MARK, TONE_MARKS, strip_marks, to_nfc
from vharmony.datasets.spelling.orthography import Spelling, parse_declaration
from vharmony.datasets.spelling.sounds import parse_segment
from vharmony.errors import InputError

COMMON_CONSONANTS = {
    "latin": "bcdfghjklmnpqrstvwxyz",
    "cyrillic": "бвгджзйклмнпрстфхцчшщъь",
    "arabic": "ئبپتجچخدرزژسشغفقكگڭلمنھۋي",
    "mongolian": "".join(map(chr, range(0x1828, 0x1843))),
}


@dataclass(frozen=True)
class Language:
    """One table of `spellings.toml`."""

    code: str
    name: str
    family: str
    aliases: tuple[str, ...]
    scripts: Mapping[str, Mapping[str, str]]  # the default script first

    def build_spelling(self, script: str | None) -> Spelling:
        """Return the spelling in `script`, or in the default script if the language has none in that."""
        script = (script or "").lower()
        if script not in self.scripts:
            script = next(iter(self.scripts))
        entry = self.scripts[script]
        consonants = frozenset(COMMON_CONSONANTS[script] + to_nfc(entry.get("consonants", "")))
        graphemes = parse_declaration(entry["vowels"])
        if entry.get("nasal_tilde"):
            for letter, (sound, *other_sounds) in list(graphemes.items()):
                if sound and not other_sounds and not sound.long:
                    nasal_letter = to_nfc(strip_marks(letter, TONE_MARKS) + NASAL_MARK)
                    graphemes.setdefault(nasal_letter, parse_segment(f"{sound.ipa}{NASAL_MARK}"))
        return Spelling("language", self.name, graphemes, consonants)


@cache
def load_languages() -> tuple[Language, ...]:
    """Return the languages of `spellings.toml`."""
    entries = tomllib.loads(files(__package__).joinpath("spellings.toml").read_text("utf-8"))
    return tuple(
        Language(
            code,
            entry["name"],
            entry["family"],
            tuple(entry.get("aliases", ())),
            {script: entry[script] for script in entry if script in COMMON_CONSONANTS},
        )
        for code, entry in entries.items()
    )


def find_language(name: str) -> Language:
    """Return the language with the ISO 639 code or English name `name`, ignoring case."""
    languages = {
        key.lower(): language
        for language in load_languages()
        for key in (language.code, language.name, *language.aliases)
    }
    key = to_nfc(name).strip().lower()
    if key in languages:
        return languages[key]
    suggestions = get_close_matches(key, languages, n=1, cutoff=0.75)
    hint = f"Did you mean {suggestions[0]}? " if suggestions else ""
    raise InputError(
        f"There is no built-in spelling for {name!r}. {hint}`vharmony languages` lists them. For another "
        'language, omit --language to detect the vowels from the data, or give --vowels "a e i o u ä=æ".'
    )
