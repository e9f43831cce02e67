"""The headers that researchers' tables usually have, as `spelling.key` spells them."""

import re
from collections.abc import Iterator, Sequence
from itertools import product

from westphalia.ingest.spelling import key, words


def _suggesting(system: str | None, headers: str) -> dict[str, str | None]:
    return dict.fromkeys(headers.split(), system)


COUNTRY = {
    **_suggesting("cow", "ccode cowcode cown cow ccodecow cowcoden cowid"),
    **_suggesting("gw", "gwno gwcode gwn gw gwid statenum"),
    **_suggesting("iso3", "iso3 iso3c isoa3 iso3code isoalpha3 iso3alphacode alpha3 ccodealp wbcode countrytextid"),
    **_suggesting("iso2", "iso2 iso2c isoa2 iso2code isoalpha2 alpha2"),
    **_suggesting("iso-numeric", "iso3n iso3num isonumeric iso31661numericcode m49 m49code areacodem49 uncoden"),
    **_suggesting(None, "isocode iso countrycode countryisocode code"),
    **_suggesting("cow", "stateabb cowc cowcodea"),
    **_suggesting(None, "abbr country countryname cname state statename statenme cowname name nation entity economy"),
    **_suggesting(None, "countryterritory countryorarea countryarea countryorterritory countries"),
}
"""Headers that name a country, the most trusted first, and the code system that each suggests."""
CODE_WORDS = frozenset(header for header, system in COUNTRY.items() if system)
"""They mark a country's code within a longer header, such as `rival_ccode`."""
PERHAPS_COUNTRY = ("location", "area", "geo", "refarea", "referencearea", "territory", "regionsubregioncountryorarea")
"""These do if their cells are countries."""
SIDES = (("1", "2"), ("a", "b"), ("i", "j"))
SENDERS = (
    *("sender", "source", "from", "origin", "exporter", "donor", "reporter", "supplier", "initiator", "challenger"),
    *("sanctioning", "creditor", "lender", "seller", "intervener", "sending", "attacker", "claimant"),
    *("complainant", "imposer", "provider", "investor"),
)
RECEIVERS = (
    *("receiver", "target", "to", "destination", "importer", "recipient", "partner", "counterpart", "sanctioned"),
    *("debtor", "borrower", "buyer", "host", "receiving", "defender", "defendant", "respondent"),
)
ROLES = frozenset((*SENDERS, *RECEIVERS))
YEAR = ("year", "yr", "time", "timeperiod")
DATE = ("date", "eventdate", "period")
MONTH = (
    *("month", "mon", "mo", "mth", "mnth", "monthname"),
    *("yearmonth", "yearmon", "yrmon", "yrmo", "ym", "yyyymm", "monthyear", "mdate", "monthdate"),
)
DAY = ("day", "date", "eventdate", "sqldate")
DATE_PARTS = ("month", "day", "quarter", "week")
VARIABLE = (
    *("seriescode", "indicatorcode", "weosubjectcode", "subjectcode", "variablecode"),
    *("seriesname", "indicatorname", "series", "indicator", "variable", "subject", "measure", "element"),
)
VARIABLE_TITLE = ("seriesname", "indicatorname", "subjectdescriptor")
VALUE = ("value", "values", "obsvalue")
WORLD_BANK = ("seriescode", "indicatorcode", "timecode")
WORLD_BANK_SERIES = re.compile(
    r"(?:^|\[)(?:[A-Z]{2}(?:\.[A-Z0-9]+){2,}"
    r"|(?i:(?:ag|bm|bn|bx|dt|eg|en|fp|gc|ms|ne|nv|ny|sh|si|sl|sm|sp|tm|tx)[._][a-z]{3}(?:[._][a-z0-9]+)+))\]?$"
)
"""A code such as SP.POP.TOTL, also in the lower case and with the underscores that Stata gives it."""
STARTS = ("start", "begin", "beg", "st", "from", "onset")
ENDS = ("end", "stop", "to", "until", "termination")
STARTS_WITH_UNIT, ENDS_WITH_UNIT = ("first", "entry", "b"), ("last", "exit", "e")
"""These mark a spell only with "year" or "date", as in `first_year` and `byear`."""
_A_YEAR = r"(?:1[5-9]|20)\d\d"
_YEARLY = re.compile(rf"(?P<year>{_A_YEAR})(?P<after>\D.*)?|(?P<before>.*?\D) ?(?P<last>{_A_YEAR})")
_PERIOD = re.compile(rf"{_A_YEAR}(?:\D.*{_A_YEAR}|\s*[-–/]\s*\d\d$|s$)")


def columns_marked(headers: Sequence[str], marker: str) -> dict[str, int]:
    """The country columns of one side, such as `ccode1`, `iso3_o` or `exporter`, by their header without the marker."""
    keys = {key(header): at for at, header in reversed(list(enumerate(headers)))}
    bases = [*COUNTRY, "side", ""] if marker else [*COUNTRY, *PERHAPS_COUNTRY]
    if len(marker) == 1:
        bases.remove("")
    return {base: keys[name] for base in bases for name in (marker + base, base + marker) if name in keys}


def pairs_marked(headers: Sequence[str]) -> Iterator[tuple[dict[str, int], dict[str, int], bool]]:
    """Each pair of sides that the headers offer, and whether they say who acts on whom."""
    marked = {marker: columns_marked(headers, marker) for marker in ("", *"12abijod", "actor", *SENDERS, *RECEIVERS)}
    # POLECAT has an actor and a recipient, and its `Country` is where the event took place.
    roles = (*product(SENDERS, RECEIVERS), ("actor", "recipient"), *product([""], RECEIVERS))
    for first, second in (*SIDES, ("o", "d"), *roles, ("donor", ""), ("sender", "")):
        if marked[first] and marked[second] and (len(first) != 1 or marked[first].keys() & marked[second].keys()):
            yield marked[first], marked[second], (first, second) not in SIDES


def may_name_countries(headers: Sequence[str]) -> bool:
    return bool(columns_marked(headers, "") or next(pairs_marked(headers), None))


def first_of(headers: Sequence[str], usual: Sequence[str]) -> int | None:
    keys = [key(header) for header in headers]
    return next((keys.index(name) for name in usual if name in keys), None)


def spell_columns(headers: Sequence[str]) -> tuple[int, int] | None:
    """The start and the end of a spell. Years go before dates, and those before the bare words."""
    for unit in ("year", "yr", "date", ""):
        starts, ends = (STARTS + STARTS_WITH_UNIT, ENDS + ENDS_WITH_UNIT) if unit else (STARTS, ENDS)
        start, end = (
            first_of(headers, [name for word in marks for name in (word + unit, unit + word)])
            for marks in (starts, ends)
        )
        if start is not None and end is not None:
            return start, end
    return None


def yearly(header: str) -> tuple[str, int] | None:
    """The stem and the year of a header such as `1990`, `gdp_1990` or `1996 Estimate`. A period has none."""
    header = re.sub(r" ?\[YR\d{4}\]$|(?<=\d{4})(?:\.0|-01-01|-12-31)$", "", header, flags=re.IGNORECASE)
    if is_period(header) or not (parts := _YEARLY.fullmatch(" ".join(words(header)))):
        return None
    stem = (parts["after"] or parts["before"] or "").strip()
    return "" if stem in {"x", "y", "yr", "year"} else stem, int(parts["year"] or parts["last"])


def is_period(header: str) -> bool:
    return bool(_PERIOD.search(header)) and "[YR" not in header.upper()


def has_time(headers: Sequence[str]) -> bool:
    return first_of(headers, (*YEAR, *DATE)) is not None or any(map(yearly, headers)) or bool(spell_columns(headers))
