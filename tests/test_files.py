import csv
import errno
import os
import subprocess
import sys

import pytest
import xarray as xr

import vharmony as vh
from vharmony import files
from vharmony.datasets.samples import get_sample_path
from vharmony.errors import InputError
from vharmony.files import check_destination, replace_atomically, write_csv, write_text
from vharmony.report.plots.style import create_figure, save_figure

PAGE = '<!doctype html>\n<meta name="generator" content="vharmony 0.1.0">'
WRITERS = {
    "fit.nc": lambda path: vh.save(xr.DataTree(), path),
    "study.nc": lambda path: vh.save(xr.DataTree(xr.Dataset(attrs={"study": "size"})), path),
    "table.csv": lambda path: write_csv(path, ["trigger", "target"], []),
    "words.csv": lambda path: write_csv(path, ["word", "count"], [["sofy", 1]]),
    "page.html": lambda path: write_text(path, PAGE),
    "table.tex": lambda path: write_text(path, f"{files.LATEX_MARK}\n"),
    **{
        f"plot.{kind}": lambda path: save_figure(create_figure(1, 1)[0], path)
        for kind in ("png", "svg", "pdf")
    },
}
USER_FILE_CONTENTS = [
    b"talo\nkyla\n",
    "word,count\r\ntalo,3\r\n".encode("utf-8-sig"),  # as Excel saves it
    "trigger,target,my notes\r\n".encode("utf-8-sig"),
    b"<!doctype html><svg></svg>",
    b"%PDF-1.7 a thesis",
    b"\x89HDF cut short",
]


@pytest.fixture(autouse=True)
def cache_directory(monkeypatch, tmp_path_factory):
    directory = tmp_path_factory.mktemp("cache")
    monkeypatch.setattr(files, "user_cache_path", lambda _: directory)
    return directory


@pytest.mark.parametrize("name", WRITERS)
def test_a_users_file_is_never_replaced_whatever_its_name(tmp_path, name):
    for content in USER_FILE_CONTENTS:
        (path := tmp_path / name).write_bytes(content)
        with pytest.raises(InputError, match="would be lost"):
            WRITERS[name](path)
        assert (list(tmp_path.iterdir()), path.read_bytes()) == ([path], content)


@pytest.mark.parametrize("name", WRITERS)
def test_empty_file_or_output_is_replaced_only_by_the_same_kind(tmp_path, name):
    (path := tmp_path / name).touch()
    WRITERS[name](path)
    WRITERS[name](path)
    for other_name in (
        other_name for other_name in WRITERS if other_name != name and not other_name.startswith("plot")
    ):
        with pytest.raises(InputError, match="would be lost"):
            WRITERS[other_name](path)


def test_legacy_table_is_replaced_only_by_its_successor(tmp_path):
    (path := tmp_path / "old.csv").write_bytes(b"\xef\xbb\xbfsystem,feature,word,count,vowels,clash\r\n")
    with pytest.raises(InputError, match="would be lost"):
        write_csv(path, ["word", "count", "vowels"], [])
    write_csv(path, ["system", "feature", "word", "count", "vowels", "pair", "stem"], [])
    assert files.read_csv_header(path)[-1] == "stem"


def test_generated_word_list_is_recognised_by_its_content(tmp_path):
    (path := tmp_path / "released.csv").write_bytes("word,count\r\nsofy,1\r\n".encode("utf-8-sig"))
    write_csv(path, ["word", "count"], [["sofy", 1]])
    write_csv(path, ["word", "count"], [["olympia", 2]])
    assert "olympia" in path.read_text("utf-8")


def test_output_is_not_replaced_once_it_is_an_input(tmp_path, monkeypatch):
    for name in ("read.csv", "piped.csv"):
        WRITERS["table.csv"](tmp_path / name)
    files.mark_read(tmp_path / "read.csv")
    with (tmp_path / "piped.csv").open() as redirected_file:
        monkeypatch.setattr(sys, "stdin", redirected_file)
        for name in ("read.csv", "piped.csv"):
            with pytest.raises(InputError, match="being read"):
                WRITERS["table.csv"](tmp_path / name)


def test_result_never_overwrites_its_word_list(tmp_path, monkeypatch, cli):
    words = b"".join(get_sample_path("finnish").read_bytes().splitlines(keepends=True)[:300])
    for path in (paths := [tmp_path / "a.csv", tmp_path / "b.csv"]):
        path.write_bytes(words)
    result = vh.diagnose(paths[0])
    for write in (
        result.write_exceptions,
        lambda path: vh.save(vh.fit(vh.Mixture(result.corpus), "em"), path),
    ):
        with pytest.raises(InputError, match="Give another name"):
            write(paths[0])
    assert cli("survey", "--output", *paths).status == 2
    with paths[1].open() as redirected_file:
        monkeypatch.setattr(sys, "stdin", redirected_file)
        assert "being read" in cli("diagnose", "-", "--exceptions", paths[1]).err
    assert [path.read_bytes() for path in paths] == [words, words]


def test_exceptions_file_is_not_replaced_by_its_diagnosis(tmp_path):
    vh.diagnose("finnish").write_exceptions(path := tmp_path / "exceptions.csv")
    original_content, diagnosis = path.read_bytes(), vh.diagnose(path, language="fin", column="word")
    with pytest.raises(InputError, match="being read"):
        diagnosis.write_exceptions(path)
    assert path.read_bytes() == original_content


@pytest.mark.skipif(os.name != "posix", reason="other systems remove it only after a day")
def test_stale_temporary_file_is_removed_at_the_next_write(tmp_path):
    script = (
        "from vharmony.files import *\n"
        "with replace_atomically('a.csv') as path: path.write_text('half'); os._exit(1)"
    )
    subprocess.run([sys.executable, "-c", script], cwd=tmp_path)
    assert len(list(tmp_path.iterdir())) == 1
    for name in (".partial-0123abcd.nc", ".partial-notes.txt"):
        (tmp_path / name).touch()
        os.utime(tmp_path / name, (0, 0))
    with replace_atomically(tmp_path / "under way") as temporary_path:
        temporary_path.touch()
        write_csv(tmp_path / "b.csv", ["name"], [])
    assert {path.name for path in tmp_path.iterdir()} == {".partial-notes.txt", "b.csv", "under way"}


def test_csv_has_no_control_codes_home_directory_or_surrogates(tmp_path, monkeypatch):
    monkeypatch.setattr(os.path, "expanduser", lambda _: "/home/aino")
    write_csv(path := tmp_path / "table.csv", ["\x1b[2Jname"], [["\x07=1"], ["/home/aino/caf\udce9.txt"]])
    assert path.read_text("utf-8-sig").split() == ["[2Jname", "'=1", "~/caf\N{REPLACEMENT CHARACTER}.txt"]


@pytest.mark.parametrize("failure", [OSError(errno.ENOSPC, "No space left on device"), KeyboardInterrupt()])
def test_a_failed_write_keeps_the_old_file_and_leaves_no_other(tmp_path, failure):
    def write_and_fail():
        with replace_atomically(path) as temporary_path:
            temporary_path.write_text("half")
            raise failure

    (path := tmp_path / "table.csv").write_text("old")
    with pytest.raises(type(failure)) as exception_info:
        write_and_fail()
    assert (list(tmp_path.iterdir()), path.read_text()) == ([path], "old")
    assert isinstance(failure, KeyboardInterrupt) or "table.csv: No space left" in str(exception_info.value)


def test_replacement_preserves_permissions(tmp_path):
    (path := tmp_path / "table.csv").touch(0o600)
    write_csv(path, ["word"], [["talo"]])
    assert path.stat().st_mode & 0o777 == 0o600


def test_csv_formulas_are_escaped(tmp_path):
    write_csv(path := tmp_path / "table.csv", ["word", "score"], [["=1+1", -1], ["-ssa", 2]])
    rows = list(csv.reader(path.read_text("utf-8-sig").splitlines()))
    assert rows[1:] == [["'=1+1", "-1"], ["'-ssa", "2"]]


def test_an_input_is_not_a_destination_under_any_name(tmp_path):
    (words := tmp_path / "words.csv").write_text("talo")
    (link := tmp_path / "link.csv").symlink_to(words)
    with pytest.raises(InputError, match="being read"):
        check_destination(link, inputs=[words])
