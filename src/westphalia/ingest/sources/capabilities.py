"""National Material Capabilities: the composite index and its six components.

-9 is missing. The index is the publisher's, whose yearly total is not always 1. Military spending is in pounds to
1913 and in dollars from 1914, and is not converted.
"""

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.references import Reference, article
from westphalia.schema.table import Table

COMPONENTS = ("milex", "milper", "irst", "pec", "tpop", "upop")


def read(files: Files) -> Dataset:
    file = files["capabilities"]
    columns = {
        "ccode": CCODE,
        "year": whole(cow.FIRST_YEAR, file.year_limit),
        "cinc": Number(0, 1, missing=(cow.UNKNOWN,)),
    }
    rows = read_table(file, columns | dict.fromkeys(COMPONENTS, Number(0, missing=(cow.UNKNOWN,))))
    refuse_repeats(file.name, rows, "ccode", "year")
    coverage = file.coverage(cow.FIRST_YEAR, rows["year"].max())
    return Dataset([Table(schema.STATE_YEAR, rows)], ".".join(file.version), coverage, len(rows))


SOURCE = Source(
    name="capabilities",
    title="National Material Capabilities",
    terms=cow.TERMS,
    references=[
        Reference(
            "incollection",
            "singer1972capability",
            "J. David Singer and Stuart Bremer and John Stuckey",
            1972,
            "Capability Distribution, Uncertainty, and Major Power War, 1820–1965",
            {"booktitle": "Peace, War, and Numbers", "editor": "Bruce Russett", "publisher": "Sage", "pages": "19–48"},
        ),
        article(
            "singer1987reconstructing",
            "J. David Singer",
            1987,
            "Reconstructing the Correlates of War Dataset on Material Capabilities of States, 1816–1985",
            "International Interactions 14: 115–132",
        ),
    ],
    coverage="1816–2022",
    files={
        "capabilities": File(
            "NMC-70-abridged.csv",
            r"NMC-(?P<version>\d\d)-abridged",
            {"70": Release(17_121, 2022), "60": Release(15_951, 2016)},
            f"{cow.UPLOADS}/NMCv7.zip",
            archive=r"NMCv\d+|NMC-v\d+-abridged|NMC_Documentation-[\d.]+",
        )
    },
    read=read,
)
