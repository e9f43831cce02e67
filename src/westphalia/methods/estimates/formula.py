"""Reading a formula: its two sides, and the variables that it names.

The grammar is formulaic's, which evaluates each term as Python. So a formula only ever comes from the person who runs
it, and never from a manifest or the graph. Two things differ, where formulaic would give a wrong answer in silence: `^`
is a power, as in R, and `lag(x)` is the pair's value in the period before, not the value of the row above.
"""

import ast
import re
from dataclasses import dataclass

import numpy as np
from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.types import Factor
from formulaic.transforms import TRANSFORMS
from formulaic.utils.code import sanitize_variable_names

from westphalia.errors import WestphaliaError, unknown

FUNCTIONS = {"sqrt": np.sqrt, "log1p": np.log1p, "abs": np.abs}
"""Beside formulaic's own transforms, among which NumPy is `np`."""
LAGGED = re.compile(r"lag\((.+?)(?:, (\d+))?\)")
"""The name of the column that stands for `lag(x)` or `lag(x, 2)`."""
_LAG_CALL = re.compile(r"(?<![\w.`])lag\(\s*(?:`([^`]+)`|(\w+))\s*(?:,\s*([1-9]\d*)\s*)?\)")
QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""
_MODULES = {"np", "contr"}


@dataclass(frozen=True)
class Sides:
    """What stands to the left and to the right of `~`."""

    outcome: SimpleFormula
    predictors: SimpleFormula

    @property
    def variables(self) -> list[str]:
        """The names of all that it needs, with `x` for `lag(x)`."""
        columns = columns_in(self.outcome) + columns_in(self.predictors)
        return list(dict.fromkeys(lagged[1] if (lagged := LAGGED.fullmatch(name)) else name for name in columns))


def parse(formula: str) -> Sides:
    """The terms stay in the order in which they were written.

    Example:
        >>> parse("log(y) ~ x * lag(z) + I(w^2)").variables
        ['y', 'x', 'z', 'w']
    """
    if not isinstance(formula, str) or not re.match(r"\s*[^~\s].*~", formula, re.DOTALL):
        raise WestphaliaError(f"A formula is written as in 'y ~ x + z', with the outcome first. {formula!r} is not.")
    text = re.sub(f"({QUOTED})|\\^", lambda match: match[1] or "**", formula)
    _refuse_bare_powers(text)
    text = _LAG_CALL.sub(lambda call: f"`lag({call[1] or call[2]}{f', {call[3]}' if call[3] else ''})`", text)
    try:
        parsed = Formula(text, _ordering="none")
    except (FormulaicError, SyntaxError, ValueError) as error:
        raise WestphaliaError(f"The formula {formula!r} cannot be read. {str(error).splitlines()[0]}") from None
    outcome, predictors = getattr(parsed, "lhs", None), getattr(parsed, "rhs", None)
    if not isinstance(outcome, SimpleFormula) or not isinstance(predictors, SimpleFormula):
        raise WestphaliaError(f"The formula {formula!r} has several parts. Fixed effects are an option, not a part.")
    if len(outcome) != 1 or not columns_in(outcome):
        raise WestphaliaError(f"A formula has one outcome, and {formula!r} has not. For a sum, write I(a + b).")
    return Sides(outcome, predictors)


def columns_in(side: SimpleFormula) -> list[str]:
    """The columns that its terms are made from, in order."""
    return list(dict.fromkeys(name for term in side for factor in term.factors for name in columns_of(factor)))


def categories_in(side: SimpleFormula) -> list[str]:
    """The columns that stand in it as `C(x)`."""
    calls = (re.match(r"C\((?:`([^`]+)`|(\w+))[,)]", factor.expr) for term in side for factor in term.factors)
    return [call[1] or call[2] for call in calls if call]


def columns_of(factor: Factor) -> list[str]:
    if factor.eval_method is not Factor.EvalMethod.PYTHON:
        return [factor.expr] if factor.eval_method is Factor.EvalMethod.LOOKUP else []
    aliases: dict[str, str] = {}
    nodes = list(ast.walk(ast.parse(sanitize_variable_names(factor.expr, {}, aliases), mode="eval")))
    called = {node.func for node in nodes if isinstance(node, ast.Call)}
    columns = []
    for name in sorted((node for node in nodes if isinstance(node, ast.Name)), key=lambda node: node.col_offset):
        if name not in called:
            columns += [] if name.id in _MODULES else [aliases.get(name.id, name.id)]
        elif name.id == "lag":
            raise WestphaliaError(f"lag takes a variable's name, as in lag(x) or log(lag(x, 2)), unlike {factor.expr}.")
        elif name.id not in {*TRANSFORMS, *FUNCTIONS}:
            raise unknown("function", name.id, [*TRANSFORMS, *FUNCTIONS])
    return list(dict.fromkeys(columns))


def _refuse_bare_powers(text: str) -> None:
    """Outside a function, `x**2` is the interaction of x with itself, which is x."""
    outside, removed = re.sub(QUOTED, "x", text), 1
    while removed:
        outside, removed = re.subn(r"\w\([^()]*\)|\{[^{}]*\}", "x", outside)
        if not removed:
            outside, removed = re.subn(r"\([^()]*\)", "[]", outside)
    if re.search(r"\w\s*\*\*", outside):
        raise WestphaliaError("In a formula, a power has to stand inside I(), as in I(x**2).")
