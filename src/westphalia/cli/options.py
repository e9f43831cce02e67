"""The options that commands share."""

from enum import StrEnum
from pathlib import Path
from typing import Annotated, Any

import typer


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


class RowFormat(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


class Alliances(StrEnum):
    ATOP = "atop"
    COW = "cow"


Text = str | None
Texts = list[str] | None
Home = Annotated[
    Path | None,
    typer.Option(
        "--home", metavar="DIR", show_default=False, help="The folder of the database, raw files and exports."
    ),
]
From = Annotated[
    Path | None,
    typer.Option("--from", metavar="DIR", help="Take the files from this folder, not the publishers. Remembered."),
]
Download = Annotated[
    bool, typer.Option("--download", help="Download what --from lacks or, without --from, everything. Remembered.")
]
AsFormat = Annotated[Format, typer.Option("--format", case_sensitive=False, help="How to print the result.")]
AsRows = Annotated[RowFormat, typer.Option("--format", case_sensitive=False, help="How to print the rows.")]
Columns = Annotated[list[str] | None, typer.Option(metavar="A,B", help="Only these columns, beside the keys.")]
On = Annotated[
    str | None, typer.Option("--on", metavar="NETWORK", help="Work on this network of yours, not on the states.")
]
Codes = Annotated[
    str | None,
    typer.Option(metavar="SYSTEM", help="How countries are written: name, iso3, iso2, iso-numeric, cow or gw."),
]


def in_panel(panel: str, metavar: str, meaning: str, *names: str) -> Any:
    """An option that `--help` shows under the heading `panel`. A flag has an empty `metavar`."""
    return typer.Option(*names, metavar=metavar, help=meaning, rich_help_panel=panel, show_default=False)


def listed(groups: list[str] | None) -> list[str]:
    """The names in an option that may be repeated, or hold several with commas."""
    return [name.strip() for group in groups or () for name in group.split(",") if name.strip()]
