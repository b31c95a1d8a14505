import csv
import json
import os
import shutil
from importlib import import_module

import pytest

import vharmony as vh
from vharmony.datasets.samples import get_sample_path
from vharmony.evaluation.diagnosis.posterior import SAMPLING_OPTIONS
from vharmony.report.views import to_json


@pytest.fixture(scope="module")
def mixed_survey(tmp_path_factory):
    directory = tmp_path_factory.mktemp("lists")
    (directory / "empty.txt").write_text("")
    (directory / "binary.txt").write_bytes(bytes(range(256)))
    shutil.copy(get_sample_path("finnish"), directory / "=SUM(A1).tsv")
    short_corpus = vh.read("turkish").sample(20)
    sources = [
        "indonesian",
        directory / "empty.txt",
        short_corpus,
        "hungarian",
        directory / "binary.txt",
        directory / "=SUM(A1).tsv",
    ]
    return vh.survey([*sources, directory / "missing.txt"], seed=3, jobs=1)


def test_an_invalid_file_affects_only_its_row(mixed_survey):
    assert [(language.name, language.verdict) for language in mixed_survey.languages] == [
        ("indonesian", "no"),
        ("empty", None),
        ("turkish", "uncertain"),
        ("hungarian", "yes"),
        ("binary", None),
        ("=SUM(A1)", "yes"),
        ("missing", None),
    ]
    assert all(f"{language.name}.txt" in language.error for language in mixed_survey.failed)
    assert "7 word lists: 2 with vowel harmony, 1 uncertain, 1 with none detected, 3 not diagnosed" in str(
        mixed_survey
    )


def test_a_row_equals_the_result_of_diagnose(mixed_survey):
    expected = json.loads(to_json(vh.diagnose("hungarian", seed=3)))
    row = json.loads(to_json(mixed_survey))["languages"][3]
    assert all(row[key] == expected[key] for key in ("name", "verdict", "reasons", "systems", "corpus"))


def test_ranks_harmony_by_strength_and_the_uncertain_after(mixed_survey):
    first, second, last = mixed_survey.ranked
    assert first.systems[0].strength.mean > second.systems[0].strength.mean
    assert (second.verdict, last.verdict) == ("yes", "uncertain")


def test_the_table_has_every_row_and_no_formula(mixed_survey, tmp_path):
    mixed_survey.write_csv(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        indonesian, empty, *_, finnish, _ = rows = list(csv.DictReader(file))
    assert len(rows) == 7
    assert (indonesian["verdict"], indonesian["strength"], indonesian["rank"]) == ("no", "", "")
    assert empty["error"]
    assert (finnish["name"], finnish["feature"], finnish["neutral"]) == ("'=SUM(A1)", "backness", "e i")
    assert float(finnish["strength_low"]) < float(finnish["strength"]) < float(finnish["strength_high"])


def test_an_exception_in_one_diagnosis_affects_only_its_row(monkeypatch):
    def diagnose_or_fail(corpus, **options):
        """Raise ZeroDivisionError for German, and diagnose any other corpus."""
        return 1 / 0 if corpus.name == "german" else vh.diagnose(corpus, **options)

    monkeypatch.setattr(import_module("vharmony.evaluation.survey"), "diagnose", diagnose_or_fail)
    result = vh.survey(["german", "finnish"], jobs=1)
    assert "ZeroDivisionError" in result["german"].error
    assert result["finnish"].verdict == "yes"
    assert result.difference is None
    with pytest.raises(vh.InputError, match="Both must have been diagnosed"):
        result.compare("finnish", "german")


@pytest.mark.parametrize(
    ("sources", "options", "message"),
    [
        ([], {}, "nothing to survey"),
        (["nothing.txt", "*.nothing"], {}, "No source could be diagnosed"),
        (["finnish"], {"count": "some"}, "--count cannot be"),
    ],
)
def test_a_survey_without_a_valid_source_is_refused(sources, options, message):
    with pytest.raises(vh.InputError, match=message):
        vh.survey(sources, **options)


def test_an_unconverged_fit_is_reported(monkeypatch):
    monkeypatch.setitem(SAMPLING_OPTIONS, "min_ess", 10**6)
    monkeypatch.setitem(SAMPLING_OPTIONS, "budget", 0.01)
    result = vh.survey("finnish")
    assert result["finnish"].converged is False
    assert "Caution, finnish: The fit has not converged." in str(result)


def test_every_row_gets_the_strength_of_the_users_classes(tmp_path):
    result = vh.survey(["finnish", "turkish"], classes="äöy/ie/aou", jobs=1)
    assert result["finnish"].hypotheses[0].strength.low > 0.8
    assert (result["turkish"].verdict, result["turkish"].hypotheses) == ("yes", ())
    assert "The classes were not measured" in result["turkish"].doubts[0]
    result = vh.survey(["finnish", "german"], classes="backness", jobs=1)
    result.write_csv(tmp_path / "table.csv")
    with (tmp_path / "table.csv").open(encoding="utf-8-sig") as file:
        finnish, german = (float(row["classes_strength"]) for row in csv.DictReader(file))
    assert finnish > 0.8 > 0.3 > german


def test_an_interrupted_survey_resumes(tmp_path, monkeypatch):
    def raise_interrupt(completed_count, total):
        """Interrupt the survey after its first language."""
        if completed_count:
            raise KeyboardInterrupt

    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path))
    with pytest.raises(KeyboardInterrupt):
        vh.survey(["finnish", "german"], jobs=1, progress=raise_interrupt)
    steps = []
    vh.survey(
        ["finnish", "german"], jobs=1, progress=lambda completed_count, total: steps.append(completed_count)
    )
    assert steps == [1, 2]


def test_results_are_independent_of_the_worker_count():
    steps = []
    serial = vh.survey(["finnish", "german", "swahili"], jobs=1)
    parallel = vh.survey(["finnish", "german", "swahili"], jobs=2, progress=lambda *step: steps.append(step))
    assert to_json(serial) == to_json(parallel)
    assert steps == [(completed_count, 3) for completed_count in range(4)]


def test_an_undecodable_file_name_is_written_with_replacements(tmp_path):
    path = tmp_path / os.fsdecode(b"caf\xe9.tsv")
    shutil.copy(get_sample_path("finnish"), path)
    result = vh.survey(path)
    result.write_csv(tmp_path / "table.csv")
    assert "caf?,yes" in (tmp_path / "table.csv").read_text("utf-8")
    with pytest.raises(vh.InputError, match="is being read"):
        result.write_csv(path)
