"""What the models found, apart from what was observed."""

import json
from collections.abc import Iterator, Mapping
from typing import Any

import polars as pl

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.publish.star.rows import Layout, Rows, both_ways, named, scalars, with_key

EVENTS = {
    "dispute onset": "PREDICTED_DISPUTE",
    "new alliance": "PREDICTED_ALLIANCE",
    "rupture of an alliance": "PREDICTED_RUPTURE",
}
TARGET = {"year": "The year that is predicted; joins dim_year"}
ANALYSIS = {"analysis": "The analysis; joins dim_analysis"}


def forecasts(contents: Contents) -> Rows:
    frames, meanings = [], {"event": f"What is predicted: {', '.join(EVENTS)}"}
    for event, name in EVENTS.items():
        frame, of_event = scalars(contents, schema.relationship(name))
        frames.append(both_ways(frame).select(pl.lit(event).alias("event"), pl.all()))
        meanings |= of_event
    frame = named(contents, pl.concat(frames, how="diagonal_relaxed"))
    return Rows(with_key(frame, "forecast_key", "event", "ccode", "partner_ccode", "year"), meanings | TARGET)


def conflict_forecasts(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("PREDICTED_CONFLICT"))
    frame = named(contents, both_ways(frame))
    return Rows(with_key(frame, "conflict_forecast_key", "ccode", "partner_ccode", "year"), meanings | TARGET)


def risks(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("AT_RISK"))
    frame = named(contents, frame.rename({"start_ccode": "ccode", "end_year": "year"}))
    return Rows(with_key(frame, "risk_key", "ccode", "year"), meanings | TARGET)


def similarities(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("SIMILAR_TO"))
    names = scalars(contents, schema.COUNTRY)[0].select(partner_iso3="iso3", partner="name")
    frame = frame.rename({"start_iso3": "iso3", "end_iso3": "partner_iso3"})
    return Rows(
        with_key(
            frame.join(names, "partner_iso3", "left", maintain_order="left"), "similarity_key", "iso3", "partner_iso3"
        ),
        meanings | {"partner_iso3": "The similar country's code", "partner": "Its name"},
    )


def analyses(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.RUN)
    frame = frame.filter(pl.col("input_hashes").is_not_null()).drop("input_hashes", "metrics", "incomplete")
    return Rows(frame.rename({"id": "run_id"}), meanings | {"run_id": meanings["id"]})


def scores(contents: Contents) -> Rows:
    rows = [(name, *score) for name, run in contents.runs.items() for score in numbers_in(json.loads(run["metrics"]))]
    frame = pl.DataFrame(rows, {"analysis": pl.String, "measure": pl.String, "value": pl.Float64}, orient="row")
    return Rows(
        with_key(frame, "model_result_key", "analysis", "measure"),
        ANALYSIS | {"measure": "What was measured, and of which model or baseline", "value": "Its value"},
    )


def numbers_in(metrics: Mapping[str, Any], *path: str) -> Iterator[tuple[str, float]]:
    for name, value in metrics.items():
        if isinstance(value, dict):
            yield from numbers_in(value, *path, name)
        elif isinstance(value, int | float):
            yield " / ".join((*path, name)), float(value)


def coefficients(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.node("SarCoefficient"))
    frame = frame.select(pl.lit("sar").alias("analysis"), pl.all()).head(len(frame))
    return Rows(with_key(frame, "coefficient_key", "model", "term"), meanings | ANALYSIS)


LAYOUTS = (
    Layout("dim_analysis", "An analysis, with the run whose results are published.", "analysis", analyses),
    Layout(
        "fact_forecast",
        "An event that is predicted for a state and a partner. Only the likeliest pairs have rows.",
        "forecast_key",
        forecasts,
    ),
    Layout(
        "fact_conflict_forecast",
        "An armed conflict that is predicted for a state and a partner. Only the likeliest pairs have rows.",
        "conflict_forecast_key",
        conflict_forecasts,
    ),
    Layout("fact_state_risk", "A state's probability of any dispute onset in the target year.", "risk_key", risks),
    Layout(
        "fact_similarity",
        "A country and one of those most like it. Each country has a list of its own, so no row repeats another.",
        "similarity_key",
        similarities,
    ),
    Layout("fact_model_result", "A score or count of an analysis, or of its baseline.", "model_result_key", scores),
    Layout("fact_coefficient", "A term of one of the Bayesian models.", "coefficient_key", coefficients),
)
