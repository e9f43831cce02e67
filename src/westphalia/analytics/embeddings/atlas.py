"""Today's countries as the models take them: numbered nodes, pairs with a border, and a layer per indicator."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia import schema
from westphalia.analytics.embeddings import EmbeddingOptions
from westphalia.analytics.embeddings.links import Pairs, strangers
from westphalia.analytics.embeddings.overseas import overseas
from westphalia.analytics.embeddings.series import Layer, series_features
from westphalia.errors import WestphaliaError
from westphalia.states.history import History
from westphalia.words import some

FEWEST_PAIRS = 10
NO_BORDER = "none"


@dataclass(frozen=True)
class Atlas:
    countries: pd.DataFrame
    """By node number: `iso3`, `name`, `location` and `outline`."""
    kinds: NDArray[np.object_]
    """(countries, countries): `land`, `sea`, `both` or `none`, whichever kinds the models are given."""
    borders: Pairs
    """Those of the chosen kinds, without any that a country has only overseas."""
    layers: Mapping[str, Layer]

    def __len__(self) -> int:
        return len(self.countries)

    @property
    def measured(self) -> NDArray[np.bool_]:
        """(countries,): it has a value of some indicator."""
        return np.any([layer[:, -1] == 0 for layer in self.layers.values()], axis=0)

    @property
    def known(self) -> NDArray[np.bool_]:
        """(countries,): it has a value or a border. All others get one and the same vector, which says nothing."""
        return self.measured | np.isin(np.arange(len(self)), self.borders)


def read_atlas(history: History, options: EmbeddingOptions) -> Atlas:
    countries, pairs = history.frame(schema.COUNTRY.name), history.frame(schema.BORDERS.name)
    codes = pd.Index(countries["iso3"])
    one, other = (codes.get_indexer(pairs[end]) for end in ("start_iso3", "end_iso3"))
    kinds = np.full((len(codes),) * 2, NO_BORDER, dtype=object)
    kinds[one, other] = kinds[other, one] = pairs["kind"]
    borders = np.argwhere(np.triu(np.isin(kinds, [*options.borders, "both"]), 1))
    borders = borders[~overseas(countries, borders)]
    if min(len(borders), len(strangers(borders, len(codes)))) < FEWEST_PAIRS:
        raise WestphaliaError(f"Link prediction needs {FEWEST_PAIRS} pairs with a border and as many without.")
    layers, empty = {}, []
    for indicator in dict.fromkeys(options.indicators):
        values = _values(history, indicator).dropna()
        values = values[values["year"].between(options.first_year, options.last_year)]
        name = schema.INDICATOR_COLUMNS[indicator].name if indicator in schema.INDICATOR_COLUMNS else indicator
        if len(values):
            layers[name] = series_features(values, codes)
        else:
            empty.append(name)
    # The default list means "those that there are". One that the user named has to be there.
    if empty and ("indicators" in options.model_fields_set or not layers):
        raise WestphaliaError(f"The graph has no value of {some(empty)} in the chosen years. Is it loaded?")
    return Atlas(countries, kinds, borders, layers)


def _values(history: History, indicator: str) -> pd.DataFrame:
    """Rows of `start_iso3`, `year` and `value`. A state's column counts where the state had today's territory."""
    if "." in indicator:
        measured = history.frame(schema.MEASURED.name)
        return measured.loc[measured["end_code"] == indicator, ["start_iso3", "year", "value"]]
    state_years = pd.DataFrame({name: history.state_years[name] for name in ("ccode", "year")})
    state_years["value"] = history.numbers(indicator)
    coded = state_years.merge(history.frame(schema.CODED_AS.name), left_on="ccode", right_on="start_ccode")
    coded = coded[coded["year"].between(coded["from_year"], coded["to_year"]) & coded["same_territory"]]
    return coded[["end_iso3", "year", "value"]].rename(columns={"end_iso3": "start_iso3"})
