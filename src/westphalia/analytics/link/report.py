"""All that is measured of one pair."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
import pandas as pd

from westphalia.analytics.link import LinkOptions
from westphalia.analytics.link.geometry import Geometry, measure_geometry
from westphalia.analytics.link.information import first_minimum, mutual_information
from westphalia.errors import WestphaliaError
from westphalia.states.days import SIGNS, DailySeries
from westphalia.words import count

if TYPE_CHECKING:
    import altair as alt

NAMES = {sign: name for name, sign in SIGNS.items()}


@dataclass(frozen=True)
class Link:
    series: DailySeries
    alliances: str
    """Their source."""
    information: pd.DataFrame
    lag_days: int | None
    geometry: Geometry | None
    errors: pd.DataFrame | None
    """Of the network, beside "same as yesterday"."""
    notes: Sequence[str]

    @property
    def days(self) -> pd.Series:
        """The sign of each day."""
        return pd.Series(self.series.signs.astype(np.int64), pd.Index(self.series.days, name="day"), name="sign")

    @property
    def priors(self) -> dict[str, float]:
        return {name: float((self.series.signs == sign).mean()) for name, sign in SIGNS.items()}

    @property
    def yesterday_error(self) -> dict[str, float | None]:
        """By class, over the whole series."""
        today, changed = self.series.signs[1:], np.diff(self.series.signs) != 0
        return {name: float(changed[today == sign].mean()) if sign in today else None for name, sign in SIGNS.items()}

    @property
    def spells(self) -> pd.DataFrame:
        """The runs of consecutive days with one sign."""
        days, signs = self.series.days, self.series.signs
        starts = np.r_[0, np.flatnonzero(np.diff(signs) | (np.diff(days).astype(int) > 1)) + 1]
        ends = np.r_[starts[1:], len(days)]
        dates = {"first_day": days[starts].astype(str), "last_day": days[ends - 1].astype(str)}
        return pd.DataFrame({"sign": [NAMES[sign] for sign in signs[starts]], **dates, "days": ends - starts})

    @property
    def measures(self) -> dict[str, Any]:
        geometry = asdict(self.geometry) if self.geometry else dict.fromkeys(Geometry.__annotations__)
        return {
            "pair": list(self.series.names),
            "alliances": self.alliances,
            "first_day": str(self.series.days[0]),
            "last_day": str(self.series.days[-1]),
            "days": len(self.series.days),
            "changes": int(np.count_nonzero(np.diff(self.series.signs))),
            "priors": self.priors,
            "lag_days": self.lag_days,
            **geometry,
            "yesterday_error": self.yesterday_error,
            "errors": None
            if self.errors is None
            else self.errors.astype(object).where(self.errors.notna(), None).to_dict("records"),
            "notes": list(self.notes),
        }

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return {"spells": self.spells, "information": self.information} | (
            {} if self.errors is None else {"errors": self.errors}
        )

    @property
    def figures(self) -> dict[str, "alt.TopLevelMixin"]:
        from westphalia.analytics.link import figures

        return {
            "timeline": figures.timeline(self.spells, self.series.label),
            "information": figures.information(self.information, self.lag_days, self.series.label),
        }


def study(series: DailySeries, others: Sequence[DailySeries], alliances: str, options: LinkOptions, seed: int) -> Link:
    signs = series.signs
    if options.lag and options.lag >= len(signs):
        raise WestphaliaError(f"A lag of {options.lag:,} days leaves no pattern among {count(len(signs), 'day')}.")
    curve = mutual_information(signs)
    lag = options.lag or first_minimum(curve, options.window)
    notes, errors = _notes(series, lag), None
    if lag and not options.lag:
        notes.append(
            f"The lag is the first minimum within ±{count(options.window, 'day')}. Another window may move it."
        )
    if options.network:
        if lag is None or not np.ptp(signs):
            raise WestphaliaError(f"No network can be trained for {series.label}. {notes[0]}")
        from westphalia.analytics.link.protocols import evaluate

        errors = evaluate(series, others, lag, options, seed)
        notes += _verdicts(errors)
    information = pd.DataFrame({"delay_days": range(len(curve)), "mutual_information": curve})
    return Link(series, alliances, information, lag, measure_geometry(signs, lag) if lag else None, errors, notes)


def _notes(series: DailySeries, lag: int | None) -> list[str]:
    signs, notes = series.signs, []
    if not np.ptp(signs):
        notes.append(f"The sign is {NAMES[signs[0]]} on every day, so there is no memory to measure.")
    elif lag is None:
        notes.append(
            "The mutual information has no minimum within half the series. Choose a lag, or a narrower window."
        )
    else:
        for name in (name for name, sign in SIGNS.items() if sign not in signs[lag:]):
            after = " after the first window" if SIGNS[name] in signs else ""
            notes.append(f"There is no {name} day{after}, so that class has no dispersion and no error.")
    if outside := int((series.days[-1] - series.days[0]).astype(int)) + 1 - len(signs):
        notes.append(f"The series runs on across {count(outside, 'day')} on which one of the two was no member.")
    if series.vague_spells:
        notes.append(f"The source lacks a day for {count(series.vague_spells, 'spell')}, taken at the longest.")
    return notes


def _verdicts(errors: pd.DataFrame) -> list[str]:
    verdicts = []
    for (protocol, pair), rows in errors.groupby(["protocol", "pair"], sort=False):
        wrong = rows[["network_error", "yesterday_error"]].mul(rows["days"], axis=0).round()
        network, naive = wrong[rows["class"].isin(SIGNS)].sum().astype(int)
        missed = int(wrong["network_error"][~rows["class"].isin(SIGNS)].sum())
        verdicts.append(
            f"{pair}, {protocol}: the network is wrong on {count(network, 'day')} and “same as yesterday” on {naive:,}"
            f"{', so the baseline wins' if naive < network else ''}. It is right on {naive - missed:,} of "
            f"{count(naive, 'change')}, at the cost of {count(network - missed, 'false alarm')}."
        )
    return verdicts
