"""The monthly series, what they cover, and the alerts."""

from collections.abc import Iterator

import polars as pl
import pyarrow.parquet as pq

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.publish.star.rows import Layout, Rows, both_ways, meaning_of, named, scalars, with_key
from westphalia.schema.months import MonthlySeries

MEANINGS = {
    "series": "The monthly series. Filter on one before you add values up",
    "month": "Month of the year, 1 to 12",
    "series_month_key": "The series and month; joins dim_series_month",
    "provisional": "The publisher will still revise the month",
    "days_observed": "The share of the month's days that were observed",
}


def series_months(contents: Contents) -> Rows:
    rows = [
        (
            name,
            meaning_of(series),
            month,
            share,
            series.coverage.is_provisional(month),
            series.fill,
            " ".join(map(str, series.uncovered_states)),
        )
        for name, series in contents.history.monthly.items()
        for month, share in (series.coverage.observed or _months_in_use(contents, series)).items()
    ]
    columns = {
        "series": str,
        "meaning": str,
        "month": int,
        "days_observed": float,
        "provisional": bool,
        "fill": float,
        "uncovered_ccodes": str,
    }
    return Rows(
        _dated(pl.DataFrame(rows, columns, orient="row")),
        MEANINGS
        | {"series_month_key": "The row's key", "meaning": "What the series measures"}
        | {"fill": "The value of a pair or a state that has no row in this month; missing if that is unknown"}
        | {"uncovered_ccodes": "The states that the source never codes. Their pairs are missing, and do not have fill"},
    )


def dyad_months(contents: Contents) -> Rows:
    def parts() -> Iterator[pl.DataFrame]:
        for series in _with_a_blank(contents, of_states=False):
            frame = _values(contents, series).rename({"start_ccode": "ccode", "end_ccode": "partner_ccode"})
            frame = frame.with_columns(is_primary=(pl.col("ccode") < pl.col("partner_ccode")) | (not series.symmetric))
            yield with_key(named(contents, frame), "dyad_month_key", "series_month_key", "ccode", "partner_ccode")

    is_primary = "Filter on it to count each value once: an undirected series is here in both directions"
    return Rows(parts(), MEANINGS | {"value": "From the state to the partner", "is_primary": is_primary})


def state_months(contents: Contents) -> Rows:
    def parts() -> Iterator[pl.DataFrame]:
        for series in _with_a_blank(contents, of_states=True):
            frame = _values(contents, series).rename({"start_ccode": "ccode"}).drop("end_ccode")
            yield with_key(named(contents, frame), "state_month_key", "series_month_key", "ccode")

    return Rows(parts(), MEANINGS | {"value": "The state's"})


def alerts(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("ALERT"))
    # An alert for a single state has one row.
    frame = both_ways(frame).unique(["series", "month", "ccode", "partner_ccode"], maintain_order=True)
    frame = _dated(frame.with_columns(is_primary=pl.col("ccode") <= pl.col("partner_ccode")))
    frame = with_key(named(contents, frame), "alert_key", "series_month_key", "ccode", "partner_ccode")
    return Rows(frame.drop("series_month_key"), meanings | {"month": MEANINGS["month"]})


def _with_a_blank(contents: Contents, *, of_states: bool) -> list[MonthlySeries]:
    """The series of states or of pairs. One without rows stands in for none, so that the table has its columns."""
    chosen = [series for series in contents.history.monthly.values() if series.of_states == of_states]
    return chosen or [MonthlySeries("", "float", "")]


def _stored(contents: Contents, series: MonthlySeries) -> pl.DataFrame:
    """A row per value. Each series has row groups of its own, so the others are not read."""
    columns = ["start_ccode", "end_ccode", "months", "values"]
    with contents.graph_files[schema.MONTHLY_SERIES.name].path.open("rb") as file:
        lists = pl.DataFrame(pq.read_table(file, columns=columns, filters=[("name", "=", series.name)]))
    lists = lists.filter(pl.col("months").list.len() > 0)
    return lists.explode("months", "values").rename({"months": "month", "values": "value"})


def _months_in_use(contents: Contents, series: MonthlySeries) -> dict[int, float]:
    """Of a series that was made by hand."""
    return dict.fromkeys(_stored(contents, series)["month"].unique().sort(), 1.0)


def _values(contents: Contents, series: MonthlySeries) -> pl.DataFrame:
    month, coverage = pl.col("month"), series.coverage
    frame = _stored(contents, series).with_columns(
        series=pl.lit(series.name),
        provisional=month >= coverage.provisional_from if coverage.provisional_from else pl.lit(False),
        days_observed=month.replace_strict(dict(coverage.observed), default=1.0, return_dtype=pl.Float64),
    )
    return _dated(frame)


def _dated(frame: pl.DataFrame) -> pl.DataFrame:
    """YYYYMM as a year and a month."""
    month = pl.col("month")
    return frame.with_columns(
        series_month_key=pl.format("{}-{}", "series", month), year=month // 100, month=month % 100
    )


LAYOUTS = (
    Layout("dim_series_month", "A month that a monthly series covers.", "series_month_key", series_months),
    Layout("fact_dyad_month", "A monthly series' value for a state and a partner.", "dyad_month_key", dyad_months),
    Layout("fact_state_month", "A monthly series' value for a state.", "state_month_key", state_months),
    Layout(
        "fact_alert", "A month in which a state and a partner stood out from their last twelve.", "alert_key", alerts
    ),
)
