import subprocess
import sys

import pytest


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("Talo on kylässä.\nTalo 12 ka☃la [red]maata \x1b[2Jmeri\n", "utf-8")
    return path


def test_json_has_counts_features_and_skips(cli, words):
    result = cli("inspect", words, "--language", "fin", "--json").json
    assert (result["format"], result["types"], result["tokens"], result["analysed"]) == ("text", 5, 6, 3)
    assert result["vowels"] == {"a": 3, "o": 1, "y": 1, "ä": 2}
    assert result["features"]["ä"]["backness"] == "front"
    assert {"word": "kylässä", "tier": ["y", "ä", "ä"]} in result["sample"]
    lines = {
        omission["reason"]: [entry["line"] for entry in omission["examples"]]
        for omission in result["skipped"]
    }
    assert (lines["number"], lines["one vowel"]) == ([2], [1, 2])


def test_reading_options_are_passed_to_read(cli, words):
    options = "--language=Finnish", "--count=tokens", "--long-vowels=split", "--monosyllables", "--json"
    assert cli("inspect", words, *options).json["vowels"] == {"a": 5, "e": 1, "o": 3, "y": 1, "ä": 2}


def test_text_shows_the_detected_vowels_and_their_declaration(cli, words, monkeypatch):
    monkeypatch.setenv("COLUMNS", "200")
    output = cli("inspect", words).out
    for fragment in (
        "(text)",
        "near-open",
        "--vowels 'a e o y ä=æ'",
        "y ä ä",
        "line 2: ka☃la (U+2603 SNOWMAN)",
    ):
        assert fragment in output
    assert "\x1b" not in output


def test_all_lists_everything_that_was_skipped(cli):
    def count_examples(*options):
        skipped = cli("inspect", "english", "--json", *options).json["skipped"]
        return next(
            (len(omission["examples"]), omission["types"])
            for omission in skipped
            if omission["reason"] == "one vowel"
        )

    example_count, type_count = count_examples()
    assert example_count < type_count
    assert count_examples("--all") == (type_count, type_count)


@pytest.mark.parametrize("arguments", [["missing.txt"], ["tuvan", "--language", "fin"]])
def test_invalid_input_exits_with_status_2(cli, arguments):
    outcome = cli("inspect", *arguments, "--json")
    assert (outcome.status, outcome.out) == (2, "")
    assert outcome.err.startswith("Error: ")


def test_languages_lists_the_language_of_every_sample(cli):
    result = cli("languages", "--json").json
    assert {sample["language"] for sample in result["samples"]} <= {
        language["code"] for language in result["languages"]
    }
    assert "Tuvan" in cli("languages").out


def test_a_pipe_is_read_without_heavy_imports():
    script = (
        "import sys; from vharmony.cli.app import app; app(['inspect', '-'], standalone_mode=False);"
        "heavy = 'jax pymc arviz numba scipy pandas pycldf openpyxl vharmony.models.hmm'.split();"
        "print([name for name in heavy if name in sys.modules])"
    )
    process = subprocess.run(
        [sys.executable, "-c", script], input=b"talo\nmeri\n", capture_output=True, check=True
    )
    assert b"2 distinct words" in process.stdout
    assert process.stdout.splitlines()[-1] == b"[]"
