"""Installing Neo4j Community from the jars that its makers publish, once for all of a user's homes.

`jars.txt` pins every jar by its coordinates and checksum; `scripts/pin_neo4j.py` writes it.
"""

import hashlib
import logging
import tempfile
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from importlib.resources import files
from pathlib import Path

import tenacity
from filelock import FileLock

from westphalia.errors import WestphaliaError

log = logging.getLogger(__name__)


def installed_jars(cache: Path) -> Path:
    """The folder of jars. It exists only when every one of them has passed its check."""
    pins = files(__package__).joinpath("jars.txt").read_text(encoding="ascii").splitlines()
    folder = cache / f"neo4j-{hashlib.sha256(' '.join(pins).encode()).hexdigest()[:12]}"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(folder.with_suffix(".lock")):
        if not folder.is_dir():
            log.warning("Downloading Neo4j Community (GPL, 150 MB) to %s. This happens once.", cache)
            draft = folder.with_suffix(".part")
            fetch_jars(pins, draft)
            draft.rename(folder)
    return folder


def fetch_jars(pins: list[str], folder: Path, repositories: dict[str, str] | None = None) -> None:
    folder.mkdir(exist_ok=True)
    with ThreadPoolExecutor(8) as pool:
        try:
            list(pool.map(partial(_fetch, folder, repositories), pins))
        except (OSError, RuntimeError) as error:
            raise WestphaliaError(
                f"Neo4j could not be downloaded: {error}\n"
                "Try again, or name a server of your own in WESTPHALIA_NEO4J_URI."
            ) from None


@tenacity.retry(stop=tenacity.stop_after_attempt(3), wait=tenacity.wait_exponential(0.25), reraise=True)
def _fetch(folder: Path, repositories: dict[str, str] | None, pin: str) -> None:
    from jgo.maven import MavenContext

    coordinates, sha256 = pin.split()
    group, name, version, classifier = coordinates.split(":")
    target = folder / f"{group}.{name}.{classifier}.jar".replace("..", ".")
    if target.is_file():
        return
    with tempfile.TemporaryDirectory(dir=folder) as scratch:
        maven = MavenContext(repo_cache=Path(scratch), local_repos=[], remote_repos=repositories, timeout=60)
        jar = maven.project(group, name).at_version(version).artifact(classifier).resolve()
        if hashlib.sha256(jar.read_bytes()).hexdigest() != sha256:
            raise RuntimeError(f"{jar.name} does not have the expected checksum.")
        jar.replace(target)
