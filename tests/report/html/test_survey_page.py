import shutil
from dataclasses import replace

import pytest

import vharmony as vh
from vharmony.datasets.samples import get_sample_path

MARKUP_TEXT = """<script>alert(1)<x a="b"> $\\frac{$ 'q' & {{ 7*7 }}"""


def get_visible_names(page):
    """Return the names in the visible rows of the ranking."""
    return page.locator(".ranking tbody th:visible").all_inner_texts()


def test_each_gauge_marks_the_strength_of_its_system(survey, write_page, open_page):
    page = open_page(write_page(survey), 1280)
    turkish = survey["türkçe"]
    lines = page.locator(".ranking tr", has_text="türkçe").locator(".measured").all()
    labels = "backness", "rounding", "your classes"
    for line, label, system in zip(lines, labels, turkish.systems + turkish.hypotheses, strict=True):
        assert line.inner_text().startswith(label)
        assert line.inner_text().endswith(str(system.strength))
        scale, dot = (line.locator(name).bounding_box() for name in (".gauge", ".gauge b"))
        position = (dot["x"] + dot["width"] / 2 - scale["x"]) / scale["width"]
        assert position == pytest.approx(system.strength.mean, abs=0.01)


def test_non_convergence_and_skipped_words_are_flagged_in_their_row(survey, write_page, open_page):
    page = open_page(write_page(survey))
    flags = [row.locator(".flag").all_inner_texts() for row in page.locator(".ranking tbody tr").all()]
    assert flags == [[], ["not converged", "words skipped"], []]
    assert "not converged for 1 list," in page.inner_text("#stuck")
    assert page.locator("#languages .caution").all_inner_texts() == [
        "The chains disagree.",
        "A third was skipped.",
    ]


def test_the_rows_can_be_sorted_and_filtered(survey, write_page, open_page):
    page = open_page(write_page(survey))
    page.select_option("[name=order]", "name")
    assert get_visible_names(page) == ["finnish", "none", "türkçe"]
    page.select_option("[name=order]", "words")
    assert get_visible_names(page) == [
        language.name for language in sorted(survey.languages, key=lambda language: -language.words)
    ]
    page.check("[name=reverse]")
    page.select_option("[name=order]", "given")
    assert get_visible_names(page) == ["none", "türkçe", "finnish"]
    page.select_option("[name=order]", "strength")
    assert get_visible_names(page) == ["türkçe", "finnish", "none"]  # a row without a strength sorts last
    for field, value, expected_name in (
        ("verdict", "no", "none"),
        ("verdict", "unconverged", "türkçe"),
        ("feature", "rounding", "türkçe"),
    ):
        page.select_option(f"[name={field}]", value)
        assert (
            get_visible_names(page)
            == page.locator("#languages dt:visible bdi").all_inner_texts()
            == [expected_name]
        )
        page.select_option(f"[name={field}]", "")
    page.fill("[name=search]", "TURK")
    page.emulate_media(media="print")
    assert (get_visible_names(page), page.inner_text("#showing")) == (["türkçe"], "Showing 1 of the 3 lists.")


def test_names_are_escaped_and_the_home_directory_is_abbreviated(
    tmp_path, write_page, open_page, monkeypatch
):
    monkeypatch.setenv("HOME", str(tmp_path))
    shutil.copy(get_sample_path("finnish"), tmp_path / f"{MARKUP_TEXT}.tsv")
    path = write_page(vh.survey([tmp_path / f"{MARKUP_TEXT}.tsv", tmp_path / "<b>gone.txt"], jobs=1))
    assert str(tmp_path) not in path.read_text("utf-8")
    page = open_page(path)
    assert get_visible_names(page) == [MARKUP_TEXT]
    assert "~/<b>gone.txt" in page.inner_text("#failed")


def test_a_survey_of_two_corpora_reports_their_difference(survey, write_page, open_page):
    result = replace(survey, languages=(survey["none"], survey["finnish"]))
    page = open_page(write_page(result))
    assert page.inner_text("#difference h2") == "Harmony is weaker in none than in finnish."
    assert str(result.difference.strength) in page.inner_text("#difference")
