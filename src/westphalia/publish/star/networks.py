"""The tables of a user's network, with the user's own names for its keys. They are published as a user's labels are."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path

import pandas as pd
import polars as pl

from westphalia.publish.graph_files import UsersFile, write_graph_file
from westphalia.publish.star.results import numbers_in
from westphalia.publish.star.rows import with_key
from westphalia.schema.elements import BY_HAND, Property, Row
from westphalia.schema.network_tables import POSITION, Tables, as_arrow, with_integers
from westphalia.schema.networks import ENDS, KEYS, PERIOD, PREDICTED_TIE, TIE, UNIT, UNIT_PERIOD, Declaration

KEY = "row_key"
TABLES = {
    UNIT: ("units", "A unit of the network {}."),
    PERIOD: ("periods", "A period of the network {}, with its results."),
    UNIT_PERIOD: ("members", "A unit of the network {} in a period in which it was there, with its results."),
    TIE: ("pairs", "Two units of the network {} in a period for which they have a row."),
    PREDICTED_TIE: ("predictions", "What an analysis predicts for two units of the network {}."),
    "scores": ("scores", "A score or count of an analysis of the network {}, or of its baseline."),
}
"""The last word of each one's name, and what a row is."""
MEANINGS = {
    KEY: "The row's key",
    "id": "The unit; joins {units}",
    "start_id": "Unit 1, which sends if the network is directed; joins {units}",
    "end_id": "Unit 2",
    "period": "The period; joins {periods}",
    POSITION: "The period's place in time, from 1",
    "is_primary": "1 in one of a pair's two directions, to count pairs once",
    "analysis": "The analysis",
    "run_id": "The run that gave it",
    "probability": "Of the outcome or the tie",
    "expected": "The outcome's expected value",
    "score": "Higher is likelier",
    "rank": "From 1, the likeliest",
    "measure": "What was measured, and of which model or baseline",
    "value": "Its value",
}


def write_network_files(
    declaration: Declaration, tables: Tables, results: Tables, runs: Mapping[str, Row], folder: Path
) -> Iterator[UsersFile]:
    """`results` has those on nodes, and the predicted ties."""
    name, choices = declaration.name, declaration.choices
    frames = {**tables, PREDICTED_TIE: results[PREDICTED_TIE], "scores": _scores(runs)}
    frames |= {element: tables[element].merge(results[element], "left") for element in (PERIOD, UNIT_PERIOD)}
    headers = {"id": choices.unit, "period": choices.time, **dict(zip(ENDS, choices.pair, strict=True))}
    names = {word: f"network_{name}_{word}" for word, _ in TABLES.values()}
    owners = {held: analysis for analysis, run in runs.items() for held in run.get("properties", ())}
    for element, (word, grain) in TABLES.items():
        frame = pl.DataFrame(as_arrow(frames[element] if element == "scores" else with_integers(frames[element])))
        if element in {TIE, PREDICTED_TIE} and not choices.directed:
            frame = _both_ways(frame)
        keys = KEYS.get(element, ["analysis", "measure"] if element == "scores" else ["analysis", *ENDS])
        if len(keys) > 1:
            frame = with_key(frame, KEY, *keys).select(KEY, pl.exclude(KEY))
        declared, columns = declaration.columns_of(element), []
        for held in frame.columns:
            if held in declared:
                meaning = "From your table"
            elif analysis := owners.get(held) or owners.get(held.rpartition("_")[0]):
                meaning = f"A result of the analysis {analysis}"
            else:
                meaning = MEANINGS.get(held, "Its latest name" if held == "name" else BY_HAND).format(**names)
            header = headers.get(held) or held
            columns.append(Property(held if header in frame.columns else header, "text", meaning))
        table = frame.to_arrow(compat_level=pl.CompatLevel.oldest()).rename_columns([column.name for column in columns])
        stem = f"network.{name}.{word}"
        file = write_graph_file([table], folder / f"{stem}.parquet")
        yield UsersFile(file=file, stem=stem, table=names[word], meaning=grain.format(name), columns=columns)


def _both_ways(frame: pl.DataFrame) -> pl.DataFrame:
    mirrored = frame.rename(dict(zip(ENDS, reversed(ENDS), strict=True))).select(frame.columns)
    return pl.concat([frame.with_columns(is_primary=True), mirrored.with_columns(is_primary=False)])


def _scores(runs: Mapping[str, Row]) -> pd.DataFrame:
    rows = [(analysis, *score) for analysis, run in runs.items() for score in numbers_in(json.loads(run["metrics"]))]
    return pd.DataFrame(rows, columns=["analysis", "measure", "value"]).astype(
        {"analysis": "str", "measure": "str", "value": float}
    )
