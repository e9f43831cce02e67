"""What was read from the graph: state-years, spells, and present-day countries."""

import hashlib
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, TypeVar

import numpy as np
import pandas as pd
import pyarrow as pa
from numpy.typing import NDArray

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Property, Series
from westphalia.schema.months import MonthlySeries
from westphalia.schema.table import to_frame
from westphalia.states.years import Years

T = TypeVar("T")
Arrays = dict[str, NDArray[Any]]
IDENTITY = ("ccode", "year", "name", "start_date", "end_date")
"""The state-year properties that are always read."""


@dataclass(frozen=True)
class History:
    """Tables as the graph holds them, by label or relationship type, each sorted by its key."""

    tables: Mapping[str, pa.Table]
    coverage: Mapping[str, Years]
    """The years that each loaded source covers. Outside them there is no data, which is not a zero."""
    added: Mapping[str, Property] = field(default_factory=dict)
    """The series that were read, and the `StateYear` properties that the schema does not declare."""
    monthly: Mapping[str, MonthlySeries] = field(default_factory=dict)
    """The monthly series that were read."""
    _derived: dict[object, Any] = field(default_factory=dict, repr=False, compare=False)

    def with_tables(self, tables: Mapping[str, pa.Table]) -> "History":
        """Another version of what was read, of which nothing is derived yet."""
        return replace(self, tables=tables, _derived={})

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

    @property
    def state_properties(self) -> dict[str, Property]:
        """Those of `StateYear` that were read, in the schema's order."""
        added = {name: stored for name, stored in self.added.items() if not isinstance(stored, Series)}
        described = {declared.name: declared for declared in schema.STATE_YEAR.properties} | added
        return {name: described[name] for name in described if name in self.tables[schema.STATE_YEAR.name].column_names}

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
        texts = {name: "".join(sorted(lines)) for name, lines in rows.items()}
        texts["coverage"] = repr(sorted(self.coverage.items()))
        if self.monthly:
            texts["months covered"] = repr(sorted(self.monthly.items()))
        return {name: hashlib.sha256(text.encode()).hexdigest()[:16] for name, text in texts.items()}
