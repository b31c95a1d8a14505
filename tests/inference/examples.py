"""The three models of the statistician's tutorial, taken from its cells."""

import json
from pathlib import Path

import numpy as np  # noqa: F401

import vharmony as vh  # noqa: F401

NOTEBOOK = Path(__file__).parents[2] / "docs" / "tutorials" / "statistician.ipynb"

for cell in json.loads(NOTEBOOK.read_text("utf-8"))["cells"]:
    if cell["source"][0].startswith("class "):
        exec("".join(cell["source"]))
