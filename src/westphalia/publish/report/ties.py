"""The report's ties between two states, as dated spells: conflicts, treaties, rivalries and borders."""

import polars as pl

from westphalia.publish.contents import Contents
from westphalia.publish.report.tables import PAIR, Star
from westphalia.schema.elements import Row
from westphalia.states import labels

OBLIGATIONS = ("defense", "offense", "neutrality", "consultation", "nonaggression")
DATE_LENGTHS = {"year": 4, "month": 7}
"""How much of an ISO date a source gives, where that is less than the day."""


def ties(contents: Contents) -> Row:
    def table(name: str) -> pl.DataFrame:
        return pl.DataFrame(contents.history.tables[name])

    def spells(name: str, *columns: str, **renamed: str) -> list[Row]:
        return _spells(table(name), *columns, **renamed)

    disputes = table("Dispute").select("war_names", "crisis_names", "location_name", dispute="id")
    episodes = table("IN_DISPUTE_WITH").join(disputes, "dispute", "left", maintain_order="left")
    treaties = table("Alliance").select("source", "id", "name", first="from_year")
    civil_conflicts = table("HAD_CIVIL_CONFLICT").select("conflict", "intensity", ccode="start_ccode", year="end_year")
    return {
        "labels": {"hostility": labels.HOSTILITY, "fatality": labels.FATALITY, "contiguity": labels.CONTIGUITY},
        "wars": spells("AT_WAR_WITH", "name", id="war"),
        "disputes": _spells(
            episodes,
            "hostility",
            "fatality",
            "initiator",
            id="dispute",
            levels="hostility_by_year",
            wars="war_names",
            crises="crisis_names",
            place="location_name",
        ),
        "armedConflicts": spells("IN_ARMED_CONFLICT_WITH", "interstate", "supporters", "intensity", id="conflict"),
        "crises": spells("IN_CRISIS_WITH", "name", id="crisis"),
        "rivalries": spells("RIVAL_OF"),
        "borders": spells("CONTIGUOUS", "type"),
        "treaties": treaties.to_dicts(),
        "alliances": spells("ALLIED_WITH", "source", "defenders", *OBLIGATIONS, id="alliance"),
        "nonaggression": spells("NONAGGRESSION_WITH", "source", id="alliance"),
        "civilConflicts": civil_conflicts.to_dicts(),
    }


def shared_igos(star: Star) -> dict[str, str]:
    """By pair: the first year with data, a colon, and the yearly counts between commas, blank where there is none."""
    dyads = star.scan("fact_dyad_year").filter("is_primary")
    covered = dyads.select(*PAIR, "year", "shared_igos").drop_nulls().sort(*PAIR, "year")
    commas = pl.lit(",").repeat_by(pl.col("year").diff().over(PAIR).fill_null(0)).list.join("")
    counts = covered.with_columns(text=commas + pl.col("shared_igos").cast(pl.String))
    pairs = counts.group_by(PAIR, maintain_order=True).agg(pl.first("year"), pl.col("text").str.join(""))
    return dict(
        pairs.select(pair=pl.format("{}-{}", *PAIR), counts=pl.format("{}:{}", "year", "text")).collect().rows()
    )


def _spells(table: pl.DataFrame, *columns: str, **renamed: str) -> list[Row]:
    """`a` is the lower code. `first` and `last` are years, and `start` and `end` as exact as the source is."""
    ends = ("start_ccode", "end_ccode")
    return table.select(
        *columns,
        "ongoing",
        **renamed,
        a=pl.min_horizontal(ends),
        b=pl.max_horizontal(ends),
        first="from_year",
        last="to_year",
        start=_date("start", "from_year"),
        end=_date("end", "to_year"),
    ).to_dicts()


def _date(side: str, year: str) -> pl.Expr:
    length = pl.col(f"{side}_precision").replace_strict(DATE_LENGTHS, default=10, return_dtype=pl.Int64)
    return pl.col(f"{side}_date").cast(pl.String).str.head(length).fill_null(pl.col(year).cast(pl.String))
