from westphalia import schema
from westphalia.edits.memberships import implied_ties

GUARANTEE = {"from_year": 1925, "to_year": 1936, "defense": True, "consultation": True}
MEMBERS = {(211,): GUARANTEE, (255,): GUARANTEE}
TIES = {(211, 255, "key"): GUARANTEE | {"defenders": [211]}}


def changes(current):
    return implied_ties(schema.relationship("ALLIED_WITH"), TIES, MEMBERS, current).changes


def test_unedited_members_change_no_tie():
    assert changes(MEMBERS) == {}


def test_a_member_whom_the_publisher_exempts_from_defence_stays_exempt():
    (changed,) = changes(MEMBERS | {(211,): GUARANTEE | {"defense": False}}).values()
    assert changed == {"defenders": [], "defense": False}


def test_a_tie_ends_with_the_member_that_leaves_first():
    (changed,) = changes(MEMBERS | {(255,): GUARANTEE | {"to_year": 1930}}).values()
    assert changed["to_year"] == 1930


def test_a_member_who_rejoins_gets_a_second_tie_and_none_across_the_gap():
    rejoined = MEMBERS | {(255,): GUARANTEE | {"to_year": 1928}, (255, "again"): GUARANTEE | {"from_year": 1933}}
    (added,) = implied_ties(schema.relationship("ALLIED_WITH"), TIES, MEMBERS, rejoined).added
    assert (added["from_year"], added["to_year"]) == (1933, 1936)
