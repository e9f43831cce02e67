"""What every method's result can do: show itself in a terminal or a notebook, and save its tables and figures."""

import html
import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, fields
from pathlib import Path
from typing import TYPE_CHECKING, Any, ClassVar

import pandas as pd

from westphalia.output.findings import Verdict
from westphalia.output.rendering import render
from westphalia.output.result_folders import write_to_users_folder

if TYPE_CHECKING:
    import altair as alt

Figures = Mapping[str, "alt.TopLevelMixin"]
SHOWN_ROWS = 40


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class MethodResult:
    """A method's own result adds its DataFrames as fields."""

    method: ClassVar[str]
    """The function that made it."""
    with_pdf: ClassVar[bool] = False
    """Its figures are saved as PDF too."""
    summary: str
    """The result in detail, with any score beside its baseline."""
    finding: str = ""
    """The answer in one short line, for the methods that run as analyses."""
    verdict: Verdict | None = None
    """How it fares against its baseline: "model wins", "tie" or "baseline wins". None if nothing was compared."""
    metrics: Mapping[str, Any] = field(default_factory=dict)
    """Its numbers, as JSON can hold them."""

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        """Its DataFrames by name, each with any named index as a column. They are saved as CSV."""
        values = {declared.name: getattr(self, declared.name) for declared in fields(self)}
        frames = {name: frame for name, frame in values.items() if isinstance(frame, pd.DataFrame)}
        return {name: frame.reset_index(drop=not any(frame.index.names)) for name, frame in frames.items()}

    @property
    def figures(self) -> Figures:
        """Altair charts by name. They are drawn when asked for."""
        return {}

    @property
    def files(self) -> Mapping[str, bytes]:
        """What is saved beside the tables and the figures."""
        return {}

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        """The short tables that go with the summary."""
        return ()

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Write the tables, figures and `run.json` to a folder that is new, empty or has this method's last result."""
        run = {"summary": self.summary, "metrics": dict(self.metrics)}
        files = render(self.tables, self.figures, pdf=self.with_pdf) | dict(self.files)
        write_to_users_folder(Path(folder), self.method, run, files)

    def __repr__(self) -> str:
        tables = (frame.to_string(index=False, max_rows=SHOWN_ROWS, float_format=_short) for frame in self.shown)
        return "\n\n".join([self.summary, *tables, self._contents()])

    def _repr_html_(self) -> str:
        tables = (frame.to_html(index=False, max_rows=SHOWN_ROWS, float_format=_short) for frame in self.shown)
        return f"<p>{html.escape(self.summary)}</p>{''.join(tables)}<p><small>{self._contents()}</small></p>"

    def _contents(self) -> str:
        return f"Tables: {', '.join(self.tables)}. See also .figures and .save(folder)."


def against(score: float, baseline: float, name: str, form: str = ".3f") -> str:
    """The end of a sentence on a score: its baseline's, saying so when that wins as shown. Higher is better."""
    wins = baseline > score and f"{baseline:{form}}" != f"{score:{form}}"
    return f"against {baseline:{form}} for {name}" + (", so the baseline wins" if wins else "")


def _short(number: float) -> str:
    return f"{number:.4g}"
