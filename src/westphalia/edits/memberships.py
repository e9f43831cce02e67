"""What a user's corrections to a treaty's members imply for the ties between those members.

Two members are tied on the days that their `SIGNED` rows share. A publisher's ties can say more than that, such as who
is not owed defence, so they are not made anew: only what the user changed is carried over to them. Rows are as JSON
holds them, so dates are ISO text and compare as such.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from itertools import combinations

from westphalia import schema
from westphalia.edits.merge import Key
from westphalia.schema.elements import Relationship, Row

Members = Mapping[Key, Row]
"""One treaty's `SIGNED` rows, each under a key that starts with the state's code and outlasts any correction."""
_START = ("from_year", "start_month", "start_date", "start_precision")
_END = ("to_year", "end_month", "end_date", "end_precision", "ongoing")


@dataclass(frozen=True)
class Implied:
    changes: Mapping[Key, Row | None]
    """To the publisher's ties. None where the two states are no longer tied."""
    added: list[Row]
    """Ties that the publisher lacks, each with its `start_ccode` and `end_ccode`."""


def implied_ties(kind: Relationship, ties: Mapping[Key, Row], published: Members, current: Members) -> Implied:
    """`ties` are the publisher's of one treaty, of the `kind` ALLIED_WITH or NONAGGRESSION_WITH, by their two codes."""
    before, after = _shared_spells(kind, published), _shared_spells(kind, current)
    origins: dict[Key, list[tuple[Key, Key]]] = {}
    for members, spell in before.items():
        origins.setdefault((spell["start_ccode"], spell["end_ccode"]), []).append(members)
    changes: dict[Key, Row | None] = {}
    for key, tie in ties.items():
        overlapping = [members for members in origins.get(key[:2], ()) if _overlap(before[members], tie)]
        if not overlapping:
            continue
        origin = max(
            overlapping, key=lambda members: sum(tie.get(name) == was for name, was in before[members].items())
        )
        if origin not in after:
            changes[key] = None
        elif after[origin] != before[origin]:
            changes[key] = _changes(tie, before[origin], after[origin])
    return Implied(changes, [spell for members, spell in after.items() if members not in before])


def _shared_spells(kind: Relationship, members: Members) -> dict[tuple[Key, Key], Row]:
    """By the two members' keys. A pair that promises non-aggression and nothing else is not allied."""
    flags = [declared.name for declared in schema.relationship("SIGNED").properties if declared.kind == "flag"]
    duties, spells = [name for name in flags if name not in _END], {}
    for keys in combinations(sorted(members), 2):
        ccodes, rows = [key[0] for key in keys], [members[key] for key in keys]
        owed = {duty for duty in duties if any(row.get(duty) for row in rows)}
        is_pact = owed == {"nonaggression"}
        if ccodes[0] == ccodes[1] or not owed or is_pact != (kind.name == "NONAGGRESSION_WITH") or not _overlap(*rows):
            continue
        starts, ends = max(rows, key=_first_day), min(rows, key=lambda row: (_last_day(row), bool(row.get("ongoing"))))
        spell = {name: starts.get(name) for name in _START} | {name: ends.get(name) for name in _END}
        if not is_pact:
            spell |= {duty: duty in owed for duty in duties if any(row.get(duty) is not None for row in rows)}
            spell["defenders"] = [ccode for ccode, row in zip(ccodes, rows, strict=True) if row.get("defense")]
        spells[keys] = {"start_ccode": ccodes[0], "end_ccode": ccodes[1]} | spell
    return spells


def _changes(tie: Row, before: Row, after: Row) -> Row:
    """With all the forms of an end of the spell, if any of them differs."""
    changed = {name for name in after if after[name] != before.get(name)}
    changed.update(*(edge for edge in (_START, _END) if changed.intersection(edge)))
    changes = {name: after[name] for name in changed}
    if "defenders" in changed:  # A member whom the publisher exempts towards this partner stays exempt.
        exempt = set(before["defenders"]).difference((before | tie)["defenders"])
        defenders = [ccode for ccode in after["defenders"] if ccode not in exempt]
        changes |= {"defenders": defenders, "defense": bool(defenders)}
    return changes


def _overlap(one: Row, other: Row) -> bool:
    return max(_first_day(one), _first_day(other)) <= min(_last_day(one), _last_day(other))


def _first_day(spell: Row) -> str:
    return spell.get("start_date") or f"{spell['from_year']:04}-01-01"


def _last_day(spell: Row) -> str:
    return spell.get("end_date") or f"{spell['to_year']:04}-12-31"
