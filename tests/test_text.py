import json
import os

import pytest

from vharmony.datasets.samples import get_sample_path
from vharmony.text import abbreviate_home


@pytest.mark.parametrize(
    ("home", "text", "expected"),
    [
        ("/home/aino", "Cannot read '/home/aino/w.txt': no", "Cannot read '~/w.txt': no"),
        ("/home/aino/", "There is no folder /home/aino.", "There is no folder ~."),
        ("/home/aino", "/home/aino.k/w.txt /mnt/home/aino/w.txt", "/home/aino.k/w.txt /mnt/home/aino/w.txt"),
        ("/", "/data/w.txt", "/data/w.txt"),
        (r"C:\Users\Aino K", r"c:\users\aino k\w.txt", r"~\w.txt"),
        (r"C:\Users\Aino", "C:/Users/Aino/w.txt", "~/w.txt"),
        (r"C:\Users\Aino", json.dumps([r"C:\Users\Aino\w.txt"]), json.dumps([r"~\w.txt"])),
    ],
)
def test_home_directory_is_written_as_a_tilde(monkeypatch, home, text, expected):
    monkeypatch.setattr(os.path, "expanduser", lambda _: home)
    assert abbreviate_home(text) == expected


@pytest.mark.parametrize(
    "name", ["\x1b]0;owned\x07\x9b2J.tsv", os.fsdecode(b"caf\xe9.tsv") if os.name == "posix" else "a"]
)
def test_file_name_is_sanitised_in_terminal_and_json_output(cli, tmp_path, name):
    try:
        (path := tmp_path / name).write_bytes(get_sample_path("finnish").read_bytes())
    except OSError:
        pytest.skip("this file system takes no such name")
    text_outcome, error_outcome = cli("inspect", path), cli("inspect", path, "--variety", "x")
    json_outcome = cli("inspect", path, "--json")
    assert (text_outcome.status, error_outcome.status) == (0, 2)
    assert json_outcome.json
    assert not set(text_outcome.out + error_outcome.err + json_outcome.out) & set("\x1b\x07\x9b\udce9")
