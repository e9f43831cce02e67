"""The command line. Commands parse, call and print; they import what they call late, so that `--help` is quick."""

import io
import logging
import os
import sys
import warnings
from typing import Annotated

import typer

from westphalia.cli import (
    alerts,
    apply,
    brief,
    cite,
    db,
    fit,
    forecast,
    jobs,
    link,
    network,
    panel,
    query,
    report,
    sar,
    schedule,
    similar,
    status,
    tables,
)
from westphalia.cli.options import Home
from westphalia.cli.output import ProgressHandler, complain
from westphalia.errors import explain
from westphalia.interpreter import tune_this_process

app = typer.Typer(no_args_is_help=True, add_completion=False, pretty_exceptions_enable=False)
for command in (jobs.refresh, jobs.demo, jobs.load, jobs.analyze, jobs.publish, tables.add, tables.remove):
    app.command(rich_help_panel="Build the graph")(command)
app.add_typer(network.app, name="network", rich_help_panel="Build the graph")
for reader in (
    report.report,
    brief.brief,
    alerts.alerts,
    status.status,
    query.query,
    panel.panel,
    similar.similar,
    cite.cite,
):
    app.command(rich_help_panel="Use it")(reader)
for model in (fit.fit, forecast.forecast, forecast.backtest, link.link, sar.sar, apply.apply):
    app.command(rich_help_panel="Model it")(model)
app.command(rich_help_panel="Look after it")(schedule.schedule)
app.add_typer(db.app, name="db", rich_help_panel="Look after it")


def _version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print(f"westphalia {version('westphalia')}")
        raise typer.Exit


@app.callback()
def westphalia(
    home: Home = None,
    _: Annotated[bool, typer.Option("--version", callback=_version, is_eager=True, help="Print the version.")] = False,
) -> None:
    """Two centuries of conflict between states, as a graph. Start with `westphalia refresh` or `westphalia demo`."""
    if home:
        os.environ["WESTPHALIA_HOME"] = str(home)


def _write_utf8() -> None:
    """Windows gives redirected output a code page that lacks letters such as ρ. Scheduled runs inherit the variable."""
    os.environ["PYTHONIOENCODING"] = "utf-8"
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")


def main() -> None:
    tune_this_process()
    _write_utf8()
    debug = bool(os.environ.get("WESTPHALIA_DEBUG"))
    ours = logging.getLogger("westphalia")
    ours.addHandler(ProgressHandler())
    ours.setLevel(logging.DEBUG if debug else logging.INFO)
    ours.propagate = False
    if not debug:
        warnings.simplefilter("ignore")
        logging.captureWarnings(True)
        logging.getLogger().addHandler(logging.NullHandler())
    try:
        app()
    except Exception as error:
        if debug:
            raise
        complain(explain(error))
        sys.exit(1)
