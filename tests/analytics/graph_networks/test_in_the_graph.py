"""The three analyses as users meet them."""

import json
import shutil

import pandas as pd
import pytest
from sklearn.metrics import homogeneity_score

from tests.support import run
from westphalia import figures
from westphalia.demo.world import simulate
from westphalia.errors import WestphaliaError
from westphalia.pipeline.job import Job

NETWORKS = ("classes", "latent", "subgraphs")
SOURCES = ("states", "disputes", "dyadic_disputes", "igos", "contiguity", "alliances", "ideal_points")
SMALL = {"first_year": 2000, "last_year": 2005, "steps": 1}


def test_every_year_has_its_class_probabilities_and_its_eight_strongest_edges(demo):
    years = demo.query(
        "MATCH (y:Year)<-[:IN]-(:StateYear)-[a:ATTENDS_TO]->(:StateYear)-[:IN]->(y) "
        "RETURN y.year AS year, y.class_probabilities AS p, y.max_attention AS most, max(a.weight) AS top, "
        "count(a) AS n"
    )
    assert sorted(years["year"]) == list(range(1946, 2015))
    assert years["p"].map(sum).tolist() == pytest.approx([1] * 69)
    assert (set(years["n"]), years["most"].tolist()) == ({8}, years["top"].tolist())


def test_the_blocs_keep_the_demo_worlds_two_camps_apart(demo):
    states = demo.states("1960:1985", columns=["bloc", "latent", "bloc_probabilities"])
    assert homogeneity_score(states["ccode"].map(simulate(0).states["bloc"]), states["bloc"]) > 0.95
    assert (states.filter(like="bloc_probabilities_").to_numpy().argmax(axis=1) + 1 == states["bloc"]).all()
    assert {"latent_1", "latent_2"} <= set(states)
    assert states.attrs["notes"] == []
    assert not {"bloc", "latent_1", "embedding_1"} & set(demo.states(1980))


def test_the_vector_index_finds_a_state_near_itself_in_other_years(demo):
    nearest = demo.query(
        "MATCH (s:StateYear {ccode: 2, year: 1980}) "
        "CALL db.index.vector.queryNodes('stateyear_embedding', 4, s.embedding) YIELD node RETURN node.ccode AS ccode"
    )
    assert nearest["ccode"].tolist() == [2] * 4


def test_the_reduced_panel_has_every_pair_within_the_key_subgraphs(demo, demo_run, tmp_path):
    result = run("panel", "dyads", "--reduced", "--lag", "--out", tmp_path / "key.csv", "--home", demo_run.home)
    assert "selected on the outcome" in result.stdout
    rows = set(pd.read_csv(tmp_path / "key.csv")[["ccode1", "ccode2", "year"]].itertuples(index=False, name=None))
    ties = demo.query("MATCH (a)-[:KEY_TIE]->(b) RETURN a.ccode, b.ccode, a.year")
    assert set(ties.itertuples(index=False, name=None)) < rows
    assert len(rows) == 69 * 15


@pytest.mark.parametrize(("name", "table"), [("classes", "years"), ("latent", "states"), ("subgraphs", "ties")])
def test_a_saved_model_gives_its_own_years_the_same_result_again(demo, name, table):
    again, first = demo.apply(name, "1980:1981"), demo.table(name, table).query("1980 <= year <= 1981")
    common = list(again.columns.intersection(first.columns))
    pd.testing.assert_frame_equal(again[common], first[common].reset_index(drop=True), check_dtype=False)
    assert len(common) >= 7


def test_a_saved_model_reads_years_that_it_never_saw(demo, demo_run, tmp_path):
    copy = shutil.copy(demo_run.home / "models/classes.model", tmp_path / "mine")
    result = run(
        "apply", "classes", "--years", "1944:1946", "--model", copy, "--format", "json", "--home", demo_run.home
    )
    rows = json.loads(result.stdout)
    assert [row["in_training"] for row in rows] == [0, 0, 1]
    assert set(demo.apply("latent", 2016)["factors_year"]) == {2014}
    (tmp_path / "text").write_text("not a model")
    for arguments, message in (
        (("classes", 2020), "no data in 2020"),
        (("subgraphs", 2015), "needs the year's disputes"),
        (("latent", 2000, copy), "no model of `latent`"),
        (("latent", 2000, tmp_path / "text"), "no model of `latent`"),
        (("topology", 2000), "Choose from: classes"),
    ):
        with pytest.raises(WestphaliaError, match=message):
            demo.apply(*arguments)


def test_figures_can_be_drawn_for_chosen_years_and_states(demo, tmp_path):
    name = simulate(0).states["name"][220]
    for figure, shows in (
        (figures.memberships(demo, [name, 2]), name),
        (figures.blocs(demo, name), name),
        (figures.attention_edges(demo, [1961]), "1961: attention"),
        (figures.key_subgraphs(demo, [1962]), "1962"),
        (figures.persistence_diagrams(demo, [1963]), "1963"),
        (figures.latent_densities(demo, 1964), "1964"),
        (figures.cohesion(demo), "Cohesion"),
        (figures.class_probabilities(demo), "Held out"),
        (figures.largest_attention(demo), "Largest weight"),
        (figures.topology_and_disputes(demo), "Mean component"),
    ):
        figure.save(tmp_path / "figure.svg")
        assert shows in (tmp_path / "figure.svg").read_text(encoding="utf-8")
    with pytest.raises(WestphaliaError, match="no result for 1900"):
        figures.key_subgraphs(demo, [1900])


def test_a_users_columns_are_inputs_and_one_named_like_a_result_is_never_overwritten(space):
    def analyze(*names, **options):
        analyses = {"topology": {"first_year": 2000}} | dict.fromkeys(NETWORKS, SMALL | options)
        return space.do(Job(analyses=names), analyses=analyses)[names[-1]]

    space.load(*SOURCES)
    space.outside("MATCH (s:StateYear) SET s.bloc = 'east', s.zeal = s.ccode % 5")
    space.outside(
        "MATCH (a:State {ccode: 2}), (b:State) WHERE b.ccode > 700 "
        "CREATE (a)-[:DYAD_SERIES {name: 'visits', years: range(2000, 2005), values: [1.0, 2, 3, 4, 5, 6]}]->(b)"
    )
    refused = analyze("topology", "latent")
    assert (refused.state, "your own bloc in StateYear" in refused.detail) == ("skipped", True)
    assert set(space.api.states(2000)["bloc"]) == {"east"}
    space.outside("MATCH (s:StateYear) SET s.camp = s.ccode % 7 + s.year % 2")
    by_camp = {"topology": {"cloud": "attributes", "attributes": ["camp", "zeal"], "first_year": 2000, "classes": 2}}
    assert space.do(Job(analyses=["topology"]), analyses=by_camp)["topology"].state == "done"
    with pytest.raises(WestphaliaError, match="no key subgraphs yet"):
        space.api.dyads(reduced=True)

    own = {"node_inputs": ["zeal"], "edge_inputs": ["zeal", "visits"], "ties": ["visits"]}
    outcome = analyze("subgraphs", **own)
    assert outcome.state == "done", outcome.detail
    assert space.outside("MATCH (a)-[:KEY_TIE]->(b) RETURN DISTINCT a.ccode, b.ccode > 700") == [(2, True)]
    assert analyze("subgraphs", **own).state == "unchanged"
    space.outside("MATCH (s:StateYear {ccode: 2}) SET s.zeal = 9")
    assert analyze("subgraphs", **own).state == "done"
    assert "Did you mean visits" in analyze("subgraphs", ties=["visit"]).detail
