import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vharmony.datasets.corpus import Corpus
from vharmony.evaluation.survey.sources import (
    choose_unique_names,
    list_input_files,
    normalise_sources,
    read_sources,
)


@pytest.fixture
def word_list_files(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in (
        "old/fin.txt",
        "new/fin.txt",
        "new/fin.tsv",
        "new/est.txt",
        "new/.hidden",
        "new/page.html",
        "[a].txt",
    ):
        Path(name).parent.mkdir(exist_ok=True)
        Path(name).write_text("talo\nkylä\nkala\n", "utf-8")


@pytest.mark.parametrize(
    ("sources", "names"),
    [
        (["old/fin.txt", "new/fin.txt", "new/est.txt"], ["old/fin", "new/fin", "est"]),
        ("new", ["est", "fin.tsv", "fin.txt"]),
        (["*/fin.*"], ["fin.tsv", "new/fin.txt", "old/fin"]),
        (["old/fin.txt", "old/fin.txt"], ["fin", "fin (2)"]),
        (["[a].txt"], ["[a]"]),
        ({"1933": "old/fin.txt", "1992": ["talo", "kylä"]}, ["1933", "1992"]),
        ([["talo", "kylä"], ["kala", "pöytä"]], ["corpus", "corpus (2)"]),
    ],
)
def test_names_are_unique_file_stems(word_list_files, sources, names):
    corpora = read_sources(normalise_sources(sources), {"language": "fin"})
    assert list(corpora) == names
    assert all(isinstance(corpus, Corpus) for corpus in corpora.values())


@given(st.lists(st.lists(st.sampled_from(["a", "b", "a (2)", "x/a"]), min_size=1, max_size=3)))
def test_no_two_rows_share_a_name(candidates):
    assert len(set(choose_unique_names(candidates))) == len(candidates)


def test_a_dataset_is_parsed_once_for_all_its_languages(data, monkeypatch):
    from pycldf import Dataset

    calls = []
    parse = Dataset.from_metadata
    monkeypatch.setattr(Dataset, "from_metadata", lambda path: calls.append(path) or parse(path))
    corpora = read_sources(normalise_sources(data / "cldf" / "oskolskayatungusic"), {})
    assert (len(calls), len(corpora)) == (1, 21)
    assert len(corpora["Even"].words) > 200


def test_a_datasets_tables_count_as_read(data, tmp_path):
    directory = shutil.copytree(data / "cldf" / "oskolskayatungusic", tmp_path / "dataset")
    (metadata,) = directory.rglob("*metadata.json")
    (metadata.parent / "results.csv").touch()
    for source in (directory, metadata):
        names = {Path(path).name for path in list_input_files([str(source)], {})}
        assert {"forms.csv", "languages.csv", metadata.name} <= names
        assert "results.csv" not in names


def test_a_table_with_a_column_of_languages_is_split(tmp_path):
    rows = ["Language,Form", "Finnish,talo", ",kylä", "Turkish,kadın", "FINNISH,kala", "Short,ta"]
    (path := tmp_path / "all.csv").write_text("\n".join(rows), "utf-8")
    for source in (path, pd.read_csv(path)):
        corpora = read_sources(normalise_sources(source), {})
        assert list(corpora) == ["Finnish", "Turkish", "Short"]
        assert (corpora["Finnish"].words, corpora["Turkish"].words) == (("kala", "kylä", "talo"), ("kadın",))
        assert "Short has only monosyllables" in corpora["Short"]


def test_a_file_keeps_its_name_and_an_invalid_table_gets_one_row(word_list_files):
    Path("all.csv").write_text("Language,Form\nest,kala\nest,meri\nvot,talo\n", "utf-8")
    Path("about.csv").write_text("Language,Spelling\nest,a\nfin,ä\n", "utf-8")
    corpora = read_sources(normalise_sources(["new/est.txt", "all.csv", "about.csv"]), {})
    assert list(corpora) == ["est", "all.csv/est", "vot", "about"]
    assert "2 of the table's 2 languages" in corpora["about"]


def test_a_table_named_forms_hides_no_other_list(word_list_files):
    Path("old/forms.csv").write_text("Language_ID,Form\nvot,talo\nizh,kylä\n", "utf-8")
    assert list(read_sources(normalise_sources("old"), {})) == ["fin", "vot", "izh"]
    Path("old/fin.txt").rename("old/languages.csv")
    assert list(read_sources(normalise_sources("old"), {})) == ["vot", "izh"]
