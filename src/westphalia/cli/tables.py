"""`add` and `remove`: a user's own tables."""

from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Codes, Columns, Format, Home, listed
from westphalia.cli.output import print_json, say
from westphalia.core.words import count

SHOWN = 40


def add(
    file: Annotated[Path, typer.Argument(help="A state-year or dyad-year table: CSV, Excel, Stata or Parquet.")],
    name: Annotated[str | None, typer.Option(help="By default, the file's. The same name replaces a table.")] = None,
    codes: Codes = None,
    country: Annotated[
        list[str] | None, typer.Option(metavar="COLUMN", help="The country column; twice for dyads.")
    ] = None,
    year: Annotated[str | None, typer.Option(metavar="COLUMN", help="The year column.")] = None,
    columns: Columns = None,
    missing: Annotated[list[str] | None, typer.Option(metavar="CODE", help="A code for no value, such as -99.")] = None,
    directed: Annotated[
        bool | None, typer.Option("--directed/--undirected", help="Whether a pair's value holds one way or both.")
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Load a table of your own. Its columns then appear in Cypher, panels and snapshots, and survive refreshes.

    Example: westphalia add coups.csv --codes iso3
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.ingest.user_table import Choices
    from westphalia.pipeline.adding import add_table
    from westphalia.pipeline.plan import exclusively
    from westphalia.settings import load_settings

    settings = load_settings(home)
    choices = Choices(name or file.stem, codes, country or (), year, listed(columns), missing or (), directed)
    with exclusively(settings), Graph(settings) as graph:
        added = add_table(graph, settings, file, choices, named=bool(name))
    read, (table,) = added.read, added.read.dataset.tables
    kinds = {each.name: each.kind for each in table.added}
    if output is Format.JSON:
        facts = {
            "source": added.source,
            "unit": read.unit,
            "codes": read.identified.system,
            "rows": read.rows,
            "columns": kinds,
            "dropped": added.dropped,
            "conflicts": added.loaded.conflicts,
        }
        unmatched = [asdict(each) for each in read.identified.unmatched]
        print_json(facts | asdict(added.loaded.changes) | {"notes": read.dataset.notes, "unmatched": unmatched})
        return
    say(
        f"{'Replaced' if added.replaced else 'Added'} {added.source}: {count(read.rows, read.unit)}, "
        f"{read.dataset.coverage}, with countries read as {read.identified.system}."
    )
    say(f"Columns: {', '.join(f'{column} ({kind})' for column, kind in kinds.items())}")
    if added.replaced:
        say(f"{added.loaded.changes}." + (f" Dropped the columns {', '.join(added.dropped)}." if added.dropped else ""))
    if added.loaded.conflicts:
        say(f"Kept {count(added.loaded.conflicts, 'value')} that you set by hand, against the file's. See `status`.")
    for note in read.dataset.notes:
        say(note)
    # Those that the user can mend come first.
    unmatched_rows = sorted(read.identified.unmatched, key=lambda each: not each.suggestions)
    for each in unmatched_rows[:SHOWN]:
        say(f"  {each}")
    if len(unmatched_rows) > SHOWN:
        say(f"  and {len(unmatched_rows) - SHOWN:,} more, which --format json lists.")


def remove(
    name: Annotated[str, typer.Argument(help="A table of yours, or an optional source.")],
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Take a table or an optional source out of the graph. Values that you corrected by hand stay.

    Example: westphalia remove coups
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.plan import exclusively
    from westphalia.pipeline.storing import remove_source
    from westphalia.settings import load_settings

    settings = load_settings(home)
    with exclusively(settings), Graph(settings) as graph:
        source, loaded = remove_source(graph, settings, name)
    if output is Format.JSON:
        print_json({"source": source, "removed": loaded.changes.removed, "kept": loaded.conflicts})
    else:
        say(
            f"Removed {source}."
            + (f" Kept {count(loaded.conflicts, 'value')} that you corrected." if loaded.conflicts else "")
        )
