"""`read`: conversion of any source of words to a Corpus.

The stages are: bytes → records (`formats`) → selected rows (`selection`) → words and morphemes (`notation`,
`cleaning`) → segments and vowels (`spelling`, `tiers`) → Corpus. `encoding_checks` and `checks` change
nothing, and may raise InputError.
"""

# os.path, unlike pathlib, treats an empty or overlong path as one that does not exist.
# ruff: noqa: PTH110, PTH111, PTH112, PTH113
import os
from dataclasses import replace
from difflib import get_close_matches
from pathlib import Path
from typing import Any

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.formats import cldf
from vharmony.datasets.formats.files import read_file
from vharmony.datasets.formats.frequencies import WORDFREQ_PREFIX, read_wordfreq
from vharmony.datasets.formats.objects import read_object
from vharmony.datasets.formats.streams import STANDARD_INPUT
from vharmony.datasets.lexicon import Lexicon
from vharmony.datasets.options import Options, format_option_docs
from vharmony.datasets.records import Records
from vharmony.datasets.samples import SAMPLES, get_sample_path
from vharmony.datasets.selection import select_variety, split_varieties
from vharmony.datasets.spelling.builtin import load_languages
from vharmony.errors import InputError


def read(source: Any, **options: Any) -> Corpus:
    """Read words, and project them onto their vowels.

    Parameters
    ----------
    source : str, path-like, iterable, mapping, data frame, file object or Corpus
        A path, `-` for standard input, a sample such as `finnish`, `wordfreq:fi`, an iterable of words, a
        mapping from words to counts, a data frame, an open file, or a Corpus.
    **options
        The reading options below, which are also those of the commands. None selects the default. `vowels`
        may also be a list or a mapping from letters to IPA; `where` one string, a list or a mapping; and
        `column`, `tier` and `sheet` lists.

    Returns
    -------
    Corpus
        The words, their vowel tiers, and the other columns of the source.

    Other Parameters
    ----------------
    {options}
    """
    user_options = Options.from_keywords(**options)
    if isinstance(source, Corpus):
        changes = {
            name: value
            for name, value in options.items()
            if getattr(user_options, name) != getattr(source.reading, name)
        }
        return source.with_options(**changes) if changes else source
    name, records, effective_options = read_source(source, user_options)
    variety, records = select_variety(records, user_options)
    if variety and (user_options.variety or records.format == "cldf"):
        name = variety
    return Corpus.from_lexicon(
        Lexicon.from_records(records, effective_options), user_options, _get_path(source), name
    )


read.__doc__ = (read.__doc__ or "").format(options=format_option_docs())


def read_varieties(source: Any, **options: Any) -> dict[str, Corpus | InputError]:
    """Return each language of `source` by name, in one pass. If there are several, an error is a value."""
    if isinstance(source, Corpus):
        return {source.name: read(source, **options)}
    user_options = Options.from_keywords(**options)
    source_name, records, effective_options = read_source(source, user_options)
    varieties = split_varieties(records, user_options)
    corpora: dict[str, Corpus | InputError] = {}
    for variety, variety_records in varieties.items():
        variety_options = replace(user_options, variety=variety) if len(varieties) > 1 else user_options
        name = variety if variety and (variety_options.variety or records.format == "cldf") else source_name
        try:
            lexicon = Lexicon.from_records(variety_records, effective_options)
            corpora[name] = Corpus.from_lexicon(lexicon, variety_options, _get_path(source), name)
        except InputError as error:
            corpora[name] = error
    errors = [value for value in corpora.values() if isinstance(value, InputError)]
    if errors and len(corpora) == 1:
        raise errors[0]
    if 2 * len(errors) > len(corpora) and not is_cldf(source):  # a table about languages, not of their words
        raise InputError(f"{len(errors)} of the table's {len(corpora)} languages cannot be read. {errors[0]}")
    return corpora


def is_cldf(source: Any) -> bool:
    """Return whether `source` is a directory or a JSON file, and so is read as a CLDF dataset."""
    path = _get_path(source)
    if not path or _is_sample(path):
        return False
    return os.path.isdir(path) or (os.path.isfile(path) and Path(path).suffix.lower() == ".json")


def read_source(source: Any, options: Options) -> tuple[str, Records, Options]:
    """Return the name and the records of `source`, and `options` with any language that it implies."""
    path = _get_path(source)
    if path is None:
        return "corpus", read_object(source, options), options
    if options.format == "cldf" or (options.format is None and is_cldf(path)):
        return Path(path).name, cldf.read_records(Path(path), options), options
    if path == STANDARD_INPUT or (os.path.exists(path) and not _is_sample(path)):
        name = "stdin" if path == STANDARD_INPUT else Path(path.removesuffix(".gz")).stem
        return name, read_file(path, options), options
    name = path.lower()
    if name in SAMPLES:
        records = replace(read_file(str(get_sample_path(name)), Options()), name=name, notes=[])
        return name, records, replace(options, language=options.language or SAMPLES[name])
    if path.startswith(WORDFREQ_PREFIX):
        alias = path.removeprefix(WORDFREQ_PREFIX)
        code = next((language.code for language in load_languages() if alias in language.aliases), None)
        return alias, read_wordfreq(alias), replace(options, language=options.language or code)
    suggestions = get_close_matches(name, SAMPLES, n=1)
    hint = f"Did you mean {suggestions[0]}?" if suggestions else f"The samples are {', '.join(SAMPLES)}."
    raise InputError(f"There is no file or sample named {path[:200]!r}. {hint}")


def _get_path(source: Any) -> str | None:
    """Return `source` with `~` expanded if it is a string or a path, and otherwise None."""
    return os.path.expanduser(source) if isinstance(source, str | os.PathLike) else None


def _is_sample(source: str) -> bool:
    """Return whether `source` names a sample. A file or a CLDF dataset of that name takes precedence."""
    path = Path(source)
    return source.lower() in SAMPLES and not path.is_file() and not cldf.find_dataset_files(path)
