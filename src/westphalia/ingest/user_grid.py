"""A user's table as columns of cells, whatever file it came from."""

import re
import unicodedata
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import lru_cache

import polars as pl

from westphalia.errors import WestphaliaError, unknown


@dataclass(frozen=True)
class Column:
    """Typed values, text, or both: a workbook mixes numbers with words, and Stata gives numbers labels."""

    header: str
    typed: pl.Series | None = None
    text: pl.Series | None = None
    meaning: str = ""
    """Its label in Stata or SPSS."""
    written: str = ""
    """The header before `--rename`."""

    def spelled(self) -> pl.Series:
        """Every cell as the user sees it, and "" for an empty one."""
        cells = self.text
        if cells is None:
            assert self.typed is not None
            cells = self.typed.cast(pl.String)
            if self.typed.dtype.is_float():
                cells = cells.str.strip_suffix(".0")
        return cells.fill_null("").str.strip_chars()

    def filter(self, kept: pl.Series) -> "Column":
        typed, text = (None if cells is None else cells.filter(kept) for cells in (self.typed, self.text))
        return replace(self, typed=typed, text=text)


@dataclass(frozen=True)
class Grid:
    columns: Sequence[Column]
    rows: pl.Series
    """The number of each row, as a spreadsheet shows it."""
    ragged: Mapping[int, int] = field(default_factory=dict)
    """By row, how many more cells it has than the header, where that is not 0."""
    separator: str | None = None
    """Empty for a workbook, and None for a format in which every column has a type."""
    name: str = ""
    """For messages."""

    @property
    def headers(self) -> list[str]:
        return [column.header for column in self.columns]

    def find(self, name: str) -> int:
        """The position of the column that the user calls so."""
        positions = matching(self.headers, name)
        if not positions:
            raise unknown("column", name, filter(None, self.headers))
        return positions[0]

    def filter(self, kept: pl.Series) -> "Grid":
        return replace(self, columns=[column.filter(kept) for column in self.columns], rows=self.rows.filter(kept))

    def place(self, position: int, at: int) -> str:
        """Where a cell is, for a message."""
        return f"{self.name}, row {self.rows[at]}, column {self.columns[position].header}"


@dataclass(frozen=True)
class Page:
    """One way to find a table in a file: a sheet, one of R's objects, or the text split at one separator."""

    name: str
    top: list[list[str]]
    """The first rows, among which the header is sought."""
    below: Callable[[int, int], Grid]
    """Reads so many columns from this row on, counted from 0."""
    hidden: bool = False
    typed: bool = False
    """Its header is its one top row."""


def words(text: str) -> list[str]:
    plain = "".join(letter for letter in unicodedata.normalize("NFKD", text) if not unicodedata.combining(letter))
    return re.findall(r"[^\W_]+", plain.casefold())


@lru_cache(maxsize=2**14)
def key(header: str) -> str:
    """What is left of a header without case, accents, gaps and punctuation."""
    return "".join(words(header))


def slug(header: str) -> str:
    """A name that Cypher, pandas and Stata all take as it is. DataBank's "Title [CODE]" gives the code."""
    name = "_".join(words(next(iter(re.findall(r"\[([^\W_][\w.]*\.[\w.]+)\]$", header)), header)))
    if not name:
        raise WestphaliaError(f"{header!r} has no letter or digit to make a name from.")
    return f"v{name}" if name[0].isdigit() else name


def matching(headers: Sequence[str], name: str) -> list[int]:
    """The positions of the headers that the user may mean: as written, as `add` prints them, or "#3" for the third."""
    if exact := [at for at, header in enumerate(headers) if header == name]:
        return exact
    if re.fullmatch(r"#[1-9]\d*", name):
        return [int(name[1:]) - 1] if int(name[1:]) <= len(headers) else []
    return [at for at, header in enumerate(headers) if key(header) and key(name) in {key(header), key(slug(header))}]
