"""The API reference is made from the docstrings, so each public function has to document itself."""

import inspect
import re

import pytest

import westphalia
from tests.support import ROOT
from westphalia import Connection, Snapshot, TemporalNetwork, figures, methods


def functions_of(owner):
    """The public ones. Of a module, not those that it imports."""
    return [
        function
        for name, function in inspect.getmembers(owner, inspect.isfunction)
        if not name.startswith("_") and (inspect.isclass(owner) or function.__module__ == owner.__name__)
    ]


def listed_functions_of(owner):
    """Those that the page on networks lists."""
    page = (ROOT / "docs/api-network.md").read_text(encoding="utf-8")
    names = re.search(rf"\.{owner.__name__}\n +options:\n +members: \[(.*)\]", page)[1].split(", ")
    return [function for function in functions_of(owner) if function.__name__ in names]


CONNECTION = [function for function in functions_of(Connection) if function is not Connection.close]
PUBLIC = [
    westphalia.connect,
    *CONNECTION,
    *functions_of(figures),
    *listed_functions_of(TemporalNetwork),
    *listed_functions_of(Snapshot),
    *(getattr(methods, name) for name in methods.__all__),
]
each_public_function = pytest.mark.parametrize("function", PUBLIC, ids=lambda function: function.__qualname__)


def section(function, heading):
    match = re.search(rf"^{heading}:\n((?:    .*\n?)+)", inspect.getdoc(function) or "", re.MULTILINE)
    return match[1] if match else ""


@each_public_function
def test_a_public_function_documents_each_parameter_and_no_other(function):
    documented = re.findall(r"^    \**(\w+):", section(function, "Args"), re.MULTILINE)
    assert set(documented) == set(inspect.signature(function).parameters) - {"self"}


@each_public_function
def test_a_public_function_has_an_example_that_calls_it(function):
    assert f"{function.__name__}(" in section(function, "Example")


def test_the_reference_has_every_method():
    page = (ROOT / "docs/api-methods.md").read_text(encoding="utf-8")
    assert [name for name in methods.__all__ if f".{name}\n" not in page] == []
