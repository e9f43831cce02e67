import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.spatial.distance import pdist, squareform

from westphalia import TemporalNetwork, WestphaliaError
from westphalia.methods.homology.clouds import pair_clouds
from westphalia.methods.homology.persistence import entropy, normalized_entropy, persistence_diagrams
from westphalia.methods.homology.size_free import default_size
from westphalia.methods.homology.topology import classify, topology
from westphalia.network.examples import legislature


def network_of(matrices, directed=False):
    """From each period's matrix of the variable x."""
    rows = [
        {"t": period, "a": f"u{i:03}", "b": f"u{j:03}", "x": value}
        for period, matrix in matrices.items()
        for (i, j), value in np.ndenumerate(matrix)
        if i < j or (directed and i > j)
    ]
    return TemporalNetwork.from_frames(pd.DataFrame(rows), pair=("a", "b"), time="t", directed=directed)


def scattered(points, seed=0):
    return squareform(pdist(np.random.default_rng(seed).random((points, 3))))


def cloud_of(matrix, directed=False, is_distance=False, missing=None):
    network = network_of({1: np.array(matrix, dtype=float)}, directed)
    return pair_clouds(network, network.variables["x"], is_distance=is_distance, missing=missing)[0][0]


def lasting(points):
    """How many features of each dimension live longer than half the radius."""
    return [int((np.diff(diagram) > 0.5).sum()) for diagram in persistence_diagrams(squareform(pdist(points)))]


def test_a_circle_has_a_loop_a_sphere_a_void_and_a_line_neither():
    angles = np.linspace(0, 2 * np.pi, 40, endpoint=False)
    sphere = np.random.default_rng(0).normal(size=(150, 3))
    assert lasting(np.c_[np.cos(angles), np.sin(angles)]) == [0, 1, 0]
    assert lasting(sphere / np.linalg.norm(sphere, axis=1, keepdims=True))[2] == 1
    assert lasting(angles[:, None]) == [0, 0, 0]


@given(st.integers(2, 200), st.floats(0.01, 10))
def test_equal_lifetimes_have_an_entropy_that_only_counts_them(features, lifetime):
    diagram = np.tile([1, 1 + lifetime], (features, 1))
    assert entropy(diagram) == pytest.approx(np.log(features))
    assert normalized_entropy(diagram) == pytest.approx(1)


def test_classes_are_numbered_by_their_mean_period():
    components = pd.DataFrame(np.repeat([[9.0, 0], [0, 0], [0, 9], [9, 9]], 5, axis=0), index=range(20, 0, -1))
    assert classify(components, 4, seed=0).tolist() == np.repeat([4, 3, 2, 1], 5).tolist()


def test_separation_rises_as_planted_parties_drift_apart():
    separation = topology(legislature(seats=40), similarity="agreement", cloud_size=20).periods["separation"]
    assert separation.loc[10:].min() > separation.loc[:4].max()


def test_two_perfect_groups_have_the_highest_separation():
    party = np.arange(10) % 2
    result = topology(network_of({1: 0.5 * (party[:, None] != party)}), distance="x")
    assert result.periods.loc[1, "separation"] == pytest.approx(9)


def test_only_raw_entropy_grows_with_a_cloud_that_keeps_its_shape():
    periods = topology(network_of({n: scattered(n, n) for n in (25, 50, 100)}), distance="x").periods
    assert np.ptp(periods["persistence_entropy"]) > 1
    assert np.ptp(periods["entropy"]) < 0.1


def test_raw_classes_follow_size_and_size_free_ones_follow_shape():
    def two_clumps(points, gap):
        places = np.random.default_rng(points).random((points, 1))
        return squareform(pdist(np.c_[places, np.arange(points) % 2 * gap]))

    network = network_of(dict(enumerate(two_clumps(points, gap) for gap in (0, 3) for points in (30, 31, 90, 91))))
    size_free, raw = (
        topology(network, distance="x", cloud_size=12, summaries=summaries, classes=2)
        for summaries in ("size_free", "raw")
    )
    assert size_free.periods["topology_class"].tolist() == [1] * 4 + [2] * 4
    assert raw.images["h0"][2].sum() != pytest.approx(raw.images["h0"][0].sum(), rel=0.01)


def test_a_tiny_period_neither_sets_the_cloud_size_nor_gets_its_measures():
    result = topology(network_of({n: scattered(n) for n in (5, 20, 22, 24)}), distance="x", draws=2)
    assert result.metrics["cloud_size"] == 20
    assert result.periods.loc[5, ["separation", "entropy", "h0_pc1", "topology_class"]].isna().all()
    assert "Too small for such clouds: 5." in result.summary


@pytest.mark.parametrize(("sizes", "expected"), [([66, 155, 195], 60), ([96, 100, 101], 40), ([12, 13], 12)])
def test_the_default_cloud_fits_every_ordinary_period(sizes, expected):
    assert default_size(sizes) == expected


def test_the_unit_with_the_most_missing_pairs_is_left_out_and_listed():
    distances = scattered(10)
    distances[3, 5:8] = np.nan
    assert topology(network_of({1: distances}), distance="x", draws=1).left_out["unit"].tolist() == ["u003"]


def test_where_dropping_would_lose_many_units_missing_pairs_take_the_shortest_path():
    chain = [[0, 1, np.nan, np.nan], [0, 0, 0, np.nan], [0, 0, 0, 2], [0, 0, 0, 0]]
    assert cloud_of(chain, is_distance=True).distances[0].tolist() == [0, 1, 1, 3]


def test_a_flag_gives_steps_in_either_direction_and_one_more_where_there_is_no_path():
    ties = [[0, 1, 0, 0], [0, 0, 0, 0], [0, 1, 0, 0], [0, 0, 0, 0]]
    assert cloud_of(ties, directed=True).distances[0].tolist() == [0, 1, 2, 3]


def test_a_directed_similarity_is_averaged_and_taken_from_the_highest():
    counts = [[0, 8, 2], [4, 0, 0], [np.nan, 0, 0]]
    assert cloud_of(counts, directed=True).distances.tolist() == [[0, 0, 4], [0, 0, 6], [4, 6, 0]]


@pytest.mark.parametrize("labels", [["wave 2", "wave 10"], pd.period_range("2020-01", periods=2, freq="M")])
def test_the_result_keeps_any_periods_in_its_variables_and_its_files(labels, tmp_path):
    network = network_of({label: scattered(8, seed) for seed, label in enumerate(labels)})
    result = topology(network, distance="x", draws=1)
    panel = network.with_variables(*result.variables).panel("separation", level="period")
    assert panel.set_index("t")["separation"].to_dict() == result.periods["separation"].to_dict()
    result.save(tmp_path / "out")
    assert pd.read_csv(tmp_path / "out/periods.csv")["t"].tolist() == [str(label) for label in labels]


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({}, "Give one of"),
        ({"similarity": "tie", "attributes": "age"}, "Give one of"),
        ({"attributes": "party"}, "party names things"),
        ({"similarity": "absdiff_age"}, "pass it as `distance`"),
        ({"similarity": "tie", "cloud_size": 31}, "no period has over 30"),
        ({"similarity": "tie", "classes": 13}, "13 classes need"),
    ],
)
def test_options_that_cannot_be_met_are_refused(options, message):
    with pytest.raises(WestphaliaError, match=message):
        topology(legislature(), **options)
