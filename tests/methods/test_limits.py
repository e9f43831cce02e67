import re
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from westphalia import TemporalNetwork, WestphaliaError, methods
from westphalia.methods import limits
from westphalia.methods.latent_factors import ame
from westphalia.methods.limits import LIMITS, check_size
from westphalia.network.examples import legislature
from westphalia.network.temporal import MOST_UNITS

PAGE = (Path(__file__).parents[2] / "docs" / "methods.md").read_text(encoding="utf-8")
SECTION = PAGE.partition("## Limits of size")[2].partition("\n## ")[0]
FORMULA = {"formula": "tie ~ same_party"}
OPTIONS = {
    "topology": {"similarity": "tie"},
    "classes": {"ties": "tie"},
    "latent": {"ties": "tie"},
    "subgraphs": {"ties": "tie", "label": "party"},
    "embeddings": {"ties": "tie"},
    "signed": {"sign": "tie"},
    "backtest": {"outcome": "tie"},
    "forecast": {"outcome": "tie"},
    "regress": FORMULA,
    "tergm": FORMULA,
    "ame": FORMULA,
    "sar": {"outcome": "tie"},
}
SMALL = legislature(seats=20, terms=4)


def ring(units, periods=2):
    members = pd.DataFrame({"id": range(units), "party": np.arange(units) % 2})
    ties = pd.DataFrame({"a": members["id"], "b": np.roll(members["id"], 1), "tie": 1})
    ties = ties.merge(pd.DataFrame({"wave": range(periods)}), how="cross")
    return TemporalNetwork.from_frames(ties, members, pair=("a", "b"), unit="id", time="wave", fill=0)


def test_every_method_has_a_limit():
    assert set(LIMITS) == set(methods.__all__) - {"side_by_side"}


@pytest.mark.parametrize("method", LIMITS)
def test_a_method_refuses_one_unit_more_than_its_limit(method):
    most = LIMITS[method].units
    with pytest.raises(WestphaliaError, match=rf"takes at most {most:,} units .*, not {most + 1:,}\. Make the network"):
        getattr(methods, method)(ring(most + 1), **OPTIONS[method])


@pytest.mark.parametrize("method", LIMITS)
def test_a_method_refuses_more_rows_than_its_limit(method, monkeypatch):
    for name, limit in LIMITS.items():
        monkeypatch.setitem(LIMITS, name, replace(limit, rows=100))
    with pytest.raises(WestphaliaError, match=r"takes at most 100 rows .* Choose fewer periods"):
        getattr(methods, method)(SMALL, **OPTIONS[method])


def test_the_limit_on_rows_is_exact_and_counts_both_directions(monkeypatch):
    monkeypatch.setitem(LIMITS, "signed", replace(LIMITS["signed"], units=20, rows=760))
    check_size("signed", SMALL)
    with pytest.raises(WestphaliaError, match="not 1,520"):
        check_size("signed", SMALL.as_directed())


def test_a_formula_counts_only_the_rows_that_are_kept(monkeypatch):
    monkeypatch.setitem(LIMITS, "regress", replace(LIMITS["regress"], rows=360))
    assert methods.regress(SMALL.where("same_party"), "tie ~ committee").rows == 360


def test_topology_counts_only_the_units_that_have_data():
    members = pd.DataFrame({"id": range(LIMITS["topology"].units + 1)}).assign(size=pd.Series([1, 2, 4, 8, 16]))
    network = TemporalNetwork.from_frames(pd.DataFrame({"a": [0], "b": [1]}), members, pair=("a", "b"), unit="id")
    assert methods.topology(network, attributes="size", draws=1).periods["points"].tolist() == [5]


@pytest.mark.parametrize(
    ("method", "module", "constant", "message"),
    [
        ("latent", limits, "MOST_TIES", "10 ties in a period"),
        ("embeddings", limits, "MOST_TIES", "10 ties in a period"),
        ("regress", limits, "MOST_VALUES", "10 values"),
        ("ame", ame, "MOST_JOINT_PARAMETERS", "8 units"),
        ("ame", ame, "MOST_PROBIT_PAIRS", "10 pairs"),
    ],
)
def test_a_further_limit_is_named_in_the_refusal(method, module, constant, message, monkeypatch):
    monkeypatch.setattr(module, constant, 10)
    with pytest.raises(WestphaliaError, match=f"takes at most {message}"):
        getattr(methods, method)(SMALL, **OPTIONS[method])


@pytest.mark.parametrize("method", LIMITS)
def test_the_manual_has_the_limits_of_the_code(method):
    [line] = [line for line in SECTION.splitlines() if re.match(rf"\|[^|]*`{method}`", line)]
    limit = LIMITS[method]
    expected = [f"{limit.units:,}", f"{limit.units_ever:,}", f"{limit.rows / 1e6:g} million"]
    assert [cell.strip() for cell in line.split("|")[2:5]] == expected


@pytest.mark.parametrize(
    "words",
    [
        f"{MOST_UNITS:,} units",
        f"{limits.MOST_TIES:,} ties",
        f"{limits.MOST_VALUES / 1e6:g} million rows times terms",
        f"{limits.MOST_JOINT_PARAMETERS:,} terms and units",
        f"{limits.MOST_PROBIT_PAIRS:,} pairs",
    ],
)
def test_the_manual_has_the_further_limits(words):
    assert words in " ".join(SECTION.split())
