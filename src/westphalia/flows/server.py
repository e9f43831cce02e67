"""A Prefect server of our own, for one run or for a schedule, unless `PREFECT_API_URL` names another.

Prefect's own temporary server prints to the terminal, takes no password and outlives a killed parent. This one logs
to a file, and ends when its standard input closes, which happens however the parent ends.
"""

import os
import secrets
import socket
import subprocess
import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path

import httpx

from westphalia.errors import WestphaliaError
from westphalia.interpreter import tune_this_process

START_SECONDS = 300
QUIET = {
    "DO_NOT_TRACK": "1",
    "PREFECT_SERVER_ANALYTICS_ENABLED": "false",
    "PREFECT_CLOUD_ENABLE_ORCHESTRATION_TELEMETRY": "false",
    "PREFECT_LOGGING_LEVEL": "CRITICAL",
    "PREFECT_LOGGING_INTERNAL_LEVEL": "CRITICAL",
}


def configure_prefect(home: Path) -> Path:
    """Before Prefect is imported. It returns Prefect's folder."""
    folder = home / "prefect"
    folder.mkdir(parents=True, exist_ok=True)
    os.environ.update(QUIET, PREFECT_HOME=str(folder))
    return folder


def password_file(home: Path) -> Path:
    return home / "prefect" / "password"


@contextmanager
def prefect_server(home: Path, ui_port: int | None = None) -> Iterator[Callable[[], None]]:
    """Yields a function that waits until the server answers. With `ui_port` it has a UI, and runs schedules."""
    folder, lasting = configure_prefect(home), ui_port is not None
    if os.environ.get("PREFECT_API_URL"):
        yield lambda: None
        return
    try:
        with socket.create_server(("127.0.0.1", ui_port or 0)) as probe:
            port = probe.getsockname()[1]
    except OSError:
        raise WestphaliaError(f"Port {ui_port} is in use, or closed to you. Name another with --port.") from None
    url, log = f"http://127.0.0.1:{port}/api", folder / ("schedule.log" if lasting else "server.log")
    auth = _lasting_password(password_file(home)) if lasting else _new_password()
    os.environ.update(
        PREFECT_SERVER_UI_ENABLED=str(lasting), PREFECT_UI_API_URL=url, PREFECT_UI_STATIC_DIRECTORY=str(folder / "ui")
    )
    os.environ.pop("PREFECT_API_KEY", None)
    os.environ.update(PREFECT_API_URL=url, PREFECT_API_AUTH_STRING=auth, PREFECT_SERVER_API_AUTH_STRING=auth)
    # A proxy that is set for the publishers must not be asked for this server.
    os.environ["no_proxy"] = ",".join(
        filter(None, [os.environ.get("no_proxy") or os.environ.get("NO_PROXY"), "127.0.0.1"])
    )
    # In a session of its own, so that Ctrl-C leaves it time to record how the run ended.
    command = [sys.executable, "-P", "-m", __name__, str(port), *["--lasting"] * lasting]
    with (
        log.open("wb") as out,
        subprocess.Popen(command, stdin=subprocess.PIPE, stdout=out, stderr=out, start_new_session=True) as server,
    ):

        def wait() -> None:
            deadline = time.monotonic() + START_SECONDS
            with httpx.Client() as client:
                while server.poll() is None and time.monotonic() < deadline:
                    try:
                        client.get(f"{url}/health").raise_for_status()
                        return
                    except httpx.HTTPError:
                        time.sleep(0.1)
            raise WestphaliaError(f"Prefect's server did not start. Its output is in {log}.")

        yield wait


def _new_password() -> str:
    return f"westphalia:{secrets.token_hex(16)}"


def _lasting_password(path: Path) -> str:
    path.touch(mode=0o600)
    if not path.stat().st_size:
        path.write_text(_new_password(), encoding="ascii")
    return path.read_text(encoding="ascii").strip()


def _serve(port: int, lasting: bool) -> None:
    def leave_with_parent() -> None:
        os.read(0, 1)
        os._exit(0)

    tune_this_process()
    threading.Thread(target=leave_with_parent, daemon=True).start()
    if not lasting:
        os.environ["PREFECT_API_BLOCKS_REGISTER_ON_START"] = "false"  # Only the UI shows them, and they take 2 s.
    import uvicorn
    from prefect.server.api.server import create_app

    uvicorn.run(create_app(ephemeral=not lasting, final=True), host="127.0.0.1", port=port, log_level="error")


if __name__ == "__main__":
    _serve(int(sys.argv[1]), "--lasting" in sys.argv)
