import csv
import io
import itertools
from collections import Counter

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from vharmony import Corpus, InputError, read
from vharmony.evaluation.cooccurrence import cooccurrence
from vharmony.evaluation.cooccurrence.ratios import estimate_ratios
from vharmony.report.plots.cooccurrence import cooccurrence_map


def build_corpus(words, vowels="aiä"):
    """Return a corpus whose words consist only of `vowels`."""
    return Corpus.from_patterns(list(vowels), [[vowels.index(vowel) for vowel in word] for word in words])


def index_ratios(rows, between=()):
    """Return the ratios of the context `between`, by (trigger, target)."""
    return {(row.trigger, row.target): row.ratio for row in rows if row.between == between}


@given(
    st.lists(st.text("aiä", min_size=2, max_size=8), min_size=1, max_size=10), st.booleans(), st.booleans()
)
def test_counts_and_expected_counts_equal_their_definitions(words, by_syllable, leftward):
    counts = Counter()
    for word in words:
        for first, last in itertools.combinations(range(len(word)), 2):
            between = tuple(word[first + 1 : last])
            if len(between) <= 2 and "a" not in between:
                trigger, target = (last, first) if leftward else (first, last)
                counts[
                    (between, min(target + 1, 6) if by_syllable else None), word[trigger], word[target]
                ] += 1
    rows = cooccurrence(build_corpus(words), between="iä", by_syllable=by_syllable, leftward=leftward).rows
    assert {
        ((row.between, row.syllable), row.trigger, row.target): row.count for row in rows if row.count
    } == counts
    for row in rows:
        context_counts = {
            key[1:]: count for key, count in counts.items() if key[0] == (row.between, row.syllable)
        }
        trigger_total = sum(count for (trigger, _), count in context_counts.items() if trigger == row.trigger)
        target_total = sum(count for (_, target), count in context_counts.items() if target == row.target)
        assert row.expected == pytest.approx(trigger_total * target_total / sum(context_counts.values()))
        assert row.share == pytest.approx(row.count / trigger_total)
        assert (row.ratio is None) == (sum(context_counts.values()) in (trigger_total, target_total))
        if row.ratio:
            assert row.ratio.low <= row.ratio.mean == pytest.approx(row.count / row.expected)
            assert row.ratio.mean <= row.ratio.high


@pytest.mark.parametrize("is_clustered", [False, True])
def test_intervals_cover_whether_or_not_stems_repeat(is_clustered):
    rng = np.random.default_rng(0)
    joint = np.array([[0.3, 0.1, 0.01], [0.1, 0.1, 0.1], [0.02, 0.07, 0.2]])
    truth = joint / np.outer(joint.sum(1), joint.sum(0))
    covered = []
    for _ in range(300):
        stems = np.repeat(np.arange(400), rng.geometric(0.2 if is_clustered else 1, 400))
        rows, columns = np.divmod(rng.choice(9, 400, p=joint.ravel())[stems], 3)
        *_, low, high = estimate_ratios(rows, columns, np.ones(len(stems)), stems, 3, 0.9)
        covered.append((low < truth) & (truth < high))
    assert np.mean(covered) == pytest.approx(0.9, abs=0.025)
    assert np.mean(covered, 0).min() > 0.8


def test_repeated_tokens_do_not_narrow_the_intervals():
    words = read("finnish").words
    single, repeated = (
        cooccurrence(dict.fromkeys(words, count), language="fin", count="tokens").tables[0]
        for count in (1, 100)
    )
    assert (repeated.counts == 100 * single.counts).all()
    np.testing.assert_allclose(repeated.high, single.high)


def test_forms_of_one_lemma_do_not_narrow_the_intervals(tmp_path):
    words = read("finnish").words
    rows = [f"{onset}{word}\t{word}\n" for word in words for onset in "ptksl"]
    (tmp_path / "forms.tsv").write_text("word\tlemma\n" + "".join(rows), "utf-8")
    (tmp_path / "lemmas.tsv").write_text("word\tlemma\n" + "".join(rows[::5]), "utf-8")
    forms, lemmas = (
        cooccurrence(tmp_path / name, language="fin", column="word", stem_column="lemma").tables[0]
        for name in ("forms.tsv", "lemmas.tsv")
    )
    assert (forms.counts == 5 * lemmas.counts).all()
    np.testing.assert_allclose(forms.high, lemmas.high)


def test_classes_pool_the_vowels_and_count_across_the_neutral_ones():
    result = cooccurrence("finnish", "backness")
    for between in (), ("i",):
        assert index_ratios(result.class_rows, between)["a u o", "ä y ö"].high < 0.6
    assert {vowel for row in result.rows for vowel in row.between} == {"e", "i"}
    assert sum(row.count for row in result.class_rows) == sum(row.count for row in result.rows)


def test_tables_are_written_as_latex_and_csv(tmp_path):
    result = cooccurrence(build_corpus(["__", "_%", "%%", "%%"], "_%"))
    result.write_table(tmp_path / "t.tex")
    assert r"\_ & O/E & 2.00 & 0.67 \\" in (tmp_path / "t.tex").read_text("utf-8")
    result.write_table(tmp_path / "t.csv")
    with (tmp_path / "t.csv").open(encoding="utf-8-sig") as file:
        first = next(csv.DictReader(file))
    assert [first[key] for key in ("trigger", "count", "expected", "ratio")] == ["_", "1", "0.5", "2.0"]
    assert float(first["ratio_high"]) == pytest.approx(result.rows[0].ratio.high)


def test_each_number_in_the_plot_is_the_one_that_gives_its_colour():
    figure = cooccurrence_map(cooccurrence("finnish", between="i", max_between=1))
    figure.savefig(io.BytesIO(), dpi=20)
    for panel in figure.axes[:2]:
        shades = panel.images[0].get_array()
        for text in panel.texts:
            column, row = text.get_position()
            printed = np.clip(float(text.get_text().strip("()")), 1 / 8, 8)
            assert shades[row, column] == pytest.approx(printed, abs=0.006)


@pytest.mark.parametrize(
    ("options", "message"),
    [({"between": "ü"}, "lists ü"), ({"max_between": 9}, "0 to 4"), ({"level": 95}, "between 0 and 1")],
)
def test_invalid_options_are_refused(options, message):
    with pytest.raises(InputError, match=message):
        cooccurrence(build_corpus(["aä"]), **options)


def test_the_command_overwrites_only_its_earlier_output(cli, tmp_path):
    for name in 2 * ["pairs.csv", "pairs.tex"]:
        output = cli("cooccurrence", "finnish", "--output", tmp_path / name, "--json").json
    row = next(row for row in output["rows"] if (row["trigger"], row["target"]) == ("a", "ä"))
    assert (row["between"], row["ratio"]["level"]) == ([], 0.9)
    assert row["ratio"]["mean"] == pytest.approx(row["count"] / row["expected"])
    (tmp_path / "paper.tex").write_text("My paper")
    assert cli("cooccurrence", "finnish", "--output", tmp_path / "paper.tex").status == 2
    assert (tmp_path / "paper.tex").read_text() == "My paper"


def test_the_terminal_shows_the_disharmonic_pairs_of_each_context(cli):
    output = cli("cooccurrence", "finnish", "--classes", "äöy/ie/aou").out
    assert "across i" in output.partition("Disharmonic pairs")[2]


def test_rounding_binds_high_targets_in_turkish_and_others_in_khalkha(data):
    turkish = index_ratios(cooccurrence(data / "corpora" / "tur.tsv", language="tur").rows)
    assert turkish["o", "ı"].high < 0.1 < 1 < turkish["o", "a"].low
    khalkha = index_ratios(cooccurrence(data / "corpora" / "khk.tsv", language="khk").rows)
    assert khalkha["о", "а"].high < 0.4 < 1 < khalkha["у", "а"].low


def test_swahili_lowers_u_after_o_but_not_after_e(data):
    ratios = index_ratios(cooccurrence(data / "corpora" / "swh-verbs.tsv", language="swh").rows)
    assert (
        max(ratios[pair].high for pair in [("e", "i"), ("o", "i"), ("o", "u")]) < 0.5 < ratios["e", "u"].low
    )


def test_hungarian_passes_backness_less_across_lower_and_more_vowels(data):
    rows = cooccurrence(data / "corpora" / "hun.tsv", "backness", between="iée", language="hun").class_rows
    front = {row.between: row.share for row in rows if (row.trigger[0], row.target[0]) == ("á", "é")}
    assert front["i",] < front["é",] < front["e",] < front["e", "e"]
