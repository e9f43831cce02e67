"""Finding a home's Neo4j among the machine's processes.

No process id is stored, so a stale one can never be signalled. A server names its folder on its command line, and works
in it. When a home is moved, deleted or replaced under a running server, the two part: the server is then displaced. It
still writes to the files that it has open, but would make new ones at the old path.
"""

from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

ENTRY_POINT = "org.neo4j.server.CommunityEntryPoint"
HOME_OPTION = "--home-dir="


@dataclass(frozen=True)
class Server:
    process: psutil.Process
    named_folder: Path
    """Where its folder was when it started."""
    displaced: bool


def find_servers(folder: Path, port: int | None) -> list[Server]:
    """The server that works in `folder`, and any displaced one that belongs to it.

    A displaced server belongs to the folder that it names, and to the one that was moved from under it. After a move to
    another disk, which copies and deletes, only the recorded `port` tells which that is.
    """
    servers = []
    for process in psutil.process_iter(["cmdline"]):
        arguments = process.info["cmdline"] or ()
        named = [Path(word.removeprefix(HOME_OPTION)) for word in arguments if word.startswith(HOME_OPTION)]
        if ENTRY_POINT not in arguments or not named:
            continue
        with suppress(psutil.Error):  # It has ended meanwhile, or is another user's.
            working, as_it_sees_it = _folders(process, named[0])
            displaced = not _same(working, as_it_sees_it)
            if _same(working, folder) or (displaced and (named[0] == folder or listens(process, port))):
                servers.append(Server(process, named_folder=named[0], displaced=displaced))
    return servers


def listens(process: psutil.Process, port: int | None) -> bool:
    """Whether this very process does. Something that merely answers there may be the server of a copy of the home."""
    try:
        links = process.net_connections("tcp")
    except psutil.Error:
        return False
    return any(link.status == psutil.CONN_LISTEN and link.laddr.port == port for link in links)


def alive(process: psutil.Process) -> bool:
    try:
        return process.is_running() and (process.status() != psutil.STATUS_ZOMBIE or process.num_threads() > 1)
    except psutil.NoSuchProcess:
        return False


def _folders(process: psutil.Process, named: Path) -> tuple[Path, Path]:
    """The folder that it works in, and the one that it names. Linux's links see through deletions and containers."""
    working = Path(process.cwd())
    if psutil.LINUX:
        return Path(f"/proc/{process.pid}/cwd"), Path(f"/proc/{process.pid}/root/{named}")
    return working, named


def _same(one: Path, other: Path) -> bool:
    try:
        return one.samefile(other)
    except OSError:
        return False
