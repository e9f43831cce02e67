"""A user's network as a table for each of its labels and types. `stored_network` is the way back.

Whatever the user called them, the keys are those of `networks.KEYS`. A value is a float or text.
"""

from collections.abc import Mapping
from typing import Any

import numpy as np
import pandas as pd
import pyarrow as pa

from westphalia.errors import WestphaliaError
from westphalia.network.frames import NAME, ONLY_PERIOD
from westphalia.network.temporal import TemporalNetwork
from westphalia.network.variable import Role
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
    keys, period_type, periods = network.keys, *stored_timeline(network.timeline)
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
        return pd.Series(stored_timeline(network.timeline)[1][positions], labels.index)
    return labels if stored_timeline(network.timeline)[0] == "number" else labels.astype(str)


def loaded_properties(declaration: Declaration, element: str) -> set[str]:
    """Those that a load writes, besides the key."""
    latest_name = {NAME} & declaration.columns_of(UNIT_PERIOD).keys()
    return {
        *declaration.columns_of(element),
        *{UNIT: latest_name, PERIOD: {POSITION}, TIE: {"periods"}}.get(element, ()),
    }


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


def _users_keys(element: str, choices: NetworkChoices) -> dict[str, str]:
    """The user's header for each key. A network of one period has none for that."""
    headers = {**dict(zip(ENDS, choices.pair, strict=True)), "id": choices.unit, "period": choices.time}
    return {key: header for key in KEYS[element] if (header := headers[key])}


def stored_timeline(timeline: pd.Index) -> tuple[str, np.ndarray]:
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
