"""`effects` and `predict` as commands, and the phonologist's tutorial."""

import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

from benchmarks.planted import CLASSES, simulate_dated_lists
from tests.test_docs import ROOT, TUTORIALS, read_code_blocks, read_csv_rows, run_commands, run_python


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_effects_reads_a_directory_with_metadata(cli):
    lists, true_parameters = simulate_dated_lists(np.random.default_rng(0), decay=0.3, list_count=6)
    Path("texts").mkdir()
    for name, frame in lists.items():
        frame.replace("loan", "[b]$x_&").to_csv(f"texts/{name}.csv", index=False)
    true_parameters.assign(list=true_parameters["list"] + ".csv").to_csv(
        "dates.csv", index=False, sep=";", decimal=","
    )
    command = "effects", "texts", "--formula", "century + origin + (1|list)", "--classes", CLASSES
    command += "--metadata", "dates.csv"
    result = cli(*command, "--json", "--output", "t.csv", "--plot", "p.png").json
    assert result["terms"]["century"]["high"] < 0
    assert result["diagnostics"]["converged"]
    assert result["groups"][0]["where"] == {"century": 10, "origin": "native", "list": "text00"}
    assert {*result["groups"][0]["strength"]} == {"mean", "low", "high", "level"}
    assert [row["name"] for row in read_csv_rows("t.csv") if row["quantity"] == "term"] == list(
        result["terms"]
    )
    assert Path("p.png").read_bytes().startswith(b"\x89PNG")

    assert "origin[[b]$x_&]" in cli(*command, "--output", "t.tex").out
    assert r"\$x\_\&" in Path("t.tex").read_text("utf-8")
    for input_path in ("dates.csv", "texts/text03.csv"):
        original_content, outcome = Path(input_path).read_bytes(), cli(*command, "--output", input_path)
        assert (outcome.status, Path(input_path).read_bytes()) == (2, original_content)


@pytest.mark.slow
@pytest.mark.parametrize(("family", "list_count"), [("heathdogon", 24), ("oskolskayatungusic", 21)])
def test_effects_pools_the_lists_of_a_dataset(cli, data, family, list_count):
    result = cli(
        "effects", data / "cldf" / family, "--formula", "(1 | list)", "--plot", "p.svg", "--json"
    ).json
    assert len(result["groups"]) == list_count
    assert result["overall"]["strength"]["low"] > 0.3
    assert {grammar["feature"] for grammar in result["grammars"].values()} == {"atr"}
    assert Path("p.svg").exists()


def test_predict_preserves_the_items_and_imports_no_pymc():
    Path("items.csv").write_text("Our wug test\na,b,x,y\ntalo+ssa,talo+ssä,9,1\n", "utf-8")
    script = (
        "import sys, vharmony as vh; vh.effects('finnish', 'position');"
        "vh.predict('finnish', 'items.csv', 'a,b', 'x,y').write_table('t.csv');"
        "print({'pymc', 'pytensor'} & set(sys.modules));"
        "vh.predict('finnish', 'items.csv', 'a,b').write_table('items.csv')"
    )
    process = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert process.stdout == "set()\n"
    assert "is being read" in process.stderr
    assert [(row["form"], row["observed"]) for row in read_csv_rows("t.csv")] == [
        ("talo+ssa", "0.9"),
        ("talo+ssä", "0.1"),
    ]


def test_phonologist_tutorial_and_effects_manual_run(cli):
    page = TUTORIALS / "phonologist.md"
    Path("wugs.csv").write_text(read_code_blocks(page, "text")[0], "utf-8")
    run_commands(page, cli)
    assert "between" in Path("transparency.tex").read_text("utf-8")
    assert Path("transparency.pdf").exists()
    assert Path("wugs.pdf").exists()
    back = [item.probabilities[0].mean for item in run_python(read_code_blocks(page, "python"))["wugs"].items]
    assert back[0] > back[1] > 0.5 > back[2] > back[3]
    assert run_python(read_code_blocks(ROOT / "docs" / "effects.md", "python"))["result"].diagnostics[
        "converged"
    ]
