"""Which states a name or a code may stand for in a given year."""

import difflib
import re
import unicodedata
from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from functools import cache

import pycountry

from westphalia.states import aliases, crosswalk
from westphalia.states.years import Years

SYSTEMS = ("name", "iso3", "iso2", "cow", "gw", "iso-numeric")
"""`cow` is a number or an abbreviation, and `gw` a Gleditsch-Ward number."""
Target = int | str
"""A COW code, or an ISO code that the crosswalk turns into one."""
_SPELLED_OUT = {"st": "saint", "rep": "republic", "dem": "democratic", "fed": "federal"}
_SPELLED_OUT |= {"n": "north", "s": "south", "e": "east", "w": "west"}


@cache
def _words(name: str) -> str:
    plain = unicodedata.normalize("NFKD", name).encode("ascii", "ignore").decode().lower()
    words = re.findall(r"[a-z0-9]+", re.sub(r"['.](?! )", "", re.sub(r"^([nsew])\.(?=\w\w)", r"\1 ", plain)))
    return " ".join(sorted({_SPELLED_OUT.get(word, word) for word in words} - {"the", "of", "and", "former"}))


_EARLIER = {_words(name): meaning for name, meaning in aliases.EARLIER.items()}


class StateIndex:
    def __init__(
        self,
        state_years: Iterable[tuple[int, int, str | None]],
        abbreviations: Mapping[str, int],
        codings: Iterable[crosswalk.Coding] = crosswalk.CODINGS,
        absent_months: Iterable[tuple[int, int]] = (),
    ) -> None:
        """From each state-year's code, year and name. It may come once for each of its names; messages use the last."""
        self.members: set[tuple[int, int]] = set()
        self.absent_months = set(absent_months)
        """Each a state, and a month (YYYYMM) of one of its years in which it was no member on any day."""
        self.names: dict[int, str] = {}
        names: dict[tuple[str, Target], None] = {}
        for ccode, year, name in state_years:
            self.members.add((ccode, year))
            self.names[ccode] = name or self.names.get(ccode, f"state {ccode}")
            if name:
                names[name, ccode] = None
        self._targets: dict[str, dict[str, set[Target]]] = {system: defaultdict(set) for system in SYSTEMS}
        for country in pycountry.countries:
            iso3 = country.alpha_3
            names |= {
                (getattr(country, kind, country.name), iso3): None for kind in ("name", "official_name", "common_name")
            }
            for system, code in (("iso3", iso3), ("iso2", country.alpha_2), ("iso-numeric", str(int(country.numeric)))):
                self._targets[system][code].add(iso3)
        for iso3, name in crosswalk.BEYOND_ISO.items():
            self._targets["iso3"][iso3].add(iso3)
            names[name, iso3] = None
        for code, ccode in {
            **aliases.ABBREVIATIONS,
            **abbreviations,
            **{str(ccode): ccode for ccode in self.names},
        }.items():
            self._targets["cow"][code].add(ccode)
        for codes, target in (aliases.WITHDRAWN | aliases.PUBLISHERS).items():
            for code in codes.split():
                system = "iso-numeric" if code.isdecimal() else "iso2" if len(code) == 2 else "iso3"
                self._targets[system][code].add(target)
        self._spellings: dict[str, str] = {}
        for name, target in (*names, *aliases.NAMES):
            self._targets["name"][_words(name)].add(target)
            self._spellings.setdefault(name.casefold(), name)
        self._codings = defaultdict(list)
        for coding in codings:
            self._codings[coding.iso3].append(coding)

    @property
    def years(self) -> Years:
        return Years(min(year for _, year in self.members), max(year for _, year in self.members))

    @property
    def last_year(self) -> int:
        return self.years.last

    def knows(self, system: str, label: str) -> bool:
        """The label stands for some country at some time, be it a dependency."""
        return bool(self.scope(system, label) if system == "gw" else self.targets(system, label))

    def share_known(self, labels: Collection[str]) -> float:
        """The share of the labels that the best system knows."""
        return max(sum(self.knows(system, label) for label in labels) for system in SYSTEMS) / max(len(labels), 1)

    def is_historic(self, system: str, label: str) -> bool:
        """The label names one state, as "West Germany" and SUN do, and not whichever held a country's ISO code."""
        targets = self.targets(system, label)
        return system != "cow" and bool(targets) and all(isinstance(target, int) for target in targets)

    def scope(self, system: str, label: str) -> set[int]:
        """Every state whose rows may bear the label. "Germany" and DEU are also written beside 265 and Bavaria."""
        if system == "gw":
            return self.meanings(system, label, crosswalk.ALWAYS) | self.meanings(system, label, crosswalk.NOW)
        targets = self.targets(system, label)
        codes = self._codes(targets) | self.meanings(system, label, crosswalk.ALWAYS)
        # Some let West Germany's name carry on after 1990, and some give South Vietnam the North's VDR.
        if all(isinstance(target, int) for target in targets) and _code(label) != "VDR":
            return codes | {crosswalk.UNIFIED[ccode] for ccode in codes & crosswalk.UNIFIED.keys()}
        return codes.union(*(kin for kin in crosswalk.KIN if kin & codes))

    def meanings(self, system: str, label: str, year: int) -> set[int]:
        """The states that the label stands for in that year, whether or not they were in the system."""
        if system == "name" and (earlier := _EARLIER.get(_words(label))) and year <= earlier[1]:
            return {earlier[0]} & self.names.keys()
        ccodes: set[int | None] = set()
        if system == "gw" and (number := _code(label)).isdecimal():
            ccodes.add(crosswalk.from_gleditsch_ward(int(number), year))
        for target in self.targets(system, label):
            if isinstance(target, int):
                ccodes.add(target)
            else:
                ccodes.update(
                    coding.ccode for coding in self._codings[target] if coding.from_year <= year <= coding.to_year
                )
        return {ccode for ccode in ccodes if ccode in self.names}

    def states(self, system: str, label: str, year: int) -> set[int]:
        """Those of them that were. "Korea" stays both Koreas in 1948, when only the North was a member."""
        meanings = self.meanings(system, label, year)
        members = {ccode for ccode in meanings if (ccode, year) in self.members}
        if len(countries := {target for target in self.targets(system, label) if isinstance(target, str)}) > 1:
            rivals = {coding.ccode for iso3 in countries for coding in self._codings[iso3]} & meanings
            return rivals if members & rivals else members
        return members

    def targets(self, system: str, label: str) -> set[Target]:
        if system != "name":
            return self._targets[system].get(_code(label), set())
        # "Russia (Soviet Union)" and "Italy/Sardinia" add a former name. "China (Taiwan)" stays unknown.
        return self._targets[system].get(_words(label)) or self._former(label)

    def _former(self, label: str) -> set[Target]:
        if not (parts := re.fullmatch(r"(.+)[(/](.+?)\)?", label)):
            return set()
        now, then = (self._targets["name"].get(_words(part), set()) for part in parts.groups())
        return now if self._codes(now) & self._codes(then) else set()

    def _codes(self, targets: set[Target]) -> set[int]:
        coded = {coding.ccode for target in targets if isinstance(target, str) for coding in self._codings[target]}
        return coded | {target for target in targets if isinstance(target, int)}

    def suggestions(self, label: str) -> list[str]:
        close = difflib.get_close_matches(label.casefold(), self._spellings, n=3, cutoff=0.8)
        return [self._spellings[name] for name in close]


@cache
def _code(label: str) -> str:
    """A code as it is listed, whatever a spreadsheet made of it: "usa", "002" or "2.0"."""
    number = re.fullmatch(r"0*([0-9]{1,9})(?:[.,]0*)?", label)
    return number[1] if number else label.upper()
