import importlib
import subprocess
import sys
from pathlib import Path

import pytest

import vharmony
from vharmony.report.views import VIEW_MODULES, load_view
from vharmony.results import Result

LOADED_VIEWS_SCRIPT = """
import sys, vharmony
from vharmony.report.views import VIEW_MODULES
str(vharmony.phi("finnish"))
print(*(name for name in VIEW_MODULES.values() if f"vharmony.report.terminal.{name}" in sys.modules))
"""


def import_result_types():
    """Return the package's subclasses of `Result`, after importing every module that can define one."""
    package_directory = Path(vharmony.__file__).parent
    for path in package_directory.rglob("*.py"):
        if "vharmony.results" in path.read_text(encoding="utf-8"):
            parts = path.relative_to(package_directory.parent).with_suffix("").parts
            importlib.import_module(".".join(parts).removesuffix(".__init__"))
    return [subclass for subclass in Result.__subclasses__() if subclass.__module__.startswith("vharmony.")]


def test_result_subclasses_and_registered_views_correspond_one_to_one():
    result_types = import_result_types()
    assert sorted(result_type.__name__ for result_type in result_types) == sorted(VIEW_MODULES)
    assert len({load_view(result_type) for result_type in result_types}) == len(result_types)


def test_a_subclass_inherits_the_view_of_its_base_class():
    base = type(vharmony.phi("finnish"))
    assert load_view(type("Derived", (base,), {})) is load_view(base)


def test_an_unregistered_result_type_raises_an_error_that_names_the_registry():
    with pytest.raises(NotImplementedError, match=r"Unregistered has no view.*VIEW_MODULES"):
        load_view(type("Unregistered", (Result,), {}))


def test_rendering_a_result_imports_no_other_view():
    assert subprocess.check_output([sys.executable, "-c", LOADED_VIEWS_SCRIPT], text=True).split() == ["phi"]
