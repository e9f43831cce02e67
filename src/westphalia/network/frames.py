"""A network from a table of pairs and a table of units.

Who is there in a period:

- With a table of units that has the time column, those with a row in it.
- Otherwise, without `fill`, those with a row in the pairs of that period.
- With `fill`, every unit in every period. But if none are listed and a unit with any row has many, so that one without
  rows cannot merely be isolated, each is there from its first row to its last.
"""

from itertools import product
from typing import get_args

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia.errors import WestphaliaError, unknown
from westphalia.network import periods
from westphalia.network.catalogue import Catalogue
from westphalia.network.columns import Columns, StoredColumn, as_numbers, column_variable
from westphalia.network.conversions import Tie
from westphalia.network.snapshot import Places
from westphalia.network.temporal import MOST_UNITS, Keys, TemporalNetwork
from westphalia.network.variable import Constant, Role, Variable
from westphalia.words import count, some

MANY_PARTNERS = 5
"""With so many on average, chance leaves under 1% of units without any."""
SIDES = (("1", "2"), ("_a", "_b"), ("_i", "_j"))
NAME = "name"
ONLY_PERIOD = 1


def network_from(
    pairs: pd.DataFrame, units: pd.DataFrame | None, columns: Columns, *, directed: bool, fill: float | None
) -> TemporalNetwork:
    keys = _keys(pairs, units, columns)
    units_change = units is not None and columns.time in units
    pairs = _with_keys(pairs, "pairs", [*keys.pair, keys.time], one_period=columns.time is None)
    if units is not None:
        units = _with_keys(units, "units", [keys.unit, keys.time] if units_change else [keys.unit], one_period=False)
    dated = [pairs, units] if units is not None and units_change else [pairs]
    timeline = periods.in_order(pd.concat([table[keys.time] for table in dated], ignore_index=True))
    ids = _ids(pairs, units, keys)
    period_of_pairs = timeline.get_indexer(pairs[keys.time])
    ends = np.stack([ids.get_indexer(pairs[end]) for end in keys.pair])
    notes = _gaps_in(timeline, keys)

    present = np.zeros((len(timeline), len(ids)), dtype=bool)
    present[period_of_pairs, ends] = True
    if units is not None and units_change:
        unit_rows = timeline.get_indexer(units[keys.time]), ids.get_indexer(units[keys.unit])
        present = _listed(present, unit_rows, timeline, ids, keys)
    elif units is not None and (fill is not None or columns.time is None):
        present[:] = True
    elif fill is not None and not present.all():
        is_dense = 2 * len(pairs) / (1 + directed) / present.sum() >= MANY_PARTNERS
        spans = np.logical_or.accumulate(present) & np.logical_or.accumulate(present[::-1])[::-1]
        present = spans if is_dense else np.ones_like(present)
        when = "from its first row to its last" if is_dense else "in every period"
        notes.append(f"Each unit is taken to be there {when}. Give `units` with the time column to say otherwise.")
    place = present.cumsum(axis=1) - 1

    if (loops := ends[0] == ends[1]).any():
        notes.append(f"Left out: {count(int(loops.sum()), 'row')} of a unit with itself.")
    values = pairs.drop(columns=[*keys.pair, keys.time, f"{NAME}1", f"{NAME}2"], errors="ignore")
    if not directed and (ends[0] > ends[1]).any():
        _refuse_sides(values.columns)
        ends = np.sort(ends, axis=0)
    kept = _one_row_each(np.vstack([period_of_pairs, ends]), pairs, values, ~loops, directed=directed)
    starts = np.searchsorted(period_of_pairs[kept], np.arange(len(timeline) + 1))
    places = tuple(place[period_of_pairs[kept], end[kept]] for end in ends)
    if not len(values.columns):
        values = values.assign(tie=1)
    if fill is not None and (early := [name for name in values if columns.roles.get(name) == "known"]):
        raise WestphaliaError(
            f"With `fill`, having a value of {early[0]} gives away that the pair has a row, so it cannot be known "
            "at the start of its period. Give every pair a row."
        )
    variables = []
    for name in values:
        numbers, declared = as_numbers(values[name].iloc[kept], fill)
        absent = np.nan if fill is None or declared["kind"] == "category" or name in columns.distances else fill
        stored = StoredColumn(starts, places, numbers, both_ways=not directed, fill=absent)
        variables.append(column_variable(name, "pair", columns, values=stored, symmetric=not directed, **declared))
    ties = [Tie(tie.name, (tie,), includes_zeros=fill != 0 and tie.kind != "flag") for tie in variables]

    names = None
    if units is not None:
        of_units, names = _unit_variables(units, keys, columns, timeline, ids, present)
        taken = {*keys.pair, *values.columns}
        if clashes := [unit.name for unit in of_units if {f"{unit.name}1", f"{unit.name}2"} & taken]:
            raise WestphaliaError(
                f"{clashes[0]}1 and {clashes[0]}2 would stand both for columns of `pairs` and for the two units' "
                f"{clashes[0]}. Rename or drop one of them."
            )
        variables += of_units
    available = [variable.name for variable in variables]
    if misnamed := {*columns.roles, *columns.hindsight, *columns.distances}.difference(available):
        raise unknown("column", min(misnamed), available)
    return TemporalNetwork(
        keys=keys,
        timeline=timeline,
        units=ids.to_numpy(),
        members=[np.flatnonzero(row) for row in present],
        variables=Catalogue(variables),
        directed=directed,
        names=names,
        ties=[tie for tie in ties if tie.attributes[0].kind != "category"],
        notes=notes,
    )


def _keys(pairs: pd.DataFrame, units: pd.DataFrame | None, columns: Columns) -> Keys:
    for table, name in ((pairs, "pairs"), (units, "units")):
        if not isinstance(table, pd.DataFrame) and (name == "pairs" or table is not None):
            raise WestphaliaError(f"`{name}` has to be a pandas DataFrame, not a {type(table).__name__}.")
    if isinstance(columns.pair, str) or len(set(columns.pair)) != 2:
        raise WestphaliaError('`pair` names the two columns of ids, as in pair=("sender", "receiver").')
    if units is not None and columns.unit is None:
        raise WestphaliaError("Say with `unit` which column of `units` has the ids.")
    for name, role in columns.roles.items():
        if role not in get_args(Role):
            raise unknown(f"role for {name}", role, get_args(Role))
    first, second = columns.pair
    stem = first[:-1].rstrip("_") if first[:-1] == second[:-1] else ""
    return Keys(unit=columns.unit or stem or "unit", pair=(first, second), time=columns.time or "period")


def _with_keys(table: pd.DataFrame, what: str, keys: list[str], *, one_period: bool) -> pd.DataFrame:
    """With text for column names, every key filled, and keys such as 100.0 as whole numbers."""
    table = table.rename(columns=str).dropna(how="all")
    if table.columns.has_duplicates:
        raise WestphaliaError(f"`{what}` has two columns called {table.columns[table.columns.duplicated()][0]}.")
    if one_period:
        if keys[-1] in table:
            raise WestphaliaError(f"`{what}` has a column {keys[-1]}. Pass time={keys[-1]!r}, or rename it.")
        table = table.assign(**{keys[-1]: ONLY_PERIOD})
    if table.empty:
        raise WestphaliaError(f"`{what}` has no rows.")
    for key in keys:
        if key not in table:
            raise unknown(f"column of `{what}`", key, table.columns)
        if missing := int(table[key].isna().sum()):
            raise WestphaliaError(f"In `{what}`, {key} is missing in {count(missing, 'row')}.")
        if table[key].dtype.kind in "iuf" and (table[key].to_numpy(np.float64) % 1 == 0).all():
            table = table.assign(**{key: table[key].astype(np.int64)})
    return table.reset_index(drop=True)


def _ids(pairs: pd.DataFrame, units: pd.DataFrame | None, keys: Keys) -> pd.Index:
    paired = pd.Index(np.concatenate([np.asarray(pairs[end].unique(), object) for end in keys.pair])).unique()
    listed = paired if units is None else pd.Index(np.asarray(units[keys.unit].unique(), object))
    if len({isinstance(unit, str) for unit in (*paired, *listed)}) > 1:
        raise WestphaliaError("Some ids are text and some are numbers. Give them all as one or the other.")
    if len(unlisted := paired.difference(listed)):
        raise WestphaliaError(f"`pairs` has ids that `units` lacks: {some(list(unlisted), 5)}.")
    if len(listed) > MOST_UNITS:
        raise WestphaliaError(f"A network has at most {MOST_UNITS:,} units, and this one has {len(listed):,}.")
    return listed.infer_objects().sort_values()


def _refuse_sides(names: pd.Index) -> None:
    """Undirected pairs are turned so that the lower id comes first, which would give `gdp1` to the wrong unit."""
    for name, (first, second) in product(names, SIDES):
        if name.endswith(first) and (other := name.removesuffix(first) + second) in names:
            raise WestphaliaError(
                f"{name} and {other} seem to describe the two units of a pair, which has no order here. Put them in "
                "`units` as one column, or make the network directed. If they describe the pair, rename one."
            )


def _gaps_in(timeline: pd.Index, keys: Keys) -> list[str]:
    if isinstance(timeline, pd.DatetimeIndex) and len(timeline) > 2 and not periods.frequency(timeline):
        return [f"{keys.time} is not evenly spaced: a lag is from the last earlier date, however long ago."]
    numbers = timeline.asi8 if isinstance(timeline, pd.PeriodIndex) else timeline.to_numpy()
    if numbers.dtype.kind != "i" or len(set(steps := np.diff(numbers))) < 2:
        return []
    after = int(steps.argmax())
    return [f"{keys.time} is not evenly spaced: the period before {timeline[after + 1]} is {timeline[after]}."]


def _listed(
    paired: NDArray[np.bool_], rows: tuple[Places, Places], timeline: pd.Index, ids: pd.Index, keys: Keys
) -> NDArray[np.bool_]:
    """(periods, units): who has a row in the table of units. Everyone who has one in the pairs must."""
    listed = np.zeros_like(paired)
    listed[rows] = True
    if len(absent := np.argwhere(paired & ~listed)):
        examples = [f"{ids[unit]} in {timeline[period]}" for period, unit in absent]
        raise WestphaliaError(f"`pairs` has a row where `units` has none for that {keys.time}: {some(examples, 5)}.")
    return listed


def _one_row_each(
    keys: NDArray[np.intp], table: pd.DataFrame, values: pd.DataFrame, usable: NDArray[np.bool_], *, directed: bool
) -> Places:
    """The rows in the order of their (parts, rows) keys, without repeats. Repeats that disagree are refused."""
    codes = np.ravel_multi_index(tuple(keys), tuple(keys.max(axis=1) + 1))
    order = np.flatnonzero(usable)[np.argsort(codes[usable], kind="stable")]
    repeats = np.flatnonzero(np.diff(codes[order]) == 0)
    earlier, later = (values.iloc[order[repeats + step]].reset_index(drop=True) for step in (0, 1))
    differ = ~((earlier == later).fillna(False) | (earlier.isna() & later.isna()))
    if differ.any(axis=None):
        row = int(differ.any(axis=1).argmax())
        where = table.drop(columns=values.columns, errors="ignore").iloc[order[repeats[row]]]
        hint = "" if directed else " If the order of the two matters, the network is directed."
        raise WestphaliaError(
            f"Two rows for {', '.join(f'{key} {value}' for key, value in where.items())} differ in "
            f"{differ.iloc[row].idxmax()}.{hint}"
        )
    return np.delete(order, repeats + 1)


def _unit_variables(
    units: pd.DataFrame, keys: Keys, columns: Columns, timeline: pd.Index, ids: pd.Index, present: NDArray[np.bool_]
) -> tuple[list[Variable], list[NDArray[np.object_]] | None]:
    """And each period's names."""
    changing = keys.time in units and columns.time is not None
    period = timeline.get_indexer(units[keys.time]) if changing else np.zeros(len(units), np.intp)
    unit = ids.get_indexer(units[keys.unit])
    values = units.drop(columns=[keys.unit, keys.time] if changing else [keys.unit])
    kept = _one_row_each(np.vstack([period, unit]), units, values, np.ones(len(units), bool), directed=True)
    period, unit, values = period[kept], unit[kept], values.iloc[kept]
    starts = np.searchsorted(period, np.arange(len(timeline) + 1))
    variables = []
    for name in values.columns.drop(NAME, errors="ignore"):
        numbers, declared = as_numbers(values[name], None)
        if changing:
            declared["values"] = StoredColumn(starts, (np.arange(len(kept)) - starts[period],), numbers)
        else:
            declared |= {"values": Constant(numbers), "role": "known"}
        variables.append(column_variable(name, "unit", columns, **declared))
    if NAME not in values or keys.unit == NAME:
        return variables, None
    names = np.where(values[NAME].isna(), ids[unit].astype(str), values[NAME].astype(str)).astype(object)
    return variables, np.split(names, starts[1:-1]) if changing else [names[row] for row in present]
