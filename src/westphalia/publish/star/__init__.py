"""The star schema: the graph as dimensions and facts, for people who know neither Cypher nor COW's codes."""

from collections.abc import Iterator
from itertools import chain
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from westphalia.publish.contents import Contents
from westphalia.publish.star import about, dimensions, facts, results
from westphalia.publish.star.rows import Layout, Rows, as_arrow

LAYOUTS = (*dimensions.LAYOUTS, *facts.LAYOUTS, *results.LAYOUTS, *about.LAYOUTS)
DICTIONARY = about.COLUMNS.name
NAMES = [*(layout.name for layout in LAYOUTS), DICTIONARY]


def write_star(contents: Contents, folder: Path) -> None:
    """A Parquet file per table, with its grain and its columns' meanings in the schema's metadata."""
    schemas = {layout.name: _write(layout, layout.build(contents), folder) for layout in LAYOUTS}
    _write(about.COLUMNS, about.columns(schemas), folder)


def _write(layout: Layout, rows: Rows, folder: Path) -> pa.Schema:
    parts: Iterator[pa.Table] = as_arrow(layout, rows)
    first = next(parts)
    with pq.ParquetWriter(folder / f"{layout.name}.parquet", first.schema, write_batch_size=2**14) as writer:
        for part in chain([first], parts):
            writer.write_table(part)
    return first.schema
