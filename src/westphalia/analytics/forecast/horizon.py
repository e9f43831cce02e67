"""How old each input is when a year is predicted. Models are trained and tested with inputs of just that age."""

from dataclasses import dataclass

from westphalia.analytics.forecast import LONGEST_HORIZON, ForecastOptions
from westphalia.analytics.forecast.setting import INPUTS, UCDP, Lags
from westphalia.errors import WestphaliaError
from westphalia.states.history import History
from westphalia.states.years import Years


@dataclass(frozen=True)
class Horizon:
    disputes: int
    """Years from the last dispute data to the target."""
    others: Lags

    def __post_init__(self) -> None:
        if not 1 <= self.disputes <= LONGEST_HORIZON:
            raise WestphaliaError(
                f"A forecast looks 1 to {LONGEST_HORIZON} years past its dispute data, not {self.disputes}."
            )

    @staticmethod
    def of(disputes: int, others: Lags | None = None) -> "Horizon":
        """By default all else is from the year before. UCDP counts only where it is newer than the disputes."""
        lags = {source: min((others or {}).get(source, 1), disputes) for source in INPUTS}
        return Horizon(disputes, {name: lag for name, lag in lags.items() if name != UCDP or lag < disputes})

    @property
    def shortest(self) -> int:
        return min(self.others.values())


def known_years(history: History) -> Years:
    """Those whose disputes are known."""
    covered = history.coverage["dyadic_disputes"]
    return Years(max(covered.first, history.years.first), min(covered.last, history.years.last))


def targets(history: History, options: ForecastOptions) -> dict[int, Horizon]:
    """The year that was asked for; or else the first after the dispute data and the first after the state list."""
    known, listed, year, through = known_years(history), history.years.last, options.year, options.through
    if through is not None and through not in Years(known.first, listed):
        raise WestphaliaError(f"There are data for {Years(known.first, listed)}, so the cut-off cannot be {through}.")
    if year is not None and year <= (known.first if through is None else through):
        raise WestphaliaError(
            f"{year} has to come after the cut-off, and that cannot be before {through or known.first}."
        )

    def horizon(target: int) -> Horizon:
        newest = min(through or listed, target - 1)
        ends = {name: history.coverage.get(name, known).last for name in INPUTS}
        return Horizon.of(
            target - min(newest, known.last), {name: target - min(newest, end) for name, end in ends.items()}
        )

    if year or through:
        return {(asked := year or (through or 0) + 1): horizon(asked)}
    return {each: horizon(each) for each in (known.last + 1, listed + 1) if each - known.last <= LONGEST_HORIZON}
