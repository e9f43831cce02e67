"""Numbers written as text. 1.125 and 1,125 each have two readings, and the file has to show which is meant."""

from collections.abc import Mapping

import polars as pl

from westphalia.ingest.notation import NOTATIONS, THOUSANDS_MARKS
from westphalia.ingest.user_tables.choices import Account
from westphalia.ingest.user_tables.grid import Grid


def decimal_mark(grid: Grid, texts: Mapping[int, pl.Series], countries: pl.Series, account: Account) -> str:
    """The mark on which all cells agree. Where they do not, or one slip could sway the others, the user is asked."""

    def cells(pattern: str, unless: str | None = None, most: int = 1) -> list[str]:
        """The first that match, each with its place."""
        places: list[str] = []
        for position, text in texts.items():
            matches = text.str.contains(pattern) & countries
            if unless and matches.any():
                matches &= ~text.str.contains(unless)
            places += [f"{grid.place(position, at)}: {text[at]!r}" for at in matches.arg_true().head(most)]
            if len(places) >= most:
                break
        return places

    def ask(problem: str, mark: str) -> str:
        account.questions.append(f"{problem}. Mend the file, or name the decimal mark with --decimal . or --decimal ,")
        return mark

    def doubtful(sign: str) -> list[str]:
        return cells(rf"^[+\-−]?[1-9][0-9]{{0,2}}[{sign}][0-9]{{3}}$")

    if grid.separator in {",", "", None} and not cells(","):
        return "."
    point = cells(NOTATIONS["."], unless=NOTATIONS[","])
    comma = cells(",") and cells(NOTATIONS[","], unless=NOTATIONS["."], most=2)
    if point and comma:
        return ask(f"{comma[0]} has a decimal comma, and {point[0].removeprefix(f'{grid.name}, ')} a point", ".")
    if not comma and grid.separator == "," and (point or doubtful(".")):
        return "."
    mark = "," if comma else "."
    group = THOUSANDS_MARKS[mark]
    # A thousands mark must be shown by a cell such as 1.234,5. One stray 73,7 does not turn 79.056 into 79056.
    doubts = doubtful(group)
    if doubts and cells(rf"[{group}][0-9]{{3}}[.,]"):
        doubts = []
    if not (point or comma) or (len(comma) == 1 and grid.separator in {",", ""}):
        doubts = doubts or doubtful(mark)
    if not doubts:
        return mark
    beside = f", beside {(comma or point)[0].removeprefix(f'{grid.name}, ')}" if comma or point else ""
    return ask(f"{doubts[0]} may have a decimal mark or a thousands mark{beside}", mark)
