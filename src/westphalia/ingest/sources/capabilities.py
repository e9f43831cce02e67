"""National Material Capabilities: the composite index and its six components.

-9 is missing. The index is the publisher's, whose yearly total is not always 1. Military spending is in pounds to
1913 and in dollars from 1914, and is not converted.
"""

from functools import partial

import numpy as np

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Number, read_table, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source
from westphalia.network.variable import Values, combined
from westphalia.references import Reference, article
from westphalia.schema.table import Table
from westphalia.states.variables import state_variable, weak_link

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


def _weaker_over_stronger(cinc: Values) -> Values:
    return _ratio(np.minimum.outer(cinc, cinc), np.maximum.outer(cinc, cinc))


def _ratio(above: Values, below: Values) -> Values:
    return above / np.where(below == 0, np.nan, below)


_capability = partial(state_variable, source="capabilities", role="covariate", theme="power")
CINC = _capability("cinc", "float", "Composite index of national capability", "share of the world", listed="default")
PERSONNEL = _capability("milper", "float", "Military personnel", "thousands")
POPULATION = _capability("tpop", "float", "Population, by Correlates of War", "thousands")
_UNDER_ARMS = combined(
    "militarization", "The share of people under arms", _ratio, PERSONNEL, POPULATION, unit="0 to 1", theme="arms"
)
VARIABLES = (
    CINC,
    _capability("milex", "float", "Military spending", "thousand pounds to 1913, then thousand dollars"),
    PERSONNEL,
    _capability("irst", "float", "Iron and steel production", "thousand tons"),
    _capability("pec", "float", "Primary energy consumption", "thousand coal-ton equivalents"),
    POPULATION,
    _capability(
        "upop",
        "float",
        "Urban population: in cities above 100,000 to 2001, in agglomerations above 300,000 from 2002",
        "thousands",
    ),
    combined(
        "capability_ratio",
        "The weaker state's cinc over the stronger's",
        _weaker_over_stronger,
        CINC,
        level="pair",
        unit="0 to 1",
    ),
    weak_link(_UNDER_ARMS, "The lower share of people under arms"),
)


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
    variables=VARIABLES,
)
