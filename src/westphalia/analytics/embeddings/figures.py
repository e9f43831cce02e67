"""The map of the countries' clusters."""

import altair as alt
import numpy as np
import pandas as pd
import shapely

from westphalia.methods.charts import coloured

SMALL = 1.0
"""In square degrees. A smaller country is drawn as a dot."""
APART = 6
"""Degrees between two numbers on the map."""


def cluster_map(countries: pd.DataFrame) -> alt.LayerChart:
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
    colour = coloured("properties.cluster", None, list(labels.values()))
    shapes = alt.Chart(alt.InlineData(features)).mark_geoshape(stroke="white", strokeWidth=0.4)
    shapes = shapes.encode(colour.legend(orient="bottom", columns=4, direction="vertical"))
    places = alt.Chart(_numbered(countries)).encode(longitude="longitude:Q", latitude="latitude:Q")
    discs = places.mark_circle(size=110, color="white", opacity=0.85)
    numbers = places.mark_text(fontSize=9, color="black").encode(text="cluster:N")
    world = alt.LayerChart(layer=[shapes, discs, numbers], width=860, height=420, title=title)
    return world.project("equalEarth", pointRadius=3)


def _numbered(countries: pd.DataFrame) -> pd.DataFrame:
    """From the largest country down, those whose cluster's number has room, so that colour is not the only key."""
    drawn = countries.dropna(subset=["outline", "location"])
    drawn = drawn.iloc[np.argsort(-shapely.area(shapely.from_wkt(drawn["outline"])), kind="stable")]
    places, chosen = np.stack(drawn["location"]), list[int]()
    for at, place in enumerate(places):
        if (np.linalg.norm(places[chosen] - place, axis=1) > APART).all():
            chosen.append(at)
    numbered = pd.DataFrame(places[chosen], columns=["longitude", "latitude"])
    return numbered.assign(cluster=drawn["cluster"].to_numpy(int)[chosen])
