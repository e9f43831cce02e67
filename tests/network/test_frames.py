"""A network from two DataFrames."""

import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st

from westphalia import TemporalNetwork, WestphaliaError
from westphalia.network.examples import legislature_frames
from westphalia.network.variable import combined

CALLS = pd.DataFrame({"a": list("xxyx"), "b": list("yzzy"), "wave": [1, 1, 2, 3], "calls": [0.5, 1, 2, None]})


def network(pairs=CALLS, units=None, **options):
    return TemporalNetwork.from_frames(pairs, units, **{"pair": ("a", "b"), "time": "wave"} | options)


@st.composite
def tables(draw):
    """Rows in any order, of units that come and go."""
    directed = draw(st.booleans())
    keys = st.tuples(st.permutations(range(10, 15)), st.integers(1, 4)).map(lambda key: (*key[0][:2], key[1]))
    rows = draw(st.lists(keys, min_size=1, unique_by=lambda key: key if directed else (*sorted(key[:2]), key[2])))
    values = draw(st.lists(st.floats(-9, 9), min_size=len(rows), max_size=len(rows)))
    return pd.DataFrame(rows, columns=["a", "b", "wave"]).assign(x=values), directed


@given(tables())
def test_the_panel_has_every_given_value_under_its_pair_and_no_other(drawn):
    pairs, directed = drawn
    panel = network(pairs, directed=directed).panel().dropna()
    expected = {((a, b) if directed else (min(a, b), max(a, b)), wave): x for a, b, wave, x in pairs.itertuples(False)}
    assert {((a, b), wave): x for a, b, wave, x in panel.itertuples(False)} == expected


@given(tables())
def test_a_lagged_value_is_the_same_pairs_in_the_period_before(drawn):
    pairs, directed = drawn
    built = network(pairs, directed=directed)
    now, following = built.panel(), dict(zip(built.periods, built.periods[1:], strict=False))
    expected = now[["a", "b", "wave"]].merge(
        now.assign(wave=now["wave"].map(following).fillna(0).astype(int)), how="left"
    )
    np.testing.assert_array_equal(built.panel(lag=True)["x"].astype(float), expected["x"].astype(float))


def test_a_pair_without_a_row_is_missing():
    assert np.isnan(network().at(1)["calls"][1, 2])


def test_fill_gives_absent_pairs_a_value_and_keeps_fractions_and_stated_gaps():
    filled = network(fill=0)
    assert filled.panel(periods=1)["calls"].tolist() == [0.5, 1, 0]
    assert filled.panel(periods=3)["calls"].isna().tolist() == [True, False, False]


def test_in_a_sparse_list_of_ties_a_unit_without_any_is_still_there():
    assert [snapshot.units.tolist() for snapshot in network(fill=0)] == [list("xyz")] * 3


def test_in_a_dense_list_of_ties_a_unit_without_any_is_absent():
    pairs, units = legislature_frames()
    built = TemporalNetwork.from_frames(
        pairs.query("agreement > 0.6"), pair=("member1", "member2"), time="term", fill=0
    )
    assert sum(map(len, built)) == len(units)


def test_fill_stops_where_the_table_of_pairs_does():
    units = pd.DataFrame({"id": list("xyz")}).merge(pd.DataFrame({"wave": range(5)}), how="cross")
    assert [snapshot.covers("calls") for snapshot in network(units=units, unit="id", fill=0)] == [
        False,
        *[True] * 3,
        False,
    ]


def test_keys_may_be_arrow_numbers():
    assert network(CALLS.convert_dtypes(dtype_backend="pyarrow")).periods == (1, 2, 3)


def test_a_bare_list_of_ties_has_the_flag_tie():
    assert network(CALLS.drop(columns="calls"), fill=0).panel(periods=1)["tie"].tolist() == [1, 1, 0]


def test_values_that_never_change_are_known_for_a_newcomer():
    units = pd.DataFrame({"id": list("zyx"), "size": [3, 2, 1], "name": ["Zed", "Why", "Ex"]})
    last = network(units=units, unit="id").panel("size", lag=True, periods=3).iloc[0]
    assert last[["name1", "size1", "size2"]].tolist() == ["Ex", 1, 2]


def test_one_period_needs_no_time():
    assert len(network(CALLS.iloc[:3].drop(columns="wave"), time=None).panel()) == 3


@pytest.mark.parametrize(
    "labels",
    [
        ["wave 2", "wave 10", "wave 11"],
        ["1st", "2nd", "10th"],
        ["2019-9", "2019-10", "2020-1"],
        list(pd.period_range("2019-11", periods=3, freq="M")),
        list(pd.date_range("2019-11-01", periods=3, freq="MS")),
        pd.Categorical(["spring", "summer", "autumn"], ["spring", "summer", "autumn"], ordered=True),
    ],
    ids=lambda labels: str(labels[0]),
)
def test_periods_of_any_kind_come_in_order_and_can_be_chosen(labels):
    built = network(CALLS.assign(wave=pd.Series(labels).take(CALLS["wave"] - 1).array).iloc[::-1])
    assert built.periods == tuple(labels)
    assert built.between((labels[1], None)).periods == tuple(labels[1:])
    assert built.at(labels[1])["calls"][0, 1] == 2


@pytest.mark.parametrize(
    ("changed", "message"),
    [
        ({"pairs": CALLS.assign(wave=["Jan", "Jan", "Feb", "Mar"])}, "order of the periods"),
        (
            {"pairs": CALLS.assign(wave=["01/02/2020", "01/02/2020", "02/01/2020", "03/01/2020"])},
            "order of the periods",
        ),
        ({"pairs": pd.concat([CALLS, CALLS.head(1).assign(a="y", b="x", calls=7)])}, "differ in calls.*directed"),
        ({"pairs": CALLS.assign(a=["x", None, "y", "x"])}, "a is missing in 1 row"),
        ({"pairs": CALLS.assign(calls=np.inf)}, "infinite"),
        ({"pairs": CALLS.assign(a=[1, 1, 2, 1])}, "Some ids are text"),
        ({"pairs": CALLS.iloc[:0]}, "no rows"),
        ({"pair": ("a", "c")}, "no column of `pairs` called 'c'"),
        ({"units": pd.DataFrame({"id": list("xy")}), "unit": "id"}, "ids that `units` lacks: z"),
        ({"units": pd.DataFrame({"id": list("xyz"), "wave": 1}), "unit": "id"}, "y in 2"),
        ({"pairs": CALLS.assign(a=list("yxyx"), b=list("xzzy"), gdp1=1, gdp2=2)}, "gdp1 and gdp2 seem to describe"),
        ({"pairs": CALLS.assign(x1=1), "units": pd.DataFrame({"id": list("xyz"), "x": 2}), "unit": "id"}, "x1 and x2"),
        ({"fill": 0, "roles": {"calls": "known"}}, "gives away"),
        ({"hindsight": ["cals"]}, "Did you mean calls"),
    ],
)
def test_tables_that_are_unclear_are_refused_with_the_cause(changed, message):
    with pytest.raises(WestphaliaError, match=message):
        network(**changed)


def test_a_gap_between_periods_is_noted():
    assert "the period before 5 is 2" in network(CALLS.assign(wave=[1, 1, 2, 5])).notes[0]


def test_rows_are_chosen_only_by_a_flag():
    with pytest.raises(WestphaliaError, match="calls is no flag"):
        network().where("calls").panel()


def test_a_number_that_is_only_0_or_1_chooses_rows_too():
    calls = network()
    chosen = combined("chosen", "", lambda values: np.floor(values / 2), calls.variables["calls"], kind="integer")
    assert calls.with_variables(chosen).where("chosen").panel()["calls"].tolist() == [2]


def test_a_range_that_skips_periods_is_refused():
    with pytest.raises(WestphaliaError, match="skips some"):
        network().between(range(1, 4, 2))


def test_one_distance_may_be_named_without_a_list():
    assert network(distances="calls").variables["calls"].is_distance
