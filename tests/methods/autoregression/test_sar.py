"""`methods.sar` on networks that are no states."""

import numpy as np
import pandas as pd
import pytest

from westphalia import methods
from westphalia.errors import WestphaliaError
from westphalia.methods.autoregression.libraries import az
from westphalia.network.examples import legislature, legislature_frames
from westphalia.network.temporal import TemporalNetwork

KEYS = {"pair": ("member1", "member2"), "unit": "member"}


def terms(result, model="bare"):
    return result.coefficients.set_index(["model", "term"]).loc[model]


def with_unit_effects(seed, units=24, periods=3):
    """`y` depends on `x`, and on lasting effects of the two units that have nothing to do with their `noise`."""
    rng, (first, second) = np.random.default_rng(seed), np.triu_indices(units, 1)
    effects, noise = rng.normal(size=(2, units))
    pairs = pd.DataFrame({"a": np.tile(first, periods), "b": np.tile(second, periods)})
    pairs = pairs.assign(wave=pairs.index // len(first), x=rng.normal(size=len(pairs)))
    pairs["noise"] = noise[pairs["a"]] + noise[pairs["b"]]
    pairs["y"] = pairs["x"] + effects[pairs["a"]] + effects[pairs["b"]] + rng.normal(size=len(pairs))
    return pairs


def fit_y(pairs, **options):
    network = TemporalNetwork.from_frames(pairs, pair=("a", "b"), time="wave")
    return methods.sar(network, outcome="y", covariates=["x", "noise"], models="bare", lag=False, **options)


def test_the_default_intervals_find_nothing_in_a_units_noise_where_the_plain_ones_often_do():
    default, plain = [], []
    for seed in range(12):
        result = fit_y(with_unit_effects(seed), period_effects=False, draws=400)
        default.append(terms(result).loc["noise", "low"] < 0 < terms(result).loc["noise", "high"])
        low, high = result.posteriors["bare"].posterior["beta"].sel(covariate="noise").quantile([0.025, 0.975])
        plain.append(bool(low < 0 < high))
        assert terms(result).loc["x", "low"] > 0
    assert sum(default) >= 10
    assert sum(plain) <= 6


def test_the_standard_errors_are_those_of_refitting_without_each_unit():
    pairs = with_unit_effects(0, units=30, periods=1)
    standard = (pairs - pairs.mean()) / pairs.std(ddof=0)
    x, y = np.c_[np.ones(len(pairs)), standard[["x", "noise"]]], standard["y"].to_numpy()
    whole = np.linalg.lstsq(x, y)[0]
    without = [(pairs["a"] != unit) & (pairs["b"] != unit) for unit in range(30)]
    jackknife = np.square([np.linalg.lstsq(x[rows], y[rows])[0] - whole for rows in without]).sum(axis=0) * 29 / 30
    of_pairs = np.square(x @ np.linalg.inv(x.T @ x) * (y - x @ whole)[:, None]).sum(axis=0)
    errors = terms(fit_y(pairs)).loc[["intercept", "noise"], "se"]
    assert errors.to_numpy() == pytest.approx(np.sqrt(jackknife - of_pairs)[[0, 2]], rel=0.02)


def test_the_plain_intervals_have_the_same_estimates_and_are_never_the_wider():
    default, plain = (terms(fit_y(with_unit_effects(0), intervals=kind)) for kind in ("robust", "posterior"))
    assert default["estimate"].equals(plain["estimate"])
    assert (default["low"] <= plain["low"] + 1e-12).all()
    assert (default["high"] >= plain["high"] - 1e-12).all()
    assert default.loc["noise", "hdi_high"] > plain.loc["noise", "hdi_high"]


def test_an_effect_that_changes_with_the_period_gets_a_wider_interval():
    pairs = with_unit_effects(0, units=16, periods=12)
    slopes = np.random.default_rng(0).normal(size=12)
    result = fit_y(pairs.assign(y=pairs["y"] + slopes[pairs["wave"]] * pairs["x"]))
    scales = result.scales.set_index("term")["sd"]
    assert terms(result).loc["x", "se"] * scales["outcome: y"] == pytest.approx(slopes.std(ddof=1) / 12**0.5, rel=0.25)


def test_with_only_an_outcome_it_is_explained_by_its_own_past_which_also_gives_w():
    result = methods.sar(legislature(20, 5), outcome="agreement")
    assert set(result.comparison["model"]) == {"bare", "network"}
    assert terms(result).loc["agreement", "low"] > 0.5
    assert result.metrics["rows"] + result.metrics["dropped"]["no period before"] == 5 * 190


def test_a_directed_network_with_text_ids_and_months_has_sender_effects_and_is_saved(tmp_path):
    rng, ids = np.random.default_rng(0), [f"firm {number}" for number in range(14)]
    units = pd.DataFrame({"firm": ids, "size": rng.normal(size=14)})
    months = pd.period_range("2020-01", periods=4, freq="M")
    pairs = pd.MultiIndex.from_product([ids, ids, months], names=["seller", "buyer", "month"]).to_frame(index=False)
    pairs["orders"] = rng.poisson(np.exp(0.8 * pairs["seller"].map(units.set_index("firm")["size"])))
    pairs["km"] = rng.uniform(1, 9, len(pairs))
    network = TemporalNetwork.from_frames(
        pairs, units, pair=("seller", "buyer"), unit="firm", time="month", directed=True, distances=["km"]
    )
    result = methods.sar(network, outcome="orders", covariates="size", ties="km", labels={"size1": "R&D of the seller"})
    assert result.metrics["likelihood"] == "negative binomial"
    assert terms(result).loc["size1", "low"] > 0.3
    assert terms(result).loc["size2", "low"] < 0 < terms(result).loc["size2", "high"]
    result.save(tmp_path / "fit")
    assert r"R\&D of the seller" in (tmp_path / "fit/coefficients.tex").read_text(encoding="utf-8")
    assert az.from_netcdf(tmp_path / "fit/posterior_bare.nc").posterior["period"].values[0] == "2020-02"
    assert pd.read_csv(tmp_path / "fit/period_effects.csv")["month"][0] == "2020-02"


def test_a_single_period_is_fitted_without_a_lag_or_period_effects():
    pairs, units = (frame.drop(columns="term") for frame in legislature_frames(40, 1))
    result = methods.sar(TemporalNetwork.from_frames(pairs, units, **KEYS), outcome="agreement", covariates="party")
    assert terms(result).index.tolist() == ["intercept", "same_party", "sigma"]
    assert terms(result).loc["same_party", "low"] > 0


def test_the_model_with_hindsight_is_no_default_and_is_ranked_last_however_well_it_does():
    pairs, units = legislature_frames(20, 10)
    rng = np.random.default_rng(0)
    pairs[["h1_pc1", "h1_pc2"]] = rng.normal(size=(11, 2))[pairs["term"]]
    latent = rng.normal(size=(units["member"].max() + 1, 2))
    units[["latent_1", "latent_2"]] = latent[units["member"]]
    pairs["agreement"] += latent[pairs["member1"], 0] + latent[pairs["member2"], 0]
    network = TemporalNetwork.from_frames(pairs, units, time="term", **KEYS)
    options = {"outcome": "agreement", "covariates": "committee", "ties": "tie"}
    assert set(methods.sar(network, **options).comparison["model"]) == {"bare", "network", "topology"}
    result = methods.sar(network, models=["bare", "latent"], **options)
    assert result.comparison["model"].tolist() == ["bare", "latent"]
    assert result.comparison["elpd_difference"][1] > 0
    assert "latent has hindsight" in result.summary


def test_where_chooses_the_rows():
    network = legislature(20, 4).where("same_party")
    result = methods.sar(network, outcome="agreement", models="bare")
    assert result.metrics["rows"] + sum(result.metrics["dropped"].values()) == len(network.panel("tie"))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"outcome": None}, "Name the `outcome`"),
        ({"outcome": "age"}, "use min_age or max_age"),
        ({"covariates": "age1"}, "no direction"),
        ({"covariates": []}, "at least one covariate"),
        ({"models": "topology"}, "needs h1_pc1, h1_pc2"),
        ({"models": "netwrk"}, "Did you mean network"),
        ({"intervals": "narrow"}, "robust, posterior"),
        ({"lag": False}, "Name the `covariates`"),
        ({"lag": False, "covariates": "degree_tie"}, "covariate of itself"),
        ({"lag": False, "covariates": "age", "ties": "tie"}, "or give W"),
        ({"population": "bills"}, "more than 0 and 1"),
    ],
)
def test_bad_choices_get_a_clear_answer(options, message):
    with pytest.raises(WestphaliaError, match=message):
        methods.sar(legislature(8, 3), **{"outcome": "tie"} | options)


def test_ties_with_negative_values_are_refused():
    network = TemporalNetwork.from_frames(with_unit_effects(0), pair=("a", "b"), time="wave")
    with pytest.raises(WestphaliaError, match="y has negative values"):
        methods.sar(network, outcome="y")
