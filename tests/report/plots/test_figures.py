import io
import subprocess
import sys
import warnings
from dataclasses import replace

import numpy as np
import pytest
from matplotlib.figure import Figure
from matplotlib.text import Text

import vharmony as vh
from vharmony.report.plots.harmony import feature_strengths, vowel_classes
from vharmony.report.plots.style import escape_text


def get_texts(figure):
    """Return every string in `figure`."""
    return [text.get_text() for text in figure.findobj(Text)]


def test_the_plots_load_on_first_use():
    code = "import sys, vharmony as vh; assert vh.plots.__all__ and 'matplotlib' not in sys.modules"
    subprocess.run([sys.executable, "-c", code], check=True)
    assert all(callable(getattr(vh.plots, name)) for name in vh.plots.__all__)


@pytest.mark.parametrize("sample", ["uyghur", "tuvan", "kabiye"])
def test_arabic_cyrillic_and_ipa_letters_are_all_drawn(sample):
    result = vh.diagnose(sample)
    figure = vh.plots.transitions(result)
    with warnings.catch_warnings(action="error"):
        figure.savefig(io.BytesIO(), format="png", dpi=30)
    assert all(any(name in text for text in get_texts(figure)) for name in result.corpus.names)


def test_transitions_show_the_posterior_means(finnish):
    means = finnish.trees["hmm"]["posterior"]["transitions"].mean(("chain", "draw")).to_numpy()
    cells = [text for text in vh.plots.transitions(finnish).axes[0].texts if " to " not in text.get_text()]
    cell_texts = {tuple(np.round(text.get_position()[::-1])): text.get_text() for text in cells}
    assert cell_texts == {index: f"{mean:.2f}" for index, mean in np.ndenumerate(means)}
    mean_marker = vh.plots.self_transitions(finnish).axes[0].lines[-1]
    assert mean_marker.get_xydata()[0] == pytest.approx(means.diagonal())


def test_the_pair_check_plots_the_counts_of_the_words(finnish):
    marks = vh.plots.pair_check(finnish, "hmm").axes[0].lines[-2:]
    corpus = finnish.corpus
    pairs = sum((len(tier) - 1) * count for tier, count in zip(corpus.patterns, corpus.counts, strict=True))
    assert sum((line.get_ydata() ** 2).sum() for line in marks) == pytest.approx(pairs)
    assert len(vh.plots.pair_check(finnish).axes) == 3


def test_convergence_shows_every_chain_of_the_lowest_ess_parameter(finnish):
    figure = vh.plots.convergence(finnish, "mixture")
    assert len(figure.axes[0].lines) == finnish.fits["mixture"].chains
    assert f"{finnish.fits['mixture'].min_ess:,.0f} effective draws" in figure.get_suptitle()


def test_plots_accept_a_three_state_fit_with_one_draw(finnish):
    tree = vh.fit(vh.HMM(finnish.corpus, states=3), scheme="em", restarts=1, iterations=5)
    for plot in (vh.plots.vowel_chart, vh.plots.transitions, vh.plots.pair_check, vh.plots.convergence):
        assert isinstance(plot(tree), Figure)
    with pytest.raises(vh.InputError, match="Fit two states"):
        vh.plots.self_transitions(tree)


def test_invalid_arguments_raise_input_error(finnish, tmp_path):
    for call, message in (
        (lambda: vh.plots.transitions(finnish.trees["mixture"]), "A mixture has no transitions"),
        (lambda: vh.plots.convergence(finnish.corpus), "not Corpus"),
        (lambda: vh.plots.pair_check(finnish, "hm"), "Choose one of"),
        (lambda: vh.plots.save_figures(finnish, tmp_path, "gif"), "png, pdf, svg"),
        (lambda: vh.plots.save_figure(Figure(), tmp_path / "figure"), "picture format"),
    ):
        with pytest.raises(vh.InputError, match=message):
            call()


def test_a_ranking_escapes_names_and_plots_each_systems_strength(survey):
    language = replace(survey["türkçe"], name=r"$\nonsense{$")
    ranking, classes, difference = vh.plots.figures(
        replace(survey, languages=(language, survey["none"]))
    ).values()
    for figure in (ranking, classes, difference):
        figure.savefig(io.BytesIO(), format="svg")
    for figure, systems in (
        (ranking, language.systems),
        (classes, language.hypotheses + survey["none"].hypotheses),
    ):
        means = np.concatenate([line.get_xdata() for line in figure.axes[0].lines])
        assert means.tolist() == [system.strength.mean for system in systems]
    assert {"backness", "rounding"} < set(get_texts(ranking))
    assert ranking.get_supxlabel() == "No harmony detected: none\n* The fit has not converged for 1 list"
    assert not vh.plots.survey_ranking(replace(survey, languages=(survey["none"],))).axes[0].lines


@pytest.mark.parametrize("copies", [17, 700])
def test_a_ranking_fits_a_page_however_many_lists_it_has(survey, copies):
    languages = tuple(
        replace(language, name=f"{language.name} {copy}")
        for copy in range(copies)
        for language in survey.languages
    )
    figure = vh.plots.survey_ranking(replace(survey, languages=languages))
    assert figure.get_figheight() < 11.7
    assert sum(len(line.get_xdata()) for panel in figure.axes for line in panel.lines) == 3 * copies


def test_heat_map_colours_match_the_cell_values(finnish):
    panel = vh.plots.heat_map(finnish).axes[0]
    (image,) = panel.images
    for text in panel.texts:
        number = np.clip(float(text.get_text()), image.norm.vmin, image.norm.vmax)
        assert image.get_array()[text.get_position()[::-1]] == pytest.approx(number, abs=0.006)
    labels = [float(label.get_text()) for label in image.colorbar.ax.get_yticklabels()]
    assert labels == pytest.approx(image.colorbar.get_ticks(), abs=0.006)


def test_the_harmony_plots_show_the_posterior_values(turkish, no_harmony, total_harmony):
    panel = feature_strengths(turkish).axes[0]
    means = {
        name.get_text(): line.get_xdata()[0]
        for name, line in zip(panel.get_yticklabels(), panel.lines, strict=False)
    }
    assert all(means[system.feature] == system.strength.mean for system in turkish.systems)
    for panel, system in zip(vowel_classes(turkish).axes, turkish.systems, strict=True):
        probabilities = [system.membership[label.get_text()][0] for label in panel.get_xticklabels()]
        assert [bar.get_height() for bar in panel.containers[0]] == pytest.approx(probabilities)
    for result in (no_harmony, total_harmony):
        with pytest.raises(vh.InputError, match="No classes"):
            vowel_classes(result)


def test_a_pdf_is_reproducible_and_has_no_type_3_font(tmp_path):
    for name in ("a.pdf", "b.pdf"):
        figure = Figure()
        figure.suptitle(escape_text("ɯ ө\x07"))
        vh.plots.save_figure(figure, tmp_path / name)
    assert (tmp_path / "a.pdf").read_bytes() == (tmp_path / "b.pdf").read_bytes()
    assert b"/Type3" not in (tmp_path / "a.pdf").read_bytes()
