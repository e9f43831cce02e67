"""Why a stored result is stale, apart from its data. The same holds for the states and for a user's network."""

import json
from collections.abc import Iterator

from westphalia.schema.elements import Row

CALENDAR_YEAR = "this_year"
"""An option of this name is filled in from the calendar, so it changes although no user has changed it."""


def changes_beside_the_data(run: Row, inputs: Row) -> Iterator[str]:
    """`run` is as the graph holds it. `inputs` has the `parameters`, `seed` and `version` of a run made now."""
    then, now = json.loads(run["parameters"]), dict(inputs["parameters"])
    if then.get(CALENDAR_YEAR) and now.get(CALENDAR_YEAR):
        year_then, year_now = then.pop(CALENDAR_YEAR), now.pop(CALENDAR_YEAR)
        if year_then != year_now:
            yield f"it was made in {year_then}, and the year is now {year_now}"
    if (then, run["seed"]) != (now, inputs["seed"]):
        yield "its settings changed"
    if run["version"] != inputs["version"]:
        yield "its code changed"
