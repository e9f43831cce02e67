"""The forecast's inputs from UCDP's armed conflicts, in which two states can be opposed in three ways.

They fight each other, as Russia and Ukraine since 2022. One sends troops to the other's enemy, as Russia did in
2014–2021. Or both only back opposite sides, as Iran and Turkey in Syria, which says far less about the two.
"""

from functools import partial

import numpy as np
from numpy.typing import NDArray

from westphalia.network import transforms
from westphalia.network.variable import Values, Variable, combined
from westphalia.states.catalogue import built_in
from westphalia.states.history import Arrays, History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import pair_variable

UCDP, SPELLS = "armed_conflicts", "IN_ARMED_CONFLICT_WITH"
FIGHTING, INTERVENTION, BACKING, OTHER_CONFLICTS = "fighting", "intervention", "backing", "other conflicts"
SUPPORTERS = {FIGHTING: 0, INTERVENTION: 1, BACKING: 2}
"""By theme, how many of the two only support a primary party."""
NAMES = {FIGHTING: "armed_conflict", INTERVENTION: "intervention", BACKING: "opposed_backers"}
HALF_LIFE = 3


def conflict_inputs() -> list[Variable]:
    """Of pairs: one for each way of being opposed."""
    return [_decayed(name, theme, _flag(theme)) for theme, name in NAMES.items()]


def opposed_troops() -> Variable:
    """All three ways as one. Of pairs, it is an input only of models that were saved with it."""
    return _decayed("opposed_troops", OTHER_CONFLICTS, built_in()["ucdp_involved"])


def armed_opponents() -> Variable:
    return combined("armed_opponents", "armed_opponents", _with_all, opposed_troops(), level="unit", role="covariate")


def supporters(spells: Arrays) -> NDArray[np.int64]:
    """(spells,): how many of the two only support a primary party."""
    return np.array([0 if backers is None else len(backers) for backers in spells["supporters"]], np.int64)


def last_opposed(history: History, theme: str, through: int) -> dict[tuple[int, int], int]:
    """By pair, the lower code first: the last year up to `through` in which the two were opposed in that way."""
    spells = history.arrays(SPELLS)
    kept = (supporters(spells) == SUPPORTERS[theme]) & (spells["from_year"] <= through)
    ends = np.sort([spells["start_ccode"][kept], spells["end_ccode"][kept]], axis=0).tolist()
    years = spells["to_year"][kept].clip(max=through).tolist()
    return {(first, second): int(year) for year, first, second in sorted(zip(years, *ends, strict=True))}


def _flag(theme: str) -> Variable:
    values, reads = partial(_is_opposed, SUPPORTERS[theme]), Reads(relationships=(SPELLS,))
    return pair_variable(theme, "flag", theme, source=UCDP, role="outcome", reads=reads, values=values)


def _is_opposed(backers: int, snapshot: StateSnapshot) -> Values:
    spells = snapshot.spells(SPELLS)
    return highest(snapshot.blank(UCDP), spells, supporters(spells) == backers)


def _decayed(name: str, theme: str, flag: Variable) -> Variable:
    """Its years so far, of which older ones weigh less; missing before the data begin."""
    total, last_known = transforms.decayed(flag, HALF_LIFE), transforms.carried(flag, 0)
    return combined(name, name, _where_known, total, last_known, theme=theme, role="covariate")


def _where_known(total: Values, last_known: Values) -> Values:
    return np.where(np.isnan(last_known), np.nan, total)


def _with_all(opposed: Values) -> Values:
    return np.log1p(np.nansum(opposed, axis=1))
