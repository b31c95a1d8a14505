import subprocess
import sys

import pytest


@pytest.fixture
def words(tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("pöytä\npouta\ntyranni\ntyranni\nkesy\ntie\n", "utf-8")
    return path


def test_vhc_lists_the_disharmonic_words(cli, words, tmp_path):
    output_path = tmp_path / "out.csv"
    result = cli(
        "vhc", words, "--language", "fin", "--classes", "äöy/ie/aou", "--disharmonic", output_path, "--json"
    )
    assert (result.json["harmonic"], result.json["disharmonic"]) == (80, ["tyranni"])
    assert output_path.read_text("utf-8-sig").splitlines() == ["word,count", "tyranni,2"]


def test_vhc_learns_the_classes_and_reports_it(cli):
    learned = cli("vhc", "finnish", "--json").json
    declared = cli("vhc", "finnish", "--classes", "äöy/ie/aou", "--json").json
    assert learned["index"] == pytest.approx(declared["index"])
    assert (learned["learned"], declared["learned"]) == (True, False)
    assert "were learned" in cli("vhc", "finnish").out


def test_vhc_without_classes_or_harmony_measures_the_best_division(cli):
    result = cli("vhc", "english", "--json").json
    assert abs(result["exact_index"]) < 10
    assert result["notes"][0].endswith("diagnose: no.")


def test_phi_takes_no_preset(cli):
    outcome = cli("pmi", "finnish", "--phi", "--no-guard")
    assert (outcome.status, "--phi" in outcome.err) == (2, True)


def test_vhc_takes_any_spelling_of_a_vowel(cli):
    result = cli("vhc", "hungarian", "--classes", "eöőüű/iíé/aáoóuú", "--json").json
    assert (result["classes"][0], result["notes"]) == (["e", "ö", "ü"], [])


def test_vhc_refuses_a_class_vowel_that_was_read_as_a_consonant(cli, words):
    outcome = cli("vhc", words, "--vowels", "a e i o u ä ö", "--classes", "äöy/ie/aou")
    assert (outcome.status, "y was read as a consonant" in outcome.err) == (2, True)


def test_bootstrap_resamples_types_not_tokens(cli, words):
    words.write_text("pöytä\t1000\npouta\t1000\ntyranni\t1000\nkesy\t1000\n", "utf-8")
    options = ("vhc", words, "--language", "fin", "--classes", "äöy/ie/aou", "--json")
    by_tokens, by_types = cli(*options, "--count", "tokens").json, cli(*options).json
    assert by_tokens["exact_interval"] == pytest.approx(by_types["exact_interval"])


@pytest.mark.parametrize("options", [("vhc", "--disharmonic"), ("pmi", "--plot")])
def test_the_input_is_never_overwritten(cli, words, options):
    assert cli(options[0], words, "--language", "fin", options[1], words).status == 2
    assert words.read_text("utf-8").startswith("pöytä")


def test_pmi_finds_both_turkish_systems(cli, tmp_path):
    first, second = cli("pmi", "turkish", "--json", "--plot", tmp_path / "map.png").json["systems"]
    assert (first["feature"], first["classes"][0], first["neutral"]) == ("backness", list("eiöü"), {})
    assert second["feature"] == "rounding"
    assert (tmp_path / "map.png").read_bytes().startswith(b"\x89PNG")
    assert "backness: e i ö ü against a o u ı" in cli("pmi", "turkish").out


def test_phi_prints_text_and_json(cli, words):
    assert "8 vowel pairs" in cli("pmi", words, "--language", "fin", "--phi").out
    result = cli("pmi", words, "--language", "fin", "--phi", "--json").json
    assert result["phi"][0][result["vowels"].index("ö")] is None  # ö never comes second


def test_baselines_import_no_sampler():
    script = (
        "import sys, vharmony as vh; words = vh.read('finnish');"
        "print(vh.vhc(words, 'äöy/ie/aou'), vh.pmi(words), vh.phi(words));"
        "sys.exit(bool({'pymc', 'jax', 'arviz', 'numba'} & set(sys.modules)))"
    )
    assert subprocess.run([sys.executable, "-X", "utf8", "-c", script], capture_output=True).returncode == 0


def test_unknown_plot_format_is_refused(cli, tmp_path):
    outcome = cli("pmi", "finnish", "--plot", tmp_path / "map")
    assert (outcome.status, ".png" in outcome.err) == (2, True)
