"""Sanitisation of users' text for output to a terminal, or to a file that may be shared."""

import os
import re
from typing import Any

_UNPRINTABLE = re.compile(r"[\x00-\x08\x0b-\x1f\x7f-\x9f\ud800-\udfff]")


def strip_unprintable(text: str) -> str:
    """Return `text` without control codes, and with U+FFFD for the surrogates of a non-UTF-8 file name."""
    return _UNPRINTABLE.sub(lambda match: "\N{REPLACEMENT CHARACTER}" if match[0] > "\xff" else "", text)


def abbreviate_home(text: str) -> str:
    """Return `text` with `~` for the home directory, whose path contains the user's name."""
    if "/" not in text and "\\" not in text:
        return text
    home = os.path.expanduser("~")  # noqa: PTH111  # Path.home() raises if there is no home directory
    components = re.split(r"[\\/]", home.rstrip("\\/"))
    if len(components) < 2:
        return text
    # Windows paths take either slash and ignore case, and messages and JSON double their backslashes.
    pattern = r"[\\/]+".join(map(re.escape, components))
    flags = re.IGNORECASE if components[0] else re.NOFLAG
    return re.sub(rf"""(?<![^\s'"(=]){pattern}(?=[\\/'")]|[.,:]?(?:\s|$))""", "~", text, flags=flags)


def sanitise_text(value: Any) -> Any:
    """Apply `abbreviate_home` and `strip_unprintable` to a string, or to those in a list or dict."""
    if isinstance(value, dict):
        return {key: sanitise_text(item) for key, item in value.items()}
    if isinstance(value, list):
        return [sanitise_text(item) for item in value]
    return strip_unprintable(abbreviate_home(value)) if isinstance(value, str) else value
