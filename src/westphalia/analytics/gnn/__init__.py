"""Graph networks on yearly snapshots, conditioned on topology: `classes`, `latent` and `subgraphs`.

They adapt section 5 of Arfi (2025), doi:10.1017/pan.2025.10019. The paper leaves its edge inputs open, and stacks a
hundred attention layers on what appears to be the complete graph. Ours are one or two layers deep, on a sparse graph of
ties. Each model's module lists its other departures.
"""

from functools import partial
from importlib import import_module
from typing import Any

from pydantic import Field, field_validator

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result, SavedModel
from westphalia.states.dyad_columns import model_reads
from westphalia.states.history import History, Reads
from westphalia.states.snapshot import import_pyg
from westphalia.states.ties import DISPUTE, IGO

DISPUTE_LAST_YEAR = "dispute_last_year"
FACTORS = tuple(f"h{dimension}_pc{number}" for dimension in range(3) for number in (1, 2))


class NetworkOptions(Options):
    first_year: int = 1946
    last_year: int | None = None
    node_inputs: tuple[str, ...] = Field(("major", DISPUTE_LAST_YEAR), min_length=1)
    ties: tuple[str, ...] = Field(("contiguity", "shared_igos"), min_length=1)
    """Dyad columns that make an edge: a flag or `contiguity` wherever it is set, any other to the highest few."""
    partners: int = Field(3, ge=1)
    edge_inputs: tuple[str, ...] = Field(("shared_igos", "land_contiguity", "allied"), min_length=1)
    steps: int = Field(360, ge=1)
    """Of training, each on a batch of four years."""

    @field_validator("node_inputs", "alignment", check_fields=False)
    @classmethod
    def _no_results(cls, names: tuple[str, ...]) -> tuple[str, ...]:
        if results := [known.name for known in schema.STATE_YEAR.results if known.name in names]:
            raise ValueError(f"{results[0]} is a result that rests on the year's disputes, which are the labels")
        return names

    @property
    def reads(self) -> Reads:
        columns = tuple(name for name in self.node_inputs if name != DISPUTE_LAST_YEAR)
        return Reads.union([Reads(columns), DISPUTE.reads, model_reads([*self.ties, *self.edge_inputs])])


class ClassOptions(NetworkOptions):
    folds: int = Field(3, ge=2)
    block_years: int = Field(8, ge=1)
    top: int = Field(8, ge=1)

    @property
    def reads(self) -> Reads:
        return Reads.union([super().reads, IGO.reads, Reads(years=("topology_class", "persistence_entropy", *FACTORS))])


class LatentOptions(NetworkOptions):
    ties: tuple[str, ...] = Field(("allied", "contiguity"), min_length=1)
    edge_inputs: tuple[str, ...] = Field(("allied", "defense", "land_contiguity"), min_length=1)
    dimensions: int = Field(16, ge=2, le=512)
    alignment: tuple[str, ...] = ("ideal_point",)
    """`StateYear` properties that are smoothed and appended to the embedding, to find the blocs."""
    alignment_weight: float = Field(1, gt=0)

    @property
    def reads(self) -> Reads:
        return Reads.union([super().reads, Reads(self.alignment, years=FACTORS)])


class SubgraphOptions(NetworkOptions):
    size: int = Field(6, ge=2)
    rollouts: int = Field(10, ge=1)
    coalitions: int = Field(24, ge=2)
    """Sampled for each Shapley value."""

    @property
    def reads(self) -> Reads:
        return Reads.union([super().reads, Reads(years=("topology_class",))])


CAPTIONS = {
    "topology_and_disputes": (
        "The shape of the system beside the number of disputes; the baseline explanation of any likeness is that "
        "both follow the number of states."
    ),
    "class_probabilities": (
        "Which topological class the network gives each year; the held-out years are the test, where counting "
        "states is the baseline."
    ),
    "largest_attention": (
        "The network's strongest attention to one state each year; attention that was spread evenly would also be "
        "high for a state with few ties."
    ),
    "attention_edges": (
        "The ties that the network attends to most; the baseline beside them is the pairs that share the most IGOs."
    ),
    "latent_densities": (
        "Where states in a dispute lie in the embedding; the baseline is the states at peace in the same year."
    ),
    "cohesion": (
        "How alike each bloc's members are, beside the number of disputes; unrelated states would have a cohesion "
        "near zero."
    ),
    "memberships": (
        "How near some states are to each bloc over the years; a quarter each would mean no leaning at all."
    ),
    "blocs": ("The bloc of some states over the years; the baseline on the right uses UN votes alone."),
    "key_subgraphs": (
        "The few connected states that matter most to the network's predictions of disputes; the next figure sets "
        "them against random ones."
    ),
    "removal": (
        "How far the predictions move without the key subgraph; the baseline removes a random connected one of "
        "the same size."
    ),
}


def _run(name: str, history: History, options: NetworkOptions, seed: int) -> Result:
    return import_module(f"{__name__}.{name}").run(history, options, seed)


def _reuse(name: str, options: type[NetworkOptions], content: bytes) -> SavedModel:
    import_pyg()
    from westphalia.analytics.gnn.saved import Saved

    saved = Saved.from_bytes(content, name, options)
    return SavedModel(saved.options.reads, partial(import_module(f"{__name__}.{name}").apply, saved))


def _analysis(name: str, options: type[NetworkOptions]) -> Analysis[Any]:
    """Its module has the same name, and is imported only when there is work, because it imports torch."""
    run, reuse = partial(_run, name), partial(_reuse, name, options)
    return Analysis(name, options, lambda chosen: chosen.reads, run, descriptive=True, captions=CAPTIONS, reuse=reuse)


CLASSES = _analysis("classes", ClassOptions)
LATENT = _analysis("latent", LatentOptions)
SUBGRAPHS = _analysis("subgraphs", SubgraphOptions)
