"""The local Neo4j server of one home: on loopback only, with a password of its own.

A write that fails half way, as on a full disk, makes Neo4j panic: it keeps running and refuses all work. Such a server
is killed, never asked to stop. Stopping would flush the failed write's buffer a second time, and leave a transaction
log that recovery refuses. Every commit is in that log, so a kill loses nothing.
"""

import json
import logging
import os
import secrets
import shutil
import socket
import subprocess
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import neo4j
import psutil
from filelock import FileLock, Timeout
from neo4j.exceptions import DriverError, Neo4jError

from westphalia.errors import WestphaliaError
from westphalia.files import read_record, write_if_changed
from westphalia.graphdb.processes import ENTRY_POINT, HOME_OPTION, Server, alive, find_servers, listens
from westphalia.graphdb.room import require_room
from westphalia.settings import Settings

log = logging.getLogger(__name__)
START_SECONDS = 300
CONFIGURATION = """\
server.default_listen_address=127.0.0.1
server.default_advertised_address=127.0.0.1
server.bolt.listen_address=:{bolt}
server.bolt.advertised_address=:{bolt}
server.http.listen_address=:{http}
server.http.advertised_address=:{http}
server.memory.pagecache.size=256m
server.directories.import=import
internal.dbms.cypher_ip_blocklist=0.0.0.0/0,::/0
internal.dbms.bolt.netty_server_shutdown_quiet_period=0
dbms.security.auth_enabled=true
dbms.usage_report.enabled=false
client.allow_telemetry=false
db.tx_log.preallocate=false
db.tx_log.rotation.retention_policy=keep_none
db.tx_log.rotation.size=32m
db.checkpoint=VOLUME
db.checkpoint.interval.volume=32m
"""
LESS_INLINING = (
    "-XX:MaxInlineLevel=4",
    "-XX:C1MaxInlineLevel=3",
    "-XX:FreqInlineSize=70",
    "-XX:InlineSmallCode=600",
    "-XX:LoopOptsCount=5",
)
"""With Java's defaults, a new server spends more time on compiling itself than on its first load."""
SHORT_LIVED = ("-XX:TieredStopAtLevel=1", "-XX:+NeverActAsServerClassMachine")
"""For a Java that ends within minutes, whose optimising compiler and concurrent collector cost more than they gain."""
_STRICT_RECOVERY = "internal.dbms.tx_log.fail_on_corrupted_log_files"
_OUT_OF_ORDER = ("TransactionStartFailed", "DatabaseUnavailable")


class StoreError(WestphaliaError):
    """Neo4j cannot open or read the home's database, though the disk has room."""


@dataclass(frozen=True)
class Address:
    bolt: str
    browser: str


class LocalServer:
    def __init__(self, settings: Settings) -> None:
        self._settings = settings
        self.folder = settings.home / "neo4j"
        self.password_file = self.folder / "password"
        self._ports_file = self.folder / "ports.json"
        self._console = self.folder / "console.log"
        self._store = self.folder / "data"
        self._debug_log = self.folder / "logs" / "debug.log"

    @property
    def password(self) -> str:
        return self.password_file.read_text(encoding="ascii").strip()

    @property
    def address(self) -> Address:
        ports = self._ports()
        return Address(f"bolt://127.0.0.1:{ports['bolt']}", f"http://127.0.0.1:{ports['http']}/browser/")

    def process(self) -> psutil.Process | None:
        return next((server.process for server in self._servers()), None)

    def fault(self) -> str | None:
        """Why the running server cannot serve this home, in words. None if it can, or if there is none."""
        servers = self._servers()
        if displaced := next((server for server in servers if server.displaced), None):
            return (
                f"its folder, {displaced.named_folder}, was moved or deleted while it ran (give --home the new place)"
            )
        if not servers:
            return None
        if not listens(servers[0].process, self._ports().get("http")):
            return "it is still starting, or is stopping"
        return self._database_fault()

    def start(self) -> None:
        """Return when the database answers, starting or recovering it if need be. The server outlives this process."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with self._alone():
            self._end_displaced()
            if process := self.process():
                fault = self._fault_once_up(process)
                if not fault:
                    return
                log.warning("Neo4j is out of order: %s. Restarting it, which recovers all that was committed.", fault)
                self._end(process, kill=True)
            self._start_anew()

    def stop(self, *, kill: bool = False) -> bool:
        """Whether there was a server to stop."""
        if not self.folder.is_dir():
            return self._end_displaced()
        with self._alone():
            stopped = self._end_displaced()
            if process := self.process():
                self._end(process, kill=kill or bool(self._database_fault()))
            return stopped or process is not None

    def start_on_new_store(self, aside: Path) -> None:
        """Move the database's files to `aside`, and start on an empty one. If that fails too, they are moved back."""
        self.stop()
        with self._alone():
            aside.parent.mkdir(parents=True, exist_ok=True)
            self._store.rename(aside)
            try:
                self._start_anew()
            except WestphaliaError:
                if process := self.process():
                    self._end(process, kill=True)
                shutil.rmtree(self._store, ignore_errors=True)
                aside.rename(self._store)
                raise

    @contextmanager
    def _alone(self) -> Iterator[None]:
        lock = FileLock(self.folder / "start.lock")
        try:
            lock.acquire(timeout=2)
        except Timeout:
            log.warning("Waiting for another command, which is starting or stopping Neo4j.")
            lock.acquire()
        try:
            yield
        finally:
            lock.release()

    def _servers(self) -> list[Server]:
        return find_servers(self.folder, self._ports().get("bolt"))

    def _end_displaced(self) -> bool:
        """They are killed, as one that is asked to stop writes to its old path."""
        displaced = [server for server in self._servers() if server.displaced]
        for server in displaced:
            log.warning("%s was moved or deleted while its Neo4j ran. Ending that server.", server.named_folder)
            self._end(server.process, kill=True)
        return bool(displaced)

    def _end(self, process: psutil.Process, *, kill: bool) -> None:
        with suppress(psutil.NoSuchProcess):
            if kill:
                process.kill()
            else:
                process.terminate()
        deadline = time.monotonic() + START_SECONDS
        while alive(process):
            if time.monotonic() > deadline:
                raise WestphaliaError(f"Neo4j (process {process.pid}) has not stopped. See {self._console}.")
            time.sleep(0.05)

    def _start_anew(self) -> None:
        if not self._store.is_dir():
            require_room(self.folder)
        process = self._launch()
        fault = self._fault_once_up(process)
        if not alive(process) and not all(_free(self._ports()[name]) for name in ("bolt", "http")):
            process = self._launch()  # Another program took a port meanwhile.
            fault = self._fault_once_up(process)
        if fault and self._log_is_torn():
            self._end(process, kill=True)
            require_room(self.folder)
            log.warning(
                "Neo4j's transaction log ends in a write that cannot be read, as a full disk leaves it. Recovering "
                "all that was committed before it. The rest of the log is kept as a zip in %s.",
                self._store / "databases" / "neo4j" / "corrupted-neostore.transaction.db",
            )
            fault = self._fault_once_up(self._launch(cut_torn_log=True))
        if fault:
            require_room(self.folder)
            raise StoreError(
                f"Neo4j did not start: {fault}. Its output is in {self._console} and {self._debug_log}. If its files "
                "are damaged, `westphalia db restore FILE` moves them aside and brings back a backup."
            )

    def _fault_once_up(self, process: psutil.Process) -> str | None:
        deadline = time.monotonic() + START_SECONDS
        # The HTTP port is the last thing that the server opens.
        while not listens(process, self._ports().get("http")):
            if not alive(process):
                return "the server ended"
            if time.monotonic() > deadline:
                raise WestphaliaError(f"Neo4j (process {process.pid}) does not answer yet. See {self._console}.")
            time.sleep(0.1)
        return self._database_fault()

    def _database_fault(self) -> str | None:
        """Why the server refuses to use its database. That it cannot be asked is not a fault of this kind."""
        with (
            suppress(Neo4jError, DriverError, KeyError, OSError),
            neo4j.GraphDatabase.driver(
                self.address.bolt, auth=("neo4j", self.password), telemetry_disabled=True, connection_timeout=5
            ) as driver,
        ):
            try:
                with driver.session(database="neo4j") as session:
                    session.run("RETURN 1").consume()
            except Neo4jError as error:
                if str(error.code).endswith(_OUT_OF_ORDER):
                    with driver.session(database="system") as session:
                        show = "SHOW DATABASE neo4j YIELD currentStatus, statusMessage"
                        status, cause = session.run(show).values()[0]
                    return f"a write failed ({cause})" if status == "online" else "it cannot open the database"
        return None

    def _log_is_torn(self) -> bool:
        """Neo4j's refusal to recover names the setting that overrides it."""
        if not self._debug_log.is_file():
            return False
        latest = self._debug_log.read_bytes().rpartition(b"Logging config in use")[2]
        return f"'{_STRICT_RECOVERY}=false'".encode() in latest

    def _ports(self) -> dict[str, Any]:
        """`bolt` and `http`, and the `folder` that they were chosen for."""
        return read_record(self._ports_file)

    def _choose_ports(self) -> dict[str, int]:
        """A copy of a home gets ports of its own: with the original's, it would answer the original's clients."""
        last = self._ports()
        chosen_for = Path(last.pop("folder", self.folder))
        is_copy = chosen_for.is_dir() and not chosen_for.samefile(self.folder)
        ports = _free_ports({} if is_copy else last)
        write_if_changed(self._ports_file, json.dumps(ports | {"folder": str(self.folder)}).encode())
        return ports

    def _launch(self, *, cut_torn_log: bool = False) -> psutil.Process:
        from westphalia.graphdb.jars import installed_jars
        from westphalia.graphdb.java import find_java

        cache = self._settings.cache
        java = [find_java(cache), "-cp", str(installed_jars(cache) / "*"), "-Dfile.encoding=UTF-8"]
        log.warning("Starting Neo4j in %s.", self.folder)
        for name in ("conf", "import"):
            (self.folder / name).mkdir(exist_ok=True)
        configuration = CONFIGURATION.format(**self._choose_ports())
        if cut_torn_log:
            configuration += f"{_STRICT_RECOVERY}=false\n"
        write_if_changed(self.folder / "conf" / "neo4j.conf", configuration.encode())
        if not (self.password_file.is_file() and self._store.is_dir()):
            self._set_password(java)
        opened = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
        memory = [f"-Xmx{self._settings.neo4j_heap}", "-XX:+ExitOnOutOfMemoryError"]
        with self._console.open("wb") as console:
            return psutil.Popen(
                [
                    *java,
                    *memory,
                    *LESS_INLINING,
                    *opened,
                    ENTRY_POINT,
                    f"{HOME_OPTION}{self.folder}",
                    f"--config-dir={self.folder / 'conf'}",
                ],
                cwd=self.folder,
                stdin=subprocess.DEVNULL,
                stdout=console,
                stderr=subprocess.STDOUT,
                start_new_session=True,
                creationflags=getattr(subprocess, "DETACHED_PROCESS", 0),
            )

    def _set_password(self, java: list[str]) -> None:
        """The password travels in a file, so it never shows in the list of processes."""
        draft = self.password_file.with_suffix(".part")
        draft.touch(mode=0o600)
        draft.write_text(self.password if self.password_file.is_file() else secrets.token_hex(16), encoding="ascii")
        with self._console.open("wb") as console:
            tool = subprocess.run(
                [*java, *SHORT_LIVED, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", f"@{draft}"],
                env=os.environ | {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self.folder / "conf")},
                stdout=console,
                stderr=subprocess.STDOUT,
                check=False,
            )
        if tool.returncode:
            raise WestphaliaError(f"Neo4j's password could not be set. The output is in {self._console}.")
        draft.replace(self.password_file)


def _free_ports(last: dict[str, int]) -> dict[str, int]:
    """The ports of the last start where they are still free, so that saved connections keep working."""
    with socket.create_server(("127.0.0.1", 0)) as bolt, socket.create_server(("127.0.0.1", 0)) as http:
        fresh = {"bolt": bolt.getsockname()[1], "http": http.getsockname()[1]}
    return fresh | {name: port for name, port in last.items() if _free(port)}


def _free(port: int) -> bool:
    try:
        socket.create_server(("127.0.0.1", port)).close()
    except OSError:
        return False
    return True
