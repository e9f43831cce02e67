"""The cells of a user's table as numbers, flags, dates or text. What had a type in the file keeps it."""

import re
from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import pandas as pd
import polars as pl

from westphalia.errors import unknown
from westphalia.ingest.notation import BLANKS, NOTATIONS, to_numbers
from westphalia.ingest.spelling import matching, words
from westphalia.ingest.user_tables.choices import Account, Choices, option
from westphalia.ingest.user_tables.decimal_mark import decimal_mark
from westphalia.ingest.user_tables.grid import Grid
from westphalia.words import some

TRUTHS = {"true": True, "false": False, "yes": True, "no": False}
DATES = (
    *("%Y-%m-%d", "%Y/%m/%d", "%d/%m/%Y", "%m/%d/%Y", "%d.%m.%Y", "%d-%m-%Y", "%m-%d-%Y", "%Y-%m-%d %H:%M:%S"),
    *("%d %b %Y", "%d %B %Y", "%d-%b-%Y", "%d%b%Y", "%b %d, %Y", "%B %d, %Y"),
)
DOTS_AND_DASHES = r"^[.…\-–—−: ]*$"
MARKS = 6
"""A column with more spellings that are no numbers is likelier to be text than to have marks for no value."""
ANY_NUMBER = "|".join(NOTATIONS.values())
CODES = (-66, -77, -88, -99, -999, -9999)
"""As the lowest number of a column, these usually stand for no value."""
UNITS = (r"\s?%$", r"^\$\s?", r"^€\s?|\s?€$", r"^£\s?")


@dataclass(frozen=True)
class Cells:
    """One column, with what is missing as null."""

    numbers: pl.Series
    """The cells that are numbers as they stand."""
    rest: pl.Series
    """The other cells' text."""


def is_blank(text: pl.Series, missing: Iterable[str]) -> pl.Series:
    marks = [*BLANKS, "n.a.", "no data", *(mark.strip().lower() for mark in missing)]
    return text.str.to_lowercase().is_in(marks) | text.str.contains(DOTS_AND_DASHES)


def read_values(
    grid: Grid, variables: Mapping[str, Sequence[int]], countries: pl.Series, choices: Choices, account: Account
) -> dict[int, pl.Series]:
    """The columns of these variables by position. Those of one variable are of one kind.

    `countries` is true in the rows that name a country. The others may be footers, so no cell of theirs is a fault.
    """
    for name in choices.text:
        if not matching([*variables, *grid.headers], name):
            raise unknown("column", name, variables)
    values: dict[int, pl.Series] = {}
    numeric: dict[int, Cells] = {}
    for name, positions in variables.items():
        if any(matching([name, *(grid.headers[at] for at in positions)], wanted) for wanted in choices.text):
            values |= {at: _tidy(grid.columns[at].spelled().replace("", None)) for at in positions}
            continue
        typed = {at: cells for at in positions if (cells := grid.columns[at].typed) is not None}
        if any(not cells.dtype.is_numeric() for cells in typed.values()):  # Flags or dates
            alike = len(typed) == len(positions) and len({cells.dtype for cells in typed.values()}) == 1
            values |= typed if alike else _as_words(grid, name, positions, countries, choices, account)
            continue
        columns = _without_unit(name, {at: _cells(grid, at, choices.missing) for at in positions}, countries, account)
        if _holds_numbers(grid, name, columns, countries):
            numeric |= columns
        else:
            values |= _as_words(grid, name, positions, countries, choices, account)
    return values | _as_numbers(grid, numeric, countries, choices, account)


def _cells(grid: Grid, position: int, missing: Sequence[str]) -> Cells:
    column = grid.columns[position]
    numbers = column.typed
    if numbers is None:
        assert column.text is not None
        numbers = column.text.cast(pl.Float64, strict=False)
    finite = numbers.is_finite().all()
    if not finite:
        numbers = numbers.set(~numbers.is_finite().fill_null(True), None)
    if finite and (column.text is None or not numbers.has_nulls()):
        return Cells(_without_codes(numbers, missing), pl.repeat(None, len(numbers), dtype=pl.String, eager=True))
    rest = column.spelled().set(numbers.is_not_null(), None)
    # Only the user's own marks can hold a digit, and a column of decimal commas has a million spellings.
    doubtful = rest if any(map(str.isdigit, "".join(missing))) else rest.filter(~rest.str.contains("[0-9]"))
    spellings = doubtful.drop_nulls().unique()
    blanks = spellings.filter(is_blank(spellings, missing))
    return Cells(_without_codes(numbers, missing), rest.set(rest.is_in(blanks.implode()), None))


def _without_codes(numbers: pl.Series, missing: Sequence[str]) -> pl.Series:
    """Null in the place of a code for no value, such as -99."""
    if not missing:
        return numbers
    codes = to_numbers(pl.Series(missing), ".").drop_nulls()
    return numbers.set(numbers.cast(pl.Float64).is_in(codes.implode()), None)


def _without_unit(name: str, columns: dict[int, Cells], countries: pl.Series, account: Account) -> dict[int, Cells]:
    """12% is 12 if every number but 0 has the sign. Beside 0.135 it could be 0.12, and stays a fault."""
    if any((cells.numbers.filter(countries) != 0).any() for cells in columns.values()):
        return columns
    spellings = pl.concat([cells.rest.filter(countries) for cells in columns.values()]).drop_nulls().unique()
    spellings = spellings.filter(spellings.str.contains(r"\d"))
    for unit in UNITS:
        bare = spellings.str.replace(unit, "")
        if len(spellings) and ((bare != spellings) & bare.str.contains(ANY_NUMBER)).all():
            account.notes.append(f"{name} is read without its sign {spellings.str.extract(f'({unit})')[0].strip()}.")
            return {at: Cells(cells.numbers, cells.rest.str.replace(unit, "")) for at, cells in columns.items()}
    return columns


def _holds_numbers(grid: Grid, name: str, columns: Mapping[int, Cells], countries: pl.Series) -> bool:
    """Half the cells are numbers, or half the distinct ones, or all but a few marks.

    Leading zeros mark an id, as do 16 digits under `id`.
    """
    ids = r"^(?:0\d+|\d{16,})$" if "id" in words(name) else r"^0\d+$"
    for column in (grid.columns[at] for at in columns):
        untyped = countries if column.typed is None else countries & column.typed.is_null()
        if column.text is not None and column.text.filter(untyped).str.contains(ids).any():
            return False
    rest = pl.concat([cells.rest.filter(countries) for cells in columns.values()]).drop_nulls()
    # Where columns have types, one of text is read as numbers only if they are plain.
    spelled = rest.str.contains(ANY_NUMBER if grid.separator is not None else r"^(?:-?inf|[\d.]+)$")
    others = rest.filter(~spelled)
    numbers = pl.concat([cells.numbers.cast(pl.Float64).filter(countries) for cells in columns.values()]).drop_nulls()
    if numbers.len() + spelled.sum() >= others.len():
        return True
    distinct = numbers.n_unique() + rest.filter(spelled).n_unique()
    only_marks = grid.separator is not None and others.n_unique() <= MARKS
    return distinct > (0 if only_marks else others.n_unique())


def _as_numbers(
    grid: Grid, columns: Mapping[int, Cells], countries: pl.Series, choices: Choices, account: Account
) -> dict[int, pl.Series]:
    texts = {}
    for at, cells in columns.items():
        column = grid.columns[at]
        # In a text file, a cell such as 1.125 was a number only if the point is its decimal mark.
        texts[at] = cells.rest
        if column.typed is None and column.text is not None:
            texts[at] = column.text.zip_with(cells.numbers.is_not_null(), cells.rest)
    mark = choices.decimal or decimal_mark(grid, texts, countries, account)
    values, faults = {}, {}
    for at, cells in columns.items():
        numbers, text = cells.numbers, cells.rest
        if mark == "," and grid.columns[at].typed is None:
            numbers, text = to_numbers(texts[at], mark), texts[at]
        elif text.count():
            numbers = numbers.cast(pl.Float64).fill_null(to_numbers(text, mark))
        if len(bad := (text.is_not_null() & numbers.is_null() & countries).arg_true()):
            faults[at] = bad[0], text[bad].unique(maintain_order=True).head(MARKS + 1).to_list()
        values[at] = _without_codes(numbers, choices.missing)
    if faults:
        _ask_about(grid, faults, account)
    if coded := {grid.headers[at]: lowest for at in values if (lowest := values[at].min()) in CODES}:
        codes = option("missing", *(code for code in CODES if code in coded.values()))
        account.notes.append(f"If the lowest number in {some(list(coded), 3)} stands for no value, pass {codes}.")
    return values


def _ask_about(grid: Grid, faults: Mapping[int, tuple[int, list[str]]], account: Account) -> None:
    """`faults` has, by column, the first cell that is no number, and a few spellings of such cells."""
    position, (at, spellings) = next(iter(faults.items()))
    wordy = [grid.headers[position] for position, (_, marks) in faults.items() if len(marks) > MARKS]
    marks = dict.fromkeys(mark for _, marks in faults.values() if len(marks) <= MARKS for mark in marks)
    ways = [f"If such cells mean that there is no value, pass {option('missing', *marks)}."] if marks else []
    if re.fullmatch(NOTATIONS[","], spellings[0]):
        ways = ["If its points part thousands, pass --decimal , for the whole file."]
    ways.append(f"To keep a column as text, pass {option('text', *wordy or [grid.headers[position]])}.")
    account.questions.append(
        f"{grid.place(position, at)}: {spellings[0][:40]!r} is not a number. {' '.join(ways)} "
        f"Or mend them in {some([grid.headers[position] for position in faults], 3)}, or pick others with --columns."
    )


def _as_words(
    grid: Grid, name: str, positions: Sequence[int], countries: pl.Series, choices: Choices, account: Account
) -> dict[int, pl.Series]:
    """Flags or dates if all the cells are such, and otherwise text."""
    spelled = {at: grid.columns[at].spelled() for at in positions}
    texts = {at: _tidy(text.set(is_blank(text, choices.missing), None)) for at, text in spelled.items()}
    distinct = pl.concat([text.filter(countries) for text in texts.values()]).drop_nulls().unique(maintain_order=True)
    if distinct.str.to_lowercase().is_in(list(TRUTHS)).all():
        return {at: text.str.to_lowercase().replace_strict(TRUTHS, default=None) for at, text in texts.items()}
    readings = _dates(distinct)
    if len(readings) > 1:
        account.questions.append(
            f"{grid.name}, column {name}: {distinct[0]!r} may have the day or the month first. "
            f"Write dates as 2001-09-30, or keep them as they are with {option('text', name)}."
        )
    if readings:
        return {at: text.replace_strict(distinct, readings[0], default=None) for at, text in texts.items()}
    if distinct.str.contains(r"^[A-Z]{2}$").any() and any((text == "NA").any() for text in spelled.values()):
        account.notes.append(f"NA in {name} is read as missing. If it is a value, pass {option('text', name)}.")
    return texts


def _dates(spellings: pl.Series) -> list[pl.Series]:
    """Each different way in which all of them are dates."""
    readings: list[pl.Series] = []
    if re.search(r"\d{4}", spellings[0]):
        for form in DATES:
            if pd.notna(pd.to_datetime(spellings[0], format=form, errors="coerce")):
                days = pl.Series(pd.to_datetime(spellings.to_pandas(), format=form, errors="coerce")).dt.date()
                if not days.has_nulls() and not any(map(days.equals, readings)):
                    readings.append(days)
    return readings


def _tidy(text: pl.Series) -> pl.Series:
    return text.str.replace_all("\xa0", " ", literal=True).str.normalize("NFC")
