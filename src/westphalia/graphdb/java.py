"""A Java that Neo4j runs on: the user's own, or else one installed into the cache."""

import asyncio
import logging
import os
import re
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from filelock import FileLock

from westphalia.errors import WestphaliaError

log = logging.getLogger(__name__)
SUPPORTED = {17, 21}
LAUNCHERS = {"java", "java.exe"}
"""Not `java.dll`, which lies beside it on Windows."""


def find_java(cache: Path) -> str:
    home = os.environ.get("JAVA_HOME")
    candidates = [shutil.which("java", path=Path(home, "bin")) if home else None, shutil.which("java")]
    return next((java for java in candidates if java and _version(java) in SUPPORTED), None) or _installed(cache)


def _version(java: str) -> int | None:
    said = subprocess.run([java, "-version"], capture_output=True, text=True, errors="replace", check=False).stderr
    return int(number[1]) if (number := re.search(r'version "(\d+)', said)) else None


def _installed(cache: Path) -> str:
    prefix = cache / "openjdk-21"
    cache.mkdir(parents=True, exist_ok=True)
    with FileLock(prefix.with_suffix(".lock")):
        if not (prefix / "complete").is_file():
            log.warning("No Java 17 or 21 was found. Downloading OpenJDK 21 (240 MB) to %s. This happens once.", cache)
            shutil.rmtree(prefix, ignore_errors=True)
            # In a thread of its own, because a notebook's event loop is already running in this one.
            with ThreadPoolExecutor(1) as pool:
                pool.submit(asyncio.run, _install(prefix, cache / "conda")).result()
            (prefix / "complete").touch()
    return str(next(path for path in prefix.glob("**/jvm/bin/java*") if path.name in LAUNCHERS))


async def _install(prefix: Path, scratch: Path) -> None:
    import rattler

    try:
        gateway = rattler.Gateway(cache_dir=scratch / "index")
        machine = rattler.VirtualPackage.detect()
        records = await rattler.solve(["conda-forge"], ["openjdk=21"], gateway, virtual_packages=machine)
        await rattler.install(records, prefix, scratch / "packages", execute_link_scripts=False, show_progress=False)
    except Exception as error:  # rattler's errors share no base class
        raise WestphaliaError(f"Java could not be installed: {error}\nInstall Java 17 or 21, and try again.") from None
