"""The Python API. It reads the graph anew at every call, so it sees what was just loaded or corrected."""

import logging
import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self, cast

import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.flows.cluster import on_cluster
from westphalia.graphdb.graph import Graph
from westphalia.graphdb.panels import PanelOptions, read_panel, read_snapshots
from westphalia.graphdb.query import run_query
from westphalia.graphdb.reads import read_index
from westphalia.graphdb.similar import read_similar
from westphalia.output.result_folders import read_export
from westphalia.provenance import manifest
from westphalia.provenance.checksums import ColumnChecksums
from westphalia.publish.codebook import bibliography, codebook, count_missing
from westphalia.schema.elements import Row
from westphalia.settings import load_settings
from westphalia.states.identify import identify_argument
from westphalia.states.panel import Panel
from westphalia.states.snapshot import Snapshot
from westphalia.states.years import Years, YearsLike, select_years

if TYPE_CHECKING:
    from westphalia.analytics.bayes.results import SarResult
    from westphalia.analytics.forecast.backtest import Backtest
    from westphalia.analytics.link.report import Link

__all__ = ["Connection", "Snapshot", "WestphaliaError", "connect"]
log = logging.getLogger(__name__)
Names = str | int | Sequence[str | int]


class Connection:
    """An open graph. Closing it leaves the server running."""

    def __init__(self, graph: Graph) -> None:
        self._graph = graph

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._graph.close()

    def query(
        self,
        cypher: str,
        parameters: Mapping[str, Any] | None = None,
        /,
        *,
        write: bool = False,
        **named: Any,
    ) -> pd.DataFrame:
        """Run Cypher, with parameters as a mapping or by name. It may change the graph only with `write=True`."""
        answer = run_query(self._graph, cypher, {**(parameters or {}), **named}, write=write)
        return pd.DataFrame(answer.rows, columns=answer.columns)

    def dyads(
        self,
        years: YearsLike = None,
        *,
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

        `attrs` has `notes`, `codebook`, `bibtex` and `manifest`, the JSON text that `westphalia panel --replay` takes.
        """
        options = PanelOptions(
            unit="dyads",
            years=years,
            columns=_names(columns),
            countries=_names(countries) or (),
            codes=codes,
            lag=lag,
            directed=directed,
            relevant=relevant,
            drop_joiners=drop_joiners,
            drop_ongoing=drop_ongoing,
            reduced=reduced,
        )
        return _frame(*read_panel(self._graph, options))

    def states(
        self,
        years: YearsLike = None,
        *,
        lag: bool = False,
        columns: Names | None = None,
        countries: Names = (),
        codes: str | None = None,
    ) -> pd.DataFrame:
        """A row per state-year, as `westphalia panel states` writes it."""
        options = PanelOptions("states", years, _names(columns), _names(countries) or (), codes, lag)
        return _frame(*read_panel(self._graph, options))

    def add(
        self,
        table: pd.DataFrame | str | os.PathLike[str],
        name: str,
        *,
        country: str | Sequence[str] = (),
        codes: str | None = None,
        map: Mapping[str, str | int] | None = None,
        territory: str | None = None,
        year: str | None = None,
        start: str | None = None,
        end: str | None = None,
        years: YearsLike = None,
        where: Mapping[str, object] | None = None,
        variable: str | None = None,
        aggregate: str | None = None,
        fill: float | None = None,
        directed: bool | None = None,
        columns: str | Sequence[str] = (),
        missing: str | float | Sequence[str | float] = (),
        text: str | Sequence[str] = (),
        rename: Mapping[str, str] | None = None,
        prefix: str | None = None,
        sheet: str | None = None,
        encoding: str | None = None,
        decimal: str | None = None,
        dry_run: bool = False,
    ) -> list[str]:
        """Write a table of states or pairs to the graph, as `westphalia add` does with the same options.

        Args:
            table: A DataFrame, or the path of a file.
            name: The table's name. One of the same name is replaced.
            country: The country column, or two for pairs. By default, those with usual headers, which must agree.
            codes: How countries are written: name, iso3, iso2, iso-numeric, cow or gw.
            map: The country that a label means, or "" to leave the label out.
            territory: "today" leaves out the years in which a state had another territory, and "then" keeps them.
            year: The column of years or dates.
            start: The column in which a spell begins.
            end: The column of its last year or day.
            years: The years that the table covers, such as "1950:2020".
            where: Only the rows with these values in these columns.
            variable: The column that names each row's variable.
            aggregate: How the rows of one year are combined: count, sum, mean, max or min.
            fill: The value of each state or pair that has no row in a covered year.
            directed: Whether a pair's value holds only from the first state to the second.
            columns: Only these variables.
            missing: Further marks or codes for no value, such as -99.
            text: Columns to keep as they are written.
            rename: New names by old.
            prefix: A word to put before the name of every variable.
            sheet: The sheet of a workbook, or the object in an .rda file.
            encoding: That of a text file, such as "cp1250".
            decimal: The decimal mark of numbers that are written as text.
            dry_run: Write nothing, and put how the table was read before the remarks.

        Returns:
            The remarks: what was left out, and what a rule decided.

        Example:
            graph.add(coups, "coups", aggregate="count", fill=0)
        """
        from contextlib import nullcontext

        from westphalia.ingest.user_choices import choices_from
        from westphalia.pipeline.adding import add_frame, add_table
        from westphalia.pipeline.plan import exclusively

        choices = choices_from(
            name,
            lists={"country": country, "columns": columns, "missing": missing, "text": text},
            mappings={"map": map, "where": where, "rename": rename},
            years=years,
            codes=codes,
            territory=territory,
            year=year,
            start=start,
            end=end,
            variable=variable,
            aggregate=aggregate,
            fill=fill,
            directed=directed,
            prefix=prefix,
            sheet=sheet,
            encoding=encoding,
            decimal=decimal,
        )
        graph = self._graph
        with nullcontext() if dry_run else exclusively(graph.settings):
            if isinstance(table, str | os.PathLike):
                read = add_table(graph, graph.settings, Path(table), choices, named=True, dry_run=dry_run).read
            else:
                read = add_frame(graph, table, choices, dry_run=dry_run).read
        for line in read.reading:
            log.info("%s", line)
        for remark in read.remarks:
            log.warning("%s", remark)
        return [*read.reading, *read.remarks] if dry_run else read.remarks

    def ccode(self, country: str | int, year: int, codes: str | None = None) -> int:
        """The COW code that a name or a code stands for in that year."""
        return identify_argument(self._graph.read(read_index), str(country), Years(year, year), codes)[year]

    def similar(self, country: str | int, codes: str | None = None) -> pd.DataFrame:
        """The countries most like this one, as `westphalia similar` lists them."""
        return pd.DataFrame(self._graph.read(lambda transaction: read_similar(transaction, str(country), codes))[1])

    def table(self, analysis: str, name: str) -> pd.DataFrame:
        """One of the tables that an analysis left in `exports/`."""
        return read_export(self._graph.settings.exports / analysis, name)

    def apply(self, analysis: str, years: YearsLike, model: str | os.PathLike[str] | None = None) -> pd.DataFrame:
        """What the analysis's saved model, or the one in the file `model`, makes of these years. Nothing is written."""
        from westphalia.pipeline.applying import apply_model

        return apply_model(self._graph, analysis, years, None if model is None else Path(model))

    def forecast(
        self,
        year: int | None = None,
        *,
        through: int | None = None,
        country: str | int | None = None,
        model: str | None = None,
        codes: str | None = None,
    ) -> pd.DataFrame:
        """Every pair of `westphalia forecast`, the likeliest first. `attrs` has the skill and the notes."""
        from westphalia.pipeline.forecasting import read_watchlist

        asked, state = {"year": year, "through": through, "model": model}, None if country is None else str(country)
        with on_cluster(self._graph.settings):
            found = read_watchlist(self._graph.settings, lambda: self._graph, asked, state, codes)
        found.pairs.attrs = dict(found.about)
        return found.pairs

    def backtest(
        self,
        test: YearsLike,
        models: Names | None = None,
        *,
        own: Mapping[str, object] | None = None,
        refit: int = 2,
        horizon: int = 1,
        ablation: bool | None = None,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "Backtest":
        """Score models forward in time, as `westphalia backtest` does. `own` has yours, by name."""
        from westphalia.pipeline.forecasting import run_backtest

        folder = None if out is None else Path(out)
        with on_cluster(self._graph.settings):
            return run_backtest(self._graph, test, _names(models), own or {}, refit, horizon, ablation, options, folder)

    def sar(
        self,
        years: YearsLike = None,
        *,
        covariates: Names | None = None,
        models: Names | None = None,
        reduced: bool = False,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "SarResult":
        """Fit the Bayesian models, as `westphalia sar` does. It takes all the options of the analysis `sar`."""
        from westphalia.analytics import bayes
        from westphalia.pipeline.fitting import fit_aside

        options |= {"covariates": _names(covariates), "models": _names(models), "reduced": reduced}
        if years is not None:
            chosen = select_years(years, Years(0, 9999))
            options |= {"first_year": chosen.first, "last_year": chosen.last}
        changed = {name: value for name, value in options.items() if value is not None}
        return cast("SarResult", fit_aside(self._graph, bayes.ANALYSIS, changed, None if out is None else Path(out)))

    def link(
        self,
        one: str | int,
        other: str | int,
        years: YearsLike = None,
        *,
        alliances: str | None = None,
        test_on: Sequence[tuple[str | int, str | int]] = (),
        codes: str | None = None,
        out: str | os.PathLike[str] | None = None,
        **options: Any,
    ) -> "Link":
        """One pair's daily signs and their measures, as `westphalia link` gives them, and with the same options."""
        from westphalia.pipeline.pairs import study_pair

        pairs = [(str(first), str(second)) for first, second in ((one, other), *test_on)]
        given = {name: value for name, value in options.items() if value is not None}
        return study_pair(self._graph, pairs, years, alliances, codes, given, None if out is None else Path(out))

    def snapshot(self, year: int, attributes: Names | None = None, series: Names | None = None) -> Snapshot:
        """The year's states and ties: by default with every numeric `StateYear` property and every dyadic series."""
        return self.snapshots((year, year), attributes, series)[0]

    def snapshots(
        self, years: YearsLike = None, attributes: Names | None = None, series: Names | None = None
    ) -> list[Snapshot]:
        """Many years from one read of the graph, which is far quicker than one at a time."""
        return read_snapshots(self._graph, years, _names(attributes), _names(series))


def connect(home: str | os.PathLike[str] | None = None) -> Connection:
    """Open the graph that the command line uses, starting the local server if need be."""
    return Connection(Graph(load_settings(home)))


def _names(names: Names | None) -> list[str] | None:
    return None if names is None else [str(names)] if isinstance(names, str | int) else list(map(str, names))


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
