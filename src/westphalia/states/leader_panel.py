"""The leader-year panel: each spell in office by year, the disputes entered under it, and any columns of its state."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
import pyarrow as pa

from westphalia.errors import WestphaliaError
from westphalia.schema.elements import Property
from westphalia.states import leaders
from westphalia.states.history import History
from westphalia.states.panel import Described, Design, Panel, coverage_notes
from westphalia.states.reads import Reads
from westphalia.states.state_panel import Column, state_panel
from westphalia.states.years import select_years
from westphalia.words import count

LEADER_READS = Reads.union([leaders.READS, Reads(relationships=("PARTY_TO",), with_days=("PARTY_TO",))])
DISPUTES = (
    Property("mids_entered", "integer", "Disputes that the state entered in that year under this leader", "disputes"),
    Property("mids_initiated", "integer", "Those of them in which it was an originator on side A", "disputes"),
)
KEYS = 3
"""A state panel begins with the code, the year and the name."""


def leader_panel(history: History, columns: Sequence[Column], design: Design) -> Panel:
    """Rows by state, year and the day of taking office. `columns` are the state's, and a lag applies to them alone."""
    if "leaders" not in history.coverage:
        raise WestphaliaError("The source leaders is not loaded. Run `westphalia load leaders`.")
    states = state_panel(history, columns, design)
    described = [Described(column, ["leaders"]) for column in leaders.COLUMNS.values()]
    described += [Described(column, ["leaders", "disputes"]) for column in DISPUTES]
    if clashes := [column.about.name for column in described if column.about.name in states.table.column_names]:
        raise WestphaliaError(f"A panel of leaders has its own column {clashes[0]}. Leave yours out, or rename it.")
    places = states.table.select(["ccode", "year"]).to_pandas().reset_index(names="place")
    rows = history.derive(leaders.leader_years).merge(places, on=["ccode", "year"])
    rows = rows.join(_disputes(history, rows))
    of_states = states.table.take(rows["place"].to_numpy()).columns
    of_leaders = leaders.as_table(rows, (column.about for column in described)).columns
    arrays = [*of_states[:KEYS], *of_leaders, *of_states[KEYS:]]
    described = [*states.columns[:KEYS], *described, *states.columns[KEYS:]]
    notes = coverage_notes(history, described, select_years(design.years, history.years))
    is_covered = rows["year"].isin(list(history.coverage.get("disputes", ())))
    if unsure := int((rows["mids_entered"].isna() & is_covered).sum()):
        notes.append(f"A dispute without a day began in a month of handover, so no counts: {count(unsure, 'row')}.")
    whole = pa.table(arrays, [column.about.name for column in described])
    return Panel(lambda: iter([whole]), len(whole), described, notes, {*states.used, "leaders", "disputes"})


def _disputes(history: History, rows: pd.DataFrame) -> pd.DataFrame:
    """`DISPUTES` for these leader-years. A count is missing if a dispute may be this leader's or another's."""
    parties = history.frame("PARTY_TO")[["end_id", "from_year", "side", "originator"]]
    entered = leaders.leaders_at_entry(history).join(parties.rename(columns={"from_year": "year"}), on="party")
    initiated = entered[(entered["side"] == "A") & entered["originator"].fillna(False)]
    keys = pd.MultiIndex.from_frame(rows[["spell", "year"]])
    is_covered = rows["year"].isin(list(history.coverage.get("disputes", ())))
    counts = {}
    for column, entries in zip(DISPUTES, (entered, initiated), strict=True):
        by_year = entries.groupby(["spell", "year"])
        disputes = by_year["end_id"].nunique().where(by_year["is_certain"].all()).astype(float)
        counts[column.name] = np.where(is_covered, disputes.reindex(keys, fill_value=0), np.nan)
    return pd.DataFrame(counts, rows.index)
