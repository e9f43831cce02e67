"""The shape of the state system, year by year, by persistent homology.

Adapts section 3 of Arfi (2025), doi:10.1017/pan.2025.10019: Vietoris–Rips diagrams in dimensions
0 to 2, their entropy, persistence images, two functional principal components per dimension, and classes of years.
The paper does not state its point cloud or how it forms classes. Ours are states at the Jaccard distance of their
IGO memberships, or at the Euclidean distance of standardised attributes, and k-means on the components. Raw entropy
mostly counts states, so it is also given as a share of its maximum.
"""

from typing import Literal

from pydantic import Field

from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.states.history import History, Reads
from westphalia.states.ties import IGO


class TopologyOptions(Options):
    first_year: int = 1946
    last_year: int | None = None
    cloud: Literal["igos", "attributes"] = "igos"
    attributes: tuple[str, ...] = Field(("milex", "milper", "irst", "pec", "tpop", "upop"), min_length=1)
    classes: int = Field(4, ge=2)


def reads(options: TopologyOptions) -> Reads:
    return IGO.reads if options.cloud == "igos" else Reads(options.attributes)


def run(history: History, options: TopologyOptions, seed: int) -> Result:
    from westphalia.analytics.topology.years import describe_years

    return describe_years(history, options, seed)


CAPTIONS = {
    "entropy": (
        "How varied the shape of the state system is each year; the baseline is the mere number of "
        "states, which raw entropy follows closely."
    ),
    "diagrams": (
        "The clusters, loops and voids among the states in four years; a point on the diagonal would be noise, "
        "and the farther above it the more lasting the feature."
    ),
}
ANALYSIS = Analysis("topology", TopologyOptions, reads, run, descriptive=True, captions=CAPTIONS)
