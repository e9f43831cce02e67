"""Dyad-year and state-year panels, sliced from spells. Flags are 0 and 1, and what is not covered is null."""

from collections.abc import Callable, Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property, partial
from typing import Any

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.network.as_of import existed
from westphalia.network.panel import pair_columns
from westphalia.network.snapshot import Snapshot
from westphalia.network.variable import Variable
from westphalia.schema.elements import Property, Row
from westphalia.states.catalogue import DYAD_KEYS, built_in
from westphalia.states.history import History
from westphalia.states.network import StateNetwork
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of, sources_of
from westphalia.states.years import Years, YearsLike
from westphalia.words import count

PART = 4_000_000
"""Values in a part of a dyad panel."""


@dataclass(frozen=True)
class Described:
    about: Property
    sources: Collection[str]
    lagged: bool = False
    period: str = "year"
    """What a row spans, and so what a lag does."""
    years_late: int = 0
    """A yearly column in a monthly panel is of the year before."""

    @property
    def limiting_sources(self) -> Collection[str]:
        """Those outside whose years it is missing."""
        return ["states"] if self.about.every_year else self.sources


def describe(variable: Variable, *, lag: bool) -> Described:
    """A variable as a panel's column. A category is written as text."""
    kind = "text" if variable.kind == "category" else variable.kind
    reads = reads_of([variable])
    unlimited = {declared.name for declared in schema.STATE_YEAR.properties if declared.every_year}
    every_year = bool(reads.columns) and reads == Reads(tuple(name for name in reads.columns if name in unlimited))
    about = Property(variable.name, kind, variable.meaning, variable.unit, every_year=every_year)
    return Described(about, sources_of(variable), lagged=lag and variable.role == "covariate")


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
    def filters(self) -> list[Variable]:
        """The columns that choose the rows."""
        wanted = {
            "relevant": self.relevant,
            "mid_onset": self.drop_joiners or self.drop_ongoing,
            "key_pair": self.reduced,
        }
        return [built_in()[name] for name in wanted if wanted[name]]

    def dyad_reads(self, columns: Sequence[Variable]) -> Reads:
        counted = [built_in()["mid_onset"]] if self.lag else []
        return Reads.union([Reads(("name",)), reads_of([*columns, *self.filters, *counted])])

    def applied(self, network: StateNetwork) -> StateNetwork:
        """The network with just these rows."""
        self.check_sources(network.history)
        network = network.between(self.years).where(self._keeps)
        return network.as_directed() if self.directed else network

    def check_sources(self, history: History) -> None:
        """Refuse a choice of rows whose source is not loaded."""
        if self.reduced and "subgraphs" not in history.coverage:
            raise WestphaliaError("There are no key subgraphs yet. Run `westphalia analyze subgraphs`.")
        if absent := sorted(set().union(*map(sources_of, self.filters)) - set(history.coverage)):
            raise WestphaliaError(f"This choice of rows needs the source {absent[0]}, which is not loaded.")

    def _keeps(self, snapshot: Snapshot) -> NDArray[np.bool_]:
        def holds(name: str) -> NDArray[np.bool_]:
            return snapshot.unmasked(built_in()[name]) == 1

        rows = np.ones_like(snapshot.pairs)
        if self.countries:
            chosen = np.isin(snapshot.units, [country.get(snapshot.period, -1) for country in self.countries])
            rows &= chosen[:, None] | chosen
        if self.relevant:
            rows &= holds("relevant")
        if self.reduced:
            rows &= holds("key_pair")
        if self.drop_joiners:
            rows &= ~holds("joiner")
        if self.drop_ongoing:
            rows &= holds("mid_onset") | ~holds("mid_ongoing")
        return rows


def dyad_panel(history: History, columns: Sequence[Variable], design: Design, part_rows: int | None = None) -> Panel:
    """Rows by year and then by the two codes. Lags and peace years are taken before any row is filtered out.

    A part ends with the year in which it reaches `part_rows`, which by default depends on the number of columns.
    """
    network, names = design.applied(history.derive(_network_for_panels)), {column.name for column in columns}
    # Relevance chooses rows, so it is judged in the row's own year.
    columns = [replace(column, role="known") if column.name == "relevant" else column for column in columns]
    described = [Described(key, ["states"]) for key in DYAD_KEYS]
    described += [describe(column, lag=design.lag) for column in columns]
    used = {"states"}.union(*map(sources_of, (*columns, *design.filters)))
    notes = coverage_notes(
        history, [*described, *(describe(column, lag=False) for column in design.filters)], network.years
    )
    contiguity = history.coverage.get("contiguity")
    if (design.relevant or "relevant" in names) and contiguity and network.years.last > contiguity.last:
        notes.append(f"After {contiguity.last}, relevance carries that year's contiguity forward.")
    if design.reduced:
        notes.append(
            f"Only {history.coverage['subgraphs']} can have rows. "
            "The key subgraphs were chosen with each year's disputes, so these rows are selected on the outcome."
        )
    if "polity2" in names:
        notes.append(
            "The column polity2 is state 2's score, and polity1 is state 1's. Both hold what Polity calls polity2."
        )
    if design.lag:
        notes += _lag_notes(network)
    parts = partial(_dyad_parts, network, columns, design.lag, part_rows or PART // len(described))
    return Panel(parts, sum(int(snapshot.rows.sum()) for snapshot in network), described, notes, used)


def _network_for_panels(history: History) -> StateNetwork:
    """One for all panels of a history, so that a later one need not count peace years from the start again."""
    network = StateNetwork(history)
    network.checkpoints = {}
    return network


def _dyad_parts(network: StateNetwork, columns: Sequence[Variable], lag: bool, part_rows: int) -> Iterator[pa.Table]:
    header, batches = [key.name for key in DYAD_KEYS] + [column.name for column in columns], []
    for snapshot in network:
        i, j = np.nonzero(snapshot.rows)
        names = pa.array(snapshot.names, pa.string())
        arrays = [snapshot.units[i], snapshot.units[j], np.full(len(i), snapshot.period), names.take(i), names.take(j)]
        arrays += map(as_arrow, pair_columns(snapshot, columns, lag=lag), columns)
        batches.append(pa.record_batch(arrays, header))
        if sum(map(len, batches)) >= part_rows or snapshot.position == network.positions[-1]:
            yield pa.Table.from_batches(batches)
            batches = []


def as_arrow(values: NDArray[Any], variable: Variable) -> pa.Array:
    """With null for NaN."""
    # 64 bits even for a flag: narrower integers overflow in silence when a user squares or scales them.
    missing = np.isnan(values)
    with np.errstate(invalid="ignore"):  # What a NaN is cast to does not matter, as it is masked.
        typed = values.astype(np.float64 if variable.kind == "float" else np.int64, copy=False)
    valid = pa.py_buffer(np.packbits(~missing, bitorder="little")) if missing.any() else None
    return pa.Array.from_buffers(pa.from_numpy_dtype(typed.dtype), len(typed), [valid, pa.py_buffer(typed)])


def coverage_notes(history: History, columns: Sequence[Described], years: Years) -> list[str]:
    sources = {source for column in columns for source in column.sources}
    limiting = {source for column in columns for source in column.limiting_sources}
    covered = {name: history.coverage.get(name) for name in sorted(sources)}
    short = [
        f"{name} {span}"
        for name, span in covered.items()
        if span and name in limiting and not (years.first in span and years.last in span)
    ]
    absent = [name for name, span in covered.items() if not span]
    notes = [f"Values are missing, not 0, outside a source's years: {', '.join(short)}."] if short else []
    return notes + ([f"Not loaded, so their columns are empty: {', '.join(absent)}."] if absent else [])


def _lag_notes(network: StateNetwork) -> list[str]:
    newcomers, onsets = 0, {}
    for snapshot in network:
        if (new := snapshot.rows & ~existed(snapshot)).any():
            newcomers += int(new.sum())
            onsets[snapshot.period] = int((snapshot.unmasked(built_in()["mid_onset"])[new] == 1).sum())
    first_year = network.history.years.first
    total, at_start = sum(onsets.values()), onsets.get(first_year, 0)
    causes = f": {total - at_start} as a state enters the system, and {at_start} in {first_year}" if at_start else ""
    note = f"No year before, so no covariates: {count(newcomers, 'row')}. They hold {count(total, 'onset')}{causes}."
    return [note] if newcomers else []
