"""A user's network as a table for each of its labels and types, and as a `TemporalNetwork` again.

Whatever the user called them, the keys are those of `networks.KEYS`. A value is a float or text.
"""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from westphalia.errors import WestphaliaError
from westphalia.network.frames import NAME, ONLY_PERIOD
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Role, Values, Variable
from westphalia.schema.networks import (
    ENDS,
    KEYS,
    PERIOD,
    TIE,
    UNIT,
    UNIT_PERIOD,
    Declaration,
    NetworkChoices,
    NetworkColumn,
    NetworkFile,
)
from westphalia.words import some

Tables = Mapping[str, pd.DataFrame]
"""By label or type."""
POSITION = "position"
MOST_UNIT_PERIODS = 1_000_000
"""Each is a node."""


def network_from(pairs: pd.DataFrame, units: pd.DataFrame | None, choices: NetworkChoices) -> TemporalNetwork:
    """From the user's own two tables. Choices that name no fitting variable are refused."""
    roles: dict[str, Role] = dict.fromkeys(choices.known, "known")
    if choices.outcome and choices.outcome in pairs:
        roles[choices.outcome] = "outcome"
    network = TemporalNetwork.from_frames(
        pairs,
        units,
        pair=(choices.pair[0], choices.pair[1]),
        unit=choices.unit,
        time=choices.time or None,
        directed=bool(choices.directed),
        fill=choices.fill,
        roles=roles,
        hindsight=choices.hindsight,
        distances=choices.distances,
    )
    for name in filter(None, (choices.tie, choices.outcome)):
        network.variables.find(name, "pair")
    if choices.label:
        network.variables.find(choices.label, "unit")
    return network


def declare(
    name: str, pairs: pd.DataFrame, units: pd.DataFrame | None, choices: NetworkChoices, files: dict[str, NetworkFile]
) -> tuple[Declaration, Tables]:
    """The user's two tables as the graph is to hold them, if they make a network."""
    network = network_from(pairs, units, choices)
    keys, period_type, periods = network.keys, *_stored_periods(network.timeline)
    ids = network.units if network.units.dtype.kind in "if" else network.units.astype(str).astype(object)
    given = {TIE: pairs if set(pairs) - {*keys.pair, keys.time} else pairs.assign(tie=1)}
    units_table: Any = None if units is None else UNIT_PERIOD if choices.time in units else UNIT
    given |= {} if units is None else {units_table: units}
    members = [network.members(position) for position in network.positions]
    if (present := sum(map(len, members))) > MOST_UNIT_PERIODS:
        raise WestphaliaError(
            f"Its {len(periods):,} periods have {present:,} units between them, and a stored network has at most "
            f"{MOST_UNIT_PERIODS:,}. Take longer periods, such as months in place of days."
        )
    tables = {
        UNIT: pd.DataFrame({"id": ids}),
        PERIOD: pd.DataFrame({"period": periods, POSITION: np.arange(1.0, len(periods) + 1)}),
        UNIT_PERIOD: pd.DataFrame(
            {"id": ids[np.concatenate(members)], "period": periods.repeat([len(present) for present in members])}
        ),
    }
    columns = []
    for element, frame in given.items():
        users_keys, stored = _users_keys(element, choices), {}
        for key, header in users_keys.items():
            labels, index = (periods, network.timeline) if key == "period" else (ids, pd.Index(network.units))
            stored[key] = labels[index.get_indexer(frame[header])]
        if element == TIE:
            stored.setdefault("period", np.full(len(frame), ONLY_PERIOD))
        for header in frame.columns.drop(list(users_keys.values())):
            column, values = _stored_column(frame[header], element)
            if column.stored_as in stored:
                raise WestphaliaError(f"Two columns would both be stored as {column.stored_as}. Rename one.")
            stored[column.stored_as] = values
            columns.append(column)
        tables[element] = pd.DataFrame(stored)
    if units_table == UNIT_PERIOD and NAME in tables[UNIT_PERIOD]:
        latest = tables[UNIT_PERIOD].iloc[np.argsort(network.timeline.get_indexer(given[UNIT_PERIOD][keys.time]))]
        tables[UNIT][NAME] = latest.groupby("id")[NAME].last().reindex(ids).to_numpy()
    declaration = Declaration(
        name=name, choices=choices, columns=columns, units_table=units_table, period_type=period_type, files=files
    )
    return declaration, in_order(tables, directed=network.directed)


def in_order(tables: Tables, *, directed: bool) -> Tables:
    """Sorted by their keys and without repeated rows. A pair without a direction has its lower id first."""
    ties = tables[TIE]
    if not directed:
        first, second = (ties[end] for end in ENDS)
        ordered = first <= second
        ties = ties.assign(start_id=first.where(ordered, second), end_id=second.where(ordered, first))
    positions = tables[PERIOD].drop_duplicates("period").set_index("period")[POSITION]

    def in_time(key: pd.Series) -> pd.Series:
        return key.map(positions) if key.name == "period" and key.dtype.kind == "O" else key

    return {
        element: table.drop_duplicates().sort_values(KEYS[element], key=in_time, ignore_index=True)
        for element, table in {**tables, TIE: ties}.items()
    }


def users_frame(declaration: Declaration, tables: Tables, element: str) -> pd.DataFrame:
    """An element's table with the user's own headers and periods."""
    table, keys = tables[element], _users_keys(element, declaration.choices)
    columns = {header: table[key] for key, header in keys.items()}
    if "period" in keys:
        columns[keys["period"]] = users_periods(table["period"], declaration, tables[PERIOD])
    declared = declaration.columns_of(element)
    for name in table.columns.drop(KEYS[element]):
        column, values = declared.get(name), table[name]
        if column and column.categories:
            values = pd.Categorical(values, list(dict.fromkeys([*column.categories, *values.dropna()])))
        columns.setdefault(column.name if column else name, values)
    return pd.DataFrame(columns)


def users_periods(stored: pd.Series, declaration: Declaration, periods: pd.DataFrame) -> pd.Series:
    if len(strangers := stored[~stored.isin(periods["period"])].unique()):
        raise WestphaliaError(
            f"The network {declaration.name} has values for {some(list(strangers), 3)}, and no {PERIOD} for that. "
            "Create one, or delete the values."
        )
    if declaration.period_type == "number":
        return stored
    if declaration.period_type == "text":
        order = periods.sort_values(POSITION, kind="stable")["period"]
        return stored.astype(pd.CategoricalDtype(list(order), ordered=True))
    codes, labels = stored.factorize()
    return pd.Series(labels.astype(declaration.period_type).take(codes), stored.index)


def stored_period(network: TemporalNetwork, labels: pd.Series) -> pd.Series:
    """As the graph holds these labels, which may also lie after the network's last period."""
    positions = network.timeline.get_indexer(labels)
    if (positions >= 0).all():
        return pd.Series(_stored_periods(network.timeline)[1][positions], labels.index)
    return labels if _stored_periods(network.timeline)[0] == "number" else labels.astype(str)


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


def loaded_properties(declaration: Declaration, element: str) -> set[str]:
    """Those that a load writes, besides the key."""
    latest_name = {NAME} & declaration.columns_of(UNIT_PERIOD).keys()
    return {
        *declaration.columns_of(element),
        *{UNIT: latest_name, PERIOD: {POSITION}, TIE: {"periods"}}.get(element, ()),
    }


def variables_on_nodes(network: TemporalNetwork, tables: Tables, **declared: Any) -> Iterator[Variable]:
    """A variable for each column of these nodes' tables. `declared` holds for them all."""
    periods = _stored_periods(network.timeline)[1]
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


def with_integers(frame: pd.DataFrame) -> pd.DataFrame:
    """In place of the floats of each column that has values, and only whole ones."""
    given = {name: column.dropna() for name, column in frame.select_dtypes(float).items()}
    whole = (
        name for name, values in given.items() if len(values) and ((values % 1 == 0) & (values.abs() < 2**53)).all()
    )
    return frame.astype(dict.fromkeys(whole, "Int64"))


def as_arrow(frame: pd.DataFrame) -> pa.Table:
    """With plain text, which is what checksums and the writers of files take."""
    table = pa.Table.from_pandas(frame, preserve_index=False)
    is_text = (pa.types.is_large_string(kind) or pa.types.is_dictionary(kind) for kind in table.schema.types)
    columns = [
        column.cast(pa.string()) if text else column for column, text in zip(table.columns, is_text, strict=True)
    ]
    return pa.table(columns, table.column_names)


def _members(network: TemporalNetwork) -> pd.DataFrame:
    """The key of each unit in each period, in the network's order."""
    members = [network.members(position) for position in range(len(network.timeline))]
    periods = _stored_periods(network.timeline)[1].repeat([len(present) for present in members])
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


def _users_keys(element: str, choices: NetworkChoices) -> dict[str, str]:
    """The user's header for each key. A network of one period has none for that."""
    headers = {**dict(zip(ENDS, choices.pair, strict=True)), "id": choices.unit, "period": choices.time}
    return {key: header for key in KEYS[element] if (header := headers[key])}


def _stored_periods(timeline: pd.Index) -> tuple[str, np.ndarray]:
    """Their type, and the labels as numbers or text."""
    if timeline.dtype.kind in "iuf" and timeline.is_monotonic_increasing:
        return "number", timeline.to_numpy()
    are_dates = isinstance(timeline, pd.DatetimeIndex | pd.PeriodIndex)
    return str(timeline.dtype) if are_dates else "text", timeline.astype(str).to_numpy(object)


def _stored_column(values: pd.Series, element: str) -> tuple[NetworkColumn, np.ndarray]:
    name = str(values.name)
    if values.dtype == object:
        values = values.convert_dtypes()
    if values.dtype.kind in "biuf":
        return NetworkColumn(name=name, element=element, is_text=False), values.to_numpy(np.float64, na_value=np.nan)
    coded = pd.Categorical(values.map(str, na_action="ignore") if values.dtype == object else values)
    labels = [str(label) for label in coded.categories]
    column = NetworkColumn(
        name=name, element=element, is_text=True, categories=() if labels == sorted(labels) else labels
    )
    return column, pd.array([label or None for label in labels], dtype="str").take(coded.codes, allow_fill=True)
