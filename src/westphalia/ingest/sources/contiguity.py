"""Direct contiguity between states, by land and across up to 400 miles of water.

Dates are months, written YYYYMM. December of the last year is the end of the data, not of the border.
"""

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.ingest.spells import pair, with_dates
from westphalia.references import article
from westphalia.schema.table import Table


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
    return Dataset([Table(schema.CONTIGUOUS, with_dates(spells))], f"{rows['version'].max():g}", coverage, len(rows))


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
)
