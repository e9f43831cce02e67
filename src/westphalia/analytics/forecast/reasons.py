"""What a forecast's reasons say of a pair of states. Each theme's words are empty where it has no fact to state."""

from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from westphalia.analytics.forecast.armed_conflicts import (
    BACKING,
    FIGHTING,
    INTERVENTION,
    OTHER_CONFLICTS,
    UCDP,
    last_opposed,
)
from westphalia.analytics.forecast.dispute_history import ACTIVITY, DISPUTES, RECENT_YEARS, RECORD
from westphalia.analytics.forecast.inputs import LAND, NEARNESS, POLITICS, POWER, THIRD_STATES
from westphalia.methods.forecasting.features import Features
from westphalia.network.as_of import Lags
from westphalia.states.history import History
from westphalia.states.years import Years
from westphalia.words import count

OPPOSED = {
    FIGHTING: "fought each other",
    INTERVENTION: "one's troops backed the other's enemy",
    BACKING: "backed opposite sides in a third party's conflict",
}


def facts(history: History, lags: Lags, features: Features, names: NDArray[np.object_]) -> dict[str, list[str]]:
    """By theme, the words for each pair."""

    def with_more(name: str) -> NDArray[np.object_]:
        first, second = features.units[name].fillna(-1).to_numpy()[features.ends]
        return names[np.where(first >= second, *features.ends)]

    through = features.year - lags.by_source[DISPUTES]
    table = replace(features, directed=False).table()
    table = table.assign(
        through=through,
        borders_of=features.year - lags.by_source.get("contiguity", lags.covariates),
        last_dispute=through - table["quiet_months"] // 12,
        usual_distance=table["capital_distance"].quantile(0.25),
        busier=with_more("recent_opponents"),
        stronger=with_more("cinc"),
    )
    themes = {RECORD: _record, NEARNESS: _nearness, ACTIVITY: _activity, POWER: _power}
    themes |= {THIRD_STATES: _third_states, POLITICS: _politics}
    opposed = {}
    if "armed_conflict" in table:
        table, themes[OTHER_CONFLICTS] = table.assign(embattled=with_more("armed_opponents")), _other_conflicts
        conflicts_through = features.year - lags.by_source.get(UCDP, lags.outcomes)
        opposed = {theme: _opposed(history, theme, conflicts_through, features) for theme in OPPOSED}
    pairs = list(table.itertuples())
    return {theme: [words(pair) for pair in pairs] for theme, words in themes.items()} | opposed


def _record(pair: Any) -> str:
    if not pair.any_earlier_dispute:
        return ""
    if pair.years_of_last_ten > 1:
        return f"in dispute in {pair.years_of_last_ten:.0f} of the ten years to {pair.through}"
    return f"last in dispute in {pair.last_dispute:.0f}"


def _nearness(pair: Any) -> str:
    if pair.contiguous == 1:
        return f"{'a land border' if pair.closeness == LAND else 'neighbours across water'} in {pair.borders_of}"
    return f"capitals {pair.capital_distance:,.0f} km apart" if pair.capital_distance < pair.usual_distance else ""


def _activity(pair: Any) -> str:
    opponents, recent = int(pair.max_recent_opponents), Years(pair.through - RECENT_YEARS + 1, pair.through)
    return f"{pair.busier} had {count(opponents, 'opponent')} in {recent}" if opponents else ""


def _power(pair: Any) -> str:
    if pair.major_power:
        return "two major powers" if pair.min_major == 1 else "a major power"
    return f"{pair.stronger} has {pair.max_cinc:.1%} of the world's capabilities" if pair.max_cinc >= 0.005 else ""


def _third_states(pair: Any) -> str:
    weights = {
        "disputes with the other's allies": pair.allies_enemies,
        "disputes with the other's neighbours": pair.neighbours_enemies,
        "opponents in common": pair.common_enemies,
    }
    strong = {words: weight for words, weight in weights.items() if weight > 0.5}
    return max(strong, key=strong.__getitem__, default="")


def _politics(pair: Any) -> str:
    if pair.ideal_point_distance > 1.5:
        return "far apart in UN votes"
    return "neither is a democracy" if max(pair.min_democracy, pair.max_democracy) < 0.5 else ""


def _opposed(history: History, theme: str, through: int, features: Features) -> list[str]:
    words = {
        pair: f"{OPPOSED[theme]} {'in' if year == through else 'until'} {year}"
        for pair, year in last_opposed(history, theme, through).items()
    }
    ccodes = np.sort(features.units.index.to_numpy()[features.ends], axis=0).tolist()
    return [words.get(pair, "") for pair in zip(*ccodes, strict=True)]


def _other_conflicts(pair: Any) -> str:
    """A year with one opponent makes the input 0.69, and less than 0.5 after two more."""
    return f"{pair.embattled}'s troops lately opposed another state's" if pair.max_armed_opponents >= 0.5 else ""
