"""Panels and snapshots, each from one consistent read of the graph."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial

from westphalia.core.dyad_columns import choose_dyad_columns
from westphalia.core.elements import Row
from westphalia.core.errors import unknown
from westphalia.core.history import History, Reads
from westphalia.core.identify import identify_argument
from westphalia.core.panel import Design, Panel, choose_state_columns, dyad_panel, state_panel
from westphalia.core.snapshot import Snapshot, snapshot_reads, take_snapshot
from westphalia.core.years import YearsLike, select_years
from westphalia.graphdb import catalog
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.reads import read_history, read_index, read_offer


def read_panel(
    graph: Graph,
    unit: str,
    columns: Sequence[str] | None,
    design: Design,
    countries: Sequence[str] = (),
    codes: str | None = None,
) -> Panel:
    """`unit` is `dyads` or `states`. Only the reading is done in the transaction."""

    def read(transaction: Transaction) -> tuple[History, Callable[..., Panel], Design, dict[str, Row]]:
        offer = read_offer(transaction)
        sources = catalog.with_results(catalog.sources(transaction), catalog.runs(transaction))
        build: Callable[..., Panel]
        if unit == "dyads":
            chosen = choose_dyad_columns(offer, columns, design.directed)
            reads, build = design.dyad_reads(chosen), partial(dyad_panel, columns=chosen)
        else:
            properties = choose_state_columns(offer.properties, columns)
            reads, build = Reads(tuple(known.name for known in properties)), partial(state_panel, columns=properties)
        history = replace(read_history(transaction, reads), coverage=catalog.coverage(sources))
        years, states = select_years(design.years, history.years), []
        if countries:
            index = read_index(transaction)
            states = [identify_argument(index, country, years, codes) for country in countries]
        return history, build, replace(design, countries=states), sources

    history, build, resolved, sources = graph.read(read)
    panel = build(history, design=resolved)
    return replace(panel, sources={name: source for name, source in sources.items() if name in panel.used})


def read_snapshots(
    graph: Graph, years: YearsLike, attributes: Sequence[str] | None, series: Sequence[str] | None
) -> list[Snapshot]:
    def read(transaction: Transaction) -> tuple[History, Sequence[str], Sequence[str]]:
        offer = read_offer(transaction)
        of_states = [known.name for known in offer.measurements] if attributes is None else attributes
        of_pairs = list(offer.series) if series is None else series
        for name in set(of_pairs) - set(offer.series):
            raise unknown("series", name, offer.series)
        return read_history(transaction, snapshot_reads(of_states, of_pairs)), of_states, of_pairs

    history, *chosen = graph.read(read)
    return [take_snapshot(history, year, *chosen) for year in select_years(years, history.years)]
