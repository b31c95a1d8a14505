"""CHAT, the transcript format of CHILDES and TalkBank."""

import re
from collections.abc import Sequence

from vharmony.datasets.formats.streams import TextStream, find_line_numbers, wrap_parser_errors
from vharmony.datasets.limits import exceeds_fraction
from vharmony.datasets.options import Options
from vharmony.datasets.records import Records


def has_signature(head: Sequence[str]) -> bool:
    """Return whether the lines `head` have a CHAT header, or are mostly speakers' and dependent tiers."""
    has_header = any(re.match(r"@(?:UTF8|Begin)\s*$|@Participants:", line) for line in head)
    return has_header or (
        head[0][0] == "*" and exceeds_fraction(re.match(r"[*%]\w+:\s", line) for line in head)
    )


def read_records(stream: TextStream, options: Options) -> Records:
    """Return the speakers' words, without retracings, fillers and unintelligible speech."""
    from rustling.chat import CHAT

    # Editors convert the tab after a speaker's code to spaces.
    content = re.sub(r"(?m)^([*%][^:\s]+:|(?= +\S))[ \t]*", "\\1\t", stream.read_all())
    with wrap_parser_errors(stream.name, "no readable CHAT transcript", "Check it with CLAN"):
        transcript = CHAT.from_strs([content], parallel=False, strict=False, mor_tier=None, gra_tier=None)
    utterances = [utterance for utterance in transcript.utterances() if utterance.participant]
    lines = find_line_numbers(content, [f"*{utterance.participant}:" for utterance in utterances])
    rows = (
        (token.word, line, 1, [str(utterance.participant)])
        for utterance, line in zip(utterances, lines, strict=True)
        for token in utterance.tokens or ()
        if any(map(str.isalnum, token.word))
    )
    records = Records(stream.name, "chat", segmented=False, is_prose=True, tier_column="speaker")
    return records.set_rows(rows, ["speaker"])
