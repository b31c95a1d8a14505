import pytest
from hypothesis import given
from hypothesis import strategies as st

from vharmony import InputError
from vharmony.datasets.alternations.pairs import read_pairs

EXPECTED = [("kalA", "kala"), ("kølA", "køle"), ("tutA", "tuta")]


@pytest.fixture
def read_pair_text(tmp_path):
    """Return a function that reads pairs from text, as strings."""

    def write_and_read(text):
        (tmp_path / "pairs.txt").write_bytes(text.encode())
        return [("".join(p.underlying), "".join(p.surface)) for p in read_pairs(tmp_path / "pairs.txt")]

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "k a l A\tk a l a\n\nk ø l A\tk ø l e\nt u t A\tt u t a\nk a l A\tk a l a",
        "Word\tUF\tSF\tFreq\nx\tkalA\tkala\t2.0\ny\tkølA\tkøle\t1\nz\ttutA\ttuta\t1\nTotal\t\t\t4\n",
        "\ufeffPairs;;\r\n;;\r\nSurface form;UR (IPA);Gloss\r\nkala;kalA;a\r\nkøle;kølA;\r\ntuta;tutA;c",
        '# a comment\n"/kal-A/","[kala]"\n/køl-A/,[ˈkøle]\n/tut-A/,[tu.ta]\n',
        "kalA kala\nkølA køle\ntutA tuta\n",
        "kala\tkalA\nkøle\tkølA\ntuta\ttutA\n",
        "1\tfish\tkalA\tkala\n2\tlake\tkølA\tkøle\n3\thold\ttutA\ttuta\n",
        "UF,SF,Freq\n,,(per million)\nkalA,kala,1\nUF,SF,Freq\nkølA,køle,1\ntutA,tuta,1\n",
    ],
)
def test_table_layouts_give_the_same_result(read_pair_text, text):
    assert read_pair_text(text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "has no pairs"),
        ("UF\tSF\n", "has no pairs"),
        ("kala\nkele\n", "line 1: expected two columns"),
        ("kala\tkalA\tkala\nkele\tkelA\tkele\n", "found 3.*head them UF and SF"),
        ("UF\tSF\nkalA\tkala\nkelA\t\n", "line 3: a form is missing"),
        ("kalA\tkala\nkelA\n", "line 2: a form is missing"),
        ("stem\tword\nkalA\tkala\nkelA\tkele\n", "line 1: stem and word look like headings"),
        ("UF\tSF\nkalA\tkala\nfish\tkele\n", "line 3: fish and kele agree in no segment"),
        ("in\tout\nkalA\tkala\nkelA\tkele\n", "line 1: .*If that line is a header"),
    ],
)
def test_invalid_or_ambiguous_table_is_refused(read_pair_text, text, message):
    with pytest.raises(InputError, match=message):
        read_pair_text(text)


@given(st.lists(st.sampled_from(["t͡ʃ", "aː", "ɛ́", "kʷ", "ng", "A", "ä", "o:"]), min_size=1, max_size=8))
def test_an_unspaced_form_splits_into_its_segments(segments):
    (pair,) = read_pairs([("".join(segments), segments)], known_segments=["ng"])
    assert pair.underlying == pair.surface == tuple(segments)
