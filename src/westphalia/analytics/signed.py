"""The whole system as a signed network: `methods.signed` on the years that both of its sources cover.

A pair is −1 in a year with a dispute, and otherwise +1 in a year with an alliance.
"""

from dataclasses import replace

from pydantic import Field

from westphalia import schema
from westphalia.analytics.analysis import Analysis, Options, Result
from westphalia.schema.elements import Property, Relationship, results_of
from westphalia.schema.table import ENDS, Table
from westphalia.states.catalogue import reads_for
from westphalia.states.history import History
from westphalia.states.network import StateNetwork
from westphalia.states.reads import Reads
from westphalia.states.years import Years

POSITIVE, NEGATIVE = "allied", "mid_ongoing"
NAMES = {"negative": "dispute", "positive": "alliance", "new_positive": "new_alliance", "new_negative": "new_dispute"}
"""What the method's columns are called for states."""
PROPERTIES = {
    schema.STATE_YEAR.name: results_of(
        "signed",
        Property(
            "camp",
            "integer",
            "1 for the larger of the year's two opposing camps, or 2; missing without a side",
            is_code=True,
        ),
        Property("frustration", "integer", "Its ties that the camps break; missing where the best splits differ"),
    ),
    schema.YEAR.name: results_of(
        "signed",
        Property("positive_ties", "integer", "Pairs that are allied and in no dispute"),
        Property("negative_ties", "integer", "Pairs in a dispute"),
        *(
            Property(f"triads_{signs}", "integer", f"Triads whose three ties are {words}")
            for signs, words in (("ppp", "+ + +"), ("ppn", "+ + −"), ("pnn", "+ − −"), ("nnn", "− − −"))
        ),
        Property("balance", "float", "The share of triads with no negative tie or two; missing without a triad"),
        Property("balance_null", "float", "Its mean when the signs are shuffled over the ties"),
        Property("balance_z", "float", "By how many of the shuffles' standard deviations `balance` exceeds that"),
        Property("balance_p", "float", "The share of shuffles that are at least as balanced"),
        Property("frustration", "integer", "The fewest ties that any split into two camps breaks"),
    ),
}
PREDICTED_ALLIANCE = Relationship(
    name="PREDICTED_ALLIANCE",
    meaning="One of the pairs without an alliance that are likeliest to have one, and no dispute, in the target year.",
    owners=("signed",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    result=True,
    key=("year",),
    properties=schema.PREDICTION,
)
PREDICTED_RUPTURE = replace(
    PREDICTED_ALLIANCE,
    name="PREDICTED_RUPTURE",
    meaning="One of the allied pairs likeliest to be in a dispute in the target year, or allied no longer.",
)


class SignedOptions(Options):
    shuffles: int = Field(200, ge=20)
    test_years: int = Field(30, ge=1)
    refit_years: int = Field(10, ge=1)
    top: int = Field(500, ge=1)


def reads(_: SignedOptions) -> Reads:
    return reads_for([POSITIVE, NEGATIVE])


def run(history: History, options: SignedOptions, seed: int) -> Result:
    from westphalia.methods.balance import figures
    from westphalia.methods.balance.pooled import POOLED
    from westphalia.methods.balance.signed import signed

    network = StateNetwork(history)
    result = signed(
        network,
        positive=POSITIVE,
        negative=NEGATIVE,
        shuffles=options.shuffles,
        test_periods=options.test_years,
        refit=options.refit_years,
        top=options.top,
        seed=seed,
    )
    years, scores = result.periods.reset_index(), result.scores.rename(columns=NAMES)
    covered = Years(int(years["year"].min()), int(years["year"].max()))
    new_alliances, ruptures = (
        pairs.assign(model=POOLED, data_through=covered.last) for pairs in (result.new_ties, result.ruptures)
    )
    charts = dict(result.figures)
    if "skill" in charts:
        charts["skill"] = figures.skill(scores, result.metrics["test_periods"], network.keys)
    return Result(
        finding=result.finding,
        verdict=result.verdict,
        summary=result.summary.replace("new positive ties", "new alliances"),
        metrics={
            name: {NAMES.get(key, key): number for key, number in value.items()} if isinstance(value, dict) else value
            for name, value in result.metrics.items()
        },
        tables=[
            Table(schema.YEAR, years.drop(columns=["null_low", "null_high", "frustration_exact"])),
            Table(schema.STATE_YEAR, result.units.drop(columns="name")),
            Table(PREDICTED_ALLIANCE, new_alliances.drop(columns=["name1", "name2"]).rename(columns=ENDS)),
            Table(PREDICTED_RUPTURE, ruptures.drop(columns=["name1", "name2"]).rename(columns=ENDS)),
        ],
        exports={
            "years": years,
            "states": result.units,
            "scores": scores,
            "probabilities": result.predictions.rename(columns=NAMES),
            "new_alliances": new_alliances,
            "ruptures": ruptures,
        },
        figures=charts,
        years=covered,
    )


CAPTIONS = {
    "balance": (
        "The share of triads in which a friend's enemy is an enemy; the baseline, in bars, has the same ties with "
        "their signs shuffled."
    ),
    "triads": ("How many triads of each kind there are; these are counts, so read each kind against the others."),
    "skill": (
        "How well next year's changes of sign are ranked; the baselines are the same model without neighbours, "
        "and the last sign alone."
    ),
}
ANALYSIS = Analysis(
    "signed",
    SignedOptions,
    reads,
    run,
    descriptive=False,
    title="Friends and enemies",
    question="Is an ally's enemy an enemy, and does that tell which alliances and disputes come next?",
    captions=CAPTIONS,
    elements=[PREDICTED_ALLIANCE, PREDICTED_RUPTURE],
    properties=PROPERTIES,
)
