"""One pair's sign on every day: +1 in an alliance, −1 in a dispute, which wins over an alliance, and 0 in neither."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Row
from westphalia.states.years import Years

SIGNS = {"alliance": 1, "neutral": 0, "conflict": -1}
Signs = NDArray[np.int8]


@dataclass(frozen=True)
class PairRecord:
    """What the graph says of two states. A name such as Germany may stand for different codes in different years."""

    names: tuple[str, str]
    members: Sequence[tuple[Row, Row]]
    """The two `StateYear`s, for each year in which both exist."""
    alliances: Sequence[Row]
    disputes: Sequence[Row]
    coverage: Mapping[str, Years]
    """Of `alliances` and `disputes`."""


@dataclass(frozen=True)
class DailySeries:
    names: tuple[str, str]
    days: NDArray[np.datetime64]
    """Ascending. Days on which either was outside the system are left out, so that the series runs on across them."""
    signs: Signs
    vague_spells: int
    """Those that lack a day or a month, and so count from the first day or to the last that they may include."""

    @property
    def label(self) -> str:
        return " – ".join(self.names)


def daily_series(record: PairRecord) -> DailySeries:
    years = [
        (one, other) for one, other in record.members if all(one["year"] in span for span in record.coverage.values())
    ]
    if not years and record.members:
        covered = " and ".join(f"the {name} cover {span}" for name, span in record.coverage.items())
        raise WestphaliaError(f"{' and '.join(record.names)} have no common year with data: {covered}.")
    days, signs, vague = [np.zeros(0, "datetime64[D]")], [np.zeros(0, np.int8)], set[int]()
    for one, other in years:
        first, last = max(one["start_date"], other["start_date"]), min(one["end_date"], other["end_date"])
        days.append(np.arange(np.datetime64(first, "D"), np.datetime64(last, "D") + 1))
        signs.append(np.zeros(len(days[-1]), np.int8))
        for sign, spells in ((1, record.alliances), (-1, record.disputes)):
            for spell in spells:
                between = {spell["start_ccode"], spell["end_ccode"]} == {one["ccode"], other["ccode"]}
                if between and spell["from_year"] <= one["year"] <= spell["to_year"]:
                    (start, exact_start), (end, exact_end) = _edge(spell, "start"), _edge(spell, "end")
                    signs[-1][(start <= days[-1]) & (days[-1] <= end)] = sign
                    if not (exact_start and (exact_end or spell["ongoing"])):
                        vague.add(id(spell))
    if not sum(map(len, days)):
        raise WestphaliaError(f"{' and '.join(record.names)} were never members on the same day in those years.")
    return DailySeries(record.names, np.concatenate(days), np.concatenate(signs), len(vague))


def _edge(spell: Row, side: str) -> tuple[np.datetime64, bool]:
    """The day, and whether it is known. The year decides where a user has corrected it and left the date."""
    year = spell["from_year" if side == "start" else "to_year"]
    month, date = spell[f"{side}_month"], spell[f"{side}_date"]
    # A date that a user has put in place of a vague one is known, whatever its precision still says.
    if date and spell[f"{side}_precision"] in {"month", "year"} and date == _bound(side, date.year, month).item():
        date = None
    if date and date.year == year:
        return np.datetime64(date, "D"), True
    return _bound(side, year, None if date else month), False


def _bound(side: str, year: int, month: int | None) -> np.datetime64:
    """The first or last day of the month, or of the year if there is none."""
    period = np.datetime64(f"{year:04}-{month:02}" if month else f"{year:04}")
    return period.astype("datetime64[D]") if side == "start" else (period + 1).astype("datetime64[D]") - 1
