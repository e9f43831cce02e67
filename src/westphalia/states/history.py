"""What was read from the graph: state-years, spells, and present-day countries."""

import hashlib
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from functools import cached_property
from itertools import chain
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.table import to_frame
from westphalia.states.years import Years

T = TypeVar("T")
Arrays = dict[str, NDArray[Any]]
IDENTITY = ("ccode", "year", "name", "start_date", "end_date")
"""The state-year properties that are always read."""


@dataclass(frozen=True)
class Reads:
    """What to read from the graph. State-years come with any column, relationship or series."""

    columns: tuple[str, ...] = ()
    """Properties of `StateYear`."""
    relationships: tuple[Relationship, ...] = ()
    """Relationships that start at a `State` or a `StateYear`."""
    indicators: tuple[str, ...] = ()
    """World Bank codes."""
    series: tuple[str, ...] = ()
    """Names in `DYAD_SERIES`."""
    countries: bool = False
    """The countries and their borders."""
    years: tuple[str, ...] = ()
    """Properties of `Year`."""
    own_pair_columns: tuple[str, ...] = ()
    """Dyad columns that only the graph can resolve, as they may come from a user's data."""
    with_months: tuple[Relationship, ...] = ()
    """Those of `relationships` whose months are wanted too."""

    @staticmethod
    def union(parts: Iterable["Reads"]) -> "Reads":
        listed = list(parts)
        lists = {
            each.name: tuple(dict.fromkeys(chain.from_iterable(getattr(part, each.name) for part in listed)))
            for each in fields(Reads)
            if each.name != "countries"
        }
        return Reads(countries=any(part.countries for part in listed), **lists)

    @property
    def needs_states(self) -> bool:
        return bool(self.columns or self.relationships or self.series or self.own_pair_columns)

    @property
    def owners(self) -> set[str]:
        """The sources and analyses that write these inputs, as far as the schema knows."""
        declared = [schema.STATE_YEAR[name] for name in self.columns if name in schema.STATE_YEAR]
        declared += [schema.YEAR[name] for name in self.years]
        owners = {column.owner for column in declared if column.owner}
        owners.update(owner for relationship in self.relationships for owner in relationship.owners)
        if self.needs_states:
            owners.update(schema.STATE_YEAR.owners)
        owners.update(
            schema.BORDERS.owners if self.countries else (), (f"worldbank:{code}" for code in self.indicators)
        )
        return owners


@dataclass(frozen=True)
class History:
    """Tables as the graph holds them, by label or relationship type, each sorted by its key."""

    tables: Mapping[str, pa.Table]
    coverage: Mapping[str, Years]
    """The years that each loaded source covers. Outside them there is no data, which is not a zero."""
    added: Mapping[str, Property] = field(default_factory=dict)
    """The user's properties and series behind `Reads.own_pair_columns`."""
    _derived: dict[object, Any] = field(default_factory=dict, repr=False, compare=False)

    def frame(self, name: str) -> pd.DataFrame:
        return to_frame(self.tables[name])

    def arrays(self, name: str) -> Arrays:
        """A table as NumPy columns. Flags are 0 and 1, and numbers with gaps are floats with NaN."""
        if name not in self._derived:
            table = self.tables[name]
            self._derived[name] = {
                column: (values.cast(pa.int8()) if values.type == pa.bool_() else values).to_numpy()
                for column, values in zip(table.column_names, table.columns, strict=True)
            }
        return self._derived[name]

    def derive(self, compute: Callable[["History"], T]) -> T:
        """What `compute` makes of the whole history, computed once."""
        if compute not in self._derived:
            self._derived[compute] = compute(self)
        return self._derived[compute]

    @cached_property
    def state_years(self) -> Arrays:
        state_years = self.arrays(schema.STATE_YEAR.name)
        if not len(state_years["year"]):
            raise WestphaliaError("The graph holds no states yet. Run `westphalia refresh` first.")
        return state_years

    @cached_property
    def years(self) -> Years:
        return Years(int(self.state_years["year"].min()), int(self.state_years["year"].max()))

    @cached_property
    def ccodes(self) -> NDArray[np.int64]:
        """Every state that ever existed, ascending."""
        return np.unique(self.state_years["ccode"])

    def numbers(self, name: str) -> NDArray[Any]:
        """(state-years,): a `StateYear` property that has to be numeric."""
        if self.state_years[name].dtype.kind not in "iuf":
            raise WestphaliaError(f"StateYear.{name} does not hold numbers.")
        return self.state_years[name]

    def by_year(self, names: Sequence[str]) -> pd.DataFrame:
        """These `Year` properties, for the years that have them all."""
        return self.frame(schema.YEAR.name).set_index("year")[list(names)].dropna()

    def covers(self, source: str, year: int) -> bool:
        return source in self.coverage and year in self.coverage[source]

    def hashes(self) -> dict[str, str]:
        """A hash of each table's values and of the coverage."""
        import polars  # Its JSON takes a tenth of the time of Python's own text.

        # Sorted, because rows that differ only in a list have no order of their own.
        rows = {name: polars.DataFrame(table).write_ndjson().splitlines() for name, table in self.tables.items()}
        texts = {name: "".join(sorted(own)) for name, own in rows.items()}
        texts["coverage"] = repr(sorted(self.coverage.items()))
        return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}
