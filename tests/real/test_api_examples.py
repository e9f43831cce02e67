"""The docstrings' examples that need a graph. Those that write, fit for long or need GDELT are checked, not run."""

import ast
import inspect
import textwrap

import pytest

from tests.test_reference import CONNECTION, functions_of, section
from westphalia import figures, methods

NOT_RUN = {"add", "add_network", "alerts", "remove_network", "backtest", "forecast", "sar", "network"}
CALLS = {function.__name__: function for function in CONNECTION}


def example(function):
    return textwrap.dedent(section(function, "Example"))


@pytest.mark.parametrize(
    "function",
    [*(CALLS[name] for name in sorted(CALLS.keys() - NOT_RUN)), *functions_of(figures)],
    ids=lambda function: function.__name__,
)
def test_an_example_gives_something_on_the_real_data(real, function):
    scope = {"graph": real, "figures": figures, "methods": methods}
    *steps, last = ast.parse(example(function)).body
    exec(ast.unparse(steps), scope)
    answer = eval(ast.unparse(last.value), scope)
    assert answer is not None
    assert not getattr(answer, "empty", False)


@pytest.mark.parametrize("name", sorted(NOT_RUN))
def test_an_example_that_is_not_run_fits_the_signature(name):
    calls = [node for node in ast.walk(ast.parse(example(CALLS[name]))) if isinstance(node, ast.Call)]
    call = next(call for call in calls if ast.unparse(call.func) == f"graph.{name}")
    assert inspect.signature(CALLS[name]).bind("graph", *call.args, **{word.arg: word.value for word in call.keywords})
