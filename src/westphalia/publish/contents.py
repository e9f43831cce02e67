"""All that is published: the graph as one read saw it."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from westphalia.network.variable import Variable
from westphalia.publish.graph_files import GraphFile, UsersFile
from westphalia.publish.network_results import NetworkResults
from westphalia.schema.elements import Row
from westphalia.states.catalogue import ColumnCatalogue
from westphalia.states.history import History
from westphalia.states.variables import NUMERIC, reads_of


@dataclass(frozen=True)
class Contents:
    history: History
    """With every table of the schema but the series, which may be too large for memory."""
    catalogue: ColumnCatalogue
    sources: Mapping[str, Row]
    runs: Mapping[str, Row]
    analyses: Sequence[str]
    """The names of all that there are, in the order in which they run."""
    networks: Sequence[NetworkResults]
    graph_files: Mapping[str, GraphFile]
    """Every table, the user's too, by its name in `graph/`."""
    users_files: Sequence[UsersFile]
    scratch: Path
    """A folder on the disk of the exports, which lasts as long as the publication."""
    id: str
    """A hash of all that the published files depend on."""
    published_at: str

    @property
    def has_states(self) -> bool:
        """A home may hold nothing but a user's own networks. It then has their tables and analyses alone."""
        return "states" in self.sources

    def can_compute(self, variable: Variable) -> bool:
        """The state-years have the numbers that it is made from, some of which come only with their source."""
        held = self.catalogue.properties
        return all(name in held and held[name].kind in NUMERIC for name in reads_of([variable]).columns)
