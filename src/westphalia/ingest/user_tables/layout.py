"""Which columns of a user's table hold its countries, its years and its values."""

import re
from collections.abc import Collection, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from westphalia.ingest.notation import is_number
from westphalia.ingest.spelling import key, words
from westphalia.ingest.user_tables import usual_headers as usual
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.grid import Column, Grid
from westphalia.ingest.user_tables.months import Calendar
from westphalia.states.state_index import SYSTEMS, StateIndex
from westphalia.words import some

TIME_WORD = re.compile("year|yr|date", re.IGNORECASE)
OWN_LABEL = re.compile("name|country|label", re.IGNORECASE)
SAMPLE = 2000
"""How many distinct cells show what a column holds."""


@dataclass(frozen=True)
class Clue:
    """Columns that name countries in the same way: one for each side, or None for a side that lacks it."""

    columns: tuple[int | None, ...]
    hint: str | None
    """The code system that the header suggests."""

    def describe(self, grid: Grid) -> str:
        return "/".join(grid.columns[at].header for at in self.columns if at is not None)


@dataclass(frozen=True)
class Layout:
    """Columns are given by position. A table has a `year`, a `spell`, `wide` columns, a `calendar`, or no time."""

    clues: Sequence[Clue]
    """The most trusted first."""
    one_way: bool
    """The headers say who acts on whom."""
    year: int | None = None
    spell: tuple[int, int] | None = None
    wide: dict[int, tuple[str, int]] = field(default_factory=dict)
    """Each yearly column's stem, which may be empty, and its year."""
    calendar: Calendar | None = None
    """The table is read by month."""
    variable: int | None = None
    """The column that says which variable a row holds."""
    values: Sequence[int] = ()

    @property
    def sides(self) -> int:
        return len(self.clues[0].columns)

    @property
    def countries(self) -> set[int]:
        return {at for clue in self.clues for at in clue.columns if at is not None}

    @property
    def timeless(self) -> bool:
        return self.year is None and not self.spell and not self.wide and not self.calendar

    @property
    def period(self) -> str:
        return "month" if self.calendar else "year"


def layout_of(
    grid: Grid, choices: Choices, index: StateIndex, account: Account, calendar: Calendar | None = None
) -> Layout:
    layout = _countries(grid, choices, index)
    layout = replace(layout, calendar=calendar) if calendar else _with_time(grid, layout, choices, account)
    if layout.sides == 1 and not choices.country:
        layout = _with_other_countries(grid, layout, index, account)
    headers = grid.headers
    keys = {*layout.countries, layout.year, *(layout.spell or ()), *(calendar.columns.values() if calendar else ())}
    variable = grid.find(choices.variable) if choices.variable else _variable_column(grid, layout)
    others = [at for at in range(len(headers)) if at not in keys and at != variable]
    value = usual.first_of(headers, usual.VALUE)
    if layout.wide:
        values = list(layout.wide)
    elif variable is not None and value is not None and not choices.variable:
        values = [value]
    else:
        # Further labels of the country or the time are no values, unless they are asked for.
        labels = {"", "year", "timecode", *usual.COUNTRY, *(usual.DATE_PARTS if choices.aggregate else ())}
        if calendar:
            labels |= {*usual.YEAR, *usual.MONTH, *usual.DATE, *usual.DATE_PARTS}
        asked = {key(name) for name in choices.columns}
        values = [at for at in others if key(headers[at]) not in labels - asked]
    used = {*values, None if variable is None else usual.first_of(headers, usual.VARIABLE_TITLE)}
    unread = (at for at in others if at not in used and (headers[at] or _distinct(grid.columns[at])))
    account.unread += [headers[at] or f"#{at + 1}" for at in unread]
    periods = [headers[at] for at in others if layout.wide and usual.is_period(headers[at])]
    if periods:
        account.notes.append(f"A period such as {periods[0]!r} is no year. --rename 'PERIOD=YEAR' gives it one.")
    return replace(layout, variable=variable, values=values)


def are_names(labels: Collection[str], index: StateIndex) -> bool:
    """Most of them are countries' names, and not their codes."""
    return 2 * sum(len(label) > 3 and index.knows("name", label) for label in labels) > len(labels)


def _names_countries(column: Column, index: StateIndex, *, usual_header: bool) -> bool:
    """Half its cells do. Under another header more numbers or pairs of letters must, as many are a code by chance."""
    labels = _distinct(column)
    if not usual_header and all(len(label) < 3 or is_number(label) for label in labels):
        return len(labels) > 2 and index.share_known(labels) >= 0.8
    return index.share_known(labels) >= 0.5


def _with_other_countries(grid: Grid, layout: Layout, index: StateIndex, account: Account) -> Layout:
    """Countries under an unusual header are the names against which codes are checked, or else perhaps partners."""

    def scope(label: str) -> set[int]:
        return set().union(*(index.scope(system, label) for system in SYSTEMS))

    def has_words(column: Column) -> bool:
        return column.text is not None and 2 * column.text.str.contains(r"^ *\p{L}").sum() > (column.text != "").sum()

    (leading,) = (grid.columns[at] for at in layout.clues[0].columns if at is not None)
    partners = []
    for at, column in enumerate(grid.columns):
        coded = any({word, word.rstrip("2")} & usual.CODE_WORDS for word in words(column.header))
        if at in layout.countries or not (coded or has_words(column)):
            continue
        if not _names_countries(column, index, usual_header=coded):
            continue
        pairs = pl.DataFrame({"ours": leading.spelled(), "theirs": column.spelled()}).unique(maintain_order=True)
        agrees = any(scope(ours) & scope(theirs) for ours, theirs in pairs.head(SAMPLE).rows())
        unchecked = not any(are_names(_distinct(grid.columns[position]), index) for position in layout.countries)
        if unchecked and are_names(_distinct(column), index) and (agrees or OWN_LABEL.search(column.header)):
            layout = replace(layout, clues=[*layout.clues, Clue((at,), None)])
        elif not agrees:
            partners.append(column.header or f"#{at + 1}")
    if partners:
        pair = option("country", leading.header, partners[0])
        account.cautions.append(f"{partners[0]} holds countries too. If the rows are pairs, pass {pair}.")
    return layout


def _distinct(column: Column) -> list[str]:
    return [label for label in column.spelled().unique(maintain_order=True).head(SAMPLE) if label]


def _countries(grid: Grid, choices: Choices, index: StateIndex) -> Layout:
    """Pairs come before single columns, since a table of pairs may well have a `name` too."""

    def sure(marked: dict[str, int]) -> dict[str, int]:
        """Those that hold countries: `name` may be a leader's, and `code` a variable."""
        return {
            base: at
            for base, at in marked.items()
            if _names_countries(grid.columns[at], index, usual_header=base in usual.COUNTRY)
        }

    single = usual.columns_marked(grid.headers, "")
    pairs = list(usual.pairs_marked(grid.headers))
    layouts = [Layout(_clues(*sides), one_way) for *marked, one_way in pairs if all(sides := [*map(sure, marked)])]
    if sure(single):
        layouts.append(Layout(_clues(sure(single)), one_way=False))
    layouts += [Layout(_clues(first, second), one_way) for first, second, one_way in pairs]
    if not choices.country:
        return layouts[0] if layouts else Layout(_clues(single), one_way=False)
    chosen = tuple(map(grid.find, choices.country))
    for layout in layouts:
        for clue in layout.clues:
            if clue.columns == chosen:
                return replace(layout, clues=[clue, *(other for other in layout.clues if other != clue)])
    has_role = any(usual.ROLES.intersection(words(grid.headers[at])) for at in chosen)
    return Layout([Clue(chosen, None)], one_way=has_role)


def _clues(*sides: dict[str, int]) -> list[Clue]:
    bases = dict.fromkeys(base for side in sides for base in side)
    return [Clue(tuple(side.get(base) for side in sides), usual.COUNTRY.get(base)) for base in bases]


def _with_time(grid: Grid, layout: Layout, choices: Choices, account: Account) -> Layout:
    if choices.year:
        return replace(layout, year=grid.find(choices.year))
    if choices.start and choices.end:
        return replace(layout, spell=(grid.find(choices.start), grid.find(choices.end)))
    headers = ["" if at in layout.countries else header for at, header in enumerate(grid.headers)]
    if (year := usual.first_of(headers, usual.YEAR)) is not None:
        return replace(layout, year=year)
    wide = {at: parts for at, header in enumerate(headers) if (parts := usual.yearly(header))}
    if len(wide) < 2 and (spell := usual.spell_columns(headers)):
        return replace(layout, spell=spell)
    if len(wide) < 2 and (date := usual.first_of(headers, usual.DATE)) is not None:
        return replace(layout, year=date)
    if wide:
        return replace(layout, wide=wide)
    if not choices.years and (periods := [header for header in headers if usual.is_period(header)]):
        account.questions.append(
            f"{grid.name} has periods, such as {periods[0]!r}, and no year. Give each a year with --rename "
            "'PERIOD=YEAR'. If the values hold for every year, pass --years FIRST:LAST."
        )
    dated = [at for at, header in enumerate(headers) if header and _holds_years(grid.columns[at])]
    if not dated or choices.years:
        return layout
    first, *later = [at for at in dated if TIME_WORD.search(headers[at])] or dated
    end = next((at for at in later if "end" in key(headers[at])), None)
    if end is None:
        layout, proposal = replace(layout, year=first), option("year", headers[first])
    else:
        layout, proposal = (
            replace(layout, spell=(first, end)),
            f"{option('start', headers[first])} {option('end', headers[end])}",
        )
    account.questions.append(
        f"{grid.name} has no usual header for the year, but has years in {some([headers[at] for at in dated])}. "
        f"Say which dates a row, as with {proposal}. If the values hold for every year, pass --years FIRST:LAST."
    )
    return layout


def _holds_years(column: Column) -> bool:
    cells = pl.Series(_distinct(column), dtype=pl.String)
    dated = cells.str.contains(r"^(?:.{0,13}[^\d.,]|\d\d?\.\d\d?\.)?(?:18|19|20)\d\d(?:$|[^\d.,])").sum()
    return 2 * dated > len(cells) or bool(len(cells) and TIME_WORD.search(column.header) and dated)


def _variable_column(grid: Grid, layout: Layout) -> int | None:
    """In a long table it needs a column `value` beside it, and more than one name in it."""
    at = usual.first_of(grid.headers, usual.VARIABLE)
    if at is None or layout.wide:
        return at
    has_value = usual.first_of(grid.headers, usual.VALUE) is not None
    return at if has_value and len(_distinct(grid.columns[at])) > 1 else None
