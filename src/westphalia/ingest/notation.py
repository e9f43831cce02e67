"""How numbers are spelled as text, with a decimal point or with a decimal comma."""

import re
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    import polars as pl

BLANKS = frozenset({"", "na", "n/a", "#n/a", "nan", "null", ".", ".."})
"""What stands for no number, in lower case."""
THOUSANDS_MARKS = {".": ",", ",": "."}
"""By the decimal mark that each goes with."""
_GAPS = " \xa0\u202f'’"
NOTATIONS = {
    mark: rf"^[+\-−]?(?:(?:[0-9]+|[1-9][0-9]{{0,2}}(?:[{group}{_GAPS}][0-9]{{3}})+)(?:[{mark}][0-9]*)?|[{mark}][0-9]+)"
    r"(?:[eE][+\-−]?[0-9]+)?$"
    for mark, group in THOUSANDS_MARKS.items()
}
"""A regular expression for a number, by its decimal mark."""


def is_number(spelling: str) -> bool:
    return any(re.fullmatch(notation, spelling) for notation in NOTATIONS.values())


def to_numbers(text: "pl.Series", mark: str) -> "pl.Series":
    """Null where a cell is no number with this decimal mark."""
    dropped = [THOUSANDS_MARKS[mark], *_GAPS]
    plain = text.str.replace_many([*dropped, mark, "−"], [*("" for _ in dropped), ".", "-"])
    numbers = plain.cast(float, strict=False)
    return numbers.set(~(text.str.contains(NOTATIONS[mark]) & numbers.is_finite()).fill_null(False), None)
