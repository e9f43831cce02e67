"""A user's table as columns of cells, whatever file it came from."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field, replace

import polars as pl

from westphalia.errors import unknown
from westphalia.ingest.spelling import matching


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

    def table(self, file: str, first: int, headers: Sequence[str]) -> Grid:
        """The rows from `first` on, under these headers."""
        grid = self.below(first, len(headers))
        # A row need not reach the nameless columns at the end of the header.
        nameless = len(headers) - max(at for at, header in enumerate(headers, 1) if header)
        return replace(
            grid,
            columns=[replace(column, header=header) for column, header in zip(grid.columns, headers, strict=True)],
            ragged={row: surplus for row, surplus in grid.ragged.items() if not -nameless <= surplus <= 0},
            name=f"{file}, sheet {self.name.strip()!r}" if self.name else file,
        )
