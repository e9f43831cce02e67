"""One table for several fits side by side: in LaTeX, in HTML that Word opens, and in a terminal."""

import html
import math
import os
import re
import textwrap
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain, zip_longest
from pathlib import Path
from typing import Any

import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.estimates.result import FitResult, bibliography
from westphalia.methods.result import Figures
from westphalia.output.rendering import render
from westphalia.output.result_folders import write_to_users_folder

Row = list[str]
"""A label, and a cell for each fit."""
LABEL_WIDTH = 52
"""In characters. In LaTeX it shrinks with each column after the second."""
NOT_ESTIMATED = "n/a"
CELL_STYLE = "padding:1pt 8pt;vertical-align:bottom"
MATHEMATICS = {
    "αβγδεζηθικλμ": "alpha beta gamma delta varepsilon zeta eta theta iota kappa lambda mu",
    "νξπρστυφχψω": "nu xi pi rho sigma tau upsilon phi chi psi omega",
    "ΓΔΘΛΞΠΣΥΦΨΩ": "Gamma Delta Theta Lambda Xi Pi Sigma Upsilon Phi Psi Omega",
    "≥≤≠≈±×÷·∞→←↔∈∑√∆µ": "geq leq neq approx pm times div cdot infty to gets leftrightarrow in sum surd Delta mu",
}
"""Characters, and LaTeX's commands for them. It reads accented Latin letters by itself."""
LATEX = {
    **{
        mark: f"$\\{command}$"
        for marks, commands in MATHEMATICS.items()
        for mark, command in zip(marks, commands.split(), strict=True)
    },
    **dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True)),  # noqa: RUF001
    **{mark: f"$_{digit}$" for digit, mark in enumerate("₀₁₂₃₄₅₆₇₈₉")},
    **{mark: f"$^{digit}$" for digit, mark in enumerate("⁰¹²³⁴⁵⁶⁷⁸⁹")},
    **{mark: f"\\{mark}" for mark in "&%$#_{}"},
    **{mark: f"${mark}$" for mark in "<>|"},
    **{mark: f"{{{mark}}}" for mark in "[]"},
    **{"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}", "*": "$^{*}$"},
    **{"−": "$-$", "–": "--", "’": "'", "ς": r"$\varsigma$"},
}


@dataclass(frozen=True, repr=False, eq=False)
class Table:
    """Several fits side by side. Printed, it is its `text`."""

    fits: Mapping[str, FitResult]
    """By the heading of their columns."""
    labels: Mapping[str, str]
    """By term, in the order of the lines."""

    def __repr__(self) -> str:
        return self.text

    def _repr_html_(self) -> str:
        return self._html_table()

    @property
    def text(self) -> str:
        sections = self._wrapped(LABEL_WIDTH)
        first, *widths = (max(map(len, column)) for column in zip(*chain(*sections), strict=True))
        rule, lines = "-" * (first + sum(widths) + 2 * len(widths)), []
        for rows in sections:
            lines += [
                "  ".join([label.ljust(first), *map(str.center, cells, widths)]).rstrip() for label, *cells in rows
            ]
            lines.append(rule)
        return "\n".join([*lines, *textwrap.wrap(self.note, max(len(rule), 80), break_on_hyphens=False)])

    @property
    def latex(self) -> str:
        """A `tabular` and its note, to `\\input` inside a `table`. It needs the package booktabs."""
        sections = [
            "\n".join(" & ".join(map(_latex, row)) + r" \\" for row in rows)
            for rows in self._wrapped(max(LABEL_WIDTH - 8 * (len(self.fits) - 2), 24))
        ]
        return "\n".join(
            [
                r"% Needs \usepackage{booktabs}.",
                rf"\begin{{tabular}}{{l{'c' * len(self.fits)}}}",
                r"\toprule",
                "\n\\midrule\n".join(sections),
                r"\bottomrule",
                r"\end{tabular}",
                rf"\par\smallskip\parbox{{\linewidth}}{{\footnotesize {_latex(self.note)}}}",
                "",
            ]
        )

    @property
    def html(self) -> str:
        """A whole page. Its styles are on the cells themselves, where Word reads them."""
        head = '<head><meta charset="utf-8"><title>Table</title></head>'
        return f"<!DOCTYPE html>\n<html>{head}<body>\n{self._html_table()}\n</body></html>\n"

    @property
    def note(self) -> str:
        """What the outcomes, the brackets and the star are, and whatever a fit has to say."""
        fits = list(self.fits.values())
        sentences = [
            f"Outcome: {_by_column([fit.outcome_label for fit in fits])}.",
            f"Under each estimate: {_by_column([fit.uncertainty for fit in fits])}.",
            "* The 95% interval excludes 0.",
        ]
        notes = [[fit.timing, *fit.notes] for fit in fits]
        for note in filter(None, dict.fromkeys(chain(*notes))):
            numbers = [str(number) for number, of_fit in enumerate(notes, 1) if note in of_fit]
            sentences.append(note if len(numbers) == len(fits) else f"({', '.join(numbers)}) {note}")
        return " ".join(sentences)

    @property
    def summary(self) -> str:
        """Each fit's, on a line of its own."""
        numbered = (f"({number}) {fit.summary}" for number, fit in enumerate(self.fits.values(), 1))
        return "\n".join(numbered) if len(self.fits) > 1 else next(iter(self.fits.values())).summary

    @cached_property
    def coefficients(self) -> pd.DataFrame:
        """Those of all the fits, indexed by model and term."""
        return pd.concat({name: fit.coefficients for name, fit in self.fits.items()}, names=["model", "term"])

    @property
    def figures(self) -> Figures:
        """The coefficients of all the fits in one plot."""
        from westphalia.methods.estimates.plots import coefficient_plot

        return {"coefficients": coefficient_plot(self.fits, self.labels)}

    @property
    def files(self) -> dict[str, bytes]:
        """The table in its three forms."""
        return {"table.tex": self.latex.encode(), "table.html": self.html.encode(), "table.txt": self.text.encode()}

    def all_files(self) -> dict[str, bytes]:
        """The table, every fit's tables and figures, and the references. With several fits, theirs are numbered."""
        tables: dict[str, pd.DataFrame] = {}
        figures: dict[str, Any] = {}
        for number, fit in enumerate(self.fits.values(), 1):
            prefix = f"model{number}-" if len(self.fits) > 1 else ""
            tables |= {prefix + name: frame for name, frame in fit.tables.items() if name != "coefficients"}
            figures |= {prefix + name: figure for name, figure in fit.figures.items() if name != "coefficients"}
        coefficients = self.coefficients.reset_index()
        coefficients.insert(2, "label", coefficients["term"].map(self.labels))
        tables, figures = {"coefficients": coefficients, **tables}, {**self.figures, **figures}
        references = bibliography([cited for fit in self.fits.values() for cited in fit.references])
        return self.files | render(tables, figures, pdf=True) | {"references.bib": references}

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write `all_files` to a folder that is new, empty or has an earlier table."""
        write_to_users_folder(Path(folder), "fit", self.record, self.all_files())

    @property
    def record(self) -> dict[str, object]:
        """For `run.json`."""
        fields = ("method", "formula", "rows", "dropped", "metrics")
        models = {name: {key: getattr(fit, key) for key in fields} for name, fit in self.fits.items()}
        return {"summary": self.summary, "models": models}

    def _head(self) -> list[Row]:
        return [["", *self.fits]]

    def _body(self) -> list[Row]:
        """Two rows for each term."""
        rows = []
        for term, label in self.labels.items():
            form = _number_format(self.coefficients.xs(term, level="term"))
            estimates, spreads = zip(*(_cells(fit, term, form) for fit in self.fits.values()), strict=True)
            rows += [[label, *estimates], ["", *spreads]]
        return rows

    def _foot(self) -> list[Row]:
        fits = self.fits.values()
        facts = [{"N": f"{fit.rows:,}", **fit.statistics} for fit in fits]
        names = dict.fromkeys(name for of_fit in facts for name in of_fit)
        causes = dict.fromkeys(cause for fit in fits for cause in fit.dropped)
        return [
            *([name, *(_minus(of_fit.get(name, "")) for of_fit in facts)] for name in names),
            *([f"Rows dropped: {cause}", *(f"{fit.dropped.get(cause, 0):,}" for fit in fits)] for cause in causes),
        ]

    def _wrapped(self, width: int) -> list[list[Row]]:
        """The head, the body and the foot. A term's long label runs on beside its second row."""

        def run_on(*rows: Row) -> list[Row]:
            labels = textwrap.wrap(rows[0][0], width, subsequent_indent="  ", break_on_hyphens=False)
            cells = (row[1:] for row in rows)
            return [[label or "", *(rest or [""] * len(self.fits))] for label, rest in zip_longest(labels, cells)]

        body = self._body()
        terms = [row for pair in zip(body[::2], body[1::2], strict=True) for row in run_on(*pair)]
        return [self._head(), terms, [row for fact in self._foot() for row in run_on(fact)]]

    def _html_table(self) -> str:
        lines = []
        for tag, rows in (("th", self._head()), ("td", self._body()), ("td", self._foot())):
            for place, row in enumerate(rows):
                top = ";border-top:1px solid black" if place == 0 else ""
                bottom = ";border-bottom:1px solid black" if place == len(rows) - 1 else ""
                layouts = ["text-align:left", *["text-align:center;white-space:nowrap"] * len(self.fits)]
                cells = (
                    f'<{tag} style="{CELL_STYLE};{layout}{top}{bottom}">{html.escape(cell)}</{tag}>'
                    for cell, layout in zip(row, layouts, strict=True)
                )
                lines.append(f"<tr>{''.join(cells)}</tr>")
        note = f'<tr><td colspan="{len(self.fits) + 1}" style="font-size:9pt">{html.escape(self.note)}</td></tr>'
        style = "border-collapse:collapse;font-family:'Times New Roman',serif;font-size:11pt"
        return "\n".join([f'<table style="{style}">', *lines, note, "</table>"])


def side_by_side(
    *fits: FitResult, names: Sequence[str] | None = None, labels: Mapping[str, str] | None = None
) -> Table:
    """One table for a paper, with a column for each fit and two lines for each term.

    Args:
        fits: Results of `regress`, `ame` or `tergm`, in any mix.
        names: The columns' headings. By default they name the models.
        labels: Your own labels, by term, in place of the variables' meanings.

    Returns:
        A `Table`, with `latex`, `html`, `text`, `coefficients`, `figures` and `save(folder)`.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> from westphalia.methods import regress
        >>> fits = [regress(legislature(), "tie ~ committee", family=family) for family in ("binomial", "probit")]
        >>> list(side_by_side(*fits).fits)
        ['(1) Logit', '(2) Probit']
    """
    if not fits or not all(isinstance(fit, FitResult) for fit in fits):
        raise WestphaliaError("A table takes one or more results of regress, ame or tergm, each as an argument.")
    if names is not None and (isinstance(names, str) or len(names) != len(fits)):
        raise WestphaliaError(f"Give a list with one name for each of the {len(fits)} fits.")
    headings = [fit.model for fit in fits] if names is None else list(names)
    if len(fits) > 1:
        headings = [f"({number}) {heading}" for number, heading in enumerate(headings, 1)]
    usual = {term: fit.labels.get(term, term) for fit in fits for term in fit.coefficients.index}
    if unknown_terms := [term for term in labels or {} if term not in usual]:
        raise unknown("term", unknown_terms[0], usual)
    chosen = usual | dict(labels or {})
    alike = pd.Series(chosen).duplicated(keep=False)
    chosen = {term: f"{label} ({term})" if alike[term] else label for term, label in chosen.items()}
    return Table(dict(zip(headings, fits, strict=True)), chosen)


def _number_format(coefficients: pd.DataFrame) -> str:
    """For one term in all columns: three decimals, or more if its smallest error needs them for two digits."""
    sizes = coefficients["se"].fillna(coefficients["estimate"].abs())
    decimals = max([3, *(1 - math.floor(math.log10(size)) for size in sizes if size > 0)])
    return f".{decimals}f" if decimals <= 6 else ".2e"


def _cells(fit: FitResult, term: str, form: str) -> tuple[str, str]:
    """The estimate, and what stands under it."""
    if term not in fit.coefficients.index:
        return "", ""
    estimate, se, low, high = fit.coefficients.loc[term, ["estimate", "se", "low", "high"]]
    star = "*" if low > 0 or high < 0 else ""
    spread = f"({se:{form}})" if fit.has_standard_errors else f"[{low:{form}}, {high:{form}}]"
    return _minus(f"{estimate:{form}}{star}"), _minus(spread) if math.isfinite(low) else f"({NOT_ESTIMATED})"


def _minus(cell: str) -> str:
    return re.sub(r"(?<![\w])-(?=\d)", "−", cell)


def _by_column(texts: Sequence[str]) -> str:
    """As in "a (1, 2); b (3)", or just "a" if all are the same."""
    if len(set(texts)) == 1:
        return texts[0]
    columns = {text: [str(number) for number, same in enumerate(texts, 1) if same == text] for text in texts}
    return "; ".join(f"{text} ({', '.join(numbers)})" for text, numbers in columns.items())


def _latex(text: str) -> str:
    escaped = "".join(LATEX.get(character, character) for character in " ".join(text.split()))
    return rf"\quad {escaped}" if text.startswith(" ") else escaped
