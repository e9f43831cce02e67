"""Dyad-year and state-year panels, sliced from spells. Flags are 0 and 1, and what is not covered is null."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError, unknown
from westphalia.schema.elements import Property, Row
from westphalia.states.dyad_columns import DYAD_KEYS, KEY_PAIR, PAIR_COLUMNS, DyadColumn
from westphalia.states.history import IDENTITY, History, Reads
from westphalia.states.system import System
from westphalia.states.years import Years, YearsLike, select_years
from westphalia.words import count

PART = 4_000_000
"""Values in a part of a dyad panel."""


@dataclass(frozen=True)
class Described:
    about: Property
    sources: Collection[str]
    lagged: bool = False


@dataclass(frozen=True)
class Panel:
    parts: Callable[[], Iterator[pa.Table]]
    """Makes the rows a few years at a time, so that writing a file never needs them all in memory."""
    rows: int
    columns: Sequence[Described]
    notes: Sequence[str]
    """What the user should know before using it."""
    used: Collection[str]
    """The sources behind its columns and behind the choice of its rows."""
    sources: Mapping[str, Row] = field(default_factory=dict)
    """The `Source` nodes of those that are loaded."""
    edited: Collection[str] = ()
    """The columns that the user's edits to the graph have changed."""

    @cached_property
    def table(self) -> pa.Table:
        return pa.concat_tables(self.parts())


@dataclass(frozen=True)
class Design:
    """Which rows a panel has. The last five are for dyads only."""

    years: YearsLike = None
    lag: bool = False
    countries: Sequence[Mapping[int, int]] = ()
    """Each a state by year. If there are any, a row has to hold one of them."""
    directed: bool = False
    relevant: bool = False
    drop_joiners: bool = False
    drop_ongoing: bool = False
    reduced: bool = False

    @property
    def filters(self) -> list[DyadColumn]:
        needed = {"relevant": self.relevant, "mid_onset": self.drop_joiners or self.drop_ongoing}
        return [PAIR_COLUMNS[name] for name in needed if needed[name]] + [KEY_PAIR] * self.reduced

    def dyad_reads(self, columns: Sequence[DyadColumn]) -> Reads:
        counted = [PAIR_COLUMNS["mid_onset"]] if self.lag else []
        return Reads.union([Reads(("name",)), *(column.reads for column in (*columns, *self.filters, *counted))])


def dyad_panel(history: History, columns: Sequence[DyadColumn], design: Design, part_rows: int | None = None) -> Panel:
    """Rows by year and then by the two codes. Lags and peace years are taken before any row is filtered out.

    A part ends with the year in which it reaches `part_rows`, which by default depends on the number of columns.
    """
    years = select_years(design.years, history.years)
    if design.reduced and not KEY_PAIR.sources <= set(history.coverage):
        raise WestphaliaError("There are no key subgraphs yet. Run `westphalia analyze subgraphs`.")
    for source in {source for column in design.filters for source in column.sources} - set(history.coverage):
        raise WestphaliaError(f"This choice of rows needs the source {source}, which is not loaded.")
    described = [Described(key, ["states"]) for key in DYAD_KEYS]
    described += [Described(column.about, column.sources, design.lag and column.lagged) for column in columns]
    rows = {year: _rows(System(history, year), design) for year in years}
    used = {"states", *(source for column in (*columns, *design.filters) for source in column.sources)}
    notes = _coverage_notes(history, used, years)
    contiguity = history.coverage.get("contiguity")
    if PAIR_COLUMNS["relevant"] in (*columns, *design.filters) and contiguity and years.last > contiguity.last:
        notes.append(f"After {contiguity.last}, relevance carries that year's contiguity forward.")
    if design.reduced:
        notes.append(
            f"Only {history.coverage['subgraphs']} can have rows. "
            "The key subgraphs were chosen with each year's disputes, so these rows are selected on the outcome."
        )
    if "polity2" in (column.about.name for column in columns):
        notes.append(
            "The column polity2 is state 2's score, and polity1 is state 1's. Both hold what Polity calls polity2."
        )
    notes += _lag_notes(history, rows) if design.lag else []
    parts = partial(_dyad_parts, history, columns, rows, design.lag, part_rows or PART // len(described))
    return Panel(parts, sum(int(chosen.sum()) for chosen in rows.values()), described, notes, used)


def _dyad_parts(
    history: History, columns: Sequence[DyadColumn], rows: Mapping[int, NDArray[np.bool_]], lag: bool, part_rows: int
) -> Iterator[pa.Table]:
    header = [known.name for known in (*DYAD_KEYS, *(column.about for column in columns))]
    before, batches = System(history, min(rows) - 1), []
    for year, chosen in rows.items():
        system = System(history, year)
        i, j = np.nonzero(chosen)
        names = pa.array(system.column("name"), pa.string())
        arrays = [system.ccodes[i], system.ccodes[j], np.full(len(i), year), names.take(i), names.take(j)]
        for column in columns:
            matrix = system.borrow(before, column.matrix(before)) if lag and column.lagged else column.matrix(system)
            arrays.append(_array(matrix[chosen], column.about))
        batches.append(pa.record_batch(arrays, header))
        if sum(map(len, batches)) >= part_rows or year == max(rows):
            yield pa.Table.from_batches(batches)
            batches = []
        before = system


def _rows(system: System, design: Design) -> NDArray[np.bool_]:
    def holds(name: str) -> NDArray[np.bool_]:
        return PAIR_COLUMNS[name].matrix(system) == 1

    rows = system.dyads.copy() if design.directed else np.triu(system.dyads)
    if design.countries:
        chosen = np.isin(system.ccodes, [country.get(system.year, -1) for country in design.countries])
        rows &= chosen[:, None] | chosen
    if design.relevant:
        rows &= holds("relevant")
    if design.reduced:
        rows &= KEY_PAIR.matrix(system) == 1
    if design.drop_joiners:
        rows &= ~holds("joiner")
    if design.drop_ongoing:
        rows &= holds("mid_onset") | ~holds("mid_ongoing")
    return rows


def choose_state_columns(properties: Mapping[str, Property], names: Sequence[str] | None) -> list[Property]:
    """A result enters only by name, and `cow_name` by name or with `all`."""
    facts = [name for name, column in properties.items() if not column.result]
    groups = {"all": facts, "default": [name for name in facts if name != "cow_name"]}
    chosen = [*schema.STATE_YEAR.key, "name"]
    for name in names or ["default"]:
        if name not in {*properties, *groups}:
            raise unknown("state column", name, properties)
        chosen += [name] if name in properties else groups[name]
    return [properties[name] for name in dict.fromkeys(chosen)]


def state_panel(history: History, columns: Sequence[Property], design: Design) -> Panel:
    """Rows by state and then by year. A lag takes every column but the identifying ones from the year before."""
    years, table = select_years(design.years, history.years), history.tables[schema.STATE_YEAR.name]
    ccode, year = history.state_years["ccode"], history.state_years["year"]
    wanted = (years.first <= year) & (year <= years.last)
    if design.countries:
        wanted &= np.any([ccode == [country.get(each, -1) for each in year] for country in design.countries], axis=0)
    rows = np.flatnonzero(wanted)
    continues = (rows > 0) & (ccode[rows - 1] == ccode[rows]) & (year[rows - 1] == year[rows] - 1)
    arrays, described = [], []
    for known in columns:
        lagged = design.lag and known.name not in {*IDENTITY, "cow_name", "iso3"}
        values = table[known.name].take(pa.array(rows - 1, mask=~continues) if lagged else rows)
        owner = known.owner or ("states" if schema.STATE_YEAR.is_fact(known.name) else None)
        for about, part in _scalar(known, values):
            arrays.append(part)
            described.append(Described(about, [owner] if owner else [], lagged))
    used = {source for each in described for source in each.sources}
    notes = _coverage_notes(history, used, years)
    if design.lag and not continues.all():
        notes.append(f"No year before, so no covariates: {count(int((~continues).sum()), 'row')}.")
    whole = pa.table(arrays, [each.about.name for each in described])
    return Panel(lambda: iter([whole]), len(whole), described, notes, used)


def _scalar(known: Property, values: pa.ChunkedArray) -> list[tuple[Property, pa.ChunkedArray]]:
    if known.kind == "floats" and known.result:
        numbers = range(1, (pc.max(pc.list_value_length(values)).as_py() or 0) + 1)
        return [_item(known, values, at - 1, f"{known.name}_{at}", f"number {at}") for at in numbers]
    if known.kind != "point":
        return [(known, values.cast(pa.int64()) if known.kind == "flag" else values)]
    stem = known.name.removesuffix("_location")
    return [_item(known, values, at, f"{stem}_{part}", part) for at, part in enumerate(("longitude", "latitude"))]


def _item(known: Property, lists: pa.ChunkedArray, at: int, name: str, part: str) -> tuple[Property, pa.ChunkedArray]:
    padded = pc.list_slice(lists, at, at + 1, return_fixed_size_list=True)  # A user may have left a list short.
    return replace(known, name=name, kind="float", meaning=f"{known.meaning}: {part}"), pc.list_element(padded, 0)


def _array(values: NDArray[Any], about: Property) -> pa.Array:
    # 64 bits even for a flag: narrower integers overflow in silence when a user squares or scales them.
    missing = np.isnan(values)
    with np.errstate(invalid="ignore"):  # What a NaN is cast to does not matter, as it is masked.
        typed = values.astype(np.float64 if about.kind == "float" else np.int64, copy=False)
    valid = pa.py_buffer(np.packbits(~missing, bitorder="little")) if missing.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(typed.dtype), len(typed), [valid, pa.py_buffer(typed)])


def _coverage_notes(history: History, sources: Collection[str], years: Years) -> list[str]:
    covered = {name: history.coverage.get(name) for name in sorted(sources)}
    short = [
        f"{name} {span}" for name, span in covered.items() if span and not (years.first in span and years.last in span)
    ]
    absent = [name for name, span in covered.items() if not span]
    notes = [f"Values are missing, not 0, outside a source's years: {', '.join(short)}."] if short else []
    return notes + ([f"Not loaded, so their columns are empty: {', '.join(absent)}."] if absent else [])


def _lag_notes(history: History, rows: Mapping[int, NDArray[np.bool_]]) -> list[str]:
    newcomers, onsets = 0, {}
    for year, chosen in rows.items():
        system, before = System(history, year), System(history, year - 1)
        if (new := chosen & np.isnan(system.borrow(before, before.dyads.astype(float)))).any():
            newcomers += int(new.sum())
            onsets[year] = int((PAIR_COLUMNS["mid_onset"].matrix(system)[new] == 1).sum())
    first_year = history.years.first
    total, at_start = sum(onsets.values()), onsets.get(first_year, 0)
    causes = f": {total - at_start} as a state enters the system, and {at_start} in {first_year}" if at_start else ""
    note = f"No year before, so no covariates: {count(newcomers, 'row')}. They hold {count(total, 'onset')}{causes}."
    return [note] if newcomers else []
