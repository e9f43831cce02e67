"""UCDP's Georeferenced Event Dataset (GED) and its Candidate events, as deaths by pair of states and month.

Only state-based violence counts: between governments for a pair, and between a government and rebels for that
government's state, wherever they fight. An event counts in the month in which it starts, with UCDP's best estimate.
UCDP does not say which member of a coalition fought, so each opposed pair has the whole event. The `_split` series
divide it evenly among those pairs instead, and so add up to UCDP's totals.
"""

from collections.abc import Mapping
from functools import partial
from itertools import product

import pandas as pd

from westphalia.ingest.columns import Columns, Text, parse, refuse, refuse_repeats, whole
from westphalia.ingest.source import Dataset, Files, RawFile, Source, Terms
from westphalia.ingest.sources.ucdp_events.governments import Governments, names_in
from westphalia.ingest.sources.ucdp_events.releases import FILES, Edition, by_month, gather
from westphalia.references import article
from westphalia.schema.elements import Kind
from westphalia.schema.months import MonthCoverage, MonthlySeries, month_number
from westphalia.schema.table import monthly_table
from westphalia.states.months import yearly_sum
from westphalia.states.reads import Reads
from westphalia.states.variables import pair_variable
from westphalia.states.years import Years
from westphalia.words import count, some

STATE_BASED = 1
UNIDENTIFIED = "XXX"
"""In the name of an actor whom the coders have not identified yet."""
COLUMNS: Columns = {
    "id": whole(0, 10**12),
    "type_of_violence": whole(1, 3),
    "side_a": Text(),
    "side_b": Text(),
    "gwnoa": Text(optional=True),
    "gwnob": Text(optional=True),
    "date_start": Text(),
    "best": whole(0, 10**7),
}
KEY = ["start_ccode", "end_ccode", "month"]


def _of_pairs(name: str, meaning: str, unit: str, watched_as: str = "") -> MonthlySeries:
    kind: Kind = "float" if name.endswith("_split") else "integer"
    return MonthlySeries(name, kind, meaning, unit, symmetric=True, fill=0, watched_as=watched_as)


DEATHS = _of_pairs("ucdp_deaths", "Deaths in UCDP events between the two governments", "people", "ucdp_deaths")
SERIES = (
    DEATHS,
    _of_pairs("ucdp_events", "Deadly UCDP events between the two governments", "events"),
    _of_pairs("ucdp_deaths_split", "As ucdp_deaths, with a coalition's divided among its pairs", "people"),
    _of_pairs("ucdp_events_split", "As ucdp_events, with a coalition's divided among its pairs", "events"),
    MonthlySeries(
        "civil_deaths",
        "integer",
        "Deaths in UCDP events between its government and rebels",
        "people",
        of_states=True,
        fill=0,
    ),
)


def read(files: Files) -> Dataset:
    releases = {Edition(file.version): file for file in files.values()}
    speakers = by_month(releases)
    editions = sorted(set(speakers.values()), key=lambda edition: edition.months[0])
    published = {edition: _events(releases[edition]) for edition in editions}
    events = current(published)
    events = events[events["type_of_violence"] == STATE_BASED]
    is_outside = ~events["month"].isin(list(speakers))
    is_unidentified = ~is_outside & (events["side_a"] + events["side_b"]).str.contains(UNIDENTIFIED)
    governments = Governments(pd.concat(published.values()))
    sums = _sums(events[~(is_outside | is_unidentified)], governments)

    notes = [
        *_left_out(events[is_outside], "that began in a month which no loaded release covers"),
        *_left_out(events[is_unidentified], "with a side that UCDP has not identified"),
    ]
    if governments.unmatched:
        notes.append(f"Left out the governments that match no state: {some(sorted(governments.unmatched))}.")
    if not editions[0].is_final:
        notes.append(f"Without a yearly file such as {FILES['yearly'].name}, only Candidate months are covered.")
    provisional = [month for month, edition in speakers.items() if not edition.is_final]
    return Dataset(
        [monthly_table(SERIES, sums)],
        " + ".join(edition.version.replace("_", ".") for edition in editions),
        Years(min(speakers) // 100, max(speakers) // 100),
        sum(map(len, published.values())),
        notes,
        months=MonthCoverage(dict.fromkeys(sorted(speakers), 1.0), min(provisional, default=None)),
    )


def current(published: Mapping[Edition, pd.DataFrame]) -> pd.DataFrame:
    """The events that no later release has replaced: by having their `month`, or by giving their `id` again."""
    standing = []
    later_months: set[int] = set()
    later_ids: set[int] = set()
    for edition in sorted(published, key=lambda edition: edition.precedence, reverse=True):
        events = published[edition]
        standing.append(events[~(events["month"].isin(later_months) | events["id"].isin(later_ids))])
        later_months.update(edition.months)
        later_ids.update(events["id"])
    return pd.concat(standing, ignore_index=True)


def _events(file: RawFile) -> pd.DataFrame:
    from westphalia.ingest.long_sheet import read_columns

    sheet = read_columns(file.path, COLUMNS)
    file.check_size(len(sheet.cells))
    events = parse(sheet, COLUMNS)
    refuse_repeats(file.name, events, "id")
    codes, spellings = pd.factorize(events.pop("date_start"))
    days = pd.to_datetime(spellings.str.replace("/", "-").str[:10], format="%Y-%m-%d", errors="coerce")[codes]
    problem = "it is not a date such as 2026-01-31; a spreadsheet may have changed it"
    refuse(file.name, pd.Series(days.isna(), events.index), "date_start", problem)
    return events.assign(month=month_number(days.year, days.month))


def _sums(events: pd.DataFrame, governments: Governments) -> pd.DataFrame:
    """A row for each direction of a pair and month, and one from a state to itself for its civil conflicts."""
    totals = events.groupby(["side_a", "side_b", "month"])["best"].agg(["sum", "size"]).reset_index()
    between, within = [], []
    for side_a, side_b, month, deaths, number in totals.itertuples(index=False):
        states_a, states_b = (governments.states(side, month // 100) for side in (side_a, side_b))
        if pairs := len(names_in(side_a)) * len(names_in(side_b)):
            values = deaths, number, deaths / pairs, number / pairs
            opposed = [(a, b) for a, b in product(states_a, states_b) if a != b]
            between += [(*ends, month, *values) for a, b in opposed for ends in ((a, b), (b, a))]
        else:
            within += [(ccode, ccode, month, deaths) for ccode in (*states_a, *states_b)]
    *of_pairs, of_states = (series.name for series in SERIES)
    parts = (
        pd.DataFrame(rows, columns=[*KEY, *names], dtype=float).groupby(KEY).sum()
        for rows, names in ((between, of_pairs), (within, [of_states]))
    )
    return pd.concat(parts, axis=1).reset_index().astype(dict.fromkeys(KEY, int))


def _left_out(events: pd.DataFrame, reason: str) -> list[str]:
    if events.empty:
        return []
    return [f"Left out {count(len(events), 'event')} {reason} ({count(events['best'].sum(), 'death')})."]


SOURCE = Source(
    name="ucdp_events",
    title="UCDP Georeferenced Event Dataset and Candidate events",
    terms=Terms("UCDP", "CC BY 4.0."),
    references=[
        article(
            "sundberg2013introducing",
            "Ralph Sundberg and Erik Melander",
            2013,
            "Introducing the UCDP Georeferenced Event Dataset",
            "Journal of Peace Research 50(4)",
        ),
        article(
            "hegre2020introducing",
            "Håvard Hegre and Mihai Croicu and Kristine Eck and Stina Högbladh",
            2020,
            "Introducing the UCDP Candidate Events Dataset",
            "Research and Politics 7(3)",
        ),
    ],
    coverage="1989 onward, by month",
    files=FILES,
    gather=gather,
    read=read,
    variables=[
        pair_variable(
            "ucdp_deaths",
            "integer",
            "Deaths in UCDP events between the two governments, in a year whose every month is covered",
            "people",
            source="ucdp_events",
            role="outcome",
            theme="conflict",
            listed="by name",
            reads=Reads(monthly=(DEATHS.name,)),
            values=partial(yearly_sum, name=DEATHS.name),
        )
    ],
)
