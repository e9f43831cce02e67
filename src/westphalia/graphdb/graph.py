"""The connection to a Westphalia graph: whose it is, and reads and writes that never interleave.

Neo4j isolates at read-committed, so a query can see half of a large commit. One marker node prevents that. A writer
locks it and counts up its `revision`; the lock is released only when the commit is wholly applied. A reader takes
the lock for an instant before and after reading, and reads again, holding it, if the revision has moved.
"""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Self, TypeVar

import neo4j
from neo4j.exceptions import AuthError, ConfigurationError, DriverError, Neo4jError, ServiceUnavailable

from westphalia.core import schema
from westphalia.core.errors import WestphaliaError
from westphalia.graphdb.cypher import quoted
from westphalia.graphdb.migrations import MIGRATIONS
from westphalia.graphdb.server import LocalServer
from westphalia.settings import Settings

Transaction = neo4j.Transaction
T = TypeVar("T")
MARKER = "Westphalia"
_CONSTRAINTS = {node.name: node.key for node in schema.NODES} | {MARKER: ("schema_version",)}


class Graph:
    """Opens the configured server, or starts the local one. A foreign or newer graph is refused, untouched."""

    def __init__(self, settings: Settings) -> None:
        self.settings = settings
        if settings.neo4j_uri:
            if "@" in settings.neo4j_uri:
                raise WestphaliaError(
                    "Put the user and password in WESTPHALIA_NEO4J_USER and _PASSWORD, not in the URI."
                )
            self.uri, self._database = settings.neo4j_uri, settings.neo4j_database
            auth = settings.neo4j_user, settings.neo4j_password.get_secret_value()
        else:
            server = LocalServer(settings)
            server.start()
            self.uri, self._database, auth = server.address.bolt, "neo4j", ("neo4j", server.password)
        with self._explained():
            self._driver = neo4j.GraphDatabase.driver(
                self.uri, auth=auth, telemetry_disabled=True, notifications_min_severity="OFF"
            )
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
    def session(self, *, write: bool = False) -> Iterator[neo4j.Session]:
        """The server itself refuses a write in a session that is not for writing."""
        mode = neo4j.WRITE_ACCESS if write else neo4j.READ_ACCESS
        with (
            self._explained(),
            self._driver.session(database=self._database, default_access_mode=mode) as session,
        ):
            yield session

    def read(self, work: Callable[[Transaction], T]) -> T:
        """What `work` reads from a graph that no write of Westphalia's changed meanwhile."""

        def attempt() -> T:
            with self.session() as session, session.begin_transaction() as transaction:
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
        self._claim()
        with self.session(write=True) as session, session.begin_transaction() as transaction:
            _lock(transaction, "m.revision = m.revision + 1")
            yield transaction

    @contextmanager
    def _locked(self) -> Iterator[int | None]:
        with self.session(write=True) as session, session.begin_transaction() as transaction:
            yield _lock(transaction, "m.locked = true")
            transaction.rollback()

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

    def _claim(self) -> None:
        """Give the database its constraints, and mark an empty one as ours."""
        unmarked = self._version() is None
        with self.session(write=True) as session:
            present = set(session.run("SHOW CONSTRAINTS YIELD name").value())
            if missing := [label for label in _CONSTRAINTS if f"westphalia_{label}" not in present]:
                with session.begin_transaction() as transaction:
                    for label in missing:
                        key = ", ".join(f"n.{quoted(name)}" for name in _CONSTRAINTS[label])
                        transaction.run(
                            f"CREATE CONSTRAINT westphalia_{label} IF NOT EXISTS "
                            f"FOR (n:{label}) REQUIRE ({key}) IS UNIQUE"
                        )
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
            raise WestphaliaError(f"Neo4j says: {error.message}") from None
        except DriverError as error:
            raise WestphaliaError(f"The connection to Neo4j at {self.uri} failed: {error}") from None


def _lock(transaction: Transaction, change: str) -> int | None:
    """Take the marker's lock by changing it, and give its revision."""
    markers = transaction.run(f"MATCH (m:Westphalia) SET {change} RETURN m.revision, m.restoring").values()
    if any(restoring for _, restoring in markers):
        raise WestphaliaError(
            "A restore is under way, or was interrupted. Wait, or run `westphalia db restore` again. "
            "What was there before it is in `backups/` in the home."
        )
    return markers[0][0] if markers else None
