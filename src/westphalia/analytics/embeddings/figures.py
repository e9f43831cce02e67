"""The map of the countries' clusters."""

import altair as alt
import numpy as np
import pandas as pd
import shapely

SMALL = 1.0
"""In square degrees. A smaller country is drawn as a dot."""


def cluster_map(countries: pd.DataFrame) -> alt.Chart:
    """A cluster is named after the two countries nearest its centre."""
    vectors = np.stack(countries["embedding"])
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
