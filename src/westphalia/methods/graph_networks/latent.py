"""An embedding of every unit in every period, its two principal components, and blocs (Arfi 2025, section 5.3).

The encoder reads each unit's few closest partners. The decoder has to say of every pair whether it is close, so on a
complete weighted network it learns the broad divisions, and not only who is next to whom.

The scores come from fits without a tenth of all pairs, close or not. Such a pair is hidden in both directions and in
every period: with a vector per unit, a tie seen in one period would give away the next.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.decomposition import PCA
from sklearn.metrics import adjusted_rand_score
from torch_geometric.data import Data

from westphalia.errors import WestphaliaError
from westphalia.methods.graph_networks import FACTORS, autoencoder
from westphalia.methods.graph_networks.autoencoder import Autoencoder, Layout, encode
from westphalia.methods.graph_networks.blocs import Blocs, Points, cohesion, smoothed, stability, with_neighbours
from westphalia.methods.graph_networks.conditioning import topology_of
from westphalia.methods.graph_networks.figures import of_latent
from westphalia.methods.graph_networks.graphs import Adjacency, Inputs, without
from westphalia.methods.graph_networks.labels import (
    NETWORK,
    Label,
    Scores,
    auc,
    auc_sentence,
    held_out_scores,
    hide_labels,
)
from westphalia.methods.limits import check_size
from westphalia.methods.options import require_at_least
from westphalia.methods.result import Figures, MethodResult
from westphalia.methods.scaling import Scaler
from westphalia.network.catalogue import Name, Names, as_list
from westphalia.network.snapshot import Snapshot
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.network.variable import Role, Values, Variable
from westphalia.output.findings import Verdict, judge_as_shown
from westphalia.words import spaced

HELD_OUT = 0.1
UNCONDITIONED, NEIGHBOURS = "unconditioned network", "common neighbours"
HOW_WELL: dict[Verdict, str] = {"model wins": "better than", "tie": "as well as", "baseline wins": "less well than"}
NO_INPUT = Variable(
    name="constant",
    meaning="The same for all",
    level="unit",
    role="known",
    values=lambda snapshot: np.ones(len(snapshot)),
)
"""A unit's mean tie would tell of the held-out pairs, so by default it has only its learned vector."""


@dataclass(frozen=True, kw_only=True)
class LatentModel:
    """All that is needed to place the units of any period."""

    autoencoder: Autoencoder
    factors: Points
    """(training periods, 6), standardised."""
    blocs: Blocs
    centre: Points
    axes: Points
    """(2, dimensions): the principal components of the embedding around `centre`."""


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class LatentResult(MethodResult):
    """What `latent` found.

    Attributes:
        units: A row per unit and period, with its `embedding`, that one's principal components `latent_1` and
            `latent_2`, its `bloc`, and each bloc's probability. With a label it also has that, the likeliest class as
            `predicted_label`, and `label_probability`: of that class, or of 1 for a flag.
        cohesion: By period and bloc, the mean cosine between two of its units' embeddings.
        scores: The `auc` on held-out pairs and labels, by `task` and `model`.
        model: The fitted PyTorch network, with the blocs' centres.
    """

    method: ClassVar[str] = "latent"
    units: pd.DataFrame
    cohesion: pd.DataFrame
    scores: pd.DataFrame
    model: LatentModel
    keys: Keys
    label: Label | None

    @property
    def variables(self) -> list[Variable]:
        """`bloc`, `latent_1` and `latent_2`, for `network.with_variables`. They rest on all periods."""
        rows = self.units.set_index([self.keys.time, self.keys.unit])

        def variable(name: str, meaning: str, **declared: Any) -> Variable:
            def values(snapshot: Snapshot) -> Values:
                wanted = pd.MultiIndex.from_product([[snapshot.period], snapshot.units])
                return rows[name].reindex(wanted).to_numpy(np.float64)

            role: Role = "outcome" if self.label else "covariate"
            return Variable(
                name=name, meaning=meaning, level="unit", role=role, values=values, descriptive=True, **declared
            )

        return [
            variable("bloc", "Bloc, by the embedding", kind="integer", is_code=True),
            variable("latent_1", "The embedding's first principal component"),
            variable("latent_2", "The embedding's second principal component"),
        ]

    @property
    def tables(self) -> dict[str, pd.DataFrame]:
        return super().tables | {"units": with_embedding_columns(self.units)}

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return [self.cohesion[self.cohesion[self.keys.time] == self.cohesion[self.keys.time].iloc[-1]]]

    @property
    def figures(self) -> Figures:
        figures = {
            "positions": of_latent.positions(self.units, self.keys),
            "cohesion": of_latent.cohesion(self.cohesion, self.keys),
            "memberships": of_latent.memberships(self.units, self.keys),
            "blocs": of_latent.blocs(self.units, self.keys),
        }
        if self.label:
            figures["latent_densities"] = of_latent.latent_densities(self.units, self.keys, self.label.column)
        return figures


def latent(
    network: TemporalNetwork,
    *,
    ties: Names | None = None,
    partners: int = 10,
    node_inputs: Names = (),
    edge_inputs: Names | None = None,
    label: Name | None = None,
    blocs: int = 2,
    dimensions: int = 16,
    alignment: Names = (),
    alignment_weight: float = 1,
    steps: int = 360,
    seed: int = 0,
) -> LatentResult:
    """Embed the units of all periods in one space by their ties, and cluster them into blocs.

    The embedding is scaled by the network's period variables `h0_pc1` to `h2_pc2`, or else by those of `topology` on
    the first tie. A period that has none takes their mean.

    Args:
        network: With one period or more.
        ties: The pair variables to embed; by default the only one. A pair is close where a flag is set, an amount is
            at least the period's mean, or a distance at most that.
        partners: How many of a unit's closest by an amount or a distance the encoder reads. Equal values all count.
        node_inputs: Unit variables. By default none is seen.
        edge_inputs: Pair variables; by default the ties.
        label: A unit variable that the embedding also learns to predict: a flag, a category or whole numbers. Inputs
            that are made from it, or are outcomes, then come from the period before.
        blocs: How many to find.
        dimensions: The length of the embedding.
        alignment: Unit variables that help to form the blocs, each as a centred mean of five periods. Where one is
            missing, the mean of the unit's partners stands in, and `bloc_imputed` is 1.
        alignment_weight: With 1 they count as much as the whole embedding.
        steps: The number of training steps, each on four periods.
        seed: The random seed of the held-out rows, the training and the clustering.

    Returns:
        The tables `units`, `cohesion` and `scores`, and `variables` to add to the network.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> network = legislature(seats=20).between(12)
        >>> result = latent(network, ties="agreement", blocs=2, steps=40)
        >>> pairs = network.with_variables(*result.variables).panel(["same_bloc", "same_party"])
        >>> pairs["same_bloc"].equals(pairs["same_party"])
        True
    """
    check_size("latent", network)
    require_at_least(0, seed=seed)
    require_at_least(1, steps=steps)
    require_at_least(2, blocs=blocs, dimensions=dimensions)
    labelled = None if label is None else Label.named(network, label)
    nodes = as_list(node_inputs) or [NO_INPUT]
    inputs = Inputs.named(
        network, ties=ties, partners=partners, node_inputs=nodes, edge_inputs=edge_inputs, label=labelled
    )
    aligning = _alignment_variables(inputs, alignment, alignment_weight)
    graphs = inputs.graphs(network.positions, for_training=True)
    close = [inputs.close_pairs(graph) for graph in graphs]
    if not any((pairs == 0).any() for pairs in close):
        raise WestphaliaError(
            "Every pair with data is tied alike, so there is nothing to embed. If a pair without a row has no tie, "
            "make the network with fill=0."
        )
    components = topology_of(inputs, graphs, FACTORS, seed).to_numpy()
    factors = np.nan_to_num(Scaler.fit(components).standardized(components))
    layout = Layout(
        dimensions=dimensions, label_classes=len(labelled.classes) if labelled else 0, directed=network.directed
    )
    fitted = autoencoder.fit(graphs, close, factors, layout, steps, seed)
    embedding = np.concatenate(
        [encode(fitted, *period).embedding for period in zip(graphs, factors, strict=True)], dtype=np.float64
    )
    aligned = smoothed(network, graphs, aligning)
    pca = PCA(2, svd_solver="full").fit(embedding)
    model = LatentModel(
        autoencoder=fitted,
        factors=factors,
        blocs=Blocs.fit(embedding, aligned, blocs=blocs, weight=alignment_weight, seed=seed),
        centre=pca.mean_,
        axes=pca.components_,
    )
    units = placed(model, inputs, graphs, factors, aligned)
    of_blocs = {"stability": stability(network, units, "bloc")}
    if aligning and len(pd.DataFrame(aligned).dropna().drop_duplicates()) > blocs:
        units["baseline_bloc"] = _by_alignment_alone(aligned, blocs, seed)
        both = units.dropna(subset="baseline_bloc")
        of_blocs["baseline_stability"] = stability(network, units, "baseline_bloc")
        of_blocs["adjusted_rand_index"] = adjusted_rand_score(both["bloc"], both["baseline_bloc"])
    scores = _held_out(inputs, graphs, close, factors, layout, steps, seed)
    finding, verdict = _finding(network.keys, blocs, of_blocs["stability"], scores["ties"])
    rests_on = _what_a_bloc_rests_on(inputs, aligning)
    return LatentResult(
        finding=finding,
        verdict=verdict,
        summary=" ".join(
            [_summary(inputs, f"{blocs} blocs among {len(units):,}", of_blocs, scores, aligning), rests_on]
        ),
        metrics={f"{task}_auc": by_model for task, by_model in scores.items()}
        | {
            "blocs": of_blocs,
            "bloc_rests_on": rests_on,
            "explained_variance": float(sum(pca.explained_variance_ratio_)),
        },
        units=units,
        cohesion=cohesion(units, embedding, network.keys),
        scores=pd.DataFrame(
            [(task, *scored) for task, by_model in scores.items() for scored in by_model.items()],
            columns=["task", "model", "auc"],
        ),
        model=model,
        keys=network.keys,
        label=labelled,
    )


def placed(
    model: LatentModel, inputs: Inputs, graphs: Sequence[Data], factors: Points, alignment: Points
) -> pd.DataFrame:
    """A row per unit and period, with what a fitted model makes of it."""
    encoded = [encode(model.autoencoder, *period) for period in zip(graphs, factors, strict=True)]
    embedding = np.concatenate([period.embedding for period in encoded], dtype=np.float64)
    units = inputs.unit_rows(graphs)
    if label := inputs.label:
        of_classes = np.concatenate([period.labels for period in encoded])
        units[label.column] = label.shown(np.concatenate([graph.label for graph in graphs]))
        units["predicted_label"] = label.shown(of_classes.argmax(axis=1))
        units["label_probability"] = of_classes[:, 1] if label.variable.kind == "flag" else of_classes.max(axis=1)
    first, second = model.axes @ (embedding - model.centre).T
    probabilities = model.blocs.probabilities(embedding, with_neighbours(alignment, graphs))
    return units.assign(
        embedding=embedding.tolist(),
        latent_1=first,
        latent_2=second,
        bloc=probabilities.argmax(axis=1) + 1,
        **{f"bloc{number}_probability": column for number, column in enumerate(probabilities.T, 1)},
        bloc_imputed=np.isnan(alignment).any(axis=1).astype(int),
    )


def with_embedding_columns(units: pd.DataFrame) -> pd.DataFrame:
    """With `embedding_1`, `embedding_2` and so on at the end, in place of the lists."""
    columns = pd.DataFrame(units["embedding"].tolist()).rename(columns=lambda at: f"embedding_{at + 1}")
    return units.drop(columns="embedding").join(columns)


def hide_pairs(graphs: Sequence[Data], rng: np.random.Generator) -> list[Adjacency]:
    units = np.unique(np.concatenate([graph.units for graph in graphs]))
    drawn = np.triu(rng.random((len(units), len(units))) < HELD_OUT, 1)
    drawn |= drawn.T
    return [drawn[np.ix_(*[np.searchsorted(units, graph.units)] * 2)] for graph in graphs]


def _alignment_variables(inputs: Inputs, names: Names, weight: float) -> list[Variable]:
    if not weight > 0:
        raise WestphaliaError(f"`alignment_weight` has to be above 0, not {weight}.")
    variables = [inputs.network.variables.find(name, "unit") for name in as_list(names)]
    for variable in variables:
        if variable.kind == "category":
            raise WestphaliaError(f"{variable.name} does not hold numbers, so it cannot be an `alignment`.")
        if inputs.label and inputs.label.is_behind(variable):
            raise WestphaliaError(f"{variable.name} rests on the label, so it cannot be an `alignment`.")
    return variables


def _held_out(
    inputs: Inputs,
    graphs: Sequence[Data],
    close: Sequence[NDArray[np.float32]],
    factors: Points,
    layout: Layout,
    steps: int,
    seed: int,
) -> dict[str, Scores]:
    """AUCs on the held-out pairs, and on held-out labels if there are any."""
    rng = np.random.default_rng(seed)
    hidden = hide_pairs(graphs, rng)
    shown = hide_labels(list(map(without, graphs, hidden)), rng)
    shown_close = [np.where(mask, np.nan, pairs) for mask, pairs in zip(hidden, close, strict=True)]
    conditions = {NETWORK: factors} | ({UNCONDITIONED: np.zeros_like(factors)} if factors.any() else {})
    encoded = {}
    for name, given in conditions.items():
        fitted = autoencoder.fit(shown, shown_close, given, layout, steps, seed)
        encoded[name] = [encode(fitted, *period) for period in zip(shown, given, strict=True)]
    matrices = {name: [period.ties for period in periods] for name, periods in encoded.items()}
    matrices[NEIGHBOURS] = [tied @ tied for tied in map(np.nan_to_num, shown_close)]
    tested = [
        (mask if layout.directed else np.triu(mask)) & ~np.isnan(pairs)
        for mask, pairs in zip(hidden, close, strict=True)
    ]

    def of_tested(periods: Sequence[NDArray[Any]]) -> NDArray[Any]:
        return np.concatenate([matrix[mask] for matrix, mask in zip(periods, tested, strict=True)])

    scores = {"ties": {name: auc(of_tested(close), of_tested(periods)) for name, periods in matrices.items()}}
    if inputs.label:
        probabilities = [period.labels for period in encoded[NETWORK]]
        scores["labels"] = held_out_scores(inputs.network, inputs.label, shown, probabilities)
    return scores


def _by_alignment_alone(alignment: Points, blocs: int, seed: int) -> pd.Series:
    nothing = alignment[:, :0]
    nearest = Blocs.fit(nothing, alignment, blocs=blocs, seed=seed).probabilities(nothing, alignment).argmax(axis=1) + 1
    return pd.Series(nearest, dtype="Int64").mask(np.isnan(alignment).any(axis=1))


def _finding(keys: Keys, blocs: int, kept: float | None, ties: Scores) -> tuple[str, Verdict | None]:
    finding = f"{blocs} blocs." if kept is None else f"{blocs} blocs, kept in {kept:.0%} of {keys.period_noun}s."
    ours, naive = ties[NETWORK], ties[NEIGHBOURS]
    verdict = None if ours is None or naive is None else judge_as_shown(ours, naive, 3)
    if verdict is None:
        return finding, None
    return f"{finding} Hidden ties are found {HOW_WELL[verdict]} by {NEIGHBOURS}.", verdict


def _what_a_bloc_rests_on(inputs: Inputs, aligning: Sequence[Variable]) -> str:
    def listed(variables: Sequence[Variable]) -> str:
        return " and ".join(dict.fromkeys(spaced(variable.name) for variable in variables))

    grounds = [f"have like ties ({listed(inputs.ties)})"]
    if aligning:
        grounds.append(f"lie close in {listed(aligning)}")
    seen = f" The model also learnt from {listed([inputs.label.variable])}." if inputs.label else ""
    return (
        f"A bloc is a cluster of {inputs.network.keys.unit_noun}s that {' and '.join(grounds)}.{seen} "
        "It is a likeness, not a membership: two in one bloc may have no tie to each other, and may be opponents."
    )


def _summary(
    inputs: Inputs, size: str, of_blocs: Scores, scores: dict[str, Scores], aligning: Sequence[Variable]
) -> str:
    unit, period = inputs.network.keys.unit_noun, inputs.network.keys.period_noun
    sentences = [f"A graph network found {size} {unit}-{period}s."]
    if (kept := of_blocs["stability"]) is not None:
        naive, names = of_blocs.get("baseline_stability"), " and ".join(spaced(variable.name) for variable in aligning)
        beside = "" if naive is None else f", against {naive:.1%} by {names} alone"
        sentences.append(f"A {unit} keeps its bloc in {kept:.1%} of {period}s{beside}.")
    sentences.append(auc_sentence("held-out pairs", scores["ties"]))
    if (unconditioned := scores["ties"].get(UNCONDITIONED)) is not None:
        sentences.append(f"Without the topological factors it is {unconditioned:.3f}.")
    if inputs.label:
        sentences.append(auc_sentence(f"held-out labels ({spaced(inputs.label.variable.name)})", scores["labels"]))
    return " ".join(sentences)
