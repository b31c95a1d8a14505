import subprocess
import sys

import openpyxl
import pytest

PAIRS = [("UF", "SF"), ("kalA", "kala"), ("kelA", "kele"), ("tutA", "tuta"), ("titA", "tite")]


def write_tsv(path, rows):
    """Write `rows` to `path` as TSV, and return `path`."""
    path.write_text("".join("\t".join(row) + "\n" for row in rows), "utf-8")
    return path


@pytest.fixture
def pairs(tmp_path):
    return write_tsv(tmp_path / "pairs.tsv", PAIRS)


def test_d2l_reports_rules_accuracy_and_produced_forms(cli, pairs, tmp_path):
    test_path = write_tsv(tmp_path / "test.tsv", [("tolA", "tola"), ("halA", "hale")])
    result = cli("d2l", pairs, "--test", test_path, "--produce", "t y l A", "--json").json
    assert result["rules"] == ["Agree(A, [back]) / [+syl] __ ∘ proj([+syl])"]
    assert (result["accuracy"], result["test_accuracy"]) == (1, 0.5)
    assert result["test_errors"] == [{"underlying": "halA", "surface": "hale", "produced": "hala"}]
    assert result["produced"] == {"t y l A": "t y l e"}
    rounds = result["searches"][0]["rounds"]
    assert [(r["tier"], r["n"], r["exceptions"]) for r in rounds] == [("Σ", 4, 4), ("[+syl]", 4, 0)]
    output = cli("d2l", pairs, "--test", test_path).out
    assert all(part in output for part in (result["rules"][0], "Deleted after round 1: k l t", "hale"))


@pytest.mark.parametrize(
    ("learner", "accuracy"), [("hayes-londe", 1), ("gouskova-gallagher", 0.5), ("tslia", 0.5)]
)
def test_rival_learner_has_the_expected_accuracy(cli, pairs, learner, accuracy):
    assert cli("d2l", pairs, "--learner", learner, "--json").json["accuracy"] == accuracy


def test_one_workbook_holds_the_pairs_and_the_features(cli, tmp_path):
    features = [("", "dark"), *((s, "+") for s in "au"), *((s, "-") for s in "ei"), *((s, 0) for s in "klt")]
    book, path = openpyxl.Workbook(), tmp_path / "book.xlsx"
    for title, rows in ("Pairs", PAIRS), ("Features", features):
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(path)
    arguments = "d2l", path, "--sheet", "pairs", "--features", path, "--json"
    assert "--features-sheet" in cli(*arguments).err
    assert cli(*arguments, "--features-sheet", "features").json["rules"][0].startswith("Agree(A, [dark])")


def test_invalid_input_exits_with_status_2(cli, pairs, tmp_path):
    invalid_path = write_tsv(tmp_path / "short.tsv", [*PAIRS, ("kalA", "kal")])
    for arguments, message in (
        ([invalid_path], "short.tsv, line 6: the underlying form"),
        ([pairs, "--test", tmp_path / "none.tsv"], "Cannot read"),
        ([pairs, "--features", pairs], "line 2: kalA has the value 'kala'"),
        ([pairs, "--literal"], "add --learner hayes-londe"),
    ):
        outcome = cli("d2l", *arguments, "--json")
        assert (outcome.status, outcome.out, message in outcome.err) == (2, "", True)


def test_no_sampler_is_loaded():
    script = (
        f"import sys, vharmony as vh; print(vh.D2L().fit({PAIRS[1:]})); vh.HayesLonde, vh.GouskovaGallagher;"
        "sys.exit(bool({'pymc', 'jax', 'arviz'} & sys.modules.keys()))"
    )
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
