"""The conversion of result attributes and exceptions to values that JSON and CSV can hold."""

from dataclasses import fields
from typing import Any

from vharmony.errors import InputError


def serialise_attributes(result: Any, *names: str) -> dict[str, Any]:
    """Return the attributes `names` of `result`, by default its dataclass fields, as JSON values."""
    names = names or tuple(field.name for field in fields(result))
    return {name: _serialise_value(getattr(result, name)) for name in names}


def _serialise_value(value: Any) -> Any:
    """Return `value` with each nested result replaced by its `to_dict()`, and each tuple by a list."""
    if hasattr(value, "to_dict"):
        return value.to_dict()
    if isinstance(value, dict):
        return {key: _serialise_value(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return list(map(_serialise_value, value))
    return value


def format_error(error: Exception) -> str:
    """Return the message of `error`, prefixed by its type unless it is an InputError."""
    return replace_surrogates(
        str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
    )


def replace_surrogates(text: str) -> str:
    """Return `text` with ? for each undecodable byte of a file name, so that it encodes as UTF-8."""
    return text.encode(errors="replace").decode()
