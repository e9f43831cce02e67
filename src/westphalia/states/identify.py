"""Turning a column of country names or codes into states, year by year, without ever guessing.

The code system is the one that knows the most labels. If another knows nearly as many and reads some row differently,
as with AUS, SWZ and SLV, the user has to choose.
"""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from westphalia.errors import WestphaliaError, unknown
from westphalia.states import crosswalk
from westphalia.states.aliases import USUAL
from westphalia.states.state_index import SYSTEMS, StateIndex
from westphalia.states.years import Years
from westphalia.words import some

Mention = tuple[str, int]
"""A label and the year in which it is used."""
Reading = Mapping[Mention, set[int]]
RIVAL = 0.9
"""The share of the best system's labels that another must know to count as a possible reading."""
SUGGESTED = 300
"""How many unmatched labels are compared with every name, which is slow."""
AMBIGUOUS, OUTSIDE, UNKNOWN = "ambiguous", "not a member of the state system then", "unknown"


@dataclass(frozen=True)
class Unmatched:
    label: str
    years: Sequence[int]
    reason: str
    suggestions: Sequence[str] = ()

    def __str__(self) -> str:
        hint = f" Did you mean {' or '.join(self.suggestions)}?" if self.suggestions else ""
        return f"{self.label!r} ({Years(min(self.years), max(self.years))}): {self.reason}.{hint}"


@dataclass(frozen=True)
class Identified:
    system: str
    states: Mapping[Mention, int]
    unmatched: Sequence[Unmatched]


def identify(
    index: StateIndex, mentions: Collection[Mention], codes: str | None = None, hint: str | None = None
) -> Identified:
    """`codes` is the user's choice of system. A header's `hint` settles a tie and counts as a rival."""
    if codes and (codes := codes.lower()) not in SYSTEMS:
        raise unknown("code system", codes, SYSTEMS)
    readings = {system: _read(index, system, mentions) for system in ({codes, "name"} if codes else SYSTEMS)}
    system = codes or _choose(index, readings, hint)
    # Names may stand among codes, and lettered codes among names as long as they mean one thing.
    helpers = ["iso3", "iso2", "cow"] if system == "name" and not codes else ["name"]
    reading = {
        mention: ccodes
        if index.targets(system, mention[0]) or not mention[0][:1].isalpha()
        else set().union(*(readings[helper][mention] for helper in helpers))
        for mention, ccodes in readings[system].items()
    }
    taken = {ccode for ccodes in reading.values() if len(ccodes) == 1 for ccode in ccodes}
    for mention, ccodes in reading.items():
        if len(ccodes) > 1 and ccodes - USUAL <= taken and len(ccodes & USUAL) == 1:
            reading[mention] = ccodes & USUAL
    reading |= _by_company(reading)
    states = {mention: min(ccodes) for mention, ccodes in reading.items() if len(ccodes) == 1}
    return Identified(system, states, _unmatched(index, system, reading))


def identify_argument(index: StateIndex, label: str, years: Years, codes: str | None = None) -> dict[int, int]:
    """The state that a command's argument stands for in each year. A bare number is a COW code."""
    label = label.strip()
    identified = identify(index, [(label, year) for year in years], codes or ("cow" if label.isdecimal() else None))
    faults = [fault for fault in identified.unmatched if fault.reason == AMBIGUOUS or not identified.states]
    if faults:
        raise WestphaliaError(str(faults[0]))
    return {year: ccode for (_, year), ccode in identified.states.items()}


def identify_country(
    label: str, countries: Mapping[str, str], states: Iterable[Sequence[Any]], codes: str | None = None
) -> str:
    """The ISO code that an argument stands for today, by the same rules but with dependencies too.

    `countries` gives names by ISO code, and each of `states` is a COW code, a name and an abbreviation.
    """
    today = crosswalk.NOW
    numbers = {iso3: -at for at, iso3 in enumerate(countries, 1)}  # No COW code is negative.
    numbers |= {iso3: ccode for ccode, iso3 in crosswalk.CURRENT.items() if iso3 in countries}
    listed = [(ccode, name, abbr) for ccode, name, abbr in states if ccode in numbers.values()]
    names = [
        *((ccode, name) for ccode, name, _ in listed),
        *((numbers[iso3], name) for iso3, name in countries.items()),
    ]
    index = StateIndex(
        [(number, today, name) for number, name in names],
        {abbr: ccode for ccode, _, abbr in listed if abbr},
        [crosswalk.Coding(number, iso3) for iso3, number in numbers.items()],
    )
    try:
        number = identify_argument(index, label, Years(today, today), codes)[today]
    except WestphaliaError as error:
        raise WestphaliaError(
            re.sub(rf"in {today}, | \({today}\)", "", str(error)).replace(OUTSIDE, "no country today")
        ) from None
    return next(iso3 for iso3 in numbers if numbers[iso3] == number)


def _read(index: StateIndex, system: str, mentions: Collection[Mention]) -> Reading:
    labels = {label for label in {label for label, _ in mentions} if index.knows(system, label)}
    return {mention: index.states(system, *mention) if mention[0] in labels else set() for mention in mentions}


def _by_company(reading: Reading) -> dict[Mention, set[int]]:
    """Two labels that mean something else in some company.

    Beside North Vietnam's VDR, VNM is South Vietnam. Beside the Federated States or another part of Oceania,
    Micronesia is the region.
    """
    labels = {label.casefold() for label, _ in reading}
    meant: dict[Mention, set[int]] = {}
    if labels & {"vdr", "vd"}:
        for label, year in reading:
            if label.casefold() in {"vnm", "vn"} and year <= 1975:
                meant[label, year] = {817} if reading[label, year] else set()
    federated = any(states == {987} and label.casefold() != "micronesia" for (label, _), states in reading.items())
    if federated or labels & {"melanesia", "polynesia"}:
        meant |= {(label, year): set() for label, year in reading if label.casefold() == "micronesia"}
    return meant


def _choose(index: StateIndex, readings: Mapping[str, Reading], hint: str | None) -> str:
    meant = {
        system: {mention: index.meanings(system, *mention) for mention in reading}
        for system, reading in readings.items()
    }
    labels_known = {
        system: len({label for (label, _), ccodes in meant[system].items() if ccodes}) for system in readings
    }
    if hint and labels_known[hint] == max(labels_known.values()):
        return hint
    best = max(readings, key=lambda system: (labels_known[system], sum(map(bool, readings[system].values()))))
    for rival in (
        system for system in readings if system == hint or labels_known[system] >= RIVAL * labels_known[best]
    ):
        for (label, year), theirs in sorted(meant[rival].items()):
            if theirs and readings[rival][label, year] != readings[best][label, year]:
                ours = meant[best][label, year]
                one, other = (some([index.names[ccode] for ccode in ccodes]) or "no state" for ccodes in (ours, theirs))
                raise WestphaliaError(
                    f"The countries can be read in two ways: in {year}, {label!r} is {one} as {best} and {other} as "
                    f"{rival}. Say which with --codes {best} or --codes {rival}."
                )
    return best


def _unmatched(index: StateIndex, system: str, reading: Reading) -> list[Unmatched]:
    matched = {label for (label, _), ccodes in reading.items() if ccodes}
    years = defaultdict(list)
    for (label, year), ccodes in reading.items():
        if len(ccodes) != 1:
            years[label, tuple(sorted(ccodes))].append(year)
    listed = []
    for (label, candidates), when in sorted(years.items()):
        if candidates:
            listed.append(Unmatched(label, sorted(when), AMBIGUOUS, [index.names[ccode] for ccode in candidates]))
        elif label.casefold() == "micronesia" and any(index.states(system, label, year) for year in when):
            listed.append(Unmatched(label, sorted(when), "a region"))
        elif label in matched or index.knows(system, label):
            listed.append(Unmatched(label, sorted(when), OUTSIDE))
        else:
            listed.append(
                Unmatched(label, sorted(when), UNKNOWN, index.suggestions(label) if len(listed) < SUGGESTED else ())
            )
    return listed
