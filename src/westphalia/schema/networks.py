"""How a user's own network lies in the graph: its labels and types, and all that was said of it when it was added.

Every node has the network's name as `network`, so that any number of networks lie beside each other and the states.
"""

import math
from collections.abc import Sequence
from typing import Literal

from pydantic import BaseModel, ConfigDict

from westphalia.errors import WestphaliaError

NETWORK, UNIT, PERIOD, UNIT_PERIOD = "TemporalNetwork", "NetworkUnit", "NetworkPeriod", "NetworkUnitPeriod"
RUN, LEDGER = "NetworkRun", "NetworkLedger"
TIE, PREDICTED_TIE = "NETWORK_TIE", "PREDICTED_NETWORK_TIE"
IN_NETWORK, OF_UNIT, IN_PERIOD = "IN_NETWORK", "OF_NETWORK_UNIT", "IN_NETWORK_PERIOD"
NAMES = (NETWORK, UNIT, PERIOD, UNIT_PERIOD, RUN, LEDGER, TIE, PREDICTED_TIE, IN_NETWORK, OF_UNIT, IN_PERIOD)

ENDS = ["start_id", "end_id"]
KEYS = {UNIT: ["id"], PERIOD: ["period"], UNIT_PERIOD: ["id", "period"], TIE: [*ENDS, "period"]}
"""Of each element's table, with every element after those that it refers to."""
PREDICTION = ("analysis", "period", "probability", "score", "expected", "rank", "run_id")
"""The properties of a predicted tie."""
RESERVED = frozenset({"network", "id", "period", "periods", "retired", *ENDS})


class Frozen(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")


class NetworkChoices(Frozen):
    """The options of `network add`, which `Connection.add_network` describes."""

    pair: Sequence[str] = ()
    unit: str | None = None
    time: str | None = None
    directed: bool | None = None
    fill: float | None = None
    tie: str | None = None
    outcome: str | None = None
    label: str | None = None
    distances: Sequence[str] = ()
    known: Sequence[str] = ()
    hindsight: Sequence[str] = ()
    columns: Sequence[str] = ()
    missing: Sequence[str] = ()
    text: Sequence[str] = ()
    sheets: Sequence[str] = ()
    encoding: str | None = None
    decimal: str | None = None

    def model_post_init(self, _: object) -> None:
        if len(self.pair) not in {0, 2}:
            raise WestphaliaError("--pair takes the two columns of ids, as in --pair sender,receiver.")
        if self.fill is not None and not math.isfinite(self.fill):
            raise WestphaliaError("--fill takes a number, such as 0.")


class NetworkColumn(Frozen):
    """A column of the user's tables."""

    name: str
    element: str
    """The label or type that holds it."""
    is_text: bool
    categories: Sequence[str] = ()
    """The order of a text's values, where that is not the alphabet's."""

    @property
    def stored_as(self) -> str:
        return f"{self.name}_own" if self.name in RESERVED else self.name


class NetworkFile(Frozen):
    name: str
    sha256: str
    path: str | None
    """None for a DataFrame."""


class Declaration(Frozen):
    """What makes a network of the nodes and relationships. It is kept as JSON on the network's own node."""

    name: str
    choices: NetworkChoices
    """With the keys and the direction settled, and every column under its final name."""
    columns: Sequence[NetworkColumn]
    units_table: Literal["NetworkUnit", "NetworkUnitPeriod"] | None
    """Where the user's table of units went, if there was one."""
    period_type: str
    """`number`, `text`, or the pandas type of dates, which are stored as text."""
    files: dict[str, NetworkFile]
    """By `pairs` and `units`."""

    def columns_of(self, element: str) -> dict[str, NetworkColumn]:
        """By the property that holds each."""
        return {column.stored_as: column for column in self.columns if column.element == element}
