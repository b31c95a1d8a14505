"""Atomic file output that never overwrites a user's data.

Every file is written through `replace_atomically`. It refuses to replace a file that this process has read.
Otherwise it replaces only an empty file, or an earlier output of the same `OutputKind`, identified by its
content and not by its name.
"""

import csv
import hashlib
import io
import os
import re
import secrets
import shutil
import sys
import time
import zlib
from collections import Counter
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import IO, Any

from platformdirs import user_cache_path

from vharmony.errors import InputError
from vharmony.text import sanitise_text

type PathLike = str | os.PathLike[str]

FORMULA_PREFIXES = ("=", "+", "-", "@", "\t", "\r")
LATEX_MARK = "% Written by vharmony"
"""The start of the first line of every LaTeX output."""

LEGACY_HEADERS = (
    "system,feature,word,count,vowels,clash",
    "name,verdict,rank,feature,strength,strength_low,strength_high,first_class,second_class,neutral,"
    "secondary_feature,words,words_needed,vowels,reasons,doubts,source,error",
)
"""Headers of earlier releases. A table that retains over half of a header's columns is its successor."""

WORD_LIST_HEADER = ["word", "count"]
"""The header of the disharmonic-words output, which many users' word lists also have."""

_input_file_ids: set[tuple[int, int, int]] = set()


@dataclass(frozen=True)
class OutputKind:
    """A kind of output: its description in messages, and a predicate that identifies its files."""

    description: str
    predicate: Callable[[Path], bool]
    has_variable_columns: bool = False  # if so, `write_csv` refuses to drop a column of the existing file

    def is_kind_of(self, path: Path) -> bool:
        """Return whether the file at `path` is of this kind. An unreadable file is not."""
        with suppress(OSError, csv.Error):
            return self.predicate(path)
        return False


def _read_head(path: Path) -> bytes:
    """Return the first 16 KiB of the file."""
    with path.open("rb") as file:
        return file.read(16384)


def _is_image(path: Path) -> bool:
    """Return whether the file is a PNG, an SVG, or a PDF from Matplotlib. Other PDFs count as documents."""
    head = _read_head(path)
    if head.startswith(b"%PDF-"):
        return b"/Producer (Matplotlib" in path.read_bytes()
    return bool(re.match(rb"\x89PNG|(<\?xml[^>]*>\s*)?(<!DOCTYPE svg[^>]*>\s*)?<svg\b", head))


def _read_netcdf_kind(path: Path) -> str | None:
    """Return "study" or "fit" for a netCDF file that vharmony saved, and None for any other file."""
    if not _read_head(path).startswith(b"\x89HDF"):
        return None
    import h5py

    with h5py.File(path, locking=False) as file:
        if "format_version" not in file.attrs:
            return None
        return "study" if "study" in file.attrs else "fit"


def read_csv_header(path: Path) -> list[str]:
    """Return the columns of a CSV file in the dialect of `write_csv`, or [] for any other file."""
    match = re.match("\ufeff(.*)\r\n", _read_head(path).decode(errors="replace"))
    return next(csv.reader([match[1]]), []) if match else []


def make_table_kind(columns: Sequence[str], optional_columns: Sequence[str] = ()) -> OutputKind:
    """Return the kind of CSV file whose header is `columns`, alone or followed by `optional_columns`.

    The header that an earlier release wrote for the same table is accepted too.
    """
    headers = [[*columns], [*columns, *optional_columns]]
    for legacy_header in LEGACY_HEADERS:
        legacy_columns = legacy_header.split(",")
        if 2 * len({*legacy_columns} & {*columns}) > len(legacy_columns):
            headers.append(legacy_columns)
    return OutputKind("such a table", lambda path: read_csv_header(path) in headers)


def make_partial_table_kind(*columns: str) -> OutputKind:
    """Return the kind of CSV file whose header includes `columns`, for a header that is not known yet."""
    return OutputKind("such a table", lambda path: {*columns} <= {*read_csv_header(path)}, True)


IMAGE = OutputKind("an image", _is_image)
PAGE = OutputKind("a page", lambda path: b'<meta name="generator" content="vharmony' in _read_head(path))
LATEX = OutputKind("a LaTeX table", lambda path: _read_head(path).startswith(LATEX_MARK.encode()))
FIT = OutputKind("a fit", lambda path: _read_netcdf_kind(path) == "fit")
STUDY = OutputKind("a study", lambda path: _read_netcdf_kind(path) == "study")
TABLE = OutputKind("a table", lambda path: bool(read_csv_header(path)))
"""For a preliminary check, before the columns are known. A CSV file from a spreadsheet passes it too."""


def mark_read(source: PathLike | IO[Any]) -> None:
    """Register `source` as an input, so that this process does not replace it under any name."""
    if file_id := _get_file_id(source):
        _input_file_ids.add(file_id)


def _get_file_id(source: Any) -> tuple[int, int, int] | None:
    """Return the device, inode and modification time of a path or an open file, or None."""
    try:
        status = os.stat(source if isinstance(source, str | os.PathLike) else source.fileno())  # noqa: PTH116
    except (OSError, ValueError, AttributeError):
        return None
    return status.st_dev, status.st_ino, status.st_mtime_ns  # the inode of a deleted file is reused


def check_destination(
    path: PathLike, inputs: Iterable[PathLike] = (), kind: OutputKind | None = None
) -> Path:
    """Return `path` resolved, or raise the InputError that `replace_atomically` would, before any work.

    `inputs` are files that have not been read yet. `kind` is the only kind of file that may be replaced.
    """
    target = Path(path).resolve()
    if target.is_dir():
        raise InputError(f"{path} is a folder. Give the path of a file.")
    if not target.parent.is_dir():
        raise InputError(f"Cannot write {path}: there is no folder {target.parent}. Create it first.")
    if target.exists():
        if not target.is_file():
            raise InputError(f"Cannot write {path}: it is not a regular file. Give the path of a file.")
        if _get_file_id(target) in {*_input_file_ids, *map(_get_file_id, (*inputs, sys.stdin))}:
            raise InputError(f"{path} is being read, and writing there would destroy it. Give another name.")
        if not os.access(target, os.W_OK):
            raise InputError(f"Cannot write {path}: the file is read-only. Give another name.")
        if kind and target.stat().st_size and not kind.is_kind_of(target):
            raise InputError(
                f"{path} exists and would be lost: it is not {kind.description} from vharmony. "
                "Give another name, or delete it first."
            )
    if not os.access(target.parent, os.W_OK):
        raise InputError(f"Cannot write {path}: the directory is read-only. Choose another.")
    return target


def _detect_kind(path: Path) -> OutputKind:
    """Return the kind of the file at `path`, or else a kind that matches no file."""
    kinds = (kind for kind in (IMAGE, PAGE, LATEX, STUDY, FIT) if kind.is_kind_of(path))
    return next(kinds, OutputKind("such a file", lambda _: False))


def make_directory(path: PathLike) -> Path:
    """Create the directory `path` and its parents if they do not exist, and return it."""
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise InputError(f"Cannot create the directory {path}: {error.strerror}. Choose another.") from None
    return Path(path)


@contextmanager
def replace_atomically(path: PathLike, kind: OutputKind | None = None) -> Iterator[Path]:
    """Yield a temporary path, which is renamed to `path` if the block raises no exception.

    If `kind` is None, it is detected from the content of the temporary file.
    """
    target = check_destination(path, kind=kind)
    _remove_stale_temporary_files(target.parent)
    temporary_name = f".partial-{_get_host_id()}-{os.getpid()}-{secrets.token_hex(4)}{target.suffix}"
    temporary_path = target.with_name(temporary_name)
    try:
        if target.exists():  # preserve its permissions
            temporary_path.touch(0o600)
            shutil.copymode(target, temporary_path)
        yield temporary_path
        if target.exists():
            check_destination(path, kind=kind or _detect_kind(temporary_path))
        temporary_path.replace(target)
    except OSError as error:
        raise OSError(error.errno, f"Could not write {path}: {error.strerror or error}") from error
    finally:
        temporary_path.unlink(missing_ok=True)


def _get_host_id() -> str:
    """Return the CRC-32 of the host name, in hexadecimal."""
    import platform

    return f"{zlib.crc32(os.fsencode(platform.node())):08x}"


def _remove_stale_temporary_files(directory: Path) -> None:
    """Delete the temporary files of terminated processes on this host, and any that are over a day old."""
    for path in directory.glob(".partial-*"):
        if match := re.fullmatch(
            r"\.partial-([0-9a-f]{8})(?:-(\d{1,9})-[0-9a-f]{8})?(?:\.[^.]*)?", path.name
        ):
            host_id, pid = match.groups()
            with suppress(OSError):
                is_orphaned = host_id == _get_host_id() and pid and _has_terminated(int(pid))
                if is_orphaned or time.time() - path.stat().st_mtime > 86400:
                    path.unlink()


def _has_terminated(pid: int) -> bool:
    """Return whether the process `pid` is known not to exist."""
    if os.name != "posix":  # on Windows, signal 0 is not a no-op
        return False
    try:
        os.kill(pid, 0)
    except ProcessLookupError:
        return True
    return False


def write_text(path: PathLike, text: str) -> None:
    """Write an HTML page, or LaTeX that starts with `LATEX_MARK`."""
    with replace_atomically(path) as temporary_path:
        temporary_path.write_text(text, "utf-8", "replace")


def write_csv(
    path: PathLike, header: Sequence[str], rows: Iterable[Sequence[object]], kind: OutputKind | None = None
) -> None:
    """Write CSV with a UTF-8 byte-order mark, and with cells that resemble formulas escaped.

    `kind` is the kind of file that may be replaced. By default it is a CSV file with the same `header`.
    """
    columns = [str(_escape_csv_formula(name)) for name in header]
    buffer = io.StringIO()
    csv.writer(buffer).writerows([columns, *(map(_escape_csv_formula, row) for row in rows)])
    content = buffer.getvalue().encode("utf-8-sig")

    def is_generated_word_list(existing_path: Path) -> bool:
        """Return whether the file equals `content`, or vharmony wrote it on this computer."""
        existing_content = existing_path.read_bytes()
        return existing_content == content or _get_output_marker_path(existing_content).exists()

    if columns == WORD_LIST_HEADER:
        kind = OutputKind("such a table", is_generated_word_list)
    elif kind and kind.has_variable_columns:
        check_destination(path, kind=kind)
        kind = OutputKind(
            kind.description, lambda existing: Counter(read_csv_header(existing)) <= Counter(columns)
        )
    with replace_atomically(path, kind or make_table_kind(columns)) as temporary_path:
        temporary_path.write_bytes(content)
    if columns == WORD_LIST_HEADER:
        with suppress(OSError):
            marker_path = _get_output_marker_path(content)
            marker_path.parent.mkdir(parents=True, exist_ok=True)
            marker_path.touch()


def _get_output_marker_path(content: bytes) -> Path:
    """Return the path of the empty cache file whose existence records that vharmony wrote `content`."""
    return user_cache_path("vharmony") / "written" / hashlib.sha256(content).hexdigest()


def _escape_csv_formula(cell: object) -> object:
    """Return `cell` sanitised, with a leading apostrophe if a spreadsheet would evaluate it."""
    if not isinstance(cell, str):
        return cell
    text = sanitise_text(cell)
    return f"'{text}" if text.startswith(FORMULA_PREFIXES) else text
