"""Running text, and files with one entry per line."""

from collections import Counter
from collections.abc import Sequence
from itertools import islice, takewhile

from vharmony.datasets.formats import headers
from vharmony.datasets.formats.rows import Row
from vharmony.datasets.formats.streams import TextStream
from vharmony.datasets.limits import SAMPLE_ROW_COUNT
from vharmony.datasets.notation import count_letters, is_segmented
from vharmony.datasets.records import Records

MIN_ENTRIES_BELOW_TITLE = 7
_AMBIGUOUS_HEADINGS = ("ipa", "lemma", "item", "term")  # also words, so headings only with a capital


def read_records(stream: TextStream, format_name: str, unsegmented: bool) -> Records:
    """Return the distinct raw tokens or lines, counted in one streaming pass. They are cleaned later."""
    is_prose = format_name == "text"
    is_tokenised = is_prose and not unsegmented
    is_delimiter = str.isspace if is_tokenised else "\n".__eq__
    records = Records(stream.name, format_name, segmented=format_name == "segments", is_prose=is_prose)
    counts: Counter[str] = Counter()
    for line, block in stream.iterate_blocks(" \n\t\u00a0" if is_tokenised else "\n"):
        previous_type_count = len(counts)
        counts.update(block.split() if is_tokenised else filter(None, block.split("\n")))
        # A Counter's keys are in insertion order, so one scan of the block finds the lines of the new ones.
        new_forms = list(islice(reversed(counts), len(counts) - previous_type_count))
        text = f"\n{block}"
        offset = 1
        for form in reversed(new_forms):
            start = text.find(form, offset)
            while not (is_delimiter(text[start - 1]) and is_delimiter(text[start + len(form)])):
                start = text.find(form, start + 1)
            line += text.count("\n", offset, start)
            records.lines.append(line)
            offset = start
    records.forms = list(counts)
    records.counts = list(counts.values())
    return records if is_prose or unsegmented else _drop_preamble(records)


def _drop_preamble(records: Records) -> Records:
    """Return a list's `records` without its title, header and comments."""
    entries = list(islice(filter(str.strip, records.forms), SAMPLE_ROW_COUNT))
    preamble = set(entries[: _measure_preamble(entries, bool(records.segmented))])
    for row, entry in enumerate(records.forms):
        if entry in preamble:
            records.add_skipped("title or header", entry, records.lines[row])
            records.counts[row] -= 1
        if (
            entry.startswith("#")
            and records.counts[row]
            and not (records.segmented and is_segmented([entry]))
        ):
            records.add_skipped("comment", entry, records.lines[row], records.counts[row])
            records.counts[row] = 0
    return (
        records.take_rows([row for row, count in enumerate(records.counts) if count])
        if records.skipped
        else records
    )


def _measure_preamble(entries: Sequence[str], segmented: bool) -> int:
    """Return the number of `entries` above the words: those up to a header, or the only phrases."""

    def is_phrase(entry: str) -> bool:
        """Return whether `entry` could be a title, not a word."""
        if segmented:
            return max(map(count_letters, entry.split())) > 3
        return len(entry.split()) > 1 or entry.startswith("#")

    title_count, has_header = headers.find_header(
        [Row(0, [entry.strip()]) for entry in entries], headers.SINGLE_COLUMN
    )
    heading = entries[title_count].strip() if has_header else ""
    if headers.normalise_heading(heading) in headers.SINGLE_COLUMN and (
        segmented or heading not in _AMBIGUOUS_HEADINGS
    ):
        return title_count + 1
    title_count = len(list(takewhile(is_phrase, entries)))
    body = [entry for entry in entries[title_count:] if not entry.startswith("#")]
    is_list = len(body) >= MIN_ENTRIES_BELOW_TITLE and not any(map(is_phrase, body))
    return title_count if is_list and len(body) > title_count else 0
