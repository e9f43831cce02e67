"""The figures of `embeddings`."""

import altair as alt
import pandas as pd
import shapely

from westphalia.analytics.embeddings.sage import Vectors
from westphalia.analytics.embeddings.similarity import HELD_OUT, RAW, TRAINED
from westphalia.analytics.embeddings.stages import BASELINE, LOGIT
from westphalia.methods.charts import GREY
from westphalia.words import count

SMALL = 1.0
"""In square degrees. A smaller country is drawn as a dot."""


def scores(auc: pd.DataFrame, splits: int) -> alt.LayerChart:
    kinds = auc["model"].map({BASELINE: "Baseline", LOGIT: "Logit"}).fillna("GraphSAGE")
    axis = alt.X("auc:Q", title="AUC (0.5 is chance)").scale(domain=[min(0.5, auc["lowest"].min()), 1])
    base = alt.Chart(auc.assign(kind=kinds), width=420).encode(
        y=alt.Y("model:N", title=None, sort=None).axis(labelLimit=260)
    )
    ranges = base.mark_rule(color=GREY).encode(x="lowest:Q", x2="highest:Q")
    points = base.mark_circle(size=90, opacity=1).encode(
        x=axis, color=alt.Color("kind:N", title=None, sort=["GraphSAGE"])
    )
    values = base.mark_text(align="right", dx=-6).encode(x="lowest:Q", text=alt.Text("auc:Q", format=".3f"))
    subtitle = f"Mean and range over {count(splits, 'split')}, each hiding a tenth of the borders from every model."
    return (points + ranges + values).properties(title=alt.Title("Predicting held-out borders", subtitle=subtitle))


def similarity_by_border(summary: pd.DataFrame) -> alt.FacetChart:
    border = alt.X("border:N", title="Border", sort=["both", "land", "sea", "none"]).axis(labelAngle=0)
    base = alt.Chart(summary, width=190, height=240).encode(x=border)
    similarity = alt.Y("p05:Q", title="Cosine similarity").scale(domain=[-1, 1])
    boxes = alt.layer(
        base.mark_rule(color="#555").encode(y=similarity, y2="p95:Q"),
        base.mark_bar(size=26).encode(y="p25:Q", y2="p75:Q"),
        base.mark_tick(color="white", size=26, thickness=2, opacity=1).encode(y="median:Q"),
    )
    subtitle = "The left panel is circular, and the other two are the test. Whiskers run from 5% to 95%."
    return boxes.facet(
        column=alt.Column("basis:N", title=None, sort=[TRAINED, HELD_OUT, RAW]).header(labelFontSize=12),
        title=alt.Title("Are neighbours alike?", subtitle=subtitle),
    )


def cluster_map(countries: pd.DataFrame, vectors: Vectors) -> alt.Chart:
    """A cluster is named after the two countries nearest its centre."""
    centres = pd.DataFrame(vectors, countries.index).groupby(countries["cluster"]).transform("mean").to_numpy()
    typical = countries.assign(fit=(vectors * centres).sum(axis=1)).sort_values("fit", ascending=False)
    labels = {
        number: f"{number}: {', '.join(names.dropna()[:2])}" for number, names in typical.groupby("cluster")["name"]
    }
    features = []
    for country in countries.dropna(subset="outline").itertuples():
        shape = shapely.from_wkt(country.outline)
        # The renderer takes a ring that runs anticlockwise for all the globe but what it encloses.
        drawn = (
            shapely.orient_polygons(shape, exterior_cw=True) if shape.area >= SMALL else shapely.Point(country.location)
        )
        features.append(
            {
                "type": "Feature",
                "geometry": shapely.geometry.mapping(drawn),
                "properties": {"cluster": labels[country.cluster]},
            }
        )
    features.sort(key=lambda feature: feature["geometry"]["type"] == "Point")
    title = alt.Title(
        "Clusters of similar countries", subtitle="The vectors are trained on borders, so clusters are largely regions."
    )
    return (
        alt.Chart(alt.InlineData(features), width=860, height=420, title=title)
        .mark_geoshape(stroke="white", strokeWidth=0.4)
        .encode(
            color=alt.Color("properties.cluster:N", title=None)
            .scale(domain=list(labels.values()))
            .legend(orient="bottom", columns=4, direction="vertical", labelLimit=260)
        )
        .project("equalEarth", pointRadius=3)
    )
