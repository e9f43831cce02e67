"""What may stand inside a formula's functions, and how it is computed.

formulaic runs each such expression as Python. Here it is first checked against a small grammar, and its truth values
become numbers, as in R: they can be added up, and a comparison with an undefined value is undefined.
"""

import ast
from collections.abc import Iterator
from typing import Any

import numpy as np
import pandas as pd
from formulaic import ModelSpec
from formulaic.materializers import PandasMaterializer
from formulaic.parser.types import Factor
from formulaic.utils.code import sanitize_variable_names

from westphalia.errors import WestphaliaError, unknown

FITTED = ("C", "scale", "center", "standardize", "poly", "bs", "cr", "cs", "cc")
"""The transforms that learn levels, a scale or knots from their first argument."""
CONTRASTS = ("Treatment", "Poly", "Sum", "Helmert", "Diff")
WITHOUT_PREFIX = ("log", "log2", "log10", "log1p", "exp", "exp2", "sqrt", "abs")
ELEMENTWISE = {
    **{name: call.nin for name, call in vars(np).items() if isinstance(call, np.ufunc) and not call.signature},
    **{"where": 3, "clip": 3, "round": 2, "isin": 2, "digitize": 2},
}
"""NumPy's functions, each with its most arguments. One more would be an array to write to."""
_TRUTHS: dict[type[ast.AST], str] = {
    ast.Eq: "equal",
    ast.NotEq: "not_equal",
    ast.Lt: "less",
    ast.LtE: "less_equal",
    ast.Gt: "greater",
    ast.GtE: "greater_equal",
    ast.BitAnd: "logical_and",
    ast.BitOr: "logical_or",
    ast.Invert: "logical_not",
}
_OPERATORS = {*_TRUTHS, ast.Add, ast.Sub, ast.Mult, ast.Div, ast.FloorDiv, ast.Mod, ast.Pow, ast.UAdd, ast.USub}


def check(expression: str) -> None:
    """Refuse all but arithmetic, comparisons, names, constants, lists and calls of the listed functions."""
    for node in _inside_out(_tree(expression)):
        match node:
            case ast.Name() | ast.Constant() | ast.List() | ast.Tuple():
                pass
            case ast.BinOp(op=op) | ast.UnaryOp(op=op) | ast.Compare(ops=[op]) if type(op) in _OPERATORS:
                pass
            case ast.Attribute(ast.Name("np"), name) if name in {*ELEMENTWISE, "pi", "e", "inf", "nan"}:
                pass
            case ast.Attribute(ast.Name("contr"), name) if not name.startswith("_"):
                pass
            case ast.Call(ast.Name() | ast.Attribute()):
                _check_call(node)
            case _:
                raise WestphaliaError(
                    f"A formula cannot hold {ast.unparse(node)}. It takes arithmetic, single comparisons joined as in "
                    "(a > 1) & (b > 2), transforms such as center(x) or lag(x), and NumPy's elementwise functions."
                )


def names_in(expression: str) -> list[str]:
    """The columns that it is made from, in order."""
    nodes = list(ast.walk(_tree(expression)))
    no_columns = {node.func for node in nodes if isinstance(node, ast.Call)}
    no_columns |= {node.value for node in nodes if isinstance(node, ast.Attribute)}
    names = [node for node in nodes if isinstance(node, ast.Name) and node not in no_columns]
    return list(dict.fromkeys(name.id.strip("`") for name in sorted(names, key=lambda name: name.col_offset)))


def fitted_arguments(expression: str) -> Iterator[tuple[str, str]]:
    """Each of the `FITTED` transforms in it with its first argument, inner ones first."""
    for node in _inside_out(_tree(expression)):
        match node:
            case ast.Call(ast.Name(name), [argument, *_]) if name in FITTED:
                yield name, ast.unparse(argument)


class Materializer(PandasMaterializer):
    """Computes the expressions with numbers for truth values. The terms keep their names as they were written."""

    INTERFACE_EXPLICIT_OVERRIDES = False

    def __init__(self, frame: pd.DataFrame) -> None:
        super().__init__(frame, context={"_elementwise": _elementwise})

    def values_of(self, expression: str) -> Any:
        """Before any encoding as columns."""
        spec = ModelSpec(formula=[], na_action="ignore")
        return self._evaluate_factor(Factor(expression, eval_method="python"), spec, set()).values.__wrapped__

    def _evaluate(self, expr: str, metadata: Any, spec: Any) -> Any:
        return super()._evaluate(ast.unparse(_WithNumbers().visit(_tree(expr))), metadata, spec)


class _WithNumbers(ast.NodeTransformer):
    def visit(self, node: ast.AST) -> ast.AST:
        match self.generic_visit(node):
            case ast.Compare(left, [op], [right]) | ast.BinOp(left, op, right) if type(op) in _TRUTHS:
                name, arguments = _TRUTHS[type(op)], [left, right]
            case ast.UnaryOp(ast.Invert(), operand):
                name, arguments = _TRUTHS[ast.Invert], [operand]
            case ast.Call(args=given) as call if numpy_name := _numpy_name(call):
                name, arguments = numpy_name, given
            case _:
                return node
        return ast.Call(ast.Name("_elementwise"), [ast.Constant(name), *arguments], [])


def _elementwise(name: str, *arguments: Any) -> Any:
    """NumPy's function, as floats that are undefined wherever what it is asked about is."""
    function = getattr(np, name)
    # pandas compares two categories only if both have the same levels.
    values = function(*(map(np.asarray, arguments) if name in {"equal", "not_equal"} else arguments))
    values = np.asarray(values, dtype=np.float64)
    for argument in arguments if isinstance(function, np.ufunc) else arguments[:1]:
        values = np.where(pd.isna(argument), np.nan, values)
    return values[()]


def _numpy_name(call: ast.Call) -> str | None:
    match call.func:
        case ast.Attribute(ast.Name("np"), name):
            return name
        case ast.Name(name) if name in WITHOUT_PREFIX:
            return name
    return None


def _check_call(call: ast.Call) -> None:
    if name := _numpy_name(call):
        if call.keywords or len(call.args) > ELEMENTWISE.get(name, -1):
            raise WestphaliaError(f"{ast.unparse(call)} has an argument that {name} does not take in a formula.")
    elif isinstance(call.func, ast.Name):
        if call.func.id == "lag":
            raise WestphaliaError(
                f"lag takes a variable's name, as in lag(x) or log(lag(x, 2)), unlike {ast.unparse(call)}."
            )
        if call.func.id not in (functions := ["I", *WITHOUT_PREFIX, *FITTED, *CONTRASTS]):
            raise unknown("function", call.func.id, functions)


def _tree(expression: str) -> ast.expr:
    """A name in backticks keeps them, so that any part can be written out again."""
    aliases: dict[str, str] = {}
    tree = ast.parse(sanitize_variable_names(expression, {}, aliases), mode="eval").body
    for node in ast.walk(tree):
        if isinstance(node, ast.Name) and aliases.get(node.id, node.id) != node.id:
            node.id = f"`{aliases[node.id]}`"
    return tree


def _inside_out(tree: ast.expr) -> list[ast.expr]:
    return [node for node in ast.walk(tree) if isinstance(node, ast.expr)][::-1]
