"""Reading a formula: its two sides, and the variables that it names.

The grammar is formulaic's, and `expressions` limits what may stand inside a function. Two things differ, where
formulaic would give a wrong answer in silence: `^` is a power, as in R, and `lag(x)` is the pair's value in the period
before, not the value of the row above.
"""

import re
from dataclasses import dataclass

from formulaic import Formula, SimpleFormula
from formulaic.errors import FormulaicError
from formulaic.parser.algos.tokenize import tokenize
from formulaic.parser.types import Factor, Token

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates import expressions

LAGGED = re.compile(r"lag\((.+?)(?:, (\d+))?\)")
"""The name of the column that stands for `lag(x)` or `lag(x, 2)`."""
_LAG_CALL = re.compile(r"(?<![\w.`])lag\(\s*(?:`([^`]+)`|(\w+))\s*(?:,\s*([1-9]\d*)\s*)?\)")
QUOTED = r"`[^`]*`|'[^']*'|\"[^\"]*\""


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
        for token in tokenize(text):
            if token.kind is Token.Kind.PYTHON:
                expressions.check(token.token)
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


def fitted_in(side: SimpleFormula) -> list[tuple[str, str]]:
    """Each transform such as `scale` or `C` with its argument, inner ones first."""
    factors = (factor for term in side for factor in term.factors if factor.eval_method is Factor.EvalMethod.PYTHON)
    return list(dict.fromkeys(call for factor in factors for call in expressions.fitted_arguments(factor.expr)))


def columns_of(factor: Factor) -> list[str]:
    if factor.eval_method is Factor.EvalMethod.PYTHON:
        return expressions.names_in(factor.expr)
    return [factor.expr] if factor.eval_method is Factor.EvalMethod.LOOKUP else []


def _refuse_bare_powers(text: str) -> None:
    """Outside a function, `x**2` is the interaction of x with itself, which is x."""
    outside, removed = re.sub(QUOTED, "x", text), 1
    while removed:
        outside, removed = re.subn(r"\w\([^()]*\)|\{[^{}]*\}", "x", outside)
        if not removed:
            outside, removed = re.subn(r"\([^()]*\)", "[]", outside)
    if re.search(r"\w\s*\*\*", outside):
        raise WestphaliaError("In a formula, a power has to stand inside I(), as in I(x**2).")
