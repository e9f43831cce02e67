"""The report's numbers, taken from the star schema and packed small."""

import json
from pathlib import Path
from typing import Any

import polars as pl

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.schema.elements import Row
from westphalia.states import labels

PAIR = ["ccode", "partner_ccode"]
INDICATORS = {
    "cinc": "Share of the world's capabilities",
    "democracy": "Electoral democracy, 0 to 1",
    "ideal_point": "Position in UN votes",
    "gdp_per_capita": "GDP per head, constant dollars",
    "life_expectancy": "Life expectancy, years",
    "tpop": "Population, thousands",
}
UNKNOWN_LEVEL = 1
TIES = {
    "dispute": pl.when(pl.col("mid_ongoing") == 1).then(pl.col("hostility").fill_null(UNKNOWN_LEVEL)),
    "treaty": pl.when(defense=1).then(3).when(allied=1).then(2).when(nonaggression=1).then(1),
    "border": pl.when(pl.col("contiguity") > 0).then(pl.col("contiguity")),
}


def report_data(contents: Contents, tables: Path, forecast: Path | None) -> Row:
    def scan(name: str) -> pl.LazyFrame:
        return pl.scan_parquet(tables / f"{name}.parquet", glob=False)

    dyads, years = scan("fact_dyad_year").filter("is_primary"), contents.history.years
    sources = scan("dim_source").select("source", "title", "version", "first_year", "last_year", "licence", "citation")
    return {
        "years": [years.first, years.last],
        "coverage": {name: [span.first, span.last] for name, span in contents.history.coverage.items()},
        "labels": {"dispute": labels.HOSTILITY | {UNKNOWN_LEVEL: "level unknown"}, "border": labels.CONTIGUITY},
        "indicators": INDICATORS,
        "states": _states(scan("dim_state").collect(), scan("fact_state_year"), "latent" in contents.runs),
        "ties": {name: _spells(dyads, value) for name, value in TIES.items()},
        "sharedIgos": _shared_igos(dyads),
        "similar": scan("fact_similarity")
        .sort("rank")
        .select("iso3", "partner_iso3", "partner", "score")
        .collect()
        .rows(),
        "forecasts": _forecasts(contents, scan("fact_forecast"), scan("fact_state_risk"), forecast),
        "sources": sources.collect().to_dicts(),
    }


def _states(states: pl.DataFrame, state_years: pl.LazyFrame, with_blocs: bool) -> list[Row]:
    """Each with a list per yearly column, beside its list of years. Until `latent` runs, `bloc` is the user's."""
    numbers = [pl.col(name).cast(pl.Float64).fill_nan(None).round_sig_figs(4) for name in INDICATORS]
    bloc = (
        pl.col("bloc").cast(pl.Int64, strict=False)
        if with_blocs
        else pl.repeat(None, pl.len(), dtype=pl.Int64).alias("bloc")
    )
    yearly = state_years.sort("year").group_by("ccode").agg(*numbers, bloc, years="year", names="state").collect()
    name = pl.col("name").fill_null(pl.format("State {}", "ccode"))
    return states.select("ccode", name, "iso3", "region").join(yearly, "ccode").sort("name").to_dicts()


def _spells(dyads: pl.LazyFrame, value: pl.Expr) -> list[tuple[Any, ...]]:
    """The two codes, the first and last year, and the value, for each run of years with the same value."""
    rows = dyads.select(*PAIR, "year", value=value).drop_nulls().sort(*PAIR, "year")
    run = pl.struct(*PAIR, "value", start=pl.col("year") - pl.int_range(pl.len())).rle_id().alias("run")
    spells = rows.group_by(run, maintain_order=True).agg(
        pl.first(*PAIR), first=pl.first("year"), last=pl.last("year"), value=pl.first("value")
    )
    return spells.drop("run").collect().rows()


def _shared_igos(dyads: pl.LazyFrame) -> dict[str, str]:
    """By pair: the first year with data, a colon, and the yearly counts between commas, blank where there is none."""
    known = dyads.select(*PAIR, "year", "shared_igos").drop_nulls().sort(*PAIR, "year")
    commas = pl.lit(",").repeat_by(pl.col("year").diff().over(PAIR).fill_null(0)).list.join("")
    counts = known.with_columns(text=commas + pl.col("shared_igos").cast(pl.String))
    pairs = counts.group_by(PAIR, maintain_order=True).agg(pl.first("year"), pl.col("text").str.join(""))
    return dict(
        pairs.select(pair=pl.format("{}-{}", *PAIR), counts=pl.format("{}:{}", "year", "text")).collect().rows()
    )


def _forecasts(contents: Contents, predicted: pl.LazyFrame, risks: pl.LazyFrame, folder: Path | None) -> list[Row]:
    """The latest year first: with every pair where the analysis's own files are there, and else with the graph's."""
    if not (run := contents.runs.get(schema.relationship("PREDICTED_DISPUTE").owners[0])):
        return []
    if json.loads(run["parameters"]).get("outcome", "mid_onset") != "mid_onset":
        return []
    pairs, states = predicted.filter("is_primary", event="dispute onset").collect(), risks.collect()
    if folder and (folder / "pairs.parquet").is_file():
        pairs = pl.read_parquet(folder / "pairs.parquet", glob=False).rename(
            {"ccode1": "ccode", "ccode2": "partner_ccode"}
        )
        pairs = pairs.with_columns(pl.col("reasons").cast(pl.List(pl.String)).list.join("; "))
        states = pl.read_csv(folder / "states.csv", glob=False)
    told, found = json.loads(run["metrics"]).get("forecasts", {}), []
    for (year,), own in pairs.sort("year", "rank", descending=[True, False]).group_by("year", maintain_order=True):
        about = told.get(str(year), {"skill": run["summary"], "notes": []})
        ranked = own.select(*PAIR, pl.col("probability").round_sig_figs(3), pl.col("reasons").fill_null(""))
        found.append(
            own.select("year", "data_through", "disputes_through", "model").row(0, named=True)
            | {"skill": about["skill"], "notes": about["notes"], "pairs": ranked.rows()}
            | {"risks": dict(states.filter(year=year).select(pl.col("ccode").cast(pl.String), "probability").rows())}
        )
    return found
