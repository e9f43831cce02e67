"""A PostgreSQL server, a browser and a small disk of the tests' own."""

import os
import secrets
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import contextmanager
from pathlib import Path

import adbc_driver_postgresql.dbapi
import pytest
from playwright.sync_api import sync_playwright

from tests.support import INSTALLS


def program(name, *folders):
    """In CI an absent program is a failure."""
    if found := shutil.which(name, path=os.pathsep.join([os.environ["PATH"], *map(str, folders)])):
        return Path(found)
    return (pytest.fail if INSTALLS else pytest.skip)(f"{name} is not installed")


@contextmanager
def postgres_server():
    """Its address, with a password."""
    initdb, password = program("initdb", *Path("/usr/lib/postgresql").glob("*/bin")), secrets.token_hex(8)
    user = "nobody" if os.name == "posix" and os.getuid() == 0 else None  # PostgreSQL refuses to run as root.
    with tempfile.TemporaryDirectory() as folder, socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        port = probe.getsockname()[1]
        probe.close()
        Path(folder, "password").write_text(password)
        if user:
            shutil.chown(folder, user)

        def call(name, *arguments):
            command = [initdb.resolve().with_name(name), "-D", "data", *arguments]
            subprocess.run(command, cwd=folder, user=user, check=True, stdout=subprocess.DEVNULL)

        call("initdb", "-U", "analyst", "--pwfile=password", "-A", "scram-sha-256", "-E", "UTF8", "--no-locale", "-N")
        call("pg_ctl", "start", "-l", "log", "-o", f"-p {port} -h 127.0.0.1 -k '' -F")
        try:
            yield f"postgresql://analyst:{password}@127.0.0.1:{port}/postgres"
        finally:
            call("pg_ctl", "stop", "-m", "immediate")


def sql(uri, statement):
    with adbc_driver_postgresql.dbapi.connect(uri, autocommit=True) as connection, connection.cursor() as cursor:
        cursor.execute(statement)
        return cursor.fetchall() if cursor.description else None


@contextmanager
def browser():
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=program("chromium"), args=["--no-proxy-server"])


@contextmanager
def small_disk(folder, megabytes):
    """A file system in memory, mounted on the folder. Its servers must have stopped when the block ends."""
    folder.mkdir()
    mount = ["mount", "-t", "tmpfs", "-o", f"size={megabytes}m", "tmpfs", str(folder)]
    if sys.platform != "linux" or subprocess.run(mount, capture_output=True, check=False).returncode:
        pytest.skip("a really full disk needs a tmpfs, which only Linux's root may mount")
    try:
        yield folder
    finally:
        subprocess.run(["umount", "--lazy", str(folder)], check=True)


@contextmanager
def filled(disk, *, leaving):
    """The small disk with only so many bytes free, until the block ends."""
    assert disk.is_mount()
    filler = disk / "filler"
    with filler.open("wb") as file:
        os.posix_fallocate(file.fileno(), 0, shutil.disk_usage(disk).free - leaving)
    try:
        yield
    finally:
        filler.unlink()
