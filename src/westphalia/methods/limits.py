"""How large a network each method takes, and the check that refuses a larger one before any heavy work.

The limits extend each method's measured growth to about an hour and a laptop's 16 GB, with the default options.
`benchmarks/scaling.py` measures that growth.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

from westphalia.errors import WestphaliaError
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import MOST_UNITS, TemporalNetwork


@dataclass(frozen=True, kw_only=True)
class Limit:
    units: int
    """In one period."""
    rows: int
    """The pairs of all chosen periods. In a directed network each direction counts."""
    units_ever: int = MOST_UNITS
    """In all periods together, for a method that keeps a history of every pair."""
    counts_kept_rows: bool = False
    """Only the rows that `where` keeps count, since the method holds no others."""
    subject: str = ""
    """What an error calls a method that is known by more than one name."""


_FORECAST = Limit(units=4_000, rows=20_000_000, units_ever=4_000, subject="A forecast")
_FORMULA = Limit(units=5_000, rows=30_000_000, counts_kept_rows=True)
LIMITS = {
    "topology": Limit(units=1_000, rows=30_000_000),
    "classes": Limit(units=4_000, rows=50_000_000),
    "latent": Limit(units=4_000, rows=50_000_000),
    "subgraphs": Limit(units=2_000, rows=50_000_000),
    "embeddings": Limit(units=2_000, rows=4_000_000),
    "signed": Limit(units=2_000, rows=15_000_000, units_ever=5_000),
    "backtest": _FORECAST,
    "forecast": _FORECAST,
    "regress": _FORMULA,
    "tergm": _FORMULA,
    "ame": Limit(units=5_000, rows=10_000_000, counts_kept_rows=True),
    "sar": Limit(units=3_000, rows=5_000_000, counts_kept_rows=True),
}
MOST_TIES = 250_000
"""In a period, for the methods that pass a message along each: the graph networks and `embeddings`."""
MOST_VALUES = 200_000_000
"""A formula's rows times its terms. A fit holds about five copies of them."""
MOST_JOINT_PARAMETERS = 3_000
"""The coefficients and effects that `ame` draws together, at a cost that grows with the cube of their number."""
MOST_PROBIT_PAIRS = 500_000
"""Of `ame`, whose Hamiltonian step goes through all of them up to a hundred times. Each direction counts."""
MOST_NUTS_ROWS = 300_000
"""The distinct ones of `sar`, for NUTS to take over unasked. It goes through them some hundred thousand times."""


def check_size(
    method: str,
    network: TemporalNetwork,
    positions: Sequence[int] | None = None,
    *,
    count_units: Callable[[Snapshot], int] = len,
    terms: int = 1,
) -> None:
    """Refuse a network that is beyond the method's limit.

    Args:
        method: Its name in `LIMITS`.
        network: The one that it was given.
        positions: The periods that it works on; by default the chosen ones.
        count_units: How many of a period's units it works on; by default all. It is asked only if all are too many.
        terms: Those of its formula.
    """
    limit, keys = LIMITS[method], network.keys
    positions = network.positions if positions is None else positions
    subject, units = limit.subject or f"`{method}`", f"{keys.unit_noun}s"
    fewer_units = f"Make the network from fewer {units}."
    refuse_beyond(limit.units_ever, len(network.units), subject, f"{units} in all", fewer_units)
    rows = 0
    for position in positions:
        if (size := len(network.members(position))) > limit.units:
            size = count_units(network.snapshot(position))
        refuse_beyond(limit.units, size, subject, f"{units} in a {keys.period_noun}", fewer_units)
        rows += size * (size - 1) // (1 if network.directed else 2)
    if limit.counts_kept_rows and network.filters and (rows > limit.rows or rows * terms > MOST_VALUES):
        rows = sum(int(network.snapshot(position).rows.sum()) for position in positions)
    fewer_rows = f"Choose fewer {keys.period_noun}s{' or pairs' if limit.counts_kept_rows else ''}."
    refuse_beyond(limit.rows, rows, subject, f"rows (pairs times {keys.period_noun}s)", fewer_rows)
    refuse_beyond(MOST_VALUES, rows * terms, subject, "values (rows times terms)", "Choose fewer rows or terms.")


def check_ties(subject: str, ties: int, period_noun: str) -> None:
    """Refuse a period with more than `MOST_TIES`."""
    advice = "Take a rarer tie, or an amount with fewer `partners`."
    refuse_beyond(MOST_TIES, ties, subject, f"ties in a {period_noun}", advice)


def refuse_beyond(most: int, size: int, subject: str, counted: str, advice: str) -> None:
    """The error names the limit, the size and what to do instead."""
    if size > most:
        raise WestphaliaError(f"{subject} takes at most {most:,} {counted}, not {size:,}. {advice}")
