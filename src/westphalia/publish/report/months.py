"""The report's months: the latest of each watched series, the alerts, and each year's deaths."""

from collections import defaultdict
from collections.abc import Sequence

import polars as pl

from westphalia.publish.contents import Contents
from westphalia.publish.report.tables import PAIR, Star
from westphalia.schema.elements import Row
from westphalia.schema.months import MonthlySeries

MONTHS_SHOWN = 24
DEATHS = "ucdp_deaths"
MONTH = (pl.col("year") * 12 + pl.col("month") - 1).alias("month")
"""The page counts months from January of the year 0."""


def by_year(contents: Contents, star: Star) -> Row:
    """What the pages of a year need: UCDP's deaths by pair, and how far the months reach."""
    monthly = contents.history.monthly
    observed = [month for series in monthly.values() for month in series.coverage.observed]
    deaths = star.scan("fact_dyad_month").filter("is_primary", pl.col("value") > 0, series=DEATHS)
    iso_month = pl.format("{}-{}", "year", pl.col("month").cast(pl.String).str.zfill(2))
    yearly = deaths.group_by(a="ccode", b="partner_ccode", first="year").agg(
        last=pl.first("year"),
        start=iso_month.min(),
        end=iso_month.max(),
        deaths=pl.sum("value"),
        provisional=pl.col("provisional").cast(pl.Boolean).any(),
    )
    return {
        "deaths": yearly.sort("a", "b", "first").collect().to_dicts(),
        "deathsSource": monthly[DEATHS].owner if DEATHS in monthly else None,
        "deathsMonths": sorted(map(_counted, monthly[DEATHS].coverage.observed)) if DEATHS in monthly else [],
        "monthlySources": sorted({series.owner for series in monthly.values() if series.owner}),
        "lastYearWithMonths": max(observed) // 100 if observed else None,
    }


def latest_months(contents: Contents, star: Star) -> Row:
    """Counts of single states, and the watched series, summed as for `alerts`: over both directions, and by name."""
    shown: dict[str, list[MonthlySeries]] = defaultdict(list)
    for series in contents.history.monthly.values():
        if series.coverage.observed and (series.watched_as or (series.of_states and series.fill == 0)):
            shown[series.watched_as or series.name].append(series)
    return {"series": [_latest(name, summed, star) for name, summed in shown.items()], "alerts": _alerts(star)}


def _latest(name: str, summed: Sequence[MonthlySeries], star: Star) -> Row:
    """`rows` have the two codes, which are the same for a single state, and the months that have a value."""
    first_series = summed[0]
    coverage = first_series.coverage
    observed = {_counted(month): share for month, share in coverage.observed.items()}
    last = max(observed)
    first = min(month for month in observed if month > last - MONTHS_SHOWN)
    values = (
        star.scan("fact_state_month").with_columns(partner_ccode="ccode")
        if first_series.of_states
        else star.scan("fact_dyad_month").filter("is_primary")
    )
    values = values.filter(pl.col("series").is_in([series.name for series in summed]), first <= MONTH)
    by_pair = values.group_by(MONTH, a=pl.min_horizontal(PAIR), b=pl.max_horizontal(PAIR))
    sums = by_pair.agg(pl.sum("value").round(3)).sort("a", "b", "month")
    rows = sums.group_by("a", "b", maintain_order=True).agg(months=pl.col("month") - first, values="value")
    return {
        "name": name,
        "title": " and ".join(series.meaning for series in summed) if first_series.meaning else name,
        "ofStates": first_series.of_states,
        "fill": first_series.fill,
        "uncovered": first_series.uncovered_states,
        "first": first,
        "last": last,
        "observed": [observed.get(month, 0) for month in range(first, last + 1)],
        "provisionalFrom": coverage.provisional_from and _counted(coverage.provisional_from),
        "rows": rows.collect().to_dicts(),
    }


def _alerts(star: Star) -> list[Row]:
    alerts = star.scan("fact_alert").filter("is_primary").sort("series", "year", "month", "rank")
    columns = alerts.select(MONTH, "series", "rank", "value", "expected", a="ccode", b="partner_ccode")
    return columns.collect().to_dicts()


def _counted(month: int) -> int:
    """Of YYYYMM."""
    return month // 100 * 12 + month % 100 - 1
