import csv
import json

import pytest
from pycldf import Wordlist

import vharmony as vh
from tests.datasets.helpers import get_tiers
from vharmony.datasets.reading import is_cldf, read_varieties

FORMS = [
    ("one", "beta", "b é/e + t a"),
    ("one", "kolo mini", "k o l o _ m i n i"),
    ("one", "lost", ""),
    ("two", "pöytä", ""),
    ("three", "ka", "k a"),
]


@pytest.fixture
def dataset(tmp_path):
    wordlist = Wordlist.in_dir(tmp_path / "cldf")
    wordlist.add_component("LanguageTable")
    wordlist["FormTable", "Segments"].name = "Sounds"
    wordlist.write(
        FormTable=[
            {"ID": n, "Language_ID": language, "Parameter_ID": "p", "Form": form, "Sounds": sounds.split()}
            for n, (language, form, sounds) in enumerate(FORMS)
        ],
        LanguageTable=[{"ID": key, "Name": f"Upper {key}"} for key in ("one", "two", "three")],
    )
    return tmp_path


@pytest.mark.parametrize("relative_path", ["", "cldf", "cldf/Wordlist-metadata.json"])
@pytest.mark.parametrize("variety", ["one", "upper ONE"])
def test_columns_come_from_the_metadata(dataset, relative_path, variety):
    assert is_cldf(dataset / relative_path)
    corpus = vh.read(dataset / relative_path, variety=variety)
    assert get_tiers(corpus) == {"b e t a": "e a", "k o l o": "o o", "m i n i": "i i"}
    assert [(entry.text, entry.line) for entry in corpus.lexicon.skipped] == [("lost", 4)]


def test_forms_are_read_where_there_are_no_segments_or_on_request(dataset):
    assert get_tiers(vh.read(dataset, variety="two")) == {"pöytä": "ö y ä"}
    assert vh.read(dataset, variety="one", column="form").words == ("beta", "kolo", "mini")


@pytest.mark.parametrize("variety", [None, "four"])
def test_missing_or_unknown_variety_error_lists_the_choices(dataset, variety):
    with pytest.raises(vh.InputError, match="--variety: one, two, three"):
        vh.read(dataset, variety=variety)


def test_read_varieties_returns_every_language(dataset):
    corpora = read_varieties(dataset)
    assert list(corpora) == ["one", "two", "three"]
    assert get_tiers(corpora["one"]) == get_tiers(vh.read(dataset, variety="one"))
    assert "monosyllables" in str(corpora["three"])


def test_invalid_datasets_are_refused(dataset):
    metadata = dataset / "cldf/Wordlist-metadata.json"
    (dataset / "cldf/forms.csv").unlink()
    with pytest.raises(vh.InputError, match="not a valid CLDF Wordlist"):
        vh.read(dataset)
    metadata.write_text(json.dumps(["talo"]))
    with pytest.raises(vh.InputError, match="CLDF"):
        vh.read(metadata)
    metadata.unlink()
    with pytest.raises(vh.InputError, match="folder with no CLDF"):
        vh.read(dataset)


def test_real_dataset_matches_its_form_table(data):
    directory = data / "cldf/oskolskayatungusic"
    corpora = read_varieties(directory)
    with (directory / "forms.csv").open(encoding="utf-8") as file:
        assert corpora.keys() == {row["Language_ID"] for row in csv.DictReader(file)}
    assert all(isinstance(corpus, vh.Corpus) for corpus in corpora.values())
    assert get_tiers(vh.read(directory / "forms.csv", variety="Manchu")) == get_tiers(corpora["Manchu"])


PHRASES = """ID,Language_ID,Parameter_ID,Form,Segments,Plural_Segments,Loan
1,one,p,kolo-ni meni,k o l o + n i + m e n i,k o l o,false
2,one,p,tata_lu-lu,t a t a + l u + l u,t a t a,true
3,one,p,bibi-o sasa-ka,b i b j o + s a s a + k a,b i b i,false
"""


@pytest.mark.parametrize("relative_path", ["", "forms.csv"])
def test_boundary_separates_words_where_the_form_does(write_file, relative_path):
    corpus = vh.read(write_file(PHRASES, "forms.csv").parent / relative_path)
    assert sorted("".join(word) for word in corpus.segments()) == [
        *("bibjo", "kolo+ni", "lu+lu", "meni", "sasa+ka", "tata")
    ]
    assert vh.read(corpus.options["source"], where={"loan": True}).words == ("l u l u", "t a t a")


def test_a_profile_maps_the_forms(dataset, write_file):
    profile = write_file(["Grapheme\tIPA", "-\t+", "a\ta", "e\tɛ", "i\ti", "o\tɔ", "u\tu"], "profile.tsv")
    corpus = vh.read(dataset, variety="one", profile=profile)
    assert (corpus.words, corpus.vowels[1].ipa) == (("beta", "kolo", "mini"), "ɛ")
    assert "koloni" in vh.read(write_file(PHRASES, "forms.csv"), profile=profile).words


def test_real_phrases_are_split(data):
    corpus = vh.read(data / "cldf/heathdogon", variety="Mombo")
    assert {"d è b ù", "b ɛ́ l í"} < set(corpus.words)
    assert corpus.has_boundaries
    assert "y" not in corpus.names
