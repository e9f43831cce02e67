"""`fact_dyad_year`: the directed panel with its default columns. State 1 is the state, and state 2 the partner.

A user's tables can make it a thousand columns wide, so it is made in slices of a fixed number of cells. Our columns
come from the panel. A user's properties are looked up in `fact_state_year`. Each series is laid out along the rows
once, alone, and waits on disk.
"""

import itertools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path

import numpy as np
import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq

from westphalia import schema
from westphalia.network.variable import Variable
from westphalia.output import parquet
from westphalia.publish.contents import Contents
from westphalia.publish.star.facts import state_years
from westphalia.publish.star.rows import OWN, Layout, Repeated, Rows, labelled, meaning_of, public_names
from westphalia.states import labels
from westphalia.states.catalogue import is_ours
from westphalia.states.history import History
from westphalia.states.panel import Design, describe, dyad_panel
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of

PART_ROWS = 100_000
ONLY_FOR_MODELS = {"peace_years_squared", "peace_years_cubed"}
SOURCES_IN_FULL = {"mic", "icb", "rivalries"}
"""All their columns are here although a default panel lacks them, and are empty until the source is loaded."""
COLUMNS_ONCE_LOADED = {"min_distance", "alliance_similarity", "trade_dependence"}
"""A default panel lacks these too. They are here only while the graph has their source."""
KEYS = {"ccode1": "ccode", "ccode2": "partner_ccode", "year": "year", "name1": "state", "name2": "partner"}
MEANINGS = {
    "state": "The state's name in that year",
    "partner": "The partner's name in that year",
    "contiguity_label": "contiguity in words",
}
Columns = Mapping[str, Variable]
"""By their names in this table."""


def dyad_years(contents: Contents) -> Rows:
    columns = _named([*contents.catalogue.dyad_columns(None, directed=True), *_beyond_the_default(contents)])
    of_states = {
        name: column for name, column in columns.items() if name.startswith(OWN) and reads_of([column]).columns
    }
    of_series = {name: column for name, column in columns.items() if reads_of([column]).series}
    ours = {name: column for name, column in columns.items() if name not in of_states and name not in of_series}
    states = state_years(contents).frame if of_states else pl.DataFrame()
    assert isinstance(states, pl.DataFrame)
    size = parquet.rows_per_part(len(KEYS) + len(columns))

    def parts() -> Iterator[pl.DataFrame]:
        series = _series_slices(contents, of_series, size)
        for part in _slices(contents.history, ours, size):
            frame = pl.DataFrame(part)
            frame = frame.hstack([*next(series), *_looked_up(states, frame, of_states)])
            yield frame[[*KEYS.values(), *columns]].with_columns(
                labelled("hostility", labels.HOSTILITY | {0: "no dispute"}),
                labelled("contiguity", labels.CONTIGUITY),
                is_primary=pl.col("ccode") < pl.col("partner_ccode"),
                dyad_year_key=(pl.col("ccode") * 10_000 + pl.col("partner_ccode")) * 10_000 + pl.col("year"),
            )

    in_states = public_names(states.columns, "state_year_key")
    repeated = {name: Repeated(_code_of(column), in_states[_source_of(column)]) for name, column in of_states.items()}
    return Rows(parts(), MEANINGS | {name: _meaning(column) for name, column in columns.items()}, repeated)


def _beyond_the_default(contents: Contents) -> Iterator[Variable]:
    for column in filter(is_ours, contents.catalogue.listed_columns):
        has_arrived = column.name in COLUMNS_ONCE_LOADED and column.source in contents.sources
        if (column.source in SOURCES_IN_FULL or has_arrived) and contents.can_compute(column):
            yield column


def _named(columns: Sequence[Variable]) -> Columns:
    named: dict[str, Variable] = {}
    for column in columns:
        name = column.name
        if name in ONLY_FOR_MODELS:
            continue
        if not is_ours(column):
            is_a_side = bool(reads_of([column]).columns)
            is_a_fact = is_a_side and schema.STATE_YEAR.is_fact(name[:-1])
            if is_a_side:
                name = f"{'state' if name[-1] == '1' else 'partner'}_{name[:-1]}"
            name = name if is_a_fact else OWN + name
        while name in named:  # A series may be called `state_x` beside the property `x`.
            name += "_own"
        named[name] = column
    return named


def _meaning(column: Variable) -> str:
    words = re.sub(
        "[Ss]tate 2", "the partner", re.sub("[Ss]tate 1", "the state", meaning_of(describe(column, lag=False).about))
    )
    return words[:1].upper() + words[1:]


def _slices(history: History, columns: Columns, size: int) -> Iterator[pa.Table]:
    """The panel, cut in the same places whatever its columns."""
    for part in dyad_panel(history, list(columns.values()), Design(directed=True), PART_ROWS).parts():
        named = part.rename_columns([*KEYS.values(), *columns])
        yield from (named.slice(start, size) for start in range(0, max(len(part), 1), size))


def _code_of(column: Variable) -> str:
    return "ccode" if column.name[-1] == "1" else "partner_ccode"


def _source_of(column: Variable) -> str:
    return OWN + reads_of([column]).columns[0]


def _looked_up(states: pl.DataFrame, dyads: pl.DataFrame, columns: Columns) -> list[pl.Series]:
    """`states` is in the order of its key."""
    if not columns:
        return []
    keys = states["state_year_key"].to_numpy()
    rows = {
        code: pl.Series(np.searchsorted(keys, (dyads[code] * 10_000 + dyads["year"]).to_numpy()), dtype=pl.UInt32)
        for code in {_code_of(column) for column in columns.values()}
    }
    return [states[_source_of(column)].gather(rows[_code_of(column)]).alias(name) for name, column in columns.items()]


def _series_slices(contents: Contents, columns: Columns, size: int) -> Iterator[list[pl.Series]]:
    """These columns for one slice after another."""
    path = contents.scratch / "series.arrow"
    batches, types = _spool_series(contents, columns, size, path)
    with pa.OSFile(str(path)) as file:
        spool = pa.ipc.open_file(file)
        for at in itertools.count():
            yield [pl.Series(name, spool.get_batch(batches[name][at])[0].cast(types[name])) for name in columns]


def _spool_series(
    contents: Contents, columns: Columns, size: int, path: Path
) -> tuple[dict[str, list[int]], dict[str, pa.DataType]]:
    """Write each slice of each column as a batch of floats. Gives each column's batches by number, and its type."""
    together: dict[tuple[str, ...], dict[str, Variable]] = defaultdict(dict)
    for name, column in columns.items():
        together[reads_of([column]).series][name] = column
    batches: dict[str, list[int]] = defaultdict(list)
    types, numbers, floats = {}, itertools.count(), pa.schema({"value": pa.float64()})
    with pa.ipc.new_file(str(path), floats, options=pa.ipc.IpcWriteOptions(compression="lz4")) as spool:
        for made_of_them in together.values():
            for part in _slices(_with_series(contents, reads_of(made_of_them.values())), made_of_them, size):
                for name in made_of_them:
                    spool.write_batch(pa.record_batch([part[name].combine_chunks().cast(pa.float64())], floats))
                    batches[name].append(next(numbers))
                    types[name] = part[name].type
    return batches, types


def _with_series(contents: Contents, reads: Reads) -> History:
    """Each series has row groups of its own, so the others are not read."""
    with contents.graph_files[schema.DYAD_SERIES.name].path.open("rb") as file:
        series = pq.read_table(file, filters=[("name", "in", reads.series)])
    states = contents.history.tables[schema.STATE_YEAR.name]
    states = states.select([name for name in states.column_names if name in schema.STATE_YEAR or name in reads.columns])
    tables = {**contents.history.tables, schema.STATE_YEAR.name: states, schema.DYAD_SERIES.name: series}
    return History(tables, contents.history.coverage)


LAYOUT = Layout(
    "fact_dyad_year", "A state and a partner in a year in which both were members.", "dyad_year_key", dyad_years
)
