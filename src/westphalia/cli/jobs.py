"""`refresh`, its three steps on their own, and `demo`."""

import os
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from westphalia.cli.options import Alliances, AsFormat, Download, Format, From, Home, On
from westphalia.errors import WestphaliaError

if TYPE_CHECKING:
    from westphalia.settings import Settings


WhichAlliances = Annotated[
    Alliances | None,
    typer.Option(case_sensitive=False, help="The alliance source. COW's files must be in the folder. Remembered."),
]
Accept = Annotated[
    bool,
    typer.Option(
        "--accept", "--allow-short", help="Accept files with fewer rows than their release, or the last, has."
    ),
]


def refresh(
    folder: From = None,
    download: Download = False,
    alliances: WhichAlliances = None,
    accept: Accept = False,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Load the sources, run the analyses and publish. Only what changed is redone.

    Example: westphalia refresh --from ~/Downloads
    """
    from westphalia.cli.running import run_job
    from westphalia.pipeline.job import REFRESH

    run_job(replace(REFRESH, accept=accept), *job_settings(home, folder, download, alliances, accept), output)


def load(
    sources: Annotated[list[str] | None, typer.Argument(help="By default, all.", show_default=False)] = None,
    folder: From = None,
    download: Download = False,
    alliances: WhichAlliances = None,
    accept: Accept = False,
    restore: Annotated[bool, typer.Option("--restore", help="Undo your corrections to the named sources.")] = False,
    since: Annotated[
        str | None,
        typer.Option(metavar="YYYY-MM", help="The first month of gdelt to fetch, at about 3.7 GB a year. Remembered."),
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Load sources into the graph. Your own additions and corrections stay.

    Example: westphalia load states worldbank --from ~/Downloads
    """
    from westphalia.cli.running import run_job
    from westphalia.pipeline.job import Job

    if since is not None and "gdelt" not in map(str.lower, sources or ()):
        raise WestphaliaError("--since is for GDELT alone, so name it: `westphalia load gdelt --since YYYY-MM`.")
    run_job(
        Job(sources=sources or (), restore=restore, accept=accept),
        *job_settings(home, folder, download, alliances, accept, since),
        output,
    )


def analyze(
    names: Annotated[list[str] | None, typer.Argument(help="By default, all.", show_default=False)] = None,
    force: Annotated[bool, typer.Option("--force", help="Run even if nothing changed.")] = False,
    on: On = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Run the analyses whose inputs changed, and write their results to the graph.

    Example: westphalia analyze topology
    """
    from westphalia.cli.running import run_job
    from westphalia.pipeline.job import Job

    run_job(Job(analyses=names or (), force=force, network=on), *job_settings(home), output)


def publish(
    to: Annotated[
        str | None, typer.Option(metavar="URL", help="Also to PostgreSQL. Give the password in PGPASSWORD.")
    ] = None,
    csv: Annotated[bool | None, typer.Option("--csv/--no-csv", help="Also as CSV files. Remembered.")] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Write the tables for BI tools, as Parquet and DuckDB, and the report.

    Example: westphalia publish --to postgresql://me@localhost/research
    """
    from pydantic import SecretStr

    from westphalia.cli.running import run_job
    from westphalia.pipeline.job import Job
    from westphalia.settings import load_settings

    lasting = {} if csv is None else {"csv": csv}
    once = {} if to is None else {"publish_to": SecretStr(to)}
    run_job(Job(publish=True), load_settings(home, **lasting, **once), lasting, output)


def demo(home: Home = None, output: AsFormat = Format.TABLE) -> None:
    """Run the whole refresh on a simulated world, in a home of its own. It needs no publisher.

    Example: westphalia demo
    """
    from westphalia.cli.running import run_job
    from westphalia.demo import prepare_demo
    from westphalia.graphdb.server import SHORT_LIVED
    from westphalia.pipeline.job import REFRESH

    os.environ.setdefault("JAVA_TOOL_OPTIONS", " ".join(SHORT_LIVED))
    run_job(REFRESH, *prepare_demo(job_settings(home)[0]), output, then_stop=True)


def job_settings(
    home: Path | None,
    folder: Path | None = None,
    download: bool = False,
    alliances: Alliances | None = None,
    accept: bool = False,
    since: str | None = None,
) -> tuple["Settings", dict[str, Any]]:
    """The settings, and those of the options that are to be remembered."""
    from westphalia.settings import gdelt_month, load_settings

    folder = folder and folder.expanduser().resolve()
    if folder and not folder.is_dir():
        raise WestphaliaError(f"{folder} is not a folder. Name one with --from DIR.")
    lasting: dict[str, Any] = {"folder": folder, "download": bool(folder) and download} if folder or download else {}
    lasting |= {"alliances": alliances.value} if alliances else {}
    try:
        lasting |= {} if since is None else {"gdelt_since": gdelt_month(since)}
    except ValueError as error:
        raise WestphaliaError(f"--since {since}: {error}.") from None
    return load_settings(home, **lasting, **({"check_sizes": False} if accept else {})), lasting
