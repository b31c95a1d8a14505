import numpy as np
import pytest

from vharmony.evaluation.replicate import knowles
from vharmony.evaluation.replicate.knowles import values as thesis
from vharmony.report.plots import replication_figures


def test_the_published_probabilities_sum_to_one():
    for emissions in thesis.EMISSIONS.values():
        assert np.sum(list(emissions.values()), axis=0) == pytest.approx(1, abs=0.003)


def test_the_published_mixture_is_recovered_from_simulated_words(tmp_path):
    rng = np.random.default_rng(0)
    vowels = list(thesis.EMISSIONS["Finnish"])
    states = np.array(list(thesis.EMISSIONS["Finnish"].values())).T
    syllables = [rng.choice(vowels, (1500, 4), p=state / state.sum()) for state in states[:2]]
    words = ["".join(rng.choice(list("ptkslmn")) + vowel for vowel in word) for word in np.vstack(syllables)]
    (tmp_path / "fin.tsv").write_text("word\tcount\n" + "".join(f"{word}\t1\n" for word in words), "utf-8")

    result = knowles(tmp_path)
    for row in result["table-17"].rows:
        assert row.ours == pytest.approx(row.paper, abs=0.02)
    assert result["table-17"].rows[0].paper == (0.359, 0.004)
    assert result["hmm"].rows[0].ours[0] == "harmonic"
    assert [row.comparison for row in result["table-16"].rows[1:]] == ["not at hand"] * 5
    assert set(replication_figures(result)) == {"figure-5", "figure-7", "figure-8", "figure-9"}
    assert "Japanese (jpn.tsv)" in str(result)


@pytest.mark.slow
def test_figure_5_on_the_development_corpora(data, cli, tmp_path):
    output = cli("replicate", "knowles", "--data", data / "corpora", "--output", tmp_path, "--json").json
    order = {
        (row["Claim"], row["Counting"]): list(row["ours"].values()) for row in output["tables"][-1]["rows"]
    }
    assert order["Harmonic on top", "merged types"] == ["yes", "yes"]
    assert order["Tuvan above Turkish", "merged types"] == ["yes", "yes"]
    assert order["Harmonic on top", "tokens"] == ["yes", "no: Japanese passes Swahili"]
    assert {path.name for path in tmp_path.glob("*.png")} == {
        f"figure-{number}.png" for number in (5, *range(7, 14))
    }
