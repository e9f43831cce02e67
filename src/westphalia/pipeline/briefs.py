"""A brief on a state or a pair: its record from the graph, and its risk from the last refresh's forecast."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from westphalia.graphdb.briefs import read_dossier
from westphalia.graphdb.corrections import read_facts
from westphalia.graphdb.graph import Graph
from westphalia.methods.forecasting.track_record import track_record
from westphalia.pipeline.forecasting import current_watchlists
from westphalia.settings import Settings
from westphalia.states.brief import Dossier, Line, brief_lines
from westphalia.words import percent

RISKS = {"mid_onset": "A new dispute", "ucdp_conflict": "Armed conflict"}


@dataclass(frozen=True)
class Brief:
    title: str
    lines: Sequence[Line]


def make_brief(graph: Graph, labels: Sequence[str], codes: str | None) -> Brief:
    dossier = read_facts(graph, lambda transaction: read_dossier(transaction, labels, codes))
    return Brief(dossier.title, [*brief_lines(dossier), *_risks(dossier, graph.settings)])


def _risks(dossier: Dossier, settings: Settings) -> Iterator[Line]:
    if not dossier.exists_today:
        return
    if not (watchlists := current_watchlists(settings)):
        yield Line("Risk", "Unknown: there is no forecast yet. Run `westphalia analyze forecast`", "")
    for watchlist in watchlists:
        about, pairs = watchlist.about, watchlist.pairs
        involved = pairs[pairs[["ccode1", "ccode2"]].isin(dossier.ccodes).sum(axis="columns") == len(dossier.ccodes)]
        if involved.empty:
            continue
        likeliest = involved.loc[involved["rank"].idxmin()]
        if dossier.is_pair:
            probability, bands = likeliest["probability"], about.get("bands", [])
            where = f"rank {likeliest['rank']:,} of {len(pairs):,} pairs"
        else:
            assert watchlist.states is not None
            probability = watchlist.states.set_index("ccode")["probability"][dossier.ccodes[0]]
            partner = dossier.partner({"start_ccode": likeliest["ccode1"], "end_ccode": likeliest["ccode2"]})
            bands, where = about.get("state_bands", []), f"likeliest with {partner}"
        event = f"{RISKS.get(about['outcome'], about['outcome'])} in {about['year']}"
        text = f"{event}: {percent(probability)}, {where}. {track_record(bands, probability)}"
        yield Line("Risk", text.strip(), str(about.get("observed_through", about["disputes_through"])))
