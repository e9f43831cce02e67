"""Writing a user's network, and the results of its analyses, so that whatever the user has put on them stays.

Only what differs is written. A node or a relationship that is no longer wanted loses our properties. It is deleted if
nothing else is left of it, and is otherwise retired, as the states' are.
"""

from collections.abc import Collection, Iterator, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
import pandas as pd

from westphalia.graphdb.cypher import KEEP
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Graph, Transaction
from westphalia.graphdb.journal import Journal
from westphalia.graphdb.network_reads import Held, StoredNetwork, network_runs, read_held
from westphalia.schema.elements import Row
from westphalia.schema.network_tables import Tables, loaded_properties, with_integers
from westphalia.schema.networks import (
    ENDS,
    IN_NETWORK,
    IN_PERIOD,
    KEYS,
    LEDGER,
    NETWORK,
    OF_UNIT,
    PERIOD,
    PREDICTED_TIE,
    PREDICTION,
    RUN,
    TIE,
    UNIT,
    UNIT_PERIOD,
)

Wanted = dict[tuple[Any, ...], Row]
"""Properties by key."""
NODE_KEYS = {UNIT: KEYS[UNIT], PERIOD: KEYS[PERIOD], UNIT_PERIOD: KEYS[UNIT_PERIOD], RUN: ["analysis"]}
_OF_NETWORK = f"MATCH (n:{NETWORK} {{name: x.network}}) MERGE (x)-[:{IN_NETWORK}]->(n)"
_LINKS = {
    UNIT: _OF_NETWORK,
    PERIOD: _OF_NETWORK,
    RUN: _OF_NETWORK,
    UNIT_PERIOD: f"MATCH (u:{UNIT} {{network: x.network, id: x.id}}), "
    f"(p:{PERIOD} {{network: x.network, period: x.period}}) MERGE (x)-[:{OF_UNIT}]->(u) MERGE (x)-[:{IN_PERIOD}]->(p)",
}


def create_constraints(graph: Graph) -> None:
    """They are also the indexes by which a write finds its nodes."""
    graph.make_unique({label: ("network", *key) for label, key in NODE_KEYS.items()})


def write_network(journal: Journal, node: Row, loaded: Tables, tables: Tables, earlier: StoredNetwork | None) -> None:
    """`loaded` is what the files say, and `tables` is that with the user's edits. Results stay on the nodes that do."""
    name, transaction = node["name"], journal.transaction
    transaction.run(f"MERGE (x:{NETWORK} {{name: $node.name}}) SET x += $node {KEEP}", node=node).consume()
    _discard_ledger(journal, name)
    ledger = {element: table.to_parquet(index=False, compression="zstd") for element, table in loaded.items()}
    journal.keep(LEDGER, {"network": name, **ledger})
    for element in KEYS:
        ours = {*tables[element], *(earlier.loaded[element] if earlier else ())}
        if element == TIE:
            held = earlier.held[TIE] if earlier else read_held(transaction, name, TIE)
            wanted = _ties(tables[TIE])
            if not node["directed"]:
                held = [_reversed(tie) if tie.key not in wanted else tie for tie in held]
            _replace_relationships(journal, name, TIE, wanted, held, ours - {*KEYS[TIE]} | {"periods"})
        else:
            held = earlier.held[element] if earlier else ()
            results = earlier.result_names if earlier else {}
            _replace_nodes(journal, name, element, _nodes(with_integers(tables[element]), element), held, ours, results)
    _sweep(journal, name)


def delete_network(journal: Journal, stored: StoredNetwork) -> None:
    name, transaction = stored.node["name"], journal.transaction
    ours = {element: loaded_properties(stored.declaration, element) for element in KEYS}
    predicted = read_held(transaction, name, PREDICTED_TIE)
    _replace_relationships(journal, name, PREDICTED_TIE, {}, predicted, PREDICTION)
    _replace_relationships(journal, name, TIE, {}, stored.held[TIE], ours[TIE])
    for element in (UNIT, PERIOD, UNIT_PERIOD):
        _replace_nodes(journal, name, element, {}, stored.held[element], ours[element], stored.result_names)
    _sweep(journal, name)
    _discard_ledger(journal, name)
    transaction.run(f"MATCH (x:{RUN} {{network: $name}}) DETACH DELETE x", name=name).consume()
    transaction.run(f"MATCH (x:{NETWORK} {{name: $name}}) DETACH DELETE x", name=name).consume()


def count_retired(transaction: Transaction, name: str) -> int:
    match = f"MATCH (x:{RETIRED}&({UNIT}|{PERIOD}|{UNIT_PERIOD}) {{network: $name}})"
    return transaction.run(f"{match} RETURN count(x)", name=name).value()[0]


def replace_result(journal: Journal, run: Row, on_nodes: Tables, predicted: pd.DataFrame | None) -> None:
    """In place of the last result of that analysis on that network. The `NetworkRun` lists the properties it owns."""
    name, analysis, transaction = run["network"], run["analysis"], journal.transaction
    earlier = network_runs(transaction, name).get(analysis, {}).get("properties", ())
    names = sorted({column for element, table in on_nodes.items() for column in table.columns.drop(KEYS[element])})
    merge = f"MERGE (x:{RUN} {{network: $run.network, analysis: $run.analysis}}) SET x += $run WITH x {_LINKS[RUN]}"
    transaction.run(merge, run=run | {"properties": names}).consume()
    for element in (UNIT_PERIOD, PERIOD):
        wanted = _nodes(on_nodes[element], element) if element in on_nodes else {}
        updates = _updates(read_held(transaction, name, element), wanted, {*earlier, *names})
        journal.unwind(f"MATCH (x:{element}) WHERE elementId(x) = row[0] SET x += row[1]", updates, element)
    held = [tie for tie in read_held(transaction, name, PREDICTED_TIE) if tie.properties.get("analysis") == analysis]
    ties = {
        tuple(row.pop(end) for end in ENDS): row | {"analysis": analysis, "run_id": run["id"]}
        for row in ([] if predicted is None else _rows(predicted))
    }
    _replace_relationships(journal, name, PREDICTED_TIE, ties, held, set(PREDICTION) - {"analysis"})


def _replace_nodes(
    journal: Journal,
    name: str,
    label: str,
    wanted: Wanted,
    held: Sequence[Held],
    ours: Collection[str],
    results: Collection[str],
) -> None:
    keys, present = NODE_KEYS[label], {node.key: node for node in held if not node.is_retired}
    blank = dict.fromkeys(set(ours) - {*keys})
    identifying = ", ".join(f"{part}: row[0][{at}]" for at, part in enumerate(("network", *keys)))
    merge = f"MERGE (x:{label} {{{identifying}}}) SET x += row[1] REMOVE x:{RETIRED} WITH x {_LINKS[label]}"
    journal.unwind(merge, ([[name, *key], row] for key, row in wanted.items() if key not in present), label)
    by_id = f"MATCH (x:{label}) WHERE elementId(x) = row[0] SET x += row[1]"
    journal.unwind(by_id, _updates([node for key, node in present.items() if key in wanted], wanted, blank), label)
    withdrawn = ([node.identity, blank | dict.fromkeys(results)] for key, node in present.items() if key not in wanted)
    journal.unwind(f"{by_id}, x:{RETIRED}", withdrawn, label)


def _replace_relationships(
    journal: Journal, name: str, kind: str, wanted: Wanted, held: Sequence[Held], ours: Collection[str]
) -> None:
    by_id = f"MATCH ()-[x:{kind}]->() WHERE elementId(x) = row[0]"
    kept = {tie.key: tie for tie in reversed(held) if tie.key in wanted}
    withdrawn = [tie for tie in held if kept.get(tie.key) is not tie]
    bare = {*(PREDICTION if kind == PREDICTED_TIE else ours), "retired"}
    journal.unwind(f"{by_id} DELETE x", ([tie.identity] for tie in withdrawn if tie.properties.keys() <= bare))
    annotated = [tie for tie in withdrawn if not tie.properties.keys() <= bare]
    updates = [
        *([tie.identity, dict.fromkeys(ours) | {"retired": True}] for tie in annotated),
        *_updates(list(kept.values()), wanted, {*ours, "retired"}),
    ]
    journal.unwind(f"{by_id} SET x += row[1]", updates)
    ends = ", ".join(f"({end}:{UNIT} {{network: row[0][0], id: row[0][{at}]}})" for at, end in enumerate("ab", 1))
    created = ([[name, *key], row] for key, row in wanted.items() if key not in kept)
    journal.unwind(f"MATCH {ends} CREATE (a)-[x:{kind}]->(b) SET x = row[1]", created)


def _updates(held: Sequence[Held], wanted: Wanted, ours: Collection[str]) -> Iterator[list[Any]]:
    """Each one's identity and the properties in which it differs. None removes one."""
    blank = dict.fromkeys(ours)
    for element in held:
        row = blank | wanted.get(element.key, {})
        if differing := {name: value for name, value in row.items() if element.properties.get(name) != value}:
            yield [element.identity, differing]


def _sweep(journal: Journal, name: str) -> None:
    """Delete the retired nodes that have nothing left but their key, our links and predictions."""
    ours = {
        UNIT_PERIOD: f"type(r) IN ['{OF_UNIT}', '{IN_PERIOD}']",
        PERIOD: f"type(r) = '{IN_NETWORK}'",
        UNIT: f"type(r) = '{IN_NETWORK}' OR type(r) = '{PREDICTED_TIE}' AND all(key IN keys(r) WHERE key IN row[1])",
    }
    for label, is_ours in ours.items():
        journal.unwind(
            f"MATCH (x:{RETIRED}:{label} {{network: row[0]}}) WHERE size(labels(x)) = 2 "
            f"AND size(keys(x)) = {len(KEYS[label]) + 1} AND NOT EXISTS {{ (x)-[r]-() WHERE NOT ({is_ours}) }} "
            "DETACH DELETE x",
            [[name, list(PREDICTION)]],
        )


def _discard_ledger(journal: Journal, name: str) -> None:
    ledgers = journal.transaction.run(f"MATCH (x:{LEDGER} {{network: $name}}) RETURN elementId(x)", name=name)
    journal.discard(LEDGER, ledgers.value())


def _reversed(tie: Held) -> Held:
    return Held(tie.identity, tie.key[::-1], tie.properties, tie.is_retired)


def _nodes(table: pd.DataFrame, element: str) -> Wanted:
    keys = table[KEYS[element]].to_dict("split")["data"]
    rows = _rows(table.drop(columns=KEYS[element]))
    return dict(zip(map(tuple, keys), rows, strict=True))


def _rows(table: pd.DataFrame) -> list[Row]:
    """Without what is missing."""
    rows: list[Row] = [{} for _ in range(len(table))]
    for name, column in table.items():
        given = column.reset_index(drop=True).dropna()
        for at, value in zip(given.index, given.tolist(), strict=True):
            rows[at][name] = value.tolist() if isinstance(value, np.ndarray) else value
    return rows


def _ties(table: pd.DataFrame) -> Wanted:
    """A list by period for each column in which the pair has a value. The rows are sorted by pair."""
    bounds = [*np.flatnonzero(~table.duplicated(ENDS)).tolist(), len(table)]
    keys = table[ENDS].iloc[bounds[:-1]].to_dict("split")["data"]
    periods = table["period"].tolist()
    rows: list[Row] = [{"periods": periods[start:stop]} for start, stop in pairwise(bounds)]
    for name, column in with_integers(table.drop(columns=KEYS[TIE])).items():
        # A list can hold no null.
        values = (column.fillna("") if column.dtype.kind == "O" else table[name] if column.hasnans else column).tolist()
        has_value = np.logical_or.reduceat(column.notna().to_numpy(), bounds[:-1]).tolist()
        for row, (start, stop), is_given in zip(rows, pairwise(bounds), has_value, strict=True):
            if is_given:
                row[name] = values[start:stop]
    return dict(zip(map(tuple, keys), rows, strict=True))
