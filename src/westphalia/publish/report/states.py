"""The report's states: their names, yearly values, leaders and blocs."""

import polars as pl
import pycountry

from westphalia.publish.contents import Contents
from westphalia.publish.report.tables import Star
from westphalia.schema.elements import Row
from westphalia.states import aliases

INDICATORS = {
    "cinc": ("Share of the world's capabilities", "capabilities"),
    "democracy": ("Electoral democracy, 0 to 1", "democracy"),
    "ideal_point": ("Position in UN votes", "ideal_points"),
    "gdp_per_capita": ("GDP per head, constant dollars", "worldbank:NY.GDP.PCAP.KD"),
    "life_expectancy": ("Life expectancy, years", "worldbank:SP.DYN.LE00.IN"),
    "tpop": ("Population, millions", "capabilities"),
}
"""Each column's title and source."""


def states(contents: Contents, star: Star, *, simulated: bool) -> Row:
    leaders = star.scan("fact_leader_year").select("ccode", "year", "leader", "took_office", "left_office", "is_new")
    similar = star.scan("fact_similarity").sort("rank").select("iso3", "partner_iso3", "partner", "score")
    listed = _with_yearly_values(star, with_blocs="latent" in contents.runs)
    return {
        # The simulated world gives real codes to invented states.
        "states": [state | {"aliases": [] if simulated else _aliases(state)} for state in listed],
        "indicators": [
            {"column": column, "title": title, "source": source} for column, (title, source) in INDICATORS.items()
        ],
        "leaders": leaders.collect().to_dicts(),
        "similar": similar.collect().to_dicts(),
    }


def _aliases(state: Row) -> list[str]:
    """What else a reader may type for it: our own aliases, and its names in ISO 3166."""
    country = pycountry.countries.get(alpha_3=state["iso3"] or "")
    in_iso = (getattr(country, kind, None) for kind in ("name", "common_name", "official_name"))
    return [*(name for name, code in aliases.NAMES if code in (state["ccode"], state["iso3"])), *filter(None, in_iso)]


def _with_yearly_values(star: Star, *, with_blocs: bool) -> list[Row]:
    """Each has a list per yearly column, beside its list of years. Until `latent` runs, `bloc` is the user's."""
    state_years = star.scan("fact_state_year").sort("year").with_columns(pl.col("tpop") / 1000)
    if not with_blocs:
        state_years = state_years.with_columns(bloc=None, bloc_imputed=None)
    yearly = state_years.group_by("ccode").agg(
        pl.col(*INDICATORS).cast(pl.Float64).fill_nan(None).round_sig_figs(4),
        pl.col("bloc", "bloc_imputed").cast(pl.Int64),
        years="year",
        names="state",
    )
    name = pl.col("name").fill_null(pl.format("State {}", "ccode"))
    listed = star.scan("dim_state").select("ccode", name, "abbr", "iso3", "region").join(yearly, "ccode").sort("name")
    return listed.collect().to_dicts()
