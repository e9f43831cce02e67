"""What the server is doing for whom. Each transaction of ours is labelled, so that a command can find its own."""

import logging
import os
import secrets
import socket
import sys
import textwrap
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from itertools import pairwise
from pathlib import Path
from typing import Any

import neo4j
from neo4j.exceptions import DriverError, Neo4jError

log = logging.getLogger(__name__)
PATIENCE_SECONDS = 2.0
Label = dict[str, Any]
Sessions = Callable[[], neo4j.Session]
"""Opens a session beside the one that is busy."""


def user_agent() -> str:
    return f"westphalia (process {os.getpid()})"


def new_label() -> Label:
    """A transaction's metadata. Of the command line it has only the command's name, as the rest may hold a password."""
    program = Path(sys.argv[0]) if sys.argv else Path()
    if "westphalia" in (program.stem, program.parent.name):
        words = [word for before, word in pairwise(sys.argv) if word.isalpha() and not before.startswith("-")]
        command = "`" + " ".join(["westphalia", *words[: 2 if words[:1] == ["db"] else 1]]) + "`"
    else:
        command = "a Python program"
    return {"westphalia": secrets.token_hex(8), "command": command, "pid": os.getpid(), "host": socket.gethostname()}


@contextmanager
def telling_of_waits(sessions: Sessions, label: Label) -> Iterator[None]:
    """While the block runs, say whose lock its transaction waits for, once for each holder."""
    done = threading.Event()

    def watch() -> None:
        told = set()
        while not done.wait(PATIENCE_SECONDS):
            with suppress(Neo4jError, DriverError):
                for holder in _holders(sessions, label):
                    if holder["transactionId"] not in told:
                        told.add(holder["transactionId"])
                        log.warning("%s", _describe(holder))

    threading.Thread(target=watch, daemon=True).start()
    try:
        yield
    finally:
        done.set()


def heap_bytes(sessions: Sessions, label: Label) -> int:
    """What the transaction's uncommitted changes take of the server's memory."""
    return sum(row["estimatedUsedHeapMemory"] or 0 for row in _transactions(sessions) if _bears(row, label))


def outlasts_its_end(sessions: Sessions, label: Label) -> bool:
    """Whether a transaction that was told to end goes on, as it does until a single long expression has its value."""
    deadline = time.monotonic() + PATIENCE_SECONDS
    while ours := [row for row in _transactions(sessions) if _bears(row, label)]:
        if time.monotonic() > deadline:
            return ours[0]["status"].startswith("Terminated")
        time.sleep(0.05)
    return False


def has_other_clients(sessions: Sessions) -> bool:
    with sessions() as session:
        agents = session.run("CALL dbms.listConnections() YIELD userAgent").value()
    return any(agent != user_agent() for agent in agents)


def _transactions(sessions: Sessions) -> list[dict[str, Any]]:
    with sessions() as session:
        return session.run(
            "SHOW TRANSACTIONS "
            "YIELD transactionId, metaData, status, currentQuery, elapsedTime, clientAddress, estimatedUsedHeapMemory"
        ).data()


def _bears(transaction: dict[str, Any], label: Label) -> bool:
    return bool((transaction["metaData"] or {}).get("westphalia") == label["westphalia"])


def _holders(sessions: Sessions, label: Label) -> list[dict[str, Any]]:
    """A blocked transaction's status reads `Blocked by: [neo4j-transaction-7, neo4j-transaction-9]`."""
    transactions = _transactions(sessions)
    status = next((row["status"] for row in transactions if _bears(row, label)), "")
    holders = status.removeprefix("Blocked by: [").removesuffix("]").split(", ")
    return [row for row in transactions if row["transactionId"] in holders]


def _describe(holder: dict[str, Any]) -> str:
    label = holder["metaData"] or {}
    if {"westphalia", "command", "pid", "host"} <= label.keys():
        who = f"{label['command']} (process {label['pid']} on {label['host']})"
    else:
        who = f"another Neo4j client ({holder['clientAddress']}, {holder['transactionId']})"
    running = f" It is running: {textwrap.shorten(holder['currentQuery'], 120)}" if holder["currentQuery"] else ""
    seconds = holder["elapsedTime"].seconds
    return f"Waiting for {who}, which holds a lock on the graph and began {seconds:,} s ago.{running}"
