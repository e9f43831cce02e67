"""Years, months and days as users spell them. Each function reads one cell."""

import re
from datetime import date

from westphalia.states.years import Years

DATE_ORDERS = ("dmy", "mdy")
MONTH_NAMES = (
    *("january", "february", "march", "april", "may", "june"),
    *("july", "august", "september", "october", "november", "december"),
)
_PARTS = {
    **dict.fromkeys(("Yn", "YM"), "ym"),
    **dict.fromkeys(("nY", "MY", "Mn"), "my"),
    **dict.fromkeys(("Ynn", "YMn"), "ymd"),
    **dict.fromkeys(("nMY", "nMn"), "dmy"),
    **dict.fromkeys(("MnY", "Mnn"), "mdy"),
}
"""What the parts of a date are, by its form: Y is four digits, n is one or two, and M is a month's name."""

Dated = tuple[int, int, int | None]
"""Year, month, and day if there is one."""


def year_in(spelling: str) -> int | None:
    if number := re.fullmatch(r"([0-9]{1,4})(?:[.,]0{1,2})?|([12])[.,\s'’]([0-9]{3})(?:[.,]0+)?", spelling):
        return int("".join(number.groups("")))
    if compact := re.fullmatch(r"((?:18|19|20)\d\d)(?:0[1-9]|1[0-2])(?:[0-3]\d)?", spelling):
        return int(compact[1])
    years = re.findall(r"(?<![\d:+])(?:1\d|20)\d\d(?!\d)", spelling)
    if len(years) != 1 or re.fullmatch(
        rf"\d{{4}}(?:[.,]\d+|\s?[-–/]\s?(?:1[3-9]|[2-9]\d|{(int(years[0]) + 1) % 100:02})|s)", spelling
    ):
        return None  # 1990.5, 1990-94, 1990/91 and 1990s are no one year.
    return int(years[0])


def not_before(first: int, two_digits: int) -> int:
    """The first year from `first` on that ends in these digits."""
    return first + (two_digits - first) % 100


def month_of_year(spelling: str) -> int | None:
    """From 1 to 12, of a cell such as 2, 02, M02, Feb or February."""
    spelling = spelling.lower().removesuffix(".")
    if number := re.fullmatch(r"m?0?([1-9]|1[0-2])(?:[.,]0+)?", spelling):
        return int(number[1])
    named = (number for number, name in enumerate(MONTH_NAMES, 1) if len(spelling) > 2 and name.startswith(spelling))
    return next(named, None)


def date_in(spelling: str, order: str, century: Years | None) -> Dated | None:
    """A month of a year, or a day.

    Args:
        spelling: The cell, without a time of day.
        order: "dmy" or "mdy", for a date such as 01/02/2019. One with points always has its day first.
        century: At most a hundred years, among which a year of two digits lies.

    Example:
        >>> [date_in(spelling, "dmy", None) for spelling in ("2019m2", "Feb 2019", "14/02/2019", "2019Q1")]
        [(2019, 2, None), (2019, 2, None), (2019, 2, 14), None]
    """
    if re.fullmatch(r"\d{4}[.,]\d", spelling):  # As a number, 2019.10 has become 2019.1.
        return None
    if compact := re.fullmatch(r"([0-9]{4})([0-9]{2})([0-9]{2})?(?:[.,]0+)?", spelling):
        parts = [part for part in compact.groups() if part]
    else:
        parts = re.findall(r"[0-9]+|[^\W\d_]+", spelling.lower())
        parts = [part for part in parts if part not in {"m", "st", "nd", "rd", "th"}]
    form = "".join({1: "n", 2: "n", 4: "Y"}.get(len(part), "?") if part.isdecimal() else "M" for part in parts)
    roles = _PARTS.get(form)
    if form in {"nnY", "nnn"}:
        roles = "dmy" if "." in spelling else order
    if not roles:
        return None
    given = dict(zip(roles, parts, strict=True))
    year, month, day = int(given["y"]), month_of_year(given["m"]), int(given["d"]) if "d" in given else None
    if century and len(given["y"]) == 2:
        year = not_before(century.first, year)
    if not (month and 1000 <= year < 2100) or (day is not None and not is_a_day(year, month, day)):
        return None
    return year, month, day


def is_a_day(year: int, month: int, day: int) -> bool:
    try:
        date(year, month, day)
    except ValueError:
        return False
    return True
