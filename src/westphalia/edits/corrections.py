"""What follows from a user's correction, where one fact is stored in several forms.

A spell has its years, months and dates; an episode its hostility and that of each year; a code its label. When a user
changes one form, the others follow. Rows here are as JSON holds them, so a date is ISO text.
"""

import calendar
from collections.abc import Callable, Collection, Mapping
from dataclasses import dataclass, field
from datetime import date
from functools import partial

from westphalia.schema.elements import Element, Row
from westphalia.states import labels


@dataclass(frozen=True)
class Rule:
    names: tuple[str, ...]
    """The properties that it reads or sets."""
    implied: Callable[[Row, Row, Collection[str]], Row]
    """Takes the row before and after a change and the names that changed, and gives the values that follow."""


@dataclass(frozen=True)
class Followed:
    """A row as it was left when a correction was last followed through."""

    values: Row = field(default_factory=dict)
    derived: Collection[str] = ()
    """The names of the values that are neither the publisher's nor the user's."""
    pinned: Collection[str] = ()
    """Those that the user set back to the publisher's, against what a correction to another row implies."""

    def still_derived(self, row: Row) -> list[str]:
        return [name for name in self.derived if row.get(name) == self.values.get(name)]


def follow(element: Element, published: Row, current: Row, last: Followed, inherited: Row | None = None) -> Followed:
    """The row with everything that the user's corrections imply. None stands for a value that has to go.

    `inherited` are changes that follow from a correction to another row. The user's own come after them, and the one
    that the user made last has the last word.
    """
    rules = rules_of(element)
    names = sorted({*(inherited or ()), *last.derived, *(name for rule in rules for name in rule.names)})
    derived, tracked = last.still_derived(current), {*last.derived, *last.pinned}
    users = {
        name: current.get(name)
        for name in names
        if name not in derived and (name in tracked or current.get(name) != published.get(name))
    }
    latest = {name: value for name, value in users.items() if value != last.values.get(name, published.get(name))}
    earlier = {name: value for name, value in users.items() if name not in latest}
    base = _apply(rules, {name: published.get(name) for name in names}, inherited or {})
    row = _apply(rules, _apply(rules, base, earlier), latest)
    standing = {name: value for name, value in users.items() if row[name] == value}
    without_overridden = _apply(rules, base, standing)
    # What the latest correction overrode now merely follows from it, or goes with it if that was to take one back.
    is_implied = all(without_overridden[name] == row[name] for name in users)
    if is_implied or (latest and all(value == base[name] for name, value in latest.items())):
        users, row = standing, without_overridden
    return Followed(
        values=row,
        derived=[name for name in names if name not in users and row[name] != published.get(name)],
        pinned=[name for name in users if row[name] == published.get(name) != base[name]],
    )


def _apply(rules: list[Rule], before: Row, changes: Row) -> Row:
    after = before | changes
    for rule in rules:
        changed = [name for name in rule.names if after[name] != before[name]]
        if changed:
            after |= rule.implied(before, after, changed) | changes
    return after


def rules_of(element: Element) -> list[Rule]:
    """In the order in which they apply."""
    rules = []
    if "from_year" in element:
        for side, year, more in (("start", "from_year", ()), ("end", "to_year", ("ongoing",))):
            names = [name for name in (year, f"{side}_month", f"{side}_date", f"{side}_precision") if name in element]
            rules.append(Rule((*names, *more), partial(_edge, side, year, has_month=f"{side}_month" in element)))
    if element.name == "IN_DISPUTE_WITH":
        rules.append(Rule(("from_year", "to_year", "hostility", "hostility_by_year"), _hostility))
    if element.name == "ALLIED_WITH":
        rules.append(Rule(("start_ccode", "end_ccode", "defense", "defenders"), _defence))
    if element.name == "Dispute":
        rules += [Rule((code, f"{code}_label"), partial(_label, code, words)) for code, words in LABELS.items()]
    return rules


LABELS = {"hostility": labels.HOSTILITY, "fatality": labels.FATALITY, "outcome": labels.OUTCOME}


def _edge(side: str, year_name: str, before: Row, after: Row, changed: Collection[str], *, has_month: bool) -> Row:
    """One end of a spell, from the most exact of the forms that changed."""
    month_name, date_name = f"{side}_month", f"{side}_date"
    year, month = after[year_name], after.get(month_name) if month_name in changed else None
    if date_name in changed and after[date_name]:
        day, precision = date.fromisoformat(after[date_name]), "day"
    elif year is None or not {year_name, month_name}.intersection(changed):
        return {}
    else:
        year, precision = int(year), "month" if month else "year"
        first, last = date(year, month or 1, 1), date(year, month or 12, calendar.monthrange(year, month or 12)[1])
        day = first if side == "start" else last
    implied = {year_name: day.year, date_name: day.isoformat(), f"{side}_precision": precision}
    if has_month:
        implied[month_name] = None if precision == "year" else day.month
    if side == "end" and after["ongoing"] and before[year_name]:
        implied["ongoing"] = day.isoformat() >= (before[date_name] or f"{before[year_name]:04}-12-31")
    return implied


def _hostility(before: Row, after: Row, changed: Collection[str]) -> Row:
    """A year keeps its level, an added year takes the episode's, and the worst years take a corrected one."""
    levels, peak = after["hostility_by_year"], after["hostility"]
    if "hostility_by_year" in changed or not levels:
        return {"hostility": max(levels)} if levels else {}
    if peak is None and "hostility" in changed:
        return {"hostility_by_year": None}
    if None in (before["from_year"], after["from_year"], before["to_year"], after["to_year"]):
        return {}
    by_year = dict(enumerate(levels, int(before["from_year"])))
    if "hostility" in changed:
        by_year = {year: peak if level == before["hostility"] else min(level, peak) for year, level in by_year.items()}
    levels = []
    for year in range(int(after["from_year"]), int(after["to_year"]) + 1):
        is_added = not before["from_year"] <= year <= before["to_year"]
        if year not in by_year and not (is_added and peak):
            break  # The source does not code this year, and a list cannot have a gap.
        levels.append(by_year.get(year, peak))
    is_whole = 0 < len(levels) == after["to_year"] - after["from_year"] + 1
    if is_whole and "hostility" in changed and peak not in levels:  # The worst years are no longer in the episode.
        levels = [peak if level == max(levels) else level for level in levels]
    return {"hostility_by_year": levels} | ({"hostility": max(levels)} if is_whole else {})


def _defence(before: Row, after: Row, changed: Collection[str]) -> Row:
    """A defence pact is mutual unless it says who owes defence."""
    if "defenders" in changed:
        return {} if after["defenders"] is None else {"defense": bool(after["defenders"])}
    if "defense" not in changed or after["defense"] is None:
        return {}
    return {"defenders": [after["start_ccode"], after["end_ccode"]] if after["defense"] else []}


def _label(code: str, words: Mapping[int, str], before: Row, after: Row, changed: Collection[str]) -> Row:
    return {f"{code}_label": words.get(after[code])} if code in changed else {}
