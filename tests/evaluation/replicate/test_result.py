import csv

import pytest

from vharmony.evaluation.replicate.result import Replication, Table, compare_values
from vharmony.report.replication import write_replication


@pytest.mark.parametrize(
    ("replicated", "published", "comparison"),
    [
        ([1.0, "yes"], [1.05, "yes"], "agrees"),
        ([1.2, 1.0], [1.0, 1.0], "differs: higher"),
        ([0.8, 1.0], [1.0, None], "differs: lower"),
        ([0.8, 1.2], [1.0, 1.0], "differs"),
        (["no"], ["yes"], "differs"),
        ([1.0], None, "not in the paper"),
        (None, [1.0], "not at hand"),
    ],
)
def test_a_row_states_how_its_values_compare(replicated, published, comparison):
    row = compare_values(["case"], replicated, published, tolerance=0.1)
    assert row.comparison == comparison
    assert len(row.ours) == len(row.paper) == len(replicated or published)


def test_every_format_has_replicated_and_published_values(tmp_path):
    table = Table("one", "A table", ("Language",), ("Index",), (compare_values(["[b]fin"], [1.234], [2.0]),))
    replication = Replication("caplan_kodner", "A paper", (table,), figure_data={})
    assert str(replication).splitlines()[-1].split() == ["[b]fin", "1.23", "(2.00)", "differs:", "lower"]
    assert replication.to_dict()["tables"][0]["rows"][0]["paper"] == {"Index": 2.0}
    (path,) = write_replication(replication, tmp_path)
    assert list(csv.DictReader(path.read_text("utf-8-sig").splitlines())) == [
        {"Language": "[b]fin", "Index": "1.234", "Index (paper)": "2.0", "comparison": "differs: lower"}
    ]
