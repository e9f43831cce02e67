"""The states on a side of a UCDP event. A single government has a Gleditsch-Ward code, and a coalition only names."""

import re
from functools import cache

import pandas as pd

from westphalia.states import crosswalk
from westphalia.states.state_index import StateIndex

GOVERNMENT = "Government of "


def names_in(side: str) -> list[str]:
    """The countries whose governments are on it. One's own name may hold a comma."""
    return [name.strip(" ,") for name in re.split(GOVERNMENT, side, flags=re.IGNORECASE)[1:]]


class Governments:
    """Knows a name by the code that the events give it where it stands alone, and otherwise as a country's name."""

    def __init__(self, events: pd.DataFrame) -> None:
        self.unmatched: set[str] = set()
        self._codes: dict[str, int] = {}
        for columns in (["side_a", "gwnoa"], ["side_b", "gwnob"]):
            for side, cell in events[columns].dropna().drop_duplicates().to_numpy():
                names, code = names_in(side), re.fullmatch(r"(\d{1,3})(?:[.,]0+)?", cell)
                if len(names) == 1 and code:
                    self._codes[names[0]] = int(code[1])

    def states(self, side: str, year: int) -> list[int]:
        """Their COW codes. A government that is not known is added to `unmatched`."""
        ccodes = {name: self._state(name, year) for name in names_in(side)}
        self.unmatched.update(name for name, ccode in ccodes.items() if ccode is None)
        return sorted({ccode for ccode in ccodes.values() if ccode is not None})

    def _state(self, name: str, year: int) -> int | None:
        if name in self._codes:
            return crosswalk.from_gleditsch_ward(self._codes[name], year) or self._codes[name]
        meanings = _countries().meanings("name", name, year)
        return meanings.pop() if len(meanings) == 1 else None


@cache
def _countries() -> StateIndex:
    return StateIndex([(coding.ccode, crosswalk.NOW, None) for coding in crosswalk.CODINGS], {})
