import json
import socket
import stat
import subprocess
import sys

import httpx
import psutil
import pytest

from tests.support import COMMAND, LONG, Workspace, run
from westphalia.errors import WestphaliaError
from westphalia.graphdb.jars import fetch_jars
from westphalia.graphdb.server import LocalServer
from westphalia.settings import load_settings


def test_the_server_listens_on_loopback_only(scratch_server):
    listening = [link.laddr for link in scratch_server.process().net_connections() if link.status == psutil.CONN_LISTEN]
    assert {address.ip.removeprefix("::ffff:") for address in listening} == {"127.0.0.1"}


@pytest.mark.skipif(sys.platform == "win32", reason="Windows has no such permission bits")
def test_the_password_is_its_owners_secret(scratch_server):
    assert stat.S_IMODE(scratch_server.password_file.stat().st_mode) == 0o600
    assert scratch_server.password not in " ".join(scratch_server.process().cmdline())


def test_neo4j_browser_is_served(scratch_server):
    assert "Neo4j Browser" in httpx.get(scratch_server.address.browser).text


def test_load_csv_reads_nothing_outside_the_import_folder(space, publisher):
    for address in ("file:///../password", f"{publisher.url}/States2024.zip"):
        with pytest.raises(WestphaliaError):
            space.api.query("LOAD CSV FROM $address AS line RETURN line", address=address)
    assert not publisher.requests


@pytest.mark.server
@LONG
def test_a_server_killed_during_a_load_comes_back_with_its_data_even_if_its_port_is_taken(tmp_path, world):
    server = LocalServer(load_settings(tmp_path))

    def db(verb):
        return json.loads(run("db", verb, "--home", tmp_path, "--format", "json").stdout)

    try:
        assert db("stop") == {"running": False, "stopped": False}
        first = run("--home", tmp_path, "query", "--write", "CREATE (:Note {text: 'kept'})")
        assert first.stderr.count("Starting Neo4j") == 1
        assert "Starting" not in run("--home", tmp_path, "query", "RETURN 1").stderr
        before, process = db("status"), server.process()
        space, load = (
            Workspace(tmp_path, world, server),
            ["load", "states", "--from", world, "--accept", "--home", tmp_path],
        )
        space.outside("CREATE (:Source {name: 'states'})")
        # The source's own node is written last, so its lock holds the load with all else written, uncommitted.
        holder = space.driver.session().begin_transaction()
        holder.run("MATCH (s:Source) SET s.held = true").consume()
        with subprocess.Popen([*COMMAND, *load], stderr=subprocess.PIPE, text=True) as loading:
            space.until_blocked(loading)
            process.kill()
            said = loading.communicate()[1]
        space.close()
        assert (loading.returncode, "Neo4j" in said, "Traceback" in said) == (1, True, False)
        psutil.wait_procs([process], timeout=3)
        assert not db("status")["running"]
        with socket.create_server(("127.0.0.1", int(before["uri"].rpartition(":")[2]))):
            after = db("start")
        assert after["uri"] != before["uri"]
        kept = "MATCH (n:Note) RETURN n.text, count { (:State) } AS states"
        assert run("query", kept, "--format", "csv", "--home", tmp_path).stdout == "n.text,states\nkept,0\n"
        assert "Loaded 1 source" in run(*load).stdout
        assert db("stop")["stopped"]
        assert server.process() is None
    finally:
        server.stop()


def test_a_jar_with_another_checksum_is_not_installed(publisher, tmp_path):
    publisher.folder = tmp_path
    (tmp_path / "thing-1.0.jar").write_bytes(b"tampered")
    with pytest.raises(WestphaliaError, match="expected checksum"):
        fetch_jars([f"org.example:thing:1.0: {'0' * 64}"], tmp_path / "lib", {"local": publisher.url})
    assert not list((tmp_path / "lib").iterdir())
