"""The analysis from the graph's tables to its results."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.analytics.analysis import Result
from westphalia.analytics.signed import SignedOptions, figures, pooled
from westphalia.analytics.signed.balance import measure_balance
from westphalia.analytics.signed.camps import find_camps
from westphalia.analytics.signed.features import pair_years
from westphalia.analytics.signed.pooled import ALONE, FEATURES, MARKOV, POOLED
from westphalia.analytics.signed.years import SignedYear, signed_years
from westphalia.errors import WestphaliaError
from westphalia.methods import parallel
from westphalia.schema.table import ENDS, Table
from westphalia.states.history import History
from westphalia.states.years import Years

PREDICTED = {"new_alliance": schema.PREDICTED_ALLIANCE, "rupture": schema.PREDICTED_RUPTURE}
STRUCTURE = ["balance", "balance_null", "null_low", "null_high", "balance_z", "balance_p"]


def describe_signs(history: History, options: SignedOptions, seed: int) -> Result:
    signed = signed_years(history)
    if len(signed) < options.test_years + 2:
        raise WestphaliaError(f"{options.test_years} test years need two more with data, and there are {len(signed)}.")
    years, states = _structure(signed, options.shuffles, seed)
    through = signed[-1].system.year
    rows = pd.concat(pair_years(history, signed), ignore_index=True)
    known, target = rows[rows["year"] <= through], rows[rows["year"] > through]
    test = Years(through - options.test_years + 1, through)
    scores, events = pooled.backtest(known, test, options.refit_years, seed)
    probabilities = pooled.predict(known, target, FEATURES[POOLED], seed)
    names = states.groupby("ccode")["name"].last()
    pairs = target[["year", "ccode1", "ccode2"]].assign(
        name1=target["ccode1"].map(names), name2=target["ccode2"].map(names)
    )
    likeliest = {
        change: _ranked(pairs.assign(probability=probability)[at_risk], options.top, through)
        for change, (at_risk, probability, _) in pooled.changes(target, probabilities).items()
        if change in PREDICTED
    }
    by_model, tested = scores.set_index("model"), years["balance_p"].dropna()
    return Result(
        f"{len(years)} years. Of the {len(tested)} that can be tested, {(tested < 0.05).sum()} are more balanced than "
        f"shuffled signs (p < 0.05). {_skill(by_model, test)}",
        {
            "test_years": [test.first, test.last],
            "tested": events,
            **by_model.astype(object).where(by_model.notna(), None).to_dict("index"),
        },
        [
            Table(schema.YEAR, years.drop(columns=["null_low", "null_high"])),
            Table(schema.STATE_YEAR, states.drop(columns="name")),
            *(
                Table(
                    PREDICTED[change],
                    own.drop(columns=["name1", "name2"]).rename(columns=ENDS),
                )
                for change, own in likeliest.items()
            ),
        ],
        {
            "years": years,
            "states": states,
            "scores": scores,
            "probabilities": pairs.assign(
                sign=target["sign"], **dict(zip(("dispute", "neutral", "alliance"), probabilities.T, strict=True))
            ),
            **{f"{change}s": own for change, own in likeliest.items()},
        },
        {"balance": figures.balance(years), "triads": figures.triads(years), "skill": figures.skill(scores, test)},
        Years(signed[0].system.year, through),
    )


def _structure(signed: Sequence[SignedYear], shuffles: int, seed: int) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row per year, and a row per state-year."""
    years, states = [], []
    for each, found in zip(
        signed, parallel.parallel_map(find_camps, (each.signs for each in signed), lane=id), strict=True
    ):
        system, rng = each.system, np.random.default_rng([seed, each.system.year])
        balance = measure_balance(each.signs, shuffles, rng)
        years.append({"year": system.year, **balance, "frustration": found.frustration})
        keys = {"ccode": system.ccodes, "year": system.year, "name": system.column("name")}
        states.append(
            pd.DataFrame(
                keys | {"camp": pd.array(found.camps, "Int64"), "frustration": pd.array(found.broken, "Int64")}
            )
        )
    frame = pd.DataFrame(years)
    return frame.reindex(columns=[*frame.columns.drop(STRUCTURE, errors="ignore"), *STRUCTURE]), pd.concat(
        states, ignore_index=True
    )


def _skill(scores: pd.DataFrame, test: Years) -> str:
    def beside(score: str) -> str:
        own, best = scores[score], scores[score].idxmin() if score == "log_loss" else scores[score].idxmax()
        others = ", ".join(f"{name} {own[name]:.4f}" + ", which wins" * (name == best) for name in (ALONE, MARKOV))
        return f"{own[POOLED]:.4f} ({others})"

    kinds = {"any_change": "all changes", "new_alliance": "new alliances", "rupture": "ruptures"}
    precisions = "; ".join(
        f"on {words} {beside(change)}" for change, words in kinds.items() if scores[change].notna().all()
    )
    return f"Log loss in {test}: {beside('log_loss')}." + f" Average precision {precisions}." * bool(precisions)


def _ranked(pairs: pd.DataFrame, top: int, through: int) -> pd.DataFrame:
    best = pairs.sort_values(["probability", "ccode1", "ccode2"], ascending=[False, True, True]).head(top)
    return best.assign(rank=range(1, len(best) + 1), model=POOLED, data_through=through)
