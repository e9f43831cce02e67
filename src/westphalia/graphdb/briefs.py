"""All that a brief tells of one state or one pair, from one read."""

from collections.abc import Sequence

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import catalog
from westphalia.graphdb.checks import checked
from westphalia.graphdb.graph import Transaction
from westphalia.graphdb.reads import read_index, read_monthly_series
from westphalia.graphdb.tables import read_table
from westphalia.schema.elements import Row
from westphalia.states.brief import TIES, Dossier
from westphalia.states.history import History
from westphalia.states.identify import identify_argument


def read_dossier(transaction: Transaction, labels: Sequence[str], codes: str | None) -> Dossier:
    """A name stands for the last state that had it."""
    covered = catalog.coverage(catalog.sources(transaction))
    index = read_index(transaction)
    by_year = [identify_argument(index, label, covered["states"], codes) for label in labels]
    ccodes = [state[max(state)] for state in by_year]
    if len(set(ccodes)) < len(ccodes):
        raise WestphaliaError(f"{labels[0]} and {labels[1]} are the same state.")
    about = f"(a.ccode IN $ccodes {'AND' if ccodes[1:] else 'OR'} b.ccode IN $ccodes)"

    def rows(name: str, where: str = "true", **parameters: object) -> list[Row]:
        element = schema.by_name()[name]
        facts = [declared for declared in element.properties if not declared.result]
        return checked(element, read_table(transaction, element, facts, where, ccodes=ccodes, **parameters)).to_pylist()

    spells = {name: rows(name, about) for name in TIES}
    disputes = [spell["dispute"] for spell in spells["IN_DISPUTE_WITH"]]
    led = rows("LED", "b.ccode IN $ccodes")
    leaders = rows("Leader", "x.leader_id IN $ids", ids=[spell["start_leader_id"] for spell in led])
    names = {leader["leader_id"]: leader["name"] for leader in leaders}
    monthly = schema.MONTHLY_SERIES
    lists = checked(monthly, read_table(transaction, monthly, monthly.properties, about, ccodes=ccodes))
    return Dossier(
        ccodes=ccodes,
        names=index.names,
        last_year=min(max(year for member, year in index.members if member == ccode) for ccode in ccodes),
        coverage=covered,
        spells=spells | {"LED": [spell | {"name": names[spell["start_leader_id"]]} for spell in led]},
        treaties={(treaty["source"], treaty["id"]): treaty for treaty in rows("Alliance")},
        disputes={dispute["id"]: dispute for dispute in rows("Dispute", "x.id IN $ids", ids=disputes)},
        months=History({monthly.name: lists}, covered, monthly=read_monthly_series(transaction)),
    )
