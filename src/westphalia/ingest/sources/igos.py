"""Membership of intergovernmental organisations, from the state-year layout.

The publisher's two layouts disagree in places, and only this one is read for membership. The organisation-year
file, if it is there, gives the organisations' names and nothing else. A member whose status turns to -9 has not
been seen to leave: its spell is `censored`. A state-year without a row has no `igos_unknown`, which is how a
snapshot knows that its memberships are missing.
"""

from functools import partial

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, Text, parse, read_whole, refuse_repeats, whole
from westphalia.ingest.sheet import normalised, read_sheet
from westphalia.ingest.source import Dataset, File, Files, RawFile, Release, Source
from westphalia.ingest.spells import with_dates
from westphalia.network.conversions import Tie
from westphalia.network.variable import Values
from westphalia.references import article
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot
from westphalia.states.variables import pair_variable, state_variable

STATUS = {1: "full", 2: "associate", 3: "observer"}
NOT_IN_EXISTENCE = -1
NOT_ORGANIZATIONS = {"ccode", "year", "state", "version"}

ORGANIZATION = Node(
    name="Organization",
    meaning="An intergovernmental organisation (IGO).",
    owners=("igos",),
    key=("code",),
    own_properties=(
        Property("code", "text", "COW's abbreviation, in capitals"),
        Property("name", "text", "Full name; the code, unless the organisation-year file was loaded"),
    ),
)
MEMBER_OF = Relationship(
    name="MEMBER_OF",
    meaning="Consecutive years of one status in an IGO. Years before 1965 are partly imputed by the publisher.",
    owners=("igos",),
    start=schema.STATE,
    end=ORGANIZATION,
    key=("from_year",),
    properties=(
        *schema.SPELL,
        Property("censored", "flag", "The next year's status is unknown, so this is no known exit"),
        Property("status", "text", "`full`, `associate` or `observer`"),
    ),
)


def read(files: Files) -> Dataset:
    file = files["members"]
    sheet = read_whole(file, ["ccode", "year"])
    codes = [name for name in sheet.cells if name not in NOT_ORGANIZATIONS]
    cell = whole(NOT_IN_EXISTENCE, max(STATUS), cow.UNKNOWN)
    rows = parse(sheet, {"ccode": CCODE, "year": whole(cow.FIRST_YEAR, file.year_limit)} | dict.fromkeys(codes, cell))
    refuse_repeats(file.name, rows, "ccode", "year")
    rows = rows.sort_values(["ccode", "year"])
    coverage = file.coverage(cow.FIRST_YEAR, rows["year"].max())
    names = _names(files["names"]) if "names" in files else {}
    organizations = pd.DataFrame({"code": [code.upper() for code in codes]})
    organizations["name"] = [names.get(code, code.upper()) for code in codes]
    spells = _spells(rows[["ccode", "year"]], rows[codes].to_numpy(), organizations["code"])
    tables = (
        Table(ORGANIZATION, organizations),
        Table(schema.STATE_YEAR, rows[["ccode", "year"]].assign(igos_unknown=rows[codes].isna().sum(axis=1))),
        Table(MEMBER_OF, with_dates(spells).assign(ongoing=spells["to_year"] == coverage.last)),
    )
    return Dataset(tables, file.version, coverage, len(rows))


def _spells(state_years: pd.DataFrame, status: np.ndarray, codes: pd.Series) -> pd.DataFrame:
    """Runs of one status down each column of `status` (state-years, organisations), sorted by state and year."""
    ccodes, years = state_years["ccode"].to_numpy(), state_years["year"].to_numpy()
    follows = ((np.diff(ccodes) == 0) & (np.diff(years) == 1))[:, None]
    edge = np.zeros((1, len(codes)), dtype=bool)
    continues = follows & (status[1:] == status[:-1])
    # Transposed, so that the starts and the ends both come by organisation and then by row.
    organization, first = np.nonzero(((status > 0) & ~np.r_[edge, continues]).T)
    _, last = np.nonzero(((status > 0) & ~np.r_[continues, edge]).T)
    return pd.DataFrame(
        {
            "start_ccode": ccodes[first],
            "end_code": codes.to_numpy()[organization],
            "from_year": years[first],
            "to_year": years[last],
            "status": pd.Series(status[first, organization]).map(STATUS),
            "censored": np.r_[follows & np.isnan(status[1:]), edge][last, organization],
        }
    )


def _names(file: RawFile) -> dict[str, str]:
    columns = {"ioname": Text(), "longorgname": Text(optional=True)}
    rows = parse(read_sheet(file.path, columns, encoding="mac_roman"), columns).dropna()
    return dict(zip(rows["ioname"].map(normalised), rows["longorgname"], strict=True))


def _memberships(snapshot: StateSnapshot) -> Values:
    """(states, organisations): 1 for a full member, and a row of NaN for a state-year that is not coded."""
    spells = snapshot.spells(MEMBER_OF.name)
    full = spells["status"] == "full"
    columns, organizations = pd.factorize(spells["end_code"][full])
    member = np.zeros((len(snapshot), max(len(organizations), 1)), dtype=np.float32)
    member[spells["i"][full], columns] = 1
    member[np.isnan(snapshot.numbers(UNKNOWN_STATUS.name))] = np.nan
    return member


def _shared(snapshot: StateSnapshot) -> Values:
    """A matrix product, by counting bits: BLAS would leave its threads spinning on the cores that write the panel."""
    member = _memberships(snapshot)
    shared = np.zeros((len(snapshot),) * 2, dtype=np.float32)
    bits = np.packbits(np.pad(member == 1, ((0, 0), (0, -member.shape[1] % 64))), axis=1)
    for word in bits.view(np.uint64).T:
        shared += np.bitwise_count(word[:, None] & word)
    uncoded = np.isnan(member[:, 0])
    shared[uncoded] = shared[:, uncoded] = np.nan
    return shared


def _overlap(snapshot: StateSnapshot) -> Values:
    """Jaccard's index. The diagonal of the shared counts has each state's own."""
    shared = snapshot.unmasked(SHARED).astype(np.float64)
    return shared / np.maximum(np.add.outer(shared.diagonal(), shared.diagonal()) - shared, 1)


def _distance(snapshot: StateSnapshot) -> Values:
    """Two states without any membership are alike."""
    belongs = snapshot.unmasked(SHARED).diagonal()
    return np.where(np.add.outer(belongs, belongs) == 0, 0, 1 - _overlap(snapshot))


UNKNOWN_STATUS = state_variable(
    "igos_unknown",
    "integer",
    "IGOs in which its status is unknown; missing where the IGO file has no row for the state-year",
    "organisations",
    source="igos",
    role="covariate",
    theme="organizations",
)
_igo = partial(
    pair_variable,
    source="igos",
    role="covariate",
    theme="organizations",
    reads=Reads((UNKNOWN_STATUS.name,), (MEMBER_OF.name,)),
)
SHARED = _igo(
    "shared_igos",
    "integer",
    "IGOs in which both are known to be full members; partly imputed before 1965",
    "organisations",
    values=_shared,
)
VARIABLES = (
    UNKNOWN_STATUS,
    SHARED,
    _igo(
        "igo_overlap",
        "float",
        "The share of the two states' IGOs that both belong to",
        "0 to 1",
        values=_overlap,
        listed="by name",
    ),
    _igo(
        "igo_distance",
        "float",
        "The share that only one belongs to",
        "0 to 1",
        values=_distance,
        is_distance=True,
        listed="by name",
    ),
)


SOURCE = Source(
    name="igos",
    title="Intergovernmental Organizations",
    terms=cow.TERMS,
    references=[
        article(
            "pevehouse2020igo",
            "Jon C. W. Pevehouse and Timothy Nordstrom and Roseanne W. McManus and Anne Spencer Jamison",
            2020,
            "Tracking Organizations in the World: The Correlates of War IGO Version 3.0 Datasets",
            "Journal of Peace Research 57(3): 492–503",
        )
    ],
    coverage="1816–2014",
    files={
        "members": File(
            "state_year_formatv3.csv",
            r"state_year_formatv?(?P<version>\d+)",
            {"3": Release(15_557, 2014)},
            f"{cow.UPLOADS}/state_year_formatv3.zip",
        ),
        "names": File(
            "igo_year_formatv3.csv",
            r"igo_year_formatv?(?P<version>\d+)",
            {"3": Release(19_335, 2014)},
            f"{cow.UPLOADS}/igo_year_formatv3.zip",
            optional=True,
        ),
    },
    read=read,
    elements=[ORGANIZATION, MEMBER_OF],
    variables=VARIABLES,
    ties=[Tie("igo", (SHARED,), order=4)],
)
