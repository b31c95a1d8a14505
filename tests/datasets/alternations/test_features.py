import pytest

from vharmony import InputError
from vharmony.datasets.alternations.features import read_features
from vharmony.datasets.alternations.ipa import get_builtin_features

EXPECTED = {"a": {"syl": 1, "back": 1}, "e": {"syl": 1, "back": -1}, "t": {"syl": -1}}


@pytest.fixture
def read_feature_text(tmp_path):
    """Return a function that reads a feature table from text."""

    def write_and_read(text):
        (tmp_path / "features.txt").write_text(text, "utf-8")
        return read_features(tmp_path / "features.txt")

    return write_and_read


@pytest.mark.parametrize(
    "text",
    [
        "SEG\tsyl\tback\na\t+\t+\ne\t+\t-\nt\t-\t0\n",
        "Features;;\n\n;SYL;Back\na;+;+\ne;+;−\nt;–;?\n",
        "syl,back,Segment,Remarks\n1,1,a,open\n1,-1,e,\n-1,,t,a stop\n",
        ",name,ipa,syl,back\n0,ay,a,+,+\n1,ee,e,+,-\n2,tee,t,-,0\nAfter Hayes 2009,,,,\n",
    ],
)
def test_table_layouts_give_the_same_result(read_feature_text, text):
    assert read_feature_text(text) == EXPECTED


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "no feature table"),
        ("a\t+\t+\ne\t+\t-\n", "no feature table"),
        ("SEG\tback\na\t+\ne\tno\n", "line 3: e has the value 'no' for back"),
        ("SEG\tback\na\t+\na\t-\n", "line 3: a has a second row"),
        ("SEG\tback\tBACK\na\t+\t-\n", "'back' heads two columns"),
        ("SEG\tsyl\tback\na\t+\t+\t-\ne\t+\t-\n", "line 2: a has a value under no heading"),
        ("SEG\tback\na\t+\ne\t-\n\t-\n", "line 4: the row has values but no segment"),
    ],
)
def test_invalid_table_is_refused(read_feature_text, text, message):
    with pytest.raises(InputError, match=message):
        read_feature_text(text)


@pytest.mark.parametrize(
    ("feature", "plus", "minus"),
    [
        ("back", "ɑ a o u ɯ ı ɔː", "æ ä e i ø ö y ü"),
        ("round", "o u ø ʊ", "a e ɯ"),
        ("atr", "i e o u é", "ɪ ɛ ɔ ʊ a ẹ e̙"),
        ("voice", "d g ɡ ʤ mb ny", "t kʷ ʧ t͡s ş"),
        ("lat", "l ɫ", "r ɾ"),
        ("syl", "ai̯ aw ã", "i̯ j w"),
    ],
)
def test_built_in_features_have_the_expected_values(feature, plus, minus):
    for segments, value in (plus, 1), (minus, -1):
        assert {s: get_builtin_features(s)[feature] for s in segments.split()} == dict.fromkeys(
            segments.split(), value
        )


@pytest.mark.parametrize("text", ["A", "3", "к", "ev", "ler", "aK", "∅"])
def test_non_ipa_text_has_no_features(text):
    assert get_builtin_features(text) is None
