"""Lending the analyses a Dask cluster, through prefect-dask."""

import logging
import pickle
import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from importlib.metadata import version
from importlib.util import find_spec
from typing import Any

from westphalia.errors import WestphaliaError
from westphalia.methods import parallel
from westphalia.settings import Settings
from westphalia.words import count

log = logging.getLogger(__name__)
PATIENCE = 60
"""Seconds without any worker."""


@contextmanager
def on_cluster(settings: Settings) -> Iterator[None]:
    """If the settings name one. It is not contacted until there is work."""
    if settings.dask_scheduler and not find_spec("prefect_dask"):
        raise WestphaliaError(
            "`dask_scheduler` needs the extra `cluster`. In the clone, run `uv sync --extra cluster`."
        )
    token = parallel.cluster.set(partial(_execute, settings) if settings.dask_scheduler else None)
    try:
        yield
    finally:
        parallel.cluster.reset(token)


def _execute(settings: Settings, work: Callable[[Any, Any], Any], shared: Any, listed: Sequence[Any]) -> list[Any]:
    """What is shared goes as a task, not as scattered data: the scheduler can redo a task that a dead worker held."""
    from westphalia.flows.server import configure_prefect
    from westphalia.methods.worker import do_piece

    configure_prefect(settings.home)
    import cloudpickle  # A network's variables hold functions that have no name to pickle them by.
    from distributed import KilledWorker
    from prefect_dask.client import PrefectDaskClient

    address = settings.dask_scheduler
    try:
        client = PrefectDaskClient(address, timeout=15, set_as_default=False)
    except (OSError, ValueError):
        raise WestphaliaError(f"No Dask scheduler answers at {address}.") from None
    with client:
        log.info("Sending %s to the cluster at %s.", count(len(listed), "piece"), address)
        packed = client.submit(bytes, cloudpickle.dumps((work, shared)), pure=False)
        futures = [
            client.submit(do_piece, packed, cloudpickle.dumps(piece), version("westphalia"), pure=False)
            for piece in listed
        ]
        staffed = time.monotonic()
        while not (all(future.done() for future in futures) or any(future.status == "error" for future in futures)):
            time.sleep(0.1)
            staffed = time.monotonic() if client.nthreads() else staffed
            if time.monotonic() - staffed > PATIENCE:
                raise WestphaliaError(f"The cluster at {address} has had no worker for {PATIENCE} s.")
        try:
            return [pickle.loads(result) for result in client.gather(futures)]
        except KilledWorker:
            raise WestphaliaError("One piece of work ended several workers. They may need more memory.") from None
