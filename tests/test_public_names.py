import re
from pathlib import Path

import pytest

import vharmony as vh

API_PAGE = Path(__file__).parents[1] / "docs" / "api.md"


@pytest.mark.parametrize("name", vh.__all__)
def test_a_public_name_loads_and_is_documented(name):
    assert getattr(vh, name).__doc__
    assert re.search(rf"`(vh\.)?{name}\b", API_PAGE.read_text("utf-8"))
