import csv
import re

import vharmony as vh


def test_json_has_the_finnish_system(cli):
    result = cli("diagnose", "finnish", "--json").json
    (system,) = result["systems"]
    assert (result["verdict"], system["feature"]) == ("yes", "backness")
    assert system["classes"] == [["y", "ä", "ö"], ["a", "o", "u"]]
    assert system["neutral"] == {"e": "transparent", "i": "transparent"}
    assert system["targets"] == ["y", "ä", "ö", "a", "o", "u"]
    assert 0.8 < system["strength"]["low"] < system["strength"]["mean"] < system["strength"]["high"] < 1
    assert result["vhc"]["classes"] == system["classes"]
    assert result["corpus"] == vh.read("finnish").summary()


def test_text_starts_with_the_verdict_and_covers_each_model(cli):
    text = " ".join(cli("diagnose", "finnish").out.split())
    assert text.startswith("finnish: yes")
    for fragment in (
        "y ä ö against a o u",
        "e i (transparent)",
        "1 − cosine",
        "Baker",
        "n_v",
        "VHC",
        "PMI",
        "█",
    ):
        assert fragment in text


def test_the_exceptions_are_the_words_that_mix_the_classes(cli, tmp_path):
    path = tmp_path / "exceptions.csv"
    assert cli("diagnose", "finnish", "--exceptions", path).status == 0
    with path.open(encoding="utf-8-sig", newline="") as file:
        rows = list(csv.DictReader(file))
    disharmonic_words = {
        word for word in vh.read("finnish").words if re.search("[yäö]", word) and re.search("[aou]", word)
    }
    assert disharmonic_words
    assert {row["word"] for row in rows} == disharmonic_words
    counts = [int(row["count"]) for row in rows]
    assert counts == sorted(counts, reverse=True)


def test_the_exceptions_never_overwrite_the_words(cli, tmp_path):
    path = tmp_path / "words.txt"
    path.write_text("talo\nkylä\n", encoding="utf-8")
    assert cli("diagnose", path, "--language", "fin", "--exceptions", path).status == 2
    assert path.read_text(encoding="utf-8") == "talo\nkylä\n"
