"""The local Neo4j server of one home: on loopback only, with a password of its own.

No process id is stored. The server is the process whose command line names this home, so a stale id can never be
signalled.
"""

import json
import logging
import os
import secrets
import socket
import subprocess
import time
from dataclasses import dataclass

import psutil
from filelock import FileLock

from westphalia.core.errors import WestphaliaError
from westphalia.files import write_if_changed
from westphalia.settings import Settings

log = logging.getLogger(__name__)
ENTRY_POINT = "org.neo4j.server.CommunityEntryPoint"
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
db.tx_log.rotation.retention_policy=1 files
db.tx_log.rotation.size=32m
"""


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
        self._home_option = f"--home-dir={self.folder}"

    @property
    def password(self) -> str:
        return self.password_file.read_text(encoding="ascii").strip()

    @property
    def address(self) -> Address:
        ports = self._ports()
        return Address(f"bolt://127.0.0.1:{ports['bolt']}", f"http://127.0.0.1:{ports['http']}/browser/")

    def process(self) -> psutil.Process | None:
        for process in psutil.process_iter(["cmdline"]):
            if {ENTRY_POINT, self._home_option} <= set(process.info["cmdline"] or ()):
                return process
        return None

    def start(self) -> None:
        """Return when the server answers, starting it if need be. It outlives this process."""
        self.folder.mkdir(parents=True, exist_ok=True, mode=0o700)
        with FileLock(self.folder / "start.lock"):
            process = self.process() or self._launch()
            deadline = time.monotonic() + START_SECONDS
            # The HTTP port is the last thing that the server opens.
            while not _answers(self._ports()["http"]):
                if not _alive(process) or time.monotonic() > deadline:
                    raise WestphaliaError(f"Neo4j did not start. Its output is in {self._console}.")
                time.sleep(0.1)

    def stop(self) -> bool:
        """Whether there was a server to stop."""
        process = self.process()
        if not process:
            return False
        process.terminate()
        deadline = time.monotonic() + START_SECONDS
        while _alive(process):
            if time.monotonic() > deadline:
                raise WestphaliaError(f"Neo4j (process {process.pid}) has not stopped. See {self._console}.")
            time.sleep(0.05)
        return True

    def _ports(self) -> dict[str, int]:
        return json.loads(self._ports_file.read_bytes()) if self._ports_file.is_file() else {}

    def _launch(self) -> psutil.Process:
        from westphalia.graphdb.jars import installed_jars
        from westphalia.graphdb.java import find_java

        cache = self._settings.cache
        java = [find_java(cache), "-cp", str(installed_jars(cache) / "*"), "-Dfile.encoding=UTF-8"]
        log.warning("Starting Neo4j in %s.", self.folder)
        for name in ("conf", "import"):
            (self.folder / name).mkdir(exist_ok=True)
        ports = _free_ports(self._ports())
        write_if_changed(self._ports_file, json.dumps(ports).encode())
        (self.folder / "conf" / "neo4j.conf").write_text(CONFIGURATION.format(**ports), encoding="ascii")
        if not self.password_file.is_file():
            self._set_password(java)
        opened = [f"--add-opens=java.base/{package}=ALL-UNNAMED" for package in ("java.nio", "java.io", "sun.nio.ch")]
        memory = [f"-Xmx{self._settings.neo4j_heap}", "-XX:+ExitOnOutOfMemoryError"]
        with self._console.open("wb") as console:
            return psutil.Popen(
                [
                    *java,
                    *memory,
                    *opened,
                    ENTRY_POINT,
                    self._home_option,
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
        draft.write_text(secrets.token_hex(16), encoding="ascii")
        with self._console.open("wb") as console:
            tool = subprocess.run(
                [*java, "org.neo4j.cli.AdminTool", "dbms", "set-initial-password", f"@{draft}"],
                env=os.environ | {"NEO4J_HOME": str(self.folder), "NEO4J_CONF": str(self.folder / "conf")},
                stdout=console,
                stderr=subprocess.STDOUT,
                check=False,
            )
        if tool.returncode:
            raise WestphaliaError(f"Neo4j's password could not be set. The output is in {self._console}.")
        draft.replace(self.password_file)


def _alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def _answers(port: int) -> bool:
    with socket.socket() as probe:
        probe.settimeout(1)
        return probe.connect_ex(("127.0.0.1", port)) == 0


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
