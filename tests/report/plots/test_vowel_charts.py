import io
import warnings

import numpy as np
import pytest

import vharmony as vh
from vharmony.datasets.vowels import Vowel
from vharmony.report.plots.vowel_charts import vowel_chart

VOWELS = [Vowel.from_ipa(ipa) for ipa in "iua"]
EMISSIONS = [[0.6, 0.1, 0.3], [0.2, 0.5, 0.3]]


def get_opacities(figure):
    """Return the alpha of each cell, by panel title."""
    return {panel.get_title(): [cell.get_facecolor()[3] for cell in panel.patches] for panel in figure.axes}


def test_opacities_follow_the_definitions_of_knowles():
    # Three parts of state 0 to one of state 1 give the frequencies .5, .2 and .3.
    alphas = get_opacities(vowel_chart(EMISSIONS, VOWELS, frequencies=[50, 20, 30]))
    assert alphas["State 1, raw"] == pytest.approx([0.2 / 0.6, 0.5 / 0.6, 0.3 / 0.6])
    assert alphas["State 0, normalised"] == pytest.approx(np.array([1.2, 0.5, 1]) / 2.5)
    assert alphas["Neutral"] == pytest.approx([0.8 / 0.6 - 1, 0.6 / 0.5 - 1, 1])


@pytest.mark.parametrize(
    ("kind", "expected"), [("neutral", ["0.40", "0.04–0.76"]), ("raw", ["0.20", "0.02–0.38"])]
)
def test_an_interval_is_on_the_scale_of_its_number(kind, expected):
    probabilities = np.linspace(0, 0.4, 101)
    draws = [[[probability, 1 - probability], [0.5, 0.5]] for probability in probabilities]
    panel = vowel_chart(draws, VOWELS[:2], kinds=[kind]).axes[0]
    assert [text.get_text() for text in panel.texts[1:3]] == expected


def test_every_script_has_glyphs_and_its_ipa():
    vowels = [Vowel.from_ipa(ipa, name) for name, ipa in zip("ەېۆۇۈөɩä", "æeøuyoɪa", strict=True)]
    vowels += [Vowel(name) for name in (r"$\x$", *"bcdfghjklmnpqrst")]
    figure = vowel_chart(np.full((2, 25), 1 / 25), vowels, kinds=["neutral"], title=r"$\y$")
    with warnings.catch_warnings(action="error"):
        figure.savefig(io.BytesIO(), dpi=20)
    texts = {text.get_text() for text in figure.axes[0].texts}
    assert {text for text in texts if text.startswith("[")} == {f"[{ipa}]" for ipa in "æeøuyo"}
    assert len({cell.get_xy() for cell in figure.axes[0].patches}) == 25


@pytest.mark.parametrize("model", ["Mixture", "HMM"])
def test_a_fit_shows_its_neutral_vowel(model):
    patterns = [[0, 0, 2], [2, 0, 0], [0, 2, 0], [1, 1, 2], [2, 1, 1], [1, 2, 1]]
    corpus = vh.Corpus.from_patterns(VOWELS, patterns, [100] * 6)
    tree = vh.fit(getattr(vh, model)(corpus), "em")
    assert get_opacities(vowel_chart(tree, kinds=["neutral"]))["Neutral"] == pytest.approx(
        [0, 0, 1], abs=0.05
    )


@pytest.mark.parametrize(
    ("vowels", "kinds", "message"),
    [(None, ["raw"], "vowels"), (VOWELS[:2], ["raw"], "shape"), (VOWELS, ["plain"], "Cannot draw")],
)
def test_invalid_arguments_raise_input_error(vowels, kinds, message):
    with pytest.raises(vh.InputError, match=message):
        vowel_chart(EMISSIONS, vowels, kinds=kinds)
