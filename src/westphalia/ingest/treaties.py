"""What either alliance source gives: the treaties in the graph, their tables, and their variables."""

from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from westphalia import schema
from westphalia.ingest import alliance_names
from westphalia.ingest.spells import span
from westphalia.network.conversions import Tie
from westphalia.network.variable import Values, derived
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.history import History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

OBLIGATIONS = (
    Property("defense", "flag", "Military help is promised against an attack"),
    Property("offense", "flag", "Military help is promised without an attack (ATOP only)"),
    Property("neutrality", "flag", "Neutrality is promised"),
    Property("nonaggression", "flag", "Non-aggression is promised"),
    Property("consultation", "flag", "Consultation in a crisis is promised (COW's entente)"),
)
COMMITMENTS = {"defense": 3, "offense": 3, "neutrality": 2, "nonaggression": 2, "consultation": 1}
PACT = (
    Property("source", "text", "`atop` or `cow`"),
    Property("alliance", "integer", "The `Alliance`'s id"),
    *schema.DATED_SPELL,
)
ALLIANCE = Node(
    name="Alliance",
    meaning="A treaty. It has every obligation that any member ever had under it.",
    owners=("alliances",),
    key=("source", "id"),
    own_properties=(
        PACT[0],
        Property("id", "integer", "The source's number"),
        Property("name", "text", "What it is known as; only the best known have one"),
        *schema.DATED_SPELL,
        *OBLIGATIONS,
    ),
)
SIGNED = Relationship(
    name="SIGNED",
    meaning="A state's membership of a treaty, with its own obligations.",
    owners=("alliances",),
    start=schema.STATE,
    end=ALLIANCE,
    key=("from_year",),
    properties=(*schema.DATED_SPELL, *OBLIGATIONS),
)
ALLIED_WITH = Relationship(
    name="ALLIED_WITH",
    meaning="Two members of a treaty, of whom one owes the other more than non-aggression. An obligation is either's.",
    owners=("alliances",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("source", "alliance", "from_year"),
    properties=(*PACT, *OBLIGATIONS, Property("defenders", "integers", "The states that owe defence")),
)
NONAGGRESSION_WITH = replace(
    ALLIED_WITH,
    name="NONAGGRESSION_WITH",
    meaning="Two members of a pact that promises non-aggression and nothing else.",
    properties=PACT,
)
ELEMENTS = (ALLIANCE, SIGNED, ALLIED_WITH, NONAGGRESSION_WITH)


def treaty_tables(source: str, members: pd.DataFrame, pairs: pd.DataFrame) -> tuple[Table, ...]:
    """Both tables hold `alliance`, a spell and obligations; `members` has `ccode`, `pairs` two codes and `defenders`.

    A pair that promises non-aggression and nothing else is not allied.
    """
    duties = [duty.name for duty in OBLIGATIONS if duty.name in members]
    alliances = span(members, ["alliance"]).join(members.groupby("alliance")[duties].max())
    alliances["name"] = alliances.index.map(alliance_names.of(source))
    signed = members.rename(columns={"ccode": "start_ccode", "alliance": "end_id"}).assign(end_source=source)
    pairs = pairs.assign(source=source)
    pact = (pairs["nonaggression"] == 1) & (pairs[duties].sum(axis=1) == 1)
    return (
        Table(ALLIANCE, alliances.reset_index(names="id").assign(source=source)),
        Table(SIGNED, signed),
        Table(ALLIED_WITH, pairs[~pact]),
        Table(NONAGGRESSION_WITH, pairs[pact].drop(columns=[*duties, "defenders"])),
    )


def _obligations(snapshot: StateSnapshot) -> Matrices:
    spells, blank = snapshot.spells(ALLIED_WITH.name), snapshot.blank("alliances")
    matrices = {duty.name: highest(blank, spells, spells[duty.name]) for duty in OBLIGATIONS}
    if not snapshot.history.derive(_offense_is_coded):
        matrices["offense"] = highest(blank * np.nan, spells, spells["offense"])
    pacts = highest(blank, snapshot.spells(NONAGGRESSION_WITH.name), 1)

    owed = snapshot.history.derive(_defence_owed)[spells["row"]]
    return matrices | {
        "allied": highest(blank, spells, 1),
        "nonaggression": np.where(pacts == 1, pacts, matrices["nonaggression"]),
        "defends": highest(blank, spells, owed[:, 0], owed[:, 1]),
    }


def _offense_is_coded(history: History) -> bool:
    return "cow" not in history.arrays(ALLIED_WITH.name)["source"]


def _defence_owed(history: History) -> NDArray[np.float64]:
    """(alliance spells, 2): whether the start and the end owe defence."""
    spells = history.arrays(ALLIED_WITH.name)
    owed = np.full((len(spells["defense"]), 2), np.nan)
    for row, defenders in enumerate(spells["defenders"]):
        if defenders is not None:
            owed[row] = [spells[side][row] in defenders.tolist() for side in ("start_ccode", "end_ccode")]
    return np.where(spells["defense"][:, None] == 0, 0, owed)


def _portfolio_similarity(snapshot: StateSnapshot) -> Values:
    """A state's portfolio has its highest commitment with each other state, and the highest of all with itself."""
    from scipy.spatial.distance import pdist, squareform

    owed = snapshot.derive(_obligations)
    if np.isnan(owed["allied"].diagonal()).all():
        return snapshot.blank("alliances")
    levels = [level * (owed[duty] == 1) * snapshot.pairs for duty, level in COMMITMENTS.items()]
    portfolios = np.max([*levels, 3 * np.eye(len(snapshot))], axis=0)
    return 1 - 2 * squareform(pdist(portfolios, "cityblock")) / (3 * len(snapshot))


_treaty = partial(
    pair_variable,
    source="alliances",
    role="covariate",
    theme="alliances",
    reads=Reads(relationships=(ALLIED_WITH.name, NONAGGRESSION_WITH.name)),
    matrices=_obligations,
)
_TERMS = (
    _treaty("allied", "flag", "A treaty promises more than non-aggression"),
    *(_treaty(duty.name, "flag", f"{duty.meaning}, by either state") for duty in OBLIGATIONS),
    _treaty("defends", "flag", "State 1 owes state 2 defence", symmetric=False),
)
TIE = Tie("alliance", _TERMS, order=2)
VARIABLES = (
    *_TERMS,
    derived(
        "alliance_similarity",
        "Signorino and Ritter's S of the two alliance portfolios, unweighted, over all states",
        *_TERMS[:2],
        values=_portfolio_similarity,
        kind="float",
        unit="−1 to 1",
        listed="all",
    ),
)
