"""Studying a pair's daily series, with the graph's alliances or the other source's."""

from collections.abc import Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from westphalia.analytics.link import LinkOptions
from westphalia.analytics.link.report import Link, study
from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.pairs import read_pair, trace_pairs
from westphalia.output.rendering import render
from westphalia.output.result_folders import write_to_users_folder
from westphalia.pipeline import registry
from westphalia.pipeline.loading import Loader
from westphalia.pipeline.out_folders import check_out
from westphalia.provenance import Provenance
from westphalia.provenance.manifest import with_manifest
from westphalia.settings import invalid_settings
from westphalia.states.days import DailySeries, PairRecord, daily_series
from westphalia.states.years import YearsLike


def study_pair(
    graph: Graph,
    pairs: list[tuple[str, str]],
    years: YearsLike,
    alliances: str | None,
    codes: str | None,
    given: Mapping[str, Any],
    out: Path | None,
) -> Link:
    """The first pair is studied, and its network is tested on the others."""
    try:
        options = LinkOptions(**given)
    except ValidationError as error:
        raise invalid_settings(error) from None
    if not options.network and (pairs[1:] or options.balanced or "epochs" in given):
        raise WestphaliaError("--test-on, --balanced and --epochs are for the network. Add --network.")
    if out:
        check_out(graph.settings, out, "link")
    (series, *others), origin, provenance = _read_series(graph, pairs, years, alliances, codes)
    link = study(series, others, origin, options, graph.settings.seed)
    if out:
        run = link.measures | {"parameters": options.model_dump()}
        choices = {"pairs": pairs, "years": years and str(years), "alliances": origin, "codes": codes}
        chosen = {"parameters": choices | options.model_dump(), "seed": graph.settings.seed}
        files = with_manifest(render(link.tables, link.figures), "link", chosen, provenance)
        write_to_users_folder(out, "link", run, files)
    return link


def _read_series(
    graph: Graph, pairs: list[tuple[str, str]], years: YearsLike, alliances: str | None, codes: str | None
) -> tuple[list[DailySeries], str, Provenance]:
    """And where their alliances came from.

    The graph holds one alliance source, so that nothing counts twice. The other is read from its files for the moment.
    """
    if alliances and alliances not in registry.ALLIANCES:
        raise unknown("alliance source", alliances, registry.ALLIANCES)

    def read(transaction: Transaction) -> tuple[list[PairRecord], Provenance]:
        records = [read_pair(transaction, pair, years, codes) for pair in pairs]
        return records, trace_pairs(transaction, records)

    records, provenance = read_facts(graph, read)
    loaded = provenance.sources
    origin = loaded["alliances"]["version"]
    if alliances and (source := registry.ALLIANCES[alliances]).title != loaded["alliances"]["title"]:
        dataset = Loader(graph, graph.settings).peek(source)
        (spells,) = (table.to_arrow() for table in dataset.tables if table.element.name == "ALLIED_WITH")
        assert dataset.coverage
        for at, record in enumerate(records):
            ccodes = {state["ccode"] for year in record.members for state in year}
            of_pair = [spell for spell in spells.to_pylist() if {spell["start_ccode"], spell["end_ccode"]} <= ccodes]
            records[at] = replace(
                record, alliances=of_pair, coverage={**record.coverage, "alliances": dataset.coverage}
            )
        origin = f"{dataset.version}, read from its files, as the graph holds {origin}"
    return [daily_series(record) for record in records], origin, provenance
