"""Ways to run the product."""

import io
import json
import os
import shutil
import subprocess
import sys
import time
import zipfile
from dataclasses import replace
from datetime import date
from functools import cached_property
from pathlib import Path

import neo4j
import pandas as pd
import pyarrow as pa
import pytest
from pydantic import SecretStr

from westphalia import schema
from westphalia.api import Connection
from westphalia.demo.packing import as_csv, zipped
from westphalia.graphdb.graph import Graph
from westphalia.ingest.discover import find
from westphalia.pipeline.job import Job
from westphalia.pipeline.plan import plan
from westphalia.pipeline.steps import execute
from westphalia.schema.table import ARROW_TYPES
from westphalia.settings import load_settings
from westphalia.states.catalogue import columns_once_loaded
from westphalia.states.history import History
from westphalia.states.years import Years

ROOT = Path(__file__).parents[1]
LIFE = "worldbank:SP.DYN.LE00.IN"
INSTALLS = bool(os.environ.get("WESTPHALIA_TEST_INSTALL"))
LONG = pytest.mark.skipif(bool(os.environ.get("WESTPHALIA_TEST_SKIP_LONG")), reason="WESTPHALIA_TEST_SKIP_LONG is set")
COMMAND = [sys.executable, "-m", "westphalia"]


def run(*arguments, **environment):
    command = [*COMMAND, *map(str, arguments)]
    return subprocess.run(command, env=os.environ | environment, capture_output=True, text=True, check=False)


def uv(folder, *arguments):
    subprocess.run([shutil.which("uv"), "--quiet", *map(str, arguments)], cwd=folder, check=True)


def demo_installed_from(requirement, folder, home, **environment):
    """A second install into the folder replaces Westphalia, and keeps the libraries with their bytecode."""
    uv(folder, "venv", "--allow-existing", "--python", sys.executable, "env")
    uv(folder, "pip", "install", "--python", "env", "--reinstall-package", "westphalia", requirement)
    command = [next(folder.glob("env/*/westphalia*")), "demo", "--home", home]
    return subprocess.run(
        command, cwd=folder, env=os.environ | environment, capture_output=True, text=True, check=False
    )


class Workspace:
    """A home that uses the tests' scratch server as an existing one."""

    def __init__(self, home, folder, server):
        self.home, self.folder, self.uri, self.password = home, folder, server.address.bolt, server.password
        self.driver = neo4j.GraphDatabase.driver(
            self.uri, auth=("neo4j", self.password), notifications_min_severity="OFF"
        )
        self.environment = {
            "WESTPHALIA_HOME": str(home),
            "WESTPHALIA_NEO4J_URI": self.uri,
            "WESTPHALIA_NEO4J_PASSWORD": self.password,
            "WESTPHALIA_CHECK_SIZES": "false",
        }

    def settings(self, **changed):
        usual = {
            "neo4j_uri": self.uri,
            "neo4j_password": SecretStr(self.password),
            "folder": self.folder,
            "check_sizes": False,
        }
        return load_settings(self.home, **usual | changed)

    @cached_property
    def graph(self):
        return Graph(self.settings())

    @property
    def api(self):
        return Connection(self.graph)

    def do(self, job, **settings):
        """Run a job in this process, and give its outcomes by name."""
        return {outcome.name: outcome for outcome in execute(plan(job, self.graph, self.settings(**settings)))}

    def load(self, *sources, **settings):
        outcomes = self.do(Job(sources=sources), **settings)
        assert not [outcome for outcome in outcomes.values() if outcome.state in {"failed", "blocked"}]
        return outcomes

    def run(self, *arguments, **environment):
        return run(*arguments, **self.environment | environment)

    def outside(self, cypher, **parameters):
        """Cypher from a client that knows nothing of Westphalia."""
        return [tuple(record) for record in self.driver.execute_query(cypher, parameters).records]

    def empty_database(self):
        """Also of the indexes and constraints on nodes that an earlier test made, as a user or by an analysis."""
        self.outside("MATCH (n) DETACH DELETE n")
        for kind in ("CONSTRAINT", "INDEX"):
            users = "entityType = 'NODE' AND labelsOrTypes IS NOT NULL AND NOT name STARTS WITH 'westphalia_'"
            for (name,) in self.outside(f"SHOW {kind} YIELD name, entityType, labelsOrTypes WHERE {users} RETURN name"):
                self.outside(f"DROP {kind} `{name}`")

    def until_blocked(self, process):
        """Wait until the process's write has come to a node that the caller holds."""
        while not self.outside("SHOW TRANSACTIONS YIELD status WHERE status STARTS WITH 'Blocked'"):
            assert process.poll() is None
            time.sleep(0.1)

    def dump(self):
        """All that the graph holds, but for the times and the count of writes."""

        def show(properties):
            kept = {
                name: value for name, value in properties.items() if name != "revision" and not name.endswith("_at")
            }
            return json.dumps(kept, sort_keys=True, default=repr)

        nodes = self.outside("MATCH (n) RETURN elementId(n), labels(n), properties(n)")
        shown = {identity: f"{sorted(labels)} {show(properties)}" for identity, labels, properties in nodes}
        links = self.outside("MATCH (a)-[r]->(b) RETURN elementId(a), type(r), properties(r), elementId(b)")
        return sorted(
            [*shown.values(), *(f"{shown[a]} {kind} {show(values)} {shown[b]}" for a, kind, values, b in links)]
        )

    def close(self):
        self.driver.close()
        if "graph" in vars(self):
            self.graph.close()


def unpack(folder, name):
    """The bytes of the first file in the folder's zips whose name contains `name`."""

    def members(content):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            for member in archive.namelist():
                data = archive.read(member)
                yield from members(data) if member.endswith(".zip") else [(Path(member).name, data)]

    return next(
        (found, data)
        for path in sorted(folder.glob("*.zip"))
        for found, data in members(path.read_bytes())
        if name in found
    )


def edit(folder, archive, member, change):
    """Rewrite a CSV inside one of the folder's zips. `change` takes its rows as text and returns new ones."""
    (path,) = folder.glob(archive)
    with zipfile.ZipFile(path) as opened:
        members = {name: opened.read(name) for name in opened.namelist()}
    (name,) = (name for name in members if member in name)
    titled = b"Data Source" in members[name][:20]
    rows = pd.read_csv(io.BytesIO(members[name]), dtype=str, keep_default_na=False, skiprows=4 * titled)
    path.write_bytes(zipped(members | {name: as_csv(change(rows))}))


def setting(row, column, value):
    """A `change` for `edit`."""
    return lambda rows: rows.assign(**{column: rows[column].mask(rows.index == row, value)})


def read_source(source, folder, store, check_sizes=False):
    others = (*source.consults, *source.annotates)
    consulted = {f"{other.name}.{role}": file for other in others for role, file in other.files.items()}
    found = {role: raw for role, file in {**source.files, **consulted}.items() if (raw := find(file, folder, store))}
    if not check_sizes:
        found = {role: replace(raw, release=replace(raw.release, rows=0)) for role, raw in found.items()}
    return source.read(found)


def frames(dataset):
    return {table.element.name: table.to_arrow().to_pandas() for table in dataset.tables}


def history(members, coverage=None, columns=None, **spells):
    """A history in memory, from (ccode, first day, last day) and each relationship type's rows."""
    state_years = [
        {"ccode": ccode, "year": year, "name": f"State {ccode}", "major": False, "igos_unknown": 0}
        | {"start_date": max(first, date(year, 1, 1)), "end_date": min(last, date(year, 12, 31))}
        | (columns(ccode, year) if columns else {})
        for ccode, first, last in sorted(members)
        for year in range(first.year, last.year + 1)
    ]
    tables = {}
    for element in (schema.STATE_YEAR, *(r for r in schema.relationships() if r.start is schema.STATE)):
        loaded = columns_once_loaded().values() if element is schema.STATE_YEAR else ()
        fields = {known.name: ARROW_TYPES[known.kind] for known in (*element.address, *element.properties, *loaded)}
        rows = state_years if element is schema.STATE_YEAR else spells.get(element.name, [])
        tables[element.name] = pa.Table.from_pylist(rows, pa.schema(fields))
    everything = dict.fromkeys(
        [owner for element in schema.by_name().values() for owner in element.owners], Years(0, 9999)
    )
    return History(tables, everything | (coverage or {}))


def member(ccode, first, last):
    return ccode, date(first, 1, 1), date(last, 12, 31)


def spell(a, b, first, last, **properties):
    return {"start_ccode": a, "end_ccode": b, "from_year": first, "to_year": last, **properties}
