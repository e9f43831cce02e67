"""Reading a user's network from the graph, with whatever the user has since corrected or added there."""

import io
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from itertools import chain
from typing import Any

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb.cypher import collect
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Transaction
from westphalia.schema.elements import Row
from westphalia.schema.network_tables import Tables, in_order
from westphalia.schema.networks import (
    ENDS,
    KEYS,
    LEDGER,
    NETWORK,
    PERIOD,
    PREDICTED_TIE,
    PREDICTION,
    RESERVED,
    RUN,
    TIE,
    UNIT,
    UNIT_PERIOD,
    Declaration,
)

MEND = "Mend it with `westphalia query --write`."
NUMBERS = {int, float, bool, type(None)}


@dataclass(frozen=True)
class Held:
    """A node, or a relationship with all its periods."""

    identity: str
    key: tuple[Any, ...]
    properties: Row
    is_retired: bool


@dataclass(frozen=True)
class StoredNetwork:
    """All that the graph holds of one network. Nothing is checked until a table is asked for."""

    node: Row
    held: Mapping[str, Sequence[Held]]
    ledger: Row
    runs: Mapping[str, Row]
    """By analysis."""

    @cached_property
    def declaration(self) -> Declaration:
        return Declaration.model_validate_json(self.node["declaration"])

    @cached_property
    def loaded(self) -> Tables:
        """As they were last read from the user's files."""
        if not self.ledger:
            raise WestphaliaError(f"The {LEDGER} of {self.node['name']} is gone. Remove the network, and add it again.")
        return {element: pd.read_parquet(io.BytesIO(self.ledger[element])) for element in KEYS}

    @cached_property
    def result_names(self) -> dict[str, str]:
        """The analysis behind each property that holds a result."""
        return {name: analysis for analysis, run in self.runs.items() for name in run.get("properties", ())}

    def analysis_behind(self, column: str) -> str | None:
        """For a column of `results`, which may be one item of a list."""
        return self.result_names.get(column) or self.result_names.get(column.rpartition("_")[0])

    @cached_property
    def tables(self) -> Tables:
        """As they are now, without the results. A property that the user has set is one more column."""
        tables = {element: self._table(element) for element in KEYS}
        units = tables[UNIT]["id"]
        tables[UNIT_PERIOD] = tables[UNIT_PERIOD][tables[UNIT_PERIOD]["id"].isin(units)]
        tables[TIE] = tables[TIE][tables[TIE][ENDS].isin(list(units)).all(axis="columns")]
        return in_order(tables, directed=bool(self.declaration.choices.directed))

    @cached_property
    def results(self) -> Tables:
        """Those on nodes. A list gives a column for each item."""
        tables = {}
        for element in (UNIT_PERIOD, PERIOD):
            nodes, columns = self._current(element), {}
            for name in self.result_names:
                values = [node.properties.get(name) for node in nodes]
                lists = [value if isinstance(value, list) else [] for value in values]
                for at in range(max(map(len, lists), default=0)):
                    columns[f"{name}_{at + 1}"] = _typed([items[at] if at < len(items) else None for items in lists])
                if not any(lists) and any(value is not None for value in values):
                    columns[name] = _typed(values)
            table = pd.DataFrame([node.key for node in nodes], columns=KEYS[element]).assign(**columns)
            tables[element] = table.sort_values(KEYS[element], ignore_index=True)
        return tables

    def annotations(self, element: str) -> set[str]:
        """The user's own properties that have one value on a node or a relationship, and not one for each period."""
        names = set(self.tables[element]) - set(self.loaded[element])
        held = self._current(element)
        return {name for name in names if not any(isinstance(row.properties.get(name), list) for row in held)}

    def _current(self, element: str) -> list[Held]:
        return [held for held in self.held[element] if not held.is_retired]

    def _table(self, element: str) -> pd.DataFrame:
        rows, declared = self._current(element), self.declaration.columns_of(element)
        keys: list[Any] = [list(values) for values in zip(*(row.key for row in rows), strict=True)] or [[], []]
        sizes = None
        if element == TIE:
            periods = [row.properties.get("periods") for row in rows]
            for row, labels in zip(rows, periods, strict=True):
                if not isinstance(labels, list):
                    raise self._fault(element, row, "has no list `periods`")
            sizes = [len(labels or ()) for labels in periods]
            keys = [*(np.repeat(np.array(ids, object), sizes) for ids in keys), list(chain(*filter(None, periods)))]
        table = {name: self._key(element, name, values) for name, values in zip(KEYS[element], keys, strict=False)}
        ours = {*self.result_names, *(RESERVED if element == TIE else ("network", "id", "period"))}
        others = {name for row in rows for name in row.properties} - ours
        for name in dict.fromkeys([*self.loaded[element].columns.drop(KEYS[element]), *sorted(others)]):
            values = [row.properties.get(name) for row in rows]
            misfit = next((row for at, row in enumerate(rows) if _is_misfit(values[at], sizes and sizes[at])), None)
            if misfit and name in declared:
                raise self._fault(element, misfit, f"does not have one value of {name} for each period")
            if misfit:  # A list of the user's own, such as tags, is no variable.
                continue
            is_text = declared[name].is_text if name in declared else None
            if is_text is False and (wrong := _first_without_numbers(rows, values)):
                raise self._fault(element, wrong, f"has something other than numbers as its {name}")
            table[name] = _typed(_by_period(values, sizes) if sizes else values, is_text=is_text)
        return pd.DataFrame(table)

    def _key(self, element: str, name: str, values: Sequence[Any]) -> pd.Series:
        types = set(map(type, values))
        is_text = self.loaded[element][name].dtype.kind not in "if"
        if not types <= ({str} if is_text else {int, float}):
            what = "text" if is_text else "a number"
            raise WestphaliaError(f"In {self.node['name']}, the {name} of every {element} has to be {what}. {MEND}")
        return pd.Series(values, dtype="str" if is_text else np.float64 if float in types else np.int64)

    def _fault(self, element: str, held: Held, problem: str) -> WestphaliaError:
        place = " and ".join(map(str, held.key))
        return WestphaliaError(f"In {self.node['name']}, the {element} of {place} {problem}. {MEND}")


def network_nodes(transaction: Transaction) -> dict[str, Row]:
    nodes = transaction.run(f"MATCH (x:{NETWORK}) WHERE x.declaration IS NOT NULL RETURN properties(x) ORDER BY x.name")
    return {node["name"]: node for node in nodes.value()}


def network_runs(transaction: Transaction, name: str) -> dict[str, Row]:
    match = f"MATCH (x:{RUN} {{network: $name}}) WHERE x.id IS NOT NULL"
    runs = transaction.run(f"{match} RETURN properties(x) ORDER BY x.analysis", name=name).value()
    return {run["analysis"]: run for run in runs}


def called(name: str, names: Collection[str], *, exactly: bool = False) -> str:
    """The one stored network that the user means: unless `exactly`, in any letter case and with any gaps."""
    if not names:
        raise WestphaliaError(f"There is no network called {name!r}, nor any other. See `westphalia network add`.")
    if name in names:
        return name
    alike = [stored for stored in names if _letters(stored) == _letters(name)]
    if exactly or len(alike) != 1:
        raise unknown("network", name, names)
    return alike[0]


def read_stored(transaction: Transaction, name: str) -> StoredNetwork:
    nodes = network_nodes(transaction)
    name = called(name, nodes)
    ledger = transaction.run(f"MATCH (x:{LEDGER} {{network: $name}}) RETURN properties(x)", name=name).value()
    return StoredNetwork(
        node=nodes[name],
        held={element: read_held(transaction, name, element) for element in KEYS},
        ledger=ledger[0] if ledger else {},
        runs=network_runs(transaction, name),
    )


def read_predictions(transaction: Transaction, stored: StoredNetwork) -> pd.DataFrame:
    """By analysis and rank, with the user's own values on them too."""
    ties = [tie for tie in read_held(transaction, stored.node["name"], PREDICTED_TIE) if not tie.is_retired]
    table = pd.DataFrame([tie.key for tie in ties], columns=ENDS).astype(stored.tables[UNIT]["id"].dtype)
    for name in dict.fromkeys([*PREDICTION, *sorted({name for tie in ties for name in tie.properties})]):
        is_text = name in {"analysis", "run_id"} or (name == "period" and stored.declaration.period_type != "number")
        table[name] = _typed([tie.properties.get(name) for tie in ties], is_text=is_text)
    return table.sort_values(["analysis", "rank", *ENDS], ignore_index=True)


def read_held(transaction: Transaction, name: str, element: str) -> list[Held]:
    if element in {TIE, PREDICTED_TIE}:
        match = f"MATCH (a:{UNIT} {{network: $name}})-[x:{element}]->(b:{UNIT} {{network: $name}})"
        is_retired, key = "coalesce(x.retired = true, false)", ["a.id", "b.id"]
    else:
        match = f"MATCH (x:{element} {{network: $name}})"
        is_retired, key = f"x:{RETIRED}", [f"x.{part}" for part in KEYS[element]]
    rows = collect(transaction, match, ["elementId(x)", "properties(x)", is_retired, *key], name=name)
    return [Held(identity, tuple(parts), properties, retired) for identity, properties, retired, *parts in rows]


def _letters(name: str) -> str:
    return "".join(filter(str.isalnum, name.casefold()))


def _is_misfit(value: Any, periods: int | list[int] | None) -> bool:
    return isinstance(value, list) and len(value) != periods


def _first_without_numbers(rows: Sequence[Held], values: Sequence[Any]) -> Held | None:
    """The items of a stored list are all of one type."""
    items = (value[0] if isinstance(value, list) and value else value for value in values)
    return next((row for row, item in zip(rows, items, strict=True) if item != [] and type(item) not in NUMBERS), None)


def _by_period(values: Sequence[Any], sizes: Sequence[int]) -> list[Any]:
    """A relationship's single value holds in all its periods."""
    lists = (value if isinstance(value, list) else [value] * size for value, size in zip(values, sizes, strict=True))
    return list(chain.from_iterable(lists))


def _typed(values: Sequence[Any], *, is_text: bool | None = None) -> Any:
    """Floats if all are numbers or flags, and otherwise text. In a list, NaN and empty text stand for no value."""
    if not is_text and set(map(type, values)) <= NUMBERS:
        return np.array(values, np.float64)
    return pd.array([None if value in (None, "") or value != value else str(value) for value in values], dtype="str")
