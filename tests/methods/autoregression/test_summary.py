import pandas as pd
import pytest

from westphalia.methods.autoregression.summary import finding


def ranking(*rows):
    ranked = pd.DataFrame(rows, columns=["model", "elpd_difference", "difference_se"])
    return ranked.assign(hindsight=ranked["model"] == "latent")


@pytest.mark.parametrize(
    ("rows", "verdict", "words"),
    [
        ([("network", 0, 0), ("bare", -9, 4)], "model wins", "Nearby pairs help to predict y."),
        ([("topology", 0, 0), ("network", -1, 1), ("bare", -7, 4)], "tie", "and topology do not clearly help"),
        ([("bare", 0, 0), ("network", -9, 4), ("topology", -30, 20)], "baseline wins", "Nearby pairs make it harder"),
        ([("bare", 0, 0), ("latent", 50, 1)], None, "without a model with a network"),
        ([("topology", 0, 0), ("network", -9, 1)], None, "without the bare model"),
    ],
)
def test_the_best_model_without_hindsight_is_set_against_the_bare_one(rows, verdict, words):
    line, judged = finding(ranking(*rows), "y")
    assert judged == verdict
    assert words in line
