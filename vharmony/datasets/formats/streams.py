"""Files and standard input as streams of text blocks, within the size limits."""

import codecs
import gzip
import io
import re
import sys
import zlib
from collections.abc import Iterable, Iterator
from contextlib import ExitStack, contextmanager
from functools import partial
from itertools import chain, islice
from pathlib import Path
from typing import Any

import webencodings

from vharmony.datasets.limits import MAX_FILE_BYTES, MAX_PARSED_BYTES, MAX_WORD_LENGTH, SAMPLE_ROW_COUNT
from vharmony.datasets.records import Records
from vharmony.errors import InputError
from vharmony.files import mark_read

STANDARD_INPUT = "-"
BLOCK_BYTES = 262_144
MAX_HEAD_LINE_LENGTH = 2000
MAX_SEARCH_DISTANCE = 100_000  # characters between consecutive items in `find_line_numbers`
MAX_DEFLATE_RATIO = 1032
GZIP_MAGIC = b"\x1f\x8b"
ZIP_MAGIC = b"PK\x03\x04"
BINARY_FORMATS = {
    b"%PDF-": "a PDF file",
    b"{\\rtf": "a rich-text document",
    b"\xd0\xcf\x11\xe0": "an old Excel or Word file",
    b"BZh91AY": "a bzip2 archive",
    b"\xfd7zXZ": "an xz archive",
    b"\x89HDF": "a netCDF file",
    b"ooBinary": "a binary Praat file",
}


def get_source_name(source: str) -> str:
    """Return the name in messages of `source`, a path or `-`."""
    return "standard input" if source == STANDARD_INPUT else source


@contextmanager
def open_source(source: str) -> Iterator[Any]:
    """Yield a binary file that supports `peek`, decompressed if it is gzipped."""
    name = get_source_name(source)
    try:
        with ExitStack() as stack:
            file: Any
            byte_count = 0
            if source == STANDARD_INPUT:
                file = sys.stdin.buffer
            else:
                byte_count = Path(source).stat().st_size
                check_size(byte_count, source)
                mark_read(source)
                file = stack.enter_context(Path(source).open("rb"))
            file = file if hasattr(file, "peek") else io.BufferedReader(file)
            if file.peek(2).startswith(GZIP_MAGIC):
                file = stack.enter_context(gzip.GzipFile(fileobj=file))
                if byte_count * MAX_DEFLATE_RATIO > MAX_FILE_BYTES:
                    # Decompression alone reaches the limit far sooner than reading the words would.
                    check_size(file.seek(MAX_FILE_BYTES + 1), source)
                    file.rewind()
            yield file
    except (gzip.BadGzipFile, zlib.error, EOFError) as error:
        raise InputError(f"{name} is a damaged gzip file ({error}). Compress it again.") from None
    except OSError as error:
        raise InputError(f"Cannot read {name}: {error.strerror}. Check the path.") from None


def check_size(byte_count: int, name: str, max_bytes: int | None = None) -> None:
    """Raise InputError if `byte_count` exceeds `max_bytes`, which defaults to `MAX_FILE_BYTES`."""
    max_bytes = max_bytes or MAX_FILE_BYTES
    if byte_count > max_bytes:
        raise InputError(
            f"{name} exceeds the limit of {max_bytes // 10**6:,} MB. Give a part of it, or a table of "
            "its words and their counts."
        )


@contextmanager
def wrap_parser_errors(name: str, problem: str, remedy: str) -> Iterator[None]:
    """Convert to InputError whatever a library's parser raises on the malformed file `name`."""
    try:
        yield
    except (InputError, MemoryError, ImportError):
        raise
    except Exception as error:
        raise InputError(f"{name} is {problem} ({str(error)[:200]}). {remedy}.") from None


def make_length_error(name: str, line: int) -> InputError:
    """Return the error for a word or row that exceeds `MAX_WORD_LENGTH`."""
    return InputError(
        f"{name}, line {line}: a word or row is longer than the limit of {MAX_WORD_LENGTH:,} characters. "
        "Check that this is a file of words, and split the line."
    )


def find_line_numbers(content: str, items: Iterable[str]) -> Iterator[int]:
    """Yield the line in `content` of each of `items` in turn, for a parser that reports no line numbers.

    An item that is not within `MAX_SEARCH_DISTANCE` of the previous one gets the line of that one.
    """
    line = 1
    offset = 0
    for item in items:
        start = content.find(item, offset, offset + MAX_SEARCH_DISTANCE)
        if start >= 0:
            line += content.count("\n", offset, start + 1)
            offset = start + 1
        yield line


def decode_blocks(file: Any, name: str, encoding: str | None) -> Iterator[str]:
    """Yield `file` as blocks of text with universal newlines. A byte-order mark overrides `encoding`."""
    for magic, description in BINARY_FORMATS.items():
        if file.peek(8).startswith(magic):
            raise InputError(f"{name} is {description}. Save its words as plain text, CSV or xlsx.")
    newline_decoder = io.IncrementalNewlineDecoder(None, translate=True)
    line = 1
    try:
        blocks, _ = webencodings.iter_decode(
            _read_blocks(file, name), _look_up_encoding(encoding or "utf-8"), errors="strict"
        )
        for block in map(newline_decoder.decode, blocks):
            if "\0" in block:
                raise InputError(
                    f"{name}, line {line + block.count('\n', 0, block.index('\0'))}: a zero byte. This is "
                    "not text, or it is UTF-16 or UTF-32, which needs --encoding utf-16-le or the like."
                )
            line += block.count("\n")
            yield block
    except UnicodeDecodeError as error:
        raise InputError(
            f"{name}, line {line + error.object.count(b'\n', 0, error.start)}: the byte "
            f"0x{error.object[error.start]:02X} is not {encoding or 'UTF-8'}. Name the file's encoding with "
            "--encoding, such as windows-1252 (Western), windows-1254 (Turkish) or windows-1251 (Cyrillic)."
        ) from None


def _read_blocks(file: Any, name: str) -> Iterator[bytes]:
    """Yield the bytes of `file` in blocks, up to `MAX_FILE_BYTES`."""
    byte_count = 0
    for block in iter(partial(file.read, BLOCK_BYTES), b""):
        byte_count += len(block)
        check_size(byte_count, name)
        yield block


def _look_up_encoding(name: str) -> webencodings.Encoding:
    """Return the text encoding `name`. Raises InputError if Python has none of that name."""
    try:
        "a".encode(name)  # rejects codecs that are not text encodings
        return webencodings.Encoding(name, codecs.lookup(name))
    except (LookupError, ValueError):
        raise InputError(f"--encoding {name} is not known. Try utf-8, latin-1 or windows-1254.") from None


class TextStream:
    """Blocks of text that can be iterated once. `head` has the first non-blank lines."""

    def __init__(self, name: str, blocks: Iterator[str]) -> None:
        first_blocks = []
        character_count = 0
        for block in blocks:
            first_blocks.append(block)
            character_count += len(block.strip())
            if character_count >= BLOCK_BYTES // 8:
                break
        self.name = name
        self.blocks = chain(first_blocks, blocks)
        lines = filter(str.strip, "".join(first_blocks).split("\n"))
        self.head = [line[:MAX_HEAD_LINE_LENGTH] for line in islice(lines, SAMPLE_ROW_COUNT)]

    def read_all(self) -> str:
        """Return the entire text, up to `MAX_PARSED_BYTES`, for a parser that holds it in memory."""
        blocks = list(islice(self.blocks, MAX_PARSED_BYTES // BLOCK_BYTES + 2))
        check_size((len(blocks) - 1) * BLOCK_BYTES, self.name, MAX_PARSED_BYTES)
        return "".join(blocks)

    def iterate_blocks(self, delimiters: str = "\n") -> Iterator[tuple[int, str]]:
        """Yield blocks that end at one of `delimiters`, each with the number of its first line."""
        line = 1
        remainder = ""
        for block in chain(self.blocks, "\n"):
            text = remainder + block
            end = max(map(text.rfind, delimiters)) + 1
            remainder = text[end:]
            yield line, text[:end]
            line += text.count("\n", 0, end)
            if len(remainder) > MAX_WORD_LENGTH:
                raise make_length_error(self.name, line)

    def iterate_lines(self) -> Iterator[tuple[int, str]]:
        """Yield each non-blank line with its number."""
        for first_number, text in self.iterate_blocks():
            for number, line in enumerate(text.split("\n"), first_number):
                if line.strip():
                    yield number, line

    def match_lines(
        self, records: Records, pattern: str, expected: str
    ) -> Iterator[tuple[int, re.Match[str]]]:
        """Yield the number and the match of each line that matches `pattern`.

        Comments, and other lines before the first match, are added to `records.skipped`. A later line that
        does not match raises an InputError that quotes the description `expected`.
        """
        match_line = re.compile(pattern).fullmatch
        has_matched = False
        for number, line in self.iterate_lines():
            if line.startswith(("#", ";;;")):
                records.add_skipped("comment", line, number)
            elif match := match_line(line):
                has_matched = True
                yield number, match
            elif has_matched:
                raise self.make_syntax_error(number, expected)
            else:
                records.add_skipped("title", line, number)

    def make_syntax_error(self, line: int, expected: str) -> InputError:
        """Return the error for a line that does not fit the description `expected`."""
        return InputError(f"{self.name}, line {line}: this is not {expected}. Correct the line.")
