"""`add` and `remove`: a user's own tables."""

from contextlib import nullcontext
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from westphalia.cli.options import AsFormat, Codes, Columns, Format, Home, Text, Texts, in_panel, listed
from westphalia.cli.output import print_json, say
from westphalia.words import count, some

if TYPE_CHECKING:
    from westphalia.pipeline.adding import Added

SHOWN = 8
FILE, KEYS, SHAPE, VALUES = "The file", "Countries and time", "Rows", "Values"


def add(
    file: Annotated[Path, typer.Argument(help="A table of states or pairs: text, Excel, Stata, SPSS, R or Parquet.")],
    name: Annotated[Text, typer.Option(help="By default, the file's. The same name replaces a table.")] = None,
    dry_run: Annotated[bool, typer.Option("--dry-run", help="Say how the file is read, and write nothing.")] = False,
    sheet: Annotated[Text, in_panel(FILE, "NAME", "The sheet of a workbook, or the object in an .rda file.")] = None,
    encoding: Annotated[Text, in_panel(FILE, "NAME", "That of a text file, such as cp1250.")] = None,
    decimal: Annotated[Text, in_panel(FILE, "MARK", "The decimal mark: . or ,")] = None,
    country: Annotated[Texts, in_panel(KEYS, "COLUMN", "The country column; twice for pairs.")] = None,
    codes: Codes = None,
    mapped: Annotated[
        Texts, in_panel(KEYS, "LABEL=COUNTRY", "What a label means; LABEL= leaves it out.", "--map")
    ] = None,
    territory: Annotated[Text, in_panel(KEYS, "today|then", "Whether the values describe today's territories.")] = None,
    year: Annotated[Text, in_panel(KEYS, "COLUMN", "The column of years or dates.")] = None,
    monthly: Annotated[bool, in_panel(KEYS, "", "Read by month, also days and events.", "--monthly")] = False,
    month: Annotated[Text, in_panel(KEYS, "COLUMN", "The column of months or dates; implies --monthly.")] = None,
    date_order: Annotated[Text, in_panel(KEYS, "dmy|mdy", "How to find the month in 01/02/2019.")] = None,
    start: Annotated[Text, in_panel(KEYS, "COLUMN", "Where a spell begins.")] = None,
    end: Annotated[Text, in_panel(KEYS, "COLUMN", "Its last year or day.")] = None,
    years: Annotated[Text, in_panel(KEYS, "FIRST:LAST", "The years that the table covers.")] = None,
    where: Annotated[Texts, in_panel(SHAPE, "COLUMN=VALUE", "Read only these rows.")] = None,
    variable: Annotated[Text, in_panel(SHAPE, "COLUMN", "The column that names each row's variable.")] = None,
    aggregate: Annotated[Text, in_panel(SHAPE, "HOW", "Combine a period's rows: count, sum, mean, max or min.")] = None,
    fill: Annotated[float | None, in_panel(SHAPE, "NUMBER", "The value of a covered period without a row.")] = None,
    gaps: Annotated[Text, in_panel(SHAPE, "missing|quiet", "What a day or month without any row is.")] = None,
    directed: Annotated[
        bool | None, in_panel(SHAPE, "", "Whether a pair's value holds one way or both.", "--directed/--undirected")
    ] = None,
    columns: Columns = None,
    missing: Annotated[Texts, in_panel(VALUES, "MARK", "A mark or code for no value, such as -99.")] = None,
    text: Annotated[Texts, in_panel(VALUES, "COLUMN", "Keep this column as it is written, NA included.")] = None,
    rename: Annotated[Texts, in_panel(VALUES, "OLD=NEW", "Another name for a column; #3 is the third.")] = None,
    prefix: Annotated[Text, in_panel(VALUES, "WORD", "Put this before the name of every variable.")] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Load a table of your own. Its columns then appear in Cypher, panels and snapshots, and survive refreshes.

    Example: westphalia add coups.csv --aggregate count --fill 0
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.ingest.user_tables.choices import Choices, assignments
    from westphalia.pipeline.adding import add_table
    from westphalia.pipeline.job import exclusively
    from westphalia.settings import load_settings

    settings = load_settings(home)
    choices = Choices(
        name or file.stem,
        sheet=sheet,
        encoding=encoding,
        decimal=decimal,
        country=country or (),
        codes=codes,
        map=assignments("map", mapped),
        territory=territory,
        year=year,
        monthly=monthly or None,
        month=month,
        date_order=date_order,
        gaps=gaps,
        start=start,
        end=end,
        years=years,
        where=assignments("where", where),
        variable=variable,
        aggregate=aggregate,
        fill=fill,
        directed=directed,
        columns=listed(columns),
        missing=missing or (),
        text=text or (),
        rename=assignments("rename", rename),
        prefix=prefix,
    )
    with nullcontext() if dry_run else exclusively(settings), Graph(settings) as graph:
        added = add_table(graph, settings, file, choices, named=bool(name), dry_run=dry_run)
    if output is Format.JSON:
        print_json(_facts(added))
    else:
        _tell(added)


def _facts(added: "Added") -> dict[str, Any]:
    read, loaded = added.read, added.loaded
    return {
        "source": added.source,
        "dry_run": loaded is None,
        "unit": read.unit,
        "codes": read.system,
        "rows": read.rows,
        "columns": {column.name: column.kind for column in read.columns},
        "dropped": added.dropped,
        **({"conflicts": loaded.conflicts, **asdict(loaded.changes)} if loaded else {}),
        "reading": read.reading,
        "notes": read.dataset.notes,
        "unmatched": [asdict(label) for label in read.unmatched],
        "left_out": added.left_out and str(added.left_out),
    }


def _tell(added: "Added") -> None:
    read, loaded = added.read, added.loaded
    done, planned = ("Replaced", "Would replace") if added.replaced else ("Added", "Would add")
    say(f"{done if loaded else planned} {added.source}: {count(read.rows, read.unit)}, {read.span}.")
    for caution in read.cautions:
        say(caution)
    say(f"Columns: {some([f'{column.name} ({column.kind})' for column in read.columns], 40)}")
    for line in read.reading:
        say(f"  {line}")
    if loaded and added.replaced:
        say(f"{loaded.changes}.")
    if added.dropped:
        say(f"{'Dropped' if loaded else 'Would drop'} the columns {', '.join(added.dropped)}.")
    if loaded and loaded.conflicts:
        say(f"Kept {count(loaded.conflicts, 'value')} that you set by hand, against the file's. See `status`.")
    for note in read.dataset.notes[len(read.cautions) :]:
        say(note)
    if read.unmatched:
        say("Labels without a state (--map LABEL=COUNTRY says what one means):")
    for label in read.unmatched[:SHOWN]:
        say(f"  {label}")
    if len(read.unmatched) > SHOWN:
        say(f"  and {len(read.unmatched) - SHOWN:,} more, which --format json lists.")
    if added.left_out:
        say(f"The rows left out are listed in {added.left_out}.")


def remove(
    name: Annotated[str, typer.Argument(help="A table of yours, or an optional source.")],
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Take a table or an optional source out of the graph. Values that you corrected by hand stay.

    Example: westphalia remove coups
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.adding import left_out_file
    from westphalia.pipeline.job import exclusively
    from westphalia.pipeline.storing import remove_source
    from westphalia.settings import load_settings

    settings = load_settings(home)
    with exclusively(settings), Graph(settings) as graph:
        source, loaded = remove_source(graph, settings, name)
        left_out_file(settings, source).unlink(missing_ok=True)
    if output is Format.JSON:
        print_json({"source": source, "removed": loaded.changes.removed, "kept": loaded.conflicts})
    else:
        say(
            f"Removed {source}."
            + (f" Kept {count(loaded.conflicts, 'value')} that you corrected." if loaded.conflicts else "")
        )
