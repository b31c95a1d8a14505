"""The code in the README and the manual runs, and its results match the text."""

import csv
import json
import re
import shlex
import shutil
import sys
from ast import literal_eval
from pathlib import Path
from types import ModuleType

import numpy as np
import openpyxl
import pytest

import vharmony as vh
from tests.evaluation.diagnosis.test_systems import simulate_words
from tests.inference.harmony.test_value_labels import set_bindings
from tests.inference.oracle import TINY_CORPUS, compute_exact_posterior, compute_z_scores
from vharmony.inference import schemes
from vharmony.models.harmony import grammars

ROOT = Path(__file__).parents[1]
TUTORIALS = ROOT / "docs" / "tutorials"


@pytest.fixture(autouse=True)
def working_directory(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def read_code_blocks(page, *languages):
    """Return the fenced code blocks of the Markdown file `page` that are in one of `languages`."""
    matches = re.findall(r"(?ms)^```(\w*)\n(.*?)^```", page.read_text("utf-8"))
    return [text for language, text in matches if language in languages]


def assert_quoted(quoted, output):
    """Assert that `output` has the lines `quoted`, in order. Spacing and decimals may vary; … is a gap."""
    quoted, output = (re.sub(r"-?\d\.\d+", "#", text) for text in (quoted, output))
    remainder = " ".join(output.split())
    for part in filter(str.strip, re.split("[\n…]", quoted)):
        _, match, remainder = remainder.partition(" ".join(part.split()))
        assert match, f"{part!r} is not in:\n{output}"


def run_commands(page, cli):
    """Run the `vharmony` commands in `page`, and check their exit statuses and quoted output."""
    for block in read_code_blocks(page, "sh", "console"):
        for line, quoted in re.findall(r"(?m)^(?:\$ )?vharmony (.*)\n((?:(?!\$ |vharmony ).*\n)*)", block):
            outcome = cli(*shlex.split(line, comments=True))
            assert outcome.status == (2 if quoted.startswith("Error") else 0), outcome.err
            if block.startswith("$"):
                assert_quoted(quoted, outcome.err if outcome.status else outcome.out)


def run_python(sources, **names):
    """Execute `sources` in one namespace that starts as `names`, and return it."""
    for source in sources:
        exec(source, names)
    return names


def read_csv_rows(path):
    """Return the rows of a CSV file as dicts."""
    with Path(path).open(encoding="utf-8-sig") as file:
        return list(csv.DictReader(file))


def test_readme_examples_run(cli):
    page, book = ROOT / "README.md", openpyxl.Workbook()
    for word in ("Word", *vh.read("finnish").words):
        book.active.append([word])
    book.save("words.xlsx")
    assert_quoted(read_code_blocks(page, "text")[0], cli("diagnose", "finnish").out)
    run_commands(page, cli)
    assert "words has vowel harmony" in Path("report.html").read_text("utf-8")
    assert [row["verdict"] for row in read_csv_rows("table.csv")] == ["yes", "yes", "no"]
    assert vh.load("posterior.nc").posterior.sizes["state"] == 4
    assert vh.summarise(run_python(read_code_blocks(page, "python"))["tree"]).converged


def test_field_linguist_tutorial_runs(cli):
    page, words = TUTORIALS / "field-linguist.md", Path(shutil.copy(TUTORIALS / "invented.csv", "."))
    assert words.read_text("utf-8").startswith(read_code_blocks(page, "text")[0])
    run_commands(page, cli)
    loans = {line.split(";")[0] for line in words.read_text("utf-8").splitlines() if line.endswith(";loan")}
    assert {row["word"] for row in read_csv_rows("exceptions.csv")} == loans
    assert run_python(read_code_blocks(page, "python"))["diagnosis"].systems[0].feature == "atr"
    assert Path("harmony.pdf").read_bytes().startswith(b"%PDF")


def test_typologist_tutorial_runs(cli, data):
    page = TUTORIALS / "typologist.md"
    shutil.copytree(data / "cldf" / "oskolskayatungusic", "tungusic")
    run_commands(page, cli)
    table = run_python(read_code_blocks(page, "python"))["table"].set_index("name")
    assert (len(table), table.loc["Even", "Glottocode"]) == (21, "even1260")
    assert table["words"].max() < 400
    assert {"atr", "height"} <= set(table.query("verdict == 'yes'")["feature"])
    assert table["words_needed"].count() > 2


@pytest.mark.parametrize("skipped_tag", ["slow", pytest.param(None, marks=pytest.mark.slow)])
def test_statistician_notebook_runs(monkeypatch, skipped_tag):
    import matplotlib.pyplot as plt
    import pymc as pm
    import pytensor

    sample, quick_options = pm.sample, {"draws": 50, "tune": 50, "cores": 1, "progressbar": False}
    monkeypatch.setattr(
        pm, "sample", lambda *args, **kwargs: sample(*args, **kwargs | ({} if args else quick_options))
    )
    cells = json.loads((TUTORIALS / "statistician.ipynb").read_text("utf-8"))["cells"]
    cells = [cell for cell in cells if skipped_tag not in cell["metadata"].get("tags", [])]
    with pytensor.config.change_flags(mode="FAST_COMPILE" if skipped_tag else "Mode"):
        names = run_python("".join(cell["source"]) for cell in cells if cell["cell_type"] == "code")
    plt.close("all")
    default_mean, sparse_mean = (
        names[fit].posterior["emissions"].sel(state=0, vowel=list("aou")).mean() for fit in ("tree", "sparse")
    )
    assert sparse_mean < default_mean < 0.02
    assert names["raw"].posterior["concentration"].std() > 0
    schemes = {row["scheme"]: row for row in names["comparison"].to_dict()["schemes"]}
    assert schemes["my_gibbs"]["converged"]


@pytest.mark.parametrize(
    ("page", "claim"),
    [
        ("alternations.md", lambda names: names["learner"].produce("t o l A") == "t o l a"),
        (
            "diagnosis.md",
            lambda names: names["secondary"].feature == "rounding" and read_csv_rows("exceptions.csv"),
        ),
        ("harmony.md", lambda names: names["tree"].posterior["shown"].sel(feature="backness").all()),
        ("inference.md", lambda names: vh.load("posterior.nc").posterior.equals(names["tree"].posterior)),
        (
            "models.md",
            lambda names: np.diff(names["sparse"].score(names["tree"], ["talossa", "talossä"])) < 0,
        ),
        ("reading.md", lambda names: names["corpus"].words == ("kylä", "talo")),
        ("reports.md", lambda names: Path("finnish.pdf").read_bytes().startswith(b"%PDF")),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_python_examples_in_the_manual_run(page, claim):
    Path("words.txt").write_text("talo\nkylä\n", "utf-8")
    assert claim(run_python(read_code_blocks(ROOT / "docs" / page, "python")))


def test_survey_examples_in_the_manual_run(cli):
    run_commands(ROOT / "docs" / "reports.md", cli)


def test_online_learner_example_in_the_manual_runs():
    words = vh.read("finnish").words
    names = run_python(
        read_code_blocks(ROOT / "docs" / "baselines.md", "python"), vh=vh, batches=[words[::2], words[1::2]]
    )
    assert names["learner"].result().systems[0].feature == "backness"


def test_the_scheme_in_the_manual_matches_enumeration(monkeypatch):
    page = ROOT / "docs" / "architecture.md"
    module = ModuleType("vharmony.inference.schemes.resampling")
    exec(read_code_blocks(page, "python")[0], vars(module))
    monkeypatch.setitem(sys.modules, module.__name__, module)
    row = literal_eval(re.search(r"Add the row `(.*?)`", page.read_text("utf-8"))[1])
    monkeypatch.setattr(schemes, "SCHEME_TABLE", [*schemes.SCHEME_TABLE, row])
    model = vh.Mixture(TINY_CORPUS)
    tree = vh.fit(model, "resampling", draws=2000)
    assert compute_z_scores(tree.posterior, compute_exact_posterior(model)[0]).max() < 4.5


def test_the_binding_in_the_manual_is_recovered(monkeypatch):
    binding = eval(read_code_blocks(ROOT / "docs" / "architecture.md", "python")[1], vars(grammars))
    set_bindings(monkeypatch, (*grammars.BINDINGS, binding))
    allowed_vowels = {False: "iyɯuæa", True: "iyɯuɶɒ"}
    corpus = simulate_words("iyɯuæaɶɒ", lambda word: allowed_vowels[word[-1] in "yuɶɒ"], 2000)
    system = vh.diagnose(corpus).candidate
    assert (system.feature, system.binding) == ("rounding", "low targets")
