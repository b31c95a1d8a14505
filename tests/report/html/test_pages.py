import re
from dataclasses import replace
from pathlib import Path

import numpy as np

import vharmony as vh
from vharmony.report.html import tables
from vharmony.report.plots.style import COLOURS

MARKUP_TEXT = """<script>alert(1)<x a="b"> $\\frac{$ 'q' & {{ 7*7 }}"""


def replace_fits(result, fits):
    """Return a copy of the diagnosis `result` with the summaries in `fits` overridden."""
    changed = replace(result)
    vars(changed).update(vars(result), fits=result.fits | fits)
    return changed


def test_the_verdict_and_the_interval_note_fit_the_initial_viewport(finnish, finnish_page, open_page):
    (system,) = finnish.systems
    for width in (360, 1280):
        page = open_page(finnish_page, width)
        assert page.inner_text("h1") == "finnish has vowel harmony"
        assert page.inner_text("#certainty") == "Harmony is almost certain (probability over 0.99)."
        box = page.locator("#key").bounding_box()
        assert box["y"] + box["height"] < 740
    assert "not how sure" in page.inner_text("#key")
    assert "holds the true value with probability 0.9" in page.inner_text("#key")
    assert page.locator(".tile bdi").all_inner_texts() == [
        *system.classes[0],
        *system.neutral,
        *system.classes[1],
    ]
    assert str(system.strength) in page.inner_text(".system")
    assert page.locator("script").count() == 0
    assert page.inner_text("#reproduce pre") == "vharmony diagnose finnish --seed 0 --report page.html"


def test_the_print_layout_fits_a4_and_reports_omitted_words(finnish, finnish_page, open_page):
    page = open_page(finnish_page, 673)  # the width of A4 within its margins
    count = len(finnish.systems[0].exceptions)
    notice = page.get_by_text(f"Only the first 15 of the {count} are printed.")
    assert not notice.is_visible()
    page.emulate_media(media="print")
    assert notice.is_visible()
    assert page.locator("#words-1 tbody tr:visible").count() == 15
    assert page.evaluate("[...document.images].every(image => image.getBoundingClientRect().right <= 673)")
    assert 3 <= len(re.findall(rb"/Type /Page\b", page.pdf(format="A4"))) <= 8
    page.evaluate("document.querySelector('details').open = true")
    assert (page.locator("#words-1 tbody tr:visible").count(), notice.is_visible()) == (count, False)


def test_the_disharmonic_vowels_are_highlighted_in_each_word(finnish, finnish_page, open_page):
    rows = open_page(finnish_page).eval_on_selector_all(
        "#words-1 tbody td:first-child",
        "tds => tds.map(td => [td.textContent, [...td.querySelectorAll('mark')].map(m => m.textContent)])",
    )
    exceptions = finnish.systems[0].exceptions
    assert [word for word, _ in rows] == [exception.word for exception in exceptions]
    assert [" ".join(mark[0] for mark in marks) for _, marks in rows] == [
        exception.clash for exception in exceptions
    ]


def test_the_model_checks_list_the_harmony_model_first(finnish, finnish_page, open_page):
    page = open_page(finnish_page)
    first = page.locator("#convergence tbody tr").first.locator("th, td").all_inner_texts()
    assert first[:3] == ["Harmony model", "yes", f"{finnish.fits['harmony'].max_rhat:.3f}"]
    answers = [text.partition(".")[0] for text in page.locator("#check li").all_inner_texts()]
    assert answers == ["Harmony model: yes", "Mixture: not closely", "HMM: not closely"]


def test_the_pair_table_matches_cooccurrence_and_its_legend(finnish, finnish_page, open_page):
    page = open_page(finnish_page)
    rows = vh.cooccurrence(finnish.corpus).rows
    names = page.locator(".pairs thead bdi").all_inner_texts()
    assert [set(names[:3]), set(names[5:])] == list(map(set, finnish.systems[0].classes))
    cells = page.eval_on_selector_all(
        ".pairs tbody td", "elements => elements.map(c => [c.textContent, c.style.background])"
    )
    legend = page.eval_on_selector_all(".scale span", "elements => elements.map(c => c.style.background)")
    for row in rows:
        text, background = cells[len(names) * names.index(row.trigger) + names.index(row.target)]
        assert text == f"{row.ratio.mean:.2f} {row.count}"
        assert (background == "none") == (row.ratio.low <= 1 <= row.ratio.high)
        assert (background == legend[0]) == (row.ratio.mean < 0.126 and row.ratio.high < 1)


def test_the_methods_section_reports_the_run_and_matches_the_citation_file(finnish, finnish_page, open_page):
    page = open_page(finnish_page)
    fit = finnish.fits["harmony"]
    text = page.inner_text("#methods p")
    references = page.locator(".references li").all_inner_texts()
    for part in (
        f"{finnish.corpus.counts.sum()} distinct words",
        f"{fit.chains} chains of {fit.draws} draws",
    ):
        assert part in text
    assert set(re.findall(r"(\w+) \((?:\d{4}|n\.d\.)", text)) == {"Knowles", "Kodner"}
    citation_text = Path(__file__).parents[3].joinpath("CITATION.cff").read_text("utf-8").lower()
    titles = [
        re.search(r"(?i)(vowel harmony[: ].*?|vharmony: .*?)\.", reference)[1] for reference in references
    ]
    assert len(titles) == 3
    assert all(title.lower() in citation_text for title in titles)


def test_uncertain_vowels_are_marked_and_truncation_is_reported(turkish, write_page, open_page, monkeypatch):
    def make_one_vowel_uncertain(system):
        membership = {
            name: tuple(np.eye(3)[np.argmax(probabilities)])
            for name, probabilities in system.membership.items()
        }
        return replace(system, membership=membership | {system.classes[1][0]: (0.1, 0.62, 0.28)})

    monkeypatch.setattr(tables, "MAX_EXCEPTION_COUNT", 20)
    systems = tuple(map(make_one_vowel_uncertain, turkish.systems))
    result = replace(turkish, systems=systems)
    page = open_page(write_page(result))
    tile_texts = [text.split() for text in page.locator(".tile.doubtful").all_inner_texts()]
    assert tile_texts == [[system.classes[1][0], "0.62"] for system in systems]
    assert len(tile_texts) == page.locator("#vowels table").count() == 2
    assert f"only the first 20 of the {len(systems[0].exceptions)}" in page.inner_text("#words-1")
    assert page.locator("#words-1 tbody tr").count() == 20


def test_a_no_verdict_shows_strength_bounds_and_no_classes(no_harmony, write_page, open_page):
    page = open_page(write_page(no_harmony))
    assert page.inner_text("h1") == "The corpus: no harmony detected in this list as spelled"
    assert page.locator(".tile, #vowels").count() == 0
    decode_images_script = (
        "elements => elements.map(image => atob(image.src.split(',')[1])).join().toUpperCase()"
    )
    svg_text = page.eval_on_selector_all("#charts img, #hmm figure:first-child img", decode_images_script)
    assert "FILL: #4D4D4D" in svg_text
    assert not any(colour in svg_text for colour in COLOURS[:2])
    first = page.locator("#features tbody tr").first.locator("th, td").all_inner_texts()
    assert first[::2] == ["backness", f"{max(no_harmony.features['backness'].strength.high, 0.01):.2f}"]
    assert "Harmony in ATR or nasality could not be seen" in page.inner_text("#features")

    for card, hypothesis in zip(
        page.locator(".hypothesis").all_inner_texts(), no_harmony.hypotheses, strict=True
    ):
        assert str(hypothesis.strength) in card
        assert f"{len(hypothesis.system.exceptions):,} words" in card
        assert "among your analyses" in card
    assert "classes=['backness', 'i u/a/e o']" in page.inner_text("#reproduce")


def test_total_harmony_has_no_classes(total_harmony, write_page, open_page):
    page = open_page(write_page(total_harmony))
    assert page.locator(".system h2").all_inner_texts() == ["Harmony: total"]
    assert page.locator(".tile").count() == 0


def test_three_words_are_uncertain_and_have_no_command(write_page, open_page):
    page = open_page(write_page(vh.diagnose(["talo", "kylä", "kala"], language="fin")))
    assert page.inner_text("h1").startswith("It is uncertain")
    assert "too few words" in page.inner_text("#certainty")
    assert page.locator(".system:not(.tentative)").count() == 0
    assert "in Python" in page.inner_text("#reproduce")


def test_twenty_five_vowels_fit_a_narrow_viewport(write_page, open_page):
    vowels = np.array(list("iyɨʉɯuɪʏʊeøɘɵɤoəɛœɜʌɔæɐaɑ"))
    words = [f"t {' k '.join(tier)}" for tier in np.random.default_rng(0).choice(vowels, (400, 3))]
    page = open_page(write_page(vh.diagnose(words)))
    assert page.locator(".pairs tbody tr").count() == 20
    assert "the 20 commonest of the 25 vowels" in page.inner_text("#cooccurrence")


def test_rtl_vowels_keep_their_order_and_second_opinions_have_a_separate_section(
    uyghur, write_page, open_page
):
    page = open_page(write_page(uyghur), 1280)
    x_positions = [
        letter.bounding_box()["x"] for letter in page.locator("#read dd").nth(1).locator("bdi").all()
    ]
    assert len(x_positions) == 8
    assert x_positions == sorted(x_positions)
    assert "mixture" not in page.inner_text("#vowels").lower()
    assert page.locator("#opinions :is(#charts, #hmm, #pairs)").count() == 3
    assert "disagrees" in page.locator("#opinions .stance").all_inner_texts()


def test_user_text_is_escaped_and_warnings_follow_the_header(
    tmp_path, finnish, write_page, open_page, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setattr(vh.Corpus, "loss", f"Half of '{tmp_path}/<i>a.txt' was skipped.")
    system = replace(finnish.systems[0])
    vars(system)["exceptions"] = (finnish.systems[0].exceptions[0]._replace(word=MARKUP_TEXT),)
    unconverged = replace(finnish.fits["harmony"], converged=False, doubts=("They disagree.",), max_rhat=None)
    result = replace_fits(finnish, {"harmony": unconverged})
    vars(result).update(corpus=replace(finnish.corpus, name=f"{MARKUP_TEXT}\x1b\udcff"), systems=(system,))
    page = open_page(write_page(result))
    assert page.text_content("h1") == f"{MARKUP_TEXT}\N{REPLACEMENT CHARACTER} has vowel harmony"
    assert page.text_content("#words-1 td") == MARKUP_TEXT
    loss, caution = page.locator("header ~ .caution").all_inner_texts()
    assert loss == "Half of '~/<i>a.txt' was skipped."
    assert caution.startswith("The harmony model has not converged")
    assert "Harmony model: no. They disagree." in page.inner_text("#convergence")
    assert "did not converge" in page.inner_text("#methods")
