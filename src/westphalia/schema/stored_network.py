"""A user's network as a `TemporalNetwork` again, from its tables in the graph and what was set there by hand."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from westphalia.errors import WestphaliaError
from westphalia.network.frames import NAME
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Values, Variable
from westphalia.schema.network_tables import POSITION, Tables, network_from, stored_timeline, users_frame
from westphalia.schema.networks import (
    ENDS,
    KEYS,
    PERIOD,
    TIE,
    UNIT,
    UNIT_PERIOD,
    Declaration,
)
from westphalia.words import some


def network_of(declaration: Declaration, tables: Tables, loaded: Tables) -> TemporalNetwork:
    """The two tables that the user gave make it. What was set on other nodes since they were `loaded` lies on top."""
    units = users_frame(declaration, tables, declaration.units_table) if declaration.units_table else None
    network = network_from(users_frame(declaration, tables, TIE), units, declaration.choices)
    if declaration.units_table != UNIT_PERIOD:
        _refuse_deleted_members(network, declaration, tables[UNIT_PERIOD], loaded[UNIT_PERIOD])
    by_hand = {element: _set_by_hand(element, tables, loaded) for element in (UNIT, UNIT_PERIOD, PERIOD)}
    if declaration.units_table == UNIT:
        del by_hand[UNIT]
    elif declaration.units_table == UNIT_PERIOD:
        # These are in the network already, but a correction for one period has to go above one for the whole unit.
        by_hand[UNIT_PERIOD] = by_hand[UNIT_PERIOD].filter([*by_hand[UNIT], "period"])
    headers = {column.stored_as: column.name for column in declaration.columns}
    for variable in variables_on_nodes(network, by_hand):
        name = headers.get(variable.name, variable.name)
        below = next((other for other in network.variables.declared(variable.level) if other.name == name), None)
        network = network.with_variables(variable if below is None else _overlaid(below, variable))
    return _renamed(network, [by_hand[element] for element in (UNIT, UNIT_PERIOD) if NAME in by_hand.get(element, ())])


def variables_on_nodes(network: TemporalNetwork, tables: Tables, **declared: Any) -> Iterator[Variable]:
    """A variable for each column of these nodes' tables. `declared` holds for them all."""
    periods = stored_timeline(network.timeline)[1]
    for element, table in tables.items():
        values = table.set_index(KEYS[element]).drop(columns=POSITION if element == PERIOD else NAME, errors="ignore")
        if not len(values.columns):
            continue
        rows = pd.DataFrame({"id": network.units}) if element == UNIT else _members(network)
        rows = rows.join(values, on=KEYS[element])
        if "period" in rows:
            rows["period"] = pd.Index(periods).get_indexer(rows["period"])
        # A network of just these units types the columns, and its arrays are in the same order.
        loop = pd.DataFrame({**dict.fromkeys(ENDS, rows["id"][:1]), "period": 0})
        helper = TemporalNetwork.from_frames(loop, rows, pair=(ENDS[0], ENDS[1]), unit="id", time="period")
        for variable in helper.variables.declared("unit"):
            yield replace(_of_a_period(variable) if element == PERIOD else variable, **declared)


def _members(network: TemporalNetwork) -> pd.DataFrame:
    """The key of each unit in each period, in the network's order."""
    members = [network.members(position) for position in range(len(network.timeline))]
    periods = stored_timeline(network.timeline)[1].repeat([len(present) for present in members])
    return pd.DataFrame({"id": network.units[np.concatenate(members)], "period": periods})


def _refuse_deleted_members(
    network: TemporalNetwork, declaration: Declaration, present: pd.DataFrame, loaded: pd.DataFrame
) -> None:
    """Without a table of units by period, the nodes only follow from who is there, and do not decide it."""
    now, before, members = (table.set_index(KEYS[UNIT_PERIOD]).index for table in (present, loaded, _members(network)))
    if len(deleted := before.difference(now).intersection(members)):
        places = some([f"{unit} in {period}" for unit, period in deleted], 3)
        raise WestphaliaError(
            f"In {declaration.name}, the {UNIT_PERIOD} of {places} was deleted, but the tables still have the unit "
            "there. Create it again, or add the network with --units that have periods, which say who is there when."
        )


def _set_by_hand(element: str, tables: Tables, loaded: Tables) -> pd.DataFrame:
    """An element's table with only the values that were not loaded, and the columns that have any."""
    now, before = (table[element].set_index(KEYS[element]) for table in (tables, loaded))
    return now.where(now != before.reindex_like(now)).dropna(axis="columns", how="all").reset_index()


def _overlaid(below: Variable, above: Variable) -> Variable:
    """The first, with the values of the second wherever that has one."""
    if (below.kind == "category") != (above.kind == "category"):
        raise WestphaliaError(
            f"{below.name} is text on one of {UNIT} and {UNIT_PERIOD}, and a number on the other. Make them alike."
        )
    categories = tuple(dict.fromkeys([*below.categories, *above.categories]))
    codes = np.array([categories.index(label) for label in above.categories])

    def values(snapshot: Snapshot) -> Values:
        overlaid, given = np.array(below.values(snapshot), np.float64), above.values(snapshot)
        is_given = ~np.isnan(given)
        overlaid[is_given] = codes[given[is_given].astype(np.intp)] if categories else given[is_given]
        return overlaid

    kind = max(below.kind, above.kind, key=["flag", "integer", "float", "category"].index)
    return replace(below, values=values, kind=kind, categories=categories)


def _renamed(network: TemporalNetwork, tables: Sequence[pd.DataFrame]) -> TemporalNetwork:
    """With the names in these tables of nodes. A later table goes above an earlier one."""
    if not tables or network.keys.unit == NAME:
        return network
    rows, positions = _members(network), range(len(network.timeline))
    given = [names for names in map(network.names, positions) if names is not None]
    names = np.concatenate(given) if given else rows["id"].astype(str).to_numpy(object)
    for table in tables:
        corrected = rows.merge(table.filter([*rows, NAME]), "left")[NAME]
        names = np.where(corrected.isna(), names, corrected.astype(str).to_numpy(object))
    members = [network.members(position) for position in positions]
    return TemporalNetwork(
        keys=network.keys,
        timeline=network.timeline,
        units=network.units,
        members=members,
        variables=network.variables,
        directed=network.directed,
        names=np.split(names, np.cumsum([len(present) for present in members])[:-1]),
        ties=network.ties,
        notes=network.notes,
    )


def _of_a_period(of_all_units: Variable) -> Variable:
    return replace(of_all_units, level="period", values=lambda snapshot: of_all_units.values(snapshot)[0])
