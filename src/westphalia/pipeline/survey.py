"""How many edits the user has made to the publishers' data, and which results no longer rest on what the graph holds.

Finding out takes a read of the whole graph, so the answer is kept in the home until the next commit by any client.
"""

import json
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from dataclasses import asdict, dataclass
from functools import partial
from typing import Any

import pyarrow as pa

from westphalia import schema
from westphalia.analytics.analysis import Options
from westphalia.errors import WestphaliaError
from westphalia.files import read_record, write_if_changed
from westphalia.graphdb import catalog
from westphalia.graphdb.corrections import follow_corrections
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.published import as_published, find_edits
from westphalia.graphdb.reads import read_history
from westphalia.graphdb.tables import read_table, reading_from
from westphalia.pipeline import registry
from westphalia.pipeline.analyzing import describe_inputs
from westphalia.pipeline.staleness import changes_beside_the_data
from westphalia.schema.elements import Element, Row, Series, family
from westphalia.settings import Settings
from westphalia.words import some

FILE = "survey.json"


@dataclass(frozen=True)
class Survey:
    edits: Mapping[str, int]
    """By label or relationship type, the nodes and relationships that the user changed, deleted or added."""
    unreadable: Sequence[str]
    """Why the edits to some label or type could not be counted."""
    stale: Mapping[str, str]
    """By analysis, what has changed since its result was computed."""


def survey(graph: Graph, settings: Settings) -> Survey:
    follow_corrections(graph)
    options = registry.analysis_options(settings)
    methods = [[analysis.version, options[analysis.name].model_dump(mode="json")] for analysis in registry.ANALYSES]
    occasion = [graph.last_commit(), settings.seed, methods]
    if (kept := read_record(settings.home / FILE)).pop("occasion", None) == occasion:
        return Survey(**kept)
    surveyed = graph.read(partial(_survey, options=options, seed=settings.seed))
    with suppress(WestphaliaError):  # On a full disk it is merely done again.
        write_if_changed(settings.home / FILE, json.dumps({"occasion": occasion, **asdict(surveyed)}).encode())
    return surveyed


def _survey(transaction: Transaction, options: Mapping[str, Options], seed: int) -> Survey:
    facts: dict[str, pa.Table] = {}
    edits: Counter[str] = Counter()
    unreadable = []
    publishers = {name: source for name, source in catalog.sources(transaction).items() if family(name) != "user"}
    for element in schema.by_name().values():
        if element.result or element in (schema.SOURCE, schema.RUN):
            continue
        try:
            table, series = _read_facts(transaction, element, publishers)
        except WestphaliaError as error:
            unreadable.append(str(error))
            continue
        facts[element.name] = table
        published = as_published(transaction, element, table, series)
        edits.update(edit.element for edit in find_edits(transaction, element, published, table) if not edit.follows)

    runs, stale = catalog.runs(transaction), {}
    for analysis in (analysis for analysis in registry.ANALYSES if analysis.name in runs):
        reads = analysis.reads(options[analysis.name])
        try:
            inputs = describe_inputs(
                analysis, options[analysis.name], read_history(transaction, reads, reading_from(facts)), seed
            )
        except WestphaliaError:
            stale[analysis.name] = "an input can no longer be read"
            continue
        changed = [
            *_changes(runs[analysis.name], inputs),
            *(f"{name} is stale" for name in stale if name in reads.owners),
        ]
        if changed:
            stale[analysis.name] = "; ".join(changed)
    return Survey(edits=dict(edits), unreadable=unreadable, stale=stale)


def _read_facts(
    transaction: Transaction, element: Element, publishers: Mapping[str, Row]
) -> tuple[pa.Table, list[str] | None]:
    """All that publishers give of the element, and for series their names. The user's own tables are left out."""
    properties = [column for column in element.properties if not column.result]
    if element.periods:
        names = list(catalog.series_of(publishers, element))
        return read_table(transaction, element, properties, "x.name IN $names", names=names), names
    if element is schema.STATE_YEAR:
        properties += [
            column for column in catalog.added_columns(publishers).values() if not isinstance(column, Series)
        ]
    return read_table(transaction, element, properties), None


def _changes(run: Row, inputs: Row) -> Iterator[str]:
    if run["id"] == inputs["id"]:
        yield from ["a load has deleted part of it"] if run.get("incomplete") else []
        return
    then: dict[str, Any] = json.loads(run["input_hashes"])
    if tables := [name for name in then | inputs["input_hashes"] if then.get(name) != inputs["input_hashes"].get(name)]:
        yield f"{some(tables)} changed"
    yield from changes_beside_the_data(run, inputs)
