import pandas as pd
import pytest

from tests.stored_networks import FIRST_TIE, add_house, save
from westphalia.errors import WestphaliaError
from westphalia.network.examples import legislature_frames
from westphalia.pipeline.job import REFRESH, Job
from westphalia.pipeline.plan import check, plan
from westphalia.pipeline.status import status
from westphalia.pipeline.steps import execute

QUICK = {"topology": {"draws": 2}}
TINY = QUICK | {
    "classes": {"steps": 2, "folds": 2},
    "latent": {"steps": 2, "dimensions": 2, "label": ""},
    "subgraphs": {"steps": 2, "size": 2, "rollouts": 1, "coalitions": 2},
    "sar": {"outcome": "agreement", "models": "bare", "period_effects": False},
    "signed": {"neutral": [0.6, 0.7], "shuffles": 20},
    "embeddings": {"epochs": 2, "splits": 1, "dimensions": 4, "partners": 3, "clusters": 2},
    "forecast": {"model": "logit"},
}


def analyze(space, *names, options=QUICK):
    outcomes = space.do(Job(analyses=names, network="house"), networks={"house": options})
    return {name.removeprefix("house:"): outcome for name, outcome in outcomes.items()}


def stale(space):
    (network,) = status(space.graph, space.settings(networks={"house": QUICK}))["networks"]
    return {run["analysis"]: run["stale"] for run in network["results"]}


def test_every_analysis_writes_its_results_for_cypher_panels_and_the_bi_tables(space, undrawn):
    add_house(space, seats=14, terms=6, tie="agreement", outcome="tie", label="party")
    outcomes = analyze(space, options=TINY)
    assert {name: outcome.detail for name, outcome in outcomes.items() if outcome.state != "done"} == {}
    assert {outcome.state for outcome in analyze(space, options=TINY).values()} == {"unchanged"}
    stored = space.outside("MATCH (r:NetworkRun) WHERE r.question ENDS WITH '?' RETURN r.analysis, r.title")
    assert dict(stored) == {name: outcome.answer.title for name, outcome in outcomes.items()}

    folder = space.home / "exports/networks/house"
    latent = pd.read_csv(folder / "latent/units.csv")
    in_graph = "MATCH (u:NetworkUnitPeriod) RETURN u.latent_bloc, u.latent_embedding[0] ORDER BY u.period, u.id"
    assert space.outside(in_graph) == list(zip(latent["bloc"], latent["embedding_1"].map(pytest.approx), strict=True))
    panel = space.api.network(name="house", columns="latent_bloc").panel(level="unit")
    assert panel.to_numpy().tolist() == latent[["member", "term", "bloc"]].to_numpy().tolist()
    assert "latent_bloc" not in space.api.network(name="house").variables

    assert space.do(Job(publish=True))["publish"].state == "done"
    predictions = pd.read_parquet(space.home / "exports/tables/network_house_predictions.parquet")
    assert set(predictions["analysis"]) == {"embeddings", "forecast", "signed"}
    columns = ["member1", "member2", "term", "probability"]
    published = predictions.query("analysis == 'forecast' and is_primary == 1")[columns].reset_index(drop=True)
    pd.testing.assert_frame_equal(published, pd.read_csv(folder / "forecast/pairs.csv")[columns])

    space.api.remove_network("house")
    assert space.outside("MATCH (n) WHERE NOT n:Westphalia RETURN count(n)") == [(0,)]


def test_an_analysis_reruns_only_when_the_network_or_its_options_change(space, undrawn):
    add_house(space, tie="agreement")
    assert analyze(space, "topology")["topology"].state == "done"
    assert analyze(space, "topology")["topology"].state == "unchanged"
    assert stale(space) == {"topology": None}
    space.outside(f"{FIRST_TIE} SET t.agreement = 0.01")
    assert stale(space) == {"topology": "the network changed"}
    assert analyze(space, "topology")["topology"].state == "done"
    assert analyze(space, "topology", options={"topology": {"draws": 3}})["topology"].state == "done"
    assert stale(space) == {"topology": "its settings changed"}


def test_a_refresh_reads_changed_files_and_reruns_just_what_was_run(space, tmp_path, undrawn):
    pairs, units = add_house(space, tie="agreement")
    analyze(space, "topology")
    save(tmp_path, pairs[pairs["term"] < 3], units[units["term"] < 3])
    settings = space.settings(networks={"house": QUICK})
    assert status(space.graph, settings)["networks"][0]["changed_files"]
    steps = [step for step in plan(REFRESH, space.graph, settings) if "house" in step.name]
    assert {outcome.name: outcome.state for outcome in execute(steps)} == {
        "network:house": "done",
        "house:topology": "done",
    }
    assert space.outside("MATCH (p:NetworkPeriod) RETURN count(p), count(p.topology_separation)") == [(2, 2)]


def test_an_analysis_that_lacks_a_choice_says_which(space):
    add_house(space)
    outcomes = analyze(space, options={})
    assert {outcome.state for outcome in outcomes.values()} == {"skipped"}
    assert "`network add --outcome`, or `outcome` under [networks.house.sar]" in outcomes["sar"].detail


def test_a_result_never_overwrites_a_property_of_the_users(space):
    add_house(space, tie="agreement")
    space.outside("MATCH (p:NetworkPeriod) SET p.topology_class = 9")
    assert "overwrite your own topology_class" in analyze(space, "topology")["topology"].detail
    assert space.outside("MATCH (p:NetworkPeriod) RETURN DISTINCT p.topology_class") == [(9,)]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"topolgy": {}}, "Did you mean topology"),
        ({"topology": {"drawz": 3}}, "no option of networks.house.topology called 'drawz'. Did you mean draws"),
        ({"topology": {"draws": "many"}}, "networks.house.topology.draws: Input should be a valid integer"),
        ({"topology": {"similarity": ["a", "b"]}}, "networks.house.topology.similarity"),
    ],
)
def test_bad_options_are_refused_before_any_work(space, options, message):
    with pytest.raises(WestphaliaError, match=message):
        check(Job(analyses=(), network="house"), space.settings(networks={"house": options}))


def test_the_states_results_are_untouched(space, undrawn):
    def of_states():
        files = {path: path.read_bytes() for path in (space.home / "exports/topology").iterdir()}
        return [line for line in space.dump() if "Network" not in line], files

    space.load("states", "igos")
    assert space.do(Job(analyses=["topology"]))["topology"].state == "done"
    before = of_states()
    add_house(space, tie="agreement")
    assert analyze(space, "topology")["topology"].state == "done"
    assert of_states() == before
    report = status(space.graph, space.settings())
    assert report["results"][0]["stale"] is None
    assert report["edits"] == {}
    space.api.remove_network("house")
    assert of_states() == before
    assert not (space.home / "exports/networks/house").exists()


def test_results_find_their_nodes_with_text_ids_and_months(space, undrawn):
    def relabelled(table):
        ids = {name: "no. " + table[name].astype(str) for name in table if name.startswith("member")}
        return table.assign(term=pd.PeriodIndex.from_ordinals(table["term"] + 608, freq="M"), **ids)

    space.api.add_network("house", *map(relabelled, legislature_frames(8, 3)), tie="agreement")
    analyze(space, "topology", "signed", options=TINY)
    assert space.outside("MATCH (p:NetworkPeriod) RETURN count(p.topology_separation)") == [(3,)]
    assert space.outside("MATCH (u:NetworkUnitPeriod) RETURN count(u.signed_frustration)") == [(24,)]
    assert space.outside("MATCH ()-[p:PREDICTED_NETWORK_TIE]->() RETURN DISTINCT p.period") == [("2021-01",)]
