import json

import numpy as np
import pandas as pd
import pytest
import shapely

from tests.support import LIFE, run
from westphalia import WestphaliaError
from westphalia.analytics.embeddings.overseas import overseas
from westphalia.pipeline.job import Job


def test_a_border_is_overseas_if_only_a_distant_territory_has_it():
    def country(*wests):
        outline = shapely.MultiPolygon([shapely.box(west, 0, west + 2, 2) for west in wests])
        return {"iso3": "AAA", "location": [wests[0] + 1, 1], "outline": outline.wkt}

    empire, across_the_date_line, by_its_province, by_its_colony = country(178, 150, 60), *map(country, (-180, 148, 62))
    countries = pd.DataFrame([empire, across_the_date_line, by_its_province, by_its_colony, {"iso3": "ZZZ"}])
    assert overseas(countries, np.array([[0, 1], [0, 2], [0, 3], [0, 4]])).tolist() == [False, False, True, False]


def test_results_are_in_the_graph_and_the_index_finds_the_same_nearest(demo):
    countries = demo.query("MATCH (c:Country) RETURN c.embedding AS vector, c.cluster AS cluster")
    np.testing.assert_allclose(np.linalg.norm(countries["vector"].tolist(), axis=1), np.ones(48), rtol=1e-5)
    assert sorted(set(countries["cluster"])) == list(range(1, 9))
    indexed = demo.query(
        "MATCH (c:Country {iso3: 'NOR'}) CALL db.index.vector.queryNodes('country_embedding', 48, c.embedding) "
        "YIELD node WHERE node <> c RETURN node.iso3 AS iso3 LIMIT 10"
    )
    assert indexed["iso3"].tolist() == demo.similar("Norway")["iso3"].tolist()
    predicted = demo.query(
        "MATCH (a)-[p:PREDICTED_LINK]->(b) RETURN p.score AS score, "
        "exists((a)-[:BORDERS]-(b)) AS border ORDER BY p.rank"
    )
    assert (len(predicted), predicted["border"].any(), predicted["score"].is_monotonic_decreasing) == (100, False, True)


def test_similar_takes_names_and_codes_as_every_command_does(demo, demo_run):
    invented = demo.query("MATCH (s:State {ccode: 385}) RETURN s.name AS name")["name"][0]
    listed = json.loads(run("similar", invented, "--home", demo_run.home, "--format", "json").stdout)
    assert all(demo.similar(label).to_dict("records") == listed for label in ("norway", "NO", "NOR", 385))
    assert {row["border"] for row in listed} == {"land", "none"}
    with pytest.raises(WestphaliaError, match=r"'Norwey': unknown\. Did you mean Norway"):
        demo.similar("Norwey")


def test_users_choose_indicators_years_borders_scorer_and_length(space):
    def analyze(**options):
        return space.do(Job(analyses=["embeddings"]), analyses={"embeddings": {"epochs": 4, "splits": 1} | options})[
            "embeddings"
        ]

    space.load("states", "land_borders", "sea_borders", LIFE)
    space.outside("MATCH (y:StateYear) WHERE y.ccode > 20 SET y.mine = y.ccode % 5")
    space.outside("CREATE (:Country {iso3: 'ZZZ', name: 'Nowhere'})")
    assert "49 countries has a vector, from its borders and 1 indicator" in analyze().detail
    assert (
        "2 indicators"
        in analyze(indicators=["mine", "life_expectancy"], borders=["land"], scorer="logit", dimensions=8).detail
    )
    assert space.outside("MATCH (c:Country) RETURN size(c.embedding), count(c)") == [(8, 49)]
    assert space.outside("SHOW VECTOR INDEXES YIELD options RETURN options.indexConfig.`vector.dimensions`") == [(8,)]
    assert space.outside("MATCH (c:Country {iso3: 'ZZZ'}) RETURN c.cluster, exists((c)--())") == [(None, False)]
    with pytest.raises(WestphaliaError, match="neither a border nor a value"):
        space.api.similar("Nowhere")
    assert space.outside("MATCH ()-[p:PREDICTED_LINK]->() RETURN DISTINCT p.model") == [("logit",)]
    assert "no value of poverty" in analyze(indicators=["poverty", "life_expectancy"]).detail
    assert "no value of life_expectancy" in analyze(indicators=["life_expectancy"], last_year=1950).detail
    assert "Did you mean mine" in analyze(indicators=["mien"]).detail
