"""From point clouds to one row per year."""

from typing import Any

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from sklearn.cluster import KMeans
from sklearn.metrics import adjusted_rand_score
from sklearn.preprocessing import scale

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.topology import TopologyOptions, figures
from westphalia.analytics.topology.clouds import attribute_distances, igo_distances
from westphalia.errors import WestphaliaError
from westphalia.methods.homology import persistence
from westphalia.methods.homology.persistence import DIMENSIONS, Diagram
from westphalia.methods.parallel import parallel_map
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.system import System
from westphalia.states.years import Years, select_years

FEWEST_POINTS = 4


def describe_years(history: History, options: TopologyOptions, seed: int) -> Result:
    diagrams, sizes = _diagrams(history, options)
    if len(diagrams) < options.classes:
        raise WestphaliaError(f"{options.classes} classes need as many years with data, and there are {len(diagrams)}.")
    pooled = [np.concatenate(year) for year in diagrams.values()]
    years = pd.DataFrame({"year": list(diagrams)}).assign(
        persistence_entropy=[persistence.entropy(diagram) for diagram in pooled],
        normalized_entropy=[persistence.normalized_entropy(diagram) for diagram in pooled],
    )
    explained, arrays = {}, {}
    for dimension in DIMENSIONS:
        name, own = f"h{dimension}", [year[dimension] for year in diagrams.values()]
        images = persistence.persistence_images(own)
        years[[f"{name}_pc1", f"{name}_pc2"]], explained[name] = persistence.principal_components(images)
        years[f"{name}_entropy"] = [persistence.entropy(diagram) for diagram in own]
        arrays[f"{name}_births"] = [diagram[:, 0] for diagram in own]
        arrays[f"{name}_deaths"] = [diagram[:, 1] for diagram in own]
        arrays[f"{name}_image"] = list(images)
    years["topology_class"] = classes(years.filter(like="_pc").to_numpy(), years["year"], options.classes, seed)
    metrics = {"years": len(years), "explained_variance": explained} | _against_size(
        years, sizes, options.classes, seed
    )
    features = pd.DataFrame(
        [(year, f"H{at}", *feature) for year, own in diagrams.items() for at in DIMENSIONS for feature in own[at]],
        columns=["year", "dimension", "birth", "death"],
    )
    summary = f"{len(years)} years, {Years(min(diagrams), max(diagrams))}, in {years['topology_class'].max()} classes."
    if metrics["entropy_vs_log_states"] is not None:
        summary += (
            f" Entropy correlates {metrics['entropy_vs_log_states']:.2f} with the log of the number of states"
            f" (normalised: {metrics['normalized_entropy_vs_log_states']:.2f})."
        )
    exported = years.assign(points=sizes)
    return Result(
        summary,
        metrics,
        [Table(schema.YEAR, years.assign(**arrays))],
        {"years": exported, "diagrams": features},
        {"entropy": figures.entropy(exported), "diagrams": figures.diagrams(features)},
    )


def classes(components: NDArray[np.float64], years: pd.Series, k: int, seed: int) -> NDArray[np.int64]:
    """k-means on the standardised (years, components), numbered from 1 in the order of their mean year."""
    distinct = len(np.unique(components, axis=0))
    labels = KMeans(min(k, distinct), n_init=20, random_state=seed).fit_predict(scale(components))
    order = years.groupby(labels).mean().rank(method="first").astype(int)
    return order[labels].to_numpy()


def _diagrams(history: History, options: TopologyOptions) -> tuple[dict[int, list[Diagram]], list[int]]:
    clouds = {}
    for year in select_years((options.first_year, options.last_year), history.years):
        system = System(history, year)
        distances = (
            igo_distances(system) if options.cloud == "igos" else attribute_distances(system, options.attributes)
        )
        if len(distances) >= FEWEST_POINTS:
            clouds[year] = distances
    diagrams = parallel_map(persistence.persistence_diagrams, clouds.values())
    return dict(zip(clouds, diagrams, strict=True)), [len(distances) for distances in clouds.values()]


def _against_size(years: pd.DataFrame, sizes: list[int], k: int, seed: int) -> dict[str, Any]:
    """How much of the result the mere number of states would give."""
    size = np.log(sizes)

    def correlation(values: pd.Series) -> float | None:
        return float(np.corrcoef(values, size)[0, 1]) if np.ptp(size) and np.ptp(values) else None

    raw, normalized = correlation(years["persistence_entropy"]), correlation(years["normalized_entropy"])
    return {
        "entropy_vs_log_states": raw if normalized is not None else None,
        "normalized_entropy_vs_log_states": normalized,
        "classes_vs_size_classes_ari": adjusted_rand_score(
            years["topology_class"], classes(size[:, None], years["year"], k, seed)
        ),
    }
