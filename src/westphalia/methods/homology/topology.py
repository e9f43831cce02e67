"""The shape of a network, period by period, by persistent homology.

Adapts section 3 of Arfi (2025), doi:10.1017/pan.2025.10019: Vietoris–Rips diagrams in dimensions 0 to 2, their entropy,
persistence images, two functional principal components per dimension, and classes of periods.

The paper states neither its point cloud nor how it forms classes. Ours are the units, and k-means on the components.
A diagram has about as many features as the cloud has points, so the paper's summaries mostly count units. Ours are by
default averages over random clouds of one size, and `summaries="raw"` gives the paper's.
"""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Literal, get_args

import numpy as np
import pandas as pd
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score

from westphalia.errors import WestphaliaError, unknown
from westphalia.methods.homology import persistence, size_free, wording
from westphalia.methods.homology.clouds import Cloud, Missing, attribute_clouds, pair_clouds
from westphalia.methods.homology.persistence import DIMENSIONS, Diagram
from westphalia.methods.options import require_at_least
from westphalia.methods.parallel import parallel_map
from westphalia.methods.result import Figures, MethodResult
from westphalia.methods.scaling import Scaler
from westphalia.network.catalogue import Name, Names, as_list
from westphalia.network.temporal import Keys, TemporalNetwork
from westphalia.network.variable import Values, Variable
from westphalia.words import some

if TYPE_CHECKING:
    from westphalia.network.snapshot import Snapshot

Summaries = Literal["size_free", "raw"]
FEWEST_POINTS = 4
USUAL_CLASSES = 4
LARGEST_SIDE_BY_SIDE = 300
MEANINGS = {
    "separation": "The longest H0 bar over the mean one, at one cloud size",
    "entropy": "Persistence entropy at one cloud size",
    "persistence_entropy": "Entropy of the lifetimes of all H0 to H2 features",
    "normalized_entropy": "The same over its maximum, from 0 to 1",
    **{
        f"h{dimension}_{name}": meaning.format(dimension)
        for dimension in DIMENSIONS
        for name, meaning in {
            "pc1": "First functional principal component of the H{} images",
            "pc2": "Second functional principal component of the H{} images",
            "entropy": "Persistence entropy of H{} alone",
        }.items()
    },
    "topology_class": "Topological class from 1, numbered by mean period",
}


@dataclass(frozen=True, kw_only=True, repr=False, eq=False)
class Topology(MethodResult):
    """What `topology` gives."""

    method = "topology"
    periods: pd.DataFrame
    """Indexed by period: the columns of `MEANINGS`, and the number of `points`."""
    diagrams: pd.DataFrame
    """A row per feature of each period's whole cloud: its `dimension`, `birth` and `death`."""
    left_out: pd.DataFrame
    """The units that are no point in a period, for lack of data."""
    images: Mapping[str, pd.Series]
    """For "h0" to "h2", by period: the persistence image behind the components, row by row."""
    keys: Keys

    @property
    def variables(self) -> list[Variable]:
        """The columns of `periods`, for `network.with_variables(*result.variables)`."""
        return [
            Variable(
                name=name,
                meaning=meaning,
                level="period",
                role="covariate",
                values=partial(_of_period, self.periods[name].to_dict()),
                kind="integer" if name == "topology_class" else "float",
                is_code=name == "topology_class",
                source=self.method,
                descriptive=True,
            )
            for name, meaning in MEANINGS.items()
        ]

    @property
    def figures(self) -> Figures:
        from westphalia.methods.homology import figures
        from westphalia.methods.period_axis import some_periods

        time = self.keys.time
        return {
            "entropy": figures.entropy(self.periods.reset_index(), self.keys, self.metrics["cloud_size"]),
            "diagrams": figures.diagrams(self.diagrams, time, some_periods(self.diagrams[time], None)),
        }

    @property
    def shown(self) -> Sequence[pd.DataFrame]:
        return [self.periods[["points", "separation", "entropy", "topology_class"]].reset_index()]


def topology(
    network: TemporalNetwork,
    *,
    similarity: Name | None = None,
    distance: Name | None = None,
    attributes: Names | None = None,
    missing: Missing | None = None,
    cloud_size: int | None = None,
    draws: int = 30,
    summaries: Summaries = "size_free",
    classes: int | None = None,
    seed: int = 0,
) -> Topology:
    """How each period's units hang together: in one mass, or in groups, rings and shells.

    Give one of `similarity`, `distance` and `attributes`, unless the network has just one variable of pairs. Direction
    is ignored: a pair has the mean of its two values, or a tie if it has one either way.

    Args:
        network: A period with fewer than four points has no result.
        similarity: A variable of pairs that is high for close ones. The distance is 1 less the value, or, if any is
            above 1, the highest of all periods less the value. For a flag it is the steps of the shortest path, and
            units with no path are a step farther apart than any others.
        distance: A variable of pairs that is low for close ones, and never negative.
        attributes: Variables of units. The distance is Euclidean, with each standardised within the period, and a unit
            that lacks one is no point.
        missing: For pairs without a value. "drop" leaves out the unit with the most of them, until none is left.
            "paths" gives them the shortest path through other units. By default it is "drop", unless that loses over a
            fifth of the units. A unit with no value at all is never a point.
        cloud_size: The points of each random cloud. By default two fifths of the median period's, kept from 40 to 60,
            and no more than the smallest period has, not counting those under half the median. A period with fewer
            points lacks all that comes from random clouds.
        draws: The number of random clouds in each period.
        summaries: Whether the images, their components and the classes come from the random clouds ("size_free") or
            from each period's whole cloud ("raw").
        classes: How many to form of the periods. By default four, if there are so many periods.
        seed: The random seed of the random clouds and of k-means.

    Returns:
        `periods` has, as means over the random clouds, `separation` (the longest finite H0 bar over the mean one, which
        is high when the units fall into groups) and `entropy` (of the lifetimes of all features). It also has the whole
        cloud's `persistence_entropy` and `normalized_entropy`, the components `h0_pc1` to `h2_pc2`, and
        `topology_class`. `variables` offers them to other methods, and `diagrams` has the features.

    Example:
        >>> from westphalia.network.examples import legislature
        >>> result = topology(legislature(), similarity="agreement", draws=5)
        >>> bool(result.periods.loc[12, "separation"] > result.periods.loc[1, "separation"])
        True
    """
    _check_options(missing, cloud_size, draws, summaries, classes)
    keys = network.keys
    clouds, missing = _clouds(network, similarity, distance, attributes, missing)
    clouds = [cloud for cloud in clouds if len(cloud) >= FEWEST_POINTS]
    sizes = [len(cloud) for cloud in clouds]
    if (classes or 1) > len(clouds):
        raise WestphaliaError(
            f"{classes} classes need as many {keys.period_noun}s with data, and there are {len(clouds)}."
            if classes
            else f"No {keys.period_noun} has {FEWEST_POINTS} {keys.unit_noun}s with data."
        )
    cloud_size = cloud_size or size_free.default_size(sizes)
    if cloud_size > max(sizes):
        raise WestphaliaError(f"`cloud_size` is {cloud_size}, but no {keys.period_noun} has over {max(sizes)} points.")

    positions = [cloud.position for cloud in clouds]
    diagrams = parallel_map(persistence.persistence_diagrams, [cloud.distances for cloud in clouds], lane=_lane)
    whole = dict(zip(positions, diagrams, strict=True))
    large = {cloud.position: cloud for cloud in clouds if len(cloud) >= cloud_size}
    priorities = np.random.default_rng(seed).random((draws, len(network.units)))
    summarize = partial(size_free.summarize, priorities, cloud_size)
    sampled = dict(zip(large, parallel_map(summarize, large.values(), lane=id), strict=True))

    periods = pd.DataFrame([_entropies(of_period) for of_period in diagrams], index=positions)
    periods["separation"] = {position: summary.separation for position, summary in sampled.items()}
    periods["entropy"] = {position: summary.entropy for position, summary in sampled.items()}
    imaged = whole if summaries == "raw" else {position: summary.diagrams for position, summary in sampled.items()}
    images, explained, components = {}, {}, pd.DataFrame(index=list(imaged))
    labels = network.timeline.rename(keys.time)
    for dimension in DIMENSIONS:
        name = f"h{dimension}"
        pixels = persistence.persistence_images([of_period[dimension] for of_period in imaged.values()])
        pixels /= 1 if summaries == "raw" else draws
        components[[f"{name}_pc1", f"{name}_pc2"]], explained[name] = persistence.principal_components(pixels)
        images[name] = pd.Series(list(pixels), index=labels[list(imaged)])
    components["topology_class"] = classify(components, classes or USUAL_CLASSES, seed)
    periods = periods.join(components)[list(MEANINGS)].assign(points=sizes)

    metrics = {"periods": len(periods), "cloud_size": cloud_size, "explained_variance": explained}
    metrics |= _against_size(periods, classes or USUAL_CLASSES, seed)
    left_out = _left_out(network, clouds)
    finding, verdict = wording.finding_and_verdict(network, periods["separation"], metrics)
    return Topology(
        finding=finding,
        verdict=verdict,
        summary=wording.summary(network, periods, metrics, len(left_out), missing),
        metrics=metrics,
        periods=periods.set_axis(labels[positions]),
        diagrams=_features(whole, labels),
        left_out=left_out,
        images=images,
        keys=keys,
    )


def classify(components: pd.DataFrame, classes: int, seed: int) -> pd.Series:
    """k-means on the standardised (periods, components), numbered from 1 in the order of their mean index."""
    values = components.to_numpy(np.float64)
    kmeans = KMeans(min(classes, len(np.unique(values, axis=0))), n_init=20, random_state=seed)
    clusters = kmeans.fit_predict(Scaler.fit(values).standardized(values))
    numbers = components.index.to_series().groupby(clusters).mean().rank(method="first").astype(int)
    return pd.Series(numbers[clusters].to_numpy(), index=components.index)


def _check_options(
    missing: str | None, cloud_size: int | None, draws: int, summaries: str, classes: int | None
) -> None:
    if missing is not None and missing not in get_args(Missing):
        raise unknown("rule for missing pairs", missing, get_args(Missing))
    if summaries not in get_args(Summaries):
        raise unknown("kind of summaries", summaries, get_args(Summaries))
    require_at_least(FEWEST_POINTS, cloud_size=cloud_size)
    require_at_least(1, draws=draws, classes=classes)


def _clouds(
    network: TemporalNetwork,
    similarity: Name | None,
    distance: Name | None,
    attributes: Names | None,
    missing: Missing | None,
) -> tuple[list[Cloud], Missing]:
    of_units = [network.variables.find(name, "unit") for name in as_list(attributes or ())]
    of_pairs = [network.variables.find(name, "pair") for name in (similarity, distance) if name is not None]
    if not of_units and not of_pairs:
        of_pairs = [variable for variable in network.variables.declared("pair") if variable.kind != "category"]
    if len(of_pairs) + bool(of_units) != 1:
        choices = some([variable.name for variable in network.variables.declared("pair")])
        raise WestphaliaError(f"Give one of `similarity`, `distance` and `attributes`. The pairs have {choices}.")
    if codes := [variable.name for variable in of_units + of_pairs if variable.kind == "category" or variable.is_code]:
        raise WestphaliaError(f"{codes[0]} names things, and gives no distances. Make a flag of it first.")
    if of_units:
        return attribute_clouds(network, of_units), "drop"
    [variable] = of_pairs
    if similarity is not None and variable.is_distance:
        raise WestphaliaError(f"{variable.name} is low for close pairs, so pass it as `distance`.")
    return pair_clouds(network, variable, is_distance=distance is not None or variable.is_distance, missing=missing)


def _entropies(diagrams: Sequence[Diagram]) -> dict[str, float]:
    features = np.concatenate(diagrams)
    return {
        "persistence_entropy": persistence.entropy(features),
        "normalized_entropy": persistence.normalized_entropy(features),
        **{f"h{dimension}_entropy": persistence.entropy(diagrams[dimension]) for dimension in DIMENSIONS},
    }


def _features(diagrams: Mapping[int, Sequence[Diagram]], labels: pd.Index) -> pd.DataFrame:
    rows = [
        (position, f"H{dimension}", birth, death)
        for position, of_period in diagrams.items()
        for dimension in DIMENSIONS
        for birth, death in of_period[dimension]
    ]
    features = pd.DataFrame(rows, columns=[labels.name, "dimension", "birth", "death"])
    features[labels.name] = labels.take(features[labels.name].astype(int))
    return features


def _left_out(network: TemporalNetwork, clouds: Sequence[Cloud]) -> pd.DataFrame:
    snapshots = (network.snapshot(cloud.position) for cloud in clouds)
    rows = [
        snapshot.unit_keys()[~np.isin(snapshot.places, cloud.places)]
        for snapshot, cloud in zip(snapshots, clouds, strict=True)
    ]
    return pd.concat(rows, ignore_index=True)


def _against_size(periods: pd.DataFrame, classes: int, seed: int) -> dict[str, Any]:
    """How much of the result the mere number of units would give. A correlation with what never varies is None."""
    log_size = np.log(periods[["points"]])
    measures = periods[["separation", "entropy", "persistence_entropy", "normalized_entropy"]]
    correlations = measures.join(log_size).corr()["points"].drop("points")
    classified = periods["topology_class"].dropna()
    by_size = classify(log_size.loc[classified.index], classes, seed)
    return {
        "correlation_with_log_size": {name: None if np.isnan(value) else value for name, value in correlations.items()},
        "classes_vs_size_classes_ari": adjusted_rand_score(classified, by_size),
    }


def _of_period(values: Mapping[Any, float], snapshot: "Snapshot") -> Values:
    return np.array(values.get(snapshot.period, np.nan), dtype=np.float64)


def _lane(distances: Values) -> int:
    """Large clouds take turns, as each may need much memory."""
    return id(distances) if len(distances) <= LARGEST_SIDE_BY_SIDE else 0
