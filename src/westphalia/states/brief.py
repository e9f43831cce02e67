"""A brief: what is known of a state or a pair, in a line for each topic, each with the end of its data."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from westphalia.schema.elements import Row
from westphalia.schema.months import from_period
from westphalia.states import labels
from westphalia.states.history import History
from westphalia.states.months import ENOUGH_DAYS, Watched, monthly_values, watched_series
from westphalia.states.years import Years
from westphalia.words import count, some

TIES = (
    "ALLIED_WITH",
    "NONAGGRESSION_WITH",
    "RIVAL_OF",
    "AT_WAR_WITH",
    "IN_CRISIS_WITH",
    "IN_DISPUTE_WITH",
    "IN_ARMED_CONFLICT_WITH",
)
TREATY_KINDS = {
    "defense": "defence",
    "offense": "offence",
    "neutrality": "neutrality",
    "consultation": "consultation",
    "nonaggression": "non-aggression",
}
"""The strongest first. A treaty counts as the first kind that it is."""
NAMED = 3
"""So many of a list are named, so that a brief fits one screen."""
BARS = "▁▂▃▄▅▆▇█"


@dataclass(frozen=True)
class Dossier:
    """The graph's rows about one state, or about two."""

    ccodes: Sequence[int]
    names: Mapping[int, str]
    """What each of all states was last called."""
    last_year: int
    """The last in which they were all members."""
    coverage: Mapping[str, Years]
    spells: Mapping[str, Sequence[Row]]
    """By relationship type: `TIES`, and `LED` with each leader's `name`."""
    treaties: Mapping[tuple[str, int], Row]
    disputes: Mapping[int, Row]
    months: History
    """With just their monthly series."""

    @property
    def is_pair(self) -> bool:
        return len(self.ccodes) == 2

    @property
    def exists_today(self) -> bool:
        return self.last_year == self.coverage["states"].last

    @property
    def title(self) -> str:
        title = " and ".join(self.names[ccode] for ccode in self.ccodes)
        return title if self.exists_today else f"{title}, until {self.last_year}"

    def partner(self, spell: Row) -> str:
        """The other state of a single state's tie."""
        return self.names[spell["end_ccode"] if spell["start_ccode"] == self.ccodes[0] else spell["start_ccode"]]


@dataclass(frozen=True)
class Line:
    topic: str
    text: str
    data_ends: str
    """A year or a month, and empty if its source is not loaded."""


def brief_lines(dossier: Dossier) -> list[Line]:
    """All but the risk, which is the forecast's."""
    topics: dict[str, tuple[str, Callable[[Dossier, int], list[str]]]] = {
        "Leaders" if dossier.is_pair else "Leader": ("leaders", _leaders),
        "Treaties": ("alliances", _treaties),
        "Rivalry": ("rivalries", _rivalries),
        "Wars": ("wars", _wars),
        "Crises": ("icb", _crises),
        "Disputes": ("dyadic_disputes", _disputes),
        "Armed conflict": ("armed_conflicts", _armed_conflicts),
    }
    lines = []
    for topic, (source, tell) in topics.items():
        if source not in dossier.coverage:
            lines.append(Line(topic, f"Unknown: the source {source} is not loaded", ""))
            continue
        ends = dossier.coverage[source].last
        lines += [Line(topic, text, str(ends)) for text in tell(dossier, min(ends, dossier.last_year)) or ["None"]]
    return [*lines, *_months(dossier)]


def _years(spell: Row) -> str:
    return f"since {spell['from_year']}" if spell["ongoing"] else str(Years(spell["from_year"], spell["to_year"]))


def _latest_first(spells: Sequence[Row]) -> list[Row]:
    return sorted(spells, key=lambda spell: (spell["from_year"], str(spell["start_date"])), reverse=True)


def _leaders(dossier: Dossier, year: int) -> list[str]:
    texts = []
    for ccode in dossier.ccodes:
        spells = [
            spell for spell in dossier.spells["LED"] if spell["end_ccode"] == ccode and spell["from_year"] <= year
        ]
        who = next((f"{spell['name']}, {_years(spell)}" for spell in _latest_first(spells)), "unknown")
        texts.append(f"{dossier.names[ccode]}: {who}" if dossier.is_pair else who)
    return ["; ".join(texts)]


def _treaties(dossier: Dossier, year: int) -> list[str]:
    """Of a pair, its treaties. Of a state, its partners, each under the strongest kind that it has."""
    by_kind: dict[str, dict[str, None]] = {kind: {} for kind in TREATY_KINDS}
    for spell in _latest_first([*dossier.spells["ALLIED_WITH"], *dossier.spells["NONAGGRESSION_WITH"]]):
        if spell["from_year"] <= year <= spell["to_year"]:
            treaty = dossier.treaties.get((spell["source"], spell["alliance"]), {})
            name = treaty.get("name") or f"a treaty of {treaty.get('from_year', spell['from_year'])}"
            kind = next((kind for kind in TREATY_KINDS if spell.get(kind)), "nonaggression")
            by_kind[kind][name if dossier.is_pair else dossier.partner(spell)] = None
    texts, listed = [], set[str]()
    for kind, names in by_kind.items():
        if new := [name for name in names if dossier.is_pair or name not in listed]:
            texts.append(f"{TREATY_KINDS[kind].capitalize()}: {some(new, NAMED)}")
        listed.update(names)
    if texts and not by_kind["defense"]:
        texts.insert(0, "No defence pact")
    return [". ".join(texts)] if texts else []


def _rivalries(dossier: Dossier, year: int) -> list[str]:
    spells = sorted(dossier.spells["RIVAL_OF"], key=lambda spell: (spell["to_year"], -spell["from_year"]), reverse=True)
    texts = [
        f"Rivals {_years(spell)}" if dossier.is_pair else f"{dossier.partner(spell)} {_years(spell)}"
        for spell in spells
    ]
    return [some(texts, NAMED + 1)] if texts else []


def _listing(spells: Sequence[Row], key: str, tell: Callable[[Row], str]) -> list[str]:
    """How many there were, and the latest. Several spells of one count as one, over all their years."""
    by_key: dict[object, list[Row]] = {}
    for spell in _latest_first(spells):
        by_key.setdefault(spell[key], []).append(spell)
    texts = [
        f"{tell(max(parts, key=lambda spell: spell.get('hostility') or 0))} "
        f"({Years(parts[-1]['from_year'], max(spell['to_year'] for spell in parts))})"
        for parts in by_key.values()
    ]
    heading = f"{len(texts)} in all. Latest: " if len(texts) > NAMED else ""
    return [heading + "; ".join(texts[:NAMED])] if texts else []


def _wars(dossier: Dossier, year: int) -> list[str]:
    return _listing(dossier.spells["AT_WAR_WITH"], "war", lambda war: war["name"])


def _crises(dossier: Dossier, year: int) -> list[str]:
    return _listing(dossier.spells["IN_CRISIS_WITH"], "crisis", lambda crisis: crisis["name"])


def _disputes(dossier: Dossier, year: int) -> list[str]:
    def tell(episode: Row) -> str:
        dispute = dossier.disputes.get(episode["dispute"], {})
        names = dispute.get("war_names") or dispute.get("crisis_names") or [f"MID {episode['dispute']}"]
        level = labels.HOSTILITY.get(episode["hostility"], "level unknown")
        return f"{names[0]}, {level}" + ("" if dossier.is_pair else f", with {dossier.partner(episode)}")

    return _listing(dossier.spells["IN_DISPUTE_WITH"], "dispute", tell)


def _armed_conflicts(dossier: Dossier, year: int) -> list[str]:
    texts = []
    for heading, are_primary in (("Fought", True), ("On opposite sides, with one or both in support:", False)):
        spells = [
            spell for spell in dossier.spells["IN_ARMED_CONFLICT_WITH"] if bool(spell["supporters"]) != are_primary
        ]
        spells.sort(key=lambda spell: spell["to_year"], reverse=True)
        if spells and dossier.is_pair:
            years = {year for spell in spells for year in Years(spell["from_year"], spell["to_year"])}
            texts.append(f"{heading} in {count(len(years), 'year')}, last in {max(years)}")
        elif spells:
            last_years = {dossier.partner(spell): spell["to_year"] for spell in reversed(spells)}
            latest = sorted(last_years, key=last_years.__getitem__, reverse=True)
            texts.append(f"{heading} {some([f'{name} (last in {last_years[name]})' for name in latest], NAMED)}")
    return texts


def _months(dossier: Dossier) -> Iterator[Line]:
    """The watched sums, the series of single states, and those of the user's."""
    if not dossier.exists_today:
        return
    stored = dossier.months.derive(monthly_values)
    watched_sources = {values.series.owner for values in stored.values() if values.series.watched_as}
    names = [
        series.watched_as or series.name
        for series in (values.series for values in stored.values())
        if (not dossier.is_pair if series.of_states else series.watched_as or series.owner not in watched_sources)
    ]
    if not names:
        yield Line("Last 12 months", "Unknown: no monthly series is loaded", "")
    for name in dict.fromkeys(names):
        watched = watched_series(dossier.months, name, "both")
        if whole := [month for month in watched.months if watched.days_observed(month) >= ENOUGH_DAYS]:
            yield Line("Last 12 months", f"{name}: {_last_year(dossier, watched, whole)}", str(whole[-1]))


def _last_year(dossier: Dossier, watched: Watched, whole_months: Sequence[pd.Period]) -> str:
    """Of a single state, its highest pair. A total would count a coalition's event once for each member."""
    months, ccodes = pd.period_range(end=whole_months[-1], periods=12), np.array(sorted(dossier.names))
    place, *other = np.searchsorted(ccodes, dossier.ccodes)
    partners = [place] if watched.of_states else other or np.flatnonzero(ccodes != dossier.ccodes[0])
    observed = months.intersection(whole_months)
    by_partner = pd.DataFrame(
        [watched.matrix(month, ccodes)[place, partners] for month in observed], observed, ccodes[partners]
    ).dropna(axis="columns", how="all")
    if by_partner.empty:
        return "no data"
    summaries = by_partner.sum() if watched.adds_up else by_partner.mean()
    partner = summaries.abs().idxmax()
    values, summary = by_partner[partner].reindex(months), summaries[partner]
    text = f"{_bars(values)} {_amount(summary)}{'' if watched.adds_up else ' on average'}"
    text += f" in {count(values.count(), 'month')}"
    if values.max() > 0:
        text += f", most in {values.idxmax()} ({_amount(values.max())})"
    if not (dossier.is_pair or watched.of_states) and summary:
        text = f"most with {dossier.names[partner]}, {text}"
    return text + ("; provisional" if watched.coverage.is_provisional(from_period(months[-1])) else "")


def _amount(number: float) -> str:
    return f"{number:,.0f}" if abs(number) >= 100 else f"{number:.3g}"


def _bars(values: pd.Series) -> str:
    """A bar for each month, and a dot for one without data."""
    low = min(values.min(), 0)
    heights = np.ceil((values - low) / ((values.max() - low) or 1) * (len(BARS) - 1))
    return "".join("·" if np.isnan(height) else BARS[int(height)] for height in heights)
