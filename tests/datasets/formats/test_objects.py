import io
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest

import vharmony as vh
from tests.datasets.helpers import COUNTS, WORDS, format_table, get_counts, get_tiers

FRAME = pd.DataFrame({"gloss": "thing", "word": WORDS, "count": COUNTS.values()})
TOKENS = list(Counter(COUNTS).elements())
SOURCES = {
    "list": lambda: TOKENS,
    "generator": lambda: iter(TOKENS),
    "array": lambda: np.array(TOKENS),
    "mapping": lambda: COUNTS,
    "pairs": COUNTS.items,
    "rows": lambda: [(count, word) for word, count in COUNTS.items()],
    "records": lambda: FRAME.to_dict("records"),
    "lines": lambda: [f"{word}\t{count}\n" for word, count in COUNTS.items()],
    "series": lambda: pd.Series([*TOKENS, None]),
    "value counts": lambda: pd.Series(TOKENS).value_counts(),
    "frame": lambda: FRAME,
    "nullable frame": FRAME.convert_dtypes,
    "named index": lambda: FRAME.set_index("word"),
    "bare index": lambda: pd.DataFrame({"count": COUNTS}),
    "text file": lambda: io.StringIO(format_table()),
    "binary file": lambda: io.BytesIO(format_table().encode()),
}


@pytest.mark.parametrize("kind", SOURCES)
def test_python_objects_give_the_same_counts(kind):
    assert get_counts(vh.read(SOURCES[kind]())) == COUNTS


def test_sequences_of_segments_are_read():
    words = [["k", "aː", "l", "a"], ["m", "e", "n", "i"]]
    for source in (words, pd.DataFrame({"segments": words})):
        assert get_tiers(vh.read(source)) == {"k aː l a": "a a", "m e n i": "e i"}


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        (None, "Cannot read words"),
        ([], "empty"),
        ({"talo": "house"}, "whole number"),
        ({"talo": 1.234, "kylä": 2}, "whole number"),
        (pd.DataFrame({"word": ["talo", "kylä"], "count": [1.234, 2]}), "whole number"),
        ([("obiri", "dog"), ("wari", "house")], "--column"),
        ([object()], "not a word"),
    ],
)
def test_invalid_or_ambiguous_objects_are_refused(source, cause):
    with pytest.raises(vh.InputError, match=cause):
        vh.read(source)


def test_wordfreq_list_is_read():
    pytest.importorskip("wordfreq")
    corpus = vh.read("wordfreq:tr")
    assert set(corpus.names) == set("aeıioöuü")
    assert get_tiers(corpus)["için"] == "i i"
    with pytest.raises(vh.InputError, match="no list 'xx'"):
        vh.read("wordfreq:xx")


def test_missing_wordfreq_error_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "wordfreq", None)
    with pytest.raises(vh.InputError, match=r"vharmony\[wordfreq\]"):
        vh.read("wordfreq:fi")
