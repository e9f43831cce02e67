"""`brief`."""

from dataclasses import asdict
from itertools import groupby
from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Codes, Format, Home
from westphalia.cli.output import print_json, print_table, say


def brief(
    state: Annotated[str, typer.Argument(help="A name or a code.")],
    other: Annotated[str | None, typer.Argument(help="A second state, for a brief on the pair.")] = None,
    codes: Codes = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Show on one screen what is known of a state or a pair: leaders, treaties, conflicts, recent months and risk.

    Example: westphalia brief India Pakistan
    """
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.briefs import make_brief
    from westphalia.settings import load_settings

    with Graph(load_settings(home)) as graph:
        made = make_brief(graph, [state] if other is None else [state, other], codes)
    if output is Format.JSON:
        print_json(asdict(made))
        return
    say(made.title, "bold")
    rows = [
        [topic if at == 0 else "", line.data_ends, line.text]
        for topic, lines in groupby(made.lines, key=lambda line: line.topic)
        for at, line in enumerate(lines)
    ]
    print_table(["Topic", "Data to", "What is known"], rows)
