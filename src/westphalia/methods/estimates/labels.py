"""Readable labels for a formula's terms, from the meanings of its variables."""

import re
from collections.abc import Mapping

from formulaic import ModelSpec
from formulaic.parser.types import Factor

from westphalia.methods.estimates.formula import columns_of
from westphalia.network.variable import Variable

TRANSFORM_WORDS = {
    "x": "",
    "C(x)": "",
    "log(x)": ", logged",
    **dict.fromkeys(["log1p(x)", "log(1+x)", "log(x+1)"], ", logged after adding 1"),
    "sqrt(x)": ", square root",
    "center(x)": ", centred",
    "scale(x)": ", standardised",
    "I(x**2)": ", squared",
    "I(x**3)": ", cubed",
}


def label_of(variable: Variable) -> str:
    """Its meaning, without the small print that follows a semicolon. One that lists codes gives way to the name."""
    if re.search(r": \d", variable.meaning):
        return variable.name.replace("_", " ").capitalize()
    return re.sub(r";.*?(?=, (\w+ [12]|the (lower|higher|gap|same) [\w ]+)$|$)", "", variable.meaning, count=1)


def term_name(column: str) -> str:
    """A column of formulaic's matrix, with a whole level written as such and no quotes around names."""
    return re.sub(r"\.0\]", "]", column).replace("`", "")


def term_labels(spec: ModelSpec, variables: Mapping[str, Variable]) -> dict[str, str]:
    """By term, as in "Age, logged × Party: left"."""
    labels = {factor.expr: _factor_label(factor, variables) for factor in spec.factors}
    factors = "|".join(map(re.escape, sorted(labels, key=len, reverse=True)))
    part = re.compile(rf"({factors})(?:\[(?:T\.)?(.*?)(?:\.0)?\])?(?::|$)")
    return {
        term_name(column): " × ".join(labels[expr] + (level and f": {level}") for expr, level in part.findall(column))
        if column != "Intercept"
        else column
        for column in spec.column_names
    }


def _factor_label(factor: Factor, variables: Mapping[str, Variable]) -> str:
    columns, written = columns_of(factor), factor.expr.replace("`", "")
    if len(columns) != 1 or (label := label_of(variables[columns[0]])) == columns[0]:
        return written[2:-1] if re.fullmatch(r"I\(.*\)", written) else written
    shape = re.sub(rf"(?<![\w.]){re.escape(columns[0])}(?!\w)", "x", written).replace("np.", "")
    if (words := TRANSFORM_WORDS.get("C(x)" if shape.startswith("C(x,") else shape.replace(" ", ""))) is not None:
        return label + words
    shape = shape[2:-1] if re.fullmatch(r"I\(.*\)", shape) else shape
    return f"{label}, as {shape.replace(' ** 2', '²').replace(' ** 3', '³')}"
