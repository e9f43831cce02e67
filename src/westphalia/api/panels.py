"""Reading the states: panels and snapshots."""

import logging

import pandas as pd

from westphalia.api.calls import Calls, Names, as_names
from westphalia.graphdb.panels import PanelOptions, read_panel, read_snapshots
from westphalia.provenance import manifest
from westphalia.provenance.checksums import ColumnChecksums
from westphalia.publish.codebook import bibliography, codebook, count_missing
from westphalia.schema.elements import Row
from westphalia.states.panel import Panel
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.years import YearsLike

log = logging.getLogger(__name__)


class PanelCalls(Calls):
    def dyads(
        self,
        years: YearsLike = None,
        *,
        monthly: bool = False,
        directed: bool = False,
        relevant: bool = False,
        lag: bool = False,
        drop_joiners: bool = False,
        drop_ongoing: bool = False,
        reduced: bool = False,
        columns: Names | None = None,
        countries: Names = (),
        codes: str | None = None,
    ) -> pd.DataFrame:
        """A row per dyad-year, as `westphalia panel dyads` writes it.

        With `monthly` a row is a dyad-month, and `years` may name months, as in "2019-02:2020-06".
        `attrs` has `notes`, `codebook`, `bibtex` and `manifest`, the JSON text that `westphalia panel --replay` takes.
        """
        options = PanelOptions(
            unit="dyads",
            years=years,
            columns=as_names(columns),
            countries=as_names(countries) or (),
            codes=codes,
            lag=lag,
            directed=directed,
            relevant=relevant,
            drop_joiners=drop_joiners,
            drop_ongoing=drop_ongoing,
            reduced=reduced,
            monthly=monthly,
        )
        return _frame(*read_panel(self._graph, options))

    def states(
        self,
        years: YearsLike = None,
        *,
        monthly: bool = False,
        lag: bool = False,
        columns: Names | None = None,
        countries: Names = (),
        codes: str | None = None,
    ) -> pd.DataFrame:
        """A row per state-year, or with `monthly` per state-month, as `westphalia panel states` writes it."""
        options = PanelOptions(
            "states", years, as_names(columns), as_names(countries) or (), codes, lag, monthly=monthly
        )
        return _frame(*read_panel(self._graph, options))

    def leaders(
        self,
        years: YearsLike = None,
        *,
        lag: bool = False,
        columns: Names | None = None,
        countries: Names = (),
        codes: str | None = None,
    ) -> pd.DataFrame:
        """A row per spell in office and year, as `westphalia panel leaders` writes it.

        `columns` adds those of the state, and `lag` takes them from the year before.
        """
        options = PanelOptions("leaders", years, as_names(columns), as_names(countries) or (), codes, lag)
        return _frame(*read_panel(self._graph, options))

    def snapshot(self, year: int, attributes: Names | None = None, series: Names | None = None) -> StateSnapshot:
        """The year's states and ties: by default with every numeric `StateYear` property and every dyadic series.

        `attributes` may name any column of states, such as `nuclear`, and `series` any of pairs, such as `rivalry`.
        """
        return self.snapshots((year, year), attributes, series)[0]

    def snapshots(
        self, years: YearsLike = None, attributes: Names | None = None, series: Names | None = None
    ) -> list[StateSnapshot]:
        """Many years from one read of the graph, which is far quicker than one at a time."""
        return read_snapshots(self._graph, years, as_names(attributes), as_names(series))


def _frame(panel: Panel, described: Row) -> pd.DataFrame:
    output = {"rows": panel.rows, "columns": ColumnChecksums().update(panel.table).by_column()}
    frame = panel.table.to_pandas(date_as_object=False)
    frame.attrs = {
        "notes": list(panel.notes),
        "codebook": codebook(panel, count_missing(panel.table)).to_pylist(),
        "bibtex": bibliography(panel.sources.values()),
        "manifest": manifest.as_bytes(described | {"output": output}).decode(),
    }
    for note in panel.notes:
        log.warning("%s", note)
    return frame
