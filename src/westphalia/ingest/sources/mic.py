"""Gibler and Miller's Militarized Interstate Events, which make up their confrontations (MICs).

A row is one action of one state against another, and has no mirror. Clashes and battles have no direction: the lower
code comes first. Only the events are stored, and what they say of a pair in a year is derived. A confrontation mostly
has the number of the dispute that it corrects, but the two data sets are never mixed.
"""

from functools import partial

import numpy as np
import pandas as pd

from westphalia import schema
from westphalia.ingest import cow
from westphalia.ingest.columns import CCODE, MONTH, read_table, refuse, refuse_repeats, whole
from westphalia.ingest.source import Dataset, File, Files, Release, Source, Terms
from westphalia.ingest.spells import dated_spells
from westphalia.network.variable import Values
from westphalia.references import Reference
from westphalia.schema.elements import Property, Relationship
from westphalia.schema.table import Table
from westphalia.states.history import Arrays, History
from westphalia.states.reads import Reads
from westphalia.states.snapshot import StateSnapshot, highest
from westphalia.states.variables import Matrices, pair_variable

PAGE = "https://internationalconflict.ua.edu/data-download/"
ACTIONS = {
    1: "threat to use force",
    2: "threat to blockade",
    3: "threat to occupy territory",
    4: "threat to declare war",
    5: "threat to use CBR weapons",
    6: "threat to join war",
    7: "show of force",
    8: "alert",
    9: "nuclear alert",
    10: "mobilization",
    11: "fortify border",
    12: "border violation",
    13: "blockade",
    14: "occupation of territory",
    15: "seizure",
    16: "attack",
    17: "clash",
    19: "use of CBR weapons",
    22: "war battle",
}
UNDIRECTED = (17, 22)
DEATHS = {
    "fatalmin1": Property("actor_deaths_min", "integer", "The start's battle deaths, at least"),
    "fatalmax1": Property("actor_deaths_max", "integer", "The start's battle deaths, at most"),
    "fatalmin2": Property("target_deaths_min", "integer", "The end's battle deaths, at least"),
    "fatalmax2": Property("target_deaths_max", "integer", "The end's battle deaths, at most"),
}

ACTED_AGAINST = Relationship(
    name="ACTED_AGAINST",
    meaning="A militarized event: one state's threat, display or use of force against another, in a confrontation.",
    owners=("mic",),
    once_loaded=True,
    start=schema.STATE,
    end=schema.STATE,
    key=("confrontation", "event"),
    properties=(
        Property("confrontation", "integer", "MIC number; mostly that of the dispute which it corrects"),
        Property("event", "integer", "Its number in the confrontation, from 1 for the first"),
        *schema.DATED_SPELL,
        Property("action", "text", "Such as `show of force`, `attack` or `war battle`"),
        Property("directed", "flag", "The start acted. In a clash or a battle it merely has the lower code"),
        Property("hostility", "integer", "2 threat, 3 display, 4 force, 5 war battle"),
        *DEATHS.values(),
    ),
)


def read(files: Files) -> Dataset:
    file = files["events"]
    year, day = whole(cow.FIRST_YEAR, file.year_limit), whole(1, 31, cow.UNKNOWN)
    columns = {
        **{"micnum": whole(1, 99_999), "eventnum": whole(1, 999_999), "ccode1": CCODE, "ccode2": CCODE},
        **{"styear": year, "stmon": MONTH, "stday": day, "endyear": year, "endmon": MONTH, "endday": day},
        **{"action": whole(1, max(ACTIONS)), "hostlev": whole(2, 5), **dict.fromkeys(DEATHS, whole(0, 10**8))},
    }
    rows = read_table(file, columns)
    refuse_repeats(file.name, rows, "micnum", "eventnum")
    refuse(file.name, rows["ccode1"] == rows["ccode2"], "ccode2", "a state is paired with itself")
    refuse(file.name, ~rows["action"].isin(ACTIONS), "action", "the codebook has no such action")
    for side in "12":
        is_reversed = rows[f"fatalmax{side}"] < rows[f"fatalmin{side}"]
        refuse(file.name, is_reversed, f"fatalmax{side}", f"it is less than fatalmin{side}")
    events = dated_spells(file.name, rows, ("styear", "stmon", "stday"), ("endyear", "endmon", "endday")).assign(
        start_ccode=rows["ccode1"],
        end_ccode=rows["ccode2"],
        confrontation=rows["micnum"],
        event=rows["eventnum"],
        action=rows["action"].map(ACTIONS),
        directed=~rows["action"].isin(UNDIRECTED),
        hostility=rows["hostlev"],
        **{deaths.name: rows[column] for column, deaths in DEATHS.items()},
    )
    coverage = file.coverage(cow.FIRST_YEAR, rows["styear"].max())
    return Dataset([Table(ACTED_AGAINST, events)], file.version, coverage, len(rows))


def _deaths(events: Arrays, bound: str) -> Values:
    return (events[f"actor_deaths_{bound}"] + events[f"target_deaths_{bound}"]).astype(float)


def _confrontations(history: History) -> Arrays:
    """For each event: the `first` and `last` year of its pair in its confrontation, and whether that was `fatal`."""
    events = history.arrays(ACTED_AGAINST.name)
    ends = events["start_ccode"], events["end_ccode"]
    rows = pd.DataFrame({"first": events["from_year"], "last": events["to_year"], "deaths": _deaths(events, "min")})
    pairs = rows.groupby([events["confrontation"], np.minimum(*ends), np.maximum(*ends)], dropna=False)
    return {
        "first": pairs["first"].transform("min").to_numpy(),
        "last": pairs["last"].transform("max").to_numpy(),
        "fatal": np.sign(pairs["deaths"].transform("max").to_numpy()),
    }


def _events_of_the_year(snapshot: StateSnapshot) -> Arrays:
    """Those under way, each with what `_confrontations` says of it."""
    events = snapshot.spells(ACTED_AGAINST.name)
    return events | {name: values[events["row"]] for name, values in snapshot.history.derive(_confrontations).items()}


def _in_confrontation(snapshot: StateSnapshot) -> Matrices:
    events, blank = snapshot.derive(_events_of_the_year), snapshot.blank("mic")
    onset = events["first"] == snapshot.year
    return {
        "mic_onset": highest(blank, events, onset),
        "mic_ongoing": highest(blank, events, 1),
        "mic_fatal_onset": highest(blank, events, np.where(onset, events["fatal"], 0)),
        "mic_hostility": highest(blank, events, events["hostility"]),
    }


def _deaths_in_the_year(snapshot: StateSnapshot, bound: str) -> Values:
    events, totals = snapshot.derive(_events_of_the_year), np.zeros((len(snapshot),) * 2)
    begun = np.where(events["from_year"] == snapshot.year, _deaths(events, bound), 0)
    np.add.at(totals, (events["i"], events["j"]), begun)
    return totals + totals.T + snapshot.derive(_in_confrontation)["mic_ongoing"] * 0


def _years_until_over(snapshot: StateSnapshot, first: str, last: str) -> Values:
    """For what begins in the year, whose deaths are known only when it ends."""
    events = snapshot.derive(_events_of_the_year)
    years = np.where(events[first] == snapshot.year, events[last] - snapshot.year, 0)
    return highest(np.zeros((len(snapshot),) * 2), events, years)


_outcome = partial(
    pair_variable,
    source="mic",
    role="outcome",
    theme="conflict",
    listed="all",
    reads=Reads(relationships=(ACTED_AGAINST.name,)),
)
VARIABLES = (
    _outcome("mic_onset", "flag", "The first event between the two in a confrontation", matrices=_in_confrontation),
    _outcome("mic_ongoing", "flag", "A militarized event between the two is under way", matrices=_in_confrontation),
    _outcome(
        "mic_fatal_onset",
        "flag",
        "A confrontation begins in which events between the two will cost lives",
        matrices=_in_confrontation,
        delay=partial(_years_until_over, first="first", last="last"),
    ),
    _outcome(
        "mic_hostility",
        "integer",
        "The highest level of the year's events: 0 none, 2 threat, 3 display, 4 force, 5 war battle",
        matrices=_in_confrontation,
    ),
    *(
        _outcome(
            f"mic_deaths_{bound}",
            "integer",
            f"Both states' battle deaths in the events between them that begin in the year, {words}",
            "people",
            values=partial(_deaths_in_the_year, bound=bound),
            delay=partial(_years_until_over, first="from_year", last="to_year"),
        )
        for bound, words in (("min", "at least"), ("max", "at most"))
    ),
)


SOURCE = Source(
    name="mic",
    title="Militarized Interstate Events",
    terms=Terms("Gibler and Miller", f"No commercial use, and no passing on but for replication. See {PAGE}"),
    references=[
        Reference(
            "article",
            "gibler2023mie",
            "Douglas M. Gibler and Steven V. Miller",
            2023,
            "The Militarized Interstate Events (MIE) Dataset, 1816–2014",
            {"journal": "Conflict Management and Peace Science"},
        )
    ],
    coverage="1816–2014",
    files={
        "events": File(
            "mie-1.0.csv",
            r"mie-(?P<version>\d+\.\d+)",
            {"1.0": Release(28_011, 2014)},
            "https://www.dropbox.com/s/2aq3xu23a4ril85/events.zip?dl=1",
            archive="events",
            page=PAGE,
        )
    },
    read=read,
    elements=[ACTED_AGAINST],
    variables=VARIABLES,
)
