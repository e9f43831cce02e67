"""Crises, militarized events, rivalries and leaders."""

import polars as pl

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.publish.star.facts import FIRST_YEAR
from westphalia.publish.star.rows import Layout, Rows, both_ways, meaning_of, named, scalars, with_key
from westphalia.states import leaders

LEADER = {"leader_id": "The person; joins dim_leader"}


def crises(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.node("Crisis"))
    frame = frame.rename({"id": "crisis"}).with_columns(year=pl.col("from_year"))
    return Rows(frame, meanings | {"crisis": meanings["id"], "year": FIRST_YEAR})


def pair_crises(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("IN_CRISIS_WITH"))
    frame = named(contents, both_ways(frame).with_columns(year=pl.col("from_year")))
    return Rows(
        with_key(frame, "pair_crisis_key", "crisis", "ccode", "partner_ccode", "start_date"),
        meanings | {"crisis": "ICB's crisis number; joins fact_crisis", "year": FIRST_YEAR},
    )


def events(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("ACTED_AGAINST"))
    frame = both_ways(frame.with_columns(actor=pl.col("start_ccode"))).with_columns(year=pl.col("from_year"))
    is_actor, deaths = pl.col("actor") == pl.col("ccode"), {}
    for bound, words in (("min", "at least"), ("max", "at most")):
        of_actor, of_target = f"actor_deaths_{bound}", f"target_deaths_{bound}"
        frame = frame.with_columns(pl.when(is_actor).then(of_actor).otherwise(of_target).alias(f"deaths_{bound}"))
        frame = frame.drop(of_actor, of_target)
        deaths[f"deaths_{bound}"] = f"The state's own battle deaths, {words}"
    frame = frame.with_columns(acted=pl.when(pl.col("directed") == 1).then(is_actor.cast(pl.Int64)))
    return Rows(
        with_key(named(contents, frame.drop("actor", "directed")), "event_key", "confrontation", "event", "ccode"),
        meanings | deaths | {"acted": "The state acted; missing in a clash or a battle", "year": FIRST_YEAR},
    )


def rivalries(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("RIVAL_OF"))
    frame = named(contents, both_ways(frame).with_columns(year=pl.col("from_year")))
    return Rows(with_key(frame, "rivalry_key", "rivalry", "ccode", "partner_ccode"), meanings | {"year": FIRST_YEAR})


def people(contents: Contents) -> Rows:
    return Rows(*scalars(contents, schema.node("Leader")))


def leader_years(contents: Contents) -> Rows:
    years = contents.history.derive(leaders.leader_years)
    frame = pl.DataFrame(leaders.as_table(years, [schema.CCODE, schema.YEAR_NUMBER, *leaders.COLUMNS.values()]))
    frame = frame.with_columns(is_last=pl.struct("ccode", "year").is_last_distinct())
    return Rows(
        with_key(named(contents, frame), "leader_year_key", "ccode", "year", "leader_id", "took_office"),
        {name: meaning_of(column) for name, column in leaders.COLUMNS.items()}
        | LEADER
        | {"is_last": "The state's last leader in that year. Filter on it for one row per state and year"},
    )


LAYOUTS = (
    Layout("fact_crisis", "An international crisis.", "crisis", crises),
    Layout(
        "fact_pair_crisis",
        "A spell in which a state and a partner were adversaries in a crisis.",
        "pair_crisis_key",
        pair_crises,
    ),
    Layout("fact_event", "A militarized event between a state and a partner.", "event_key", events),
    Layout("fact_rivalry", "A strategic rivalry between a state and a partner.", "rivalry_key", rivalries),
    Layout("dim_leader", "A person who led a state.", "leader_id", people),
    Layout("fact_leader_year", "A leader's spell in office, in one of its years.", "leader_year_key", leader_years),
)
