import json

import numpy as np
import pandas as pd
import pytest
import shapely
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial import KDTree

from tests.support import LIFE, run
from westphalia import WestphaliaError
from westphalia.analytics.embeddings import EmbeddingOptions, links, similarity, stages
from westphalia.analytics.embeddings.atlas import Atlas
from westphalia.analytics.embeddings.overseas import overseas
from westphalia.analytics.embeddings.sage import unified_edges
from westphalia.analytics.embeddings.series import distances, series_features
from westphalia.pipeline.plan import Job

NODES = 150
RNG = np.random.default_rng(0)
PLACES = RNG.uniform(-1.7, 1.7, (NODES, 2)).astype(np.float32)
NEIGHBOURS = KDTree(PLACES).query_pairs(0.45, output_type="ndarray").astype(np.int64)
AT_RANDOM = RNG.permutation(np.argwhere(np.triu(np.ones((NODES, NODES)), 1)))[:900]
LAYERS = {
    "east": np.c_[PLACES[:, :1], np.zeros(NODES, "f")],
    "north": np.c_[PLACES[:, [1, 1, 1]], np.zeros(NODES, "f")],
}


def atlas_of(borders, layers=LAYERS):
    names = [str(node) for node in range(len(next(iter(layers.values()))))]
    kinds = np.where(links.adjacency(borders, len(names)), "land", "none").astype(object)
    return Atlas(pd.DataFrame({"iso3": names, "name": names}), kinds, borders, layers)


@pytest.mark.parametrize("scorer", ["dot", "mlp"])
def test_planted_neighbourhoods_are_recovered_and_two_indicators_tell_more_than_one(scorer):
    tried = stages.trials(LAYERS, NEIGHBOURS, EmbeddingOptions(splits=1, scorer=scorer), 0)
    auc = stages.held_out_scores(tried).set_index("model")["auc"]
    assert auc[[stages.UNIFIED, stages.LOGIT]].min() > 0.97
    assert auc[stages.UNIFIED] > auc.filter(like="GraphSAGE on").max()


def test_random_borders_look_alike_only_to_the_model_that_was_trained_on_them():
    options = EmbeddingOptions(splits=2)
    tried = stages.trials(LAYERS, AT_RANDOM, options, 0)
    assert stages.held_out_scores(tried)["auc"].between(0.42, 0.58).all()
    vectors = stages.fit(LAYERS, AT_RANDOM, links.strangers(AT_RANDOM, NODES), options, 0).vectors
    auc = (
        similarity.by_border(similarity.by_basis(atlas_of(AT_RANDOM), vectors, tried))
        .dropna()
        .set_index("basis")["auc"]
    )
    assert auc[similarity.TRAINED] > 0.65
    assert auc[[similarity.HELD_OUT, similarity.RAW]].between(0.42, 0.58).all()


def test_a_seed_fixes_the_vectors():
    options = EmbeddingOptions(epochs=6)
    first, again, other = (stages.fit(LAYERS, NEIGHBOURS, AT_RANDOM, options, seed).vectors for seed in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.allclose(first, other)


@given(st.integers(0, 1000))
def test_a_held_out_pair_is_hidden_in_both_directions_and_in_every_layer(seed):
    split = links.hold_out(NEIGHBOURS, NODES, np.random.default_rng(seed))
    seen = links.adjacency(np.r_[unified_edges(split.borders, NODES, 3).numpy().T % NODES, split.strangers], NODES)
    assert not seen[tuple(split.test.T)].any()
    assert np.array_equal(links.adjacency(NEIGHBOURS, NODES)[tuple(split.test.T)], split.labels)


def test_the_unified_graph_joins_neighbours_within_a_layer_and_a_country_across_layers():
    edges = {tuple(sorted(edge)) for edge in unified_edges(np.array([[0, 1]]), 3, 2).T.tolist()}
    assert edges == {(0, 1), (3, 4), (0, 3), (1, 4), (2, 5)}


def test_features_keep_a_true_zero_and_the_level_and_mark_a_country_without_data():
    values = pd.DataFrame({"start_iso3": ["A", "A", "B"], "year": [2000, 2001, 2001], "value": [0.0, 0.0, 4.0]})
    layer = series_features(values, pd.Index(["A", "B", "C"]))
    assert layer.tolist() == [[-1, -1, 0], [1, 1, 0], [0, 0, 1]]
    np.testing.assert_array_equal(distances(layer)[0], [0, 2, np.nan])


def test_a_skewed_series_gives_the_same_features_in_any_unit():
    values = pd.DataFrame({"start_iso3": range(50), "year": 2000, "value": RNG.lognormal(0, 2, 50)})
    small, large = (
        series_features(values.assign(value=values["value"] * unit), pd.RangeIndex(50)) for unit in (1e-6, 1e6)
    )
    np.testing.assert_allclose(small, large, atol=1e-5)


def test_countries_are_alike_only_in_what_both_have_data_for_and_are_close_in():
    columns = {"close": [0, 0.1, 5, 9, 20], "far": [0, 20, 1, 2, 3], "unknown": [0, 0, 5, 9, 20]}
    layers = {name: np.c_[values, [name == "unknown", 0, 0, 0, 0]] for name, values in columns.items()}
    vectors = np.array([[1, 0], [1, 0.1], [0, 1], [-1, 0], [0, -1]])
    first = similarity.nearest_table(atlas_of(np.array([[0, 1]]), layers), vectors, 1).iloc[0]
    assert first[["iso3_2", "border", "alike"]].tolist() == ["1", "land", ["close"]]


def test_a_country_without_any_value_has_its_nearest_but_is_nobodys():
    layers = {"known to three": np.c_[[0, 0, 1, 2], [1, 0, 0, 0]]}
    vectors = np.array([[1, 0], [1, 0.1], [0, 1], [-1, 0]])
    nearest = similarity.nearest(atlas_of(np.array([[0, 1]]), layers), vectors, 1)
    assert nearest.tolist() == [[0, 1], [1, 2], [2, 1], [3, 2]]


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
    found = demo.query(
        "MATCH (c:Country {iso3: 'NOR'}) CALL db.index.vector.queryNodes('country_embedding', 48, c.embedding) "
        "YIELD node WHERE node <> c RETURN node.iso3 AS iso3 LIMIT 10"
    )
    assert found["iso3"].tolist() == demo.similar("Norway")["iso3"].tolist()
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
    assert "49 countries from 1 indicator" in analyze().detail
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
