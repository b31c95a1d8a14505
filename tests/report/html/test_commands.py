import os
import subprocess

from hypothesis import given
from hypothesis import strategies as st

import vharmony as vh
from vharmony.report.html.commands import format_arguments, format_classes_option, is_reproducible

SHELL_STRINGS = st.text(" '\"$`~*;&|\\\n#=aäә", min_size=1, max_size=8)


@given(SHELL_STRINGS, SHELL_STRINGS)
def test_quoted_arguments_round_trip_through_a_shell(name, vowels):
    home_path = os.path.expanduser("~/") + name  # noqa: PTH111
    line = format_arguments([name, home_path], {"vowels": vowels, "monosyllables": True, "count_column": "2"})
    output = subprocess.run(["sh", "-c", f"printf '%s\\0' {line}"], capture_output=True, check=True).stdout
    expected = [name, home_path, "--vowels", vowels, "--monosyllables", "--count-column", "2"]
    assert output.decode().split("\0")[:-1] == expected


def test_a_file_name_with_a_leading_hyphen_is_prefixed():
    assert format_arguments(["-a.txt", "-"], {}) == "./-a.txt -"


def test_the_home_directory_is_abbreviated(monkeypatch):
    monkeypatch.setenv("HOME", "/home/ada")
    assert format_arguments(["/home/ada/my words.txt"], {}) == "~/'my words.txt'"
    assert format_arguments(["~/a b", "/home/adam/b"], {}) == "~/'a b' /home/adam/b"


def test_the_windows_home_directory_is_abbreviated(monkeypatch):
    monkeypatch.setattr(os.path, "expanduser", lambda _: r"C:\Users\Ada")
    assert format_arguments([r"C:\Users\Ada\lists\a.txt"], {}) == "~/lists/a.txt"


def test_tuple_values_repeat_their_option():
    classes = tuple(map(format_classes_option, ("atr", [["e", "eh"], [], "ao"])))
    line = format_arguments([], {"where": ("pos=n", "loan=no"), "classes": classes})
    assert line == "--where pos=n --where loan=no --classes atr --classes 'e eh/-/ao'"


def test_a_subsample_is_not_reproducible():
    corpus = vh.read("finnish", long_vowels="split")
    assert is_reproducible(corpus)
    assert not is_reproducible(corpus.sample(300))
