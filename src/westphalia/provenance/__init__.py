"""What a panel or a fit was made from."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import pyarrow as pa
import pyarrow.compute as pc

from westphalia import schema
from westphalia.provenance.checksums import ColumnChecksums
from westphalia.schema.elements import Row
from westphalia.states.years import Years


@dataclass(frozen=True)
class UserEdit:
    """A node or relationship that is not as its source gave it. It holds none of the source's values but the key."""

    element: str
    where: str
    change: Literal["changed", "deleted", "added"]
    values: Row
    """The user's, by property or, for a series, by year. None is a value that the user removed."""
    follows: bool
    """The user changed another row, and this follows from that."""
    years: Years | None
    """Those that it speaks of, before or after the edit. None if that cannot be told."""


@dataclass(frozen=True)
class Provenance:
    sources: Mapping[str, Row]
    """The `Source` nodes behind the inputs, the user's tables among them."""
    runs: Mapping[str, Row]
    """The `Run` nodes of the results among the inputs."""
    inputs: Mapping[str, pa.Table]
    """By label or relationship type, as read."""
    unedited: Mapping[str, pa.Table]
    """The same, as the sources gave them."""
    edits: Sequence[UserEdit]

    @cached_property
    def checksums(self) -> tuple[dict[str, str], dict[str, str]]:
        """Of the inputs as they were used, and as they would be without the edits."""
        used = _input_checksums(self.inputs)
        is_unedited = all(table is self.unedited[name] for name, table in self.inputs.items())
        return used, used if is_unedited else _input_checksums(self.unedited)


def _input_checksums(tables: Mapping[str, pa.Table]) -> dict[str, str]:
    """One for each property of a state-year, each series, and each other label or relationship type."""
    checksums: dict[str, str] = {}
    for name, table in tables.items():
        if name == schema.STATE_YEAR.name:
            by_column = ColumnChecksums().update(table).by_column()
            checksums |= {f"{name}.{column}": checksum for column, checksum in by_column.items()}
        elif name in {schema.DYAD_SERIES.name, schema.MONTHLY_SERIES.name}:
            for series in sorted(table["name"].unique().to_pylist()):
                rows = table.filter(pc.field("name") == series)
                checksums[f"{name}.{series}"] = ColumnChecksums().update(rows).whole()
        else:
            checksums[name] = ColumnChecksums().update(table).whole()
    return checksums
