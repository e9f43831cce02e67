"""One side of a formula as a matrix, on a frame of its variables."""

import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager

import numpy as np
import pandas as pd
from formulaic import ModelSpec, SimpleFormula
from formulaic.errors import DataMismatchWarning, FormulaicError
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.methods.estimates.expressions import Materializer
from westphalia.methods.estimates.formula import fitted_in
from westphalia.methods.estimates.labels import term_name

MOST_LEVELS, MOST_CELLS = 1000, 100_000_000
"""Of one category's columns. So many cells have 0.8 GB, and a fit holds several copies."""


def evaluated(side: SimpleFormula | ModelSpec, frame: pd.DataFrame) -> tuple[NDArray[np.float64], ModelSpec]:
    """One side of a formula on these columns, and the spec that computes it alike on others.

    Terms are encoded in order of degree, so that `g:x + x` is `x + g:x`. The columns have the formula's order.
    """
    with _explained():
        if isinstance(side, ModelSpec):
            return Materializer(frame).get_model_matrix(side).to_numpy(np.float64), side
        by_degree = ModelSpec(formula=SimpleFormula(list(side), _ordering="degree"), na_action="ignore")
        matrix = Materializer(frame).get_model_matrix(by_degree)
        spec = matrix.model_spec.subset(sorted(side, key=lambda term: term.degree > 0), ordering="none")
        return matrix[list(spec.column_names)].to_numpy(np.float64), spec


def undefined_argument(side: SimpleFormula, frame: pd.DataFrame) -> tuple[str, NDArray[np.bool_]] | None:
    """The first argument that a transform cannot be fitted to, and the rows at fault. Too many levels are an error."""
    for name in frame.select_dtypes("category"):
        _refuse_large(name, frame[name])
    for transform, argument in fitted_in(side):
        with _explained():
            values = pd.DataFrame(Materializer(frame).values_of(argument))
        if (undefined := (values.isna() | values.isin([np.inf, -np.inf])).any(axis=1)).any():
            return term_name(argument), undefined.to_numpy()
        if transform == "C":
            _refuse_large(term_name(argument), values.iloc[:, 0])
    return None


def _refuse_large(name: str, column: pd.Series) -> None:
    if (levels := column.nunique()) > (most := min(MOST_LEVELS, MOST_CELLS // len(column))):
        raise WestphaliaError(
            f"{name} has {levels:,} levels, and a category of so many rows takes at most {most:,}. "
            "For units or periods, ask for fixed effects."
        )


@contextmanager
def _explained() -> Iterator[None]:
    try:
        with np.errstate(all="ignore"), warnings.catch_warnings(action="error", category=DataMismatchWarning):
            yield
    except DataMismatchWarning as warning:
        values = re.sub(r"np\.\w+\((.*?)\)", r"\1", "".join(re.findall(r"\{(.*)\}", str(warning))))
        raise WestphaliaError(
            f"A category in the formula has values that are not among its levels: {values}."
        ) from None
    except (FormulaicError, TypeError, ValueError) as error:
        raise WestphaliaError(f"The formula cannot be computed. {str(error).splitlines()[0]}") from None
