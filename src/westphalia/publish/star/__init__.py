"""The star schema: the graph as dimensions and facts, for people who know neither Cypher nor COW's codes."""

from pathlib import Path

import pyarrow as pa

from westphalia.output import parquet
from westphalia.publish.contents import Contents
from westphalia.publish.star import about, dimensions, dyads, facts, months, politics, results, users
from westphalia.publish.star.rows import Layout, Rows, as_arrow

LAYOUTS = (
    *dimensions.LAYOUTS,
    facts.LAYOUTS[0],
    dyads.LAYOUT,
    *facts.LAYOUTS[1:],
    *politics.LAYOUTS,
    *months.LAYOUTS,
    *results.LAYOUTS,
    *about.LAYOUTS,
)
DICTIONARY = about.COLUMNS.name


def names(contents: Contents) -> list[str]:
    return [*(layout.name for layout in _ours(contents)), DICTIONARY, *(file.table for file in contents.users_files)]


def write_star(contents: Contents, folder: Path) -> None:
    """A Parquet file per table, with its grain and its columns' meanings in the schema's metadata."""
    layouts = (*_ours(contents), *map(users.layout_of, contents.users_files))
    schemas = {layout.name: _write(layout, layout.build(contents), folder) for layout in layouts}
    _write(about.COLUMNS, about.columns(schemas), folder)


def _ours(contents: Contents) -> tuple[Layout, ...]:
    return LAYOUTS if contents.has_states else (about.PUBLICATION,)


def _write(layout: Layout, rows: Rows, folder: Path) -> pa.Schema:
    return parquet.write(as_arrow(layout, rows), folder / f"{layout.name}.parquet", write_batch_size=2**14)
