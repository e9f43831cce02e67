"""What every fitted formula gives: its coefficients, its rows, and the table and the plot for a paper."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd
from numpy.typing import ArrayLike

from westphalia.methods.result import Figures, MethodResult
from westphalia.references import Reference
from westphalia.words import count, some

if TYPE_CHECKING:
    from westphalia.methods.estimates.design import Design
    from westphalia.methods.estimates.table import Table

INTERCEPTS = ["Intercept", "edges"]


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class FitResult(MethodResult):
    """The base of the results of `regress`, `ame` and `tergm`."""

    with_pdf = True
    has_standard_errors: ClassVar[bool] = False
    """Its intervals are made from `se`, which a table then shows in their place."""
    coefficients: pd.DataFrame
    """Indexed by term, with `estimate`, `se`, and the 95% interval from `low` to `high`."""
    formula: str
    model: str
    """A column's heading in a table, such as "Logit"."""
    outcome_label: str
    labels: Mapping[str, str]
    """Readable ones, by term."""
    rows: int
    """N: those that were fitted."""
    dropped: Mapping[str, int]
    """The other rows, by cause."""
    uncertainty: str
    """For a table's note: what stands under an estimate, such as "dyad-robust standard errors"."""
    statistics: Mapping[str, str] = field(default_factory=dict)
    """Further lines for the foot of a table, such as {"States": "177"}."""
    notes: Sequence[str] = ()
    """Sentences that have to go wherever the estimates go."""
    references: Sequence[Reference] = ()
    """What to cite for the method."""
    timing: str = ""
    """A sentence that says so, if the covariates are lagged. The summary and a table's note both have it."""

    def __post_init__(self) -> None:
        if self.timing not in self.summary:
            object.__setattr__(self, "summary", f"{self.summary} {self.timing}")

    @property
    def table(self) -> "Table":
        """For a paper, with `.latex`, `.html` and `.text`. `methods.side_by_side` makes one of several fits."""
        from westphalia.methods.estimates.table import side_by_side

        return side_by_side(self)

    @property
    def figures(self) -> Figures:
        from westphalia.methods.estimates.plots import coefficient_plot

        return {"coefficients": coefficient_plot({self.model: self}, self.labels)}

    @property
    def files(self) -> Mapping[str, bytes]:
        return self.table.files | {"references.bib": bibliography(self.references)}

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return [self.coefficients.reset_index()]


def coefficient_frame(terms: Sequence[str], **columns: ArrayLike) -> pd.DataFrame:
    """A result's `coefficients`, from `estimate`, `se`, `low`, `high` and any further columns."""
    return pd.DataFrame(columns, index=pd.Index(terms, name="term"))


def from_design(design: "Design") -> dict[str, Any]:
    """The fields of a `FitResult` that its design settles."""
    return {
        "outcome_label": design.outcome_label,
        "labels": design.labels,
        "rows": len(design.outcome),
        "dropped": design.dropped,
        "timing": design.timing,
    }


def findings(coefficients: pd.DataFrame, basis: str, dropped: Mapping[str, int]) -> str:
    """For a summary: the terms that differ from 0 by `basis`, such as "dyad-robust errors", and the rows dropped."""
    terms = coefficients.drop(index=INTERCEPTS, errors="ignore").dropna(subset=["low"])
    sides = {"above 0": terms["low"] > 0, "below 0": terms["high"] < 0}
    clear = [f"{side} for {some(terms.index[is_so].tolist())}" for side, is_so in sides.items() if is_so.any()]
    verdict = f"the 95% interval is {', and '.join(clear)}" if clear else "every term's 95% interval includes 0"
    sentences = [f"By {basis}, {verdict}."] if len(terms) else []
    if dropped:
        causes = "; ".join(f"{cause}: {rows:,}" for cause, rows in dropped.items())
        sentences.append(f"Dropped {count(sum(dropped.values()), 'row')} ({causes}).")
    return " ".join(sentences)


def bibliography(references: Sequence[Reference]) -> bytes:
    """As BibTeX, with each entry once."""
    return "".join(f"{entry}\n\n" for entry in dict.fromkeys(cited.bibtex() for cited in references)).encode()
