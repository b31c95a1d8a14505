"""A CSV output to which the user has added a column is never replaced, and an unmodified one is."""

import csv
from pathlib import Path

import pytest

import vharmony as vh
from vharmony.evaluation.study.record import write_data

SAVED_STUDIES = sorted((Path(__file__).parents[1] / "fixtures").glob("study-*.nc"))
PREDICT_ARGUMENTS = ("predict", "finnish", "items.csv", "--forms", "a,b", "--classes", "backness")
EFFECTS_ARGUMENTS = ("effects", "finnish", "--classes", "backness", "--formula")


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("items.csv").write_text("a,b,x,y\ntalo+ssa,talo+ssä,9,1\n", "utf-8")


def insert_notes_columns(path):
    """Yield the content of `path` with a column added at its start, middle and end. Then restore it."""
    original_content = path.read_bytes()
    header, *rows = csv.reader(original_content.decode("utf-8-sig").splitlines())
    for index in (0, len(header) // 2, len(header)):
        with path.open("w", encoding="utf-8-sig", newline="") as file:
            writer = csv.writer(file)
            writer.writerow([*header[:index], "my notes", *header[index:]])
            writer.writerows([*row[:index], "checked", *row[index:]] for row in rows)
        yield path.read_bytes()
    path.write_bytes(original_content)


@pytest.mark.parametrize(
    ("arguments", "rerun_arguments"),
    [
        ((*EFFECTS_ARGUMENTS, "position"), (*EFFECTS_ARGUMENTS, "between")),
        (PREDICT_ARGUMENTS, (*PREDICT_ARGUMENTS, "--observed", "x,y")),
        ((*PREDICT_ARGUMENTS, "--observed", "x,y"), PREDICT_ARGUMENTS),
        (("cooccurrence", "finnish"), ("cooccurrence", "finnish", "--classes", "backness")),
    ],
)
def test_command_replaces_only_an_unmodified_table(cli, arguments, rerun_arguments):
    path = Path("table.csv")
    assert cli(*arguments, "--output", path).status == 0
    for edited_content in insert_notes_columns(path):
        outcome = cli(*arguments, "--output", path)
        assert (outcome.status, path.read_bytes()) == (2, edited_content)
        assert "would be lost" in outcome.err
    assert cli(*rerun_arguments, "--output", path).status == 0


@pytest.mark.parametrize(
    "get_writer",
    [
        lambda: vh.effects("finnish", "position", "backness").write_table,
        lambda: vh.predict("finnish", "items.csv", "a,b", classes="backness").write_table,
        lambda: vh.cooccurrence("finnish").write_table,
    ],
)
def test_write_table_replaces_only_an_unmodified_table(get_writer):
    path = Path("table.csv")
    write_table = get_writer()
    write_table(path)
    for edited_content in insert_notes_columns(path):
        with pytest.raises(vh.InputError, match="would be lost"):
            write_table(path)
        assert path.read_bytes() == edited_content
    write_table(path)


@pytest.mark.parametrize("study_path", SAVED_STUDIES, ids=lambda path: path.stem)
def test_study_replaces_only_unmodified_tables(study_path, tmp_path):
    study = vh.study.load(study_path)
    _, *table_paths = write_data(study, tmp_path)
    for path in table_paths[:2]:
        for edited_content in insert_notes_columns(path):
            with pytest.raises(vh.InputError, match="would be lost"):
                write_data(study, tmp_path)
            assert path.read_bytes() == edited_content
    write_data(study, tmp_path)
