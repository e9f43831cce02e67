"""Finding the derived values that a correction has outdated. Each step gives the writes for one label or type."""

import json
from collections import defaultdict
from collections.abc import Callable, Collection, Mapping, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from datetime import date
from functools import partial
from typing import Any

import pyarrow as pa
import pyarrow.compute as pc

from westphalia import schema
from westphalia.edits.corrections import LABELS, Followed, follow, rules_of
from westphalia.edits.memberships import implied_ties
from westphalia.edits.merge import Key
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog, cypher, ledger
from westphalia.graphdb.edits import RETIRED
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.journal import Journal
from westphalia.graphdb.ledger import DERIVED, DERIVED_TIES, ROW_KEY
from westphalia.graphdb.present import Stored, as_json, as_record, stored_rows
from westphalia.graphdb.published import as_published
from westphalia.graphdb.tables import read_table
from westphalia.provenance.checksums import differing_rows
from westphalia.schema.elements import Element, Relationship, Row
from westphalia.states.catalogue import columns_once_loaded

_TIES = ("ALLIED_WITH", "NONAGGRESSION_WITH")
_MALFORMED = (AttributeError, KeyError, OverflowError, TypeError, ValueError)
"""What a value of the wrong kind raises. It is left as it is, and refused by name before facts are read."""
_MARKED = f"x.{DERIVED} IS NOT NULL"
_WORDS = {code: {str(number): label for number, label in words.items()} for code, words in LABELS.items()}


@dataclass
class Writes:
    element: Element
    updated: list[Any] = field(default_factory=list)
    created: list[Any] = field(default_factory=list)
    deleted: list[Any] = field(default_factory=list)
    treaties: list[Any] = field(default_factory=list)
    """Each the id of an `Alliance` node, and its new `DERIVED_TIES`."""
    is_malformed: bool = False
    """Some edit cannot be followed, or leaves a spell without a meaning."""

    def __bool__(self) -> bool:
        return bool(self.updated or self.created or self.deleted or self.treaties)

    def follow(self, key: Key, stored: Stored, published: Row, inherited: Row | None = None) -> None:
        """Bring a row to what its corrections imply."""
        address = dict(zip((declared.name for declared in self.element.address), key, strict=False))
        current, published = as_json(stored.row) | address, published | address
        if current.get("retired") and "retired" not in stored.derived:
            return
        try:
            followed = follow(self.element, published, current, stored.last_followed, inherited)
            row = followed.values
            updates = {name: value for name, value in row.items() if value != current.get(name)}
            is_corrected = any(value != published.get(name) for name, value in row.items()) and rules_of(self.element)
            record = followed if followed.derived or followed.pinned or is_corrected else Followed()
            if updates or record != stored.last_followed:
                self.updated.append([stored.identity, self._storable(updates, record)])
            if "from_year" in row and not row.get("retired"):
                self.is_malformed |= row["from_year"] > row["to_year"]
        except _MALFORMED:
            self.is_malformed = True

    def create(self, key: Key, row: Row) -> None:
        """A relationship that is derived as a whole."""
        followed = follow(self.element, dict(zip(("start_ccode", "end_ccode"), key, strict=False)), {}, Followed(), row)
        values = {name: followed.values[name] for name in followed.derived}
        self.created.append([key[:2], self._storable(values, followed) | {ROW_KEY: key[2]}])

    def write(self, journal: Journal) -> None:
        match, label = cypher.by_id(self.element), None if isinstance(self.element, Relationship) else self.element.name
        journal.unwind(f"{match} SET x += row[1]", self.updated, label)
        journal.unwind(f"{match} DELETE x", self.deleted)
        journal.unwind(cypher.creation(self.element), self.created)
        journal.unwind(f"{cypher.by_id(schema.node('Alliance'))} SET x.{DERIVED_TIES} = row[1]", self.treaties)

    def _storable(self, values: Row, record: Followed) -> Row:
        dates = {name: date.fromisoformat(values[name]) for name in ("start_date", "end_date") if values.get(name)}
        return values | dates | {DERIVED: as_record(record)}


def _within_rows(element: Element, transaction: Transaction) -> Writes:
    """Years and dates, an episode's hostility, and labels."""
    writes, names = Writes(element), [declared.name for declared in element.properties]
    if catalog.is_unclaimed(transaction, element):
        return writes
    live = "true" if isinstance(element, Relationship) else f"NOT x:{RETIRED}"
    suspects = stored_rows(transaction, element, f"{live} AND ({_disagreeing(element)})", names, words=_WORDS)
    published = _published_rows(transaction, element, suspects)
    for key, stored in suspects.items():
        writes.follow(key, stored, published.get(key, {}))
    return writes


def _ties(kind: Relationship, transaction: Transaction) -> Writes:
    """The same for alliance ties, which also follow from the members of their treaties."""
    writes, treaties = Writes(kind), _treaties_with_edited_members(transaction)
    ties = stored_rows(transaction, kind, f"x.alliance IN $treaties OR {_disagreeing(kind)}", treaties=treaties)
    published = _published_rows(transaction, kind, ties)
    inherited: dict[Key, Row] = {}
    gone = dict.fromkeys(declared.name for declared in kind.properties) | {"retired": True}
    for treaty in treaties:
        with suppress(*_MALFORMED):
            source, before, after = _members(transaction, treaty)
            theirs = {key: row for key, row in published.items() if row["alliance"] == treaty}
            implied = implied_ties(kind, theirs, before, after)
            inherited |= {key: gone if changes is None else changes for key, changes in implied.changes.items()}
            by_hand = {
                key[:2]
                for key, stored in ties.items()
                if key not in published and stored.row.get("alliance") == treaty and "alliance" not in stored.derived
            }
            for number, row in enumerate(implied.added):
                if (pair := (row.pop("start_ccode"), row.pop("end_ccode"))) not in by_hand:
                    row |= {"source": source, "alliance": treaty}
                    key = (*pair, ledger.row_key(kind, row))
                    inherited[(*pair, f"{key[2]}#{number}") if key in inherited or key in published else key] = row
    for key, stored in ties.items():
        is_unwanted = key not in published and key not in inherited and "alliance" in stored.derived
        if is_unwanted and set(stored.row) <= set(stored.derived):
            writes.deleted.append([stored.identity])
        else:
            writes.follow(key, stored, published.get(key, {}), gone if is_unwanted else inherited.get(key))
    added = {f"{kind.name} {key}": key for key in inherited if key not in published}
    for identity, treaty, made in transaction.run(
        f"MATCH (a:Alliance) WHERE a.id IN $treaties OR a.{DERIVED_TIES} IS NOT NULL "
        f"RETURN elementId(a), a.id, coalesce(a.{DERIVED_TIES}, [])",
        treaties=treaties,
    ).values():
        wanted = [name for name, key in added.items() if inherited[key]["alliance"] == treaty]
        for name in wanted:
            if name not in made and added[name] not in ties:
                writes.create(added[name], inherited[added[name]])
        remembered = sorted([*wanted, *(name for name in made if not name.startswith(kind.name))])
        if remembered != made:
            writes.treaties.append([identity, remembered or None])
    return writes


def _treaties_with_edited_members(transaction: Transaction) -> list[int]:
    try:
        members = read_table(transaction, schema.relationship("SIGNED"), schema.relationship("SIGNED").properties)
    except WestphaliaError:  # Some value is of the wrong kind, so each treaty has to be tried by itself.
        return transaction.run("MATCH (a:Alliance) WHERE a.id IS :: INTEGER NOT NULL RETURN a.id").value()
    differing = differing_rows(as_published(transaction, schema.relationship("SIGNED"), members), members)
    return sorted({treaty for rows in differing for treaty in rows["end_id"].drop_null().to_pylist()})


def _members(transaction: Transaction, treaty: int) -> tuple[str | None, dict[Key, Row], dict[Key, Row]]:
    """The treaty's source, and its members as published and as they are now."""
    tables = ledger.recall(transaction, schema.relationship("SIGNED"))
    of_treaty = {owner: rows.filter(pc.field("end_id") == treaty) for owner, rows in tables.items()}
    published = {key: as_json(row) for key, row in ledger.keyed(schema.relationship("SIGNED"), of_treaty).items()}
    stored = stored_rows(
        transaction, schema.relationship("SIGNED"), f"b.id = $treaty AND NOT b:{RETIRED}", treaty=treaty
    )
    current = {key: as_json(member.row) for key, member in stored.items() if not member.row.get("retired")}
    return next((key[1] for key in current), None), published, current


def _indicators(transaction: Transaction) -> Writes:
    """A state-year's World Bank values are those of its country, where that had the same territory."""
    writes, element = Writes(schema.STATE_YEAR), schema.STATE_YEAR
    series = f"MATCH (i:Indicator) WHERE NOT i:{RETIRED} AND i.column IS :: STRING NOT NULL AND NOT i.column IN $users"
    added, shared_names = catalog.added_columns(catalog.sources(transaction)), columns_once_loaded()
    users = list(shared_names.keys() - catalog.columns_claimed(added, shared_names))
    columns = transaction.run(f"{series} RETURN DISTINCT i.column", users=users).value()
    measured: dict[Key, Row] = defaultdict(dict)
    for column, rows in transaction.run(
        f"{series} CALL (i) {{ "
        "MATCH (i)<-[m:MEASURED]-(:Country)<-[coding:CODED_AS {same_territory: true}]-(s:State) "
        "WHERE coding.from_year <= m.year <= coding.to_year AND m.value = m.value "  # Neither null nor NaN.
        "RETURN collect([s.ccode, m.year, m.value]) AS rows } RETURN i.column, rows",
        users=users,
    ):
        for ccode, year, value in rows:
            measured[ccode, year][column] = value
    held = cypher.collect(
        transaction,
        f"MATCH (x:StateYear) WHERE NOT x:{RETIRED} "
        f"WITH x, {cypher.projection([*element.key, DERIVED, *columns])} AS held",
        ["elementId(x)", "held.ccode", "held.year", "[name IN $columns | held[name]]", f"held.{DERIVED}"],
        columns=columns,
    )
    identities = [
        identity
        for identity, ccode, year, values, record in held
        if isinstance(ccode, int) and isinstance(year, int)
        if record or values != list(map(measured.get((ccode, year), {}).get, columns))
    ]
    if not identities:
        return writes
    names = {*columns, *(name for *_, record in held if record for name in json.loads(record)["values"])}
    suspects = stored_rows(transaction, element, "elementId(x) IN $identities", names, identities=identities)
    published: dict[Key, Row] = defaultdict(dict)
    for owner, table in ledger.recall(transaction, element, names=names).items():
        for key, row in ledger.keyed(element, {owner: _about(element, table, suspects)}).items():
            published[key] |= row
    for key, stored in suspects.items():
        writes.follow(key, stored, as_json(published[key]), dict.fromkeys(columns) | measured.get(key, {}))
    return writes


def _published_rows(transaction: Transaction, element: Element, keys: Collection[Key]) -> Mapping[Key, Row]:
    """What the element's creator gave for these keys."""
    if not keys:
        return {}
    tables = ledger.recall(transaction, element, element.owners[0])
    rows = ledger.keyed(element, {owner: _about(element, table, keys) for owner, table in tables.items()})
    return {key: as_json(row) for key, row in rows.items() if key in keys}


def _about(element: Element, table: pa.Table, keys: Collection[Key]) -> pa.Table:
    """The rows at the addresses of these keys."""
    addresses = {repr(key[: len(element.address)]) for key in keys}
    of_rows = zip(*(table[declared.name].to_pylist() for declared in element.address), strict=True)
    return table.filter(pa.array([repr(address) in addresses for address in of_rows], pa.bool_()))


def _disagreeing(element: Element) -> str:
    """A condition that every `x` meets whose forms disagree. It may hold for others too."""
    return _any_of([*_disagreements_of_dates(), *_other_disagreements(element)])


def _disagreements_of_dates() -> list[str]:
    conditions = [_MARKED, f"x.{ROW_KEY} IS NULL AND x.start_precision IS NULL"]
    for side, year, usual_month, days_to_first in (("start", "from_year", 1, 0), ("end", "to_year", 12, 1)):
        day = f"x.{side}_date"
        conditions.append(
            f"CASE WHEN {day} IS :: DATE NOT NULL THEN NOT coalesce({day}.year = x.{year} "
            f"AND {day}.month = coalesce(x.{side}_month, {usual_month}) "
            f"AND (coalesce(x.{side}_precision, 'day') = 'day' "
            f"OR ({day} + duration({{days: {days_to_first}}})).day = 1), false) ELSE {day} IS NOT NULL END"
        )
    return [*conditions, "x.from_year > x.to_year"]


def _other_disagreements(element: Element) -> list[str]:
    conditions = []
    if element.name == "IN_DISPUTE_WITH":
        conditions.append(
            "CASE WHEN x.hostility_by_year IS :: LIST<INTEGER> NOT NULL AND x.from_year IS :: INTEGER "
            "AND x.to_year IS :: INTEGER THEN NOT coalesce(size(x.hostility_by_year) = x.to_year - x.from_year + 1 "
            "AND x.hostility IN x.hostility_by_year AND all(level IN x.hostility_by_year WHERE level <= x.hostility), "
            "false) ELSE false END"
        )
    if element.name == "ALLIED_WITH":
        conditions.append("(x.defense IN [true, 1]) <> (x.defenders <> [])")
    if element.name == "Dispute":
        conditions += [
            f"coalesce($words.{code}[coalesce(toStringOrNull(x.{code}), '')], '') <> coalesce(x.{code}_label, '')"
            for code in LABELS
        ]
    return conditions


def _any_of(conditions: Sequence[str]) -> str:
    """As a bare disjunction, the planner would spend seconds on looking for indexes that there are not."""
    return f"CASE {' '.join(f'WHEN {condition} THEN true' for condition in conditions)} ELSE false END"


def find_steps(transaction: Transaction) -> list[Callable[[Transaction], Writes]]:
    """Those that may have work, in their order.

    One question clears most types of spell, as the server is slow to plan one for each.
    """
    ruled = [element for element in schema.by_name().values() if rules_of(element) and element.name not in _TIES]
    spells = [
        element.name for element in ruled if isinstance(element, Relationship) and not _other_disagreements(element)
    ]
    suspects = f"MATCH ()-[x:{'|'.join(spells)}]->() WHERE {_any_of(_disagreements_of_dates())} RETURN DISTINCT type(x)"
    cleared = set(spells) - set(transaction.run(suspects).value())
    return [
        *(partial(_within_rows, element) for element in ruled if element.name not in cleared),
        *(partial(_ties, schema.relationship(name)) for name in _TIES),
        _indicators,
    ]
