"""What every figure owes its reader, checked on what is drawn."""

from xml.etree import ElementTree

import pandas as pd
import pytest

from westphalia import methods
from westphalia.methods.graph_networks.figures import of_latent
from westphalia.network.examples import legislature
from westphalia.network.temporal import Keys
from westphalia.output.palette import bloc_colour, bloc_shape
from westphalia.output.rendering import descriptions, render

KEYS = Keys(unit="id", pair=("id1", "id2"), time="wave")
SVG = "{http://www.w3.org/2000/svg}"
RUNS = {
    "topology": {"similarity": "agreement", "draws": 2},
    "latent": {"ties": "agreement", "label": "party", "steps": 2},
    "signed": {"sign": "agreement", "neutral": (0.6, 0.7), "shuffles": 20},
}


def drawn(figure):
    return ElementTree.fromstring(render({}, {"figure": figure})["figure.svg"])


def marks(svg, kind):
    """Those of the data, not of an axis or a legend."""
    groups = (group for group in svg.iter(f"{SVG}g") if f"mark-{kind} role-mark" in group.get("class", ""))
    return [mark for group in groups for mark in group]


def units_in(blocs):
    """One unit, which is in these of four blocs in turn."""
    certain = {f"bloc{number}_probability": [float(bloc == number) for bloc in blocs] for number in range(1, 5)}
    place = {"latent_1": range(len(blocs)), "latent_2": 0}
    return pd.DataFrame({"id": 1, "name": "<b>A & B</b>", "wave": range(len(blocs)), "bloc": blocs, **certain, **place})


@pytest.mark.parametrize("method", RUNS)
def test_figures_have_a_title_and_show_no_name_of_a_column(method):
    figures = getattr(methods, method)(legislature(seats=10, terms=4), **RUNS[method]).figures
    assert all(described["title"] for described in descriptions(figures, {}).values())
    assert [text for figure in figures.values() for text in drawn(figure).itertext() if "_" in text] == []


@pytest.mark.parametrize("figure", [of_latent.blocs, of_latent.memberships])
def test_a_bloc_has_its_own_colour_and_its_number_whichever_others_are_shown(figure):
    svg = drawn(figure(units_in([2, 2, 4, 4]), KEYS))
    assert {mark.get("fill") for mark in marks(svg, "rect")} == {bloc_colour(2), bloc_colour(4)}
    assert [mark.text for mark in marks(svg, "text")] == ["2", "4"]


def test_the_points_of_two_blocs_differ_in_shape():
    points = marks(drawn(of_latent.positions(units_in([2, 2, 4, 4]), KEYS)), "symbol")
    assert len({point.get("d") for point in points}) == 2


def test_no_two_of_many_blocs_look_the_same():
    assert len({(bloc_colour(bloc), bloc_shape(bloc)) for bloc in range(1, 65)}) == 64


def test_a_units_name_stays_text_in_an_svg():
    assert "<b>A & B</b>" in drawn(of_latent.blocs(units_in([1, 2]), KEYS)).itertext()
