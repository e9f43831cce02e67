"""A user's own Cypher, with the answer in plain Python values."""

import logging
import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

import neo4j
from neo4j.exceptions import Neo4jError
from neo4j.graph import Entity, Path
from neo4j.spatial import Point
from neo4j.time import Date, DateTime, Duration, Time

from westphalia.errors import WestphaliaError
from westphalia.graphdb import activity
from westphalia.graphdb.corrections import follow_corrections
from westphalia.graphdb.graph import Graph, ServerStoppedError
from westphalia.graphdb.journal import UnfinishedWriteError

log = logging.getLogger(__name__)
_NEEDS_ITS_OWN_TRANSACTION = re.compile("ForbiddenDueToTransactionType|TransactionStartFailed|transactional subquery")


@dataclass(frozen=True)
class Answer:
    columns: list[str]
    rows: list[list[Any]]
    updates: dict[str, int]
    """What a write did, such as `properties_set`."""


class _OwnTransactionError(Exception):
    """Index commands and `CALL … IN TRANSACTIONS` cannot share a transaction with the graph's lock."""


def run_query(graph: Graph, statement: str, parameters: Mapping[str, Any], *, write: bool = False) -> Answer:
    label = activity.new_label()

    def run(runner: neo4j.Transaction | neo4j.Session) -> Answer:
        try:
            if isinstance(runner, neo4j.Session):
                result = runner.run(neo4j.Query(statement, metadata=label), dict(parameters))
            else:
                result = runner.run(statement, dict(parameters))
            rows = [[_plain(value) for value in record] for record in result]
            counters = vars(result.consume().counters)
        except Neo4jError as error:
            if str(error.code).endswith("AccessMode"):
                raise WestphaliaError(
                    "This query writes. Pass --write, or write=True in Python, to allow that."
                ) from None
            if write and isinstance(runner, neo4j.Transaction) and _NEEDS_ITS_OWN_TRANSACTION.search(str(error)):
                raise _OwnTransactionError from None
            raise
        except (OverflowError, TypeError, ValueError) as error:
            raise WestphaliaError(f"Neo4j cannot take this query or its parameters: {error}") from None
        return Answer(list(result.keys()), rows, {name: n for name, n in counters.items() if n and name[0] != "_"})

    _follow_corrections(graph)
    if not write:
        return graph.read(run)
    try:
        with graph.write() as transaction:
            answer = run(transaction)
            if transaction.run("RETURN NOT EXISTS { (:Westphalia) } AND EXISTS { (n) }").value()[0]:
                raise WestphaliaError("This query would delete Westphalia's own bookkeeping, and was undone.")
    except (_OwnTransactionError, UnfinishedWriteError) as error:
        if isinstance(error, UnfinishedWriteError) and not statement.lstrip().upper().startswith("DROP "):
            raise
        with graph.session(write=True, label=label) as session:
            answer = run(session)
    _follow_corrections(graph)
    return answer


def _follow_corrections(graph: Graph) -> None:
    """A correction that cannot be followed never stops a query, which may be the way to mend it."""
    try:
        follow_corrections(graph)
    except ServerStoppedError:
        raise
    except WestphaliaError:
        log.debug("Corrections were not followed. Every other reader reports why.", exc_info=True)


def _plain(value: Any) -> Any:
    match value:
        case Entity() | dict():
            return {name: _plain(item) for name, item in value.items()}
        case Path():
            steps = [part for link, node in zip(value, value.nodes[1:], strict=True) for part in (link.type, node)]
            return _plain([value.start_node, *steps])
        case Date() | DateTime() | Time():
            return value.to_native()
        case Duration():
            return value.iso_format()
        case Point() | list():
            return [_plain(item) for item in value]
        case bytes():
            return f"<{len(value):,} bytes>"
    return value
