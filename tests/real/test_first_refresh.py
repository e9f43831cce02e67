"""A newcomer's first command and the weeks after it, against stand-ins with the publishers' archive layouts."""

import io
import json
import os
import re
import shlex
import subprocess
import tempfile
import zipfile
from contextlib import ExitStack
from pathlib import Path
from types import SimpleNamespace

import geopandas
import httpx
import pandas as pd
import pytest

import westphalia
from tests.publishers import Publisher, certify, tarred
from tests.real.conftest import SMALL_MODELS
from tests.support import COMMAND, LIFE, LONG, run
from westphalia.demo.packing import as_csv, zipped
from westphalia.graphdb.server import LocalServer
from westphalia.pipeline import registry
from westphalia.settings import load_settings

COW = "correlatesofwar.org"
ANALYSES = {analysis.name for analysis in registry.ANALYSES}


def official_downloads(downloads, others):
    """Each download by its name. Where the current release is not at hand, an older one takes its layout."""

    def file(name):
        return next(downloads.glob(name)).read_bytes()

    def archive(folder, *names):
        return zipped({folder + name: file(name) for name in names} | {f"__MACOSX/{folder}._{names[0]}": b"\0\5"})

    votes = pd.read_csv(others / "unga/2024/IdealpointestimatesAll_Jun2024.csv")
    votes = votes.assign(year=votes.pop("session") + 1945).rename(columns=lambda name: name.replace("All", "FP"))
    with tempfile.TemporaryDirectory() as folder:
        zones = geopandas.read_file(next(downloads.glob("eez*"))).rename(columns=str.lower)
        zones.to_file(Path(folder, "eez.shp"))
        shapefile = zipped({path.name: path.read_bytes() for path in sorted(Path(folder).iterdir())})
    series = {
        f"API_{code}.zip": zipped({path.name: path.read_bytes() for path in downloads.glob(f"*API_{code}_*")})
        for code in load_settings().indicators
    }
    editions = {f"cshapes/inst/extdata/{path.name}": path.read_bytes() for path in others.glob("cshapes/*.xz")}
    bare = ["state_year_formatv3.zip", "Inter-StateWarData_v4.0.csv", "ne_50m_admin_0_countries.zip"]
    bare += ["events.zip", "tss_rivalries.rda", "cw_gdppop.rda", "country-position-nuclear-weapons.csv"]
    bare += ["GEDEvent_v26_0_1.csv", "GEDEvent_v26_01_26_03.csv"]
    crises = pd.concat(pd.read_csv(path, dtype=str) for path in sorted(others.glob("icb/icbdy_*")))
    return {
        **{name: file(name) for name in [*bare, "electoral-democracy-index.csv"]},
        **series,
        "States2024.zip": archive("States2024/", "statelist2024.csv"),
        "MajorPowers2024.zip": archive("MajorPowers2024/", "majors2024.csv"),
        "MID-5-Data-and-Supporting-Materials.zip": archive("", "MIDA 5.0.csv", "MIDB 5.0.csv"),
        "dyadic_mid_4.03_update.zip": zipped({"dyadic_mid_4.03_update/dyadic_mid_4.03.csv": file("dyadic_mid*")}),
        "MIDLOC_2.1.zip": archive("", "MIDLOCA_2.1.csv"),
        "igo_year_formatv3.zip": (others / "cow/rebuilt/igo_year_formatv3.zip").read_bytes(),
        "NMCv7.zip": zipped({"NMCv7/NMC-v7-abridged.zip": archive("", "NMC-70-abridged.csv")}),
        "DirectContiguity320.zip": archive("DirectContiguity320/", "contdir.csv"),
        "atop_5.1__.csv_.zip": archive("ATOP 5.1 (.csv)/", "atop5_1m.csv"),
        "ucdp-prio-acd-261-csv.zip": zipped({"UcdpPrioConflict_v26_1.csv": file("UcdpPrio*")}),
        "IdealpointestimatesFP_2026FP.csv": as_csv(votes),
        "cshapes_2.0.tar.gz": tarred(editions),
        "EEZ.zip": shapefile,
        "icbdy_v16.csv": as_csv(crises),
        "1March_Archigos_4.1.txt": as_csv(pd.read_csv(downloads / "archigos_4.1.csv", dtype=str), sep="\t"),
        "dataverse_files.zip": archive("", "PLAD_April_2024.xls"),
    }


@pytest.fixture
def web(downloads, other_releases, tmp_path):
    """An empty home, and the publishers. COW's files are on a second host, which omits its intermediate."""
    published, home = tmp_path / "published", tmp_path / "home"
    root = certify("Root")
    link = certify("Link", root)
    published.mkdir()
    for name, content in (official_downloads(downloads, other_releases) | {"link.crt": link.encoded("DER")}).items():
        (published / name).write_bytes(content)
    (tmp_path / "root.pem").write_bytes(root.encoded())
    home.mkdir()
    (home / "westphalia.toml").write_text(SMALL_MODELS)
    with ExitStack() as stack:
        stack.callback(LocalServer(load_settings(home)).stop)
        mirror = stack.enter_context(Publisher(published))
        leaf = certify("127.0.0.1", link, f"{mirror.url}/link.crt")
        cow = stack.enter_context(Publisher(published, leaf.alone()))
        mirror.redirects[COW] = cow.url
        variables = {"WESTPHALIA_HOME": home, "WESTPHALIA_MIRROR": mirror.url, "SSL_CERT_FILE": tmp_path / "root.pem"}
        environment = {name: str(value) for name, value in variables.items()}
        yield SimpleNamespace(home=home, published=published, mirror=mirror, cow=cow, environment=environment)


def states(result):
    """Each step's state, from the lines of progress."""
    lines = re.findall(r"^  (done|unchanged|kept|missing|skipped|blocked|failed) +(\S+)", result.stderr, re.MULTILINE)
    return {name: state for state, name in lines}


def standing_sources():
    return {source.name for source in registry.sources(load_settings()) if not source.optional}


@pytest.mark.parametrize("job", ["load", pytest.param("refresh", marks=LONG)])
@pytest.mark.server
def test_the_plain_command_in_an_empty_home_loads_every_source_and_a_refresh_runs_every_analysis(web, job):
    result = run(job, **web.environment)
    print(result.stderr, result.stdout)
    assert result.returncode == 0
    after_loading = {*ANALYSES, "publish"} if job == "refresh" else set()
    assert states(result) == dict.fromkeys(standing_sources() | after_loading, "done")
    assert ("States2024.zip", 200) in web.cow.requests
    with westphalia.connect(web.home) as graph:
        assert graph.dyads("2014", columns="capital_distance")["capital_distance"].notna().all()


@LONG
@pytest.mark.server
def test_after_a_403_the_advice_loads_every_source_and_a_schedule_finds_new_releases(web, tmp_path):
    web.cow.faults[COW] = [403] * 999
    refused = run("refresh", **web.environment)
    print(refused.stderr)
    assert refused.returncode == 1

    saved = tmp_path / "saved"
    saved.mkdir()
    for name in re.findall(rf"^ +https://{COW}/\S+/(\S+)$", refused.stderr, re.MULTILINE):
        (saved / name).write_bytes((web.published / name).read_bytes())
    (advice,) = re.findall(r"and run `westphalia (.*?)`", refused.stderr)
    advised = run(*(saved if word == "FOLDER" else word for word in shlex.split(advice)), **web.environment)
    assert advised.returncode == 0, advised.stderr
    assert {states(advised)[name] for name in standing_sources()} == {"done", "unchanged"}

    publish_new_releases(web.published)
    steps = scheduled_run(web)
    assert {name for name in standing_sources() if steps[name] != "unchanged"} == {LIFE, "armed_conflicts"}
    assert {steps[name] for name in ANALYSES} == {"done", "unchanged"}
    with westphalia.connect(web.home) as graph:
        conflicts = graph.query("MATCH (s:Source {name: 'armed_conflicts'}) RETURN s.version AS v, s.last_year AS y")
    assert conflicts.to_numpy().tolist() == [["27.1", 2026]]
    assert len(list(web.home.glob("raw/*/Ucdp*"))) == 1


def publish_new_releases(published):
    """UCDP's last year goes on for two more, and the World Bank's series has one economy fewer."""
    conflicts = pd.read_csv(published / "ucdp-prio-acd-261-csv.zip", dtype=str)
    later = [conflicts.query("year == '2024'").assign(year=year) for year in ("2025", "2026")]
    archive = zipped({"UcdpPrioConflict_v27_1.csv": pd.concat([conflicts, *later])})
    (published / "ucdp-prio-acd-271-csv.zip").write_bytes(archive)
    path = published / "API_SP.DYN.LE00.IN.zip"
    with zipfile.ZipFile(io.BytesIO(path.read_bytes())) as opened:
        (name,) = (name for name in opened.namelist() if name.startswith("API"))
        lines = [line for line in opened.read(name).splitlines(keepends=True) if b'"ALB"' not in line]
    path.write_bytes(zipped({name: b"".join(lines)}))


def scheduled_run(web):
    """Each step's state in one run of `schedule`, from the artifact that it leaves."""
    command = [*COMMAND, "schedule", "--now", "--cron", "0 3 29 2 *", "--port", "0", "--format", "json"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    with subprocess.Popen(command, env=os.environ | web.environment, text=True, **pipes) as serving:
        try:
            said = ""
            for line in serving.stdout:
                said += line
                if re.match(r"\d{4}-\S+  (?!done|kept|failed|blocked|skipped|missing)", line):
                    break
            assert "redone" in said, said
            login = tuple((web.home / "prefect/password").read_text().split(":"))
            address = re.search(r'"ui": "(.*)"', said)[1]
            artifacts = httpx.post(f"{address}/api/artifacts/filter", json={"sort": "CREATED_DESC"}, auth=login).json()
        finally:
            serving.terminate()
    return {row["step"]: row["state"] for row in json.loads(artifacts[0]["data"])}
