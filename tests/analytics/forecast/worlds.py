"""Small worlds in memory, with disputes that are planted or drawn by lot."""

from itertools import combinations

import numpy as np

from tests.support import history, member, spell
from westphalia.states.years import Years

FIRST, LAST, STATES = 1960, 1999, 24
MEMBERS = [member(ccode, FIRST + 25 * (ccode % 8 == 0), LAST - 6 * (ccode == 5)) for ccode in range(1, STATES + 1)]
PAIRS = list(combinations(range(1, STATES + 1), 2))
SMALL = {"trees": 40, "steps": 12}


def records(seed):
    """Neighbours quarrel more, and so do the states whose hidden temper is up, with anyone."""
    rng, disputes = np.random.default_rng(seed), []
    temper = rng.normal(size=STATES + 1)
    for year in range(FIRST, LAST + 1):
        temper = 0.98 * temper + 0.2 * rng.normal(size=STATES + 1)
        for a, b in PAIRS:
            if rng.logistic() < -5 + 2.5 * (b - a == 1) + 1.3 * (temper[a] + temper[b]):
                levels = rng.integers(2, 6, rng.choice([1, 1, 2, 3])).tolist()
                start, end = sorted(rng.integers(1, 13, 2).tolist())
                details = {
                    "hostility_by_year": levels,
                    "hostility": max(levels),
                    "start_month": start,
                    "end_month": end,
                }
                details |= {"fatality": int(rng.integers(3)), "originators": bool(rng.integers(2))}
                disputes.append(
                    spell(a, b, year, year + len(levels) - 1, dispute=len(disputes), initiator=a, **details)
                )

    def spells(number, ends, **properties):
        starts = rng.integers(FIRST, LAST, number).tolist()
        return [spell(*ends(), start, start + int(rng.integers(30)), **properties) for start in starts]

    def pair():
        return PAIRS[rng.integers(len(PAIRS))]

    memberships = spells(150, lambda: (int(rng.integers(1, STATES + 1)), None), status="full")
    return {
        "IN_DISPUTE_WITH": disputes,
        "CONTIGUOUS": [spell(a, a + 1, FIRST, LAST, type=1) for a in range(1, STATES)] + spells(9, pair, type=3),
        "ALLIED_WITH": spells(40, pair, defense=True, source="atop"),
        "IN_ARMED_CONFLICT_WITH": spells(5, pair, interstate=True),
        "MEMBER_OF": [each | {"end_code": f"IGO{rng.integers(9)}"} for each in memberships],
    }


def world(spells, changes_in=9999, coverage=None):
    """From `changes_in` on, the states' attributes are others."""

    def attributes(ccode, year):
        rng = np.random.default_rng([ccode, year, year >= changes_in])
        numbers = dict(zip(("cinc", "milex", "milper", "tpop", "democracy", "ideal_point"), rng.random(6), strict=True))
        return numbers | {"major": bool(rng.random() < 0.1), "capital_location": rng.uniform(-60, 60, 2).tolist()}

    return history(MEMBERS, {"armed_conflicts": Years(0, LAST)} | (coverage or {}), attributes, **spells)


def before(spells, year):
    """What a publisher would have given on the eve of that year."""

    def clipped(each):
        if each["to_year"] < year:
            return each
        cut = {"to_year": year - 1, "end_month": 12, "ongoing": True, "fatality": None}
        if levels := each.get("hostility_by_year", [])[: year - each["from_year"]]:
            cut |= {"hostility_by_year": levels, "hostility": max(levels)}
        return each | cut

    return {name: [clipped(each) for each in own if each["from_year"] < year] for name, own in spells.items()}
