"""The report's watchlists, each with every pair and with its track record."""

import json
from collections.abc import Iterator
from dataclasses import dataclass
from pathlib import Path

import polars as pl

from westphalia import schema
from westphalia.output.result_folders import holds_result
from westphalia.publish.contents import Contents
from westphalia.publish.report.tables import PAIR, Star
from westphalia.schema.elements import Row

FOLDER = "forecast"


@dataclass(frozen=True, kw_only=True)
class Kind:
    name: str
    """Its word in an address."""
    prefix: str
    """Of its files, and of its key in the run's metrics."""
    title: str


DISPUTES = Kind(name="disputes", prefix="", title="New disputes")
CONFLICTS = Kind(name="conflicts", prefix="conflict_", title="Armed conflict")


def watchlists(contents: Contents, star: Star, exports: Path) -> list[Row]:
    """The latest year first: with every pair where the analysis's own files are there, and else with the graph's."""
    if not (run := contents.runs.get(schema.relationship("PREDICTED_DISPUTE").owners[0])):
        return []
    folder = exports / FOLDER if holds_result(exports / FOLDER, run["id"]) else None
    kinds = [CONFLICTS] if json.loads(run["metrics"]).get("conflict_forecasts") else []
    if json.loads(run["parameters"]).get("outcome", "mid_onset") == "mid_onset":
        kinds.append(DISPUTES)
    lists = [watchlist for kind in kinds for watchlist in _by_year(kind, run, *_predictions(kind, star, folder))]
    return sorted(lists, key=lambda watchlist: -watchlist["year"])


def _predictions(kind: Kind, star: Star, folder: Path | None) -> tuple[pl.DataFrame, pl.DataFrame]:
    """Of pairs, and of single states."""
    if folder and (path := folder / f"{kind.prefix}pairs.parquet").is_file():
        pairs = pl.read_parquet(path, glob=False).rename({"ccode1": "ccode", "ccode2": "partner_ccode"})
        reasons = pl.col("reasons").cast(pl.List(pl.String)).list.join("; ")
        return pairs.with_columns(reasons), pl.read_csv(folder / f"{kind.prefix}states.csv", glob=False)
    states = star.scan("fact_state_risk").collect()
    if kind is CONFLICTS:
        return star.scan("fact_conflict_forecast").filter("is_primary").collect(), states.clear()
    return star.scan("fact_forecast").filter("is_primary", event="dispute onset").collect(), states


def _by_year(kind: Kind, run: Row, pairs: pl.DataFrame, states: pl.DataFrame) -> Iterator[Row]:
    described = json.loads(run["metrics"]).get(f"{kind.prefix}forecasts", {})
    for (year,), of_year in pairs.sort("year", "rank").group_by("year", maintain_order=True):
        about = described.get(str(year), {})
        risks = states.filter(year=year).select(pl.col("ccode").cast(pl.String), "probability")
        probability = pl.col("probability").cast(pl.Float64).round_sig_figs(4)
        yield {
            "id": f"{kind.name}-{year}",
            "year": year,
            "title": kind.title,
            "meaning": about.get("meaning"),
            "dataThrough": of_year["data_through"][0],
            "record": about.get("record") or about.get("skill") or run["summary"],
            "notes": about.get("notes", []),
            "bands": about.get("bands", []),
            "stateBands": about.get("state_bands", []),
            "pairs": of_year.select(*PAIR, "rank", probability, pl.col("reasons").fill_null("")).rows(),
            "risks": dict(risks.rows()),
        }
