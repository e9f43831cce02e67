"""Inclusive ranges of years."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from westphalia.errors import WestphaliaError


@dataclass(frozen=True)
class Years:
    first: int
    last: int

    def __contains__(self, year: int) -> bool:
        return self.first <= year <= self.last

    def __iter__(self) -> Iterator[int]:
        return iter(range(self.first, self.last + 1))

    def __str__(self) -> str:
        return str(self.first) if self.first == self.last else f"{self.first}–{self.last}"


YearsLike = Years | str | int | tuple[int | None, int | None] | range | None


def select_years(wanted: YearsLike, available: Years) -> Years:
    """The available years among `wanted`: 1990, (1946, 2014), a range, "1946:2014", "1946:" or None for all."""
    match wanted:
        case None:
            return available
        case Years():
            years = wanted
        case range(step=1):
            years = Years(wanted.start, wanted.stop - 1)
        case _:
            text = (
                ":".join("" if end is None else str(end) for end in wanted)
                if isinstance(wanted, tuple)
                else str(wanted)
            )
            parts = re.fullmatch(r"(\d{1,4})?\s*([:–-])?\s*(?(2)(\d{1,4})?)", text.strip())
            if not parts or not (parts[1] or parts[2]):
                raise WestphaliaError(f"Write years as 1946:2014, 1946: or 1990, not {wanted!r}.")
            end = parts[3] if parts[2] else parts[1]
            years = Years(int(parts[1] or 0), int(end or 9999))
    if years.first > years.last:
        raise WestphaliaError(f"The years {years} run backwards.")
    if years.last < available.first or years.first > available.last:
        raise WestphaliaError(f"There is no data for {wanted}: the state list covers {available}.")
    return Years(max(years.first, available.first), min(years.last, available.last))
