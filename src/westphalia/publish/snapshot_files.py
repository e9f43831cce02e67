"""One period of a network as a GraphML or GEXF file, for Gephi, igraph and the like. NetworkX writes both."""

import re
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

from westphalia.errors import WestphaliaError
from westphalia.files import replacing
from westphalia.network.snapshot import Snapshot

if TYPE_CHECKING:
    import networkx

SUFFIXES = (".graphml", ".gexf")
TAKEN_ON_BOTH = {"id", "label", "start", "end", "spells", "slices", "viz", "timeset", "color", "r", "g", "b"}
TAKEN_ON_NODES = TAKEN_ON_BOTH | {"pid", "parents", "x", "y", "z", "size"}
TAKEN_ON_EDGES = TAKEN_ON_BOTH | {"source", "target", "type", "kind", "key", "networkx_key"}
"""NetworkX or Gephi read these as the graph's structure or its look, so a variable of such a name gets `_own`."""
NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ufffe\uffff]")


def check_target(path: Path) -> None:
    if path.suffix.lower() not in SUFFIXES:
        raise WestphaliaError(f"{path.name} needs one of the extensions {', '.join(SUFFIXES)}.")


def write_snapshot(snapshot: Snapshot, ties: list[Any] | None, path: Path) -> "networkx.Graph":
    """The graph that was written. Every node has its name as its `label`."""
    import networkx

    check_target(path)
    graph = snapshot.to_networkx(ties)
    of_units = snapshot.network.variables.declared("unit")
    own_label = next((variable for variable in of_units if variable.name == "label"), None)
    has_own_label = ~np.isnan(snapshot[own_label]) if own_label else np.zeros(len(snapshot), bool)
    for unit, name, is_own in zip(snapshot.units.tolist(), snapshot.names, has_own_label, strict=True):
        attributes = graph.nodes[unit]
        if not is_own:
            del attributes["label"]
        _make_safe(attributes, TAKEN_ON_NODES)
        attributes["label"] = _as_xml(name)
    for *_, attributes in graph.edges(data=True):
        _make_safe(attributes, TAKEN_ON_EDGES | ({"weight"} if isinstance(attributes.get("weight"), str) else set()))
    graph = networkx.relabel_nodes(graph, _as_xml)
    with replacing(path) as draft:
        (networkx.write_gexf if path.suffix.lower() == ".gexf" else networkx.write_graphml)(graph, draft)
    return graph


def _make_safe(attributes: dict[str, Any], taken: set[str]) -> None:
    safe = {f"{name}_own" if name.lower() in taken else name: _as_xml(value) for name, value in attributes.items()}
    attributes.clear()
    attributes.update(safe)


def _as_xml(value: Any) -> Any:
    return NOT_IN_XML.sub("\ufffd", value) if isinstance(value, str) else value
