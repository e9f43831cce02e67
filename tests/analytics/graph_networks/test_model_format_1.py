"""Files laid out as release 0.2.0 wrote them give what that release made of them."""

import io
from math import prod

import pytest
import torch

from tests.support import history, member, spell
from westphalia.pipeline import registry
from westphalia.states.years import Years

WORLD = history(
    [member(ccode, 2000, 2002) for ccode in (1, 2, 3, 4)],
    columns=lambda ccode, year: {"ideal_point": ccode - 2.5, "major": ccode == 1},
    CONTIGUOUS=[spell(1, 2, 2000, 2002, type=1), spell(2, 3, 2000, 2002, type=5), spell(3, 4, 2000, 2002, type=1)],
    IN_DISPUTE_WITH=[spell(1, 2, 2001, 2002, hostility=3)],
)
COMMON = {
    "format": 1,
    "seed": 0,
    "years": [2000, 2001],
    "scales": {
        "nodes": {"mean": [0.25, 0.5], "spread": [1.0, 1.0], "gaps": [False, False]},
        "edges": {"mean": [0.5], "spread": [1.0], "gaps": [False]},
    },
}
OPTIONS = {"ties": ("contiguity",), "edge_inputs": ("land_contiguity",)}


def linear(name, outputs, inputs):
    return {f"{name}.weight": (outputs, inputs), f"{name}.bias": (outputs,)}


def first_layers(width):
    shapes = {"attend.states.att": (1, 2, width // 2), "attend.states.bias": (width,)}
    shapes |= linear("attend.states.lin_l", width, width) | linear("attend.states.lin_r", width, width)
    shapes |= {"attend.states.lin_edge.weight": (width, 1), "attend.ties.weight": (width, 2)}
    return shapes | linear("embed", width, 2)


def applied(analysis, shapes, options, more):
    weights = {name: torch.arange(1, prod(shape) + 1).sin().view(shape) / 2 for name, shape in shapes.items()}
    content = io.BytesIO()
    torch.save(COMMON | {"analysis": analysis, "options": OPTIONS | options, "weights": weights, "more": more}, content)
    (declared,) = (declared for declared in registry.ANALYSES if declared.name == analysis)
    return declared.reuse(content.getvalue()).apply(WORLD, Years(2002, 2002))


def test_a_model_of_classes_gives_the_same_probabilities():
    rows = applied("classes", first_layers(16) | linear("head", 2, 16), {}, {})
    assert rows["class1_probability"].tolist() == pytest.approx([0.998382], abs=1e-5)


def test_a_model_of_latent_gives_the_same_positions_and_blocs():
    encoder = first_layers(32) | linear("moments", 4, 64) | {"vectors.weight": (4, 32), "condition.weight": (2, 6)}
    shapes = {f"argva.{part}.{name}": shape for part in ("encoder", "VGAE.encoder") for name, shape in encoder.items()}
    shapes |= linear("argva.discriminator.lins.0", 32, 2) | linear("argva.discriminator.lins.1", 1, 32)
    more = {
        "ccodes": [1, 2, 3],
        "factors": [[0.0] * 6, [1.0] * 6],
        "blocs": {"units": [9.0, 9.0, 1.0], "centres": [[0, 0, 2 - bloc] for bloc in range(4)], "variance": 1.0},
        "centre": [0.0, 1.0],
        "axes": [[0.6, 0.8], [0.8, -0.6]],
    }
    rows = applied("latent", shapes | linear("disputes", 1, 2) | {"tie_bias": ()}, {"dimensions": 2}, more)
    assert rows["latent_1"].tolist() == pytest.approx([8.596696, 8.285769, 7.237597, 7.531699], abs=1e-3)
    assert rows["bloc1_probability"].tolist() == pytest.approx([0.001745, 0.020593, 0.134471, 0.413622], abs=1e-3)


def test_a_model_of_subgraphs_gives_the_same_ties():
    shapes = first_layers(16) | linear("average.lin_l", 16, 16) | linear("disputes", 1, 16) | linear("classes", 2, 16)
    rows = applied("subgraphs", shapes | {"average.lin_r.weight": (16, 16), "base_logit": ()}, {"size": 3}, {})
    assert rows[["ccode1", "ccode2", "weight"]].to_numpy().ravel().tolist() == pytest.approx(
        [1.0, 2.0, 0.512397, 2.0, 3.0, 0.235795], abs=1e-5
    )
