"""The connection to a Westphalia graph: whose it is, and reads and writes that never interleave.

Neo4j isolates at read-committed, so a query can see half of a large commit. One marker node prevents that. A writer
locks it and counts up its `revision`; the lock is released only when the commit is wholly applied. A reader takes
the lock for an instant before and after reading, and reads again, holding it, if the revision has moved.

In a cluster, a read may go to a member that lags. So each read first gets a bookmark from the leader, and the member
waits until it has caught up with that. This covers what another process has just committed, too.
"""

import asyncio
import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, contextmanager, suppress
from typing import Self, TypeVar

import neo4j
from neo4j.exceptions import (
    AuthError,
    ConfigurationError,
    DatabaseError,
    DriverError,
    Neo4jError,
    ServiceUnavailable,
    TransientError,
)

from westphalia import schema
from westphalia.errors import WestphaliaError
from westphalia.graphdb import activity, room
from westphalia.graphdb.cypher import quoted
from westphalia.graphdb.journal import Journal, UnfinishedWriteError, carry_out, delete_drafts
from westphalia.graphdb.migrations import MIGRATIONS
from westphalia.graphdb.server import LocalServer, StoreError
from westphalia.settings import Settings

log = logging.getLogger(__name__)
Transaction = neo4j.Transaction
T = TypeVar("T")
MARKER = "Westphalia"
_SERIES_INDEXES = {
    "westphalia_series": "FOR ()-[x:DYAD_SERIES]-() ON x.name",
    "westphalia_retired_series": "FOR ()-[x:DYAD_SERIES]-() ON x.retired",
    "westphalia_monthly_series": "FOR ()-[x:MONTHLY_SERIES]-() ON x.name",
    "westphalia_retired_monthly_series": "FOR ()-[x:MONTHLY_SERIES]-() ON x.retired",
}


class ServerStoppedError(WestphaliaError):
    """The local server had a fault that only a restart mends."""


class Graph:
    """Opens the configured server, or starts the local one. A foreign or newer graph is refused, untouched."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        if "@" in (settings.neo4j_uri or ""):
            raise WestphaliaError("Put the user and password in WESTPHALIA_NEO4J_USER and _PASSWORD, not in the URI.")
        self._server = None if settings.neo4j_uri else LocalServer(settings)
        self._connect()
        try:
            self._check_version()
        except BaseException:
            self.close()
            raise

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def close(self) -> None:
        self._driver.close()

    @contextmanager
    def session(self, *, write: bool = False, label: activity.Label | None = None) -> Iterator[neo4j.Session]:
        """For statements that commit by themselves. The server refuses a write in a session that is not for writing.

        An interrupt ends the statement on the server too. Statements that carry `label` as their metadata say whose
        lock they wait for. Use `transaction`, not the session's `begin_transaction`, whose exit outwaits an interrupt.
        """
        if self._server_was_stopped:
            self.close()
            self._connect()
        label = label or activity.new_label()
        with self._explained():
            if not write:
                with self.session(write=True) as leader:
                    leader.run("RETURN 1").consume()
            with self._session(write=write) as session, activity.telling_of_waits(self._session, label):
                try:
                    yield session
                except (KeyboardInterrupt, SystemExit):
                    self._abandon(session, label)
                    raise

    @contextmanager
    def transaction(self, *, write: bool = False) -> Iterator[Transaction]:
        """One transaction, without the graph's lock. It commits when the block ends without an error, if it fits."""
        label = activity.new_label()
        with self.session(write=write, label=label) as session:
            transaction = session.begin_transaction(metadata=label)
            yield transaction
            if not transaction.closed():
                if write and self._server and not room.is_ample(self._server.folder):
                    # Changes take at most twice their memory on disk, in the store and its log together.
                    self.require_room(activity.heap_bytes(self._session, label) // 2)
                transaction.commit()

    def require_room(self, expected_bytes: int = 0) -> None:
        """Refuse in words, unless the local server's disk can take a store that grows by `expected_bytes`.

        Neo4j stores a number in about 20 bytes, a relationship in 34, and a list in 128 for every 15 numbers. The room
        for the transaction log is added here. The disk of any other server cannot be seen, and is not checked.
        """
        if self._server:
            room.require_room(self._server.folder, expected_bytes)

    def read(self, work: Callable[[Transaction], T]) -> T:
        """What `work` reads from a graph that no write of Westphalia's changed meanwhile."""

        def attempt() -> T:
            with self.transaction() as transaction:
                return work(transaction)

        with self._locked() as before:
            pass
        try:
            result = attempt()
        except WestphaliaError:
            # Half a commit can look like bad data, so a failure counts only if nothing was written.
            with self._locked() as after:
                if after == before:
                    raise
                return attempt()
        with self._locked() as after:
            return result if after == before else attempt()

    @contextmanager
    def write(self) -> Iterator[Transaction]:
        """One transaction, which commits when the block ends without an error."""
        self.require_room()
        self._claim()
        with self._holding_lock("m.revision = m.revision + 1") as (transaction, _):
            yield transaction

    @contextmanager
    def journal(self) -> Iterator[Journal]:
        """A write of any size, which takes effect if the block ends without an error."""
        journal = None
        try:
            with self.write() as transaction:
                delete_drafts(self._beside_the_lock)
                yield (journal := Journal(transaction, self._beside_the_lock))
                if journal.steps:
                    self.require_room(journal.bytes_to_come)
                    transaction.run("MATCH (m:Westphalia) SET m.unfinished = true").consume()
        except Exception:
            if journal and journal.has_drafts:
                with suppress(WestphaliaError), self._locked():
                    delete_drafts(self._beside_the_lock)
            raise
        if journal.has_drafts:
            with self._locked():
                delete_drafts(self._beside_the_lock)

    def last_commit(self) -> str:
        """A token that changes whenever any client commits a change."""
        with self.session(write=True) as session:
            session.run("RETURN 1").consume()
            return " ".join(sorted(session.last_bookmarks().raw_values))

    @contextmanager
    def _locked(self) -> Iterator[int | None]:
        """It names no new property, as the name alone would be written, and a full disk can still be read."""
        with self._holding_lock("m.revision = m.revision + 0") as (transaction, revision):
            yield revision
            transaction.rollback()

    @contextmanager
    def _holding_lock(self, change: str) -> Iterator[tuple[Transaction, int | None]]:
        """A transaction that has the marker's lock, and the revision. An unfinished write is finished first."""
        while True:
            with self.transaction(write=True) as transaction:
                try:
                    revision, is_unfinished = _lock(transaction, change)
                except TransientError as error:
                    # Neo4j can turn away a client that waits here while a load commits. Nothing is done yet.
                    if error.code != "Neo.TransientError.Transaction.DeadlockDetected":
                        raise
                    transaction.close()
                    continue
                if not is_unfinished:
                    yield transaction, revision
                    return
                try:
                    carry_out(self._beside_the_lock)
                except WestphaliaError as error:
                    raise UnfinishedWriteError(error) from None
                transaction.run("MATCH (m:Westphalia) SET m.revision = m.revision + 1 REMOVE m.unfinished").consume()

    def _beside_the_lock(self, expected_bytes: int) -> AbstractContextManager[Transaction]:
        if expected_bytes:
            self.require_room(expected_bytes)
        return self.transaction(write=True)

    def _connect(self) -> None:
        settings = self.settings
        if self._server:
            self._server.start()
            self.uri, auth = self._server.address.bolt, ("neo4j", self._server.password)
        else:
            self.uri, auth = str(settings.neo4j_uri), (settings.neo4j_user, settings.neo4j_password.get_secret_value())
        self._bookmarks = neo4j.GraphDatabase.bookmark_manager()
        self._server_was_stopped = False
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                self.uri,
                auth=auth,
                user_agent=activity.user_agent(),
                telemetry_disabled=True,
                notifications_min_severity="OFF",
            )

    def _session(self, *, write: bool = True) -> neo4j.Session:
        return self._driver.session(
            database="neo4j" if self._server else self.settings.neo4j_database,
            default_access_mode=neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS,
            bookmark_manager=self._bookmarks,
        )

    def _abandon(self, session: neo4j.Session, label: activity.Label) -> None:
        """Drop the session's connection, at which the server ends its transaction and frees its locks."""
        # Any other exit waits for the running statement. This is the driver's one way to drop a connection.
        session.__exit__(asyncio.CancelledError, None, None)
        with suppress(Neo4jError, DriverError):
            if not activity.outlasts_its_end(self._session, label):
                return
            if self._server and not activity.has_other_clients(self._session):
                log.warning("Neo4j cannot end the query in the middle of an expression, so the server is stopped.")
                self._server_was_stopped = self._server.stop(kill=True)
            else:
                log.warning("The query is undone and holds no lock, but Neo4j computes its expression to the end.")

    def _version(self) -> int | None:
        """The graph's schema version, or None if it has no marker. Whatever the local server holds is the user's."""
        with self.session() as session:
            occupied = session.run("MATCH (n) RETURN 1 LIMIT 1").value()
            version = session.run("MATCH (m:Westphalia) RETURN max(m.schema_version)").value()[0]
        if occupied and self.settings.neo4j_uri and not isinstance(version, int):
            raise WestphaliaError(
                f"The database at {self.uri} holds data that Westphalia did not put there, and was left untouched. "
                "Name an empty one, or unset WESTPHALIA_NEO4J_URI to use the local server."
            )
        return version

    def _check_version(self) -> None:
        version = self._version()
        if version is None or version == schema.VERSION:
            return
        if any(step not in MIGRATIONS for step in range(version, schema.VERSION)) or version > schema.VERSION:
            raise WestphaliaError(
                f"The graph at {self.uri} has schema version {version}, and this Westphalia reads version "
                f"{schema.VERSION}. Upgrade Westphalia."
            )
        with self.write() as transaction:
            for step in range(
                transaction.run("MATCH (m:Westphalia) RETURN m.schema_version").value()[0], schema.VERSION
            ):
                for migrate in MIGRATIONS[step]:
                    migrate(transaction)
            transaction.run("MATCH (m:Westphalia) SET m.schema_version = $version", version=schema.VERSION)

    def make_unique(self, keys: Mapping[str, Sequence[str]]) -> None:
        """Give these labels a constraint on their keys, unless they have it."""
        with self.session(write=True) as session:
            present = set(session.run("SHOW CONSTRAINTS YIELD name").value())
        if missing := [label for label in keys if f"westphalia_{label}" not in present]:
            with self.transaction(write=True) as transaction:
                for label in missing:
                    key = ", ".join(f"n.{quoted(name)}" for name in keys[label])
                    transaction.run(
                        f"CREATE CONSTRAINT westphalia_{label} IF NOT EXISTS FOR (n:{label}) REQUIRE ({key}) IS UNIQUE"
                    )

    def _claim(self) -> None:
        """Give the database its constraints and indexes, and mark an empty one as ours."""
        unmarked = self._version() is None
        keys = {node.name: node.key for node in schema.nodes() if not node.once_loaded}
        self.make_unique(keys | {MARKER: ("schema_version",)})
        with self.session(write=True) as session:
            for name in _SERIES_INDEXES.keys() - session.run("SHOW INDEXES YIELD name").value():
                session.run(f"CREATE INDEX {name} IF NOT EXISTS {_SERIES_INDEXES[name]}").consume()
                session.run("CALL db.awaitIndexes()").consume()
            if unmarked:
                session.run(
                    "MERGE (m:Westphalia {schema_version: $version}) ON CREATE SET m.revision = 0",
                    version=schema.VERSION,
                ).consume()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except AuthError:
            raise WestphaliaError(f"Neo4j at {self.uri} refused the user or the password.") from None
        except ServiceUnavailable:
            raise WestphaliaError(f"Neo4j at {self.uri} does not answer.") from None
        except ConfigurationError:
            raise WestphaliaError(f"{self.uri} is not a Neo4j address such as bolt://localhost:7687.") from None
        except Neo4jError as error:
            if isinstance(error, DatabaseError) and self._server and (fault := self._server.fault()):
                self._server_was_stopped = self._server.stop()
                raise ServerStoppedError(
                    f"Neo4j had to be stopped: {fault}. All that was committed is safe. If the disk that holds "
                    f"{self._server.folder} is full, free some space. The next command starts Neo4j again."
                ) from None
            if isinstance(error, DatabaseError) and self._server:
                raise StoreError(f"Neo4j says: {error.message}") from None
            raise WestphaliaError(f"Neo4j says: {error.message}") from None
        except DriverError as error:
            raise WestphaliaError(f"The connection to Neo4j at {self.uri} failed: {error}") from None


def _lock(transaction: Transaction, change: str) -> tuple[int | None, bool]:
    """Take the marker's lock by changing it. Give its revision, and whether a write is unfinished."""
    markers = transaction.run(f"MATCH (m:Westphalia) SET {change} RETURN properties(m)").value()
    if any(marker.get("restoring") for marker in markers):
        raise WestphaliaError(
            "A restore is under way, or was interrupted. Wait, or run `westphalia db restore` again. "
            "What was there before it is in `backups/` in the home."
        )
    return (markers[0].get("revision"), "unfinished" in markers[0]) if markers else (None, False)


def holds_data(transaction: Transaction) -> bool:
    return bool(transaction.run(f"MATCH (x) WHERE NOT x:{MARKER} RETURN 1 LIMIT 1").value())
