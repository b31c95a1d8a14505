"""The reading options. `Options` is their only declaration: `read` and the commands are derived from it."""

import os
from dataclasses import dataclass, field, fields
from typing import Any, Self

from vharmony.errors import InputError

FORMAT_NAMES = (
    "text list segments table cldf conllu unimorph wikipron dictionary toolbox lift elan textgrid chat"
)
COUNTING_OPTIONS = {"count", "monosyllables", "long_vowels", "diphthongs"}
"""The options that can change after the words are read."""


def _declare_option(help_text: str, default: Any = None, choices: str = "") -> Any:
    """Return a field of `Options`. `choices` lists any fixed valid values, separated by spaces."""
    return field(default=default, metadata={"help": help_text, "choices": choices.split()})


@dataclass(frozen=True)
class Options:
    """Validated reading options. Each field's metadata holds its help and its choices."""

    language: str | None = _declare_option("A built-in spelling, by ISO 639 code or English name.")
    vowels: str | None = _declare_option(
        'The vowels as spelled, with IPA values where they differ: "a e i ä=æ".'
    )
    profile: str | None = _declare_option("A CLDF orthography profile, in place of --vowels.")
    variety: str | None = _declare_option(
        "Which language of a CLDF dataset or a table; all pools a table's rows."
    )
    format: str | None = _declare_option(
        "Such as text, list, segments, table or dictionary, where it is not recognised.", choices=FORMAT_NAMES
    )
    column: str | None = _declare_option(
        "The column of words, by name or by number from 1, or several with commas."
    )
    count_column: str | None = _declare_option("The column of counts, by name or number; none for no counts.")
    stem_column: str | None = _declare_option("The column that says which words share a stem.")
    where: tuple[str, ...] = _declare_option("COLUMN=VALUE: read only these rows. May be repeated.", ())
    tier: str | None = _declare_option(
        "Of an ELAN file, a TextGrid or their tables; in CHAT, a speaker. Or several: A,B."
    )
    sheet: str | None = _declare_option("Which sheet of a workbook, or several with commas, or all.")
    encoding: str | None = _declare_option("Of a file that is not UTF-8, such as windows-1254.")
    count: str = _declare_option(
        "types (the default) counts each distinct word once; tokens, each time.", "types", "types tokens"
    )
    monosyllables: bool = _declare_option("Keep words with one vowel.", False)
    long_vowels: str = _declare_option(
        "Whether aa is one a (merge, the default), two (split) or distinct.", "merge", "merge split distinct"
    )
    diphthongs: str = _declare_option(
        "A diphthong counts as its nucleus (the default), or is split.", "nucleus", "nucleus split"
    )
    hyphens: str | None = _declare_option(
        "A hyphen parts words (split, the default) or morphemes (join).", choices="split join"
    )
    unsegmented: bool = _declare_option("Read each line as one utterance, without word breaks.", False)

    @classmethod
    def from_keywords(cls, **keywords: Any) -> Self:
        """Validate and normalise a user's keyword arguments. None selects the default."""
        values: dict[str, Any] = {}
        for name, value in keywords.items():
            if name not in OPTION_FIELDS:
                raise InputError(
                    f"There is no reading option {name!r}. The options are {', '.join(OPTION_FIELDS)}."
                )
            if value is not None:
                values[name] = _normalise_value(name, value)
        if "vowels" in values and "profile" in values:
            raise InputError("--vowels and --profile are mutually exclusive. Give one of them.")
        return cls(**values)

    def to_keywords(self) -> dict[str, Any]:
        """Return the options that differ from their defaults, as keyword arguments of `read`."""
        return {name: value for name, value in vars(self).items() if value != OPTION_FIELDS[name].default}


OPTION_FIELDS = {option.name: option for option in fields(Options)}


def format_flag(name: str) -> str:
    """Return the command-line flag of the option `name`."""
    return "--" + name.replace("_", "-")


def format_option_docs() -> str:
    """Return the options as the entries of a section of a function's NumPy-style docstring."""
    entries = []
    for name, option in OPTION_FIELDS.items():
        choices = ", ".join(map(repr, option.metadata["choices"]))
        value_type = f"{{{choices}}}" if choices else type(option.default).__name__.replace("NoneType", "str")
        entries.append(
            f"{name} : {value_type}, default {option.default!r}\n        {option.metadata['help']}"
        )
    return "\n    ".join(entries)


def _parse_conditions(where: Any) -> tuple[str, ...]:
    """Return `where`, which is a string, a sequence or a mapping, as COLUMN=VALUE strings."""
    if isinstance(where, dict):
        where = [
            f"{column}={value}"
            for column, values in where.items()
            for value in (values if isinstance(values, list | tuple | set) else [values])
        ]
    conditions = tuple(map(str, where)) if isinstance(where, list | tuple) else (str(where),)
    for condition in conditions:
        if "=" not in condition[1:]:
            raise InputError(f"--where cannot be {condition!r}. Write COLUMN=VALUE, as in --where pos=noun.")
    return conditions


def _normalise_value(name: str, value: Any) -> str | bool | tuple[str, ...]:
    """Return `value` converted to the type of the option `name`, and checked against its choices."""
    if OPTION_FIELDS[name].type is bool:
        return bool(value)
    if name == "vowels" and isinstance(value, dict):
        return " ".join(f"{letter}={ipa}" for letter, ipa in value.items())
    if name == "vowels" and isinstance(value, list | tuple | set | frozenset):
        return " ".join(sorted(map(str, value)))
    if name == "where":
        return _parse_conditions(value)
    if isinstance(value, list | tuple):  # columns, tiers or sheets
        value = ",".join(map(str, value))
    text = os.fspath(value) if isinstance(value, os.PathLike) else str(value)
    choices = OPTION_FIELDS[name].metadata["choices"]
    if not choices:
        return text
    if text.lower() not in choices:
        raise InputError(f"{format_flag(name)} cannot be {text!r}. Choose one of {', '.join(choices)}.")
    return text.lower()
