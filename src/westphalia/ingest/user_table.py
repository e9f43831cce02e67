"""A user's own state-year or dyad-year table, from its file to the graph's tables."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, replace
from functools import partial
from pathlib import Path

import pandas as pd

from westphalia.core import crosswalk, schema
from westphalia.core.elements import Property, Series
from westphalia.core.errors import WestphaliaError, unknown
from westphalia.core.identify import Identified, identify
from westphalia.core.state_index import StateIndex
from westphalia.core.table import Table, series_table
from westphalia.core.words import count, some
from westphalia.core.years import Years
from westphalia.ingest import typed_files
from westphalia.ingest.sheet import Sheet, no_header, normalised, read_best_sheet
from westphalia.ingest.source import TABULAR, Dataset
from westphalia.ingest.user_layout import Layout, lacking, layout_of
from westphalia.ingest.user_values import LABELS, read_values, slug

SUFFIXES = (*TABULAR, *typed_files.SUFFIXES)
ENDS = ["start_ccode", "end_ccode"]


@dataclass(frozen=True)
class Choices:
    """What the user may say about a file. Whatever is left open is read from the file."""

    name: str
    codes: str | None = None
    countries: Sequence[str] = ()
    year: str | None = None
    columns: Sequence[str] = ()
    missing: Sequence[str] = ()
    directed: bool | None = None


@dataclass(frozen=True)
class UserTable:
    dataset: Dataset
    unit: str
    rows: int
    """How many were placed."""
    identified: Identified

    @property
    def remarks(self) -> list[str]:
        return [*self.dataset.notes, *map(str, self.identified.unmatched)]


def read_user_table(path: Path, choices: Choices, index: StateIndex) -> UserTable:
    sheet, meanings = _open(path, choices)
    layout = layout_of(list(sheet.cells), choices.countries, choices.year)
    values = read_values(sheet, _narrowed(layout, choices), choices.name, choices.missing, meanings)
    variables = _chosen(values.variables, choices.columns)
    rows = values.rows.dropna(subset=[each.name for each in variables], how="all")
    labels = list(LABELS[: len(layout.countries)])
    mentions = {label: pd.MultiIndex.from_frame(rows[[label, "year"]]) for label in labels}
    identified = identify(
        index, {mention for listed in mentions.values() for mention in listed.unique()}, choices.codes, layout.hint
    )
    if not identified.states:
        raise WestphaliaError(f"No row of {path.name} matches a state. {some(identified.unmatched, 3)}")
    states = pd.Series(identified.states)
    rows = rows.assign(**{label: states.reindex(listed).to_numpy() for label, listed in mentions.items()})
    placed = rows.dropna(subset=labels).astype(dict.fromkeys(labels, int))
    notes = (
        [f"Left out {count(len(rows) - len(placed), 'row')} that match no state."] if len(placed) < len(rows) else []
    )
    notes += [f"Not read: {some(layout.ignored)}."] if layout.ignored else []
    if layout.world_bank:
        placed = _on_todays_territory(placed, labels, notes)
    if placed.empty:
        raise WestphaliaError(f"No row of {path.name} is left. {' '.join(notes)}")
    if len(labels) == 1:
        _refuse_duplicates(path.name, placed, labels, index)
        frame = placed[[*labels, "year", *(each.name for each in variables)]]
        table, unit = (
            Table(schema.STATE_YEAR, frame.rename(columns={LABELS[0]: "ccode"}), extra=tuple(variables)),
            "state-year",
        )
    else:
        table, unit = _dyads(
            path.name,
            placed,
            variables,
            layout.one_way if choices.directed is None else choices.directed,
            choices,
            index,
            notes,
        )
    coverage = Years(int(placed["year"].min()), int(placed["year"].max()))
    return UserTable(Dataset([table], path.name, coverage, len(sheet.cells), notes), unit, len(placed), identified)


def _open(path: Path, choices: Choices) -> tuple[Sheet, dict[str, str]]:
    if path.suffix.lower() not in SUFFIXES:
        raise WestphaliaError(f"{path.name} needs one of the extensions {', '.join(SUFFIXES)}.")
    if len(choices.countries) > len(LABELS):
        raise WestphaliaError("Give --country once for state-years, or twice for dyad-years.")
    lacks = partial(lacking, countries=choices.countries, year=choices.year)
    if path.suffix.lower() not in typed_files.SUFFIXES:
        return read_best_sheet(path, lacks), {}

    def country_columns(header: Sequence[str]) -> tuple[str, ...]:
        return () if lacks(header) else layout_of(header, choices.countries, choices.year).countries

    sheet, meanings = typed_files.read_typed(path, country_columns)
    if missing := lacks(list(sheet.cells)):
        raise no_header(path.name, missing)
    return sheet, meanings


def _narrowed(layout: Layout, choices: Choices) -> Layout:
    """A column that the user leaves out is not even parsed, so a fault in it does not matter."""
    if layout.wide or not choices.columns:
        return layout
    wanted = {slug(normalised(name)) for name in choices.columns}
    return replace(layout, values=tuple(header for header in layout.values if slug(header) in wanted) or layout.values)


def _chosen(variables: Sequence[Property], names: Sequence[str]) -> list[Property]:
    known = {each.name: each for each in variables}
    for name in (name for name in names if slug(name) not in known):
        raise unknown("column", name, known)
    return [known[name] for name in dict.fromkeys(map(slug, names))] or list(variables)


def _on_todays_territory(rows: pd.DataFrame, labels: Sequence[str], notes: list[str]) -> pd.DataFrame:
    kept = rows
    for label in labels:
        state_years = kept[[label, "year"]].set_axis(["ccode", "year"], axis=1)
        other = crosswalk.coded(state_years.drop_duplicates(), on="ccode").query("not same_territory")
        kept = kept[~pd.MultiIndex.from_frame(state_years).isin(other.set_index(["ccode", "year"]).index)]
    if len(kept) < len(rows):
        notes.append(
            f"Left out {count(len(rows) - len(kept), 'row')} that describe another territory than the state had."
        )
    return kept


def _dyads(
    file: str,
    rows: pd.DataFrame,
    variables: Sequence[Property],
    one_way: bool,
    choices: Choices,
    index: StateIndex,
    notes: list[str],
) -> tuple[Table, str]:
    first, second = LABELS
    if (itself := rows[first] == rows[second]).any():
        notes.append(f"Left out {count(int(itself.sum()), 'row')} that pair a state with itself.")
        rows = rows[~itself]
    _refuse_duplicates(file, rows, LABELS, index)
    unordered = rows.assign(**{first: rows[[*LABELS]].min(axis=1), second: rows[[*LABELS]].max(axis=1)})
    directed = one_way or (choices.directed is None and unordered.duplicated([*LABELS, "year"]).any())
    if not directed:
        _refuse_duplicates(file, unordered, LABELS, index)
        rows = pd.concat([rows, rows.rename(columns={first: second, second: first})])
    if not directed and choices.directed is None:
        notes.append("No pair comes in both orders, so each value holds both ways. If it does not, pass --directed.")
    series = [Series(**asdict(each), symmetric=not directed) for each in variables if each.kind not in {"text", "date"}]
    if texts := [each.name for each in variables if each.kind in {"text", "date"}]:
        notes.append(f"Not read, as a dyad's series holds numbers only: {some(texts)}.")
    if not series or rows.empty:
        raise WestphaliaError(f"{file} has no number for any pair of states.")
    table = series_table(series, rows.rename(columns=dict(zip(LABELS, ENDS, strict=True))))
    return table, f"{'directed' if directed else 'undirected'} dyad-year"


def _refuse_duplicates(file: str, rows: pd.DataFrame, labels: Sequence[str], index: StateIndex) -> None:
    keys = rows[[*labels, "year"]]
    if (repeated := keys.duplicated()).any():
        *states, year = key = keys[repeated].iloc[0]
        first, second, *_ = sorted(keys.index[(keys == key).all(axis=1)])
        who = " and ".join(index.names[ccode] for ccode in states)
        raise WestphaliaError(f"{file}: rows {first} and {second} are duplicates, both for {who} in {year}.")
