"""What facts are filtered and grouped by."""

import polars as pl

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.publish.star.rows import Layout, Rows, scalars
from westphalia.schema.elements import Element, family

YEARS = ("year", "from_year", "to_year", "end_year")


def states(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.STATE)
    years = pl.DataFrame(contents.history.tables[schema.STATE_YEAR.name].select(["ccode", "year"]))
    spans = years.group_by("ccode").agg(first_year=pl.min("year"), last_year=pl.max("year"))
    frame = frame.join(spans, "ccode", "left", maintain_order="left")
    return Rows(
        frame.with_columns(is_current=pl.col("last_year") == pl.max("last_year")),
        meanings
        | {
            "ccode": schema.CCODE.meaning,
            "iso3": schema.STATE["iso3"].meaning,
            "first_year": "Its first year in the state system",
            "last_year": "Its last year; it may have been outside for some between",
            "is_current": "It is a member in the last year of the state list",
        },
    )


def partners(contents: Contents) -> Rows:
    rows = states(contents)
    assert isinstance(rows.frame, pl.DataFrame)
    kept = ["ccode", "name", "abbr", "iso3", "region", "longitude", "latitude", "is_current"]
    return Rows(
        rows.frame.select(pl.col(kept).name.prefix("partner_")), {f"partner_{n}": rows.meanings[n] for n in kept}
    )


def countries(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.COUNTRY)
    today = scalars(contents, schema.STATE)[0].select("iso3", "ccode", "region").unique("iso3", keep="last")
    return Rows(
        frame.join(today, "iso3", "left", maintain_order="left"),
        meanings
        | {
            "iso3": schema.COUNTRY["iso3"].meaning,
            "ccode": "The state that it is today; missing for a dependency",
            "region": "That state's region",
        },
    )


def years(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.YEAR)
    tables = contents.history.tables.values()
    used = pl.concat(
        pl.Series(table[name])
        for table in tables
        for name in YEARS
        if name in table.column_names and table[name].type == "int64"
    )
    every = pl.DataFrame({"year": used.drop_nulls().unique()})
    monthly = (series.coverage.observed for series in contents.history.monthly.values())
    of_months = pl.DataFrame({"year": [month // 100 for months in monthly for month in months]}, {"year": pl.Int64})
    every = pl.concat([every, of_months, frame.select("year")]).unique().sort("year")
    covers = {
        "covers_" + (family(name) + "_" + name.partition(":")[2]).rstrip("_").lower().replace(".", "_"): name
        for name in contents.history.coverage
    }
    spans = {column: contents.history.coverage[name] for column, name in covers.items()}
    return Rows(
        every.with_columns(
            decade=pl.col("year") // 10 * 10,
            **{column: pl.col("year").is_between(span.first, span.last) for column, span in spans.items()},
        ).join(frame, "year", "left", maintain_order="left"),
        meanings
        | {"year": "Calendar year", "decade": "The first year of its decade"}
        | {
            column: f"The source {name} covers it. Where it does not, no row is no zero"
            for column, name in covers.items()
        },
    )


def _renamed(element: Element, key: str) -> Layout:
    def build(contents: Contents) -> Rows:
        frame, meanings = scalars(contents, element)
        return Rows(frame.rename({"code": key}), meanings | {key: meanings["code"]})

    return Layout(f"dim_{element.name.lower()}", element.meaning, key, build)


LAYOUTS = (
    Layout("dim_state", "A state that was ever in the Correlates of War system.", "ccode", states),
    Layout("dim_partner", "The same states, to filter by the other side of a pair.", "partner_ccode", partners),
    Layout("dim_country", "A present-day economy or territory.", "iso3", countries),
    Layout("dim_year", "A year, with a flag for each source that covers it, and the yearly results.", "year", years),
    _renamed(schema.node("Organization"), "organization_code"),
    _renamed(schema.node("Indicator"), "indicator_code"),
)
