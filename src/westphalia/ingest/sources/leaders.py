"""Who led each state: Archigos to 2015, continued by the Political Leaders' Affiliation Database (PLAD).

Both name the effective head of government, by Gleditsch and Ward's states. PLAD has no state numbers, only Archigos's
abbreviations, and gives no Archigos id to one who returns to office after 2015. It is read only from where Archigos
ends. A successor may start on the day that the last leader ends.
"""

import re
from functools import partial

import pandas as pd

from westphalia import schema
from westphalia.ingest.columns import CCODE, Columns, Text, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.source import TABULAR, Dataset, Erratum, File, Files, RawFile, Release, Source, Terms
from westphalia.ingest.spells import parsed_dates, with_dates
from westphalia.references import Reference, article
from westphalia.schema.elements import Node, Property, Relationship
from westphalia.schema.table import Table
from westphalia.states import crosswalk, leaders
from westphalia.states.variables import GraphVariable
from westphalia.states.years import Years
from westphalia.words import some

PLAD_DOI = "10.7910/DVN/YUS575"
FIRST_YEAR = 1875
UNKNOWN = -999
SERBIA = {340: 345}
"""Gleditsch and Ward's code, and COW's."""
IN_OFFICE = "still in office"
ENTRIES = {"regular": "regular", "irregular": "irregular", "foreign imposition": "foreign", "unknown": None}
EXITS = {
    **{word: word for word in ("regular", "irregular", "foreign", "natural death", "suicide")},
    **{"retired due to ill health": "ill health", "assassination": "irregular", "unknown": None, IN_OFFICE: None},
}
"""Archigos counts an assassination as irregular."""
COMMON: Columns = {
    **dict.fromkeys(["leader", "gender", "startdate", "enddate", "entry", "exit"], Text()),
    "yrborn": whole(1700, 2100, UNKNOWN),
}
ERRATA = (
    Erratum(
        "Archigos gives Carl Bildt the id of Gillis Bildt, who led Sweden a century earlier.",
        {"obsid": "SWD-1991"},
        {"leadid": "SWD-1991"},
    ),
    Erratum(
        "Archigos has King Salman of Saudi Arabia die on its last day.",
        {"obsid": "SAU-2015", "exit": "Natural Death"},
        {"exit": IN_OFFICE},
    ),
    Erratum("PLAD spells one entry `Reguar`.", {"entry": "Reguar"}, {"entry": "Regular"}),
    *(
        Erratum(f"In PLAD, {reason}.", {"plad_id": spell, column: wrong}, {column: right})
        for reason, spell, column, wrong, right in (
            ("Kurz leads Austria beside his successor in 2021", "AUS_2020_1", "enddate", "06dec2021", "11oct2021"),
            ("Babiš leaves a year before Fiala succeeds him", "CZR_2017_1", "enddate", "17dec2020", "17dec2021"),
            (
                "Henry begins a year after Joseph leaves Haiti to him",
                "HAI_2021_2",
                "startdate",
                "20jul2022",
                "20jul2021",
            ),
            ("Löfven leaves a year after Andersson succeeds him", "SWD_2014_1", "enddate", "30nov2022", "30nov2021"),
            ("Goïta of Mali is born in both 1980 and 1983", "MLI_2021_1", "yrborn", 1980, 1983),
            (
                "Dahal of Nepal is not known as Archigos's Prachanda",
                "NEP_2016_1",
                "leader",
                "Dahal",
                "Dahal (Prachanda)",
            ),
        )
    ),
)

LEADER = Node(
    name="Leader",
    meaning="A person who was the effective head of a state's government.",
    owners=("leaders",),
    once_loaded=True,
    key=("leader_id",),
    own_properties=(
        Property("leader_id", "text", "Archigos's `leadid`, or for a newcomer after 2015 the first `plad_id`"),
        Property("name", "text", "As the source first spells it; often the family name alone"),
        Property("born", "integer", "Year of birth"),
        Property("female", "flag", "The leader is a woman"),
    ),
)
LED = Relationship(
    name="LED",
    meaning="A spell in office. It may begin before the state is in the system.",
    owners=("leaders",),
    once_loaded=True,
    start=LEADER,
    end=schema.STATE,
    key=("from_year",),
    properties=(
        *schema.DATED_SPELL,
        Property("entry", "text", "How it began: `regular`, `irregular` or `foreign`; missing if unknown"),
        Property(
            "exit", "text", "How it ended: the same, `natural death`, `ill health` or `suicide`; missing if unknown"
        ),
        Property("continues", "flag", "It only carries a spell over to unified Germany or Yemen"),
    ),
)


def read(files: Files) -> Dataset:
    file = files["archigos"]
    spells = _read(file, "obsid", {"leadid": Text(), "ccode": CCODE})
    rows, last_year = len(spells), file.coverage(FIRST_YEAR, spells["end_date"].max().year).last
    version, references, notes = f"Archigos {file.version}", [ARCHIGOS], []
    if plad := files.get("plad"):
        later = _read(plad, "plad_id", {"archigos_id": Text(optional=True), "idacr": Text()})
        codes = dict(zip(spells["obsid"].str.partition("-")[0], spells["ccode"], strict=True))
        if strangers := sorted(set(later["idacr"]) - set(codes)):
            notes.append(f"Left out of PLAD, as Archigos has no such state: {some(strangers)}.")
        spells = _continued(spells, later.assign(ccode=later["idacr"].map(codes)).dropna(subset="ccode"), last_year)
        rows += len(later)
        last_year = max(last_year, (later["end_date"].max() + pd.Timedelta(days=1)).year - 1)
        version += f", {plad.path.stem.replace('_', ' ')}"
        references.append(PLAD)
    else:
        notes.append(f"Leaders end in {last_year}, as PLAD's file is not there.")
    people = spells.sort_values("start_date", kind="stable").groupby("leadid")[["leader", "yrborn", "female"]].first()
    nodes = people.rename(columns={"leader": "name", "yrborn": "born"}).reset_index(names="leader_id")
    tables = Table(LEADER, nodes), Table(LED, _led(_by_cow_state(spells)))
    return Dataset(tables, version, Years(FIRST_YEAR, last_year), rows, notes, references)


def _read(file: RawFile, key: str, more: Columns) -> pd.DataFrame:
    rows = read_table(file, {key: Text(), **COMMON, **more}, ERRATA)
    refuse_repeats(file.name, rows, key)
    words = {column: rows[column].str.casefold() for column in ("entry", "exit", "gender")}
    for column, allowed in (("entry", ENTRIES), ("exit", EXITS), ("gender", ("m", "f"))):
        refuse(file.name, ~words[column].isin(allowed), column, f"it is none of {', '.join(allowed)}")
    spells = rows.assign(
        # R wrote <U+021B> for a letter that it could not.
        leader=rows["leader"].str.replace(r"<U\+([0-9A-F]{4})>", lambda code: chr(int(code[1], 16)), regex=True),
        start_date=parsed_dates(file.name, rows["startdate"]),
        end_date=parsed_dates(file.name, rows["enddate"]),
        entry=words["entry"].map(ENTRIES),
        exit=words["exit"].map(EXITS),
        ongoing=words["exit"] == IN_OFFICE,
        female=words["gender"] == "f",
    )
    refuse(file.name, spells["start_date"] > spells["end_date"], "enddate", "the spell ends before it starts")
    return spells


def _continued(archigos: pd.DataFrame, plad: pd.DataFrame, last_year: int) -> pd.DataFrame:
    """Each state's last spell in Archigos ends as PLAD says, and PLAD's later spells follow it."""
    spells = archigos.sort_values(["start_date", "end_date"]).reset_index(drop=True)
    # Archigos stops at the end of 2014 for a few states, and lacks the last leader of a few more.
    last = spells[spells["end_date"].dt.year >= last_year - 1].drop_duplicates("ccode", keep="last")
    last = last.reset_index(names="row").set_index("ccode")
    later = plad.join(last[["row", "leadid", "end_date", "ongoing"]].add_prefix("last_"), on="ccode", how="inner")
    later = later[later["end_date"] > later["last_end_date"]].sort_values(["start_date", "end_date"])
    later = later.assign(leadid=_identified(later, archigos))
    is_same = (later["leadid"] == later["last_leadid"]) & (later["start_date"] < later["last_end_date"])
    for spell in later.drop_duplicates("ccode").itertuples():
        if is_same[spell.Index]:
            spells.loc[spell.last_row, ["end_date", "exit", "ongoing"]] = spell.end_date, spell.exit, spell.ongoing
        elif spell.last_ongoing:
            spells.loc[spell.last_row, ["end_date", "ongoing"]] = min(spell.last_end_date, spell.start_date), False
    return pd.concat([spells, later[~is_same]], ignore_index=True)


def _identified(plad: pd.DataFrame, archigos: pd.DataFrame) -> list[str]:
    """Without an Archigos id, a leader is an earlier one of that state with the same year of birth and a same name."""

    def marks(ccode: int, born: float, name: str) -> list[tuple[int, float, str]]:
        return [(ccode, born, word) for word in re.findall(r"\w{3,}", name.casefold())]

    people = {mark: row.leadid for row in archigos.itertuples() for mark in marks(row.ccode, row.yrborn, row.leader)}
    archigos_ids, ids = set(archigos["leadid"]), []
    for row in plad.itertuples():
        leaders_marks = marks(row.ccode, row.yrborn, row.leader)
        earlier = next((people[mark] for mark in leaders_marks if mark in people), row.plad_id)
        ids.append(row.archigos_id if row.archigos_id in archigos_ids else earlier)
        people |= dict.fromkeys(leaders_marks, ids[-1])
    return ids


def _by_cow_state(spells: pd.DataFrame) -> pd.DataFrame:
    """Kohl and Saleh each lead two of COW's states, so their spells are cut at the unification."""
    spells = spells.assign(ccode=spells["ccode"].astype(int).replace(SERBIA))
    day = pd.to_datetime(spells["ccode"].map(crosswalk.UNIFICATION_DAYS))
    is_after, is_cut = spells["start_date"] >= day, (spells["start_date"] < day) & (day <= spells["end_date"])
    unified = spells.assign(ccode=spells["ccode"].map(crosswalk.UNIFIED))
    parts = [
        spells[~(is_after | is_cut)],
        spells.assign(end_date=day - pd.Timedelta(days=1), exit=None, ongoing=False)[is_cut],
        unified[is_after],
    ]
    carried_over = unified.assign(start_date=day, continues=True)[is_cut]
    return pd.concat([*(part.assign(continues=False) for part in parts), carried_over], ignore_index=True)


def _led(spells: pd.DataFrame) -> pd.DataFrame:
    """An open spell has only the year of its end, as in every source."""
    start, end = spells["start_date"], spells["end_date"]
    led = spells[["start_date", "ongoing", "entry", "exit", "continues"]].assign(
        start_leader_id=spells["leadid"],
        end_ccode=spells["ccode"],
        from_year=start.dt.year,
        start_month=start.dt.month,
        to_year=end.dt.year,
        end_month=end.dt.month.mask(spells["ongoing"]),
        end_date=end.mask(spells["ongoing"]),
    )
    return with_dates(led)


def _of_last_leader(name: str, column: str, about: Property) -> GraphVariable:
    return GraphVariable(
        name=name,
        meaning=f"The year's last leader: {about.meaning[0].lower()}{about.meaning[1:]}",
        level="unit",
        kind="flag" if about.kind == "flag" else "float" if about.kind == "float" else "integer",
        unit=about.unit,
        source="leaders",
        role="covariate",
        theme="regime",
        listed="by name",
        reads=leaders.READS,
        values=partial(leaders.of_last_leader, column=column),
    )


VARIABLES = [
    _of_last_leader(f"leader_{column}", column, leaders.COLUMNS[column])
    for column in ("tenure", "age", "irregular_entry", "is_new")
]
ARCHIGOS = article(
    "goemans2009archigos",
    "Henk E. Goemans and Kristian Skrede Gleditsch and Giacomo Chiozza",
    2009,
    "Introducing Archigos: A Dataset of Political Leaders",
    "Journal of Peace Research 46(2): 269–283",
)
PLAD = Reference(
    "techreport",
    "bomprezzi2025wedded",
    "Bomprezzi and Dreher and Fuchs and Hailer and Kammerlander "
    "and Kaplan and Marchesi and Masi and Robert and Unfried",
    2025,
    "Wedded to Prosperity? Informal Influence and Regional Favoritism",
    {"institution": "CEPR Discussion Paper 18878"},
)


SOURCE = Source(
    name="leaders",
    title="Political leaders (Archigos and PLAD)",
    terms=Terms(
        "Archigos and PLAD", f"Cite both. Archigos states no licence; for PLAD's see https://doi.org/{PLAD_DOI}"
    ),
    references=[ARCHIGOS, PLAD],
    coverage="1875–2023; without PLAD to 2015",
    files={
        "archigos": File(
            "1March_Archigos_4.1.txt",
            r"(?:1March_)?Archigos_(?P<version>\d+\.\d+)(?:_stata14)?",
            {"4.1": Release(3409, 2015)},
            "http://ksgleditsch.com/data/1March_Archigos_4.1.txt",
            suffixes=(*TABULAR, ".dta"),
        ),
        "plad": File(
            "PLAD_April_2024.xls",
            r"PLAD_[a-z]+_\d{4}",
            {"": Release(1334)},
            f"https://dataverse.harvard.edu/api/access/dataset/:persistentId/?persistentId=doi:{PLAD_DOI}",
            suffixes=(".xls", ".xlsx", ".csv", ".tsv", ".txt", ".tab", ".dta"),
            optional=True,
            recency=lambda file: re.findall(r"\d{4}", file.name),
            rolling=True,
        ),
    },
    read=read,
    elements=[LEADER, LED],
    variables=VARIABLES,
    errata=ERRATA,
)
