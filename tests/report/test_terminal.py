from dataclasses import replace

import pytest

from vharmony.evaluation.findings import get_reported_systems
from vharmony.evaluation.second_opinions import ClassDifferences
from vharmony.report.messages.labels import get_probability_label
from vharmony.report.messages.second_opinions import list_opinions


def to_single_line(result):
    """Return the text view of `result` with each run of whitespace collapsed."""
    return " ".join(str(result).split())


def test_the_main_section_reports_each_system_once_and_no_second_opinion(turkish):
    main_section, _, opinions_section = str(turkish).partition("Second opinions")
    assert len(main_section.splitlines()) < 36
    assert main_section.splitlines()[1].startswith("Harmony is almost certain (probability over 0.99).")
    for system in turkish.systems:
        assert main_section.count(" against ".join(map(" ".join, system.classes))) == 1
        assert main_section.count(str(system.strength)) == 1
    assert all(
        name in opinions_section and name not in main_section for name in ("Mixture", "HMM", "PMI", "VHC")
    )


def test_a_no_verdict_reports_strength_bounds_and_user_classes(no_harmony):
    text = to_single_line(no_harmony)
    assert text.startswith("corpus: no harmony detected in this list as spelled")
    assert f"above {max(no_harmony.features['height'].strength.high, 0.01):.2f} is ruled out" in text
    assert "Harmony in ATR or nasality could not be seen" in text
    assert all(
        f"Strength {hypothesis.strength} Exceptions {len(hypothesis.system.exceptions):,}" in text
        for hypothesis in no_harmony.hypotheses
    )
    assert "█" not in text


def test_total_harmony_names_no_classes(total_harmony):
    assert "Harmony: total" in str(total_harmony)
    assert "Classes" not in str(total_harmony)


def test_an_improbable_candidate_is_not_reported(finnish, survey):
    def count_reported_systems(probability):
        system = replace(finnish.systems[0], probability=probability)
        return len(get_reported_systems(replace(finnish, verdict="uncertain", systems=(system,))))

    assert (count_reported_systems(0.04), count_reported_systems(0.4)) == (0, 1)
    row = survey["finnish"]
    row = replace(
        row, verdict="uncertain", probability=0.04, systems=(replace(row.systems[0], probability=0.04),)
    )
    assert "finnish uncertain 0.04 704" in to_single_line(replace(survey, languages=(row,)))


@pytest.mark.parametrize(
    ("probability", "label"),
    [
        (0.9, "very likely"),
        (0.89, "likely"),
        (0.7, "likely"),
        (0.69, "more likely than not"),
        (0.5, "about as likely as not"),
        (0.1, "unlikely"),
        (0.09, "very unlikely"),
    ],
)
def test_probability_labels_change_at_the_verdict_thresholds(probability, label):
    assert get_probability_label(probability) == label


def test_a_second_opinion_reports_its_differences_and_their_reason(finnish):
    (system,) = finnish.systems
    assert ClassDifferences.from_classes(system, ("aouy", "äi")) == ClassDifferences(("i",), ("ö",), ("y",))
    assert [opinion.stance for opinion in list_opinions(finnish)] == [
        "agrees",
        "agrees",
        "agrees",
        "no verdict",
    ]

    modified = replace(finnish)
    modified_system = replace(
        system, classes=((*system.classes[0], "e"), system.classes[1]), neutral={"i": "opaque"}
    )
    vars(modified).update(vars(finnish), systems=(modified_system,))
    mixture = list_opinions(modified)[0]
    assert (mixture.stance, "it takes e for neutral" in mixture.reason) == ("differs in part", True)
    vars(modified).update(verdict="no", systems=())
    assert [(opinion.stance, bool(opinion.reason)) for opinion in list_opinions(modified)[1:3]] == [
        ("disagrees", True)
    ] * 2


def test_a_survey_has_a_row_per_system_and_flags_an_unconverged_fit(survey):
    turkish = survey["türkçe"]
    text = to_single_line(survey)
    assert f"türkçe yes* backness >0.99 {turkish.systems[0].strength}" in text
    assert f"{turkish.systems[1].strength} your classes {turkish.hypotheses[0].strength}" in text
    assert "* The fit has not converged." in text
