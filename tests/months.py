"""Monthly series for tests, loaded as a source would load them."""

from dataclasses import replace

import pandas as pd

from tests.support import history
from westphalia.ingest.source import Dataset
from westphalia.pipeline.loading import described
from westphalia.pipeline.storing import store_table
from westphalia.schema.months import MonthCoverage, MonthlySeries
from westphalia.schema.table import monthly_table
from westphalia.states.years import Years

THREATS = MonthlySeries("threats", "integer", "Threats made", fill=0, watched_as="hostility")


def whole_months(first, last):
    """As in "2019-01" and "2020-06"."""
    return {period.year * 100 + period.month: 1.0 for period in pd.period_range(first, last, freq="M")}


def monthly_history(members, rows, observed, series=THREATS, provisional_from=None, **declared):
    """A history in memory, of (ccode, first day, last day) and of (from, to, month, value)."""
    yearly = history(members, **declared)
    covered = replace(series, owner="news", coverage=MonthCoverage(observed, provisional_from))
    tables = {**yearly.tables, "MONTHLY_SERIES": _table(rows, series).to_arrow()}
    return replace(yearly, tables=tables, monthly={series.name: covered})


def _table(rows, series):
    return monthly_table([series], pd.DataFrame(rows, columns=["start_ccode", "end_ccode", "month", series.name]))


def store_months(graph, rows, observed, series=THREATS, provisional_from=None):
    """`rows` are (from, to, month, value)."""
    table = _table(rows, series)
    years = Years(min(observed) // 100, max(observed) // 100)
    dataset = Dataset([table], "1", years, len(rows), months=MonthCoverage(observed, provisional_from))
    entry = {"name": f"news_{series.name}", "title": "News", "files": "{}", "sha256": "0", "fingerprint": "0"}
    return store_table(graph, described(dataset, []) | entry, table)
