"""Direct contiguity between states, by land and across up to 400 miles of water.

Dates are months, written YYYYMM. December of the last year is the end of the data, not of the border.
"""

from functools import partial

import numpy as np

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.ingest.sources.states import EITHER_MAJOR
from westphalia.ingest.spells import pair, with_dates
from westphalia.network.as_of import Lags, as_of
from westphalia.network.conversions import Tie
from westphalia.network.variable import Values, derived
from westphalia.references import article
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

CONTIGUOUS = Relationship(
    name="CONTIGUOUS",
    meaning="Historical direct contiguity. The source gives months, not days.",
    owners=("contiguity",),
    start=schema.STATE,
    end=schema.STATE,
    symmetric=True,
    key=("from_year",),
    properties=(
        *schema.DATED_SPELL,
        Property("type", "integer", "1 land or river; 2 to 5 up to 12, 24, 150 and 400 miles of water"),
    ),
)


def read(files: Files) -> Dataset:
    file = files["contiguity"]
    month = whole(cow.FIRST_YEAR * 100 + 1, file.year_limit * 100 + 12)
    columns = {"statelno": CCODE, "statehno": CCODE, "conttype": whole(1, 5), "begin": month, "end": month}
    rows = read_table(file, columns | {"version": Number(0)})
    for column in ("begin", "end"):
        refuse(
            file.name,
            ~(rows[column] % 100).between(1, 12),
            column,
            "it is not a year and a month, as in 194508",
        )
    refuse(file.name, rows["begin"] > rows["end"], "end", "the spell ends before it starts")
    refuse_repeats(file.name, rows, "statelno", "statehno", "begin")
    # The name of this file carries no version, so the data say where they end.
    coverage = file.coverage(cow.FIRST_YEAR, rows["end"].max() // 100)
    ongoing = rows["end"] == coverage.last * 100 + 12
    last = rows["end"] == rows["end"].max()
    refuse(file.name, last & (last.sum() == 1), "end", "no other border lasts this long")
    spells = pair(file.name, rows, "statelno", "statehno").assign(
        type=rows["conttype"],
        from_year=rows["begin"] // 100,
        start_month=rows["begin"] % 100,
        to_year=rows["end"] // 100,
        end_month=(rows["end"] % 100).mask(ongoing),
        ongoing=ongoing,
    )
    return Dataset([Table(CONTIGUOUS, with_dates(spells))], f"{rows['version'].max():g}", coverage, len(rows))


def _borders(snapshot: StateSnapshot) -> Matrices:
    spells, blank = snapshot.spells(CONTIGUOUS.name), snapshot.blank("contiguity")
    closeness = highest(blank, spells, 6 - spells["type"])
    closest = np.where(closeness > 0, 6 - closeness, closeness)
    return {"contiguity": closest, "land_contiguity": highest(blank, spells, spells["type"] == 1)}


def _relevant(snapshot: StateSnapshot) -> Values:
    """After the contiguity data end, their last year stands in."""
    covered = snapshot.history.coverage.get(CONTIGUITY.source)
    lags = Lags(covariates=max(snapshot.year - covered.last, 0) if covered else 0, outcomes=0)
    return np.where(snapshot.unmasked(EITHER_MAJOR) == 1, 1, np.sign(as_of(snapshot, CONTIGUITY, lags)))


_border = partial(
    pair_variable,
    source="contiguity",
    role="covariate",
    theme="geography",
    reads=Reads(relationships=(CONTIGUOUS.name,)),
    matrices=_borders,
)
CONTIGUITY = _border(
    "contiguity", "integer", "The year's closest: 0 none, 1 land, 2 to 5 ever wider water", is_code=True
)
LAND = _border("land_contiguity", "flag", "The two share a land or river border")
RELEVANT = derived(
    "relevant", "Politically relevant: contiguous, or with a major power", LAND, EITHER_MAJOR, values=_relevant
)


SOURCE = Source(
    name="contiguity",
    title="Direct Contiguity",
    terms=cow.TERMS,
    references=[
        article(
            "stinnett2002contiguity",
            "Douglas M. Stinnett and Jaroslav Tir and Philip Schafer and Paul F. Diehl and Charles Gochman",
            2002,
            "The Correlates of War Project Direct Contiguity Data, Version 3",
            "Conflict Management and Peace Science 19(2): 58–66",
        )
    ],
    coverage="1816–2016",
    files={
        "contiguity": File(
            "contdir.csv",
            "contdir",
            {"": Release(847)},
            f"{cow.UPLOADS}/DirectContiguity320.zip",
            archive=r"DirectContiguity\d+",
        )
    },
    read=read,
    elements=[CONTIGUOUS],
    variables=[RELEVANT, CONTIGUITY, LAND],
    ties=[Tie("contiguity", (CONTIGUITY, LAND), order=1)],
)
