import pytest

import vharmony as vh


def test_json_matches_the_saved_fit(cli, tmp_path):
    result = cli(
        "fit", "finnish", "--model", "hmm", "--seed", 3, "--output", tmp_path / "fit.nc", "--json"
    ).json
    assert result["converged"] is True
    assert result["max_rhat"] <= 1.01 < 400 <= result["min_ess"]
    saved = vh.summarise(vh.load(tmp_path / "fit.nc"))
    assert (saved.model, saved.seed, saved.min_ess) == ("hmm", 3, result["min_ess"])
    assert [path.name for path in tmp_path.iterdir()] == ["fit.nc"]


def test_a_point_estimate_has_no_diagnostics(cli):
    result = cli("fit", "finnish", "--scheme", "em", "--json").json
    assert (result["max_rhat"], result["min_ess"], result["estimates"][0]["sd"]) == (None, None, None)


def test_text_reports_convergence(cli):
    assert "The chains agree" in cli("fit", "finnish").out
    assert "Not converged" in cli("fit", "finnish", "--scheme", "blocked-gibbs", "--draws", 10).out


def test_the_input_is_never_overwritten(cli, tmp_path):
    words = tmp_path / "words.txt"
    words.write_text("talo\npöytä\n")
    outcome = cli("fit", words, "--language", "fin", "--output", words)
    assert (outcome.status, words.read_text()) == (2, "talo\npöytä\n")
    assert "being read" in outcome.err


@pytest.mark.parametrize(
    "arguments", [("fit", "--output"), ("compare", "--plot"), ("pmi", "--plot"), ("vhc", "--disharmonic")]
)
def test_unrelated_word_list_is_never_overwritten(cli, tmp_path, arguments):
    words = tmp_path / "words.txt"
    words.write_text("talo")
    assert (cli(*arguments, words, "finnish").status, words.read_text()) == (2, "talo")


def test_file_is_written_despite_a_closed_pipe(cli, tmp_path, monkeypatch):
    def raise_closed_pipe(*_):
        raise OSError("closed")

    monkeypatch.setattr("vharmony.report.views.render_result", raise_closed_pipe)
    assert cli("fit", "finnish", "--output", tmp_path / "fit.nc").status == 1
    assert vh.summarise(vh.load(tmp_path / "fit.nc")).converged
