from vharmony.evaluation.replicate import caplan_kodner


def index_rows_by_language(table):
    """Return the rows of `table` by their first label."""
    return {row.labels[0]: row for row in table.rows}


def test_the_development_corpora_give_the_expected_rows(data):
    result = caplan_kodner(data / "corpora")
    rows = index_rows_by_language(result["results-default"])
    assert rows["Turkish"].ours == ("yes", "8/8", "yes", "4/4")
    assert rows["Finnish"].ours == ("yes", "8/8", "no", None)
    assert rows["English"].comparison == "agrees"
    assert rows["Uyghur"].comparison == "differs: better"
    german = index_rows_by_language(result["results-code"])["German"]
    assert (german.ours[0], german.comparison) == ("yes", "differs")


def test_the_command_runs_on_the_samples(cli, tmp_path):
    output = cli("replicate", "caplan-kodner", "--json", "--output", tmp_path / "new" / "directory").json
    comparisons = {row["Language"]: row["comparison"] for row in output["tables"][0]["rows"]}
    assert comparisons["Warlpiri"] == "not at hand"
    maps = {path.stem for path in (tmp_path / "new" / "directory").glob("*.png")}
    assert maps == {"heat-map-english", "heat-map-finnish", "heat-map-turkish"}


def test_invalid_directories_are_refused(cli, tmp_path):
    outcome = cli("replicate", "caplan-kodner", "--data", tmp_path)
    assert (outcome.status, "fin.tsv" in outcome.err) == (2, True)
    (tmp_path / "file").touch()
    assert cli("replicate", "caplan-kodner", "--output", tmp_path / "file").status == 2
