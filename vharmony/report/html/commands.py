"""The command line that reproduces a page."""

import shlex
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np

from vharmony.datasets.corpus import Corpus
from vharmony.datasets.reading import read
from vharmony.errors import InputError
from vharmony.evaluation.diagnosis import System
from vharmony.models.classes import Classes
from vharmony.text import abbreviate_home


def format_arguments(sources: Sequence[str], options: Mapping[str, Any]) -> str:
    """Return `sources` and `options` quoted for a POSIX shell. A tuple value repeats its option."""
    arguments = [
        _quote_argument(f"./{source}" if source.startswith("-") and source != "-" else source)
        for source in sources
    ]
    for name, values in options.items():
        for value in values if isinstance(values, tuple) else (values,):
            arguments.append(f"--{name.replace('_', '-')}")
            if value is not True:
                arguments.append(_quote_argument(str(value)))
    return " ".join(arguments)


def format_classes_option(classes: Classes | System) -> str:
    """Return `classes` in the syntax of `--classes`."""
    if isinstance(classes, System):
        classes = classes.feature or (classes.classes[0], tuple(classes.neutral), classes.classes[1])
    if isinstance(classes, str):
        return classes
    return "/".join((part if isinstance(part, str) else " ".join(part)) or "-" for part in classes)


def is_reproducible(corpus: Corpus) -> bool:
    """Return whether reading the source of `corpus` with its options yields the same words and counts."""
    source = corpus.options.get("source")
    options = corpus.reading
    # A pipe cannot be read twice.
    if not source or source == "-" or Path(source).is_fifo() or options.unsegmented:
        return False
    try:
        reread = read(source, **options.to_keywords())
    except InputError:
        return False
    return reread.words == corpus.words and np.array_equal(reread.word_counts, corpus.word_counts)


def _quote_argument(argument: str) -> str:
    """Return `argument` shell-quoted, with an unquoted ~ for the home directory, which names the user."""
    abbreviated = abbreviate_home(argument)
    if abbreviated != argument and abbreviated.startswith("~\\"):  # a Windows path
        abbreviated = abbreviated.replace("\\", "/")
    return "~/" + shlex.quote(abbreviated[2:]) if abbreviated.startswith("~/") else shlex.quote(abbreviated)
