"""Why a pair's probability is high, in plain words.

A theme's weight is how far the model's log odds fall when every pair is given the year's median of the theme's inputs.
That holds for any model. It says what the model leans on, not what causes disputes.
"""

from collections.abc import Callable
from typing import Any

import numpy as np
import pandas as pd

from westphalia.analytics.forecast.eve import NETWORK, Eve
from westphalia.analytics.forecast.lineup import Contender
from westphalia.analytics.forecast.models import Probabilities
from westphalia.analytics.forecast.models.calibration import log_odds
from westphalia.analytics.forecast.models.temporal import MEMORY
from westphalia.analytics.forecast.record import RECENT_YEARS
from westphalia.analytics.forecast.setting import UCDP
from westphalia.states.years import Years
from westphalia.words import count

MOST = 3
SMALLEST_WEIGHT = np.log(1.25)
LAND = 5


def _record(pair: Any) -> str:
    if not pair.any_earlier_dispute:
        return ""
    if pair.years_of_last_ten > 1:
        return f"in dispute in {pair.years_of_last_ten:.0f} of the ten years to {pair.through}"
    return f"last in dispute in {pair.last_dispute:.0f}"


def _nearness(pair: Any) -> str:
    if pair.contiguous:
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
    facts = {
        "disputes with the other's allies": pair.allies_enemies,
        "disputes with the other's neighbours": pair.neighbours_enemies,
        "opponents in common": pair.common_enemies,
    }
    return max(facts, key=lambda words: facts[words]) if max(facts.values()) > 0.5 else ""


def _politics(pair: Any) -> str:
    if pair.ideal_point_distance > 1.5:
        return "far apart in UN votes"
    return "neither is a democracy" if max(pair.min_democracy, pair.max_democracy) < 0.5 else ""


def _fighting(pair: Any) -> str:
    """A year of conflict counts 1, and less than half after three more."""
    if pair.opposed_troops >= 0.5:
        return f"on opposite sides of an armed conflict in the years to {pair.conflicts_of}"
    return "recent armed conflict with other states" if pair.max_armed_opponents >= 0.5 else ""


THEMES: dict[Callable[[Any], str], tuple[str, ...]] = {
    _record: (
        *("history", "history_short", "history_long", "onsets_short", "onsets", "onsets_long", "force"),
        *("dispute_last_year", "any_earlier_dispute", "years_of_last_ten", "quiet_months", "last_hostility"),
        *("last_share", "deaths", "months_in_dispute", "late_onsets", "original_onsets", "mutual_initiation"),
    ),
    _nearness: ("closeness", "contiguous", "capital_distance", "code_gap", "common_neighbours"),
    _activity: (
        *("activity_short", "activity", "activity_long", "deadly_activity", "original_activity"),
        *("initiations", "targeted", "embroiled", "recent_opponents"),
    ),
    _power: ("major", "major_power", "cinc", "military_spending"),
    _third_states: NETWORK[:3],
    _politics: ("democracy", "ideal_point", "ideal_point_distance"),
    _fighting: ("armed_conflict", "opposed_troops", "armed_opponents"),
}
"""Each theme's words, which are empty where it has no fact to state, and its inputs."""


def reasons(model: Contender, eve: Eve, probabilities: Probabilities, names: pd.Series) -> list[list[str]]:
    """For each pair, the weightiest first."""
    themes = [theme for theme, inputs in THEMES.items() if inputs[0] in (*eve.pairs, *eve.states)]
    levelled = np.stack([model.predict(eve.levelled(THEMES[theme], MEMORY)) for theme in themes], axis=1)
    weights = log_odds(probabilities)[:, None] - log_odds(levelled)

    def with_more(name: str) -> pd.Series:
        one, other = eve.states[name].fillna(-1).to_numpy()[eve.ends]
        return names[eve.states.index[np.where(one >= other, *eve.ends)]].to_numpy()

    facts = eve.table().assign(
        through=eve.through,
        borders_of=eve.as_of["contiguity"],
        conflicts_of=eve.as_of.get(UCDP),
        last_dispute=eve.through - eve.pairs["quiet_months"] // 12,
        usual_distance=eve.pairs["capital_distance"].quantile(0.25),
        busier=with_more("recent_opponents"),
        stronger=with_more("cinc"),
    )
    return [
        [words for at in np.argsort(-own) if own[at] > SMALLEST_WEIGHT and (words := themes[at](pair))][:MOST]
        for pair, own in zip(facts.itertuples(), weights, strict=True)
    ]
