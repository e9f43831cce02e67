"""The shape of the state system, year by year: `methods.topology` on the states.

The points are the states, at the Jaccard distance of their IGO memberships or at the Euclidean distance of standardised
attributes.
"""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Literal

import pandas as pd
from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.schema.elements import Kind, Property, results_of
from westphalia.schema.table import Table
from westphalia.states.catalogue import built_in
from westphalia.states.history import History
from westphalia.states.network import StateNetwork
from westphalia.states.reads import Reads
from westphalia.states.variables import reads_of

if TYPE_CHECKING:
    import altair as alt

USUAL_YEARS = (1946, 1969, 1991, 2014)
"""Of the diagrams that are drawn."""
_PER_DIMENSION: tuple[tuple[str, Kind, str], ...] = (
    ("births", "floats", "Births in the H{} persistence diagram"),
    ("deaths", "floats", "Deaths in the H{} persistence diagram"),
    ("entropy", "float", "Persistence entropy of H{} alone"),
    ("image", "floats", "H{} persistence image, row by row"),
    ("pc1", "float", "First functional principal component of the H{} images"),
    ("pc2", "float", "Second functional principal component of the H{} images"),
)
PROPERTIES = {
    schema.YEAR.name: results_of(
        "topology",
        Property("separation", "float", "The longest H0 bar over the mean one, at one cloud size for all years"),
        Property("entropy", "float", "Persistence entropy at one cloud size for all years"),
        Property("persistence_entropy", "float", "Entropy of the lifetimes of all H0 to H2 features"),
        Property("normalized_entropy", "float", "The same over its maximum, from 0 to 1"),
        Property("topology_class", "integer", "Topological class from 1, numbered by mean year", is_code=True),
        *(
            Property(f"h{dimension}_{name}", kind, meaning.format(dimension))
            for dimension in range(3)
            for name, kind, meaning in _PER_DIMENSION
        ),
    ),
}


class TopologyOptions(Options):
    first_year: int = 1946
    last_year: int | None = None
    cloud: Literal["igos", "attributes"] = "igos"
    attributes: tuple[str, ...] = Field(("milex", "milper", "irst", "pec", "tpop", "upop"), min_length=1)
    classes: int = Field(4, ge=2)
    summaries: Literal["size_free", "raw"] = "size_free"
    cloud_size: int | None = Field(None, ge=4)
    draws: int = Field(30, ge=1)


def reads(options: TopologyOptions) -> Reads:
    return reads_of([built_in()["igo_distance"]]) if options.cloud == "igos" else Reads(options.attributes)


def run(history: History, options: TopologyOptions, seed: int) -> Result:
    from westphalia.methods.homology.topology import topology

    result = topology(
        StateNetwork(history).between((options.first_year, options.last_year)),
        distance=built_in()["igo_distance"] if options.cloud == "igos" else None,
        attributes=options.attributes if options.cloud == "attributes" else None,
        cloud_size=options.cloud_size,
        draws=options.draws,
        summaries=options.summaries,
        classes=options.classes,
        seed=seed,
    )
    years = result.periods.drop(columns="points")
    for name, images in result.images.items():
        features = result.diagrams[result.diagrams["dimension"] == name.upper()]
        for end in ("birth", "death"):
            years[f"{name}_{end}s"] = [features[end][features["year"] == year].to_numpy() for year in years.index]
        years[f"{name}_image"] = images
    return Result(
        finding=result.finding,
        verdict=result.verdict,
        summary=result.summary,
        metrics=result.metrics,
        tables=[Table(schema.YEAR, years.reset_index())],
        exports={"years": result.periods.reset_index(), "diagrams": result.diagrams, "left_out": result.left_out},
        figures={**result.figures, "diagrams": diagrams_figure(result.diagrams)},
    )


def diagrams_figure(features: pd.DataFrame, years: Sequence[int] | None = None) -> "alt.FacetChart":
    from westphalia.methods.homology import figures
    from westphalia.methods.period_axis import some_periods

    return figures.diagrams(features, "year", some_periods(features["year"], years, USUAL_YEARS))


CAPTIONS = {
    "entropy": (
        "How far the states fall into groups each year, and how varied the system's shape is; the baseline is the "
        "mere number of states, which raw entropy follows closely."
    ),
    "diagrams": (
        "The clusters, loops and voids among the states in four years; a point on the diagonal would be noise, "
        "and the farther above it the more lasting the feature."
    ),
}
ANALYSIS = Analysis(
    "topology",
    TopologyOptions,
    reads,
    run,
    descriptive=True,
    title="The shape of the state system",
    question="Do the states form one mass or fall into groups, and when did that change?",
    captions=CAPTIONS,
    properties=PROPERTIES,
)
