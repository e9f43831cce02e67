"""What was observed. A fact about a pair is there in both directions, so that one filter on the state finds it."""

import re
from collections.abc import Iterator

import polars as pl

from westphalia.core import labels, schema
from westphalia.core.dyad_columns import PAIR_COLUMNS, choose_dyad_columns
from westphalia.core.panel import Design, dyad_panel
from westphalia.publish.contents import Contents
from westphalia.publish.star.rows import OWN, Layout, Rows, both_ways, labelled, meaning_of, named, scalars, with_key

ONLY_FOR_MODELS = {"peace_years_squared", "peace_years_cubed"}
FIRST_YEAR = "The year in which it began; joins dim_year"


def state_years(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.STATE_YEAR)
    return Rows(
        frame.rename({"name": "state"}).with_columns(state_year_key=pl.col("ccode") * 10_000 + pl.col("year")),
        meanings | {"state": meanings["name"], "iso3": schema.STATE_YEAR["iso3"].meaning},
    )


def dyad_years(contents: Contents) -> Rows:
    """The directed panel with its default columns. State 1 is the state, and state 2 the partner."""
    columns = [
        each for each in choose_dyad_columns(contents.offer, None, True) if each.about.name not in ONLY_FOR_MODELS
    ]
    names = {"ccode1": "ccode", "ccode2": "partner_ccode", "name1": "state", "name2": "partner"}
    meanings = {"state": "The state's name in that year", "partner": "The partner's name in that year"}
    for column in columns:
        name = column.about.name
        if name not in PAIR_COLUMNS:
            side = f"{'state' if name[-1] == '1' else 'partner'}_{name[:-1]}" if column.reads.columns else name
            ours = column.reads.columns and schema.STATE_YEAR.is_fact(name[:-1])
            names[name] = side if ours else OWN + side
        words = re.sub("[Ss]tate 2", "the partner", re.sub("[Ss]tate 1", "the state", meaning_of(column.about)))
        meanings[names.get(name, name)] = words[0].upper() + words[1:]

    def parts() -> Iterator[pl.DataFrame]:
        for part in dyad_panel(contents.history, columns, Design(directed=True)).parts():
            yield pl.DataFrame(part.rename_columns([names.get(name, name) for name in part.column_names])).with_columns(
                labelled("hostility", labels.HOSTILITY | {0: "no dispute"}),
                labelled("contiguity", labels.CONTIGUITY),
                is_primary=pl.col("ccode") < pl.col("partner_ccode"),
                dyad_year_key=(pl.col("ccode") * 10_000 + pl.col("partner_ccode")) * 10_000 + pl.col("year"),
            )

    return Rows(parts(), meanings | {"contiguity_label": "contiguity in words"})


def disputes(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.DISPUTE)
    frame = frame.rename({"id": "dispute"}).with_columns(year=pl.col("from_year"))
    return Rows(frame, meanings | {"dispute": "MID number", "year": FIRST_YEAR})


def participants(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.PARTY_TO)
    frame = frame.rename({"start_ccode": "ccode", "end_id": "dispute"})
    frame = _with_levels(frame).with_columns(is_first=pl.struct("ccode", "dispute").is_first_distinct())
    return Rows(
        with_key(named(contents, frame), "participation_key", "dispute", "ccode", "from_year"),
        meanings
        | {
            "dispute": "MID number; joins fact_dispute",
            "is_first": "The state's first spell in this dispute. Filter on it to count each participant once",
        },
    )


def pair_disputes(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.IN_DISPUTE_WITH)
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
    frame, meanings = scalars(contents, schema.ALLIED_WITH)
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
    frame, meanings = scalars(contents, schema.MEMBER_OF)
    frame = named(contents, frame.rename({"start_ccode": "ccode", "end_code": "organization_code"}))
    return Rows(
        with_key(frame.with_columns(year=pl.col("from_year")), "membership_key", "organization_code", "ccode", "year"),
        meanings | {"organization_code": "The IGO; joins dim_organization", "year": FIRST_YEAR},
    )


def indicators(contents: Contents) -> Rows:
    frame, meanings = scalars(contents, schema.MEASURED)
    frame = frame.rename({"start_iso3": "iso3", "end_code": "indicator_code"})
    return Rows(
        with_key(frame, "measurement_key", "indicator_code", "iso3", "year"),
        meanings | {"indicator_code": "The series; joins dim_indicator"},
    )


def _with_levels(frame: pl.DataFrame) -> pl.DataFrame:
    return frame.with_columns(labelled("hostility", labels.HOSTILITY), labelled("fatality", labels.FATALITY))


LAYOUTS = (
    Layout("fact_state_year", "A state in a year of its membership.", "state_year_key", state_years),
    Layout(
        "fact_dyad_year", "A state and a partner in a year in which both were members.", "dyad_year_key", dyad_years
    ),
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
