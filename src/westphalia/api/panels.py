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
        """A row per dyad-year, as `westphalia panel dyads` writes it. What a source does not cover is missing.

        Args:
            years: As in 1990, "1946:2014" or "1946:". By default all. With `monthly`, also as in "2019-02:2020-06".
            monthly: A row per dyad-month, with the monthly series. A yearly column is then of the year before.
            directed: Each pair in both orders.
            relevant: Only politically relevant dyads: contiguous, or with a major power.
            lag: Take the covariates from the period before.
            drop_joiners: Of pairs in dispute, keep the originators.
            drop_ongoing: Of years in dispute, keep those with an onset.
            reduced: Only pairs within each year's key subgraph.
            columns: Only these, beside the keys. "default" stands for the usual ones, and "all" for all.
            countries: Only rows with one of these states, by name or code.
            codes: How they are written, if that is in doubt: name, iso3, iso2, iso-numeric, cow or gw.

        Returns:
            The panel. Its `attrs` has `notes`, `codebook`, `bibtex` and `manifest`, the JSON text that
            `westphalia panel --replay` takes.

        Example:
            graph.dyads("1946:2014", relevant=True, lag=True)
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
        return _frame(*read_panel(self._graph, options, self._recent))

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
        """A row per state-year, as `westphalia panel states` writes it.

        Args:
            years: As in 1990, "1946:2014" or "1946:". By default all.
            monthly: A row per state-month, with the monthly series of states.
            lag: Take the covariates from the period before.
            columns: Only these, beside the keys. "default" stands for the usual ones, and "all" for all.
            countries: Only rows with one of these states, by name or code.
            codes: How they are written, if that is in doubt: name, iso3, iso2, iso-numeric, cow or gw.

        Returns:
            The panel, with the same `attrs` as that of `dyads`.

        Example:
            graph.states("1990:", columns=["cinc", "nuclear"], countries="India")
        """
        options = PanelOptions(
            "states", years, as_names(columns), as_names(countries) or (), codes, lag, monthly=monthly
        )
        return _frame(*read_panel(self._graph, options, self._recent))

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

        Args:
            years: As in 1990, "1946:2014" or "1946:". By default all.
            lag: Take the state's covariates from the year before.
            columns: Columns of the state, to add.
            countries: Only rows with one of these states, by name or code.
            codes: How they are written, if that is in doubt: name, iso3, iso2, iso-numeric, cow or gw.

        Returns:
            The panel, with the same `attrs` as that of `dyads`.

        Example:
            graph.leaders("1982", countries="Argentina")
        """
        options = PanelOptions("leaders", years, as_names(columns), as_names(countries) or (), codes, lag)
        return _frame(*read_panel(self._graph, options, self._recent))

    def snapshot(self, year: int, attributes: Names | None = None, series: Names | None = None) -> StateSnapshot:
        """One year's states and their ties, for PyTorch Geometric, NetworkX or NumPy.

        Args:
            year: The year.
            attributes: Columns of states, such as `nuclear`. By default every numeric `StateYear` property.
            series: Columns of pairs to have as further ties, such as `rivalry`. By default every dyadic series.

        Example:
            graph.snapshot(1985).to_pyg()
        """
        return self.snapshots((year, year), attributes, series)[0]

    def snapshots(
        self, years: YearsLike = None, attributes: Names | None = None, series: Names | None = None
    ) -> list[StateSnapshot]:
        """A `snapshot` of each of many years.

        Args:
            years: As in "1946:2014". By default all.
            attributes: Columns of states, as for `snapshot`.
            series: Columns of pairs, as for `snapshot`.

        Example:
            [snapshot.to_pyg() for snapshot in graph.snapshots("1946:2014")]
        """
        return read_snapshots(self._recent, years, as_names(attributes), as_names(series))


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
