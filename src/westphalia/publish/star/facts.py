"""What was observed. A fact about a pair is there in both directions, so that one filter on the state finds it."""

import polars as pl
import pyarrow as pa

from westphalia import schema
from westphalia.publish.contents import Contents
from westphalia.publish.star.rows import Layout, Rows, both_ways, labelled, meaning_of, named, scalars, with_key
from westphalia.states import labels
from westphalia.states.leaders import leaders_at_entry
from westphalia.states.panel import Design
from westphalia.states.state_panel import state_panel

FIRST_YEAR = "The year in which it began; joins dim_year"
COMPUTED = ("gwcode", "gdp", "civil_conflict", "civil_intensity")
"""Columns of `fact_state_year` that are no stored property. Each gives way to a user's property of its name."""


def state_years(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.STATE_YEAR)
    taken = {name.lower() for name in contents.catalogue.properties}
    variables = [contents.catalogue.variables.find(name, "unit") for name in COMPUTED if name not in taken]
    computable = [variable for variable in variables if contents.can_compute(variable)]
    computed = state_panel(contents.history, computable, Design())
    frame = frame.hstack([column for part in computed.parts() for column in pl.DataFrame(part)])
    meanings |= {column.about.name: meaning_of(column.about) for column in computed.columns}
    return Rows(
        frame.rename({"name": "state"}).with_columns(state_year_key=pl.col("ccode") * 10_000 + pl.col("year")),
        meanings | {"state": meanings["name"], "iso3": schema.STATE_YEAR["iso3"].meaning},
    )


def disputes(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.node("Dispute"))
    frame = frame.rename({"id": "dispute"}).with_columns(year=pl.col("from_year"))
    return Rows(frame, meanings | {"dispute": "MID number", "year": FIRST_YEAR})


def participants(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("PARTY_TO"))
    led = leaders_at_entry(contents.history).query("is_certain").set_index("party").reindex(range(len(frame)))
    frame = frame.rename({"start_ccode": "ccode", "end_id": "dispute"}).with_columns(
        pl.Series(name, pa.array(led[name], pa.string(), from_pandas=True)) for name in ("leader_id", "leader")
    )
    frame = _with_levels(frame).with_columns(is_first=pl.struct("ccode", "dispute").is_first_distinct())
    return Rows(
        with_key(named(contents, frame), "participation_key", "dispute", "ccode", "from_year"),
        meanings
        | {
            "dispute": "MID number; joins fact_dispute",
            "leader_id": "Who led the state on the day that it entered, if that is certain; joins dim_leader",
            "leader": "That leader's name",
            "is_first": "The state's first spell in this dispute. Filter on it to count each participant once",
        },
    )


def pair_disputes(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("IN_DISPUTE_WITH"))
    began = (pl.col("initiator") == pl.col("ccode")).fill_null(False) | (pl.col("mutual") == 1)
    frame = _with_levels(both_ways(frame)).with_columns(initiator=began.cast(pl.Int64), year=pl.col("from_year"))
    frame = frame.with_columns(is_first=pl.struct("dispute", "ccode", "partner_ccode").is_first_distinct())
    return Rows(
        with_key(named(contents, frame), "pair_dispute_key", "dispute", "ccode", "partner_ccode", "from_year"),
        meanings
        | {"initiator": "The state began the episode", "year": FIRST_YEAR}
        | {"dispute": "MID number; a few have no row in fact_dispute", "is_first": "The pair's first episode of it"},
    )


def alliances(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("ALLIED_WITH"))
    frame = both_ways(frame.with_columns(defends=pl.Series(contents.history.tables["ALLIED_WITH"]["defenders"])))
    owed = pl.when(pl.col("defense") == 0).then(0).otherwise(pl.col("defends").list.contains(pl.col("ccode")))
    frame = named(contents, frame.with_columns(defends=owed.cast(pl.Int64), year=pl.col("from_year")))
    frame = frame.with_columns(is_first=pl.struct("source", "alliance", "ccode", "partner_ccode").is_first_distinct())
    return Rows(
        with_key(frame, "alliance_key", "source", "alliance", "ccode", "partner_ccode", "from_year", "start_date"),
        meanings
        | {
            "alliance": "The source's number for the treaty",
            "defends": "The state owes the partner defence",
            "is_first": "The pair's first spell under this treaty, which may have several phases",
            "year": FIRST_YEAR,
        },
    )


def memberships(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("MEMBER_OF"))
    frame = named(contents, frame.rename({"start_ccode": "ccode", "end_code": "organization_code"}))
    return Rows(
        with_key(frame.with_columns(year=pl.col("from_year")), "membership_key", "organization_code", "ccode", "year"),
        meanings | {"organization_code": "The IGO; joins dim_organization", "year": FIRST_YEAR},
    )


def indicators(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.relationship("MEASURED"))
    frame = frame.rename({"start_iso3": "iso3", "end_code": "indicator_code"})
    return Rows(
        with_key(frame, "measurement_key", "indicator_code", "iso3", "year"),
        meanings | {"indicator_code": "The series; joins dim_indicator"},
    )


def _with_levels(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(labelled("hostility", labels.HOSTILITY), labelled("fatality", labels.FATALITY))


LAYOUTS = (
    Layout("fact_state_year", "A state in a year of its membership.", "state_year_key", state_years),
    Layout("fact_dispute", "A militarized interstate dispute.", "dispute", disputes),
    Layout(
        "bridge_dispute_state", "A spell in which a state took part in a dispute.", "participation_key", participants
    ),
    Layout(
        "fact_pair_dispute", "An episode of a dispute between a state and a partner.", "pair_dispute_key", pair_disputes
    ),
    Layout(
        "fact_alliance",
        "A spell in which one treaty allied a state and a partner. Mere non-aggression pacts are not here.",
        "alliance_key",
        alliances,
    ),
    Layout("fact_membership", "A spell of one status of a state in an IGO.", "membership_key", memberships),
    Layout(
        "fact_indicator",
        "A World Bank value for a country's present territory in a year.",
        "measurement_key",
        indicators,
    ),
)
