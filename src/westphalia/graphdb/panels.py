"""Panels and snapshots, each from one consistent read of the graph."""

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from typing import Literal

from westphalia.errors import WestphaliaError, unknown
from westphalia.graphdb import catalog
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.published import trace
from westphalia.graphdb.reads import read_catalogue, read_history, read_monthly_series
from westphalia.graphdb.recent import RecentReads
from westphalia.network.conversions import Tie
from westphalia.network.variable import Level
from westphalia.provenance import Provenance, manifest
from westphalia.provenance.touching import Effect, effect_of_edits, may_touch
from westphalia.schema.elements import Row
from westphalia.states.catalogue import built_in_ties, is_ours, reads_for
from westphalia.states.history import History
from westphalia.states.identify import identify_argument
from westphalia.states.leader_panel import LEADER_READS, leader_panel
from westphalia.states.monthly_network import MonthlyNetwork, monthly_timeline
from westphalia.states.monthly_panel import choose_monthly_columns, monthly_panel
from westphalia.states.months import MonthsLike, select_months
from westphalia.states.network import StateNetwork
from westphalia.states.panel import Design, Panel, dyad_panel
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.state_panel import choose_state_columns, state_panel, state_reads
from westphalia.states.variables import reads_of
from westphalia.states.years import Years, YearsLike, select_years
from westphalia.words import count, some


@dataclass(frozen=True)
class PanelOptions:
    """All that a user chooses of a panel. From `directed` to `reduced` they are for dyads only."""

    unit: Literal["dyads", "states", "leaders"]
    years: YearsLike = None
    columns: Sequence[str] | None = None
    countries: Sequence[str] = ()
    codes: str | None = None
    lag: bool = False
    directed: bool = False
    relevant: bool = False
    drop_joiners: bool = False
    drop_ongoing: bool = False
    reduced: bool = False
    monthly: bool = False
    """Of dyads or states. `years` may then name months."""


@dataclass(frozen=True)
class _Read:
    """What a panel is made from, whichever its years and countries."""

    history: History
    build: Callable[..., Panel]
    """Takes the history and the `design`."""
    columns: Sequence[str]
    provenance: Provenance
    sources: dict[str, Row]


def read_panel(graph: Graph, options: PanelOptions, recent: RecentReads | None = None) -> tuple[Panel, Row]:
    """The panel, and its manifest without the `output`. Only the reading is done in the transaction."""
    read, design, years, spelled_out = _read_and_choose(recent or RecentReads(graph), options)
    panel = read.build(read.history, design=design)
    looks_back = options.monthly or any("years_since_" in name for name in read.columns)
    edits = [edit for edit in read.provenance.edits if may_touch(edit, years, looks_back=looks_back)]
    effect = Effect(0, [])
    if edits:
        try:
            unedited = read.build(read.history.with_tables(read.provenance.unedited), design=design)
        except WestphaliaError:  # It has only years or states that the user added.
            effect = Effect(panel.rows, [column.about.name for column in panel.columns])
        else:
            effect = effect_of_edits(panel, unedited)
    # With the years and the columns spelled out, they mean the same in a graph that has since grown.
    settled = asdict(replace(options, years=spelled_out, columns=list(read.columns)))
    described = manifest.describe("panel", settled, read.provenance, edits if effect.rows else [])
    described["edits"] |= {"rows": effect.rows, "columns": effect.columns}
    notes = list(panel.notes)
    if effect.rows:
        changed = f"Your edits to the graph change {count(effect.rows, 'row')}, in {some(effect.columns, 6)}."
        notes.insert(0, f"{changed} The manifest lists them.")
    consulted = (other for name in panel.used for other in read.sources.get(name, {}).get("consults", ()))
    credited = {*panel.used, *consulted}
    sources = {name: source for name, source in read.sources.items() if name in credited}
    return replace(panel, notes=notes, sources=sources, edited=effect.columns), described


def _read_and_choose(recent: RecentReads, options: PanelOptions) -> tuple[_Read, Design, Years, str]:
    """With the panel's years, and its first and last period as text."""
    design = Design(
        lag=options.lag,
        directed=options.directed,
        relevant=options.relevant,
        drop_joiners=options.drop_joiners,
        drop_ongoing=options.drop_ongoing,
        reduced=options.reduced,
    )
    if options.unit != "dyads" and design != Design(lag=options.lag):
        raise WestphaliaError(
            "--directed, --relevant, --reduced, --drop-joiners and --drop-ongoing are for `panel dyads`."
        )
    columns = tuple(options.columns) if options.columns else None
    key = replace(options, years=None, columns=columns, countries=(), codes=None)
    read = recent.facts(key, partial(_read, options=key, design=design))
    years, spelled_out = _periods(read.history, options)
    last_listed = read.history.years.last
    listed = Years(min(years.first, last_listed), min(years.last, last_listed))
    countries = [identify_argument(recent.index(), name, listed, options.codes) for name in options.countries]
    return read, replace(design, years=options.years, countries=countries), years, spelled_out


def _read(transaction: Transaction, options: PanelOptions, design: Design) -> _Read:
    available = read_catalogue(transaction, options.columns or (["year"] if options.unit == "leaders" else None))
    sources = catalog.with_results(catalog.sources(transaction), catalog.runs(transaction))
    build: Callable[..., Panel]
    if options.monthly:
        if options.unit == "leaders":
            raise WestphaliaError("--monthly is for `panel dyads` and `panel states`.")
        level: Level = "pair" if options.unit == "dyads" else "unit"
        series = read_monthly_series(transaction)
        monthly = choose_monthly_columns(series, available, options.columns, level, directed=options.directed)
        names = [column.name for column in monthly.columns] or ["year"]
        reads = Reads.union([monthly.reads, reads_of(design.filters)])
        build = partial(monthly_panel, chosen=monthly, level=level)
    elif options.unit == "dyads":
        chosen = available.dyad_columns(options.columns, directed=options.directed)
        names = [column.name for column in chosen] or ["year"]
        reads, build = design.dyad_reads(chosen), partial(dyad_panel, columns=chosen)
    elif options.unit == "leaders":
        properties = choose_state_columns(available, options.columns or ["year"])
        names = [column.name for column in properties]
        reads, build = Reads.union([state_reads(properties), LEADER_READS]), partial(leader_panel, columns=properties)
    else:
        properties = choose_state_columns(available, options.columns)
        names = [column.name for column in properties]
        reads, build = state_reads(properties), partial(state_panel, columns=properties)
    history = replace(read_history(transaction, reads), coverage=catalog.coverage(sources))
    provenance = trace(transaction, history, reads)
    return _Read(history=history, build=build, columns=names, provenance=provenance, sources=sources)


def _periods(history: History, options: PanelOptions) -> tuple[Years, str]:
    if options.monthly:
        months = select_months(options.years, monthly_timeline(history))
        return Years(months[0].year, months[-1].year), f"{months[0]}:{months[-1]}"
    years = select_years(options.years, history.years)
    return years, f"{years.first}:{years.last}"


def read_rows(graph: Graph, options: PanelOptions) -> tuple[StateNetwork, Provenance, dict[str, Row]]:
    """The network of a dyad panel's columns and rows, for a model; what it was made from; and the sources to cite."""
    read, design, _, _ = _read_and_choose(RecentReads(graph), options)
    cited = {name: source for name, source in read.sources.items() if name in read.provenance.sources}
    return design.applied(StateNetwork(read.history)), read.provenance, cited


def read_network(graph: Graph, years: YearsLike, columns: Sequence[str] | None) -> StateNetwork:
    """With these variables, or with all that there are."""

    def read(transaction: Transaction) -> History:
        if columns is not None:
            return read_history(transaction, reads_for(columns))
        available, runs = read_catalogue(transaction), catalog.runs(transaction)
        usable = (
            variable
            for variable in available.variables.declared()
            if not variable.descriptive or variable.source in runs
        )
        return read_history(
            transaction, Reads.union([Reads(("name",), series=tuple(available.series)), reads_of(usable)])
        )

    return StateNetwork(read_facts(graph, read)).between(years)


def read_monthly_network(graph: Graph, months: MonthsLike, columns: Sequence[str] | None) -> MonthlyNetwork:
    """With every monthly series, or with these variables, of which some may be yearly ones."""

    def read(transaction: Transaction) -> MonthlyNetwork:
        available = read_catalogue(transaction, columns or ())
        chosen = choose_monthly_columns(read_monthly_series(transaction), available, columns, level=None)
        return MonthlyNetwork(read_history(transaction, chosen.reads), chosen.yearly)

    return read_facts(graph, read).between(months)


def read_snapshots(
    recent: RecentReads, years: YearsLike, attributes: Sequence[str] | None, series: Sequence[str] | None
) -> list[StateSnapshot]:
    def read(transaction: Transaction) -> StateNetwork:
        available = read_catalogue(transaction, attributes)
        of_states = [variable.name for variable in available.measurements] if attributes is None else attributes
        of_pairs = list(available.series) if series is None else series
        computed = {variable.name: variable for variable in available.variables.declared("pair") if is_ours(variable)}
        if absent := [name for name in of_pairs if name not in available.series and name not in computed]:
            raise unknown("series", absent[0], [*available.series, *computed])
        stored = Reads(series=tuple(name for name in of_pairs if name in available.series))
        more_ties = [Tie(name, (computed[name],)) for name in of_pairs if name not in available.series]
        ties = reads_of(attribute for tie in (*built_in_ties(), *more_ties) for attribute in tie.attributes)
        history = read_history(transaction, Reads.union([reads_for(of_states), stored, ties]))
        return StateNetwork(history, of_states, more_ties)

    key = (StateSnapshot, *(None if names is None else tuple(names) for names in (attributes, series)))
    network = recent.facts(key, read).between(years)
    return [network.snapshot(position) for position in network.positions]
