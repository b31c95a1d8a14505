import numpy as np
import pandas as pd
import pytest

import vharmony as vh
from benchmarks.planted import CLASSES, CONSONANTS, simulate_words


@pytest.fixture(scope="module")
def corpus():
    """Back vowels are much more frequent, and the gain is 2."""
    return vh.read(simulate_words(np.random.default_rng(0), 1500, lambda _: 2, lambda _: 1))


def get_first_probabilities(result):
    """Return the mean probability of each item's first form."""
    return [item.probabilities[0].mean for item in result.items]


def test_frequency_affects_the_probabilities_only_with_lexical(corpus):
    items = [("tal-a", "tal+e"), ("*tel + a", "tel + e"), ("tal+a", "tal+o"), ("bad", "pat")]
    result = vh.predict(corpus, items, classes=CLASSES)
    assert get_first_probabilities(result) == pytest.approx([0.88, 0.12, 0.5, 0.5], abs=0.04)
    assert all(
        interval.low < interval.mean < interval.high
        for item in result.items
        for interval in item.probabilities
    )
    assert "bad / pat" in result.notes[0]
    assert get_first_probabilities(
        vh.predict(corpus, items[:2], classes=CLASSES, lexical=True)
    ) == pytest.approx([0.95, 0.27], abs=0.06)


def test_responses_are_compared_and_never_fitted(corpus):
    items = pd.DataFrame(
        {"a": ["tala", "tela", "tola"], "b": ["tale", "tele", "tole"], "c": ["", "teli", ""]}
        | {"x": [30, 0.1, None], "y": [10, 0.4, None], "z": [None, 0.5, None]}
    )
    result = vh.predict(corpus, items, "a,b,c", "x,y,z")
    assert [item.observed for item in result.items] == [(0.75, 0.25), (0.1, 0.4, 0.5), None]
    assert get_first_probabilities(result) == get_first_probabilities(
        vh.predict(corpus, items, ["A", "2", "c"])
    )
    assert result.items[0].error == pytest.approx(abs(get_first_probabilities(result)[0] - 0.75))
    assert result.mean_error == pytest.approx((result.items[0].error + result.items[1].error) / 2)


@pytest.mark.parametrize("classes", [None, "äöy/ie/aou"])
def test_a_neutral_vowel_is_skipped_unless_no_trigger_precedes_it(classes):
    items = [
        ("tatil+la", "tatil+lä"),
        ("tytil+la", "tytil+lä"),
        ("til+la", "til+lä"),
        ("tetil+la", "tetil+lä"),
    ]
    back, *front = get_first_probabilities(vh.predict("finnish", items, classes=classes))
    assert back > 0.7
    assert max(front) < 0.2


def test_total_harmony_is_predicted_and_no_harmony_gives_equal_odds():
    rng = np.random.default_rng(0)
    frames = ["{}{{0}}{}{{1}}{}".format(*rng.choice(list(CONSONANTS), 3)) for _ in range(600)]
    vowels = rng.choice(list("aeiou"), (600, 2))
    copied = [
        frame.format(first, first if rng.random() < 0.9 else second)
        for frame, (first, second) in zip(frames, vowels, strict=True)
    ]
    assert get_first_probabilities(vh.predict(copied, [("toto", "totu")]))[0] > 0.9
    unconstrained = vh.predict(
        [frame.format(*pair) for frame, pair in zip(frames, vowels, strict=True)], [("toto", "toti")]
    )
    assert get_first_probabilities(unconstrained) == pytest.approx([0.5], abs=0.03)
    assert "no clear harmony" in unconstrained.notes[0]


@pytest.mark.parametrize(
    ("changes", "columns", "message"),
    [
        ({}, ("a",), "two or more different columns"),
        ({}, ("a,d",), "no column 'd'"),
        ({}, ("a,b", "x"), "for each of the 2"),
        ({"x": ["many"]}, ("a,b", "x,y"), "no count or share"),
        ({"b": [""]}, ("a,b",), "fewer than two forms"),
        ({"b": ["tälä"]}, ("a,b",), "which corpus lacks"),
        ({"b": ["tl"]}, ("a,b",), "none of the vowels"),
    ],
)
def test_invalid_items_raise_an_error_with_the_cause(corpus, changes, columns, message):
    with pytest.raises(vh.InputError, match=message):
        vh.predict(corpus, {"a": ["tala"], "b": ["tale"], "x": [1], "y": [2]} | changes, *columns)


@pytest.mark.parametrize(
    ("source", "items"), [("corpora/hun.tsv", "hungarian-hayes"), ("wug/turkish-tell.txt", "turkish-zimmer")]
)
def test_predictions_match_published_wug_tests(data, source, items):
    result = vh.predict(
        data / source, data / "wug" / f"{items}.tsv", "first,second", "chose_first,chose_second"
    )
    assert result.mean_error <= 0.15
    assert result.correlation >= 0.8
