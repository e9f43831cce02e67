"""Today's countries as a network: their indicators by year, and their borders in the last of those years."""

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.analytics.embeddings import EmbeddingOptions
from westphalia.analytics.embeddings.overseas import overseas
from westphalia.errors import WestphaliaError
from westphalia.network.temporal import TemporalNetwork
from westphalia.states.history import History
from westphalia.words import some

PAIR = ("iso3_1", "iso3_2")
NO_BORDER = "none"
NEIGHBOURS = "neighbours"
"""The flag of a border of the chosen kinds, unless a country has it only overseas."""


def country_network(history: History, options: EmbeddingOptions) -> TemporalNetwork:
    """Its attributes are the indicators. A pair also has its `border`: land, sea, both or none."""
    countries, indicators = history.frame("Country"), _indicators(history, options)
    with_data = indicators.index.get_level_values("year")
    years = range(with_data.min(), with_data.max() + 1)
    units = indicators.reindex(pd.MultiIndex.from_product([countries["iso3"], years], names=["iso3", "year"]))
    units = units.reset_index().merge(countries[["iso3", "name"]])
    pairs = _pairs(countries, history.frame("BORDERS"), options).assign(year=years[-1])
    return TemporalNetwork.from_frames(pairs, units, pair=PAIR, unit="iso3", time="year")


def _pairs(countries: pd.DataFrame, borders: pd.DataFrame, options: EmbeddingOptions) -> pd.DataFrame:
    codes = pd.Index(countries["iso3"])
    one, other = (codes.get_indexer(borders[end]) for end in ("start_iso3", "end_iso3"))
    kinds = np.full((len(codes),) * 2, NO_BORDER, dtype=object)
    kinds[one, other] = kinds[other, one] = borders["kind"]
    first, second = np.triu_indices(len(codes), 1)
    neighbours = np.isin(kinds[first, second], [*options.borders, "both"])
    neighbours[neighbours] = ~overseas(countries, np.c_[first, second][neighbours])
    ends = dict(zip(PAIR, (codes[first], codes[second]), strict=True))
    return pd.DataFrame(ends | {"border": kinds[first, second], NEIGHBOURS: neighbours})


def _indicators(history: History, options: EmbeddingOptions) -> pd.DataFrame:
    """A column for each, by `iso3` and `year`."""
    columns, empty = {}, []
    for indicator in dict.fromkeys(options.indicators):
        rows = _values(history, indicator).dropna().astype({"year": int, "value": float})
        rows = rows[rows["year"].between(options.first_year, options.last_year)]
        name = schema.INDICATOR_COLUMNS[indicator].name if indicator in schema.INDICATOR_COLUMNS else indicator
        if len(rows):
            columns[name] = rows.groupby(["start_iso3", "year"])["value"].mean()
        else:
            empty.append(name)
    # The default list means "those that there are". One that the user named has to be there.
    if empty and ("indicators" in options.model_fields_set or not columns):
        raise WestphaliaError(f"The graph has no value of {some(empty)} in the chosen years. Is it loaded?")
    return pd.DataFrame(columns)


def _values(history: History, indicator: str) -> pd.DataFrame:
    """Rows of `start_iso3`, `year` and `value`. A state's column counts where the state had today's territory."""
    if "." in indicator:
        measured = history.frame("MEASURED")
        return measured.loc[measured["end_code"] == indicator, ["start_iso3", "year", "value"]]
    state_years = pd.DataFrame({name: history.state_years[name] for name in ("ccode", "year")})
    state_years["value"] = history.numbers(indicator)
    coded = state_years.merge(history.frame("CODED_AS"), left_on="ccode", right_on="start_ccode")
    coded = coded[coded["year"].between(coded["from_year"], coded["to_year"]) & coded["same_territory"]]
    return coded[["end_iso3", "year", "value"]].rename(columns={"end_iso3": "start_iso3"})
