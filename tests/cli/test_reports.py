import errno
import html
import re
import shlex
import shutil
from pathlib import Path

import pytest

import vharmony as vh
from vharmony.datasets.samples import get_sample_path

FILE_NAME = "my $words's.tsv"


@pytest.fixture(autouse=True)
def words(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    shutil.copy(get_sample_path("finnish"), FILE_NAME)


@pytest.mark.parametrize(
    "arguments",
    [
        ("diagnose", "kinds.csv", "--where", "kind=a", "--classes", "äöy/ie/aou", "--classes", "height"),
        ("survey", FILE_NAME, "hungarian", "--classes", "backness"),
    ],
)
def test_command_on_a_page_reproduces_the_page(cli, tmp_path, arguments):
    rows = (f"{word},{'aab'[index % 3]}" for index, word in enumerate(vh.read("finnish").words))
    Path("kinds.csv").write_text("\n".join(["word,kind", *rows]), "utf-8")
    options = "--vowels", "a e i o u y ä=æ ö=ø", "--long-vowels", "split", "--seed", "5"
    assert cli(*arguments, *options, "--report", "page.html", "--json").json["seed"] == 5
    page = Path("page.html").read_text("utf-8")
    Path("page.html").unlink()
    assert str(tmp_path) not in page
    _, *page_arguments = shlex.split(html.unescape(re.search("<pre><code>(.*?)</code>", page)[1]))
    assert cli(*page_arguments).status == 0
    assert Path("page.html").read_text("utf-8") == page


def test_figures_are_written_to_a_new_directory(cli):
    assert cli("diagnose", "finnish", "--figures", "paper", "--figure-format", "svg").status == 0
    names = {path.name for path in Path("paper").iterdir()}
    assert len(names) == 13
    assert {"finnish-vowel-chart-normalised.svg", "finnish-self-transitions.svg"} < names


def test_survey_prints_json_and_writes_its_table_and_figures(cli):
    outcome = cli("survey", FILE_NAME, "gone.txt", "--output", "table.csv", "--figures", ".", "--json")
    rows = [
        (language["name"], language["verdict"], len(language["systems"]))
        for language in outcome.json["languages"]
    ]
    assert rows == [("my $words's", "yes", 1), ("gone", None, 0)]
    assert "1 of the 2 could not be diagnosed" in outcome.err
    assert len(Path("table.csv").read_text("utf-8").splitlines()) == 3
    assert Path("survey-ranking.png").read_bytes().startswith(b"\x89PNG")


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("diagnose", FILE_NAME, "--report", FILE_NAME), "is being read"),
        (("diagnose", "finnish", "--report", FILE_NAME), "would be lost"),
        (("diagnose", "finnish", "--report", "no/page.html"), "there is no folder"),
        (("diagnose", "finnish", "--report", "out", "--exceptions", "out"), "a name of its own"),
        (("diagnose", "finnish", "--figures", FILE_NAME), "is a file"),
        (("survey", ".", "--output", FILE_NAME), "is being read"),
        (("survey", "finnish", "--output", FILE_NAME), "would be lost"),
        (("survey", "finnish", "--report", "."), "is a folder"),
    ],
)
def test_invalid_destination_is_refused_before_reading(cli, monkeypatch, arguments, message):
    for name in ("read", "survey"):
        monkeypatch.setattr(f"vharmony.{name}", lambda *_, **__: pytest.fail("the work began"))
    outcome = cli(*arguments)
    assert outcome.status == 2
    assert message in outcome.err
    assert Path(FILE_NAME).read_bytes() == get_sample_path("finnish").read_bytes()


@pytest.mark.parametrize("command", ["diagnose", "survey"])
def test_a_full_disk_loses_neither_the_result_nor_the_old_page(cli, monkeypatch, tmp_path, command):
    def raise_disk_full(path, *_):
        path.touch()
        raise OSError(errno.ENOSPC, "No space left on device")

    Path("page.html").write_text(old_page := '<meta name="generator" content="vharmony 0.1.0">')
    monkeypatch.setenv("XDG_CACHE_HOME", str(tmp_path / "cache"))
    monkeypatch.setattr(Path, "write_text", raise_disk_full)
    outcome = cli(command, "finnish", "--report", "page.html")
    assert (outcome.status, "yes" in outcome.out, "No space left" in outcome.err) == (1, True, True)
    assert [path.read_text() for path in tmp_path.glob("*.html")] == [old_page]


def test_diagnose_reports_the_detected_vowels(cli):
    assert "Vowels found from the data: a e i o u y ä ö." in cli("diagnose", FILE_NAME).err
