import io
import itertools
import warnings

import vharmony as vh
from vharmony.datasets.vowels import Vowel
from vharmony.report.plots.pmi import heat_map

VOWELS = [Vowel.from_ipa(ipa, name) for name, ipa in zip("اەۇۈ", "ɑæuy", strict=True)]
CORPUS = vh.Corpus.from_patterns(
    VOWELS, [*itertools.product([0, 2], repeat=2), *itertools.product([1, 3], repeat=2)] * 20, name=r"$\x$"
)


def test_classes_form_blocks_and_under_attested_pairs_are_boxed():
    figure = heat_map(vh.pmi(CORPUS))
    with warnings.catch_warnings(action="error"):
        figure.savefig(io.BytesIO(), dpi=20)
    panel = figure.axes[0]
    assert [label.get_text()[-2] for label in panel.get_xticklabels()] == list("yæɑu")
    boxed = {tuple(round(x) for x in box.get_center()) for box in panel.patches}
    assert boxed == {(x, y) for x in range(4) for y in range(4) if x // 2 != y // 2}


def test_phi_map_prints_the_coefficients():
    first_row = heat_map(vh.phi(CORPUS)).axes[0].texts[:4]
    assert [text.get_text() for text in first_row] == ["0.33", "-0.33", "0.33", "-0.33"]
