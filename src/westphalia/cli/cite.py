"""`cite`."""

from typing import Annotated

import typer

from westphalia.cli.options import AsFormat, Format, Home
from westphalia.cli.output import print_json
from westphalia.errors import WestphaliaError


def cite(
    sources: Annotated[
        list[str] | None, typer.Argument(help="By default, all that are loaded.", show_default=False)
    ] = None,
    home: Home = None,
    output: AsFormat = Format.TABLE,
) -> None:
    """Print the BibTeX of the loaded sources. A panel comes with that of just the sources that it used.

    Example: westphalia cite states dyadic_disputes > references.bib
    """
    from westphalia.graphdb import catalog
    from westphalia.graphdb.graph import Graph
    from westphalia.pipeline.registry import select
    from westphalia.publish.codebook import bibliography
    from westphalia.settings import load_settings

    with Graph(load_settings(home)) as graph:
        loaded = graph.read(catalog.sources)
    if not loaded:
        raise WestphaliaError("Nothing is loaded yet. Run `westphalia refresh` first.")
    chosen = [loaded[name] for name in select("loaded source", list(loaded), sources or ())]
    if output is Format.JSON:
        print_json([{key: source[key] for key in ("name", "version", "citation", "bibtex")} for source in chosen])
    else:
        print(bibliography(chosen), end="")
