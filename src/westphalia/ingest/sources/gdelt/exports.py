"""One of GDELT 1.0's daily exports, reduced to counts by pair of country codes and CAMEO class.

An export holds what was added that day, and a few percent of that is dated a month, a year or ten years before.
Only the events of the export's own month count, so an anniversary is not news and a finished month never changes.
"""

import io
import zipfile
import zlib
from datetime import date
from typing import IO

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from westphalia.errors import WestphaliaError
from westphalia.ingest.limits import check_bytes

CLASSES = ("verbal_cooperation", "material_cooperation", "verbal_conflict", "material_conflict")
"""CAMEO's quad classes 1 to 4."""
PAIR = ["actor1", "actor2"]
WIDTH = 58
_COLUMNS = {1: "day", 5: "actor1", 7: "country1", 15: "actor2", 17: "country2", 29: "quad"}
_WITHOUT_COUNTRY = ("ROU", "ROM", "SVN", "BIH", "MNE", "MTN", "TWN")
"""Actors' codes that may begin with a state, although GDELT leaves their country empty."""
MISSHAPEN = 0.001
"""The share of rows that may have another number of cells, as after a tab in an article's address."""


def name_of(day: date) -> str:
    return f"{day:%Y%m%d}.export.CSV"


def reduce_zip(content: bytes, day: date) -> pd.DataFrame:
    """As `reduce`, unpacking as it goes."""
    try:
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            (member,) = archive.infolist()
            check_bytes(member.filename, member.file_size)
            with archive.open(member) as text:
                return reduce(text, day)
    except (zipfile.BadZipFile, zlib.error, EOFError, ValueError):
        raise WestphaliaError("it is not a whole zip of one export") from None


def reduce(text: IO[bytes], day: date) -> pd.DataFrame:
    """The number of events of each of `CLASSES`, indexed by the country codes of the actor and of the target."""
    events = _events(text, name_of(day))
    # By year within the century and month, as the first exports of 2020 date their events 1920.
    of_month = events["day"].to_numpy() // 100 % 10_000 == int(f"{day:%y%m}")
    if not of_month.any():
        raise WestphaliaError(f"{name_of(day)} has no event of {day:%B %Y}.")
    countries = [_country(events[f"country{side}"], events[f"actor{side}"]) for side in (1, 2)]
    rows = pa.table([*countries, events["quad"]], names=[*PAIR, "quad"]).filter(of_month)
    rows = rows.filter(pc.field("actor1") != pc.field("actor2"))  # Which also drops those that lack either.
    counts = rows.group_by([*PAIR, "quad"]).aggregate([([], "count_all")]).to_pandas()
    by_class = counts.set_index([*PAIR, "quad"])["count_all"].unstack(fill_value=0)
    return by_class.reindex(columns=[1, 2, 3, 4], fill_value=0).set_axis(list(CLASSES), axis=1)


def _events(text: IO[bytes], name: str) -> pa.Table:
    from pyarrow import csv

    misshapen: list[int] = []

    def skip(row: csv.InvalidRow) -> str:
        misshapen.append(row.number)
        return "skip"

    types = dict.fromkeys(_COLUMNS.values(), pa.string()) | {"day": pa.int32(), "quad": pa.int8()}
    try:
        events = csv.read_csv(
            text,
            csv.ReadOptions(column_names=[_COLUMNS.get(at, str(at)) for at in range(WIDTH)], use_threads=False),
            csv.ParseOptions(delimiter="\t", quote_char=False, invalid_row_handler=skip),
            csv.ConvertOptions(include_columns=list(types), column_types=types, strings_can_be_null=True),
        )
    except pa.ArrowInvalid as error:
        raise WestphaliaError(f"{name} is not as GDELT publishes it: {error}.") from None
    if len(misshapen) > MISSHAPEN * len(events):
        raise WestphaliaError(
            f"{name}, row {misshapen[0]}: it does not have the {WIDTH} cells, with tabs between them, of a GDELT 1.0 "
            "daily export. Use the file as it was downloaded."
        )
    if misshapen and misshapen[-1] >= len(events) + len(misshapen):
        raise WestphaliaError(f"{name} is cut short: its last row is not whole. Download it again.")
    events = events.filter(pc.field("day").is_valid())
    if not pc.all(pc.is_in(events["quad"], pa.array([1, 2, 3, 4], pa.int8())), min_count=0).as_py():
        raise WestphaliaError(f"{name} has an event whose class, in column 30, is not 1, 2, 3 or 4.")
    return events


def _country(countries: pa.ChunkedArray, actors: pa.ChunkedArray) -> pa.ChunkedArray:
    beginnings = pc.utf8_slice_codeunits(actors, 0, 3)
    implied = pc.if_else(pc.is_in(beginnings, pa.array(_WITHOUT_COUNTRY)), beginnings, None)
    return pc.coalesce(pc.utf8_trim_whitespace(countries), implied)
