"""Whether a write fits on the disk. One that fills it stops Neo4j until it is restarted, so it is refused before."""

import shutil
from pathlib import Path

from westphalia.errors import WestphaliaError

MEGABYTE = 10**6
RESERVE = 32 * MEGABYTE
"""Always left free: for indexes, for Neo4j's own records, and for a recovery."""
LOG_PER_STORED_BYTE = 3
"""The transaction log holds each record as it was and as it is, and a header."""
LONGEST_LOG = 600 * MEGABYTE
"""Checkpoints drop the log of earlier transactions, so that of a long write stops growing."""


def is_ample(folder: Path) -> bool:
    """Whether the disk takes any one transaction that the default heap can hold, so that none need be weighed."""
    return shutil.disk_usage(folder).free > 10_000 * MEGABYTE


def require_room(folder: Path, stored_bytes: int = 0) -> None:
    """Refuse, unless the disk of `folder` can take a store that grows by `stored_bytes`, and the log of that."""
    needed = RESERVE + stored_bytes + min(LOG_PER_STORED_BYTE * stored_bytes, LONGEST_LOG)
    free = shutil.disk_usage(folder).free
    if free < needed:
        raise WestphaliaError(
            f"The disk that holds {folder} is too full: {free // MEGABYTE:,} MB are free, and Neo4j needs about "
            f"{needed // MEGABYTE + 1:,} MB for this. Nothing is lost. Free some space, and try again."
        )
