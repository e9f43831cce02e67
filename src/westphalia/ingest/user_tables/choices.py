"""What the user says about a table, and what the reader says back."""

import shlex
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import asdict, dataclass, field
from numbers import Real
from typing import Any

from westphalia.errors import WestphaliaError, unknown
from westphalia.ingest.user_tables.dates import DATE_ORDERS
from westphalia.states.state_index import SYSTEMS
from westphalia.states.years import Years, YearsLike, select_years

AGGREGATES = ("count", "sum", "mean", "max", "min")


@dataclass(frozen=True)
class Choices:
    """The table's name and the options of `add`, which `Connection.add` describes. The file tells the rest."""

    name: str
    codes: str | None = None
    country: Sequence[str] = ()
    year: str | None = None
    columns: Sequence[str] = ()
    missing: Sequence[str] = ()
    directed: bool | None = None
    sheet: str | None = None
    encoding: str | None = None
    decimal: str | None = None
    start: str | None = None
    end: str | None = None
    years: str | None = None
    variable: str | None = None
    where: Mapping[str, str] = field(default_factory=dict)
    aggregate: str | None = None
    fill: float | None = None
    rename: Mapping[str, str] = field(default_factory=dict)
    prefix: str | None = None
    text: Sequence[str] = ()
    map: Mapping[str, str] = field(default_factory=dict)
    territory: str | None = None
    monthly: bool | None = None
    month: str | None = None
    date_order: str | None = None
    gaps: str | None = None

    def __post_init__(self) -> None:
        for what, value, allowed in (
            ("code system", self.codes and self.codes.lower(), SYSTEMS),
            ("aggregate", self.aggregate, AGGREGATES),
            ("decimal mark", self.decimal, (".", ",")),
            ("territory", self.territory, ("today", "then")),
            ("date order", self.date_order, DATE_ORDERS),
            ("kind of gap", self.gaps, ("missing", "quiet")),
        ):
            if value and value not in allowed:
                raise unknown(what, value, allowed)
        if len(self.country) > 2:
            raise WestphaliaError("Give --country once for state-years, or twice for dyad-years.")
        if bool(self.start) != bool(self.end) or (self.start and self.year):
            raise WestphaliaError("Give either --year, or both --start and --end.")
        if self.start and self.asks_for_months:
            raise WestphaliaError("Spells are read by year, so --start and --end do not go with --monthly or --month.")
        if self.fill is not None and not abs(self.fill) < float("inf"):
            raise WestphaliaError("--fill takes a number, such as 0.")

    @property
    def asks_for_months(self) -> bool:
        return bool(self.monthly or self.month)

    @property
    def given(self) -> dict[str, Any]:
        """The options that the user gave."""
        return {
            name: value for name, value in asdict(self).items() if name != "name" and value not in (None, (), [], {})
        }


def choices_from(
    name: str,
    lists: Mapping[str, Any],
    mappings: Mapping[str, Mapping[str, Any] | None],
    years: YearsLike,
    **options: Any,
) -> Choices:
    """Python's values as the command would get them: a number as text, and one value as a list."""
    for option_name, values in lists.items():
        options[option_name] = [str(value) for value in ([values] if isinstance(values, str | Real) else values)]
    for option_name, pairs in mappings.items():
        options[option_name] = {str(left): str(right) for left, right in (pairs or {}).items()}
    if years is not None:
        span = select_years(years, Years(0, 9999))
        options["years"] = f"{span.first}:{span.last}"
    if options.get("fill") is not None:
        options["fill"] = float(options["fill"])
    return Choices(name, **options)


@dataclass
class Account:
    """How a file was read. Where an option is needed, reading goes on as if it were given, to ask for all at once."""

    reading: list[str] = field(default_factory=list)
    cautions: list[str] = field(default_factory=list)
    """Where the file could have been read otherwise, with the option that does so. They are said first."""
    notes: list[str] = field(default_factory=list)
    """What was left out or decided by a rule."""
    questions: list[str] = field(default_factory=list)
    """Why the table cannot be loaded yet, each with the option that settles it."""
    unread: list[str] = field(default_factory=list)
    """Headers."""


def option(name: str, *values: object) -> str:
    """The option with each value, as it is typed in a shell."""
    quoted = (shlex.quote(str(value)) for value in values)
    return " ".join(f"--{name}{'=' if value.startswith('-') else ' '}{value}" for value in quoted)


def assignments(name: str, texts: Iterable[str] | None) -> dict[str, str]:
    """The values of an option such as `--rename OLD=NEW`."""
    pairs = {}
    for text in texts or ():
        left, equals, right = text.rpartition("=")
        if not (left and equals):
            raise WestphaliaError(f"--{name} takes two parts with = between them, not {text!r}.")
        pairs[left.strip()] = right.strip()
    return pairs
