"""`report`."""

from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Format, Home
from westphalia.cli.output import print_json, say


def report(
    show: Annotated[bool, typer.Option("--open/--no-open", help="Whether to open it, or only print its path.")] = True,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Open the report in your browser. It is one file that works offline, and `refresh` keeps it current.

    Example: westphalia report
    """
    import webbrowser

    from westphalia.pipeline.publishing import report_file
    from westphalia.settings import load_settings

    path = report_file(load_settings(home))
    if output is Format.JSON:
        print_json({"path": str(path)})
    else:
        say(str(path))
    if show and output is Format.TABLE and not webbrowser.open(path.as_uri()):
        say("No browser was found. Open that file yourself.", "dim", progress=True)
