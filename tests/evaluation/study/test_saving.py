"""The commands, and the files that they and the functions write."""

import csv
import inspect
from pathlib import Path

import pytest
import xarray as xr

import vharmony as vh
import vharmony.study as study
from vharmony.evaluation.study.record import FORMAT_VERSION, write_data

SAVED_STUDY_PATH = Path(__file__).parents[2] / "fixtures" / "study-format-1.nc"
FAST_ARGUMENTS = {
    "convergence": "--schemes Blocked-Gibbs --sizes 50 --seeds 1 --sweeps 32 --control",
    "calibration": "--scheme collapsed-gibbs --simulations 20 --words 10 --draws 100",
    "size": "--sizes 150 --repeats 1",
    "sensitivity": "",
    "models": "--states 2",
}


@pytest.fixture
def word_list_path(tokens, tmp_path):
    path = tmp_path / "size.csv"
    path.write_text("word,count\n" + "".join(f"{word},{count}\n" for word, count in tokens.items()), "utf-8")
    return path


@pytest.mark.parametrize("name", FAST_ARGUMENTS)
def test_a_command_prints_what_it_saves(cli, word_list_path, tmp_path, name):
    directory = tmp_path / "new" / "directory"
    options = *FAST_ARGUMENTS[name].split(), "--language", "fin", "--jobs", 1, "--output", directory, "--json"
    output = cli("study", name, word_list_path, *options).json
    saved = study.load(directory / f"{name}.nc")
    assert saved.attrs["format_version"] == FORMAT_VERSION
    assert output["findings"] == saved.attrs["findings"].splitlines()
    assert output["findings"][0][:40] in str(study.summarise(saved))
    with (directory / f"{name}.csv").open(encoding="utf-8-sig") as file:
        header, *rows = csv.reader(file)
    assert set(header) <= set(saved.variables)
    assert len(rows) == next(saved[key].size for key in header if key in saved.data_vars)
    assert list(directory.glob(f"{name}-*.png"))
    assert set(write_data(saved, directory)) == {
        *directory.glob("*.csv"),
        directory / f"{name}.nc",
    }  # overwrites


def test_a_function_saves_what_it_returns(harmonic, conjugate, tmp_path):
    result = study.calibration(vh.Mixture(harmonic, 1), conjugate(), simulations=20, jobs=1, output=tmp_path)
    xr.testing.assert_identical(study.load(tmp_path / "calibration.nc"), result)


def test_the_study_functions_are_exported_and_accept_a_source():
    assert vh.study is study
    assert {"repeats", "output", "jobs"} <= set(inspect.signature(vh.study.size).parameters)
    assert vh.study.models("finnish", states=[], jobs=1).attrs["source"] == "finnish"


def test_a_study_saved_in_the_first_format_still_opens():
    saved = study.load(SAVED_STUDY_PATH)
    assert saved.attrs["format_version"] == 1
    assert saved["size"].values.tolist() == [12, 300]
    assert study.summarise(saved).headline["minimum_size"] == 300
    assert list(study.figures(saved)) == ["subsamples"]


@pytest.mark.parametrize(
    ("name", "table", "figure_count"),
    [
        ("convergence", "chains", 4),
        ("calibration", "quantities", 1),
        ("sensitivity", "variants", 2),
        ("models", "models", 2),
    ],
)
def test_each_released_study_loads_unchanged(name, table, figure_count, tmp_path):
    path = SAVED_STUDY_PATH.with_name(f"study-{name}-format-1.nc")
    saved = study.load(path)
    xr.testing.assert_identical(saved, xr.load_dataset(path, engine="h5netcdf"))
    assert study.summarise(saved).tables[table]
    assert saved.attrs["findings"][:30] in str(study.summarise(saved))
    assert len(study.figures(saved)) == figure_count
    xr.testing.assert_identical(study.load(write_data(saved, tmp_path)[0]), saved)


def test_a_newer_format_and_a_fit_are_refused(harmonic, tmp_path):
    newer = study.load(SAVED_STUDY_PATH).assign_attrs(format_version=FORMAT_VERSION + 1)
    newer.to_netcdf(tmp_path / "newer.nc", engine="h5netcdf")
    with pytest.raises(vh.InputError, match="newer vharmony"):
        study.load(tmp_path / "newer.nc")
    vh.save(vh.fit(vh.Mixture(harmonic), "em"), tmp_path / "fit.nc")
    with pytest.raises(vh.InputError, match="not a study"):
        study.load(tmp_path / "fit.nc")


def test_the_words_are_never_overwritten(cli, word_list_path):
    before = word_list_path.read_bytes()
    outcome = cli("study", "size", word_list_path, "--language", "fin", "--output", word_list_path.parent)
    assert (outcome.status, word_list_path.read_bytes()) == (2, before)
    assert "being read" in outcome.err


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("size --sizes many", "--sizes takes"),
        ("size --sizes 1,000", "--sizes takes"),
        ("size --repeats 0", "repeats must"),
        ("models --states 9", "from 2 to 8"),
        ("calibration --simulations 3", "from 20"),
        ("calibration --scheme gibs", "Choose from"),
        ("sensitivity --jobs 0", "jobs must"),
    ],
)
def test_invalid_options_exit_with_a_message(cli, arguments, message):
    outcome = cli("study", *arguments.split(), "finnish")
    assert outcome.status == 2
    assert message in outcome.err


def test_study_settings_omit_the_home_directory(word_list_path, tmp_path, monkeypatch):
    monkeypatch.setenv("HOME", str(tmp_path))
    monkeypatch.setenv("USERPROFILE", str(tmp_path))
    result = study.models(vh.read(word_list_path, language="fin"), states=[], jobs=1)
    assert tmp_path.name not in result.attrs["settings"]
    assert Path(study.summarise(result).settings["reading"]["source"]).expanduser() == word_list_path
