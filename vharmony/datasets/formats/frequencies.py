"""The word lists of the optional `wordfreq` package."""

from vharmony.datasets.records import Records
from vharmony.errors import InputError

WORDFREQ_PREFIX = "wordfreq:"


def read_wordfreq(code: str) -> Records:
    """Return wordfreq's small list for the language `code`, with ranks as line numbers."""
    try:
        import wordfreq
    except ImportError:
        raise InputError(
            f"{WORDFREQ_PREFIX}{code} needs an extra: pip install 'vharmony[wordfreq]'."
        ) from None
    available_codes = sorted(wordfreq.available_languages("small"))
    if code not in available_codes:
        raise InputError(f"wordfreq has no list {code!r}. It has {', '.join(available_codes)}.")
    frequencies = wordfreq.get_frequency_dict(code, "small")
    return Records(
        WORDFREQ_PREFIX + code,
        "wordfreq",
        forms=list(frequencies),
        lines=list(range(1, len(frequencies) + 1)),
        counts=[round(frequency * 1e9) for frequency in frequencies.values()],
        notes=["The counts are wordfreq's, in a billion words."],
        segmented=False,
        is_prose=True,
    )
