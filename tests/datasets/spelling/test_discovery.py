import csv
import shlex
from collections import Counter

import pytest

import vharmony as vh
from tests.datasets.helpers import get_features, get_tiers
from vharmony.datasets.inspection import inspect_source
from vharmony.datasets.samples import get_sample_path


@pytest.mark.parametrize(
    ("file", "language"),
    [
        ("text/fin-mark.txt", "fin"),
        ("text/tur-pud.txt", "tur"),
        *((f"corpora/{code}.tsv", code) for code in ("tyv", "kbp", "ind", "uig", "yor", "swh", "khk")),
    ],
)
def test_frequent_letters_are_classified_as_in_the_inventory(data, file, language):
    with (data / "corpora/inventories.tsv").open(encoding="utf-8") as inventory_file:
        rows = csv.DictReader(inventory_file, delimiter="\t")
        vowels = {row["vowel"] for row in rows if row["language"] == language}
    corpus = vh.read(data / file)
    letters = Counter("".join(corpus.words))
    frequent_letters = {letter for letter, count in letters.items() if count > 0.005 * letters.total()}
    assert frequent_letters & set(corpus.names) == frequent_letters & vowels


@pytest.mark.parametrize(
    ("sample", "is_vowel"), [("finnish", True), ("turkish", False), ("hungarian", False), ("swahili", False)]
)
def test_y_is_classified_by_its_distribution(sample, is_vowel):
    assert ("y" in vh.read(get_sample_path(sample)).names) == is_vowel


@pytest.mark.parametrize("sample", ["finnish", "turkish", "tuvan", "kabiye", "uyghur"])
def test_the_suggested_option_gives_the_same_corpus(sample):
    detected = vh.read(get_sample_path(sample))
    line = next(line for line in str(inspect_source(detected)).splitlines() if line.startswith("  --vowels"))
    declared = vh.read(get_sample_path(sample), vowels=shlex.split(line)[1])
    assert (declared.vowels, get_tiers(declared)) == (detected.vowels, get_tiers(detected))


def test_unknown_script_is_classified_by_sukhotin():
    cipher = str.maketrans("abcdefghijklmnopqrstuvwxyz", "".join(map(chr, range(0x10450, 0x1046A))))
    corpus = vh.read([word.translate(cipher) for word in vh.read("indonesian").words])
    assert set(corpus.names) == set("aeiou".translate(cipher))
    assert not any(get_features(corpus).values())


@pytest.mark.parametrize(
    ("words", "vowels"),
    [
        ("bábà kǎlâ mɛ̂nɛ̌ kôtǒ tǐkî", "a i o ɛ"),
        ("bâlê kîtô lûma bale", "a e i o u"),
        ("ka̋la mɛ̋nɛ kőto", "a o ɛ"),
        ("bêke kôlo kala", "a e o ê ô"),
        ("română pâine casă", "a e i o â ă"),
        ("erdő tükör", "e ö ü ő"),
        ("hỏi mãi hoặc của mẹo", "a e i o u ă"),
        ("čaša žena", "a e"),
        ("προϊόν ουρανός", "α ι ο ου"),
        ("ߓߟߏ߫ߞߊ߬ ߞߎߡߊ", "ߊ ߎ ߏ"),
        ("퐁당 풍덩", "ㅏ ㅓ ㅗ ㅜ"),
        ("шигъри балык", "а и ы"),
        ("българин пътека", "а е и ъ"),
    ],
)
def test_vowels_are_detected_across_marks_and_scripts(words, vowels):
    assert " ".join(vh.read(words.split()).names) == vowels


def test_letter_of_unknown_sound_is_a_vowel_without_features():
    corpus = vh.read(["me̱ne", "kala"])
    assert get_tiers(corpus)["me̱ne"] == "e̱ e"
    assert get_features(corpus)["e̱"] is None


def test_homoglyph_is_replaced_and_another_script_is_reported():
    corpus = vh.read(["чайлаг", "эртем", "кижи", "бaла", "бала", "web"])
    assert corpus.words == ("бала", "кижи", "чайлаг", "эртем")
    (omission,) = inspect_source(corpus).skipped
    assert (omission.reason, omission.examples[0].text) == ("foreign letter", "web")


@pytest.mark.parametrize("words", ["नमस्ते किताब", "كتاب بيت", "كِتَاب قَلَم", "שלום ספר", "ሰላም ውሃ", "你好 世界"])
def test_scripts_that_leave_vowels_unwritten_are_refused(words):
    with pytest.raises(vh.InputError, match="no letter for each vowel"):
        vh.read(words.split())
