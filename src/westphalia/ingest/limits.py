"""How large an input may be. The largest real table is COW's trade, and the largest map the unsimplified sea zones."""

import zipfile
from pathlib import Path

from westphalia.errors import WestphaliaError

FILE_BYTES = 1024 * 2**20
"""Any file, packed or unpacked."""
TABLE_BYTES = 256 * 2**20
"""A table, which takes many times its size in memory."""
TABLE_CELLS = 50_000_000
"""A Parquet file, whose size says little of what it holds."""


def check_bytes(name: str, size: int, limit: int | None = None) -> None:
    limit = limit or FILE_BYTES
    if size > limit:
        raise WestphaliaError(f"{name} holds {size:,} bytes, which is over the limit of {limit // 2**20:,} MiB.")


def check_table(path: Path) -> None:
    check_bytes(path.name, path.stat().st_size, TABLE_BYTES)
    if path.suffix.lower() == ".xlsx" and zipfile.is_zipfile(path):
        with zipfile.ZipFile(path) as workbook:
            check_bytes(f"{path.name}, unpacked,", sum(part.file_size for part in workbook.infolist()))
