"""Edits to a stored network, on its tables in memory."""

import json
from types import SimpleNamespace

import pandas as pd
import pytest

from westphalia.errors import WestphaliaError
from westphalia.graphdb.network_reads import called
from westphalia.pipeline.network_analyzing import _stored
from westphalia.pipeline.network_storing import _with_edits
from westphalia.pipeline.networks import OpenedNetwork
from westphalia.schema.network_tables import declare, loaded_properties
from westphalia.schema.networks import ENDS, KEYS, PERIOD, PREDICTED_TIE, TIE, UNIT, UNIT_PERIOD, NetworkChoices
from westphalia.schema.stored_network import network_of

UNITS = pd.DataFrame({"id": [1, 2, 3], "name": list("abc"), "party": list("DRI"), "seats": [0, 1, 1]})
WAVES = [f"wave {number}" for number in range(1, 7)]
SEASONS = ["spring", "summer", "autumn", "winter", "thaw", "flood"]


def load(periods=(1, 2), *, by_period=False, **choices):
    waves = pd.DataFrame({"wave": pd.Categorical(periods, periods, ordered=True)})
    pairs = pd.DataFrame({"a": [1, 1, 2], "b": [2, 3, 3], "x": [1, 2, 3]}).merge(waves, "cross")
    units = UNITS.merge(waves, "cross") if by_period else UNITS
    return declare("n", pairs, units, NetworkChoices(pair=("a", "b"), unit="id", time="wave", **choices), {})


def corrected(tables, element, **values):
    """In the element's first row, which is of unit 1 and the first period."""
    table = tables[element]
    columns = {name: pd.Series([value, *table.get(name, [None] * len(table))[1:]]) for name, value in values.items()}
    return {**tables, element: table.assign(**columns).infer_objects()}


def of_units(declaration, tables, loaded, name):
    return network_of(declaration, tables, loaded).panel(level="unit")[name].tolist()


def reload(loaded, tables, periods, **choices):
    earlier = SimpleNamespace(loaded=loaded, tables=tables, result_names={}, annotations=lambda _: set())
    return _with_edits(*load(periods, **choices), earlier, [])[:3]


@pytest.mark.parametrize(
    ("by_period", "element", "name", "value", "expected"),
    [
        (False, UNIT_PERIOD, "party", "G", list("GRIDRI")),
        (False, UNIT_PERIOD, "seats", 2.5, [2.5, 1, 1, 0, 1, 1]),
        (False, UNIT_PERIOD, "name", "z", list("zbcabc")),
        (True, UNIT, "party", "R", list("RRIRRI")),
        (True, UNIT, "name", "z", list("zbczbc")),
        (True, UNIT_PERIOD, "name", "z", list("zbcabc")),
    ],
)
def test_a_correction_changes_only_its_own_rows(by_period, element, name, value, expected):
    declaration, loaded = load(by_period=by_period)
    assert of_units(declaration, corrected(loaded, element, **{name: value}), loaded, name) == expected


@pytest.mark.parametrize("by_period", [False, True])
@pytest.mark.parametrize("name", ["party", "name"])
def test_a_correction_for_one_period_goes_above_one_for_the_unit(by_period, name):
    declaration, loaded = load(by_period=by_period)
    tables = corrected(corrected(loaded, UNIT, **{name: "always"}), UNIT_PERIOD, **{name: "once"})
    assert of_units(declaration, tables, loaded, name)[::3] == ["once", "always"]


def test_text_over_numbers_is_refused():
    declaration, loaded = load()
    with pytest.raises(WestphaliaError, match="seats is text on one of"):
        network_of(declaration, corrected(loaded, UNIT_PERIOD, seats="many"), loaded)


def test_a_deleted_member_that_the_tables_still_have_is_refused():
    declaration, loaded = load()
    with pytest.raises(WestphaliaError, match="NetworkUnitPeriod of 1 in 1 was deleted"):
        network_of(declaration, {**loaded, UNIT_PERIOD: loaded[UNIT_PERIOD][1:]}, loaded)


@pytest.mark.parametrize("periods", [WAVES, SEASONS, [1, 2, 3, 4, 5, 6]])
@pytest.mark.parametrize(("element", "values"), [(TIE, {"x": 9.0}), (UNIT_PERIOD, {"party": "G"})])
def test_a_withdrawn_period_with_a_correction_stays_first_through_two_reloads(periods, element, values):
    _, loaded = load(periods[:3], by_period=True)
    loaded, tables, network = reload(loaded, corrected(loaded, element, **values), periods[1:4], by_period=True)
    assert list(network.timeline) == periods[:4]
    _, tables, network = reload(loaded, tables, periods[2:5], by_period=True)
    assert list(network.timeline) == [periods[0], *periods[2:5]]
    assert tables[PERIOD]["position"].tolist() == [1, 2, 3, 4]


def test_without_a_period_in_common_only_labels_tell_the_order():
    _, loaded = load(WAVES[:2])
    assert list(reload(loaded, corrected(loaded, TIE, x=9.0), WAVES[4:])[2].timeline) == [WAVES[0], *WAVES[4:]]
    _, loaded = load(SEASONS[:2])
    with pytest.raises(WestphaliaError, match="place of spring among the other periods cannot be told"):
        reload(loaded, corrected(loaded, TIE, x=9.0), SEASONS[4:])


def test_an_order_that_the_user_changed_outlasts_reloads():
    _, loaded = load(SEASONS[:3])
    tables = corrected(loaded, PERIOD, position=2.5)
    for last in (4, 5):
        loaded, tables, network = reload(loaded, tables, SEASONS[:last])
    assert list(network.timeline) == ["summer", "spring", "autumn", "winter", "thaw"]


def test_the_other_ties_of_a_period_that_stays_are_not_filled():
    _, loaded = load(fill=0)
    network = reload(loaded, corrected(loaded, TIE, x=9.0), [2, 3], fill=0)[2]
    assert network.panel("x", periods=1)["x"].tolist() == [9, 2, 3]


def test_a_stale_result_is_told_and_its_run_is_recorded(caplog):
    declaration, loaded = load()

    def opened(tables, runs):
        results = {UNIT_PERIOD: loaded[UNIT_PERIOD].assign(latent_bloc=1.0)}
        parts = {"declaration": declaration, "loaded": loaded, "tables": tables, "results": results, "runs": runs}
        return OpenedNetwork(SimpleNamespace(**parts, analysis_behind=lambda _: "latent"))

    runs = {"latent": {"id": "latent-1", "input_hashes": json.dumps(opened(loaded, {}).input_hashes)}}
    opened(loaded, runs).with_results(["latent_bloc"])
    changed = opened(corrected(loaded, TIE, x=9.0), runs)
    changed.with_results(["x"])
    assert not caplog.text
    assert not changed.provenance.runs
    changed.with_results(["same_latent_bloc"])
    assert "changed since latent ran" in caplog.text
    assert changed.provenance.runs == runs


@pytest.mark.parametrize(
    ("analysis", "directed", "ends"),
    [
        ("embeddings", True, [[1, 2], [2, 1]]),
        ("signed", True, [[1, 2], [2, 1]]),
        ("signed", False, [[1, 2]]),
        ("forecast", True, [[1, 2]]),
    ],
)
def test_a_prediction_without_a_direction_is_stored_both_ways_in_a_directed_network(analysis, directed, ends):
    declaration, loaded = load(directed=directed)
    predicted = pd.DataFrame({"a": [1], "b": [2], "wave": [2], "rank": [1]})
    stored = _stored(analysis, PREDICTED_TIE, predicted, network_of(declaration, loaded, loaded))
    assert stored[ENDS].to_numpy().tolist() == ends


@pytest.mark.parametrize("by_period", [False, True])
def test_a_removal_claims_just_what_was_loaded(by_period):
    declaration, loaded = load(by_period=by_period)
    for element, keys in KEYS.items():
        assert loaded_properties(declaration, element) - {"periods"} == {*loaded[element]} - {*keys}


def test_a_name_that_fits_two_networks_is_refused():
    with pytest.raises(WestphaliaError, match="no network called"):
        called("Wave 1-1", ["wave_1_1", "wave_11"])
